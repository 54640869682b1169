"""The manual's pages, and checks that the product accepts what they show."""

import ast
import inspect
import re
import shlex
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from markdown_it import MarkdownIt
from typer.main import get_command

from otoscope.cli import app
from otoscope.conditions.catalogue import find_procedure
from otoscope.scoring.official import find_rules

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_PUBLIC = re.compile(r"otoscope(\.\w+)+")
_otoscope = cache(lambda: get_command(app))


def tokens(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


def inline(text):
    return [child for token in tokens(text) for child in token.children or ()]


def shell_lines(script):
    """Each command on one line, with its comment."""
    lines = (line.strip() for line in re.sub(r"\\\n\s*", " ", script).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def otoscope_calls(script):
    """The arguments of each `otoscope` command, wherever it stands in a line. A variable is 1, and a glob two names."""
    for line in shell_lines(script):
        lexer = shlex.shlex(re.sub(r"\$\{[^}]*\}|\$\w+|\d>&?\d?", "1", line), posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        words = None
        for word in lexer:
            if word.startswith("#"):
                break
            if words is None:
                words = [] if re.fullmatch(r"(\S*/bin/)?otoscope", word) else None
            elif word[:1] and word[0] in "();<>|&":
                yield words
                words = None
            else:
                words += [word.replace("*", "1"), word.replace("*", "2")] if word.endswith("*") else [word]
        if words:
            yield words


def find_command(words):
    """The command that the first words name, and the other words."""
    command, words = _otoscope(), list(words)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        assert words[0] in command.commands, f"there is no command '{words[0]}'"
        command = command.commands[words.pop(0)]
    return command, words


def require_flags(words):
    """For a part of a command line, as a sentence may quote it."""
    command, rest = find_command(words)
    known = {"--help", *(flag for each in command.params for flag in (*each.opts, *each.secondary_opts))}
    unknown = [word for word in rest if word.startswith("--") and word.partition("=")[0] not in known]
    assert not unknown, f"otoscope {' '.join(words)}: no such flag: {unknown}"
    return command, rest


def require_accepted(words):
    """Parses a whole command line and checks its settings. Nothing is run, and no file is read."""
    command, rest = require_flags(words)
    if {"--help", "--version"} & {*rest}:
        return
    given = command.make_context("otoscope", rest).params
    settings = inspect.get_annotations(inspect.unwrap(command.callback)).get("settings")
    if settings and not given.get("config"):
        checked = settings(**{name: value for name, value in given.items() if name in settings.fields and value != ()})
        for name in getattr(checked, "conditions", ()):
            find_procedure(name)
        if given.get("rules") and not given["rules"].isupper():
            find_rules(given["rules"])


def require_python_names(source):
    """Every name that it takes from Otoscope exists, and so does every keyword that it passes to one."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "otoscope":
            for each in node.names:
                resolve_name(f"{node.module}:{each.name}")
        elif isinstance(node, ast.Attribute) and _PUBLIC.fullmatch(name := ast.unparse(node)):
            resolve_name(name)
        elif isinstance(node, ast.Call) and node.keywords and _PUBLIC.fullmatch(name := ast.unparse(node.func)):
            inspect.signature(resolve_name(name)).bind_partial(**{each.arg: 0 for each in node.keywords if each.arg})
