"""Small releases in each benchmark's published layout. Importing opens no media, so those files are stubs."""

import json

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
