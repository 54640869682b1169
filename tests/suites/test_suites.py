"""Reading and checking suites."""

import json

import pytest
from support.sound import tone, write_wav

import otoscope
from otoscope.core.span import Span
from otoscope.core.target import Decoy

ROW = {"audio": "a.wav", "question": "Who?", "answer": "Jack"}


def item(project, **fields):
    return otoscope.load_suite(project.write("suite.jsonl", [ROW | fields]))[0]


def checked(project, *rows):
    write_wav(project.folder / "a.wav", tone(300, 2))
    return project.otoscope("check", project.write("suite.jsonl", rows).name)


def test_json_lines_json_and_csv_give_the_same_items(project):
    row = ROW | {"options": ["Jill", "Jack"], "evidence": {"audio": [[1, 2.5]]}, "text_sufficient": False}
    row |= {"aliases": ["J", "K"], "tags": {"task": "qa", "level": 1}}
    (project.folder / "suite.json").write_text(json.dumps([row], indent=1))
    (project.folder / "suite.csv").write_text(
        "audio_path,Question ,standard_answer,choices,evidence,text_sufficient,aliases,task_type,level\n"
        'a.wav,Who?,Jack,A. Jill|B. Jack,"{""audio"": [[1, ""0:02.5""]]}",FALSE,J|K,qa,1\n'
    )
    project.write("suite.jsonl", [row])
    first, *others = (otoscope.load_suite(f"suite.{kind}").items for kind in ("jsonl", "json", "csv"))
    assert others == [first, first] and first[0].evidence.audio == (Span(1, 2.5),)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_spreadsheets_are_read_as_they_are_saved(project, encoding, delimiter):
    lines = ["我的题目", "", "audio,question,answer", "sub\\a.wav,编号是多少？,007", ",,", ""]
    (project.folder / "suite.csv").write_bytes("\r\n".join(lines).replace(",", delimiter).encode(encoding))
    (found,) = otoscope.load_suite("suite.csv")
    assert (found.question, found.answer, found.language) == ("编号是多少？", "007", "zh")
    assert found.audio == project.folder.resolve() / "sub" / "a.wav"


@pytest.mark.parametrize(
    ("encoding", "question", "answer"),
    [
        ("cp1252", "Who ordered crème brûlée?", "Jörg"),
        ("cp1252", "Onde é a reunião?", "São João"),
        ("mac_roman", "Wie heißt der Anrufer?", "Jürgen Müller"),
        ("cp1250", "Jak nazywa się dzwoniący?", "Michał Wiśniewski"),
        ("cp1251", "Куда едет поезд?", "Новгород"),
        ("cp949", "기차는 어디로 갑니까?", "부산"),
        ("cp932", "電車はどこへ行きますか？", "大阪"),
        ("cp950", "來電者叫什麼名字？", "陳小明"),
        ("utf-16-le", "Who?", "Jack"),
    ],
)
def test_the_encoding_is_detected(project, encoding, question, answer):
    (project.folder / "suite.csv").write_bytes(f"question,answer\n{question},{answer}\n".encode(encoding))
    (found,) = otoscope.load_suite("suite.csv")
    assert (found.question, found.answer) == (question, answer)


def test_a_named_encoding_holds_for_every_file_that_is_not_unicode_and_check_shows_it(project):
    (project.folder / "suite.csv").write_bytes("id,question,answer,transcript\n1,Who?,Jörg,a.txt\n".encode("cp850"))
    (project.folder / "a.txt").write_bytes("für Jörg".encode("cp850"))
    assert otoscope.load_suite("suite.csv", encoding="cp850")[0].transcript.words == "für Jörg"
    assert "suite.csv: read as cp850, as in 'Jörg'" in project.otoscope("check", "suite.csv", "--encoding", "cp850").out
    replies = project.write("replies.jsonl", [{"id": 1, "reply": "Jörg"}])
    assert otoscope.score("suite.csv", replies, out="out", encoding="cp850").results[0]["outcome"] == "correct"
    for name, words in (("ascii", "suite.csv:2: is not ascii"), ("klingon", "no such encoding")):
        with pytest.raises(otoscope.InputError, match=words):
            otoscope.load_suite("suite.csv", encoding=name)


def test_damaged_utf8_is_not_read_as_something_else(project):
    (project.folder / "suite.csv").write_bytes("question,answer\nOù?,Zoë\nWho?,".encode() + b"Ren\xe9")
    with pytest.raises(otoscope.InputError, match=r"suite\.csv:3: is not utf-8"):
        otoscope.load_suite("suite.csv")


@pytest.mark.parametrize(
    ("options", "answer", "texts", "right"),
    [
        (["cat", "dog"], "B", ("cat", "dog"), {1}),
        (["A. cat", "B. dog"], "dog", ("cat", "dog"), {1}),
        (["(A) cat", "(B) dog"], "B. dog", ("cat", "dog"), {1}),
        (["B", "A"], "A", ("B", "A"), {1}),
        (["A. Lincoln", "G. Washington"], "B", ("A. Lincoln", "G. Washington"), {1}),
        (["cat", "dog", "cat"], "A", ("cat", "dog", "cat"), {0, 2}),
        ([1, 2.50], 2.5, ("1", "2.5"), {1}),
        ({"B": "dog", "A": "cat"}, "a", ("cat", "dog"), {0}),
        ("A. cat B. dog", "B", ("cat", "dog"), {1}),
        ("['cat', 'dog']", "Dog", ("cat", "dog"), {1}),
    ],
)
def test_options_and_the_answer_among_them(project, options, answer, texts, right):
    found = item(project, options=options, answer=answer)
    assert (found.options, found.target.right_options) == (texts, right)


def test_options_may_stand_in_lettered_columns(project):
    assert item(project, A="Jill", B="Jack", C="").options == ("Jill", "Jack")


def test_a_derived_id_follows_the_content_and_not_the_position(project):
    alone = item(project).id
    other, same = otoscope.load_suite(project.write("suite.jsonl", [ROW | {"question": "When?"}, ROW]))
    assert same.id == alone != other.id and same.cluster == other.cluster == "a.wav"


def test_decoys_may_be_bare_texts(project):
    assert item(project, decoys=["Jo", {"text": 5, "kind": "superseded"}]).target.decoys == (
        Decoy("Jo"),
        Decoy("5", "superseded"),
    )


def test_a_transcript_is_text_turns_or_a_file(project):
    turns = [{"session_id": s, "speaker": "x", "start_time": "1", "end_time": 2, "words": f"in {s}"} for s in "ab"]
    (project.folder / "both.json").write_text(json.dumps(turns))
    assert item(project, transcript="both.json").transcript.words == "in a"
    assert item(project, transcript="[noise] at 9:30 <unk>").transcript.words == "at 9:30"
    labelled = item(project, transcript="Agent: hello\nCaller: at 9:30").transcript
    assert [(turn.speaker, turn.text) for turn in labelled.turns] == [("Agent", "hello"), ("Caller", "at 9:30")]


def test_check_lists_every_problem_with_its_row(project):
    (project.folder / "junk.wav").write_bytes(b"not sound" * 50)
    faults = {
        "does not exist": {"audio": "absent.wav"},
        "cannot be decoded": {"audio": "junk.wav"},
        "never fetched": {"audio": "https://example.invalid/a.wav"},
        "has no recording": {"audio": None},
        "duplicate id": {"id": "0"},
        "not among the options": {"options": ["rain", "wind"]},
        "2 to 26": {"options": ["Jack"]},
        "1 option_kinds for 2": {"options": ["Jack", "Jo"], "option_kinds": ["correct"]},
        "marks as correct": {"options": ["Jack", "Jo"], "option_kinds": ["unknown", "correct"]},
        "outside the recording": {"evidence": {"audio": [[1, 9]]}},
        "does not end after": {"evidence": {"audio": [[2, 1]]}},
        "answer is missing": {"answer": " "},
        "no such file": {"transcript": "absent.json"},
        "both accepted and a decoy": {"decoys": ["jack"]},
        "no condition 'sound'": {"condition": "sound"},
        "valid boolean": {"text_sufficient": "maybe"},
    }
    done = checked(project, *(ROW | {"id": str(number)} | fields for number, fields in enumerate(faults.values())))
    assert done.status == 1 and f"{len(faults)} problems" in done.out
    for number, words in enumerate(faults, 1):
        assert any(line.startswith(f"suite.jsonl:{number}: ") and words in line for line in done.out.splitlines())


def test_a_broken_line_does_not_hide_the_others(project):
    (project.folder / "suite.jsonl").write_text('{"question": "cut\n\n[1]\n{"question": "Who?"}\n')
    lines = project.otoscope("check", "suite.jsonl").out.splitlines()
    assert [line.split(": ")[0] for line in lines[:3]] == ["suite.jsonl:1", "suite.jsonl:3", "suite.jsonl:4"]


def test_a_row_with_too_many_cells_is_not_guessed_at(project):
    (project.folder / "suite.csv").write_text("question,answer\nHow much?,3,000\n")
    with pytest.raises(otoscope.InputError, match=r"suite\.csv:2: has 3 cells"):
        otoscope.load_suite("suite.csv")


def test_warnings_do_not_fail_the_check(project):
    rows = [ROW | {"id": n, "options": ["Jack", "b", "c", "d"]} for n in range(8)]
    done = checked(project, *rows, ROW | {"options": ["Jack", "b", "b"], "transcipt": "hello"})
    assert done.status == 0
    for words in ("lopsided answer positions: A", "duplicate option 'b'", "meant 'transcript'"):
        assert words in done.out


def test_balanced_answers_draw_no_warning(project):
    rows = [ROW | {"id": n, "options": list("wxyz"), "answer": "ABCD"[n % 4]} for n in range(9)]
    assert "0 problems, 0 warnings" in checked(project, *rows).out


@pytest.mark.parametrize("content", [None, b"", b"a,b\n1,2\n", b"[{]", b"\x89PNG\xff\xfe\xfd\xfc\x81\x8d"])
def test_an_unreadable_file_is_bad_input(project, content):
    if content is not None:
        (project.folder / "suite.txt").write_bytes(content)
    done = project.otoscope("check", "suite.txt")
    assert done.status == 2 and "suite.txt" in done.err


@pytest.mark.parametrize(("name", "items"), [("bank-calls.jsonl", 41), ("tone.jsonl", 36), ("mandarin.csv", 12)])
def test_real_suites_are_sound(project, shared, name, items):
    done = project.otoscope("check", shared / "suites" / name)
    assert done.status == 0 and f"{items} items read, 0 problems" in done.out


@pytest.mark.parametrize(
    "text",
    [
        "Agent: hi\n[noise]\nCaller: so\nAgent: bye",
        "[Agent] hi\n[Caller] so\n[Agent] bye",
        "Agent: hi\nCaller: so\nAgent:\nbye",
    ],
)
def test_speaker_labels_are_never_taken_for_words(project, text):
    turns = item(project, transcript=text).transcript.spoken().turns
    assert [(turn.speaker, turn.text) for turn in turns] == [("Agent", "hi"), ("Caller", "so"), ("Agent", "bye")]


@pytest.mark.parametrize(
    "cell", ["A. Plan A. B. Plan B. C. Neither.", "A. John B. Smith B. Mary C. Al", "A. x B. Vitamin C."]
)
def test_a_cell_whose_letters_could_part_it_in_two_ways_is_refused(project, cell):
    with pytest.raises(otoscope.InputError, match=r"put \| between"):
        item(project, options=cell, answer="B")


def test_an_initial_is_no_options_letter_and_full_width_letters_are(project):
    assert item(project, options="A. John F. Kennedy B. Al", answer="A").options == ("John F. Kennedy", "Al")
    assert item(project, options="Ａ．猫|Ｂ．狗", answer="Ｂ").answer == "狗"


def test_letters_without_options_are_warned_of(project):
    assert "no item has options" in checked(project, ROW | {"answer": "A"}, ROW | {"answer": "B"}).out


def test_a_meetings_subtitles_with_pronouns_and_short_times_are_read(project):
    cues = "WEBVTT\n\n0:0:0.0 --> 0:0:1.5\nJo (she/her): hi\n\n0:0:1.5 --> 0:0:2.0\nAl: so\n"
    (project.folder / "a.vtt").write_text(cues)
    assert [(turn.speaker, turn.text) for turn in item(project, transcript="a.vtt").transcript.turns] == [
        ("Jo", "hi"),
        ("Al", "so"),
    ]
