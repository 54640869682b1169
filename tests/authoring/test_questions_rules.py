"""The questions that rules write, against a checker that knows only their English and the transcripts."""

import json
import os
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

import pytest
from support.project import Project
from support.sound import tone, write_wav

from otoscope.authoring.annotate.annotation import Annotation, Segment
from otoscope.authoring.questions.conversation import Conversation
from otoscope.core.span import Span
from otoscope.review.state.drafts import Drafts
from otoscope.suites.review_drafts import task_key

TIME = r"from ([\d.]+) s to ([\d.]+) s"
ORDINALS = ["first", "second", "third", "fourth", "fifth"]
SCHEMES = {"no_index", "time_index", "transcript_index", "speaker_index", "complex_index"}


def words(text):
    return re.findall(r"[a-z0-9]+(?:'[a-z0-9]+)*", re.sub(r"\[.*?\]|<.*?>", " ", text.lower()))


def has(text, quotation):
    return f" {' '.join(words(quotation))} " in f" {' '.join(words(text))} "


class Checker:
    def __init__(self, row, folder):
        self.row = row
        self.everything = json.loads((folder / row["audio"]).with_suffix(".seglst.json").read_bytes())
        self.turns = sorted((t for t in self.everything if words(t["words"])), key=lambda t: t["start_time"])
        self.order = list(dict.fromkeys(turn["speaker"] for turn in self.turns))
        self.clips = {clip["label"].lower(): (clip["start"], clip["end"]) for clip in row.get("clips", ())}

    def during(self, start, end, turns=None):
        return [t for t in turns or self.turns if t["start_time"] < float(end) and t["end_time"] > float(start)]

    def saying(self, quotation):
        (turn,) = [turn for turn in self.turns if has(turn["words"], quotation)]
        assert not turn.get("cut_at_clip_end")
        return turn

    def turn(self, phrase):
        """The one turn that all the cues of a phrase point at."""
        found = [self.saying(quotation) for quotation in re.findall(r'"(.*?)"', phrase)]
        rest = re.sub(r'".*?"', "", phrase).lower()
        for span in [*re.findall(TIME, rest), *(span for label, span in self.clips.items() if label in rest)]:
            assert len({turn["speaker"] for turn in self.during(*span, self.everything)}) == 1
            found += self.during(*span)
        for ordinal in re.findall(r"(\w+) person to speak", rest):
            found.append(next(t for t in self.turns if t["speaker"] == self.order[ORDINALS.index(ordinal)]))
        assert found and all(turn is found[0] for turn in found), phrase
        return found[0]

    def who(self, phrase):
        return self.turn(phrase)["speaker"]

    def count(self, question):
        start, end = next(iter(self.clips.values()), (0, 1e9))
        if match := re.search(TIME, question):
            start, end = match.groups()
        question = question.replace("speaker begins", "person to speak")
        if match := re.search(r"[Ff]rom (the .*?)(?: until ([\d.]+) s\?| to (the words .*), both)", question):
            start, end = self.turn(match[1])["start_time"], match[2] or self.turn(match[3])["end_time"]
        return len({turn["speaker"] for turn in self.during(start, end)})

    def kind(self, option):
        question, task = self.row["question"], self.row["tags"]["task"]
        if option == "It cannot be determined":
            return "unknown"
        if task == "SC":
            count = self.count(question)
            return "correct" if int(option) == count else "hallucination" if int(option) > count else "wrong_speaker"
        if task == "SV":
            one, other = question.split(" the same person as ")
            return "correct" if (self.who(one) == self.who(other)) == (option == "Yes") else "wrong_speaker"
        if task == "RSR" and option.startswith('"') and not has(" ".join(turn["words"] for turn in self.turns), option):
            return "hallucination"
        if task in ("SR", "RSR"):
            assert self.turn(question) is not self.turn(option) or "person to speak" in question + option
            return "correct" if self.who(question) == self.who(option) else "wrong_speaker"
        turn = self.turn(question)
        names = {"GI": ["gender"], "AI": ["accent"], "RII": ["role"], "ER": ["emotion"], "DAR": ["dialogue_act"]}
        label = lambda t: ", ".join(t[name] for name in names.get(task, ["gender", "accent"]))  # noqa: E731
        others = {label(other) for other in self.turns if other["speaker"] != turn["speaker"]}
        option = option.lower()
        return "correct" if option == label(turn) else "wrong_speaker" if option in others else "hallucination"


def assert_proved(rows, folder):
    for row in rows:
        checker = Checker(row, folder)
        assert [checker.kind(option) for option in row["options"]] == row["option_kinds"], row
        assert row["option_kinds"].count("correct") == row["option_kinds"].count("unknown") == 1
        assert row["options"][row["option_kinds"].index("correct")] == row["answer"]
        assert all(checker.during(*span) for span in row["evidence"]["audio"])


def answerable(row):
    return [option for option, kind in zip(row["options"], row["option_kinds"], strict=True) if kind != "unknown"]


def guessers(rows):
    """Each gives an option a score; the first of the highest, or of the lowest, is picked."""
    right = Counter(row["answer"] for row in rows)

    def number(text):
        return float(next(iter(re.findall(r"\d+(?:\.\d+)?", text)), 0))

    def overlap(option, text):
        return len(set(words(option)) & set(words(text)))

    def middle(option, row, key):
        return sorted(answerable(row), key=key).index(option) == 1

    return {
        **{f"letter {at}": lambda o, r, at=at: r["options"].index(o) == at for at in range(4)},
        "position": lambda o, r: r["options"].index(o),
        "characters": lambda o, r: len(o),
        "words": lambda o, r: len(o.split()),
        "overlap": lambda o, r: overlap(o, r["question"]),
        "jaccard": lambda o, r: overlap(o, r["question"]) / len({*words(o), *words(r["question"])}),
        "likeness": lambda o, r: sum(overlap(o, other) for other in answerable(r) if other != o),
        "most often right": lambda o, r: right[o],
        "yes": lambda o, r: o == "Yes",
        "alphabet": lambda o, r: o,
        "number": lambda o, r: number(o),
        "middle number": lambda o, r: middle(o, r, number),
        "middle length": lambda o, r: middle(o, r, len),
    }


def gains(rows):
    chance = sum(1 / len(answerable(row)) for row in rows)
    return {
        (name, pick.__name__): (
            sum(pick(answerable(row), key=lambda o: score(o, row)) == row["answer"] for row in rows) - chance
        )
        / len(rows)
        for name, score in guessers(rows).items()
        for pick in (max, min)
    }


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("real"))
    suite, folders = project.folder / "suite.jsonl", [shared / "data/meetings", shared / "data/bank-calls"]
    with patch.dict(os.environ, OTOSCOPE_CACHE=str(project.folder / "cache")):
        assert project.otoscope("build", "questions", *folders, "--out", suite).status == 0
        project.checked = project.otoscope("check", suite)
    project.items = project.rows(".", "suite.jsonl")
    return project


def test_real_recordings_give_hundreds_of_items_that_pass_the_check(real):
    sizes = Counter(row["audio"] for row in real.items if "bank-calls" in row["audio"])
    assert len(sizes) == 12 and 20 <= min(sizes.values()) <= max(sizes.values()) <= 24
    assert real.checked.status == 0 and "0 problems, 0 warnings" in real.checked.out
    for task in ("SV", "SR", "RSR"):
        assert {row["tags"].get("scheme") for row in real.items if row["tags"]["task"] == task} >= SCHEMES
    assert {(row["tags"]["made_by"], row["tags"]["review"], row["tags"]["annotations"]) for row in real.items} == {
        ("rules", "unreviewed", "given")
    }


def test_the_transcripts_prove_every_answer_and_every_kind_of_error(real):
    assert_proved(real.items, real.folder)


@pytest.mark.parametrize("task", [None, "SC", "SV", "SR", "RSR"])
def test_guessing_without_the_recording_stays_within_ten_points_of_chance(real, task):
    found = gains([row for row in real.items if task in (None, row["tags"]["task"])])
    assert {name: gain for name, gain in found.items() if abs(gain) > 0.1} == {}


def assert_twins(rows):
    """Whatever is answered to one wording, it is right on one in so many as there are options."""
    alike = defaultdict(list)
    for row in rows:
        alike[row["question"], *row["options"]].append(row)
    for twins in alike.values():
        times = len(twins) // len(options := answerable(twins[0]))
        assert Counter(row["answer"] for row in twins) == dict.fromkeys(options, times), twins


def test_every_item_has_twins_that_read_alike_and_have_the_other_answers(real):
    assert_twins(real.items)
    assert sum("clips" not in row for row in real.items) > len(real.items) / 5
    assert any(row["tags"]["task"] == "RSR" and "hallucination" in row["option_kinds"] for row in real.items)


def test_no_question_holds_a_speakers_id_or_a_strangers_name(real):
    for row in real.items:
        checker, shown = Checker(row, real.folder), " ".join([row["question"], *row["options"]])
        said = " ".join(turn["words"] for turn in checker.turns)
        for name in [*checker.order, *re.findall(r"name is (\w+)", shown)]:
            assert has(said, name) or not has(shown, name)


def test_a_pair_is_one_fact_under_different_schemes(real):
    pairs = defaultdict(list)
    for row in real.items:
        pairs[row.get("pair") or row["id"]].append(row)
    assert any(len(rows) > 1 for rows in pairs.values())
    for rows in pairs.values():
        assert len({row["tags"].get("scheme") for row in rows}) == len(rows)
        assert len({(row["audio"], row["tags"]["task"]) for row in rows}) == 1


def sentence(draw):
    return " ".join("".join(draw.choices("bcdfgklnprstvz", k=5)) for _ in range(draw.randint(4, 8)))


def write_talk(project, name, turns):
    folder = project.folder / "calls"
    folder.mkdir(exist_ok=True)
    write_wav(folder / f"{name}.wav", tone(300, max(turn["end_time"] for turn in turns) + 1))
    (folder / f"{name}.seglst.json").write_text(json.dumps(turns))


def turn(speaker, start, end, text, **more):
    return {"speaker": speaker, "start_time": start, "end_time": end, "words": text, **more}


def talk(seed, speakers=("spk_a", "spk_b", "spk_c"), count=12):
    draw = random.Random(seed)
    return [turn(draw.choice(speakers), 3 * at + 0.5, 3 * at + 2.75, sentence(draw)) for at in range(count)]


def build(project, *more, out="suite.jsonl"):
    project.done = project.otoscope("build", "questions", "calls", "--out", out, *more)
    return project.rows(".", out) if (project.folder / out).exists() else []


@pytest.mark.parametrize("seed", range(4))
def test_answers_hold_amid_overlap_murmurs_repeats_and_cut_turns(project, seed):
    draw = random.Random(seed)
    for name in "abc":
        turns, time, ends = [], 0.0, defaultdict(float)
        for _ in range(25):
            speaker = draw.choice(["spk_a", "spk_b", "spk_c", "spk_d"])
            time = round(max(time + draw.uniform(0, 4), ends[speaker] + 0.1), 2)
            ends[speaker] = round(time + draw.uniform(0.3, 3), 2)
            text = draw.choice([*(sentence(draw) for _ in range(8)), "Mm-hmm.", "[noise]", "", "we all say this too"])
            turns.append(turn(speaker, time, ends[speaker], text))
        turns[-1]["cut_at_clip_end"] = True
        write_talk(project, name, turns)
    rows = build(project, "--unbalanced", "--seed", seed)
    assert len(rows) > 50
    assert_proved(rows, project.folder)
    if seed == 0:
        assert_twins(rows := build(project, "--per-recording", 7))
        assert set(Counter(row["audio"] for row in rows).values()) <= {6, 7}


def test_one_call_in_which_a_speaker_has_a_single_usable_turn_gives_twenty_items(project):
    draw = random.Random(0)
    turns = [turn(speaker, 4 * at, 4 * at + 3, sentence(draw)) for at, speaker in enumerate("xyxx")]
    write_talk(project, "a", [*turns, turn("x", 5.6, 5.7, "[noise]"), turn("y", 16, 16.4, "bye")])
    rows = build(project)
    assert len(rows) >= 20
    assert_proved(rows, project.folder), assert_twins(rows)


def test_a_model_that_takes_one_clip_gets_twins_across_recordings(project):
    for seed in range(3):
        turns = talk(seed, ("x", "y"))
        write_talk(project, f"t{seed}", [each | {"start_time": each["start_time"] - 0.5} for each in turns])
    rows = build(project, "--no-clips")
    assert {row["tags"]["task"] for row in rows} == {"SC", "SV"} and not any("clips" in row for row in rows)
    assert_proved(rows, project.folder), assert_twins(rows)


def test_turns_that_either_party_could_say_are_asked_about_first(project):
    draw = random.Random(0)
    stock = {0: "thanks for ringing the helpline today", 1: "my parcel has not arrived yet"}
    for name in "abcd":
        turns = [turn("xy"[at % 2], 3 * at, 3 * at + 2.5, stock.get(at) or sentence(draw)) for at in range(16)]
        write_talk(project, name, turns)
    rows = build(project, "--tasks", "SV", "--per-recording", 10)
    rows = [row for row in rows if "clips" in row]
    assert len(rows) >= 16 and not any(start < 6 for row in rows for start in (c["start"] for c in row["clips"]))
    assert not any(phrase in row["question"] for row in rows for phrase in stock.values())


def test_order_is_not_used_when_a_murmur_comes_first(project):
    turns = [turn("spk_b", 0, 0.4, "Mm-hmm."), turn("spk_a", 1, 3, "so where shall we begin today")]
    write_talk(
        project,
        "a",
        turns
        + [
            each | {"start_time": each["start_time"] + 4, "end_time": each["end_time"] + 4}
            for each in talk(0, ("spk_a", "spk_b"))
        ],
    )
    assert {row["tags"].get("scheme") for row in build(project)} - {None} == SCHEMES - {"speaker_index"}


def labelled(project):
    people = {
        "spk_a": {"gender": "female", "accent": "irish", "role": "doctor", "name": "Orla Byrne"},
        "spk_b": {"gender": "male", "accent": "indian", "role": "patient"},
        "spk_c": {"gender": "male", "accent": "welsh", "role": "nurse"},
    }
    for seed in range(3):
        draw = random.Random(seed)
        turns = [
            each
            | people[each["speaker"]]
            | {"emotion": draw.choice(["sad", "angry", "happy"]), "dialogue_act": draw.choice(["request", "answer"])}
            for each in talk(seed)
        ]
        write_talk(project, f"t{seed}", turns)


def test_whatever_is_labelled_is_asked_about(project):
    labelled(project)
    rows = build(project, "--per-recording", 100)
    assert_twins([row for row in rows if row["tags"]["task"] in ("RII", "DAR")])
    assert {row["tags"]["task"] for row in rows} == {"SC", "SV", "SR", "RSR", "GI", "AI", "SP", "RII", "ER", "DAR"}
    assert_proved(rows, project.folder)
    assert {
        (r["tags"]["tier"], r["tags"]["capability"], r["text_sufficient"]) for r in rows if r["tags"]["task"] == "ER"
    } == {("1", "SAR", False)}
    assert len(set(Counter(row["answer"] for row in rows if row["tags"]["task"] == "GI").values())) == 1
    assert "Orla" not in json.dumps([[row["question"], row["options"]] for row in rows])


def test_ages_are_asked_in_groups_and_a_speaker_with_two_genders_is_not_asked(project):
    ages = {"spk_a": 34, "spk_b": 35, "spk_c": 70}
    turns = [each | {"age": ages[each["speaker"]], "gender": "fm"[at % 2]} for at, each in enumerate(talk(1, count=30))]
    write_talk(project, "a", turns)
    assert {row["answer"] for row in build(project, "--tasks", "AR,GI")} == {"18 to 39", "60 or over"}
    assert "labelled differently" in project.done.out


@pytest.mark.parametrize(
    ("task", "labels"),
    [
        ("AR", [{"age": 25}, {"age": "young adult"}, {"age": 70}]),
        ("RII", [{"role": "agent"}, {"role": "bank agent"}, {"role": "customer"}]),
        ("SP", [{"gender": "m", "age": 25}, {"gender": "m", "accent": "Irish"}, {"gender": "f", "age": 70}]),
    ],
)
def test_two_labels_that_can_both_be_true_are_never_options_of_one_question(project, task, labels):
    own = dict(zip(("spk_a", "spk_b", "spk_c"), labels, strict=True))
    write_talk(project, "a", [each | own[each["speaker"]] for each in talk(1, count=30)])
    rows = build(project, "--tasks", task, "--unbalanced")
    alike = [{"18 to 39", "Young adult"}, {"Agent", "Bank agent"}, {"Male, 18 to 39", "Male, irish"}]
    assert rows and not any(pair <= set(row["options"]) for row in rows for pair in alike)


def test_chinese_recordings_get_chinese_questions_and_both_languages_can_be_asked_for(project):
    lines = [
        *("我想把下周的会议改到星期三", "请问您的订单号码是多少", "昨天寄出的包裹还没有到"),
        *("仓库那边说今晚可以发货", "那就麻烦你再催一催他们", "运费我们这边会全部承担"),
    ]
    write_talk(project, "a", [turn("甲乙"[at % 2], 3 * at, 3 * at + 2.5, text) for at, text in enumerate(lines)])
    rows = build(project, "--tasks", "SR", "--unbalanced")
    assert "声音样本中的话是谁说的？" in {row["question"] for row in rows}
    assert {row["language"] for row in rows} == {"zh"} and all("无法判断" in row["options"] for row in rows)
    ordered = {row["question"]: row["answer"] for row in rows if row["tags"]["scheme"] == "speaker_index"}
    assert ordered["“仓库那边说今晚可以发货”是谁说的？"] == "第二个开口的人"
    assert Counter(row["language"] for row in build(project, "--tasks", "SR", "--language", "en,zh")) == {
        "en": 24,
        "zh": 24,
    }


def test_a_seed_gives_the_same_suite_again_and_nothing_is_written_beside_the_recordings(project):
    for seed in range(2):
        write_talk(project, f"t{seed}", talk(seed, count=7))
    before = sorted((project.folder / "calls").iterdir())
    first = build(project)
    assert build(project) == first and f"{len(first)} items\nNext: otoscope review" in project.done.out
    assert build(project, "--seed", 1) != first
    other = project.start(
        "build", "questions", "calls", "--out", "suite.jsonl", env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    other.communicate()
    assert project.rows(".", "suite.jsonl") == first
    assert sorted((project.folder / "calls").iterdir()) == before


def test_running_again_keeps_what_a_person_edited_reviewed_added_or_deleted(project):
    write_talk(project, "a", talk(0))
    edited, reviewed, deleted, *rest = build(project)
    edited["question"], reviewed["tags"]["review"] = "Reworded?", "accepted"
    added = {"audio": "calls/a.wav", "question": "Mine?", "answer": "yes", "notes": {"by": "me"}}
    project.write("suite.jsonl", [edited, reviewed, *rest, added])
    for seed in (0, 1, 0):
        rows = build(project, "--seed", seed)
        assert all(rows.count(row) == 1 for row in (edited, reviewed, added))
        assert deleted["id"] not in {row.get("id") for row in rows}
    assert "3 kept as edited or reviewed; 1 deleted earlier" in project.done.out
    assert project.otoscope("check", "suite.jsonl").status == 0


def test_running_again_leaves_a_persons_row_as_it_was_typed(project):
    write_talk(project, "a", talk(0))
    build(project, "--tasks", "SR")
    suite, added = project.folder / "suite.jsonl", '{"audio":"calls/a.wav", "question":"Which version?", "answer":3.10}'
    suite.write_text(f"{suite.read_text()}{added}\n")
    build(project, "--tasks", "SR")
    assert added in suite.read_text().splitlines()


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        (
            "a.json",
            json.dumps(
                {
                    "segments": [
                        {"start": t["start_time"], "end": t["end_time"], "speaker": t["speaker"], "text": t["words"]}
                        for t in talk(0)
                    ]
                }
            ),
            [],
        ),
        ("a.asr.json", json.dumps(talk(0)), []),
        ("a.seglst.json", json.dumps([each | {"words_by": "whisper:x"} for each in talk(0)]), []),
        ("a.seglst.json", json.dumps(talk(0)), ["--machine-made"]),
    ],
    ids=["whisper's format", "its name", "a copy of annotate's", "the flag"],
)
def test_a_machine_transcript_is_never_the_oracle(project, name, content, flags):
    write_talk(project, "a", talk(0))
    (project.folder / "calls/a.seglst.json").unlink()
    (project.folder / "calls" / name).write_text(content)
    rows = build(project, *flags)
    assert rows and all("asr_transcript" in row and "transcript" not in row for row in rows)
    assert {(row["tags"]["annotations"], row["tags"]["labels"]) for row in rows} == {("machine", "model-labelled")}


def test_a_recording_without_a_transcript_is_named_and_the_rest_are_used(project):
    write_talk(project, "a", talk(0))
    write_wav(project.folder / "calls/b.wav", tone(300))
    assert build(project) and project.done.status == 1
    assert "b.wav is left out: it has no timed transcript" in project.done.err


def test_every_bad_transcript_is_named_and_nothing_is_written(project):
    write_talk(project, "a", [*talk(0), turn("spk_a", 9, 2, "backwards")])
    write_talk(project, "b", talk(1))
    (project.folder / "calls/b.seglst.json").write_text(json.dumps([turn("spk_a", 1500, 4200, "in milliseconds")]))
    assert build(project) == [] and project.done.status == 2
    assert "a.seglst.json: entry 13: ends before it starts" in project.done.err
    assert "b.seglst.json: a turn begins at 1500 s" in project.done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["calls", "--out", "suite.csv"], "must be a .jsonl file"),
        (["calls", "--out", "notes.jsonl"], "notes.jsonl:1: is not a JSON object"),
        (["nowhere", "--out", "s.jsonl"], "nowhere is not a folder"),
        (["calls", "--out", "s.jsonl", "--tasks", "RSRR"], "did you mean RSR?"),
        (["calls", "--out", "s.jsonl", "--tasks", "SVS"], "name a model with --model"),
        (["calls", "--out", "s.jsonl", "--language", "de"], "choose from en and zh"),
    ],
)
def test_bad_usage_says_what_to_do(project, arguments, message):
    write_talk(project, "a", talk(0))
    (project.folder / "notes.jsonl").write_text("my notes\n")
    done = project.otoscope("build", "questions", *arguments)
    assert done.status == 2 and message in done.err


def without(rows, name):
    """Those of which no twin can lie in that recording."""
    reads = lambda row: (row["question"], *row["options"])  # noqa: E731
    near = {reads(row) for row in rows if row["cluster"] == name}
    return [row for row in rows if reads(row) not in near]


def test_correcting_one_transcript_leaves_the_rest_and_the_twins_of_what_was_worked_on(project):
    for seed in range(4):
        write_talk(project, f"t{seed}", talk(seed, ("x", "y"), count=9))
    first = build(project, "--per-recording", 12)
    assert build(project, "--per-recording", 12) == first
    write_talk(project, "t0", talk(7, ("y", "x"), count=9))
    second = build(project, "--per-recording", 12)
    lasting = [row | {"pair": None} for row in without(first, "t0")]
    now = {row["id"]: row | {"pair": None} for row in second}
    assert len(lasting) > 12 and [now.get(row["id"]) for row in lasting] == lasting
    assert_proved(second, project.folder), assert_twins(second)

    by_task = {row["tags"]["task"]: row for row in second if row["cluster"] == "t1" and "clips" in row}
    reviewed, drafted = by_task["SR"], by_task["RSR"]
    reviewed["tags"]["review"] = "accepted"
    project.write("suite.jsonl", second)
    drafts, key = Drafts(project.folder / "suite.review/drafts.jsonl", "ann"), task_key("suite", "item", drafted["id"])
    drafts.put(key, 0, {"note": "half done"})
    later = [each | {"start_time": each["start_time"] + 0.2} for each in talk(8, ("x", "y"), count=9)]
    write_talk(project, "t1", later)
    for seed in (0, 1):
        rows = build(project, "--per-recording", 12, "--seed", seed)
        assert (
            reviewed in rows and drafted in rows and "2 kept as edited or reviewed; 2 kept as their" in project.done.out
        )
        assert_twins(rows)
    drafts.discard(key, None)
    rows = build(project, "--per-recording", 12)
    assert drafted not in rows and reviewed in rows
    assert_twins(rows)


@pytest.mark.parametrize(("speakers_by", "start"), [(None, 2.2), ("a diariser", 2.5)])
def test_a_sample_keeps_further_from_a_change_of_speaker_that_a_machine_placed(speakers_by, start):
    turns = Segment(Span(0, 2), "you as well", "a"), Segment(Span(2.2, 6), "bye okay bye bye", "b")
    files = dict.fromkeys(("recording", "source"), Path("a.wav"))
    annotation = Annotation(name="a", span=Span(0, 6), segments=turns, speakers_by=speakers_by, **files)
    assert Conversation(annotation, "a").lines[1].sample == Span(start, 6)
