"""What the terms of a report mean. The page explains each below the part in which it first appears.

`tools/glossary.py` writes the manual's glossary from the same strings.
"""

import re
from collections.abc import Iterable, Mapping

from otoscope.analysis.causes import Method
from otoscope.analysis.diagnosis import diagnose
from otoscope.analysis.proofs import proofs
from otoscope.analysis.summary import Summary
from otoscope.core.score import Basis, Outcome
from otoscope.report.cause_wording import label, meaning
from otoscope.report.language import say, term
from otoscope.report.sections.diagnosis import meanings

_NOTATION = {"[ , ]": r"\[[+-]?\d", "n": r"\bn ?= ?\d", "p": r"\bp [=<]"}
"""Terms that are known by their shape."""


class Glossary:
    def __init__(self, summary: Summary, more: Mapping[str, str] | None = None) -> None:
        """`more` adds to the run's own meanings, or takes their place."""
        # A suite's own word must not be taken for a benchmark's, so these count only under the benchmark's tags.
        pairs = {pair for item in summary.items for pair in item.tags.items()}
        used = {name for tag, value in pairs if tag in _TAGS for name in (tag, value)}
        kinds = {result.score.error_kind for result in summary.results}
        kinds.update(kind for item in summary.items for kind in getattr(item.target, "option_kinds", ()))
        results = (*summary.results, *summary.own.results)
        groups = (
            conditions(),
            _verdicts(summary),
            figures(),
            outcomes(ungraded=any(each.outcome is Outcome.UNGRADED for each in results)),
            {name: words for name, words in error_kinds().items() if name in kinds},
            {name: words for name, words in tags().items() if name in used},
        )
        self.meanings = {term(name): words for group in groups for name, words in group.items()} | _causes(summary)
        """By the name that the page shows."""
        self.meanings |= more or {}
        self._unexplained = dict(self.meanings)

    def new_in(self, texts: Iterable[str], *, folded: bool = False) -> dict[str, str]:
        """The terms of `texts` that are not explained yet. A `folded` part may stay unread, so it does not count."""
        text = "\n".join(texts)
        places = {name: found.start() for name in self._unexplained if (found := re.search(_pattern(name), text))}
        new = {
            name: self._unexplained[name] for name in sorted(places, key=lambda name: (name in _NOTATION, places[name]))
        }
        for name in () if folded else new:
            del self._unexplained[name]
        return {name: words for name, words in new.items() if words not in text}


def _pattern(name: str) -> str:
    before = "" if name.startswith("@") else "(?<![A-Za-z0-9_@-])"
    return _NOTATION.get(name) or f"{before}{re.escape(name)}(?![A-Za-z0-9_-])"


def _verdicts(summary: Summary) -> dict[str, str]:
    if summary.trials:
        return {}
    found = summary.own.figures(diagnose)
    keys = dict(Method.ORACLE.keys) if found.verdicts else {}
    keys |= {cause: each.key for cause, each in found.flags.items()}
    return {key: meanings()[cause] for cause, key in keys.items()}


def _causes(summary: Summary) -> dict[str, str]:
    found = summary.own.figures(proofs)
    return {label(each.cause): meaning(each) for each in found.causes} if found else {}


def conditions() -> dict[str, str]:
    return {
        "audio": say("the model hears the recording"),
        "oracle": say("the model reads the reference transcript, as if it had heard perfectly"),
        "asr": say("the model reads the recogniser's transcript"),
        "blind": say("the model gets only the question, with no recording"),
        "video": say("the model sees the video, with no audio"),
        "av": say("the model gets both the video and the audio"),
        "video+asr": say("the model sees the video, and reads the recogniser's transcript"),
        "@plain": say("without speaker labels"),
        "@channels": say("each channel is transcribed alone, as one speaker"),
        "@only-evidence": say("everything but the evidence is hidden"),
        "@no-evidence": say("the evidence is hidden"),
        "@no-cited": say("what the model itself cited is hidden"),
        "@random-mask": say("another part, of the same length as the cited one, is hidden"),
        "@noise": say("with noise added; the number is the signal-to-noise ratio in dB"),
        "@babble": say("with other voices added; the number is the signal-to-noise ratio in dB"),
        "@phone": say("as over a telephone line"),
        "@burst": say("with a short, loud noise"),
        "@reverb": say("with the echo of a hall"),
        "@speed": say("played faster or slower; the number is the speed factor"),
        "@afresh": say("transcribed again, instead of using the suite's asr_transcript"),
        "@rotate": say("asked once for each order of the options"),
    }


def figures() -> dict[str, str]:
    return {
        "[ , ]": say("the range that contains the true value with 95% confidence"),
        "n": say("the number of items that a figure is computed from"),
        "p": say("the probability of seeing a difference this large if there is no real difference"),
        say("points"): say("percentage points: from 60% to 65% is 5 points"),
        say("evidence"): say("the time intervals of a recording that contain the answer"),
        say("control"): say(
            "a change similar to the experiment's that should not help, to measure the effect of chance"
        ),
        say("established"): say(
            "describes a cause that passed its statistical test, so chance is unlikely to explain it"
        ),
        say("significant"): say("describes a difference that is too large to be explained by chance, at the 5% level"),
        "Delta-Oracle": say("accuracy from the audio minus accuracy from the reference transcript"),
        "Audio-Acc": say("accuracy from the audio"),
        "Oracle-Acc": say("accuracy from the reference transcript"),
        "ASR-Acc": say("accuracy from the recogniser's transcript"),
        "Blind-Acc": say("accuracy from the question alone"),
        "Acc": say("accuracy, on the items that have reference evidence"),
        "C.G.": say(
            "a correct reply scores the share of the evidence's time intervals that it cites; a wrong one scores 0"
        ),
        "B.G.": say(
            "a correct reply scores how well it cites the audio or the video evidence, whichever is worse; a wrong "
            "one scores 0"
        ),
        "IoU": say("intersection over union: how well the cited time intervals overlap the evidence"),
        say("bad intervals"): say("cited times that are malformed or outside the recording"),
        say("exact"): say("the reply is correct and contains nothing but the answer"),
        say("weighted total"): say("the weighted mean of the accuracies of the dimensions"),
        say("audiogram"): say("a chart of accuracy at several noise levels"),
        "SNR": say("signal-to-noise ratio: the speech's level above the noise; lower is noisier"),
        "WER": say("word error rate: a transcript's errors divided by the number of words in the reference transcript"),
        "CER": say("character error rate: like the word error rate, but counted in characters"),
        "MER": say("mixed error rate: like the word error rate, but each Chinese character counts as a word"),
        "cpWER": say("the word error rate when each word must also have the correct speaker"),
        "ROUGE-L": say("how many words the reply shares with the answer, in order"),
        "BERTScore": say("how close the reply is to the answer in meaning, measured by a text encoder"),
        "cluster": say("a group of items that are not independent, such as those on one recording"),
        say("cascade"): say("a recogniser followed by a text model that answers from its transcript"),
        say("signature"): say(
            "identifies the items, prompts, scoring and settings; figures with the same signature are comparable"
        ),
    }


def outcomes(*, ungraded: bool = False) -> dict[str, str]:
    unsure = say("the scoring rules cannot tell whether the reply is correct, so their best guess is used")
    if ungraded:
        unsure = say(
            "the scoring rules cannot tell whether the reply is correct; ungraded replies are left out of accuracy"
        )
    return {
        Outcome.UNREADABLE: say("no single answer can be read from the reply"),
        Outcome.REFUSED: say("the model declined to answer, or the server blocked the request"),
        Outcome.TRUNCATED: say("the reply reached the token limit before it gave an answer"),
        Outcome.UNGRADED: say("an open reply with no readable verdict, so it is neither correct nor wrong"),
        Basis.UNSURE: unsure,
        Basis.GRADER: say("a model that grades the replies that the scoring rules are unsure of"),
        Outcome.SKIPPED: say("the condition does not apply to the item, so it is not scored"),
    }


def error_kinds() -> dict[str, str]:
    return {
        "superseded": say("an answer that was said and then taken back"),
        "wrong_speaker": say("an answer that belongs to another speaker"),
        "distractor": say("an answer that was said about something else"),
        "decoy": say("a tempting wrong answer that the suite lists in advance"),
        "hallucination": say("an answer with no support in the recording"),
        "literal": say("an answer that takes the words literally"),
        "opposite": say("an answer that reverses what was meant"),
        "missed_step": say("an answer that leaves out a step"),
        "unknown": say("the model says that it does not know"),
        "format": say("no single answer can be read from the reply"),
        "recital": say("a reply that repeats the words of the recording instead of answering"),
        "too_early": say("a tool call that is made too early"),
        "wrong_tool": say("the wrong tool is called"),
        "wrong_value": say("the value of a field or argument differs from what was said"),
        "invented_value": say("a value for a field or argument that should have none"),
        "missing": say("an expected tool call, field or argument is left out"),
        "unknown_argument": say("an argument that the tool does not have"),
        "extra_call": say("an extra tool call, in addition to the correct ones"),
    }


_TAGS = ("dimension", "scheme", "question_type", "tier", "capability", "task")


def tags() -> dict[str, str]:
    return {
        "dimension": say("the ability that a question tests"),
        "acoustic_perception": say("questions on a number, name or word that must be heard exactly"),
        "language_reference": say("questions on what a word refers to, or on what a speaker corrected"),
        "pragmatic_reasoning": say("questions on what is meant but not said"),
        "logical_reasoning": say("questions that need arithmetic or logic"),
        "long_memory": say("questions on one fact in a long recording"),
        "tier": say("1 is about single speakers, and 2 about their dialogue"),
        "scheme": say("the way in which a question refers to a speaker"),
        "no_index": say("the speaker is given by a voice sample"),
        "time_index": say("the speaker is given by a time"),
        "transcript_index": say("the speaker is given by a quotation"),
        "speaker_index": say("the speaker is given by the order of speaking"),
        "complex_index": say("the speaker is given by several cues together"),
        "SID": say("telling speakers apart"),
        "SAR": say("recognising a speaker's attributes"),
        "DSR": say("inferring a dialogue's setting and roles"),
        "DSA": say("analysing a dialogue's structure"),
        "DCR": say("reasoning across the speakers of a dialogue"),
        "SR": say("finding what a given speaker said"),
        "RSR": say("finding who said given words"),
        "SVS": say("summing up one speaker's view"),
        "SC": say("counting speakers"),
        "SV": say("telling whether two voices are one person's"),
        "AI": say("identifying an accent"),
        "AR": say("recognising age"),
        "GI": say("identifying gender"),
        "ER": say("recognising emotion"),
        "SP": say("describing a speaker"),
        "BI": say("inferring the setting"),
        "RII": say("identifying a speaker's role"),
        "DAR": say("recognising what an utterance does, such as requesting or refusing"),
        "QASI": say("matching questions with their answers"),
        "EIR": say("reasoning about how speakers' emotions affect each other"),
        "MSVS": say("summing up several speakers' views"),
    }
