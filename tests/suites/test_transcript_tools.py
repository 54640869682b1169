"""Transcripts as meeting tools, recognisers and labelling tools write them."""

import json

import pytest
from support.transcripts import TALK, TOOLS, entries, label_studio, srt

import otoscope
from otoscope.authoring.annotate.seglst import with_fields
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.transcripts import TranscriptReader, read_speaker_turns, read_transcript
from otoscope.suites.write import write_suite


@pytest.fixture
def read(tmp_path):
    """Returns the spoken turns and the warnings, and keeps the form in `read.form`."""

    def read(name, content, recording="call.wav", **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name.partition("#")[0]).write_text(text, encoding="utf-8")
        reader = TranscriptReader(tmp_path)
        source = reader.read(name, tmp_path / recording, **options)
        read.form = source.form
        return source.transcript.spoken().turns, " ".join(reader.new_warnings())

    return read


def script(turns):
    return " / ".join(f"{turn.speaker}={turn.text}" if turn.speaker else turn.text for turn in turns)


@pytest.mark.parametrize("name", TOOLS)
def test_each_tool_gives_its_words_speakers_and_times(read, name):
    form, text = TOOLS[name]
    turns, warnings = read(name, text)
    assert [(turn.text, turn.span.start) for turn in turns] == [(said, start) for _, start, _, said in TALK]
    first, second, third = (turn.speaker for turn in turns)
    assert first and second and first == third != second
    assert [turn.span.end for turn in turns] in ([2.5, 5, 62], [4, 61, 61.5])
    assert (read.form, warnings) == (form, "")


@pytest.mark.parametrize(
    ("cues", "said"),
    [
        (["one two", (1, 1.01, "one two\n "), (1.01, 2, "one two\nthree"), "x\nfour"], "one two / three / x four"),
        (["a b", "a b\nc", "a b\nc\nd", "c\nd\ne f"], "a b / c / d / e f"),
        (["so", "so\nno", "no\nno", "no\nno", "no\nwait"], "so / no / no / no / wait"),
        (["good", "good morning", "good morning all", "hi"], "good / morning / all / hi"),
        (["明天", "明天几点", "明天几点开会"], "明天 / 几点 / 开会"),
        (["Jo: a b", "Jo: a b\nc d", "Jo: c d\ne", "Al: f"], "Jo=a b / Jo=c d / Jo=e / Al=f"),
        (["Jo: a", "Jo: a\nJo: b c d", "Jo: b c d\nJo: e"], "Jo=a / Jo=b c d / Jo=e"),
        (["<u>Go</u> on", "Go on", "Go <u>on</u>", "<u>Go</u> on", "Go <u>on</u>", "<u>No</u>"], "Go on / Go on / No"),
        (['[Jo]: <font color="#0f0">Go</font> on', '[Jo]: Go <font color="#0f0">on</font>'], "Jo=Go on"),
        # People repeat themselves too.
        (["No.", "No.", "No. Never.", "Why?"], "No. / No. / No. Never. / Why?"),
        (["<i>la la la</i>", "la la la", "la la la"], "la la la / la la la / la la la"),
    ],
)
def test_captions_that_show_words_again_say_them_once(read, cues, said):
    assert script(read("a.srt", srt(*cues))[0]) == said


@pytest.mark.parametrize(
    ("cues", "said"),
    [
        (["Jo: Hi", "there", "again", "Al: So", "what"], "Jo=Hi / Jo=there / Jo=again / Al=So / Al=what"),
        (["<v Jo>Hi", "there", "[Music]", "again", ">> Who?", "Me"], "Jo=Hi / Jo=there / Jo=again / Who? / Me"),
        (["[Jo] Hi", "you", "two", "[Al] So", "ok"], "Jo=Hi / Jo=you / Jo=two / Al=So / Al=ok"),
        (["(speaker 0) Hi", "(speaker ?) So", "(speaker 1) Ok"], "speaker 0=Hi / So / speaker 1=Ok"),
        (["(Jo)\nHi\n-\n \n(Al)\nSo", "()\nWho?", "(Jo)\nMe"], "Jo=Hi / Al=So / Who? / Jo=Me"),
        (["Jo: Hi", "all", "al brandt: So", "Jo: Ok"], "Jo=Hi / Jo=all / al brandt=So / Jo=Ok"),
        (["Hi.", "Jo: Who", "is", "it", "Al: Me", "again"], "Hi. / Jo=Who / Jo=is / Jo=it / Al=Me / Al=again"),
        (
            ["SPEAKER_00 hi", "Speaker 2 So", "Speaker 3 is broken"],
            "SPEAKER_00=hi / Speaker 2=So / Speaker 2=Speaker 3 is broken",
        ),
        (["Jo - Hi", "Al - So", "Jo - Ok - fine"], "Jo=Hi / Al=So / Jo=Ok - fine"),
        (["<Jo> Hi", "(Laughs) Ha", "<Al> So"], "Jo=Hi / Jo=(Laughs) Ha / Al=So"),
        (["(Jo Laughlin)\nHi", "(Al)\nSo"], "Jo Laughlin=Hi / Al=So"),
        (["Jo: Who? Al: Me.", "Al: Yes."], "Jo=Who? / Al=Me. / Al=Yes."),
        (["Jo: Hi", "Al: So", "The plan is: go", "Note: Soon"], "Jo=Hi / Al=So / Al=The plan is: go / Al=Note: Soon"),
        (["Jo: Buy the\nfollowing: milk", "Al: At 9:30"], "Jo=Buy the following: milk / Al=At 9:30"),
        (["(laughs) Oh", "(sighs) Well", "(laughs) Ha"], "(laughs) Oh / (sighs) Well / (laughs) Ha"),
        (["[Music] Oh", "[Applause] Well"], "Oh / Well"),
        ([*"abcdefghij", "MAN: Stop!", "Why?"], "a / b / c / d / e / f / g / h / i / j / MAN=Stop! / Why?"),
    ],
)
def test_names_are_told_from_words_and_carried_over(read, cues, said):
    assert script(read("a.srt", srt(*cues))[0]) == said


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Jo: hi\nAl: I\nlost\nmy\ncard", "Jo=hi / Al=I / Al=lost / Al=my / Al=card"),
        ("00:00:01 Jo: hi\n00:00:05 Al: so", "Jo=hi / Al=so"),
        ("Jo  0:00\nhi\nAl  0:05\nso", "Jo=hi / Al=so"),
        ("Jo  0:00\nhi\n0:03\nwho\nAl  0:05\n10:30", "Jo=hi / who / Al=10:30"),
        ("Jo\nHi\nall.\n\nAl\nSo.\n\nJo\nOk.", "Jo=Hi all. / Al=So. / Jo=Ok."),
        ("Jo 0:00\nhi", "Jo=hi"),
        ("0.0\t1.5\thi\n1.5\t2.0\tso", "hi / so"),
        ("Well.\n[0:30] Fine.\n[1:00] Bye.", "Well. / Fine. / Bye."),
        ("Agent: Hi. Caller: So. Agent: Bye.", "Agent=Hi. / Caller=So. / Agent=Bye."),
        (srt("Jo: hi", "Al: so"), "Jo=hi / Al=so"),
        ("10:30 suits me", None),
        ("we meet at  10:30", None),
        ("we meet at  10:30 or at  11:00", None),
        ("See you at 10:30\nor else at 11:00\nfine", None),
        ("Remember: room 12", None),
    ],
)
def test_text_in_a_cell(tmp_path, text, said):
    turns = TranscriptReader(tmp_path).read(text, None).transcript.turns
    assert script(turns) == (said or text.replace("\n", " / "))


def test_a_cue_that_ends_before_it_starts_lasts_until_the_next(read):
    turns, warnings = read("a.srt", srt((1, 2, "a"), (50, 0, "b"), (53, 52.9, "one second long")))
    assert [turn.span for turn in turns] == [Span(1, 2), Span(50, 53), Span(53, 54)]
    assert "line 6: ends before it starts" in warnings


def test_times_of_day_count_from_when_the_recording_began(read):
    text = "[Jo] 23:59:58\nHi\n\n[Al] 00:00:03\nSo\n"
    turns, warnings = read("a.txt", text)
    assert turns == (Turn("Hi", "Jo"), Turn("So", "Al")) and "has times of day" in warnings
    assert [turn.span.start for turn in read("a.txt#23:59:50", text)[0]] == [8, 13]
    with pytest.raises(ValueError, match="line 1: is said before"):
        read("a.txt#23:59:59", text)


def test_chinese_words_are_joined_without_spaces_or_tags(read):
    times = [[0, 200], [200, 400], [400, 900], [3000, 3300]]
    turns, _ = read("a.json", [{"key": "call", "text": "<|zh|><|HAPPY|>你好，Jo。好", "timestamp": times}])
    assert turns == (Turn("你好， Jo。", None, Span(0, 0.9)), Turn("好", None, Span(3, 3.3)))


def test_words_after_the_last_speaker_label_are_kept(read):
    chunks = [{"timestamp": [0, 1], "text": "a"}, {"timestamp": [1, None], "text": "b"}]
    assert script(read("a.json", {"speakers": [chunks[0] | {"speaker": "Jo"}], "chunks": chunks})[0]) == "Jo=a / b"


def test_a_recognisers_words_are_not_read_from_the_reference_beside_them(read):
    nemo = {"audio_filepath": "call.wav", "duration": 2, "text": "right", "pred_text": "write"}
    task = label_studio([("Speech", 0, 2, "right")]) | label_studio([("Speech", 0, 2, "write")], key="predictions")
    for content in (nemo, [task]):
        assert read("a.json", content)[0] == (Turn("right", None, Span(0, 2)),)
        assert read("a.json", content, recognised=True)[0] == (Turn("write", None, Span(0, 2)),)


@pytest.mark.parametrize(("name", "machine"), [("deepgram", True), ("vibevoice", True), ("label-studio", False)])
def test_a_services_transcript_does_not_pass_for_a_persons(tmp_path, name, machine):
    (path := tmp_path / "call.json").write_text(TOOLS[f"{name}.json"][1])
    assert bool(with_fields(read_transcript(path, "call.wav").turns, path, "call")[1]) is machine


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.json", entries("Sprecher", "start", "end", "text"), "has speakers under 'Sprecher'"),
        ("a.json", entries("speaker", "t0", "t1", "text"), "has times under 't[01]'"),
        ("a.json", entries("speaker", "start", "finish", "text"), "has times under 'finish'"),
        ("a.json", {"text": "hi", "phrases": [{"phrase": "hi", "start": 1}]}, "has times under 'start'"),
        ("a.json", {"segments": [{"text": "hi"}], "diarization": [{"speaker": "A"}]}, "has speakers under"),
        ("a.json", [{"text": "a", "segments": [{"start": 0, "text": "a"}]}] * 2, "has times under 'start'"),
        ("a.csv", "speaker no,text\n1,hi\n", "has speakers under 'speaker no'"),
        ("a.txt", "Hi [00:00:05] and so [00:00:10] on", "line 1: has times in a layout that is not read"),
        ("a.txt", "1.000000;4.000000;Hi\n5.0;8.0;So", "has times in a layout that is not read"),
        ("a.txt", "1.0\t2.0\ta\nn/a\t4.0\tb\n" + "5.0\t6.0\tc\n" * 9, "line 2: has times unlike"),
        ("a.txt", "0:00:01.000,0:00:04.000\nHi\n", "has times in a layout that is not read"),
        ("a.txt", "Jo\t\t0.5\t2.0\tHi\nAl\t\t3.0\t4.0\tSo", "has times in a layout that is not read"),
    ],
)
def test_speakers_and_times_that_cannot_be_read_are_refused(read, name, content, words):
    with pytest.raises(ValueError, match=words):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.json", entries("side", "start", "end", "text"), "if 'side' names them"),
        ("a.json", [{"at": 0.5, "text": "a"}, {"at": 2.5, "text": "b"}], "if 'at' holds them"),
        ("a.srt", srt("Mara: Hello", "and so", "on"), "if it is a speaker, write [Mara]:"),
        ("a.txt", "Weekly call\nJo  0:01\nHi\nAl  0:05\nSo", "'Weekly call', which is left out"),
    ],
)
def test_what_may_be_a_speaker_a_time_or_speech_is_warned_of(read, name, content, words):
    assert words in read(name, content)[1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("call.json", [{"session_id": "call2", "words": "hi"}]),
        ("a.json", {"audio_filepath": "call2", "text": "hi"}),
        ("a.json", {"file": "call2", "segments": [{"start": 0, "end": 1, "text": "hi"}]}),
        ("a.json", [{"key": "call2", "text": "hi"}]),
        ("a.csv", "session_id,text\ncall2,hi\n"),
        ("a.ctm", "call2 1 0 1 hi"),
    ],
)
def test_another_calls_transcript_is_refused_until_it_is_named(read, name, content):
    with pytest.raises(ValueError, match=r"is about 'call2', not 'call'.*add #call2"):
        read(name, content)
    for typed, recording in ((f"{name}#call2", "call.wav"), (name, "CALL2.flac"), (name, "call2.Mix-Headset.wav")):
        assert script(read(typed, content, recording)[0]) == "hi"


def test_a_transcript_that_items_share_is_written_and_read_back(project):
    row = {"audio": "call.wav", "answer": "Jo", "transcript": [{"session_id": "any", "text": "hi"}]}
    first, second = otoscope.load_suite(project.write("suite.jsonl", [row | {"question": q} for q in "AB"]))
    write_suite(project.folder / "out.jsonl", [first, second])
    assert list(project.folder.glob("out.transcripts/*.json"))
    assert otoscope.load_suite("out.jsonl")[1].transcript.words == "hi"


def test_names_with_spaces_in_speaker_labels(tmp_path):
    (path := tmp_path / "a.rttm").write_text("SPEAKER site visit 2 1 1.0 2.5 <NA> <NA> Mara Quill <NA> <NA>\n")
    assert read_speaker_turns(path, "site visit 2.wav") == (Turn("", "Mara Quill", Span(1, 3.5)),)


def test_check_shows_how_each_transcript_was_read(project):
    (project.folder / "a.txt").write_text(TOOLS["otter.txt"][1])
    rows = [
        {"question": f"{n}?", "answer": "Jo", "transcript": "a.txt", "asr_transcript": f"who {n}"} for n in range(3)
    ]
    assert project.otoscope("check", project.write("suite.jsonl", rows).name).out.splitlines()[:4] == [
        "a.txt: read as Otter or Teams text: 3 turns, 2 speakers (Jo; Al), 00:01-01:02",
        "  first line: [00:01-00:04] Jo: Who pays?",
        "suite.jsonl:1 (asr_transcript): read as text (and 2 more rows in this form): 1 turn, no speakers, no times",
        "  first line: who 0",
    ]
