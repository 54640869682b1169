"""Small releases in each benchmark's published layout. Importing opens no media, so those files are stubs."""

import io
import json
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

RECORDING = "desk__seg0001__0.00-40.00"
SEGMENT = f"{RECORDING}__idx000-002__0.00-40.00"
ROLE = "多说话人对话场景推理能力-对话身份识别任务"
SPEAKERS = {
    "spk_a": [
        {"start_time": 1.5, "end_time": 4.25, "transcript": "my parcel is late"},
        {"start_time": 20, "end_time": 22, "transcript": "it was due on monday"},
    ],
    "spk_b": [{"start_time": 9, "end_time": 12, "transcript": "let me look it up"}],
}
SEGMENTS = [
    {
        "speaker_id": "spk_07",
        "speaker_name": "buyer",
        "text": "my parcel is late",
        "start_time": "1500",
        "end_time": "4250",
    },
    {"speaker_id": "spk_02", "text": "let me look it up", "start_time": "9000", "end_time": "12000"},
]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, ensure_ascii=False), encoding="utf-8")
    return path


def msu_question(scheme="speaker_index", **fields):
    return {
        "question": f"Who is meant by {scheme}?",
        "question_type": scheme,
        "options": ["A. The clerk", "B. The buyer", "C. A pilot", "D. No way to tell"],
        "answer": "B",
        "rationale": ["A. wrong speaker", "B. ground truth", "C. hallucination", "D. unknown"],
    } | fields


def msu_file(folder, questions, *, task=ROLE, level=2, view="en", segments=SEGMENTS, **fields):
    root = folder / f"bench_{view}"
    put(root / f"source_audio/calls/{RECORDING}.wav", "sound")
    put(root / f"annotation_json/calls/{RECORDING}.json", {"audio_segments": segments})
    content = {"qa_result": [{"speaker_meta": SPEAKERS}, *questions]} | fields
    return put(root / f"QA_{view}/calls/QA_short/{SEGMENT}/level{level}/{task}.json", content)


def eva_record(qa_id=1, **fields):
    return {
        "qa_id": qa_id,
        "video_id": 7,
        "level": 2,
        "capability": "Event Binding",
        "question": "What moves as the bell rings?",
        "options": "A. A door\nB. A cat\nC. A train",
        "answer": "B",
        "evidence": {"audio": [{"time": "[00:10,00:20]"}], "visual": [{"time": "[01:00,01:04]"}]},
    } | fields


def eva_release(folder, records):
    put(folder / "resized_video/007.mp4", "picture")
    put(folder / "test_file.json", records)
    return folder


def sound(words):
    return b"RIFF\0" + words.encode()


def embedded(words):
    return {"bytes": sound(words), "path": f"{words}.wav"}


def put_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


def put_archive(path, files):
    """A tar or zip file of names and their text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return path
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


def mmau_record(name="m1", **fields):
    return {
        "id": name,
        "audio_id": f"./test-mini-audios/{name}.wav",
        "question": "What rings?",
        "choices": ["A bell", "A phone", "An alarm clock"],
        "answer": "A phone",
        "task": "sound",
        "category": "Reasoning",
        "sub-category": "Sources",
        "difficulty": "easy",
    } | fields


def mmau_release(folder):
    """As the authors' copy on the hub has it."""
    others = {name: mmau_record()[name] for name in ("id", "task", "category", "sub-category", "difficulty")}
    row = {
        "context": embedded("ringing"),
        "instruction": "What rings?",
        "choices": ["(A) A bell", "(B) A phone", "(C) An alarm clock"],
        "answer": "(B) A phone",
        "other_attributes": json.dumps(others),
    }
    put_parquet(folder / "test_mini.parquet", [row])


def mmar_record(name="r1", **fields):
    return {
        "id": name,
        "audio_path": f"./audio/{name}.wav",
        "question": "Where is the speaker?",
        "choices": ["Indoors", "Outdoors"],
        "answer": "Outdoors",
        "modality": "mix-sound-speech",
        "category": "Perception Layer",
        "sub-category": "Places",
        "language": None,
        "thinking": "Wind means outdoors.",
        "cue": ["wind"],
    } | fields


def mmar_release(folder, records=None):
    put(folder / "MMAR-meta.json", records or [mmar_record()])
    return put_archive(folder / "mmar-audio.tar.gz", {"audio/r1.wav": "wind"})


def mmsu_record(name="s1", **fields):
    return {
        "id": name,
        "task_name": "intonation",
        "audio": embedded(name),
        "question": "How does the pitch move?",
        "choice_a": "Up",
        "choice_b": "Down",
        "choice_c": "",
        "choice_d": None,
        "answer_gt": "Down",
        "category": "Perception",
        "sub-category": "Linguistics",
    } | fields


def mmsu_release(folder, records=None):
    put_parquet(folder / "data/train-00000-of-00001.parquet", records or [mmsu_record()])


PUZZLE = "I have a drum and two flutes. How many instruments do I have?"


def big_bench_release(folder, count=1):
    row = {"category": "object_counting", "official_answer": "3", "transcript": PUZZLE}
    rows = [{"id": number, "audio": embedded(f"puzzle{number}")} | row for number in range(count)]
    put_parquet(folder / "data/train-00000-of-00001.parquet", rows)


def daily_record(**fields):
    return {
        "Question": "What is shown as the kettle whistles?",
        "Choice": ["A. A stove", "B. A window", "C. A cat", "D. A cup"],
        "Answer": "C",
        "video_id": "-aB_1",
        "Type": "AV Event Alignment",
        "video_category": "Howto & Style",
        "video_duration": "30s",
    } | fields


def daily_release(folder, records=None):
    put(folder / "qa.json", records or [daily_record()])
    files = {"Videos/-aB_1/-aB_1_video.mp4": "picture", "Videos/-aB_1/-aB_1_audio.wav": "whistle"}
    put_archive(folder / "Videos.tar", files)


SUBTITLES = "1\n00:00:01,000 --> 00:00:03,500\nmind the gap\n"
WORLD_VIDEO = {"duration": "<1min", "domain": "Daily Life", "audio_class": ["Speech", "Event"], "video_caption": "x"}
WORLD_TASK = {
    "task_domain": "Recognition",
    "task_type": "Audio Counting",
    "question": "How many trains pass?",
    "candidates": ["A. One.", "B. Two.", "C. Three."],
    "answer": "B",
}


def worldsense_release(folder):
    """As the mirror has it."""
    paths = {"index": 0, "video": "Vx", "video_path": "./videos/Vx.mp4", "subtitle_path": "./subtitles/Vx.srt"}
    put_parquet(folder / "data/test-00000-of-00001.parquet", [paths | WORLD_VIDEO | WORLD_TASK])
    put_archive(folder / "videos_chunk_001.zip", {"videos/Vx.mp4": "picture"})
    put_archive(folder / "subtitles.zip", {"subtitles/Vx.srt": SUBTITLES})


def air_record(number=0, **fields):
    return {
        "uniq_id": number,
        "path": f"clip{number}.wav",
        "question": "Who speaks?",
        "choice_a": "male",
        "choice_b": "female",
        "answer_gt": "female",
        "task_name": "Speaker_Gender_Recognition",
        "dataset_name": "meld",
    } | fields


def air_release(folder, records):
    put(folder / "Foundation/Foundation_meta.json", records)
    for record in records:
        name = record["path"].replace(".wav", ".flac") if record["task_name"] == "Audio_Grounding" else record["path"]
        put(folder / f"Foundation/{record['task_name']}_{record['dataset_name']}/{name}", name)


def bfcl_record(name="simple_0", said="Book a table for two.", tools=None, reference=None):
    """Its schema has Berkeley's own names for types."""
    properties = {
        "guests": {"type": "integer"},
        "place": {"type": "string"},
        "deposit": {"type": "float"},
        "near": {"type": "tuple", "items": {"type": "float"}},
        "budget": {"type": "dict", "properties": {"type": {"type": "any"}, "most": {"type": "integer"}}},
    }
    parameters = {"type": "dict", "properties": properties, "required": ["guests"]}
    return {
        "id": name,
        "audio": embedded(said),
        "question": json.dumps([said]),
        "tools": json.dumps(tools or [{"name": "tables.book", "description": "Books one.", "parameters": parameters}]),
        "reference": json.dumps([{"tables.book": {"guests": [2]}}] if reference is None else reference),
    }


def bfcl_release(folder, **by_category):
    """A category that is not given gets one record."""
    for category in ("simple", "multiple", "parallel", "parallel_multiple", "irrelevance"):
        plain = bfcl_record(f"{category}_0", reference=[] if category == "irrelevance" else None)
        put_parquet(folder / f"BFCL_v3_{category}/test-00000-of-00001.parquet", by_category.get(category, [plain]))
