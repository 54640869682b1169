"""Dialogues and tools, from a suite's row to what the model is sent and what the outputs say."""

import json
import shutil

import pytest
from support.teller import ASKED, CASCADE, NAME, PAY, dialogue_rows, teller, words

import otoscope
from otoscope.core.audio import Audio
from otoscope.suites.write import write_suite

CALL = {"role": "assistant", "calls": [{"name": "pay", "arguments": {"zip": "02134", "amount": 1.5}}]}
RESULT = {"role": "tool", "result": {"paid": True}}


@pytest.fixture
def rows(project):
    teller.reset()
    project.write("suite.jsonl", rows := dialogue_rows(project.folder, 2))
    return rows


def run(conditions, model=NAME, **more):
    return otoscope.run("suite.jsonl", model, conditions=conditions, progress=False, **{"out": "out"} | more)


def shown(request):
    return [
        (str(message.role), *(f"<{teller.hear(part)}>" if isinstance(part, Audio) else part for part in message.parts))
        for message in request.messages
    ]


def in_turns(spoken):
    user = [("user", each) for each in spoken]
    return [user[0], ("assistant", ASKED[0]), user[1], ("assistant", ASKED[1]), user[2]]


@pytest.mark.parametrize(
    ("condition", "model", "spoken", "accuracy"),
    [
        ("audio", NAME, [f"<{said}>" for said in words(0)], 1),
        ("audio", CASCADE, words(0), 1),
        ("asr", CASCADE, words(0), 1),
        ("oracle", NAME, words(0), 1),
        ("oracle@plain", NAME, words(0), 1),
        ("blind", NAME, ["(no speech)"] * 3, 0),
    ],
)
def test_conditions_differ_only_in_what_stands_for_the_spoken_turns(rows, condition, model, spoken, accuracy):
    done = run(condition, model, limit=1)
    (request,) = teller.requests
    assert shown(request) == in_turns(spoken) and [tool.name for tool in request.tools] == ["pay"]
    assert request.system is None and done.summary["conditions"][condition]["accuracy"] == accuracy


def test_a_perturbation_changes_every_turn(rows):
    run("audio,audio@noise:20,audio@speed:2", limit=1)
    clean, noisy, fast = sorted(teller.requests, key=lambda each: (-each.audio[0].seconds, not each.audio[0].whole))
    assert len({audio.key for request in (clean, noisy) for audio in request.audio}) == 6
    assert [audio.seconds for audio in fast.audio] == pytest.approx([0.5] * 3, abs=0.05)


def test_a_model_without_tools_or_turns_gets_both_in_words_and_the_signature_says_so(project, rows):
    rows[0]["history"][:0] = [{"role": "system", "text": "Be brief."}, CALL, RESULT]
    project.write("suite.jsonl", rows)
    teller.reset(takes_tools=False, takes_dialogue=False)
    done = run("audio", limit=1, system="You are a teller.")
    (request,) = teller.requests
    assert not request.tools and not request.is_dialogue and len(request.audio) == 3
    assert (
        request.system.startswith("You are a teller.\n\nBe brief.\n\nYou can call")
        and json.dumps(PAY) in request.system
    )
    assert 'Assistant: <tool_call>[{"name": "pay", "arguments": {"zip": "02134", "amount": 1.5}}]' in request.text
    assert 'User: <tool_response>{"paid": true}</tool_response>' in request.text
    assert "|tools:prompt|dialogue:flat|" in done.summary["signature"]
    assert done.summary["conditions"]["audio"]["accuracy"] == 1


def test_tools_can_be_put_in_the_prompt_of_a_model_that_takes_them(rows):
    native, prompted = run("oracle"), run("oracle", tool_calling="prompt", out="prompted")
    assert [bool(request.tools) for request in teller.requests] == [True, True, False, False]
    assert "|tools:native|" in native.summary["signature"] and "|tools:prompt|" in prompted.summary["signature"]


def test_a_result_is_paired_with_its_call(project, rows):
    rows[0]["history"][:0] = [CALL, RESULT]
    project.write("suite.jsonl", rows)
    run("oracle", limit=1)
    call, result = teller.requests[0].messages[:2]
    assert call.tool_calls[0].id == result.call_id is not None and result.parts == ('{"paid": true}',)


@pytest.mark.parametrize(
    ("call", "result", "text"),
    [
        ({"tool_calls": CALL["calls"]}, {"result": []}, "[]"),
        ({"role": "tool_call"} | CALL["calls"][0], {"role": "tool_result", "name": "pay", "content": 0}, "0"),
        (CALL["calls"][0], {"role": "tool", "text": ""}, ""),
        (CALL | {"content": None}, {"role": "tool", "content": "", "result": "done"}, "done"),
    ],
)
def test_other_spellings_of_a_call_and_its_result(project, rows, call, result, text):
    rows[0]["history"][:0] = [call, result]
    items = otoscope.load_suite(project.write("suite.jsonl", rows)).items
    first, second = items[0].history[:2]
    assert (first.role, first.tool_calls[0].name, second.role, second.text) == ("assistant", "pay", "tool", text)
    write_suite(project.folder / "copy.jsonl", items)
    assert otoscope.load_suite("copy.jsonl").items == items


def test_accuracy_is_given_by_depth_of_turn(project, rows):
    early = rows[0] | {"id": "early", "history": rows[0]["history"][:2]} | rows[0]["history"][2]
    del early["role"]
    project.write("suite.jsonl", [*rows, early])
    done = run("audio")
    by_depth = done.summary["conditions"]["audio"]["by_depth"]
    assert {depth: (each["n"], each["accuracy"]) for depth, each in by_depth.items()} == {"2": (1, 0), "3": (2, 1)}
    assert [row["depth"] for row in done.results] == [3, 3, 2]
    assert "Accuracy by depth of turn" in project.otoscope("report", "out").out and project.rows() == list(done.results)


def test_the_error_rate_counts_each_turn_once(project, rows):
    early = rows[0] | {"id": "early", "history": rows[0]["history"][:2]} | rows[0]["history"][2]
    del early["role"]
    project.write("suite.jsonl", [early, rows[0]])
    teller.reset({"zip": "sip"})
    rate = run("audio", CASCADE).summary["conditions"]["audio"]["error_rate"]
    assert (rate["substitutions"], rate["reference_units"]) == (1, 11)


def test_oracle_skips_a_dialogue_with_a_turn_that_has_no_transcript(project, rows):
    del rows[0]["history"][0]["transcript"]
    project.write("suite.jsonl", rows)
    assert [row["outcome"] for row in run("oracle").results] == ["skipped", "correct"]


def test_a_model_that_takes_too_few_clips_is_refused_before_any_request(rows):
    with pytest.raises(otoscope.InputError, match=r"suite.jsonl:1.*takes 2 clip\(s\) a request and this needs 3"):
        run("audio", max_clips=2)
    assert not teller.requests


@pytest.mark.parametrize(
    ("turn", "complaint"),
    [
        ({"role": "user", "audio": "call0.wav", "audio_start": 7, "audio_end": 9}, "call0.wav"),
        ({"role": "user", "audio": "call0.wav", "audio_start": 2, "audio_end": 9}, "call0.wav"),
        ({"role": "user", "audio": "call0.wav", "audio_start": 2, "audio_end": 1}, "is not after audio_start"),
        ({"role": "user", "audio": "call0.wav", "start": 1, "end": 2}, "give the time interval as audio_start"),
        ({"role": "user", "audio": "gone.wav"}, "gone.wav"),
        ({"role": "teller", "text": "Hello"}, "write user, assistant, tool or system"),
        ({"role": "assistant"}, "is empty"),
        (RESULT, "follows no call"),
        ("Hello", "must be an object with a role"),
    ],
)
def test_check_names_the_row_and_the_turn_at_fault(project, rows, turn, complaint):
    rows[1]["history"].insert(2, turn)
    project.write("suite.jsonl", rows)
    done = project.otoscope("check", "suite.jsonl")
    (line,) = [line for line in (done.out + done.err).splitlines() if "history" in line]
    assert done.status == 1 and "suite.jsonl:2" in line and "turn 3" in line and complaint in line


def test_a_call_without_a_result_is_refused(project, rows):
    rows[0]["history"].append(CALL)
    project.write("suite.jsonl", rows)
    with pytest.raises(otoscope.InputError, match="the call of pay has no result"):
        otoscope.load_suite("suite.jsonl")


@pytest.mark.parametrize("history", ["long-standing customer", [{"date": "2024-05-01"}], "[draft]"])
def test_a_column_of_that_name_beside_an_answer_stays_what_it_was(project, history):
    project.write("suite.jsonl", [project.tone_rows(1)[0] | {"history": history, "tools": "pliers"}])
    (item,) = otoscope.load_suite("suite.jsonl")
    assert not item.history and item.tags == {"tools": "pliers"} | (
        {"history": history} if str(history) == history else {}
    )


def test_a_dialogue_is_written_and_exported_as_it_was_read(project, rows):
    rows[0]["history"][:0] = [{"role": "system", "text": "Be brief."}, CALL, RESULT]
    rows[1]["history"][0] |= {"transcript": [{"words": "Note: see a.txt"}], "asr_transcript": "note see a text"}
    items = otoscope.load_suite(project.write("suite.jsonl", rows)).items
    write_suite(project.folder / "copy.jsonl", items)
    assert otoscope.load_suite("copy.jsonl").items == items

    first = run("audio")
    assert project.otoscope("report", "out", "--export", "jsonl,chat").status == 0
    shutil.move("out/export", "moved")
    for path in project.folder.glob("*.wav"):
        path.unlink()
    again = otoscope.run("moved/suite.jsonl", NAME, conditions="audio", out="again", progress=False)
    assert again.summary["signature"] == first.summary["signature"]
    chat = project.rows("moved", "chat.jsonl")[1]
    assert [message["role"] for message in chat["messages"]] == ["user", "assistant"] * 3
    assert chat["messages"][-1]["tool_calls"][0]["function"] == rows[1]["calls"][0]
    assert len({message["content"][0]["audio"] for message in chat["messages"][::2]}) == 3


def test_runs_whose_earlier_turns_differ_are_not_compared_as_one_item(project, rows):
    run("oracle")
    rows[0]["history"][1]["text"] = "Which zip code?"
    project.write("suite.jsonl", rows)
    run("oracle", out="edited")
    done = project.otoscope("compare", "out", "edited", "--on", "oracle")
    assert "d0" in done.out + done.err


@pytest.mark.parametrize("command", [("seal", "--out", "sealed"), ("screen",)])
def test_what_cannot_take_dialogues_refuses_them_by_name(project, rows, monkeypatch, command):
    monkeypatch.setenv("OTOSCOPE_PASSPHRASE", "correct horse battery staple")
    done = project.otoscope("build", command[0], "suite.jsonl", *command[1:])
    assert done.status == 2 and "suite.jsonl:1" in done.err and "does not take dialogues or tool calls" in done.err
