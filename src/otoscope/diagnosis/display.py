"""The hearing test's findings on standard output."""

import textwrap
from collections.abc import Iterable

from otoscope.diagnosis.finding import Finding
from otoscope.report.terminal import plain_console, printable


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        _print(finding.grade.upper(), f"{finding.check}: {finding.observed}")
        if finding.remedy:
            _print("", f"fix: {finding.remedy}")


def _print(grade: str, text: str) -> None:
    lines = textwrap.wrap(printable(text), plain_console().width - 8, break_on_hyphens=False)
    print(f"{grade:8}" + f"\n{'':8}".join(lines))
