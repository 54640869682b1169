"""`build questions --labels`: items from a team's own records."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from review.client import Client, InProcess, lines
from support.sound import pitch, tone, write_wav

from otoscope.authoring.annotate.annotation import Annotation, Segment
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.records.items import GUESSABLE, IN_QUESTION, from_records
from otoscope.authoring.records.table import RecordTable
from otoscope.authoring.records.wording import question
from otoscope.core.errors import InputError
from otoscope.core.span import Span
from otoscope.report.progress import Progress
from otoscope.settings.authoring import QuestionSettings
from otoscope.suites.set_aside import Why

SUITE, ASIDE = Path("suite.jsonl"), Path("suite.set-aside.jsonl")


def talk(name, *turns):
    """Turn n is from 2n to 2n + 1 s. One that starts with ? is doubtful, and one with > is another speaker's."""
    segments = tuple(
        Segment(Span(2 * at, 2 * at + 1), text.lstrip("?>"), "b" if text[0] == ">" else "a", doubtful=text[0] == "?")
        for at, text in enumerate(turns)
    )
    files = {"recording": Path(f"{name}.wav"), "source": Path(f"{name}.wav")}
    return Conversation(Annotation(name=name, span=Span(0, 2 * len(turns)), segments=segments, **files), name)


@pytest.fixture
def made(project):
    def make(table, *talks, **settings):
        Path("t.csv").write_text(table, "utf-8")
        records = RecordTable.read(Path("t.csv"), None, print)
        return from_records(records, talks, QuestionSettings(".", out=SUITE, **settings), Progress(shown=False))

    return make


def starts(item):
    return [span.start for span in item.evidence.audio]


@pytest.mark.parametrize(
    ("cell", "turns", "answer", "evidence"),
    [
        ("135", ["hello", "a hundred and thirty five dollars", ">$135 is paid"], "135", [2, 4]),
        (
            "715-139-0787",
            ["seven one five", ">yes", "one three nine", "oh seven eight seven"],
            "715-139-0787",
            [0, 4, 6],
        ),
        ("+1 715 139 0787", ["it is 715-139-0787"], "7151390787", [0]),
        ("2027-03-09", ["on the ninth of March"], "March 9", [0]),
        ("3/9/2027", ["on September third, 2027"], "September 3, 2027", [0]),
        ('"12,50"', ["it costs $12.50"], "12.50", [0]),
        ("1.35E+02", ["$135"], "135", [0]),
        ("Robert|Bob", ["hello", "this is Bob"], "Robert", [2]),
        ("Monday", ["?Monday", "yes, Monday"], "Monday", [2]),
        ("2", ["two seconds please", ">how many seats?", "two"], "2", [4]),
    ],
)
def test_a_value_is_found_however_it_is_said(made, cell, turns, answer, evidence):
    fact, form = made(f"recording,seats\na,{cell}\n", talk("a", *turns)).items
    assert (fact.answer, starts(fact), starts(form), fact.tags.get("set_aside")) == (answer, evidence, evidence, None)


@pytest.mark.parametrize(
    ("cell", "turns", "why", "answer", "nearest"),
    [
        ("Ann Davis", ["hello", "I am Ann David, yes"], Why.NEARLY_SAID, "Ann Davis", '"Ann David" at 00:02-00:03'),
        (
            "135",
            ["hello", "one hundred fifty three"],
            Why.NEARLY_SAID,
            "135",
            '"one hundred fifty three" at 00:02-00:03',
        ),
        ("张伟", ["你好", "我叫章伟"], Why.NEARLY_SAID, "张伟", '"伟" at 00:02-00:03'),
        ("replace card", ["I lost my card"], Why.NEARLY_SAID, "replace card", '"I lost my card" at 00:00-00:01'),
        ("complaint", ["this is not good"], Why.NOT_FOUND, "complaint", None),
        ("Monday", ["hello", "?Monday"], Why.DOUBTFUL_TURN, "Monday", '"Monday" at 00:02-00:03'),
        ("2134", ["zip 02134"], Why.SPREADSHEET, "02134", '"zip 02134" at 00:00-00:01'),
        ("46455", ["on March 9th"], Why.SPREADSHEET, "March 9", '"on March 9th" at 00:00-00:01'),
        ("yes", ["yes"], Why.TOO_COMMON, "yes", None),
        ("1", ["one moment"], Why.TOO_COMMON, "1", None),
    ],
)
def test_a_value_that_is_not_surely_said_is_set_aside_and_in_no_form(made, cell, turns, why, answer, nearest):
    (fact,) = made(f"recording,detail\na,{cell}\n", talk("a", *turns)).items
    assert (fact.tags["set_aside"], fact.answer, fact.tags.get("nearest")) == (why, answer, nearest)


@pytest.mark.parametrize(
    ("column", "cell", "turn", "aliases"),
    [
        ("reason", "reset password", "I would like to reset my password.", ("reset my password",)),
        ("reason", "Check balance", "check my account balance", ("check my account balance",)),
        ("reason", "reset password", "reset the router, password later", None),
        ("reason", "reset password", "a reset and no password", None),
        ("reason", "reset password", "?reset my password", None),
        ("caller", "Ann Davis", "ann marie davis", None),
        ("name", "ann davis", "ann marie davis", None),
        ("size", "two rooms", "two hundred small rooms", None),
    ],
)
def test_a_phrase_is_said_with_a_word_or_two_between_its_own_but_no_name_or_number(made, column, cell, turn, aliases):
    fact, *_ = made(f"recording,{column}\na,{cell}\n", talk("a", turn)).items
    assert (None if "set_aside" in fact.tags else fact.target.aliases) == aliases


def test_an_empty_cell_is_no_claim_that_nothing_was_said(made):
    *_, form = made("recording,name,day,zip,amount\na,Ann,,N/A,NaN\n", talk("a", "Ann here, for Monday")).items
    assert json.loads(form.answer) == {"name": "Ann"}


def test_a_value_that_most_rows_have_is_asked_no_more_than_the_next(made):
    days = ["Monday"] * 5 + ["Friday"]
    table = "recording,day,bank\n" + "".join(f"c{at},{day},Acme\n" for at, day in enumerate(days))
    talks = [talk(f"c{at}", f"Acme, on {day}") for at, day in enumerate(days)]
    found = made(table, *talks)
    assert sorted(fact.recorded for fact in found.facts) == ["Friday", "Monday"]
    assert found.passed_over == {("day", GUESSABLE): 4, ("bank", GUESSABLE): 6}
    assert len(made(table, *talks, unbalanced=True).facts) == 12


def test_a_form_lists_the_categories_of_a_column_that_speakers_reword(made):
    table = "recording,reason\na,pay bill\nb,pay bill\nc,new card\nd,new card\n"
    found = made(table, talk("a", "to pay a bill"), *(talk(name, "I need help") for name in "bcd"))
    (form,) = (item for item in found.items if item.tags["task"] == "form")
    assert json.loads(form.target.schema)["properties"] == {"reason": {"enum": ["new card", "pay bill"]}}


def test_no_question_holds_its_answer(made):
    found = made("recording,debit or credit\na,debit\n", talk("a", "my debit card"))
    assert not found.items and found.passed_over == {("debit or credit", IN_QUESTION): 1}


def test_each_fact_of_a_cut_recording_is_asked_once_of_a_clip_that_says_it(made):
    clips = [talk("a-1", "I am Ann"), talk("a-2", "on Monday"), talk("a-3", "pay 135"), talk("a-12", "Ann, on Monday")]
    clips = [Conversation(replace(each.annotation, source=Path("a.wav")), "a") for each in clips]
    Path("a.wav").touch()
    found = made("recording,name,day,amount,town\na,Ann,Monday,135,Ipswich\n", *clips)
    asked = {item.answer: item.audio.stem for item in found.items if item.tags["task"] == "fact"}
    assert asked == {"Ann": "a-12", "Monday": "a-12", "135": "a-3", "Ipswich": "a"}


def test_chinese_records_give_chinese_items(made):
    *facts, form = made("录音,客户姓名,金额\na,张伟,135\n", talk("a", "我叫张伟", "转一百三十五块")).items
    assert [fact.question for fact in facts] == ["录音中提到的客户姓名是什么？", "录音中提到的金额是什么？"]
    assert (json.loads(form.answer), form.language) == ({"客户姓名": "张伟", "金额": "135"}, "zh")


@pytest.mark.parametrize(
    ("column", "asked"),
    [
        ("ZIP", "What zip code is given in this recording?"),
        ("account_no", "What account number is given in this recording?"),
        ("Items", "What items are given in this recording?"),
        ("Reason for call", "What is the reason for this conversation?"),
        ("call_topic", "What is the topic of this conversation?"),
        ("address", "What address is given in this recording?"),
        ("transferred to", 'What does this recording give for "transferred to"?'),
        ("Amount ($)", 'What does this recording give for "Amount ($)"?'),
        ("金额", 'What does this recording give for "金额"?'),
        ("who is calling", "Who is calling?"),
    ],
)
def test_any_column_name_makes_a_question(column, asked):
    assert question(column, "en") == asked


def read(table, *recordings):
    Path("t.csv").write_text(table, "utf-8")
    told = []
    records = RecordTable.read(Path("t.csv"), None, told.append).records(list(map(Path, recordings)), told.append)
    return {str(path): record for path, record in records.items()}, "\n".join(told)


@pytest.mark.parametrize(
    ("name", "recording"),
    [
        ("A.1", "x/a.1.wav"),
        ("a.1.mp3", "x/a.1.wav"),
        (r"C:\old\a.1.wav", "x/a.1.wav"),
        ("17", "x/0017.wav"),
        ("y/b", "y/b.wav"),
    ],
)
def test_a_recording_is_named_with_or_without_its_suffix_and_folder(project, name, recording):
    records, _ = read(f"recording,day\n{name},Monday\n", "x/a.1.wav", "x/a.wav", "x/0017.wav", "x/b.wav", "y/b.wav")
    assert records == {recording: {"day": ("Monday",)}}


def test_every_row_recording_and_cell_that_is_not_used_is_named(project):
    table = "recording,day,phone\nx/a,Monday,5\nx/a,Friday,5\nz,Monday,\nb,Monday,\nc,Monday,7.15E+10\ny/a,Sunday,6\n"
    records, told = read(table, "x/a.wav", "x/b.wav", "y/b.wav", "x/c.wav")
    assert records == {"x/a.wav": {"phone": ("5",)}, "x/c.wav": {"day": ("Monday",)}}
    for words in (
        "t.csv:3: 'x/a' already has a row at t.csv:2; they differ in day",
        "t.csv:4: 'z' matches no recording",
        "t.csv:5: 'b' could be x/b.wav, y/b.wav",
        "t.csv:6: phone is 7.15E+10, which is how a spreadsheet cuts a long number short",
        "t.csv:7: 'y/a' matches no recording",
        "no row for 2 recordings: b.wav, b.wav",
    ):
        assert words in told


@pytest.mark.parametrize(
    ("table", "remedy"), [("call,day\na,Monday\n", "each recording's file name"), ("recording,day\nz,1\n", "such as a")]
)
def test_a_table_that_names_no_recording_is_an_error(project, table, remedy):
    with pytest.raises(InputError, match=remedy):
        read(table, "a.wav")


@pytest.fixture
def build(project):
    """Two calls. The records have another surname for the first, and a town that the second does not say."""
    Path("calls").mkdir()
    for name, hertz, words in (("a", 200, "I am Ann David, and I pay 135"), ("b", 300, "I am José Lee")):
        write_wav(Path(f"calls/{name}.wav"), tone(hertz, 3))
        turn = {"session_id": name, "speaker": "caller", "start_time": 1, "end_time": 2, "words": words}
        Path(f"calls/{name}.seglst.json").write_text(json.dumps([turn]))
    Path("t.csv").write_text("recording;name;amount;town\na;Ann Davis;135;\nb;José Lee;;Ipswich\n", "mac-roman")
    flags = ["--labels", "t.csv", "--encoding", "mac-roman", "--tasks", "records", "--out", SUITE]
    return lambda: project.otoscope("build", "questions", "calls", *flags)


def answers(path):
    return {row["answer"]: key for key, row in lines(path).items() if "answer" in row}


def test_the_suite_is_checked_and_diagnosed_without_what_is_set_aside(project, build, serve):
    done = build()
    assert done.status == 0 and done.out.endswith("Next: otoscope review suite.jsonl\n")
    assert "Ipswich" in done.out.partition("Facts to check by listening")[2]
    assert answers(ASIDE).keys() == {"Ann Davis", "Ipswich"} and "Davis" not in SUITE.read_text("utf-8")
    assert project.otoscope("check", SUITE).status == 0

    def answer(call):
        record = {"amount": 135} if not call.audio or pitch(call.audio[0]) < 250 else {"name": "José Lee"}
        return json.dumps(record) if "JSON" in call.text else str(*record.values())

    model = ["--model", "openai:m", "--base-url", (server := serve(answer)).url, "--grader", "rules"]
    assert project.otoscope("diagnose", SUITE, *model, "--out", "out").status == 0
    assert [row["outcome"] for row in project.rows() if row["condition"] == "audio"] == ["correct"] * 4
    refused = project.otoscope("run", ASIDE, "--model", "openai:m", "--base-url", server.url, "--out", "aside")
    assert refused.status == 2 and "is set aside" in refused.err


def test_review_brings_a_fact_in_or_drops_it_and_a_rebuild_keeps_that(project, build):
    build()
    name, town = answers(ASIDE)["Ann Davis"], answers(ASIDE)["Ipswich"]
    server = InProcess(project.folder / SUITE, "reviewer")
    try:
        page = Client(server.url, server)
        assert {each["id"] for each in page.overview()["tasks"] if each["state"] == "set-aside"} == {name, town}
        assert page.item(name)["tags"]["nearest"] == '"Ann David" at 00:01-00:02'
        assert page.vote(name).status == 200 and "Ann Davis" in answers(SUITE)
        assert page.post("undo", {}).status == 200 and "Ann Davis" in answers(ASIDE).keys() - answers(SUITE).keys()
        assert page.vote(name, answer="Ann David").status == page.vote(town, "reject").status == 200
    finally:
        server.close()
    done = build()
    assert done.status == 0 and project.otoscope("check", SUITE).status == 0
    assert "check by listening" not in done.out
    assert answers(SUITE).keys() == {"Ann David", "135", "José Lee"} and not ASIDE.exists()


def test_a_fact_is_asked_once_the_transcript_says_it(build):
    build()
    transcript = Path("calls/a.seglst.json")
    transcript.write_text(transcript.read_text().replace("David", "Davis"))
    build()
    assert "Ann Davis" in answers(SUITE) and answers(ASIDE).keys() == {"Ipswich"}
    assert [row["fields"] for row in lines(SUITE).values() if "fields" in row] == [
        {"name": "Ann Davis", "amount": "135"},
        {"name": "José Lee"},
    ]
