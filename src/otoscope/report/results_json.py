"""The lines of `results.jsonl` and `variants.jsonl`."""

from contextlib import suppress

from otoscope.analysis.run_setup import answered_by
from otoscope.analysis.summary import Summary
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.result import Result
from otoscope.core.target import Calls
from otoscope.report.json_values import Json, merged, score_json
from otoscope.report.layout import Layout
from otoscope.scoring.structured.read_calls import read_calls


def results_json(summary: Summary, *, variants: bool = False) -> list[Json]:
    """Keys:
    - `variant`: Only in `variants.jsonl`: the prompt and repeat that the line is for.
    - `copy_of`: For a row that equals another in all but `id`: the id of the row that counts.
    - `own_rules` (object): With `--rules`: `outcome` and the other keys of the score, by Otoscope's own scoring rules.
    """
    if variants:
        rows = [_result(summary, result, {"variant": result.attempt.variant}) for result in summary.all_variants]
    else:
        layout = Layout(summary)
        rows = [_result(summary, result, _section_keys(summary, layout, result)) for result in summary.all_results]
    if own := summary.own_rules:
        for row, ours in zip(rows, own.variants if variants else own.results, strict=True):
            row["own_rules"] = score_json(ours.score)
    return rows


def _section_keys(summary: Summary, layout: Layout, result: Result) -> Json:
    if (first := summary.copies.get(result.item.id)) is None:
        return layout.result_keys(result)
    return layout.result_keys(summary.rows[first][result.attempt.condition.name]) | {"copy_of": first}


def _result(summary: Summary, result: Result, further: Json) -> Json:
    """Keys:
    - `id`, `condition`: The item, and what the model was shown.
    - `question`, `answer`, `cluster`, `tags.TAG`: As in the suite.
    - `reply`: The model's raw reply. Null if there is none.
    - `reason`: Why the request failed, or why the item was skipped.
    - `finish_reason`: Why the model stopped: `stop`, `length`, `refusal` or `content_filter`.
    - `tool_calls[]`: The calls that the model made, each with its `.name` and `.arguments` (object).
    - `thinking`: Reasoning that the server returned apart from the reply.
    - `prompt`: The last request as text, with a marker where audio or video was sent.
    - `heard`: What the recogniser wrote, if one was used.
    - `windows`: The number of parts that a long input was split into; 0 if it was sent whole.
    - `seconds`, `stretch`: The length of the recording as it was sent, and by what factor `@speed` changed it.
    - `frame_times`, `fps`: The times of the video frames that were sent, and their rate.
    - `cites`: True if the model was asked for evidence.
    - `rotations[]`: Under `@rotate`: the `.reply` and `.finish_reason` for each further order of the options.
    - `answered_by`: With `--text-model`: the model that answered.
    - `served_by`: The model version that the server named.
    - `transport`: How the audio was sent, if not as WAV in the request: `flac`, `upload`, or the mode of a realtime
      session.
    - `warnings`: Reasons to doubt the result, such as a silent recording.
    - `latency`: The seconds that the item's requests took.
    - `input_tokens`, `output_tokens`, `audio_tokens`, `thinking_tokens`: The answering model's counts, where it gives
      them. Audio is part of the input, and thinking is part of the output.
    - `grader_reply`, `grader_error`: What the grader said, or why its request failed.
    - `judgement`, `judge_reply`, `judge_error`: With `--judge`: whether it accepts the reply, what it said, or why its
      request failed.
    - `spot_checks[]`: People's verdicts: the `.reviewer`, whether the reply is `.correct` and whether they are
      `.satisfied` with it. `.sampled` is false if the verdict comes from the same reply under another condition.
      `.lapsed` is true if the reply has changed since.
    - `rules_outcome`: The scoring rules' outcome, where a grader or a person reversed it.
    """
    item, attempt, reply = result.item, result.attempt, result.attempt.reply
    row: Json = {
        "id": item.id,
        "condition": attempt.condition.name,
        **score_json(result.score),
        # Also where no call is right, or the right one has no arguments.
        **({"fields": dict(result.score.fields)} if isinstance(item.target, Calls) and result.outcome.scored else {}),
        "reply": reply.text if reply else None,
        "tags": dict(item.tags),
        "question": item.question,
        "answer": item.answer,
        "cluster": item.cluster,
        "windows": attempt.windows,
    }
    judge, grader = (next(iter(attempt.assessed_by(by)), None) for by in (Assessor.JUDGE, Assessor.GRADER))
    of_reply = {
        "reason": attempt.error or attempt.skipped,
        "finish_reason": reply and str(reply.finish),
        "tool_calls": _tool_calls(result),
        "thinking": (reply and reply.thinking) or None,
        "transport": reply and reply.transport,
        "served_by": reply and reply.served_by,
        "prompt": attempt.prompt,
        "heard": attempt.heard,
        "answered_by": answered_by(summary.manifest, attempt.condition),
        "cites": attempt.cites or None,
        "seconds": attempt.seconds,
        "stretch": None if attempt.stretch == 1 else attempt.stretch,
        "frame_times": list(attempt.frames) or None,
        "fps": round(len(attempt.frames) / attempt.seconds, 3) if attempt.frames and attempt.seconds else None,
        "rotations": [{"reply": each.text, "finish_reason": str(each.finish)} for each in attempt.rotations] or None,
    }
    of_checks = {
        "judgement": judge and judge.correct,
        "judge_reply": judge and judge.text,
        "judge_error": judge and judge.error,
        "grader_reply": grader and grader.text,
        "grader_error": grader and grader.error,
        "spot_checks": list(map(_person, attempt.assessed_by(Assessor.PERSON))) or None,
        "rules_outcome": result.overruled and str(result.overruled.outcome),
        "warnings": list(attempt.warnings) or None,
        "latency": attempt.latency,
        **{name: getattr(attempt.usage, name) for name in attempt.usage.__dataclass_fields__},
    }
    optional = merged(of_reply, result.score.metrics, of_checks)
    return merged(row, further, {name: value for name, value in optional.items() if value is not None})


def _tool_calls(result: Result) -> list[Json] | None:
    """As they were read, from the server's field or from the text. Those that cannot be read stay as they came."""
    if (reply := result.attempt.reply) is None:
        return None
    if isinstance(result.item.target, Calls) and result.outcome.answered:
        with suppress(ValueError):
            return [call._asdict() for call in read_calls(reply, result.item.tools)]
    return [{"name": call.name, "arguments": call.arguments} for call in reply.tool_calls] or None


def _person(check: Assessment) -> Json:
    return {"reviewer": check.name} | {
        name: getattr(check, name) for name in ("correct", "satisfied", "sampled", "lapsed")
    }
