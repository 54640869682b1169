"""The six standard dimensions, the layer of each, and the names that suites give them."""

import re
from functools import lru_cache

LAYERS = {
    "acoustic_perception": "perception",
    "language_reference": "understanding",
    "pragmatic_reasoning": "understanding",
    "logical_reasoning": "reasoning",
    "knowledge": "reasoning",
    "long_memory": "reasoning",
}
"""In the order in which they are reported."""

# Chinese has no fixed names for them, so each is known by the words that only its names hold. The first that fits wins.
_WORDS = {
    "pragmatic_reasoning": r"[语語]用|言外之意|pragmatic",
    "language_reference": r"指代|指[称稱]|(自我|口[语語])修正|^[语語][言义義]理解|language.*reference",
    "long_memory": r"[记記][忆憶]|^[长長](程|[时時]|音[频頻]|[语語]音|上下文)|long.*memory",
    "logical_reasoning": r"[逻邏][辑輯]|^推理(能力)?$|logical.*reasoning",
    "knowledge": r"知[识識]|常[识識]|^knowledge$",
    "acoustic_perception": r"[声聲][学學]|([听聽][觉覺]|音[频頻]|[语語声聲]音|^)感知|acoustic.*perception",
}


@lru_cache(maxsize=1024)
def standard_dimension(name: str | None) -> str | None:
    """
    >>> standard_dimension("语用理解"), standard_dimension("Long-term memory"), standard_dimension("视觉感知")
    ('pragmatic_reasoning', 'long_memory', None)
    """
    return next((each for each, words in _WORDS.items() if name and re.search(words, name, re.I)), None)


def layer_of(dimension: str | None) -> str | None:
    return LAYERS.get(standard_dimension(dimension) or "")
