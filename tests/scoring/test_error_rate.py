from importlib.metadata import version

import jiwer
import pytest
from whisper_normalizer.english import EnglishTextNormalizer

from otoscope.scoring.error_rate import ErrorCounts, count_errors, find_normaliser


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
def test_whispers_rule_equals_its_normaliser_and_jiwer(reference, hypothesis):
    normalise = EnglishTextNormalizer()
    aligned = jiwer.process_words(normalise(reference), normalise(hypothesis))
    edits = (aligned.substitutions, aligned.deletions, aligned.insertions)
    counts = count_errors(reference, hypothesis, "en", "whisper")
    assert counts == ErrorCounts("wer", len(aligned.references[0]), *edits)


def test_whispers_rule_counts_letters_where_there_are_no_spaces_and_reads_no_number():
    assert count_errors("十五个", "15个。", "zh", "whisper") == ErrorCounts("cer", 3, 2, 0, 0)
    assert count_errors("acht Euro", "8 Euro", "de", "whisper") == ErrorCounts("wer", 2, 1, 0, 0)


SAME = {
    "en": [
        ("a u s b stick i think", "A USB stick, I think."), ("the c e o of a t and t", "the C.E.O. of AT&T"),
        ("it is j o h n", "It is JOHN"), ("code a b one two three", "code AB123"), ("an email", "an e-mail"),
        ("i don't", "I don’t"), ("okay", "OK"), ("four fifteen p m", "4:15 PM"), ("nine oh five a m", "9:05am"),
        ("half past four", "4:30"), ("a quarter to five", "4:45"), ("ten past six", "6:10"), ("five p m", "5:00 p.m."),
        ("five o'clock", "5:00"), ("at twelve o'clock", "at 12 o'clock"), ("seven thirty p m", "7.30 pm"),
        ("oh nine hundred", "09:00"), ("one fifteen", "1:15"), ("nine thirty", "9.30"),
        ("ring five five five zero one four two", "Ring 555-0142."),
        ("one eight hundred five five five oh one nine nine", "1-800-555-0199"), ("double oh seven", "007"),
        ("four one five five five five twenty one thirty", "(415) 555-2130"), ("zero one two", "0 1 2"),
        ("plus four four two zero seven nine four six", "+44 20 7946"), ("two thirds", "2/3"), ("a half", "½"),
        ("three quarters", "3/4"), ("two and a half cups", "2 1/2 cups"), ("one third", "⅓"),
        ("twenty four seven", "24/7"), ("minus eight degrees", "-8°"), ("negative three point five percent", "-3.5%"),
        ("twenty degrees celsius", "20°C"), ("two plus two equals four", "2 + 2 = 4"),
        ("five to ten dollars", "5-10 dollars"),
        ("five fifty", "$5.50"), ("five dollars and fifty cents", "$5.50"), ("a hundred and twenty five", "125"),
        ("point five", "0.5"), ("may fifth twenty twenty", "May 5, 2020"), ("the third of june", "3 June"),
        ("march fifteenth twenty twenty four", "3/15/2024"), ("five kilometres", "5 km"), ("number seven", "#7"),
        ("ann at example dot com", "ann@example.com"), ("ten to twenty percent", "10-20%"),
    ],
    "zh": [
        ("四点半", "4:30"), ("三点一刻", "3:15"), ("八点零五分", "8:05"), ("两点钟", "2:00"), ("差五分十点", "9:55"),
        ("下午四点二十", "下午16:20"), ("三分之二", "2/3"), ("负八", "-8"), ("零下五度", "-5℃"), ("三到五天", "3-5天"),
        ("幺三八零零幺三八零零零", "138-0013-8000"), ("零一零六二三四五六七八", "010-62345678"), ("三比二", "3:2"),
        ("二零二四年五月三号", "2024-05-03"), ("三块五", "3.5元"), ("五十块", "¥50"), ("一万五", "1.5万"),
        ("百分之十到二十", "10%-20%"), ("负百分之三点五", "-3.5%"), ("跑五公里", "跑5km"), ("一加一等于二", "1+1=2"),
        ("他看着窗外", "他看著窗外"), ("显著的卫生账号", "顯著的衞生帳號"), ("你说什么", "妳說甚麼"),
        ("插上 U S B 线", "插上USB线"), ("三十六度五", "36.5℃"),
    ],
    "de": [("vierundzwanzig Euro", "24 €"), ("hundert zwei", "102"), ("drei Komma fünf Prozent", "3,5 %"),
           ("am dritten Mai", "am 3. Mai"), ("zweitausend", "2.000"), ("Straße", "Strasse"), ("minus acht", "-8")],
    "fr": [("quatre-vingt-dix-sept", "97"), ("le premier", "le 1er"), ("trois virgule vingt-cinq", "3,25")],
    "es": [("treinta y una", "31")], "ru": [("ещё двадцати пяти", "еще 25")], "ar": [("أَهْلاً", "اهلا")],
    "hi": [("बच्\u200dचे चौबीस", "बच्चे २४।")], "ja": [("二十四時間です", "24時間です。")], "th": [("ยี่สิบสี่บาท", "24 บาท")],
}  # fmt: skip


@pytest.mark.parametrize("language", SAME)
def test_another_spelling_costs_nothing_on_either_side(language):
    pairs = [pair for spoken, written in SAME[language] for pair in ((spoken, written), (written, spoken))]
    assert [pair for pair in pairs if count_errors(*pair, language).errors] == []


@pytest.mark.parametrize(
    ("language", "spoken", "written", "errors"),
    [
        ("en", "at four fifteen p m", "at 4:50 PM", 1), ("en", "at four fifteen p m", "at 4:15 AM", 1),
        ("en", "half past four", "5:30", 1), ("en", "five five five zero one four two", "555-0143", 1),
        ("en", "the u s b stick", "the USC stick", 1), ("en", "eight", "-8", 1), ("en", "two thirds", "2/5", 1),
        ("en", "three point five", "35", 1), ("en", "five dollars", "€5", 1), ("en", "now here", "nowhere", 2),
        ("en", "zero one four two", "142", 1), ("en", "twelve", "1/2", 1), ("zh", "四点半", "5:30", 1),
        ("zh", "三分之二", "3/2", 2), ("zh", "是八", "是-8", 1), ("de", "vierundzwanzig", "42", 1),
        ("de", "ein Hund", "eine Hund", 1), ("de", "acht", "-8", 1),
    ],
)  # fmt: skip
def test_what_was_misheard_is_still_charged(language, spoken, written, errors):
    assert count_errors(spoken, written, language).errors == count_errors(written, spoken, language).errors == errors


def test_the_references_length_does_not_depend_on_the_recogniser():
    heard = ["", "at 4:30", "at half past four", "at four thirty"]
    assert {count_errors("at 4:30", each).reference_units for each in heard} == {2}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "counts"),
    [
        ("きょうはコーヒー", "きのうは コーヒー。", ErrorCounts("cer", 8, 1, 0, 0)),
        ("新しいiPhoneです", "新しい iphone でず", ErrorCounts("mer", 6, 1, 0, 0)),
        ("ไปตลาด", "ไป ตลาก", ErrorCounts("cer", 6, 1, 0, 0)),
    ],
)
def test_a_script_without_spaces_is_counted_by_character_whatever_the_language_is_said_to_be(
    reference, hypothesis, counts
):
    assert count_errors(reference, hypothesis, "en") == counts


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
    assert version("whisper-normalizer") in str(find_normaliser(None))
