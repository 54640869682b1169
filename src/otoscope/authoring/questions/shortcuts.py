"""How well a question can be answered from the look of its options, without the recording."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from otoscope.authoring.questions.draft import Draft
from otoscope.authoring.questions.words import tokens


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(tokens(text))


def _shared(one: str, other: str) -> int:
    return len(_words(one) & _words(other))


_MEASURES: dict[str, Callable[[str, str, Sequence[str]], float]] = {
    "characters": lambda option, question, options: len(option),
    "words": lambda option, question, options: len(option.split()),
    "words of the question": lambda option, question, options: _shared(option, question),
    "words of the question, as a share": lambda option, question, options: (
        _shared(option, question) / max(1, len(_words(option)))
    ),
    "words of the other options": lambda option, question, options: sum(
        _shared(option, other) for other in options if other != option
    ),
}


def gains(draft: Draft) -> dict[str, float]:
    """For each way of guessing, its chance of being right on this question less that of a blind pick."""
    options, found = draft.answerable, {}
    for name, measure in _MEASURES.items():
        values = [measure(option, draft.question, options) for option in options]
        for end, pick in (("most", max), ("fewest", min)):
            found[f"{end} {name}"] = (values[0] == pick(values)) / values.count(pick(values)) - 1 / len(options)
    return found


def best_shortcut(drafts: Sequence[Draft]) -> tuple[str, float]:
    """The way of guessing that gains most over chance, and its gain as a share of the questions."""
    each = [gains(draft) for draft in drafts]
    return max(((name, sum(gain[name] for gain in each) / len(each)) for name in each[0]), key=lambda pair: pair[1])
