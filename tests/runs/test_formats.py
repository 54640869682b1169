"""Every field of an item and of an attempt outlives the run folder."""

from dataclasses import MISSING, fields
from pathlib import Path

import pytest

from otoscope import Reply
from otoscope.conditions.catalogue import parse_condition
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.item import Clip, EarlierTurn, Evidence, Item, Key
from otoscope.core.manifest import Manifest
from otoscope.core.request import EventTimes, MessageRole, Tool, ToolCall, Usage
from otoscope.core.result import Attempt, Purpose
from otoscope.core.span import Span
from otoscope.core.target import Choice, Decoy
from otoscope.core.transcript import Origin, Transcript, Turn
from otoscope.core.trial import Experiment, Trial
from otoscope.runs.folder import Record, RunFolder

SAID = Transcript((Turn("yes", "agent", Span(0, 1.5)), Turn("no")), Origin.CHECKED)
ITEM = Item(
    id="a",
    excerpt=Span(1, 9),
    question="Who?",
    target=Choice("Ann", ("Ann", "Bo"), ("correct", "wrong_speaker"), aliases=("Annie",), decoys=(Decoy("Cy", "x"),)),
    audio=Path("a.wav"),
    video=Path("a.mp4"),
    history=(EarlierTurn(MessageRole.USER, "hello"),),
    system="Be brief.",
    tools=(Tool("f", "Pays.", "{}"),),
    transcript=SAID,
    asr_transcript=Transcript(()),
    cluster="c",
    independent=True,
    pair="p",
    text_sufficient=False,
    clips=(Clip("Clip 1:", Span(1, 2)),),
    clips_only=True,
    evidence=Evidence((Span(0, 1),), (Span(2, 3),)),
    language="zh",
    condition="av",
    tags={"task": "SR"},
    dimension_weight=0.0,
    published=Key("ann", ("ann", "bo")),
)
ATTEMPT = Attempt(
    id="a",
    condition=parse_condition("av@noise:5"),
    purpose=Purpose.CONTROL,
    variant="moved",
    trial=Trial(
        experiment=Experiment.MENDED,
        number=2,
        played=(Span(1, 2),),
        seconds=2.5,
        words=(("Davis", "David"),),
        flags=("--prompt", "bare"),
        remedies="misheard",
    ),
    source="5c",
    reply=Reply(
        "A", turns=SAID.turns, tool_calls=(ToolCall("f"),), audio=bytes(range(256)), events=EventTimes(1), value=0.0
    ),
    error="failed",
    skipped="skipped",
    prompt="Who?",
    key="k",
    heard="",
    heard_earlier=("hello",),
    windows=2,
    cites=True,
    prediction=True,
    seconds=3.0,
    frames=(0, 1),
    stretch=0.8,
    rotations=(Reply("B"),),
    media="m",
    changed_sound="c",
    assessments=(
        Assessment(by=Assessor.JUDGE, text="perhaps", error="undecided"),
        Assessment(by=Assessor.GRADER, correct=False, text="no"),
    ),
    measurements={"bertscore": 0.0, "other": 0.5},
    usage=Usage(1, 2, 3, 4),
    latency=0.5,
    warnings=("silent",),
)


@pytest.mark.parametrize("example", [ITEM, ATTEMPT], ids=["item", "attempt"])
def test_the_example_sets_every_field(example):
    """A field that is added to the class must be added above, and so to the stored format."""
    defaults = {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in fields(example)
        if each.name != "corrections"  # A run has them applied to the transcript.
    }
    assert [name for name, default in defaults.items() if getattr(example, name) == default] == []


def test_a_record_reads_back_as_it_was_written(tmp_path):
    record = Record(Manifest(suite="s.jsonl", conditions=("av@noise:5",), stopped="interrupted"), [ITEM], [ATTEMPT])
    RunFolder(tmp_path).write(record)
    assert (read := RunFolder(tmp_path).read()) == record
    assert read.items[0].transcript.origin is Origin.CHECKED
