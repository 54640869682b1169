"""From a file of scripts, or the built-in templates, to a voiced suite."""

from dataclasses import dataclass
from pathlib import Path

from otoscope.authoring.synth.output_files import OutputFiles
from otoscope.authoring.synth.script import ScriptBook, read_scripts
from otoscope.authoring.synth.speech_synthesis import SpeechSynthesis
from otoscope.authoring.synth.tone import why_no_tone, with_tone_marked
from otoscope.authoring.synth.variants import VARIANTS, duos, template_book
from otoscope.authoring.synth.voiced_suite import Voiced, voice_take
from otoscope.authoring.synth.voices import script_voices, template_voices, unproven_in_chinese
from otoscope.core.errors import CallFailed, InputError, RunStopped
from otoscope.models.base import ModelOptions
from otoscope.models.registry import open_synthesiser
from otoscope.models.tts.base import Synthesiser, Voice
from otoscope.report.progress import Progress
from otoscope.settings.authoring import SynthSettings
from otoscope.storage.files import to_json


@dataclass(frozen=True)
class SynthReport:
    suite: Path
    items: int
    pairs: int
    recordings: int
    seconds: float


def synthesise(settings: SynthSettings, progress: Progress) -> SynthReport:
    """`out` is the suite, whose recordings go beside it, or a folder for both."""
    scripts, out = settings.scripts, settings.out
    synthesiser = open_synthesiser(settings.tts, ModelOptions(base_url=settings.base_url, timeout=settings.timeout))
    book, voices = _own(scripts, synthesiser, settings) if scripts else _templates(synthesiser, settings, progress)
    if unproven := unproven_in_chinese(synthesiser, book, voices):
        progress.say(
            f"warning: nothing says that {' and '.join(unproven)} can speak Mandarin, and a voice that cannot makes "
            f"gibberish. Listen to a recording, then state the language, as in {unproven[0]}@zh"
        )
    if out.suffix != ".jsonl" and out.is_file():
        raise InputError(f"--out {out} is a file; name a folder or a .jsonl suite")
    output = OutputFiles(out if out.suffix == ".jsonl" else out / "suite.jsonl")
    output.require_free(
        f"{script.name}.{ending}" for script in book.scripts for ending in (settings.codec, "seglst.json")
    )
    revisions = {name: synthesiser.revision(voice.name) for name, voice in voices.items()}

    synthesis = SpeechSynthesis(synthesiser, voices, concurrency=settings.concurrency, retries=settings.retries)
    tags = {"source": "synthetic", **book.tags, "made_by": f"{'script' if scripts else 'templates'} + {settings.tts}"}
    voiced: list[Voiced] = []
    for take in progress.track("Voicing", book.takes):
        place = f"{scripts or 'templates'}, {take[0].pair or take[0].name}"
        try:
            voiced += voice_take(take, synthesis, tags, seed=settings.seed, codec=settings.codec)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        except (CallFailed, RunStopped) as error:
            raise RunStopped(f"{place}: {error}. No suite was written; voiced lines are kept for a resume") from None
    progress.say(f"Lines: {synthesis.voiced} voiced now, {len(synthesis.used) - synthesis.voiced} cached")

    rows = [row for each in voiced for row in each.rows]
    described = {name: {"voice": v.name, "locale": v.locale, "revision": revisions[name]} for name, v in voices.items()}
    recipe = {"synthesiser": synthesiser.identity(), "voices": described, "seed": settings.seed}
    files = {name: content for each in voiced for name, content in each.files.items()}
    if unused := output.write(files, b"".join(map(to_json, rows)), recipe):
        progress.say(f"{len(unused)} files of an earlier build, such as {unused[0]}, are no longer used and were left")
    pairs = len({row["pair"] for row in rows if "pair" in row})
    return SynthReport(output.suite, len(rows), pairs, len(voiced), sum(each.seconds for each in voiced))


def _own(path: Path, synthesiser: Synthesiser, settings: SynthSettings) -> tuple[ScriptBook, dict[str, Voice]]:
    if unused := settings.given.keys() & {"variants", "pairs", "language"}:
        raise InputError(f"--{min(unused)} is for the built-in templates; leave it out, or leave out {path}")
    book = read_scripts(path)
    if mute := [script.name for script in book.scripts if not script.questions]:
        raise InputError(f"{path}, script {mute[0]}: has no questions; add a [[scripts.questions]] table")
    book = with_tone_marked(book, why_no_tone(synthesiser, settings), path)
    return book, script_voices(synthesiser, book, settings.voice, path)


def _templates(
    synthesiser: Synthesiser, settings: SynthSettings, progress: Progress
) -> tuple[ScriptBook, dict[str, Voice]]:
    variants = list(dict.fromkeys(name.replace("-", "_") for name in settings.variants or VARIANTS))
    if unknown := [name for name in variants if name not in VARIANTS]:
        raise InputError(f"--variants {unknown[0]}: choose among {', '.join(VARIANTS)}")
    voices = template_voices(synthesiser, settings.voice, settings.language)
    why_not = why_no_tone(synthesiser, settings)
    toneless = [name for name in variants if why_not and VARIANTS[name].needs_tone]
    lacks = {name: f"{name} needs tone of voice, but {why_not}" for name in toneless}
    if "mixed_accents" in variants and not duos(voices, "mixed_accents"):
        lacks["mixed_accents"] = "mixed_accents needs voices of two known accents; state each as in --voice NAME@en-GB"
    for name, lack in lacks.items():
        if settings.variants:
            raise InputError(lack)
        progress.say(f"warning: a variant is left out: {lack}")
        variants.remove(name)
    return template_book(voices, variants, pairs=settings.pairs, language=settings.language, seed=settings.seed), voices
