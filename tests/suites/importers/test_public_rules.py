"""The rules of MMAU, MMSU, Daily-Omni and Big Bench Audio."""

from dataclasses import replace

import pytest
from support.items import make_attempt, make_item
from support.sound import tone, write_wav

from otoscope import Reply
from otoscope.conditions.prompts import find_prompt
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.item import Key
from otoscope.core.target import Choice
from otoscope.scoring.official import find_rules

from .releases import big_bench_release, mmau_record, mmsu_record, mmsu_release, put_parquet

ITEM = make_item(id="1", question="What rings?", answer="a phone", options=("a bell", "a phone", "a gong"))


def marks(rules, reply, item=ITEM, **more):
    score = find_rules(rules).score(item, make_attempt(id="1", condition="audio", reply=Reply(reply), **more))
    return str(score.outcome), score.extracted


@pytest.mark.parametrize(
    ("rules", "reply", "expected"),
    [
        ("mmau", "It is a PHONE.", ("correct", "B")),
        ("mmau", "a gong", ("wrong", "C")),
        ("mmau", "a phone, not a bell", ("unreadable", None)),
        ("mmau", "B", ("unreadable", None)),
        ("mmsu", " B\n", ("correct", "B")),
        ("mmsu", "The answer is B.", ("correct", "B")),
        ("mmsu", "it is B\n.", ("correct", "B")),
        ("mmsu", "Answer: B", ("wrong", "A")),
        ("mmsu", "D", ("wrong", "D")),
        ("mmsu", "The answer is B", ("skipped", None)),
        ("mmsu", "b", ("skipped", None)),
        ("mmsu", "", ("unreadable", None)),
        ("mmsu", "None", ("unreadable", None)),
        ("daily-omni", " b", ("correct", "B")),
        ("daily-omni", "B. a phone", ("correct", "B")),
        ("daily-omni", "Answer: B", ("wrong", "A")),
        ("daily-omni", "(B)", ("unreadable", None)),
        ("daily-omni", "", ("unreadable", None)),
        ("worldsense", "Answer: (B)", ("correct", "B")),
        ("worldsense", "The best answer is B, not A", ("correct", "B")),
        ("worldsense", "A phone, so B", ("wrong", "A")),
        ("worldsense", "Clearly B", ("wrong", "C")),
        ("worldsense", "Best answer: C", ("correct", "B")),
        ("worldsense", "b. a phone", ("unreadable", None)),
    ],
)
def test_a_reply_is_read_as_the_authors_read_it(rules, reply, expected):
    assert marks(rules, reply) == expected


@pytest.mark.parametrize("name", ["mmau", "mmar", "mmsu", "daily-omni", "worldsense", "big-bench-audio"])
def test_a_failed_call_is_outside_the_denominator_and_the_prompt_exists(name):
    rules = find_rules(name)
    assert rules.score(ITEM, make_attempt(id="1", condition="audio", error="timeout")).outcome == "error"
    asked = find_prompt(rules.prompt).wording(ITEM).question(ITEM)
    assert ("B. a phone" in asked, "exact text" in asked) == (True, name in ("mmau", "mmar"))


def test_identical_options_are_right_for_a_key_of_texts_and_not_for_one_of_letters():
    item = replace(ITEM, target=Choice("a phone", ("a phone", "a phone"), ("", "correct")))
    assert (marks("mmsu", "A", item)[0], marks("daily-omni", "A", item)[0]) == ("correct", "wrong")


def test_mmsu_compares_the_published_texts_exactly_in_every_order():
    assert marks("mmsu", "B", replace(ITEM, published=Key("A phone", ITEM.options))) == ("wrong", "B")
    spaced = replace(ITEM, published=Key("a phone ", ("a bell", "a phone ", "a gong")))
    assert (marks("mmsu", "B", spaced)[0], marks("mmsu", "A", spaced.rotated(1))[0]) == ("correct", "correct")


def test_a_reply_that_mmsu_leaves_out_is_counted_with_its_reason(project, imported, release):
    mmsu_release(release, [mmsu_record(), mmsu_record("s2")])
    imported("mmsu")
    project.write("replies.jsonl", [{"id": "s1", "reply": "B"}, {"id": "s2", "reply": "It goes up"}])
    done = project.otoscope("score", "suite.jsonl", "replies.jsonl", "--rules", "mmsu", "--out", "out")
    figures = project.summary()["conditions"]["audio"]
    assert (done.status, figures["n"], figures["accuracy"], figures["own_rules"]["accuracy"]) == (0, 1, 1, 0.5)
    assert any("1 skipped: MMSU's rules leave out a reply" in note for note in project.summary()["notes"])


@pytest.mark.parametrize(
    ("reply", "judgement", "outcome"),
    [("a bell", True, "correct"), ("a phone", False, "wrong"), ("a phone", None, "error"), (" ", None, "unreadable")],
)
def test_only_the_judge_decides_big_bench_audio(reply, judgement, outcome):
    assert (
        marks("big-bench-audio", reply, assessments=(Assessment(by=Assessor.JUDGE, correct=judgement),))[0] == outcome
    )


def test_big_bench_audio_needs_a_judge_and_takes_its_word(project, imported, release, serve):
    big_bench_release(release, 2)
    imported("big-bench-audio")
    project.write("replies.jsonl", [{"id": "0", "reply": "a trio"}, {"id": "1", "reply": "3"}])
    command = ["score", "suite.jsonl", "replies.jsonl", "--rules", "big-bench-audio", "--out", "out"]
    done = project.otoscope(*command)
    assert (done.status, "--judge" in done.err) == (2, True)
    judge = serve(lambda call: "yes" if "trio" in call.text else "no")
    assert project.otoscope(*command, "--judge", "openai:stand-in", "--judge-base-url", judge.url).status == 0
    assert [row["outcome"] for row in project.rows()] == ["correct", "wrong"]


def test_a_run_from_embedded_sound_is_scored_by_text_in_every_order(project, imported, release, serve):
    wav = release.with_suffix(".wav")
    write_wav(wav, tone(300, 1))
    rows = [mmau_record(audio=wav.read_bytes()), mmau_record("m2", audio=wav.read_bytes(), answer="A gong")]
    put_parquet(release / "data/test_mini-00000-of-00001.parquet", rows)
    imported("mmau")
    server = serve(lambda call: "A phone" if call.audio and "exact text" in call.text else "B")
    assert project.run(server, "--rules", "mmau", conditions="audio,audio@rotate").status == 0
    for figures in project.summary()["conditions"].values():
        assert (figures["n"], figures["accuracy"], figures["own_rules"]["n"]) == (2, 0.5, 1)
