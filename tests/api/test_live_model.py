"""A callable passed as a model, and what tells one from another."""

import asyncio
import functools
import subprocess
import sys
import threading
from dataclasses import dataclass, field

import numpy as np
import pytest

import otoscope
from otoscope.models.live import LiveModel


def run(model, out="out", **more):
    return otoscope.run("suite.jsonl", model, out=out, **{"conditions": "audio", "progress": False} | more)


def replies(model, out="out", **more):
    return [row["reply"] for row in run(model, out, **more).results]


def pitch(request):
    samples = otoscope.read_samples(request.audio[0])
    return str(round(np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples)))


async def pitch_later(request):
    await asyncio.sleep(0)
    return pitch(request)


def say(text, request):
    return text


class Listener:
    def __call__(self, request):
        return pitch(request)

    def answer(self, request):
        return otoscope.Reply(pitch(request))

    async def answer_later(self, request):
        return pitch(request)


class AsyncListener:
    async def __call__(self, request):
        return pitch(request)


@dataclass
class Says:
    text: object
    calls: list = field(default_factory=list)

    def __call__(self, request):
        self.calls.append(request.text)
        return str(self.text)


class Revised(Says):
    revision = "1"


def cell(source):
    """The `model` that a notebook's cell defines."""
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["model"]


@pytest.mark.parametrize(
    "model",
    [
        *(pitch, pitch_later, lambda request: pitch(request), lambda request: pitch_later(request)),
        *(Listener, Listener(), Listener().answer, Listener().answer_later, AsyncListener()),
        *(functools.partial(pitch), functools.partial(pitch_later), functools.partial(AsyncListener())),
    ],
)
def test_any_callable_is_a_model(project, model):
    project.tones(2)
    assert replies(model) == ["200", "210"]


def test_async_calls_are_made_at_once(project):
    project.tones(3)
    together = asyncio.Barrier(3)

    async def model(request):
        await asyncio.wait_for(together.wait(), 30)
        return "200"

    assert run(functools.partial(model)).complete


def test_a_dry_run_and_the_probe_take_one(project):
    project.tones(2)
    model = Says("200")
    (traffic,) = otoscope.dry_run("suite.jsonl", model, conditions="audio", progress=False).values()
    assert traffic.sent == 2 and model.calls == []
    assert "fail" in {finding.grade for finding in otoscope.probe(model, progress=False)} and model.calls


def test_each_role_has_its_own_though_all_are_lambdas(project):
    project.tones(1)
    done = run(
        lambda request: "a low one",
        conditions="audio,asr",
        asr=lambda request: "two hundred hertz",
        text_model=lambda request: "200" if "two hundred hertz" in request.text else "0",
        judge=lambda request: "yes",
    )
    heard, read = done.results
    assert (heard["judgement"], read["heard"], read["outcome"]) == (True, "two hundred hertz", "correct")
    project.write("replies.jsonl", [{"id": "q0", "reply": "a low one"}])
    scored = otoscope.score("suite.jsonl", "replies.jsonl", out="scored", judge=lambda request: "no", progress=False)
    assert scored.results[0]["judgement"] is False


def test_what_it_accepts_is_read_through_methods_and_partials(project):
    project.tones(1)
    deaf = Listener()
    deaf.accepts = otoscope.Capabilities(frozenset({"text"}))
    with pytest.raises(otoscope.InputError, match="takes no audio"):
        run(functools.partial(deaf.answer))


def closure(value):
    return lambda request: str(value)


def revised(function):
    function.revision = "1"
    return function


def with_call(definition):
    return lambda n: cell(f"import functools\nclass A:\n {definition.replace('N', str(n))}\nmodel = A()")


MAKERS = {
    "closure": closure,
    "array": lambda n: closure(np.array(n)),
    "pattern": lambda n: cell(f"import re\nP = re.compile('{n}')\ndef model(request): return P.pattern"),
    "default": lambda n: lambda request, n=n: str(n),
    "partial": lambda n: functools.partial(say, str(n)),
    "object": Says,
    "method": lambda n: Says(n).__call__,
    "code": lambda n: cell(f"def model(request): return '{n}'"),
    "global": lambda n: cell(f"SAID = {{'text': '{n}'}}\ndef model(request): return SAID['text']"),
    "helper": lambda n: cell(f"import functools\n@functools.cache\ndef f(): return '{n}'\nmodel = lambda _: f()"),
    "class": lambda n: cell(f"class A:\n n = '{n}'\nclass B(A):\n def __call__(self, _): return self.n\nmodel = B()"),
    "static __call__": with_call("@staticmethod\n def __call__(_): return 'N'"),
    "class's __call__": with_call("@classmethod\n def __call__(cls, _): return 'N'"),
    "cached __call__": with_call("@functools.cache\n def __call__(self, _): return 'N'"),
    "partial __call__": with_call("__call__ = functools.partialmethod(lambda self, text, _: text, 'N')"),
    "docstring": with_call("'N'\n def __call__(self, _): return self.__doc__"),
    "hidden slot": with_call(
        "__slots__ = 'n'\n def __init__(self, n=0): self.n = n\n def __getstate__(self): pass\n"
        " def __call__(self, _): return self.n\nA = functools.partial(A, 'N')"
    ),
    "metaclass": lambda n: cell(f"class M(type): n = '{n}'\nclass A(metaclass=M): pass\nmodel = lambda _: A.n"),
    "pydantic default": lambda n: cell(
        f"import pydantic\nclass A(pydantic.BaseModel): n: str = '{n}'\nmodel = lambda _: A().n"
    ),
    "object of one revision": Revised,
    "code of one revision": lambda n: revised(cell(f"def model(request): return '{n}'")),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_another_callable_gets_neither_the_folder_nor_the_cached_replies(project, make):
    project.tones(1)
    assert replies(make(1)) == ["1"] and replies(make(1)) == ["1"]
    with pytest.raises(otoscope.InputError, match="holds a run with other settings"):
        run(make(2))
    assert replies(make(2), "other") == ["2"]


def test_it_resumes_though_it_keeps_a_log_but_not_once_it_is_changed(project):
    project.tones(3)
    model = Says("200")
    run(model, limit=1)
    run(model, limit=2)
    # Each resume asks the stored requests again, to check the model.
    assert run(model).complete and len(model.calls) == 3 + (1 + 2)
    model.text = "210"
    with pytest.raises(otoscope.InputError, match="holds a run with other settings"):
        run(model)


@pytest.mark.parametrize(("kind", "calls"), [(Says, 1), (Revised, 0)])
def test_only_a_revision_lets_runs_share_replies(project, kind, calls):
    project.tones(1)
    run(kind("200"))
    run(again := kind("200"), "other")
    assert len(again.calls) == calls


def test_one_that_cannot_be_read_resumes_only_with_a_revision(project, capsys):
    project.tones(1)
    model = Says("200")
    model.lock = threading.Lock()
    run(model, progress=True)
    assert "cannot be resumed" in capsys.readouterr().err
    with pytest.raises(otoscope.InputError, match=r"holds a run with other settings.* uses a _thread\.lock"):
        run(model)
    run(model, "stated", revision="7")
    assert run(model, "stated", revision="7").complete and len(model.calls) == 2
    model.revision = "1"
    run(model, "other")
    assert run(model, "other").complete and len(model.calls) == 3


@pytest.mark.parametrize("lookup", ["globals()['SAID']", "eval('SAID')"])
def test_one_that_looks_up_globals_by_a_string_does_not_resume(project, capsys, lookup):
    project.tones(1)
    run(cell(f"SAID = '1'\ndef model(request): return {lookup}"), progress=True)
    assert "cannot be resumed" in capsys.readouterr().err
    with pytest.raises(otoscope.InputError, match="holds a run with other settings"):
        run(cell(f"SAID = '2'\ndef model(request): return {lookup}"))


def test_its_name_is_the_same_in_another_process():
    source = "WORDS = {'a', 'b', 'c', 'd'}\ndef model(request): return request.text in {'x', 'y', 'z'} or WORDS"
    show = f"{source}\nfrom otoscope.models.live import LiveModel\nprint(LiveModel(model))"
    printed = subprocess.run([sys.executable, "-c", show], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == LiveModel(cell(source)) and printed.startswith("python:__main__:model#")


@pytest.mark.parametrize("role", ["model", "asr", "text_model", "judge"])
def test_ray_refuses_it(project, role):
    with pytest.raises(otoscope.InputError, match=r"Ray's workers cannot import.*python:MODULE:NAME"):
        otoscope.run("suite.jsonl", out="out", executor="ray", **{"model": "openai:x", role: pitch})


def test_an_exception_fails_its_item_only(project):
    project.tones(2)

    async def model(request):
        return str(1 // (int(pitch(request)) - 200))

    first, second = run(model).results
    assert "ZeroDivisionError" in first["reason"] and second["outcome"] == "wrong"
