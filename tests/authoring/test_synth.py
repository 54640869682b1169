"""`otoscope build synth`, against a stand-in speech endpoint whose voices hum."""

import io
import json
import re
import sys
import wave
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from support.project import with_defaults
from support.server import Loopback, Raw, demand, error
from support.sound import pitch, tone

import otoscope
from otoscope import Reply
from otoscope.authoring.synth.phrasebook import phrasebook
from otoscope.authoring.synth.script import read_scripts
from otoscope.authoring.synth.variants import VARIANTS, template_book
from otoscope.core.audio import RATE
from otoscope.core.errors import BadFile
from otoscope.core.span import Span
from otoscope.media.decode import decode
from otoscope.media.noise import rms
from otoscope.models.tts.base import Voice
from otoscope.scoring.scorers import score_reply
from otoscope.settings.authoring import MOST_PAIRS
from otoscope.storage.cache import Cache

SCRIPTS = """
tags = { labels = "model-labelled" }

[[scripts]]
name = "call"
lines = [["zoe", "How many?"], ["abe", "Six, no, make it nine."], ["zoe", "Thanks."]]

[[scripts.questions]]
question = "How many are ordered?"
answer = "9"
decoys = [{ text = "6", kind = "superseded" }]
evidence = ["make it nine", "How many", "Six"]
tags = { task = "self_correction" }
"""
NOISY = SCRIPTS.replace('name = "call"', 'name = "call"\nnoise = { kind = "pink", snr = 5 }')
FIRST = SCRIPTS.replace('name = "call"', 'name = "call"\npair = "order"')
TWIN = FIRST[FIRST.index("[[scripts]]") :].replace('"call"', '"twin"').replace('"9"', '"21"')
PAIR = FIRST + TWIN.replace("nine", "twenty one")
TONES = "".join(
    f"""
[[scripts]]
name = "{name}"
pair = "fine"
lines = [["zoe", "It is late."], {{ voice = "abe", text = "Oh, fine.", instructions = "Sound {name}." }}]
questions = [{{ question = "Is it meant?", answer = "{answer}", evidence = ["fine"], text_sufficient = false }}]
"""
    for name, answer in (("warm", "yes"), ("dry", "no"))
)
NUMBERS = ["swapped_number", "self_correction", "decoy", "overlap", "mixed_accents", "buried"]
PITCHES = {"zoe": 300, "abe": 500, "eve": 700, "alloy": 300, "onyx": 500, "nova": 700}
ACCENTS = ("--voice", "zoe@en-GB,abe@en-US,eve@en-US")


class Sound(str):
    """Bytes, for a loopback server that encodes text."""

    def encode(self):
        return super().encode("latin-1")


def wav(samples, *, streamed=False):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 24000, 0, "NONE", ""))
        writer.writeframes(np.rint(samples * 32767).astype("<i2").tobytes())
    content = file.getvalue()
    content = content[:4] + b"\xff" * 4 + content[8:40] + b"\xff" * 4 + content[44:] if streamed else content
    return Raw(200, Sound(content.decode("latin-1")), {"Content-Type": "audio/wav"})


class SpeechServer(Loopback):
    """A voice is a pitch, held for half a second a word. `trouble(body)` may return another response."""

    def __init__(self):
        super().__init__()
        self.calls, self.keys, self.trouble = [], set(), lambda body: None
        self.seconds = lambda text: len(text.split()) / 2
        self.lift = lambda instructions: zlib.crc32(instructions.encode()) % 97

    def handle(self, method, path, headers, body):
        demand((method, path) == ("POST", "/v1/audio/speech"), f"no route {method} {path}")
        demand(headers["Content-Type"] == "application/json", "not JSON")
        body = json.loads(body)
        demand(set(body) - {"instructions"} == {"model", "input", "voice", "response_format"}, "other fields")
        demand(body["model"] == "tts" and body["response_format"] == "wav", "other model or format")
        demand(0 < len(body["input"]) <= 4096, "too much or no input")
        self.calls.append(body)
        self.keys.add(headers["Authorization"])
        hertz = PITCHES[body["voice"]] + self.lift(body.get("instructions", ""))
        hum = tone(hertz, self.seconds(body["input"]), 24000) / (8 if body["voice"] == "abe" else 1)
        return self.trouble(body) or wav(np.pad(hum, 6000), streamed=True)


@pytest.fixture
def server(serve):
    return serve(kind=SpeechServer)


@pytest.fixture
def synth(project, server):
    def build(scripts, *more, out="out"):
        if scripts:
            Path("scripts.toml").write_text(scripts, "utf-8")
        flags = with_defaults(more, tts="openai:tts", base_url=server.url, codec="flac", out=out)
        return project.otoscope("build", "synth", *["scripts.toml"] * bool(scripts), *flags)

    return build


def items(out="out"):
    return otoscope.load_suite(f"{out}/suite.jsonl").items


def samples(item, span=None):
    audio = decode(item.audio, Cache.default()).audio
    return otoscope.read_samples(audio.cut(span) if span else audio)


def spans(item):
    return [turn.span for turn in item.transcript.turns]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_turns_cover_exactly_the_sound_of_each_line(synth):
    assert synth(SCRIPTS).status == 0
    (item,) = items()
    assert spans(item) == [Span(0.4, 1.4), Span(1.8, 4.3), Span(4.7, 5.2)]
    assert [pitch(samples(item, span)) for span in spans(item)] == [300, 500, 300]
    assert not any(samples(item, gap).any() for gap in (Span(0, 0.39), Span(1.41, 1.79), Span(5.21, 6)))
    assert [turn.speaker for turn in item.transcript.turns] == ["Speaker 1", "Speaker 2", "Speaker 1"]


def test_a_quiet_voice_is_made_as_loud_as_the_others(synth):
    synth(SCRIPTS)
    (item,) = items()
    assert rms(samples(item, spans(item)[0])) == pytest.approx(rms(samples(item, spans(item)[1])), rel=0.01)


@pytest.mark.parametrize("kind", ["pink", "babble"])
def test_noise_has_the_stated_ratio_where_someone_speaks(synth, kind):
    synth(SCRIPTS), synth(NOISY.replace("pink", kind), out="noisy")
    clean, noisy = (np.concatenate([samples(item, span) for span in spans(item)]) for item in items() + items("noisy"))
    assert 20 * np.log10(rms(clean) / rms(noisy - clean)) == pytest.approx(5, abs=0.05)


def test_a_row_names_its_files_its_maker_and_the_times_of_the_quoted_lines(synth, project):
    synth(NOISY.replace("labels =", 'review = "accepted", labels ='), "--codec", "opus")
    assert project.rows(name="suite.jsonl") == [
        {
            "id": "call-1",
            "audio": "call.opus",
            "transcript": "call.seglst.json",
            "question": "How many are ordered?",
            "answer": "9",
            "decoys": [{"text": "6", "kind": "superseded"}],
            "evidence": {"audio": [[0.4, 1.4], [1.8, 4.3]]},
            "tags": {"source": "synthetic", "labels": "model-labelled", "noise": "5 dB", "task": "self_correction"}
            | {"made_by": "script + openai:tts", "review": "unreviewed"},
        }
    ]
    assert otoscope.check("out/suite.jsonl") == ()


def test_a_line_can_talk_over_the_one_before(synth):
    synth(
        SCRIPTS.replace('"Thanks."', '"Thanks.", 0.8').replace("]]\n\n[[scripts.q", '], ["abe", "Bye."]]\n[[scripts.q')
    )
    (item,) = items()
    assert spans(item)[1:] == [Span(1.8, 4.3), Span(2.3, 2.8), Span(4.7, 5.2)]
    spectrum = np.abs(np.fft.rfft(samples(item, spans(item)[2])))
    assert set(2 * np.argsort(spectrum)[-2:]) == {300, 500}


def test_a_voice_cannot_talk_over_itself(synth):
    done = synth(SCRIPTS.replace('["zoe", "Thanks."]', '["zoe", "Thanks.", 0.9], ["abe", "Bye.", 0.5]'))
    assert done.status == 2 and "scripts.toml, call: 'Bye.' would begin while its voice still speaks" in done.err


def test_a_pair_is_equal_in_length_turns_and_silence(synth):
    synth(PAIR)
    first, second = items()
    assert (first.pair, first.cluster) == (second.pair, second.cluster) == ("order-1", "order")
    assert spans(first) == spans(second) and len(samples(first)) == len(samples(second))
    for item in (first, second):
        line = spans(item)[1]
        assert line.duration == pytest.approx(2.75, abs=0.01) and pitch(samples(item, line)) == pytest.approx(
            500, abs=2
        )
        assert rms(samples(item, Span(line.end - 0.1, line.end))) > 0.03


def test_a_pair_that_cannot_be_evened_out_is_refused(synth):
    done = synth(FIRST + TWIN.replace("nine", "twenty one of them if you would be so kind"))
    assert done.status == 2 and "would give the answer away" in done.err and not Path("out").exists()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_template_pair_differs_in_one_line_that_states_its_answer(language):
    voices, spell = {name: Voice(name, f"{language}-{name}") for name in "XY"}, phrasebook(language).spell
    book = template_book(voices, NUMBERS, pairs=24, language=language, seed=1)
    assert len(book.takes) == 24 * len(NUMBERS)
    for first, second in book.takes:
        assert sum(one != other for one, other in zip(first.lines, second.lines, strict=True)) == 1
        assert first.questions[0].answer == second.questions[0].answer[::-1]
    for script in book.scripts:
        (question,), text = script.questions, " ".join(line.text for line in script.lines).lower()
        (telling,) = script.supporting_lines(question)
        assert spell(int(question.answer)) in script.lines[telling].text.lower() and not re.search(r"[\d{}]", text)
        for decoy in question.decoys:
            assert (spell(int(decoy.text)) in text) == (decoy.kind != "hallucination")
    assert 0.35 < np.mean([int(a.questions[0].answer) < int(b.questions[0].answer) for a, b in book.takes]) < 0.65


def test_the_most_pairs_are_all_different_and_begin_with_the_fewer():
    voices = {name: Voice(name) for name in "XY"}
    few, many = (template_book(voices, ["decoy"], pairs=n, language="en", seed=0) for n in (2, MOST_PAIRS))
    assert many.scripts[:4] == few.scripts
    assert len({(each.questions[0].question, each.questions[0].answer) for each in many.scripts}) == 2 * MOST_PAIRS


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_templates_need_no_script_and_give_every_variant(synth, server, language):
    server.seconds = lambda text: 3 + zlib.crc32(text.encode()) % 9 / 10
    voices = ACCENTS[1].replace("en-", f"{language}-")
    variants = [name for name in VARIANTS if name != "buried"]
    flags = ("--language", language, "--variants", ",".join(variants), "--follows-instructions")
    done = synth(None, "--voice", voices, "--pairs", 1, *flags)
    assert "20 items, 10 pairs" in done.out and done.out.endswith(f"Next: otoscope review {Path('out/suite.jsonl')}\n")
    assert otoscope.check("out/suite.jsonl") == () and "warning" not in done.err
    made = defaultdict(list)
    for item in items():
        made[item.tags["variant"]].append(item)
        assert (item.language, item.tags["labels"], item.tags["review"]) == (language, "by rule", "unreviewed")
        assert ("+" in item.tags["accents"]) == (item.tags["variant"] == "mixed_accents")
        assert item.text_sufficient == (item.tags["variant"] not in ("sarcasm", "emotion"))
        said = phrasebook(language).spell(int(item.answer)) if item.tags["variant"] in NUMBERS else item.answer
        assert score_reply(item, Reply(said)).correct
    for first, second in made.values():
        assert first.pair == second.pair and first.cluster == second.cluster and spans(first) == spans(second)
    talked_over = made["overlap"][0]
    assert sum(bool(span.overlap(talked_over.evidence.audio[0])) for span in spans(talked_over)) == 2


def test_a_fact_is_buried_in_five_minutes_of_talk(synth, server):
    server.seconds = lambda text: 9 + zlib.crc32(text.encode()) % 9 / 10
    assert synth(None, "--variants", "buried", "--pairs", 1).status == 0
    first, second = items()
    assert 300 <= len(samples(first)) / RATE == len(samples(second)) / RATE < 345
    for item in (first, second):
        (telling,) = [turn for turn in item.transcript.turns if turn.span in item.evidence.audio]
        assert phrasebook("en").spell(int(item.answer)) in telling.text and 15 < telling.span.start < 75


def test_reports_give_the_share_of_pairs_with_both_right(synth, watcher):
    synth(PAIR, out="suite.jsonl")
    watcher.answer = lambda request: "9"
    found = otoscope.run("suite.jsonl", "python:support.watcher:model", out="run", conditions="audio", progress=False)
    figures = found.summary["conditions"]["audio"]
    assert (figures["accuracy"], figures["pairs_right"]["value"]) == (0.5, 0)


def test_mixed_accents_are_never_claimed_for_unknown_voices(synth, monkeypatch):
    assert "two known accents" in synth(None, "--variants", "mixed_accents").err and not Path("out").exists()
    for name in VARIANTS.keys() - {"swapped_number", "mixed_accents", "sarcasm"}:
        monkeypatch.delitem(VARIANTS, name)
    assert re.findall(r"a variant is left out: (\w+)", synth(None, "--pairs", 1).err) == ["sarcasm", "mixed_accents"]
    assert not any("accents" in item.tags for item in items()) and len(items()) == 2


def test_a_pair_in_two_tones_has_the_same_words_and_each_tone_is_cached_apart(synth, server):
    assert "3 voiced now" in synth(TONES, "--follows-instructions").err
    sent = {(call["input"], call.get("instructions")) for call in server.calls}
    assert sent == {("It is late.", None), ("Oh, fine.", "Sound warm."), ("Oh, fine.", "Sound dry.")}
    warm, dry = items()
    assert warm.transcript.turns == dry.transcript.turns and not (warm.text_sufficient or dry.text_sufficient)
    for item, instructions in ((warm, "Sound warm."), (dry, "Sound dry.")):
        assert pitch(samples(item, spans(item)[1])) == 500 + server.lift(instructions)
    assert "1 voiced now, 2 cached" in synth(TONES.replace("Sound dry", "Be dry"), "--follows-instructions").err


def test_a_server_that_proves_to_ignore_instructions_gives_no_suite(synth, server):
    server.lift = lambda instructions: 0
    done = synth(TONES, "--follows-instructions")
    assert done.status == 2 and "the server ignores them" in done.err and not Path("out").exists()


def test_a_question_on_a_feeling_that_no_line_names_needs_the_sound(synth):
    scripts = TONES[: TONES.rindex("[[scripts]]")].replace('pair = "fine"', "").replace(", text_sufficient = false", "")
    synth(scripts.replace("Is it meant?", "Is he sincere?"), "--follows-instructions")
    assert not items()[0].text_sufficient


@pytest.mark.parametrize("scripts", [None, TONES], ids=["templates", "script"])
def test_piper_is_refused_tone_before_a_voice_is_loaded(project, monkeypatch, scripts):
    monkeypatch.setitem(sys.modules, "piper", None)
    Path("scripts.toml").write_text(scripts or "")
    asked = ["scripts.toml"] if scripts else ["--variants", "emotion"]
    done = project.otoscope("build", "synth", *asked, "--out", "out")
    assert done.status == 2 and "piper takes no instructions, so its voices cannot carry tone" in done.err


def test_chinese_in_a_voice_of_unknown_language_is_warned_of(synth, server):
    server.seconds = lambda text: 1
    done = synth(None, "--language", "zh", "--voice", "zoe@zh,abe", "--variants", "decoy", "--pairs", 1)
    assert done.status == 0 and "nothing says that abe can speak Mandarin" in done.err


def test_a_seed_gives_the_same_bytes_and_another_seed_other_items(synth, server, monkeypatch):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        monkeypatch.setenv("OTOSCOPE_CACHE", f"cache-{out}")
        synth(None, "--variants", "decoy", "--pairs", 1, "--seed", seed, out=out)
    assert contents("a") == contents("b") and not {item.id for item in items("a")} & {item.id for item in items("c")}


def test_a_failed_line_writes_nothing_and_only_it_is_asked_again(synth, server):
    server.trouble = lambda body: error(500) if body["input"] == "Thanks." else None
    done = synth(SCRIPTS, "--retries", 1)
    assert done.status == 3 and "could not say 'Thanks.'" in done.err and not Path("out").exists()
    server.trouble, server.calls = lambda body: None, []
    assert "1 voiced now, 2 cached" in synth(SCRIPTS).err and len(server.calls) == 1


@pytest.mark.parametrize(
    "response",
    [error(429), Raw(200, {"error": "busy"}), Raw(200, ""), wav(np.zeros(9000)), Raw(200, wav(tone(9)).body, cut=900)],
    ids=["rate limit", "no sound", "empty", "silence", "cut short"],
)
def test_a_response_without_whole_speech_is_retried_and_never_kept(synth, server, response):
    server.trouble = lambda body: response if len(server.calls) == 1 else None
    assert synth(SCRIPTS, "--concurrency", 1).status == 0 and len(server.calls) == 4
    assert spans(items()[0])[0] == Span(0.4, 1.4)


def test_a_refused_key_stops_the_build_and_is_not_shown(synth, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-key-123")
    server.trouble = lambda body: error(401, "bad key secret-key-123")
    done = synth(SCRIPTS)
    assert done.status == 3 and "OPENAI_API_KEY" in done.err and "secret-key" not in done.err
    assert server.keys == {"Bearer secret-key-123"}


@pytest.mark.parametrize("name", ["suite.jsonl", "call.flac", "call.seglst.json", "suite.synth.json"])
def test_a_file_that_the_user_edited_is_never_replaced(synth, name):
    synth(SCRIPTS)
    assert synth(NOISY).status == 0
    Path("out", name).write_text("mine")
    before = contents("out")
    done = synth(SCRIPTS)
    assert done.status == 2 and name in done.err and contents("out") == before


@pytest.mark.parametrize(
    ("scripts", "more", "message"),
    [
        (SCRIPTS.replace("Thanks.", "谢谢。"), ["--voice", "zoe=zoe@en"], "script 1 (call): line 3 is Chinese"),
        (None, ["--language", "zh", *ACCENTS], "the templates need voices for zh"),
        (None, ["--language", "zh", "--voice", "zf_xiaobei,af_bella"], "af_bella is by its name a voice for en"),
        (SCRIPTS.replace("Thanks.", "谢谢。"), ["--voice", "zoe=zoe@ja"], "choose a Chinese voice"),
        (SCRIPTS, ["--voice", "abe=zh-CN-YunxiNeural"], "line 2 is not Chinese"),
        (SCRIPTS.replace("labels =", 'topic = "sarcasm", labels ='), [], "question 1 is about sarcasm"),
        (None, ["--variants", "sarcasm"], "not known to follow instructions"),
        (None, ["--variants", "emotion", "--tts", "openai:tts-1-hd"], "cannot carry tone"),
        (TONES, [], "script 2 (dry): question 1 is about sarcasm, emotion or tone, but openai:tts is not known"),
        (TONES, ["--tts", "openai:tts-1", "--follows-instructions"], "leave out --follows-instructions"),
        (TONES.replace('["fine"]', '["late"]'), ["--follows-instructions"], "no line of its evidence has instr"),
        (SCRIPTS.replace('["zoe", "Thanks."]', '["zoe", "Thanks.", 0, "Whisper."]'), [], "line 3 has instructions"),
        (SCRIPTS, ["--voice", "zoe=abe"], "two speakers have one voice"),
        (SCRIPTS, ["--voice", "bob=abe"], "NAME is one of zoe, abe"),
        (SCRIPTS, ["--pairs", "2"], "--pairs is for the built-in templates"),
        (None, ["--voice", "zoe"], "two different voices"),
        (None, ["--variants", "echo"], "choose among swapped_number"),
        (None, ["--pairs", "0"], "--pairs"),
        (None, ["--tts", "espeak"], "write piper, or openai:NAME"),
    ],
)
def test_bad_usage_is_refused_before_any_line_is_voiced(synth, server, scripts, more, message):
    done = synth(scripts, *more)
    assert done.status == 2 and message in done.err and not server.calls


@pytest.mark.parametrize(
    ("scripts", "old", "new", "message"),
    [
        (SCRIPTS, '"make it nine",', '"make it ten",', r"script 1 \(call\): .* in 0 lines"),
        (SCRIPTS, '"make it nine",', '"an",', "in 2 lines"),
        (SCRIPTS, 'answer = "9"', 'answer = "6"', "decoy is also an accepted answer"),
        (SCRIPTS, 'answer = "9"', 'answer = "9"\noptions = ["7", "8"]', "not among the options"),
        (SCRIPTS, 'answer = "9"', 'answer = "9"\noptions = ["8", "9"]\noption_kinds = ["correct", "x"]', "one kind"),
        (SCRIPTS, 'answer = "9"', 'answer = "9"\nalias = ["nine"]', "question 1, alias: is not a field"),
        (SCRIPTS, 'name = "call"', 'name = "calls/one"', "name: may hold only"),
        (SCRIPTS, '"Thanks."', '"..."', "line 3.*holds no word"),
        (SCRIPTS, '"How many?"]', '"How many?", 0.5]', "line 1 has no other voice"),
        (SCRIPTS, "[[scripts]]", '[[scripts]]\nname = "Call"\nlines = [["zoe", "Hi."]]\n[[scripts]]', "2 scripts"),
        (SCRIPTS, "[[scripts]]", "[[scripts", "line 4"),
        (SCRIPTS, "tags = { l", "format = 2\ntags = { l", "format"),
        (SCRIPTS, 'answer = "9"', "fields = { count = 9 }", "question 1: has `fields`, but build synth writes only"),
        (SCRIPTS, 'answer = "9"', 'calls = []\ntools = "t.json"', "question 1: has `calls` and `tools`"),
        (SCRIPTS, 'answer = "9"', 'rubric = ["Says nine"]', "question 1: has `rubric`"),
        (SCRIPTS, 'name = "call"', 'name = "call"\nhistory = []', r"script 1 \(call\): has `history`"),
        (TONES, "instructions =", "tone =", "line 2, tone: is not a field"),
        (TONES, ", text_sufficient = false", "", "has the same words twice"),
        (FIRST, "", "", "needs two scripts and has 1"),
        (FIRST + TWIN, "", "", "the same lines twice"),
        (PAIR, '"21"', '"9"', "accepts the same answer"),
        (PAIR, 'name = "twin"', 'name = "twin"\nburied = {}', "may differ only in words"),
        (PAIR, 'ordered?"\nanswer = "21"', 'sold?"\nanswer = "21"', "the same questions"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_script_is_refused_with_its_place(tmp_path, scripts, old, new, message):
    (tmp_path / "scripts.toml").write_text(scripts.replace(old, new))
    with pytest.raises(BadFile, match=message):
        read_scripts(tmp_path / "scripts.toml")


def test_piper_refuses_chinese_in_an_english_voice(project):
    voices = '\n[voices]\nzoe = "en_GB-cori-high"\nabe = "en_US-john-medium"'
    Path("scripts.toml").write_text(SCRIPTS.replace("Thanks.", "谢谢。") + voices, "utf-8")
    assert "choose a Chinese voice" in project.otoscope("build", "synth", "scripts.toml", "--out", "out").err
    assert "two different voices for zh" in project.otoscope("build", "synth", "--language", "zh", "--out", "out").err


def test_piper_says_which_extra_it_needs(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    done = project.otoscope("build", "synth", "--out", "out")
    assert done.status == 2 and "[synth]" in done.err
