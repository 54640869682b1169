"""Suites in xlsx workbooks."""

import datetime
import re
import zipfile

import pytest
from openpyxl import Workbook

import otoscope
from otoscope.core.span import Span

HEADER = ["audio", "question", "answer"]


def workbook(**sheets):
    """A cell is a value, or a value and its format."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, pattern = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(number, column, value).number_format = pattern
    return book


def load(book, name="suite.xlsx", **options):
    book.save("suite.xlsx")
    return otoscope.load_suite(name, **options)


def answering(cell):
    return load(workbook(Sheet=[HEADER, ["a.wav", "What?", cell]]))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("007", "007"),
        ((7, "000"), "007"),
        (3000.0, "3000"),
        (0.1 + 0.2, "0.3"),
        (13800138000123, "13800138000123"),
        ((1.1, "0.00"), "1.10"),
        ((0.07, "0%"), "7%"),
        ((1234.5, '"$"#,##0.00'), "$1,234.50"),
        ((1234.5, "#,##0.00\\ [$€-407]"), "1,234.50 €"),
        ((-5, "0;[Red]\\-0"), "-5"),
        ((-5, "0.0"), "-5.0"),
        ((550100, "000\\-0000"), "055-0100"),
        ((12, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)'), "12"),
        ((datetime.time(9, 30), "h:mm"), "9:30"),
        ((datetime.time(21, 30), "h:mm AM/PM"), "9:30 PM"),
        ((datetime.time(0, 1, 2, 500000), "mm:ss.0"), "01:02.5"),
        ((datetime.date(2024, 3, 5), "dd/mm/yyyy"), "05/03/2024"),
        ((datetime.date(2024, 3, 5), "d mmmm yyyy"), "5 March 2024"),
        ((datetime.date(2024, 3, 5), 'yyyy"年"m"月"d"日"'), "2024年3月5日"),
        ((datetime.date(2024, 3, 5), "mmmm d"), "March 5"),
        (True, "true"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(project, cell, text):
    suite = answering(cell)
    assert (suite[0].answer, suite.problems) == (text, ())


@pytest.mark.parametrize(
    ("cell", "text", "words"),
    [
        ((datetime.date(2024, 3, 4), "mm-dd-yy"), "2024-03-04", "each region"),
        ((3.14159, "0.00"), "3.14", "holds 3.14159"),
    ],
)
def test_a_cell_that_may_differ_from_what_was_typed_is_warned_of(project, cell, text, words):
    suite = answering(cell)
    assert suite[0].answer == text and words in suite.problems[0].message


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("#N/A", "spreadsheet error"),
        ((datetime.date(2024, 3, 4), "d-mmm"), "4-Mar, which Excel also makes of 3-4"),
        ("=1+1", "never calculated"),
        (110101199003071234, "more digits"),
        ((0.5, "# ?/?"), "number format"),
        ((datetime.timedelta(hours=25, minutes=30), "[h]:mm:ss"), "also makes of 25:30"),
    ],
)
def test_a_cell_that_has_lost_its_value_is_refused_only_where_it_is_used(project, cell, words):
    with pytest.raises(otoscope.InputError, match=f"suite.xlsx, row 2: answer .*{words}"):
        answering(cell)
    assert load(workbook(Sheet=[[*HEADER, "note"], ["a.wav", "What?", "x", cell]])).problems == ()


@pytest.mark.parametrize(("stored", "marked", "answer"), [(0, True, None), (21, True, "21"), (0, False, "0")])
def test_the_zero_that_xlsxwriter_stores_for_a_formula_is_no_answer(project, stored, marked, answer):
    workbook(Sheet=[[*HEADER, "evidence_start", "evidence_end"], ["a.wav", "What?", "=A9", 0, 2]]).save("made.xlsx")
    with zipfile.ZipFile("made.xlsx") as made, zipfile.ZipFile("suite.xlsx", "w") as suite:
        for name in made.namelist():
            content = re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>%d</v>" % stored, made.read(name))
            suite.writestr(name, content if marked else content.replace(b'fullCalcOnLoad="1"', b""))
    if answer:
        assert otoscope.load_suite("suite.xlsx")[0].answer == answer
    else:
        with pytest.raises(otoscope.InputError, match=r"^[^\n]*answer is a formula that was never calculated[^\n]*$"):
            otoscope.load_suite("suite.xlsx")


@pytest.mark.parametrize(("built_in", "days", "text"), [(31, 45356, "2024年3月5日"), (47, 62.5 / 86400, "01:02.5")])
def test_formats_that_a_file_gives_only_by_number_are_known(project, built_in, days, text):
    book = workbook(Sheet=[HEADER, ["a.wav", "When?", days]])
    book["Sheet"]["C2"]._style.numFmtId = built_in
    assert load(book)[0].answer == text


def test_times_that_excel_took_for_hours_are_minutes_and_seconds(project):
    times = [(datetime.time(0, 13), "h:mm"), (datetime.time(1, 5), "h:mm")]
    suite = load(workbook(Sheet=[[*HEADER, "evidence_start", "evidence_end"], ["a.wav", "When?", "x", *times]]))
    assert suite[0].evidence.audio == (Span(13, 65),)


def test_a_merged_title_is_passed_over_and_a_merged_recording_belongs_to_each_row(project):
    rows = [["Calls"], [], HEADER, ["a.wav", "Who?", "Jo"], [None, "When?", "Now"], [], [None, "Why?", "So"]]
    book = workbook(Sheet=rows)
    book["Sheet"].merge_cells("A1:C1")
    book["Sheet"].merge_cells("A4:A5")
    assert [item.audio and item.audio.name for item in load(book)] == ["a.wav", "a.wav", None]


def test_of_several_sheets_of_questions_the_user_chooses(project):
    book = workbook(Notes=[["About", "this"]], One=[HEADER, ["a.wav", "A?", "1"]], Two=[HEADER, ["a.wav", "B?", "2"]])
    with pytest.raises(otoscope.InputError, match="#One,Two"):
        load(book)
    assert [item.answer for item in load(book, "suite.xlsx#Two")] == ["2"]
    assert len(load(book, "suite.xlsx#One,Two")) == 2
    book["Two"].sheet_state = "hidden"
    assert [item.answer for item in load(book)] == ["1"]


def test_rows_beyond_a_wrongly_stated_size_are_read(project):
    workbook(Sheet=[HEADER, *(["a.wav", f"{n}?", "x"] for n in range(4))]).save("whole.xlsx")
    with zipfile.ZipFile("whole.xlsx") as source, zipfile.ZipFile("suite.xlsx", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b'"A1:C5"', b'"A1:C2"'))
    assert len(otoscope.load_suite("suite.xlsx")) == 4


@pytest.mark.parametrize(("content", "words"), [(b"PK\3\4 cut", "not a whole"), (b"\xd0\xcf\x11\xe0", "password")])
def test_a_file_that_is_no_workbook_is_named(project, content, words):
    (project.folder / "suite.xlsx").write_bytes(content)
    with pytest.raises(otoscope.InputError, match=words):
        otoscope.load_suite("suite.xlsx")
