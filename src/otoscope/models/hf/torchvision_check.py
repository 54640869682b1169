"""torchvision, which transformers needs for every video, and which imports only beside the torch it was built for."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from otoscope.core.errors import InputError
from otoscope.models.base import require
from otoscope.models.checkpoint import Checkpoint


@cache
def set_aside_if_broken() -> str | None:
    """Returns why an installed torchvision cannot be imported. Call it before transformers is imported.

    transformers imports any torchvision that it finds, so a broken one would stop text and audio models too.
    """
    if find_spec("torchvision") is None:
        return None
    try:
        import_module("torchvision")
    except Exception as error:  # noqa: BLE001 - a mismatch shows as RuntimeError, OSError or AttributeError
        sys.modules["torchvision"] = None  # type: ignore[assignment]
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def require_video_packages(checkpoint: Checkpoint) -> None:
    use = f"video on hf:{checkpoint.name}"
    if fault := set_aside_if_broken():
        raise InputError(
            f"{use} needs torchvision, which does not import beside this torch ({fault}): "
            "install a matching pair, as with pip install --force-reinstall torch torchvision"
        )
    spells_numbers = checkpoint.read("config.json").get("model_type") == "smolvlm"
    require(use, "torchvision", "PIL", *["num2words"] * spells_numbers, extra="video")
