"""`--task transcribe`, from a folder or a suite to the report, the comparison and the gate."""

import json

import numpy as np
import pytest
from support.server import Raw, completion
from support.sound import pitch, tone, write_wav
from support.transcription_server import TranscriptionServer

import otoscope
from otoscope.core.errors import InputError
from otoscope.media.wav import read_samples
from otoscope.models.base import LocalModel
from otoscope.models.busy import BusyClock
from otoscope.models.lanes import LANES

SAID = "hello david your code is four one nine"
RIGHT, WRONG = "Hello David, your code is 419.", "Hello Davis, your code is 491."


@pytest.fixture
def calls(project):
    folder = project.folder / "calls"
    folder.mkdir()
    for number in range(8):
        write_wav(folder / f"c{number}.wav", tone(200 + 10 * number))
        (folder / f"c{number}.txt").write_text(SAID)
    return folder


def transcribe(suite, model, out="out", **settings):
    return otoscope.run(suite, model, task="transcribe", out=out, progress=False, **settings)


def scored(project, out, texts, **settings):
    project.write(f"{out}.jsonl", [{"id": f"c{at}", "reply": text} for at, text in enumerate(texts)])
    return otoscope.score("calls", f"{out}.jsonl", task="transcribe", out=out, progress=False, **settings)


def audio(run):
    return run.summary["conditions"]["audio"]


def test_a_folder_gives_error_rates_and_confusions_and_no_accuracy(project, calls, serve):
    server = serve(lambda call: WRONG if pitch(call.audio[0]) < 220 else RIGHT, kind=TranscriptionServer)
    command = ["run", "calls", "--task", "transcribe", "--model", "openai:whisper-1", "--base-url", server.url]
    done = project.otoscope(*command, "--language", "en", "--out", "out")
    found = project.summary()["conditions"]["audio"]
    assert (done.status, found["wer"], found["error_rate"]["n"]) == (0, pytest.approx(4 / 48), 8)
    assert (found["entity_error_rate"]["errors"], found["entity_error_rate"]["entities"]) == (4, 16)
    assert found["confusions"][0] == {"said": "david", "written": "davis", "count": 2, "recordings": 2}
    assert "accuracy" not in found and "cpwer" not in found and "ccuracy" not in done.out
    assert "WER is 8.3%" in done.out and server.calls[0].body["language"] == ["en"]
    row = project.results()["c0", "audio"]
    assert (row["answer"], row["wrong_entities"], row["edits"][1]) == (SAID, ["david", "419"], ["419", "491"])
    assert "david" not in (project.folder / "out/metrics.json").read_text()

    assert project.otoscope(*command, "--language", "en", "--out", "out").status == 0
    assert (len(server.calls), project.summary()["conditions"]["audio"]) == (8, found)
    assert "david → davis" in (project.folder / "out/report.html").read_text("utf-8")
    assert project.otoscope("report", "out", "--no-media", "--lang", "zh", "--export", "md").status == 0
    shown = [project.folder / "out/report.html", *(project.folder / "out/export").iterdir()]
    assert not any("davi" in path.read_text("utf-8").lower() for path in shown)


def test_nothing_in_a_folder_is_passed_over_in_silence(project, calls):
    (calls / "c0.txt").rename(calls / "co.txt")
    (calls / "c1.txt").rename(calls / "c1.whisper.txt")
    (calls / "c2.srt").write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{SAID}\n")
    (calls / "c3.txt").unlink()
    (calls / "all.stm").write_text(f"c3 1 agent 0.0 1.0 {SAID}\n")
    (calls / "more").mkdir()
    write_wav(calls / "more/x.wav", tone(100))
    done = project.otoscope("check", "calls")
    for warning in ("more: warning: is a subfolder", "goes with co.txt;", "reference is c2.srt, and not c2.txt"):
        assert warning in done.out
    assert (done.status, done.out.count("has no reference transcript")) == (0, 2)
    found = audio(transcribe("calls", lambda request: RIGHT))
    assert (found["n"], found["reasons"]["skipped"]) == (6, {"no reference transcript": 2})


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("a.csv", f"audio,transcript\ncalls/c0.wav,{SAID}\ncalls/c1.wav,{SAID}\n", ["c0", "c1"]),
        ("a.csv", f"file_name;transcription;id\ncalls/c0.wav;{SAID};first\n", ["first"]),
        ("a.jsonl", [{"audio_filepath": "calls/c0.wav", "text": SAID, "offset": 0.5, "duration": 0.5}], ["c0@0.5"]),
        (
            "a.jsonl",
            [{"audio": "calls/c0.wav", "question": f"Q{n}?", "answer": "x", "transcript": SAID} for n in range(3)],
            ["c0"],
        ),
        (
            "a.jsonl",
            [
                {"audio": "calls/c1.wav", "question": "Q?", "answer": "x", "transcript": SAID}
                | {"history": [{"role": "user", "audio": "calls/c0.wav", "transcript": SAID}]}
            ],
            ["c0", "c1"],
        ),
        (
            "a.jsonl",
            [
                {"audio": "calls/c1.wav", "rubric": ["Is kind"], "transcript": SAID}
                | {"history": [{"role": "user", "audio": "calls/c0.wav", "transcript": SAID}]}
            ],
            ["c0", "c1"],
        ),
    ],
)
def test_any_suite_with_transcripts_gives_one_item_a_recording(project, calls, name, content, ids):
    path = project.folder / name
    path.write_text(content) if isinstance(content, str) else project.write(name, content)
    asked = []
    run = transcribe(name, lambda request: asked.append(request.text) or WRONG)
    assert ([row["id"] for row in run.results], audio(run)["wer"]) == (ids, pytest.approx(1 / 3))
    assert len(asked) == len(ids) and not any("Q" in text or "david" in text for text in asked)


@pytest.mark.parametrize("fields", [{"reference": "Paris"}, {"answer": "Paris", "text": "A passage."}])
def test_an_answer_or_a_passage_is_not_taken_for_the_transcript(project, calls, fields):
    project.write("a.jsonl", [{"audio": "calls/c0.wav", "question": "Which city?"} | fields])
    with pytest.raises(InputError, match="no recording has a reference transcript"):
        transcribe("a.jsonl", lambda request: RIGHT)


def test_chinese_is_counted_in_characters_and_asked_for_in_chinese(project, calls):
    project.write("a.jsonl", [{"audio": "calls/c0.wav", "transcript": "我在北京工作"}])
    run = transcribe("a.jsonl", lambda request: "我在南京工作" if "转写" in request.text else "")
    assert (audio(run)["cer"], audio(run)["error_rate"]["metric"]) == (pytest.approx(1 / 6), "cer")


def test_a_chat_model_is_asked_for_speakers_and_scored_by_them(project, calls, serve):
    (calls / "c0.txt").write_text("Agent: hello there\nCaller: good morning\nAgent: thanks\n")
    server = serve(lambda call: "Speaker 1: Hello there.\nSpeaker 2: Good morning. Thanks.")
    run = transcribe("calls", "openai:gpt-audio", base_url=server.url, limit=1)
    assert "Speaker 1:" in server.calls[0].text and "hello" not in server.calls[0].text
    assert (audio(run)["wer"], audio(run)["cpwer"]) == (0, pytest.approx(2 / 5))


def test_a_long_recording_goes_in_windows_and_noise_is_a_paired_condition(project, calls):
    write_wav(calls / "c0.wav", np.concatenate([tone(300, 2), np.zeros(16000), tone(500, 2)]))
    (calls / "c0.txt").write_text("low high")

    def hear(request):
        samples = read_samples(request.audio[0])
        noisy = np.mean(samples == 0) < 0.05
        return "" if noisy else "low" if pitch(samples) < 400 else "high"

    hear.accepts = otoscope.Capabilities(frozenset({"audio"}), max_audio_seconds=3.5)
    run = transcribe("calls", hear, limit=1, conditions="audio,audio@noise:5")
    assert (run.results[0]["reply"], run.results[0]["windows"], audio(run)["wer"]) == ("low high", 2, 0)
    assert run.summary["deltas"]["audio@noise:5 - audio"]["value"] == 1


def test_a_failed_call_is_left_out_while_a_refusal_and_a_cut_reply_count(project, calls, serve):
    replies = {
        200: Raw(400, {"error": {"message": "no"}}),
        210: completion(None, "content_filter"),
        220: completion("hello david your", "length"),
    }
    server = serve(lambda call: replies.get(pitch(call.audio[0]), RIGHT))
    run = transcribe("calls", "openai:stand-in", base_url=server.url, prompt="transcribe")
    assert (run.complete, audio(run)["n"], audio(run)["wer"]) == (False, 7, pytest.approx((6 + 3) / 42))


def test_speed_leaves_out_loading_and_a_cached_transcript_keeps_its_time(project, calls, monkeypatch):
    now = [0.0]

    class Slow(LocalModel):
        accepts = otoscope.Capabilities(frozenset({"audio"}))

        def identity(self):
            return {"model": "slow", "revision": "1"}

        def load(self):
            now[0] += 1000

        def generate(self, request):
            now[0] += 0.25
            return otoscope.Reply(RIGHT)

    monkeypatch.setattr(LANES, "clock", BusyClock(lambda: now[0]))
    monkeypatch.setattr("otoscope.pipeline.models.open_model", lambda spec, options: Slow("slow"))
    first, cached = (transcribe("calls", "gemini:slow", out=out) for out in ("first", "cached"))
    assert (audio(first)["speed"]["rtfx"], audio(cached)["speed"], now) == (4, audio(first)["speed"], [1002])
    assert any("speed of cached transcripts" in note for note in cached.summary["notes"])


@pytest.mark.parametrize("form", ["folder", "beside", "stm", "seglst", "by recording", "nemo"])
def test_transcripts_made_elsewhere_are_scored_in_any_form(project, calls, form):
    names, given = [f"c{number}" for number in range(8)], ["calls", project.folder / "heard"]
    if form in ("folder", "beside"):
        given[1].mkdir()
        for name in names:
            (given[1] / f"{name}.txt" if form == "folder" else calls / f"{name}.asr.txt").write_text(WRONG)
        given = given[: 1 + (form == "folder")]
    elif form == "stm":
        given[1] = project.folder / "heard.stm"
        given[1].write_text("".join(f"{name} 1 A 0.0 1.0 {WRONG}\n" for name in names))
    elif form == "seglst":
        given[1] = project.folder / "heard.json"
        turn = {"speaker": "A", "start_time": 0, "end_time": 1, "words": WRONG}
        given[1].write_text(json.dumps([{"session_id": name} | turn for name in names]))
    elif form == "by recording":
        given[1] = project.write("heard.jsonl", [{"audio": f"/data/{name}.wav", "text": WRONG} for name in names])
    else:
        heard = [WRONG] * 5 + [RIGHT] * 2 + [""]
        rows = [
            {"audio_filepath": f"{n}.wav", "text": SAID, "pred_text": own} for n, own in zip(names, heard, strict=True)
        ]
        given = [project.write("nemo.jsonl", rows)]
    run = otoscope.score(*given, task="transcribe", out="out", progress=False)
    assert (audio(run)["wer"], audio(run)["n"], audio(run)["speed"]) == (pytest.approx(1 / 3), 8, None)


def test_equal_utterances_without_recordings_each_count(project):
    project.write("a.jsonl", [{"text": "okay", "pred_text": heard} for heard in ("okay", "okay", "okay", "no")])
    done = project.otoscope("score", "a.jsonl", "--task", "transcribe", "--out", "out")
    assert (project.summary()["conditions"]["audio"]["wer"], "warning" in done.err) == (0.25, False)


def test_an_export_of_the_wrong_transcripts_runs_again_without_the_flag(project, calls):
    transcribe("calls", lambda request: WRONG if pitch(read_samples(request.audio[0])) < 220 else RIGHT)
    assert project.otoscope("report", "out", "--export", "jsonl,chat", "--where", "outcome=wrong").status == 0
    again = otoscope.run("out/export/suite.jsonl", lambda request: WRONG, out="again", progress=False)
    assert (audio(again)["n"], audio(again)["wer"]) == (2, pytest.approx(1 / 3))
    assert SAID in json.dumps(project.rows("out/export", "chat.jsonl")[0]["messages"][-1])


def test_several_models_are_ranked_by_error_rate(project, calls):
    models = [
        {"model": lambda request: WRONG, "name": "bad"},
        {"model": lambda request: RIGHT + " Bye.", "name": "good"},
    ]
    compared = transcribe("calls", models, by="language").comparison.summary
    assert (compared["decision"]["leader"], compared["decision"]["decided"]) == ("good", True)
    board = [(row["run"], row["wer"]["value"]) for row in compared["leaderboards"]["audio"]]
    assert board == [("good", pytest.approx(1 / 6)), ("bad", pytest.approx(1 / 3))]
    assert compared["differences"][0]["value"] == pytest.approx(-1 / 6)
    assert compared["tables"]["language"]["bad"]["en"]["wer"] == pytest.approx(1 / 3)
    assert "ccuracy" not in (project.folder / "out/comparison.html").read_text("utf-8")


def test_the_gate_fails_a_worse_error_rate_though_no_transcript_was_ever_right(project, calls):
    scored(project, "old", [RIGHT + " Bye."] * 8)
    scored(project, "new", [WRONG + " Bye."] * 8)
    scored(project, "part", [RIGHT] * 7 + [None])
    gate = lambda *more: project.otoscope("compare", *more, "--fail-on-regression", "--out", "gate")  # noqa: E731
    done = gate("old", "new")
    (worse,) = json.loads((project.folder / "gate/comparison.json").read_text())["gate"]["regressions"]
    assert (done.status, worse["metric"], worse["difference"]) == (1, "audio/wer", pytest.approx(1 / 3))
    assert "error rate under audio rose by 33.3 points" in done.err and worse["ci95"][0] > 0
    assert [gate(*runs).status for runs in (("new", "old"), ("old", "part"))] == [0, 3]
    assert [gate("old", "new", "--margin", points).status for points in (5, 90)] == [1, 0]
    series = gate("part", "old", "new", "--against", "previous")
    assert series.status == 1 and "rose" in series.out


def test_runs_that_were_counted_otherwise_are_not_compared(project, calls):
    scored(project, "ours", [RIGHT] * 8)
    scored(project, "theirs", [RIGHT] * 8, normaliser="whisper")
    with pytest.raises(InputError, match="different normalisers"):
        otoscope.compare("ours", "theirs")
    scored(project, "german", [RIGHT] * 8, language="de")
    with pytest.raises(InputError, match="as en in ours and as de in german"):
        otoscope.compare("ours", "german")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"conditions": "oracle"}, "oracle does not apply to transcription"),
        ({"conditions": "audio@no-evidence"}, "does not apply to transcription"),
        ({"repeats": 2}, "--repeats is for questions"),
        ({"rules": "mmau"}, "--rules mmau is for questions"),
        ({"model": "openai:whisper-1+openai:gpt-5"}, "write --model openai:whisper-1"),
        ({"model": "openai:whisper-1", "temperature": 1}, "--temperature would have no effect"),
        ({"model": "openai:gpt-audio", "hotwords": "Davis"}, "--hotwords would have no effect"),
    ],
)
def test_what_does_not_apply_is_refused_before_any_request(calls, settings, message):
    with pytest.raises(InputError, match=message):
        transcribe("calls", **{"model": lambda request: 1 / 0} | settings)


def test_commands_for_questions_refuse_transcription_by_name(project, calls, monkeypatch):
    monkeypatch.setenv("OTOSCOPE_PASSPHRASE", "a long enough passphrase")
    project.write("a.jsonl", [{"audio": "calls/c0.wav", "transcript": SAID, "expects_transcript": True}])
    scored(project, "out", [RIGHT] * 8)
    commands = [
        ["diagnose", "calls", "--model", "openai:x", "--out", "why"],
        ["review", "out"],
        ["review", "a.jsonl", "--baseline", "people"],
        ["build", "screen", "a.jsonl"],
        ["build", "seal", "a.jsonl", "--out", "a.sealed"],
    ]
    for command in commands:
        done = project.otoscope(*command)
        assert (done.status, "does not take transcription" in done.err) == (2, True), (command, done.err)
