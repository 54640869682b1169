"""The settings of `run`, and of the verbs that take some of them: `probe`, `demo`, `score`, `report` and `check`."""

from dataclasses import KW_ONLY
from pathlib import Path
from typing import Literal

from otoscope.core.errors import InputError
from otoscope.settings.base import NEEDED, Settings, argument, like, option, python_only, required, switch
from otoscope.settings.values import (
    Addresses,
    AnySuite,
    Columns,
    JsonObject,
    ModelName,
    Names,
    NamesOrFiles,
    OneAddress,
    OnePath,
    OptionalModelName,
    OptionalPath,
    Paths,
    RepliesPath,
    SuiteOrPath,
    TagValues,
    Weights,
)


class RunSettings(Settings):
    """Of one model on one suite. `settings/batch.py` has the command's, which may name several of each."""

    reads_config = True

    suite: AnySuite = argument("The suite file, or the URL of a sealed suite.")
    model: ModelName = option(
        "MODEL",
        "The model to test: BACKEND:NAME, such as openai:gpt-audio-1.5, or a cascade, RECOGNISER+MODEL.",
        default=NEEDED,
    )
    _: KW_ONLY
    out: OptionalPath = option("DIR", "The run folder to write. To resume a run, give the same folder again.")
    task: Literal["transcribe"] | None = option(
        "transcribe", "Test speech recognition: score a transcript of each recording instead of replies to questions."
    )
    revision: str | None = option(
        "TEXT",
        "A name for the exact weights of --model, such as step-4000. Runs with the same revision share cached replies.",
    )
    conditions: Names = option(
        "A,B",
        "What the model gets with each question, such as audio, oracle (the reference transcript), asr (a "
        "recogniser's transcript) or blind (nothing). [default: audio,oracle,asr, where possible]",
        default=(),
    )
    asr: OptionalModelName = option(
        "MODEL", "The recogniser for the asr conditions, such as whisper:openai/whisper-base."
    )
    text_model: OptionalModelName = option(
        "MODEL", "A text model for the conditions without audio, if --model does not accept text alone."
    )
    base_url: Addresses = option(
        "URL",
        "The address of the model's server, such as http://localhost:8000/v1. Repeat the flag to spread requests over "
        "replicas.",
        default=(),
    )
    asr_base_url: Addresses = option("URL", "The address of the recogniser's server. [default: --base-url]", default=())
    text_base_url: Addresses = option(
        "URL", "The address of the text model's server. [default: --base-url]", default=()
    )
    executor: Literal["local", "ray"] = option(
        "local|ray",
        "Run local models and media decoding on this machine, or on a Ray cluster. [default: {}]",
        default="local",
    )
    ray_address: str | None = option("HOST:PORT", "The Ray cluster to join. [default: start one on this machine]")
    replicas: int | None = option(
        "N", "The number of workers on the Ray cluster. [default: one per GPU, or else one per node]", ge=1, le=4096
    )
    concurrency: int = option(
        "N", "The most requests to have in progress at the same time. [default: {}]", default=8, ge=1, le=4096
    )
    retries: int = option("N", "How many times to retry a failed request. [default: {}]", default=8, ge=0)
    timeout: float = option("S", "The time limit for one request, in seconds. [default: {}]", default=120, gt=0)
    where: TagValues = option(
        "TAG=VALUE", "Run only the items whose tag has this value. Repeat the flag for more values or tags.", default={}
    )
    sample: int | None = option(
        "N",
        "Run a random sample of N items, with the same proportions of tags as the suite. --seed chooses the sample.",
        ge=1,
    )
    limit: int | None = option("N", "Run only the first N items.", ge=1)
    map: Columns = option(
        "FIELD=COLUMN,...", "Say which column of the suite has each field, as in question=Frage.", default=()
    )
    encoding: str | None = option(
        "NAME", "The encoding of text files that are not Unicode, such as cp1250. [default: detected]"
    )
    confine: bool = switch(
        "Refuse file paths that lead outside the suite's folder. Use this for a suite that you downloaded."
    )
    skip_faulty: bool = switch("Skip items with a missing or damaged recording, instead of stopping.")
    max_audio_seconds: float | None = option(
        "S",
        "Split recordings longer than S seconds into windows. The model takes notes on each window, then answers from "
        "the notes.",
        ge=1,
    )
    max_clips: int | None = option("N", "The most audio clips that the model accepts in one request.", ge=1)
    max_frames: int | None = option(
        "N", "The most video frames that the model accepts. If there are more, they are sampled evenly.", ge=1
    )
    inline_limit: float | None = option("MB", "The largest request that the server accepts, in megabytes.", gt=0)
    max_tokens: int | None = option(
        "N", "The token limit for one reply. [default: 64, or 256 for a recording over 2 minutes]", ge=1
    )
    temperature: float = option("T", "The model's sampling temperature. [default: {}]", default=0.0, ge=0, le=2)
    extra_body: JsonObject = option(
        "JSON", "A JSON object of extra fields, such as top_p, to add to each request to --model.", default={}
    )
    prompt: NamesOrFiles = option(
        "NAME",
        "The instruction for the model: a preset such as direct, intent or bare, or a template file. Give several to "
        "compare them. [default: direct]",
        default=(),
    )
    system: str | None = option("TEXT", "The system prompt to send to the model.")
    tool_calling: Literal["native", "prompt"] = option(
        "native|prompt",
        "Give the model an item's tools through its own tool-calling interface (native), or as text in the prompt. "
        "[default: native, where possible]",
        default="native",
    )
    repeats: int = option(
        "N", "Ask each item N times, and also report the mean, pass@k and majority vote.", default=1, ge=1, le=1000
    )
    seed: int = option(
        "N",
        "The random seed for --sample, noise and masks. If you give it, it also seeds the model's sampling. [default: "
        "{}]",
        default=0,
    )
    noise: Paths = option(
        "PATH", "Noise recordings for the @noise modifier, or a folder of them. [default: pink noise]", default=()
    )
    language: str | None = option(
        "CODE", "The spoken language, such as zh, to tell the recogniser. [default: detected]"
    )
    hotwords: str | None = option("TEXT", "Names and terms that the recogniser should expect to hear.")
    device: str = option(
        "NAME",
        "The device for local models: cpu, cuda or cuda:N. [default: {}]",
        default="auto",
        pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$",
    )
    rules: str | None = option(
        "NAME", "Score by a benchmark's official rules, such as mmau. Otoscope's own score is reported too."
    )
    authors_files: OptionalPath = option(
        "PATH",
        "The benchmark authors' code or data set card, which some --rules need. Their Python code is run, so use only "
        "files that you trust.",
    )
    normaliser: Literal["otoscope", "whisper"] | None = option(
        "otoscope|whisper",
        "How to normalise text before counting transcription errors. Use whisper to compare with published figures. "
        "[default: otoscope]",
    )
    evidence: bool = switch("On every item, ask the model to cite the time intervals that support its reply.")
    grader: OptionalModelName = option(
        "rules|local|MODEL",
        "Who grades the replies that the scoring rules are unsure of: rules (keep their best guess), local (a small "
        "model on this machine) or a text model. Rubrics need a text model. [default: local]",
    )
    grader_base_url: str | None = option(
        "URL", "The address of the grader's server. [default: --judge-base-url, or else --base-url]"
    )
    judge: OptionalModelName = option(
        "MODEL",
        "A text model that gives a second opinion on wrong replies, without changing the score. Some official --rules "
        "need one too.",
    )
    judge_base_url: str | None = option("URL", "The address of the judge's server.")
    bertscore: str | None = option(
        "ENCODER", "Also report BERTScore, using this text encoder, such as FacebookAI/roberta-base."
    )
    by: Names = option("TAG", "Also show accuracy for each value of this tag, even if it has many values.", default=())
    weights: Weights = option(
        "DIMENSION=W,...",
        "The weight of each dimension in the weighted total, as in knowledge=2. [default: equal]",
        default={},
        ge=0,
    )
    lang: Literal["en", "zh"] | None = option(
        "en|zh", "The language of report.html. [default: the run folder's last setting, or en]"
    )
    no_media: bool | None = switch(
        "Leave recordings, questions, transcripts and replies out of report.html. The run folder remembers this "
        "setting.",
        opposite="--media",
    )
    config: OptionalPath = option("FILE", "Read settings from a TOML file. Flags override the file.")
    no_cache: bool = switch("Do not share replies with other runs through the cache.")
    submit_empty: bool = switch("Submit to a sealed suite even if some replies are empty.")
    progress: bool = python_only(True)

    def check(self) -> None:
        from otoscope.models.live import live_among

        if self.revision is not None and not self.revision.strip():
            raise InputError("--revision is empty; name the weights, as by a commit or a checkpoint, or leave it out")
        if self.executor == "ray" and (live := live_among(self.given.values())):
            raise InputError(
                f"{live[0]} is a callable in this process, which Ray's workers cannot import. "
                "Put it in a module and name it as 'python:MODULE:NAME', or leave out executor='ray'"
            )


class DiagnoseSettings(RunSettings):
    """Of a run that goes on to experiments."""


class ProbeSettings(Settings):
    model: OptionalModelName = like(RunSettings.model, default=None)
    _: KW_ONLY
    base_url: OneAddress = like(
        RunSettings.base_url, help="The address of the model's server, such as http://localhost:8000/v1."
    )
    asr_base_url: OneAddress = like(
        RunSettings.asr_base_url, help="The address of the recogniser's server. [default: --base-url]"
    )
    concurrency: int = RunSettings.concurrency
    retries: int = RunSettings.retries
    timeout: float = RunSettings.timeout
    max_audio_seconds: float | None = RunSettings.max_audio_seconds
    max_clips: int | None = RunSettings.max_clips
    inline_limit: float | None = RunSettings.inline_limit
    max_tokens: int | None = RunSettings.max_tokens
    temperature: float = RunSettings.temperature
    extra_body: JsonObject = RunSettings.extra_body
    prompt: NamesOrFiles = RunSettings.prompt
    system: str | None = RunSettings.system
    language: str | None = RunSettings.language
    hotwords: str | None = RunSettings.hotwords
    device: str = RunSettings.device
    config: OptionalPath = RunSettings.config
    progress: bool = RunSettings.progress

    def as_run(self) -> RunSettings:
        """Only now is `config` read: it is a run's file, and may hold any of a run's settings."""
        from otoscope.settings.batch import BatchSettings

        batch = BatchSettings(**self.given)
        if len(batch.models) > 1:
            raise InputError(f"{self.config} names {len(batch.models)} models; choose one with --model")
        return batch.first


class DemoSettings(Settings):
    out: OnePath = option("DIR", "The run folder.  [default: {}]", default=Path("runs/demo"))
    model: str = option(
        "MODEL", "The model to diagnose.  [default: {}]", default="whisper:openai/whisper-tiny+hf:google/flan-t5-base"
    )
    asr: OptionalModelName = RunSettings.asr
    base_url: OneAddress = ProbeSettings.base_url
    limit: int | None = RunSettings.limit
    grader: OptionalModelName = RunSettings.grader
    lang: Literal["en", "zh"] | None = RunSettings.lang
    no_media: bool | None = RunSettings.no_media

    def as_diagnosis(self, suite: Path) -> DiagnoseSettings:
        return DiagnoseSettings(suite, language="en", **{name: getattr(self, name) for name in self.fields})


class ScoreSettings(Settings):
    suite: SuiteOrPath = required(
        argument("The suite file, or a folder of recordings with their reference transcripts.")
    )
    replies: RepliesPath = argument("A file with an id and a reply in each row. [default: the replies in SUITE]")
    _: KW_ONLY
    out: OnePath = required(option("DIR", "The run folder to write."))
    task: Literal["transcribe"] | None = RunSettings.task
    language: str | None = like(
        RunSettings.language, help="The language of the transcripts, for items that do not state one."
    )
    reply_field: str = option("NAME", "The column that contains the reply. [default: {}]", default="reply")
    map: Columns = RunSettings.map
    encoding: str | None = RunSettings.encoding
    confine: bool = RunSettings.confine
    rules: str | None = RunSettings.rules
    authors_files: OptionalPath = RunSettings.authors_files
    normaliser: Literal["otoscope", "whisper"] | None = RunSettings.normaliser
    evidence: bool = RunSettings.evidence
    grader: OptionalModelName = RunSettings.grader
    grader_base_url: str | None = like(
        RunSettings.grader_base_url, help="The address of the grader's server. [default: --judge-base-url]"
    )
    judge: OptionalModelName = RunSettings.judge
    judge_base_url: str | None = RunSettings.judge_base_url
    bertscore: str | None = RunSettings.bertscore
    by: Names = RunSettings.by
    weights: Weights = RunSettings.weights
    lang: Literal["en", "zh"] | None = RunSettings.lang
    no_media: bool | None = RunSettings.no_media
    concurrency: int = python_only(RunSettings.concurrency)
    retries: int = python_only(RunSettings.retries)
    timeout: float = python_only(RunSettings.timeout)
    no_cache: bool = python_only(RunSettings.no_cache)
    progress: bool = RunSettings.progress


class RescoreSettings(Settings):
    folder: OnePath = required(argument("The run folder to score again.", metavar="DIR"))
    _: KW_ONLY
    rules: str | None = RunSettings.rules
    grader: OptionalModelName = like(
        RunSettings.grader, help="Grade the unsure replies again with this grader. [default: keep the stored verdicts]"
    )
    grader_base_url: str | None = like(RunSettings.grader_base_url, help="The address of the grader's server.")
    normaliser: Literal["otoscope", "whisper"] | None = RunSettings.normaliser
    by: Names = RunSettings.by
    weights: Weights = RunSettings.weights
    lang: Literal["en", "zh"] | None = RunSettings.lang
    no_media: bool | None = RunSettings.no_media
    export: Names = option(
        "FORMAT,...",
        "Export to DIR/export/: the tables (md, csv, tex), the charts (svg), or the items as a suite (jsonl) or as "
        "training messages (chat).",
        default=(),
    )
    where: Names = option(
        "NAME=VALUE", "Export only the items that match, as in outcome=wrong or cause=misheard.", default=()
    )
    concurrency: int = python_only(RunSettings.concurrency)
    retries: int = python_only(RunSettings.retries)
    timeout: float = python_only(RunSettings.timeout)
    no_cache: bool = python_only(RunSettings.no_cache)
    progress: bool = RunSettings.progress


class CheckSettings(Settings):
    suite: OnePath = required(ScoreSettings.suite)
    page: OptionalPath = argument("The .html file or folder that --report writes to. [default: next to SUITE]")
    _: KW_ONLY
    report: bool = switch(
        "Also write an HTML page and a JSON file that describe the suite's durations and evidence, by level and tag."
    )
    lang: Literal["en", "zh"] = like(
        RunSettings.lang, help="The language of the --report page. [default: {}]", default="en"
    )
    task: Literal["transcribe"] | None = like(
        RunSettings.task,
        help="Check the suite for a speech recognition test, which needs reference transcripts instead of questions.",
    )
    map: Columns = RunSettings.map
    encoding: str | None = RunSettings.encoding
    confine: bool = RunSettings.confine

    def check(self) -> None:
        if self.page and not self.report:
            raise InputError(f"check takes one suite; to write a page to {self.page}, add --report")


AssessSettings = RunSettings | ScoreSettings
"""Those of the verbs that may ask a judge."""
ReportSettings = RunSettings | ScoreSettings | RescoreSettings
"""Those of the verbs that write a run folder's outputs."""
