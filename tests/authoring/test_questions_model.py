"""Questions that a model writes, and what is rejected."""

import json

import pytest
from support.films import write_film
from support.server import error
from support.sound import tone, write_wav
from support.watcher import NAME

TURNS = [
    ("MEE001", 0.5, 3.0, "shall we move the launch to march"),
    ("FEE002", 3.5, 6.0, "i would rather wait until the tests are finished"),
    ("MEE001", 6.5, 9.0, "the budget is five thousand no three thousand"),
    ("FEE002", 9.5, 12.0, "somebody should ring the printers this afternoon"),
    ("MEE001", 12.5, 14.0, "thanks a lot then"),
    ("FEE002", 14.5, 16.0, "thanks a lot then"),
]
CITED = {"start": 3.5, "end": 6.0, "quote": "wait until the tests are finished"}
VIEW = {
    "question": "What does <S2> think of the launch?",
    "answer": "It should follow testing",
    "wrong_speaker": "It should be in March",
    "hallucination": "It should be cancelled",
    "evidence": [CITED],
}
BUDGET = {
    "question": "What is the budget?",
    "answer": "three thousand",
    "decoys": [{"text": "five thousand", "kind": "superseded"}],
    "evidence": [{"start": 6.5, "end": 9, "quote": "no three thousand"}],
}
FLASH = {
    "question": "What is on screen when waiting is proposed?",
    "answer": "A white flash",
    "wrong": ["A red car", "A blue door", "A green field"],
    "evidence": [CITED],
    "seen": [{"start": 4, "end": 5}],
}


@pytest.fixture(autouse=True)
def calls(project):
    folder = project.folder / "calls"
    folder.mkdir()
    write_wav(folder / "a.wav", tone(300, 17))
    turns = [dict(zip(("speaker", "start_time", "end_time", "words"), turn, strict=True)) for turn in TURNS]
    (folder / "a.seglst.json").write_text(json.dumps([turn | {"name": "Quentin"} for turn in turns]))
    return folder


def build(project, server, tasks, *more):
    model = ["--model", "openai:writer", "--base-url", server.url] if server else ["--model", NAME]
    project.done = project.otoscope("build", "questions", "calls", "--out", "s.jsonl", "--tasks", tasks, *model, *more)
    return project.rows(".", "s.jsonl") if (project.folder / "s.jsonl").exists() else []


def test_a_models_question_is_asked_under_every_scheme(project, serve):
    server = serve(lambda call: f"Here it is:\n```json\n{json.dumps([VIEW])}\n```")
    rows = build(project, server, "SVS")
    questions = {row["tags"]["scheme"]: row["question"] for row in rows}
    assert len(questions) == 5 and len({row["pair"] for row in rows}) == 1
    assert questions["speaker_index"] == "What does the second person to speak think of the launch?"
    assert questions["transcript_index"] == f'What does the speaker who says "{TURNS[3][3]}" think of the launch?'
    for row in rows:
        assert dict(zip(row["option_kinds"], row["options"], strict=True))["wrong_speaker"] == "It should be in March"
        assert [3.5, 6.0] in row["evidence"]["audio"]
        assert (
            row["tags"].items()
            >= {"made_by": "openai:writer", "labels": "model-labelled", "review": "unreviewed"}.items()
        )
    (call,) = server.calls
    assert not call.audio and "FEE002" not in call.text and "Quentin" not in call.text
    assert project.otoscope("check", "s.jsonl").status == 0


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"evidence": [CITED | {"quote": "wait until the cows come home"}]}, "a quotation is not in the annotations"),
        ({"evidence": [CITED | {"quote": ""}]}, "a quotation is not in the annotations"),
        ({"evidence": [CITED | {"start": 9.5, "end": 12}]}, "a quotation is not said in its time interval"),
        ({"evidence": [CITED | {"end": 60}]}, "a time interval is not in the annotations"),
        ({"evidence": []}, "the field evidence is missing or malformed"),
        ({"question": 'Why does <S2> say "never again"?'}, "a quotation is not in the annotations"),
        ({"question": "Why does <S2> say 'thanks a lot then'?"}, "it quotes words that two people say"),
        ({"question": "What does <S2> want from 40 s to 45 s?"}, "a time interval is not in the annotations"),
        ({"question": "What does <S2> want from 00:01 to 00:05?"}, "it points at a time in which two people speak"),
        ({"question": "What does <S1> think of the launch?"}, "its evidence is another speaker's"),
        ({"question": "What does <S7> think of the launch?"}, "it names a speaker who is not in the annotations"),
        ({"question": "What does she think?"}, "it does not say which speaker it is about"),
        ({"hallucination": "Quentin should decide"}, "it has a speaker's id or name that the recording does not speak"),
        ({"hallucination": "MEE001 should decide"}, "it has a speaker's id or name that the recording does not speak"),
        ({"hallucination": "it should follow testing."}, "two options are the same"),
        ({"answer": "<S1> should decide", "hallucination": "Speaker 1 should decide"}, "two options are the same"),
        ({"answer": "Cannot be determined"}, "an option is no answer"),
        ({"question": "<S2>怎么看这次发布？"}, "it is in another language"),
    ],
)
def test_a_question_that_the_annotations_do_not_bear_out_is_rejected_with_its_reason(project, serve, change, reason):
    rows = build(project, serve(lambda call: json.dumps([VIEW | change, VIEW])), "SVS")
    assert len(rows) == 5 and "1 question accepted, 1 rejected" in project.done.out and reason in project.done.out
    assert [(row["reason"], row["wrote"]) for row in project.rows("s.build", "rejected.jsonl")] == [
        (reason, VIEW | change)
    ]


def test_a_spoken_task_has_a_short_answer_that_is_said_in_its_evidence(project, serve):
    server = serve(lambda call: json.dumps([BUDGET | {"answer": "nine thousand"}, BUDGET]))
    (row,) = build(project, server, "self_correction")
    assert (row["answer"], row["decoys"], row["tags"]["dimension"]) == (
        "three thousand",
        BUDGET["decoys"],
        "language_reference",
    )
    assert "options" not in row and "the answer is not in its evidence" in project.done.out


def test_chinese_questions_get_chinese_references(project, serve):
    view = VIEW | {
        "question": "<S2>怎么看这次发布？",
        "answer": "测试完再说",
        "wrong_speaker": "改到三月",
        "hallucination": "取消发布",
    }
    rows = build(project, server := serve(lambda call: json.dumps([view])), "SVS", "--language", "zh")
    assert "in Chinese" in server.calls[0].text
    assert "第二个开口的人怎么看这次发布？" in {row["question"] for row in rows}


def test_a_failed_call_resumes_and_no_reply_is_asked_for_twice(project, serve):
    server = serve(lambda call: error(500) if "corrected" in call.text else json.dumps([VIEW]))
    assert len(build(project, server, "SVS,self_correction", "--retries", 0, "--no-cache")) == 5
    assert project.done.status == 3 and "1 request failed" in project.done.err
    server.answer, server.calls = lambda call: json.dumps([BUDGET]), []
    assert len(build(project, server, "SVS,self_correction", "--no-cache")) == 6
    assert project.done.status == 0 and len(server.calls) == 1


def test_prose_and_an_empty_list_are_counted_and_no_suite_is_written(project, serve):
    assert (
        build(project, serve(lambda call: "[]" if "corrected" in call.text else "Sorry."), "SVS,self_correction") == []
    )
    assert project.done.status == 1
    assert "the reply is not JSON" in project.done.out and "the model found nothing to ask" in project.done.out


def test_a_voice_is_asked_about_only_by_a_model_that_hears_it(project, serve):
    server = serve(lambda call: "[]")
    build(project, server, "AI", "--text-only")
    assert not server.calls and "the model is not given the audio" in project.done.out
    build(project, server, "AI")
    assert len(server.calls[0].audio[0]) == 17 * 16000


def test_every_task_is_put_to_a_model_that_sees_and_hears(project, watcher, calls):
    (calls / "a.wav").unlink()
    write_film(calls / "a.mp4", 17, flash=4)
    watcher.reset(
        lambda request: json.dumps([FLASH, FLASH | {"seen": [{"start": 30, "end": 31}]}] if request.video else [])
    )
    rows = [row for row in build(project, None, "speaker,spoken,av") if "level" in row["tags"]]
    # Rules write four of the speaker tasks, and the film is too short for locating a fact.
    assert len(watcher.requests) == 12 + 5 + 15
    assert len({row["tags"]["capability"] for row in rows}) == 15
    assert all(
        row["video"] == "calls/a.mp4" and row["evidence"] == {"audio": [[3.5, 6.0]], "video": [[4, 5]]} for row in rows
    )
    assert "a time interval is not in the video" in project.done.out
    assert project.otoscope("check", "s.jsonl").status == 0
