"""Each pattern with the cases that it must find, and the look-alikes that it must leave."""

import itertools

import pytest

PLAN = "It is three thousand, no, about five thousand; just plan on three thousand. We are 12 people."
PLAN_ZH = "预算三千，不对，五千吧。我们一共十二个人，明天见。"
CALL = "Hello, this is Linda at the bank. Hi, my name is Robert. I lost my card on Monday."
CALL_ZH = "你好，我是王芳。我叫李明，我的卡丢了。"
ORDER = "My order number is five, eight, two, six. It came in 3 boxes."
STORY = "Yesterday we walked along the river to the old mill and then had lunch in the garden of a small inn."
STORY_ZH = "昨天我们沿着河边走到了老磨坊，然后在一家小旅店的花园里吃了午饭。"


def found(scored, question, answer, transcript, reply, condition="audio", **more):
    row = {"id": "a", "question": question, "answer": answer, "transcript": transcript} | more
    return list(scored([row], {condition: {"a": reply}})["patterns"])


@pytest.mark.parametrize(
    ("pattern", "question", "answer", "transcript", "reply"),
    [
        ("retracted_number", "What is the budget?", "3000", PLAN, "5,000"),
        ("retracted_number", "What is the budget?", "3000", PLAN, "twelve"),
        ("retracted_number", "预算是多少？", "五千", PLAN_ZH, "3000元"),
        (None, "What is the budget?", "3000", PLAN, "4000"),
        (None, "What is the budget?", "3000", PLAN, "3000"),
        (None, "What is the budget for each?", "250", PLAN, "12"),
        (None, "How many cats?", "2", "We have 4 dogs and 2 cats, no birds, and 9 fish.", "4"),
        ("tangled_names", "What is the agent's name?", "Linda", CALL, "It is Robert."),
        ("tangled_names", "What is the agent's name?", "Linda", CALL.lower(), "robert"),
        ("tangled_names", "谁的卡丢了？", "李明", CALL_ZH, "是王芳"),
        (None, "What is the agent's name?", "Linda", CALL, "Lynn"),
        (None, "What is the agent's name?", "Linda", CALL, "the bank, on Monday"),
        (None, "Who lost a card?", "The caller", CALL, "Linda"),
        (None, "谁的卡丢了？", "李明", CALL_ZH, "张伟"),
        ("missed_tone", "Is it praise or sarcasm?", "sarcasm", "Great job.", "praise"),
        ("missed_tone", "他是什么语气？", "讽刺", "你可真行。", "称赞"),
        (None, "Who does the ironing?", "Ann", "I do.", "Bo"),
        ("narration", "Where did they eat?", "a pub", STORY, "The audio contains a person talking about a day out."),
        ("narration", "Where did they eat?", "a pub", STORY, STORY),
        ("narration", "天气如何？", "晴", STORY_ZH, "这段音频讲述了两个人出游的经历。"),
        ("narration", "天气如何？", "晴", STORY_ZH, STORY_ZH),
        (None, "Where did they eat?", "a pub", STORY, "In the recording, they eat at the old mill."),
        (None, "Where did they eat?", "a pub", STORY, "The audio is about a walk. The answer is the mill."),
    ],
)
def test_patterns_in_one_reply(scored, pattern, question, answer, transcript, reply):
    assert found(scored, question, answer, transcript, reply) == ([pattern] if pattern else [])


@pytest.mark.parametrize(
    ("reply", "condition", "tags", "invented"),
    [
        ("5926", "audio@noise:0", {}, True),
        ("五九二六", "audio", {"noise": "5 dB"}, True),
        ("5926", "audio", {}, False),
        ("5926", "audio", {"noise": "none"}, False),
        ("5926", "oracle", {"noise": "5 dB"}, False),
        ("826", "audio@noise:0", {}, False),
        ("I did not catch it", "audio@noise:0", {}, False),
    ],
)
def test_digits_count_as_invented_only_under_noise(scored, reply, condition, tags, invented):
    patterns = found(scored, "What is the order number?", "5826", ORDER, reply, condition, tags=tags)
    assert patterns == ["invented_digits"] * invented


def test_a_number_that_clean_sound_also_gives_is_not_blamed_on_noise(scored):
    row = {"id": "a", "question": "Which order?", "answer": "5826", "transcript": ORDER}
    assert scored([row], {"audio": {"a": "5926"}, "audio@noise:0": {"a": "5926"}})["patterns"] == {}


def test_an_option_is_read_as_its_text_and_a_label_wins_over_the_rule(scored):
    case = ("What is the budget?", "3000", PLAN, "B")
    assert found(scored, *case, options=["3000", "5000"]) == ["retracted_number"]
    assert found(scored, *case, options=["3000", "5000"], option_kinds=["correct", "wrong_speaker"]) == []
    for withholding in ("blind", "audio@no-evidence"):
        assert found(scored, *case, withholding, options=["3000", "5000"]) == []


def test_warning_signs_across_conditions_come_with_their_items_and_a_remedy(scored):
    rows = [{"id": key, "question": "Q", "answer": "red", "asr_transcript": "it is red"} for key in "abcd"]
    replies = {name: dict.fromkeys("abcd", "red") for name in ("audio", "oracle", "asr", "blind")}
    replies["oracle"]["b"] = replies["asr"]["c"] = "blue"
    del replies["audio"]["d"]
    patterns = scored(rows, replies)["patterns"]
    assert {name: each["conditions"] for name, each in patterns.items()} == {
        "heard_but_wrong": {"asr": ["c"]},
        "audio_beats_oracle": {"audio": ["b"]},
        "always_right": {"blind": ["a"]},
    }
    assert all(each["count"] == len(each["ids"]) == 1 and each["remedy"] for each in patterns.values())
    assert scored(rows[:1], {"audio": {"a": "red"}, "oracle": {"a": "red"}})["patterns"] == {}


def test_replies_that_change_between_repeats_are_unstable(project, watcher):
    project.write("suite.jsonl", [{"id": key, "question": key, "answer": "yes"} for key in ("firm", "shaky")])
    turns = itertools.cycle(["yes", "no"])
    watcher.reset(lambda request: next(turns) if "shaky" in request.text else "yes")
    watcher.run("blind", "--repeats", 2)
    assert project.summary()["patterns"]["unstable"]["ids"] == ["shaky"]


@pytest.mark.parametrize(("long_ones", "failing"), [(2, False), (12, True)])
def test_long_items_fail_only_where_the_intervals_part(project, long_ones, failing):
    def row(n, seconds, reply):
        turns = [{"start": 0, "end": seconds, "text": "words"}]
        return {"id": n, "question": f"Q{n}", "answer": "red", "decoys": ["blue"], "transcript": turns, "reply": reply}

    rows = [row(n, 10, "red") for n in range(12)] + [row(12 + n, 300, "blue") for n in range(long_ones - 1)]
    rows.append(row("cut", 300, "Let me think about") | {"finish_reason": "length"})
    project.otoscope("score", project.write("suite.jsonl", rows), "--out", "out")
    patterns = project.summary()["patterns"]
    assert ("long_failing" in patterns) == failing and patterns["long_unfinished"]["ids"] == ["cut"]
