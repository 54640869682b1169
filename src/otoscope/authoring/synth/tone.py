"""Which questions rest on tone of voice, and refusing those that the synthesiser cannot carry."""

import re
from collections.abc import Mapping
from pathlib import Path

from otoscope.authoring.synth.script import Script, ScriptBook, ScriptQuestion
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.models.tts.base import Synthesiser
from otoscope.settings.authoring import SynthSettings

_TONE = re.compile(
    r"(?<![a-z])(?:sarcas\w*|iron(?:y|ic\w*)|(?:in)?sincere\w*|emotions?|emotional|mood|tone|intonation|prosody"
    r"|anger|angry|annoyed|(?:un)?happy|sad|upset|afraid|fearful|anxious|nervous|excited|bored|frustrated|disgusted"
    r"|joking|mocking|mean it|attitude|disappointed|irritated|impatient|furious|cheerful|surprised"
    r"|how (?:does|did|do|is) [\w ]{1,30} (?:sound|feel|feeling)(?=\?))(?![a-z])"
    r"|讽刺|反讽|嘲讽|反话|挖苦|情绪|情感|语气|语调|口气|心情|生气|愤怒|高兴|开心|难过|伤心|害怕|紧张|不耐烦"
    r"|开玩笑|态度|失望|惊讶|悲伤",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"(?<![a-z])(?:accents?|gender|age|(?:fe)?male|(?:wo)?man)(?![a-z])|口音|性别|年龄|[男女]", re.I)
"""What words do not show either, but any voice does."""


def is_about_tone(question: ScriptQuestion, script: Script, shared_tags: Mapping[str, str]) -> bool:
    """By its `text_sufficient`, or else by a word for a feeling that is in its labels and in no line."""
    if question.text_sufficient:
        return False
    tags = [part for tag in {**shared_tags, **question.tags}.items() for part in tag]
    labels = " ".join((question.question, question.answer, *filter(_TONE.fullmatch, question.options), *tags))
    labels = labels.replace("_", " ")
    said = " ".join(line.text for line in script.lines).casefold()
    if question.text_sufficient is False:
        return bool(_TONE.search(labels) or not _SPEAKER.search(labels))
    return any(word.casefold() not in said for word in _TONE.findall(labels))


def why_no_tone(synthesiser: Synthesiser, settings: SynthSettings) -> str | None:
    """`None` where its voices carry tone."""
    if synthesiser.follows_instructions is False:
        cannot = f"{settings.tts} takes no instructions, so its voices cannot carry tone"
        if settings.follows_instructions:
            raise InputError(f"{cannot}; leave out --follows-instructions")
        return f"{cannot}; use a speech model that does, such as --tts openai:gpt-4o-mini-tts"
    if synthesiser.follows_instructions or settings.follows_instructions:
        return None
    return f"{settings.tts} is not known to follow instructions on tone here; if it does, add --follows-instructions"


def with_tone_marked(book: ScriptBook, why_not: str | None, path: Path) -> ScriptBook:
    """Each question about tone gets `text_sufficient = false`. Raises if one of them cannot be voiced."""
    scripts, problems = [], []
    for number, script in enumerate(book.scripts, 1):
        on_tone = [question for question in script.questions if is_about_tone(question, script, book.tags)]
        if fault := _fault(script, on_tone, why_not):
            problems.append(Problem(f"{path}, script {number} ({script.name})", fault))
        marked = (q.model_copy(update={"text_sufficient": False}) if q in on_tone else q for q in script.questions)
        scripts.append(script.model_copy(update={"questions": tuple(marked)}))
    if problems:
        raise BadFile(problems)
    return book.model_copy(update={"scripts": tuple(scripts)})


def _fault(script: Script, on_tone: list[ScriptQuestion], why_not: str | None) -> str | None:
    instructed = [at for at, line in enumerate(script.lines) if line.instructions]
    for number, question in enumerate(script.questions, 1):
        if question in on_tone and (why_not or not {*instructed} & {*script.supporting_lines(question)}):
            lack = why_not or "no line of its evidence has instructions; say there how it should sound"
            otherwise = "If the words alone give the answer, set text_sufficient = true"
            return f"question {number} is about sarcasm, emotion or tone, but {lack}. {otherwise}"
    return f"line {instructed[0] + 1} has instructions, but {why_not}" if instructed and why_not else None
