import pytest

from otoscope.core.item import Evidence
from otoscope.core.span import Span

from .releases import eva_record, eva_release, put


def test_a_record_becomes_an_item_with_its_video_and_evidence(release, imported):
    (item,) = imported("evaomni", eva_release(release, [eva_record(12)])).suite
    assert (item.id, item.answer, item.video.name, item.audio) == ("12", "A cat", "007.mp4", None)
    assert item.tags == {"level": "2", "capability": "Event Binding"}
    assert item.evidence == Evidence((Span(10, 20),), (Span(60, 64),))


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        (["A. B", "B. A"], "A"),
        ("A. A door\r\nB. A cat\non a wall\r\nC. A train\n", "A cat\non a wall"),
        ("A. A door B. A cat C. A train", "A cat"),
        (["A door", "A cat"], "A cat"),
        (["A. A. Lincoln", "B. B. Franklin"], "B. Franklin"),
    ],
)
def test_the_answer_is_the_option_at_its_letter(release, imported, options, answer):
    (item,) = imported("evaomni", eva_release(release, [eva_record(options=options)])).suite
    assert (item.answer, item.target.right_options) == (answer, {1})


def test_of_identical_options_the_keyed_one_is_marked(release, imported):
    done = imported("evaomni", eva_release(release, [eva_record(options="A. A cat\nB. A cat\nC. A train")]))
    assert (done.suite[0].target.option_kinds, len(done.warnings)) == (("", "correct", ""), 1)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"qa_id": None}, "qa_id is missing"),
        ({"qa_id": "1"}, "duplicate id"),
        ({"video_id": 8}, "resized_video/008.mp4 does not exist"),
        ({"video_id": "../../private"}, "lies outside"),
        ({"answer": "F"}, "answer 'F'"),
        ({"evidence": None}, "evidence.audio is missing"),
        ({"evidence": {"audio": [{"time": "[00;10,00:20]"}], "visual": []}}, "evidence.audio holds"),
    ],
)
def test_a_bad_record_is_left_out_and_named(release, imported, tmp_path, fields, named):
    put(tmp_path / "private.mp4", "private")
    done = imported("evaomni", eva_release(release, [eva_record(), eva_record(2) | fields]))
    (problem,) = done.left_out
    assert (len(done.suite), "test_file.json, record 2" in problem.place, named in problem.message) == (1, True, True)


def test_the_original_videos_stand_in_with_a_warning(release, imported):
    eva_release(release, [eva_record()])
    (release / "resized_video").rename(release / "rawvideo")
    done = imported("evaomni")
    assert (done.suite[0].video.parent.name, "rawvideo is used" in done.warnings[0].message) == ("rawvideo", True)


@pytest.mark.parametrize(("name", "terms"), [("evaomni", "data set's page"), ("msu-bench", "non-commercial")])
@pytest.mark.parametrize("folder", ["empty", "missing"])
def test_a_user_without_the_data_is_told_how_to_get_it(project, name, terms, folder):
    (project.folder / "empty").mkdir()
    kept = put(project.folder / "suite.jsonl", "earlier")
    done = project.otoscope("import", name, folder, "--out", "suite.jsonl")
    assert (done.status, "hf download" in done.err, terms in done.err, kept.read_text()) == (2, True, True, "earlier")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["eva", "release", "--out", "suite.jsonl"], "evaomni, "),
        (["evaomni", "release", "--out", "release/test_file.json"], ".jsonl"),
        (["evaomni", "release", "--out", "suite.jsonl", "--revision", "main"], "for a download"),
    ],
)
def test_bad_usage_is_refused(project, release, arguments, said):
    eva_release(release, [eva_record()])
    done = project.otoscope("import", *arguments)
    assert (done.status, said in done.err) == (2, True)


def test_the_authors_predictions_score_against_the_imported_suite(project, release):
    eva_release(release, [eva_record(), eva_record(2)])
    assert project.otoscope("import", "evaomni", release, "--out", "suite.jsonl").status == 0
    rows = [{"qa_id": at, "answer": "AB"[at - 1], "audio_evidence": [[10, 20]], "visual_evidence": []} for at in (1, 2)]
    assert project.otoscope("score", "suite.jsonl", put(project.folder / "p.json", rows), "--out", "out").status == 0
    assert project.summary()["conditions"]["av"]["accuracy"] == 0.5


def test_the_miniature_imports_whole(shared, imported):
    done = imported("evaomni", shared / "suites/evaomni-layout")
    assert ([item.id for item in done.suite], done.left_out, done.warnings) == (["1", "2", "3"], (), ())
