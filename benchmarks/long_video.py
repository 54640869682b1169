"""The memory that a 12-minute video needs: 720p at 24 frames a second, five questions under `video` and `av`.

    python benchmarks/long_video.py

A second run, in a new folder and with other prompts, finds the video prepared.
"""

from pathlib import Path

import av
import numpy as np
from harness import OTOSCOPE, endpoint, measure, scratch, write_rows

SECONDS, FRAMES_A_SECOND, RATE = 720, 24, 48000


def write_video(path: Path) -> None:
    """Coloured blocks that drift sideways, over noise."""
    generator = np.random.default_rng(0)
    blocks = generator.integers(0, 256, (27, 32), np.uint8).repeat(40, axis=0).repeat(40, axis=1)
    with av.open(str(path), "w") as container:
        picture = container.add_stream("libx264", FRAMES_A_SECOND, {"preset": "ultrafast"}, width=1280, height=720)
        sound = container.add_stream("aac", RATE, layout="mono")
        for second in range(SECONDS):
            for at in range(second * FRAMES_A_SECOND, (second + 1) * FRAMES_A_SECOND):
                container.mux(picture.encode(av.VideoFrame.from_ndarray(np.roll(blocks, at, axis=1), "yuv420p")))
            noise = av.AudioFrame.from_ndarray(generator.integers(-3000, 3000, (1, RATE), np.int16), "s16", "mono")
            noise.rate, noise.pts = RATE, second * RATE
            container.mux(sound.encode(noise))
        container.mux([*picture.encode(), *sound.encode()])


if __name__ == "__main__":
    with scratch() as folder, endpoint(latency=0) as url:
        write_video(folder / "film.mp4")
        for name in ("first", "second"):
            rows = [{"video": "film.mp4", "question": f"Is {name} fact {n} so?", "answer": "yes"} for n in range(5)]
            write_rows(folder / "suite.jsonl", rows)
            model = ["--model", "vllm:stand-in", "--base-url", url, "--conditions", "video,av"]
            print(f"{name} run: {measure([*OTOSCOPE, 'run', 'suite.jsonl', *model, '--out', name], folder)}")
