"""The verb: a folder of recordings in, a folder of annotated clips out."""

import asyncio
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from otoscope.authoring.annotate.annotation import Annotation, Segment
from otoscope.authoring.annotate.cutting import LENGTHS, clip_spans
from otoscope.authoring.annotate.diarizing import diarize, spoken_turns
from otoscope.authoring.annotate.listening import Listener
from otoscope.authoring.annotate.recognising import transcribe
from otoscope.authoring.annotate.sidecars import Given, Sidecars
from otoscope.authoring.annotate.source import SourceRecording, open_sources
from otoscope.authoring.annotate.speakers import assigned, channel_turns
from otoscope.authoring.annotate.stored import ClipFiles, annotation_files, is_edited, store
from otoscope.authoring.asking import Unusable, ask_all, model_options
from otoscope.conditions.gather import all_of
from otoscope.conditions.recognition import Recogniser, recognise_sentences
from otoscope.core.errors import CallFailed, InputError
from otoscope.core.request import Ask, Role
from otoscope.core.span import Span
from otoscope.media.encode import encode
from otoscope.media.mp4 import mp4_bytes
from otoscope.media.speech import utterances
from otoscope.media.wav import read_samples
from otoscope.models.base import LocalModel, Model
from otoscope.models.diarization.registry import open_diarizer
from otoscope.models.registry import only_transcribes, open_model, open_recogniser, shares_address
from otoscope.report.progress import Progress
from otoscope.settings.authoring import AnnotateSettings
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of, replacing


@dataclass
class Annotated:
    clips: list[Annotation] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """The clips that a person has edited, and that were left as they are."""
    removed: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    """Why, for each recording that the same command would try again."""
    unlabelled: dict[str, str] = field(default_factory=dict)
    """Why, for each clip whose labels the model's reply did not give."""
    refused: Counter[str] = field(default_factory=Counter)
    """Single labels that were not taken, by reason."""


def annotate(settings: AnnotateSettings, progress: Progress) -> Annotated:
    if unknown := [kind for kind in settings.clips if kind not in (*LENGTHS, "none")]:
        raise InputError(f"--clips: '{unknown[0]}' is no length; choose from short, long and none")
    if (settings.speakers or settings.diarizer) and not settings.diarize:
        raise InputError(f"--{'speakers' if settings.speakers else 'diarizer'} is a setting of --diarize; add that too")
    if settings.out.exists() and not settings.out.is_dir():
        raise InputError(f"--out {settings.out} is a file; name a folder")
    sidecars = Sidecars(
        settings.folder, transcripts=settings.transcripts, rttm=settings.rttm, machine=settings.machine_made
    )
    for folder in sidecars.subfolders:
        if folder.resolve() not in (settings.out.resolve(), settings.out.resolve() / "clips"):
            progress.say(f"{folder}: a subfolder is not read; annotate it by itself")
    if not sidecars.recordings:
        raise InputError(f"{settings.folder} holds no recording; name the folder that has the audio or video files")
    stored = {each.name: each for each in map(ClipFiles, annotation_files(settings.out))}
    recordings = progress.track("Reading", sidecars.recordings)
    sources = open_sources(sidecars, recordings, split_channels=not settings.no_channels)
    for source in sources:
        for note in source.given.notes:
            progress.say(f"{source.path}: {note}")
    _require_own_names(sources, stored, settings.out)
    models = _open_models(settings, sources)
    annotator = _Annotator(settings, models, stored, progress)
    jobs = [partial(annotator.annotate, source) for source in sources]
    outcomes = ask_all("Annotating", jobs, models, settings.out / "replies.jsonl", settings, progress)
    for source, outcome in zip(sources, outcomes, strict=True):
        if isinstance(outcome, CallFailed):
            annotator.done.failed[str(source.path)] = str(outcome)
    annotator.done.clips.sort(key=lambda clip: clip.name)
    return annotator.done


def _same_file(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _require_own_names(sources: Sequence[SourceRecording], stored: dict[str, ClipFiles], out: Path) -> None:
    """Several folders may be annotated into one, as long as no recording takes another's place."""
    by_stem = {source.name: source for source in sources}
    for each in stored.values():
        source = by_stem.get(each.source.stem) or by_stem.get(each.source.name)
        if source and each.source.exists() and not _same_file(each.source.parent, source.path.parent):
            raise InputError(
                f"{out} already holds {each.source}, which is named like {source.path}; name another --out"
            )


def _needs_words(source: SourceRecording) -> bool:
    return source.given.segments is None and not source.silent(Span(0, source.seconds))


def _open_models(settings: AnnotateSettings, sources: Sequence[SourceRecording]) -> dict[Role, Model]:
    models: dict[Role, Model] = {}
    if settings.diarize and not all(source.given.names_speakers for source in sources):
        models[Role.DIARIZER] = open_diarizer(settings.diarizer, settings.speakers, settings.device)
    if lacking := [source for source in sources if _needs_words(source)]:
        if not settings.asr:
            remedy = "put one beside it, or name a recogniser, such as --asr whisper:openai/whisper-base"
            raise InputError("\n".join(f"{source.path} has no timed transcript; {remedy}" for source in lacking))
        shared = settings.base_url if shares_address(settings.asr, settings.model or settings.asr) else None
        if settings.base_url and not (shared or settings.asr_base_url):
            raise InputError(f"--base-url is for {settings.model}; name the recogniser's server with --asr-base-url")
        options = replace(model_options(settings), language=settings.language, hotwords=settings.hotwords)
        models[Role.RECOGNISER] = open_recogniser(
            settings.asr, replace(options, base_url=settings.asr_base_url or shared)
        )
    if settings.model:
        if only_transcribes(settings.model):
            raise InputError(f"{settings.model} only transcribes; name it with --asr")
        models[Role.LISTENER] = model = open_model(settings.model, model_options(settings))
        if "audio" not in model.accepts.modalities:
            raise InputError(f"--model {settings.model} does not hear; name an audio model")
    return models


class _Annotator:
    def __init__(
        self, settings: AnnotateSettings, models: dict[Role, Model], stored: dict[str, ClipFiles], progress: Progress
    ) -> None:
        self.done = Annotated()
        self._settings, self._models, self._stored, self._progress = settings, models, stored, progress

    async def annotate(self, source: SourceRecording, ask: Ask) -> None:
        """Nothing of a recording is written until every call for it has succeeded."""
        source = replace(source, given=await self._completed(source, ask))
        spans = await asyncio.to_thread(self._spans, source, source.given.segments or ())
        earlier = [each for each in self._stored.values() if _same_file(each.source, source.path)]
        # By name too: a clip whose recording has moved names a source that is no longer this one.
        out, names = self._settings.out, {*spans, *(each.name for each in earlier)}
        kept = {name for name in names if is_edited(out, name)}
        clips = [
            await asyncio.to_thread(self._clip, source, name, span) for name, span in spans.items() if name not in kept
        ]
        labelled = await all_of(self._labelled(clip, source, ask) for clip in clips)
        # Again: somebody may have corrected a clip while the model listened.
        kept |= {name for name in names if is_edited(out, name)}
        for clip in (clip for clip in labelled if clip.name not in kept):
            if backup := store(clip, out):
                self._progress.say(f"{clip.name}: the transcript that was there is now {backup}")
            self.done.clips.append(clip)
        self.done.kept += sorted(kept)
        for each in earlier:
            if each.name not in kept and each.name not in spans:
                each.remove()
                self.done.removed += 1

    async def _completed(self, source: SourceRecording, ask: Ask) -> Given:
        """The user's labels, with the words and speakers that they lack."""
        given, recording = source.given, source.recording
        if not recording or (given.segments is None and not _needs_words(source)):
            return given
        by_channel = []
        if recording.channels and not given.names_speakers:
            by_channel = await asyncio.to_thread(channel_turns, recording.channels)
            if not by_channel:
                self._progress.say(f"{source.path}: its channels do not hold one speaker each, and are mixed")
        who, speakers = None, given.speakers or by_channel
        if self._settings.diarize and (by_channel or given.names_speakers):
            known = "its channels hold a speaker each" if by_channel else "your files name its speakers"
            self._progress.say(f"{source.path}: {known}, so it is not diarized")
        elif isinstance(diarizer := self._models.get(Role.DIARIZER), LocalModel):
            who = await diarize(ask, recording.audio)
            given, speakers = replace(given, speakers_by=diarizer.name), who.turns
        if given.segments is not None:
            segments = assigned(given.segments, speakers) if who or by_channel else given.segments
        else:
            given, accepts = replace(given, words_by=self._settings.asr), self._models[Role.RECOGNISER].accepts
            if who and accepts.gives_times:
                sentences = await recognise_sentences(Recogniser(ask, Role.RECOGNISER, accepts), recording.audio)
                return replace(given, segments=tuple(await asyncio.to_thread(spoken_turns, sentences, who)))
            segments = await transcribe(ask, accepts, recording, speakers, by_channel=bool(by_channel))
        return replace(given, segments=tuple(map(who.marked, segments) if who else segments))

    def _spans(self, source: SourceRecording, segments: Sequence[Segment]) -> dict[str, Span]:
        whole, kinds = Span(0, source.seconds), [kind for kind in self._settings.clips if kind != "none"]
        busy = [[segment.span for segment in segments]]
        if source.recording and any(source.seconds > LENGTHS[kind][1] for kind in kinds):
            speech = [each.span for each in utterances(source.recording.audio, pause=0.2, margin=0.05)]
            busy = [busy[0] + speech, *busy, speech]
        spans = [span for kind in kinds for span in clip_spans(source.seconds, busy, kind)]
        spans += [whole] * ("none" in self._settings.clips)
        return {
            source.name if span == whole else f"{source.name}_{span.start:04.0f}-{span.end:04.0f}": span
            for span in spans
        }

    def _clip(self, source: SourceRecording, name: str, span: Span) -> Annotation:
        segments, by = source.given.segments or (), source.given.words_by
        if span == Span(0, source.seconds):
            return source.clip(name, source.path, span, segments, by)
        sound = source.recording.audio.cut(span) if source.recording else None
        picture = replace(source.video, sound=sound).cut(span) if source.video else None
        cut = picture or sound
        assert cut
        # Named by content: a suite's times hold only for the cut that they were written for.
        path = self._settings.out / "clips" / f"{name}.{digest_of(cut.key)[:8]}.{'mp4' if picture else 'flac'}"
        if not path.exists():
            with replacing(path) as file:
                if picture:
                    file.write(mp4_bytes(picture, Cache.default()))
                elif sound:
                    file.write(encode(read_samples(sound), "flac"))
        return source.clip(name, path, span, segments, by)

    async def _labelled(self, clip: Annotation, source: SourceRecording, ask: Ask) -> Annotation:
        settings = self._settings
        if not (settings.model and source.recording and any(segment.spoken for segment in clip.segments)):
            return clip
        listener = Listener(settings.model, self._models[Role.LISTENER].accepts, settings, settings.max_audio_seconds)
        try:
            clip, refused = await listener.label(ask, clip, source.recording.audio.cut(clip.span))
            self.done.refused.update(refused)
        except Unusable as reason:
            self.done.unlabelled[clip.name] = str(reason)
        return clip
