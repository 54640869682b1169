from dataclasses import replace

import pytest
from support.items import make_item

from otoscope import load_suite
from otoscope.core.item import Clip, Evidence
from otoscope.core.span import Span
from otoscope.core.target import Choice, Decoy, ShortAnswer
from otoscope.core.transcript import Transcript, Turn
from otoscope.suites.write import write_suite

SHARED = Transcript((Turn("你好", "s1", Span(0.1, 1 / 3)), Turn("bye")))


def items(folder):
    plain = make_item(
        id="1", question="[Who]?", answer="1.50", audio=folder / "~a/b.wav", cluster="c", transcript=SHARED
    )
    return (
        plain,
        replace(plain, id="2", target=Choice("A. Lincoln", ("A. Lincoln", "B. Franklin"), ("correct", ""))),
        replace(plain, id="3", transcript=Transcript(()), asr_transcript=Transcript((Turn("notes.txt"),))),
        replace(
            plain,
            id="4",
            video=folder.parent / "v.mp4",
            target=ShortAnswer("1.50", aliases=("a|b",), decoys=(Decoy("2", "superseded"),)),
            pair="p",
            text_sufficient=False,
            clips=(Clip("Clip 1", Span(0, 0.00001)),),
            clips_only=True,
            evidence=Evidence(video=(Span(1, 2),)),
            language="zh",
            condition="av",
            tags={"language": "zh", "type": "x"},
            dimension_weight=0,
        ),
    )


def test_a_suite_reads_back_as_the_same_items(tmp_path):
    write_suite(tmp_path / "suite.jsonl", items(tmp_path))
    assert load_suite(tmp_path / "suite.jsonl").items == items(tmp_path)
    assert len(list((tmp_path / "suite.transcripts").iterdir())) == 1


def test_a_suite_moves_with_its_recordings(tmp_path):
    write_suite(tmp_path / "old/suite.jsonl", items(tmp_path / "old"))
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert load_suite(moved / "suite.jsonl").items == items(moved)


def test_a_failed_write_leaves_the_earlier_suite(tmp_path):
    write_suite(tmp_path / "suite.jsonl", items(tmp_path))
    with pytest.raises(ValueError, match="JSON"):
        write_suite(tmp_path / "suite.jsonl", [replace(items(tmp_path)[0], dimension_weight=float("nan"))])
    assert load_suite(tmp_path / "suite.jsonl").items == items(tmp_path)


def test_a_shared_transcript_is_gone_through_as_often_for_many_items_as_for_two(tmp_path):
    class Counted(Turn):
        reads = 0

        def __getattribute__(self, name):
            Counted.reads += name == "text"
            return super().__getattribute__(name)

    def reads(count):
        Counted.reads, said = 0, Transcript((Counted("hello"),))
        many = [make_item(id=str(n), question="Q", answer="A", cluster="c", transcript=said) for n in range(count)]
        write_suite(tmp_path / "suite.jsonl", many)
        return Counted.reads

    assert reads(50) == reads(2)
