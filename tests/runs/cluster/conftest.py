import os
import secrets
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


@dataclass
class Cluster:
    address: str
    folder: Path

    def cache(self, node):
        return self.folder / f"cache-{node}"

    def recordings_left(self):
        return [path for path in self.folder.glob("cache-*/*/media/**/*") if path.is_file()]


@pytest.fixture(scope="module")
def cluster():
    """It is ended by its own process group: `ray stop` would end every Ray on the machine."""
    pytest.importorskip("ray")
    # Not under `tmp_path`: Ray's sockets lie in this folder, and their paths must be short.
    with TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", folder)
        # A token of its own, so that Ray neither reads nor writes the user's.
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        # ONNX Runtime, which finds the pauses in a long recording, would report to its makers.
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        command = [sys.executable, Path(__file__).with_name("nodes.py"), folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, cwd=folder, text=True, start_new_session=True) as nodes:
            try:
                address = nodes.stdout.readline().strip()
                assert address.startswith("127.0.0.1:")
                yield Cluster(address, Path(folder))
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(nodes.pid, signal.SIGKILL)
