"""The settings of `run` and `diagnose` as they are typed: one suite or more, and one model or more."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from otoscope.core.errors import InputError
from otoscope.settings.base import argument, like
from otoscope.settings.comparison import CompareSettings, Prices
from otoscope.settings.evaluation import DiagnoseSettings, RunSettings
from otoscope.settings.values import Conversion, Converted

if TYPE_CHECKING:
    from otoscope.core.item import Item
    from otoscope.core.request import Request
    from otoscope.core.suite import Suite

    GivenSuites = str | Path | Suite | Sequence[Item] | Sequence[str | Path | Suite] | None
    OneModel = str | Callable[[Request], object]
    GivenModels = OneModel | Sequence[OneModel | Mapping[str, Any]] | None

_SAME_FOR_ALL = (
    "suite",
    "out",
    "config",
    "where",
    "sample",
    "seed",
    "limit",
    "map",
    "encoding",
    "confine",
    "on",
    "by",
    "task",
)
_TAKEN = (
    "record",
    "comparison.json",
    "comparison.html",
    "junit.xml",
    "gate.md",
    "suites.md",
    "suites.csv",
    "metrics.json",
)
"""What Otoscope itself writes under `--out`, or looks for there."""


def _as_suites(value: Any) -> tuple[Any, ...]:
    """A list of items is one suite."""
    from otoscope.core.item import Item

    several = isinstance(value, list | tuple) and value and not any(isinstance(each, Item) for each in value)
    if several and any(isinstance(each, Mapping) for each in value):
        raise ValueError("rows must be read first; write them to a JSON Lines file, and see otoscope.load_suite")
    return tuple(value) if several else (value,)


def _suites_in(value: Any, folder: Path) -> Any:
    return [RunSettings.fields["suite"].conversion.in_config(each, folder) for each in _as_suites(value)]


def _as_models(value: Any) -> tuple[Any, ...]:
    if not (entries := tuple(value) if isinstance(value, list | tuple) else (value,)):
        raise ValueError("the list is empty; name a model")
    return entries


def _models_in(value: Any, folder: Path) -> Any:
    def table(own: Mapping[str, Any]) -> dict[str, Any]:
        named, fields = {name.replace("-", "_"): each for name, each in own.items()}, RunSettings.fields
        return {n: fields[n].conversion.in_config(each, folder) if n in fields else each for n, each in named.items()}

    entries = value if isinstance(value, list) else [value]
    return [table(each) if isinstance(each, dict) else each for each in entries]


# Each entry is checked later, as a setting of its own run.
Suites = Annotated[
    Converted["GivenSuites", tuple[Any, ...] | None], Conversion(list[str], Any, _as_suites, in_config=_suites_in)
]
Models = Annotated[
    Converted["GivenModels", tuple[Any, ...]], Conversion(list[str], Any, _as_models, in_config=_models_in)
]


class BatchSettings(RunSettings):
    """A batch is every model on every suite. A model may be a mapping: `model`, a `name`, and settings of its own."""

    suite: Suites = argument(
        "One or more suite files, folders of recordings to transcribe, or the URL of a sealed suite.", metavar="SUITE"
    )  # type: ignore[assignment]
    model: Models = like(  # type: ignore[assignment]
        RunSettings.model,
        help="The model to test: BACKEND:NAME, such as openai:gpt-audio-1.5, or a cascade, RECOGNISER+MODEL. Repeat "
        "the flag to compare models.",
    )
    _: KW_ONLY
    on: str | None = like(
        CompareSettings.on,
        help="With several models, the condition that decides which is best. [default: audio, or av for video]",
    )
    prices: Prices = CompareSettings.prices

    _of_one_run = RunSettings

    def check(self) -> None:
        self._require_typed_authors_files()
        if len(self.models) > 1:
            self._require_clear_addresses()
        elif typed := {"on", "prices"} & self.given.keys() - self.from_config:
            raise InputError(f"{'--on' if 'on' in typed else '--price'} compares models; give --model twice or more")
        if not self.is_single and any(isinstance(suite, str) for suite in self._suites):
            raise InputError("a sealed suite is scored on its server, for one model at a time; run each by itself")

    @property
    def is_single(self) -> bool:
        return len(self.models) == len(self._suites) == 1

    @property
    def first(self) -> RunSettings:
        """The first model on the first suite, with `out` as it was given."""
        return next(iter(self.models.values()))

    @cached_property
    def models(self) -> dict[str, RunSettings]:
        """Each one's settings, on the first suite, by the name of its folder."""
        runs = [self._run_of(own, number) for number, own in enumerate(self._entries, 1)]
        given = [own.get("name") for own in self._entries]
        if len(runs) == 1:
            return {"": runs[0]}
        for at, run in enumerate(runs):
            if not given[at] and any(run.given == other.given for other in runs[:at]):
                raise InputError(f"--model {run.model} is given twice with the same settings; see --repeats")
        names = [str(own or _short_name(run.model)) for own, run in zip(given, runs, strict=True)]
        whole = [_safe(run.model.partition("#")[0]) for run in runs]
        for longer in (whole, [f"{name}-{number}" for number, name in enumerate(whole, 1)]):
            names = [longer[at] if not given[at] and _repeated(name, names) else name for at, name in enumerate(names)]
        _require_folder_names(names, "model", "give it another `name` in its [[model]] table")
        return dict(zip(names, runs, strict=True))

    @cached_property
    def suites(self) -> dict[str, Any]:
        """By the name of its folder, which is empty for the only one."""
        if len(self._suites) == 1:
            return {"": self._suites[0]}
        paths = [each if isinstance(each, Path) else each.path for each in self._suites]
        # A workbook's sheet follows its name.
        stems = ["-".join([path.stem, *path.suffix.split("#")[1:]]) for path in paths]
        names = [
            f"{path.absolute().parent.name}-{stem}" if _repeated(stem, stems) else stem
            for path, stem in zip(paths, stems, strict=True)
        ]
        _require_folder_names(names, "suite", "name each file once, or rename it")
        return dict(zip(names, self._suites, strict=True))

    @cached_property
    def _suites(self) -> list[Any]:
        return [self.first.suite, *(self.first.changed(suite=each).suite for each in (self.suite or ())[1:])]

    @cached_property
    def _entries(self) -> list[dict[str, Any]]:
        """Flags win over a file's tables, but a model that a flag names keeps its table, and so its endpoint."""
        stored = self.stored.get("model", [])
        typed = self.given.keys() - self.from_config - {"model"}

        def from_file(table: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in table.items() if name not in typed}

        def entries(given: Any) -> list[dict[str, Any]]:
            if isinstance(given, Mapping):
                return [from_file(given) if "model" in self.from_config else dict(given)]
            tables = [] if "model" in self.from_config else [each for each in stored if isinstance(each, dict)]
            named = [from_file(each) for each in tables if given in (each.get("name"), each.get("model"))]
            return named or [{"model": given}]

        return [entry for given in self.model for entry in entries(given)]

    def _run_of(self, entry: Mapping[str, Any], number: int) -> RunSettings:
        from otoscope.settings.validation import BadSettings

        place = f"{self.config}: model {number}" if "model" in self.from_config else f"model {number}"
        if shared := [name for name in entry if name in _SAME_FOR_ALL or name in ("price", "prices")]:
            raise InputError(f"{place}: {shared[0]} is set once for all models; move it above the first [[model]]")
        common = {name: value for name, value in self.given.items() if name in RunSettings.fields}
        common |= {"config": None, "model": None, "suite": (self.suite or [None])[0]}
        try:
            return self._of_one_run(**common | {name: value for name, value in entry.items() if name != "name"})
        except BadSettings as error:
            if entry.keys() == {"model"}:
                raise
            raise InputError(f"{place}: {error.for_python}") from None

    def _require_typed_authors_files(self) -> None:
        """Code in that folder may be run, so a file that came with a download must not name it."""
        tables = [self.stored, *(each for each in self.stored.get("model", []) if isinstance(each, dict))]
        typed = self.given.keys() - self.from_config
        if "authors_files" not in typed and any("authors_files" in each for each in tables):
            raise InputError(
                f"{self.config}: authors-files may be run as code, so it is not read from a file; "
                "if you trust that folder, give it as --authors-files"
            )

    def _require_clear_addresses(self) -> None:
        """Or one model's replies could be counted as another's, and a key go to a server of another provider."""
        from otoscope.models.registry import NameKind, back_end_of, split_cascade

        sharing = [run for run, own in zip(self.models.values(), self._entries, strict=True) if "base_url" not in own]
        back_ends = [back_end_of(split_cascade(run.model)[1]) for run in sharing]
        served = [each for each in back_ends if each.name_kind is not NameKind.CHECKPOINT]
        remedy = "give each model its own base-url in a [[model]] table of --config FILE"
        addresses = self.given.get("base_url", ())
        if len(addresses) > 1 and len(served) > 1:
            raise InputError(f"several --base-url are replicas of one model, and are not paired with models; {remedy}")
        if addresses and len({each.protocol for each in served if each.name_kind is NameKind.SERVED_MODEL}) > 1:
            raise InputError(f"--base-url would be the address of models that speak different protocols; {remedy}")


class DiagnoseBatchSettings(BatchSettings):
    suite: Suites = like(BatchSettings.suite, help="One or more suite files.")
    task: Literal["transcribe"] | None = like(BatchSettings.task, help="Only otoscope run takes this.")

    _of_one_run = DiagnoseSettings


def _short_name(model: str) -> str:
    """
    >>> _short_name("whisper:openai/whisper-tiny+hf:google/flan-t5-small")
    'whisper-tiny+flan-t5-small'
    """
    from otoscope.models.registry import split_cascade

    # A callable's name ends in a digest. Without it, a changed callable meets its old folder, and is refused there.
    stages = [each.partition("#")[0].partition(":")[2] or each for each in split_cascade(model) if each]
    return "+".join(_safe(re.split(r"[/\\]", each.rstrip("/\\"))[-1].removeprefix("__main__:")) for each in stages)


def _safe(text: str) -> str:
    return re.sub(r"[^\w.+@]+", "-", text).strip("-.")[-100:] or "model"


def _repeated(name: str, names: Sequence[str]) -> bool:
    """Some file systems take `A` and `a` for one folder."""
    return sum(name.casefold() == each.casefold() for each in names) > 1


def _require_folder_names(names: Sequence[str], kind: str, remedy: str) -> None:
    for name in names:
        if _repeated(name, names):
            raise InputError(f"two {kind}s would share the folder '{name}'; {remedy}")
        if name.casefold() in _TAKEN or re.search(r"[/\\\x00]|^\.*$", name):
            raise InputError(f"a {kind}'s folder under --out cannot be named '{name}'; {remedy}")
