"""What can be guessed of the rules' questions without listening, and how often `build screen` says so wrongly.

python benchmarks/guessing.py roles TRUTH FOLDER...   role guessers, on suites of several seeds from each folder
python benchmarks/guessing.py roles TRUTH SUITE...    the same on suites that exist
python benchmarks/guessing.py model SUITE MODEL       a text model under `blind`, on whole sets of twins
python benchmarks/guessing.py alarms SUITE            the screen's findings once the answers are drawn at random

TRUTH holds NAME.seglst.json, whose speakers are "agent" and "caller". The guessers share no code with the builder.
"""

import argparse
import json
import math
import random
import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from harness import scratch

import otoscope
from otoscope.authoring.questions.build import build_questions
from otoscope.authoring.screen.giveaways import check_wording
from otoscope.report.progress import Progress
from otoscope.settings.authoring import QuestionSettings
from otoscope.suites.write import write_suite

AGENT = "help you|your|would you|can you repeat|for calling|great day|this is|bank|anything else|what is|has been|okay"
CALLER = "my|i would like|i need|i lost|no|that's all|that was|be it|you too|hi|yes|the amount|the address"


def words(text):
    return re.findall(r"[a-z0-9']+", re.sub(r"\[.*?\]|<.*?>", " ", text.lower()))


def by_hand(quotation, time):
    """Above 0 for the agent."""
    if quotation is None:
        return 1 if time < 7 else -1 if time < 15 else 0.1
    text = " ".join(words(quotation))
    return len(re.findall(rf"\b({AGENT})\b", text)) - len(re.findall(rf"\b({CALLER})\b", text))


def features(quotation, time):
    said = words(quotation or "")
    return [*said, *pairwise(said), *([] if time is None else [time // 5])]


def trained(truth, without):
    """Naive Bayes on words, pairs of words and the time, from the true roles of the other calls."""
    counts = {"agent": Counter(), "caller": Counter()}
    for path in truth.glob("*.seglst.json"):
        for turn in json.loads(path.read_bytes()) if path.name.split(".")[0] != without else ():
            if words(turn["words"]):
                counts[turn["speaker"]].update(features(turn["words"], turn["start_time"]))
    known = len(counts["agent"] | counts["caller"])
    totals = {role: own.total() + known / 2 for role, own in counts.items()}

    def agent(quotation, time):
        seen = [each for each in features(quotation, time) if any(each in own for own in counts.values())]
        logs = {role: sum(math.log((own[each] + 0.5) / totals[role]) for each in seen) for role, own in counts.items()}
        return logs["agent"] - logs["caller"]

    return agent


def role_of(phrase, agent):
    """From -1 to 1, by all that the phrase shows: its quotation, its time, or who usually speaks first."""
    quotation, rest = re.search(r'"(.*)"', phrase), re.sub(r'".*"', "", phrase)
    if order := re.search(r"(\w+) person to speak", rest):
        return 1 if order[1] == "first" else -1
    time = re.search(r"([\d.]+) s\b", rest)
    return math.tanh(agent(quotation and quotation[1], time and float(time[1]))) if quotation or time else 0


def with_samples_read(text, item):
    """As a cascade gets it: each voice sample is replaced by the words of its turn."""
    turns = (item.transcript or item.asr_transcript).turns
    for clip in item.clips if item.tags["task"] != "SC" else ():
        said = " ".join(word for turn in turns if turn.span.overlap(clip.span) for word in words(turn.text))
        text = re.sub(clip.label, f'"{said}"', text, flags=re.IGNORECASE)
    return text


def scores(item, options, agent, read):
    item, options = replace(item, question=read(item.question, item)), [read(option, item) for option in options]
    if item.tags["task"] == "SV":
        same = math.prod(role_of(part, agent) for part in item.question.split(" the same person as "))
        return [same if option == "Yes" else -same for option in options]
    if item.tags["task"] == "SC":
        ends = [role_of(part, agent) for part in re.split(r" to | until ", item.question, maxsplit=1)]
        return [math.prod(ends) * (1 if option == "1" else -1) for option in options]
    return [role_of(item.question, agent) * role_of(option, agent) for option in options]


def answerable(item):
    return [option for option, kind in zip(item.options, item.target.option_kinds, strict=True) if kind != "unknown"]


def groups(item):
    return "all", item.tags.get("scheme", "no scheme"), item.tags["task"]


def roles(truth, sources, seeds):
    for source in sources:
        with scratch() as folder:
            paths = [source] if source.is_file() else [folder / f"{seed}.jsonl" for seed in range(seeds)]
            for seed, path in enumerate(paths if source.is_dir() else ()):
                build_questions(QuestionSettings([source], out=path, seed=seed), Progress(shown=False))
            suites = [list(otoscope.load_suite(path)) for path in paths]
        sizes = [n for suite in suites for n in Counter(item.cluster for item in suite).values()]
        print(f"\n{source}: {min(sizes)} to {max(sizes)} items a call; points over chance, lowest and highest seed")
        models = {item.cluster: None for suite in suites for item in suite}
        models = {name: trained(truth, name) for name in models}
        found = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
        for seed, item in ((seed, item) for seed, suite in enumerate(suites) for item in suite):
            options = answerable(item)
            for name, agent, read in (
                ("by hand", by_hand, lambda text, _: text),
                ("trained", models[item.cluster], lambda text, _: text),
                ("reading samples", models[item.cluster], with_samples_read),
            ):
                own = scores(item, options, agent, read)
                gain = (options[own.index(max(own))] == item.answer) - 1 / len(options)
                for group in (*groups(item), " ".join(groups(item)[1:])):
                    found[group][name][seed].append(100 * gain)
        for group, guessers in sorted(found.items()):
            means = {name: [sum(own) / len(own) for own in each.values()] for name, each in guessers.items()}
            spans = "   ".join(f"{name} {min(own):+5.1f} to {max(own):+5.1f}" for name, own in means.items())
            print(f"{group:22} {sum(map(len, guessers['trained'].values())) / len(suites):5.0f} items   {spans}")


def model(path, name, most):
    """Items that read alike make one request, so `most` counts wordings."""
    alike = defaultdict(list)
    for item in otoscope.load_suite(path):
        alike[item.question, item.options].append(item)
    items = {i.id: i for own in random.Random(0).sample([*alike.values()], min(most, len(alike))) for i in own}
    with scratch() as folder:
        write_suite(folder / "suite.jsonl", list(items.values()))
        otoscope.run(folder / "suite.jsonl", model=name, conditions=["blind"], grader="rules", out=folder / "run")
        rows = [json.loads(line) for line in (folder / "run/results.jsonl").read_text().splitlines()]
    found = defaultdict(list)
    for row in rows:
        item = items[row["id"]]
        for group in groups(item):
            found[group].append((row["outcome"] == "correct", 1 / len(answerable(item)), item.target.chance))
    for group, own in sorted(found.items()):
        right, chance, naive = (100 * sum(column) / len(own) for column in zip(*own, strict=True))
        print(
            f"{group:18} {len(own):4} items   right {right:.1f}%   chance {chance:.1f}%, or {naive:.1f}% with unknown"
        )


def alarms(path, times):
    """Answers are drawn by item, and then by recording, so that a recording's items rise and fall together."""
    suite = list(otoscope.load_suite(path))

    def redrawn(item, draw, by_recording):
        options = sorted(answerable(item), key=lambda option: (option != item.answer, option))
        at = random.Random(f"{draw} {item.cluster if by_recording else item.id}").randrange(60) % len(options)
        return replace(item, target=replace(item.target, answer=options[at]))

    print(f"as it is: {len(check_wording(suite).hints)} of {len(suite)} items marked")
    for by_recording in (False, True):
        found = sum(bool(check_wording([redrawn(i, n, by_recording) for i in suite]).leaks) for n in range(times))
        print(f"drawn by {'recording' if by_recording else 'item'}: accused {found} times of {times}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["roles", "model", "alarms"])
    parser.add_argument("path", type=Path)
    parser.add_argument("more", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--wordings", type=int, default=200)
    parser.add_argument("--times", type=int, default=200)
    given = parser.parse_args()
    if given.what == "roles":
        roles(given.path, [*map(Path, given.more)], given.seeds)
    elif given.what == "model":
        model(given.path, given.more[0], given.wordings)
    else:
        alarms(given.path, given.times)
