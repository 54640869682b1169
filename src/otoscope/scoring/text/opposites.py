"""Pairs of opposite events, by which a time or a name can be said of the wrong one."""

from dataclasses import dataclass
from functools import lru_cache

from otoscope.scoring.text.normalise import cue


@dataclass(frozen=True, slots=True)
class Contrast:
    """The question's side of a pair, and the other side."""

    own: str
    opposite: str
    is_start: bool | None
    """For a pair that bounds a stretch of time, whether the question is about its start."""

    def is_opposite(self, clause: str) -> bool:
        return bool(cue(self.opposite).search(clause)) and not cue(self.own).search(clause)

    def without_opposite(self, clause: str) -> str:
        return cue(self.opposite).sub(" ", clause)


_BOUNDS = [
    (r"open(?:s|ed|ing)?", r"clos(?:e|es|ed|ing)|shut(?:s|ting)?", "开门|开业|开放|营业", "关门|打烊|关闭|停业"),
    (r"start(?:s|ed|ing)?|beg[iau]n(?:s|ning)?", r"end(?:s|ed|ing)?|finish(?:es|ed|ing)?", "开始|开场", "结束|散场"),
    (
        r"depart(?:s|ed|ing|ure)?|leav(?:e|es|ing)|left|takes? off",
        r"arriv(?:e|es|ed|ing|al)|land(?:s|ed|ing)|lands?",
        "出发|起飞|离开|发车",
        "到达|抵达|降落|到站",
    ),
    (r"check(?:s|ed|ing)?[ -]in", r"check(?:s|ed|ing)?[ -]out", "入住|上班|上课", "退房|下班|下课"),
    (r"born|birth", r"die[sd]?|death", "出生", "去世|逝世"),
]
_OTHERS = [
    (r"buy(?:s|ing)?|bought", r"sell(?:s|ing)?|sold", "买", "卖"),
    (r"deposit(?:s|ed)?", r"withdr[ae]w(?:s|n|al)?", "存入|存款", "取出|取款"),
    (r"win(?:s|ner)?|won", r"los(?:e|es|t|er)", "赢|获胜", "输"),
    (r"accept(?:s|ed)?|approve[sd]?|agree[sd]?", r"reject(?:s|ed)?|refuse[sd]?|decline[sd]?", "同意|接受", "拒绝"),
    (r"more|greater|larger|bigger|higher", r"fewer|less|smaller|lower", "多于|大于|高于", "少于|小于|低于"),
    (r"increase[sd]?|rises?|rose", r"decrease[sd]?|falls?|fell", "增加|上升|上涨", "减少|下降|下跌"),
]


@lru_cache(maxsize=4096)
def contrast_in(question: str) -> Contrast | None:
    """Where the question names one side of exactly one pair."""
    found = []
    for pair in (*_BOUNDS, *_OTHERS):
        sides = [rf"\b(?:{pair[at]})\b|{pair[at + 2]}" for at in (0, 1)]
        first, second = (bool(cue(side).search(question)) for side in sides)
        if first != second:
            found.append(Contrast(sides[second], sides[first], first if pair in _BOUNDS else None))
    return found[0] if len(found) == 1 else None
