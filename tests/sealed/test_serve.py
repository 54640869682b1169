"""`otoscope serve`."""

import hashlib
import json
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.items import make_item
from support.sound import tone, write_wav

from otoscope.sealed.disclosure import bits_a_submission, rounded_figure


def number(question):
    return int(question["question"].split()[-1].rstrip("?"))


def right_up_to(count):
    return lambda question: str(200 + 10 * (number(question) // 4)) if number(question) < count else "nothing"


def test_the_command_listens_on_loopback_shares_the_cap_with_other_servers_and_stops_cleanly(project, owner, rows):
    owner.publish(rows(), cap=3)
    process = project.start("serve", "sealed", "--port", 0)
    try:
        url = process.stdout.readline().split()[-1]
        assert url.startswith("http://127.0.0.1:")
        bodies = [owner.submission(right_up_to(count)) for count in range(8)]
        with ThreadPoolExecutor(8) as pool:
            answers = pool.map(lambda at: owner.call("submissions", bodies[at], url=[url, None][at % 2]), range(8))
        assert sorted(status for status, _ in answers) == [200] * 3 + [429] * 5
    finally:
        process.terminate()
        out, err = process.communicate()
    assert process.returncode == 0 and "Traceback" not in err and owner.token not in out + err


def test_a_token_holder_gets_questions_and_clean_media_and_nothing_else(owner, rows):
    extra = {
        "options": ["200", "210", "220", "230", "240"],
        "option_kinds": ["secret-kind"] * 5,
        "decoys": [{"text": "secret-decoy"}],
        "asr_transcript": "secret words",
        "evidence": {"audio": [[0.0123, 0.1]]},
        "pair": "secret-pair",
        "tags": {"secret-tag": "secret-value"},
    }
    made = [row | extra for row in rows()]
    labelled = Path("clip0.wav")
    labelled.write_bytes(labelled.read_bytes() + b"LIST" + struct.pack("<I", 12) + b"secret-title")
    owner.publish(made)
    paper = owner.call("suite")[1]
    assert {name for question in paper["questions"] for name in question} == {"id", "question", "options", "audio"}
    assert not any(word in json.dumps(paper) for word in ("secret", "private", "clip", "0.0123", "the pitch is"))
    order = list(map(number, paper["questions"]))
    assert order != sorted(order) == list(range(20))
    for name, listed in paper["media"].items():
        content = owner.call(f"media/{paper['edition']}/{name}")[1]
        assert content.startswith(b"fLaC") and b"secret" not in content
        assert hashlib.sha256(content).hexdigest() == listed["sha256"]
    assert owner.call(f"media/{paper['edition']}/media%2F1%2Fclip0.wav")[0] == 404


def test_tokens_are_stored_hashed_and_a_revocation_holds_at_once(project, owner, rows):
    owner.publish(rows())
    paper, body = owner.call("suite")[1], owner.submission()
    routes = [("suite",), ("allowance",), (f"media/{paper['edition']}/{min(paper['media'])}",), ("submissions", body)]
    assert {owner.call(*route, token=token)[0] for route in routes for token in ("", "other")} == {401}
    assert owner.token[9:] not in Path("sealed/tokens.json").read_text()
    assert "another name" in project.otoscope("serve", "sealed", "--issue", "ada").err
    assert project.otoscope("serve", "sealed", "--revoke", "ada").status == 0
    assert {owner.call(*route)[0] for route in routes} == {401}
    assert project.otoscope("serve", "sealed", "--tokens").out.split()[-4:] == ["ada", "0", "10", "revoked"]


def test_the_cap_outlasts_a_restart_and_a_new_edition_and_an_identical_submission_is_free(owner, rows):
    owner.publish(rows(), cap=1)
    body = owner.submission(right_up_to(12))
    first = owner.call("submissions", body)[1]
    assert (first["charged"], first["left"], first["scores"]["accuracy"]["value"]) == (True, 0, 0.6)
    owner.serve()
    reordered = body | {"replies": dict(reversed(body["replies"].items()))}
    assert owner.call("submissions", reordered) == (200, first | {"charged": False})
    assert owner.call("submissions", body | {"condition": "blind"})[0] == 429
    owner.seal("--replace")
    status, refusal = owner.call("submissions", body)
    assert status == 409 and "has replaced" in refusal["error"]
    assert owner.call("submissions", owner.submission())[0] == 429


def test_a_rejected_submission_costs_nothing_and_is_told_the_same_whatever_its_answers(owner, rows, monkeypatch):
    monkeypatch.setattr("otoscope.sealed.routes.REQUEST_BYTES", 50_000)
    owner.publish(rows())

    def refusals(body):
        (first, said), *rest = body["replies"].items()
        changes = [
            {"replies": dict(rest)},
            {"replies": body["replies"] | {"0" * 16: said}},
            {"replies": body["replies"] | {first: said * 2}},
            {"replies": body["replies"] | {first: [{"text": "x" * 20_001}]}},
            {"condition": ["audio", "blind"]},
            {"condition": "audio,blind"},
            {"condition": "oracle"},
            {"condition": "video"},
        ]
        return [owner.call("submissions", body | change) for change in changes]

    told = refusals(owner.submission(right_up_to(20)))
    assert told == refusals(owner.submission()) and {status for status, _ in told} == {400}
    assert [owner.call("submissions", body)[0] for body in (b"{", b" " * 50_001)] == [400, 413]
    assert owner.left == 10


def test_scores_within_one_step_cannot_be_told_apart(owner, rows):
    owner.publish([row | {"topic": "secret"} for row in rows(40)])
    scores = [owner.call("submissions", owner.submission(right_up_to(n)))[1]["scores"] for n in (18, 21, 22)]
    assert scores[0] == scores[1] and set(scores[0]) == {"scorer", "accuracy"}
    assert [(each["accuracy"]["value"], each["accuracy"]["step"]) for each in scores[1:]] == [(0.5, 0.1), (0.6, 0.1)]


def test_a_breakdown_that_the_owner_chose_has_no_small_cell_even_by_subtraction(owner, rows):
    topics = ["large"] * 24 + ["middling"] * 21 + ["rare"] * 3
    owner.publish([row | {"topic": topic} for row, topic in zip(rows(48), topics, strict=True)], "--by", "topic")
    cells = owner.call("submissions", owner.submission(right_up_to(24)))[1]["scores"]["by"]["topic"]
    assert {name: (cell["n"], cell["value"]) for name, cell in cells.items()} == {"large": (24, 1), "(others)": (24, 0)}


def test_an_edition_that_the_server_cannot_open_ends_the_old_one_too(owner, rows, monkeypatch):
    owner.publish(rows())
    monkeypatch.setenv("OTOSCOPE_PASSPHRASE", "this year's passphrase")
    write_wav("clip0.wav", tone(900))
    owner.seal("--replace")
    status, refusal = owner.call("suite")
    assert status == 503 and "restart" in refusal["error"]


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        (["--issue", "a b"], "letters, digits"),
        (["--issue", "bo", "--submissions", 0], "1 or more"),
        (["--submissions", 3], "only with --issue"),
        (["--revoke", "nobody"], "--tokens"),
        (["--certificate", "suite.jsonl"], "PEM"),
    ],
)
def test_bad_flags_name_the_remedy(project, owner, rows, flags, remedy):
    project.write("suite.jsonl", rows(each=20))
    owner.seal()
    done = project.otoscope("serve", "sealed", *flags)
    assert done.status == 2 and remedy in done.err


def test_a_port_in_use_is_one_line(project, owner, rows):
    owner.publish(rows(each=20))
    done = project.otoscope("serve", "sealed", "--port", owner.url.rpartition(":")[2])
    assert done.status == 2 and "choose another --host or --port" in done.err


@pytest.mark.parametrize(
    ("n", "step", "bits"), [(20, 20, 2.6), (40, 10, 3.5), (80, 5, 4.4), (100, 4, 4.7), (200, 2, 5.7), (400, 1, 6.7)]
)
def test_the_rounding_and_the_leak_are_as_the_manual_states(n, step, bits):
    figure = rounded_figure([1.0] * 7 + [0.0] * (n - 7), [str(at // 2) for at in range(n)])
    assert figure.step == step / 100 and abs(figure.value - 7 / n) <= figure.step / 2 + 1e-9
    assert figure.ci95[0] < 7 / n < figure.ci95[1]
    assert round(bits_a_submission([make_item(id="", question="", answer="")] * n, None), 1) == bits
