"""What the docs of a release showed is still accepted. The lists are in `stored/`."""

import shlex
import tomllib
from pkgutil import resolve_name

import pytest
from docs.pages import ROOT, require_accepted, require_flags, require_python_names


@pytest.fixture(params=sorted((ROOT / "tests/stored").glob("docs-*.toml")), ids=lambda path: path.stem)
def shown(request):
    return tomllib.loads(request.param.read_text("utf-8"))


def test_every_command_line_is_accepted(shown):
    for line in shown["commands"].strip().splitlines():
        print(line)
        require_accepted(shlex.split(line)[1:])


def test_every_flag_is_known(shown):
    for command, flags in shown["flags"].items():
        require_flags([*command.split(), *flags.split()])


def test_every_python_name_and_keyword_exists(shown):
    require_python_names(shown["python"])
    for owner, names in shown["attributes"].items():
        named = resolve_name(owner)
        assert set(names.split()) <= {*dir(named), *named.__dataclass_fields__}, owner


def test_every_flag_is_still_a_python_keyword(shown):
    for function, command in {"run": "run", "score": "score", "rescore": "report", "probe": "probe"}.items():
        flags = set(shown["flags"][command].split()) - {"--dry-run", "--media"}
        keywords = ", ".join(f"{flag[2:].replace('-', '_')}=..." for flag in flags)
        require_python_names(f"otoscope.{function}({keywords})")
