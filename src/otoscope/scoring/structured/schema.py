"""What a JSON Schema says of one value, as far as scoring needs it. An invalid schema says nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from otoscope.storage.files import from_json


@dataclass(frozen=True)
class Schema:
    parts: tuple[dict[str, Any], ...] = ()
    """The value's own schema, and those that it refers to or combines."""
    root: Any = None

    def said(self, keyword: str) -> list[Any]:
        return [part[keyword] for part in self.parts if keyword in part]

    def listed(self, keyword: str) -> list[Any]:
        return [each for value in self.said(keyword) for each in (value if isinstance(value, list) else [value])]

    @property
    def names(self) -> list[str]:
        """Those of an object's properties."""
        return list(dict.fromkeys(name for each in self.said("properties") if isinstance(each, dict) for name in each))

    @property
    def is_array(self) -> bool:
        return "array" in self.listed("type") or bool(self.said("items") or self.said("prefixItems"))

    @property
    def is_open(self) -> bool:
        """It takes a value of any type."""
        return not any(map(self.said, ("type", "enum", "const", "properties", "items", "prefixItems")))

    def allows(self, name: str) -> bool:
        """Whether an object has such a property, or says that it takes any."""
        return name in self.names or any(each is not False for each in self.said("additionalProperties"))

    def of(self, name: str) -> "Schema":
        own = [each[name] for each in self.said("properties") if isinstance(each, dict) and name in each]
        return _gathered(own or self.said("additionalProperties"), self.root)

    def entry(self, at: int) -> "Schema":
        places = (*self.said("prefixItems"), *self.said("items"))
        own = [each[at] for each in places if isinstance(each, list) and at < len(each)]
        return _gathered(own or self.said("items"), self.root)


@lru_cache(maxsize=1024)
def read_schema(text: str | None) -> Schema:
    root = from_json(text or "{}")
    return _gathered([root], root)


def _gathered(waiting: list[Any], root: Any) -> Schema:
    parts: dict[int, dict[str, Any]] = {}
    for part in waiting:
        if isinstance(part, dict) and id(part) not in parts:
            parts[id(part)] = part
            waiting.extend(_inner(part, root))
    return Schema(tuple(parts.values()), root)


def _inner(part: dict[str, Any], root: Any) -> Iterator[Any]:
    for keyword in ("anyOf", "oneOf", "allOf"):
        yield from part[keyword] if isinstance(part.get(keyword), list) else ()
    if str(part.get("$ref")).startswith("#"):
        for step in part["$ref"].split("/")[1:]:
            root = root.get(step) if isinstance(root, dict) else None
        yield root
