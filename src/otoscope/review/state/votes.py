"""From reviewers' votes to an item's status, and how far reviewers agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from otoscope.analysis.intervals import Estimate, proportion


class ReviewStatus(StrEnum):
    UNREVIEWED = "unreviewed"
    ACCEPTED = "accepted"
    EDITED = "edited"
    DISPUTED = "disputed"
    REJECTED = "rejected"


class Action(StrEnum):
    WRITE = "write"
    ACCEPT = "accept"
    EDIT = "edit"
    REJECT = "reject"


@dataclass(frozen=True)
class Vote:
    reviewer: str
    action: Action
    text: str
    """A hash of the item as this vote left it."""

    @property
    def voter(self) -> str:
        return self.reviewer.casefold()

    @property
    def stand(self) -> str | None:
        """The text that the reviewer would keep; `None` for none."""
        return None if self.action is Action.REJECT else self.text


def status(votes: Sequence[Vote]) -> ReviewStatus:
    """Each reviewer's last vote counts. Once one differs, two further reviewers must agree with each other."""
    if not votes:
        return ReviewStatus.UNREVIEWED
    stands = list({vote.voter: vote.stand for vote in votes}.values())
    outcome = stands[0]
    if dissent := next((at for at, stand in enumerate(stands) if stand != outcome), None):
        ranked = [*Counter(stands[dissent + 1 :]).most_common(2), (None, 0), (None, 0)]
        (outcome, most), (_, next_most) = ranked[:2]
        if most < 2 or most == next_most or outcome not in (None, votes[-1].text):
            return ReviewStatus.DISPUTED
    if outcome is None:
        return ReviewStatus.REJECTED
    return ReviewStatus.EDITED if any(vote.action is Action.EDIT for vote in votes) else ReviewStatus.ACCEPTED


@dataclass(frozen=True)
class Agreement:
    share: Estimate | None
    """Of cross-checked items, those that both reviewers, or neither, found sound as the first left them."""
    kappa: Estimate | None
    """Cohen's. `None` where all votes are the same, since chance then explains everything."""
    upheld: Estimate | None
    """Of items that a person wrote here, those that the next accepted. An author's own vote is no opinion."""


def agreement(items: Iterable[tuple[Sequence[Vote], str]]) -> Agreement:
    """`items` are votes with their cluster. Only a second reviewer's first vote is blind, so only that counts."""
    checked: list[tuple[bool, bool, str]] = []
    written: list[tuple[bool, bool, str]] = []
    for votes, cluster in items:
        if second := next((at for at, vote in enumerate(votes) if vote.voter != votes[0].voter), None):
            pair = votes[second - 1].action is not Action.REJECT, votes[second].action is Action.ACCEPT, cluster
            (written if votes[0].action is Action.WRITE else checked).append(pair)
    upheld = proportion([float(kept) for _, kept, _ in written], [c for *_, c in written]) if written else None
    if not checked:
        return Agreement(None, None, upheld)
    firsts, seconds, clusters = zip(*checked, strict=True)
    share = proportion([float(one == other) for one, other, _ in checked], clusters)
    chance = fmean(firsts) * fmean(seconds) + (1 - fmean(firsts)) * (1 - fmean(seconds))
    if chance == 1:
        return Agreement(share, None, upheld)
    # The share's interval on kappa's scale. The usual formula has no width where reviewers always agree.
    value, low, high = (max(-1.0, (each - chance) / (1 - chance)) for each in (share.value, *share.ci95))
    return Agreement(share, Estimate(value, share.n, (low, high)), upheld)
