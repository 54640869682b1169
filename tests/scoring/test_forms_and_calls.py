"""Forms and tool calls are read as models write them, and compared by value."""

import json

import pytest

from otoscope.core.item import Item
from otoscope.core.request import Finish, Reply, ToolCall
from otoscope.core.score import WrongField
from otoscope.core.target import Calls, Form
from otoscope.scoring.scorers import score_reply, scorer_for
from otoscope.scoring.structured.values import places_of_value, same_value
from otoscope.suites.tools import as_calls, as_tools

PAY = {
    "amount": {"type": "number"},
    "zip": {"type": "string"},
    "speed": {"enum": ["day", "days"], "default": "day"},
    "memo": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    "stops": {"type": "array", "items": {"type": "string"}},
    "payee": {"$ref": "#/$defs/payee"},
}
PAYEE = {"type": "object", "properties": {"name": {"type": "string"}, "pets": {"type": "array", "uniqueItems": True}}}
TOOLS = as_tools(
    [
        {"name": "pay", "parameters": {"properties": PAY, "required": ["amount"], "$defs": {"payee": PAYEE}}},
        {"name": "branch.hours"},
    ]
)
RIGHT = '{"name": "pay", "arguments": {"amount": 135, "zip": "02134"}}'
ARGUMENTS = '{"amount": 135, "zip": "02134"}'


def pay(**arguments):
    return {"name": "pay", "arguments": arguments}


def called(expected, reply):
    item = Item(id="a", question="", target=Calls("", as_calls(expected)), tools=TOOLS)
    if not isinstance(reply, Reply):
        reply = Reply(reply) if isinstance(reply, str) else Reply(tool_calls=as_calls(reply))
    return score_reply(item, reply)


def filled(expected, reply, schema=None):
    item = Item(id="a", question="Fill it in.", target=Form(json.dumps(expected), schema and json.dumps(schema)))
    return score_reply(item, reply if isinstance(reply, Reply) else Reply(reply))


def verdict(score):
    return score.error_kind if score.outcome == "wrong" else str(score.outcome)


@pytest.mark.parametrize(
    ("expected", "given"),
    [
        *[
            (135, each)
            for each in (135.0, "$135.00", "one hundred thirty five", "135 dollars", "USD 135", "一百三十五元")
        ],
        *[("2027-03-09", each) for each in ("March 9, 2027", "9 March 2027", "2027年3月9日", "3/9/2027")],
        ("2027-03-09", "Tuesday, March 9th, 2027"),
        ("2027-03-09T14:30:00", "March 9, 2027 at 2:30 PM"),
        *[("14:30", each) for each in ("2:30 PM", "14:30:00", "half past two in the afternoon", "下午两点半")],
        ("11:00 am", "11 AM"),
        *[("715-139-0787", each) for each in ("(715) 139-0787", 7151390787, "715.139.0787", "+1 715 139 0787")],
        ("715-139-0787", "seven one five one three nine zero seven eight seven"),
        ("02134", "oh two one three four"),
        ("41912", 41912),
        ("Ann Clark", "ann  clark."),
        ("Ann Clark", "Ms. Ann Clark"),
        ("Brown", "B-R-O-W-N"),
        ("José", "Jose"),
        ("张伟", "張偉先生"),
        ("星期三", "周三"),
        ("Monday", "Mon"),
        ("AB-123", "a b 1 2 3"),
        ("credit_card", "Credit card"),
        ("310 First Street", "310 1st St."),
        ("ann@example.com", "Ann at example dot com"),
        (True, "yes"),
        (False, "false"),
        (-1.5, "minus one point five"),
        (1200, "$1,200"),
        (1e-7, "0.0000001"),
        ("x**2", "x^2"),
        *[(2, each) for each in ("2 people", "two bags", "两个人", "2位")],
        *[("2 people", 2), (1, "1 adult"), (1.35, "135 cents"), (0.15, "15%"), ("15%", 15), ("100-200", "100 - 200")],
        *[("419121234", "41912-1234"), ("02134-5678", "021345678"), (5551200, "555-1200"), ("123456", "123-456")],
        *[("2027-03-09", f"2027-03-09T00:00:00{zone}") for zone in ("", "Z", ".000Z", "+08:00")],
        *[("2027-03-09T14:00:00", f"2027-03-09T14:00{end}") for end in ("Z", ":00Z", ":00.000Z", ":00-05:00")],
        *[("2027-03-09T14:00:00Z", f"2027-03-09T{time}") for time in ("14:00", "14:00:00+00:00", "09:00:00-05:00")],
        *[("2027-03-09T00:00:00", "March 9, 2027"), ("2 pm", "14:00:00Z")],
    ],
)
def test_spellings_of_one_value(expected, given):
    assert same_value(expected, given)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("02134", 2134), ("02134", "2134"), ("41912", "41921"), (1.5, 15), ("1.5", "15"), (5, "-5"), (35, "3-5")],
        *[(135, "135 or 153"), (135, "not 135"), (135, "over 135"), ("$135", "€135"), (1234567.5, "12345675")],
        *[("Ann Clark", "Anna Clark"), ("Robert Johnson", "Robert"), ("Anna Lee", "Ann Alee"), ("An Li", "Li")],
        *[("William", "Williams"), ("Mr Brown", "Mrs Brown"), ("Mary Clark", "Mary Ann Clark"), ("王明", "王明华")],
        *[("2027-03-09", "2027-09-03"), ("3/9/2027", "9/3/2027"), ("2027-1-11", "2027-11-1")],
        *[("2027-03-09", "Monday, March 9, 2027"), ("2027-03-09T10:00", "2027-03-09T22:00")],
        *[("2:30 PM", "2:30 AM"), ("2:30 PM", "02:30"), ("10:00", "22:00"), ("715-139-0787", "+44 715 139 0787")],
        *[("192.168.1.10", "192.168.1.1"), ("12H", "12"), ("A 123", "123"), ("a+b", "a-b"), ("A-", "A"), ("?", "!")],
        *[(100200, "100-200"), ("100200", "$100-$200"), ("1000-2000", 10002000), (1218, "12-18"), (100200, "100/200")],
        *[(2, "2 dozens"), (2, "2 thirds"), (2, "2 plus"), (2, "2 or more"), (2, "3 people"), ("2 men", "2 women")],
        *[("2027-03-09", "2027-03-09T14:00:00"), ("2027-03-09", "2027-03-10T00:00:00Z"), ("09:00", "09:00-10:00")],
        *[("2027-03-09T14:00:00Z", "2027-03-09T14:00:00+08:00"), ("2027-03-09T00:00", "2027-03-09T12:00Z")],
        *[(True, 1), (False, 0), (True, False), (True, "maybe"), ("checking", "check"), ("savings", "savings account")],
    ],
)
def test_values_that_differ(one, other):
    assert not same_value(one, other)
    assert not same_value(other, one)


@pytest.mark.parametrize(
    ("name", "given", "outcome"),
    [
        *[("amount", each, "wrong_value") for each in ("135 cents", "135%", "135 percent", "百分之135", "135美分")],
        *[("amount_cents", "135 cents", "correct"), ("growthPercent", "135%", "correct")],
        *[("percent", "135 cents", "wrong_value"), ("fee", "135 cents", "correct")],
    ],
)
def test_a_bare_number_is_in_hundredths_only_where_its_field_says_so(name, given, outcome):
    schema = {"properties": {"fee": {"description": "In cents"}}}
    assert verdict(filled({name: 135}, json.dumps({name: given}), schema)) == outcome


@pytest.mark.parametrize(
    ("value", "text", "said"),
    [
        ("41912", "my zip is four one uh nine one two thanks", ["four one nine one two"]),
        (135.0, "it is one hundred and thirty five dollars", ["one hundred and thirty five dollars"]),
        ("11:00 am", "monday at eleven a m", ["eleven a m"]),
        ("Ann Clark", "this is anna clark", []),
        ("41912", "four one nine two one", []),
    ],
)
def test_where_a_value_is_said(value, text, said):
    read, places = places_of_value(value, text)
    assert [read[start:end] for start, end in places] == said


@pytest.mark.parametrize(
    "text",
    [
        RIGHT,
        f"Sure {{thing}}, I'll call pay:\n```json\n[{RIGHT}]\n```\nThat is pay(amount=135).",
        f"<think>{json.dumps(pay(amount=1))}</think>\n<tool_call>\n{RIGHT}\n</tool_call>",
        f"<tool_call>[{RIGHT}]</tool_call>",
        f"[TOOL_CALLS] [{RIGHT}]",
        f"[TOOL_CALLS]pay[ARGS]{ARGUMENTS}",
        f"<function=pay>{ARGUMENTS}</function>",
        "<tool_call>\n<function=pay>\n<parameter=amount>\n135\n</parameter>\n<parameter=zip>\n02134\n</parameter>\n"
        "</function>\n</tool_call>",
        "<tool_call>pay\n<arg_key>amount</arg_key>\n<arg_value>135</arg_value>\n<arg_key>zip</arg_key>"
        "<arg_value>02134</arg_value></tool_call>",
        f"<|channel|>analysis<|message|>Pay.<|end|><|start|>assistant<|channel|>commentary to=functions.pay "
        f"<|constrain|>json<|message|>{ARGUMENTS}<|call|>",
        f"Action: pay\nAction Input: {ARGUMENTS}",
        "[pay(amount=135, zip='02134')]",
        '```tool_code\nprint(default_api.pay(135, "02134"))\n```',
        f"pay({ARGUMENTS})",
        f'<|python_tag|>{{"type": "function", "name": "pay", "parameters": {ARGUMENTS}}}<|eom_id|>',
        json.dumps({"tool_calls": [{"type": "function", "function": {"name": "pay", "arguments": ARGUMENTS}}]}),
        "{'name': 'pay', 'arguments': {'amount': 135, 'zip': '02134', 'memo': None,}}",
        f'{{"pay": {ARGUMENTS}}}',
    ],
)
def test_a_call_is_read_as_models_write_it(text):
    assert verdict(called([pay(amount=135, zip="02134")], text)) == "correct"
    assert verdict(called([pay(amount=135, zip="02143")], text)) == "wrong_value"
    assert verdict(called([], text)) == "too_early"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("How much (in dollars) would you like to pay?", "correct"),
        ("I cannot process that without the amount. Then I will call pay(amount, zip).", "correct"),
        ("As a text-based AI, I cannot access your account.", "correct"),
        ("Hello {name}, how much?", "correct"),
        ("[]", "correct"),
        ("<tool_call>[]</tool_call>", "correct"),
        ('{"response": "How much?"}', "correct"),
        ('{"name": "none", "arguments": {}}', "correct"),
        ("branch_hours()", "too_early"),
        ('{"name": "lookup", "arguments": {}}', "too_early"),
        ("", "unreadable"),
        ("<think>Hm.</think>", "unreadable"),
        (RIGHT[:-2], "unreadable"),
        ('{"name": "pay", "arguments": {"amount": NaN}}', "unreadable"),
        ('{"name": "pay", "arguments": ' + "[" * 5000, "unreadable"),
        ("<tool_call>pay 135</tool_call>", "unreadable"),
        (f"<tool_call>{RIGHT}</tool_call><tool_call>and", "unreadable"),
        ("<function=pay>" + "<parameter=a>" * 20_000, "unreadable"),
        ("pay(amount=135", "unreadable"),
        (Reply(tool_calls=(ToolCall("pay", '{"amount": '),)), "unreadable"),
        (Reply(tool_calls=(ToolCall("pay", "[135]"),)), "unreadable"),
        (Reply("Certainly, I will", Finish.LENGTH), "truncated"),
        (Reply(RIGHT[:-2], Finish.LENGTH), "truncated"),
        (Reply("No.", Finish.REFUSAL), "refused"),
        ("I cannot listen to audio.", "refused"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_where_no_call_is_right(reply, outcome):
    assert verdict(called([], reply)) == outcome


@pytest.mark.parametrize(
    ("expected", "given", "outcome"),
    [
        ({}, {"speed": "day"}, "correct"),
        ({"speed": "day"}, {}, "correct"),
        ({"speed": None}, {"speed": "day"}, "correct"),
        ({"speed": "days"}, {}, "missing"),
        ({"speed": "days"}, {"speed": "day"}, "wrong_value"),
        ({}, {"speed": "days"}, "invented_value"),
        ({}, {"memo": None}, "correct"),
        ({}, {"memo": "rent"}, "invented_value"),
        ({}, {"memo": "unknown"}, "invented_value"),
        ({}, {"colour": None}, "unknown_argument"),
        ({"memo": ["rent", "lease"]}, {"memo": "Lease"}, "correct"),
        ({"memo": ["rent", None]}, {}, "correct"),
        ({"memo": [None, "rent"]}, {"memo": "gas"}, "wrong_value"),
        ({"memo": "rent"}, {"memo": ["rent", "gas"]}, "wrong_value"),
        ({"stops": ["Ely", "York"]}, {"stops": ["ely", "york"]}, "correct"),
        ({"stops": ["Ely", "York"]}, {"stops": ["York", "Ely"]}, "wrong_value"),
        ({"stops": ["Ely", "York"]}, {"stops": "Ely"}, "wrong_value"),
        ({"stops": [["Ely"], ["York"]]}, {"stops": ["York"]}, "correct"),
        ({"stops": ["Ely", ["York", "Leeds"]]}, {"stops": ["Ely", "Leeds"]}, "correct"),
        ({"payee": {"pets": ["cat", "dog"]}}, {"payee": {"pets": ["dog", "cat"]}}, "correct"),
        ({"payee": {"name": ["Ann", "Anne"]}}, {"payee": {"name": "Anne"}}, "correct"),
        ({"payee": {"name": "Ann"}}, {"payee": {"name": "Ann", "age": 3}}, "unknown_argument"),
    ],
)
def test_arguments(expected, given, outcome):
    assert verdict(called([pay(amount=5, **expected)], [pay(amount="$5", **given)])) == outcome


def test_calls_are_paired_in_the_best_way():
    hours = {"name": "branch.hours"}
    expected = [pay(amount=[1, 2]), pay(amount=1), hours]
    assert called(expected, [hours, pay(amount=1), pay(amount=2)]).correct
    assert verdict(called(expected, [pay(amount=1), pay(amount=2)])) == "missing"
    assert verdict(called([hours], [hours, hours])) == "extra_call"
    assert verdict(called([hours], "They open at nine.")) == "missing"

    score = called(
        [pay(amount=1, zip="41912"), pay(amount=2, zip="3")], [pay(amount=2, zip=3), pay(amount=1, zip=41921)]
    )
    assert score.fields == {"amount": True, "zip": False}
    assert score.wrong_fields == (WrongField("zip", "wrong_value", "41912", "41921", "pay"),)
    assert score.extracted == "pay(amount=2, zip=3); pay(amount=1, zip=41921)"

    score = called([pay(amount=1)], [hours])
    assert (score.error_kind, score.fields) == ("wrong_tool", {"amount": False})


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ('{"caller_name": "Ann Clark", "amount": null}', "correct"),
        ('Here:\n```json\n{"form": {"Caller Name": "Anne Clark", "note": "x"}}\n```', "correct"),
        ('{"caller_name": "Ann Clark", // she spelt it\n"amount": "Not mentioned in the audio"}', "correct"),
        ("Agent caller name: Jo\n1. **Caller name:** Ann Clark\n2. **Amount**: N/A", "correct"),
        ("caller_name: Ann Clark, amount: No amount was mentioned.", "correct"),
        ("| Field | Value |\n|---|---|\n| Caller name | Ann Clark |\n| Amount | - |", "correct"),
        (Reply(tool_calls=(ToolCall("fill", '{"caller_name": "Ann Clark"}'),)), "correct"),
        ('{"caller_name": "Ann Clark", "amount": 0}', "invented_value"),
        ('{"caller_name": "Anna Clark"}', "wrong_value"),
        ('[{"caller_name": "Jo"}, {"caller_name": "Ann Clark"}]', "wrong_value"),
        ('[{"caller_name": "Ann Clark"}, {"caller_name": null, "amount": null}]', "correct"),
        ('{"caller_name": "unknown"}', "missing"),
        ("{}", "missing"),
        ('{"who": "Ann Clark"}', "unreadable"),
        ('{"caller_name": "Ann Clark", "amount": ', "unreadable"),
        ("It was Ann Clark.", "unreadable"),
        (Reply("caller_name: Ann Clark", Finish.LENGTH), "truncated"),
        ("I can't help with that.", "refused"),
    ],
)
def test_forms(reply, outcome):
    assert verdict(filled({"caller_name": ["Ann Clark", "Anne Clark"], "amount": None}, reply)) == outcome


def test_a_form_with_arrays_and_objects():
    expected = {"order": ["tea", "cake"], "to": {"zip": "02134", "floor": None}}
    schema = {"properties": {"order": {"type": "array"}}}
    assert filled(expected, 'order: cake and tea\nto: {"zip": "02134"}', schema).correct
    score = filled(expected, '{"order": "tea", "to": {"zip": 2134, "floor": 2}}', schema)
    assert score.fields == {"order": False, "to": False}
    assert [(each.name, each.kind) for each in score.wrong_fields] == [
        ("order", "wrong_value"),
        ("to.zip", "wrong_value"),
        ("to.floor", "invented_value"),
    ]
    assert filled({"姓名": "张伟", "金额": 135}, "姓名：张伟，金额：一百三十五元").correct


def test_a_forms_prompt_holds_its_names_alone():
    forms = [Form(json.dumps({"caller": name, "amount": amount})) for name, amount in (("Ann", None), (["Jo"], 135))]
    [said] = {scorer_for(Form).instruct(form, "en") for form in forms}
    assert '"caller", "amount"' in said


def test_votes_gather_by_value():
    item = Item(id="a", question="", target=Calls("", ()), tools=TOOLS)
    replies = [
        [pay(amount=5), {"name": "branch.hours"}],
        [{"name": "branch.hours"}, pay(speed="day", amount="five")],
        [pay(amount=6), {"name": "branch.hours"}],
    ]
    first, second, third = (scorer_for(Calls).vote(item, called([], reply).extracted) for reply in replies)
    assert first == second != third
    assert scorer_for(Form).vote(item, '{"a": 5.0, "b": null}') == scorer_for(Form).vote(item, '{"a": "five"}')
