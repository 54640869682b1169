"""Checking settings against their declarations, with those of a TOML file."""

import tomllib
from collections.abc import Callable, Collection, Hashable, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, cast, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WrapValidator, create_model
from pydantic_core import ErrorDetails

from otoscope.core.errors import InputError
from otoscope.settings.base import NEEDED, Setting, Settings
from otoscope.storage.files import user_path
from otoscope.suites.text import read_text

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text",
    "path": "a path",
    "tuple": "text or a list",
    "dict": "text or a mapping",
}
"""By the first word of pydantic's name for a fault of type."""


class BadSettings(InputError):
    """Its message names each setting by its flag, and `for_python` by its keyword."""

    def __init__(self, message: str, for_python: str) -> None:
        super().__init__(message)
        self.for_python = for_python


def validate(settings: type[Settings], given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The value of every field, and what the TOML file holds. `given` wins."""
    config = settings.reads_config and given.get("config")
    flags = {name: each for name, each in settings.fields.items() if each.declared.help and name != "config"}
    stored = _read_config(user_path(config), flags) if config and isinstance(config, str | Path) else {}
    schema = _schema(cast(Hashable, settings))
    faults = {name: _unknown(name, flags) for name in stored if name not in flags}
    faults |= {name: _unknown(name, settings.fields) for name in given if name not in settings.fields}
    try:
        checked = schema.model_validate({name: stored[name] for name in stored.keys() & flags} | dict(given))
    except ValidationError as error:
        faults = {str(finding["loc"][0]): _describe(finding) for finding in error.errors()} | faults
    if not faults:
        return dict(checked), stored

    def message(spelt: Callable[[str], str]) -> str:
        in_file = {name for name in stored if not (name in given and name in flags)}
        return "\n".join(
            (f"{config}: {name}" if name in in_file else spelt(name)) + fault for name, fault in faults.items()
        )

    def as_flag(name: str) -> str:
        is_argument = name in flags and flags[name].declared.is_argument
        return name.upper() if is_argument else f"--{name.replace('_', '-')}"

    raise BadSettings(message(as_flag), message(str))


def _unknown(name: str, known: Collection[str]) -> str:
    near = get_close_matches(name, known, 1)
    return " is not a setting; " + (f"did you mean {near[0]}?" if near else "remove it")


def _describe(finding: ErrorDetails) -> str:
    """What follows the setting's name."""
    kind, given = finding["type"], finding["input"]
    if kind == "missing":
        return " is missing; add it"
    if kind == "value_error":
        return f": {finding['msg'].removeprefix('Value error, ')}"
    if kind == "string_pattern_mismatch":
        return f" cannot be {given!r}; see --help for its values"
    # Anything larger may hold an address with a key in it.
    shown = repr(given) if isinstance(given, str | int | float) else f"a value of type {type(given).__name__}"
    expected = _EXPECTED.get(kind.partition("_")[0]) or finding["msg"].removeprefix("Input should be ")
    return f" must be {expected}, not {shown}"


@cache
def _schema(settings: type[Settings]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (_checked_type(each), ... if each.declared.default is NEEDED else each.declared.default)
        for name, each in settings.fields.items()
    }
    return create_model(settings.__name__, __config__=ConfigDict(allow_inf_nan=False), **fields)


def _checked_type(setting: Setting) -> Any:
    conversion, limits = setting.conversion, Field(**setting.declared.limits)
    checked: Any = Annotated[conversion.checked, limits]
    if get_origin(conversion.checked) is dict:
        keys, values = get_args(conversion.checked)
        checked = dict[keys, Annotated[values, limits]]  # type: ignore[valid-type]

    def convert(given: Any, check: Callable[[Any], Any]) -> Any:
        value = conversion.before(given)
        return value if conversion.keeps(value) else check(value)

    return Annotated[checked, WrapValidator(convert)]


def _read_config(path: Path, flags: Mapping[str, Setting]) -> dict[str, Any]:
    spelt = {each.declared.flag.lstrip("-"): name for name, each in flags.items() if each.declared.flag}
    try:
        table = tomllib.loads(read_text(path))
        values = {spelt.get(name, name.replace("-", "_")): value for name, value in table.items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML ({error}); fix that place") from None
    return {
        name: flags[name].conversion.in_config(value, path.parent) if name in flags else value
        for name, value in values.items()
    }
