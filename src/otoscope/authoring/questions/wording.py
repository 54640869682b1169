"""The words of the questions that rules write, in English and Chinese."""

from collections.abc import Mapping
from dataclasses import dataclass

from otoscope.core.span import Span


@dataclass(frozen=True, kw_only=True)
class QuestionPhrases:
    language: str
    unknown: str
    yes: str
    no: str
    quotation: str
    interval: str
    ordinals: tuple[str, ...]
    samples: tuple[str, str]
    """The label of a lone voice sample, and of one among several."""
    speaker: Mapping[str, str]
    """A speaker, under each scheme."""
    turn: Mapping[str, str]
    """A turn, under each scheme."""
    words: Mapping[str, str]
    """What a turn says, played or quoted."""
    questions: Mapping[str, str]
    values: Mapping[str, str]
    """Labels as options give them, where that is not as they are annotated."""
    comma: str

    def quote(self, words: str) -> str:
        return self.quotation.format(words)

    def during(self, span: Span) -> str:
        return self.interval.format(start=span.start, end=span.end)

    def ask(self, form: str, **parts: object) -> str:
        return capitalised(self.questions[form].format(**parts))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


_ENGLISH = QuestionPhrases(
    language="en",
    unknown="It cannot be determined",
    yes="Yes",
    no="No",
    quotation='"{}"',
    interval="from {start:.1f} s to {end:.1f} s",
    ordinals=("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
    samples=("Voice sample", "Clip {}"),
    speaker={
        "no_index": "the speaker in {sample}",
        "time_index": "the speaker heard {time}",
        "transcript_index": "the speaker who says {quotation}",
        "speaker_index": "the {ordinal} person to speak",
        "complex_index": "the speaker who says {quotation} {time}",
    },
    turn={
        "no_index": "in {sample}",
        "time_index": "in the words heard {time}",
        "transcript_index": "in the words {quotation}",
        "speaker_index": "in the opening words of the {ordinal} person to speak",
        "complex_index": "in the words {quotation}, heard {time}",
    },
    words={"no_index": "the words in {sample}", "transcript_index": "{quotation}"},
    questions={
        "SR": "Who says {quotation}?",
        "RSR": "Which of these is said by {who}?",
        "SV": "Is {who} the same person as {other}?",
        "SC": "How many different people speak in the recording?",
        "SC no_index": "How many different people speak in {sample}?",
        "SC time_index": "How many different people speak {time}?",
        "SC transcript_index": "From the words {first} to the words {last}, both included, how many people speak?",
        "SC complex_index": "How many people speak from the start of the words {first} until {end:.1f} s?",
        "SC speaker_index": "How many people speak from the moment the {ordinal} speaker begins until {end:.1f} s?",
        "gender": "What is the gender of {who}?",
        "age": "Which age group fits {who}?",
        "accent": "Which accent is that of {who}?",
        "profile": "Which description fits {who}?",
        "role": "What is the role of {who}?",
        "emotion": "Which emotion does the speaker show {turn}?",
        "dialogue_act": "Which dialogue act does the speaker perform {turn}?",
    },
    values={},
    comma=", ",
)

_CHINESE_VALUES = """
    male=男性; female=女性; child=儿童; teenager=青少年; young adult=青年; middle-aged=中年; senior=老年;
    under 18=18岁以下; 18 to 39=18至39岁; 40 to 59=40至59岁; 60 or over=60岁及以上;
    neutral=平静; happy=高兴; sad=悲伤; angry=愤怒; fearful=害怕; surprised=惊讶; disgusted=厌恶; bored=厌倦;
    greeting=问候; question=提问; answer=回答; request=请求; statement=陈述; agreement=同意; disagreement=反对;
    thanks=感谢; apology=道歉; farewell=告别; backchannel=附和
"""

_CHINESE = QuestionPhrases(
    language="zh",
    unknown="无法判断",
    yes="是",
    no="不是",
    quotation="“{}”",
    interval="{start:.1f}秒至{end:.1f}秒",
    ordinals=tuple("一二三四五六七八九十"),
    samples=("声音样本", "片段{}"),
    speaker={
        "no_index": "{sample}中的说话人",
        "time_index": "在{time}发言的人",
        "transcript_index": "说{quotation}的人",
        "speaker_index": "第{ordinal}个开口的人",
        "complex_index": "在{time}说{quotation}的人",
    },
    turn={
        "no_index": "在{sample}中",
        "time_index": "在{time}这段话中",
        "transcript_index": "在{quotation}这句话中",
        "speaker_index": "在第{ordinal}个开口的人最初的发言中",
        "complex_index": "在{time}的{quotation}这句话中",
    },
    words={"no_index": "{sample}中的话", "transcript_index": "{quotation}"},
    questions={
        "SR": "{quotation}是谁说的？",
        "RSR": "下列哪句话出自{who}？",
        "SV": "{who}和{other}是同一个人吗？",
        "SC": "录音中共有几个人说话？",
        "SC no_index": "{sample}中共有几个人说话？",
        "SC time_index": "{time}之间共有几个人说话？",
        "SC transcript_index": "从{first}到{last}（含这两句），共有几个人说话？",
        "SC complex_index": "从{first}（含这句）到{end:.1f}秒，共有几个人说话？",
        "SC speaker_index": "从第{ordinal}个开口的人最初的发言（含这句）到{end:.1f}秒，共有几个人说话？",
        "gender": "{who}是什么性别？",
        "age": "{who}属于哪个年龄段？",
        "accent": "{who}是什么口音？",
        "profile": "下列哪项描述符合{who}？",
        "role": "{who}是什么身份？",
        "emotion": "{turn}，说话人表现出什么情绪？",
        "dialogue_act": "{turn}，说话人的对话行为是什么？",
    },
    values=dict(entry.strip().split("=") for entry in _CHINESE_VALUES.split(";")),
    comma="，",
)

WORDINGS = {wording.language: wording for wording in (_ENGLISH, _CHINESE)}
