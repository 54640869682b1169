import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and suites, which is not part of the repository."""
    folder = Path(os.environ.get("OTOSCOPE_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("no test recordings: put them in ../shared or set OTOSCOPE_TEST_DATA")
    return folder
