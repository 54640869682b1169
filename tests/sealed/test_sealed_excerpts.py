"""Sealing rows that use a stretch of a longer file."""

from dataclasses import replace

import numpy as np
from support.sound import pitch, write_wav

import otoscope
from otoscope.core.span import Span
from otoscope.media.decode import decode
from otoscope.storage.cache import Cache


def test_the_sample_holds_only_the_stretch_and_the_owner_gets_the_row_back(project, owner, rows):
    suite = rows(40)
    for path in project.folder.glob("clip*.wav"):
        samples = otoscope.read_samples(decode(path, Cache.default()).audio)
        write_wav(path, np.r_[np.zeros(16000), samples, np.zeros(16000)])
    project.write("suite.jsonl", [row | {"audio_start": 1, "audio_end": 1.2, "evidence": "1-1.1"} for row in suite])
    assert owner.seal("--sample-share", 0.2).status == 0 and owner.open().status == 0
    items = {item.id: item for item in otoscope.load_suite("suite.jsonl")}
    public, held = (otoscope.load_suite(f"{name}/suite.jsonl") for name in ("sealed-sample", "opened"))
    assert len(public) and len(held) and all(replace(now, audio=items[now.id].audio) == items[now.id] for now in held)
    for item in public:
        samples = otoscope.read_samples(decode(item.audio, Cache.default()).audio)
        assert (item.excerpt, item.evidence.audio) == (None, (Span(0, 0.1),))
        assert (len(samples), pitch(samples)) == (3200, int(item.answer))
