"""The settings of `build annotate`, `questions`, `screen` and `synth`."""

from dataclasses import KW_ONLY
from typing import Literal

from otoscope.settings.base import Settings, argument, like, option, required, switch
from otoscope.settings.evaluation import ProbeSettings, RunSettings
from otoscope.settings.values import Names, OnePath, OptionalPath, Paths, Strings

Codec = Literal["opus", "flac"]
MOST_PAIRS = 500
_VARIANTS = (
    "swapped_number, self_correction, decoy, overlap, mixed_accents, buried, "
    "corrected_name, ordered_steps, calculation, sarcasm, emotion"
)


class AnnotateSettings(Settings):
    folder: OnePath = required(argument("Recordings, with any transcripts and RTTM files beside them."))
    _: KW_ONLY
    out: OnePath = required(option("DIR", "The folder to write. Naming it again resumes, and keeps your edits."))
    asr: str | None = option("MODEL", "Transcribes what has no transcript: whisper:openai/whisper-base.")
    diarize: bool = switch("Tell speakers apart by their voices, where nothing else says who speaks.")
    speakers: int | None = option("N", "How many people speak in each recording. [default: found out]", ge=1)
    diarizer: str | None = option("NAME", "resemblyzer or pyannote, with :REPO_OR_FOLDER for its weights.")
    model: str | None = option("MODEL", "An audio model, for speakers, attributes and ratings.")
    transcripts: OptionalPath = option("FILE", "One transcript file for all the recordings.")
    rttm: OptionalPath = option("FILE", "One RTTM file for all the recordings.")
    machine_made: bool = switch("A machine wrote your files.")
    no_channels: bool = switch("Never take channels for speakers.")
    clips: Names = option("A,B", "short (1-2 min), long (2-5), none. [default: {}]", default=("short", "long"))
    base_url: str | None = like(ProbeSettings.base_url, default=None)
    asr_base_url: str | None = like(ProbeSettings.asr_base_url, default=None)
    language: str | None = RunSettings.language
    hotwords: str | None = RunSettings.hotwords
    max_audio_seconds: float | None = like(RunSettings.max_audio_seconds, help="The most that --model hears at once.")
    max_tokens: int | None = like(
        RunSettings.max_tokens, help="Tokens a reply may use. [default: by the number of turns]"
    )
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
    device: str = RunSettings.device
    no_cache: bool = RunSettings.no_cache


class QuestionSettings(Settings):
    folders: Paths = required(argument("What annotate wrote, or recordings beside transcripts.", metavar="FOLDER..."))
    _: KW_ONLY
    out: OnePath = required(option("SUITE", "The .jsonl file to write. Edited and reviewed items in it are kept."))
    labels: OptionalPath = option("FILE", "Your own records: a column named recording, and one for each fact to ask.")
    encoding: str | None = like(RunSettings.encoding, help="That of --labels, if not Unicode. [default: detected]")
    tasks: Names = option("A,B", "Tasks, or speaker, spoken, av or records. [default: all]", default=())
    language: Names = option("en,zh", "Of the questions. [default: each recording's]", default=())
    seed: int = option("N", "Chooses lines, distractors and positions. [default: {}]", default=0)
    unbalanced: bool = switch("Also keep what can be guessed without listening.")
    per_recording: int | None = option("N", "Keep at most N items a recording. [default: 24 by rules]", ge=1)
    no_clips: bool = switch("Use no voice samples, for a model that takes one clip.")
    min_rating: int = option("N", "Leave out clips that are rated lower, of 5. [default: {}]", default=1, ge=1, le=5)
    machine_made: bool = switch("A machine wrote the transcripts.")
    model: str | None = option("MODEL", "Writes the tasks that no rule can.")
    base_url: str | None = AnnotateSettings.base_url
    per_task: int = option(
        "N", "Questions that it is asked for, a recording and task. [default: {}]", default=2, ge=1, le=20
    )
    text_only: bool = switch("Send the model no sound or picture.")
    max_tokens: int | None = like(RunSettings.max_tokens, help="Tokens a reply may use. [default: 384 a question]")
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
    device: str = RunSettings.device
    no_cache: bool = RunSettings.no_cache


AskSettings = AnnotateSettings | QuestionSettings
"""Those of the verbs that have a model write JSON."""


class ScreenSettings(Settings):
    """Those that `run` has too are passed to each model's runs."""

    suite: OnePath = required(argument("The file of questions."))
    _: KW_ONLY
    out: OptionalPath = option("SUITE", "A .jsonl copy to write, with the findings as tags.")
    model: Strings = option("MODEL", "A model to screen with; name two or more.", default=())
    base_url: Strings = option("URL", "The server of all models, or of each in turn.", default=())
    repeats: int = like(RunSettings.repeats, help="Times that each model is asked. [default: {}]", default=2)
    seed: int = like(RunSettings.seed, help="Seeds a row's own noise; if given, sampling too. [default: {}]")
    temperature: float = RunSettings.temperature
    max_tokens: int | None = RunSettings.max_tokens
    max_audio_seconds: float | None = RunSettings.max_audio_seconds
    max_frames: int | None = like(RunSettings.max_frames, help="Frames that the models take; more are thinned evenly.")
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
    device: str = RunSettings.device

    def as_run(self, model: str, base_url: str | None) -> RunSettings:
        passed = (self.given.keys() & RunSettings.fields.keys()) - {"suite", "out", "model", "base_url"} | {"repeats"}
        return RunSettings(model=model, base_url=base_url, **{name: getattr(self, name) for name in passed})


class SynthSettings(Settings):
    scripts: OptionalPath = argument("A TOML file of scripts. [default: the templates]")
    _: KW_ONLY
    out: OnePath = required(option("SUITE", "The .jsonl file to write, with its recordings beside it, or a folder."))
    tts: str = option("NAME", "piper, or openai:MODEL for a speech endpoint. [default: {}]", default="piper")
    voice: Names = option("VOICE", "A voice for the templates, or NAME=VOICE for scripts.", default=())
    follows_instructions: bool = switch("The endpoint's model speaks in the tone that it is asked for.")
    variants: Names = option("A,B", f"Among {_VARIANTS}. [default: all]", default=())
    pairs: int = option("N", "Counterfactual pairs of each variant. [default: {}]", default=3, ge=1, le=MOST_PAIRS)
    language: Literal["en", "zh"] = option("CODE", "The templates' language: en or zh. [default: {}]", default="en")
    seed: int = option("N", "Seeds the templates, small talk and noise. [default: {}]", default=0, ge=0)
    codec: Codec = option("NAME", "opus, or flac, which is lossless. [default: {}]", default="opus")
    base_url: str | None = AnnotateSettings.base_url
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
