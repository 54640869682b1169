"""Each back end sends the requests that were recorded, and keeps the replies under the same keys."""

import json

import pytest
from recorded.golden import digest
from recorded.stand_ins import JUDGE, MODEL, READER, RECOGNISER
from recorded.suites import CALLS, FILMS, square, write_sound, write_suite
from recorded.wire import SpeechServer, Wire
from support.dialects import DashScopeServer, OpenAIServer, VllmServer
from support.gemini_server import GeminiServer
from support.server import Raw, error
from support.transcription_server import TranscriptionServer

CHAT, ASR = ("--base-url", "http://chat.test/v1"), ("--asr-base-url", "http://asr.test/v1")
SERVERS = {"openai": OpenAIServer, "vllm": VllmServer, "dashscope": DashScopeServer, "gemini": GeminiServer}
TALK = CALLS[0] | {"audio": "talk.wav"}
DECODING = ("--system", "Be brief.", "--temperature", 0.7, "--max-tokens", 20)


@pytest.fixture
def wire(serve, monkeypatch):
    for service in SERVERS:
        monkeypatch.setenv(f"{service.upper()}_API_KEY", f"a-made-up-key-for-{service}")
    return serve(monkeypatch, kind=Wire)


@pytest.fixture
def ask(project, golden, wire, serve):
    """Runs a model behind its service's stand-in, and notes the requests, the keys and the outputs."""
    golden.varying.append((r'latency": [\d.e-]+', 'latency": "<seconds>"'))
    runs = []

    def transcribe(call):
        segments = [{"start": 0.5, "end": 1, "text": "um hello"}]
        return Raw(200, {"text": "um hello", "segments": segments})

    def run(model, conditions, *more, answer=lambda call: "B"):
        runs.append(out := f"run{len(runs)}")
        chat = serve(answer, kind=SERVERS.get(model.rpartition("+")[2].partition(":")[0], OpenAIServer))
        chat.origin = chat.upload_origin = "http://chat.test"
        chat.states = ["ACTIVE"]
        wire.services = {"chat.test": chat, "asr.test": serve(transcribe, kind=TranscriptionServer)}
        address = () if "python:" in model else ("--base-url", chat.origin) if "gemini:" in model else CHAT
        named = ("--model", model, *address, "--conditions", conditions, "--out", out)
        assert golden.otoscope("run", "suite.jsonl", *named, *more, shown=False).status == 0
        note_requests(golden, wire)
        keys = [
            f"{call['key']} {call.get('request', {}).get('role')}" for call in project.rows(out, "record/calls.jsonl")
        ]
        golden.add("keys", "\n".join(sorted(keys)))
        golden.folder(out)
        golden.add("models", json.dumps(project.summary(out)["models"]))

    return run


def note_requests(golden, wire):
    golden.add("requests", "\n".join(sorted(wire.requests)))
    wire.requests.clear()


def matches_with_cache(golden):
    shelf = golden.project.folder / "cache/otoscope-v1/replies"
    for path in sorted(shelf.glob("*/*")):
        content = path.read_text("utf-8") if path.suffix == ".json" else digest(path.read_bytes())
        golden.add(path.relative_to(shelf).as_posix(), content, shown=False)
    return golden.matches()


@pytest.mark.parametrize("service", SERVERS)
def test_requests_with_sound_and_text(project, golden, ask, service):
    write_suite(project, [CALLS[0], CALLS[4]])
    ask(f"{service}:stand-in", "audio,oracle,blind")
    ask(f"{service}:stand-in", "audio", *DECODING, "--repeats", 2, "--limit", 1)
    # Too small for the WAV file: windows, FLAC or an upload.
    write_suite(project, [TALK])
    ask(f"{service}:other", "audio", "--inline-limit", 0.9)
    assert matches_with_cache(golden)


@pytest.mark.parametrize(
    ("service", "names"),
    [
        ("openai", ["stand-in"]),
        ("vllm", ["stand-in", "Qwen/Qwen2.5-Omni-7B"]),
        ("dashscope", ["stand-in", "qwen3-omni-flash"]),
        ("gemini", ["stand-in", "gemini-3.7-flash"]),
    ],
    ids=list(SERVERS),
)
def test_requests_with_video(project, golden, ask, service, names):
    write_suite(project, FILMS[:1])
    ask(f"{service}:{names[0]}", "video,av,av@no-evidence")
    ask(f"{service}:{names[-1]}", "av", "--max-frames", 2, *DECODING)
    assert matches_with_cache(golden)


def test_requests_to_models_known_by_name(project, golden, ask):
    write_suite(project, CALLS[:1])
    for model in ("vllm:Qwen/Qwen2-Audio-7B-Instruct", "vllm:XiaomiMiMo/MiMo-V2.5", "openai:gpt-audio-1.5"):
        ask(model, "audio")
    assert matches_with_cache(golden)


def test_requests_after_a_refusal_as_too_large(project, golden, ask):
    write_suite(project, [TALK])
    ask("openai:stand-in", "audio", answer=lambda call: error(413) if call.audio and len(call.audio[0]) > 3e5 else "B")
    assert matches_with_cache(golden)


def test_requests_to_recognisers_cascades_and_judges(project, golden, ask):
    write_suite(project, [CALLS[7]])
    hints = ("--language", "en", "--hotwords", "Maria")
    ask("openai:stand-in", "asr,asr@channels", "--asr", "openai:whisper-1", *ASR, *hints)
    ask("openai:stand-in", "asr", "--asr", "openai:gpt-transcribe", *ASR, *hints, "--judge", "openai:judge")
    ask("vllm:openai/whisper-large-v3+vllm:Qwen/Qwen2.5-7B-Instruct", "audio,oracle", *ASR)
    assert matches_with_cache(golden)


def test_keys_of_python_models(project, golden, ask):
    write_suite(project, [CALLS[0], CALLS[4]])
    ask(MODEL, "audio,oracle,asr,audio@rotate,audio@no-evidence", "--asr", RECOGNISER, "--judge", JUDGE, *DECODING)
    ask(f"{RECOGNISER}+{READER}", "audio", "--evidence")
    (project.folder / "unrevised.py").write_text('def answer(request):\n    return "B"\n')
    ask("python:unrevised:answer", "audio")
    write_suite(project, FILMS[:1])
    ask(MODEL, "av,video@only-evidence,video+asr", "--asr", RECOGNISER)
    assert matches_with_cache(golden)


def test_requests_for_speech(project, golden, wire, serve):
    write_sound(project.folder / "said.wav", square(200, 1))
    wire.services["speech.test"] = serve((project.folder / "said.wav").read_bytes(), kind=SpeechServer)
    (project.folder / "scripts.toml").write_text(
        '[[scripts]]\nname = "call"\nlines = [["alloy", "How many?"], ["onyx", "Nine, 九."]]\n'
        '[[scripts.questions]]\nquestion = "How many are ordered?"\nanswer = "9"\nevidence = ["Nine"]\n',
        encoding="utf-8",
    )
    endpoint = ("--tts", "openai:tts", "--base-url", "http://speech.test/v1")
    golden.otoscope("build", "synth", "scripts.toml", *endpoint, "--codec", "flac", "--out", "voiced")
    note_requests(golden, wire)
    golden.add("suite", (project.folder / "voiced/suite.jsonl").read_text("utf-8"))
    assert matches_with_cache(golden)
