"""Chinese in either script, alone or mixed with English. Numbers are counted in characters."""

import re
from decimal import Decimal

import regex

from otoscope.core.language import HAN
from otoscope.scoring.spelling.english import english_words
from otoscope.scoring.spelling.readings import Form, Spelling, said_as
from otoscope.scoring.text.normalise import fold_script

_LATIN_RUN = regex.compile(r"\p{Latin}[\p{Latin}' -]*")
_MIXED_UNIT = regex.compile(rf"[{HAN}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{HAN}]]+", regex.V1)
CHARACTER = regex.compile(r"[\p{L}\p{N}]\p{M}*")
# What Taiwan and Hong Kong write, and OpenCC's Simplified keeps.
_REGIONAL = str.maketrans("著妳牠祂帐痺睪簷暱衞敍砲姊乾", "着你它他账痹睾檐昵卫叙炮姐干")
_REGIONAL_WORDS = {"甚么": "什么", "想像": "想象", "身分": "身份", "规画": "规划"}
# A digit does not say which of its readings was spoken.
_ONE_READING = str.maketrans("两幺〇", "二一零")
_DICTATED = str.maketrans("0123456789.", "零一二三四五六七八九点")
_SCALES = {"百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}
_MEASURES = {
    **{"km": "公里 千米", "m": "米", "cm": "厘米 公分", "mm": "毫米"},
    **{"kg": "公斤 千克", "g": "克", "mg": "毫克", "l": "升", "ml": "毫升"},
}
_FIGURE = r"[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?"


def _cardinal(figure: str) -> str:
    whole, point, decimals = figure.replace(",", "").partition(".")
    if not (whole.startswith("0") or len(whole) > 16):
        import cn2an  # Slow to import, and most suites never get here.

        whole = cn2an.an2cn(whole)
    return (whole + point + decimals).translate(_DICTATED)


def _amounts(figure: str) -> list[str]:
    full, figure = _cardinal(figure), figure.replace(",", "")
    readings = [full, re.sub("(?<=百.)十$|(?<=千.)百$|(?<=万.)千$", "", full), full.replace("百一十", "百十")]
    readings += [re.sub("^十", "一十", full), figure.translate(_DICTATED)]
    if figure.isdigit() and len(figure) <= 16:
        scaled = ((Decimal(figure) / _SCALES[scale], scale) for scale in "万亿")
        readings += [_cardinal(f"{amount:f}") + scale for amount, scale in scaled if amount >= 1]
    return list(dict.fromkeys(readings))


def _number(match: re.Match[str]) -> list[str]:
    figure, scales = match[1], match[2]
    readings = [amount + scales for amount in _amounts(figure)]
    if scales and len(figure) <= 16:
        value = Decimal(figure.replace(",", ""))
        for scale in scales:
            value *= _SCALES[scale]
        return readings + _amounts(f"{value.normalize():f}")
    is_year = len(figure) == 4 and match.string.startswith("年", match.end())
    if figure.isdigit() and (is_year or len(figure) > 10):
        return [figure.translate(_DICTATED), *readings]
    return [*readings, _cardinal(figure.lstrip("0") or "0")] if figure.isdigit() else readings


def _time(match: re.Match[str]) -> list[str]:
    written, minutes = int(match[1]), int(match[2])
    plain = _cardinal(match[2])
    endings = [plain, f"{plain}分", f"{_cardinal(str(minutes))}分"] if minutes else ["", "钟", "整"]
    endings += {15: ["一刻"], 30: ["半"], 45: ["三刻"]}.get(minutes, [])
    hours = dict.fromkeys(_cardinal(str(hour)) for hour in (written, written % 12 or 12))
    readings = [hour + word + ending for hour in hours for word in "点时" for ending in endings]
    if minutes > 30:
        following, short = _cardinal(str(written % 12 + 1)), _cardinal(str(60 - minutes))
        for missing in (f"差{short}分", *["差一刻"] * (minutes == 45)):
            readings += [f"{missing}{following}点", f"{following}点{missing}"]
    return [*readings, f"{_cardinal(str(written))}比{plain}", f"{_cardinal(str(written))}分{plain}秒"]


def _date(match: re.Match[str]) -> list[str]:
    month, day = (_cardinal(str(int(part))) for part in (match[3], match[4]))
    return [f"{match[1].translate(_DICTATED)}年{month}月{day}{word}" for word in ("日", "号", "")]


def _fraction(match: re.Match[str]) -> list[str]:
    top, bottom = _cardinal(match[2]), _cardinal(match[3])
    whole = f"{_cardinal(match[1])}又" if match[1] else ""
    others = [f"{top}月{bottom}日", f"{top}月{bottom}号", f"{top}除以{bottom}", *["一半"] * (match[0] == "1/2")]
    return [f"{whole}{bottom}分之{top}", *others]


def _share(match: re.Match[str]) -> list[str]:
    """Per cent or per mille. A range may name it once or twice."""
    of = "百分之" if match[3] == "%" else "千分之"
    last = _amounts(match[2]) + ["百"] * (match[2] == "100")
    if not match[1]:
        return [of + amount for amount in last]
    return [f"{of}{_cardinal(match[1])}{to}{again}{last[0]}" for to in "到至" for again in (of, "")]


def _split_by_unit(match: re.Match[str]) -> list[str]:
    """The unit may stand for the point: 三块五, 一米七五."""
    whole, unit = _cardinal(match[1]), "度" if match[3][0] == "°" else match[3]
    decimals = (match[2].rstrip("0") or "0").translate(_DICTATED)
    units = ("块", "元") if unit in "块元" else (unit,)
    readings = [f"{whole}点{match[2].translate(_DICTATED)}{unit}", f"{whole}点{decimals}{unit}"]
    readings += [f"{whole}{each}{decimals.rstrip('零')}" for each in units]
    readings += [f"{whole}点{decimals}摄氏度"] * (match[3] == "°c")
    if len(units) > 1:
        tenths, hundredths = decimals[0], decimals[1:]
        for each, tenth in zip(units, "毛角", strict=True):
            readings += [f"{whole}{each}{tenths}{tenth}{hundredths}{end}" for end in ("", "分" * bool(hundredths))]
    return readings


_FORMS: tuple[Form, ...] = (
    (re.compile(r"(?<![0-9])([12][0-9]{3})([-/.])([01]?[0-9])\2([0-3]?[0-9])(?![0-9])"), _date),
    said_as(rf"(?<![0-9a-z%\0])(?<![0-9%\0][ {HAN}])-(?=[0-9])", "负", "零下", "减", "负的"),
    (re.compile(r"(?<![0-9])([0-9]{1,2}):([0-5][0-9])(?![0-9])"), _time),
    (re.compile(r"(?<![0-9.])(?:([0-9]{1,3}) )?([0-9]{1,4})/([0-9]{1,4})(?![0-9])"), _fraction),
    (re.compile(rf"(?<![0-9.])(?:({_FIGURE})%?[-~到至])?({_FIGURE}) ?([%‰])"), _share),
    (re.compile(r"(?<![0-9.,])([0-9]+)\.([0-9]{1,2})([块元米度斤]|°c?)"), _split_by_unit),
    (re.compile(rf"({_FIGURE})((?:千(?![克米瓦])|[百万亿]){{0,2}})"), _number),
    (
        re.compile(rf"(?<=\0) ?({'|'.join(_MEASURES)})(?![a-z])"),
        lambda measure: [measure[1], *_MEASURES[measure[1]].split()],
    ),
    said_as(r"(?<=\0)元", "元", "块", "块钱"),
    said_as(r"° ?c(?![a-z])", "度", "摄氏度"),
    said_as("°", "度"),
    said_as(r"(?<=\0):(?=\0)", "比", ""),
    said_as(r"[-~](?= ?\0)", "", "到", "至", "比", "杠", "减"),
    said_as(r"\+", "加", "正"),
    said_as("×", "乘", "乘以"),
    said_as("÷", "除以"),
    said_as("=", "等于"),
)


class Chinese(Spelling):
    forms = _FORMS

    def __init__(self, *, mixed: bool) -> None:
        """If `mixed`, other scripts are counted in words."""
        self._mixed = mixed

    def prepared(self, text: str) -> str:
        text = fold_script(text).lower().translate(_REGIONAL)
        text = re.sub("|".join(_REGIONAL_WORDS), lambda word: _REGIONAL_WORDS[word[0]], text)
        # Some corpora put spaces between Chinese words, and so inside numbers.
        text = re.sub(f"(?<=[{HAN}]) +| +(?=[{HAN}])", "", text)
        names = {"¥": "元", "$": "美元", "€": "欧元", "£": "英镑"}
        return re.sub(rf"([¥$€£]) ?({_FIGURE}[万亿]*)元?", lambda price: price[2] + names[price[1]], text)

    def units(self, text: str) -> list[str]:
        if self._mixed:
            text = _LATIN_RUN.sub(lambda run: f" {_in_english(run[0])} ", text)
        return list((_MIXED_UNIT if self._mixed else CHARACTER).findall(text.translate(_ONE_READING)))


def _in_english(text: str) -> str:
    """A number in English words equals the same number in digits, which is counted in characters."""
    return re.sub("[0-9]+", lambda figure: _cardinal(figure[0]), " ".join(english_words(text)))
