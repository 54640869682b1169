"""A local cascade against a plain loop over the transformers pipelines, under `audio` and `oracle`.

    python benchmarks/local_cascade.py SUITE

Both use whisper-base and SmolLM2-360M-Instruct, transcribe each recording once, and get the same instruction and
scorer. Each is a whole process with its models already downloaded, and Otoscope's Whisper converted.

The loop runs twice: in the checkpoint's half precision, the pipelines' default, and in float32, as Otoscope does.
"""

import json
import shutil
import sys
from pathlib import Path

from harness import OTOSCOPE, measure, scratch, write_rows

RECOGNISER, READER = "openai/whisper-base", "HuggingFaceTB/SmolLM2-360M-Instruct"


def plain_loop(suite: str, dtype: str) -> None:
    from transformers import pipeline

    import otoscope
    from otoscope.conditions.prompts import find_prompt
    from otoscope.conditions.text_input import as_text_input, words_only
    from otoscope.media.decode import decode
    from otoscope.storage.cache import Cache

    recognise = pipeline("automatic-speech-recognition", RECOGNISER)
    answer = pipeline("text-generation", READER, dtype=dtype)
    heard, rows = {}, []
    for item in otoscope.load_suite(suite):
        if not (item.audio and item.transcript):
            sys.exit(f"{suite}, item {item.id}: give it audio and a transcript")
        if item.audio not in heard:
            samples = otoscope.read_samples(decode(item.audio, Cache.default()).audio)
            heard[item.audio] = recognise(samples, return_timestamps=True)["text"].strip()
        wording = find_prompt("direct").wording(item)
        shown = {"audio": words_only(heard[item.audio], wording), "oracle": as_text_input(item.transcript, wording)}
        for condition, passage in shown.items():
            chat = [{"role": "user", "content": f"{passage}\n\n{wording.question(item)}"}]
            reply = answer(chat, max_new_tokens=64, do_sample=False)[0]["generated_text"][-1]["content"]
            rows.append({"id": item.id, "condition": condition, "reply": reply})
    write_rows(Path("replies.jsonl"), rows)


def replies(folder: Path, condition: str) -> dict[str, str]:
    rows = map(json.loads, (folder / "results.jsonl").read_bytes().splitlines())
    return {row["id"]: row["reply"].strip() for row in rows if row["condition"] == condition}


def correct(folder: Path) -> dict[str, int]:
    conditions = json.loads((folder / "summary.json").read_bytes())["conditions"]
    return {name: each["outcomes"].get("correct", 0) for name, each in conditions.items()}


if __name__ == "__main__":
    suite = Path(sys.argv[1]).resolve()
    if sys.argv[2:3] == ["--plain"]:
        plain_loop(str(suite), sys.argv[3])
        sys.exit()
    run = [*OTOSCOPE, "run", suite, "--model", f"whisper:{RECOGNISER}+hf:{READER}", "--conditions", "audio,oracle"]
    with scratch() as folder:
        print(f"Converting, once: {measure([*run, '--limit', 1, '--no-cache', '--out', 'first'], folder)}")
        shutil.rmtree(next(folder.glob("cache/*/media")))
        ours = measure([*run, "--out", "ours"], folder)
        print(f"Otoscope:   {ours}; correct: {correct(folder / 'ours')}", flush=True)
        for dtype in ("auto", "float32"):
            theirs = measure([sys.executable, Path(__file__).resolve(), suite, "--plain", dtype], folder)
            measure([*OTOSCOPE, "score", suite, "replies.jsonl", "--out", dtype], folder)
            alike = replies(folder / "ours", "oracle").items() & replies(folder / dtype, "oracle").items()
            print(f"Plain loop, {dtype}: {theirs}; correct: {correct(folder / dtype)}")
            print(f"  Otoscope is {theirs.seconds / ours.seconds:.1f} times as fast; {len(alike)} oracle replies alike")
