"""The types of settings that can be written in more than one way, such as `"a,b"` and `["a", "b"]`."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ForwardRef,
    Generic,
    Literal,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
    overload,
)

from otoscope.core.errors import InputError
from otoscope.storage.files import from_json, user_path

if TYPE_CHECKING:
    from otoscope.core.item import Item
    from otoscope.core.request import Request
    from otoscope.core.suite import Suite

Given = TypeVar("Given")
Value = TypeVar("Value")


class Converted(Generic[Given, Value]):
    """Tells type checkers that callers give a field as `Given`, and that it is read as `Value`."""

    if TYPE_CHECKING:

        @overload
        def __get__(self, settings: None, owner: type) -> Self: ...
        @overload
        def __get__(self, settings: object, owner: type) -> Value: ...
        def __get__(self, settings: object, owner: type) -> Any: ...
        def __set__(self, settings: object, given: Given) -> None: ...


@dataclass(frozen=True)
class Conversion:
    typed: Any
    """The type that the command line reads."""
    checked: Any
    """The type that pydantic checks."""
    before: Callable[[Any], Any] = lambda value: value
    keeps: Callable[[Any], bool] = lambda value: False
    """Whether a value is one that pydantic should leave as it is."""
    in_config: Callable[[Any, Path], Any] = lambda value, folder: value
    """Makes the paths in a value relative to the folder of the TOML file that holds it."""


def conversion_of(annotation: Any) -> Conversion:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]  # type: ignore[no-any-return]
    optional = get_origin(annotation) in (Union, UnionType)
    (plain,) = set(get_args(annotation)) - {NoneType} if optional else (annotation,)
    return Conversion(str if get_origin(plain) is Literal else plain, annotation)


def given_type(annotation: Any) -> Any:
    if get_origin(annotation) is not Annotated:
        return annotation
    given = get_args(get_args(annotation)[0])[0]
    return given.__forward_arg__ if isinstance(given, ForwardRef) else given


def split_names(value: Any) -> Any:
    """`"a,b"`, `["a", "b"]` and `["a,b"]` are the same."""
    if not isinstance(value, str | list | tuple):
        return value
    entries = [value] if isinstance(value, str) else value
    return tuple(dict.fromkeys(name.strip() for entry in entries for name in str(entry).split(",") if name.strip()))


def is_address(suite: object) -> bool:
    return isinstance(suite, str) and suite.lstrip().lower().startswith(("http://", "https://"))


def _as_weights(value: Any) -> Any:
    if not isinstance(value, str | list | tuple):
        return value
    pairs = [entry.partition("=") for entry in split_names(value)]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("write DIMENSION=WEIGHT, such as knowledge=2")
    return {name.strip(): weight for name, _, weight in pairs}


def _as_tag_values(value: Any) -> Any:
    """A comma may be part of a value."""
    if isinstance(value, Mapping):
        pairs = [(tag, each) for tag, own in value.items() for each in _one_or_more(own) or [""]]
    elif isinstance(value, str | list | tuple):
        pairs = [str(entry).partition("=")[::2] for entry in _one_or_more(value)]
    else:
        return value
    values: dict[str, list[str]] = {}
    for tag, each in pairs:
        if not (str(tag).strip() and str(each).strip()):
            raise ValueError("write TAG=VALUE, such as task=music")
        values.setdefault(str(tag).strip(), []).append(str(each).strip())
    return values


def _as_json_object(value: Any) -> Any:
    """No message quotes it, since it may hold a key."""
    example = """write a JSON object in quotes, such as '{"top_p": 0.9}'"""
    try:
        read = from_json(value) if isinstance(value, str) else value
        if isinstance(read, Mapping):
            return from_json(json.dumps(dict(read), allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"it is not valid JSON ({error}); {example}") from None
    raise ValueError(example)


def _one_or_more(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _as_addresses(value: Any) -> Any:
    """One or several, in no user's order. A comma may be part of an address."""
    entries = [value] if isinstance(value, str) else value
    if not (isinstance(entries, list | tuple) and all(isinstance(entry, str) for entry in entries)):
        return value
    return tuple(sorted({entry.strip().rstrip("/"): entry for entry in entries if entry}.values()))


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


def _as_path(value: Any) -> Any:
    return user_path(value) if isinstance(value, str | PathLike) and not is_address(value) else value


def _as_paths(value: Any) -> Any:
    return list(map(_as_path, entries)) if isinstance(entries := _as_list(value), list | tuple) else value


def _as_names_or_files(value: Any) -> Any:
    if not isinstance(names := split_names(_as_list(value)), tuple):
        return value
    return tuple(str(user_path(name)) if name.startswith("~") else name for name in names)


def _as_replies(value: Any) -> Any:
    if not isinstance(value, str | Path):
        raise InputError("replies must be a file's path; write the rows to a JSON Lines file")
    return user_path(value)


def _as_model_name(value: Any) -> Any:
    from otoscope.models.live import LiveModel

    return LiveModel(value) if callable(value) else value


def _as_suite(value: Any) -> Any:
    from otoscope.core.item import Item
    from otoscope.core.suite import Suite

    if not isinstance(value, list | tuple):
        return _as_path(value)
    if not (value and all(isinstance(each, Item) for each in value)):
        raise ValueError("a list must hold one item or more, and nothing else; take them from otoscope.load_suite")
    if repeated := [key for key, times in Counter(item.id for item in value).items() if times > 1]:
        raise ValueError(f"two items have the id '{repeated[0]}'; give each its own")
    return Suite(Path("items"), tuple(value))


def _is_suite(value: Any) -> bool:
    from otoscope.core.suite import Suite

    return isinstance(value, Suite)


def _path_in(value: Any, folder: Path) -> Any:
    return folder / user_path(value) if isinstance(value, str) else value


def _paths_in(value: Any, folder: Path) -> Any:
    return [folder / user_path(str(each)) for each in _as_list(value)] if isinstance(value, str | list) else value


def _files_among_names_in(value: Any, folder: Path) -> Any:
    if not isinstance(names := split_names(value), tuple):
        return value
    return [str(folder / name) if (folder / name).is_file() else name for name in names]


_STRINGS, _PATH = tuple[str, ...], Conversion(Path, Path, _as_path, in_config=_path_in)
# A live model is a subclass of `str`, which pydantic would turn into a plain one.
_MODEL = Conversion(str, str, _as_model_name, keeps=lambda value: isinstance(value, str))

Strings = Annotated[Converted[Sequence[str], tuple[str, ...]], Conversion(list[str], _STRINGS)]
Names = Annotated[Converted[str | Sequence[str], tuple[str, ...]], Conversion(list[str], _STRINGS, split_names)]
NamesOrFiles = Annotated[
    Converted[str | Path | Sequence[str | Path], tuple[str, ...]],
    Conversion(list[str], _STRINGS, _as_names_or_files, in_config=_files_among_names_in),
]
Addresses = Annotated[
    Converted[str | Sequence[str] | None, tuple[str, ...]], Conversion(list[str], _STRINGS, _as_addresses)
]
OneAddress = Annotated[Converted[str | Sequence[str] | None, tuple[str, ...]], Conversion(str, _STRINGS, _as_addresses)]
"""The command line takes only one."""
Weights = Annotated[
    Converted[Mapping[str, float] | str | Sequence[str], dict[str, float]],
    Conversion(list[str], dict[str, float], _as_weights),
]
TagValues = Annotated[
    Converted[Mapping[str, str | Sequence[str]] | str | Sequence[str], dict[str, tuple[str, ...]]],
    Conversion(list[str], dict[str, tuple[str, ...]], _as_tag_values),
]
JsonObject = Annotated[
    Converted[Mapping[str, Any] | str | None, dict[str, Any]], Conversion(str, dict[str, Any], _as_json_object)
]
Columns = Annotated[
    Converted[Mapping[str, str] | str | Sequence[str] | None, dict[str, str] | tuple[str, ...] | str],
    Conversion(list[str], dict[str, str] | tuple[str, ...] | str),
]

OnePath = Annotated[Converted[str | PathLike[str], Path], _PATH]
OptionalPath = Annotated[Converted[str | Path | None, Path | None], _PATH]
Paths = Annotated[
    Converted[str | Path | Sequence[str | Path], tuple[Path, ...]],
    Conversion(list[Path], tuple[Path, ...], _as_paths, in_config=_paths_in),
]
RepliesPath = Annotated[Converted[str | Path | None, Path | None], Conversion(Path, Path, _as_replies)]
SuiteOrPath = Annotated[
    Converted["str | Path | Suite", "Path | Suite"],
    Conversion(Path, Path, _as_path, keeps=_is_suite, in_config=_path_in),
]
AnySuite = Annotated[
    Converted["str | Path | Suite | Sequence[Item] | None", "str | Path | Suite | None"],
    Conversion(str, Path, _as_suite, keeps=lambda value: is_address(value) or _is_suite(value), in_config=_path_in),
]
"""It stays a string only if it is the address of a sealed suite."""

ModelName = Annotated[Converted["str | Callable[[Request], object] | None", str], _MODEL]
OptionalModelName = Annotated[Converted["str | Callable[[Request], object] | None", str | None], _MODEL]
