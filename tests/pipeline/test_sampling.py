"""`--seed` and `--extra-body` on their way to a server, and the figures over repeats."""

import json
from itertools import combinations

import pytest
from support.dialects import DashScopeServer, VllmServer, delta, stream
from support.gemini_server import GeminiServer, generated
from support.server import ChatServer, error
from support.sound import pitch

import otoscope
from otoscope.analysis.repeats import pass_at
from otoscope.scoring.text.given_answer import answer_given

SAMPLING = ("--temperature", 0.7, "--repeats", 3)
KEY = "sk-0123456789abcdef0123"


def taking(kind, *names):
    """That stand-in, which lets these further fields pass."""

    class Server(kind):
        def check(self, body):
            super().check({name: value for name, value in body.items() if name not in names})

        def _generate(self, call, path):
            self.calls.append(call)
            return generated("yes")

    return Server


def seeds(server):
    found = [call.body.get("generationConfig", call.body).get("seed") for call in server.calls]
    server.calls.clear()
    return found


@pytest.mark.parametrize(
    ("scheme", "kind"),
    [("openai", ChatServer), ("vllm", VllmServer), ("dashscope", DashScopeServer), ("gemini", GeminiServer)],
)
def test_a_given_seed_reaches_the_server_and_differs_by_item_and_repeat(project, serve, scheme, kind):
    project.tones(2, 0.1)
    server = serve(kind=taking(kind, "seed"))

    def sent(out, *more):
        assert project.run(server, *more, model=f"{scheme}:stand-in", out=out).status == 0
        return seeds(server)

    first = sent("a", *SAMPLING, "--seed", 0)
    assert len(set(first)) == 6 and all(0 <= each < 2**31 for each in first)
    assert set(sent("b", *SAMPLING, "--seed", 0)) == set(first)
    assert not set(sent("c", *SAMPLING, "--seed", 1)) & set(first)
    assert sent("unseeded", *SAMPLING) == [None] * 6 and sent("greedy", "--seed", 1) == [None] * 2
    assert len({project.summary(out)["signature"] for out in ("a", "b", "c", "unseeded")}) == 3


def test_only_a_seed_that_is_sent_is_in_the_cache_key_and_binds_the_folder(project, serve):
    project.tones(1, 0.1)
    server = serve(kind=taking(ChatServer, "seed"))

    def asked(out, *more):
        assert project.run(server, "--revision", "step-1", *more, out=out).status == 0
        return len(seeds(server))

    assert [asked("greedy"), asked("greedy-seeded", "--seed", 5)] == [1, 0]
    assert [asked(out, *SAMPLING, "--seed", seed) for out, seed in (("a", 1), ("b", 1), ("c", 2))] == [3, 0, 3]
    done = project.run(server, "--revision", "step-1", *SAMPLING, "--seed", 2, out="a")
    assert done.status == 2 and "seed was 1 and is now 2" in done.err


def test_a_run_that_began_before_seeds_were_sent_resumes_without_one(project, serve):
    project.tones(2, 0.1)
    server = serve()
    project.run(server, *SAMPLING, "--limit", 1)
    path = project.folder / "out/record/settings.json"
    stored = json.loads(path.read_text())
    del stored["settings"]["decoding"]["seed"]
    path.write_text(json.dumps(stored))
    done = project.run(server, *SAMPLING, "--seed", 1)
    assert done.status == 0 and "--seed is not sent" in done.err and set(seeds(server)) == {None}


def test_a_server_that_refuses_the_seed_stops_the_run_with_the_remedy(project, serve):
    project.tones(1, 0.1)
    server = serve(lambda call: error(400, "Unknown parameter: 'seed'."), kind=taking(ChatServer, "seed"))
    done = project.run(server, *SAMPLING, "--seed", 1)
    assert done.status == 3 and "takes_seed = false" in done.err


@pytest.mark.parametrize("takes", [True, False])
def test_a_function_gets_a_seed_only_if_it_says_that_it_takes_one(project, watcher, takes):
    project.tones(1, 0.1)
    watcher.reset(takes_seed=takes)
    done = watcher.run("audio", *SAMPLING, "--seed", 1)
    assert len({request.seed for request in watcher.requests} - {None}) == 3 * takes
    assert ("cannot be repeated" in done.err) is not takes


def test_extra_fields_are_sent_and_are_in_the_key_and_the_signature(project, serve):
    project.tones(1, 0.1)
    server = serve(kind=taking(VllmServer, "chat_template_kwargs"))

    def run(out, *more):
        return project.run(server, "--revision", "step-1", *more, model="vllm:ft", out=out)

    run("plain")
    run("a", "--extra-body", '{"top_p": 0.9, "chat_template_kwargs": {"enable_thinking": false}}')
    run("reordered", "--extra-body", '{"chat_template_kwargs": {"enable_thinking": false}, "top_p": 0.9}')
    plain, extended = (call.body for call in server.calls)
    assert extended == plain | {"top_p": 0.9, "chat_template_kwargs": {"enable_thinking": False}}
    signatures = [project.summary(out)["signature"] for out in ("plain", "a", "reordered")]
    assert signatures[0] != signatures[1] == signatures[2]
    assert "extra_body" in run("a").err and "extra_body differs" in project.otoscope("compare", "plain", "a").out


def test_extra_fields_join_geminis_own_settings(project, serve):
    suite, server = project.tones(1, 0.1), serve(kind=taking(GeminiServer))
    extra = {"generationConfig": {"topP": 0.9}}
    otoscope.run(suite, "gemini:stand-in", base_url=server.url, conditions="audio", extra_body=extra, out="out")
    assert server.calls[0].body["generationConfig"] == {"maxOutputTokens": 8256, "temperature": 0, "topP": 0.9}


def test_each_model_of_a_file_has_its_own_extra_fields(project, serve):
    project.tones(1, 0.1)
    server = serve(kind=taking(ChatServer, "top_p"))
    tables = (f'[[model]]\nname = "p{n}"\nmodel = "openai:m"\nextra-body = {{top_p = 0.{n}}}\n' for n in (5, 9))
    (project.folder / "both.toml").write_text("".join(tables))
    named = ["--config", "both.toml", "--base-url", server.url, "--conditions", "audio", "--out", "out"]
    assert project.otoscope("run", "suite.jsonl", *named).status == 0
    assert [call.body["top_p"] for call in server.calls] == [0.5, 0.9]


@pytest.mark.parametrize(
    ("model", "body", "remedy"),
    [
        ("openai:m", "top_p=0.9", "write a JSON object"),
        ("openai:m", "[1]", "write a JSON object"),
        ("openai:m", '{"top_p": NaN}', "write a JSON object"),
        ("openai:m", '{"temperature": 1}', "use --temperature"),
        ("vllm:m", '{"seed": 1}', "use --seed"),
        ("vllm:m", '{"n": 4}', "use --repeats"),
        ("vllm:m", '{"messages": []}', "sets it itself"),
        ("gemini:m", '{"generationConfig": {"maxOutputTokens": 9}}', "use --max-tokens"),
        ("python:support.watcher:model", '{"top_p": 0.9}', "cannot use --extra-body"),
        ("hf:no-such-folder", '{"top_p": 0.9}', "cannot use --extra-body"),
    ],
)
def test_extra_fields_that_cannot_work_are_refused_before_any_request(project, serve, watcher, model, body, remedy):
    project.tones(1, 0.1)
    server = serve()
    done = project.run(server, "--extra-body", body, model=model)
    assert done.status == 2 and remedy in done.err and not server.calls and not watcher.requests


def test_a_key_among_the_extra_fields_reaches_no_file_or_message(project, serve):
    project.tones(2, 0.1)
    server = serve(
        lambda call: error(400, f"bad: {call.body['api_key']}") if pitch(call.audio[0]) == 200 else "210",
        kind=taking(ChatServer, "api_key"),
    )
    done = project.run(server, "--revision", "r", "--extra-body", json.dumps({"api_key": KEY}))
    assert server.calls[0].body["api_key"] == KEY and KEY not in done.out + done.err
    assert [path for path in project.folder.rglob("*.*") if path.is_file() and KEY.encode() in path.read_bytes()] == []


def test_extra_fields_are_struck_from_an_error_in_a_stream_and_never_from_a_reply(project, serve):
    key, answer = "correct-horse-battery", "Gate 12 at the north side"
    project.write("suite.jsonl", [row | {"answer": answer} for row in project.tone_rows(2, 0.1)])
    failed = stream({"error": {"code": "invalid_parameter_error", "message": f"bad: {key}"}})
    server = serve(
        lambda call: failed if pitch(call.audio[0]) == 200 else stream(delta(answer, "stop")),
        kind=taking(DashScopeServer, "api_key", "guided_choice"),
    )
    body = json.dumps({"api_key": key, "guided_choice": [answer]})
    done = project.run(server, "--extra-body", body, model="dashscope:stand-in")
    first, second = project.rows()
    assert ("bad: [redacted]" in first["reason"], key in done.out + done.err, second["reply"]) == (True, False, answer)


@pytest.mark.parametrize(("replies", "right"), [(1, 0), (1, 1), (5, 2), (6, 5)])
def test_pass_at_k_is_the_share_of_draws_that_hold_a_right_reply(replies, right):
    for k in range(1, replies + 1):
        draws = [min(each) < right for each in combinations(range(replies), k)]
        assert pass_at(k, replies, right) == pytest.approx(sum(draws) / len(draws))


def repeated(project, watcher, replies, *more, **row):
    """An item for each list of replies, in which `None` is a failed call."""
    rows = [
        own | {"question": f"Which colour is door {n}?"} for n, own in enumerate(project.tone_rows(len(replies), 0.1))
    ]
    project.write("suite.jsonl", [own | {"answer": "green"} | row for own in rows])

    def answer(request):
        return replies[int(request.text.split("door ")[1][0])][request.repeat] or 1 / 0

    watcher.reset(answer)
    done = watcher.run("audio", "--temperature", 1, "--repeats", len(replies[0]), *more)
    return done, project.summary()["conditions"]["audio"].get("repeats")


def test_a_report_gives_the_mean_pass_at_k_and_the_majority_vote(project, watcher):
    replies = [
        ["Green.", "The door is green", "red", "blue"],
        ["green", "Red", "It is red.", "the colour is red"],
        ["green", "green", "red", "red"],
        ["", "I'm sorry, I can't help with that.", "I'm sorry, I can't help with that.", "green"],
    ]
    done, figures = repeated(project, watcher, [[each or " " for each in own] for own in replies])
    assert figures["mean"]["accuracy"] == figures["pass_at"]["1"]["accuracy"] == 6 / 16
    assert figures["pass_at"]["2"]["accuracy"] == pytest.approx((5 / 6 + 1 / 2) / 2)
    assert figures["pass_at"]["4"]["accuracy"] == 1
    assert figures["majority"]["accuracy"] == (1 + 0 + 0.5 + 1) / 4
    assert figures["majority"]["n"] == 4 and figures["majority"]["ci95"][0] < 0.3
    for shown in (done.out, (project.folder / "out/report.html").read_text()):
        assert "mean of 4" in shown and "pass@4" in shown and "majority vote" in shown


def test_votes_go_to_the_option_however_it_is_named(project, watcher):
    _, figures = repeated(project, watcher, [["A", "A", "B", "green", "(B) green"]], options=["red", "green"])
    assert figures["majority"]["accuracy"] == 1


def test_under_a_judge_votes_go_to_the_final_answer_and_not_to_the_working(project, watcher, serve):
    judge = serve(lambda call: "yes" if "Final answer: green" in call.text else "no")
    replies = ["It was painted.\nFinal answer: green", "She says so.\nFinal answer: green", "Final answer: red"]
    named = ("--rules", "big-bench-audio", "--judge", "openai:judge", "--judge-base-url", judge.url)
    _, figures = repeated(project, watcher, [replies], *named)
    assert (figures["mean"]["accuracy"], figures["majority"]["accuracy"]) == (2 / 3, 1)


def test_a_failed_call_is_in_no_figure_over_repeats(project, watcher):
    _, figures = repeated(project, watcher, [["green", None], ["green", "red"]])
    assert figures["mean"]["accuracy"] == 0.75
    assert (figures["pass_at"]["1"]["n"], figures["pass_at"]["2"]["n"]) == (2, 1)


def test_further_prompts_are_no_repeats(project, watcher):
    assert repeated(project, watcher, [["green"]], "--prompt", "direct,bare")[1] is None


@pytest.mark.parametrize(
    ("question", "first", "second", "same"),
    [
        ("How much was paid?", "Twenty dollars", "$20", True),
        ("Did she agree?", "Yes, she did.", "yes", True),
        ("Is it red or blue?", "It is blue.", "Blue", True),
        ("他去了哪里？", "他去了北京。", "北京", True),
        ("When is it due?", "It is due on the third of May.", "May 3", True),
        ("Did she agree?", "No.", "Yes.", False),
        ("Is it red or blue?", "red", "blue", False),
        ("Which colour?", "green", "not green", False),
        ("When is it?", "at 3 pm", "at 3 am", False),
        ("How long?", "20 minutes", "20 seconds", False),
        ("Who came on May 3?", "Ann came on May 3", "Bob came on May 3", False),
        ("Who called?", "No one", "No, Bob did", False),
        ("Which day?", "Monday", "Friday", False),
    ],
)
def test_short_answers_are_one_vote_only_if_they_say_the_same(question, first, second, same):
    assert (answer_given(first, question) == answer_given(second, question)) is same
