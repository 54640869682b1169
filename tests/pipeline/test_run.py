"""The main job, from the command line to a strict server and back."""

import asyncio
import json

import numpy as np
import pytest
from rich.console import Console
from support.project import hears_pitch
from support.sound import pitch, tone, write_wav

import otoscope
from otoscope.report.tables import Table
from otoscope.report.terminal import print_tables

CALL = [
    {"start": 0.0, "end": 0.1, "speaker": "caller", "text": "[noise]"},
    {"start": 0.6, "end": 0.9, "speaker": "caller", "text": "i am <unk> patricia"},
    {"start": 0.2, "end": 0.5, "speaker": "agent", "text": "this is elizabeth"},
]
EARS = """
import numpy as np, otoscope
calls = []
def hear(request):
    samples = otoscope.read_samples(request.audio[0])
    calls.append(request)
    return f"the pitch is {round(np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples))}"
def mishear(request):
    return "the pitch is 200"
def fail(request):
    raise RuntimeError("out of memory")
"""


def one_item(project, **fields):
    project.write("suite.jsonl", [project.tone_rows(1)[0] | fields])


def test_a_model_that_reads_but_does_not_hear_is_diagnosed_with_perception(project, serve):
    project.tones(12)
    server = serve(lambda call: "200" if call.audio else hears_pitch(call))
    done = project.run(server, conditions="audio,oracle,blind")
    summary = project.summary()
    assert done.status == 0
    assert summary["format"] == 1 and summary["complete"] is True
    assert [summary["conditions"][name]["accuracy"] for name in ("audio", "oracle", "blind")] == [1 / 12, 1, 0]
    assert summary["conditions"]["blind"]["error_kinds"] == {"unknown": 12}
    assert summary["diagnosis"] == {"solved": 1, "perception": 11}
    assert summary["delta_oracle"]["value"] == pytest.approx(-11 / 12)
    assert summary["bottleneck"] == "perception"
    for words in ("Audio-Acc", "Oracle-Acc", "Delta-Oracle", "11 failed at perception", "report.html"):
        assert words in done.out
    assert "Answering: 36/36" in done.err
    assert "Hearing is a bottleneck" in (project.folder / "out/report.html").read_text()


def test_a_gap_within_chance_names_no_bottleneck(project, serve):
    project.tones(12)
    done = project.run(
        serve(lambda c: "1" if c.audio and pitch(c.audio[0]) == 200 else hears_pitch(c)), conditions="audio,oracle"
    )
    assert project.summary()["diagnosis"]["perception"] == 1
    assert project.summary()["bottleneck"] is None and "bottleneck" not in done.out


def test_refusing_audio_is_not_called_bad_hearing(project, serve):
    project.tones(12)
    project.run(serve(lambda call: "" if call.audio else hears_pitch(call)), conditions="audio,oracle")
    summary = project.summary()
    assert summary["delta_oracle"]["ci95"][1] < 0
    assert summary["diagnosis"] == {"no_answer": 12} and summary["bottleneck"] is None


def test_conditions_differ_only_in_what_they_show(project, serve):
    one_item(project, transcript=CALL, asr_transcript="this is a lizard")
    server = serve()
    project.run(server, conditions="audio,oracle,oracle@plain,asr,blind")
    prompts = {row["condition"]: row["prompt"] for row in project.rows()}
    question = prompts["blind"]
    assert prompts == {
        "blind": question,
        "audio": f"<audio 00:00-00:01>\n\n{question}",
        "oracle": f"Transcript:\nSpeaker 1: this is elizabeth\nSpeaker 2: i am patricia\n\n{question}",
        "oracle@plain": f"Transcript:\nthis is elizabeth i am patricia\n\n{question}",
        "asr": f"Transcript:\nthis is a lizard\n\n{question}",
    }
    assert sorted(call.text for call in server.calls) == sorted(p.split(">\n\n")[-1] for p in prompts.values())
    assert {(call.body["temperature"], call.body["max_completion_tokens"]) for call in server.calls} == {(0, 64)}


def test_a_request_gives_nothing_away(project, serve):
    write_wav(project.folder / "zebra.wav", tone(300))
    row = {"id": "okapi", "audio": "zebra.wav", "question": "Who?", "transcript": CALL, "tags": {"hint": "tapir"}}
    choice = {"options": ["one", "two"], "answer": "B", "option_kinds": ["wrong_speaker", "correct"]}
    project.write("suite.jsonl", [row | choice, row | {"id": "lemur", "answer": "gnu", "decoys": ["yak"]}])
    server = serve()
    project.run(server, conditions="audio,oracle,blind")
    assert len(server.calls) == 6
    for word in ("zebra", "okapi", "tapir", "wrong_speaker", "correct", "gnu", "yak", "agent", "caller"):
        assert not any(word in call.text for call in server.calls)


def test_a_chinese_question_gets_a_chinese_prompt_and_a_character_error_rate(project, serve):
    one_item(project, question="几张票？", answer="三张", transcript="我要三张票", asr_transcript="我要两张票")
    server = serve(lambda call: "两张")
    done = project.run(server, conditions="asr")
    assert "问题：几张票？" in server.calls[0].text and "Question" not in server.calls[0].text
    assert project.summary()["conditions"]["asr"]["cer"] == pytest.approx(1 / 5)
    assert "CER 20.0%" in done.out


def test_a_conforming_wav_is_sent_byte_for_byte(project, serve):
    project.tones(1)
    server = serve()
    project.run(server)
    assert server.calls[0].files == [(project.folder / "clip0.wav").read_bytes()]


def test_a_long_recording_gets_more_tokens_under_every_condition(project, serve):
    project.tones(1, seconds=130)
    server = serve()
    project.run(server, conditions="audio,oracle")
    assert [call.body["max_completion_tokens"] for call in server.calls] == [256, 256]


def test_items_that_a_condition_cannot_apply_to_are_skipped_with_the_reason(project, serve):
    rows = project.tone_rows(3)
    del rows[0]["transcript"]
    rows[1]["condition"] = "oracle"
    project.write("suite.jsonl", rows)
    done = project.run(serve(hears_pitch), conditions="audio,oracle")
    results = project.results()
    assert done.status == 0
    assert results["q0", "oracle"]["reason"] == "no reference transcript"
    assert results["q1", "audio"]["outcome"] == "skipped"
    assert project.summary()["conditions"]["oracle"]["outcomes"] == {"correct": 2, "skipped": 1}
    assert project.summary()["delta_oracle"]["n"] == 1


def test_a_cascade_and_its_own_recogniser_are_one_computation(project, serve):
    (project.folder / "ears.py").write_text(EARS)
    rows = project.tone_rows(2)
    project.write("suite.jsonl", [*rows, rows[0] | {"id": "again", "question": "And which pitch?"}])
    server = serve(hears_pitch)
    done = project.run(server, "--asr", "python:ears:hear", model="python:ears:hear+openai:x", conditions="audio,asr")
    assert len(__import__("ears").calls) == 2 and len(server.calls) == 3
    assert not any(call.audio for call in server.calls)
    assert project.summary()["conditions"]["audio"]["accuracy"] == 1
    assert "audio and asr are the same computation" in done.out


def test_a_recognisers_mistakes_are_flagged_and_measured(project, serve):
    (project.folder / "ears.py").write_text(EARS)
    project.tones(2)
    project.run(serve(hears_pitch), "--asr", "python:ears:mishear", conditions="audio,oracle,asr")
    assert project.summary()["conditions"]["asr"]["wer"] == pytest.approx(1 / 8)
    assert project.results()["q1", "audio"]["flags"] == ["asr_loss", "answer_misheard", "asr_recovered"]
    assert project.results()["q0", "audio"]["flags"] == []


def test_nothing_is_answered_when_recognition_fails(project, serve):
    (project.folder / "ears.py").write_text(EARS)
    project.tones(2)
    server = serve()
    done = project.run(server, "--asr", "python:ears:fail", conditions="asr")
    assert done.status == 3 and server.calls == []
    assert "out of memory" in project.results()["q0", "asr"]["reason"]


def test_channels_become_speakers_in_the_order_that_they_speak(project, serve):
    (project.folder / "timed.py").write_text(
        "import numpy as np, otoscope\n"
        "from otoscope.core.span import Span\n"
        "from otoscope.core.transcript import Turn\n"
        "def hear(request):\n"
        "    loud = np.abs(otoscope.read_samples(request.audio[0])).reshape(-1, 16000).max(axis=1) > 0.1\n"
        "    words = [Turn(f' at{s}', span=Span(s, s + 1)) for s in np.flatnonzero(loud).tolist()]\n"
        "    return otoscope.Reply('', turns=tuple(words))\n"
        "hear.accepts = otoscope.Capabilities(gives_times=True)\n"
    )
    rows = project.tone_rows(2)
    sound, quiet = tone(300), np.zeros(16000)
    write_wav(project.folder / "clip0.wav", np.block([[quiet, sound, sound, quiet], [sound, quiet, quiet, sound]]))
    project.write("suite.jsonl", rows)
    server = serve()
    project.run(server, "--asr", "python:timed:hear", conditions="asr@channels")
    assert server.calls[0].text.startswith("Transcript:\nSpeaker 1: at0\nSpeaker 2: at1 at2\nSpeaker 1: at3\n")
    assert project.results()["q1", "asr@channels"]["reason"] == "the recording has no separate channels"


def test_voice_samples_go_before_the_recording_or_in_its_place(project, serve):
    write_wav(project.folder / "two.wav", np.concatenate([tone(300, 0.5), tone(500, 0.5)]))
    row = {"audio": "two.wav", "question": "Who?", "answer": "x", "transcript": CALL}
    row["clips"] = [{"label": "Sample:", "start": 0.5, "end": 1}]
    project.write("suite.jsonl", [row | {"id": "both"}, row | {"id": "only", "clips_only": True}])
    server = serve()
    project.run(server, conditions="audio,oracle")
    assert sorted([len(clip) for clip in call.audio] for call in server.calls) == [[], [], [8000], [8000, 16000]]
    assert {pitch(call.audio[0]) for call in server.calls if call.audio} == {500}
    assert project.results()["only", "oracle"]["prompt"].startswith("Sample:\n\ni am patricia\n\nAnswer")


def test_dimensions_count_equally_unless_the_suite_or_the_user_weights_them(project, serve):
    rows = [row | {"dimension": "knowledge" if row["id"] == "q0" else "long_memory"} for row in project.tone_rows(4)]
    project.write("suite.jsonl", rows)
    server = serve(lambda call: "200")

    def total(*more):
        project.run(server, *more)
        return project.summary()["conditions"]["audio"]["weighted_total"]["accuracy"]

    assert total() == pytest.approx(0.5)
    project.write("suite.jsonl", [rows[0] | {"dimension_weight": 3}, *rows[1:]])
    assert total() == pytest.approx(0.75)
    assert total("--weights", "long_memory=9") == pytest.approx(0.25)


def test_a_tag_with_many_values_is_broken_down_only_on_request(project, serve):
    project.write("suite.jsonl", [row | {"who": row["id"], "set": "a"} for row in project.tone_rows(31)])
    server = serve()
    project.run(server)
    assert list(project.summary()["conditions"]["audio"]["by"]) == ["set"]
    project.run(server, "--by", "who")
    assert len(project.summary()["conditions"]["audio"]["by"]["who"]) == 31


@pytest.mark.parametrize(
    ("more", "named", "words"),
    [
        ([], {"conditions": "audio,sound"}, "no condition 'sound'"),
        ([], {"conditions": "asr"}, "--asr"),
        ([], {"model": "gpt-audio"}, "BACKEND:NAME"),
        ([], {"model": "whisper:openai/whisper-tiny"}, "only transcribes"),
        ([], {"model": "hf:./nowhere"}, "does not exist"),
        ([], {"model": "python:nowhere:model"}, "could not be loaded"),
        ([], {"out": "suite.jsonl"}, "is a file"),
        (["--concurrency", "0"], {}, "--concurrency"),
        (["--by", "colour"], {}, "no item has that tag"),
        (["--weights", "knowledge"], {}, "DIMENSION=WEIGHT"),
        (["--base-url", "localhost:1"], {}, "http://"),
        (["--prompt", "nowhere.txt"], {}, "neither a preset"),
    ],
)
def test_bad_usage_is_found_before_any_call(project, serve, more, named, words):
    project.tones(1)
    server = serve()
    done = project.run(server, *more, **named)
    assert (done.status, done.out, server.calls) == (2, "", [])
    assert words in done.err


def test_a_faulty_suite_is_refused_before_any_call(project, serve):
    project.tones(3)
    (project.folder / "clip2.wav").unlink()
    server = serve()
    done = project.run(server)
    assert (done.status, server.calls) == (2, [])
    assert "suite.jsonl:3" in done.err and "clip2.wav does not exist" in done.err


def test_text_from_the_suite_and_the_model_stays_text(project, serve):
    one_item(project, question="<script>alert(1)</script>", tags={"dimension": "[/bold]\x1b[2J"})
    done = project.run(serve(lambda call: "<img src=x onerror=alert(2)> \ud83d"))
    page = (project.folder / "out/report.html").read_text()
    assert done.status == 0 and "[/bold]" in done.out and "\x1b" not in done.out
    assert "<script>alert" not in page and "<img src=x" not in page and "&lt;img src=x" in page


def test_the_report_is_rebuilt_from_the_folder_alone(project, serve):
    project.tones(3)
    project.run(serve(hears_pitch), conditions="audio,oracle")
    before = project.summary(), project.rows()
    for path in [*project.folder.glob("*.*"), *project.folder.glob("out/*.*")]:
        path.unlink()
    assert project.otoscope("report", "out").status == 0
    assert (project.summary(), project.rows()) == before


def test_the_signature_follows_the_items_and_their_sound(project, serve):
    rows, server = project.tone_rows(1), serve()

    def signature():
        project.write("suite.jsonl", rows)
        project.run(server)
        return project.summary()["signature"]

    seen = [signature(), signature()]
    rows[0]["answer"] = "other"
    seen.append(signature())
    write_wav(project.folder / "clip0.wav", tone(999))
    assert seen[0] == seen[1] and len({*seen, signature()}) == 3


def test_python_works_inside_a_running_event_loop(project, serve):
    server = serve(hears_pitch)

    async def notebook():
        suite = otoscope.load_suite(project.tones(2))
        return otoscope.run(suite, "openai:x", base_url=server.url, out="out", progress=False)

    run = asyncio.run(notebook())
    assert run.complete and list(run.summary["conditions"]) == ["audio", "oracle"]
    assert run.summary == json.loads((run.folder / "summary.json").read_text())
    assert run.results == project.rows()


def test_a_wide_table_keeps_its_figures_whole_in_a_narrow_terminal():
    console = Console(width=80, record=True)
    header = ["dimension", *(f"audio@noise:{snr}" for snr in range(10))]
    print_tables(console, [Table("Wide", header, [["acoustic_perception", *["100% [77, 100] n=15"] * 10]])])
    text = console.export_text()
    assert text.count("100% [77, 100] n=15") == 10 and all(name in text for name in header)


def test_rules_that_fit_no_item_are_refused_before_any_call(project, serve):
    project.tones(2)
    server = serve()
    done = project.run(server, "--rules", "msu-bench")
    assert (done.status, server.calls) == (2, []) and "leave out 2 of 2" in done.err
