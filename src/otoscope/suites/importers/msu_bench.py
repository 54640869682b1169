"""MSU-Bench: who said what in conversations, asked in Chinese and English under five ways of naming a speaker."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Clip, Item
from otoscope.core.target import LETTERS, text_target
from otoscope.core.transcript import Transcript
from otoscope.storage.files import digest_of
from otoscope.suites.cells import as_span
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.msu_annotations import read_annotation
from otoscope.suites.importers.msu_pairs import Asked, find_pairs
from otoscope.suites.importers.msu_tasks import find_task
from otoscope.suites.importers.record import as_record, keyed_position, options_of, text_of
from otoscope.suites.importers.release import Release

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
    if not names:
        yield Problem(str(release.folder), f"holds no {_LAYOUT}")
    for name in names:
        try:
            file = _File(release, name)
        except ValueError as error:
            yield Problem(release.place(name), f"{error}; the whole file is left out")
        else:
            yield from file.questions(transcript)
    yield from warnings


class _File:
    """One task's questions on one segment."""

    def __init__(self, release: Release, name: str) -> None:
        if not (path := _FILE.fullmatch(name)):
            raise ValueError(f"does not lie at {_LAYOUT}")
        self._release, self._path = release, path
        self._content = as_record(release.json(name))
        lists = (self._content.get(key) for key in ("qa_result", "result", "questions"))
        entries = next((each for each in lists if isinstance(each, list) and each), [])
        self._speakers: dict[str, Any] = {}
        self._records: list[object] = []
        for entry in [{"speaker_meta": self._content.get("speaker_meta")}, *entries]:
            if not isinstance(entry, dict) or "speaker_meta" not in entry or "question" in entry:
                self._records.append(entry)
            elif isinstance(entry["speaker_meta"], dict) and not self._records:
                self._speakers = entry["speaker_meta"] or self._speakers
        if not self._records:
            raise ValueError("qa_result is missing or holds no question")
        self._language = "zh" if path["view"] == "cn" else "en"

    def questions(self, transcript: Callable[[str], Transcript | None]) -> Iterator[ImportedQuestion | Problem]:
        found: dict[str, Asked] = {}
        seen: Counter[str] = Counter()
        for number, record in enumerate(self._records, 1):
            place = f"{self._release.place(self._path.string)}, question {number}"
            try:
                item = self._item(record := as_record(record), transcript)
            except ValueError as error:
                yield Problem(place, str(error))
                continue
            seen[item.id] += 1
            if seen[item.id] > 1:
                yield Problem(place, "repeats an earlier question, and counts again", warning=True)
                item = replace(item, id=f"{item.id}-{seen[item.id]}")
            found[place] = Asked(item, _compared(record))
            yield from (Problem(place, doubt, warning=True) for doubt in _doubts(record, item))
        pairs = find_pairs(list(found.values()), self._speakers)
        yield from (
            ImportedQuestion(place, replace(each.item, pair=pairs.get(each.item.id))) for place, each in found.items()
        )

    def _item(self, record: dict[str, Any], transcript: Callable[[str], Transcript | None]) -> Item:
        if not (task := find_task(self._path["stem"])):
            raise ValueError("the file's name is none of the 16 tasks'")
        question, options = text_of(record, "question"), options_of(record)
        right = keyed_position(record, options)
        typed = str(record.get("question_type") or "").strip() or "unknown"
        clips = self._clips(_compared(record)) if typed.lower() == "no_index" else ()
        audio = self._recording()
        recording = Path(audio.rpartition("source_audio/")[2]).with_suffix("").as_posix()
        # By content, so that a stored reply never meets another question when the release changes.
        digest = digest_of([self._path["key"], question, options, typed, _compared(record)])
        return Item(
            id=f"{self._language}-{task.code}-{digest[:12]}",
            question=question,
            target=text_target(options[right], options, _option_kinds(record.get("rationale"), len(options), right)),
            audio=self._release.file(audio),
            transcript=transcript(f"{self._path['root']}annotation_json/{recording}.json"),
            cluster=recording,
            text_sufficient=not task.needs_voice,
            clips=clips,
            clips_only=bool(clips) and int(self._path["level"]) < 2,
            language=self._language,
            tags={
                "tier": str(task.tier),
                "capability": task.capability,
                "task": task.code,
                "scheme": typed.lower(),
                "language": self._language,
                "scenario": self._path["scenario"],
                "question_type": typed,
            },
        )

    def _recording(self) -> str:
        root, named = self._path["root"], self._content.get("source_audio")
        by_segment = f"source_audio/{self._path['scenario']}/{'__'.join(self._path['segment'].split('__')[:3])}.wav"
        hints = [named.replace("\\", "/")] if isinstance(named, str) and named.strip() else []
        try:
            return self._release.first(*(folder + name for name in [*hints, by_segment] for folder in (root, "")))
        except ValueError as error:
            raise ValueError(f"source_audio: {error}") from None

    def _clips(self, compared: tuple[str, ...]) -> tuple[Clip, ...]:
        sample, *pair = _LABELS[self._language]
        if compared:
            return tuple(map(self._clip, pair, compared))
        voiced = [speaker for speaker, segments in self._speakers.items() if isinstance(segments, list) and segments]
        return (self._clip(sample, f"{voiced[0] if voiced and 'spk_a' not in voiced else 'spk_a'}[0]"),)

    def _clip(self, label: str, reference: str) -> Clip:
        match = re.fullmatch(r"(\w+)\[(\d{1,6})\]", reference)
        segments = self._speakers.get(match[1]) if match else None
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


def _doubts(record: dict[str, Any], item: Item) -> Iterator[str]:
    if untagged := [LETTERS[at] for at, kind in enumerate(item.choice.option_kinds) if not kind]:
        yield f"rationale gives no kind of error for option {', '.join(untagged)}"
    if (text := record.get("answer_text")) != item.answer and text in item.options:
        yield "answer_text is another option than answer; the letter counts, as it does for the authors"


IMPORTER = Importer(
    name="msu-bench",
    repo="ASLP-lab/MSU-Benchmark",
    files=("bench_*/QA_*.json", "bench_*/source_audio/*", "bench_*/annotation_json/*.json"),
    terms="The recordings, annotations and questions derive from copyrighted media, and may be used only in "
    "non-commercial academic research. The data set's page has the full terms.",
    read=_read,
)
