"""From a suite to a sealed folder and its public sample."""

import io
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.conditions.catalogue import find_procedure
from otoscope.conditions.references import clock_in
from otoscope.core.audio import Audio
from otoscope.core.errors import InputError, Problem
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.core.video import Media
from otoscope.media.shared_sound import Peaks, peaks_of
from otoscope.media.wav import read_samples
from otoscope.pipeline.suite_checks import check_for, require_valid
from otoscope.report.progress import Progress
from otoscope.runs.formats.items import StoredItem
from otoscope.scoring.official import OWN
from otoscope.sealed.copies import Copies, Copy, copies_of, cuts_of
from otoscope.sealed.cuts import without_times
from otoscope.sealed.disclosure import bits_a_submission, cells, steps_for
from otoscope.sealed.edition import VAULT, Edition, HeldOutItem
from otoscope.sealed.protocol import SMALLEST_CELL, MediaFile, QuestionSet, SealedQuestion, VoiceSample
from otoscope.sealed.published import Published
from otoscope.sealed.sample import split, write_sample
from otoscope.sealed.scope import sealed_procedure
from otoscope.sealed.vault import VaultWriter
from otoscope.storage.files import replacing
from otoscope.storage.locks import locked
from otoscope.suites.kinds import refuse_kinds
from otoscope.suites.read import read_suite
from otoscope.suites.withheld import require_answers

_LOCK = ".sealing.lock"


@dataclass(frozen=True)
class Sealed:
    edition: str
    held: int
    public: int
    sample: Path | None
    step: float
    """What the overall accuracy is rounded to."""
    bits: float
    """The most that one submission can tell."""


def seal(
    suite: Path,
    out: Path,
    passphrase: str,
    progress: Progress,
    *,
    sample: Path | None = None,
    sample_share: float = 0.1,
    by: str | None = None,
    replacing_edition: bool = False,
) -> Sealed:
    if not 0 <= sample_share <= 0.5:
        raise InputError("--sample-share must be from 0 to 0.5, such as 0.1 for a tenth of the items")
    sample = sample or Path(f"{out.resolve()}-sample")
    if sample.resolve().is_relative_to(out.resolve()) or out.resolve().is_relative_to(sample.resolve()):
        raise InputError("the public sample and the sealed suite must lie apart; choose another --sample")
    found = read_suite(suite)
    require_answers(found, "a sealed suite")
    refuse_kinds(found, "a sealed suite")
    with _locked(out, replacing_edition):
        checked = check_for(found, [find_procedure("av")], progress)
        require_valid([*checked.problems, *_unservable(found, checked.media)], progress)
        by_content = {media: copies_of(media) for media in set(checked.media.values())}
        copies = {item.id: by_content[checked.media[item.id]] for item in found}
        published = Published(out)
        sounds = _peaks(by_content.values(), progress) if sample_share or published.marks else {}
        parts = split(found.items, copies, sounds, sample_share, published)
        public, held = parts.public, parts.held
        if by and not cells(held, by):
            raise InputError(
                f"--by {by}: the held-out items make no two groups of {SMALLEST_CELL} by that tag; leave it out"
            )
        if parts.unused:
            progress.say(
                f"{len(parts.unused)} item(s), such as '{parts.unused[0].id}', were left out, because they would "
                "link the public sample to the sealed items by a quotation or a twin"
            )
        if public:
            published.require_free(sample)
        with replacing(out / VAULT) as file:
            edition = _encrypt(VaultWriter(file, passphrase), held, checked.media, copies, by, progress)
        # In this order, an interruption leaves nothing public that is held out or is not on record.
        published.add(public, copies, sounds)
        written = write_sample(sample, public, copies) if public else None
    return Sealed(edition, len(held), len(public), written, 1 / steps_for(len(held)), bits_a_submission(held, by))


@contextmanager
def _locked(out: Path, replacing_edition: bool) -> Iterator[None]:
    if (out / VAULT).exists():
        if not replacing_edition:
            raise InputError(f"{out} holds an edition; add --replace to put a new one in its place")
    elif out.exists() and (not out.is_dir() or any(not path.name.startswith(".") for path in out.iterdir())):
        raise InputError(f"{out} holds other files; give --out a new or empty folder")
    out.mkdir(parents=True, exist_ok=True, mode=0o700)
    with locked(out / _LOCK, f"sealing {out}"):
        yield


def _peaks(copies: Iterable[Copies], progress: Progress) -> dict[str, Peaks]:
    sounds = {copy.fingerprint: copy.source for copy, _ in copies if copy and isinstance(copy.source, Audio)}
    return {mark: peaks_of(sounds[mark]) for mark in progress.track("Comparing recordings", sorted(sounds))}


def _unservable(suite: Suite, media: Mapping[str, Media]) -> Iterator[Problem]:
    for item in suite:
        faults = ["has no recording; add one, or remove the row"] * (item.recording is None)
        if item.clips_only and item.recording and not media[item.id].recording:
            faults.append("has only voice samples, and its video has no audio; remove the row")
        if reason := OWN.leaves_out(item):
            faults.append(f"{reason}; fix or remove the row")
        try:
            sealed_procedure(item.condition or "audio")
        except InputError:
            faults.append(f"is limited to {item.condition}, which a sealed suite cannot run; remove the row")
        yield from (Problem(suite.place(item), f"item '{item.id}': {fault}") for fault in faults)


def _encrypt(
    vault: VaultWriter,
    items: Sequence[Item],
    media: Mapping[str, Media],
    copies: Mapping[str, Copies],
    by: str | None,
    progress: Progress,
) -> str:
    shown = {item.id: (cuts_of(copies[item.id], item) if item.clips_only else copies[item.id]) for item in items}
    names = {copy: _opaque() + copy.suffix for own in shown.values() for copy in own if copy}
    served, listed = {}, {}
    for copy, name in progress.track("Re-encoding recordings", sorted(names.items(), key=lambda pair: pair[1])):
        content = copy.content()
        served[name], listed[name] = vault.add(io.BytesIO(content)), MediaFile.of(content)
    sources = dict.fromkeys(path for item in items for path in (item.audio, item.video) if path)
    places = {path: Path("media", str(number), path.name) for number, path in enumerate(sources, 1)}
    originals = {}
    for path in progress.track("Encrypting the originals", list(places)):
        with path.open("rb") as file:
            originals[places[path].as_posix()] = vault.add(file)
    questions = [_question(item, media[item.id], shown[item.id], names) for item in items]
    held = [
        HeldOutItem(
            id=question.id,
            item=StoredItem.of(
                replace(item, audio=item.audio and places[item.audio], video=item.video and places[item.video])
            ),
            seconds=media[item.id].seconds,
        )
        for item, question in zip(items, questions, strict=True)
    ]
    # The ids are random, so their order is a shuffle.
    paper = QuestionSet(edition=_opaque(), questions=tuple(sorted(questions, key=lambda each: each.id)), media=listed)
    edition = Edition(paper=paper, held=held, by=by, served=served, originals=originals)
    index = edition.model_dump_json(by_alias=True).encode()
    vault.finish(io.BytesIO(index), len(index))
    return paper.edition


def _question(item: Item, media: Media, copies: Copies, names: Mapping[Copy, str]) -> SealedQuestion:
    audio, video = (names[copy] if copy else None for copy in copies)
    recording, sound = media.recording, copies[0]
    clips = [VoiceSample(label=clip.label, start=clip.span.start, end=clip.span.end) for clip in item.clips]
    silent = bool(recording and recording.warnings and not read_samples(recording.audio).any())
    question = SealedQuestion(
        id=_opaque(),
        question=item.question,
        options=item.options,
        audio=audio,
        video=video,
        clips=tuple(clips),
        clips_only=item.clips_only,
        condition=item.condition,
        cites=bool(item.evidence.video),
        timed=bool(clock_in(item, media.seconds)),
        silent=silent,
    )
    if sound and sound.cuts:
        return without_times(question, [read_samples(cut) for cut in sound.cuts], media.seconds)
    return question


def _opaque() -> str:
    return secrets.token_hex(8)
