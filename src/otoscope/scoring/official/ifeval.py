"""IFEval's instructions, written as criteria, and checked by the copy of its checker in lm-evaluation-harness."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import find_spec

from otoscope.core.errors import CallFailed

_CRITERION = re.compile(r"Follows the instruction (\S+)(?: with (\{.*\}))?", re.S)


def as_criterion(name: str, arguments: Mapping[str, object]) -> str:
    """A table gives each instruction the arguments of all, mostly empty, and may hold whole numbers as floats."""
    given = {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in arguments.items()
        if value is not None
    }
    return f"Follows the instruction {name}" + f" with {json.dumps(given, ensure_ascii=False)}" * bool(given)


@cache
def checker_lacks() -> str | None:
    """The checker would download NLTK's sentence tables unasked, so they are looked for first."""
    if not all(map(find_spec, ("lm_eval", "langdetect", "immutabledict", "nltk"))):
        return "IFEval's checker is missing; pip install 'otoscope[ifeval]'"
    import nltk

    try:
        nltk.data.find("tokenizers/punkt_tab")
    except LookupError:
        return "IFEval's checker needs NLTK's sentence tables; run python -m nltk.downloader punkt_tab"
    return None


def followed(criteria: Sequence[str], prompt: str, reply: str) -> list[tuple[bool, bool]]:
    """For each instruction, by the strict check and by the loose one."""
    found = [match for criterion in criteria if (match := _CRITERION.fullmatch(criterion))]
    try:
        import langdetect
        from lm_eval.tasks.ifeval.utils import process_results

        langdetect.DetectorFactory.seed = 0
        if len(found) < len(criteria):
            raise ValueError("a criterion is not as it was imported")
        names, arguments = [match[1] for match in found], [json.loads(match[2] or "{}") for match in found]
        result = process_results(
            {"key": 0, "prompt": prompt, "instruction_id_list": names, "kwargs": arguments}, [reply]
        )
    except (ImportError, KeyError, TypeError, ValueError, re.error) as error:
        raise CallFailed(f"IFEval's checker cannot apply the instructions: {error!r}") from None
    return list(zip(map(bool, result["inst_level_strict_acc"]), map(bool, result["inst_level_loose_acc"]), strict=True))
