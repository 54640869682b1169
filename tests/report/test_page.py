"""What the page says and draws, and what it holds back."""

import re
from html import unescape

import pytest

from otoscope.report.html.word_diff import differences


def parts(project):
    """The opening sentences, and each chart's text by its title."""
    page = (project.folder / "out/report.html").read_text("utf-8")
    opening = re.search(r'(?s)<section class="findings">.*?</section>', page)[0]
    charts = re.findall(r"<svg [^>]*><title>(.*?)</title>(.*?)</svg>", page)
    return (
        [unescape(each) for each in re.findall("<p>(.*?)</p>", opening)],
        {title: re.findall("<text[^>]*>([^<]*)", drawing) for title, drawing in charts},
    )


def yes_or_no(scored, total, more=lambda n: {}, **right):
    rows = [{"id": n, "question": f"Q{n}", "answer": "yes"} | more(n) for n in range(total)]
    scored(rows, {name: {n: "yes" if n in own else "no" for n in range(total)} for name, own in right.items()})


def test_the_opening_gives_each_finding_with_its_counts(project, everything):
    sentences, _ = parts(project)
    assert sentences[0].startswith("Hearing is a bottleneck: of 24 items that failed from the audio, 18 are wrong")
    for words in (
        "answered 36 of 60 items correctly: 60.0%",
        "Acc is 60.0% [",
        "12 of 24 wrong replies tested become correct",
        "9 of 36 correct replies tested stay correct",
        "above blind is lost is -2.0 dB [",
        "harder with time_index than with speaker_index, by 80.0 points",
    ):
        assert any(words in sentence for sentence in sentences), words


def test_every_chart_with_data_is_drawn(project, everything):
    _, charts = parts(project)
    assert len(charts) == 10 and "Audiogram of audio@noise" in charts
    flow = [text for text in charts["From audio to verdicts"] if "%" not in text]
    assert flow == ["36 solved", "18 perception", "2 understanding", "4 reasoning", "36 correct", "24 not correct"]
    assert "hallucination" not in charts["Kinds of error"] and "superseded" in charts["Kinds of error"]


def test_each_term_is_explained_once_below_the_part_that_first_uses_it(project, everything):
    page = (project.folder / "out/report.html").read_text("utf-8")
    shown = re.sub(r"(?s)<(style|script|template|details)\b.*?</\1>", "", page)
    for name in ("oracle", "perception", "Delta-Oracle", "C.G.", "time_index", "@noise", "SNR", "superseded"):
        assert shown.count(f"<dt>{name}</dt>") == 1, name
        between = shown[shown.index(name) : shown.index(f"<dt>{name}</dt>")]
        assert "</figure>" not in between and "</section>" not in between, name


@pytest.mark.parametrize(("oracle", "headline"), [(50, "Understanding and reasoning cost more"), (90, "Hearing is")])
def test_the_headline_names_what_costs_most(project, scored, oracle, headline):
    yes_or_no(scored, 100, audio=range(30), oracle=range(oracle))
    sentences, _ = parts(project)
    assert project.summary()["bottleneck"] and sentences[0].startswith(headline)


def test_counts_agree_where_some_replies_are_no_answer(project, scored):
    rows = [{"id": n, "question": f"Q{n}", "options": ["ant", "bee"], "answer": "A"} for n in range(30)]
    replies = ["B"] * 20 + ["I'm sorry, I can't help with that."] + ["A"] * 9
    scored(rows, {"audio": dict(enumerate(replies)), "oracle": dict.fromkeys(range(30), "A")})
    sentences, charts = parts(project)
    assert (
        "of 21 items that failed from the audio, 20 are wrong" in sentences[0]
        and "20 perception" in charts["From audio to verdicts"]
    )
    assert [text.split(" [")[0] for text in charts["Kinds of error"][:6:2]] == ["refused", "5%", "audio"]
    page = (project.folder / "out/report.html").read_text("utf-8")
    assert re.findall(r'<td>(refused|not labelled)</td><td data-heading="audio">(\d+)', page) == [
        ("refused", "1"),
        ("not labelled", "20"),
    ]


def test_under_a_benchmarks_rules_the_opening_also_gives_the_count_that_the_verdicts_go_by(project, scored):
    rows = [{"id": n, "question": f"Q{n}", "options": ["ant", "bee"], "answer": "B"} for n in range(3)]
    replies = dict(enumerate(["B", "A", "A bee, so the answer is B."]))
    scored(rows, {"audio": replies, "oracle": dict.fromkeys(range(3), "B")}, "--rules", "msu-bench")
    sentences, charts = parts(project)
    assert "answered 1 of 3 items" in sentences[0] and sentences[0].endswith("it answered 2 of 3 correctly.")
    assert "2 correct" in charts["From audio to verdicts by Otoscope&#x27;s rules"]


def test_a_small_gap_is_no_bottleneck_and_a_plain_suite_has_few_charts(project, scored):
    yes_or_no(scored, 10, audio=range(6), oracle=range(8), blind=range(5))
    sentences, charts = parts(project)
    assert "bottleneck" not in " ".join(sentences) and "do not show that the recording helps" in sentences[-1]
    assert list(charts) == ["Accuracy by condition", "From audio to verdicts", "Paired differences"]


def test_a_scheme_is_called_harder_only_beyond_the_number_of_comparisons(project, scored):
    yes_or_no(scored, 100, lambda n: {"pair": n % 20, "scheme": "abcde"[n // 20]}, audio=range(5, 100))
    assert project.summary()["conditions"]["audio"]["schemes"]["a - b"]["p"] < 0.05
    assert "no scheme is shown to be harder" in parts(project)[0][-1]


def test_accuracy_beside_evidence_is_on_the_same_items(project, scored):
    rows = [
        {"id": n, "question": f"Q{n}", "answer": "yes"} | ({"evidence": {"audio": [[1, 2]]}} if n else {})
        for n in range(3)
    ]
    scored(rows, {"audio": {0: "no", 1: "yes", 2: "yes"}}, "--evidence")
    assert re.fullmatch(r"100% .* n=2", parts(project)[1]["Acc against C.G. and B.G."][2])


@pytest.mark.parametrize(("reply", "words"), [("A", "A is picked in 100.0%"), ("bee", "no position is shown")])
def test_position_bias(project, watcher, reply, words):
    rows = [{"id": n, "question": f"Q{n}", "options": ["ant", "bee"], "answer": "AB"[n % 2]} for n in range(30)]
    project.write("suite.jsonl", rows)
    watcher.reset(lambda request: reply)
    watcher.run("blind@rotate")
    sentences, charts = parts(project)
    assert words in sentences[-1] and "Position bias under blind@rotate" in charts


def test_an_incomplete_run_says_so_before_any_figure(project, scored):
    scored([{"id": n, "question": "Q", "answer": "yes"} for n in range(3)], {"audio": {0: "yes"}})
    page = (project.folder / "out/report.html").read_text("utf-8")
    assert page.index("Incomplete: 2 of 3 results") < page.index("answered 1 of 1 item") and "Complete" not in page


@pytest.mark.parametrize(
    ("reference", "heard", "missed", "added"),
    [
        ("Twenty five, OK?", "25 ok", [], []),
        ("pay fifteen now", "pay 50 right now", ["fifteen"], ["50", "right"]),
        ("我们订三千个，谢谢", "我們定3000個 謝謝", ["订"], ["定"]),
        ("some words", "", ["some", "words"], []),
    ],
)
def test_only_real_differences_are_marked(reference, heard, missed, added):
    marks = zip((reference, heard), differences(reference, heard), strict=True)
    assert [[text[start:end] for start, end in ranges] for text, ranges in marks] == [missed, added]
