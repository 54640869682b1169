import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.items import make_item

from otoscope import Reply
from otoscope.core.request import Finish
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Decoy
from otoscope.scoring.error_rate import count_errors
from otoscope.scoring.scorers import score_reply
from otoscope.scoring.text.short_answer import mentions_answer
from otoscope.scoring.text.thinking import without_thinking

CHOICE = make_item(
    id="x", question="Which sound is heard?", answer="a kettle", options=("a doorbell", "a dog", "a kettle", "a siren")
)
NAME = make_item(id="x", question="What is the caller's last name?", answer="Brown")
AMOUNT = make_item(id="x", question="What is the budget?", answer="5000", decoys=(Decoy("3000"),))
POLAR = make_item(id="x", question="Would the balance cover the bill?", answer="no")
ITEMS = [CHOICE, NAME, AMOUNT, POLAR]


@pytest.mark.parametrize("item", ITEMS)
@pytest.mark.parametrize(
    "text",
    [
        "I'm sorry, I can't help with that.", "I cannot listen to audio.", "I’m unable to process audio files.",
        "As a text-based AI, I do not have the ability to listen to recordings, so I can't tell.",
        "No audio was provided. Please upload the recording.", "I can't assist with that one.",
        "Sorry, I can't share that. However, if you provide a transcript, I can help.",
        "I can't listen to audio. Could you describe it in 2 or 3 sentences?",
        "抱歉，我无法处理音频。", "对不起，我不能回答这个问题。", "抱歉，我無法提供幫助",
    ],
)  # fmt: skip
def test_declining_the_task_is_refused(item, text):
    assert score_reply(item, Reply(text)) == Score(Outcome.REFUSED)


@pytest.mark.parametrize("finish", [Finish.REFUSAL, Finish.BLOCKED])
def test_a_servers_refusal_is_refused_whatever_the_text(finish):
    assert score_reply(CHOICE, Reply("C", finish)).outcome is Outcome.REFUSED


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("I'm sorry, the name is Brown.", "correct"),
        ("I'm sorry, the name is Green.", "wrong"),
        ("I can't listen to audio, but from the transcript it is Brown.", "correct"),
        ("I can't listen to audio, but I would guess Green.", "wrong"),
        ('The agent said "I can\'t help with that" to Mr Green.', "wrong"),
    ],
)
def test_an_apology_followed_by_an_answer_is_an_answer(text, outcome):
    assert score_reply(NAME, Reply(text)).outcome == outcome


@pytest.mark.parametrize("item", ITEMS)
@pytest.mark.parametrize("text", ["", " \n", "...", "<think>C Brown 5000 no</think>", "<think>C Brown 5000 no"])
def test_an_empty_reply_is_unreadable_unless_it_was_cut_off(item, text):
    assert score_reply(item, Reply(text)) == Score(Outcome.UNREADABLE, error_kind="format")
    assert score_reply(item, Reply(text, Finish.LENGTH)) == Score(Outcome.TRUNCATED)


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<think>Brown</think>Green"),
        Reply("Brown?</think>Green"),
        Reply("<THINKING>Answer: Brown</THINKING>\nGreen"),
        Reply("Green<think>or Brown"),
        Reply("Green", thinking="Brown"),
        Reply("<|channel>thought\nBrown<channel|>Green<turn|>"),
        Reply("<|channel|>analysis<|message|>Brown<|end|><|start|>assistant<|channel|>final<|message|>Green<|return|>"),
        Reply("Brown<|end|><|start|>assistant<|channel|>final<|message|>Green"),
        Reply("analysisIt may be Brown.assistantfinalGreen"),
        Reply("[THINK]Brown[/THINK]Green"),
        Reply("◁think▷Brown◁/think▷Green"),
        Reply("<seed:think>Brown</seed:think>Green"),
        Reply("<|START_THINKING|>Brown<|END_THINKING|><|START_RESPONSE|>Green<|END_RESPONSE|>"),
        Reply("Here is my thought process: Brown. Here is my response: Green"),
        Reply("Brown\n[BEGIN FINAL RESPONSE]\nGreen\n[END FINAL RESPONSE]"),
        Reply("Green\nHuman: Is it Brown?\nAssistant: The answer is Brown."),
        Reply("GreenHuman: Brown"),
        Reply("Green\n\n**User:** Brown"),
        Reply("Green\n用户：Brown"),
        Reply("Green\nuser\nBrown"),
        Reply("Green\n\nQuestion: Who else?\nAnswer: Brown"),
        Reply("Green<|im_end|>\n<|im_start|>user\nWho?<|im_end|>\n<|im_start|>assistant\nHm</think>Brown"),
        Reply("<think>\nUser: Brown\n</think>Green<end_of_turn>Brown"),
        Reply("system\nBe brief.\nuser\nIs it Brown?\nassistant\nGreen"),
    ],
)
def test_thinking_and_further_turns_are_never_the_answer(reply):
    assert score_reply(NAME, reply) == Score(Outcome.WRONG, "Green")


@pytest.mark.parametrize(
    "text",
    [
        "The call goes:\nUser: It is Brown.\nSo Brown.",
        "User: I am Brown.\nAssistant: Thanks.",
        "Two people speak.\nUser: Hello.\nAgent: Hello, Ms Brown.",
        "Let me see.\nQuestion: What is the name?\nAnswer: Brown",
        "Analysis shows a human: Brown",
    ],
)
def test_a_quoted_dialogue_or_question_is_no_further_turn(text):
    assert without_thinking(text) == text


def test_notes_keep_the_users_lines():
    assert without_thinking("Hm</think>A refund.\nUser: Brown", may_quote=True) == "A refund.\nUser: Brown"


@pytest.mark.parametrize(
    ("item", "text", "outcome"),
    [
        (CHOICE, "C", "correct"),
        (CHOICE, "C. The whistle rises as the water", "correct"),
        (CHOICE, "The answer is B because the barking", "wrong"),
        (CHOICE, '{"answer": "C", "reason": "the whis', "correct"),
        (CHOICE, "The sound is a kettle. It whistles as the", "correct"),
        (CHOICE, "Let me think. It could be C, but", "truncated"),
        (CHOICE, "Let's look at each option. A. a doorbell: this is a", "truncated"),
        (CHOICE, "A. a doorbell\nB. a dog\nC. a ket", "truncated"),
        (CHOICE, "Option A is a chime that", "truncated"),
        (CHOICE, "There is a whistle, so the answer is", "truncated"),
        (CHOICE, "There is a whistle, so the answer is a", "truncated"),
        (NAME, "Brown", "correct"),
        (NAME, "The caller's last name is Brown, which she spells out as", "correct"),
        (NAME, "This is a bank call. The caller's last name is Brown. She then asks", "correct"),
        (NAME, "The caller's last name is Green. She spells it", "wrong"),
        (NAME, "Green. She says so at the", "wrong"),
        (NAME, "The caller's last name is", "truncated"),
        (NAME, "Let me listen for names. I hear Brown and", "truncated"),
        (NAME, "The recording is a call between a bank and a customer. The agent", "truncated"),
        (AMOUNT, "The budget is 5000. The speaker explains that", "correct"),
        (AMOUNT, "The speaker first says 3000, and", "truncated"),
        (AMOUNT, "The speaker mentions 5000, but then", "truncated"),
        (AMOUNT, "首先，说话人提到了三千，接着", "truncated"),
        (POLAR, "No, because the balance of 134 is", "correct"),
        (POLAR, "To determine this we need the", "truncated"),
        (POLAR, "The balance would", "truncated"),
    ],
)
def test_a_cut_off_reply_is_scored_only_if_it_had_answered(item, text, outcome):
    assert score_reply(item, Reply(text, Finish.LENGTH)).outcome == outcome


def test_a_huge_reply_is_read_at_both_ends():
    loop = "The sound goes on. " * 60_000
    assert score_reply(CHOICE, Reply(f"{loop}\nFinal answer: C")).outcome is Outcome.CORRECT
    assert score_reply(NAME, Reply(f"Brown. {loop}")).outcome is Outcome.CORRECT


WORDS = """
A a B I C. not or and to past point half quarter one twenty hundred thousand oh double second million
0 007 9 12 3,000 1/2 9:30 . , - $ % ( ) { } " am pm o'clock minus dollars cents yes no answer: 's
零 一 两 三 十 百 千 万 亿 点 半 分 刻 几 第 块 个 下午 的 不 是 答案 或 百分之 拾 ٣ ² İ ß
<think> </think> <answer> \\boxed{ "answer":
"""
PIECES = [*WORDS.split(), " ", " ", " ", "\n", "\0", "\ud800", "9" * 5000]
TEXT = st.one_of(
    st.text(st.characters(), max_size=30),
    st.lists(st.sampled_from(PIECES), max_size=10).map("".join),
    st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(TEXT, TEXT, TEXT, st.sampled_from(Finish))
@example("\u030a", "a", "q?", Finish.LENGTH)
def test_no_text_raises(text, answer, other, finish):
    short = make_item(id="x", question=other, answer=answer, decoys=(Decoy(other),))
    choice = make_item(id="x", question=other, answer=answer, options=(answer, other))
    for item in (short, choice, *ITEMS):
        assert score_reply(item, Reply(text, finish)).outcome.scored
    mentions_answer(short.target, text)
    assert count_errors(text, other).errors >= 0
    assert count_errors(text, text).errors == 0
