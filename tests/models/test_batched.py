"""Local models that take several requests in one turn."""

import asyncio
import threading

import pytest

from otoscope.core.errors import CallFailed, RunStopped
from otoscope.core.request import Reply, Request, Role, one_message
from otoscope.models.batched import BatchedModel
from otoscope.models.model_thread import MODEL_THREAD


class Shouter(BatchedModel):
    slots = 3

    def __init__(self):
        super().__init__("shouter")
        self.go_on = threading.Event()
        self.turns = []

    def identity(self):
        return {}

    def load(self):
        pass

    def generate(self, request):
        if request.text == "bad":
            raise KeyError("bad")
        return Reply(request.text.upper())

    def answer_all(self, jobs):
        self.turns.append(len(jobs))
        for job in jobs:
            if job.request.text == "fatal":
                raise MemoryError("full")
            assert job.request.text != "slow" or self.go_on.wait(60)
            self.answer_alone(job)


def ask(model, text):
    return model.reply(Request(Role.READER, one_message(text)))


def outcomes(model, *texts):
    async def together():
        return await asyncio.gather(*(ask(model, text) for text in texts), return_exceptions=True)

    return [each.text if isinstance(each, Reply) else type(each) for each in asyncio.run(together())]


def test_a_reply_arrives_while_the_rest_of_its_batch_is_still_at_work():
    async def both(model):
        first, second = (asyncio.create_task(ask(model, text)) for text in ("quick", "slow"))
        early = (await first).text, second.done()
        model.go_on.set()
        return *early, (await second).text

    assert asyncio.run(both(Shouter())) == ("QUICK", False, "SLOW")


@pytest.mark.parametrize(
    ("texts", "expected"), [(("a", "bad", "b"), ["A", CallFailed, "B"]), (("a", "fatal"), ["A", CallFailed])]
)
def test_a_failure_spares_the_replies_that_could_be_had(texts, expected):
    assert outcomes(Shouter(), *texts) == expected


def test_a_batch_fills_while_other_models_have_work(monkeypatch):
    async def trickle(model):
        asked = []
        for text in "abc":
            asked.append(asyncio.create_task(ask(model, text)))
            await asyncio.sleep(0.05)
        return [reply.text for reply in await asyncio.gather(*asked)]

    monkeypatch.setattr(MODEL_THREAD, "idle_for", lambda seconds: False)
    model = Shouter()
    assert asyncio.run(trickle(model)) == ["A", "B", "C"] and model.turns == [3]


def test_a_model_that_cannot_load_stops_every_request(monkeypatch):
    monkeypatch.setattr(Shouter, "load", lambda self: 1 / 0)
    assert outcomes(Shouter(), "a", "b") == [RunStopped, RunStopped]


def test_requests_stop_when_the_program_ends_before_their_turn(monkeypatch):
    def refuse(work):
        raise RuntimeError("cannot schedule new futures after interpreter shutdown")

    monkeypatch.setattr(MODEL_THREAD, "submit", refuse)
    assert outcomes(Shouter(), "a", "b") == [RunStopped, RunStopped]
