"""Predictions for others to score. They are all that a run on a suite without answers writes."""

import io
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from otoscope.analysis.summary import Summary
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.manifest import SettingValues
from otoscope.core.result import Attempt
from otoscope.core.target import LETTERS, Choice, withholds_answers
from otoscope.pipeline.run import PREDICTIONS, Run
from otoscope.report.json_values import Json
from otoscope.report.summary_json import FORMAT, run_identity
from otoscope.runs.folder import Record, RunFolder
from otoscope.scoring.official import find_rules
from otoscope.scoring.scorers.reading import read_reply
from otoscope.scoring.text.choice import pick_option
from otoscope.storage.files import replacing, to_json

SUBMISSION = "submission.json"
_STATES = ("replied", "error", "skipped")


def require_same_kind(folder: RunFolder, record: Record | None, items: Sequence[Item]) -> None:
    """Or one run's figures would lie beside another's predictions. `record` is what the folder holds."""
    withheld, earlier = withholds_answers(item.target for item in items), record and record.withholds_answers
    if earlier is not None and earlier != withheld:
        held = "the predictions for a suite without answers" if earlier else "a scored run"
        raise InputError(
            f"{folder.path} holds {held}, and this suite has {'' if earlier else 'no '}answers; choose another --out"
        )
    for path in (folder.path / PREDICTIONS, folder.path / SUBMISSION):
        if withheld and path.exists() and not folder.has_record:
            raise InputError(f"{path} would be overwritten, and no run wrote it; choose another --out, or move it")


def write_predictions(folder: Path, record: Record) -> Run:
    """Keys of the summary:
    - `answers_withheld`: It is true.
    - `predictions`: `.n` counts all that were asked for, and `.failed` those without a reply.
    - `conditions.NAME`: How many items have each outcome: `.replied`, `.error` and `.skipped`.
    - `submission`: The name of the file for the benchmark's leaderboard, or null.
    """
    manifest, items = record.manifest, {item.id: item for item in record.items}
    by_text = next(iter(manifest.prompts), "").startswith("option-text")
    rows = [_row(items[each.id], each, by_text) for each in record.attempts if not each.variant]
    variants = [_row(items[each.id], each, by_text) for each in record.attempts if each.variant]
    failed = sum(bool(each.error) for each in record.attempts)
    states = Counter((row["condition"], row["outcome"]) for row in rows)
    # A leaderboard would count a failed call as a wrong answer.
    submission = None if failed else _submission(record, rows)
    summary = {
        "format": FORMAT,
        "complete": not failed,
        "answers_withheld": True,
        "predictions": {"n": len(record.attempts), "failed": failed},
        "conditions": {name: {state: states[name, state] for state in _STATES} for name in manifest.conditions},
        "submission": None if submission is None else SUBMISSION,
    } | run_identity(manifest, len(items))
    contents: dict[str, Iterable[bytes] | None] = {
        PREDICTIONS: map(to_json, rows),
        "variants.jsonl": map(to_json, variants) if variants else None,
        SUBMISSION: None if submission is None else [to_json(submission, indent=2)],
        "summary.json": [to_json(summary, indent=2)],
    }
    for name, chunks in contents.items():
        if chunks is None:
            (folder / name).unlink(missing_ok=True)
        else:
            with replacing(folder / name) as file:
                file.writelines(chunks)
    return Run(folder, summary, rows)


def _row(item: Item, attempt: Attempt, by_text: bool) -> Json:
    """Keys:
    - `id`, `condition`, `question`, `tags.TAG`, `reply`, `finish_reason`, `reason`, `warnings`, `variant`: As in
      `results.jsonl`.
    - `outcome`: `replied`, `error` or `skipped`.
    - `prediction`, `option`: The text and the letter of the option that the reply surely picks. Otherwise the reply,
      and no letter.
    """
    reply, option = attempt.reply, _option(item, attempt, by_text)
    row = {
        "id": item.id,
        "condition": attempt.condition.name,
        "outcome": "replied" if reply else "error" if attempt.error else "skipped",
        "prediction": reply and (reply.text.strip() if option is None else item.options[option]),
        "reply": reply and reply.text,
        "question": item.question,
        "tags": dict(item.tags),
    }
    optional = {
        "option": None if option is None else LETTERS[option],
        "variant": attempt.variant,
        "finish_reason": reply and str(reply.finish),
        "reason": attempt.error or attempt.skipped,
        "warnings": list(attempt.warnings),
    }
    return row | {name: value for name, value in optional.items() if value}


def _option(item: Item, attempt: Attempt, by_text: bool) -> int | None:
    """The one that the reply surely picks. Where its text was asked for, "C" is the note before it is a letter."""
    if attempt.reply is None or not isinstance(item.target, Choice):
        return None
    if by_text and (text := attempt.reply.text.strip().removesuffix(".")) in item.options:
        return item.options.index(text)
    said = read_reply(item, attempt.reply)
    pick = pick_option(item.target, said.passage)
    return pick.option if pick and pick.sure and (pick.final or not said.cut_off) else None


def _submission(record: Record, rows: Sequence[Json]) -> object:
    manifest, condition = record.manifest, _submitted(record.manifest.conditions)
    if not (manifest.rules and condition) or _is_part(manifest.settings):
        return None
    own = (row for row in rows if row["condition"] == condition)
    return find_rules(manifest.rules).submission({row["id"]: row["prediction"] or "" for row in own})


def files_for_authors(summary: Summary) -> dict[str, bytes]:
    """By name: the replies as the authors' script reads them, where their rule needs more than Otoscope runs."""
    if not (summary.own_rules and summary.manifest.rules and (condition := _submitted(summary.columns))):
        return {}
    rules = find_rules(summary.manifest.rules)
    replied = ((each.item, each.attempt.reply) for each in summary.columns[condition])
    if not (rows := [row for item, reply in replied if reply and (row := rules.for_authors(item, reply))]):
        return {}
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return {f"{rules.name}.parquet": file.getvalue()}


def _submitted(conditions: Collection[str]) -> str | None:
    """The model as it is used, from the recording."""
    return next((name for name in ("av", "audio") if name in conditions), None)


def _is_part(settings: SettingValues) -> bool:
    return any(settings.get(name) for name in ("limit", "sample", "where"))


def incompleteness_of(run: Run) -> str | None:
    if run.complete:
        return None
    count = run.summary["predictions"]
    stopped = f" The run stopped: {run.summary['stopped']}." if run.summary["stopped"] else ""
    return (
        f"Incomplete: {count['failed']} of {count['n']} predictions have no reply.{stopped} "
        "The same command asks only those; a leaderboard's file is written once all are in."
    )


def prediction_lines(run: Run) -> list[str]:
    """For the terminal."""
    lines = [f"{run.summary['suite']['name']} has no answers, so nothing is scored or graded."]
    for name, own in run.summary["conditions"].items():
        lines.append(f"{name}: {own['replied']} replied, {own['error']} failed, {own['skipped']} skipped")
    lines += [*filter(None, [incompleteness_of(run)]), f"Predictions: {run.folder / PREDICTIONS}"]
    if _is_part(run.summary["settings"]):
        lines.append("Only a part of the suite ran, so no file is written for a leaderboard.")
    if run.summary["submission"]:
        lines.append(f"For the leaderboard: {run.folder / SUBMISSION}")
        if skipped := run.summary["conditions"][_submitted(run.summary["conditions"])]["skipped"]:
            lines.append(
                f"warning: {skipped} of its predictions are empty, and count as wrong: those items were skipped"
            )
    return lines
