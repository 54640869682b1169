"""Work that is shared, put off or done early gives the same results."""

import asyncio
import gc
import os
import threading
from dataclasses import replace
from importlib import import_module
from pkgutil import walk_packages
from unittest.mock import Mock

import pytest
from support.project import hears_pitch
from support.sound import tone, write_wav

import otoscope
from otoscope import scoring
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.span import Span
from otoscope.core.target import ShortAnswer
from otoscope.core.transcript import Origin, Transcript, Turn
from otoscope.media import digest
from otoscope.pipeline import outputs
from otoscope.report.html import media
from otoscope.runs.folder import Record, RunFolder
from otoscope.runs.formats.items import suite_digest
from otoscope.runs.retry import Throttle
from otoscope.scoring import own_rules
from otoscope.scoring.text.normalise import _LazyPattern
from otoscope.storage.files import file_digest


def items_on(*transcripts):
    target = ShortAnswer("Ann")
    return [Item(id=str(at), question="Who?", target=target, transcript=each) for at, each in enumerate(transcripts)]


def test_requests_get_a_slot_in_the_order_in_which_they_came():
    entered = []

    async def story():
        throttle, jobs = Throttle(2), iter(range(20))

        async def work():
            for job in jobs:
                async with throttle.slot():
                    entered.append(job)
                    await asyncio.sleep(0)

        await asyncio.gather(*(work() for _ in range(8)))

    asyncio.run(story())
    assert entered == list(range(20))


@pytest.mark.parametrize("admitted", [False, True])
def test_a_cancelled_request_passes_its_slot_on(admitted):
    async def story():
        throttle = Throttle(1)

        async def visit():
            async with throttle.slot():
                return "entered"

        async with throttle.slot():
            first, second = asyncio.create_task(visit()), asyncio.create_task(visit())
            await asyncio.sleep(0)
            if not admitted:
                first.cancel()
        first.cancel()
        return await asyncio.wait_for(second, 30)

    assert asyncio.run(story()) == "entered"


def test_with_a_grader_the_rules_read_each_reply_once(project, serve, monkeypatch):
    project.tones(3)
    monkeypatch.setattr(own_rules, "score_reply", scorer := Mock(wraps=own_rules.score_reply))
    assert project.run(serve(hears_pitch), "--grader", "local").status == 0
    assert scorer.call_count == 3 and project.summary()["conditions"]["audio"]["accuracy"] == 1


def test_rows_share_the_transcript_and_the_tools_that_they_repeat(project):
    project.write("tools.json", [[{"name": "pay"}]])
    said = ["Ann: pay it", "Ann: pay it", "Bo: do not"]
    rows = [{"id": at, "tools": "tools.json", "calls": [], "transcript": text} for at, text in enumerate(said)]
    first, second, third = otoscope.load_suite(project.write("suite.jsonl", rows)).items
    assert first.transcript is second.transcript and "do not" in third.transcript.words
    assert first.tools[0].name == "pay" and first.tools is third.tools


def test_a_record_reads_a_repeated_transcript_once_and_keeps_its_origin(tmp_path):
    said = Transcript((Turn("Ann", "a", Span(0, 1)),))
    items = items_on(said, said, replace(said, origin=Origin.CHECKED), None, said)
    (folder := RunFolder(tmp_path)).write(Record(Manifest(suite="s"), items, []))
    read = folder.read().items
    assert read == items and read[0].transcript is read[1].transcript
    assert [each.transcript and each.transcript.origin for each in read] == ["given", "given", "checked", None, "given"]


def test_a_digest_does_not_depend_on_the_transcripts_seen_before():
    whole, decimal = (Transcript((Turn("Ann", span=Span(start, 2)),)) for start in (1, 1.0))
    assert suite_digest(items_on(whole, whole), {}) == suite_digest(items_on(replace(whole), replace(whole)), {})
    assert suite_digest(items_on(whole), {}) != suite_digest(items_on(decimal), {})


def test_a_remembered_digest_is_dropped_when_the_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(digest, "_LONGEST_TICK", -1)
    for time, content in enumerate([b"one", b"two"]):
        (path := tmp_path / "a.wav").write_bytes(content)
        os.utime(path, (time, time))
        assert digest.media_digest(path) == file_digest(path)


@pytest.mark.parametrize(("flags", "edits", "copies"), [([], False, 1), (["--no-media"], False, 0), ([], True, 0)])
def test_recordings_are_copied_while_the_server_answers(project, serve, monkeypatch, flags, edits, copies):
    gather, gathered, early = outputs._gather_media, threading.Event(), []

    def noted(*arguments):
        found = gather(*arguments)
        gathered.set()
        return found

    def answer(call):
        assert gathered.wait(60)
        early.extend(project.folder.glob("out/media/*"))
        if edits:
            write_wav(project.folder / "clip0.wav", tone(900, 2))
        return hears_pitch(call)

    monkeypatch.setattr(outputs, "_HEAD_START", 0)
    monkeypatch.setattr(outputs, "_gather_media", noted)
    project.tones(1)
    assert project.run(serve(answer), *flags).status == 0
    assert len(early) == (not flags) and len(list(project.folder.glob("out/media/*"))) == copies


def test_the_copying_is_broken_off_when_the_requests_end(project, serve, monkeypatch):
    store, copying, early = media.store_playable, threading.Event(), []

    def slowly(*arguments):
        if threading.current_thread() is not threading.main_thread():
            early.append(copying.set())
            assert threading.current_thread().finished.wait(60)
        return store(*arguments)

    monkeypatch.setattr(outputs, "_HEAD_START", 0)
    monkeypatch.setattr(media, "store_playable", slowly)
    project.tones(3)
    assert project.run(serve(lambda call: copying.wait(60) and hears_pitch(call))).status == 0
    assert len(early) == 1 and len(list(project.folder.glob("out/media/*"))) == 3


def test_every_pattern_that_waits_for_its_first_use_compiles():
    for module in walk_packages(scoring.__path__, f"{scoring.__name__}."):
        import_module(module.name)
    patterns = [each for each in gc.get_objects() if type(each) is _LazyPattern]
    assert len(patterns) > 100 and all(each.groups >= 0 for each in patterns)
