"""`otoscope build screen`."""

import json
import random
from pathlib import Path

import pytest
from support.films import write_film
from support.items import make_item
from support.server import error
from support.sound import chatter, pitch, tone, write_encoded, write_wav
from support.watcher import NAME

import otoscope
from otoscope.authoring.screen.length import check_lengths
from otoscope.core.audio import RATE, Audio, Recording
from otoscope.core.video import Media

STARTER = Path(otoscope.__file__).parent / "data" / "starter"


@pytest.fixture
def screen(project):
    def run(rows, *more):
        project.write("suite.jsonl", rows)
        return project.otoscope("build", "screen", "suite.jsonl", "--out", "marked.jsonl", *more)

    return run


def marks(tag="screen_reasons"):
    return {item.id: item.tags[tag] for item in otoscope.load_suite("marked.jsonl") if tag in item.tags}


def two_models(server):
    return "--model", "openai:one", "--model", "openai:two", "--base-url", server.url


def test_text_alone_is_a_shortcut_only_if_every_run_is_right(project, screen, serve):
    rows = [row | {"question": f"Pitch of {row['id']}?"} for row in project.tone_rows(4)]
    lucky = iter(["210", "0"] * 2)

    def answer(call):
        first = call.body["model"] == "one"
        if call.audio:
            return str(heard) if (heard := pitch(call.audio[0])) < 220 or (heard == 220 and first) else "0"
        return "200" if "q0" in call.text else next(lucky) if "q1" in call.text else "220" if first else "0"

    server = serve(answer)
    done = screen(rows, *two_models(server))
    assert done.status == 1 and len(server.calls) == 4 * 2 * 2 * 2 and marks() == {"q0": "shortcut:blind"}
    assert marks("screen") == {"q0": "repair", "q1": "too_easy", "q2": "passed", "q3": "passed"}
    assert list(marks("screen_difficulty").values()) == ["all_right", "all_right", "half_right", "none_right"]
    assert "Difficulty" in done.out and "No run was correct on 1 item" in done.out
    assert screen(rows, *two_models(server)).out == done.out and len(server.calls) == 32


def test_one_modality_is_a_shortcut_only_where_it_should_not_suffice(project, screen, watcher):
    write_film(Path("film.mp4"), 2), write_film(Path("mute.mp4"), 2, sound=False), write_wav("a.wav", tone(200))
    rows = {
        "both": {"video": "film.mp4"},
        "heard": {"video": "film.mp4", "evidence": {"audio": [[0, 1]]}},
        "seen": {"video": "film.mp4", "evidence": {"video": [[0, 1]]}},
        "mute": {"video": "mute.mp4"},
        "audio": {"audio": "a.wav", "transcript": "so to speak"},
        "tone": {"audio": "a.wav", "transcript": "so to speak", "text_sufficient": False},
        "limited": {"audio": "a.wav", "condition": "audio@phone"},
    }
    watcher.answer = lambda request: "yes" if request.audio or request.video or "speak" in request.text else "no"
    done = screen(
        [{"id": key, "question": f"{key}?", "answer": "yes"} | row for key, row in rows.items()], "--model", NAME
    )
    assert marks() == {
        "both": "shortcut:audio, shortcut:video",
        "heard": "shortcut:video",
        "seen": "shortcut:audio",
        "tone": "shortcut:oracle",
    }
    assert set(marks("screen_difficulty")) == set(rows) and "Name a second --model" in done.out


def test_a_failed_call_decides_nothing_and_resumes(project, screen, serve):
    rows = project.tone_rows(1)
    server = serve(lambda call: error(400) if call.body["model"] == "two" else "200")
    assert screen(rows, *two_models(server)).status == 3 and marks("screen") == {"q0": "unchecked"}
    server.answer, server.calls = lambda call: "200", []
    assert screen(rows, *two_models(server)).status == 1 and {call.body["model"] for call in server.calls} == {"two"}


def test_a_model_that_cannot_take_a_condition_is_left_out_of_it_and_named(project, screen, watcher):
    watcher.accepts = otoscope.Capabilities(frozenset({"text"}))
    done = screen(project.tone_rows(1), "--model", NAME)
    assert "Left out of audio" in done.out and "takes no audio" in done.out and marks("screen") == {"q0": "unchecked"}


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--model", "nothing:x"], "names no model"),
        (["--model", "openai:one"], "twice"),
        (["--repeats", 0], "--repeats"),
    ],
)
def test_bad_usage_is_refused_before_any_call(project, screen, serve, more, message):
    server = serve()
    done = screen(project.tone_rows(1), *two_models(server), *more)
    assert done.status == 2 and message in done.err and not server.calls


def test_each_model_may_have_its_own_server(project, screen, serve):
    servers = serve(), serve()
    screen(project.tone_rows(1), *two_models(servers[0]), "--base-url", servers[1].url)
    assert [{call.body["model"] for call in server.calls} for server in servers] == [{"one"}, {"two"}]


ASKED = {"id": "a", "audio": "a.wav", "question": "What is the second speaker's order number?", "answer": "9"}
ASKED |= {"evidence": {"audio": [[0, 1]]}}


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"audio": "copy.wav", "question": "what is the second speaker’s order number"}, "duplicate"),
        ({"answer": "nine"}, "duplicate"),
        ({"question": "Which was the second speaker's order number, please?"}, "near_duplicate"),
        ({"question": "What is the second speeker's order number?"}, "near_duplicate"),
        ({"question": "What is the order number of the second speaker?"}, "near_duplicate"),
        ({"options": ["8", "9"]}, "near_duplicate"),
        ({"question": "What is the first speaker's order number?"}, None),
        ({"question": "What was the second speaker's order number?", "pair": "p"}, None),
        ({"audio": "other.wav"}, None),
        ({"condition": "oracle"}, None),
    ],
)
def test_duplicates_are_found_without_a_model(screen, change, kind):
    for name, hertz in {"a": 200, "copy": 200, "other": 300}.items():
        write_wav(f"{name}.wav", tone(hertz, 3))
    done = screen([ASKED | {"pair": "p"}, ASKED | {"id": "b"} | change])
    assert (marks(), marks("screen_like")) == (({"b": kind}, {"b": "a"}) if kind else ({}, {}))
    assert done.status == bool(kind) and marks("screen")["a"] == "unchecked" and "No --model" in done.out


def test_two_answers_to_one_question_mark_both_items(screen):
    write_wav("a.wav", tone(200))
    screen([ASKED, ASKED | {"id": "b", "answer": "8"}])
    assert marks() == {"a": "conflict", "b": "conflict"}


def test_a_copy_of_the_sound_or_the_script_is_a_near_duplicate(screen):
    def speech(seed):
        return chatter(seed, 4)

    write_wav("a.wav", speech(0)), write_encoded("b.mp3", speech(0) / 2, RATE, "mp3")
    for seed, name in enumerate("cdef", 1):
        write_wav(f"{name}.wav", speech(seed))
    write_wav("g.wav", speech(0)[RATE + 77 :])
    words = " ".join(f"word{number}" for number in range(40))
    rows = {
        "a": {"transcript": words},
        "b": {"audio": "b.mp3"},
        "c": {"transcript": f"Well, {words}"},
        "d": {"transcript": words, "text_sufficient": False},
        "e": {"transcript": words, "answer": "8"},
        "f": {},
        "g": {},
    }
    screen([ASKED | {"id": key, "audio": f"{key}.wav"} | row for key, row in rows.items()])
    assert marks("screen_like") == {"b": "a", "c": "a", "g": "a"}


def test_the_starter_suite_needs_no_repair(project):
    assert project.otoscope("build", "screen", STARTER / "suite.jsonl").status == 0


def test_an_answer_that_length_gives_away_is_marked_and_a_mended_suite_is_cleared(project, screen):
    rows = []
    for number in range(14):
        write_wav(f"{number}.wav", tone(200 + number, 0.2 + number % 2 + number / 100))
        rows.append({"audio": f"{number}.wav", "question": "Resolved?", "answer": "yes" if number % 2 else "no"})
    done = screen(rows)
    assert done.status == 1 and list(marks().values()) == ["length"] * 14 and "0.26 s for 'no'" in done.out
    marked = [json.loads(line) for line in Path("marked.jsonl").read_text().splitlines()]
    mended = [row | {"answer": "yes" if at % 4 < 2 else "no"} for at, row in enumerate(marked)]
    assert screen(mended).status == 0 and not marks()


def leaks(rows):
    """Each row is a length and the fields of an item."""
    items, media = [], {}
    for at, (seconds, fields) in enumerate(rows):
        items.append(make_item(**{"id": str(at), "question": "How many?", "cluster": str(at)} | fields))
        media[str(at)] = Media(Recording(Audio(Path(), "", 0, 0, 0, round(seconds * RATE))), digest=str(at))
    return check_lengths(items, media).leaks


def test_lengths_that_say_nothing_are_seldom_accused():
    chance, accused = random.Random(0), 0
    for _ in range(100):
        rows = []
        # Items of one cluster agree in length and answer, which a test of single items would take for evidence.
        for cluster in range(48):
            seconds, answer = chance.lognormvariate(3, 1), chance.choice("234")
            fields = {"question": f"Question {cluster % 3}?", "answer": answer, "options": tuple("234")}
            rows += [(seconds + chance.random(), fields | {"cluster": str(cluster)}) for _ in range(4)]
        accused += bool(leaks(rows))
    assert accused <= 2


def test_a_difference_too_small_to_help_a_guesser_is_not_a_leak():
    chance = random.Random(0)
    assert not leaks([(chance.gauss(30 + at % 2, 4), {"answer": "ab"[at % 2]}) for at in range(3000)])


def test_questions_that_differ_in_length_and_in_answers_are_not_compared():
    assert not leaks(
        [(10 + 50 * (at % 2) + at / 9, {"question": f"Q{at % 2}", "answer": "ab"[at % 2]}) for at in range(40)]
    )


def test_a_count_that_grows_with_the_length_is_a_leak():
    (leak,) = leaks([(10 + at + at % 3, {"answer": str(at)}) for at in range(15)])
    assert "larger answers" in leak.sign


@pytest.mark.parametrize("longer", [0, 0.3])
def test_a_pair_whose_larger_answer_lasts_longer_is_a_leak(longer):
    rows = [
        (
            10 + pair + longer * side,
            {"question": f"Q{pair}", "answer": str(9 + side), "pair": f"p{pair}", "cluster": f"p{pair}"},
        )
        for pair in range(12)
        for side in (0, 1)
    ]
    assert [leak.family for leak in leaks(rows)] == ["counterfactual pairs"] * bool(longer)
