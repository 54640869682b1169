"""The checks of `otoscope probe`. Each goes through the pipeline that a run uses."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

import numpy as np

from otoscope.conditions.catalogue import find_procedure
from otoscope.conditions.gather import all_of
from otoscope.conditions.state import Setup
from otoscope.core.audio import RATE, Recording
from otoscope.core.item import Clip, Item
from otoscope.core.request import Finish, Role
from otoscope.core.result import Attempt, Purpose
from otoscope.core.score import Outcome
from otoscope.core.span import Span
from otoscope.core.target import ShortAnswer
from otoscope.core.video import Media
from otoscope.diagnosis.code_words import CodeWords
from otoscope.diagnosis.finding import Finding, Grade
from otoscope.media.decode import decode
from otoscope.models.facts import how_to_state
from otoscope.runs.dispatch import Dispatcher
from otoscope.runs.execute import Task, attempt
from otoscope.runs.retry import GAVE_UP
from otoscope.scoring.scorers import score_reply
from otoscope.scoring.text.short_answer import mentions_answer
from otoscope.scoring.text.thinking import without_thinking
from otoscope.storage.cache import Cache
from otoscope.suites.read import read_suite
from otoscope.suites.starter import STARTER_SUITE

LADDER = (5, 15, 30, 45, 60, 120, 180, 300, 600)
"""Seconds. Its rungs are the limits at which models and servers are known to cut."""
_DIRECT = 10
"""The most words that a direct answer to a one-word question has."""
_SMOKE_ITEMS = 5
_FOLLOWS, _REACH, _CLIPS, _STABLE, _DIRECTNESS = (
    "follows audio",
    "hears to the end",
    "two clips",
    "repeatable",
    "direct",
)
_SMOKE = ("self-corrections", "noise")
CHECKS = (_FOLLOWS, _REACH, _CLIPS, _STABLE, _DIRECTNESS, *_SMOKE)


class _Trial:
    def __init__(self, item: Item, outcome: Attempt) -> None:
        self.attempt = outcome
        self.text = without_thinking(outcome.reply.text).strip() if outcome.reply else ""
        self.found = mentions_answer(item.target, self.text)
        self.transcribed = outcome.heard is not None and mentions_answer(item.target, outcome.heard)
        self.correct = bool(outcome.reply and score_reply(item, outcome.reply).outcome is Outcome.CORRECT)
        self.cut_off = bool(outcome.reply and outcome.reply.finish is Finish.LENGTH)


class HearingTest:
    def __init__(self, dispatcher: Dispatcher, setup: Setup, words: CodeWords) -> None:
        self._dispatcher, self._setup, self._words = dispatcher, setup, words
        self._limit = setup.max_audio_seconds if setup.cascade else setup.audio_limit(Role.LISTENER)

    async def findings(self) -> AsyncIterator[Finding]:
        short = await all_of(self._code_word(LADDER[0]) for _ in range(3))
        first = await self._follows_audio(short)
        yield first
        if first.grade in (Grade.FAIL, Grade.ERROR):
            for check in CHECKS[1:]:
                yield Finding(check, Grade.SKIPPED, "not tried, since no reply was shown to follow the audio")
            return
        yield await self._reach()
        yield await self._two_clips()
        yield await self._repeatable()
        yield _directness(short)
        for check in _SMOKE:
            yield await self._smoke(check)

    async def _ask(self, item: Item, recording: Recording, repeat: int = 0) -> _Trial:
        task = Task(
            item, find_procedure("audio"), Media(recording), replace(self._setup, repeat=repeat), Purpose.EXPERIMENT
        )
        return _Trial(item, await attempt(task, self._dispatcher))

    async def _code_word(self, seconds: float, *, first: bool = False) -> _Trial:
        word, samples = self._words.with_word(seconds, first=first)
        return await self._ask(_question(word), self._words.record(samples))

    async def _follows_audio(self, short: Sequence[_Trial]) -> Finding:
        silent = await self._ask(_question("-"), self._words.record(np.zeros(LADDER[0] * RATE, np.float32)))
        if failed := _failure(_FOLLOWS, short):
            return failed
        found, tokens = sum(trial.found for trial in short), short[0].attempt.usage.audio_tokens
        observed = f"named {found} of {len(short)} spoken code words"
        observed += "" if tokens is None else f", with {tokens} audio tokens for {LADDER[0]} s"
        observed += f"; to silence it said {_quoted(silent)}" if silent.attempt.reply else ""
        if not self._setup.cascade:
            text_first = not self._setup.accepts[Role.LISTENER].text_first
            otherwise = await self._found_in_order(len(short), text_first=text_first)
            observed += f"; with the {'text' if text_first else 'sound'} first it named {otherwise}"
            if found < 2 <= otherwise:
                remedy = f"it needs the other order: {how_to_state(f'text_first = {str(text_first).lower()}')}"
                return Finding(_FOLLOWS, Grade.FAIL, observed, remedy)
        if found >= 2:
            return Finding(_FOLLOWS, Grade.PASS, observed)
        if sum(trial.transcribed for trial in short) >= 2:
            remedy = "the recogniser heard the words, so use a stronger text model or another --prompt"
            return Finding(_FOLLOWS, Grade.WARN, observed, remedy)
        if any(trial.cut_off for trial in short):
            return Finding(_FOLLOWS, Grade.FAIL, f"{observed}; replies ran out of tokens", "raise --max-tokens")
        remedy = (
            "the audio seems to be dropped: check that the model takes audio, that its server loaded the audio "
            "encoder, and that the back end (openai:, vllm:, dashscope:, gemini:) is the server's dialect"
        )
        return Finding(_FOLLOWS, Grade.FAIL, f"{observed}; to a code word it said {_quoted(short[0])}", remedy)

    async def _found_in_order(self, words: int, *, text_first: bool) -> int:
        """Some models decline a request whose sound comes before its text, and still answer with HTTP 200."""
        listener = replace(self._setup.accepts[Role.LISTENER], text_first=text_first)
        setup = replace(self._setup, accepts={**self._setup.accepts, Role.LISTENER: listener})
        test = HearingTest(self._dispatcher, setup, self._words)
        return sum(trial.found for trial in await all_of(test._code_word(LADDER[0]) for _ in range(words)))

    async def _reach(self) -> Finding:
        limit = self._limit
        rungs: list[float] = [*LADDER[1:]]
        if limit is not None and limit < LADDER[-1]:
            # Up to the limit, and once past it to try the windows.
            rungs = [*(rung for rung in rungs if rung < limit), limit, max(1.5 * limit, LADDER[1])]
        reached, unanswered = float(LADDER[0]), None
        for seconds in rungs:
            trials = [await self._code_word(seconds)]
            if not (trials[0].found or trials[0].transcribed or trials[0].attempt.error):
                trials.append(await self._code_word(seconds))
            last = trials[-1]
            if not (last.found or last.transcribed):
                return await self._lost(reached, seconds, last)
            if not last.found:
                unanswered = unanswered or seconds
            if last.attempt.windows and not self._setup.cascade:
                observed = f"heard to the end of {reached:g} s whole, and of {seconds:g} s in windows"
                remedy = (
                    None
                    if limit and seconds > limit
                    else f"pass --max-audio-seconds {reached:g} to avoid refused requests"
                )
                return Finding(_REACH, Grade.PASS, observed, remedy)
            reached = seconds
        observed = f"heard a word at the end of every length up to {reached:g} s"
        if unanswered:
            observed += f", but at {unanswered:g} s the text model missed it in the transcript"
            return Finding(_REACH, Grade.WARN, observed, "use a stronger text model for long recordings")
        return Finding(_REACH, Grade.PASS, observed)

    async def _lost(self, reached: float, seconds: float, trial: _Trial) -> Finding:
        heard, remedy = f"heard to the end of {reached:g} s", f"pass --max-audio-seconds {reached:g}"
        if GAVE_UP in (trial.attempt.error or ""):
            observed = f"{heard}; at {seconds:g} s the server kept failing: {trial.attempt.error}"
            return Finding(_REACH, Grade.ERROR, observed, f"probe again; if it fails at the same length, {remedy}")
        if trial.attempt.error:
            return Finding(
                _REACH, Grade.FAIL, f"{heard}; at {seconds:g} s the request failed: {trial.attempt.error}", remedy
            )
        if trial.cut_off:
            return Finding(_REACH, Grade.WARN, f"{heard}; at {seconds:g} s the reply was cut off", "raise --max-tokens")
        if trial.attempt.windows:
            observed = f"{heard}; at {seconds:g} s it lost the word when answering from notes on windows"
            return Finding(_REACH, Grade.WARN, observed, "read results flagged windowed with care")
        if (await self._code_word(seconds, first=True)).found:
            cause = "it hears a word at the start but not at the end, so the audio is silently cut"
        else:
            cause = "it hears a word neither at the start nor at the end"
        return Finding(_REACH, Grade.FAIL, f"{heard}; at {seconds:g} s {cause}", remedy)

    async def _two_clips(self) -> Finding:
        remedy = "items with voice samples need another model, or a higher clip limit on the server"
        if not self._setup.cascade and self._setup.accepts[Role.LISTENER].max_clips == 1:
            return Finding(_CLIPS, Grade.WARN, "it is declared to take one clip a request", remedy)
        length = LADDER[0]
        clips = (Clip("First clip:", Span(0, length)), Clip("Second clip:", Span(length, 2 * length)))
        trials = []
        for order in (1, -1):
            word, samples = self._words.with_word(length)
            recording = self._words.record(np.concatenate([samples, self._words.talk(length)][::order]))
            trials.append(await self._ask(replace(_question(word), clips=clips, clips_only=True), recording))
        if failed := _failure(_CLIPS, [trial for trial in trials if GAVE_UP in (trial.attempt.error or "")]):
            return failed
        if all(trial.found for trial in trials):
            return Finding(_CLIPS, Grade.PASS, "named a code word from the first clip and from the second")
        missed = " or the ".join(
            name for name, trial in zip(("first", "second"), trials, strict=True) if not trial.found
        )
        error = next((trial.attempt.error for trial in trials if trial.attempt.error), None)
        observed = f"two clips were refused: {error}" if error else f"did not name a code word in the {missed} clip"
        return Finding(_CLIPS, Grade.WARN, observed, f"pass --max-clips 1; {remedy}")

    async def _repeatable(self) -> Finding:
        # An open question, since even a sampling model gives the same one-word answer twice.
        item = replace(_question("-"), question="What is the speaker talking about?")
        recording = self._words.record(self._words.talk(min(LADDER[1], self._limit or LADDER[1])))
        one, other = await all_of(self._ask(item, recording, repeat) for repeat in range(2))
        if failed := _failure(_STABLE, [one, other]):
            return failed
        if one.text == other.text:
            return Finding(_STABLE, Grade.PASS, "two identical requests got the same reply")
        observed = f"two identical requests got {_quoted(one)} and {_quoted(other)}"
        return Finding(_STABLE, Grade.WARN, observed, "turn sampling off on the server, or measure it with --repeats 3")

    async def _smoke(self, check: str) -> Finding:
        noisy = check == "noise"
        fitting = [
            item
            for item in read_suite(STARTER_SUITE)
            if ("noise" in item.tags if noisy else item.tags.get("task") == "self_correction")
        ]
        firsts = {item.recording: item for item in reversed(fitting) if item.recording}
        chosen = list(firsts.items())[-_SMOKE_ITEMS:]
        trials = await all_of(self._ask(item, decode(path, Cache.default())) for path, item in chosen)
        if failed := _failure(check, trials):
            return failed
        right = sum(trial.correct for trial in trials)
        observed = f"{right} of {len(trials)} synthetic items correct"
        if 2 * right > len(trials):
            return Finding(check, Grade.PASS, observed)
        remedy = (
            "run audio and oracle on your own noisy recordings; in a cascade, try a larger recogniser"
            if noisy
            else "try --prompt intent, and give your suite decoys of kind superseded to count this failure"
        )
        return Finding(check, Grade.WARN, observed, remedy)


def _question(word: str) -> Item:
    return Item(id="probe", question="What is the code word?", target=ShortAnswer(word))


def _directness(trials: Sequence[_Trial]) -> Finding:
    longest = max(trials, key=lambda trial: len(trial.text.split()))
    words = len(longest.text.split())
    if words <= _DIRECT:
        return Finding(_DIRECTNESS, Grade.PASS, f"its longest answer to a one-word question was {_quoted(longest)}")
    remedy = 'add --system "Reply with the answer alone.", or raise --max-tokens so that answers are not cut off'
    return Finding(_DIRECTNESS, Grade.WARN, f"it used {words} words for a one-word answer: {_quoted(longest)}", remedy)


def _failure(check: str, trials: Sequence[_Trial]) -> Finding | None:
    error = next((trial.attempt.error for trial in trials if trial.attempt.error), None)
    remedy = "check that the server takes audio in this back end's dialect, and probe again"
    return Finding(check, Grade.ERROR, f"a request failed: {error}", remedy) if error else None


def _quoted(trial: _Trial) -> str:
    text = " ".join(trial.text.split())
    return f'"{text[:60]}..."' if len(text) > 60 else f'"{text}"'
