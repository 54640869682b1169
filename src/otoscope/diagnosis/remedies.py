"""The flags that could mend each cause, run on the whole suite. None of them knows an answer or its evidence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any

from otoscope.analysis.causes import Cause, Method
from otoscope.analysis.proofs import CauseFigures
from otoscope.conditions.prompts import Prompt, find_prompt
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.request import Role
from otoscope.core.score import Outcome
from otoscope.core.trial import Experiment, Trial
from otoscope.diagnosis.procedures import as_it_is
from otoscope.diagnosis.rounds import Rounds
from otoscope.diagnosis.subject import Subject
from otoscope.pipeline.models import open_cascade_recogniser
from otoscope.pipeline.runner import OpenRun
from otoscope.scoring.text.lexicon import is_name, is_word
from otoscope.scoring.text.passage import FUNCTION_WORDS
from otoscope.scoring.text.tokens import tokenise
from otoscope.settings.evaluation import RunSettings

_MOST_REMEDIES = 3
_MOST_HOTWORDS = 30
_LARGER_BUDGET = 1024
_SHORTEST_WINDOW = 5


@dataclass(frozen=True)
class Remedy:
    flags: tuple[str, ...]
    setup: dict[str, Any] = field(default_factory=dict)
    """What it changes in the requests."""
    recognisers: Sequence[tuple[dict[str, str], Sequence[Subject]]] = ()
    """Or the settings of a cascade's recogniser, each with the items that it is for."""

    def requests(self, subjects: Sequence[Subject]) -> int:
        """Windows end at pauses, and so fall short of their limit. Each takes a request, and so does the answer."""
        if window := self.setup.get("max_audio_seconds"):
            return sum(1 + math.ceil(each.whole.duration / (0.8 * window)) for each in subjects)
        return len(subjects)


def try_remedies(subjects: Sequence[Subject], rounds: Rounds, run: OpenRun) -> None:
    established = [each for each in rounds.proofs().causes if each.established]
    offered = {
        remedy.flags: (each, remedy) for each in reversed(established) for remedy in _remedies(each, subjects, run)
    }
    chosen = sorted(offered.values(), key=lambda pair: established.index(pair[0]))[:_MOST_REMEDIES]
    # Another recogniser takes the first one's place for good, so those remedies come last.
    for cause, remedy in sorted(chosen, key=lambda pair: bool(pair[1].recognisers)):
        if remedy.requests(subjects) > rounds.requests_left:
            run.progress.say(f"Not tried, as it would pass the budget of requests: {' '.join(remedy.flags)}")
            continue
        trial = Trial(experiment=Experiment.REMEDY, flags=remedy.flags, remedies=Method.EXPERIMENTS.keys[cause.cause])
        for changes, own in remedy.recognisers or [({}, subjects)]:
            if changes:
                recogniser = open_cascade_recogniser(run.settings.changed(**changes))
                run.context.add({Role.CASCADE_RECOGNISER: recogniser}, run.folder.journal)
            changed = (
                replace(each, task=replace(each.task, setup=replace(each.task.setup, **remedy.setup))) for each in own
            )
            rounds.ask_all(f"Trying {remedy.flags[0]}", [as_it_is(subject, trial) for subject in changed])


def _remedies(found: CauseFigures, subjects: Sequence[Subject], run: OpenRun) -> Iterator[Remedy]:
    cause, setup = found.cause, subjects[0].task.setup
    failed = [each for each in subjects if each.item.id in found.ids]
    prompt = {Cause.MISSED_TONE: "intent", Cause.UNDERSTANDING: "intent", Cause.REASONING: "worked"}.get(cause)
    if cause is Cause.CUT_OFF and found.seconds:
        yield _windows(found.seconds)
    elif cause is Cause.NOT_FOUND:
        lengths = (min(each.whole.duration, setup.max_audio_seconds or math.inf) for each in failed)
        yield _windows(min(30, _SHORTEST_WINDOW * max(1, median(lengths) // (3 * _SHORTEST_WINDOW))))
    elif cause is Cause.MISHEARD and setup.cascade:
        yield from _for_a_recogniser(subjects, run)
    elif cause is Cause.NO_ANSWER and 2 * sum(each.result.outcome is Outcome.TRUNCATED for each in failed) > len(
        failed
    ):
        thinks = setup.accepts[setup.viewer].thinks
        tokens = max(4 * (setup.max_tokens or 0), _LARGER_BUDGET * (32 if thinks and not setup.max_tokens else 1))
        yield Remedy(("--max-tokens", str(tokens)), {"max_tokens": tokens})
    elif cause is Cause.NO_ANSWER:
        prompt = "direct" if setup.prompt.name == "bare" else "bare"
    if prompt and any(_worded(find_prompt(prompt), each.item) != _worded(setup.prompt, each.item) for each in failed):
        yield Remedy(("--prompt", prompt), {"prompt": find_prompt(prompt)})


def _worded(prompt: Prompt, item: Item) -> str:
    """Two prompts may ask the same, as `direct` and `bare` do of a call."""
    return prompt.wording(item).question(item)


def _windows(seconds: float) -> Remedy:
    return Remedy(("--max-audio-seconds", f"{seconds:g}"), {"max_audio_seconds": seconds})


def _for_a_recogniser(subjects: Sequence[Subject], run: OpenRun) -> Iterator[Remedy]:
    languages = {subject.item.language for subject in subjects}
    if len(languages) == 1 and not run.settings.language:
        yield Remedy(("--language", language := languages.pop()), recognisers=[({"language": language}, subjects)])
    # Each half of the recordings gets the hotwords that were chosen from the other half.
    clusters = list(dict.fromkeys(subject.item.cluster for subject in subjects))
    halves = [[each for each in subjects if clusters.index(each.item.cluster) % 2 == side] for side in (0, 1)]
    if not run.settings.hotwords:
        whole, *lists = (_as_many_as_fit(_hotwords(own), run.settings) for own in (subjects, *reversed(halves)))
        if whole and all(lists):
            recognisers = [({"hotwords": words}, half) for words, half in zip(lists, halves, strict=True)]
            yield Remedy(("--hotwords", whole), recognisers=recognisers)


def _as_many_as_fit(words: list[str], settings: RunSettings) -> str:
    """Only the recogniser knows how many it takes. Some take none."""
    while words:
        try:
            open_cascade_recogniser(settings.changed(hotwords=", ".join(words)))
            break
        except InputError:
            words = words[: len(words) * 3 // 4]
    return ", ".join(words)


def _hotwords(subjects: Sequence[Subject]) -> list[str]:
    """The words that the recogniser misses at least half of the time, and then names. The most frequent come first."""
    speech: dict[object, dict[str, None]] = defaultdict(dict)
    heard: dict[object, set[str]] = defaultdict(set)
    for subject in subjects:
        speech[subject.item.recording] |= dict.fromkeys(words for _, words in subject.item.user_speech)
        attempt = subject.result.attempt
        heard[subject.item.recording].update(filter(None, [attempt.heard, *attempt.heard_earlier]))
    said, missed = Counter[str](), Counter[str]()
    for recording, texts in speech.items():
        words = _long_words(texts)
        said.update(words)
        # A transcription that failed says nothing of which words are hard.
        found = set(_long_words(heard[recording]) if heard[recording] else words)
        missed.update(word for word in words if word not in found)
    chosen = [word for word in said if 2 * missed[word] >= said[word] or (is_name(word) and not is_word(word))]
    chosen.sort(key=lambda word: (-missed[word], is_word(word), -said[word]))
    return [word if is_word(word) else word.title() for word in chosen[:_MOST_HOTWORDS]]


def _long_words(texts: Iterable[str]) -> list[str]:
    keys = (token.key for token in tokenise(" ".join(texts)) if len(token.key) > 3 and not token.quantity)
    return [key for key in dict.fromkeys(keys) if key not in FUNCTION_WORDS]
