"""Dialogues and tools through checkpoints' chat templates."""

from importlib.util import find_spec

import pytest

pytest.importorskip("torch")
pytest.importorskip("transformers")

from support import tiny_models as tiny
from support.dialogues import PAY, asking, assistant, clip, pay, replies, result, user

from otoscope.core.errors import CallFailed
from otoscope.models.base import ModelOptions
from otoscope.models.hf import audio as hf_audio
from otoscope.models.hf import text as hf_text
from otoscope.models.hf.thinking import reply_text
from otoscope.models.registry import open_model

PLAIN = tiny.chat_template()
ALTERNATES = "{{ raise_exception('no') if turn.role != loop.cycle('user', 'assistant') }}{{ turn.content }}"
TOOLS = "{% for tool in tools or [] %}{{ tool.function | tojson }}{% endfor %}"
CALL = (
    '<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>'
)
ODD_CALL = "<f={{ call.function.name }}>{% for k, v in call.function.arguments.items() %}<{{ k }}>{{ v }}{% endfor %}"
TAGGED_CALL = (
    "<function={{ call.function.name }}>{% for name, value in call.function.arguments.items() %}"
    "<parameter={{ name }}>{{ value }}</parameter>{% endfor %}</function>"
)


def calling(call=CALL, content="{{ turn.content }}", which="turn.tool_calls"):
    return TOOLS + tiny.chat_template(content + "{% for call in " + which + " %}" + call + "{% endfor %}")


NAMED = [{"name": "default", "template": PLAIN}, {"name": "tool_use", "template": calling()}]
HISTORY = (assistant("Hello."), user("Pay."), user("Both."), assistant(pay(11), pay(22)), result("A"), result("B"))


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return tiny.Zoo(tmp_path_factory.mktemp("zoo"))


@pytest.fixture
def with_template(zoo, tmp_path):
    def make(template):
        folder = zoo.copy(tiny.causal, tmp_path / "model")
        tiny.write_json(folder / "tokenizer_config.json", chat_template=template)
        return f"hf:{folder}"

    return make


def takes(spec):
    accepts = open_model(spec, ModelOptions()).accepts
    return accepts.takes_dialogue, accepts.takes_tools


@pytest.mark.parametrize(
    ("template", "taken"),
    [
        (None, (False, False)),
        (PLAIN.replace("in messages", "in messages[-1:]"), (False, False)),
        (PLAIN, (True, False)),
        (TOOLS + PLAIN, (True, False)),
        (calling().removeprefix(TOOLS), (True, False)),
        (calling(ODD_CALL), (True, False)),
        (calling(TAGGED_CALL), (True, True)),
        (calling(), (True, True)),
        (NAMED, (True, True)),
    ],
)
def test_the_template_decides_what_a_model_takes(with_template, template, taken):
    assert takes(with_template(template)) == taken


@pytest.mark.parametrize(
    ("template", "tools", "roles"),
    [
        (calling(), (PAY,), "system assistant user user assistant tool tool"),
        (NAMED, (PAY,), "system assistant user user assistant tool tool"),
        (calling(which="(turn.tool_calls or [])[:1]"), (PAY,), "system user assistant user assistant user"),
        (PLAIN, (), "system assistant user user assistant user user"),
        (tiny.chat_template(ALTERNATES), (), "user assistant user assistant user"),
    ],
)
def test_a_dialogue_reaches_the_model_whole(with_template, monkeypatch, template, tools, roles):
    spy = tiny.Spy().watch(monkeypatch, hf_text)
    replies(with_template(template), asking(*HISTORY, system="Be brief.", tools=tools, max_tokens=1))
    [prompt] = spy.prompts
    assert [turn.split("\n")[0] for turn in prompt.split("<|im_start|>")[1:-1]] == roles.split()
    said = ("Be brief.", "Hello.", "Pay.", "Both.", '{"amount": 11}', '{"amount": 22}', "A<", "B<")
    assert all(words in prompt.replace("A\n", "A<") for words in said)
    assert (PAY.description in prompt) == bool(tools)


def test_tools_that_the_template_leaves_out_get_no_answer(with_template):
    with pytest.raises(CallFailed, match="--tool-calling prompt"):
        replies(with_template(PLAIN), asking(user("Pay."), tools=(PAY,)))


def test_special_tokens_that_mark_a_call_are_kept(zoo, tmp_path):
    folder, marks = zoo.copy(tiny.causal, tmp_path / "model"), ["[TOOL_CALLS]", "[ARGS]", "<tool_call>", "</tool_call>"]
    tiny.write_json(folder / "tokenizer_config.json", extra_special_tokens=marks)
    tokenizer = hf_text.load_tokenizer(str(folder))
    written = tokenizer.encode("[TOOL_CALLS]f[ARGS]{}<|end|><tool_call>{}</tool_call>")
    assert len(written) == 10 and reply_text(tokenizer, [], written) == "[TOOL_CALLS]f[ARGS]{}<tool_call>{}</tool_call>"


def needs(module):
    return pytest.mark.skipif(not find_spec(module), reason="needs the extra audio")


@pytest.mark.parametrize(
    "family",
    [
        tiny.qwen2_5_omni,
        tiny.gemma_4,
        pytest.param(tiny.phi_4, marks=needs("peft")),
        pytest.param(tiny.voxtral, marks=needs("mistral_common")),
    ],
)
def test_the_sound_of_an_earlier_turn_reaches_the_model(zoo, tmp_path, monkeypatch, family):
    spec, spy = f"hf:{zoo.copy(family, tmp_path / 'model')}", tiny.Spy().watch(monkeypatch, hf_audio)
    last = (assistant("How much?"), user(clip(tmp_path, 300)), user(clip(tmp_path, 400)))
    requests = [asking(assistant("Hello."), user(clip(tmp_path, hertz)), *last, max_tokens=1) for hertz in (200, 3000)]
    replies(spec, *requests)
    assert takes(spec) == (True, False) and spy.prompts[0] == spy.prompts[1] and "How much?" in spy.prompts[0]
    assert not spy.scores[0].allclose(spy.scores[1], atol=1e-4)


def test_an_audio_model_gets_tools_through_its_processor(zoo, tmp_path, monkeypatch):
    folder, spy = zoo.copy(tiny.qwen2_5_omni, tmp_path / "model"), tiny.Spy().watch(monkeypatch, hf_audio)
    parts = "{% for part in turn.content %}{{ part.text or '" + "".join(tiny.QWEN2_SOUND) + "' }}{% endfor %}"
    tiny.write_json(folder / "chat_template.json", chat_template=calling(content=parts))
    turns = (user(clip(tmp_path, 200)), assistant(pay(11)), result("Paid."), user(clip(tmp_path, 300)))
    [reply] = replies(f"hf:{folder}", asking(*turns, tools=(PAY,), max_tokens=1))
    assert takes(f"hf:{folder}") == (True, True) and reply.usage.audio_tokens == 50
    assert all(words in spy.prompts[0] for words in (PAY.description, "<tool_call>", "tool\nPaid."))


def test_a_family_of_one_clip_takes_no_dialogue(zoo, tmp_path):
    assert takes(f"hf:{zoo.copy(tiny.glm_asr, tmp_path / 'model')}") == (False, False)
