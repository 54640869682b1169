"""The fields of a suite's row: their names, their other names and their types."""

import re
from collections.abc import Collection
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import BeforeValidator, ConfigDict, Field, PlainValidator

from otoscope.core.item import Key
from otoscope.core.request import Tool
from otoscope.core.target import LETTERS
from otoscope.media.container import has_media_suffix
from otoscope.suites.cells import (
    FieldGroup,
    Interval,
    Seconds,
    Text,
    as_list,
    as_seconds,
    as_text,
    is_blank,
    keyword,
    unpack,
)
from otoscope.suites.tables.embedded import EmbeddedPath
from otoscope.suites.tables.rows import field_name
from otoscope.suites.targets import FORMS, form_of
from otoscope.suites.tools import as_tools

_TAGS_BESIDE_AN_ANSWER = {"工具": "tools", "调用": "calls", "工具调用": "calls", "字段": "fields", "评分标准": "rubric"}
_OTHER_NAMES = {
    **_TAGS_BESIDE_AN_ANSWER,
    "audio_path": "audio",
    "video_path": "video",
    "standard_answer": "answer",
    "choices": "options",
    **{"编号": "id", "音频": "audio", "视频": "video", "问题": "question", "题目": "question"},
    **{"答案": "answer", "标准答案": "answer", "选项": "options"},
}
QUESTION_COLUMNS = ("question", "问题", "题目", "tools", "工具")
"""One of these marks a header. A suite of calls needs no question."""
_OPTION_COLUMNS = [
    [f"{prefix}{label}" for label in labels]
    for prefix in ("", "option_", "option", "choice_", "choice", "options.", "answer_", "选项")
    for labels in (LETTERS.lower(), range(1, len(LETTERS) + 1))
    if labels == LETTERS.lower() or prefix not in ("", "answer_")
]
_FILE_COLUMNS = ("audio_file", "file_name", "filename", "file", "path", "wav", "recording")
_TASK_COLUMNS = ("task_type", "type")
# Words, or the date on which a call began, are a tag. Beside a time they are a mistake, and must be refused.
_NO_OFFSET = re.compile(r"\s*([^\W\d]|\d{1,4}([-/.])\d\d?\2\d)")


class ClipFields(FieldGroup):
    label: Text
    start: Seconds
    end: Seconds


class EvidenceFields(FieldGroup):
    model_config = ConfigDict(frozen=True)  # Or the default would be copied for each row.

    audio: tuple[Interval, ...] = ()
    video: tuple[Interval, ...] = ()


def _as_tags(value: Any) -> Any:
    if not isinstance(tags := unpack(value), dict):
        raise ValueError('must be an object such as {"dimension": "knowledge"}')
    joined = {name: ", ".join(map(str, tag)) if isinstance(tag, list) else tag for name, tag in tags.items()}
    return {name: tag for name, tag in joined.items() if not is_blank(tag)}


def _as_file(value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict) and value.get("path") and not value.keys() - {"path", "bytes", "sampling_rate"}:
        value = value["path"]
    if (isinstance(value, dict) and "array" in value) or (isinstance(value, list) and len(value) > 100):
        raise ValueError("holds samples, not a file; save them as WAV files, or in Parquet as {array, sampling_rate}")
    if isinstance(value, list | dict):
        raise ValueError("must be the path of one file; join several recordings into one")
    return as_text(value)


# As spreadsheets in other languages write them.
_FLAGS = {
    **dict.fromkeys(["是", "真", "wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui"], True),
    **dict.fromkeys(["否", "假", "falsch", "faux", "falso", "onwaar", "nein", "non"], False),
}
File = Annotated[str, BeforeValidator(_as_file)]
Flag = Annotated[bool, BeforeValidator(lambda value: _FLAGS.get(keyword(value), keyword(value)))]
Number = Annotated[
    float,
    BeforeValidator(lambda value: normalize("NFKC", value).replace(",", ".") if isinstance(value, str) else value),
]


class Fields(FieldGroup):
    """Those of every kind of item. `suites.targets` has the rest."""

    id: Text | None = None
    """A stable name for the item. By default, a hash of the recording's path, the question and the answer."""
    audio: File | None = None
    """The recording's path, from the suite's folder."""
    video: File | None = None
    """A video's path. Without `audio`, its audio track is the recording."""
    audio_start: Seconds | None = None
    """Use the file only from this time. Other times in the row still count from the start of the file."""
    audio_end: Seconds | None = None
    """Use the file only up to this time."""
    question: Text
    """What the model is asked. It is optional with `calls` or `history`."""
    tools: Annotated[tuple[Tool, ...], PlainValidator(as_tools)] = ()
    """The functions on offer, as a list of `{name, description, parameters}` or in OpenAI's form, or a JSON file of
    them."""
    history: Any = None
    """The earlier turns of a dialogue, each `{role, text}`, `{role, audio, transcript}`, `{role, calls}` or a tool's
    result. The row's own recording is the user's last turn."""
    transcript: Any = None
    """The reference transcript: text, turns or a file's path. In JSON, `""` means silence."""
    asr_transcript: Any = None
    """What your own recogniser wrote. The condition `asr` uses it in place of `--asr`. In JSON, `""` means that it
    wrote nothing."""
    transcript_corrections: Text | None = None
    """The file of a reviewer's corrections. `review` and `build questions` write this field."""
    cluster: Text | None = None
    """Items with the same value are not independent, which widens confidence intervals. By default, the recording."""
    pair: Text | None = None
    """Items with the same value ask one fact in several ways, or differ in one fact."""
    text_sufficient: Flag = True
    """`false` if the words alone cannot give the answer, as with sarcasm or accent."""
    clips: Annotated[tuple[ClipFields, ...], BeforeValidator(as_list)] = ()
    """Voice samples, as a list of `{label, start, end}`. Each is cut from the recording and sent before it."""
    clips_only: Flag = False
    """`true` sends the clips in place of the recording."""
    evidence: Annotated[EvidenceFields, BeforeValidator(unpack)] = EvidenceFields()
    """Where the answer is: `0:13-0:15; 1:02-1:05`, `audio: 1-2; video: 3-4`, or `{"audio": [[13, 15]]}`. A row with a
    video must say which of the two it means."""
    language: Text | None = None
    """A code or a name, such as `en` or `English`. By default, English or Chinese is detected."""
    condition: Text | None = None
    """Limits the row to this condition. Rows that differ only in it, and in what it shows, are one item."""
    dimension_weight: Number | None = Field(None, ge=0, allow_inf_nan=False)
    """The weight of the row's dimension in the weighted total. One row of a dimension is enough."""
    published_key: Annotated[Key | None, BeforeValidator(unpack)] = None
    """The `{answer, options}` as a benchmark's authors wrote them, for its official rules. `import` writes it."""
    recording_sha256: Text | None = None
    """An export writes it for `build overlap`. A run does not read it."""
    tags: Annotated[dict[str, Text], BeforeValidator(_as_tags)] = Field(default_factory=dict)
    """An object of labels, such as `{"accent": "Irish"}`. Accuracy is given for each value of a tag that has at most
    30."""


def field_names() -> list[str]:
    names = list(Fields.model_fields)
    after = names.index("question") + 1
    stated = dict.fromkeys(name for form in FORMS for name in form.columns())
    return [*names[:after], *stated, *names[after:]]


def own_name(typed: str) -> str:
    return _OTHER_NAMES.get(field_name(typed), field_name(typed))


def is_given(name: str, value: object) -> bool:
    """An empty list of calls says that no call is right."""
    return not is_blank(value) or (name == "calls" and value == [])


def _holds_turns(value: object, *, surely: bool) -> bool:
    """Beside an answer, a column named history may be the user's own. It is a dialogue if it names roles."""
    text = str(value).lstrip()
    return text.startswith(("[", "{")) and (surely or bool(re.search(r"""["']role["']\s*:""", text, re.I)))


def _read_nemo_columns(fields: dict[str, Any], others: dict[str, Any]) -> None:
    """A row of a NeMo manifest. Without an `offset`, its `duration` only tells how long the file is."""
    fields["audio"] = others.pop("audio_filepath")
    for column, name in (("text", "transcript"), ("pred_text", "asr_transcript")):
        if column in others and name not in fields:
            fields[name] = others.pop(column)
    if "offset" in others and not {"audio_start", "audio_end"} & fields.keys():
        try:
            fields["audio_start"] = start = as_seconds(others.pop("offset"))
            if length := as_seconds(others.pop("duration", 0)):
                fields["audio_end"] = round(start + length, 6)
        except ValueError as error:
            raise ValueError(f"offset or duration {error}") from None


def sort_columns(values: dict[str, Any], ignore: Collection[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A row's fields under their own names, and its other columns. Empty cells are left out."""
    fields: dict[str, Any] = {}
    others: dict[str, Any] = {}
    given = {own: value for typed, value in values.items() if is_given(own := own_name(typed), value)}
    form, offsets = form_of(given), {name: given[name] for name in ("audio_start", "audio_end") if name in given}
    known = {*Fields.model_fields, *form.columns()}
    if not _holds_turns(given.get("history"), surely=form.takes_tools):
        known -= {"history"} if form.takes_tools else {"history", "tools"}
    for typed, value in values.items():
        name = own_name(typed)
        if name in ignore or (is_blank(value) and not (name in known and is_given(name, value))):
            continue
        if name.startswith("tags."):
            others[name.removeprefix("tags.")] = value
        elif name in offsets and all(_NO_OFFSET.match(str(each)) for each in offsets.values()):
            others[name] = value
        elif name not in known and field_name(typed) in _TAGS_BESIDE_AN_ANSWER:
            others[field_name(typed)] = value
        elif name not in known:
            others["task" if name in _TASK_COLUMNS and "task" not in {*values, *others} else name] = value
        elif fields.setdefault(name, value) != value:
            raise ValueError(f"gives {name} twice, once as '{typed}'; keep one")
    if "audio_filepath" in others and "audio" not in fields:
        _read_nemo_columns(fields, others)
    if not {"audio", "video"} & fields.keys():
        embedded = [name for name, value in others.items() if isinstance(value, EmbeddedPath)]
        named = [name for name in _FILE_COLUMNS if name in others and has_media_suffix(str(others[name]))]
        if len(found := embedded or named) == 1:
            fields["audio"] = others.pop(found[0])
    if "audio_id" in others and not {"audio", "video"} & fields.keys():
        # MMAU's is a path. Any other at least tells which items share a recording.
        is_path = str(others["audio_id"]).lower().endswith((".wav", ".mp3", ".flac"))
        fields.setdefault("audio" if is_path else "cluster", others.pop("audio_id") if is_path else others["audio_id"])
    if others and "options" not in fields and "options" in form.model_fields:
        for columns in _OPTION_COLUMNS:
            if sum(column in others for column in columns[:4]) > 1:
                count = next((at for at, column in enumerate(columns) if column not in others), len(columns))
                if set(columns[count : count + 3]) & set(others):
                    raise ValueError(f"leaves option {LETTERS[count]} empty but fills a later one; close the gap")
                fields["options"] = [others.pop(column) for column in columns[:count]]
    return fields, others
