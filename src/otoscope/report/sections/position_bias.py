"""Whether the model favours a place among the options."""

from collections.abc import Iterator

from otoscope.analysis.position_bias import position_bias
from otoscope.analysis.summary import Summary
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.figures import compact, interval, percent, points
from otoscope.report.json_values import (
    Json,
    accuracies_json,
    accuracy_json,
    figures,
)
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `position_bias`: Under `@rotate`. `.mean_accuracy` (accuracy) is over all orders, and `.accuracy.LETTER`
      (accuracy) with the correct option in that place. `.picked.LETTER`, `.excess.LETTER` (estimate) say how often a
      place is picked, and how far above its fair share that is.
    """
    if not (bias := summary.per_condition(position_bias).get(name)):
        return {}
    return {
        "position_bias": {
            "mean_accuracy": accuracy_json(bias.mean_accuracy),
            "accuracy": accuracies_json(bias.accuracy),
            "picked": figures(bias.picked),
            "excess": figures(bias.excess),
        }
    }


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [
        [name, letter, compact(bias.accuracy[letter]), compact(bias.picked[letter]), points(bias.excess[letter])]
        for name, bias in summary.per_condition(position_bias).items()
        for letter in bias.picked
    ]
    yield Table(
        say("Position bias"),
        [
            say("condition"),
            say("position"),
            say("accuracy when the answer is there"),
            say("picked"),
            say("beyond its share"),
        ],
        rows,
    )


def _sentences(summary: Summary) -> Iterator[str]:
    biases = summary.per_condition(position_bias)
    tests = sum(len(bias.excess) for bias in biases.values())
    for name, bias in biases.items():
        clear = {letter: gap for letter, gap in bias.excess.items() if gap.decided_among(tests)}
        if not clear:
            yield say(
                "Under the {condition} condition, no position is shown to be picked more or less than its share.",
                condition=name,
            )
            continue
        letter = max(clear, key=lambda each: clear[each].value)
        picked = bias.picked[letter]
        yield say(
            "Position bias: under {condition}, {letter} is picked in {share} {interval} of the replies, "
            "where no bias would give {fair:.1%}.",
            condition=name,
            letter=letter,
            share=percent(picked),
            interval=interval(picked),
            fair=picked.value - clear[letter].value,
        )


def _charts(summary: Summary) -> Iterator[Chart]:
    caption = say("Every option appears in every position, so a model without bias picks all positions equally often.")
    for name, bias in summary.per_condition(position_bias).items():
        groups = {say("picked"): bias.picked, say("accuracy when the answer is there"): bias.accuracy}
        title = say("Position bias under {condition}", condition=name)
        yield grouped_forest(title, groups, caption=caption, colours={})


SECTION = FIGURES_ONLY = Section(
    condition_keys={140: _json}, tables={130: _tables}, sentences={90: _sentences}, charts={90: _charts}
)
