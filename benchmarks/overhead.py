"""The harness's own cost against Inspect AI's: 400 questions on 40 two-minute WAVs, 16 at a time.

    python -m venv /some/folder && /some/folder/bin/pip install inspect-ai==0.3.298 openai
    python benchmarks/overhead.py [/some/folder/bin/python]

The endpoint answers at once, the cache is cold, and each whole process is measured, its report or log included.
"""

import sys

from harness import endpoint, measure, run_command, scratch, write_suite

INSPECT = """
import json, os, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentAudio, ContentText
from inspect_ai.scorer import includes

def sample(row):
    content = [ContentAudio(audio=os.path.abspath(row["audio"]), format="wav"), ContentText(text=row["question"])]
    return Sample(id=row["id"], input=[ChatMessageUser(content=content)], target=row["answer"])

os.environ.update(LOCAL_API_KEY="none", LOCAL_BASE_URL=sys.argv[1])
task = Task(dataset=[sample(json.loads(line)) for line in open("suite.jsonl")], scorer=includes())
(log,) = eval(task, model="openai-api/local/stand-in", max_connections=16, max_tokens=64, display="none")
sys.exit(log.status != "success" or log.results.completed_samples != 400)
"""

if __name__ == "__main__":
    with scratch() as folder, endpoint(latency=0) as url:
        write_suite(folder, recordings=40, seconds=120, questions=10)
        ours = measure(run_command(url, "--concurrency", 16), folder)
        print(f"Otoscope:   {ours}")
        if len(sys.argv) > 1:
            theirs = measure([sys.argv[1], "-c", INSPECT, url], folder)
            print(f"Inspect AI: {theirs}\nOtoscope needs {theirs.cpu_seconds / ours.cpu_seconds:.1f} times less CPU")
