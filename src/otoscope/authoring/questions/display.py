"""What was written, and what was not, on the terminal."""

import shlex
from pathlib import Path

from otoscope.authoring.questions.build import QuestionsReport
from otoscope.authoring.questions.merge import work_folder
from otoscope.authoring.questions.tables import tables
from otoscope.authoring.records.display import record_tables
from otoscope.report.figures import count
from otoscope.report.progress import Progress
from otoscope.report.terminal import plain_console, print_tables
from otoscope.suites.set_aside import set_aside_path


def print_built(built: QuestionsReport, model: str | None, out: Path, progress: Progress) -> None:
    for recording, why in built.left_out.items():
        progress.say(f"{recording} is left out: {why}")
    for why, calls in built.failed.items():
        progress.say(f"{count(calls, 'request')} failed, and the same command resumes: {why}")
    settled = built.merged.settled if built.merged else frozenset()
    print_tables(plain_console(), [*tables(built), *record_tables(built.records, settled)])
    if model:
        listed = f", listed in {work_folder(out) / 'rejected.jsonl'}" if built.rejected else ""
        print(f"\n{model}: {count(built.accepted, 'question')} accepted, {built.rejected.total()} rejected{listed}")
    if merged := built.merged:
        changes = {
            "kept as edited or reviewed": merged.kept,
            "kept as their twins": merged.twins,
            "deleted earlier and not put back": merged.deleted,
            "no longer made and removed": merged.removed,
        }
        told = "".join(f"; {number} {what}" for what, number in changes.items() if number)
        print(f"\n{out}: {count(merged.items, 'item')}{told}")
        if merged.set_aside:
            waiting = f"{count(merged.set_aside, 'item')} set aside, and not scored unless you accept them in review"
            print(f"{set_aside_path(out)}: {waiting}")
        print(f"Next: {shlex.join(['otoscope', 'review', str(out)])}")
    else:
        progress.say(f"no question could be made, so {out} was not written; the reasons are above")
