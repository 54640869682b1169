"""What taking the evidence away shows."""

from collections.abc import Iterator

from otoscope.analysis.ablation import Ablation, ablations
from otoscope.analysis.causes import Cause, Method
from otoscope.analysis.summary import Summary
from otoscope.report.figures import compact, first_few, points, with_interval
from otoscope.report.json_values import (
    Json,
    figure,
)
from otoscope.report.language import say
from otoscope.report.sections.base import ItemFilter, Section
from otoscope.report.tables import Table


def _json(summary: Summary) -> Json:
    """Keys:
    - `ablations.CONDITION`: What hiding parts of the recording showed. `.not_found`, `.without_evidence`,
      `.rests_on_citation` (estimate) are the share of wrong items that `@only-evidence` makes correct, of correct items
      that stay correct under `@no-evidence`, and of correct items that `@no-cited` loses and its control does not.
      `.SHARE.ids` lists each one's items. `.citation_effect` (estimate) is the loss under `@no-cited` minus the loss
      under its control.
    """

    def keys(ablation: Ablation) -> Json:
        shares = {
            cause: (figure(share.estimate) or {}) | {"ids": list(share.ids)} for cause, share in ablation.shares.items()
        }
        by_key = {key: shares.get(cause) for cause, key in Method.MASKS.keys.items()}
        return by_key | {"citation_effect": figure(ablation.citation_effect)}

    return {"ablations": {name: keys(ablation) for name, ablation in summary.figures(ablations).items()}}


def _tables(summary: Summary) -> Iterator[Table]:
    meanings = {
        Cause.NOT_FOUND: say("evidence not found: wrong, but correct from the evidence alone"),
        Cause.GUESSABLE: say("correct replies that stay correct without their evidence"),
        Cause.RESTS_ON_CITATION: say("correct replies that depend on what the model cited"),
    }
    rows = []
    for name, ablation in summary.own.figures(ablations).items():
        for cause, share in ablation.shares.items():
            rows.append([name, meanings[cause], compact(share.estimate), first_few(share.ids)])
        if effect := ablation.citation_effect:
            rows.append([name, say("lost without the citation, beyond a random mask"), points(effect), ""])
    yield Table(say("Taking the evidence away"), [say("condition"), say("finding"), say("share"), say("items")], rows)


def _sentences(summary: Summary) -> Iterator[str]:
    wordings = {
        Cause.NOT_FOUND: say(
            "Evidence not found: under {condition}, {k} of {n} wrong replies tested become correct when only the "
            "evidence is shown ({figure})."
        ),
        Cause.GUESSABLE: say(
            "Answered without evidence: under {condition}, {k} of {n} correct replies tested stay correct with their "
            "evidence hidden ({figure})."
        ),
    }
    for name, ablation in summary.own.figures(ablations).items():
        for cause, wording in wordings.items():
            if share := ablation.shares.get(cause):
                shown = with_interval(share.estimate)
                yield wording.format(condition=name, k=len(share.ids), n=share.estimate.n, figure=shown)
        if effect := ablation.citation_effect:
            if effect.ci95[0] > 0:
                wording = say(
                    "Under the {condition} condition, hiding what the model cited costs more than a random mask: {gap}."
                )
            else:
                wording = say(
                    "Under the {condition} condition, hiding what the model cited is not shown to cost more than a "
                    "random mask: {gap}."
                )
            yield wording.format(condition=name, gap=points(effect))


def _filters(summary: Summary) -> Iterator[ItemFilter]:
    labels = {
        Cause.NOT_FOUND: say("did not find the evidence"),
        Cause.GUESSABLE: say("correct without its evidence"),
        Cause.RESTS_ON_CITATION: say("depends on its citation"),
    }
    for name, ablation in summary.own.figures(ablations).items():
        for cause, share in ablation.shares.items():
            key = f"{Method.MASKS.keys[cause]}:{name}"
            label = f"{name}: {labels[cause]}"
            yield ItemFilter(key, say("Taking the evidence away"), label, share.ids, featured=True)


SECTION = FIGURES_ONLY = Section(
    figure_keys={30: _json}, tables={110: _tables}, sentences={60: _sentences}, filters={40: _filters}
)
