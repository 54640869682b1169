"""How local models share the cores, and those that take several requests in one turn."""

import asyncio
import threading

import pytest

from otoscope.core.errors import CallFailed, RunStopped
from otoscope.core.request import Reply, Request, Role, one_message
from otoscope.models.base import LocalModel
from otoscope.models.batched import BatchedModel
from otoscope.models.lanes import LANES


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

    def answer_all(self, jobs):
        self.turns.append(len(jobs))
        for job in jobs:
            if job.request.text == "fatal":
                raise MemoryError("full")
            assert job.request.text != "slow" or self.go_on.wait(60)
            job.future.set_result(Reply(job.request.text.upper()))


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


def test_a_failure_spares_the_replies_that_were_ready():
    assert outcomes(Shouter(), "a", "fatal") == ["A", CallFailed]


def test_a_batch_fills_while_other_models_have_work(monkeypatch):
    async def trickle(model):
        asked = []
        for text in "abc":
            asked.append(asyncio.create_task(ask(model, text)))
            await asyncio.sleep(0.05)
        return [reply.text for reply in await asyncio.gather(*asked)]

    monkeypatch.setattr(LANES, "has_room", lambda lanes, quiet: False)
    model = Shouter()
    assert asyncio.run(trickle(model)) == ["A", "B", "C"] and model.turns == [3]


def test_a_model_that_cannot_load_stops_every_request(monkeypatch):
    monkeypatch.setattr(Shouter, "load", lambda self: 1 / 0)
    assert outcomes(Shouter(), "a", "b") == [RunStopped, RunStopped]


def test_requests_stop_when_the_program_ends_before_their_turn(monkeypatch):
    def refuse(work, lanes):
        raise RuntimeError("cannot schedule new futures after interpreter shutdown")

    monkeypatch.setattr(LANES, "submit", refuse)
    assert outcomes(Shouter(), "a", "b") == [RunStopped, RunStopped]


class Worker(LocalModel):
    def __init__(self, lanes, work=lambda: None, load=lambda: None):
        super().__init__("worker")
        self.lanes, self._do, self._load = lanes, work, load

    def identity(self):
        return {}

    def load(self):
        self._load()

    def generate(self, request):
        self._do()
        return Reply("done")


def together(*models):
    async def all_of_them():
        return [reply.text for reply in await asyncio.gather(*(ask(model, "") for model in models))]

    return asyncio.run(all_of_them())


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_two_models_of_one_lane_each_work_side_by_side(two_cores):
    meeting = threading.Barrier(2, timeout=60)
    assert together(Worker(1, meeting.wait), Worker(1, meeting.wait)) == ["done"] * 2


def test_a_model_loads_while_another_works(two_cores):
    meeting = threading.Barrier(2, timeout=60)
    assert together(Worker(1, meeting.wait), Worker(2, load=meeting.wait)) == ["done"] * 2


@pytest.mark.parametrize(("cores", "lanes"), [("2", [2, 1, 2, 2, 1, 2]), ("1", [1] * 6)])
def test_a_model_that_needs_every_core_works_alone(monkeypatch, cores, lanes):
    monkeypatch.setenv("OMP_NUM_THREADS", cores)
    working, company = [], []

    def worker(own):
        def work():
            working.append(own)
            threading.Event().wait(0.02)
            if own == 2 or cores == "1":
                company.append(len(working) - 1)
            working.remove(own)

        return Worker(own, work)

    together(*map(worker, lanes))
    assert company and not any(company)


def test_waiting_requests_share_one_attempt_to_load_and_a_later_request_makes_another():
    attempts, asked = [], threading.Event()

    def load():
        attempts.append(asked.wait(60))
        if len(attempts) == 1:
            raise OSError("no room")

    async def three(model):
        requests = asyncio.gather(*(ask(model, "") for _ in range(3)), return_exceptions=True)
        await asyncio.sleep(0)
        asked.set()
        return list(map(type, await requests))

    model = Worker(1, load=load)
    assert asyncio.run(three(model)) == [RunStopped] * 3
    assert outcomes(model, "a", "b") == ["done"] * 2 and len(attempts) == 2
