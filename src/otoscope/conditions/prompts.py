"""The wording of requests, in English and Chinese. One wording serves every condition."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.language import detect_language
from otoscope.core.target import LETTERS, Calls, Choice, Form, ShortAnswer, TextTarget
from otoscope.scoring.scorers import scorer_for

_PLACEHOLDERS = ("question", "options", "basis", "form")
_CALL = '<tool_call>[{"name": "tool_name", "arguments": {"argument_name": "value"}}]</tool_call>'
_INTERVALS = '[{"time": "[mm:ss,mm:ss]"}]'


@dataclass(frozen=True)
class Wording:
    language: Literal["en", "zh"]
    template: str
    """Holds `{question}`, and may hold `{options}`, `{basis}` and `{form}`."""
    speech_basis: str
    video_basis: str
    evidence_form: str
    transcript: str
    speaker: str
    no_speech: str
    recording: str
    part: str
    note: str
    note_times: str
    notes: str
    request: str
    """Stands for the question in a request for a note, where the question itself is spoken."""
    tools: str
    """For a model that takes none natively. It holds `{tools}`."""
    conversation: str
    """Opens a dialogue for a model that takes only one message. The next two name its turns."""
    user: str
    assistant: str
    for_requests: str | None = "{question}\n\n{form}"
    """Stands in for `template` where that does not suit the item. Without it, `template` serves every item."""

    def question(self, item: Item, *, cites: bool = False) -> str:
        options = "".join(f"\n{letter}. {option}" for letter, option in zip(LETTERS, item.options, strict=False))
        values = {
            "question": item.question if "{options}" in self.template else item.question + options,
            "options": options.lstrip(),
            "basis": self.video_basis if item.video else self.speech_basis,
            "form": self._citing(item) if cites else scorer_for(type(item.target)).instruct(item.target, self.language),
        }
        template = self.template if self.for_requests is None or self._suits(item) else self.for_requests
        # No model can guess a form's names, or that it should cite.
        needed = cites or isinstance(item.target, Form)
        return _fill(template + "\n\n{form}" * (needed and "{form}" not in template), values)

    def note_request(self, item: Item, *, cites: bool = False) -> str:
        options = "".join(f"\n- {option}" for option in item.options)
        return _fill(
            self.note, {"question": (item.question or self.request) + options, "times": self.note_times * cites}
        )

    def describe(self) -> dict[str, str]:
        """As the manifest holds it. The signature hashes this, so a new key would part new runs from old ones."""
        short, choice = scorer_for(ShortAnswer), scorer_for(Choice)
        return {
            "template": self.template,
            "speech_basis": self.speech_basis,
            "video_basis": self.video_basis,
            "short_form": short.instruction[self.language],
            "choice_form": choice.instruction[self.language],
            "evidence_form": self.evidence_form,
            "short_answer": short.placeholder[self.language],
            "letter": choice.placeholder[self.language],
            "transcript": self.transcript,
            "speaker": self.speaker,
            "no_speech": self.no_speech,
            "recording": self.recording,
            "part": self.part,
            "note": self.note,
            "note_times": self.note_times,
            "notes": self.notes,
        }

    def _suits(self, item: Item) -> bool:
        """A template frames a written question, or else it asks for a form of its own, which only words can take."""
        if "{form}" in self.template:
            return bool(item.question) and not isinstance(item.target, Calls)
        return isinstance(item.target, TextTarget)

    def _citing(self, item: Item) -> str:
        fields = [
            f'"answer": "<{scorer_for(type(item.target)).placeholder[self.language]}>"',
            f'"audio_evidence": {_INTERVALS}',
        ]
        fields += [f'"visual_evidence": {_INTERVALS}'] * bool(item.video or item.evidence.video)
        return self.evidence_form.format("{" + ", ".join(fields) + "}")


def _fill(template: str, values: dict[str, str]) -> str:
    # Not str.format: a user's template may show JSON, and a question may hold braces.
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template).strip()


_ENGLISH = Wording(
    language="en",
    template="{basis} {form}\n\nQuestion: {question}",
    speech_basis="Answer from the speech. Ignore noise and irrelevant talk.",
    video_basis="Answer from what is seen and heard in the video.",
    evidence_form="Give the answer and every interval that supports it, as one JSON object and nothing else: {}",
    transcript="Transcript:",
    speaker="Speaker {}: ",
    no_speech="(no speech)",
    recording="The recording:",
    part="Part {} of {}",
    note=(
        "This is one part of a longer recording. Write down what in this part bears on the question, "
        "with names and numbers exactly as spoken, who said them, and any correction.{times} "
        'If nothing does, write "nothing".\n\nQuestion: {question}'
    ),
    note_times=(
        " Say when each thing is heard or seen, as mm:ss-mm:ss in the whole recording:"
        " this part begins at the first time in its heading, not at 00:00."
    ),
    notes="Notes on each part of the recording, in order:",
    request="What does the speaker ask for, and with which details?",
    tools=(
        "You can call these tools:\n<tools>{tools}</tools>\n\n"
        f"To call one or more, reply in this form and with nothing else:\n{_CALL}\n\n"
        "Use only values that the user gave. If no tool fits, or a required value has not been given yet, "
        "make no call, and reply briefly in words."
    ),
    conversation="This is your conversation with the user so far. Reply to the user's last turn.",
    user="User: ",
    assistant="Assistant: ",
)
_CHINESE = Wording(
    language="zh",
    template="{basis}{form}\n\n问题：{question}",
    speech_basis="请根据语音内容回答，忽略噪声和无关的谈话。",
    video_basis="请根据视频的画面和声音回答。",
    evidence_form="给出答案和支持它的所有时间段，只输出一个 JSON 对象：{}",
    transcript="转写文本：",
    speaker="说话人{}：",
    no_speech="（没有语音）",
    recording="录音：",
    part="第{}段（共{}段）",
    note=(
        "这是一段较长录音的一部分。请记下这一部分中与问题有关的内容：人名和数字照原话写，"
        "注明是谁说的，以及有无更正。{times}如果没有相关内容，就写“无”。\n\n问题：{question}"
    ),
    note_times=("每条内容都注明在整段录音中的时间（mm:ss-mm:ss）：这一部分始于标题中的第一个时间，而不是 00:00。"),
    notes="录音各段的笔记，按先后顺序：",
    request="说话人提出了什么要求？有哪些细节？",
    tools=(
        "你可以调用这些工具：\n<tools>{tools}</tools>\n\n"
        f"要调用一个或多个工具，请只按这个格式回复，不要写别的内容：\n{_CALL}\n\n"
        "只使用用户给出的值。如果没有合适的工具，或者用户还没有给出必需的值，就不要调用，用文字简短回复。"
    ),
    conversation="这是你和用户到目前为止的对话。请回复用户的最后一轮。",
    user="用户：",
    assistant="助手：",
)


@dataclass(frozen=True)
class Prompt:
    name: str
    english: Wording
    chinese: Wording
    budget: int = 0
    """The tokens that a reply needs, where the prompt invites more than an answer."""
    only_for_options: bool = False
    """Whether a question without options is asked bare."""

    def wording(self, item: Item) -> Wording:
        """In the language of the question, which need not be that of the recording."""
        language = detect_language(item.question) if item.question else item.language
        wording = self.chinese if language.startswith("zh") else self.english
        return replace(wording, template="{question}") if self.only_for_options and not item.options else wording

    def describe(self) -> dict[str, object]:
        return {"en": self.english.describe(), "zh": self.chinese.describe()}


def _prompt(
    name: str, english: str, chinese: str, budget: int = 0, for_requests: tuple[str | None, str | None] = (None, None)
) -> Prompt:
    in_english = replace(_ENGLISH, template=english, for_requests=for_requests[0])
    return Prompt(name, in_english, replace(_CHINESE, template=chinese, for_requests=for_requests[1]), budget)


DEFAULT, TRANSCRIBE = "direct", "transcribe"
_PRESETS = {
    preset.name: preset
    for preset in (
        Prompt(DEFAULT, _ENGLISH, _CHINESE),
        _prompt(
            "intent",
            "{basis} Judge what the speaker means, not only the literal words. {form}\n\nQuestion: {question}",
            "{basis}要判断说话人的真实意图，不要只看字面意思。{form}\n\n问题：{question}",
            for_requests=(
                "{question}\n\nGo by what the speaker means, not only the literal words. {form}",
                "{question}\n\n要依据说话人的真实意图，不要只看字面意思。{form}",
            ),
        ),
        _prompt(
            TRANSCRIBE,
            "Transcribe the recording word for word, in the language that is spoken. "
            "Write the transcript and nothing else. {question}",
            "请逐字转写这段录音，使用录音中的语言。只写转写文本，不要写别的内容。{question}",
        ),
        _prompt("bare", "{question}", "{question}"),
        _prompt(
            "msu-bench",
            "Question: {question}\n\nChoose one option. End with the line `Final answer: X`, where X is its letter.",
            "问题：{question}\n\n请选择一个选项，并以“最后答案：X”作为最后一行，X 是该选项的字母。",
            budget=1024,
        ),
        Prompt("evaomni", _ENGLISH, _CHINESE),
        # These do not say to ignore all but speech, since their benchmarks also ask about sounds and music.
        _prompt(
            "option-text",
            "Question: {question}\n\nReply with the exact text of the right option, without its letter or more words.",
            "问题：{question}\n\n请只回答正确选项的原文，不要写它的字母，也不要写别的内容。",
            budget=128,
        ),
        _prompt(
            "option-letter",
            "Question: {question}\n\nReply with the capital letter of the right option and nothing else.",
            "问题：{question}\n\n请只回答正确选项的大写字母，不要写别的内容。",
        ),
        # The recording is the whole request.
        _prompt("spoken", "", "", budget=2048),
        _prompt(
            "worked",
            "{question} Work it out if you need to, and end with the line `Final answer: ...`.",
            "{question}可以先推理，并以“最后答案：……”作为最后一行。",
            budget=2048,
            for_requests=(
                "{question}\n\nFirst note in words what is asked for, and which values were said. Then reply. {form}",
                "{question}\n\n先用文字记下对方的要求和说到的值，然后再回复。{form}",
            ),
        ),
    )
}
_PRESETS["mmau-pro"] = replace(_PRESETS["option-text"], name="mmau-pro", only_for_options=True)


def find_prompt(name: str) -> Prompt:
    """A preset, which `:en` or `:zh` holds to one language, or a template file."""
    preset, _, language = name.partition(":")
    if preset in _PRESETS and language in ("", "en", "zh"):
        found = _PRESETS[preset]
        english, chinese = (found.chinese if (language or own) == "zh" else found.english for own in ("en", "zh"))
        return replace(found, name=name, english=english, chinese=chinese)
    try:
        template = Path(name).read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError):
        raise InputError(f"--prompt {name} is neither a preset ({', '.join(_PRESETS)}) nor a UTF-8 text file") from None
    if "{question}" not in template:
        raise InputError(f"{name}: a prompt template must hold {{question}}; add it")
    if unknown := set(re.findall(r"\{(\w+)\}", template)).difference(_PLACEHOLDERS):
        raise InputError(f"{name}: {{{min(unknown)}}} cannot be filled; use only {', '.join(_PLACEHOLDERS)}")
    return _prompt(Path(name).name, template, template)
