"""Every link within the manual leads somewhere, and so does every page that the source names."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from docs.pages import PAGES, ROOT, inline, tokens


@cache
def anchors(page):
    """As GitHub makes them from the headings."""
    seen, found = Counter(), set()
    for opening, heading in pairwise(tokens(page.read_text("utf-8"))):
        if opening.type == "heading_open":
            words = "".join(each.content for each in heading.children if each.type in ("text", "code_inline"))
            name = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            found.add(f"{name}-{seen[name]}" if seen[name] else name)
            seen[name] += 1
    return found


def resolves(link, page):
    address = urlsplit(unquote(link))
    if address.scheme:
        return True
    target = page.parent / address.path if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target.resolve()))


def broken_links(page):
    links = (each.attrs.get("href") or each.attrs.get("src") for each in inline(page.read_text("utf-8")))
    return [link for link in links if link and not resolves(link, page)]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_of(page):
    assert broken_links(page) == []


def test_the_pages_that_the_source_names_exist():
    kinds = {".py", ".toml", ".html", ".js", ".jinja"}
    files = [
        path for name in ("src", "tools", "benchmarks") for path in (ROOT / name).rglob("*") if path.suffix in kinds
    ]
    named = [
        (path.name, link)
        for path in files
        for link in re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", path.read_text("utf-8"))
    ]
    assert named and [(name, link) for name, link in named if not resolves(link, ROOT / "README.md")] == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# The `a.json` file, again\n## B\n## B\n```sh\n# c\n```\n"
        "`[code](x.md)` [1](#the-ajson-file-again) [2](a.md#b-1)\n\n"
        "| In a table |\n|---|\n| [3](#c) ![4](absent.png) [5](https://example.com/#x) [6](absent.md#b) |\n"
    )
    assert broken_links(page) == ["#c", "absent.png", "absent.md#b"]
