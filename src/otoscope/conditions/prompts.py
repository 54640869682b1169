"""The wording of requests, in English and Chinese. One wording serves every condition."""

import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import LETTERS, Item
from otoscope.core.language import detect_language


@dataclass(frozen=True)
class Wording:
    template: str
    """Holds `{question}`, and may hold `{options}` and `{form}`."""
    short_form: str
    choice_form: str
    transcript: str
    speaker: str
    no_speech: str
    recording: str
    part: str
    note: str
    notes: str

    def question(self, item: Item) -> str:
        options = "".join(f"\n{letter}. {option}" for letter, option in zip(LETTERS, item.options, strict=False))
        values = {
            "question": item.question if "{options}" in self.template else item.question + options,
            "options": options.lstrip(),
            "form": self.choice_form if item.options else self.short_form,
        }
        return _fill(self.template, values)

    def note_request(self, item: Item) -> str:
        options = "".join(f"\n- {option}" for option in item.options)
        return _fill(self.note, {"question": item.question + options})


def _fill(template: str, values: dict[str, str]) -> str:
    # Not str.format: a user's template may show JSON, and a question may hold braces.
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template).strip()


_ENGLISH = Wording(
    template="Answer from the speech. Ignore noise and irrelevant talk. {form}\n\nQuestion: {question}",
    short_form="Give the answer directly, in as few words as you can.",
    choice_form="Give the letter of the right option directly.",
    transcript="Transcript:",
    speaker="Speaker {}: ",
    no_speech="(no speech)",
    recording="The recording:",
    part="Part {} of {}",
    note=(
        "This is one part of a longer recording. Write down what this part says that bears on the question, "
        "with names and numbers exactly as spoken, who said them, and any correction. "
        'If it says nothing on this, write "nothing".\n\nQuestion: {question}'
    ),
    notes="Notes on each part of the recording, in order:",
)
_CHINESE = Wording(
    template="请根据语音内容回答，忽略噪声和无关的谈话。{form}\n\n问题：{question}",
    short_form="直接给出答案，越简短越好。",
    choice_form="直接给出正确选项的字母。",
    transcript="转写文本：",
    speaker="说话人{}：",
    no_speech="（没有语音）",
    recording="录音：",
    part="第{}段（共{}段）",
    note=(
        "这是一段较长录音的一部分。请记下这一部分中与问题有关的内容：人名和数字照原话写，"
        "注明是谁说的，以及有无更正。如果没有相关内容，就写“无”。\n\n问题：{question}"
    ),
    notes="录音各段的笔记，按先后顺序：",
)
_PRESETS = {
    "direct": (_ENGLISH.template, _CHINESE.template),
    "intent": (
        "Answer from the speech. Ignore noise and irrelevant talk. "
        "Judge what the speaker means, not only the literal words. {form}\n\nQuestion: {question}",
        "请根据语音内容回答，忽略噪声和无关的谈话。要判断说话人的真实意图，不要只看字面意思。{form}\n\n问题：{question}",
    ),
    "bare": ("{question}", "{question}"),
}
DEFAULT = "direct"


@dataclass(frozen=True)
class Prompt:
    name: str
    english: Wording
    chinese: Wording

    def wording(self, item: Item) -> Wording:
        """In the language of the question, which need not be that of the recording."""
        return self.chinese if detect_language(item.question) == "zh" else self.english

    def describe(self) -> dict[str, object]:
        return {"en": asdict(self.english), "zh": asdict(self.chinese)}


def find_prompt(name: str) -> Prompt:
    """A preset, which `:en` or `:zh` holds to one language, or a template file."""
    preset, _, language = name.partition(":")
    if preset in _PRESETS and language in ("", "en", "zh"):
        english, chinese = (replace(w, template=t) for w, t in zip((_ENGLISH, _CHINESE), _PRESETS[preset], strict=True))
        return Prompt(name, chinese if language == "zh" else english, english if language == "en" else chinese)
    try:
        template = Path(name).read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError):
        raise InputError(f"--prompt {name} is neither a preset ({', '.join(_PRESETS)}) nor a UTF-8 text file") from None
    if "{question}" not in template:
        raise InputError(f"{name}: a prompt template must hold {{question}}; add it")
    if unknown := set(re.findall(r"\{(\w+)\}", template)) - {"question", "options", "form"}:
        raise InputError(f"{name}: {{{min(unknown)}}} cannot be filled; use {{question}}, {{options}} and {{form}}")
    return Prompt(Path(name).name, replace(_ENGLISH, template=template), replace(_CHINESE, template=template))
