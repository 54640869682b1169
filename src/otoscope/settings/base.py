"""How a verb declares its settings: a class with an annotated field for each, in the order of its help page."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, MISSING, FrozenInstanceError, dataclass, field, replace
from functools import wraps
from typing import Any, ClassVar, ParamSpec, Self, TypeVar, cast, dataclass_transform

from otoscope.core.errors import InputError
from otoscope.settings.values import Conversion, conversion_of, given_type

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
S = TypeVar("S", bound="Settings")

NEEDED: Any = MISSING
"""The default of a setting that has none."""


@dataclass(frozen=True)
class Declaration:
    metavar: str | None
    help: str | None
    """`None` keeps the setting off the command line and out of TOML files."""
    default: Any = None
    limits: Mapping[str, Any] = field(default_factory=dict)
    is_argument: bool = False
    opposite: str | None = None
    flag: str | None = None
    """Where it is not the name with hyphens."""


def option(metavar: str, help: str, *, default: object = None, **limits: float | str) -> Any:
    """A flag with a value. In `help`, `{}` stands for the default.

    `limits` are those of pydantic's `Field`: `ge`, `gt`, `le` and `pattern`. A mapping's apply to its values.
    """
    return Declaration(metavar, help, default, limits)


def switch(help: str, *, opposite: str | None = None) -> Any:
    """A flag without a value. With an `opposite` flag, it is `None` where neither is given."""
    return Declaration(None, help, None if opposite else False, opposite=opposite)


def argument(help: str, *, metavar: str | None = None) -> Any:
    """A value that the command line takes by its position."""
    return Declaration(metavar, help, is_argument=True)


def required(declared: Any) -> Any:
    return replace(declared, default=NEEDED)


def like(declared: Any, **changes: object) -> Any:
    """Another verb's setting, with its own `help` or `default`. Its type may differ too."""
    return replace(declared, **changes)


def python_only(declared: T) -> T:
    """A keyword argument that is no flag. `declared` is its default, or another verb's setting."""
    own = declared if isinstance(declared, Declaration) else Declaration(None, None, declared)
    return cast(T, replace(own, help=None))


@dataclass(frozen=True)
class Setting:
    """A field of a `Settings` class."""

    declared: Declaration
    conversion: Conversion
    parameter: inspect.Parameter
    """As Python callers see it."""


@dataclass_transform(frozen_default=True, field_specifiers=(required,))
class Settings:
    """Checked and converted when it is made. Bad values raise `InputError`, and `None` stands for a value left out.

    Fields before `_: KW_ONLY` can be given by position. On the class, a field is its declaration, which another
    verb takes over by naming it: `retries: int = RunSettings.retries`.
    """

    fields: ClassVar[Mapping[str, Setting]] = {}
    reads_config: ClassVar[bool] = False
    """Whether the TOML file in the field `config` supplies what is left out."""

    def __init_subclass__(cls) -> None:
        fields = dict(cls.fields)
        kind: Any = inspect.Parameter.POSITIONAL_OR_KEYWORD
        for name, annotation in inspect.get_annotations(cls).items():
            if annotation is KW_ONLY:
                kind = inspect.Parameter.KEYWORD_ONLY
                continue
            declared = getattr(cls, name)
            default = declared.default
            if default is NEEDED:
                default = None if cls.reads_config else inspect.Parameter.empty
            own_kind = fields[name].parameter.kind if name in fields else kind
            parameter = inspect.Parameter(name, own_kind, default=default, annotation=given_type(annotation))
            fields[name] = Setting(declared, conversion_of(annotation), parameter)
        cls.fields = fields

    def __init__(self, *by_position: object, **by_name: object) -> None:
        from otoscope.settings.validation import validate

        leading = [
            each.parameter for each in self.fields.values() if each.parameter.kind != each.parameter.KEYWORD_ONLY
        ]
        also_named = {each.name: by_name[each.name] for each in leading if each.name in by_name}
        given = by_name | inspect.Signature(leading).bind_partial(*by_position, **also_named).arguments
        given = {name: value for name, value in given.items() if value is not None}
        values, stored = validate(type(self), given)
        vars(self).update(values, _given=frozenset(given), _stored=stored)
        self.check()

    def check(self) -> None:
        """Raise `InputError` for values that do not go together."""

    @property
    def given(self) -> dict[str, Any]:
        """The values that were not left to their defaults."""
        chosen = vars(self)["_given"] | self.from_config
        return {name: getattr(self, name) for name in self.fields if name in chosen}

    @property
    def stored(self) -> Mapping[str, Any]:
        """The TOML file's values, unchecked, and with those that a flag overrides."""
        return dict(vars(self)["_stored"])

    @property
    def from_config(self) -> set[str]:
        """The names of the values that are the TOML file's."""
        return set(self.stored) - set(vars(self)["_given"])

    def changed(self, **changes: object) -> Self:
        return type(self)(**self.given | changes)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to '{name}'; use changed()")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.given.items())})"


def takes(settings: Callable[P, S]) -> Callable[[Callable[[S], R]], Callable[P, R]]:
    """Turn a function of a `Settings` value into one of its fields, for callers, `help()` and type checkers."""

    def decorate(function: Callable[[S], R]) -> Callable[P, R]:
        @wraps(function, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
        def call(*by_position: P.args, **by_name: P.kwargs) -> R:
            from otoscope.settings.validation import BadSettings

            try:
                checked = settings(*by_position, **by_name)
            except BadSettings as error:
                raise InputError(error.for_python) from None
            return function(checked)

        fields = cast(type[Settings], settings).fields.values()
        parameters = sorted((each.parameter for each in fields), key=lambda parameter: parameter.kind)
        vars(call)["__signature__"] = inspect.signature(function).replace(parameters=parameters)
        return call

    return decorate
