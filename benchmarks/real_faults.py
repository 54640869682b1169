"""`otoscope diagnose` on a real cascade whose recogniser sits behind a faulty loopback server.

    python benchmarks/real_faults.py SUITE cut|weak OUT

The server runs whisper-tiny, and flan-t5-base reads what it hears. With `cut` it drops all sound after 30 s, and says
nothing of it. With `weak` it adds noise first, as loud as the recording's mean level, which makes it a poor recogniser.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

import numpy as np
from aiohttp import web
from harness import OTOSCOPE, scratch

from otoscope.core.audio import RATE
from otoscope.core.request import Request, Role, one_message
from otoscope.media import wav
from otoscope.media.decode import decode
from otoscope.models.asr.whisper import Whisper
from otoscope.models.base import ModelOptions


def damaged(samples: wav.Samples, fault: str) -> wav.Samples:
    if fault == "cut":
        return samples[: 30 * RATE]
    return samples + samples.std() * np.random.default_rng(0).standard_normal(len(samples), np.float32)


async def diagnose(suite: str, fault: str, out: str, folder: Path) -> int:
    options = ModelOptions(language="en")
    whisper, received = Whisper("openai/whisper-tiny", options), iter(range(sys.maxsize))

    async def transcribe(request: web.Request) -> web.Response:
        upload, path = (await request.post())["file"], folder / f"{next(received)}.wav"
        assert isinstance(upload, web.FileField)
        path.write_bytes(upload.file.read())
        samples = damaged(wav.read_samples(decode(path, options.cache).audio), fault)
        with path.with_suffix(".damaged.wav").open("wb") as file:
            wav.write(file, [samples])
        heard = await whisper.reply(Request(Role.RECOGNISER, one_message(decode(Path(file.name), options.cache).audio)))
        return web.json_response({"text": heard.text})

    app = web.Application(client_max_size=1 << 28)
    app.router.add_post("/v1/audio/transcriptions", transcribe)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    address = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    flags = ["--model", "openai:whisper+hf:google/flan-t5-base", "--asr-base-url", address, "--timeout", "600"]
    status = await asyncio.to_thread(subprocess.call, [*OTOSCOPE, "diagnose", suite, *flags, "--out", out])
    await runner.cleanup()
    return status


if __name__ == "__main__":
    with scratch() as uploads:
        sys.exit(asyncio.run(diagnose(*sys.argv[1:4], uploads)))
