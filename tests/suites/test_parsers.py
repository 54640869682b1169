"""Seeded properties of the parsers of cells, rows and media framing."""

import csv
import datetime
import io
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from otoscope.core.span import Span
from otoscope.media.container import Undecodable
from otoscope.media.framing import framing_warnings
from otoscope.suites.fields import Fields
from otoscope.suites.read import read_suite
from otoscope.suites.tables.delimited import delimited_rows
from otoscope.suites.tables.number_formats import shown
from otoscope.suites.tables.rows import Row, TableRows

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=400,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
EPOCH = datetime.datetime(1899, 12, 30)
ROW = {"question": "Who?", "answer": "Jo"}


def strung(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=10).map("".join)


def read(values):
    return read_suite(Path("suite.csv"), TableRows((Row("suite.csv:2", ROW | values, ";"),), ()))


TEXTS = strung(*"[]{}\"',:;|-#/\\.\n\0 A1", "audio", "a.srt", "text", "start", "B. ", "0:13", "~", "1e999")
NAMES = st.sampled_from([*Fields.model_fields, "start", "end", "text", "segments", "a", "b", "audio_evidence", "path"])
VALUES = st.recursive(
    TEXTS | st.integers(-1, 99) | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(st.dictionaries(NAMES, VALUES, max_size=3))
def test_any_row_gives_an_item_or_a_problem(project, values):
    suite = read(values)
    assert suite.items or not all(problem.warning for problem in suite.problems)


@seeded
@given(
    st.lists(st.tuples(st.integers(0, 35_000), st.integers(1, 900)), min_size=1, max_size=4),
    st.sampled_from(["-", " – ", " to ", "~"]),
    st.sampled_from(["; ", ", ", "|", "\n"]),
    st.sampled_from(".,"),
)
def test_typed_evidence_reads_back(tenths, dash, between, point):
    def clock(time):
        return f"{time // 600}:{time // 10 % 60:02d}{point}{time % 10}"

    typed = between.join(clock(start) + dash + clock(start + length) for start, length in tenths)
    assert read({"evidence": typed})[0].evidence.audio == tuple(Span(a / 10, (a + b) / 10) for a, b in tenths)


@seeded
@given(st.lists(st.tuples(*[strung(*',;\t"\n\r|é0 ').map("q{}".format)] * 2), max_size=4), st.sampled_from(",;\t"))
def test_any_cells_survive_a_csv_file(rows, delimiter):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=delimiter).writerows([("question", "answer"), *rows])
    found = delimited_rows(Path("suite.csv"), file.getvalue(), ["question"])
    assert [tuple(row.values.values()) for row in found] == rows


@seeded
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["General", "0.00", "#,##0.00", "0.0#", "000.000"]))
def test_a_number_is_shown_with_its_value(number, pattern):
    assert Decimal(shown(float(number), pattern, EPOCH).replace(",", "")) == number


@seeded
@given(st.floats(), strung(*'0#?,.;%"\\[]_*@/:ymdhsE ', "[h]", "AM/PM", "[$-409]", "General", "ss.000"))
def test_any_number_format_gives_text(number, pattern):
    assert isinstance(shown(number, pattern, EPOCH), str)


@seeded
@given(
    st.sampled_from(
        [
            *(b"RIFF\0\0\0\0WAVE", b"RF64\0\0\0\0WAVEds64", b"RIFF\0\0\0\0WAVEdata", b"FORM", b".snd", b"caff"),
            *(b"\0\0\0\x08ftyp", b"\x1a\x45\xdf\xa3", b"#!AMR\n", b"NIST_1A\n 1024\n", b"OggS"),
        ]
    ),
    st.binary(max_size=80),
)
def test_any_bytes_after_a_signature_are_framed_or_refused(tmp_path, signature, rest):
    (tmp_path / "a").write_bytes(signature + rest)
    with suppress(Undecodable):
        framing_warnings(tmp_path / "a")
