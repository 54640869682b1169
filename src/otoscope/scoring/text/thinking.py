"""Taking out of a reply what the model did not mean to say: thinking, chat markup and turns that it ran on into."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think|thinking|thought|thoughts|reasoning|scratchpad)"
_THINKING = (
    (f"<{_NAME}>", f"</{_NAME}>"),  # DeepSeek, Qwen, GLM, Step, Seed and most others
    (r"<\|channel>", r"<channel\|>"),  # Gemma 4
    ("<unused94>", "<unused95>"),  # MedGemma
    (r"\[think\]", r"\[/think\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|(?:start_thinking|begin_of_thought|think)\|>", r"<\|(?:end_thinking|end_of_thought|/think)\|>"),
    (r"\A\s*here(?: is|'s) my thought process:", r"(?<!\S)here(?: is|'s) my response:"),  # Granite
    (r"\A\s*here are my reasoning steps:", r"\[begin final response\]"),  # Apriel
    (r"\A\s*#+ thinking\n", r"\n#+ final response\n"),
    # Harmony, with its special tokens and without them.
    (r"<\|channel\|>\s*(?:analysis|commentary)", r"<\|channel\|>\s*final(?:[^\n]{0,40}?<\|message\|>)?"),
    (r"\A\s*(?-i:analysis(?=[A-Z]))", r"(?-i:assistantfinal)"),
)
_MARK = re.compile(
    "(?P<opens>{})|{}".format(*("|".join(marks) for marks in zip(*_THINKING, strict=True))),
    re.I,
)

_TURN_START = r"<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<\|turn>"
_ROLE_END = r"(?:\n|<\|end_header_id\|>|<\|im_sep\|>|<\|message\|>|(?=<\|channel\|>))"
_PROMPT = re.compile(rf"\s*(?:<\|begin_of_text\|>|<bos>)?(?:{_TURN_START})?(?:system|user){_ROLE_END}")
_OWN_TURN = re.compile(rf"(?:{_TURN_START}|^)(?:assistant|model){_ROLE_END}|\A\s*(?:Assistant:|<\|assistant\|>)", re.M)
# In Harmony, <|end|> also parts the thinking from the answer.
_TURN_END = re.compile(
    r"<[|｜](?:im_end|im_start|endoftext|end_of_text|eot_id|eom_id|start_header_id|return|user|end_of_turn_token"
    r"|end▁of▁sentence|eot)[|｜]>|<\|end\|>(?!\s*<\|(?:start\|>assistant|channel\|>))"
    r"|<(?:end|start)_of_turn>|<turn\|>|<\|turn>|</s>|<eos>|\[INST\]|\[END FINAL RESPONSE\]",
    re.I,
)
_SPECIAL_TOKEN = re.compile(r"<\|start\|>assistant|<\|[A-Za-z]\w{0,40}\|>")

_LABEL_END = r"\*{0,2} ?[:：]"
_NEXT_TURN = re.compile(
    rf"(?:^[#* ]{{0,5}}|(?<=[.!?。！？]) ?)(?:Human|HUMAN|User|USER|用户|人类){_LABEL_END}|Human:|^(?:user|Human)$"
    rf"|^### (?:Instruction|Input){_LABEL_END}|^[#* ]{{0,5}}(?P<question>Question|Q|问题){_LABEL_END}",
    re.M,
)
_OTHER_SPEAKER = re.compile(rf"^[#* ]{{0,5}}(?:Agent|Operator|Speaker ?\w{{0,2}}|客服|坐席){_LABEL_END}", re.M)
_LEADS_IN = re.compile(r"\W*(?:let(?:'s| me| us)|ok|okay|sure|first|transcript|让我|好的|转写)(?![a-z])", re.I)
_DECLARES = re.compile(r"answer(?: is|\W{0,2}:)|答案", re.I)
_SHORT_ANSWER = 80
"""Characters."""


def without_thinking(text: str, *, may_quote: bool = False) -> str:
    """The model's own turn, outside its thinking. A block of thinking that never closes runs to the end.

    With `may_quote`, as in notes on a call or a transcript, a line such as `User: …` is not the start of a new turn.

    >>> without_thinking("<think>Nine?</think>Eleven.\\nHuman: I get up at nine.")
    'Eleven.'
    """
    said = _SPECIAL_TOKEN.sub("", _outside_thinking(_own_turn(text)))
    return said if may_quote else _before_next_turn(said)


def has_thinking(text: str) -> bool:
    return bool(_MARK.search(text))


def _own_turn(text: str) -> str:
    if _PROMPT.match(text):
        # The whole sequence was decoded, the prompt included.
        text = text[max((header.end() for header in _OWN_TURN.finditer(text)), default=0) :]
    elif header := _OWN_TURN.match(text):
        text = text[header.end() :]
    end = _TURN_END.search(text)
    return text[: end.start()] if end else text


def _outside_thinking(text: str) -> str:
    kept: list[str] = []
    position, inside = 0, False
    for mark in _MARK.finditer(text):
        if not (mark["opens"] or inside):
            # Chat templates put the opening mark in the prompt, so everything so far was thinking.
            kept.clear()
        elif not inside:
            kept.append(text[position : mark.start()])
        position, inside = mark.end(), bool(mark["opens"])
    if not inside:
        kept.append(text[position:])
    return "\n".join(filter(None, kept))


def _before_next_turn(text: str) -> str:
    """A model that misses its stop token writes the user's next turn too. A quoted dialogue looks much the same."""
    if not (turn := _NEXT_TURN.search(text)):
        return text
    before = text[: turn.start()].rstrip()
    quotes = not before.strip() or before.rstrip("*").endswith((":", "：", "```")) or _OTHER_SPEAKER.search(text)
    answered = _DECLARES.search(before) or (len(before) <= _SHORT_ANSWER and not _LEADS_IN.match(before))
    return text if quotes or (turn["question"] and not answered) else before
