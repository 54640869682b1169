"""Writes docs/glossary.md. Run it as `make reference`.

A term that the report explains has the report's own words here. The others are in `MANUAL`.
"""

from pathlib import Path

from otoscope.analysis.causes import Method
from otoscope.report import glossary
from otoscope.report.cause_wording import definition

PAGE = Path(__file__).parents[1] / "docs" / "glossary.md"
OPENING = """\
<!-- Written by tools/glossary.py. Change the text there, then run `make reference`. -->

# Glossary

Look up a word from the manual, the help or a report. For example, a **suite** has **items**. A model gives a
**reply** to each item in each **condition**, and Otoscope compares that reply with the item's **answer**.
`report.html` uses the same meanings, and also explains rarer terms where they appear.

| Term | Meaning |
|---|---|
"""
MANUAL = {
    "accuracy": "the share of scored replies that are correct",
    "answer": "what an item expects; what the model returns is the reply",
    "back end": "the way Otoscope reaches a model, named by a prefix such as `openai:` or `hf:`",
    "baseline": "the run that a gate compares a newer run (the candidate) with",
    "cause": "the reason why an item failed, as found by `otoscope diagnose`",
    "clip": "a short piece cut from a recording, such as a voice sample that identifies a speaker",
    "condition": "what the model gets with the question, such as `audio`; a modifier changes it, as in `audio@noise:5`",
    "experiment": "asking a failed item again with one change to the input, to test a cause",
    "failed request": "a request that got no reply; only some official rules score it as wrong, "
    "and a resumed run sends it again",
    "gate": "a check that fails a CI job on a regression, which is a significant drop from the baseline",
    "human baseline": "a run in which a person answers the items",
    "item": "one test case: usually a recording, a question and its answer",
    "judge": "a model that gives a second opinion on wrong replies; it does not change the score, "
    "except under official rules that need a judge",
    "main cause": "the established cause that costs the most points",
    "margin": "the largest loss, in points, that a gate accepts",
    "Audio-Acc, Oracle-Acc": "the accuracy under the conditions `audio` and `oracle`",
    "edition": "one sealing of a suite; only scores on the same edition can be compared",
    "submission": "one set of replies that a participant sends to a sealed suite's server",
    "twins": "generated items with the same question and options but different answers, so that guessing fails",
    "official rules": "a benchmark's own way of prompting and scoring, chosen with `--rules`",
    "outcome": "how a reply counts: `correct`, `wrong`, `unreadable`, `refused`, `truncated`, `ungraded`, "
    "`skipped` or `error` (a failed request)",
    "recogniser": "a speech-to-text (ASR) model, such as Whisper",
    "recording": "the audio or video that an item asks about",
    "reference transcript": "the correct transcript of a recording, given in the suite",
    "fix": "flags that may remove a cause, which `otoscope diagnose` tests on the whole suite (`remedies` in JSON)",
    "reply": "what the model returns for a request",
    "revision": "the exact version of a model's weights; runs share cached replies only if it is known",
    "rubric": "a list of criteria that an open reply must all meet",
    "run folder": "the folder, named by `--out`, with one run's replies, results and report",
    "scoring rules": "Otoscope's own rules for comparing a reply with the answer, which need no model",
    "sealed suite": "an encrypted suite on a server, which scores replies without revealing the answers",
    "spot check": "a person's check of a sample of replies, to measure the errors of automatic scoring",
    "suite": "a file of items, one per row; a benchmark is a published suite",
    "tag": "a name and value on an item, such as `accent=scottish`, for selecting items and grouping results",
    "text model": "a model that reads text and gets no audio",
    "time interval": "a start time and an end time in a recording",
    "turn": "what one speaker says before another one speaks",
    "verdict": "a grader's, judge's or reviewer's decision on a reply; the item verdict (the key `verdict`) "
    "sums up an item's `audio` and `oracle` outcomes",
    "window": "one piece of a recording or transcript that is too long to send whole",
}
CONDITIONS = ("asr", "audio", "av", "blind", "oracle")
FROM_THE_REPORT = (
    *("audiogram", "B.G.", "C.G.", "cascade", "cluster", "control", "cpWER", "decoy", "Delta-Oracle", "dimension"),
    *("established", "evidence", "grader", "points", "recital", "scheme", "signature", "significant", "unsure"),
    "WER",
)


def terms() -> dict[str, str]:
    shown = glossary.conditions() | glossary.figures() | glossary.outcomes() | glossary.error_kinds() | glossary.tags()
    return {
        **MANUAL,
        **{name: shown[name] for name in FROM_THE_REPORT},
        "confidence interval": shown["[ , ]"],
        **{f"`{name}` (condition)": shown[name] for name in CONDITIONS},
        **{f"`{key}` (cause)": definition(cause) for cause, key in Method.EXPERIMENTS.keys.items()},
    }


def page() -> str:
    rows = sorted(terms().items(), key=lambda row: "".join(filter(str.isalnum, row[0].lower())))
    return OPENING + "".join(f"| {name} | {meaning[0].upper()}{meaning[1:]}. |\n" for name, meaning in rows)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
