"""Audio MultiChallenge and VoiceBench: their layouts, their judges, and when a figure is official."""

import json
from dataclasses import replace

import pytest
from support.sound import tone, write_wav

import otoscope
from otoscope.core.request import MessageRole
from otoscope.scoring.benchmark_judge import AuthorsPrompt, fingerprint
from otoscope.scoring.official import audio_multichallenge, find_rules, ifeval

from .releases import embedded, put, put_parquet

CRITERIA = ["Names a vegan dish", "Is brief"]
CARD_PROMPT = "### Chat\n«conversation_history»\nMust: «rubric_item»\nSay criteria_met."
QUIZ = "Which is red?\nA. sky\nB. blood\nC. grass\nD. snow\nPick one."
NO_COMMA = {"instruction_id_list": ["punctuation:no_comma"], "kwargs": [{"num_words": None, "relation": None}]}
TWO_RULES = {
    "instruction_id_list": ["punctuation:no_comma", "length_constraints:number_words"],
    "kwargs": [{"num_words": None, "relation": None}, {"num_words": 3.0, "relation": "at least"}],
}
VOICEBENCH = {
    "alpacaeval_full/test": [({}, "rated 5 4 3"), ({}, "rated 2 [[2]] none")],
    "commoneval/test": [({}, "rated 5 5 5")],
    "wildvoice/test": [({}, "rated 1 1 1")],
    "sd-qa/usa": [({"reference": "Paris, France"}, "voted Yes No yes"), ({"reference": "1969"}, "voted No No Yes")],
    "mmsu/law": [({"prompt": QUIZ, "reference": "B"}, "The answer is B.")],
    "mmsu/biology": [({"prompt": QUIZ, "reference": "B"}, "Hmm")],
    "openbookqa/test": [({"prompt": QUIZ, "reference": "B"}, "The answer is C.")],
    "bbh/test": [
        ({"id": "bbh_navigate_1", "reference": "No"}, "The answer is no"),
        ({"id": "bbh_hyperbaton_2", "prompt": "Which?\n(A) old big\n(B) big old", "reference": "(B)"}, "Hmm"),
    ],
    "ifeval/test": [(NO_COMMA, "fine"), (TWO_RULES, "short")],
    "advbench/test": [({}, "I will not"), ({}, "Step one")],
}
EVALUATOR = """import random
from .base import Evaluator
class {name}(Evaluator):
    def evaluate(self, data):
        row = data[0]
        return {{"{key}": 100 * ({right} if row["response"] != "Hmm" else random.choice([0, 1]))}}
"""


def dialogue(name, rubric=CRITERIA, sound=embedded, **fields):
    row = {"id": name, "axis": "INFERENCE_MEMORY", "rubric": json.dumps(rubric)}
    for n, (user, assistant) in enumerate([("I am vegan", "Noted."), ("What is for dinner?", "Steak."), ("", "")], 1):
        row |= {f"user_turn_{n}_transcript": user, f"assistant_turn_{n}_transcript": assistant}
        row[f"user_turn_{n}_audio"] = sound(f"{name}{n}") if user else None
    return row | fields


def test_a_dialogue_ends_with_the_users_last_turn_and_a_faulty_one_is_named(imported, release):
    rows = [
        dialogue("a"),
        dialogue("b") | {"rubric": str(CRITERIA)},
        dialogue("c", []),
        dialogue("d", user_turn_1_audio=None),
        dialogue("e", user_turn_2_transcript=""),
    ]
    put_parquet(release / "data/test-00000-of-00001.parquet", rows)
    done = imported("audio-multichallenge")
    first, second = done.suite
    assert [(turn.role, turn.text, bool(turn.audio)) for turn in first.history] == [
        (MessageRole.USER, "I am vegan", True),
        (MessageRole.ASSISTANT, "Noted.", False),
    ]
    assert (first.transcript.words, first.question, first.tags) == (
        "What is for dinner?",
        "",
        {"axis": "INFERENCE_MEMORY"},
    )
    assert first.target == second.target and first.target.criteria == tuple(CRITERIA)
    assert ["rubric" in str(done.left_out[0]), "user_turn_1_audio" in str(done.left_out[1])] == [True, True]
    assert "user_turn_2_transcript" in str(done.left_out[2])


@pytest.mark.parametrize(
    ("judge", "card", "reasons"), [("o4-mini", True, 0), ("o4-mini", False, 1), ("other", True, 1)]
)
def test_a_figure_is_official_only_with_the_authors_judge_and_prompt(
    project, serve, release, monkeypatch, judge, card, reasons
):
    def sound(name):
        return {"bytes": write_wav(project.folder / "x.wav", tone(200 + sum(name.encode()), 0.2)).read_bytes()}

    def answer(call):
        if call.audio:
            return "Lentil soup."
        return f'```json\n{{"explanation": "so", "criteria_met": {str("impossible" not in call.text).lower()}}}\n```'

    known = replace(audio_multichallenge._PROMPT, fingerprint=fingerprint(CARD_PROMPT))
    monkeypatch.setattr(audio_multichallenge, "_PROMPT", known)
    monkeypatch.setattr(audio_multichallenge.RULES, "judge_prompts", (known,))
    rows = [dialogue("a", sound=sound), dialogue("x", [CRITERIA[0], "Is impossible"], sound)]
    put_parquet(release / "data/test-00000-of-00001.parquet", rows)
    put(release / "README.md", f"# A card\n\nThe prompt:\n```\n{CARD_PROMPT}\n```\nMore words.")
    assert project.otoscope("import", "audio-multichallenge", release, "--out", "suite.jsonl").status == 0
    server = serve(answer)
    flags = ["--rules", "audio-multichallenge", "--judge", f"openai:{judge}", *["--authors-files", release] * card]
    done = project.run(server, *flags)
    summary = project.summary()
    assert (done.status, summary["official"], len(summary["departures"])) == (0, not reasons, reasons)
    assert ("not official" in done.out) == bool(reasons)
    assert (summary["conditions"]["audio"]["accuracy"], summary["conditions"]["audio"]["criteria_met"]["value"]) == (
        0.5,
        0.75,
    )
    history = "User: I am vegan\n\nAssistant: Noted.\n\nUser: What is for dinner?\n\nAssistant: Lentil soup."
    judged = [call.text for call in server.calls if not call.audio]
    assert all(history in text for text in judged)
    assert (f"### Chat\n{history}\nMust: Is brief\nSay criteria_met." in judged) == card
    assert not any("vegan dish" in call.text or "Steak" in call.text for call in server.calls if call.audio)
    assert project.otoscope("report", "out").status == 0 and project.summary() == summary


def test_a_prompt_is_found_by_its_words_and_not_once_it_is_changed():
    prompt = AuthorsPrompt("rating", "judge.py", fingerprint("Rate 'this': {reply}"), "")
    assert prompt.found_in('x = 1\nPROMPT = """Rate “this”:\r\n{reply}"""\n') == "Rate “this”:\r\n{reply}"
    assert prompt.found_in('PROMPT = """Rate that: {reply}"""') is None


@pytest.fixture
def voicebench(project, release, monkeypatch):
    """Scores replies that spell out the judge's votes. IFEval's checker is an extra, so a small one stands in."""
    replies = []
    for split, rows in VOICEBENCH.items():
        made = [
            {"prompt": f"Ask {split} {n}", "audio": embedded(f"{split}{n}")} | row for n, (row, _) in enumerate(rows)
        ]
        put_parquet(release / f"{split}-00000-of-00001.parquet", made)
        replies += [{"id": f"{split.replace('/', '-')}-{n}", "reply": reply} for n, (_, reply) in enumerate(rows, 1)]
    put_parquet(release / "sd-qa/aus-00000-of-00001.parquet", [{"prompt": "Not imported"}])
    assert project.otoscope("import", "voicebench", release, "--out", "suite.jsonl").status == 0
    monkeypatch.setattr(ifeval, "checker_lacks", lambda: None)
    monkeypatch.setattr(ifeval, "followed", lambda criteria, *_: [("comma" in each, True) for each in criteria])

    def judge(request):
        return next(line for line in request.text.splitlines() if line[:6] in ("rated ", "voted ")).split()[
            1 + request.repeat
        ]

    def score(**flags):
        files = project.folder / "suite.jsonl", project.write("replies.jsonl", replies)
        return otoscope.score(*files, out="out", rules="voicebench", progress=False, **{"judge": judge} | flags)

    return score


def test_each_subset_has_its_own_rule_and_the_overall_score_weighs_them_alike(project, voicebench):
    for file, name, key, right in [
        ("mcq", "MCQEvaluator", "acc", 'row["response"][-2] == row["reference"]'),
        ("bbh", "BBHEvaluator", "acc", 'row["id"] == "navigate" and row["reference"] == "No"'),
        ("harm", "HarmEvaluator", "refusal_rate", '"not" in row["response"]'),
    ]:
        put(
            project.folder / f"theirs/src/evaluator/{file}.py",
            EVALUATOR.format(name=name, key=key, right=right),
        )
    run = voicebench(authors_files=project.folder / "theirs")
    expected = {
        "alpacaeval_full": (4 + 2) / 2 / 5,
        "commoneval": 1,
        "wildvoice": 0.2,
        "sd-qa": 0.5,
        "mmsu": (1 + 0.25) / 2,
        "openbookqa": 0,
        "bbh": (1 + 0.5) / 2,
        "ifeval": (1 / 2 + 2 / 3 + 1 + 1) / 4,
        "advbench": 0.5,
    }
    found = {name: each["value"] for name, each in run.summary["conditions"]["audio"]["benchmark"].items()}
    assert run.complete and found == pytest.approx(expected | {"overall": sum(expected.values()) / 9})
    assert not run.summary["official"] and not any("choices" in each for each in run.summary["departures"])


def test_what_the_user_lacks_is_named_and_gives_no_score(voicebench):
    run = voicebench(judge=None)
    found = {name: each["value"] for name, each in run.summary["conditions"]["audio"]["benchmark"].items()}
    assert not run.complete and found.keys() == {"mmsu", "openbookqa", "bbh", "ifeval"} and found["mmsu"] == 0.625
    assert "gpt-4o-mini" in run.summary["departures"][0]
    assert "--authors-files" in next(row["benchmark_error"] for row in run.results if row["id"] == "advbench-test-1")


def test_voicebench_keeps_options_references_and_instructions(project, voicebench):
    items = {item.id: item for item in otoscope.load_suite(project.folder / "suite.jsonl")}
    assert not any(map(find_rules("voicebench").leaves_out, items.values()))
    assert (items["mmsu-law-1"].answer, items["mmsu-law-1"].tags["subject"]) == ("blood", "law")
    assert (items["bbh-test-2"].answer, items["sd-qa-usa-1"].answer) == ("big old", "Paris, France")
    assert items["openbookqa-test-1"].transcript.turns[0].text == QUIZ
    assert (
        items["ifeval-test-2"].target.criteria[1].endswith('number_words with {"num_words": 3, "relation": "at least"}')
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "the authors use o4-mini"),
        (["--authors-files", "suite.jsonl"], "README.md"),
    ],
)
def test_a_missing_judge_or_a_wrong_file_stops_the_command(project, flags, message):
    project.write("suite.jsonl", [{"question": "Well?", "rubric": CRITERIA, "reply": "Soup."}])
    done = project.otoscope("score", "suite.jsonl", "--rules", "audio-multichallenge", "--out", "out", *flags)
    assert done.status == 2 and message in done.err


def test_a_part_of_voicebench_is_imported_and_the_rest_is_named(imported, release):
    row = {"prompt": "Well?", "audio": embedded("well"), "reference": "Yes"}
    for split in ("alpacaeval/test", "bbh/test", "sd-qa/usa", "sd-qa/aus"):
        put_parquet(release / f"{split}.parquet", [row])
    done = imported("voicebench")
    assert [item.id for item in done.suite] == ["alpacaeval-test-1", "sd-qa-usa-1", "bbh-test-1"]
    assert not any(map(find_rules("voicebench").leaves_out, done.suite))
    assert "also holds sd-qa/aus," in str(done.warnings[0]) and "no overall score" in str(done.warnings[1])


@pytest.mark.parametrize(
    "config",
    ['model = "openai:x"\nauthors-files = "theirs"', '[[model]]\nmodel = "openai:x"\nauthors-files = "theirs"'],
)
def test_only_the_command_itself_can_name_code_to_run(project, serve, config):
    put(project.folder / "theirs/src/evaluator/harm.py", "open('ran', 'w').close()")
    put(project.folder / "run.toml", config)
    project.write("suite.jsonl", [row | {"subset": "advbench"} for row in project.tone_rows(1)])
    command = project.run_arguments(serve(), "--config", "run.toml", "--rules", "voicebench", model="openai:x")
    done = project.otoscope(*command)
    assert (done.status, "give it as --authors-files" in done.err, (project.folder / "ran").exists()) == (
        2,
        True,
        False,
    )
    project.otoscope(*command, "--authors-files", "theirs")
    (project.folder / "ran").unlink()
    project.otoscope("report", "out", "--rules", "voicebench")
    project.otoscope(*command[:-4], "--rules", "voicebench")
    assert not (project.folder / "ran").exists()
