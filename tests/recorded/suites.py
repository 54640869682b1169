"""Suites that are the same on every machine, with what the stand-in model says to each question.

A row's `says` holds its replies where they are not the right answer: from intact sound (`audio`), from changed sound
(`spoilt`), from a transcript with speakers (`oracle`), without them (`plain`) or from a recogniser (`asr`), from the
picture alone (`video`), and from nothing (`blind`).
"""

import shutil
import wave
from pathlib import Path

import numpy as np


def turns(*said):
    return [{"start": start, "end": end, "speaker": who, "text": text} for start, end, who, text in said]


BUDGET = turns((0, 1.5, "Ann", "The budget is 5000, no, make that 3000."), (2, 4, "Bo", "Fine, I will tell Maria."))
VISIT = turns((0, 2, "甲", "小王明天下午五点到。"), (2, 4, "乙", "好的，我告诉老李。"))
DOOR = turns((0, 2, "Cy", "The door is green and the code is 4821."), (2.5, 4, "Di", "Oh, great. Just great."))
TOUR = turns((1, 5, "Ed", "The tower has 217 steps."), (121, 124, "Ed", "We close at 9:30."))
HEARD = {
    200: "um the budget is 5000 no make that 2000 fine I will tell Maria",
    250: "嗯小黄明天下午五点到好的我告诉老李",
    320: "um the door is green and the code is 4821",
    400: "um oh grate just great",
    500: "um the tower has 217 steps",
}
"""What the stand-in recogniser makes of each pitch."""
KINDS = ["wrong_speaker", "correct", "hallucination", "unknown"]


def row(name, audio, transcript, dimension, question, answer, says=(), tags=(), **fields):
    fields |= {"tags": {"dimension": dimension, **dict(tags)}, "says": dict(says)}
    return {"id": name, "audio": audio, "question": question, "answer": answer, "transcript": transcript, **fields}


def on(audio, transcript):
    return lambda name, *more, **fields: row(name, audio, transcript, *more, **fields)


budget, visit, door = on("budget.wav", BUDGET), on("visit.wav", VISIT), on("door.wav", DOOR)
CALLS = [
    budget(
        "budget",
        "language_reference",
        "What is the budget?",
        "3000",
        {"audio": "5000", "asr": "2000", "spoilt": "7400"},
        aliases=["three grand"],
        decoys=[{"text": "5000", "kind": "superseded"}],
        evidence={"audio": [[0.5, 1.5]]},
        dimension_weight=2,
    ),
    budget(
        "teller",
        "language_reference",
        "Who will be told by the second speaker?",
        "B",
        {"plain": "Ann", "asr": "Cannot tell", "spoilt": "Tom", "blind": "Ann"},
        {"tier": "1", "scheme": "speaker_index"},
        options=["Ann", "Maria", "Tom", "Cannot tell"],
        option_kinds=KINDS,
        pair="told",
        evidence={"audio": [[2, 4]]},
    ),
    budget(
        "teller-time",
        "language_reference",
        "Who is named at 00:03?",
        "Maria",
        {"audio": "Ann", "oracle": "Tom", "spoilt": "Ann", "blind": "Maria"},
        {"tier": "1", "scheme": "time_index"},
        options=["Ann", "Maria", "Tom", "Cannot tell"],
        option_kinds=KINDS,
        pair="told",
    ),
    visit(
        "visitor",
        "logical_reasoning",
        "谁明天到？",
        "小王",
        {"audio": "老李", "asr": "小黄", "oracle": "那位同事", "blind": "不知道"},
        evidence={"audio": [[0, 1]]},
    ),
    visit(
        "hour",
        "knowledge",
        "客人几点到？",
        "B",
        {"oracle": "上午九点", "asr": "A 或 B", "spoilt": "晚上八点", "blind": "无法判断"},
        {"tier": "2", "scheme": "no_index"},
        options=["上午九点", "下午五点", "晚上八点", "无法判断"],
        option_kinds=KINDS,
        clips=[{"label": "样本一", "start": 0, "end": 1}],
    ),
    door(
        "tone",
        "pragmatic_reasoning",
        "Is the listener pleased?",
        "no",
        {"audio": "Yes.", "oracle": "Yes.", "asr": "<cut short>", "plain": "<thinks>"},
        decoys=[{"text": "yes", "kind": "literal"}],
        text_sufficient=False,
        cluster="house",
    ),
    door(
        "colour",
        "acoustic_perception",
        "Which colour is the door?",
        "green",
        {"blind": "It is green."},
        asr_transcript="um the drawer is green",
        evidence={"audio": [[0, 1], [1.5, 2]]},
        cluster="house",
    ),
    door(
        "code",
        "acoustic_perception",
        "What is the code?",
        "4821",
        {"audio": "This recording is a talk between two people about a house.", "asr": "4812", "spoilt": "9035"},
        evidence={"audio": [[1, 2]]},
        language="en",
        cluster="house",
    ),
    door(
        "voices",
        "acoustic_perception",
        "Are these one voice?",
        "Different",
        {"audio": "<refuses>", "blind": "<fails>"},
        options=["The same", "Different"],
        clips=[{"label": "First", "start": 0, "end": 1}, {"label": "Second", "start": 3, "end": 4}],
        clips_only=True,
    ),
    row("bell", "visit.wav", None, "knowledge", "What rings?", "a bell", {"audio": "a chime"}, condition="audio"),
]
tour = on("tour.wav", TOUR)
LONG = [
    tour("steps", "long_memory", "How many steps are there?", "217", evidence={"audio": [[1, 5]]}),
    tour("closing", "long_memory", "When does it close?", "9:30", {"notes": "<cut short>"}),
    CALLS[3],
]


def film(name, question, level, says, **evidence):
    options = ["A lamp", "A flash", "A bird", "A car"]
    tags = {"level": level, "capability": "grounding"}
    fields = {"question": question, "options": options, "answer": "B", "evidence": evidence, "tags": tags}
    return {"id": name, "video": "film.mkv", "transcript": BUDGET, **fields, "says": says}


FILMS = [
    film("seen", "What is seen with the beep?", "1", {"video": "A lamp"}, audio=[[1, 2]], video=[[1, 3]]),
    film("看见", "画面里有什么？", "2", {"audio": "A bird", "spoilt": "A car"}, video=[[0, 2]]),
    film("loose", "What comes last?", "2", {"audio": "B, at 00:01-00:09 or 00:03-00:02"}, audio=[[2, 4]]),
    film("lost", "What comes first?", "1", {"audio": "<fails>", "blind": "A flash"}, audio=[[0, 1]], video=[[0, 1]]),
]
ROWS = [*CALLS, *LONG, *FILMS]


def square(hertz, seconds):
    """In whole numbers, so that no machine rounds it differently."""
    return np.where(np.arange(seconds * 16000) * hertz * 2 // 16000 % 2, -4000, 4000)


def write_sound(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, 16000, 0, "NONE", ""))
        file.writeframes(np.stack(channels, axis=1).astype("<i2").tobytes())


def write_suite(project, rows):
    """`film.mkv` is four shades of grey, a second each, with `square(200, 4)` as its lossless sound.

    A video's key holds a hash of its frames as the encoder wrote them, so the cache is given those of `prepared/`.
    """
    silence = np.zeros(2 * 16000, int)
    sounds = {
        "budget.wav": lambda: [square(200, 4)],
        "visit.wav": lambda: [square(250, 4)],
        "door.wav": lambda: [np.append(square(320, 3), silence[:16000]), np.append(silence, square(400, 3))[16000:]],
        "talk.wav": lambda: [square(200, 24)],
        "tour.wav": lambda: [square(500, 125)],
    }
    for name in {each.get("audio") for each in rows} & sounds.keys():
        write_sound(project.folder / name, *sounds[name]())
    if any("video" in each for each in rows):
        shutil.copy(Path(__file__).with_name("film.mkv"), project.folder)
        shelf = project.folder / "cache/otoscope-v1/media"
        shutil.copytree(Path(__file__).with_name("prepared"), shelf, dirs_exist_ok=True)
    project.write("suite.jsonl", [{name: each[name] for name in each if name != "says"} for each in rows])
