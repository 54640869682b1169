"""What is known of models by name, the user's own table, and what is learnt from a server's replies."""

import pytest
from support.dialects import DashScopeServer
from support.gemini_server import GeminiServer, refusal
from support.project import hears_pitch
from support.server import ChatServer, completion, error

from otoscope.models.facts import facts_of


@pytest.fixture
def state(project, monkeypatch):
    def write(text):
        (project.folder / "facts.toml").write_text(text)
        monkeypatch.setenv("OTOSCOPE_MODELS", "facts.toml")

    return write


@pytest.mark.parametrize(
    ("fact", "holds", "does_not"),
    [
        (
            "thinks",
            "vllm:Qwen/Qwen3.5-9B dashscope:qwen3.8-omni-flash vllm:Qwen3-8B openai:o3 gemini:x",
            "dashscope:qwen3.5-omni-plus vllm:Qwen3-Omni-30B-A3B-Instruct vllm:Qwen2.5-7B openai:gpt-audio",
        ),
        (
            "takes_temperature",
            "gemini:gemini-3-flash-preview gemini:gemini-3.5-flash gemini:gemini-2.5-pro openai:gpt-audio-1.5",
            "gemini:gemini-3.6-flash gemini:gemini-3.5-flash-lite gemini:gemini-4-pro gemini:gemini-flash-latest "
            "openai:google/gemini-3.8-flash openai:gpt-5.6-terra openai:openai/o4-mini",
        ),
        (
            "takes_modalities",
            "openai:gpt-audio-mini openai:gpt-4o-audio-preview openai:Qwen/Qwen2.5-Omni-7B",
            "openai:gpt-5.4 openai:o1 openai:gpt-4.1-mini openai:ft:gpt-4o:acme",
        ),
        (
            "needs_audio",
            "openai:gpt-audio openai:openai/gpt-audio-mini openai:gpt-4o-mini-audio-preview",
            "openai:o3 openai:gpt-audio-1.5",
        ),
    ],
)
def test_facts_are_found_by_name(fact, holds, does_not):
    specs = f"{holds} {does_not}".split()
    assert [spec for spec in specs if getattr(facts_of(*spec.split(":", 1)), fact)] == holds.split()


def test_the_users_table_adds_and_overrides_and_is_recorded(project, serve, state):
    state('[[models]]\nname = "my-tune"\nmax_audio_seconds = 2\n[[models]]\nname = "gemma"\nmax_audio_seconds = inf')
    project.tones(1, seconds=3)
    project.run(serve(hears_pitch), model="openai:My-Tune-v2")
    assert project.rows()[0]["windows"] == 2
    assert project.summary()["models"]["model"]["overrides"] == "max_audio_seconds=2.0"
    assert facts_of("openai", "gemma-3n").capabilities().max_audio_seconds is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[models]]\nname = "a"\n[[models]]\nname = "b"\nthink = true', "entry 2, think: there is no such fact"),
        ('[[models]]\nname = "a"\nmax_audio_seconds = "30"', "entry 1, max_audio_seconds"),
        ('[[models]]\nname = "("', "entry 1, name"),
        ("[[models]]\nthinks = true", "entry 1, name"),
        ("[my-model]\nthinks = true", "[[models]]"),
        ("[[models", "cannot be read"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(project, serve, state, text, words):
    state(text)
    project.tones(1)
    done = project.run(serve())
    assert done.status == 2 and "facts.toml" in done.err and words in done.err


def test_gpt_audio_gets_its_text_first_and_never_text_alone(project, serve):
    project.tones(1, seconds=3)
    server, model = serve(hears_pitch), "openai:gpt-audio"
    refused = project.run(server, model=model, conditions="audio,oracle")
    assert refused.status == 2 and "--text-model" in refused.err and not server.calls
    project.run(server, "--text-model", "openai:gpt-5.4", model=model, conditions="audio,oracle")
    project.run(server, "--max-audio-seconds", 2, model=model, out="windows")
    assert [row["outcome"] for row in [*project.rows(), *project.rows("windows")]] == ["correct"] * 3
    assert project.rows("windows")[0]["windows"] == 2


def test_notes_are_not_wasted_on_an_unknown_model_that_refuses_text_alone(project, serve):
    project.tones(1, seconds=3)
    refuses = error(400, "This model requires that either input content or output modality contain audio.")
    project.run(serve(lambda call: hears_pitch(call) if call.audio else refuses), "--max-audio-seconds", 2)
    assert project.rows()[0]["outcome"] == "correct"


class Deployment(ChatServer):
    def check(self, body):
        """Its name says nothing of what it takes."""


def test_a_text_model_under_another_name_is_not_sent_what_it_rejects(project, serve, state):
    def strict(call):
        if "modalities" in call.body:
            return error(400, "Unknown parameter: 'modalities'.", "unknown_parameter")
        if "temperature" in call.body:
            return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return hears_pitch(call)

    project.tones(3)
    server = serve(strict, kind=Deployment)
    stopped = project.run(server, conditions="oracle")
    assert stopped.status == 3 and "takes_temperature = false" in stopped.err
    state('[[models]]\nname = "stand-in"\ntakes_temperature = false')
    assert project.run(server, conditions="oracle", out="mended").status == 0
    assert project.summary("mended")["conditions"]["oracle"]["accuracy"] == 1


def test_a_temperature_that_gemini_ignores_is_not_sent_or_recorded(project, serve):
    project.tones(1)
    done = project.run(serve(kind=GeminiServer), "--temperature", 0.5, model="gemini:gemini-3.7-flash")
    assert done.status == 0 and "--temperature is not sent" in done.err
    assert project.summary()["settings"]["temperature"] is None


@pytest.mark.parametrize(
    "thought",
    [
        completion(None, "length", reasoning="Let me see"),
        completion("<think>Let me see", "length"),
        completion("Thinking Process:\n1. The pitch", "length"),
        completion("", "length"),
    ],
)
def test_thinking_that_eats_the_budget_is_noticed_whatever_the_name(project, serve, thought):
    def thinks(call):
        budget = call.body["max_completion_tokens"]
        return thought if budget < 1000 else error(400, "maximum context length is 4096") if budget > 4096 else "200"

    project.tones(1)
    server = serve(thinks)
    for _ in range(2):
        assert project.run(server).status == 0 and project.rows()[0]["outcome"] == "correct"
    assert [call.body["max_completion_tokens"] for call in server.calls[:3]] == [64, 8256, 2112]
    server.calls.clear()
    project.run(server, "--max-tokens", 50, out="fixed")
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "words", ["Your project has exceeded its monthly spending cap.", "Your prepayment credits are depleted."]
)
def test_geminis_spending_cap_stops_the_run(project, serve, words):
    project.tones(3)
    server = serve(lambda call: refusal(429, "RESOURCE_EXHAUSTED", words), kind=GeminiServer)
    done = project.run(server, "--concurrency", 1, model="gemini:stand-in")
    assert done.status == 3 and words[:-1] in done.err and len(server.calls) == 1


def test_a_file_that_dashscope_finds_too_large_is_sent_in_windows(project, serve):
    project.tones(1, seconds=12)
    large = error(
        400, "<400> InternalError.Algo.InvalidParameter: Multimodal file size is too large", "invalid_request"
    )
    server = serve(lambda call: large if call.audio and len(call.audio[0]) > 1e5 else "200", kind=DashScopeServer)
    assert project.run(server, model="dashscope:stand-in").status == 0 and project.rows()[0]["windows"] > 1
