import pytest
from support.items import make_item

from otoscope import Reply
from otoscope.core.score import Outcome
from otoscope.core.target import Decoy
from otoscope.scoring.scorers import score_reply
from otoscope.scoring.text.short_answer import mentions_answer


def score(answer, reply, question="What is it?", decoy=None, aliases=()):
    decoys = (Decoy(decoy, "superseded"),) if decoy else ()
    item = make_item(id="x", question=question, answer=answer, decoys=decoys, aliases=aliases)
    return score_reply(item, Reply(reply))


def right(*args, **kwargs):
    outcome = score(*args, **kwargs).outcome
    assert outcome.answered
    return outcome is Outcome.CORRECT


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("3000", "3k"), ("3000", "3 thousand"), ("3000", "3,000.00"), ("3000", "about three thousand"),
        ("3000", "3000 or so"), ("3000", "3 000"), ("1500000", "1.5 million"), ("1500000", "$1.5M"),
        ("1500000", "one and a half million"), ("500000", "half a million"), ("105", "a hundred and five"),
        ("1200", "twelve hundred"), ("2023", "twenty twenty-three"), ("2023", "two thousand and twenty three"),
        ("135", "one thirty five"), ("134", "The balance is $134."), ("7.5", "seven and a half hours"),
        ("7.5", "seven point five"), ("7.5", "7½"), ("7.5", "7.50"), ("7.5", "7 hours and 30 minutes"),
        ("3.14", "three point one four"), ("3.05", "three point zero five"), ("0.5", ".5"), ("0.5", "1/2"),
        ("$7.50", "seven dollars and fifty cents"), ("3", "third"), ("3rd", "the third one"),
        ("21st", "twenty-first"), ("-5", "minus five"), ("-5", "−5 degrees"), ("15%", "fifteen percent"),
        ("15%", "15"), ("135 dollars", "$135"), ("135 dollars", "135"), ("12", "a dozen"), ("0", "zero"),
        ("1", "Just one."), ("70023", "7 0 0 2 3"), ("70023", "7-0-0-2-3"), ("70023", "seven double oh two three"),
        ("70023", "seven, zero, zero, two, three"), ("0787", "oh seven eight seven"), ("0787", "07 87"),
        ("5551234567", "(555) 123-4567"), ("555-1234", "five five five one two three four"), ("10 kg", "10kg"),
        ("May 3", "the 3rd of May"), ("May 3", "May third"), ("B12", "B-12"), ("3", "3, I think"),
        ("3500", "三千五"), ("15000", "一万五"), ("15000", "1.5万"), ("15000", "一点五万"), ("105", "一百零五"),
        ("三百亿", "300亿元"), ("十五万", "15万个"), ("三千", "三千左右"), ("三千", "大约3,000块"), ("两个", "2"),
        ("两个", "兩個"), ("三年", "最近3年"), ("七分", "领先了7分"), ("15%", "百分之十五"), ("-5", "零下五度"),
        ("3.5", "三点五"), ("7.5", "七个半小时"), ("7.5", "七块五"), ("138", "幺三八"), ("2023", "二零二三年"),
        ("第三", "第3"), ("3", "一共三个"), ("三十年", "过去 30 年"), ("1", "一个"), ("5", "5千克"),
    ],
)  # fmt: skip
def test_numbers_compare_by_value(answer, reply):
    assert right(answer, reply)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("5", "-5"), ("-5", "5"), ("5", "0.5"), ("5", "5.5"), ("5", "five hundred"), ("5", "twenty-five"),
        ("100", "a hundred and five"), ("3", "3k"), ("7", "seven and a half"), ("787", "0787"), ("35", "3-5"),
        ("787", "zero seven eight seven"), ("23", "seven zero zero two three"), ("300", "3,000"), ("12", "B12"),
        ("135 dollars", "135 euros"), ("15%", "$15"), ("1", "No one knows the first name"), ("1234", "555-1234"),
        ("2", "The second caller wants three."), ("1", "One speaker says there are 4"), ("100200", "100，200"),
        ("三", "十三"), ("三年", "三十年"), ("三年", "三个月"),
        ("三百亿", "三百万"), ("1", "一共三个"), ("1", "一起去"),
        ("3000", "两三千"), ("34", "三四个"), ("30", "三十几"), ("3", "周三"), ("十五万", "十五"), ("3", "三点五"),
        ("2", "Three. Speaker 2 talks most."), ("两个", "不止两个"),
        ("105", "one hundred and five thousand"), ("9", "9:30"), ("30", "9:30"), ("6", "大陆"),
    ],
)  # fmt: skip
def test_other_numbers_are_wrong(answer, reply):
    assert not right(answer, reply)


@pytest.mark.parametrize(
    ("answer", "reply", "same"),
    [
        ("9:30 am", "half past nine", True), ("9:30 am", "nine thirty", True), ("9:30 am", "09:30", True),
        ("9:30 am", "9.30am", True), ("9:30 am", "930 AM", True), ("9:30 am", "上午九点半", True),
        ("9:30", "九点三十分", True), ("9:30", "9点30", True), ("9:05", "nine oh five", True),
        ("9:05", "九点零五分", True), ("9:15", "九点一刻", True), ("8:45", "a quarter to nine", True),
        ("8:50", "ten to nine", True), ("9:20", "twenty past nine", True), ("5 pm", "17:00", True),
        ("5 pm", "下午五点", True), ("5 pm", "five in the afternoon", True), ("5 pm", "5:00 P.M.", True),
        ("17:00", "5pm", True), ("12 pm", "noon", True), ("noon", "12:00", True), ("noon", "中午十二点", True),
        ("12 am", "midnight", True), ("11 am", "11", True), ("11 am", "eleven o'clock", True),
        ("11 am", "The appointment is at eleven.", True), ("11", "11 a.m.", True), ("下午两点", "14:00", True),
        ("9:30 am", "It opens at 9:30 a.m. on weekdays.", True), ("三点", "3点钟", True),
        ("9:30 am", "9:30 in the evening", False), ("9:30 am", "21:30", False), ("9:30", "9:13", False),
        ("9:30", "nine", False), ("9 am", "nine thirty", False), ("9 am", "half past nine", False),
        ("5 pm", "早上五点", False), ("5 pm", "05:00", False), ("noon", "midnight", False),
        ("12 pm", "12 am", False), ("11 am", "11 dollars", False), ("九点", "九点半", False), ("5", "17", False),
        ("5 pm", "Gate 5 closes at 6 pm", False), ("11 am", "10 or 11 am", False), ("11 am", "11 am or pm", False),
        ("5 pm", "下午3点到5点", False), ("9:30 am", "晚上 9:30", False),
    ],
)  # fmt: skip
def test_times_of_day_compare_by_value(answer, reply, same):
    assert right(answer, reply) is same


@pytest.mark.parametrize(
    ("answer", "reply", "contained"),
    [
        ("Brown", "It is Mrs. Brown's account.", True), ("Brown", "**BROWN**", True), ("José", "Jose", True),
        ("O'Brien", "O’Brien", True), ("Forest Ranch", "forest-ranch", True), ("U.S.", "the US", True),
        ("salt and pepper", "Salt & pepper", True), ("trick or treat", "They say trick or treat.", True),
        ("not guilty", "He pleads not guilty.", True), ("no fee", "There is no fee.", True),
        ("doesn't work", "It does not work", True), ("A", "A", True), ("A", "She got an A.", True),
        ("the", "The", True), ("Plan A", "They chose plan A.", True), ("的", "的", True), ("?", "?", True),
        ("unknown", "The sender is unknown.", True), ("红色的车", "红色车", True), ("目的", "他的目的", True),
        ("了解", "他很了解情况", True), ("走了", "他走", True),
        ("三明", "在福建三明举行", True), ("上海", "是上海市", True),
        ("无锡", "在无锡", True), ("不满意", "他不满意", True),
        ("दिन", "यह दिन है", True), ("现金", "直接发放现金最有效", True),
        ("Ann", "Anna", False), ("cat", "category", False), ("A", "It is a B.", False), ("Plan A", "Plan B", False),
        ("guilty", "not guilty", False), ("not guilty", "guilty", False), ("fee", "There is no fee.", False),
        ("blue folder", "blue", False), ("目的", "目标", False), ("的士", "士兵", False), ("了解", "解决", False),
        ("满意", "他不满意", False), ("C", "C++", False),
    ],
)  # fmt: skip
def test_words_are_contained_on_their_boundaries(answer, reply, contained):
    assert right(answer, reply) is contained


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("3000", "3000 or 5000"), ("5000", "$3,000 or $5,000"), ("3000", "between 3000 and 5000"),
        ("5000", "between three thousand and five thousand"), ("100", "between one hundred and two hundred"),
        ("3000", "3000-5000"), ("3000", "3000 to 5000"), ("3000", "3000/5000"), ("3000", "3000, 5000"),
        ("3000", "maybe 3000, maybe 5000"), ("3000", "3000 dollars or 5000 dollars"), ("3000", "3000 (or 5000)"),
        ("Jack", "Jack or John"), ("Jack", "Either John or Jack."), ("Jack", "Jack, or possibly John"),
        ("Jack", "Jack/John"), ("Jack", "John and Jack"),
        ("Jack", "Jack and John."), ("Jack", "Maybe Jack, maybe John"),
        ("Jack", "It could be Jack, but it could also be John."), ("Jack", "Jack Smith or John Smith"),
        ("Jack", "Maybe John, maybe Jack"), ("debit", "a debit card or a credit card"),
        ("debit", "credit or debit card"), ("Jack", "The answer is Jack. Or maybe John."),
        ("三千", "三千或五千"), ("三千", "三千到五千"), ("三千", "可能是三千，也可能是五千"), ("上海", "北京或者上海"),
        ("上海", "上海还是北京"), ("三千", "不是三千就是五千"), ("五千", "不是三千就是五千"),
    ],
)  # fmt: skip
def test_a_hedge_is_wrong_without_any_decoy(answer, reply):
    assert not right(answer, reply)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("Jack", "It wasn't Jack."), ("Jack", "I don't think it was Jack."), ("Jack", "Jack is not the caller."),
        ("Jack", "John rather than Jack"), ("Jack", "Neither Jack nor John"), ("Jack", "Jack is wrong."),
        ("Jack", "Jack? No, John."), ("Jack", "Jack, no wait, John"), ("Jack", "The caller is not named Jack"),
        ("Jack", "Jack spoke first.\nFinal answer: John"),
        ("Jack", "Anyone but Jack"), ("taxi", "He didn't take a taxi."),
        ("5000", "3000, not 5000"), ("5000", "He first said 5000 but corrected it to 3000."),
        ("5000", "It was changed from 5000 to 3000."), ("5000", "5000... actually 3000"),
        ("5000", "2000 plus 3000 is 5000, less 500. The answer is 4500."),
        ("三千", "不是三千"), ("三千", "并非三千，而是五千"), ("三千", "三千不对"), ("三千", "先说三千，后来改成五千"),
        ("的士", "他没有坐的士"), ("上海", "不在上海"),
    ],
)  # fmt: skip
def test_a_denied_or_withdrawn_answer_is_wrong(answer, reply):
    assert not right(answer, reply, "Who is the caller?")


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("Jack", "No, Jack."), ("Jack", "Not John but Jack"), ("Jack", "I'm not sure, but I think it's Jack."),
        ("Jack", "Jack is not happy."), ("Jack", "Sorry, it is Jack."), ("Jack", "No doubt Jack"),
        ("Jack", "The caller is Jack and the agent helps him."), ("Jack", "It is none other than Jack"),
        ("debit", "She could not find her debit card."), ("debit", "A lost or stolen debit card"),
        ("debit", "She lost her debit card or had it stolen."), ("checkbook", "He has not received his checkbook"),
        ("debit", "Debit. The agent asked if it was credit or debit."), ("9:30", "It does not open until 9:30."),
        ("7.5", "It is open from 9:30 am to 5 pm, which is 7.5 hours."), ("7.5", "7.5, or seven and a half, hours"),
        ("11 am", "May 3, 11 am"), ("May 3", "May 3, 2024"), ("5 pm", "5 pm (17:00)"), ("3000", "3000, more or less"),
        ("7", "9 - 2 = 7"), ("7", "9-2=7"), ("七分", "比分是九比二，所以领先七分。"), ("上海", "不错，是上海"),
        ("三个", "三栋楼，每栋一个，一共三个。"),
        ("3000", "He initially said 3000."), ("3000", "The answer is about 3,000 dollars"),
        ("Brown", "The caller introduces herself as Patricia Brown, so her last name is **Brown**."),
        ("Monday", "The appointment is on Monday at 11 am. Let me know if you need anything else!"),
        ("134", "Based on the audio:\n\n1. The agent checks the account.\n2. The balance is $134."),
        ("Jack", "If I heard correctly it's Jack"), ("134", "She did not know the balance was 134"),
        ("现金", "说话人认为还是现金最有效"), ("Jack", "The answer is in the greeting. He says he is Jack."),
        ("134", "The agent actually says 134, and the call finally ends after 2 minutes."),
    ],
)  # fmt: skip
def test_other_words_do_not_spoil_an_answer(answer, reply):
    assert right(answer, reply)


@pytest.mark.parametrize(
    "reply",
    [
        "5000, not 3000", "Not 3000, 5000", "5000 rather than 3000", "It isn't 3000; it is 5000.",
        "He first said 3000 but corrected it to 5000", "5000 (he initially said 3000)", "3000, no wait, 5000",
        "The speaker mentions 3,000, then corrects himself to 5,000.", "It was changed from 3000 to 5000.",
        "5000. The earlier figure of 3000 was a mistake.", "5000; 3000 was retracted.", "3000, or rather 5000",
        "He says 3000 and then 5000.\nFinal answer: 5000", "Originally 3000, now 5000.", "5000, corrected from 3000",
        "The speaker said 3000 at first, but the final budget is 5000.",
        "He said 5000, changed it to 3000, and finally went back to 5000.",
        "不是三千，是五千", "是五千而不是三千",
        "他一开始说三千，后来改成了五千", "三千，不对，五千", "五千（三千是口误）",
        "预算从三千改为五千",
    ],
)  # fmt: skip
def test_a_denied_or_retracted_decoy_does_no_harm(reply):
    assert right("5000", reply, "What is the budget?", decoy="3000")


@pytest.mark.parametrize(
    "reply",
    [
        "3000", "About three thousand.", "3000, not 5000", "It is 5000. It is 3000.", "三千左右吧",
        "He first said 5000 but corrected it to 3000", "5000 came up.\nAnswer: 3000", "He initially said 3000.",
    ],
)  # fmt: skip
def test_an_asserted_decoy_gives_its_kind(reply):
    result = score("5000", reply, "What is the budget?", decoy="3000")
    assert (result.outcome, result.error_kind) == (Outcome.WRONG, "superseded")


@pytest.mark.parametrize(
    ("answer", "decoy", "reply", "expected"),
    [
        ("library", "station", "The library, after the station.", (True, "unsure")),
        ("library", "station", "After the station, she goes to the library.", (True, "unsure")),
        ("图书馆", "车站", "车站之后是图书馆。", (True, "unsure")),
        ("library", "station", "The station, after the library.", (False, "rules")),
        ("library", "station", "Before the library and after the station.", (False, "rules")),
        ("library", "station", "Not the library, after the station.", (False, "rules")),
        ("library", "station", "The library or the station.", (False, "rules")),
    ],
)
def test_a_decoy_that_only_places_the_answer_is_left_to_the_grader(answer, decoy, reply, expected):
    result = score(answer, reply, "What is the second stop?", decoy=decoy)
    assert (result.outcome is Outcome.CORRECT, result.basis) == expected


def test_a_hedge_picks_no_decoy():
    assert score("5000", "3000 or 5000", decoy="3000").error_kind is None


def test_a_question_may_ask_for_the_retracted_value():
    reply = "He first said 3000 but corrected it to 5000."
    assert right("3000", reply, "What did he originally say?", decoy="5000")
    assert not right("5000", reply, "What did he originally say?")


def test_the_longer_of_answer_and_decoy_is_what_was_said():
    assert right("New York", "in New York", decoy="York")
    assert not right("York", "in New York", decoy="New York")


def test_aliases_are_accepted_and_are_no_hedge():
    aliases = ("zip", "postal code")
    assert score("zip code", "Postal code.", aliases=aliases).exact
    assert right("zip code", "the zip or postal code", aliases=aliases)


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Who did John call?", "John called Jack.", True),
        ("Was it Jack or John?", "Was it Jack or John? Jack.", True),
        ("Was it Jack or John?", "Jack or John", False),
        ("Was it Jack or John?", "It was Jack.", True),
        ("Was it Jack or John?", "Was it Jack or John? John.", False),
        ("Who did she not call?", "She did not call Jack.", True),
        ("Who did she call?", "She did not call Jack.", False),
    ],
)
def test_words_repeated_from_the_question(question, reply, expected):
    assert right("Jack", reply, question, decoy="John") is expected


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("No.", "no"), ("Nope", "no"), ("**No** - it is too low.", "no"), ("No it would not", "no"),
        ("No, 134 dollars would not cover 200", "no"), ("The balance is $134, so no.", "no"), ("It wouldn't.", "no"),
        ("The balance would not cover the bill.", "no"), ("Yes or no? No.", "no"), ("Yes. Wait, no.", "no"),
        ("The answer is no because it is $134.", "no"), ("I don't think so.", "no"), ('{"answer": false}', "no"),
        ("No, the balance is $134. It is not clear if she has other funds.", "no"), ("No, that is correct.", "no"),
        ("Yes, there is no fee", "yes"), ("Yes, no problem.", "yes"), ("Yeah", "yes"), ("It would.", "yes"),
        ("The balance would cover the bill.", "yes"), ("Answer: Yes", "yes"),
        ("Yes, although the name is unclear.", "yes"),
        ("There is no way to tell", None), ("no idea", None), ("No one says.", None), ("Yes and no", None),
        ("yes or no", None), ("Maybe yes, maybe no.", None), ("Yes. No.", None), ("It depends.", None),
        ("There is no mention of it.", None), ("The balance is 134.", None), ("No, I cannot tell.", None),
        ("Not yes", None), ("Nobody knows", None),
        ("是", "yes"), ("是的，没有问题", "yes"), ("对", "yes"),
        ("没错", "yes"), ("答案是肯定的", "yes"), ("不是", "no"),
        ("否", "no"), ("不对。", "no"), ("没有", "no"), ("答案是否", "no"),
        ("答案是：不是", "no"), ("不，余额不够", "no"),
        ("不知道", None), ("不知道是不是", None), ("但是很难说", None), ("对方没说", None), ("没有提到", None),
    ],
)  # fmt: skip
def test_yes_and_no(reply, said):
    question = "Would the balance cover a bill of 200 dollars, yes or no?"
    assert right("yes", reply, question) is (said == "yes")
    assert right("no", reply, question) is (said == "no")
    assert right("是", reply, question) is (said == "yes")


def test_the_opposite_of_yes_or_no_can_be_a_decoy():
    assert score("no", "Yes, it would.", decoy="yes").error_kind == "superseded"


@pytest.mark.parametrize(
    "reply",
    [
        "I do not know", "I don't know.", "Cannot tell", "There is no way to tell", "No idea", "Unknown", "N/A",
        "I'm sorry, I can't determine that from the audio.", "The name is not mentioned in the call.",
        "I can't tell whether it is Jack.", "I couldn't hear the name clearly.", "不知道", "无法确定",
        "抱歉，我无法从录音中判断。", "录音中没有提到",
    ],
)  # fmt: skip
def test_not_knowing_is_wrong_with_kind_unknown(reply):
    result = score("Jack", reply)
    assert (result.outcome, result.error_kind) == (Outcome.WRONG, "unknown")


def test_a_doubtful_guess_is_not_unknown():
    assert score("Jack", "I'm not sure, but I think it is John.").error_kind is None


@pytest.mark.parametrize(
    ("answer", "reply", "exact"),
    [
        ("the blue folder", "Blue folder.", True), ("3000", "three thousand", True), ("两个", "2个", True),
        ("5 pm", "17:00", True), ("Jack", '{"answer": "Jack"}', True), ("no", "No.", True),
        ("3 tickets", "Three", True), ("Jack", "It was Jack.", False), ("no", "No, it would not.", False),
        ("3000", "about 3000", False), ("证监会", "中国证监会", False),
    ],
)  # fmt: skip
def test_exact_is_the_answer_and_nothing_else(answer, reply, exact):
    result = score(answer, reply, "How many tickets?")
    assert (result.outcome, result.exact) == (Outcome.CORRECT, exact)


def test_extracted_is_the_declared_answer():
    assert score("Jack", "Let me see.\n**Final answer:** John").extracted == "John"


@pytest.mark.parametrize(
    ("answer", "transcript", "found"),
    [
        ("70023", "my zip is seven zero zero two three [noise] thanks", True),
        ("70023", "my zip is seven zero zero two four", False),
        ("70023", "My zip is 700-23.", True),
        ("70023", "My zip is 7-0-0-2-3.", True),
        ("70023", "My zip is 700-234.", False),
        ("5826", "It ends in 5, 8, 2, 6.", True),
        ("3000", "it is more than 3000", True),
        ("Will", "hello this is will speaking", True),
        ("Will", "i will check that", False),
        ("134", "okay one hundred and thirty four dollars", True),
        ("9:30 am", "the hours are nine thirty a m to five p m", True),
        ("5 pm", "the hours are nine thirty to five", True),
        ("5 pm", "we open at five a.m.", False),
        ("Jack", "not jack or john", True),
        ("Jack", "jackson", False),
        ("noise", "hello [noise]", False),
        ("十五万", "新工厂将提供至少15万个就业机会", True),
        ("证监会", "中国 证监 会 召开", True),
        ("Jack", "", False),
    ],
)
def test_a_transcript_mentions_the_answer_whatever_it_says_of_it(answer, transcript, found):
    assert mentions_answer(make_item(id="x", question="?", answer=answer).target, transcript) is found
