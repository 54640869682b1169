"""MMAU-Pro's layout, its rule, and the file for its authors' script."""

import zipfile

import pyarrow.parquet as pq
import pytest
from support.items import make_attempt
from support.sound import pitch, tone, write_wav

from otoscope import Reply
from otoscope.core.assessment import Assessment, Assessor, Ruling
from otoscope.core.item import Item, Key
from otoscope.core.target import Rubric
from otoscope.scoring.official import find_rules

from .releases import put_parquet

NAME = "mmau-pro"
PITCHES = {"a": 200, "copy": 200, "b": 300, "c": 400}


def record(name, *sounds, **fields):
    return {
        "id": name,
        "audio_path": [f"data/{sound}.wav" for sound in sounds],
        "question": f"What is heard in {name}?",
        "answer": "A bell",
        "choices": ["A drum", "A bell"],
        "category": "sound",
        "perceptual_skills": ["Timbre", "Pitch"],
        "task_identifier": None,
        "kwargs": None,
    } | fields


def instruction(name, check, **kwargs):
    return record(
        name, "c", category="instruction following", answer=None, choices=[], task_identifier=check, kwargs=kwargs
    )


RECORDS = [
    record("plain", "a"),
    record("three", "b", "c", "a", category="multi"),
    record("open", "copy", category="open"),
    record("lone", "b", choices=["A bell"]),
    record("slip", "b", answer="A gong"),
    instruction("short", "Number Words (at most)", N=2),
    instruction("named", "Include Keywords", keywords="bell, gong"),
]


@pytest.fixture
def build(release, tmp_path):
    def build(records):
        put_parquet(release / "test.parquet", records)
        with zipfile.ZipFile(release / "data.zip", "w") as archive:
            archive.writestr("data/broken.wav", "no sound")
            for name, hertz in PITCHES.items():
                write_wav(tmp_path / "tone.wav", tone(hertz, hertz / 1000))
                archive.write(tmp_path / "tone.wav", f"data/{name}.wav")

    return build


def test_a_question_that_lacks_one_of_its_recordings_is_left_out(imported, build):
    build([record("plain", "a"), record("gone", "a", "absent"), record("bad", "a", "broken"), record("none")])
    done = imported(NAME)
    causes = ("absent.wav does not exist", "broken.wav", "audio_path is missing")
    assert [cause in each.message for cause, each in zip(causes, done.left_out, strict=True)] == [True] * 3


def test_a_limit_unpacks_only_what_it_needs(project, build, release):
    build(RECORDS)
    assert project.otoscope("import", NAME, release, "--out", "suite.jsonl", "--limit", "1").status == 0
    assert [path.name for path in project.folder.glob("suite.media/**/*.wav")] == ["a.wav"]


def test_a_run_is_not_called_official_and_writes_the_authors_file(project, serve, build, release):
    build(RECORDS)
    assert project.otoscope("import", NAME, release, "--out", "suite.jsonl").status == 0
    assert project.otoscope("check", "suite.jsonl").status == 0
    server, judge = serve(lambda call: "A bell"), serve(lambda call: "CORRECTNESS: 5\nOVERALL: 4.5")
    done = project.run(server, "--rules", NAME, "--judge", "openai:Qwen2.5-7B-Instruct", "--judge-base-url", judge.url)
    assert (done.status, "not official" in done.out, project.summary()["official"]) == (0, True, False), done.err
    outcomes = ["correct", "correct", "correct", "skipped", "wrong", "correct", "wrong"]
    assert [row["outcome"] for row in project.rows()] == outcomes
    assert project.summary()["conditions"]["audio"]["accuracy"] == pytest.approx(3.9 / 6)
    asked = {each["id"]: call for each in RECORDS for call in server.calls if each["question"] in call.text}
    assert [pitch(sound) for sound in asked["three"].audio] == [300, 400, 200]
    assert ("exact text" in asked["plain"].text, asked["open"].text, len(judge.calls)) == (
        True,
        "What is heard in open?",
        1,
    )
    (table := project.folder / "out/mmau-pro.parquet").unlink()
    assert project.otoscope("report", "out").status == 0
    rows = {row["id"]: row for row in pq.read_table(table).to_pylist()}
    assert {row["model_output"] for row in rows.values()} == {"A bell"}
    assert (rows["slip"]["answer"], rows["slip"]["choices"], rows["open"]["answer"]) == (
        "A gong",
        ["A drum", "A bell"],
        "A bell",
    )
    assert (rows["short"]["task_identifier"], rows["short"]["kwargs"]["N"]) == ("Number Words (at most)", 2)


def test_copies_of_a_recording_share_a_cluster(imported, build):
    build(RECORDS[:3])
    plain, three, opened = imported(NAME).suite
    assert plain.cluster == opened.cluster != three.cluster
    assert (three.tags["recordings"], three.tags["perceptual_skills"]) == ("3", "Pitch, Timbre")


def score(category, published, reply, *assessments):
    item = Item(
        id="1", question="Say it.", target=Rubric("", ("",)), tags={"category": category}, published=Key(published, ())
    )
    return find_rules(NAME).score(
        item, make_attempt(id="1", condition="audio", reply=Reply(reply), assessments=assessments)
    )


@pytest.mark.parametrize(
    ("published", "passes", "fails"),
    [
        ('["Forbidden Words", {"forbidden_words": "cat, dog"}]', "A bird", "A Catalogue"),
        ('["Keyword Frequency", {"keyword": "Cat", "N": 2}]', "cat, CAT, cats", "cat cat cat"),
        ('["Number Sentences (range)", {"N1": 2, "N2": 2}]', 'He said "no." It is 3.5 m', "One. Two! Three?"),
        ('["All-capital Words (at least)", {"N": 2}]', "I SAID so", "I said so"),
        ('["Number Paragraphs", {"N": 2}]', "a *** b ***", "a\n\nb"),
        ('["Number Bullets", {"N": 2}]', "* a\n * b", "- a\n- b"),
        ('["Postscript", {"postscript_marker": "P.S."}]', "It stops", "It ends"),
        ('["End Checker", {"end_phrase": "Any questions?"}]', "any questions!", "Any questions? No"),
        ('["Repeat Prompt", {}]', "say it. Done", "Done. Say it."),
        ('["Two Responses", {}]', "a ****** b", "a ****** A"),
        ('["Quotation", {}]', ' "a" ', ""),
    ],
)
def test_an_instruction_is_checked_as_by_the_authors(published, passes, fails):
    assert [score("instruction following", published, reply).correct for reply in (passes, fails)] == [True, False]


@pytest.mark.parametrize(
    ("verdict", "credit"),
    [("Correctness: 1\nOverall: 4.5 - fine", 0.9), ("CORRECTNESS: 5\nCLARITY: 5\nOVERALL: 3", 0.8), ("Fine.", None)],
)
def test_a_rating_earns_its_fifth_and_an_unreadable_one_nothing(verdict, credit):
    found = score("open", "A bell", "It rings", Assessment(by=Assessor.BENCHMARK, parts=(Ruling(verdict),)))
    assert (found.credit, found.unreadable_verdict) == (credit, credit is None)
