"""`metrics.json`, and the revision and time in `summary.json`."""

import json
import math
import re
import struct
from datetime import UTC, datetime

import pytest
from support.project import hears_pitch

from otoscope.report.metrics_json import metrics_json


def metrics(project, out="out"):
    return json.loads((project.folder / out / "metrics.json").read_bytes())


@pytest.fixture
def finished(project, serve):
    tasks = ["music", "a/b", "a b", "口音 (北方)", "../..", "x" * 300]
    project.write(
        "suite.jsonl", [row | {"task": task} for row, task in zip(project.tone_rows(6, 0.1), tasks, strict=True)]
    )
    flags = ("--by", "task", "--repeats", 2)
    assert project.run(serve(hears_pitch), *flags, conditions="audio,oracle,audio@noise:5").status == 0
    return metrics(project)


def test_metrics_are_the_summarys_numbers_under_flat_and_plain_names(project, finished):
    audio = project.summary()["conditions"]["audio"]
    assert [finished[f"audio/{name}"] for name in ("accuracy", "n")] == [audio["accuracy"], 6]
    assert [finished["audio/ci95_low"], finished["audio/ci95_high"]] == audio["ci95"]
    assert finished["audio/by/task/music/accuracy"] == finished["audio/repeats/pass_at/2/accuracy"] == 1
    assert sum(bool(re.fullmatch("audio/by/task/[^/]+/n", name)) for name in finished) == 6
    assert all(type(value) in (int, float) and math.isfinite(value) for value in finished.values())
    # MLflow's rule, which is the strictest of the three.
    assert all(re.fullmatch(r"[/\w.-]{1,250}", name) and ".." not in name for name in finished)


def test_tensorboard_logs_them_as_they_are(project, finished):
    tensorboardx = pytest.importorskip("tensorboardX")
    from tensorboardX.proto.event_pb2 import Event

    with tensorboardx.SummaryWriter("board") as writer:
        for name, value in finished.items():
            writer.add_scalar(name, value, 9000)
    [path], logged = (project.folder / "board").iterdir(), {}
    content = path.read_bytes()
    while content:
        # A record is its length, a checksum, the event and another checksum.
        [length] = struct.unpack_from("<Q", content)
        event, content = Event.FromString(content[12 : 12 + length]), content[16 + length :]
        logged |= {each.tag: each.simple_value for each in event.summary.value if event.step == 9000}
    assert logged == pytest.approx(finished, rel=1e-6)


def test_no_message_becomes_a_name():
    audio = {"reasons": {"error": {"/home/x/a.wav": 1}}, "warnings": {"cut": 2}, "by": {"task": {"warnings": {"n": 3}}}}
    assert metrics_json({"": {"conditions": {"audio": audio}}}) == {"audio/by/task/warnings/n": 3}


def test_a_figure_keeps_its_name_when_a_list_changes_its_order():
    causes = [{"cause": "cut_off", "points": 0.4, "items": ["q1"]}, {"cause": "misheard", "points": 0.1, "ci95": None}]
    for each in (causes, causes[::-1]):
        found = metrics_json({"": {"conditions": {}, "causes": each}})
        assert found == {"causes/cut_off/points": 0.4, "causes/misheard/points": 0.1}


def test_several_suites_have_one_file_over_them(project, serve):
    rows = project.tone_rows(2, 0.1)
    suites = [project.write("a.jsonl", rows[:1]), project.write("b.jsonl", [rows[1] | {"answer": "9"}])]
    named = ["--model", "openai:m", "--base-url", serve(hears_pitch).url, "--conditions", "audio", "--out", "out"]
    assert project.otoscope("run", *suites, *named).status == 0
    assert metrics(project) == {f"{s}/{name}": v for s in "ab" for name, v in metrics(project, f"out/{s}").items()}
    assert (metrics(project)["a/audio/accuracy"], metrics(project)["b/audio/accuracy"]) == (1, 0)


def test_a_users_own_metrics_file_is_not_overwritten(project, serve):
    project.tones(1, 0.1)
    (project.folder / "out").mkdir()
    (project.folder / "out/metrics.json").write_text('{"loss": 1}')
    done = project.run(serve())
    assert done.status == 2 and "would be overwritten" in done.err and metrics(project) == {"loss": 1}


def test_the_summary_has_the_revision_and_when_its_replies_were_last_added(project, serve):
    project.tones(2, 0.1)
    server, record = serve(), project.folder / "out/record/attempts.jsonl"

    def age(*more):
        assert project.run(server, "--revision", "step-9000", *more).status == 0
        return (datetime.now(UTC) - datetime.fromisoformat(project.summary()["time"])).days

    assert age("--limit", 1) == 0 and project.summary()["revision"] == "step-9000"
    record.write_text(record.read_text().replace(project.summary()["time"], "2020-01-01T00:00:00+00:00"))
    assert project.otoscope("report", "out").status == 0
    assert (project.summary()["revision"], project.summary()["time"][:4]) == ("step-9000", "2020")
    assert age("--limit", 1) > 0 and age() == 0
