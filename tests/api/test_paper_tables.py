"""A comparison's tables, pictures and flipped items."""

import json
import re
import shutil
from html import unescape

import pytest
from support.sound import tone, write_wav

import otoscope
from otoscope import InputError


def score(project, name, rows, replies, **settings):
    """`replies` holds, by condition, each item's reply. `None` is a failed call."""
    said = [
        {"id": row["id"], "condition": condition, "reply": reply}
        for condition, own in replies.items()
        for row, reply in zip(rows, own, strict=True)
        if reply is not None
    ]
    suite, said = project.write("suite.jsonl", rows), project.write("replies.jsonl", said)
    otoscope.score(suite, said, out=name, progress=False, **settings)


def yes(right, of=12):
    return ["yes" if n in right else "no" for n in range(of)]


def read(project, name):
    return (project.folder / "both" / name).read_text("utf-8")


ROWS = [
    {"id": f"q{n}", "question": f"Is door {n} <open>?", "answer": "yes"}
    | {"tags": {"dimension": "knowledge" if n < 4 else "acoustic_perception", "site": "R&D" if n % 2 else "shop"}}
    for n in range(12)
]


def test_runs_by_dimension_with_their_gap_and_the_best_in_bold(project):
    score(project, "a", ROWS, {"audio": yes(range(6)), "oracle": yes(range(12))})
    score(project, "b", ROWS, {"audio": yes(range(3, 12)), "oracle": yes(range(10))})
    score(project, "patchy", ROWS, {"audio": ["yes", *[None] * 10, "yes"]})
    tables = otoscope.compare("a", "b", "patchy", by="site", out="both", export="md,tex,csv,svg").summary["tables"]
    assert list(tables) == ["dimension", "site"]
    own = project.summary("a")["conditions"]["audio"]
    for value, cell in tables["dimension"]["a"].items():
        assert all(cell[key] == own["by"]["dimension"][value][key] for key in ("n", "accuracy", "ci95"))
    heard = {run: cells["acoustic_perception"] for run, cells in tables["dimension"].items()}
    assert [(each["accuracy"], each["n"], each["missing"], each["best"]) for each in heard.values()] == [
        (0.25, 8, 0, False),
        (1, 8, 0, True),
        (1, 1, 7, False),
    ]
    assert [heard[run]["delta_oracle"]["value"] for run in "ab"] == [-0.75, 0.25]
    lines = read(project, "comparison-export/runs-by-dimension.md").splitlines()
    assert lines[2] == "| run | figure | acoustic\\_perception | knowledge | all | weighted total |"
    assert [re.findall(r"\| (\S+) \\\[", line) for line in lines if line.startswith("| a |")] == [
        ["25.0%", "**100.0%**", "50.0%", "**62.5%**"],
        ["**100.0%**"] * 4,
        ["-75.0", "+0.0", "-50.0", "-37.5"],
    ]
    latex = read(project, "comparison-export/runs-by-site-under-audio.tex")
    assert r"R\&D" in latex and r"\textbf{83.3\%}" in latex and "(lacks 5)" in latex
    assert "patchy (lacks 10 items)" in read(project, "comparison-export/runs-by-dimension-under-audio.svg")


def test_tiers_have_their_kinds_of_error_and_published_figures(project):
    choice = {"question": "Who?", "options": ["w", "x", "y", "z"], "answer": "A"}
    choice["option_kinds"] = ["correct", "wrong_speaker", "hallucination", "unknown"]
    rows = [choice | {"id": n, "tags": {"tier": str(1 + n // 4), "scheme": "time_index"}} for n in range(8)]
    score(project, "a", rows, {"audio": "ABBCAAAD"}, rules="msu-bench")
    score(project, "b", rows, {"audio": [*"AAAAAAB", None]}, rules="msu-bench")
    found = otoscope.compare("a", "b", out="both", export="md").summary
    assert found["tables"]["tier/scheme"]["a"]["2/time_index"]["accuracy"] == 0.75
    kinds = found["error_kinds_by_tier"]
    assert (kinds["a"]["1"]["wrong_speaker"]["value"], kinds["b"]["2"]["wrong_speaker"]["value"]) == (2 / 3, 1)
    table = read(project, "comparison-export/runs-by-tier-under-audio.md")
    assert "| Gemini-3-Flash (published, not rerun) | 73% | 84% | 77% |" in table and "arXiv:2606.22868" in table
    mine = [{"model": "M", "source": "Lee 2026", "tag": "tier", "value": tier, "accuracy": "99.5%"} for tier in "13"]
    otoscope.compare("a", "b", published=project.write("papers.jsonl", mine), out="both", export="md")
    table = read(project, "comparison-export/runs-by-tier-under-audio.md")
    assert "| M (published, not rerun) | 99.5% | - | - |" in table and "**100.0%**" in table and "Gemini" not in table
    assert "accuracy tier=3" in read(project, "comparison.html")
    for fault, words in [
        ({"accuracy": 73}, "73 is no share"),
        ({"source": None}, "a source to credit"),
        ({"value": None}, "both tag and value"),
        ({"acc": 1}, "a column named acc"),
        ({"accuracy": 0.5}, "an earlier row"),
    ]:
        with pytest.raises(InputError, match=f"papers.jsonl.*2.*{words}"):
            otoscope.compare("a", "b", published=project.write("papers.jsonl", [mine[0], mine[0] | fault]))
    with pytest.raises(InputError, match="evaomni, msu-bench"):
        otoscope.compare("a", "b", published="msu")


def test_levels_and_ablations_have_all_three_figures(project):
    evidence = {"audio": [[0, 4]], "video": [[0, 4]]}
    rows = [row | {"evidence": evidence, "tags": {"level": "1"}} for row in ROWS[:4]]

    def cite(right, end):
        spans = {"audio_evidence": [[0, end]], "visual_evidence": [[0, 4]]}
        return [json.dumps({"answer": answer} | spans) for answer in yes(right, 4)]

    for name in "ab":
        score(project, name, rows, {"av": cite(range(4), 2), "video+asr": cite(range(2), 1)}, evidence=True)
    found = otoscope.compare("a", "b").summary
    level = found["tables"]["level"]["a"]["1"]
    assert (level["accuracy"], level["cg"]["value"], level["bg"]["value"]) == (1, 1, 0.5)
    gaps = found["ablations"]["a"]["av - video+asr"]
    assert {metric: gap["value"] for metric, gap in gaps.items()} == {"accuracy": 0.5, "cg": 0.5, "bg": 0.375}


def test_every_flipped_item_is_shown_and_played_unless_a_run_is_private(project):
    write_wav(project.folder / "call.wav", tone(300, 2))
    rows = [row | {"audio": "call.wav", "evidence": {"audio": [[1, 2]]}} for row in ROWS]
    score(project, "a", rows, {"audio": yes(range(11))})
    score(project, "b", rows, {"audio": ["No, shut."] * 10 + ["yes"] * 2})
    shutil.move(project.folder / "call.wav", project.folder / "moved.wav")
    english = otoscope.compare("a", "b", out="both", export="csv").summary
    page = read(project, "comparison.html")
    assert re.findall(r'data-item="audio/q(\d+)"', page) == [*map(str, range(10)), "11"]
    assert "<open>" not in page and "Is door 11 <open>?" in unescape(page) and page.count("No, shut.") == 10
    (address,) = set(re.findall(r'<audio [^>]*src="(.*?)#t=1.00"', page))
    assert (project.folder / "both" / address).is_file()
    assert '"q11","b","a","Is door 11 <open>?","yes","yes","no"' in read(project, "comparison-export/what-changed.csv")

    shutil.move(project.folder / "moved.wav", project.folder / "call.wav")
    score(project, "b", rows[1:], {"audio": ["No, shut."] * 11}, no_media=True)
    otoscope.compare("a", "b", out="both", lang="zh")
    page = read(project, "comparison.html")
    files = [path for path in (project.folder / "both").rglob("*") if path.is_file()]
    assert not [path for path in files if path.suffix == ".wav" or re.search("door|shut", path.read_text("utf-8"))]
    assert '<html lang="zh">' in page and page.count("data-item=") == 10 and "题目范围不同" in page
    shown = re.sub(r"(?s)<(style|script)\b.*?</\1>|<[^>]*>", "|", page)
    assert not re.findall(r"(?<![\w@-])[a-z]{2,} [a-z]{2,}", shown, re.A)
    assert json.loads(read(project, "comparison.json"))["decision"]["sentence"].isascii() and english["tables"]
