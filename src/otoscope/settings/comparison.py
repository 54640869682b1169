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
    folders: Paths = required(argument("Run folders, the oldest first.", metavar="DIR DIR..."))
    _: KW_ONLY
    on: str | None = option("CONDITION", "The condition that decides. [default: audio, or av for video]")
    fail_on_regression: bool = switch(
        "Be a gate: exit with 1 if something fell, 3 if a run is incomplete, 2 if it does not cover the baseline, "
        "4 if the data cannot tell."
    )
    against: Literal["first", "previous", "best"] = option(
        "first|previous|best",
        "The baseline. Every later run is tested against the first, or the last run against the previous or the best "
        "one. [default: {}]",
        default="first",
    )
    margin: float | None = option(
        "POINTS", "Pass only a run that is shown to be at most this many percentage points worse.", ge=0, le=100
    )
    by: Names = option("TAG", "Add a table of the runs by this tag. The gate tests each of its values.", default=())
    published: NamesOrFiles = option(
        "FILE", "A table of published figures to show beside the runs'; or msu-bench or evaomni.", default=()
    )
    prices: Prices = like(
        option("RUN=KIND:N,...", "For a million input, output or audio tokens, or a minute: gpt=input:2.5,output:10"),
        default={},
        flag="--price",
    )
    out: OptionalPath = option("DIR", "Also write JSON and a page there; for a gate, JUnit XML and Markdown too.")
    export: Names = option("md,csv,tex,svg", "With --out, also the tables and charts in these formats.", default=())
    lang: Literal["en", "zh"] | None = option(
        "en|zh", "The language of comparison.html and the exports. [default: that of the runs' reports]"
    )
    no_media: bool = switch("Show no question, reply or recording. It holds anyway if a run has it.")

    def check(self) -> None:
        if len(self.folders) < 2:
            raise InputError("a comparison needs two run folders or more; name the baseline first")
        if self.export and self.out is None:
            raise InputError("--export needs a folder to write to; add --out")

    @property
    def gated(self) -> bool:
        """Whether the user asked what the gate finds, and not which model to take."""
        return self.fail_on_regression or bool(self.given.keys() & {"against", "margin"})
