"""`build screen` finds wording that gives the answer away, in suites that carry none of our tags."""

import random

import pytest
from support.items import make_item
from support.sound import tone, write_wav

import otoscope
from otoscope.authoring.roles import Parties
from otoscope.authoring.screen.giveaways import check_wording
from otoscope.core.transcript import Transcript, Turn

SAYS = (
    ["praxis", "termin", "beschwerden", "rezept", "versichert", "sprechstunde"],
    ["schmerzen", "husten", "brauche", "gestern", "fieber", "krank"],
)
FORMS = {
    "who": lambda a, b, same: (f"Wer sagt „{a[1]}“?", ("Sprecher 1", "Sprecher 2"), f"Sprecher {a[0] + 1}"),
    "same": lambda a, b, same: (f"Does one person say '{a[1]}' and '{b[1]}'?", (), "yes" if same else "no"),
    "bare": lambda a, b, same: (f"Who says: {a[1]}", ("The nurse", "The patient"), ("The nurse", "The patient")[a[0]]),
}


def calls(seed, form, *, telling=True, transcripts=True, count=12, flipped=()):
    draw, items = random.Random(seed), []
    for call in range(count):
        lines = [
            (at % 2, " ".join([*draw.sample(SAYS[at % 2 if telling else draw.randrange(2)], 3), f"x{call}y{at}"]))
            for at in range(call in flipped, 8)
        ]
        transcript = Transcript(tuple(Turn(text, f"s{call}{who}") for who, text in lines)) if transcripts else None
        for at, line in enumerate(lines):
            other = draw.choice([each for each in lines if each is not line])
            question, options, answer = FORMS[form](line, other, line[0] == other[0])
            fields = {"question": question, "options": options, "answer": answer, "transcript": transcript}
            items.append(make_item(id=f"{form}{call}-{at}", cluster=str(call), **fields))
    return items


@pytest.mark.parametrize("transcripts", [True, False])
@pytest.mark.parametrize("form", FORMS)
def test_a_role_that_the_words_tell_is_found_in_any_business_and_language(form, transcripts):
    items = calls(0, form, transcripts=transcripts)
    found = check_wording(items)
    assert found.leaks[0].accuracy > 0.85 and found.leaks[0].chance == 0.5 and len(found.hints) > 0.85 * len(items)
    assert all(any(word in hint for word in (*SAYS[0], *SAYS[1])) for hint in found.hints.values())


def test_only_the_questions_that_leak_are_marked():
    found = check_wording([*calls(0, "who"), *calls(1, "same", telling=False, transcripts=False)])
    assert found.hints and all(name.startswith("who") for name in found.hints)


def test_words_that_tell_nothing_are_seldom_accused():
    assert sum(bool(check_wording(calls(seed, "who", telling=False)).leaks) for seed in range(30)) <= 1


def test_too_few_quotations_are_said_to_be_untested():
    found = check_wording(calls(0, "who", count=1)[:7])
    assert not found.leaks and not found.tested


@pytest.mark.parametrize("recordings", [1, 3, 6])
def test_a_leak_is_found_in_a_suite_of_few_recordings(recordings):
    roles = {"The agent": "would you like your {}", "The caller": "I need my {}"}
    things = "card bill loan balance receipt ticket order key refund parcel code form".split()  # noqa: SIM905
    asked = [(f'Who says "{said.format(thing)}"?', role) for thing in things for role, said in roles.items()]

    def screened(answer):
        return check_wording(
            [
                make_item(id=str(n), cluster=str(n // 2 % recordings), question=q, options=(*roles,), answer=answer(a))
                for n, (q, a) in enumerate(asked)
            ]
        )

    draw = random.Random(recordings)
    assert len(screened(lambda role: role).hints) == len(asked)
    assert not any(screened(lambda _: draw.choice([*roles])).leaks for _ in range(10))


def test_an_option_that_is_never_right_is_no_leak():
    draw = random.Random(0)
    options = ("Yes", "No", "Cannot tell")
    items = [
        make_item(id=str(n), cluster=str(n), question="Resolved?", options=options, answer=draw.choice(options[:2]))
        for n in range(200)
    ]
    assert not check_wording(items).leaks


def test_parties_are_matched_across_calls_whoever_speaks_first():
    parties = Parties((item.cluster, item.transcript) for item in calls(0, "who", flipped={0, 3, 4, 7, 9}))
    assert parties.lean("termin", "0") * parties.lean("husten", "0") < -0.3
    assert parties.lean("x0y2", "0") == 0


def test_the_command_names_items_and_words_and_leaves_forms_alone(project):
    rows = [
        {"id": i.id, "audio": f"{i.cluster}.wav", "question": i.question, "options": i.options, "answer": i.answer}
        for i in calls(0, "who")
    ]
    for call in range(12):
        write_wav(f"{call}.wav", tone(200 + 20 * call, 0.3))
        form = {"audio": f"{call}.wav", "question": "Fill in the form.", "fields": {"name": f"N{call}", "day": None}}
        rows += [form | {"id": f"form{call}"}, form | {"id": f"other{call}", "fields": {"ward": call % 2}}]
    project.write(
        "suite.jsonl",
        [*rows, rows[-1] | {"id": "again"}, rows[-2] | {"id": "wrong", "fields": {"name": "X", "day": None}}],
    )
    done = project.otoscope("build", "screen", "suite.jsonl", "--out", "marked.jsonl")
    marked = {item.id: item.tags for item in otoscope.load_suite("marked.jsonl")}
    assert done.status == 1 and "Answers that wording gives away" in done.out
    assert marked["who0-0"]["screen_reasons"] == "wording" and "screen_hint" in marked["who0-0"]
    reasons = {name: tags.get("screen_reasons") for name, tags in marked.items() if not name.startswith("who")}
    assert {name: why for name, why in reasons.items() if why} == {
        "again": "duplicate",
        "form11": "conflict",
        "wrong": "conflict",
    }


def test_a_twin_that_a_blind_model_gets_right_is_no_shortcut(project, serve):
    twins = [
        row | {"options": ["Yes", "No"], "answer": a}
        for row, a in zip(project.tone_rows(2), ("Yes", "No"), strict=True)
    ]
    project.write("suite.jsonl", twins)
    model = "--model", "openai:one", "--base-url", serve(lambda call: "Yes").url
    done = project.otoscope("build", "screen", "suite.jsonl", "--out", "marked.jsonl", *model)
    assert done.status == 0 and "Wording cannot help on 2 items" in done.out
