import pytest

import otoscope


@pytest.fixture
def release(tmp_path):
    return tmp_path / "release"


@pytest.fixture
def imported(release, tmp_path):
    return lambda name, folder=release: otoscope.import_benchmark(
        name, folder, out=tmp_path / "suite.jsonl", progress=False
    )
