"""Which rows a figure rests on, and which tags it is broken down by."""

import pytest
from support.sound import tone, write_wav

import otoscope

ROW = {"audio": "a.wav", "question": "Who?", "answer": "Jack", "reply": "Jack"}


def scored(project, rows, out="out", **options):
    suite = project.write("suite.jsonl", [{"id": number} | ROW | row for number, row in enumerate(rows)])
    return otoscope.score(suite, out=out, progress=False, **options)


def test_rows_equal_in_all_but_id_count_once_and_keep_their_lines(project):
    run = scored(project, [{}, {}, {}, {"reply": "Jill"}, {"audio": "b.wav"}])
    assert (run.summary["conditions"]["audio"]["n"], run.summary["suite"]["items"]) == (3, 5)
    assert [row.get("copy_of") for row in run.results] == [None, "0", "0", None, None]
    assert [row["outcome"] for row in run.results] == ["correct"] * 3 + ["wrong", "correct"]
    assert "2 are left out" in " ".join(run.summary["notes"])


def test_without_recordings_unequal_replies_show_that_the_rows_are_no_copies(project):
    same = scored(project, [{"audio": None}] * 10, "same")
    varied = scored(project, [{"audio": None}] * 9 + [{"audio": None, "reply": "Jill"}], "varied")
    assert (same.summary["conditions"]["audio"]["n"], varied.summary["conditions"]["audio"]["accuracy"]) == (1, 0.9)
    apart = scored(project, [{"audio": None, "cluster": number} for number in range(10)], "apart")
    assert otoscope.rescore(apart.folder).summary["conditions"]["audio"]["n"] == 10
    (contrast,) = otoscope.compare([same.folder, varied.folder]).analysis.contrasts
    assert contrast.difference.value == pytest.approx(-0.1)


def test_one_sound_is_one_cluster_whatever_its_name(project):
    for name, hertz in (("a", 200), ("copy", 200), ("b", 300), ("long", 400)):
        write_wav(project.folder / f"{name}.wav", tone(hertz, 0.2))
    divided = [{"audio": "long.wav", "cluster": name} for name in ("first", "second")]
    rows = [{}, {"audio": "copy.wav"}, {"audio": "b.wav"}, *divided]
    for run in (scored(project, rows), otoscope.run("suite.jsonl", lambda _: "Jack", out="run", progress=False)):
        assert [row["cluster"] for row in run.results] == ["a.wav", "a.wav", "b.wav", "first", "second"]


def test_weighted_totals_rest_on_the_same_items(project):
    project.write("suite.jsonl", [ROW | {"id": name, "dimension": name} for name in ("tone", "words")])
    replies = [{"id": "words", "condition": name, "reply": "Jack"} for name in ("audio", "oracle")]
    replies += [{"id": "tone", "reply": "Jill"}, {"id": "tone", "condition": "oracle", "outcome": "skipped"}]
    replies += [{"id": "tone", "condition": "audio@rotate", "reply": "Jack"}]
    replies += [{"id": "words", "condition": "audio@rotate", "outcome": "skipped"}]
    summary = otoscope.score("suite.jsonl", project.write("replies.jsonl", replies), out="out").summary
    totals = [each["weighted_total"] for each in summary["conditions"].values()]
    assert [total and (total["accuracy"], total["n"]) for total in totals] == [(1, 1), (1, 1), None]
    assert summary["conditions"]["audio"]["accuracy"] == 0.5 and "leave out 1 item" in " ".join(summary["notes"])


def test_dimensions_named_in_chinese_have_their_layers_and_verdicts(project):
    names = ["声学感知", "指代修正", "語用理解", "逻辑推理", "知识问答", "长音频记忆", "视觉感知"]
    rows = [{"维度": name, "condition": each, "reply": "Jill"} for name in names for each in ("audio", "oracle")]
    summary = scored(project, rows, weights={"語用理解": 2}).summary
    layers = {name: each["n"] for name, each in summary["conditions"]["audio"]["layers"].items()}
    assert layers == {"perception": 1, "understanding": 2, "reasoning": 3}
    assert summary["diagnosis"] == {"understanding": 2, "reasoning": 5}


def test_free_text_is_no_breakdown_and_a_page_of_figures_names_no_caller(project):
    rows = [
        {"audio": f"{n // 2}.wav", "question": f"Who, {n}?", "accent": ["Scots", "Irish"][n // 4]}
        | {"note": f"She says that her PIN is 123{n // 2}.", "gist": f"lost card {n}", "caller": f"Quigley{n // 2}"}
        | {"备注": f"客户说她的密码是一二三四五{n // 4}"}
        for n in range(8)
    ]
    run = scored(project, rows, no_media=True)
    assert list(run.summary["conditions"]["audio"]["by"]) == ["accent", "caller"]
    page = run.report.read_text(encoding="utf-8")
    assert "Scots" in page and not [text for text in ("PIN is", "lost card", "Quigley", "密码") if text in page]
