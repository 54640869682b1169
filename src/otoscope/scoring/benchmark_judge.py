"""Rules that rest on more than Otoscope holds: the authors' judge, their wording for it, or their code.

Such a rule gathers verdicts once, in `assess`. They are stored with the reply, and `score_assessed` reads them.
"""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from otoscope.core.assessment import Assessor, Ruling
from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.request import Ask, Reply, Request, Role, one_message
from otoscope.core.result import Attempt
from otoscope.core.score import UNGRADED, Basis, Outcome, Score
from otoscope.scoring.rules import Rules
from otoscope.scoring.text.thinking import without_thinking

_WORD = re.compile(r"[A-Za-z0-9]+")
_GOOD_RATING = 4


@dataclass(frozen=True)
class AuthorsPrompt:
    """A prompt that is not in this package. It is known by a hash, and found in the file that the user has."""

    name: str
    file: str
    """Where the authors keep it, within their repository."""
    fingerprint: tuple[int, str]
    """What `fingerprint` gives for it."""
    stand_in: str
    """Our own wording, with the same placeholders. A figure that rests on it is not official."""

    def found_in(self, text: str) -> str | None:
        """Whether `text` is Python or Markdown, the prompt is the run of words that has the hash."""
        spans, (size, digest) = [word.span() for word in _WORD.finditer(text)], self.fingerprint
        words = _WORD.findall(text)
        for at in range(len(words) - size + 1):
            if _digest(words[at : at + size]) == digest:
                start, end = spans[at][0], spans[at + size - 1][1]
                # With the marks of a heading before its first word, and the punctuation after its last.
                return text[len(text[:start].removesuffix("### ")) : len(text) - len(text[end:].lstrip(".]}"))]
        return None


def fingerprint(prompt: str) -> tuple[int, str]:
    """Of its words alone, so that copies with other quotation marks, bullets or line ends agree."""
    words = _WORD.findall(prompt)
    return len(words), _digest(words)


def _digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class AuthorsFiles:
    """What was found under `--authors-files`, by name."""

    prompts: Mapping[str, str] = field(default_factory=dict)
    code: Mapping[str, Path] = field(default_factory=dict)

    def fill(self, prompt: AuthorsPrompt, /, **values: str) -> str:
        """All at once, so that no placeholder in a reply is filled. Authors write `{name}`, `<<name>>` or `«name»`."""
        template = self.prompts.get(prompt.name, prompt.stand_in).replace("{{", "{").replace("}}", "}")
        return re.sub(r"(?:\{|<<|«)(\w+)(?:\}|>>|»)", lambda match: values.get(match[1], match[0]), template)


class JudgedRules(Rules):
    judge_model: str
    """The authors' judge, without a back end."""
    judge_body: Mapping[str, object] = {}
    """Further fields of their requests to it."""
    judge_prompts: tuple[AuthorsPrompt, ...] = ()
    code_files: tuple[str, ...] = ()
    """Those of the authors' scorers that `assess` runs where the user has them."""

    def needs_judge(self, item: Item) -> bool:
        return True

    def lacks(self, item: Item, files: AuthorsFiles) -> str | None:
        """What but a judge is missing to assess the item, with the remedy. Its replies then stay ungraded."""
        return None

    @abstractmethod
    async def assess(self, item: Item, reply: Reply, files: AuthorsFiles, ask: Ask) -> Sequence[Ruling]:
        """Empty where the rule needs nothing but the reply. Only an item that `needs_judge` may `ask`."""

    @abstractmethod
    def score_assessed(self, item: Item, reply: Reply, rulings: Sequence[Ruling]) -> Score:
        """`rulings` are what `assess` gave. They are never empty for an item that `needs_judge`."""

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None:
            return Score(Outcome.ERROR)
        assessments = attempt.assessed_by(Assessor.BENCHMARK)
        rulings = [part for each in assessments for part in each.parts]
        if any(each.error for each in assessments) or (self.needs_judge(item) and not rulings):
            return UNGRADED
        return self.score_assessed(item, attempt.reply, rulings)

    def departures(self, manifest: Manifest, items: Sequence[Item]) -> Iterator[str]:
        if not any(map(self.needs_judge, items)):
            return
        if not self.is_authors_judge(judge := str(manifest.models.get("judge", {}).get("model", ""))):
            yield f"the authors' judge is {self.judge_model}, and this run's is {judge or 'missing'}"
        for file in dict.fromkeys(each.file for each in self.judge_prompts if each.name not in manifest.authors_files):
            yield f"the judge's prompt is not the authors'; give their {file} with --authors-files"

    def is_authors_judge(self, model: str) -> bool:
        """Under any back end, and with or without the date of a snapshot."""
        return bool(re.search(rf"[:/]{re.escape(self.judge_model)}(-\d{{4}}-\d\d-\d\d)?(@\w+)?$", model, re.I))


async def ask_judge(
    ask: Ask, prompt: str, *, system: str | None = None, votes: int = 1, temperature: float = 0, max_tokens: int = 1024
) -> list[Ruling]:
    """Its words for each vote."""
    request = Request(Role.JUDGE, one_message(prompt), system, max_tokens, temperature)
    replies = [await ask(replace(request, repeat=vote)) for vote in range(votes)]
    return [Ruling(without_thinking(reply.text).strip()) for reply in replies]


def rated(ratings: Sequence[float | None]) -> Score:
    """Ratings from 1 to 5 earn a fifth of their mean, and from 4 the outcome is `correct`. `None` is unreadable."""
    if not (readable := [rating for rating in ratings if rating is not None and 1 <= rating <= 5]):
        return replace(UNGRADED, unreadable_verdict=True)
    mean = sum(readable) / len(readable)
    outcome = Outcome.CORRECT if mean >= _GOOD_RATING else Outcome.WRONG
    return Score(outcome, f"{mean:.3g} of 5", basis=Basis.GRADER, credit=mean / 5)
