"""The manual's examples work as they are written. To run one page, and see what its commands print:

    pytest tests/docs/test_examples.py -k running.md -s

A page's fenced blocks run in order, in this process, in one empty folder. `otoscope build example` fills it with real
sound: `starter/suite.jsonl`, `calls/` and `labels.csv`.

| Block | What happens |
|---|---|
| ```sh | Each line runs, and must exit with 0, or with N if its comment says "exit status N" |
| ```python | It runs. A page's blocks share their variables |
| ```json title="suite.jsonl" | It is written to that file, and not run. Any language may have a title |
| ```text, and json, csv, toml or yaml without a title | Nothing: it is a sample. Any other block fails the test |

A block after the line `<!-- needs: REASON -->` is not run or written, but its `otoscope` commands are parsed and its
Python names looked up. That is for a service, a GPU, a data set, the user's own files or an install. A block that names
a server or a hosted back end, imports a benchmark or starts Ray must have it. The flags of an `otoscope` command that a
sentence quotes are checked too.

The shell knows `otoscope`, `cat FILE`, `export NAME=VALUE`, `NAME=VALUE otoscope ...`, `$NAME`, `$(otoscope ...)`,
`*`, a comment after `#`, and a backslash that continues a line. `otoscope review` opens its page and ends.
`otoscope serve` goes on in the background, and later blocks reach it at http://127.0.0.1:8750. Unless a command names
a grader, the rules' guess stands.

A real model costs seconds a call, so prefer a small `python:` model in a file block, `otoscope score` on given replies,
and `--limit`. A page that runs one is marked `real_models`. Those pages share a cache, which is in `.pytest_cache`.
"""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from docs.examples import Reader, uses_real_models
from docs.pages import PAGES, ROOT, inline, require_flags
from review.client import lines

WALK_THROUGH = ROOT / "docs/building.md"


def case(page):
    text = page.read_text("utf-8")
    marks = [
        pytest.mark.skipif(page == WALK_THROUGH and not find_spec("resemblyzer"), reason="needs the extra diarize")
    ]
    return pytest.param(page, id=page.name, marks=marks + [pytest.mark.real_models] * uses_real_models(text))


def review_as_the_walk_through_says(page):
    """It corrects transcripts where the text says `"heard" is "said"`, and settles the facts that were set aside."""
    corrections = dict(re.findall(r'"([^"]+)"\s+is\s+"([^"]+)"', WALK_THROUGH.read_text("utf-8")))
    if not (set_aside := lines(Path("suite.set-aside.jsonl"))) or Path("runs/why").exists():
        return
    for key in [task["key"] for task in page.overview()["tasks"] if task["state"] == "machine"]:
        for at, turn in enumerate(page.get(f"tasks/{key}")["turns"]):
            text = re.sub("|".join(map(re.escape, corrections)), lambda wrong: corrections[wrong[0]], turn["text"])
            edit = {"action": "words", "at": at, "text": text}
            assert text == turn["text"] or page.decide(page.get(f"tasks/{key}"), edit=edit).status == 200
        page.listen(page.get(f"tasks/{key}")["media"])
        assert page.decide(page.get(f"tasks/{key}"), edit={"action": "check"}).status == 200
    for key, row in set_aside.items():
        assert page.vote(key, "reject" if row["answer"] == "$52" else "accept").status == 200


@pytest.mark.parametrize("page", [case(page) for page in PAGES])
def test_the_examples_of(page, project, monkeypatch, request):
    text = page.read_text("utf-8")
    for quoted in inline(text):
        if quoted.type == "code_inline" and re.match(r"otoscope [a-z]", quoted.content):
            require_flags(shlex.split(quoted.content)[1:])
    if request.node.get_closest_marker("real_models"):
        monkeypatch.setenv("OTOSCOPE_CACHE", str(request.config.cache.mkdir("manual")))
    if page != WALK_THROUGH:
        Reader(project, monkeypatch).follow(text, page.name)
        return
    Reader(project, monkeypatch, review_as_the_walk_through_says).follow(text, page.name)
    summary = project.summary("runs/why")
    assert summary["transcripts"]["checked"] == 5 and summary["conditions"]["audio"]["n"] == 19
    assert summary["conditions"]["oracle"]["accuracy"] > 0.8
    assert sum(row["tags"]["task"] in ("SR", "RSR", "SV") for row in lines(Path("suite.jsonl")).values()) >= 5 * 20


EVERY_KIND_OF_BLOCK = """
```python title="mine.py"
def model(request):
    return "200"
```

1. In a list:

   ```sh
   export OTOSCOPE_PASSPHRASE="four words of nonsense" OUT=runs
   otoscope run suite.jsonl --model python:mine:model --conditions blind \\
     --out $OUT/1  # a comment
   ```

```python
import otoscope

run = otoscope.run("suite.jsonl", lambda request: "210", conditions="blind", out="runs/2")
```

```sh
otoscope compare runs/* --on blind --fail-on-regression --margin 1 --out both  # exit status 4
cat both/gate.md
otoscope review runs/2
otoscope build seal suite.jsonl --out sealed --sample-share 0
export OTOSCOPE_TOKEN=$(otoscope serve sealed --issue ada)
otoscope serve sealed &
```

```sh
otoscope run http://127.0.0.1:8750 --model python:mine:model --out theirs
```

<!-- needs: a server -->
```sh
pip install . && otoscope run mine.jsonl --model vllm:NAME --base-url "$URL" --sample "$N" --out never | tee log
```

```python
assert run.summary["conditions"]["blind"]["n"] == 20
```
"""


def test_every_kind_of_block_is_followed(project, monkeypatch):
    project.tones(20, seconds=0.2)
    Reader(project, monkeypatch).follow(EVERY_KIND_OF_BLOCK)
    assert project.summary("runs/1")["conditions"]["blind"]["accuracy"] == 1 / 20
    assert project.summary("theirs")["complete"] and not Path("never").exists()


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        ("```sh\notoscope check absent.jsonl\n```", "exit status 2"),
        ("```sh\notoscope --version  # exit status 1\n```", "exit status 0"),
        ("```sh\npip install .\n```", "only otoscope"),
        ("```sh\notoscope probe --model openai:NAME\n```", "reaches outside"),
        ("```sh\notoscope run http://127.0.0.1:8750\n```", "start otoscope serve"),
        ("```bash\notoscope --version\n```", "fence it"),
        ("    otoscope --version", "fence it"),
        ("```python\n1 / 0\n```", "division"),
        ("<!-- needs: x -->\n\nText.\n\n```python\n1 / 0\n```", "division"),
        ("<!-- needs: x -->\n```sh\nA=$(otoscope serve sealed --isue ada)\n```", "no such flag"),
        ("<!-- needs: x -->\n```sh\notoscope build anotate calls\n```", "no command"),
        ("<!-- needs: x -->\n```sh\notoscope score suite.jsonl\n```", "out"),
        ("<!-- needs: x -->\n```sh\notoscope compare a b --against bset\n```", "--against"),
        ("<!-- needs: x -->\n```sh\notoscope run a --model hf:b --conditions audoi\n```", "audoi"),
        ("<!-- needs: x -->\n```python\notoscope.run('a', condition='audio')\n```", "condition"),
        ("<!-- needs: x -->\n```python\nfrom otoscope import Runn\n```", "Runn"),
    ],
)
def test_a_wrong_example_fails(project, monkeypatch, page, fault):
    with pytest.raises(Exception, match=fault):
        Reader(project, monkeypatch).follow(page)
