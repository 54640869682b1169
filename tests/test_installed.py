"""The main job, through the command that pip installs."""

import shutil
import subprocess
import sysconfig

from support.films import write_film
from support.sound import tone, write_encoded

MODEL = """
import numpy as np
import otoscope

def answer(request):
    if request.video:
        return str([picture.max() > 200 for picture in otoscope.read_pictures(request.video)].index(True))
    samples = otoscope.read_samples(request.audio[0])
    return str(round(np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples), -1))

answer.accepts = otoscope.Capabilities(frozenset(["text", "audio", "video"]))
"""
RECORDINGS = {"a.mp3": "libmp3lame", "a.flac": "flac", "a.m4a": "aac", "a.opus": "libopus", "a.aiff": "pcm_s16be"}


def test_compressed_recordings_and_a_video_end_in_a_report(project):
    write_film(project.folder / "a.mp4", 4, flash=2)
    rows = [{"id": "film", "video": "a.mp4", "question": "When is the flash?", "answer": "2", "condition": "av"}]
    for number, (name, codec) in enumerate(RECORDINGS.items()):
        hertz = 300 + 100 * number
        write_encoded(project.folder / name, [tone(hertz, 2, 48000)] * 2, 48000, codec)
        rows.append({"id": name, "audio": name, "question": "Which pitch?", "answer": str(hertz), "condition": "audio"})
    project.write("suite.jsonl", rows)
    (project.folder / "listener.py").write_text(MODEL)

    command = shutil.which("otoscope", path=sysconfig.get_path("scripts"))
    flags = ["--model", "python:listener:answer", "--conditions", "audio,av", "--out", "out"]
    done = subprocess.run([command, "run", "suite.jsonl", *flags], capture_output=True, text=True, timeout=120)

    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    results = project.results()
    assert [results[row["id"], row["condition"]]["outcome"] for row in rows] == ["correct"] * len(rows)
    assert "When is the flash?" in (project.folder / "out" / "report.html").read_text(encoding="utf-8")
