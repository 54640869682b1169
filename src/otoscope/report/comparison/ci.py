"""The gate for a CI service: JUnit XML, and a Markdown summary for a pull request."""

from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from otoscope.analysis.gate import Candidate, Gate, GateStatus
from otoscope.report.charts.svg import xml_text
from otoscope.report.comparison.gate import checks_table, roles, verdict
from otoscope.report.comparison.wording import measure_name
from otoscope.report.exports import markdown_text, to_markdown
from otoscope.report.figures import points
from otoscope.report.language import say

Gates = Mapping[str, Gate]
"""By suite. The name is empty where the folders are single runs."""
_MOST_ROWS = 15
_CASES = {
    GateStatus.INCOMPLETE: "both runs are complete",
    GateStatus.NOT_COVERED: "covers the baseline",
    GateStatus.INCONCLUSIVE: "the data are enough",
}


def junit_xml(gates: Gates) -> bytes:
    """A test case for each figure that was tested, and for each other way in which the gate can fail."""
    root = ElementTree.Element("testsuites", name="otoscope")
    for suite, gate in gates.items():
        for candidate in gate.candidates:
            name = xml_text(" ".join(filter(None, [suite, candidate.run, "against", gate.baseline])))
            element = ElementTree.SubElement(root, "testsuite", name=name)
            for title, failure in _cases(gate, candidate):
                case = ElementTree.SubElement(element, "testcase", classname=name, name=xml_text(title))
                if failure:
                    ElementTree.SubElement(case, "failure", message=xml_text(failure)).text = xml_text(failure)
            ElementTree.SubElement(element, "system-out").text = xml_text(verdict(gate, candidate))
    for each in [root, *root]:
        counts = {"tests": "testcase", "failures": "failure", "errors": "error"}
        each.attrib |= {name: str(len(each.findall(f".//{tag}"))) for name, tag in counts.items()}
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def markdown_summary(gates: Gates) -> bytes:
    """The verdicts, the totals and whatever fell. The page has the other tests."""
    passed = all(gate.status is GateStatus.PASSED for gate in gates.values())
    parts = [f"# {say('Otoscope: the gate passed') if passed else say('Otoscope: the gate did not pass')}\n"]
    for suite, gate in gates.items():
        lines = [roles(gate), *(verdict(gate, each) for each in gate.candidates)]
        parts += [f"## {markdown_text(suite)}\n"] * bool(suite) + [f"{markdown_text(line)}\n" for line in lines]
        checks = [check for each in gate.candidates for check in each.checks]
        shown = [c for c in checks if c.could_have_fallen or c.recordings_needed or c.contrast.measure.tag is None]
        if shown := sorted(shown, key=lambda check: not check.fell)[:_MOST_ROWS]:
            parts.append("#" * bool(suite) + to_markdown(checks_table(shown)))
        if len(checks) > len(shown):
            parts.append(say("comparison.html has all {tests} tests.", tests=len(checks)) + "\n")
    return "\n".join(parts).encode("utf-8", "replace")


def _cases(gate: Gate, candidate: Candidate) -> Iterator[tuple[str, str | None]]:
    for check in candidate.checks:
        name = measure_name(check.contrast.measure)
        yield name, f"{name}: {points(check.contrast.change)}" if check.fell else None
    for status, title in _CASES.items():
        yield title, verdict(gate, candidate, status) if status in candidate.faults else None
