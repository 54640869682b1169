"""Items and attempts, spelt as a suite's row spells them."""

from otoscope.conditions.catalogue import parse_condition
from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.target import text_target


def make_item(*, answer, options=(), option_kinds=(), aliases=(), decoys=(), **fields):
    return Item(target=text_target(answer, options, option_kinds, aliases=aliases, decoys=decoys), **fields)


def make_attempt(*, condition, **fields):
    return Attempt(condition=parse_condition(condition), **fields)
