"""The settings of `compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any, Literal

from otoscope.core.errors import InputError
from otoscope.settings.base import Settings, argument, like, option, required, switch
from otoscope.settings.values import Conversion, Converted, Names, NamesOrFiles, OptionalPath, Paths


def _as_prices(value: Any) -> Any:
    entries = [value] if isinstance(value, str) else value
    return dict(map(_price, entries)) if isinstance(entries, list | tuple) else value


def _price(typed: object) -> tuple[str, dict[str, float]]:
    run, _, amounts = str(typed).rpartition("=")
    try:
        return run, {kind.strip(): float(amount) for kind, amount in (each.split(":") for each in amounts.split(","))}
    except ValueError:
        raise InputError(f"--price {typed}: write RUN=KIND:AMOUNT,..., such as gpt=input:2.5,output:10") from None


Prices = Annotated[
    Converted[Mapping[str, Mapping[str, float]] | Sequence[str] | None, Mapping[str, Mapping[str, float]]],
    Conversion(list[str], Mapping[str, Mapping[str, float]], _as_prices),
]


class CompareSettings(Settings):
    folders: Paths = required(argument("Two or more run folders, the oldest first.", metavar="DIR DIR..."))
    _: KW_ONLY
    on: str | None = option(
        "CONDITION", "The condition that decides which run is best. [default: audio, or av for video]"
    )
    fail_on_regression: bool = switch(
        "Act as a gate for CI. The exit status is 1 for a regression, 2 if a run lacks the baseline's items or "
        "condition, 3 if a run is incomplete, and 4 if the data is not enough to decide."
    )
    against: Literal["first", "previous", "best"] = option(
        "first|previous|best",
        "Which run is the baseline. With first, every later run is tested against it. With previous or best, only the "
        "last run is tested. [default: {}]",
        default="first",
    )
    margin: float | None = option(
        "POINTS",
        "Pass the gate only if the data shows that accuracy dropped by at most this many percentage points.",
        ge=0,
        le=100,
    )
    by: Names = option("TAG", "Add a table of the runs by this tag. The gate tests each of its values.", default=())
    published: NamesOrFiles = option(
        "FILE", "Show published figures next to the runs. Give a table file, or msu-bench or evaomni.", default=()
    )
    prices: Prices = like(
        option(
            "RUN=KIND:N,...",
            "A run's prices, for comparing costs, as in gpt=input:2.5,output:10. KIND is input, output or audio (per "
            "million tokens), or minute (per minute of audio).",
        ),
        default={},
        flag="--price",
    )
    out: OptionalPath = option(
        "DIR", "Write comparison.json and comparison.html to this folder. A gate also writes JUnit XML and Markdown."
    )
    export: Names = option(
        "md,csv,tex,svg", "Also export the tables and charts in these formats. Needs --out.", default=()
    )
    lang: Literal["en", "zh"] | None = option(
        "en|zh", "The language of comparison.html and the exports. [default: the language of the runs' reports]"
    )
    no_media: bool = switch(
        "Leave questions, replies and recordings out of the comparison. This is always on if any run used --no-media."
    )

    def check(self) -> None:
        if len(self.folders) < 2:
            raise InputError("a comparison needs two run folders or more; name the baseline first")
        if self.export and self.out is None:
            raise InputError("--export needs a folder to write to; add --out")

    @property
    def gated(self) -> bool:
        """Whether the user asked what the gate finds, and not which model to take."""
        return self.fail_on_regression or bool(self.given.keys() & {"against", "margin"})
