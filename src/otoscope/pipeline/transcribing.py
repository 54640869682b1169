"""The settings and conditions that apply to a transcription run."""

from collections.abc import Sequence
from dataclasses import replace

from otoscope.conditions.catalogue import Procedure, find_procedure
from otoscope.conditions.modifiers.perturbations import Speed
from otoscope.conditions.views.transcription import Transcribing
from otoscope.core.condition import Effect
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.target import wants_transcripts
from otoscope.scoring.official import OWN, find_rules
from otoscope.settings.evaluation import ReportSettings

_FOR_ANSWERS = ("asr", "text_model", "evidence", "judge", "bertscore", "weights")


def require_applicable(settings: ReportSettings, items: Sequence[Item]) -> None:
    """A setting that would do nothing is refused, and so are rules for the other kind of item."""
    rules, given = find_rules(settings.rules) if settings.rules else OWN, settings.given
    if not wants_transcripts(item.target for item in items):
        if rules.normaliser:
            raise InputError(f"the rules of {rules.name} score transcripts; add --task transcribe, or leave them out")
        return
    unusable = [f"--{name.replace('_', '-')}" for name in _FOR_ANSWERS if given.get(name)]
    unusable += ["--repeats"] * (given.get("repeats", 1) > 1) + ["a second --prompt"] * (
        len(given.get("prompt", ())) > 1
    )
    unusable += [f"--rules {rules.name}"] * (rules is not OWN and not rules.normaliser)
    if unusable:
        raise InputError(f"{unusable[0]} is for questions, and does not apply to transcription; leave it out")


def transcribing(conditions: Sequence[str]) -> list[Procedure]:
    procedures = {each.name: each for each in map(find_procedure, conditions or ["audio"])}
    for name, each in procedures.items():
        audible = all(own.effect is Effect.DEGRADES or isinstance(own, Speed) for own in each.modifiers)
        if each.condition.view != "audio" or not audible:
            raise InputError(
                f"the condition {name} does not apply to transcription; "
                "use audio, alone or with a modifier such as audio@noise:5"
            )
    return [replace(each, view=Transcribing()) for each in procedures.values()]
