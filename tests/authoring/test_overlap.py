"""`otoscope build overlap`."""

import gzip
import json
import lzma
import re
import tracemalloc
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otoscope
from otoscope.authoring.overlap.corpus import CorpusFile
from otoscope.authoring.overlap.grams import Grams
from otoscope.authoring.overlap.scan import BATCH, scan
from otoscope.authoring.overlap.tokens import Tokens

ENGLISH = "the parcel that you ordered last week is waiting at the second counter downstairs"
CHINESE = "你上周订的包裹已经送到楼下第二个柜台了"
UNSEEN = "nobody has ever written these very words down in this order anywhere at all before"
FILLER = "some other page about nothing in particular that goes on for more than thirteen words"

texts = st.text("abAé1  ,\n'中國国\0", max_size=40)


def runs_of(text, size):
    """By brute force, for the alphabet of `texts`."""
    words = re.findall("[中国]|[abe1]+", text.lower().replace("'", "").replace("é", "e").replace("國", "国"))
    return [words[at : at + size] for at in range(len(words) - size + 1)]


@pytest.mark.parametrize("colliding", [False, True])
@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(texts, max_size=3), st.integers(2, 4), st.integers(1, 50), st.data())
def test_a_scan_finds_what_brute_force_finds(colliding, wanted, size, batch, data):
    wanted = list(dict.fromkeys([*wanted, "a b 中 a b"]))
    scraps = st.builds(
        lambda text, cut: text[cut], st.sampled_from(wanted), st.builds(slice, *[st.integers(0, 40)] * 2)
    )
    documents = data.draw(
        st.lists(st.lists(texts | scraps | st.sampled_from(wanted), min_size=1, max_size=4), max_size=5)
    )
    pieces = [
        (number, piece, at < len(own) - 1) for number, own in enumerate(documents) for at, piece in enumerate(own)
    ]
    real = Tokens.hashes
    with patch.object(Tokens, "hashes", lambda *given: real(*given) % np.uint64(3) if colliding else real(*given)):
        done = scan(Grams(wanted, size), pieces, batch=batch)

    held = [runs_of("".join(own), size) for own in documents]
    expected = {}
    for number, run in enumerate(run for text in wanted for run in runs_of(text, size)):
        if holders := [at for at, runs in enumerate(held) if run in runs]:
            expected[number] = holders[0]
    assert (done.found, done.grams) == (expected, sum(map(len, held)))


def as_wet(documents):
    records = [("warcinfo", UNSEEN.encode()), *(("conversion", text.encode()) for text in documents)]
    heading = "WARC/1.0\r\nWARC-Type: {}\r\nContent-Length: {}\r\n\r\n"
    return b"".join(heading.format(kind, len(body)).encode() + body + b"\r\n\r\n" for kind, body in records)


def write_corpus(name, documents):
    if name.endswith(".parquet"):
        pq.write_table(pa.table({"n": range(len(documents)), "text": documents}), name, row_group_size=2)
        return
    lines = documents if ".txt" in name else [json.dumps({"id": 1, "text": text}) for text in documents]
    content = as_wet(documents) if ".wet" in name else "\n".join(lines).encode()
    pack = {".gz": gzip.compress, ".zst": lambda part: pa.compress(part, "zstd", asbytes=True)}.get(Path(name).suffix)
    # In two members, as crawls are.
    Path(name).write_bytes(pack(content[:50]) + pack(content[50:]) if pack else content)


@pytest.fixture
def overlap(project):
    rows = [{"id": name, "transcript": text} for name, text in {"en": ENGLISH, "zh": CHINESE, "new": UNSEEN}.items()]
    rows += [{"id": "long", "question": UNSEEN, "transcript": UNSEEN}, {"id": "bare"}]
    project.write("suite.jsonl", [{"question": "Where is it?", "answer": "here"} | row for row in rows])
    return lambda *more: project.otoscope("build", "overlap", "suite.jsonl", *more, "--out", "marked.jsonl")


def record():
    return {row["id"]: row for row in json.loads(Path("marked.overlap.json").read_bytes())["items"]}


def found():
    return [key for key, row in record().items() if row["verdict"] == "found"]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        *((f"c.txt{packed}", "") for packed in ("", ".gz", ".zst")),
        *((name, ", line 3") for name in ("c.jsonl", "c.json.gz", "c.jsonl.zst", "unnamed")),
        ("c.parquet", ", row 3"),
        *((name, ", record 4") for name in ("c.warc.wet", "c.warc.wet.gz", "c.wet.zst")),
    ],
)
def test_each_format_is_searched_and_the_place_named(overlap, name, place):
    write_corpus(name, [FILLER, f"Look: {ENGLISH}!", f"他说{CHINESE}吗"])
    assert overlap(name).status == 1 and found() == ["en", "zh"]
    assert record()["zh"]["transcript"] == {
        "state": "found",
        "grams": 7,
        "found": 7,
        "example": CHINESE[:13],
        "place": name + place,
    }


@pytest.mark.parametrize("arguments", ["c.jsonl", "c.parquet", "c.wet", "c.txt --format lines"])
def test_no_match_runs_from_one_document_into_the_next(overlap, arguments):
    write_corpus(arguments.split()[0], [FILLER, ENGLISH[:40], ENGLISH[40:], CHINESE[:10], CHINESE[10:]])
    assert overlap(*arguments.split()).status == 0 and not found()


@pytest.mark.parametrize("name", ["c.txt", "c.wet", "c.jsonl"])
def test_a_match_is_found_where_a_block_ends_inside_a_word_or_character(overlap, name):
    write_corpus(name, [" " * (BATCH - 23) + ENGLISH + " " * (BATCH - len(ENGLISH)) + CHINESE])
    overlap(name)
    assert [record()[key]["transcript"]["found"] for key in ("en", "zh")] == [2, 7]


def test_case_width_punctuation_and_traditional_characters_hide_nothing(overlap):
    spelt = "THE PARCEL -- that you ordered\nlast ｗｅｅｋ, is wait\u00ading at the sécond counter."
    write_corpus("c.txt", [spelt, "你上週訂的包裹，已經送到樓下。"])
    overlap("c.txt")
    assert found() == ["en", "zh"]


@pytest.mark.parametrize(
    "turn",
    [
        "12\r\n00:00:01,000 --> 00:00:02,500\r\n{}\r\n\r\n",
        "00:01.000 --> 00:02.500 align:start\n<v Ann Lee>{}\n\n",
        "Speaker 1: {}\n",
        "[00:01:02] Ann: {}\n",
        "[1.00s -> 2.50s] {}\n",
        "Ann Lee  0:03\n{}\n\n",
        "客服：{}\n",
        None,
    ],
)
def test_times_and_speakers_between_the_lines_hide_nothing(overlap, project, turn):
    lines = [*(" ".join(ENGLISH.split()[at : at + 5]) for at in (0, 5, 10)), CHINESE[:9], CHINESE[9:]]
    text = "".join(map(turn.format, lines)) if turn else [{"role": "user", "content": line} for line in lines]
    project.write("c.jsonl", [{"text": FILLER}, {"text": text}])
    assert overlap("c.jsonl").status == 1 and found() == ["en", "zh"]


def test_twelve_words_are_not_an_overlap(overlap):
    write_corpus("c.txt", [FILLER, " ".join(ENGLISH.split()[:12]), CHINESE[:12]])
    assert overlap("c.txt").status == 0
    assert overlap("c.txt", "--size", 12).status == 1


def test_short_and_absent_texts_are_counted_and_never_clean(overlap):
    write_corpus("c.txt", [FILLER, "Where is it?", ENGLISH])
    assert "1 found, 1 clean, 2 only partly checked, 1 unchecked" in overlap("c.txt").out
    tags = {item.id: item.tags for item in otoscope.load_suite("marked.jsonl")}
    assert tags["bare"] == {
        "overlap_check": "unchecked",
        "overlap_question": "too_short",
        "overlap_transcript": "absent",
    }
    assert [key for key, own in tags.items() if own["overlap_check"] == "clean"] == ["long"]


@pytest.mark.parametrize("name", ["c.jsonl", "c.parquet"])
def test_every_nested_string_is_read_unless_a_field_is_named(overlap, project, name):
    rows = [{"text": ENGLISH, "messages": [{"role": "user", "content": CHINESE}]}, {"text": None, "messages": []}]
    project.write("c.jsonl", rows), pq.write_table(pa.Table.from_pylist(rows), "c.parquet")
    assert overlap(name) and found() == ["en", "zh"]
    assert overlap(name, "--field", "messages") and found() == ["zh"]
    assert "no text field body; give --field one of text, messages" in overlap(name, "--field", "body").err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", (CHINESE * 9).encode("gb18030"), "is not UTF-8"),
        ("c.txt", ENGLISH.encode("utf-16"), "is not UTF-8"),
        ("c.txt.gz", gzip.compress((FILLER * 99).encode())[:-20], "cannot be read to its end"),
        ("c.txt.zst", pa.compress((FILLER * 99).encode(), "zstd", asbytes=True)[:-9], "cannot be read to its end"),
        ("c.txt.xz", lzma.compress(ENGLISH.encode()), "unpack it"),
        ("c.jsonl", b'{"text": "a"}\n\n{"text": "b', "c.jsonl, line 3 is not JSON"),
        ("c.wet", as_wet([FILLER])[:-20], "c.wet, record 2 is cut short"),
        ("c.wet", as_wet([FILLER]) + b"stray\n", "record 3 has no WARC type"),
        ("c.warc", as_wet([FILLER]).replace(b"conversion", b"response"), "use the crawl's WET files"),
        ("c.parquet", b"PAR1 and no more", "cannot be read to its end"),
        ("c.txt", b"", "the corpus has no document of 13 words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corpus_that_cannot_be_read_whole_is_an_error_and_not_clean(overlap, name, content, message):
    Path(name).write_bytes(content)
    done = overlap(name)
    assert done.status == 2 and message in done.err and not Path("marked.jsonl").exists()


def test_a_folder_is_searched_on_several_cores(overlap):
    Path("corpus/deep").mkdir(parents=True)
    write_corpus("corpus/a.txt", [ENGLISH]), write_corpus("corpus/deep/b.jsonl", [CHINESE])
    assert "2 files" in overlap("corpus", "corpus/a.txt", "--jobs", 2).out and found() == ["en", "zh"]


def test_a_finished_file_is_not_scanned_again_until_it_changes(overlap, monkeypatch):
    monkeypatch.setattr("otoscope.authoring.overlap.search._WORTH_KEEPING", 0)
    write_corpus("c.jsonl", [FILLER, ENGLISH])
    first = overlap("c.jsonl").out
    with patch.object(CorpusFile, "pieces", side_effect=AssertionError):
        assert overlap("c.jsonl").out == first
    write_corpus("c.jsonl", [CHINESE])
    assert overlap("c.jsonl") and found() == ["zh"]


@pytest.mark.parametrize("block", ["word " * 20_000, "x" * 100_000, " " * 100_000], ids=["words", "one word", "none"])
def test_memory_does_not_grow_with_a_document(block):
    grams, peaks = Grams([ENGLISH], 13), []
    for blocks in (3, 3, 30):
        tracemalloc.start()
        scan(grams, [(1, "a", True), *[(1, block, True)] * blocks])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_neither_the_suite_nor_an_edited_copy_is_replaced(overlap, project):
    write_corpus("c.txt", [ENGLISH])
    assert (
        "the suite itself" in project.otoscope("build", "overlap", "suite.jsonl", "c.txt", "--out", "suite.jsonl").err
    )
    overlap("c.txt")
    Path("marked.jsonl").write_text("mine")
    assert overlap("c.txt").status == 2 and Path("marked.jsonl").read_text() == "mine"


@pytest.mark.parametrize(("share", "status", "verdict"), [(0, 1, "found"), (0.5, 1, "found"), (0.51, 0, "clean")])
def test_a_text_is_found_from_the_share_of_its_runs_that_is_named(overlap, share, status, verdict):
    write_corpus("c.txt", [FILLER, " ".join(ENGLISH.split()[:13])])
    done, match = overlap("c.txt", "--min-share", share), record()["en"]["transcript"]
    assert (done.status, match["state"], match["found"], match["grams"]) == (status, verdict, 1, 2)
    assert ("Below --min-share 0.51" in done.out) == (verdict == "clean") and "1 of 2" in done.out


def test_a_share_in_percent_is_refused(overlap):
    done = overlap("c.txt", "--min-share", 70)
    assert done.status == 2 and "0.7 for 70%" in done.err
