"""A term that is misheard as no word, and the right replies that look like one."""

import asyncio

import pytest
from support.items import make_item

from otoscope import Reply
from otoscope.core.transcript import Transcript, Turn
from otoscope.scoring.graders.local import LocalGrader
from otoscope.scoring.scorers import score_reply

MISHEARD = [
    ("couscous", "Kuscus"), ("codeine", "She takes codine."), ("sertraline", "Sir Traline"), ("tinnitus", "tenitas"),
    ("clopidogrel", "Clopper Dogwall"), ("folic acid", "falic acid"), ("hot mushroom risotto", "hot mushroom rizoto"),
]  # fmt: skip


def scored(answer, reply, said=None, question="What is named?", **fields):
    transcript = Transcript((Turn(f"the next one is {said}"),)) if said else None
    item = make_item(id="x", question=question, answer=answer, transcript=transcript, **fields)
    return item, score_reply(item, Reply(reply))


def graded_by_a_model_that_accepts_all(item, score):
    async def ask(_):
        return Reply("entailment")

    return asyncio.run(LocalGrader().grade(item, score.doubt, ask)).correct


@pytest.mark.parametrize(("answer", "reply"), MISHEARD)
def test_it_is_surely_wrong_where_the_answer_was_said(answer, reply):
    _, score = scored(answer, reply, said=answer)
    assert (score.outcome, score.basis) == ("wrong", "rules")


@pytest.mark.parametrize(("answer", "reply"), MISHEARD)
def test_without_a_transcript_it_is_unsure_and_the_local_grader_rejects_it(answer, reply):
    item, score = scored(answer, reply)
    assert (score.outcome, score.basis) == ("wrong", "unsure")
    assert graded_by_a_model_that_accepts_all(item, score) is False


def test_it_is_a_typo_where_the_answer_was_not_said():
    assert graded_by_a_model_that_accepts_all(*scored("accordion", "accordian", said="a waltz")) is True


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("dog barking", "A dog barks: arf arf."), ("singing", "A man sings in Hinglish"), ("anaemia", "anemia"),
        ("unauthorized", "unauthorised"), ("tachycardia", "She is tachycardic."), ("cellphone", "His iPhone"),
        ("synthesizer", "Layered synths"), ("foreign exchange", "forex"), ("painkiller", "Zorbex"),
        ("The kettle is whistling loudly", "The kettle is wistling loudly"),
    ],
)  # fmt: skip
def test_another_form_or_another_word_is_left_to_the_grader(answer, reply):
    _, score = scored(answer, reply, said=answer)
    assert score.basis == "unsure" and not score.doubt.garbled


def test_choices_and_other_languages_are_left_to_the_grader():
    assert scored("accordion", "accordian", options=("accordion", "piano"))[1].basis == "unsure"
    assert scored("triste", "Tristeza", said="triste", question="¿Cómo se siente ella?")[1].basis == "unsure"
