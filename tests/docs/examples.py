"""Runs the examples of one page. `test_examples.py` says how to write them."""

import os
import re
import shlex
import sys
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from types import ModuleType

from docs.pages import otoscope_calls, require_accepted, require_python_names, shell_lines, tokens
from review.client import Client, InProcess
from support.sealed_server import Served

_SERVED_AT = "http://127.0.0.1:8750"
_SHOWN_ONLY = ("text", "json", "csv", "toml", "yaml")
_REAL_MODEL = re.compile(r"\b(whisper|hf):\w|--diarize|grader\W+local|bertscore\b.+/|otoscope demo|build synth")
_OUTSIDE = re.compile(
    rf"\b(openai|vllm|dashscope|gemini|gemini-live|realtime):\w|(?!{_SERVED_AT})\b(http|ws)s?://"
    r"|otoscope import|import_benchmark|executor\W+ray"
)


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    file: str | None
    needs: str | None
    text: str


def blocks(page):
    found, needs = [], None
    for token in tokens(page):
        if token.type in ("fence", "code_block"):
            title = re.search(r'title="([^"]+)"', token.info)
            found.append(
                Block(token.map[0] + 1, token.info.partition(" ")[0], title and title[1], needs, token.content)
            )
        comment = token.type == "html_block" and re.fullmatch(r"<!-- needs: (\S.*) -->\s*", token.content)
        needs = comment[1] if comment else None
    return found


def uses_real_models(page):
    return any(_REAL_MODEL.search(each.text) for each in blocks(page) if _is_code(each) and not each.needs)


def _is_code(block):
    return block.language in ("sh", "python") or (block.language == "toml" and block.file)


class Reader:
    """Follows a page in the project's folder, as a user would. `review` is given the page of `otoscope review`."""

    def __init__(self, project, monkeypatch, review=lambda page: None):
        self._project, self._monkeypatch, self._review = project, monkeypatch, review
        self._main, self._servers, self._address = ModuleType("page"), ExitStack(), None
        monkeypatch.setitem(sys.modules, "page", self._main)
        monkeypatch.setattr("otoscope.review.launch.open_mode", self._reviewed)
        monkeypatch.setattr("otoscope.review.launch.serve", lambda *_: None)
        monkeypatch.setattr("otoscope.sealed.server.listen", self._serve)
        monkeypatch.setattr("otoscope.sealed.vault.COST", 10)

    def follow(self, page, name="page"):
        with self._servers:
            for block in blocks(page):
                with _noting(f"in the block at {name}:{block.line}"):
                    self._block(block)

    def _block(self, block):
        known = block.file or block.language in ("sh", "python", *_SHOWN_ONLY)
        assert known, f"fence it as one of sh, python, {', '.join(_SHOWN_ONLY)}"
        if block.language == "python":
            require_python_names(block.text)
        if block.needs:
            for words in otoscope_calls(block.text) if block.language == "sh" else ():
                with _noting(shlex.join(["otoscope", *words])):
                    require_accepted(words)
        elif _is_code(block) and (outside := _OUTSIDE.search(block.text)):
            raise AssertionError(f"'{outside[0]}' reaches outside the test; put <!-- needs: REASON --> above the block")
        elif block.file:
            (path := self._project.folder / block.file).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text, "utf-8")
        elif block.language == "python":
            exec(compile(self._addressed(block.text), "<block>", "exec"), vars(self._main))
        elif block.language == "sh":
            for line in shell_lines(self._addressed(block.text)):
                with _noting(line):
                    self._command(line)

    def _addressed(self, text):
        assert self._address or _SERVED_AT not in text, "start otoscope serve in an earlier block"
        return text.replace(_SERVED_AT, self._address or "")

    def _command(self, line):
        """Returns what it printed."""
        status = re.search(r"\s#.*exit status (\d)", line)
        line = re.sub(r"\$\((.*?)\)", lambda inner: self._command(inner[1]).strip(), re.sub(r"\s+#.*", "", line))
        typed = shlex.split(os.path.expandvars(line).removesuffix("&"))
        words = [name for word in typed for name in ("*" in word and sorted(glob(word))) or [word]]  # noqa: PTH207
        with self._monkeypatch.context() as for_this_command:
            environment = self._monkeypatch if words[0] == "export" else for_this_command
            while words and re.match(r"export$|\w+=", words[0]):
                if (word := words.pop(0)) != "export":
                    environment.setenv(*word.split("=", 1))
            match words:
                case [] if typed[0] == "export":
                    return ""
                case ["cat", name]:
                    return Path(name).read_text("utf-8")
                case ["otoscope", *arguments]:
                    if arguments[:1] == ["cache"]:
                        for_this_command.setenv("OTOSCOPE_CACHE", str(self._project.folder / "not-shared"))
                    done = self._project.otoscope(*arguments)
                    print(f"$ {line}\n{done.out}")
                    assert done.status == int(status[1] if status else 0), f"exit status {done.status}\n{done.err}"
                    return done.out
        raise AssertionError("only otoscope, export and cat can be run; put <!-- needs: REASON --> above the block")

    def _reviewed(self, target, reviewer, **options):
        with closing(InProcess(target, reviewer, **options)) as server:
            self._review(Client(server.url, server))
        return server.mode

    def _serve(self, routes, *_):
        self._address = self._servers.enter_context(closing(Served(routes))).url


@contextmanager
def _noting(place):
    try:
        yield
    except Exception as error:
        error.add_note(place)
        raise
