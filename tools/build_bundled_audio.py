"""Voice the starter suite and the hearing test's material into the package. Needs the extra `synth`."""

import argparse
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

from otoscope.authoring.dialogue import Voice, voice_script
from otoscope.authoring.piper_voice import PiperVoice
from otoscope.authoring.script import Line, Script, read_scripts
from otoscope.authoring.voiced_suite import write_voiced_suite
from otoscope.core.errors import OtoscopeError
from otoscope.media.encode import encode
from otoscope.storage.files import replacing, to_json

TOOLS = Path(__file__).resolve().parent
DATA = TOOLS.parent / "src" / "otoscope" / "data"

VOICES = {
    "ljspeech": PiperVoice("en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "john": PiperVoice("en/en_US/john/medium/en_US-john-medium.onnx"),
    "cori": PiperVoice("en/en_GB/cori/high/en_GB-cori-high.onnx"),
}


def build_starter(voices: Mapping[str, Voice], folder: Path) -> None:
    write_voiced_suite(read_scripts(TOOLS / "starter.toml"), voices, folder)


def build_probe(voices: Mapping[str, Voice], folder: Path) -> None:
    source = tomllib.loads((TOOLS / "probe.toml").read_text("utf-8"))
    words = {word: f"words/{word}.opus" for word in source["words"]}
    filler = {f"filler/{number:02d}.opus": text for number, text in enumerate(source["filler"], 1)}
    clips = {name: source["carrier"].format(word=word) for word, name in words.items()} | filler
    for name, text in clips.items():
        clip = voice_script(Script(name=Path(name).stem, lines=(Line(source["voice"], text),)), voices)
        with replacing(folder / name) as file:
            file.write(encode(clip.samples, "opus"))
    index = {"format": 1, "words": words, "filler": [{"file": n, "text": t} for n, t in filler.items()]}
    (folder / "probe.json").write_bytes(to_json(index, indent=1))


BUILDERS = {"starter": build_starter, "probe": build_probe}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=BUILDERS, help="build only this part")
    part = parser.parse_args().part
    for name in [part] if part else BUILDERS:
        # The folder is replaced whole, so that the files of a removed script do not stay in the package.
        with tempfile.TemporaryDirectory() as scratch:
            built = Path(scratch, name)
            BUILDERS[name](VOICES, built)
            if (DATA / name).exists():
                shutil.rmtree(DATA / name)
            shutil.copytree(built, DATA / name)
        print(f"Wrote {DATA / name}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except OtoscopeError as error:
        sys.exit(str(error))
