"""Transcripts and speaker labels in every format."""

import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.transcripts import TOOLS

import otoscope
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.transcripts import read_speaker_turns, read_transcript
from otoscope.suites.transcripts.formats import READERS

TURNS = (Turn("hello there", "Jo", Span(0.5, 2)), Turn("hi", "Al", Span(61, 62.25)))
SEGMENTS = [{"start": t.span.start, "end": t.span.end, "speaker": t.speaker, "text": f" {t.text}"} for t in TURNS]


def textgrid(**tiers):
    """In the short form."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', 0, 99, "<exists>", len(tiers)]
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 99, len(intervals)]
        lines += [each for start, end, text in intervals for each in (start, end, '"' + text.replace('"', '""') + '"')]
    return "\n".join(map(str, lines))


ELAN = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="1" TIME_VALUE="500"/><TIME_SLOT TIME_SLOT_ID="2" TIME_VALUE="2000"/>
<TIME_SLOT TIME_SLOT_ID="3" TIME_VALUE="61000"/><TIME_SLOT TIME_SLOT_ID="4" TIME_VALUE="62250"/></TIME_ORDER>
<TIER TIER_ID="A" PARTICIPANT="Jo"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="1" TIME_SLOT_REF2="2">
<ANNOTATION_VALUE>hello there</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="A in French" PARENT_REF="A"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="b" ANNOTATION_REF="a">
<ANNOTATION_VALUE>salut</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="ref@B" PARTICIPANT="Al"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="c" TIME_SLOT_REF1="3" TIME_SLOT_REF2="4">
<ANNOTATION_VALUE>001</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="tx@B" PARTICIPANT="Al" PARENT_REF="ref@B"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="d" ANNOTATION_REF="c"><ANNOTATION_VALUE>hi</ANNOTATION_VALUE></REF_ANNOTATION>
</ANNOTATION></TIER></ANNOTATION_DOCUMENT>"""
SUPERVISIONS = [
    {"id": "1", "recording_id": "call", "start": 0.5, "duration": 1.5, "speaker": "Jo", "text": "hello there"},
    {"id": "2", "recording_id": "call", "start": 61, "duration": 1.25, "speaker": "Al", "text": "hi"},
]
CUTS = [
    {"id": f"c{each['id']}", "start": each["start"] - 0.5, "supervisions": [each | {"start": 0.5}]}
    for each in SUPERVISIONS
]
SAMPLES = {
    "a.srt": "1\n00:00:00,500 --> 00:00:02,000\nJo: <i>hello</i>\nthere\n\n"
    "2\n00:01:01,000 --> 00:01:02,250\n[Al]: hi\n",
    "a.vtt": "WEBVTT\nKind: captions\n\nNOTE no words\n\nfirst\n00:00.500 --> 00:02.000 align:start\n"
    "<v.loud Jo>hello&#32;there</v>\n\n01:01.000 --> 01:02.250\n<v Al>hi\n",
    "a.TextGrid": textgrid(Jo=[(0, 0.5, ""), (0.5, 2, "hello there")], Al=[(61, 62.25, "hi")], notes=[(0, 9, "x")]),
    "aligned.TextGrid": textgrid(
        **{"Jo - words": [(0.5, 1, "hello"), (1, 1.2, "sp"), (1.2, 2, "there")], "Jo - phones": [(0.5, 0.6, "HH")]},
        **{"Al - words": [(61, 62.25, "hi")]},
    ),
    "a.eaf": ELAN,
    "a.stm": ";; a comment\ncall 1 Al 61 62.25 { hi / high }\ncall 1 Jo 0.5 2 <o,f0,male> hello(2) (there)\n"
    "call 1 gap 2 61 ignore_time_segment_in_scoring\nother 1 Jo 0 1 no\n",
    "a.ctm": "call Jo 0.5 0.5 hello 0.9\ncall Jo 1.2 0.8 there\nother Jo 0 1 no\ncall Al 61 1.25 hi\n",
    "a.json": json.dumps({"text": " hello there hi", "segments": SEGMENTS}),
    "a.seglst.json": json.dumps([each | {"session_id": "call"} for each in SEGMENTS]),
    "a.tsv": "start\tend\tspeaker\ttext\n500\t2000\tJo\thello there\n61000\t62250\tAl\thi\n",
    "saved.tsv": "Transcript\n\nstart\tend\tspeaker\ttext\n5E+02\t2.0E+03\tJo\thello there\0\n61000\t62250\tAl\thi\n",
    "log.stm": "\x1b[32mcall 1 Jo 0.5 2 hello there\x1b[0m\ncall 1 Al 61 62.25 hi\n",
    "a.txt": "[00:00.500 --> 00:02.000] Jo: hello there\n[01:01.000 --> 01:02.250] Al: hi\n",
    "a.csv": "Speaker;Start;End;Text\nJo;0,5;2;hello there\nAl;1:01;1:02,25;hi\n",
    "supervisions.jsonl": "\n".join(map(json.dumps, SUPERVISIONS)),
    "cuts.json": json.dumps(CUTS),
}
RTTM = "SPEAKER call 1 0.4 1.7 <NA> <NA> Jo <NA> <NA>\nSPEAKER call 1 61.3 2 <NA> <NA> Al <NA> <NA>\n"


def saved(project, name, text):
    (project.folder / name).parent.mkdir(exist_ok=True)
    (project.folder / name).write_text(text, encoding="utf-8")
    return name


def suite_with(project, transcript):
    row = {"audio": "call.wav", "question": "Who?", "answer": "Jo", "transcript": transcript}
    return otoscope.load_suite(project.write("suite.jsonl", [row]))


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_every_format_gives_the_same_turns(project, name, encoding, line_end):
    (project.folder / name).write_bytes(SAMPLES[name].replace("\n", line_end).encode(encoding))
    suite = suite_with(project, name)
    assert (suite[0].transcript.turns, suite.problems) == (TURNS, ())


def test_a_file_is_known_through_gzip_and_under_a_wrong_suffix(project):
    (project.folder / "s.jsonl.gz").write_bytes(gzip.compress(SAMPLES["supervisions.jsonl"].encode()))
    assert (
        read_transcript("s.jsonl.gz").turns == read_transcript(saved(project, "a.txt", SAMPLES["a.srt"])).turns == TURNS
    )


def test_a_kaldi_folder_is_read_and_its_pipes_are_not_run(project):
    saved(project, "data/text", "u2 hi\nu1 hello there\nu3 no\n")
    saved(project, "data/segments", "u1 r1 0.5 2\nu2 r1 61 62.25\nu3 r2 0 1\n")
    saved(project, "data/utt2spk", "u1 Jo\nu2 Al\n")
    saved(project, "data/wav.scp", "r1 /corpus/call.wav\nr2 touch ran |\n")
    for name in ("data", "data/", "data\\text", "data#r1"):
        assert suite_with(project, name)[0].transcript.turns == TURNS
    assert read_transcript("data", "u2.wav").turns == (Turn("hi", "Al", Span(0, 1.25)),)
    assert read_transcript("data#r2").words == "no" and not (project.folder / "ran").exists()


def test_of_many_recordings_none_is_guessed(project):
    saved(project, "a.stm", SAMPLES["a.stm"])
    assert read_transcript("a.stm#other", "call.wav").words == "no"
    for name, words in {"a.stm": r"2 recordings \(call, other\)", "a.stm#third": "no recording 'third'"}.items():
        with pytest.raises(otoscope.InputError, match=words):
            read_transcript(name, "third.wav")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.ctm", "", "holds no words"),
        ("a.txt", "Jo: a\nAl: b\nJo: c\nand d", "count as the last one"),
    ],
)
def test_a_doubtful_reading_is_warned_of(project, name, text, words):
    assert words in suite_with(project, saved(project, name, text)).problems[0].message


def test_one_file_for_each_speaker_keeps_them_apart(project):
    saved(project, "Jo.TextGrid", textgrid(words=[(0.5, 1, "hello"), (1, 2, "there")]))
    saved(project, "Al.TextGrid", textgrid(words=[(61, 62.25, "hi")]))
    for names in (["Al.TextGrid", "Jo.TextGrid"], "Al.TextGrid|Jo.TextGrid", "Al.TextGrid; Jo.TextGrid"):
        assert suite_with(project, names)[0].transcript.turns == TURNS


def test_a_quick_exchange_of_words_keeps_its_order(project):
    saved(project, "a.ctm", "call A 0 0.3 ready\ncall B 0.3 0.2 yes\ncall A 0.5 0.3 good\n")
    assert read_transcript("a.ctm").words == "ready yes good"


def test_speaker_labels_join_words_and_never_stand_alone(project):
    saved(project, "a.rttm", RTTM)
    saved(project, "a.ctm", "call 1 0.5 0.5 hello\ncall 1 1 1 there\ncall 1 61 1.25 hi\n")
    words = [{"word": " hello", "start": 0.5, "end": 1}, {"word": " there", "start": 1, "end": 2}]
    segment = {"start": 0.5, "end": 62.25, "text": "hello there hi"}
    timed = segment | {"words": [*words, {"word": "hi", "start": 61, "end": 62.25}]}
    saved(project, "a.json", json.dumps({"segments": [timed]}))
    assert read_transcript(["a.ctm", "a.rttm"]).turns == read_transcript(["a.rttm", "a.json"]).turns == TURNS
    saved(project, "a.json", json.dumps({"segments": [segment]}))
    assert "change of speaker within 1" in suite_with(project, ["a.json", "a.rttm"]).problems[0].message
    assert read_speaker_turns("a.rttm") == (Turn("", "Jo", Span(0.4, 2.1)), Turn("", "Al", Span(61.3, 63.3)))
    with pytest.raises(otoscope.InputError, match="speaker labels but no words"):
        suite_with(project, "a.rttm")


def test_rolling_captions_say_each_line_once(project):
    cues = [" \none<00:00:00.500><c> two</c>", "one two\n ", "one two\nthree<00:00:02.500><c> four</c>"]
    text = "WEBVTT\n\n" + "\n\n".join(f"00:0{n}.000 --> 00:0{n + 1}.000\n{cue}" for n, cue in enumerate(cues))
    assert read_transcript(saved(project, "a.vtt", text)).words == "one two three four"


def test_words_are_not_taken_for_a_speaker_or_a_cue_number(project):
    text = "1\n00:00:00,000 --> 00:00:01,000\nRemember: room\n\n2\n00:00:01,000 --> 00:00:02,000\n12\n"
    assert read_transcript(saved(project, "a.srt", text)).words == "Remember: room 12"


def test_whole_seconds_are_not_taken_for_milliseconds(project):
    saved(project, "a.tsv", 'start\tend\ttext\n3\t5\t"Stop" he said\n')
    assert read_transcript("a.tsv").turns == (Turn('"Stop" he said', None, Span(3, 5)),)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.srt", SAMPLES["a.srt"].replace("01,000 -->", "01,000 ->"), "line 6: expected a cue's times"),
        ("a.vtt", SAMPLES["a.vtt"].replace("01:02.250", "00:02.250"), "line 10: ends before it starts"),
        ("a.TextGrid", SAMPLES["a.TextGrid"][:-12], "cut short"),
        ("a.TextGrid", textgrid(phones=[(0, 1, "HH")]), "no tier of words"),
        ("a.TextGrid", textgrid(Dutch=[(0, 1, "hoi")], French=[(0, 1, "salut")]), "the same times"),
        ("a.TextGrid", textgrid(Jo=[(0, 9, "hello")], mood=[(1, 8, "glad")]), "always talk at once"),
        ("a.stm", "other 1 Jo 0 1 no", "is about 'other', not 'call'"),
        ("a.stm", "my call 1 Jo 0 1 no", "line 1: has a space in the name"),
        ("a.eaf", ELAN[:-30], "not valid XML"),
        ("a.eaf", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "not valid XML"),
        ("a.stm", "call 1 0 1 hello there", "line 1: 'hello' is no time"),
        ("a.ctm", "call 1 0 1 New York", "with one word"),
        ("a.tsv", "start\tend\ttext\n1\t2\n", "line 2"),
        ("a.tsv", "start\tend\ttext\n\t2\thello\n", "an end but no start"),
        ("a.json", '{"results": []}', "neither Whisper's"),
        ("a.json", '[{"id": "a", "sources": []}]', "name the supervisions"),
        ("a.docx", "PK", "no format that is read"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(project, name, text, words):
    with pytest.raises(otoscope.InputError, match=f"suite.jsonl:1: transcript .*{name}: .*{words}"):
        suite_with(project, saved(project, name, text))


@pytest.mark.parametrize("name", ["absent.srt", "data/train", "absent.stm#call"])
def test_a_path_is_never_taken_for_the_words(project, name):
    with pytest.raises(otoscope.InputError, match="no such file"):
        suite_with(project, name)


@st.composite
def damaged_samples(draw):
    name, text = draw(
        st.sampled_from([*SAMPLES.items(), ("a.rttm", RTTM), *((name, text) for name, (_, text) in TOOLS.items())])
    )
    pieces = re.findall(r'"[^"\n]*"|[\w.]+|\W', text)
    junk = st.sampled_from(["", "-1", "1e999", "nan", "null", "[]", "{}", '"', "\n", "9" * 400, "²", "true", *pieces])
    for at, piece in draw(st.lists(st.tuples(st.integers(0, len(pieces) - 1), junk), min_size=1, max_size=3)):
        pieces[at] = piece
    return name, "".join(pieces)


@settings(derandomize=True, deadline=None, max_examples=1500, database=None)
@given(damaged_samples())
def test_a_damaged_file_gives_sound_turns_or_a_refusal(sample):
    name, text = sample
    try:
        turns = READERS[name[name.rindex(".") :].lower()](text).select(None, "call.wav").turns
    except ValueError:
        return
    assert all(isinstance(t.text, str) and (not t.span or 0 <= t.span.start <= t.span.end < 1e300) for t in turns)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(' "!=[]1a\n<>é', min_size=1), max_size=5))
def test_any_label_survives_a_textgrid(labels):
    contents = READERS[".textgrid"](textgrid(Jo=[(n, n + 1, label) for n, label in enumerate(labels)]))
    assert [turn.text for turn in contents.select(None, None).turns] == [
        " ".join(x.split()) for x in labels if x.strip()
    ]


@pytest.mark.parametrize(
    ("name", "turns", "speakers", "first", "start"),
    [
        ("elan/fables_01_03_aesop_64kb.eaf", 16, 1, "This is a libriVox recording", 0.61),
        ("elan/test.eaf", 8, 1, "How do you read this?", 1.04),
        ("kaldi#lbi-1272-141231-0000", 1, 1, "A MAN SAID TO THE UNIVERSE SIR I EXIST", 0),
        ("lhotse/ES2011a_sups.jsonl.gz", 348, 4, "HERE WE GO", 34.27),
        ("lhotse/cuts.json", 2, 2, "I'M ABIGAIL CLAFLIN", 1.46),
        ("nist/hyp1.ctm#recordingA", 2, 0, "Effort made was a lot", 0),
        ("nist/ref.stm#recordingB", 2, 1, "Hop on the bandwagon", 3),
        ("textgrid/all_tiers_have_the_same_name.TextGrid#3", 1, 1, "Bob", 0.41),
        ("textgrid/bobby_phones_elan.TextGrid#phone", 13, 0, "B", 0.06),
        ("textgrid/bobby_words_with_newlines_longfile.TextGrid", 1, 0, "BOBBY RIPPED THE LEDGER", 0.06),
        ("textgrid/day1_consultation01_doctor.TextGrid", 53, 1, "Hello? Hi.", 2.53),
        ("textgrid/day1_consultation01_patient.TextGrid", 56, 1, "Hello, how are you?", 3.91),
        ("textgrid/mary.TextGrid", 1, 0, "mary rolled the barrel", 0.32),
        ("textgrid/mary_longfile_with_negative_zero.TextGrid", 1, 0, "mary rolled the barrel", 0.32),
        *((f"whisper/dosparlants.{kind}", 14, 2, "Hola, bon dia, com", 0) for kind in ("json", "srt", "vtt")),
        ("whisper/dosparlants.tsv", 14, 0, "Hola, bon dia, com", 0),
        ("whisper/gossos.json", 2, 0, "Igual que la majoria de mamíferes", 1.18),
        ("whisper/sintel-en.vtt", 14, 1, "This blade has a dark past.", 18.7),
    ],
)
def test_real_transcripts(shared, name, turns, speakers, first, start):
    found = read_transcript(shared / "data" / "annotations" / name)
    assert (len(found.turns), len({turn.speaker for turn in found.turns} - {None})) == (turns, speakers)
    opening = found.spoken().turns[0]
    assert opening.text.startswith(first) and opening.span.start == pytest.approx(start, abs=0.006)


def test_real_speaker_labels(shared):
    turns = read_speaker_turns(shared / "data/annotations/nist/debug.train.rttm", "trn00.wav")
    assert len(turns) == 14 and turns[0] == Turn("", "MÉO069", Span(3.168, 3.968))
