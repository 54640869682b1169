"""A server that hears only the start of a clip gives itself away by its token counts."""

import asyncio
import math
from pathlib import Path

import numpy as np
import pytest
from support.server import completion, error
from support.sound import pitch, tone, write_wav

from otoscope.core.audio import RATE, Audio
from otoscope.core.request import Reply, Request, Role, Usage, one_message
from otoscope.runs.audio_cutoff import AudioCounts


def cut_at(limit):
    return lambda seconds: round(25 * min(seconds, limit))


def padded(seconds):
    return 375 * math.ceil(seconds / 30)


@pytest.mark.parametrize("apart", [True, False], ids=["audio tokens", "prompt tokens"])
@pytest.mark.parametrize(
    ("count", "lengths", "cutoff", "checks"),
    [
        (cut_at(30), (40, 52, 63), 30, True),
        (cut_at(30), (8, 20, 33), 30, True),
        (cut_at(30), (45,), 30, True),
        (cut_at(20), (24, 28), 20, True),
        (cut_at(300), (100, 590, 600), 300, True),
        (lambda seconds: 188, (3, 40), 30, True),
        (lambda seconds: 188, (3, 28), None, True),
        (padded, (35, 45, 59), None, True),
        (lambda seconds: round(6.25 * seconds) + 20, (5, 90), None, True),
        (cut_at(1000), (8, 40, 52, 63), None, False),
        (cut_at(1000), (45,), None, False),
        (lambda seconds: 25, (40, 63), None, False),
    ],
)
def test_a_cutoff_is_told_from_padding_and_costs_nothing_where_counts_grow(count, lengths, cutoff, checks, apart):
    asked, counts = [], AudioCounts()

    def reply(request):
        tokens = sum(count(clip.seconds) for clip in request.audio)
        return Reply("yes", usage=Usage(tokens + 4, 1, tokens if apart else None))

    async def ask(request):
        asked.append(request)
        return reply(request)

    for seconds in lengths:
        clip = Audio(Path(), str(seconds), 44, seconds * RATE, 0, seconds * RATE)
        request = Request(Role.LISTENER, one_message(clip, "Which pitch?"))
        counts.note(request, reply(request))
    assert asyncio.run(counts.cutoff(ask)) == cutoff
    assert bool(asked) is checks and len(asked) <= 4


def test_recordings_that_a_server_cuts_are_asked_again_in_windows(project, serve):
    rows = project.tone_rows(3)
    for row, seconds in zip(rows[1:], (33, 41), strict=True):
        write_wav(project.folder / row["audio"], np.r_[np.zeros((seconds - 1) * RATE), tone(int(row["answer"]))])
    project.write("suite.jsonl", rows)
    broken = True

    def hears_30_seconds(call):
        if not call.audio:
            return next(row["answer"] for row in rows if row["answer"] in call.text)
        if broken and len(call.audio[0]) == 30 * RATE:
            return error(400, "not now")
        heard = np.trim_zeros(call.audio[0][: 30 * RATE])
        usage = {"prompt_tokens": 800, "prompt_tokens_details": {"audio_tokens": 750}}
        return completion(str(pitch(heard)) if len(heard) else "nothing", usage=usage)

    server = serve(hears_30_seconds)
    assert project.run(server).status == 3
    assert [row["outcome"] for row in project.rows()] == ["correct", "error", "error"]
    broken = False
    done = project.run(server)
    assert [(row["outcome"], row.get("windows", 0)) for row in project.rows()] == [("correct", n) for n in (0, 2, 2)]
    assert done.status == 0 and "hears only 30 s" in done.out
    assert "0 answered now" in project.run(server).err
