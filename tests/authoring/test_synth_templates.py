"""The templates' labels are right and cannot be guessed, and tone is asked only of a voice that carries it."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from otoscope import Reply
from otoscope.authoring.synth.phrasebook import phrasebook
from otoscope.authoring.synth.script import Script, ScriptQuestion, read_scripts
from otoscope.authoring.synth.tone import is_about_tone
from otoscope.authoring.synth.variants import template_book
from otoscope.core.item import Item
from otoscope.core.target import text_target
from otoscope.models.base import ModelOptions
from otoscope.models.tts.base import Voice
from otoscope.models.tts.endpoint import SpeechEndpoint
from otoscope.scoring.scorers import score_reply
from otoscope.settings.authoring import MOST_PAIRS

LANGUAGES = pytest.mark.parametrize("language", ["en", "zh"])
VOICES = {name: Voice(name, f"en-{name}") for name in "XY"}


@cache
def takes(variant, language):
    return template_book(VOICES, [variant], pairs=120, language=language, seed=0).takes


def questions(variant, language):
    return [(script, script.questions[0]) for take in takes(variant, language) for script in take]


def score(question, reply):
    labels = (question.answer, question.options, question.option_kinds)
    target = text_target(*labels, aliases=question.aliases, decoys=question.decoys)
    return score_reply(Item(id="a", question=question.question, target=target), Reply(reply))


def test_released_pairs_keep_their_names():
    released = ["swapped_number", "self_correction", "decoy", "overlap", "mixed_accents", "buried"]
    book = template_book(VOICES, released, pairs=2, language="en", seed=0)
    assert [take[0].pair[-8:] for take in book.takes[1::2]] == [
        "3e84c185",
        "0817958a",
        "a7dc639e",
        "bc9f2587",
        "2767d53b",
        "72a25f4b",
    ]


@LANGUAGES
def test_there_is_wording_for_the_most_pairs(language):
    book = phrasebook(language)
    ways = [len(book.duties) * len(book.names), *(len(t.openings) * len(t.remarks) for t in book.tones.values())]
    assert min(ways) * len(book.topics) >= MOST_PAIRS


@LANGUAGES
@pytest.mark.parametrize(
    ("variant", "share"),
    [
        ("corrected_name", 1 / 20),
        ("ordered_steps", 1 / 8),
        ("calculation", 1 / 100),
        ("sarcasm", 1 / 2),
        ("emotion", 1 / 4),
    ],
)
def test_no_answer_is_a_good_guess_and_no_question_holds_one(variant, share, language):
    asked = questions(variant, language)
    assert max(Counter(question.answer for _, question in asked).values()) / len(asked) < share + 0.05
    for script, question in asked:
        assert question.options or question.answer not in question.question
        assert not re.search(r"[\d{}]", "".join(line.text for line in script.lines))


@LANGUAGES
def test_a_pair_swaps_two_names_and_the_right_one_is_said_first_as_often_as_last(language):
    right_first, right_last = [], []
    for take in takes("corrected_name", language):
        for script, twin in (take, take[::-1]):
            (question,), wrong = script.questions, twin.questions[0].answer
            said = re.findall(f"{question.answer}|{wrong}", " ".join(line.text for line in script.lines))
            assert question.decoys[0].text == wrong in said and question.answer in question.evidence[0]
            right_first.append(said[0] == question.answer), right_last.append(said[-1] == question.answer)
    assert sum(right_first) == sum(right_last) == len(right_first) / 2


@pytest.mark.parametrize(
    ("language", "orders"),
    [
        ("en", {"but before that": (1, 0, 3, 2), "until last": (1, 3, 2, 0), "either of those": (2, 1, 0, 3)}),
        ("zh", {"在那之前": (1, 0, 3, 2), "留到最后": (1, 3, 2, 0), "这两个地方": (2, 1, 0, 3)}),
    ],
)
def test_the_answer_is_the_stop_that_the_route_puts_there(language, orders):
    """`orders` gives, for each stop in turn, its place among those that are named."""
    book = phrasebook(language)
    for _, question in questions("ordered_steps", language):
        (said,) = question.evidence
        (order,) = [order for words, order in orders.items() if words in said]
        named = list(dict.fromkeys(re.findall("|".join(book.places), said)))
        assert question.answer == named[order[book.place_questions.index(question.question)]]
    places = Counter((q.question, q.options.index(q.answer)) for _, q in questions("ordered_steps", language))
    assert len(places) == 16 and len(set(places.values())) == 1


@LANGUAGES
def test_the_answer_is_what_the_spoken_steps_come_to(language):
    signs = {"add": "+", "加上": "+", "take away": "-", "减去": "-", "multiply by": "*", "乘以": "*"}
    values = {phrasebook(language).spell(n): n for n in range(39, 1, -1) if n % 10 > 1 and n // 10 != 1}
    number = "|".join(values)
    for _, question in questions("calculation", language):
        (said,) = question.evidence
        value, steps = values[re.search(number, said)[0]], re.findall(f"({'|'.join(signs)}) ?({number})", said)
        for step in (1, 0, 2) if re.search("before|之前", said) else (0, 1, 2):
            by = values[steps[step][1]]
            value = {"+": value + by, "-": value - by, "*": value * by}[signs[steps[step][0]]]
        assert question.answer == str(value) and question.decoys


@LANGUAGES
@pytest.mark.parametrize("variant", ["sarcasm", "emotion"])
def test_a_pair_in_two_tones_has_the_same_words_and_both_options_right_once(variant, language):
    for one, other in takes(variant, language):
        assert [line[:3] for line in one.lines] == [line[:3] for line in other.lines]
        assert {one.questions[0].answer, other.questions[0].answer} == set(one.questions[0].options)
    for script, question in questions(variant, language):
        assert script.lines[1].instructions == phrasebook(language).tones[variant].instructions[question.answer]
        assert question.text_sufficient is False


@pytest.mark.parametrize(
    ("variant", "language", "replies"),
    [
        ("corrected_name", "en", ["It is {0}.", "{0}, not {1}.", "She first says {1}, but corrects it to {0}."]),
        ("corrected_name", "zh", ["是{0}。", "是{0}，不是{1}。", "他先说是{1}，后来改口说是{0}。"]),
        (
            "ordered_steps",
            "en",
            ["The {0}.", "It is the {0}, not the {1}.", "The {1} is elsewhere. The answer is the {0}."],
        ),
        ("ordered_steps", "zh", ["要去{0}。", "是{0}，不是{1}。"]),
        ("calculation", "en", ["The result is {0}."]),
        ("calculation", "zh", ["结果是{0}。"]),
        ("sarcasm", "en", ["It is {0}."]),
        ("sarcasm", "zh", ["他说的是{0}。"]),
        ("emotion", "en", ["The speaker sounds {0}."]),
        ("emotion", "zh", ["听起来很{0}。"]),
    ],
)
def test_the_scorer_takes_right_replies_and_names_the_kind_of_a_decoy(variant, language, replies):
    for _, question in questions(variant, language)[:8]:
        options = zip(question.options, question.option_kinds, strict=True)
        decoys = [(decoy.text, decoy.kind) for decoy in question.decoys] or [o for o in options if o[1] != "correct"]
        for reply in ("{0}", *replies):
            for decoy, kind in decoys:
                assert score(question, reply.format(question.answer, decoy)).correct, (question, reply)
                wrong = score(question, reply.format(decoy, question.answer))
                assert (wrong.correct, wrong.error_kind) == (False, kind), (question, reply)


@pytest.mark.parametrize(
    ("labels", "about_tone"),
    [
        ({"question": "Is the caller being sarcastic?"}, True),
        ({"question": "How does the second speaker feel?"}, True),
        ({"question": "他的语气怎么样？"}, True),
        ({"answer": "angry"}, True),
        ({"question": "Is he joking?"}, True),
        ({"question": "Does she really mean it?"}, True),
        ({"question": "Is the customer pleased or disappointed?"}, True),
        ({"question": "说话人的态度是什么？"}, True),
        ({"answer": "calm", "options": ["calm", "sad"]}, True),
        ({"tags": {"task": "emotion_recognition"}}, True),
        ({"text_sufficient": False}, True),
        ({"question": "Is the man annoyed?", "text_sufficient": False}, True),
        ({"question": "Which accent is it?", "text_sufficient": False}, False),
        ({"question": "Is the caller angry?", "text_sufficient": True}, False),
        ({"question": "Is the caller happy?"}, False),
        ({"question": "Which stone is in the saddle?"}, False),
    ],
)
def test_a_question_is_about_tone_if_it_says_so_or_asks_for_a_feeling_that_no_line_names(labels, about_tone):
    question = ScriptQuestion(**{"question": "Is it so?", "answer": "yes", "evidence": ["happy"]} | labels)
    assert is_about_tone(question, Script(name="a", lines=[("x", "I am happy with that.")]), {}) == about_tone


def test_no_question_of_the_starter_suite_is_about_tone():
    book = read_scripts(Path(__file__).parents[2] / "tools" / "starter.toml")
    assert not [each for script in book.scripts for each in script.questions if is_about_tone(each, script, book.tags)]


@pytest.mark.parametrize(
    ("model", "address", "follows"),
    [
        ("gpt-4o-mini-tts", None, True),
        ("tts-1", None, False),
        ("openai/tts-1-hd", "http://localhost/v1", False),
        ("gpt-4o-mini-tts", "http://localhost/v1", None),
        ("kokoro", "http://localhost/v1", None),
    ],
)
def test_only_openai_is_trusted_to_follow_instructions(monkeypatch, model, address, follows):
    """Nothing is sent."""
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert SpeechEndpoint(model, ModelOptions(base_url=address)).follows_instructions is follows
