"""What the terms of a report mean. The page explains each below the part in which it first appears."""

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
        tags = {pair for item in summary.items for pair in item.tags.items()}
        used = {name for tag, value in tags if tag in _TAGS for name in (tag, value)}
        kinds = {result.score.error_kind for result in summary.results}
        kinds.update(kind for item in summary.items for kind in getattr(item.target, "option_kinds", ()))
        groups = (
            _conditions(),
            _verdicts(summary),
            _figures(),
            _outcomes(summary),
            {name: words for name, words in _error_kinds().items() if name in kinds},
            {name: words for name, words in _tags().items() if name in used},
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


def _conditions() -> dict[str, str]:
    return {
        "audio": say("the model hears the recording"),
        "oracle": say("the model reads the reference transcript, as if it had heard perfectly"),
        "asr": say("the model reads what a speech recogniser wrote"),
        "blind": say("the model gets the question alone"),
        "video": say("the model sees the picture, with no sound"),
        "av": say("the model gets picture and sound"),
        "video+asr": say("the model sees the picture, and reads what a speech recogniser wrote"),
        "@plain": say("without speaker labels"),
        "@channels": say("each channel is transcribed alone, as one speaker"),
        "@only-evidence": say("everything but the evidence is hidden"),
        "@no-evidence": say("the evidence is hidden"),
        "@no-cited": say("what the model itself cited is hidden"),
        "@random-mask": say("as much as the model cited is hidden, elsewhere"),
        "@noise": say("with noise added; the number is the speech's level above it, in dB"),
        "@babble": say("with other voices added; the number is the speech's level above them, in dB"),
        "@phone": say("as over a telephone line"),
        "@burst": say("with a short, loud noise"),
        "@reverb": say("with the echo of a hall"),
        "@speed": say("played this many times as fast"),
        "@afresh": say("transcribed again, in place of the suite's own recognised text"),
        "@rotate": say("asked once for each order of the options"),
    }


def _figures() -> dict[str, str]:
    return {
        "[ , ]": say("a 95% interval: the range in which the true figure is likely to lie"),
        "n": say("the number of items behind a figure"),
        "p": say("the chance of so large a difference where there is truly none"),
        say("points"): say("percentage points"),
        say("evidence"): say("the stretches of the recording that hold the answer"),
        say("control"): say("a change as large as the experiment's that should not help; it shows what luck does"),
        "Delta-Oracle": say("accuracy from the sound minus accuracy from the reference transcript"),
        "Audio-Acc": say("accuracy from the sound"),
        "Oracle-Acc": say("accuracy from the reference transcript"),
        "ASR-Acc": say("accuracy from a speech recogniser's transcript"),
        "Blind-Acc": say("accuracy from the question alone"),
        "Acc": say("accuracy, on the items that have reference evidence"),
        "C.G.": say("a right answer scores the share of the evidence's intervals that it cites; a wrong one scores 0"),
        "B.G.": say("a right answer scores how well it cites the weaker of sound and picture; a wrong one scores 0"),
        "IoU": say("the time that is both cited and evidence, over the time that is either"),
        say("bad intervals"): say("cited times that are malformed or outside the recording"),
        say("exact"): say("right, with nothing in the reply but the answer"),
        say("weighted total"): say("the mean of the dimensions' accuracies, each with its weight"),
        say("audiogram"): say("accuracy as noise grows"),
        "SNR": say("signal-to-noise ratio: the speech's level above the noise; lower is noisier"),
        "WER": say("word error rate: a recogniser's errors over the reference's words"),
        "CER": say("character error rate: a recogniser's errors over the reference's characters"),
        "MER": say("mixed error rate: errors over the reference's words and Chinese characters"),
        "cpWER": say("the word error rate where each word must also be given to the right speaker"),
        "ROUGE-L": say("how many words the reply shares with the answer, in order"),
        "BERTScore": say("how near the reply is to the answer in meaning, by a language model"),
        "cluster": say("items that are not independent, such as those on one recording"),
        say("cascade"): say("a speech recogniser followed by a text model"),
        say("signature"): say("names the items, prompts, scorer and settings; figures compare where it is equal"),
    }


def _outcomes(summary: Summary) -> dict[str, str]:
    unsure = say("the scoring rules cannot tell whether the reply is right, and their best guess stands")
    if any(result.outcome is Outcome.UNGRADED for result in (*summary.results, *summary.own.results)):
        unsure = say("the scoring rules cannot tell whether the reply is right; an ungraded one is in no accuracy")
    return {
        Outcome.UNREADABLE: say("no single answer can be read from the reply"),
        Outcome.REFUSED: say("the model declined, or the service blocked it"),
        Outcome.TRUNCATED: say("the tokens ran out before the answer"),
        Outcome.UNGRADED: say("an open reply without a readable verdict, which is neither right nor wrong"),
        Basis.UNSURE: unsure,
        Basis.GRADER: say("a model that settles the replies that the scoring rules are unsure of"),
        Outcome.SKIPPED: say("the condition cannot apply to the item, which is not scored"),
    }


def _error_kinds() -> dict[str, str]:
    return {
        "superseded": say("an answer that was said and then taken back"),
        "wrong_speaker": say("an answer that belongs to another speaker"),
        "distractor": say("an answer that was said about something else"),
        "decoy": say("a wrong answer that the suite foresaw"),
        "hallucination": say("an answer with no support in the recording"),
        "literal": say("an answer that takes the words at face value"),
        "opposite": say("an answer that reverses what was meant"),
        "missed_step": say("an answer that leaves out a step"),
        "unknown": say("the model says that it does not know"),
        "format": say("no single answer can be read from the reply"),
        "recital": say("the reply reads the recording back"),
        "too_early": say("a call where none is right yet"),
        "wrong_tool": say("another tool is called in place of the right one"),
        "wrong_value": say("a field or argument has another value than the one that was said"),
        "invented_value": say("a value for a field or argument that should have none"),
        "missing": say("an expected call, field or argument is left out"),
        "unknown_argument": say("an argument that the tool does not have"),
        "extra_call": say("a call beside the right ones"),
    }


_TAGS = ("dimension", "scheme", "question_type", "tier", "capability", "task")


def _tags() -> dict[str, str]:
    return {
        "dimension": say("the ability that a question tests"),
        "acoustic_perception": say("questions on a number, name or word that must be heard exactly"),
        "language_reference": say("questions on what a word refers to, or on what a speaker corrected"),
        "pragmatic_reasoning": say("questions on what is meant but not said"),
        "logical_reasoning": say("questions that take arithmetic or logic"),
        "long_memory": say("questions on one fact in a long recording"),
        "tier": say("1 is about single speakers, and 2 about their dialogue"),
        "scheme": say("the way in which a question points at a speaker"),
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
        "EIR": say("reasoning on how feelings answer one another"),
        "MSVS": say("summing up several speakers' views"),
    }
