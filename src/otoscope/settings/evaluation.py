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

    suite: AnySuite = argument("A file of questions, or a URL.")
    model: ModelName = option(
        "MODEL", "BACKEND:NAME, such as openai:gpt-audio-1.5, or RECOGNISER+MODEL.", default=NEEDED
    )
    _: KW_ONLY
    out: OptionalPath = option("DIR", "The run folder. Naming it again resumes.")
    task: Literal["transcribe"] | None = option("transcribe", "Score a transcript of each recording, not answers.")
    revision: str | None = option("TEXT", "Names the weights behind --model, so that runs can share its replies.")
    conditions: Names = option(
        "A,B", "What the model is shown. [default: audio,oracle,asr, where possible]", default=()
    )
    asr: OptionalModelName = option("MODEL", "The recogniser of the asr conditions.")
    text_model: OptionalModelName = option("MODEL", "Answers the conditions without sound, if --model cannot.")
    base_url: Addresses = option(
        "URL", "The model's server, such as http://localhost:8000/v1. Repeat it for replicas.", default=()
    )
    asr_base_url: Addresses = option("URL", "The recogniser's servers. [default: --base-url]", default=())
    text_base_url: Addresses = option("URL", "The text model's servers. [default: --base-url]", default=())
    executor: Literal["local", "ray"] = option(
        "local|ray", "Where local models and decoding run. [default: {}]", default="local"
    )
    ray_address: str | None = option("HOST:PORT", "The Ray cluster to join. [default: start one here]")
    replicas: int | None = option("N", "Ray actors. [default: one a GPU, or else one a node]", ge=1, le=4096)
    concurrency: int = option("N", "Requests in flight at once. [default: {}]", default=8, ge=1, le=4096)
    retries: int = option("N", "Attempts after the first. [default: {}]", default=8, ge=0)
    timeout: float = option("S", "Seconds that one call may take. [default: {}]", default=120, gt=0)
    where: TagValues = option("TAG=VALUE", "Run only the items with this tag. Repeat it for more.", default={})
    sample: int | None = option("N", "Run N items, drawn by --seed, that keep the tags' proportions.", ge=1)
    limit: int | None = option("N", "Run only the first N items.", ge=1)
    map: Columns = option("FIELD=COLUMN,...", "The columns that hold fields, as in question=Frage.", default=())
    encoding: str | None = option("NAME", "Of text files that are not Unicode, such as cp1250. [default: detected]")
    confine: bool = switch("Keep a downloaded suite's paths inside its folder.")
    skip_faulty: bool = switch("Skip items with a missing or damaged recording.")
    max_audio_seconds: float | None = option("S", "Split longer recordings at pauses, and answer from notes.", ge=1)
    max_clips: int | None = option("N", "Clips that the model takes in one request.", ge=1)
    max_frames: int | None = option("N", "Frames that the model takes; more are thinned evenly.", ge=1)
    inline_limit: float | None = option("MB", "The largest request that the service takes.", gt=0)
    max_tokens: int | None = option("N", "Tokens a reply may use. [default: 64; 256 past 2 minutes]", ge=1)
    temperature: float = option("T", "Sampling temperature. [default: {}]", default=0.0, ge=0, le=2)
    extra_body: JsonObject = option("JSON", "Fields to add to each request to --model, such as top_p.", default={})
    prompt: NamesOrFiles = option("NAME", "direct, intent, bare or a template file. [default: direct]", default=())
    system: str | None = option("TEXT", "A system prompt.")
    tool_calling: Literal["native", "prompt"] = option(
        "native|prompt", "How a model gets an item's tools. [default: native, where it can]", default="native"
    )
    repeats: int = option("N", "Ask everything N times: the mean, pass@k, majority vote.", default=1, ge=1, le=1000)
    seed: int = option("N", "Seeds --sample, noise and masks; if given, sampling too. [default: {}]", default=0)
    noise: Paths = option("PATH", "Recordings for @noise, or their folder. [default: pink]", default=())
    language: str | None = option("CODE", "The language for recognisers, such as zh. [default: detected]")
    hotwords: str | None = option("TEXT", "Names and terms for recognisers to expect.")
    device: str = option(
        "NAME",
        "Where local models run: cpu, cuda or cuda:N. [default: {}]",
        default="auto",
        pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$",
    )
    rules: str | None = option("NAME", "Score by a benchmark's official rule, with ours beside it.")
    authors_files: OptionalPath = option(
        "PATH", "The benchmark's code or card, for --rules. Its scorers are run as Python."
    )
    normaliser: Literal["otoscope", "whisper"] | None = option(
        "otoscope|whisper", "How text is normalised for error rates. [default: otoscope]"
    )
    evidence: bool = switch("Ask every item for the intervals that support it.")
    grader: OptionalModelName = option(
        "rules|local|MODEL", "Settles unsure replies. Rubrics need a MODEL. [default: local]"
    )
    grader_base_url: str | None = option("URL", "The grader's server. [default: the judge's, or the model's]")
    judge: OptionalModelName = option("MODEL", "Gives a second opinion on wrong replies, apart from the score.")
    judge_base_url: str | None = option("URL", "The judge's server.")
    bertscore: str | None = option("ENCODER", "Add BERTScore, such as FacebookAI/roberta-base.")
    by: Names = option("TAG", "Also print accuracy by this tag, however many values it has.", default=())
    weights: Weights = option("DIMENSION=W,...", "Weights of the dimensions' total. [default: equal]", default={}, ge=0)
    lang: Literal["en", "zh"] | None = option(
        "en|zh", "The language of report.html. [default: the folder's last, or en]"
    )
    no_media: bool | None = switch(
        "Keep recordings and text out of report.html. The folder remembers it.", opposite="--media"
    )
    config: OptionalPath = option("FILE", "A TOML file of these settings; flags win over it.")
    no_cache: bool = switch("Use no reply from another run.")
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
    base_url: OneAddress = like(RunSettings.base_url, help="The model's server, such as http://localhost:8000/v1.")
    asr_base_url: OneAddress = like(RunSettings.asr_base_url, help="The recogniser's server. [default: --base-url]")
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
    asr: str = option(
        "MODEL", "The recogniser of the asr condition.  [default: {}]", default="whisper:openai/whisper-base"
    )
    base_url: OneAddress = ProbeSettings.base_url
    limit: int | None = RunSettings.limit
    grader: OptionalModelName = RunSettings.grader
    lang: Literal["en", "zh"] | None = RunSettings.lang
    no_media: bool | None = RunSettings.no_media

    def as_run(self, suite: Path) -> RunSettings:
        own = {name: getattr(self, name) for name in self.fields}
        return RunSettings(suite, conditions="audio,oracle,asr,blind", language="en", **own)


class ScoreSettings(Settings):
    suite: SuiteOrPath = required(argument("The file of questions, or a folder of recordings."))
    replies: RepliesPath = argument("Rows of id and reply. [default: those in SUITE]")
    _: KW_ONLY
    out: OnePath = required(option("DIR", "The folder for the results."))
    task: Literal["transcribe"] | None = RunSettings.task
    language: str | None = like(RunSettings.language, help="That of the transcripts, where the rows state none.")
    reply_field: str = option("NAME", "The field that holds the reply.  [default: {}]", default="reply")
    map: Columns = RunSettings.map
    encoding: str | None = RunSettings.encoding
    confine: bool = RunSettings.confine
    rules: str | None = RunSettings.rules
    authors_files: OptionalPath = RunSettings.authors_files
    normaliser: Literal["otoscope", "whisper"] | None = RunSettings.normaliser
    evidence: bool = RunSettings.evidence
    grader: OptionalModelName = RunSettings.grader
    grader_base_url: str | None = like(RunSettings.grader_base_url, help="The grader's server. [default: the judge's]")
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
    folder: OnePath = required(argument("A run folder.", metavar="DIR"))
    _: KW_ONLY
    rules: str | None = RunSettings.rules
    grader: OptionalModelName = like(
        RunSettings.grader, help="Settle the unsure replies again. [default: the folder's own verdicts]"
    )
    grader_base_url: str | None = like(RunSettings.grader_base_url, help="The grader's server.")
    normaliser: Literal["otoscope", "whisper"] | None = RunSettings.normaliser
    by: Names = RunSettings.by
    weights: Weights = RunSettings.weights
    lang: Literal["en", "zh"] | None = RunSettings.lang
    no_media: bool | None = RunSettings.no_media
    export: Names = option(
        "FORMAT,...",
        "Write to DIR/export/: tables as md, csv or tex, charts as svg, the items as a suite (jsonl) or as chat.",
        default=(),
    )
    where: Names = option("NAME=VALUE", "Export only such items, as in outcome=wrong or cause=misheard.", default=())
    concurrency: int = python_only(RunSettings.concurrency)
    retries: int = python_only(RunSettings.retries)
    timeout: float = python_only(RunSettings.timeout)
    no_cache: bool = python_only(RunSettings.no_cache)
    progress: bool = RunSettings.progress


class CheckSettings(Settings):
    suite: OnePath = required(ScoreSettings.suite)
    page: OptionalPath = argument("Where --report writes: an .html file or a folder. [default: beside SUITE]")
    _: KW_ONLY
    report: bool = switch("Also write a page, and JSON, of its durations and evidence by level and tag.")
    lang: Literal["en", "zh"] = like(RunSettings.lang, help="The language of that page. [default: {}]", default="en")
    task: Literal["transcribe"] | None = like(RunSettings.task, help="Check it as recordings to transcribe.")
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
