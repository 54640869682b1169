"""Models whose replies, tokens and latency depend on nothing but the request."""

import json
import re

import numpy as np
from recorded.suites import HEARD, ROWS

import otoscope

MODEL, READER, RECOGNISER, JUDGE = (
    f"python:recorded.stand_ins:{name}" for name in ("model", "reader", "recogniser", "judge")
)
_STOPS = {
    "<refuses>": ("", "refusal"),
    "<cut short>": ("Let me think about", "length"),
    "<thinks>": ("<think>So", "length"),
}


def _levels(samples):
    """Of each second, in whole decibels: coarse enough to be the same on every machine."""
    seconds = np.array_split(samples, max(1, round(len(samples) / 16000)))[:4]
    return [round(10 * float(np.log10(np.mean(second**2) + 1e-9))) for second in seconds]


def _pitch(samples):
    """The likeliest one, and its share of the power."""
    times, power = np.arange(len(samples)) / 16000, max(float(np.mean(samples**2)), 1e-9)
    shares = {hertz: 2 * abs(np.mean(samples * np.exp(2j * np.pi * hertz * times))) ** 2 / power for hertz in HEARD}
    return max(shares.items(), key=lambda pair: pair[1])


def _view(request, clips):
    text = request.text
    if re.search("Notes on each part|录音各段的笔记", text):
        return "notes"
    if re.search("Transcript:|转写文本：", text):
        return "asr" if re.search(r"\bum\b|嗯", text) else "oracle" if re.search("Speaker 1|说话人1", text) else "plain"
    if clips:
        masked = not all(part.any() for part in np.array_split(clips[-1], 16))
        return "spoilt" if masked or (clips[-1] * 32768 % 2000).any() else "audio"
    return "video" if request.video else "blind"


def _answer(request, clips):
    at, row = next((at, row) for at, row in enumerate(ROWS) if row["question"] in request.text)
    view, options = _view(request, clips), row.get("options", [])
    right = options[1] if options else row["answer"]
    said = row["says"].get(view, "I do not know" if view == "blind" else right)
    if view == "spoilt" and _pitch(clips[-1])[1] > 0.15 + 0.11 * (at % 6):
        said = right
    if (request.repeat == 1 and at % 2) or ("literal words" in request.text and at % 3 == 0):
        said = right if said != right else "I do not know"
    if said == "<fails>":
        raise RuntimeError("out of memory")
    if said in _STOPS:
        return _STOPS[said]
    if said in options:
        said = re.search(rf"(?m)^([A-D])\. {said}$", request.text)[1]
    if "audio_evidence" in request.text and len(said) < 12:
        cited = {"audio_evidence": [{"time": f"[00:0{at % 2},00:02]"}], "visual_evidence": [{"time": "[00:01,00:02]"}]}
        return json.dumps({"answer": said} | {name: cited[name] for name in cited if name in request.text}), "stop"
    return (f"It is a guess. Final answer: {said}" if "Final answer" in request.text else said), "stop"


def model(request):
    clips = [otoscope.read_samples(clip) for clip in request.audio]
    noting = re.search("one part of a longer|较长录音的一部分", request.text)
    text, finish = ("a number is said", "stop") if noting else _answer(request, clips)
    sensed = [f"heard {_levels(clip)}" for clip in clips]
    if request.video:
        sensed.append(f"saw {[round(picture.mean() / 50) for picture in otoscope.read_pictures(request.video)]}")
    sound = round(25 * sum(clip.seconds for clip in request.audio))
    usage = {"input_tokens": len(request.text) + sound, "output_tokens": len(text) + len(sensed)}
    return otoscope.Reply(
        text,
        finish,
        thinking="; ".join(sensed),
        usage=usage | ({"audio_tokens": sound, "thinking_tokens": len(sensed)} if sensed else {}),
        latency=len(request.text) / 256,
        transport="flac" if len(clips) > 1 else None,
        served_by="stand-in-1",
        warning="the voice samples are short" if len(clips) > 1 else None,
    )


def reader(request):
    return model(request)


def recogniser(request):
    (clip,) = request.audio
    text = HEARD[_pitch(otoscope.read_samples(clip))[0]]
    turns = ({"text": text, "span": {"start": 0.5, "end": clip.seconds}},) if request.timed else ()
    return otoscope.Reply(text, turns=turns, latency=0.125)


def judge(request):
    if "a talk between" in request.text:
        raise RuntimeError("the judge is away")
    return otoscope.Reply("Yes." if "chime" in request.text else "Hm." if "同事" in request.text else "No.", latency=1)


model.accepts = otoscope.Capabilities(frozenset({"text", "audio", "video"}))
reader.accepts = judge.accepts = otoscope.Capabilities(frozenset({"text"}))
recogniser.accepts = otoscope.Capabilities(frozenset({"audio"}), gives_times=True)
model.revision = reader.revision = recogniser.revision = judge.revision = "1"
