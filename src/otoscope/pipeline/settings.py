"""The settings of a run, which flags, keyword arguments and a TOML file all spell alike."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from otoscope.core.errors import InputError
from otoscope.suites.text import read_text


def _as_names(value: Any) -> Any:
    """`"a,b"`, `["a", "b"]` and `["a,b"]` are the same."""
    if not isinstance(value, str | list | tuple):
        return value
    entries = [value] if isinstance(value, str) else value
    return tuple(dict.fromkeys(name.strip() for entry in entries for name in str(entry).split(",") if name.strip()))


def _as_weights(value: Any) -> Any:
    if not isinstance(value, str | list | tuple):
        return value
    pairs = [entry.partition("=") for entry in _as_names(value)]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("write DIMENSION=WEIGHT, such as knowledge=2")
    return {name.strip(): weight for name, _, weight in pairs}


def _as_addresses(value: Any) -> Any:
    """One or several, in no user's order. A comma may be part of an address."""
    entries = [value] if isinstance(value, str) else value
    if not (isinstance(entries, list | tuple) and all(isinstance(entry, str) for entry in entries)):
        return value
    return tuple(sorted({entry.strip().rstrip("/"): entry for entry in entries if entry}.values()))


Addresses = Annotated[tuple[str, ...], BeforeValidator(_as_addresses)]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]
Weight = Annotated[float, Field(ge=0)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def of(cls, given: dict[str, Any], config: str | Path | None = None) -> Self:
        """`given` wins over the TOML file `config`, except where it is `None`."""
        stored = _read_config(Path(config)) if config else {}
        given = {name: value for name, value in given.items() if value is not None}
        try:
            return cls.model_validate(stored | given)
        except ValidationError as error:
            lines = []
            for finding in error.errors():
                name = str(finding["loc"][0])
                place = f"{config}: {name}" if name in stored and name not in given else f"--{name.replace('_', '-')}"
                if finding["type"] == "extra_forbidden":
                    near = get_close_matches(name, cls.model_fields, 1)
                    lines.append(
                        f"{place} is not a setting" + (f"; did you mean {near[0]}?" if near else "; remove it")
                    )
                elif finding["type"] == "missing":
                    lines.append(f"{place} is missing; add it")
                else:
                    lines.append(f"{place}: {finding['msg'].removeprefix('Value error, ')}")
            raise InputError("\n".join(lines)) from None


class ReportSettings(Settings):
    rules: str | None = None
    by: Names = ()
    weights: Annotated[dict[str, Weight], BeforeValidator(_as_weights)] = {}
    lang: Literal["en", "zh"] | None = None
    no_media: bool | None = None
    """Like `lang`, it stays as the run folder last had it where it is `None`."""


class RescoreSettings(ReportSettings):
    export: Names = ()


class ScoreSettings(ReportSettings):
    map: dict[str, str] | tuple[str, ...] | str = ()
    confine: bool = False
    evidence: bool = False
    judge: str | None = None
    judge_base_url: str | None = None
    bertscore: str | None = None
    concurrency: int = Field(8, ge=1, le=4096)
    retries: int = Field(8, ge=0)
    timeout: float = Field(120, gt=0)
    no_cache: bool = False


class RunSettings(ScoreSettings):
    model: str
    base_url: Addresses = ()
    executor: Literal["local", "ray"] = "local"
    ray_address: str | None = None
    replicas: int | None = Field(None, ge=1, le=4096)
    max_audio_seconds: float | None = Field(None, ge=1)
    max_clips: int | None = Field(None, ge=1)
    max_frames: int | None = Field(None, ge=1)
    inline_limit: float | None = Field(None, gt=0)
    max_tokens: int | None = Field(None, ge=1)
    temperature: float = Field(0.0, ge=0, le=2)
    prompt: Names = ()
    system: str | None = None
    language: str | None = None
    hotwords: str | None = None
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    asr_base_url: Addresses = ()
    suite: Path | None = None
    out: Path | None = None
    conditions: Names = ()
    asr: str | None = None
    text_model: str | None = None
    text_base_url: Addresses = ()
    limit: int | None = Field(None, ge=1)
    skip_faulty: bool = False
    repeats: int = Field(1, ge=1, le=1000)
    seed: int = 0
    noise: Annotated[
        tuple[Path, ...], BeforeValidator(lambda value: [value] if isinstance(value, str | Path) else value)
    ] = ()


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = {name.replace("-", "_"): value for name, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML ({error}); mend that place") from None
    for name in ("suite", "out"):
        if isinstance(values.get(name), str):
            values[name] = path.parent / values[name]
    if isinstance(noise := values.get("noise"), str | list):
        values["noise"] = [path.parent / str(each) for each in ([noise] if isinstance(noise, str) else noise)]
    if isinstance(named := _as_names(values.get("prompt")), tuple):
        values["prompt"] = [str(path.parent / name) if (path.parent / name).is_file() else name for name in named]
    return values
