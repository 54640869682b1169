"""What `questions` made, and what it did not."""

from collections import defaultdict

from otoscope.authoring.questions.build import QuestionsReport
from otoscope.authoring.questions.draft import Draft
from otoscope.authoring.questions.shortcuts import best_shortcut
from otoscope.report.tables import Table


def tables(built: QuestionsReport) -> list[Table]:
    groups: dict[tuple[str, str], list[Draft]] = defaultdict(list)
    for draft in built.drafts:
        groups[draft.task.code, draft.made_by].append(draft)
    made = [
        [*key, str(len({(draft.talk, draft.fact) for draft in drafts})), str(len(drafts)), _shortcut(drafts)]
        for key, drafts in sorted(groups.items())
    ]
    passed_over = [[code, why, str(count)] for (code, why), count in sorted(built.passed_over.items()) if count]
    found = [
        Table("Questions", ["task", "made by", "facts", "items", "best guess without the recording"], made),
        Table("Not asked", ["task", "why", "count"], passed_over),
        Table("Rejected", ["why", "count"], [[why, str(count)] for why, count in built.rejected.most_common()]),
    ]
    return [table for table in found if table.rows]


def _shortcut(drafts: list[Draft]) -> str:
    if drafts[0].task.short_answer:
        return "-"
    name, gain = best_shortcut(drafts)
    return f"chance + {100 * gain:.0f} points ({name})" if gain >= 0.005 else "chance"
