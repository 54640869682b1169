"""Questions with `clips_only` are served their cuts alone. The cuts' times are often the evidence."""

from collections.abc import Sequence

import numpy as np

from otoscope.conditions.state import LONG_RECORDING
from otoscope.core.audio import RATE
from otoscope.media.encode import decode_flac, encode
from otoscope.media.wav import Samples
from otoscope.sealed.edition import Edition
from otoscope.sealed.protocol import Cut, MediaFile, SealedQuestion, VoiceSample
from otoscope.sealed.vault import Vault


def without_times(question: SealedQuestion, cuts: Sequence[Samples], seconds: float | None) -> SealedQuestion:
    """`seconds` is the length of the whole recording."""
    changes = {
        "clips": tuple(Cut(label=clip.label, length=len(cut)) for clip, cut in zip(question.clips, cuts, strict=True)),
        "video": None,
        "silent": not any(cut.any() for cut in cuts),
        "long": (seconds or 0) > LONG_RECORDING,
    }
    return question.model_copy(update=changes)


def with_cuts(edition: Edition, vault: Vault) -> tuple[Edition, dict[str, bytes]]:
    """Earlier releases sealed such a question with its whole recording. The new files are never written to disk."""
    questions, listed = {each.id: each for each in edition.paper.questions}, dict(edition.paper.media)
    seconds = {held.id: held.seconds for held in edition.held}
    uncut: dict[str, list[SealedQuestion]] = {}
    for each in questions.values():
        if each.clips_only and each.audio and isinstance(each.clips[0], VoiceSample):
            uncut.setdefault(each.audio, []).append(each)
    files = {}
    for whole, own in uncut.items():
        samples = decode_flac(b"".join(vault.read(edition.served[whole])))
        for each in own:
            cuts = [samples[round(span.start * RATE) : round(span.end * RATE)] for span in each.spans]
            file = MediaFile.of(content := encode(np.concatenate(cuts), "flac"))
            name = f"{file.sha256[:16]}.flac"
            files[name], listed[name] = content, file
            questions[each.id] = without_times(each, cuts, seconds[each.id]).model_copy(update={"audio": name})
    used = {name for each in questions.values() for name in (each.audio, each.video)}
    media = {name: file for name, file in listed.items() if name in used}
    paper = edition.paper.model_copy(update={"questions": tuple(questions.values()), "media": media})
    served = {name: part for name, part in edition.served.items() if name in used}
    return edition.model_copy(update={"paper": paper, "served": served}), files
