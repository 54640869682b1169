"""Tables and charts as files."""

import csv
import io
from xml.etree import ElementTree

from otoscope.analysis.intervals import Estimate
from otoscope.report.charts.forest import forest
from otoscope.report.exports import export_files, to_csv, to_latex, to_markdown
from otoscope.report.html.page import render_page
from otoscope.report.tables import Table

SVG = "{http://www.w3.org/2000/svg}"


def test_no_cell_is_a_formula_in_a_spreadsheet():
    formulas, plain = ["=1+1", "@SUM(A1)", " +3.0 points", "-1-1", "\t=1", "＝1"], ["-", "-3.5", '你好, "a"\nb']
    text = to_csv(Table("T", ["=A1"], [[cell] for cell in formulas + plain]))
    cells = [row[0] for row in csv.reader(io.StringIO(text[1:]))]
    assert text[0] == "\ufeff" and cells == ["'=A1", *(f"'{cell}" for cell in formulas), *plain]


def test_markdown_and_latex_are_escaped():
    table = Table("a_b", ["x", "y"], [["[l](u) <b>|*\nz", r"\input{f} 5% & $1 ~^#"]])
    assert to_markdown(table).splitlines()[-1] == r"| \[l\](u) &lt;b&gt;\|\* z | \\input{f} 5% &amp; \$1 \~^\# |"
    assert r"\caption{a\_b}" in to_latex(table)
    assert (
        r"{[}l{]}(u) \textless{}b\textgreater{}\textbar{}{*} z & "
        r"\textbackslash{}input\{f\} 5\% \& \$1 \textasciitilde{}\textasciicircum{}\# \\"
    ) in to_latex(table)


def test_latex_keeps_flags_and_quotes_and_says_when_pdflatex_will_not_do():
    def latex(cell):
        return to_latex(Table("T", ["x"], [[cell]]))

    assert r"""-{}-on \texttt{"}a\texttt{"} !\textasciigrave{}""" in latex('--on "a" !`')
    assert ["xelatex" in latex(cell) for cell in ("Müller", "Wałęsa", "«a»", "口音")] == [False, True, True, True]


def test_a_long_and_wide_table_comes_in_parts_that_fit_a_page():
    text = to_latex(Table("T", ["x"], [["undecided: missing replies could overturn it"]] * 600))
    assert text.count(r"undecided: missing replies\\ could overturn it") == 600
    assert (text.count(r"\begin{table}"), text.count(r"\clearpage")) == (25, 2)


def test_file_names_are_plain_and_distinct():
    tables = [Table(title, ["x"], []) for title in ("By ../a", "By A", "按维度", "?")]
    assert list(export_files(["md"], tables)) == ["by-a.md", "by-a-2.md", "按维度.md", "untitled.md"]


def test_a_forest_draws_each_estimate_to_scale_and_a_page_keeps_text_as_text():
    chart = forest("<T>", {"<a>\x1b": Estimate(0.5, 10, (0.25, 1.0))})
    drawing = ElementTree.fromstring(chart.svg)
    *grid, bar = drawing.iter(f"{SVG}line")
    ticks = [line.get("x1") for line in grid]
    assert [bar.get("x1"), drawing.find(f"{SVG}circle").get("cx"), bar.get("x2")] == [ticks[1], ticks[2], ticks[4]]
    page = render_page("<T>", ["<s>"], [Table("<T>", ["<s>"], [["<s>"]])], charts=[chart], notes=["<s>"])
    assert "50% [25, 100] n=10" in page and not any(tag in page for tag in ("<T>", "<s>", "<a>"))


def test_exports_follow_the_figures_and_spare_other_files(project, everything):
    folder = project.folder / "out/export"
    assert project.otoscope("report", "out", "--export", "md,csv,tex,svg").status == 0
    assert {path.suffix for path in folder.iterdir()} == {".md", ".csv", ".tex", ".svg"}
    assert all(ElementTree.parse(path).getroot().tag == f"{SVG}svg" for path in folder.glob("*.svg"))
    assert '"Audio-Acc","60.0%"' in (folder / "accuracy.csv").read_text("utf-8")
    (folder / "mine.md").write_text("mine")
    (folder / "accuracy.md").write_text("edited")
    assert "accuracy.md may hold your edits" in project.otoscope("report", "out").err
    project.otoscope("report", "out", "--weights", "logical_reasoning=3", "--lang", "zh")
    assert (folder / "accuracy.md").read_text() == "edited"
    assert "逻辑推理 (x3)" in (folder / "按维度.md").read_text("utf-8")
    assert (folder / "mine.md").exists() and not (folder / "accuracy.csv").exists()


def test_an_unknown_format_is_bad_usage(project):
    done = project.otoscope("report", "out", "--export", "pdf")
    assert done.status == 2 and "md, csv, tex, svg" in done.err
