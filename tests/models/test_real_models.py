"""Real Whisper and a real language model, downloaded on first use."""

import pytest
from recognition import measure

from otoscope.diagnosis.code_words import CodeWords
from otoscope.storage.cache import Cache

pytestmark = pytest.mark.real_models
TINY = "whisper:openai/whisper-tiny"


@pytest.fixture(autouse=True)
def converted_once(isolated, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("OTOSCOPE_CACHE", str(tmp_path_factory.getbasetemp() / "real-cache"))


def test_a_real_cascade_answers_from_what_it_hears(project):
    """With a causal reader. The walk-through's test has flan-t5."""
    reader = "HuggingFaceTB/SmolLM2-360M-Instruct"
    words, rows = CodeWords(project.folder, Cache.default()), []
    for _ in range(2):
        word, samples = words.with_word(4)
        row = {"audio": str(words.record(samples).audio.path), "question": "What is the code word?", "answer": word}
        rows.append(row | {"transcript": f"The code word is {word}."})
    suite = project.write("suite.jsonl", rows)
    done = project.otoscope(
        "run", suite, "--model", f"{TINY}+hf:{reader}", "--conditions", "audio,oracle,asr,blind", "--out", "out"
    )
    assert done.status == 0 and "the same computation" in done.out
    assert [each["accuracy"] for each in project.summary()["conditions"].values()] == [1, 1, 1, 0]


def test_the_demo_proves_a_mishearing_and_ends_with_its_reports_path(project):
    """On its first call alone, to save time. benchmarks/starter.py runs all of it."""
    done = project.otoscope("demo", "--limit", 2, "--grader", "rules")
    assert done.status == 0 and done.out.splitlines()[-1].endswith("report.html")
    [cause] = project.summary("runs/demo")["causes"]
    assert (cause["cause"], cause["proof"]["mended"]) == ("misheard", 1)


def test_whisper_hears_real_calls(shared, tmp_path):
    for call in sorted(shared.glob("data/bank-calls/*.flac"))[:1]:
        for path in call.parent.glob(f"{call.stem}.*"):
            (tmp_path / path.name).symlink_to(path)
    rate, _, _ = measure(tmp_path, "openai/whisper-tiny")
    assert rate.n == 1 and rate.value <= 0.25


def test_real_channels_are_heard_as_two_speakers(project, serve, shared):
    call = shared / "data/bank-calls/channels/00d676d7.flac"
    project.write("suite.jsonl", [{"audio": str(call), "question": "Who?", "answer": "x"}])
    server = serve()
    project.run(server, "--asr", TINY, "--language", "en", "--hotwords", "Harper Valley", conditions="asr@channels")
    first, second = server.calls[0].text.splitlines()[1:3]
    assert first.startswith("Speaker 1:") and "Jennifer" in first
    assert second.startswith("Speaker 2:") and "Robert" in second


@pytest.mark.parametrize(
    ("more", "words"), [(["--language", "klingon"], "no language"), (["--hotwords", "a b " * 99], "fewer")]
)
def test_what_whisper_cannot_use_is_refused(project, serve, more, words):
    project.tones(1)
    done = project.run(serve(), "--asr", TINY, *more, conditions="asr")
    assert done.status == 2 and words in done.err
