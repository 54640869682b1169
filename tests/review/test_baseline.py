"""A person's answers, scored as a run."""

import pytest
from support.films import write_film

import otoscope
from otoscope import InputError


@pytest.fixture
def sit(project, review):
    return lambda person="reviewer-2", **more: review(reviewer=person, baseline=project.folder / "people", **more)


def answer(page, position, **given):
    task = page.tasks()[position]
    for media in filter(None, [task["media"], *(clip["media"] for clip in task["clips"])]):
        page.listen(media)
    return page.decide(task, **given)


def test_a_baseline_is_a_run_that_compare_accepts(project, rows, sit):
    project.write("suite.jsonl", rows)
    page = sit()
    assert page.decide(page.tasks()[0], text="tangerine").json["code"] == "listen"
    for position, given in enumerate([{"text": "Tangerine."}, {"option": 0}, {"text": "9:30"}]):
        assert answer(page, position, **given).status == 200
    assert page.server.finish().complete
    audio = project.summary("people")["conditions"]["audio"]
    assert (audio["outcomes"], audio["error_kinds"]) == ({"correct": 2, "wrong": 1}, {"wrong_speaker": 1})
    replies = project.write("replies.jsonl", [{"id": row["id"], "reply": "B"} for row in rows])
    otoscope.score("suite.jsonl", replies, out="model", progress=False)
    (contrast,) = otoscope.compare("model", "people").analysis.contrasts
    assert (contrast.gained, contrast.lost) == (("q1", "q3"), ("q2",))


def test_a_baseline_is_a_row_beside_a_run_that_heard_the_recordings(project, rows, sit):
    project.write("suite.jsonl", [row | {"tags": {"level": "1"}} for row in rows])
    page = sit()
    for position, given in enumerate([{"text": "Tangerine."}, {"option": 0}, {"text": "9:30"}]):
        answer(page, position, **given)
    page.server.finish()
    otoscope.run("suite.jsonl", model=lambda request: "B", conditions="audio", out="model", progress=False)
    table = otoscope.compare("model", "people").summary["tables"]["level"]
    assert [(own["1"]["n"], own["1"]["accuracy"]) for own in table.values()] == [(3, 1 / 3), (3, 2 / 3)]


def test_an_answer_rewrites_no_record(project, rows, sit):
    project.write("suite.jsonl", rows)
    page, record = sit(), project.folder / "people/record/attempts.jsonl"
    before = record.read_bytes()
    answer(page, 0, text="tangerine")
    assert record.read_bytes() == before and otoscope.rescore("people").results[0]["outcome"] == "correct"


def test_nothing_that_gives_the_answer_away_reaches_the_page(project, rows, sit):
    (project.folder / "call.wav").rename(project.folder / "tangerine.wav")
    telling = {"audio": "tangerine.wav", "evidence": {"audio": [[1.234, 2]]}, "tags": {"fruit": "tangerine"}}
    project.write("suite.jsonl", [row | telling | {"id": f"tangerine-{at}"} for at, row in enumerate(rows)])
    page = sit()
    for task in page.tasks():
        page.listen(task["media"])
        page.send("GET", f"/media/{task['media']}/sound")
    answer(page, 1, option=1)
    assert not any(secret in page.received for secret in (b"tangerine", b"1.234", b"9:30", b"correct", b"wrong_"))


def test_where_only_voice_samples_are_sent_only_they_can_be_heard(project, rows, sit):
    clips = [{"label": "Sample", "start": 1.75, "end": 2.25}]
    project.write("suite.jsonl", [rows[1] | {"clips": clips, "clips_only": True}])
    page = sit()
    (task,) = page.tasks()
    assert task["media"] is None and b"1.75" not in page.received
    assert len(page.send("GET", f"/media/{task['clips'][0]['media']}/sound").body) == 44 + 16000
    assert answer(page, 0, option=1).status == 200


def test_authors_and_reviewers_do_not_answer_their_own_items(project, rows, review, sit):
    project.write("suite.jsonl", [rows[0] | {"tags": {"made_by": "human:Reviewer-1"}}, *rows[1:]])
    review().vote("q2")
    assert [task["question"] for task in sit("reviewer-1").tasks()] == ["When does it open?"]
    review().vote("q3")
    with pytest.raises(InputError, match="wrote or reviewed every item"):
        sit("REVIEWER-1")


def test_marked_evidence_is_scored_on_every_answer(project, rows, sit):
    project.write("suite.jsonl", rows)
    page = sit()
    answer(page, 0, text="tangerine", evidence={"audio": [[1, 1.25]]})
    answer(page, 1, option=1)
    answer(page, 2, text="9:30", evidence={"audio": [[0, 1]]})
    results = page.server.finish().results
    assert [(row["outcome"], row.get("bg")) for row in results] == [("correct", 0.5), ("correct", 0), ("correct", None)]


@pytest.mark.parametrize("evidence", [{}, {"audio": [[0, 1]]}])
def test_a_pick_is_scored_as_meant_where_the_options_are_letters(project, rows, sit, evidence):
    project.write("suite.jsonl", [rows[2] | {"id": name, "options": ["C", "A", "B"], "answer": "A"} for name in "xyz"])
    page = sit()
    for position in range(3):
        answer(page, position, option=position, evidence=evidence)
    assert [row["outcome"] for row in page.server.finish().results] == ["wrong", "correct", "wrong"]


def test_unanswered_and_changed_items_are_not_scored(project, rows, sit):
    project.write("suite.jsonl", rows)
    page = sit()
    answer(page, 0, text="tangerine")
    answer(page, 1, option=1)
    assert project.otoscope("report", "people").status == 3, "the record is whole without a tidy end"
    assert project.summary("people")["conditions"]["audio"]["outcomes"] == {"correct": 2, "error": 1}
    project.write("suite.jsonl", [rows[0], rows[1] | {"options": ["来电者", "客服", "无法判断"]}])
    assert [row["outcome"] for row in sit().server.finish().results] == ["correct", "error"]


def test_people_share_a_suite_out_without_seeing_or_replacing_answers(project, rows, sit):
    project.write("suite.jsonl", rows)
    answer(sit(), 0, text="mandarin")
    other = sit("reviewer-3")
    assert answer(other, 0, text="lemon").status == 409 and b"mandarin" not in other.received


def test_a_video_is_put_as_av_or_as_sound_alone(project, sit):
    write_film(project.folder / "film.mp4", 2)
    project.write("suite.jsonl", [{"video": "film.mp4", "question": "When?", "answer": "now"}])
    pages = sit(), sit(conditions=["audio"])
    assert [page.get(f"media/{page.tasks()[0]['media']}")["tracks"] for page in pages] == [["picture"], ["sound"]]
    answer(pages[0], 0, text="now")
    assert pages[0].server.finish().summary["conditions"]["av"]["accuracy"] == 1
    with pytest.raises(InputError, match="was begun with no --conditions"):
        sit(conditions=["audio"])


def test_another_run_is_not_written_over(project, rows, sit):
    otoscope.score(project.write("suite.jsonl", [row | {"reply": "x"} for row in rows]), out="people", progress=False)
    with pytest.raises(InputError, match="holds something else"):
        sit()
