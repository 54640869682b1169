"""Voice the two suites, the hearing test and the example calls into the package. Needs the extra `synth`."""

import argparse
import shutil
import sys
import tempfile
import tomllib
from functools import partial
from pathlib import Path

from otoscope.authoring.synth.build import synthesise
from otoscope.authoring.synth.dialogue import lay_out
from otoscope.authoring.synth.output_files import OutputFiles
from otoscope.authoring.synth.script import ScriptLine, read_scripts
from otoscope.authoring.synth.speech_synthesis import SpeechSynthesis
from otoscope.core.errors import OtoscopeError
from otoscope.media.encode import encode
from otoscope.models.base import ModelOptions
from otoscope.models.tts.piper import Piper
from otoscope.report.progress import Progress
from otoscope.settings.authoring import SynthSettings
from otoscope.storage.files import replacing, to_json

TOOLS = Path(__file__).resolve().parent
DATA = TOOLS.parent / "src" / "otoscope" / "data"


def build_suite(scripts: str, folder: Path) -> None:
    """`otoscope build synth tools/SCRIPTS`, without the list of its files, which the package has no use for."""
    OutputFiles(synthesise(SynthSettings(TOOLS / scripts, out=folder), Progress()).suite).path.unlink()


def build_probe(folder: Path) -> None:
    source = tomllib.loads((TOOLS / "probe.toml").read_text("utf-8"))
    words = {word: f"words/{word}.opus" for word in source["words"]}
    filler = {f"filler/{number:02d}.opus": text for number, text in enumerate(source["filler"], 1)}
    clips = {name: source["carrier"].format(word=word) for word, name in words.items()} | filler
    piper, voice = Piper("", ModelOptions()), source["voice"]
    synthesis = SpeechSynthesis(piper, {voice: piper.voice(voice)})
    for name, text in clips.items():
        clip = lay_out(synthesis.say([ScriptLine(voice, text)]))
        with replacing(folder / name) as file:
            file.write(encode(clip.samples, "opus"))
    index = {"format": 1, "words": words, "filler": [{"file": n, "text": t} for n, t in filler.items()]}
    (folder / "probe.json").write_bytes(to_json(index, indent=1))


def build_example(folder: Path) -> None:
    book, piper = read_scripts(TOOLS / "calls.toml"), Piper("", ModelOptions())
    synthesis = SpeechSynthesis(piper, {name: piper.voice(voice) for name, voice in book.voices.items()})
    for script in book.scripts:
        with replacing(folder / "calls" / f"{script.name}.opus") as file:
            file.write(encode(lay_out(synthesis.say(script.lines)).samples, "opus"))
    shutil.copy(TOOLS / "calls.csv", folder / "labels.csv")


BUILDERS = {
    "starter": partial(build_suite, "starter.toml"),
    "demo": partial(build_suite, "demo.toml"),
    "probe": build_probe,
    "example": build_example,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=BUILDERS, help="build only this part")
    part = parser.parse_args().part
    for name in [part] if part else BUILDERS:
        # The folder is replaced whole, so that the files of a removed script do not stay in the package.
        with tempfile.TemporaryDirectory() as scratch:
            built = Path(scratch, name)
            BUILDERS[name](built)
            if (DATA / name).exists():
                shutil.rmtree(DATA / name)
            shutil.copytree(built, DATA / name)
        print(f"Wrote {DATA / name}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except OtoscopeError as error:
        sys.exit(str(error))
