"""`blind`: the question alone."""

from otoscope.conditions.state import TaskState
from otoscope.conditions.views.base import View
from otoscope.core.condition import Shown


class Blind(View):
    shows = Shown.NOTHING

    async def material(self, state: TaskState) -> None:
        return None
