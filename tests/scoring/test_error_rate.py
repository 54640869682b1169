from importlib.metadata import version

import jiwer
import pytest
from whisper_normalizer.english import EnglishTextNormalizer

from otoscope.scoring.error_rate import NORMALISER, ErrorCounts, count_errors


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("forty two seats", "42 seats"),
        ("Um, Mr. Brown won't pay $3,000 [noise] today.", "mister brown will pay three thousand dollars to day"),
        ("the colour of the café (aside) is grey", "The color of a cafe is gray, isn't it?"),
        ("my zip is seven zero zero two three", "my zip is 70024 thanks"),
        ("it's nine thirty a m", "It is 9:30 a.m."),
    ],
)
def test_english_equals_whispers_normaliser_and_jiwer(reference, hypothesis):
    normalise = EnglishTextNormalizer()
    aligned = jiwer.process_words(normalise(reference), normalise(hypothesis))
    edits = (aligned.substitutions, aligned.deletions, aligned.insertions)
    assert count_errors(reference, hypothesis) == ErrorCounts("wer", len(aligned.references[0]), *edits)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "counts"),
    [
        ("", "", ErrorCounts("wer", 0, 0, 0, 0)),
        ("", "see you soon", ErrorCounts("wer", 0, 0, 0, 3)),
        ("[noise] um", "<unk>", ErrorCounts("wer", 0, 0, 0, 0)),
        ("[noise]", "你好", ErrorCounts("cer", 0, 0, 0, 2)),
        ("open the door", "", ErrorCounts("wer", 3, 0, 3, 0)),
    ],
)
def test_silence_on_either_side(reference, hypothesis, counts):
    assert count_errors(reference, hypothesis) == counts


@pytest.mark.parametrize("language", ["en", "hi"])
def test_other_scripts_keep_their_marks(language):
    assert count_errors("दिन", "दान", language) == ErrorCounts("wer", 1, 1, 0, 0)
    assert count_errors("Good दिन।", "good दिन", language) == ErrorCounts("wer", 2, 0, 0, 0)


def test_other_languages_lose_only_case_and_punctuation():
    assert count_errors("Um acht, schön!", "um acht schon", "de") == ErrorCounts("wer", 3, 1, 0, 0)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "units", "errors"),
    [
        ("我要三张票", "我要两张票", 5, 1), ("我要三张票", "我要2张票", 5, 1), ("中国证监会", "中國，證監會。", 5, 0),
        ("十五万个", "15万个", 4, 0), ("十五万个", "150,000个", 4, 0), ("十五万个", "16万个", 4, 1),
        ("15万个", "十五万个", 4, 0), ("三十年", "３０年", 3, 0), ("两个", "2个", 2, 0), ("三千五", "3500", 3, 0),
        ("二零二三年", "2023年", 5, 0), ("百分之十五", "15%", 5, 0), ("三点五", "3.5", 3, 0), ("幺三八", "138", 3, 0),
        ("九点三十", "9:30", 4, 0), ("九比二", "9比2", 3, 0), ("你 好 [noise]", "你好<unk>", 2, 0),
        ("三千五", "三千五百", 3, 1), ("一起去", "一起去", 3, 0), ("三百亿", "300亿", 3, 0), ("十五万", "十五", 3, 1),
        ("一百一十", "110", 4, 0), ("两千", "2000", 2, 0), ("一点五万", "1.5万", 4, 0), ("三四个", "3、4个", 3, 0),
    ],
)  # fmt: skip
def test_chinese_is_counted_by_character(reference, hypothesis, units, errors):
    counts = count_errors(reference, hypothesis)
    assert (counts.metric, counts.reference_units, counts.errors) == ("cer", units, errors)


@pytest.mark.parametrize(
    ("hypothesis", "errors"),
    [("我们开个TEAM meeting吧。", 0), ("我们开个 team eating 吧", 1), ("我们开 meeting 吧", 2)],
)
def test_mixed_text_counts_characters_and_words(hypothesis, errors):
    counts = count_errors("我们开个 team meeting 吧", hypothesis)
    assert (counts.metric, counts.reference_units, counts.errors) == ("mer", 7, errors)


def test_the_normaliser_names_its_library_version():
    assert version("whisper-normalizer") in NORMALISER
