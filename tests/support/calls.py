"""Five calls of noise in place of speech, which the scripted listeners know by their samples."""

import json

import numpy as np
from listeners import Knowledge

from support.sound import write_wav

NAMES = ["alma", "boris", "cleo", "dario", "edith", "farid", "greta", "hugo", "ines", "jonas"]
DIGITS = ["one", "two", "three", "four", "five"]


def call(number):
    """Each turn with its start, and the questions with the turn that answers each."""
    agent, caller = NAMES[2 * number : 2 * number + 2]
    turns = [
        (1, "agent", f"good morning this is {agent} at branch {agent[::-1]}"),
        (5, "caller", f"hello my name is {caller}"),
        (9, "agent", f"how can i help you today {'sir ' * number}"),
        (13, "caller", f"the code of {caller[::-1]} is {DIGITS[number]} {DIGITS[number - 1]} nine"),
        (22, "agent", f"please hold the line {'there ' * number}"),
        (26, "caller", f"i want to move to {caller}ville"),
    ]
    code = f"{number + 1}{(number - 1) % 5 + 1}9"
    questions = [
        (0, {"question": "Who is the agent?", "answer": agent, "decoys": [{"text": caller, "kind": "wrong_speaker"}]}),
        (1, {"question": "Is the caller polite?", "answer": "yes", "tags": {"dimension": "logical_reasoning"}}),
        (3, {"question": "What is the code?", "answer": code}),
        (5, {"question": "What is the town's name?", "answer": f"{caller}ville"}),
    ]
    return turns, questions


def write_calls(folder):
    rows = []
    for number in range(5):
        turns, questions = call(number)
        sound = np.zeros(30 * 16000, np.float32)
        for start, _, _ in turns:
            sound[start * 16000 : (start + 2) * 16000] = np.random.default_rng([number, start]).uniform(
                -0.3, 0.3, 32000
            )
        write_wav(folder / f"{number}.wav", sound)
        said = [{"speaker": who, "start_time": at, "end_time": at + 2, "words": text} for at, who, text in turns]
        (folder / f"{number}.json").write_text(json.dumps(said))
        for turn, row in questions:
            evidence = {"audio": [[turns[turn][0], turns[turn][0] + 2]]}
            files = {"audio": f"{number}.wav", "transcript": f"{number}.json"}
            rows.append(row | files | {"id": f"{number}-{turn}", "evidence": evidence})
    for name, without in {"suite": (), "no-times": ("evidence",), "bare": ("evidence", "transcript")}.items():
        lines = (json.dumps({key: row[key] for key in row if key not in without}) + "\n" for row in rows)
        (folder / f"{name}.jsonl").write_text("".join(lines))
    return Knowledge(folder / "suite.jsonl")
