"""What changed: the items that one run has right and another wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from otoscope.analysis.changes import Change
from otoscope.analysis.comparison import Comparison
from otoscope.analysis.item_scores import ItemScore
from otoscope.core.result import Result
from otoscope.core.target import LETTERS
from otoscope.report.comparison.media import Copies
from otoscope.report.comparison.wording import pair_name
from otoscope.report.html.media import Absence
from otoscope.report.language import listed, say, term
from otoscope.report.tables import Table
from otoscope.scoring.text.thinking import without_thinking

_NAMED = 8
_LONGEST_REPLY = 2000


@dataclass(frozen=True)
class Shown:
    """A change as the page shows it. Of private runs it holds only the id and the outcomes."""

    anchor: str
    id: str
    condition: str
    groups: list[int]
    """Its places among the filter's choices."""
    outcomes: dict[str, tuple[bool, str]]
    """By run: whether it has the item right, and that in words."""
    question: str = ""
    options: Sequence[str] = ()
    answer: str = ""
    replies: Mapping[str, list[str]] | None = None
    players: Sequence[tuple[str, str]] = ()
    """Each an element's name and an address."""
    remarks: Sequence[str] = ()


def overview_table(comparison: Comparison) -> Table:
    """For the terminal."""
    rows = [
        [each.measure.condition, pair_name(each), _listed(each.gained), _listed(each.lost)]
        for each in comparison.contrasts
        if each.gained or each.lost
    ]
    header = [say("condition"), say("runs"), say("gained"), say("lost")]
    title = say("Recordings with fewer or more errors") if comparison.transcribes else say("Items that flipped")
    return Table(title, header, rows, note=say("With --out, the page has each with its replies."))


def _listed(ids: Sequence[str]) -> str:
    return f"{len(ids)}: {', '.join(ids[:_NAMED])}{', ...' if len(ids) > _NAMED else ''}" if ids else "0"


def changes_table(comparison: Comparison, changes: Sequence[Change]) -> Table:
    """For export: a row for each item and each two runs."""
    header = [say("condition"), say("item"), say("correct in"), say("wrong in")]
    texts = [say("question"), say("expected answer"), say("correct reply"), say("wrong reply")]
    if comparison.transcribes:
        header[2:] = say("fewer errors in"), say("more errors in")
        texts = [say("item"), say("Reference transcript"), say("better"), say("worse")]
    rows = [
        [each.condition, each.item.id, *pair, *([] if comparison.private else _texts(each, pair))]
        for each in changes
        for pair in each.flips
    ]
    return Table(say("What changed"), header if comparison.private else [*header, *texts], rows)


def _texts(change: Change, runs: Sequence[str]) -> list[str]:
    return [
        change.item.title,
        change.item.answer,
        *(" | ".join(map(reply_text, change.results[run])) for run in runs),
    ]


def for_the_page(comparison: Comparison, changes: Sequence[Change], copies: Copies) -> tuple[list[str], list[Shown]]:
    """The filter's choices, and the changes."""
    sizes = Counter((each.condition, *pair) for each in changes for pair in each.flips)
    places = {group: at for at, group in enumerate(sizes)}
    choice = say("{condition}: correct in {better}, wrong in {worse} ({n})")
    if comparison.transcribes:
        choice = say("{condition}: fewer errors in {better} than in {worse} ({n})")

    def shown(change: Change) -> Shown:
        item, groups = change.item, [places[change.condition, *pair] for pair in change.flips]
        right = {better for better, _ in change.flips} - {worse for _, worse in change.flips}
        outcomes = {run: (run in right, _outcome(score)) for run, score in change.scores.items()}
        named = f"{change.condition}/{item.id}", item.id, change.condition, groups, outcomes
        if comparison.private:
            return Shown(*named)
        options = [f"{letter}. {text}" for letter, text in zip(LETTERS, item.options, strict=False)]
        replies = {run: list(map(reply_text, own)) for run, own in change.results.items()}
        return Shown(*named, item.title, options, item.answer, replies, *_players(change, copies.get(item.id, {})))

    choices = [choice.format(condition=name, better=one, worse=other, n=n) for (name, one, other), n in sizes.items()]
    return choices, list(map(shown, changes))


def _outcome(score: ItemScore) -> str:
    if score.tally:
        return say("{errors} wrong of {units}", errors=score.tally.errors, units=score.tally.units)
    mean = score.mean() or 0.0
    words = term("correct") if mean == 1 else f"{mean:.0%}" if mean else term("wrong")
    return f"{words} ({term('unsure')})" if score.unsure else words


def reply_text(result: Result) -> str:
    whole = result.attempt.said
    text = without_thinking(whole).strip() or whole.strip() or say("(empty)")
    # The answer may stand at either end.
    half = _LONGEST_REPLY // 2
    return text if len(text) <= _LONGEST_REPLY else f"{text[:half]} […] {text[-half:]}"


def _players(change: Change, found: Mapping[str, str | Absence]) -> tuple[list[tuple[str, str]], list[str]]:
    attempt = next(iter(change.results.values()))[0].attempt
    # The player has the recording as it is, so times are taken back from any change of speed.
    evidence = change.item.stretched(1 / attempt.stretch).evidence
    spans = sorted({*evidence.audio, *evidence.video})
    start = f"#t={spans[0].start:.2f}" if spans else ""
    players = [
        ("audio" if kind == "sound" else kind, each + start) for kind, each in found.items() if isinstance(each, str)
    ]
    remarks = list(_absences(found))
    if players and spans:
        remarks.append(say("The player starts at the evidence: {times}.", times=listed(map(str, spans))))
    if players and attempt.condition.parent:
        remarks.append(
            say("It plays the recording as it is, and not as {condition} changed it.", condition=change.condition)
        )
    return players, remarks


def _absences(found: Mapping[str, str | Absence]) -> Iterator[str]:
    words = {
        Absence.MISSING: say("No player: the recording was not found when the report was written."),
        Absence.EDITED: say("No player: the recording has been edited since it was scored."),
        Absence.UNREADABLE: say("No player: the recording could not be read or copied."),
    }
    return (words[each] for each in dict.fromkeys(found.values()) if isinstance(each, Absence))
