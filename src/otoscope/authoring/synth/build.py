"""From a file of scripts, or the built-in templates, to a voiced suite."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from otoscope.authoring.synth.output_files import Ledger
from otoscope.authoring.synth.script import ScriptBook, read_scripts
from otoscope.authoring.synth.speech_synthesis import SpeechSynthesis
from otoscope.authoring.synth.variants import MOST_PAIRS, VARIANTS, duos, template_book
from otoscope.authoring.synth.voiced_suite import Codec, Voiced, voice_take
from otoscope.authoring.synth.voices import script_voices, template_voices
from otoscope.core.errors import CallFailed, InputError, RunStopped
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_synthesiser
from otoscope.models.tts.base import Synthesiser, Voice
from otoscope.pipeline.settings import Names, Settings
from otoscope.report.progress import Progress
from otoscope.storage.files import to_json


class SynthSettings(Settings):
    tts: str = "piper"
    voice: Names = ()
    variants: Names = ()
    pairs: int = Field(3, ge=1, le=MOST_PAIRS)
    language: Literal["en", "zh"] = "en"
    seed: int = Field(0, ge=0)
    codec: Codec = "opus"
    base_url: str | None = None
    concurrency: int = Field(8, ge=1, le=4096)
    retries: int = Field(8, ge=0)
    timeout: float = Field(120, gt=0)


@dataclass(frozen=True)
class Built:
    suite: Path
    items: int
    pairs: int
    recordings: int
    seconds: float


def synthesise(scripts: Path | None, out: Path, *, progress: bool = True, **settings: Any) -> Built:
    """`out` is the suite, whose recordings go beside it, or a folder for both. `settings` are the verb's flags."""
    chosen, shown = SynthSettings.of(settings), Progress(shown=progress)
    synthesiser = open_synthesiser(chosen.tts, ModelOptions(base_url=chosen.base_url, timeout=chosen.timeout))
    book, voices = _own(scripts, synthesiser, chosen) if scripts else _templates(synthesiser, chosen, shown)
    if out.suffix != ".jsonl" and out.is_file():
        raise InputError(f"--out {out} is a file; name a folder or a .jsonl suite")
    ledger = Ledger(out if out.suffix == ".jsonl" else out / "suite.jsonl")
    ledger.require_free(
        f"{script.name}.{ending}" for script in book.scripts for ending in (chosen.codec, "seglst.json")
    )
    revisions = {name: synthesiser.revision(voice.name) for name, voice in voices.items()}

    synthesis = SpeechSynthesis(synthesiser, voices, concurrency=chosen.concurrency, retries=chosen.retries)
    tags = {"source": "synthetic", **book.tags, "made_by": f"{'script' if scripts else 'templates'} + {chosen.tts}"}
    voiced: list[Voiced] = []
    for take in shown.track("Voicing", book.takes):
        place = f"{scripts or 'templates'}, {take[0].pair or take[0].name}"
        try:
            voiced += voice_take(take, synthesis, tags, seed=chosen.seed, codec=chosen.codec)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        except (CallFailed, RunStopped) as error:
            raise RunStopped(f"{place}: {error}. No suite was written; voiced lines are kept for a resume") from None
    shown.say(f"Lines: {synthesis.voiced} voiced now, {len(synthesis.used) - synthesis.voiced} cached")

    rows = [row for each in voiced for row in each.rows]
    cast = {name: {"voice": v.name, "locale": v.locale, "revision": revisions[name]} for name, v in voices.items()}
    recipe = {"synthesiser": synthesiser.identity(), "voices": cast, "seed": chosen.seed}
    files = {name: content for each in voiced for name, content in each.files.items()}
    if unused := ledger.write(files, b"".join(map(to_json, rows)), recipe):
        shown.say(f"{len(unused)} files of an earlier build, such as {unused[0]}, are no longer used and were left")
    pairs = len({row["pair"] for row in rows if "pair" in row})
    return Built(ledger.suite, len(rows), pairs, len(voiced), sum(each.seconds for each in voiced))


def _own(path: Path, synthesiser: Synthesiser, chosen: SynthSettings) -> tuple[ScriptBook, dict[str, Voice]]:
    if unused := chosen.model_fields_set & {"variants", "pairs", "language"}:
        raise InputError(f"--{min(unused)} is for the built-in templates; leave it out, or leave out {path}")
    book = read_scripts(path)
    if mute := [script.name for script in book.scripts if not script.questions]:
        raise InputError(f"{path}, script {mute[0]}: has no questions; add a [[scripts.questions]] table")
    return book, script_voices(synthesiser, book, chosen.voice, path)


def _templates(synthesiser: Synthesiser, chosen: SynthSettings, shown: Progress) -> tuple[ScriptBook, dict[str, Voice]]:
    variants = list(dict.fromkeys(name.replace("-", "_") for name in chosen.variants or VARIANTS))
    if unknown := [name for name in variants if name not in VARIANTS]:
        raise InputError(f"--variants {unknown[0]}: choose among {', '.join(VARIANTS)}")
    voices = template_voices(synthesiser, chosen.voice, chosen.language)
    if "mixed_accents" in variants and not duos(voices, "mixed_accents"):
        lack = "mixed_accents needs voices of two known accents; state each as in --voice NAME@en-GB"
        if chosen.variants:
            raise InputError(lack)
        shown.say(f"warning: a variant is left out: {lack}")
        variants.remove("mixed_accents")
    return template_book(voices, variants, pairs=chosen.pairs, language=chosen.language, seed=chosen.seed), voices
