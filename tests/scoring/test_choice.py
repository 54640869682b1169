import pytest
from support.items import make_item

from otoscope import Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS
from otoscope.scoring.scorers import score_reply

SOUNDS = ("a doorbell", "a dog", "a kettle", "a siren")
SPEAKERS = ("第一位说话人", "第二位说话人", "第三位说话人", "无法判断")
LISTED = "A. a doorbell\nB. a dog\nC. a kettle\nD. a siren"


def score(reply, options=SOUNDS, question="Which sound is heard?", answer=None, **fields):
    item = make_item(id="x", question=question, answer=answer or options[0], options=options, **fields)
    return score_reply(item, Reply(reply))


def pick(reply, options=SOUNDS, **fields):
    return score(reply, options, **fields).extracted


@pytest.mark.parametrize(
    "reply",
    [
        "c", "(C)", "[C]", "C)", "C:", "Ｃ", "（Ｃ）", "'C'", "__C__", "`C`", "Option C", "option c", "Answer: c",
        "**Answer:** C", "**Answer**\nC", "### Final Answer\n\n**C. a kettle**", "$\\boxed{\\text{C}}$",
        "\\(\\boxed{\\mathbf{C}}\\)", "\\boxed{\\textbf{(C)}}", "<answer>C</answer>", "<answer> a kettle </answer>",
        "<answer>C", "<b>C</b>", "C<|im_end|>", '```json\n{"answer": "C"}\n```', "{'answer': 'C'}",
        '{"reason": "A dog would bark, B is out", "answer": "C"}', '{"answer": "C", "why": "A is a chime"}',
        '{"choice": "c"}', '{"answer": ["C"]}', '{"answer": "\\u0043"}', "C. a kettle", "C - kettle",
        "a kettle (C)", "Kettle", "A KETTLE.", "C. A kettle.", "The answer is: C", "The answer is\n\nC",
    ],
)  # fmt: skip
def test_formatting_is_ignored(reply):
    assert pick(reply) == "C"


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("A", "A"), ("a", "A"), ("a.", "A"), ("(a)", "A"), ("The answer is a.", "A"), ("A is correct.", "A"),
        ("A because it chimes twice", "A"), ("I think A", "A"), ("It's A, I think", "A"),
        ("I would go with A since it chimes.", "A"), ("The answer is a kettle.", "C"), ("Answer: A kettle", "C"),
        ("A whistle is heard, so C.", "C"), ("A high-pitched whistle. C", "C"), ("Answer: A dog barking", "B"),
        ("Speaker A turns the stove on, and a kettle whistles.", "C"), ("At 9 a.m. a kettle whistles.", "C"),
        ("A whistle, e.g. from a kettle.", "C"), ("I'd say C", "C"), ("A man speaks.", None),
        ("It is a whistle.", None), ("Vitamin C is mentioned.", None), ("A 3D sound", None),
    ],
)  # fmt: skip
def test_articles_and_other_single_letters_are_not_labels(reply, letter):
    assert pick(reply) == letter


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("I", "I"), ("Answer: I", "I"), ("I think it is J", "J"), ("I choose I.", "I"), ("I is correct", "I"),
        ("Z", "Z"), ("I hear nothing much.", None), ("I, for one, hear nothing.", None), ("(i)", "I"),
    ],
)  # fmt: skip
def test_letters_run_to_z_and_the_pronoun_is_not_one(reply, letter):
    assert pick(reply, tuple(f"sound{letter * 2}" for letter in LETTERS)) == letter


@pytest.mark.parametrize(
    "reply",
    [
        "Not A, C.", "C, not A", "C rather than B", "Rather than a dog, it is a kettle.", "A is wrong. C.",
        "It isn't a dog; it's a kettle.", "Neither A nor B. It is C.", "It's not A or B but C",
        "A, B and D are incorrect, leaving C.", "It is C, A and B are wrong.", "I don't think it's B. C",
        "The answer is not A. It is C.", "There is no dog or siren, only a kettle.", "A dog? No. A kettle.",
        "I can rule out A and B. C fits.", "A kettle, as opposed to a siren.", "C, the others are wrong.",
        "C — not B", "Answer: C (not A)", "Answer: C - no dog is heard", "It is C and A is wrong",
        "The answer is C, not D.", "Options A, B, and D do not match. Option C does.",
    ],
)  # fmt: skip
def test_rejected_options_are_not_picked(reply):
    assert pick(reply) == "C"


@pytest.mark.parametrize(
    "reply",
    [
        "B or C", "b or c", "A/B", "A, B", "A and C", "B & C", "Either B or C.", "Answer: B or C", "Answer: B, C",
        "The answer is (B) or (C).", "a dog or a kettle", "C, or maybe B", "C. Or maybe B.", "A\nB", "AB",
        "Maybe B, maybe C", "It could be B, but it could also be C.", "A is correct. C is correct.",
        "\\boxed{B} or \\boxed{C}", '{"answer": ["B", "C"]}', "Both A and C are correct.", "Not C", "C is wrong",
        "The answer is not C.", "I don't think the answer is C", "None of the above", "B. a kettle",
        "Answer: (B) a kettle", "a kettle (B)", "It may be C.\nFinal answer: none of them", "C is close. Answer: E",
        LISTED, "A B C D", "?", "   ", "I do not know", "A kettle or a flute", "I can't tell whether it is C",
        "Answer: C, but D is also correct", "The kettle is absent.", "25°C",
        "C is incorrect because nothing whistles.",
        "a dog and a kettle", "Not A, B, or C",
    ],
)  # fmt: skip
def test_no_single_option_is_unreadable(reply):
    assert score(reply) == Score(Outcome.UNREADABLE, error_kind="format")


@pytest.mark.parametrize(
    "reply",
    [
        f"{LISTED}\n\nC", f"{LISTED}\nAnswer: C", f"Which sound is heard?\n{LISTED}\nIt is a kettle.",
        "(A) a doorbell (B) a dog (C) a kettle (D) a siren. I hear a kettle.",
        "A. a doorbell - no chime is heard.\nB. a dog - no barking.\nC. a kettle - a whistle.\nD. a siren - no.",
        "A doorbell would chime and a dog would bark. This whistles, so it is a kettle.",
        "Option A suggests a chime. Option B suggests barking. Option C suggests a whistle. Therefore, C.",
        "Let me go through them.\n1. A is a chime.\n2. B is a bark.\n3. C is a whistle.\n\n**C**",
        "C\n\nWhy not the others:\nA. A doorbell chimes twice.\nB. A dog barks.\nD. A siren wails.",
        "C. A dog would bark and a siren rises and falls.", "A kettle. The dog only comes in later.",
        "The correct answer is **C) a kettle**.\n\nOption A is tempting, and B is common in homes.",
        "If the answer is A, we would hear a chime. We do not. C is correct.",
        "A: incorrect\nB: incorrect\nC: correct\nD: incorrect",
        "Based on the audio, the sound is most likely **a kettle** (Option C). Let me know if you need more!",
        "The answer is based on the whistle: C", "Answer: the sound is a whistle, so C.",
        "Answer: C\n\nThe answer would be B if there were barking.", "A. ❌\nB. ❌\nC. ✅\nD. ❌",
        "Although it might sound like a siren, it is a kettle.", "There is no doubt that it is a kettle.",
        "Among the options (A, B, C, D), C is the most likely.",
        "Comparing A and C, the best match is C.", "Between B and C, I pick C.",
        "I considered A and B, but C is the best answer.", "I'm sorry for the delay. It is C.",
        "I cannot listen to audio, but my best guess is C.", "I am not sure, but probably C",
    ],
)  # fmt: skip
def test_reasoning_is_read_for_its_conclusion(reply):
    assert pick(reply) == "C"


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: A\nWait, that is wrong.\nFinal answer: C", "The answer is B. Actually, it's C.",
        "A. No wait, C.", "At first I thought B, but it is C.", "\\boxed{A} Hmm, no. \\boxed{C}",
        "<answer>A</answer> Sorry: <answer>C</answer>", "The answer is A. On reflection, C is correct.",
        "The answer is D. No, it's C.",
        "B, I mean C", "答案是A。不对，应该是C。", "The answer is C. Actually, A is not even close.",
        "Answer: B. Let me listen again. There is a whistle, so I change my answer to C.",
    ],
)  # fmt: skip
def test_the_last_final_answer_wins(reply):
    assert pick(reply) == "C"


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("选C", "C"), ("C。", "C"), ("答案为：C", "C"), ("【答案】C", "C"), ("正確答案是（Ｃ）", "C"), ("故选C。", "C"),
        ("C选项", "C"), ("C、第三位说话人", "C"), ("是第三位說話人", "C"), ("第3位说话人", "C"), ("不是A，是C", "C"),
        ("是C而不是B", "C"), ("A不对，B也不对，C正确", "C"), ("排除A和B，选C", "C"), ("A、B、D都不对，所以是C", "C"),
        ("答案是C，其他选项不符合", "C"), ("我认为是A", "A"), ("说话人A提到了预算，所以答案是C", "C"),
        ("A. 第一位说话人：没有提到预算。\nB. 第二位说话人：只是附和。\nC. 第三位说话人：提出了预算。\n综上，C", "C"),
        ("A和B", None), ("A或B", None), ("A、B", None), ("不是A", None), ("答案是A还是B", None),
        ("可能是A，也可能是B", None), ("A. 第三位说话人", None), ("不知道", "D"), ("根据音频无法确定。", "D"),
    ],
)  # fmt: skip
def test_chinese_replies(reply, letter):
    assert pick(reply, SPEAKERS, question="谁提出了预算？") == letter


@pytest.mark.parametrize(
    ("options", "reply", "letter"),
    [
        (("2", "3", "4"), "three", "B"), (("2", "3", "4"), "There are 3 speakers.", "B"),
        (("2", "3", "4"), "B. 3", "B"), (("2", "3", "4"), "B. 4", None), (("2", "3", "4"), "3.5", None),
        (("2", "3", "4"), "2-3", None), (("1", "2", "3"), "The first speaker talks to three people.", "C"),
        (("1", "2", "3"), "No one counts, but I hear two.", "B"), (("两个", "三个"), "3个", "B"),
        (("3 am", "3 pm"), "15:00", "B"), (("3 am", "3 pm"), "at three", None), (("5%", "$5"), "five dollars", "B"),
        (("B", "A", "C"), "A", "A"), (("B", "A", "C"), "B. A", "B"), (("E", "F", "G"), "G", "C"),
        (("C major", "A minor"), "A minor", "B"), (("C major", "A minor"), "It is in C major.", "A"),
        (("Speaker B", "Speaker A"), "Speaker A", "B"), (("C", "C++", "C#"), "It is C++", "B"),
        (("It rains", "It does not rain"), "It doesn't rain.", "B"), (("happy", "not happy"), "Not happy", "B"),
        (("happy", "unhappy"), "She is unhappy", "B"), (("高兴", "不高兴"), "她不高兴", "B"),
        (("Piano", "Piano and violin", "Violin"), "I hear piano and violin.", "B"),
        (("Piano", "Piano and violin", "Violin"), "Only piano", "A"),
        (("rain", "wind", "Both A and B"), "Both A and B", "C"),
        (("rain", "wind", "Both A and B"), "C. Both A and B", "C"),
        (("rain", "wind", "None of the above"), "none of the above", "C"),
        (("Yes", "No"), "No, it is not.", "B"), (("Yes", "No"), "Yes, there is no fee.", "A"),
        (("Yes", "No"), "There is no way to tell.", None), (("Yes", "No"), "A. No", None),
        (("Yes", "No"), "B. No", "B"), (("是", "否"), "答案是否", "B"), (("是", "否"), "不是", "B"),
        (("Yes", "No", "Cannot tell"), "No idea", "C"), (("True", "False"), "The statement is false.", "B"),
        (("The agent", "The caller"), "The agent. She asked the caller to repeat it.", "A"),
        (("savings", "checking"), "The money leaves the savings account.", "A"),
    ],
)  # fmt: skip
def test_options_are_named_by_their_text(options, reply, letter):
    assert pick(reply, options) == letter


def test_a_negative_question_is_answered_with_a_negation():
    assert pick("A siren is not heard.", question="Which sound is NOT heard?") == "D"


def test_words_of_the_question_do_not_pick_an_option():
    question = "What is heard after the dog barks?"
    assert pick("After the dog barks, a kettle whistles.", question=question) == "C"


@pytest.mark.parametrize(("reply", "letter"), [("A", "A"), ("C", "C"), ("rain", "A"), ("C. rain", "C")])
def test_identical_options_are_all_right(reply, letter):
    assert score(reply, ("rain", "wind", "rain")) == Score(Outcome.CORRECT, letter, exact=True)


def test_a_wrong_pick_has_its_options_kind():
    kinds = ("correct", "wrong_speaker", "hallucination", "hallucination")
    assert score("B", option_kinds=kinds) == Score(Outcome.WRONG, "B", "wrong_speaker")


@pytest.mark.parametrize(
    ("option", "kind"),
    [
        ("Cannot be determined", "unknown"), ("It cannot be determined from the audio.", "unknown"),
        ("Not enough information", "unknown"), ("Unknown", "unknown"), ("无法判断", "unknown"),
        ("信息不足，无法确定", "unknown"), ("An unknown man", None), ("他不知道密码", None), ("a dog", None),
    ],
)  # fmt: skip
def test_an_option_can_itself_say_unknown(option, kind):
    assert score("B", ("Ann", option)) == Score(Outcome.WRONG, "B", kind)


def test_not_knowing_picks_the_unknown_option():
    options = ("Ann", "Bo", "Cannot be determined")
    assert score("I can't tell.", options) == Score(Outcome.WRONG, "C", "unknown")
    assert score("I don't know", options, answer=options[2]).outcome is Outcome.CORRECT


@pytest.mark.parametrize("template", ["{text}", "{letter}", "{letter}. {text}", "The answer is {text}."])
def test_an_options_capital_article_is_not_the_letter_a(template):
    options = ("A quiet harbour", "A goat bleating", "An old lift", "A crowd cheers")
    for letter, text in zip(LETTERS, options, strict=False):
        assert pick(template.format(letter=letter, text=text), options) == letter


def test_a_lower_case_letter_that_is_an_options_very_text_is_that_option():
    assert pick("a", ("the", "an", "a")) == "C"
    assert pick("A", ("the", "an", "a")) == "A"
