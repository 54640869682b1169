"""Errors by speaker, errors on names and numbers, and the words and speakers in a reply."""

import pytest

from otoscope.core.request import Finish, Reply
from otoscope.core.transcript import Transcript, Turn
from otoscope.scoring.cpwer import speaker_errors
from otoscope.scoring.entities import entity_errors
from otoscope.scoring.error_rate import align, count_errors
from otoscope.scoring.scorers.transcription import transcript_in


def dialogue(text):
    return Transcript(tuple(Turn(words, who) for who, _, words in (turn.partition(" ") for turn in text.split("|"))))


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors", "length"),
    [
        ("a dog tree rain cat|b cat sun dog blue sun|a red", "x sun rain|x dog blue rain cat blue", 9, 10),
        ("a cat sky sky cat|a cat|a sun blue blue dog tree tree", "x blue sun cat blue red", 9, 11),
        ("a dog blue rain|b sky sun|b red tree cat|c tree tree sun", "x dog", 10, 11),
        ("a cat dog|b sun sky|a red", "y cat dog|x sun sky|y red", 0, 5),
        ("a cat dog|b sun sky|a red", "x cat dog|y sun sky|y red", 2, 5),
        ("a cat dog sun", "x cat|y dog|z sun", 4, 3),
        ("a cat dog sun sky|b cat dog", "x cat dog sun|y sky sun sky tree", 4, 6),
    ],
)
def test_cpwer_has_the_values_of_meeteval(reference, hypothesis, errors, length):
    """From `cp_word_error_rate` of MeetEval 0.4.3."""
    counts = speaker_errors(dialogue(reference), dialogue(hypothesis))
    assert (counts.errors, counts.reference_units) == (errors, length)


def test_a_speaker_who_says_only_a_latin_word_is_counted_in_the_units_of_the_recording():
    counts = speaker_errors(dialogue("a 你好世界|b hello"), dialogue("x 你好世间|y hello"))
    assert (counts.metric, counts.errors, counts.reference_units) == ("mer", 1, 5)


@pytest.mark.parametrize(
    ("reference", "heard", "language", "entities", "wrong"),
    [
        ("my zip code is four one nine one two", "My zip code is 41912.", "en", 1, []),
        ("my zip code is four one nine one two", "My zip code is 41921.", "en", 1, ["41912"]),
        ("my name is patricia brown", "my name is Patricia Braun", "en", 2, ["brown"]),
        ("the brown dog ate the bill", "the round dog ate the pill", "en", 0, []),
        ("ask john miller or mr smith", "ask Joan Miller or Mr Smyth", "en", 3, ["john", "smith"]),
        ("Please ask Rose. Then go.", "please ask rows than go", "en", 1, ["rose"]),
        ("come in um eight fifteen a m okay", "come in? I'm 8.15 AM. Okay.", "en", 1, []),
        ("from five to seven", "from 7 to 5", "en", 2, ["5", "7"]),
        ("oh thanks david", "thanks", "en", 1, ["david"]),
        ("it costs twenty dollars", "it costs $20 for 7 people", "en", 1, []),
        ("Das Haus hat zwölf Zimmer", "Die Maus hat elf Zimmer", "de", 1, ["zwölf"]),
        ("我在北京花了三十五元", "我在南京花了35元", "zh", 2, ["北京"]),
    ],
)
def test_names_and_numbers_are_found_in_the_reference_with_or_without_capitals(
    reference, heard, language, entities, wrong
):
    found = entity_errors(reference, align(reference, heard, language))
    assert (found.entities, list(found.wrong)) == (entities, wrong)


@pytest.mark.parametrize(
    ("reply", "turns"),
    [
        (Reply("Here is the transcript: hello there"), [(None, "hello there")]),
        (Reply("Speaker 1: hello\nSpeaker 2: hi"), [("speaker 1", "hello"), ("speaker 2", "hi")]),
        (Reply("Speaker 1: hello\nSPEAKER 1: hi"), [("speaker 1", "hello"), ("speaker 1", "hi")]),
        (Reply("[SPEAKER_00] hello\n[SPEAKER_01]: hi"), [("speaker 00", "hello"), ("speaker 01", "hi")]),
        (Reply("[00:00] A: hello\n[00:02] B: hi"), [("a", "hello"), ("b", "hi")]),
        (Reply("Here is the transcript:\n```\nAgent: hello\nCaller: hi\n```"), [("agent", "hello"), ("caller", "hi")]),
        (Reply("客服：你好\n客户：喂"), [("客服", "你好"), ("客户", "喂")]),
        (Reply("**Agent:** hello\nCaller: hi"), [("agent", "hello"), ("caller", "hi")]),
        (Reply("Note: it is late"), [(None, "Note: it is late")]),
        (Reply('[{"speaker": "A", "words": "hello"}]'), [("a", "hello")]),
        (Reply("hello", turns=(Turn("hello", "A"),)), [("A", "hello")]),
        (Reply("I cannot help with that", Finish.REFUSAL), []),
    ],
)
def test_a_reply_gives_its_words_without_labels(reply, turns):
    assert [(turn.speaker, turn.text) for turn in transcript_in(reply).spoken().turns] == turns


@pytest.mark.parametrize(
    ("reference", "heard", "errors", "length"),
    [
        ("the white paper", "The whitepaper.", 0, 3),
        ("the whitepaper", "the white paper", 0, 2),
        ("the white paper", "a whitepapers", 3, 3),
        ("ah the b b c programme", "The BBC program", 0, 3),
        ("it's john's car", "it is john is car", 1, 5),
        ("twenty dollars", "", 1, 1),
    ],
)
def test_the_open_asr_normaliser_forgives_split_compounds(reference, heard, errors, length):
    counts = count_errors(reference, heard, normaliser="open-asr")
    assert (counts.errors, counts.reference_units) == (errors, length)
