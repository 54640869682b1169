import random
from collections import Counter
from pathlib import Path

import pytest

import otoscope
from otoscope.analysis.sample import balanced_sample
from otoscope.core.item import Item
from otoscope.core.target import ShortAnswer


def tagged(count, **weights):
    draw = random.Random(1)
    tags = [{tag: str(draw.choices(range(len(w)), w)[0]) for tag, w in weights.items()} for _ in range(count)]
    return [
        Item(id=f"q{n}", question="?", target=ShortAnswer("a"), tags=own | {"url": f"u{n}"})
        for n, own in enumerate(tags)
    ]


@pytest.mark.parametrize("size", [1, 7, 100, 999])
@pytest.mark.parametrize(
    ("weights", "furthest"),
    [({"task": [90, 7, 3]}, 1), ({"task": [1, 1, 1], "level": [5, 3, 1], "skill": range(1, 28)}, 1.5)],
)
def test_a_sample_keeps_the_share_of_every_value(size, weights, furthest):
    items = tagged(1000, **weights)
    sample = balanced_sample(items, size, 0)
    assert len(sample) == size
    for tag in weights:
        whole, part = (Counter(item.tags[tag] for item in each) for each in (items, sample))
        assert all(abs(part[value] - n * size / 1000) < furthest for value, n in whole.items())


def test_a_sample_goes_by_the_seed_and_hardly_moves_when_the_suite_does():
    items = tagged(1001, task=[3, 2, 1])

    def ids(items, seed=0):
        return {item.id for item in balanced_sample(items, 100, seed)}

    assert ids(items) == ids(items[::-1])
    assert len(ids(items) & ids(items[1:])) >= 98 and len(ids(items) & ids(items, seed=1)) < 30


@pytest.fixture
def suite(project):
    tasks = ["speech"] * 4 + ["music"] * 4 + ["rock, pop"] * 4
    rows = project.tone_rows(12, 0.1)
    return project.write(
        "suite.jsonl", [row | {"task": tasks[n], "level": "hard" if n > 5 else "easy"} for n, row in enumerate(rows)]
    )


def run(suite, out="out", **settings):
    return otoscope.run(suite, lambda request: "200", conditions="audio", out=out, progress=False, **settings)


def test_a_subset_is_run_stated_and_seen_by_compare(project, suite, watcher):
    done = watcher.run("audio", "--where", "task=music", "--where", "task=rock, pop", "--where", "level=hard")
    assert [row["id"] for row in project.rows()] == [f"q{n}" for n in range(6, 12)]
    assert "Only the items with level=hard task=music task=rock, pop ran" in done.out
    sampled = run(suite, "sampled", sample=6)
    assert Counter(row["tags"]["task"] for row in sampled.results) == {"speech": 2, "music": 2, "rock, pop": 2}
    compared = project.otoscope("compare", "out", "sampled").out
    assert "where differs" in compared and "sample differs" in compared


def test_no_item_takes_the_place_of_a_faulty_one_in_a_sample(suite):
    ids = [row["id"] for row in run(suite, sample=3).results]
    Path(f"clip{ids[0][1:]}.wav").unlink()
    again = run(suite, "again", sample=3, skip_faulty=True).results
    assert [row["id"] for row in again] == ids and again[0]["outcome"] == "skipped"


def test_a_list_of_items_is_a_suite(suite):
    items = list(otoscope.load_suite(suite))
    assert [row["id"] for row in run(items[::5]).results] == ["q0", "q5", "q10"]
    for bad, message in ([], "one item or more"), ([{"id": "q"}], "load_suite"), (items[:1] * 2, "the id 'q0'"):
        with pytest.raises(otoscope.InputError, match=message):
            run(bad)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--where tsk=music", "has that tag; choose among cluster, language, level, task"),
        ("--where task=Music", "has that value; choose among music, rock, pop, speech"),
        ("--where task=speech --where level=hard", "has all these; choose among task=music level=easy, "),
        ("--where task", "write TAG=VALUE"),
        ("--sample 13", "suite.jsonl has only 12 items; choose at most 12"),
        ("--sample 5 --where task=music", "has only 4 items with task=music"),
    ],
)
def test_a_bad_subset_is_refused_with_what_exists(suite, watcher, flags, message):
    done = watcher.run("audio", *flags.split())
    assert done.status == 2 and message in done.err and not Path("out").exists()
