"""A question from the name of a column."""

import re

from otoscope.core.language import Bilingual, detect_language

FORM = Bilingual(en="Fill in the record of this recording.", zh="请根据这段录音填写记录。")

_ANY = Bilingual(en='What does this recording give for "{}"?', zh="录音中提到的“{}”是什么？")
_YES_OR_NO = Bilingual(en='Does "{}" apply to this recording?', zh="“{}”是否适用于这段录音？")
_QUESTION = re.compile(r"(?:what|who|whom|which|when|where|why|how)\b.* |(?:is|was|did|does|has) (?:the|a|an|this) ")
_NO_NOUN = re.compile(
    r"^(?:is|was|did|does|has|can|to|from|for|wants?|needs?|what|who|when|where|why|how)\b"
    r"|(?:(?<!e)ed|\b(?:to|from|by|at|for|on|in|with|of))$|[^a-z ']"
)
_ABOUT = re.compile(r"(?:call |contact )?(reason|purpose|topic|subject|outcome)(?: (?:for|of) (?:the )?call(?:ing)?)?")
"""What a conversation has, though nobody "gives" it."""
_IN_FULL = {
    "zip": "zip code",
    "phone": "phone number",
    "tel": "phone number",
    "email": "email address",
    "dob": "date of birth",
    "amt": "amount",
    "qty": "quantity",
    "acct": "account",
    "addr": "address",
    "no": "number",
    "num": "number",
    "id": "ID",
}


def question(column: str, language: str, *, yes_or_no: bool = False) -> str:
    """
    >>> question("callerName", "en"), question("金额", "zh")
    ('What caller name is given in this recording?', '录音中提到的金额是什么？')
    """
    name = " ".join(re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", column).split()).rstrip(":：.") or column
    lower, chinese = name.lower(), detect_language(name) == "zh"
    if _QUESTION.match(lower) or (name.endswith(("?", "？")) and (chinese or " " in name)):
        return name[0].upper() + name[1:].rstrip("?？") + ("？" if chinese else "?")
    name = name.rstrip("?？")
    if yes_or_no:
        return _YES_OR_NO["zh" if language == "zh" else "en"].format(name)
    if language == "zh":
        return f"录音中提到的{name}是什么？" if chinese and name.isalpha() else _ANY["zh"].format(name)
    if about := _ABOUT.fullmatch(lower):
        return f"What is the {about[1]} {'for' if about[1] == 'reason' else 'of'} this conversation?"
    if _NO_NOUN.search(lower):
        return _ANY["en"].format(name)
    *words, last = lower.split()
    plural = "of" not in words and re.search(r"[^siu]s$", last)
    return f"What {' '.join([*words, _IN_FULL.get(last, last)])} {'are' if plural else 'is'} given in this recording?"
