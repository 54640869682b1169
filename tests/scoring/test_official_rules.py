import json
from dataclasses import replace

import pytest
from support.items import make_attempt, make_item

from otoscope import InputError, Reply
from otoscope.core.errors import BadFile
from otoscope.core.item import Evidence
from otoscope.core.request import Finish
from otoscope.core.score import Grounding, Outcome, Score
from otoscope.core.span import Span
from otoscope.core.suite import Suite
from otoscope.pipeline.given_replies import read_replies
from otoscope.scoring.official import OWN, find_rules
from otoscope.suites.tables.read import read_table

MSU, EVA = find_rules("msu-bench"), find_rules("evaomni")
VOID = Score(Outcome.UNREADABLE, error_kind="format")
PLAIN = make_item(
    id="1",
    question="Who pays?",
    answer="the guest",
    options=("the host", "the guest", "the cook", "the driver"),
    option_kinds=("wrong_speaker", "correct", "hallucination", ""),
)
TIMED = replace(PLAIN, evidence=Evidence((Span(10, 20),), (Span(10, 20),)))


def attempt(text, condition="av", **more):
    return make_attempt(id="1", condition=condition, reply=Reply(text), **more)


def strict(answer="B", audio=("[00:10,00:18]",), visual=("[00:10,00:12]",)):
    lists = {"audio_evidence": audio, "visual_evidence": visual}
    return json.dumps({"answer": answer} | {name: [{"time": time} for time in times] for name, times in lists.items()})


def figures(score):
    return score.outcome, score.grounding.cg, score.grounding.bg, score.grounding.bad_intervals


def test_unknown_rules_are_refused_with_the_names():
    with pytest.raises(InputError, match=r"evaomni, .*msu-bench"):
        find_rules("msu")


@pytest.mark.parametrize("rules", [OWN, MSU, EVA])
def test_a_skipped_attempt_stays_skipped(rules):
    assert rules.score(TIMED, make_attempt(id="1", condition="oracle", skipped="no transcript")) == Score(
        Outcome.SKIPPED
    )


def test_a_failed_call_counts_against_the_model_only_under_official_rules():
    failed = make_attempt(id="1", condition="av", error="HTTP 503", cites=True)
    assert OWN.score(TIMED, failed) == Score(Outcome.ERROR)
    assert MSU.score(TIMED, failed) == VOID
    assert EVA.score(TIMED, failed) == replace(VOID, grounding=Grounding())


def test_our_rules_ground_only_where_evidence_was_asked_for_and_is_known():
    assert OWN.score(TIMED, attempt(strict())).grounding is None
    assert OWN.score(PLAIN, attempt(strict(), cites=True)) == Score(Outcome.CORRECT, "B", exact=True)
    assert figures(OWN.score(TIMED, attempt(strict(), cites=True))) == ("correct", 1, 0.2, 0)


@pytest.mark.parametrize(
    ("condition", "cg"), [("av@only-evidence", 1), ("video+asr", 1), ("video", 0.5), ("audio", 0.5)]
)
def test_an_interval_without_a_label_cites_what_was_shown(condition, cg):
    assert OWN.score(TIMED, attempt("B, 00:10-00:20", condition, cites=True)).grounding.cg == cg


def test_a_number_in_an_interval_is_not_the_answer():
    item = make_item(id="1", question="How many?", answer="8", evidence=Evidence((Span(4, 8),)))
    assert figures(OWN.score(item, attempt("Five\nAudio: 4-8", "audio", cites=True))) == ("wrong", 0, 0, 0)
    assert figures(OWN.score(item, attempt("8\nAudio: 4-8", "audio", cites=True))) == ("correct", 1, 1, 0)


def test_json_that_is_cut_off_in_its_evidence_keeps_its_answer():
    cut = make_attempt(id="1", condition="av", reply=Reply(strict()[:-8], Finish.LENGTH), cites=True)
    assert figures(OWN.score(TIMED, cut)) == ("correct", 0.5, 0, 1)


@pytest.mark.parametrize(
    ("text", "letter", "kind"),
    [
        ("Final answer: B", "B", None),
        ("b", "B", None),
        ("It is a guest. Final answer: B", "A", "wrong_speaker"),
        ("Not D but C", "C", "hallucination"),
        ("I'd say so", "D", "unknown"),
        ("最后答案是C不是B吧", "C", "hallucination"),
        ("the guest", None, "format"),
        ("", None, "format"),
    ],
)
def test_msu_bench_takes_the_first_letter_of_the_alphabet_that_is_a_word(text, letter, kind):
    score = MSU.score(PLAIN, attempt(text))
    assert (score.extracted, score.error_kind) == (letter, kind)


@pytest.mark.parametrize("kind", ["reverse_count", "reverse_retrieval", "Reverse_Retrival"])
def test_msu_bench_leaves_out_the_reverse_types(kind):
    item = replace(PLAIN, tags={"question_type": kind})
    assert MSU.score(item, attempt("B")).outcome is Outcome.SKIPPED
    assert kind.lower() in MSU.leaves_out(item)
    assert OWN.score(item, attempt("B")).outcome is Outcome.CORRECT


def test_of_identical_options_official_rules_accept_only_the_keyed_letter():
    item = replace(PLAIN, target=replace(PLAIN.target, options=("the guest", *PLAIN.options[1:])))
    outcomes = [
        rules.score(item, attempt(text)).outcome for rules, text in ((OWN, "A"), (MSU, "A"), (EVA, strict("A")))
    ]
    assert outcomes == ["correct", "wrong", "wrong"]


@pytest.mark.parametrize("text", [strict(), strict(" b "), f"```JSON\n{strict()}\n```", f"```{strict()}"])
def test_evaomni_reads_one_object(text):
    assert figures(EVA.score(TIMED, attempt(text))) == ("correct", 1, 0.2, 0)


@pytest.mark.parametrize("time", ["[00:20,00:10]", "[00:10,00:10]", "[0:10,0:20]", "[00:10, 00:20]", "[00:10.5,00:20]"])
def test_one_bad_interval_voids_an_evaomni_reply(time):
    reply = attempt(strict(audio=["[00:10,00:18]", time]), cites=True)
    assert figures(EVA.score(TIMED, reply)) == ("unreadable", 0, 0, 1)
    assert OWN.score(TIMED, reply).outcome is Outcome.CORRECT


@pytest.mark.parametrize("text", ["B", f"Sure: {strict()}", strict("B."), strict("I"), '{"answer": "B"}', "[" * 10**5])
def test_anything_but_the_object_is_void_under_evaomni(text):
    assert figures(EVA.score(TIMED, attempt(text))) == ("unreadable", 0, 0, 0)


def test_evaomni_takes_empty_lists_and_letters_beyond_the_options():
    assert figures(EVA.score(TIMED, attempt(strict(audio=[])))) == ("correct", 0.5, 0, 0)
    assert figures(EVA.score(TIMED, attempt(strict("H")))) == ("wrong", 0, 0, 0)


def test_an_evaomni_ablation_need_not_cite_what_it_was_not_shown():
    text = '{"answer": "B", "audio_evidence": [{"time": "[00:10,00:20]"}]}'
    assert figures(EVA.score(TIMED, attempt(text, "audio", prompt="Who pays?"))) == ("correct", 0.5, 0, 0)
    for condition in ("av", "video", "audio"):
        assert EVA.score(TIMED, attempt(text, condition)).outcome is Outcome.UNREADABLE


def predicted(path, text, field="reply"):
    path.write_text(text)
    return read_replies(Suite(path, (TIMED, replace(TIMED, id="2"))), read_table(path, ["id"]), field, in_suite=False)


@pytest.mark.parametrize("rules", [OWN, EVA])
@pytest.mark.parametrize(
    "interval", [[10.25, 12.75], {"time": "[00:10.25, 00:12.75]"}, "[10.25,12.75]", ["0:10.25", 12.75]]
)
@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_predictions_keep_their_fractions_of_a_second(tmp_path, rules, interval, form):
    row = {"qa_id": 1, "answer": "B", "audio_evidence": [interval], "visual_evidence": [[10, 20]]}
    given, missing = predicted(tmp_path / "p.json", form.format(json.dumps(row)))
    assert (given.condition.name, missing.error) == ("av", "no reply was given")
    assert figures(rules.score(TIMED, given)) == ("correct", 1, 0.25, 0)


@pytest.mark.parametrize("interval", ["[20, 10]", "[0, NaN]", "[-1, 2]", "[true, 3]"])
def test_a_bad_interval_voids_a_prediction_only_officially(tmp_path, interval):
    row = f'{{"qa_id": "1", "answer": "B", "audio_evidence": [{interval}], "visual_evidence": [[10, 20]]}}'
    given, _ = predicted(tmp_path / "p.jsonl", row)
    assert figures(EVA.score(TIMED, given)) == ("unreadable", 0, 0, 1)
    assert figures(OWN.score(TIMED, given)) == ("correct", 0.5, 0, 1)


def test_a_prediction_may_name_its_condition(tmp_path):
    given, _ = predicted(
        tmp_path / "p.jsonl", '{"qa_id": 1, "answer": "B", "visual_evidence": [], "condition": "video"}'
    )
    assert (given.condition.name, EVA.score(TIMED, given).outcome) == ("video", "correct")


def test_raw_replies_may_be_keyed_by_qa_id(tmp_path):
    given, _ = predicted(tmp_path / "p.jsonl", '{"qa_id": 1, "raw_response": "B"}', "raw_response")
    assert (given.condition.name, given.reply.text, given.prediction) == ("av", "B", False)


def test_the_answer_key_is_not_mistaken_for_predictions(tmp_path):
    with pytest.raises(BadFile, match="no row has a 'reply'"):
        predicted(tmp_path / "p.jsonl", '{"qa_id": 1, "answer": "B", "evidence": {}}')
