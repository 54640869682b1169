"""How every verb reads its command line."""

from collections import Counter
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperOption

from otoscope.core.errors import InputError
from otoscope.storage.files import user_path


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Of a flag that is given twice, the parser would keep the last value and say nothing.
        _, _, typed = self.make_parser(ctx).parse_args(args=list(args))
        for flag, times in Counter(typed).items():
            if times > 1 and isinstance(flag, TyperOption) and _holds_one_value(flag):
                names = " or ".join([*flag.opts, *flag.secondary_opts])
                raise InputError(f"{names} is given {times} times, and takes one value; give it once")
        rest = super().parse_args(ctx, args)
        ctx.params = {name: _at_home(value) for name, value in ctx.params.items()}
        return rest


def _holds_one_value(flag: TyperOption) -> bool:
    """A switch without an opposite means the same however often it is given."""
    return not flag.multiple and (not flag.is_flag or bool(flag.secondary_opts))


def _at_home(value: object) -> object:
    """A shell leaves the `~` of `--out=~/runs` as it is."""
    if isinstance(value, list | tuple):
        return type(value)(map(_at_home, value))
    return user_path(value) if isinstance(value, Path) else value
