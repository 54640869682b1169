"""Models that stay open from one run to the next, so that several suites take one load."""

from collections.abc import Callable, Hashable
from contextlib import closing, suppress
from typing import Self

from otoscope.core.errors import RunStopped
from otoscope.core.request import Reply
from otoscope.models.base import Model
from otoscope.runs.loop import EventLoop


class KeptModels:
    """They close when its `with` block ends, and not with a run's context."""

    def __init__(self, transcripts: dict[str, Reply]) -> None:
        self.loop = EventLoop()
        """Every run uses this one, since a model's connections and locks belong to the loop that made them."""
        self.transcripts = transcripts
        """What recognisers said during this command, by the request's key. The command's other models use it too."""
        self._opened: dict[Hashable, Model] = {}
        self._complete: dict[int, tuple[Model, bool]] = {}

    def once(self, key: Hashable, open_model: Callable[[], Model]) -> Model:
        if key not in self._opened:
            self._opened[key] = open_model()
        return self._opened[key]

    def keep(self, model: Model) -> None:
        self._opened[id(model)] = model

    def takes_back(self, model: Model, *, complete: bool) -> bool:
        """Note that a run has finished with `model`. Returns whether it is one of these."""
        if kept := any(model is each for each in self._opened.values()):
            _, so_far = self._complete.get(id(model), (model, True))
            self._complete[id(model)] = model, so_far and complete
        return kept

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        async def close() -> None:
            for model, complete in self._complete.values():
                # Every reply and every output is written by now.
                with suppress(RunStopped):
                    await model.close(complete=complete)

        with closing(self.loop):
            self.loop.run(close())


def open_once(kept: KeptModels | None, key: Hashable, open_model: Callable[[], Model]) -> Model:
    return kept.once(key, open_model) if kept else open_model()
