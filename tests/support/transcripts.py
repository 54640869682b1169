"""One short talk, as each tool would write it."""

import json

TALK = [("Jo", 1, 2.5, "Who pays?"), ("Al", 4, 5, "I do, today."), ("Jo", 61, 62, "Thanks.")]
NUMBERS = {"Jo": 0, "Al": 1}
WORDS = [
    (who, start + (end - start) * n / len(text.split()), start + (end - start) * (n + 1) / len(text.split()), word)
    for who, start, end, text in TALK
    for n, word in enumerate(text.split())
]


def clock(seconds, point="."):
    return f"00:{int(seconds // 60):02d}:{seconds % 60:06.3f}".replace(".", point)


def srt(*cues):
    """Each is its text, which lasts a second, or (start, end, text)."""
    timed = [(n, n + 1, cue) if isinstance(cue, str) else cue for n, cue in enumerate(cues)]
    return "".join(f"{n}\n{clock(a, ',')} --> {clock(b, ',')}\n{text}\n\n" for n, (a, b, text) in enumerate(timed, 1))


def captions(layout, names=("Jo", "Al")):
    return srt(*((a, b, layout.format(who=names[NUMBERS[who]], n=NUMBERS[who], text=t)) for who, a, b, t in TALK))


def lines(layout):
    return "".join(
        layout.format(who=who, a=a, b=b, text=text, short=f"{a // 60}:{a % 60:02d}", A=clock(a), B=clock(b))
        for who, a, b, text in TALK
    )


def entries(speaker, start, end, text, *, of=TALK, scale=None, name=NUMBERS.get, **more):
    time = (lambda seconds: round(seconds * scale)) if scale else float
    return [{speaker: name(who), start: time(a), end: time(b), text: said} | more for who, a, b, said in of]


def aws_items(words, **keys):
    for who, a, b, word in words:
        own = {key: f"{prefix}_{NUMBERS[who]}" for key, prefix in keys.items()}
        yield {"start_time": str(a), "end_time": str(b), "alternatives": [{"content": word.rstrip("?,.")}]} | own
        if word[-1] in "?,.":
            yield {"type": "punctuation", "alternatives": [{"content": word[-1]}]} | own


def words_of(who):
    return [word for word in WORDS if word[0] == who]


def deepgram(*channels):
    return {"metadata": {}, "results": {"channels": [{"alternatives": [{"words": words}]} for words in channels]}}


def label_studio(talk=TALK, audio="/data/upload/3/0a1b2c3d-call.wav", key="annotations"):
    result = [
        {"id": f"r{a}", "from_name": kind, "value": {"start": a, "end": b, kind: [value]}}
        for who, a, b, text in reversed(talk)
        for kind, value in (("text", text), ("labels", who))
    ]
    return {"id": 1, "data": {"audio": audio}, key: [{"result": result}, {"result": [{}], "was_cancelled": True}]}


_AWS_LABELS = [{"speaker_label": who, "start_time": str(a), "end_time": str(b)} for who, a, b, _ in TALK]
_CHUNKS = [{"timestamp": [a, b], "text": text} for _, a, b, text in TALK]
_SPACED = [
    entry
    for word in entries("speaker_id", "start", "end", "text", of=WORDS, type="word")
    for entry in (word, word | {"text": " ", "type": "spacing", "start": word["end"]})
]
_LAUGH = {"text": "(laughter)", "type": "audio_event", "start": 30, "end": 31, "speaker_id": 1}
_JSON = {
    "aws": ("AWS Transcribe", {"results": {"items": list(aws_items(WORDS, speaker_label="spk"))}}),
    "aws-older": (
        "AWS Transcribe",
        {"results": {"items": list(aws_items(WORDS)), "speaker_labels": {"speakers": 2, "segments": _AWS_LABELS}}},
    ),
    "aws-channels": (
        "AWS Transcribe",
        {
            "results": {
                "items": list(aws_items(WORDS)),
                "channel_labels": {
                    "channels": [
                        {"channel_label": f"ch_{n}", "items": list(aws_items(words_of(who)))}
                        for who, n in NUMBERS.items()
                    ]
                },
            }
        },
    ),
    "aws-analytics": (
        "AWS Call Analytics",
        {
            "JobName": "a",
            "Transcript": entries("ParticipantRole", "BeginOffsetMillis", "EndOffsetMillis", "Content", scale=1000),
        },
    ),
    "deepgram": ("Deepgram", deepgram(entries("speaker", "start", "end", "punctuated_word", of=WORDS, word="x"))),
    "deepgram-channels": (
        "Deepgram",
        deepgram(*(entries("speaker", "start", "end", "word", of=words_of(who), name=lambda _: 0) for who in NUMBERS)),
    ),
    "assemblyai": (
        "AssemblyAI",
        {"audio_duration": 63, "text": "x", "utterances": entries("speaker", "start", "end", "text", scale=1000)},
    ),
    "assemblyai-words": (
        "AssemblyAI",
        {
            "audio_url": "",
            "utterances": None,
            "words": entries("speaker", "start", "end", "text", of=WORDS, scale=1000),
        },
    ),
    "assemblyai-list": ("list of turns", entries("speaker", "start", "end", "text", scale=1000)),
    "elevenlabs": ("ElevenLabs", {"language_probability": 1, "text": "x", "words": [*_SPACED, _LAUGH]}),
    "elevenlabs-channels": (
        "ElevenLabs",
        {"transcripts": [{"words": entries("channel_index", "start", "end", "text", of=words_of(w))} for w in NUMBERS]},
    ),
    "elevenlabs-export": (
        "Whisper-style JSON",
        {"segments": entries("speaker", "start_time", "end_time", "text", name=lambda who: {"id": "s", "name": who})},
    ),
    "funasr": (
        "FunASR",
        [{"key": "rand_key_a1", "text": "x", "sentence_info": entries("spk", "start", "end", "sentence", scale=1000)}],
    ),
    "insanely-fast": (
        "insanely-fast-whisper",
        {"speakers": [each | {"speaker": t[0]} for each, t in zip(_CHUNKS, TALK, strict=True)], "chunks": _CHUNKS},
    ),
    "whisperx-words": (
        "Whisper-style JSON",
        {
            "segments": [
                {"start": 1, "end": 62, "text": " ".join(word[3] for word in WORDS)}
                | {"words": entries("speaker", "start", "end", "word", of=WORDS)}
            ]
        },
    ),
    "vibevoice": ("VibeVoice", [*entries("Speaker ID", "Start time", "End time", "Content"), {"Start": 9, "End": 10}]),
    "label-studio": ("Label Studio", [label_studio([("X", 0, 1, "no")], "s3://b/other.wav?v=1"), label_studio()]),
    "label-studio-min": (
        "Label Studio",
        [
            {
                "audio": "/data/local-files/?d=calls%2Fcall.wav",
                "annotation_id": 1,
                "transcription": [t[3] for t in TALK],
            }
            | {"labels": [{"start": a, "end": b, "labels": [who]} for who, a, b, _ in TALK]}
        ],
    ),
    "nemo": (
        "NeMo manifest",
        [
            {"audio_filepath": "w/call.wav", "offset": a, "duration": b - a, "text": t, "speaker": w}
            for w, a, b, t in TALK
        ],
    ),
    "nemo-diarised": (
        "list of turns",
        {
            "session_id": "call",
            "transcription": "x",
            "sentences": entries("speaker", "start_time", "end_time", "sentence"),
        },
    ),
    "teams": ("list of turns", {"entries": entries("speakerDisplayName", "startOffset", "endOffset", "text")}),
    "role": ("list of turns", entries("role", "start_ms", "end_ms", "content", scale=1000)),
    "name": ("list of turns", {"turns": entries("name", "startTime", "endTime", "text", name=str)}),
    "label": ("list of turns", entries("label", "start", "stop", "text", name=lambda who: f"spk_{NUMBERS[who]}")),
    "channel": ("list of turns", entries("channel", "start", "end", "text")),
    "in-text": ("list of turns", [{"start": a, "end": b, "text": f"[{who}]: {text}"} for who, a, b, text in TALK]),
}

TOOLS = {f"{name}.json": (form, json.dumps(value)) for name, (form, value) in _JSON.items()} | {
    "zoom.vtt": ("WebVTT", "WEBVTT\n\n" + captions("{who}: {text}", ("Quill, Mara | Sales", "teo’s iPhone (2)"))),
    "zoom-phone.vtt": ("WebVTT", "WEBVTT\n\n" + captions("{who}: {text}", ("+1 555-0100", "a.b@example.com"))),
    "namesakes.srt": ("SubRip", captions("{who}: {text}", ("Alex (Sales)", "Alex (Support)"))),
    "meet.srt": ("SubRip", captions("({who})\n{text}\n-\n ", ("Mara Quill (Acme)", "teo brandt"))),
    "teams.srt": ("SubRip", captions("<v {who}>{text}</v>")),
    "whispercpp.srt": ("SubRip", captions("(speaker {n}) {text}")),
    "whispercpp.vtt": ("WebVTT", "WEBVTT\n\n" + captions("<v Speaker{n}> {text}")),
    "brackets.srt": ("SubRip", captions(">> [{who}] {text}")),
    "chinese.srt": ("SubRip", captions("{who}：{text}", ("张伟", "李娜"))),
    "webex.vtt": ("WebVTT", "WEBVTT\n\n" + lines('{a} "{who}" (77)\n{A} --> {B}\n{text}\n\n')),
    "teams-older.txt": ("timed text", lines("0:0:{a}.0 --> {B}\n{who}\n{text}\n").replace("0:0:61", "0:1:1")),
    "audacity.txt": ("Audacity labels", lines("{a:f}\t{b:f}\t{who}: {text}\n\\\t100.0\t-1.0\n").replace(".0", ",0")),
    "whispercpp.txt": ("timed text", lines("[{A} --> {B}]  (speaker {who[0]}) {text}\n")),
    "table.csv": ("table of turns", "Role,Start (s),End (s),Content\n" + lines('{who},{a},{b},"{text}"\n')),
    # These give only starts.
    "otter.txt": ("Otter or Teams text", lines("{who}  {short}  \n{text}\n\n") + "Transcribed by https://otter.ai\n"),
    "teams.txt": ("Teams text", "Jo started transcription\n" + lines("{who}   {short} {text}\n")),
    "rev.txt": ("timed text", lines("{who} ({short}):\n{text}\n\n")),
    "word.txt": ("timed text", lines("{A} {who}\n{text}\n")),
    "stamped.txt": ("timed text", lines("{short} {who}: {text}\n")),
    "zoom-from-zero.txt": ("Zoom saved captions", lines("[{who}] 00:0{short}\n{text}\n\n")),
}
"""By file name: the form that it should be read as, and its text."""
