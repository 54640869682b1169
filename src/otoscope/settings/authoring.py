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
    folder: OnePath = required(argument("A folder of recordings, with any transcripts and RTTM files next to them."))
    _: KW_ONLY
    out: OnePath = required(
        option("DIR", "The folder to write. To resume, give the same folder again; your edits are kept.")
    )
    asr: str | None = option(
        "MODEL", "The recogniser for recordings that have no transcript, such as whisper:openai/whisper-base."
    )
    diarize: bool = switch("Identify who speaks when from the voices, for recordings that have no speaker labels.")
    speakers: int | None = option(
        "N", "The number of speakers in each recording, for --diarize. [default: detected]", ge=1
    )
    diarizer: str | None = option(
        "NAME", "The model for --diarize: resemblyzer or pyannote. Add :REPO_OR_FOLDER to choose its weights."
    )
    model: str | None = option(
        "MODEL", "An audio model that labels the speakers and their attributes, and rates the clips."
    )
    transcripts: OptionalPath = option("FILE", "One file with the transcripts of all the recordings.")
    rttm: OptionalPath = option("FILE", "One RTTM file with the speaker turns of all the recordings.")
    machine_made: bool = switch(
        "Mark your transcript files as written by a machine, so that they are not taken for reference transcripts."
    )
    no_channels: bool = switch("Do not treat each audio channel as one speaker.")
    clips: Names = option(
        "A,B",
        "The lengths of the clips to cut: short (1 to 2 minutes), long (2 to 5 minutes) or none. [default: {}]",
        default=("short", "long"),
    )
    base_url: str | None = like(ProbeSettings.base_url, default=None)
    asr_base_url: str | None = like(ProbeSettings.asr_base_url, default=None)
    language: str | None = RunSettings.language
    hotwords: str | None = RunSettings.hotwords
    max_audio_seconds: float | None = like(
        RunSettings.max_audio_seconds, help="The longest audio that --model accepts in one request, in seconds."
    )
    max_tokens: int | None = like(
        RunSettings.max_tokens, help="The token limit for one reply. [default: depends on the number of turns]"
    )
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
    device: str = RunSettings.device
    no_cache: bool = RunSettings.no_cache


class QuestionSettings(Settings):
    folders: Paths = required(
        argument(
            "Folders that build annotate wrote, or folders of recordings with their transcripts.", metavar="FOLDER..."
        )
    )
    _: KW_ONLY
    out: OnePath = required(option("SUITE", "The .jsonl file to write. Edited and reviewed items in it are kept."))
    labels: OptionalPath = option(
        "FILE", "A table of facts to ask about. It has a column named recording, and a column for each fact."
    )
    encoding: str | None = like(
        RunSettings.encoding, help="The encoding of the --labels file, if it is not Unicode. [default: detected]"
    )
    tasks: Names = option(
        "A,B",
        "The kinds of question to write: task codes, or the families speaker, spoken, av and records. [default: all]",
        default=(),
    )
    language: Names = option(
        "en,zh", "The languages to write the questions in. [default: the language of each recording]", default=()
    )
    seed: int = option(
        "N",
        "The random seed for choosing the turns to ask about, the wrong options and their order. [default: {}]",
        default=0,
    )
    unbalanced: bool = switch("Also keep items that can be guessed without listening.")
    per_recording: int | None = option(
        "N", "Keep at most N items per recording. [default: 24 for items written by rules; no limit for others]", ge=1
    )
    no_clips: bool = switch(
        "Write no items with voice samples. Use this for a model that accepts only one clip per request."
    )
    min_rating: int = option(
        "N",
        "Leave out clips that build annotate rated lower than N, on a scale of 1 to 5. [default: {}]",
        default=1,
        ge=1,
        le=5,
    )
    machine_made: bool = switch(
        "Mark the transcript files as written by a machine, so that they are not taken for reference transcripts."
    )
    model: str | None = option("MODEL", "A model to write the questions for tasks that rules cannot write.")
    base_url: str | None = AnnotateSettings.base_url
    per_task: int = option(
        "N",
        "How many questions --model is asked to write for each recording and task. [default: {}]",
        default=2,
        ge=1,
        le=20,
    )
    text_only: bool = switch("Send --model only the transcript, with no audio or video.")
    max_tokens: int | None = like(
        RunSettings.max_tokens, help="The token limit for one reply. [default: 384 per question]"
    )
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
    device: str = RunSettings.device
    no_cache: bool = RunSettings.no_cache


AskSettings = AnnotateSettings | QuestionSettings
"""Those of the verbs that have a model write JSON."""


class ScreenSettings(Settings):
    """Those that `run` has too are passed to each model's runs."""

    suite: OnePath = required(argument("The suite file."))
    _: KW_ONLY
    out: OptionalPath = option("SUITE", "Write a .jsonl copy of the suite, with the findings added as tags.")
    model: Strings = option("MODEL", "A model to try the items on. Repeat the flag to give two or more.", default=())
    base_url: Strings = option(
        "URL",
        "The address of the models' server. Give it once for all models, or once for each, in the same order.",
        default=(),
    )
    repeats: int = like(
        RunSettings.repeats, help="How many times to ask each model each item. [default: {}]", default=2
    )
    seed: int = like(
        RunSettings.seed,
        help="The random seed for noise that an item's condition adds. If you give it, it also seeds the models' "
        "sampling. [default: {}]",
    )
    temperature: float = RunSettings.temperature
    max_tokens: int | None = RunSettings.max_tokens
    max_audio_seconds: float | None = RunSettings.max_audio_seconds
    max_frames: int | None = RunSettings.max_frames
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
    device: str = RunSettings.device

    def as_run(self, model: str, base_url: str | None) -> RunSettings:
        passed = (self.given.keys() & RunSettings.fields.keys()) - {"suite", "out", "model", "base_url"} | {"repeats"}
        return RunSettings(model=model, base_url=base_url, **{name: getattr(self, name) for name in passed})


class SynthSettings(Settings):
    scripts: OptionalPath = argument("A TOML file of dialogue scripts. [default: the built-in templates]")
    _: KW_ONLY
    out: OnePath = required(
        option("SUITE", "The .jsonl file or the folder to write. The recordings are written next to the suite.")
    )
    tts: str = option(
        "NAME", "The text-to-speech model: piper, or openai:MODEL for a server. [default: {}]", default="piper"
    )
    voice: Names = option(
        "VOICE",
        "A voice to use for the templates, or NAME=VOICE to set a voice in your scripts. Repeat the flag for more.",
        default=(),
    )
    follows_instructions: bool = switch("Declare that the --tts model follows instructions about tone of voice.")
    variants: Names = option("A,B", f"Which templates to use: {_VARIANTS}. [default: all]", default=())
    pairs: int = option(
        "N",
        "The number of pairs for each variant. A pair is two dialogues that differ in one fact. [default: {}]",
        default=3,
        ge=1,
        le=MOST_PAIRS,
    )
    language: Literal["en", "zh"] = option(
        "CODE", "The language of the templates: en or zh. [default: {}]", default="en"
    )
    seed: int = option("N", "The random seed for the templates, small talk and noise. [default: {}]", default=0, ge=0)
    codec: Codec = option("NAME", "The audio format: opus, or flac, which is lossless. [default: {}]", default="opus")
    base_url: str | None = AnnotateSettings.base_url
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
