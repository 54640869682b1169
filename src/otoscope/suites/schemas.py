"""Checking tools, and expected calls and forms, against their JSON Schemas."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.request import Tool
from otoscope.core.suite import Suite
from otoscope.core.target import Calls, Form
from otoscope.scoring.structured.matching import right_values
from otoscope.scoring.structured.schema import read_schema
from otoscope.storage.files import from_json

_Remark = tuple[str, bool]
"""A message, and whether it is only a warning."""


def schema_problems(suite: Suite) -> Iterator[Problem]:
    """A fault of tools that many rows share is given at the first."""
    seen: set[tuple[Tool, ...]] = set()
    for item in suite:
        remarks = [] if item.tools in seen else [(fault, False) for fault in _tool_faults(item.tools)]
        seen.add(item.tools)
        # A benchmark's answer is scored as it was published, faults included.
        remarks += [(message, warning or bool(item.published)) for message, warning in _target_remarks(item)]
        for message, warning in dict.fromkeys(remarks):
            yield Problem(suite.place(item), f"item '{item.id}': {message}", warning)


def _tool_faults(tools: tuple[Tool, ...]) -> Iterator[str]:
    for name, count in Counter(tool.name for tool in tools).items():
        if count > 1:
            yield f"{count} tools are named {name}; give each its own name"
    for tool in tools:
        if fault := _invalidity(tool.parameters):
            yield f"the parameters of the tool {tool.name} are {fault}"


def _target_remarks(item: Item) -> Iterator[_Remark]:
    target, tools = item.target, {tool.name: tool.parameters for tool in item.tools}
    if isinstance(target, Form) and target.schema:
        if fault := _invalidity(target.schema):
            yield f"schema is {fault}", False
        else:
            yield from _rejections("the expected form", target.answer, target.schema, in_call=False)
    for call in target.calls if isinstance(target, Calls) and tools else ():
        if call.name not in tools:
            yield f"expects a call of {call.name}, which is not offered; name one of {', '.join(tools)[:200]}", False
        elif not _invalidity(tools[call.name]):
            yield from _rejections(f"the expected call of {call.name}", call.arguments, tools[call.name], in_call=True)


@lru_cache(maxsize=1024)
def _invalidity(text: str) -> str | None:
    from jsonschema import SchemaError

    validator, types = _validator(text), read_schema(text).listed("type")
    try:
        validator.check_schema(validator.schema)
    except SchemaError as error:
        return f"no valid JSON Schema{_at(error)}: {error.message[:200]}; fix that place"
    if types and "object" not in types:
        return 'no schema of an object; write "type": "object", with the names under "properties"'
    if remote := re.search(r'"\$(?:dynamicR|r)ef": "([^#"][^"]*)', text):
        return f"not whole: {remote[1][:200]} is referred to, and is never fetched; copy it under $defs"
    return None


@lru_cache(maxsize=1024)
def _validator(text: str) -> Any:
    from jsonschema import validators
    from referencing import Registry

    schema = from_json(text)
    # Draft 7 is what tools are mostly written in, but only 2020-12 has the prefixItems that Pydantic writes.
    usual = validators.Draft202012Validator if '"prefixItems"' in text else validators.Draft7Validator
    kind = validators.validator_for(schema, usual) if isinstance(schema.get("$schema"), str) else usual
    # The default registry would fetch a $ref.
    return kind(schema, registry=Registry())


def _rejections(what: str, expected: str, text: str, *, in_call: bool) -> Iterator[_Remark]:
    """The first accepted values must fit. Another may only be a further spelling, so it gets a warning."""
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    values, schema = from_json(expected), read_schema(text)
    for name in values:
        if not schema.allows(name) and (in_call or schema.names):
            yield f"{what} has '{name}', which its schema does not; correct the name, or add it to the schema", False
            return
    for at, reading in enumerate(right_values(values, schema, in_call=in_call)):
        try:
            error = best_match(_validator(text).iter_errors(reading))
        except (Unresolvable, RecursionError, re.error) as failure:
            yield f"the schema of {what} cannot be followed ({str(failure)[:100]}); fix its $ref or pattern", False
            return
        if error:
            yield f"{what} does not fit its schema{_at(error)}: {error.message[:200]}; fix one of them", at > 0
            return


def _at(error: Any) -> str:
    return f" at {'.'.join(map(str, error.absolute_path))}" if error.absolute_path else ""
