"""`--extra-body`: fields that the user adds to every request to a model."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from otoscope.core.errors import InputError
from otoscope.models.http.secrets import is_secret
from otoscope.storage.files import digest_of

OWN_FIELD = "Otoscope sets it itself, so leave it out"


def require_unreserved(extra: Mapping[str, Any], reserved: Mapping[str, str]) -> None:
    """`reserved` gives the remedy for each pattern of dotted paths."""
    for path, _ in _leaves(extra):
        for pattern, remedy in reserved.items():
            if found := re.match(rf"(?:{pattern})(?=\.|$)", path):
                raise InputError(f"--extra-body cannot set {found[0]}; {remedy}")


def with_extra(body: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """
    >>> with_extra({"config": {"a": 1}, "top_p": 1}, {"config": {"b": 2}, "top_p": 0.9})
    {'config': {'a': 1, 'b': 2}, 'top_p': 0.9}
    """
    return dict(body) | {
        name: with_extra(body[name], value) if isinstance(value, dict) and isinstance(body.get(name), dict) else value
        for name, value in extra.items()
    }


def with_tools(body: Mapping[str, Any], tools: list[dict[str, Any]]) -> dict[str, Any]:
    """An item's tools come before any that `--extra-body` gave, such as a search."""
    return dict(body) | ({"tools": [*tools, *(body.get("tools") or ())]} if tools else {})


def secrets_of(extra: Mapping[str, Any]) -> list[str]:
    return [value for path, value in _leaves(extra) if isinstance(value, str) and is_secret(path, value)]


def stated(extra: Mapping[str, Any]) -> dict[str, str]:
    """For a model's identity. Where text that may be a key is struck out, a hash still tells two bodies apart."""
    secrets = secrets_of(extra)

    def public(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: public(each) for name, each in value.items()}
        return list(map(public, value)) if isinstance(value, list) else "[redacted]" if value in secrets else value

    text = json.dumps(public(extra), ensure_ascii=False, sort_keys=True)
    return {"extra_body": f"{text} #{digest_of(extra)[:16]}" if secrets else text} if extra else {}


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """An empty object's path ends in a dot, as it replaces nothing."""
    if isinstance(value, dict):
        for name, each in value.items() or [("", None)]:
            yield from _leaves(each, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and value:
        yield path, value
        for each in value:
            yield from _leaves(each, path)
    else:
        yield path, value
