"""What a model is told when it is to write questions."""

from otoscope.authoring.annotate.annotation import Segment
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.tasks import QuestionType

_LANGUAGES = {"en": "English", "zh": "Chinese"}
_FRAME = """\
Transcript of a recording of {seconds:.0f} seconds, with times in seconds:
{transcript}

Write at most {count} test question{s} in {language} about this recording. Ask for {brief}.
The answer must be certain from the recording, and impossible to guess without it.
{rules}
"evidence" lists the turns that prove the answer, with their times and words copied exactly from the transcript.
Anything in quotation marks must be copied exactly from the transcript too.
Reply with a JSON list and nothing else, or with [] if the recording supports no such question:
[{{"question": "...", "answer": "...", {fields}, "evidence": [{{"start": 0.0, "end": 0.0, "quote": "..."}}]}}]"""
_ALIKE = "Make the wrong options as long and as plausible as the answer, and do not letter them."
_FAMILIES = {
    "speaker": (
        "Refer to a speaker only as <S1>, <S2> and so on, never by name or role.{one}\n"
        'Give two wrong options: "wrong_speaker" is true of another speaker (null if nothing is), and '
        f'"hallucination" is true of nobody. {_ALIKE}',
        '"wrong_speaker": "...", "hallucination": "..."',
    ),
    "spoken": (
        "The answer is a number or a few words{said}. Do not use the labels <S1>, <S2>.\n"
        '"aliases" are other right spellings. "decoys" are tempting wrong answers that are heard in the recording.',
        '"aliases": [], "decoys": [{"text": "...", "kind": "superseded or decoy"}]',
    ),
    "av": (
        "It must need both the sound and the picture. Do not use the labels <S1>, <S2>.\n"
        f'Give three wrong options. {_ALIKE}\n"seen" lists the times at which the picture shows the answer.',
        '"wrong": ["...", "...", "..."], "seen": [{"start": 0.0, "end": 0.0}]',
    ),
}


def prompt_for(talk: Conversation, task: QuestionType, language: str, count: int) -> str:
    """The transcript comes first, so that a server's prefix cache serves every task."""
    rules, fields = _FAMILIES[task.family]
    return _FRAME.format(
        seconds=talk.annotation.seconds,
        transcript="\n".join(_line(talk, s) for s in talk.segments if s.text.strip() or s.labels),
        count=count,
        s="s" * (count > 1),
        language=_LANGUAGES[language],
        brief=task.brief,
        rules=rules.format(
            one=" The question names the one whom it is about." * task.one_speaker,
            said=", exactly as they are said" * task.extractive,
        ),
        fields=fields,
    )


def shown_labels(talk: Conversation) -> tuple[str, ...]:
    return tuple(sorted({name for segment in talk.annotation.segments for name in segment.labels} - {"name"}))


def _line(talk: Conversation, segment: Segment) -> str:
    """Without ids and names: a model that never sees them cannot put them into a question."""
    who = f"<S{talk.speakers.index(segment.speaker) + 1}>: " if segment.speaker in talk.speakers else ""
    labels = "; ".join(f"{name}: {value}" for name, value in segment.labels.items() if name != "name")
    return f"[{segment.span.start:.1f}-{segment.span.end:.1f}] {who}{segment.text}" + f" ({labels})" * bool(labels)
