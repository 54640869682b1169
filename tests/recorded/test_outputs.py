"""What `run`, `score`, `report` and `compare` print and write is what was recorded."""

import json

from recorded.golden import ASSETS, digest
from recorded.page import reviewing
from recorded.stand_ins import JUDGE, MODEL, READER, RECOGNISER
from recorded.suites import CALLS, FILMS, LONG, square, turns, write_sound, write_suite
from support.server import error

SUITE = ("run", "suite.jsonl")
RUN = (*SUITE, "--out", "out", "--model", MODEL)
ASR = ("--asr", RECOGNISER)
KEYS = (r'"key": "\w{64}"', '"key": "<key>"')
"""For changed sound, whose samples are rounded from floats. The stand-in's `thinking` says how loud it was."""


def test_a_plain_run(project, golden):
    write_suite(project, CALLS)
    conditions = ("--conditions", "audio,oracle,oracle@plain,asr,blind")
    golden.otoscope("check", "suite.jsonl")
    golden.otoscope(*RUN, *ASR, *conditions, "--dry-run")
    golden.otoscope(*RUN, *ASR, *conditions)
    golden.folder("out", "summary.json", "results.jsonl", "report.*", "settings.json")
    golden.otoscope(*RUN, *ASR, *conditions, shown=False)
    golden.folder("out")
    golden.otoscope(*RUN, "--temperature", 0.5)
    assert golden.matches()


def test_prompts_repeats_and_rotations(project, golden):
    write_suite(project, CALLS[:5])
    (project.folder / "mine.txt").write_text("{basis}\n{question}\n{options}\n{form}")
    more = ("--prompt", "direct,intent:en,mine.txt", "--repeats", 2, "--system", "Be brief.", "--temperature", 0.5)
    golden.otoscope(*RUN, "--conditions", "audio,audio@rotate", *more, "--max-tokens", 32)
    golden.folder("out", "summary.json", "results.jsonl")
    assert golden.matches()


def test_perturbations(project, golden):
    write_suite(project, [CALLS[at] for at in (0, 1, 2, 4, 7)])
    golden.varying.append(KEYS)
    changes = ["noise:10", "noise:0", "noise:-10", "babble:5", "phone", "burst", "burst:evidence", "reverb", "speed:2"]
    conditions = ["audio", "blind", *(f"audio@{change}" for change in changes), "asr@afresh", "asr@afresh@noise:5"]
    golden.otoscope(*RUN, *ASR, "--conditions", ",".join(conditions), "--seed", 3)
    golden.folder("out", "summary.json")
    golden.add("heard", "".join(f"{row['id']} {row['condition']} {row.get('thinking')}\n" for row in project.rows()))
    write_sound(project.folder / "hum.wav", square(50, 1))
    golden.otoscope(
        *SUITE, "--model", MODEL, "--conditions", "audio@noise:0", "--noise", "hum.wav", "--limit", 2, "--out", "hum"
    )
    golden.folder("hum", "results.jsonl")
    assert golden.matches()


def test_citations_and_masks(project, golden):
    write_suite(project, [CALLS[at] for at in (0, 1, 3, 5, 6, 7)])
    golden.otoscope(*RUN, "--conditions", "audio@only-evidence,audio@no-evidence,audio@no-cited,oracle")
    golden.folder("out", "summary.json", "results.jsonl")
    assert golden.matches()


def test_a_cascade(project, golden):
    write_suite(project, CALLS[3:8])
    more = ("--conditions", "audio,oracle,asr,asr@channels", "--language", "en", "--hotwords", "Maria")
    golden.otoscope(*SUITE, "--out", "out", "--model", f"{RECOGNISER}+{READER}", *more)
    golden.folder("out", "summary.json", "results.jsonl")
    assert golden.matches()


def test_a_second_model_for_text_and_a_faulty_recording(project, golden):
    write_suite(project, [*CALLS[:3], CALLS[3] | {"audio": "absent.wav"}])
    golden.otoscope(*RUN)
    golden.otoscope(*RUN, "--text-model", READER, "--skip-faulty")
    golden.folder("out", "results.jsonl")
    assert golden.matches()


def test_a_long_recording_in_windows(project, golden):
    write_suite(project, LONG)
    golden.otoscope(*RUN, "--conditions", "audio,oracle", "--max-audio-seconds", 50, "--evidence")
    golden.folder("out", "*.jsonl")
    assert golden.matches()


def test_video_by_the_rules_of_evaomni(project, golden):
    write_suite(project, FILMS)
    conditions = "av,video,audio,video+asr,blind,av@no-evidence"
    golden.otoscope(*RUN, *ASR, "--conditions", conditions, "--rules", "evaomni", "--max-frames", 3)
    golden.folder("out", "results.jsonl")
    golden.add("av in summary.json", json.dumps(project.summary()["conditions"]["av"], indent=2))
    predictions = [{"qa_id": "seen", "answer": "B", "audio_evidence": [[1, 2.5]], "visual_evidence": [[0, 2]]}]
    project.write("predictions.jsonl", predictions)
    golden.otoscope("score", "suite.jsonl", "predictions.jsonl", "--rules", "evaomni", "--out", "theirs")
    golden.folder("theirs", "results.jsonl")
    assert golden.matches()


def test_the_rules_of_msu_bench(project, golden):
    reverse = CALLS[2] | {"id": "reverse", "pair": None, "tags": {"question_type": "reverse_retrival", "tier": "2"}}
    write_suite(project, [*(CALLS[at] for at in (1, 2, 4, 8)), reverse])
    golden.otoscope(*RUN, "--conditions", "audio,blind", "--rules", "msu-bench")
    golden.folder("out", "summary.json", "results.jsonl")
    for rules in ("mmau", "mmar", "mmsu", "daily-omni"):
        golden.otoscope("report", "out", "--rules", rules, shown=False)
        golden.folder("out")
    assert golden.matches()


def test_a_judge_and_a_spot_check(project, golden):
    write_suite(project, [CALLS[at] for at in (0, 3, 6, 7, 9)])
    golden.varying.append((r'"(at|time)": "[^"]+"', r'"\1": "<time>"'))
    golden.otoscope(*RUN, "--conditions", "audio,oracle", "--judge", JUDGE, shown=False)
    with reviewing(project, "out", "--reviewer", "reviewer-1", "--sample", 5, "--seed", 1) as page:
        for task in page.tasks():
            page.decide(task, correct=task["reply"] in ("a chime", "3000", "4821"), satisfied=task["reply"] != "5000")
    golden.add(f"review: status {page.ended.status}", page.ended.out)
    golden.folder("out", "summary.json", "results.jsonl", "opinions.jsonl", "spot_checks.jsonl")
    # A second reviewer denies the first verdict, and an edited answer makes others lapse.
    verdicts = project.rows("out", "record/spot_checks.jsonl")
    denial = verdicts[0] | {"seq": len(verdicts) + 1, "reviewer": "reviewer-2", "correct": False}
    project.write("out/record/spot_checks.jsonl", [*verdicts, denial])
    write_suite(project, [CALLS[0] | {"answer": "3500"}, CALLS[7]])
    golden.otoscope(*RUN, "--conditions", "audio,oracle")
    golden.folder("out")
    assert golden.matches()


def score(golden, out, *more, shown=False, **right):
    """36 items, of which so many are right under each condition. The last twelve are on long recordings."""
    rows = [
        {
            "id": f"q{n}",
            "question": f"Which colour is door {n}?",
            "answer": "green",
            "decoys": [{"text": "blue", "kind": "wrong_speaker"}, "red"],
            "transcript": turns((0, 9 if n < 24 else 150, "Ann", "Mine is green and his is blue.")),
            "pair": f"fact{n % 18}",
            "tags": {
                "dimension": ["knowledge", "long_memory"][n % 2],
                "scheme": ["no_index", "time_index"][n // 18],
                "door": str(n),
            },
        }
        for n in range(36)
    ]
    replies = [
        {"id": f"q{n}", "condition": name, "reply": "green" if n < count else ["blue", "red", "I cannot say"][n % 3]}
        for name, count in right.items()
        for n in range(36)
    ]
    golden.project.write("suite.jsonl", rows)
    golden.project.write("replies.jsonl", replies)
    golden.otoscope("score", "suite.jsonl", "replies.jsonl", "--out", out, *more, shown=shown)


def test_scoring_a_file_of_replies(project, golden):
    score(golden, "out", "--weights", "knowledge=3", audio=20, oracle=35, blind=4, shown=True)
    golden.folder("out", "summary.json", "report.html")
    golden.otoscope("report", "out", "--lang", "zh", "--by", "door", shown=False)
    golden.folder("out")
    (project.folder / "sheet.csv").write_text(
        "Frage,answer,options,said,finish_reason\nWho?,B,Ann|Bo,Bo,stop\n几点？,五点,,<think>嗯</think>5点,\n"
        "Why?,rain,,Let me see,length\nWhere?,Rome,,,content_filter\n",
        encoding="utf-8",
    )
    golden.otoscope("score", "sheet.csv", "--map", "question=Frage", "--reply-field", "said", "--out", "sheet")
    golden.folder("sheet", "*.jsonl")
    assert golden.matches()


def test_the_claims_that_need_many_items(golden):
    masks = {"audio@no-cited": 3, "audio@random-mask": 32}
    noises = {"audio@noise:10": 30, "audio@noise:0": 20, "audio@noise:-10": 5, "asr@noise:0": 9, "asr@noise:5": 12}
    score(golden, "out", "--evidence", audio=34, oracle=12, blind=4, **masks, **noises, shown=True)
    golden.folder("out")
    assert golden.matches()


def test_a_run_that_a_bad_key_stops(project, golden, serve):
    write_suite(project, CALLS[3:5])
    server = serve(lambda call: error(401, "no such key"))
    golden.otoscope(
        *SUITE, "--out", "out", *ASR, "--model", "openai:stand-in", "--base-url", server.url, "--concurrency", 1
    )
    golden.folder("out", "results.jsonl")
    assert golden.matches()


def test_recognition_of_chinese_alone(project, golden):
    write_suite(project, CALLS[3:5])
    golden.otoscope(*RUN, *ASR, "--conditions", "asr")
    golden.folder("out")
    assert golden.matches()


def test_the_report_in_chinese_exported_and_private(project, golden):
    write_suite(project, CALLS)
    conditions = "audio,oracle,asr,blind,audio@rotate,audio@no-cited,audio@noise:10,audio@noise:-10"
    golden.varying.append(KEYS)
    more = ("--conditions", conditions, "--judge", JUDGE, "--system", "A secret.", "--prompt", "direct,intent")
    golden.otoscope(*RUN, *ASR, *more, shown=False)
    golden.otoscope("report", "out", "--lang", "zh", "--export", "md,csv,tex,svg", shown=False)
    golden.folder("out", "report.html")
    golden.otoscope("report", "out", "--lang", "en", "--no-media", "--weights", "knowledge=0.5", shown=False)
    golden.folder("out", "report.json", "accuracy.*")
    assert golden.matches()


def test_the_style_and_script_of_the_report(project, golden):
    score(golden, "out", audio=1)
    page = (project.folder / "out/report.html").read_text("utf-8")
    golden.add("policy, style and script", " ".join(map(digest, ASSETS.findall(page))))
    assert golden.matches()


def test_a_comparison_that_finds_a_regression(golden):
    score(golden, "old", audio=33, oracle=35)
    score(golden, "new", audio=15, oracle=33)
    golden.otoscope("compare", "old", "new", "--out", "both", "--fail-on-regression", "--export", "md,csv,tex,svg")
    golden.folder("both", "comparison.*")
    assert golden.matches()


def test_a_comparison_of_evidence_latency_and_cost(project, golden):
    write_suite(project, CALLS[:8])
    more = ("--conditions", "audio,oracle", "--evidence")
    golden.otoscope(*SUITE, "--model", MODEL, *more, "--out", "direct", shown=False)
    golden.otoscope(*SUITE, *more, "--out", "cascade", "--model", f"{RECOGNISER}+{READER}", shown=False)
    write_suite(project, [CALLS[0] | {"answer": "5000", "decoys": []}, *CALLS[1:7]])
    golden.otoscope(*SUITE, "--model", MODEL, *more, "--out", "intent", "--prompt", "intent", shown=False)
    prices = ("--price", "direct=input:2.5,output:10,audio:40", "--price", "cascade=minute:0.002")
    golden.otoscope("compare", "direct", "cascade", "intent", *prices, "--out", "all")
    golden.folder("all", "comparison.json")
    assert golden.matches()
