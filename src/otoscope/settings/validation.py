"""Checking settings against their declarations, with those of a TOML file."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WrapValidator, create_model

from otoscope.core.errors import InputError
from otoscope.settings.base import NEEDED, Setting, Settings
from otoscope.suites.text import read_text


def validate(settings: type[Settings], given: Mapping[str, Any]) -> tuple[dict[str, Any], set[str]]:
    """The value of every field, and the names of those that `given` or the TOML file chose. `given` wins."""
    config = settings.reads_config and given.get("config")
    flags = {name: each for name, each in settings.fields.items() if each.declared.help and name != "config"}
    stored = _read_config(Path(config), flags) if config else {}
    unknown = [name for name in stored if name not in flags] + [name for name in given if name not in settings.fields]

    def place(name: str) -> str:
        overridden = name in given and name in flags
        return f"{config}: {name}" if name in stored and not overridden else f"--{name.replace('_', '-')}"

    lines = [f"{place(name)} is not a setting; {_remedy(name, flags)}" for name in dict.fromkeys(unknown)]
    try:
        checked = _schema(settings).model_validate({name: stored[name] for name in stored.keys() & flags} | dict(given))
    except ValidationError as error:
        raise InputError("\n".join([*_describe(error, place), *lines])) from None
    if lines:
        raise InputError("\n".join(lines))
    return dict(checked), checked.model_fields_set


def _remedy(name: str, flags: Collection[str]) -> str:
    near = get_close_matches(name, flags, 1)
    return f"did you mean {near[0]}?" if near else "remove it"


def _describe(error: ValidationError, place: Callable[[str], str]) -> Iterator[str]:
    for finding in error.errors():
        where = place(str(finding["loc"][0]))
        if finding["type"] == "missing":
            yield f"{where} is missing; add it"
        else:
            yield f"{where}: {finding['msg'].removeprefix('Value error, ')}"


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
    try:
        values = {name.replace("-", "_"): value for name, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML ({error}); mend that place") from None
    return {
        name: flags[name].conversion.in_config(value, path.parent) if name in flags else value
        for name, value in values.items()
    }
