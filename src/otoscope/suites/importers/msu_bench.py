"""MSU-Bench: who said what in conversations, asked in Chinese and English under five ways of naming a speaker."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from otoscope.core.errors import BadFile, Problem
from otoscope.core.item import Clip, Item
from otoscope.core.language import language_code
from otoscope.core.target import LETTERS, text_target
from otoscope.core.transcript import Transcript
from otoscope.storage.files import digest_of
from otoscope.suites.cells import as_span, as_text, unpack
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.msu_annotations import read_annotation
from otoscope.suites.importers.msu_pairs import Asked, find_pairs
from otoscope.suites.importers.msu_tasks import MsuTask, find_task
from otoscope.suites.importers.record import as_record, as_tag, keyed_position, options_of, text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.tables.read import read_table

_LISTING = "data/test.jsonl"
_LAYOUT = "bench_{cn,en}/QA_{cn,en}/SCENARIO/QA_{short,long}/SEGMENT/level{1,2}/TASK.json"
_FILE = re.compile(
    r"(?P<root>bench_\w+/|)(?P<key>QA_(?P<view>cn|en)/(?P<scenario>[^/]+)/[^/]+/(?P<segment>[^/]+)"
    r"/level(?P<level>\d)/(?P<stem>[^/]+))\.json"
)
_LABELS = {"en": ("Voice sample", "Clip 1", "Clip 2"), "zh": ("声音样本", "片段一", "片段二")}
# In the order in which the authors' script tries them, since a tag may fit two.
_KINDS = (
    ("幻觉", "hallucination"),
    ("无法判断|证据不足|信息不足", "unknown"),
    ("错.*说话人|说话人.*错", "wrong_speaker"),
    ("正确|标准答案|参考答案", ""),
    ("wrong[ _-]speaker", "wrong_speaker"),
    ("hallucinat(?:e|ion)", "hallucination"),
    ("unknown|cannot determine|insufficient", "unknown"),
)


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    warnings: list[Problem] = []

    @cache
    def transcript(name: str) -> Transcript | None:
        try:
            return read_annotation(release.json(name))
        except ValueError as error:
            warnings.append(Problem(release.place(name), f"{error}; its questions have no transcript", warning=True))
            return None

    names = release.names("bench_*/QA_*/**/*.json") or release.names("QA_*/**/*.json")
    listing = next(iter(release.names(_LISTING) or release.names("test.jsonl")), None)
    rows, faults = _listed_rows(release, listing) if listing else ({}, [])
    if not (names or rows or faults):
        yield Problem(str(release.folder), f"holds neither {_LISTING} nor {_LAYOUT}")
    if not names:
        yield from faults
        yield from _listed_questions(release, rows)
    # The tree is read where there are both: only it has the transcripts, the kinds of error and the samples to compare.
    verified = {_gist(Path(str(row.get("audio"))), row): row.get("verified") for row in rows.values()}
    for name in names:
        try:
            yield from _file_questions(release, name, transcript, verified)
        except ValueError as error:
            yield Problem(release.place(name), f"{error}; the whole file is left out")
    yield from warnings


@dataclass(frozen=True)
class _Source:
    """What a question is about, and the task that it is of, in either layout."""

    key: str
    """Where the question lies in the release."""
    task: MsuTask
    level: int
    language: str
    scenario: str
    audio: Path
    cluster: str
    transcript: Transcript | None
    speakers: dict[str, Any]


def _file_questions(
    release: Release, name: str, transcript: Callable[[str], Transcript | None], verified: dict[str, Any]
) -> Iterator[ImportedQuestion | Problem]:
    """A file of the tree holds one task's questions on one segment."""
    if not (path := _FILE.fullmatch(name)):
        raise ValueError(f"does not lie at {_LAYOUT}")
    content = as_record(release.json(name))
    lists = (content.get(key) for key in ("qa_result", "result", "questions"))
    entries = next((each for each in lists if isinstance(each, list) and each), [])
    speakers: dict[str, Any] = {}
    records: list[object] = []
    for entry in [{"speaker_meta": content.get("speaker_meta")}, *entries]:
        if not isinstance(entry, dict) or "speaker_meta" not in entry or "question" in entry:
            records.append(entry)
        elif isinstance(entry["speaker_meta"], dict) and not records:
            speakers = entry["speaker_meta"] or speakers
    if not records:
        raise ValueError("qa_result is missing or holds no question")

    def item(record: dict[str, Any]) -> Item:
        if not (task := find_task(path["stem"])):
            raise ValueError("the file's name is none of the 16 tasks'")
        audio = _recording(release, path, content.get("source_audio"))
        recording = Path(audio.rpartition("source_audio/")[2]).with_suffix("").as_posix()
        source = _Source(
            key=path["key"],
            task=task,
            level=int(path["level"]),
            language="zh" if path["view"] == "cn" else "en",
            scenario=path["scenario"],
            audio=release.file(audio),
            cluster=recording,
            transcript=transcript(f"{path['root']}annotation_json/{recording}.json"),
            speakers=speakers,
        )
        return _item({"verified": verified.get(_gist(source.audio, record))} | record, source)

    places = (f"{release.place(name)}, question {number}" for number in range(1, len(records) + 1))
    yield from _questions(dict(zip(places, records, strict=True)), item, speakers, has_rationales=True)


def _recording(release: Release, path: re.Match[str], named: object) -> str:
    by_segment = f"source_audio/{path['scenario']}/{'__'.join(path['segment'].split('__')[:3])}.wav"
    hints = [named.replace("\\", "/")] if isinstance(named, str) and named.strip() else []
    try:
        return release.first(*(folder + name for name in [*hints, by_segment] for folder in (path["root"], "")))
    except ValueError as error:
        raise ValueError(f"source_audio: {error}") from None


def _listed_rows(release: Release, name: str) -> tuple[dict[str, dict[str, Any]], list[Problem]]:
    """The flat layout has a row for each question. They are given by their places."""
    try:
        table = read_table(release.file(name), ["question"])
    except BadFile as error:
        return {}, list(error.problems)
    except ValueError as error:
        return {}, [Problem(release.place(name), str(error))]
    return {row.place: row.values for row in table.rows}, list(table.problems)


def _listed_questions(release: Release, rows: dict[str, dict[str, Any]]) -> Iterator[ImportedQuestion | Problem]:
    def item(record: dict[str, Any]) -> Item:
        if not (task := find_task(named := text_of(record, "task"))):
            raise ValueError(f"task '{named}' is none of the 16 tasks")
        if (language := language_code(text_of(record, "language"))) not in _LABELS:
            raise ValueError("language is neither en nor zh")
        audio, level = text_of(record, "audio"), re.search(r"\d", str(record.get("level")))
        source = _Source(
            key=audio,
            task=task,
            level=int(level[0]) if level else task.tier,
            language=language,
            scenario=as_tag(record.get("scenario")),
            audio=release.file(audio),
            cluster=Path(audio.removeprefix("audio/")).with_suffix("").as_posix(),
            transcript=None,
            speakers=_speakers(record),
        )
        found = _item(record, source)
        if task.code == "SV" and len(found.clips) == 1:
            raise ValueError(f"compares two voice samples, and {_LISTING} does not say which")
        return replace(found, id=as_tag(record.get("uid")) or found.id)

    # The rows that one file of the tree would hold, among which some may ask one fact.
    files: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for place, row in rows.items():
        files[str([row.get(name) for name in ("audio", "task", "language", "speaker_meta")])][place] = row
    for records in files.values():
        yield from _questions(records, item, _speakers(next(iter(records.values()))), has_rationales=False)


def _speakers(row: dict[str, Any]) -> dict[str, Any]:
    speakers = unpack(row.get("speaker_meta"))
    return speakers if isinstance(speakers, dict) else {}


def _gist(audio: Path, record: dict[str, Any]) -> str:
    """What tells that a question of the tree and a row of the list are the same."""
    return str([audio.stem, *(record.get(name) for name in ("question", "options", "answer"))])


def _questions(
    records: Mapping[str, object],
    read: Callable[[dict[str, Any]], Item],
    speakers: dict[str, Any],
    *,
    has_rationales: bool,
) -> Iterator[ImportedQuestion | Problem]:
    found: dict[str, Asked] = {}
    seen: Counter[str] = Counter()
    for place, record in records.items():
        try:
            item = read(record := as_record(record))
        except ValueError as error:
            yield Problem(place, str(error))
            continue
        seen[item.id] += 1
        if seen[item.id] > 1:
            yield Problem(place, "repeats an earlier question", warning=True)
            item = replace(item, id=f"{item.id}-{seen[item.id]}")
        found[place] = Asked(item, _compared(record))
        yield from (Problem(place, doubt, warning=True) for doubt in _doubts(record, item, has_rationales))
    pairs = find_pairs(list(found.values()), speakers)
    yield from (
        ImportedQuestion(place, replace(each.item, pair=pairs.get(each.item.id))) for place, each in found.items()
    )


def _item(record: dict[str, Any], source: _Source) -> Item:
    question, options, task = text_of(record, "question"), options_of(record), source.task
    right = keyed_position(record, options)
    typed = str(record.get("question_type") or "").strip() or "unknown"
    clips = _clips(source, _compared(record)) if typed.lower() == "no_index" else ()
    # By content, so that a stored reply never meets another question when the release changes.
    digest = digest_of([source.key, question, options, typed, _compared(record)])
    tags = {
        "tier": str(task.tier),
        "capability": task.capability,
        "task": task.code,
        "scheme": typed.lower(),
        "language": source.language,
        "scenario": source.scenario,
        "question_type": typed,
        "verified": as_text(record.get("verified")),
    }
    return Item(
        id=f"{source.language}-{task.code}-{digest[:12]}",
        question=question,
        target=text_target(options[right], options, _option_kinds(record.get("rationale"), len(options), right)),
        audio=source.audio,
        transcript=source.transcript,
        cluster=source.cluster,
        text_sufficient=not task.needs_voice,
        clips=clips,
        clips_only=bool(clips) and source.level < 2,
        language=source.language,
        tags={name: value for name, value in tags.items() if value},
    )


def _clips(source: _Source, compared: tuple[str, ...]) -> tuple[Clip, ...]:
    sample, *labels = _LABELS[source.language]
    if compared:
        return tuple(_clip(source, label, reference) for label, reference in zip(labels, compared, strict=True))
    voiced = [speaker for speaker, segments in source.speakers.items() if isinstance(segments, list) and segments]
    return (_clip(source, sample, f"{voiced[0] if voiced and 'spk_a' not in voiced else 'spk_a'}[0]"),)


def _clip(source: _Source, label: str, reference: str) -> Clip:
    match = re.fullmatch(r"(\w+)\[(\d{1,6})\]", reference)
    segments = source.speakers.get(match[1]) if match else None
    if not match or not isinstance(segments, list) or int(match[2]) >= len(segments):
        raise ValueError(f"speaker_meta has no {reference}, which is to be the voice sample")
    try:
        segment = as_record(segments[int(match[2])])
        return Clip(label, as_span([text_of(segment, "start_time"), text_of(segment, "end_time")]))
    except ValueError as error:
        raise ValueError(f"speaker_meta {reference}: {error}") from None


def _compared(record: dict[str, Any]) -> tuple[str, ...]:
    pair = record.get("pair")
    sides = [pair.get("left"), pair.get("right")] if isinstance(pair, dict) else [None]
    return tuple(str(side).strip() for side in sides) if all(sides) else ()


def _option_kinds(rationale: object, count: int, right: int) -> tuple[str, ...]:
    """Empty for a wrong option that has no tag, or is tagged as right."""
    entries = [str(entry) for entry in rationale] if isinstance(rationale, list) else []
    lettered = (re.fullmatch(r"\s*([A-Za-z])\s*[.)、](.*)", entry, re.S) for entry in entries)
    tags = {match[1].upper(): match[2] for match in lettered if match} or dict(zip(LETTERS, entries, strict=False))
    kinds = [
        next((kind for words, kind in _KINDS if re.search(words, tags.get(letter, ""), re.I | re.S)), "")
        for letter in LETTERS[:count]
    ]
    return (*kinds[:right], "correct", *kinds[right + 1 :])


def _doubts(record: dict[str, Any], item: Item, has_rationales: bool) -> Iterator[str]:
    untagged = [LETTERS[at] for at, kind in enumerate(item.choice.option_kinds) if not kind]
    if untagged and has_rationales:
        yield f"rationale gives no kind of error for option {', '.join(untagged)}"
    if (text := record.get("answer_text")) != item.answer and text in item.options:
        yield "answer_text is another option than answer; the letter counts, as it does for the authors"


IMPORTER = Importer(
    name="msu-bench",
    repo="ASLP-lab/MSU-Benchmark",
    files=("bench_*/QA_*.json", "bench_*/source_audio/*", "bench_*/annotation_json/*.json", _LISTING, "audio/*"),
    terms="The recordings, annotations and questions derive from copyrighted media, and may be used only in "
    "non-commercial academic research. The data set's page has the full terms.",
    read=_read,
)
