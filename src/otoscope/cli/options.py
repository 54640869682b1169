"""A command's arguments and options, made from the declaration of its settings."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeVar

import typer

from otoscope.settings.base import Declaration, Setting, Settings

S = TypeVar("S", bound=Settings)


def command_of(settings: type[S]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Turn a function of a `Settings` value into a command. Its further parameters are the command's own options."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        flags = [_parameter(each) for each in settings.fields.values() if each.declared.help]
        _, *own = inspect.signature(function).parameters.values()

        @wraps(function)
        def command(**typed: object) -> None:
            given = {each.name: typed[each.name] for each in flags}
            function(settings(**given), **{each.name: typed[each.name] for each in own})

        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*flags, *own)]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def _parameter(setting: Setting) -> inspect.Parameter:
    """An option that is left out is `None`, so that a TOML file or the declared default can take its place."""
    declared, parameter, typed = setting.declared, setting.parameter, setting.conversion.typed
    shown: dict[str, Any] = {"metavar": declared.metavar, "help": _help(declared), "show_default": False}
    if declared.is_argument:
        info = typer.Argument(**shown)
    else:
        flag = declared.flag or "--" + parameter.name.replace("_", "-")
        info = typer.Option("/".join(filter(None, [flag, declared.opposite])), **shown)
    if parameter.default is parameter.empty:
        return parameter.replace(annotation=Annotated[typed, info])
    return parameter.replace(annotation=Annotated[typed | None, info], default=None)


def _help(declared: Declaration) -> str:
    default = declared.default
    text = ",".join(default) if isinstance(default, tuple) else f"{default:g}" if type(default) is float else default
    return (declared.help or "").replace("{}", str(text))
