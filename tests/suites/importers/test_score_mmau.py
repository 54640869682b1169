"""`score --rules mmau` beside a separate statement of the authors' rule."""

import json
import random
from collections import Counter

import pytest

from .releases import mmar_record, mmau_record, put

FIELD = "model_output"


def words(text):
    return "".join(char if char.isalnum() or char == "_" else " " for char in text.lower()).split()


def by_the_authors(row):
    """Every word of the answer is in the reply, and none that only other choices have."""
    said, wanted = words(row[FIELD]), words(row["answer"])
    barred = [word for choice in row["choices"] for word in words(choice) if word not in wanted]
    return said != [] and all(word in said for word in wanted) and not any(word in said for word in barred)


def replies(row, pick):
    choice, letter = row["choices"][pick], "ABCDEFGH"[pick]
    return [
        choice,
        letter,
        f"({letter}) {choice}",
        f"The answer is {choice.upper()}.",
        f"<think>Is it {row['choices'][0]}?</think>{choice}",
        " ".join(reversed(choice.split())),
        choice[: len(choice) // 2],
        " or ".join(row["choices"]),
        f"Not {row['answer']}",
        row["answer"],
        "",
        " ... ",
        None,
    ]


def assert_as_the_authors(project, rows, rules="mmau"):
    put(project.folder / "scored.json", rows)
    done = project.otoscope("score", "scored.json", "--reply-field", FIELD, "--rules", rules, "--out", "out")
    answered = [row for row in rows if FIELD in row]
    assert done.status == (0 if answered == rows else 3), done.err
    expected = {row["id"]: by_the_authors(row) for row in answered}
    assert {row["id"]: row["outcome"] == "correct" for row in project.rows() if row["outcome"] != "error"} == expected
    figures = project.summary()["conditions"]["audio"]
    assert (figures["n"], figures["accuracy"]) == (len(expected), pytest.approx(sum(expected.values()) / len(expected)))
    return figures


def with_reply(row, reply):
    return row if reply is None else row | {FIELD: reply}


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_the_real_file_scores_as_by_the_authors(project, shared, seed):
    rows, chance = json.loads((shared / "data/mmau/mmau-test-mini.json").read_bytes()), random.Random(seed)
    # Without a seed the model always gives the first option.
    rows = [
        with_reply(
            row, chance.choice(replies(row, chance.randrange(len(row["choices"])))) if seed else row["choices"][0]
        )
        for row in rows
    ]
    figures = assert_as_the_authors(project, rows)
    for tag, field in (("task", "task"), ("difficulty", "difficulty"), ("sub_category", "sub-category")):
        totals = Counter(row[field] for row in rows if FIELD in row)
        right = Counter(row[field] for row in rows if FIELD in row and by_the_authors(row))
        assert {name: (group["n"], group["accuracy"]) for name, group in figures["by"][tag].items()} == {
            name: (total, pytest.approx(right[name] / total)) for name, total in totals.items()
        }
    assert sum(group["n"] for group in figures["by"]["category"].values()) == figures["n"]


AWKWARD = [
    (["Rain", "Rain", "Wind"], "Rain"),
    (["Wind", "Rain", "Wind"], "Rain"),
    (["A. Lincoln", "B. Franklin"], "B. Franklin"),
    (["(A) Rain", "(B) Wind"], "(A) Rain"),
    (["(A) Rain", "(B) Wind"], "Wind"),
    (["A: major", "B: minor", "C: minor"], "C: minor"),
    (["C", "A", "B"], "A"),
    (["Rain", "Wind"], "B"),
    (["Rain", "Wind"], "wind."),
    (["Rain", "Strong wind"], "Wind"),
    (["Rain", "Wind"], "Thunder"),
    (["dog, cat", "cat, dog"], "cat, dog"),
    (["C#", "C", "D"], "C#"),
    (["?", "Rain"], "?"),
    (["Rain", "", "Wind"], "Wind"),
    (["[Music] | rain", "1.50", "café 雨"], "1.50"),
]


@pytest.mark.parametrize(("rules", "record"), [("mmau", mmau_record), ("mmar", mmar_record)])
def test_awkward_items_score_as_by_the_authors(project, rules, record):
    rows = [
        with_reply(record(choices=choices, answer=answer), reply)
        for choices, answer in AWKWARD
        for pick in range(len(choices))
        for reply in replies({"choices": choices, "answer": answer}, pick)
    ]
    assert_as_the_authors(project, [row | {"id": f"q{number}"} for number, row in enumerate(rows)], rules)


def test_our_own_rules_skip_an_item_that_no_option_answers(project):
    rows = [mmau_record(answer="A gong", model_output="a gong"), mmau_record("m2", model_output="B")]
    assert_as_the_authors(project, rows)
    assert [(row["outcome"], row["own_rules"]["outcome"]) for row in project.rows()] == [
        ("correct", "skipped"),
        ("unreadable", "correct"),
    ]
    before = project.rows()
    assert (project.otoscope("report", "out").status, project.rows()) == (0, before)


@pytest.mark.parametrize("recording", ["./test-mini-audios/one.wav", "17"])
def test_items_on_one_audio_id_share_a_cluster(project, recording):
    rows = [mmau_record("m1", audio_id=recording), mmau_record("m2", audio_id=recording), mmau_record("m3")]
    assert_as_the_authors(project, [with_reply(row, "A bell") for row in rows])
    first, second, third = (row["cluster"] for row in project.rows())
    assert first == second != third
