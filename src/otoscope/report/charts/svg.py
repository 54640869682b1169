"""The few SVG elements that charts are drawn with. Text takes the page's colour, and is black in a file."""

import re
from collections.abc import Iterable
from html import escape

from rich.cells import cell_len, set_cell_size

WIDTH = 340
"""Narrow enough that a phone does not shrink the text."""
FONT = 12
BLUE, AMBER, TEAL, PURPLE, GREY, RED, GREEN = (
    "#2f74c9",
    "#d98a1f",
    "#1d9a8f",
    "#8e62c9",
    "#8a8f98",
    "#d24b40",
    "#3a9a5b",
)
COLOURS = (BLUE, AMBER, TEAL, PURPLE)

_CELL = 0.57 * FONT
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FAMILY = "system-ui, 'Segoe UI', 'Noto Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"


def document(title: str, height: float, parts: Iterable[str]) -> str:
    size = f'width="{WIDTH}" height="{height:.0f}" viewBox="0 0 {WIDTH} {height:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{_FAMILY}" font-size="{FONT}" '
        f'fill="currentColor"><title>{escaped(title)}</title>{"".join(parts)}</svg>'
    )


def element(name: str, inside: str = "", /, **attributes: str | float) -> str:
    """`inside` is markup. An underscore in an attribute's name stands for a hyphen."""
    written = "".join(
        f' {key.replace("_", "-")}="{escaped(value) if isinstance(value, str) else f"{round(value, 2):g}"}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{inside}</{name}>" if inside else f"<{name}{written}/>"


def text(x: float, y: float, words: str, *, room: float = WIDTH, **attributes: str | float) -> str:
    """Centred on `y`. What does not fit `room` is cut, and shown whole under the pointer."""
    inside = escaped(words)
    if width(words) > room:
        inside = f"{escaped(set_cell_size(words, int(room / _CELL) - 1))}…<title>{inside}</title>"
    return element("text", inside, x=x, y=y + FONT / 3, **attributes)


def line(x1: float, y1: float, x2: float, y2: float, colour: str = GREY, **attributes: str | float) -> str:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **attributes)


def link(key: str, parts: Iterable[str]) -> str:
    """On a run's page, a click on these parts opens the items of the filter `key`."""
    return element("g", "".join(parts), data_set=key)


def width(words: str) -> float:
    """An estimate, since the font is the reader's."""
    return cell_len(words) * _CELL


def escaped(words: str) -> str:
    return escape(xml_text(words))


def xml_text(words: str) -> str:
    """Without the characters that XML cannot hold."""
    return _NOT_XML.sub("\ufffd", words)
