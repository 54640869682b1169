"""Known ways of failing, and warning signs, found by rules in English and Chinese.

A match is a lead to listen to. The rules would rather miss a case than name one wrongly.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from otoscope.analysis.accuracy import accuracy_interval
from otoscope.analysis.causes import Attribution, Cause, Method, attribute
from otoscope.analysis.diagnosis import diagnose
from otoscope.analysis.recognition import heard_in
from otoscope.analysis.run_setup import has_text_model
from otoscope.analysis.stability import stability
from otoscope.analysis.summary import ItemResults, Summary
from otoscope.core.condition import Condition, Effect, Shown
from otoscope.core.dimensions import standard_dimension
from otoscope.core.item import Item
from otoscope.core.language import HAN
from otoscope.core.result import Result
from otoscope.core.score import Outcome
from otoscope.core.target import LETTERS, Choice, ShortAnswer
from otoscope.core.transcript import Transcript
from otoscope.scoring.text.markup import unwrap
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.passage import Passage, read_question
from otoscope.scoring.text.short_answer import mentions_answer
from otoscope.scoring.text.thinking import without_thinking
from otoscope.scoring.text.tokens import Token, phrase, tokenise
from otoscope.scoring.text.yes_no import polarity

LONG_SECONDS = 120

_NEAR = 120
"""Characters within which two numbers belong to one correction."""
_CORRECTION = cue(
    r"\b(?:no(?=,| wait| no\b| sorry)|sorry|wait(?=,)|actually|i meant?|rather|instead|correction|my mistake"
    r"|make (?:it|that)|(?:scratch|strike|change|cancel) that)\b"
    r"|不对|不是|错了|改[成为到]|应该是|我是说|更正|算了|[哦啊呃噢]不|不(?=,)"
)
_ASKS_A_NAME = cue(r"\b(?:who|whom|whose|(?:sur)?names?|which person)\b|谁|名字|姓|叫什么|哪一?位")
_LATIN_NAME = re.compile(r"(?!(?:The|An?|No|Nobody|Both|Neither|Speaker|Person)\b)(?:[A-Z][^\W\d]+\.?[ '-]?){1,3}")
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡杜叶程苏魏吕丁沈姚卢姜崔谭陆"
_CHINESE_NAME = re.compile(f"(?=([小老阿{_SURNAMES}][{HAN}]))")
"""Its first two characters, since nothing marks where it ends."""
_INTRODUCED = cue(r"\b(?:name is|name's|mrs?\.?|ms\.?|miss|dr\.?) \Z")
_MID_SENTENCE = re.compile(r"[a-z,] \Z")
_CAPITAL_BUT_NO_NAME = cue(r"i|ok(?:ay)?|mrs?|ms|dr|[a-z]+day")
_ASKS_THE_TONE = cue(
    r"sarcas|\biron(?:y|ic)|\b(?:his|her|their|[a-z]+'s) tone\b|\btone of\b|\b(?:sincere|emotion|mood\b|attitude)"
    r"|讽刺|反话|反讽|语气|情绪|态度"
)
_NO_NOISE = ("", "no", "none", "false", "0", "clean", "quiet", "无", "否", "安静")
_SOUND = "(?:audio(?: clip| recording| file)?|recording|clip|conversation|video)"
_DESCRIBES = cue(
    rf"\b(?:this|the) {_SOUND} (?:is (?:an?|about|of)|(?:appears|seems) to be|contains|features|describes|consists"
    rf"|captures|discusses|begins|starts)\b|\bthis is an? {_SOUND}\b|\bi (?:can )?hear (?:an?|two|three|some)"
    r"|\bhere(?:'s| is) (?:an?|the) (?:transcript|summary)"
    r"|(?:音频|录音|对话|视频)[中里]?(?:主要)?(?:是一段|是关于|讲的是|讲述|描述|记录|包含)|这是一段|我听到了?[一两有]"
)
_RAN_OUT = re.compile(r"--timeout|timed? ?out|HTTP 50[48]|HTTP 408|too long|longer context", re.I)


def find_patterns(summary: Summary) -> dict[Cause, Attribution]:
    """Those that occur."""
    return attribute(summary, Method.RULES, _matches(summary))


def _matches(summary: Summary) -> Iterator[tuple[Cause, str, str]]:
    verdict_of = summary.figures(diagnose).verdict_of
    for item_id, row in summary.rows.items():
        for name, result in row.items():
            if not result.correct and _shows_speech(result.attempt.condition):
                yield from ((cause, name, item_id) for cause, holds in _RULES.items() if holds(result, row))
        if _always_right(row):
            yield Cause.GUESSABLE, "blind", item_id
        gained = verdict_of.get(item_id) is Cause.ACOUSTIC_GAIN and row["audio"].item.text_sufficient
        if gained and not has_text_model(summary.manifest):
            yield Cause.ACOUSTIC_GAIN, "audio", item_id
    for name, found in summary.figures(stability).items():
        yield from ((Cause.UNSTABLE, name, item_id) for item_id in found.unstable)
    lengths = {item_id: _seconds(row) for item_id, row in summary.rows.items()}
    for name, condition in summary.conditions.items():
        if _shows_speech(condition):
            column = [row[name] for row in summary.rows.values() if name in row]
            yield from ((cause, name, result.item.id) for cause, result in _long_items(column, lengths))


def _shows_speech(condition: Condition) -> bool:
    """Where speech is kept from the model, a failure shows no pattern."""
    return not (condition.speechless or condition.has(Effect.HIDES))


@dataclass(frozen=True)
class _FoldedTranscript:
    text: str
    tokens: list[Token]
    numbers: list[Token]


@lru_cache(maxsize=64)
def _said(transcript: Transcript | None) -> _FoldedTranscript:
    # A line a turn, so that a turn's first word is not taken to stand inside a sentence.
    text = fold("\n".join(turn.text for turn in transcript.spoken().turns) if transcript else "")
    tokens = tokenise(text)
    return _FoldedTranscript(text, tokens, _numbers(tokens))


def _numbers(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.quantity]


def _given(result: Result) -> str:
    """The wrong answer as text; empty where there was none."""
    extracted, options = result.score.extracted, result.item.options
    if result.outcome is not Outcome.WRONG or not extracted or result.score.error_kind == "unknown":
        return ""
    return dict(zip(LETTERS, options, strict=False)).get(extracted, "") if options else extracted


def _wrong_number(result: Result) -> tuple[Token, list[Token]] | None:
    """The one number that was given, and each place where the right one is said."""
    item = result.item
    right = _numbers(phrase(item.answer))
    if len(right) != 1:
        return None
    asked = _numbers(phrase(item.question))
    given = [token for token in _numbers(phrase(_given(result))) if not any(map(token.equals, asked))]
    if len(given) != 1 or given[0].equals(right[0]):
        return None
    # Where the right number is never said it has to be worked out, and a wrong one is a slip of another kind.
    places = [token for token in _said(item.transcript).numbers if token.equals(right[0])]
    return (given[0], places) if places else None


def _retracted_number(result: Result, _: ItemResults) -> bool:
    if kind := result.score.error_kind:
        return kind == "superseded"
    if not (found := _wrong_number(result)):
        return False
    (given, rights), said = found, _said(result.item.transcript)
    for wrong in filter(given.equals, said.numbers):
        for right in rights:
            start, end = min(wrong.end, right.end), max(wrong.start, right.start)
            if end - start <= _NEAR and _CORRECTION.search(said.text, start, end):
                return True
    return given.equals(said.numbers[-1])


def _tangled_names(result: Result, _: ItemResults) -> bool:
    item, given = result.item, fold(_given(result))
    if not (given and _ASKS_A_NAME.search(fold(item.question))):
        return False
    said, answer = _said(item.transcript), fold(item.answer)
    known = fold(" ".join([item.question, *item.target.accepted]))
    if _CHINESE_NAME.match(answer) and len(answer) <= 4:
        return any(name in said.text and name not in known for name in _CHINESE_NAME.findall(given))
    if not _LATIN_NAME.fullmatch(answer):
        return False
    others = {token.key for token in tokenise(given)} - {token.key for token in tokenise(known)}
    labelled = result.score.error_kind == "wrong_speaker" and bool(_LATIN_NAME.fullmatch(given))
    return any(token.key in others and (labelled or _is_name(token, said.text)) for token in said.tokens)


def _is_name(token: Token, text: str) -> bool:
    before = text[max(0, token.start - 12) : token.start]
    if token.optional or token.quantity or _CAPITAL_BUT_NO_NAME.fullmatch(token.key):
        return False
    return bool(_INTRODUCED.search(before) or (text[token.start].isupper() and _MID_SENTENCE.search(before)))


def _missed_tone(result: Result, _: ItemResults) -> bool:
    if result.outcome is not Outcome.WRONG or not result.attempt.condition.hears:
        return False
    item = result.item
    in_the_voice = not item.text_sufficient and standard_dimension(item.tags.get("dimension")) == "pragmatic_reasoning"
    return in_the_voice or result.score.error_kind == "literal" or bool(_ASKS_THE_TONE.search(fold(item.question)))


def _invented_digits(result: Result, row: ItemResults) -> bool:
    condition = result.attempt.condition
    if Shown.REFERENCE in condition.shows or not (condition.has(Effect.DEGRADES) or _is_noisy(result.item)):
        return False
    if not (found := _wrong_number(result)):
        return False
    given = found[0]
    if condition.has(Effect.DEGRADES) and (clean := condition.without(Effect.DEGRADES)) in row:
        before = _wrong_number(row[clean])
        if before and before[0].equals(given):
            return False
    # Part of a number that was said is a number cut short.
    numbers = _said(result.item.transcript).numbers
    return not any(given.equals(said) or (_digits(given) and _digits(given) in _digits(said)) for said in numbers)


def _is_noisy(item: Item) -> bool:
    return "snr" in item.tags or item.tags.get("noise", "").lower() not in _NO_NOISE


def _digits(token: Token) -> str:
    return str(token.quantity.value) if token.quantity and token.quantity.value is not None else ""


def _narration(result: Result, _: ItemResults) -> bool:
    reply = result.attempt.reply
    if result.score.error_kind == "recital":
        return True
    if reply is None or result.outcome is Outcome.REFUSED or result.score.error_kind not in (None, "format"):
        return False
    if result.rotations or (isinstance(result.item.target, Choice) and result.outcome.answered):
        return False
    if not _DESCRIBES.search(fold(text := unwrap(without_thinking(reply.text)).text), 0, 80):
        return False
    passage = Passage(text, read_question(result.item.question))
    return not passage.declarations and len(passage.tokens) >= 6 and not passage.question.restated_in(passage.text)


def _heard_but_wrong(result: Result, _: ItemResults) -> bool:
    # Every option, and yes and no, may well be in a transcript whatever the answer is.
    free = isinstance(result.item.target, ShortAnswer) and polarity(result.item.answer) is None
    if result.outcome is not Outcome.WRONG or not free:
        return False
    heard = heard_in(result)
    return heard is not None and mentions_answer(result.item.target, heard)


_RULES: dict[Cause, Callable[[Result, ItemResults], bool]] = {
    Cause.RETRACTED_NUMBER: _retracted_number,
    Cause.WRONG_SPEAKER: _tangled_names,
    Cause.MISSED_TONE: _missed_tone,
    Cause.MISHEARD: _invented_digits,
    Cause.NO_ANSWER: _narration,
    Cause.HEARD_BUT_WRONG: _heard_but_wrong,
}


def _always_right(row: ItemResults) -> bool:
    asked = {name: result for name, result in row.items() if result.outcome is not Outcome.SKIPPED}
    shown = any(not result.attempt.condition.blind for result in asked.values())
    return shown and "blind" in asked and all(result.correct for result in asked.values())


def _seconds(row: ItemResults) -> float | None:
    """The recording's length, or else how long its transcript goes on."""
    for result in row.values():
        if result.attempt.seconds:
            return result.attempt.seconds / result.attempt.stretch
    transcript = next(iter(row.values())).item.transcript
    return max((turn.span.end for turn in transcript.turns if turn.span), default=None) if transcript else None


def _long_items(column: Sequence[Result], lengths: Mapping[str, float | None]) -> Iterator[tuple[Cause, Result]]:
    known = [(result, seconds) for result in column if (seconds := lengths[result.item.id])]
    long = [result for result, seconds in known if seconds > LONG_SECONDS]
    for result in long:
        if result.outcome is Outcome.TRUNCATED or _RAN_OUT.search(result.attempt.error or ""):
            yield Cause.LONG_UNFINISHED, result
    short = [result for result, seconds in known if seconds <= LONG_SECONDS]
    if long and accuracy_interval(long)[1] < accuracy_interval(short)[0]:
        yield from ((Cause.LONG_FAILING, result) for result in long if result.outcome.scored and not result.correct)
