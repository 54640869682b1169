"""Which run to take: the leader under one condition named beforehand, if it beats every other run.

Each of the leader's sign-flip tests is two-sided at 5% and none is corrected, since all must succeed. That is an
intersection-union test, and its use on the observed leader is known as rank verification.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from otoscope.analysis.contrast import ALPHA, Contrast, Measure, contrast_of
from otoscope.analysis.item_scores import Columns, metrics_of
from otoscope.analysis.leaderboard import ranking
from otoscope.analysis.power import clusters_to_show

WORTH_FINDING = 0.05
"""Where runs tie, the further recordings are those that would show a difference of this size."""


@dataclass(frozen=True)
class Decision:
    condition: str
    leader: str | None
    """`None` if no run has a reply under the condition."""
    leads: dict[str, Contrast | None]
    """The leader less each other run, the runner-up first. `None` where they have no reply to the same item."""

    @property
    def rivals(self) -> list[str]:
        """The runs that the leader is not shown to beat."""
        return [run for run, lead in self.leads.items() if not (lead and lead.decided)]

    @property
    def decided(self) -> bool:
        return bool(self.leads) and not self.rivals

    @property
    def open_leads(self) -> list[Contrast]:
        return [lead for lead in self.leads.values() if lead and not lead.decided]

    @property
    def tied(self) -> bool:
        return any(lead.more_recordings is None for lead in self.open_leads)

    @property
    def more_recordings(self) -> int | None:
        """That would decide it four times in five, if the differences seen are the true ones.

        `None` where only unsure or missing replies stand in the way.
        """
        return max((_more_recordings(lead) for lead in self.open_leads if not _only_waits(lead)), default=None)


def decide(condition: str, columns: Columns, runs: Sequence[str]) -> Decision:
    ranked = ranking(columns)
    if not ranked:
        return Decision(condition, None, {})
    # By name among equals, so that the order of the folders changes no figure.
    leader, *others = dict.fromkeys([*sorted(ranked, key=lambda run: (ranked[run], run)), *runs])
    measure = Measure(condition, metrics_of(columns)[0])
    leads = {run: contrast_of(measure, columns, leader, run) for run in others}
    return Decision(condition, leader, {run: lead and _tested(lead) for run, lead in leads.items()})


def _tested(lead: Contrast) -> Contrast:
    """The leader's missing and unsure replies count against it, and the other run's count for that run."""
    return replace(lead.adjusted(lead.p if lead.difference.value > 0 else 1.0, ALPHA), exploratory=False)


def _only_waits(lead: Contrast) -> bool:
    return lead.awaits_replies or (lead.difference.awaits_grader and lead.difference.flips.difference().decided)


def _more_recordings(lead: Contrast) -> int:
    if lead.more_recordings:
        return lead.more_recordings
    return (clusters_to_show(lead.difference.flips, lead.clusters, ALPHA, WORTH_FINDING) or 0) - lead.clusters
