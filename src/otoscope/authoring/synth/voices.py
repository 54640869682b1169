"""Choosing a fitting voice for each name in the scripts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from otoscope.authoring.synth.script import Script, ScriptBook
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.language import HAN, detect_language
from otoscope.models.tts.base import Synthesiser, Voice

_LOCALE = re.compile(r"(.+)@([a-z]{2,3})(?:[-_](\w+))?")
_CHINESE = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_CHINESE_LANGUAGES = ("zh", "cmn", "yue")


def find_voice(synthesiser: Synthesiser, typed: str) -> Voice:
    """`NAME`, or `NAME@en-GB` to state the accent."""
    if not (stated := _LOCALE.fullmatch(typed)):
        return synthesiser.voice(typed)
    name, language, region = stated.groups()
    voice = synthesiser.voice(name)
    if voice.locale and voice.language != language:
        raise InputError(f"{name} is a voice for {voice.locale}, not {language}; choose another")
    return replace(voice, locale=f"{language}-{region.upper()}" if region else voice.locale or language)


def template_voices(synthesiser: Synthesiser, typed: Sequence[str], language: str) -> dict[str, Voice]:
    names = typed or (synthesiser.chinese_voices if language == "zh" else synthesiser.english_voices)
    if any("=" in name for name in names):
        raise InputError("--voice NAME=VOICE is for a file of scripts; for the templates, give the voice alone")
    voices = {voice.name: voice for voice in (find_voice(synthesiser, name) for name in names)}
    if unfit := [voice for voice in voices.values() if voice.language not in (None, language)]:
        raise InputError(f"{_described(unfit[0])}; the templates need voices for {language}")
    if len(voices) < 2:
        raise InputError(
            f"the templates need two different voices for {language}; name each with --voice, or use --tts openai:NAME"
        )
    return voices


def script_voices(synthesiser: Synthesiser, book: ScriptBook, typed: Sequence[str], path: Path) -> dict[str, Voice]:
    speakers = dict.fromkeys(name for script in book.scripts for name in script.speakers)
    # The file's own paths start at the file.
    chosen = {name: str(path.parent / v) if ".onnx" in v and v[0] != "~" else v for name, v in book.voices.items()}
    for entry in typed:
        name, _, voice = entry.partition("=")
        if name not in speakers or not voice:
            raise InputError(f"--voice {entry}: write NAME=VOICE, where NAME is one of {', '.join(speakers)}")
        chosen[name] = voice
    voices, problems = {}, []
    for name in speakers:
        try:
            voices[name] = find_voice(synthesiser, chosen.get(name, name))
        except InputError as error:
            problems.append(Problem(f"{path}, voice {name}", f"{error}, under [voices] or as --voice {name}=VOICE"))
    for number, script in enumerate(() if problems else book.scripts, 1):
        if fault := _miscast(script, voices):
            problems.append(Problem(f"{path}, script {number} ({script.name})", fault))
    if problems:
        raise BadFile(problems)
    return voices


def language_of(script: Script) -> str:
    return detect_language(" ".join(line.text for line in script.lines))


def _miscast(script: Script, voices: dict[str, Voice]) -> str | None:
    if len({voices[name].name for name in script.speakers}) < len(script.speakers):
        return "two speakers have one voice, so nobody could tell them apart; give each its own"
    for number, line in enumerate(script.lines, 1):
        voice = voices[line.voice]
        if voice.language is None:
            continue
        own = " ".join(each.text for each in script.lines if each.voice == line.voice)
        written, readers = ("Japanese", ("ja",)) if _KANA.search(own) else ("Chinese", _CHINESE_LANGUAGES)
        if (_CHINESE.search(line.text) or _KANA.search(line.text)) and voice.language not in readers:
            return f"line {number} is {written} and {_described(voice)}; choose a {written} voice"
        if voice.language in _CHINESE_LANGUAGES and not _CHINESE.search(own):
            return f"line {number} is not Chinese and {_described(voice)}; choose a voice for the line's language"
        if script.buried and voice.language != language_of(script):
            return f"there is no small talk in {voice.locale or voice.language} to bury it in; write the lines yourself"
    return None


def unproven_in_chinese(synthesiser: Synthesiser, book: ScriptBook, voices: Mapping[str, Voice]) -> list[str]:
    """The voices that are given a Chinese script on trust, since nothing says which language they speak."""
    chinese = [script for script in book.scripts if language_of(script) == "zh" and not synthesiser.multilingual]
    return sorted({voices[name].name for script in chinese for name in script.speakers if not voices[name].language})


def _described(voice: Voice) -> str:
    if voice.locale:
        return f"{voice.name} is a voice for {voice.locale}"
    return f"{voice.name} is by its name a voice for {voice.language} (if it is not, write {voice.name}@LANGUAGE)"
