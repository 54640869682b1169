"""A user's working folder, in which tests write suites and run the command."""

import io
import json
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

from typer.main import get_command

from otoscope.cli import main
from support.sound import pitch, tone, write_wav

_built_once = cache(get_command)
"""Building the commands would take a tenth of most tests."""


def with_defaults(more, **defaults):
    """The arguments `more`, after each default flag that they do not give themselves."""
    flags = {f"--{name.replace('_', '-')}": value for name, value in defaults.items()}
    return [*(word for flag, value in flags.items() if flag not in more for word in (flag, value)), *more]


@dataclass
class Finished:
    status: int
    out: str
    err: str


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, rows):
        path = self.folder / name
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        return path

    def tone_rows(self, count, seconds=1.0):
        """Items that ask for a recording's pitch, which its transcript also states."""
        rows = []
        for number in range(count):
            hertz = 200 + 10 * number
            write_wav(self.folder / f"clip{number}.wav", tone(hertz, seconds))
            rows.append(
                {
                    "id": f"q{number}",
                    "audio": f"clip{number}.wav",
                    "question": "Which pitch?",
                    "answer": str(hertz),
                    "transcript": f"the pitch is {hertz}",
                }
            )
        return rows

    def tones(self, count, seconds=1.0):
        return self.write("suite.jsonl", self.tone_rows(count, seconds))

    def otoscope(self, *arguments):
        """Run the command in this process."""
        out, err = io.StringIO(), io.StringIO()
        handler = signal.getsignal(signal.SIGTERM)
        with (
            patch.object(sys, "argv", ["otoscope", *map(str, arguments)]),
            patch("typer.main.get_command", _built_once),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as exit:
                status = exit.code or 0
            finally:
                signal.signal(signal.SIGTERM, handler)
        return Finished(status, out.getvalue(), err.getvalue())

    def run_arguments(self, server, *more, model="openai:stand-in", conditions="audio", out="out"):
        named = ["--model", model, "--base-url", server.url, "--conditions", conditions, "--out", out]
        return ["run", "suite.jsonl", *named, *more]

    def run(self, server, *more, **named):
        return self.otoscope(*self.run_arguments(server, *more, **named))

    def start(self, *arguments, first="pass", **options):
        """Run the command as a process of its own, after the statement `first`.

        `preexec_fn` would fork this process, which deadlocks once a model's threads are running in it.
        """
        # A shell's background job ignores Ctrl-C, and so would its children.
        hear_ctrl_c = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
        main = "import runpy; runpy.run_module('otoscope', run_name='__main__', alter_sys=True)"
        command = [sys.executable, "-c", f"{hear_ctrl_c}; {first}; {main}", *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    def summary(self, out="out"):
        return json.loads((self.folder / out / "summary.json").read_bytes())

    def rows(self, out="out", name="results.jsonl"):
        return [json.loads(line) for line in (self.folder / out / name).read_bytes().splitlines()]

    def results(self, out="out"):
        return {(row["id"], row["condition"]): row for row in self.rows(out)}


def hears_pitch(call):
    """A stand-in model that is right about `tone_rows` from the sound and from the transcript."""
    if call.audio:
        return str(pitch(call.audio[0]))
    words = call.text.split()
    return words[words.index("is") + 1] if "is" in words else "I do not know"
