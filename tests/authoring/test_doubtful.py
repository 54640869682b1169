"""No question rests on a turn that a diariser doubts, until somebody confirms it."""

from itertools import chain
from pathlib import Path

import pytest
from support.sound import tone, write_wav

from otoscope.authoring.annotate.annotation import Annotation, Segment
from otoscope.authoring.annotate.stored import ClipFiles, store
from otoscope.authoring.asking import Unusable
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.proposal import checked
from otoscope.authoring.questions.rules import BY_RULE, derive
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import WORDINGS
from otoscope.core.span import Span

LINES = [
    "shall we move the launch to march",
    "i would rather wait until testing ends",
    "our budget is only three thousand pounds",
    "somebody should ring the printers this afternoon",
    "the green folder went missing on friday",
    "nobody told me about any new deadline",
]


def annotation(doubtful, path=Path("a.wav")):
    segments = tuple(
        Segment(Span(4 * at + 1, 4 * at + 4), line, "xy"[at % 2], doubtful=at == doubtful)
        for at, line in enumerate(LINES)
    )
    return Annotation(name="a", recording=path, source=path, span=Span(0, 25), segments=segments)


@pytest.mark.parametrize("doubtful", range(len(LINES)))
def test_no_rule_quotes_plays_or_counts_a_doubtful_turn(doubtful):
    clip = annotation(doubtful)
    balance = derive([Conversation(clip, "a")], BY_RULE, WORDINGS["en"], 0)
    drafts, turn = [*chain(*balance.blocks), *balance.spare], clip.segments[doubtful]
    assert drafts
    for draft in drafts:
        assert not any(turn.text in text for text in (draft.question, *draft.answerable))
        assert not any(span.overlap(turn.span) for span in (*draft.evidence, *(each.span for each in draft.clips)))
        assert draft.scheme or draft.task.code != "SC", "the whole recording's speakers were counted"


@pytest.mark.parametrize(("doubtful", "ranks"), [(0, {}), (1, {"x": 1}), (2, {"x": 1, "y": 2})])
def test_the_order_of_speakers_is_known_only_before_a_doubtful_turn(doubtful, ranks):
    assert Conversation(annotation(doubtful), "a").ranks == ranks


@pytest.mark.parametrize(
    ("question", "doubtful"),
    [
        ("What is the budget?", 2),
        ('What budget is named after "wait until testing ends"?', 1),
        ("What budget is named after the turn from 5 s to 8 s?", 1),
    ],
)
def test_a_model_may_not_cite_quote_or_point_at_a_doubtful_turn(question, doubtful):
    task = next(task for task in TASKS.values() if task.extractive)
    wrote = {"question": question, "answer": "three thousand", "evidence": [{"start": 9, "end": 12, "quote": LINES[2]}]}
    assert checked(wrote, Conversation(annotation(5), "a"), task, "en")
    with pytest.raises(Unusable, match="doubtful"):
        checked(wrote, Conversation(annotation(doubtful), "a"), task, "en")


def test_the_mark_is_stored_and_checking_the_clip_lifts_it(tmp_path):
    write_wav(tmp_path / "a.wav", tone(300, 25))
    store(annotation(1, tmp_path / "a.wav"), tmp_path)
    path = tmp_path / "a.annotation.json"
    assert (tmp_path / "transcripts/a.seglst.json").read_text().count('"doubtful": true') == 1
    assert [at for at, segment in enumerate(ClipFiles(path).read().segments) if segment.doubtful] == [1]
    path.write_text(path.read_text().replace('"checked": false', '"checked": true'))
    assert not any(segment.doubtful for segment in ClipFiles(path).read().segments)
