import json

import pytest

from otoscope.core.item import Clip
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.importers.msu_tasks import find_task

from .releases import RECORDING, SEGMENTS, msu_file, msu_question, put

VERIFY = "说话人识别能力-说话人验证任务"
SAME, OTHER = {"left": "spk_a[0]", "right": "spk_a[1]"}, {"left": "spk_a[0]", "right": "spk_b[0]"}


def test_a_question_gets_its_tags_kinds_and_transcript(release, imported):
    msu_file(release, [msu_question("Time_Index")])
    (item,) = imported("msu-bench").suite
    assert item.tags == {
        "tier": "2",
        "capability": "DSR",
        "task": "RII",
        "scheme": "time_index",
        "language": "en",
        "scenario": "calls",
        "question_type": "Time_Index",
    }
    assert (item.answer, item.target.option_kinds) == (
        "The buyer",
        ("wrong_speaker", "correct", "hallucination", "unknown"),
    )
    assert item.transcript.turns[0] == Turn("my parcel is late", "spk_07", Span(1.5, 4.25))
    assert (item.audio.read_text(), item.clips, item.text_sufficient) == ("sound", (), True)


def test_both_views_of_a_recording_share_a_cluster(release, imported):
    for view in ("cn", "en"):
        msu_file(release, [msu_question("no_index")], view=view)
    chinese, english = imported("msu-bench").suite
    assert (chinese.language, chinese.tags["language"], chinese.clips[0].label) == ("zh", "zh", "声音样本")
    assert chinese.cluster == english.cluster
    assert chinese.id != english.id


@pytest.mark.parametrize(
    ("stem", "code"),
    [
        ("说话人识别能力-说话人反向检索任务", "RSR"),
        ("说话人识别能力-说话人检索任务", "SR"),
        ("说话人识别能力-说话人观点总结任务", "SVS"),
        ("说话人识别能力-说话人计数任务", "SC"),
        (VERIFY, "SV"),
        ("说话人属性识别能力-口音识别任务", "AI"),
        ("说话人属性识别能力-年龄段识别任务", "AR"),
        ("说话人属性识别能力-性别识别任务", "GI"),
        ("说话人属性识别能力-情感识别任务", "ER"),
        ("说话人属性识别能力-说话人画像任务", "SP"),
        ("多说话人对话场景推理能力-对话背景推理", "BI"),
        ("多说话人对话结构分析能力-对话行为识别", "DAR"),
        ("多说话人对话结构分析能力-问答结构识别", "QASI"),
        ("多说话人上下文推理能力-多说话人情感交互", "EIR"),
        ("多说话人上下文推理能力-多说话人观点总结", "MSVS"),
        ("speaker-counting", "SC"),
        ("speaker_verification", "SV"),
        ("Speaker_Identification-Reverse_Speaker_Retrieval", "RSR"),
        ("Speaker_Identification-Speaker-specific_Viewpoint_Summarization", "SVS"),
        ("Dialogue_Contextual_Reasoning-Multi-speaker_Viewpoint_Summarization", "MSVS"),
        ("Dialogue_Scene_Reasoning-Role-Identity_Identification", "RII"),
        ("Dialogue_Structure_Analysis-QA_Structure_ID", "QASI"),
        ("Speaker_Attribute_Recognition-Age_Recognition", "AR"),
    ],
)
def test_a_file_name_tells_its_task(stem, code):
    task = find_task(stem)
    assert (task.code, task.needs_voice) == (code, code in ("SV", "AI", "AR", "GI", "ER", "SP"))


def test_voice_samples_replace_the_recording_only_in_tier_1(release, imported):
    questions = [msu_question("no_index", pair=OTHER), msu_question("time_index", pair=OTHER)]
    msu_file(release, questions, task=VERIFY, level=1)
    msu_file(release, [msu_question("no_index")])
    compared, timed, role = imported("msu-bench").suite
    assert compared.clips == (Clip("Clip 1", Span(1.5, 4.25)), Clip("Clip 2", Span(9, 12)))
    assert (compared.clips_only, compared.text_sufficient, timed.clips) == (True, False, ())
    assert (role.clips, role.clips_only) == ((Clip("Voice sample", Span(1.5, 4.25)),), False)


@pytest.mark.parametrize(
    "rationale",
    [
        ["wrong_speaker", "ground_truth", "hallucination", "unknown"],
        ["D. 证据不足", "C、幻觉", "B. 正确答案", "A) 说话人归属错误"],
    ],
)
def test_rationales_are_read_in_either_form(release, imported, rationale):
    msu_file(release, [msu_question(rationale=rationale)])
    assert imported("msu-bench").suite[0].target.option_kinds == (
        "wrong_speaker",
        "correct",
        "hallucination",
        "unknown",
    )


def test_the_letter_decides_where_the_record_disagrees_with_itself(release, imported):
    msu_file(release, [msu_question(answer="A", answer_text="The buyer")])
    done = imported("msu-bench")
    assert (done.suite[0].answer, done.suite[0].target.option_kinds[:2]) == ("The clerk", ("correct", ""))
    assert len(done.warnings) == 2


def test_ids_do_not_depend_on_the_folder_or_on_other_questions(release, imported, tmp_path):
    msu_file(release, [msu_question("time_index"), msu_question()])
    msu_file(tmp_path / "later", [msu_question(), msu_question()])
    wanted = imported("msu-bench").suite[1].id
    assert [item.id for item in imported("msu-bench", tmp_path / "later/bench_en").suite] == [wanted, f"{wanted}-2"]


def test_one_fact_is_paired_though_its_options_are_shuffled_and_reworded(release, imported):
    shuffled = {
        "options": ["A. The buyer.", "B. Unclear", "C. A pilot", "D. The desk clerk"],
        "answer": "A",
        "rationale": ["ground truth", "unknown", "hallucination", "wrong speaker"],
    }
    others = [msu_question("reverse_count"), msu_question("complex_index", answer="A")]
    msu_file(release, [msu_question("no_index"), msu_question("time_index", **shuffled), *others])
    first, second, *rest = (item.pair for item in imported("msu-bench").suite)
    assert first == second is not None
    assert rest == [None, None]


def test_verification_questions_are_paired_by_the_samples_they_compare(release, imported):
    questions = [msu_question(scheme, pair=pair) for scheme in ("no_index", "time_index") for pair in (SAME, OTHER)]
    msu_file(release, questions, task=VERIFY, level=1)
    pairs = [item.pair for item in imported("msu-bench").suite]
    assert pairs[:2] == pairs[2:]
    assert len(set(pairs)) == 2


@pytest.mark.parametrize(
    ("task", "more"),
    [
        ("speaker-counting", [msu_question("time_index")]),
        ("RII", [msu_question("time_index"), msu_question("time_index", question="And the other?")]),
        ("RII", [msu_question("time_index", question="Who speaks from 9 to 12 seconds?")]),
        ("RII", [msu_question("transcript_index", question='Who says "let me look"?')]),
        ("RII", [msu_question("time_index", options=["A. A nurse", "B. The buyer", "C. Nobody", "D. Unclear"])]),
    ],
)
def test_a_shared_answer_alone_makes_no_pair(release, imported, task, more):
    msu_file(release, [msu_question("no_index"), *more], task=task)
    assert {item.pair for item in imported("msu-bench").suite} == {None}


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (msu_question(answer="E"), "answer 'E'"),
        (msu_question(question=""), "question is missing"),
        (msu_question(options=None), "options is missing"),
        (msu_question(options=["A. x", "C. y", "B. z"]), "options are lettered A, C, B"),
        (msu_question("no_index", pair={"left": "spk_a[0]", "right": "spk_b[4]"}), "speaker_meta has no spk_b[4]"),
        ("text", "is not an object"),
    ],
)
def test_a_bad_question_is_named_and_the_rest_is_written(project, release, bad, named):
    path = msu_file(release, [msu_question("time_index"), bad])
    done = project.otoscope("import", "msu-bench", release, "--out", "suite.jsonl")
    assert done.status == 1
    assert "1 item imported, 1 left out" in done.out
    assert f"{path}, question 2: left out: {named}" in done.err
    assert named in json.loads((project.folder / "suite.source.json").read_bytes())["left_out"][0]


def test_files_that_cannot_be_read_are_counted_and_hidden_ones_are_not(release, imported):
    good = msu_file(release, [msu_question()])
    put(good.with_name("speaker-profiling.json"), "{")
    put(good.with_name("._speaker-profiling.json"), "{")
    put(release / "bench_en/QA_en/stray.json", {})
    msu_file(release, [msu_question(), msu_question("time_index")], task="weather")
    done = imported("msu-bench")
    assert (len(done.suite), len(done.left_out)) == (1, 4)


@pytest.mark.parametrize(
    "segments",
    [
        [],
        [SEGMENTS[0], SEGMENTS[1] | {"end_time": "soon"}],
        [SEGMENTS[0] | {"start_time": 1.5, "end_time": 4.25}, SEGMENTS[1] | {"start_time": 9, "end_time": 12}],
    ],
)
def test_a_doubtful_annotation_gives_a_warning_and_no_transcript(release, imported, segments):
    msu_file(release, [msu_question(), msu_question("time_index")], segments=segments)
    done = imported("msu-bench")
    assert [item.transcript for item in done.suite] == [None, None]
    assert (len(done.warnings), done.left_out) == (1, ())


def test_the_recording_that_a_file_names_comes_first(release, imported):
    put(release / "bench_en/source_audio/calls/named.wav", "named")
    msu_file(release, [msu_question()], source_audio="source_audio/calls/named.wav")
    assert imported("msu-bench").suite[0].audio.read_text() == "named"


@pytest.mark.parametrize("absolute", [True, False])
def test_a_recording_outside_the_folder_is_never_taken(release, imported, tmp_path, absolute):
    private = put(tmp_path / "private.wav", "private")
    msu_file(release, [msu_question()], source_audio=str(private) if absolute else "../../private.wav")
    assert imported("msu-bench").suite[0].audio.read_text() == "sound"


def test_a_link_out_of_the_folder_is_not_followed(project, release):
    msu_file(release, [msu_question()])
    recording = release / f"bench_en/source_audio/calls/{RECORDING}.wav"
    recording.unlink()
    recording.symlink_to(put(project.folder / "private.wav", "private"))
    done = project.otoscope("import", "msu-bench", release, "--out", "suite.jsonl")
    assert (done.status, "lies outside" in done.err, (project.folder / "suite.jsonl").exists()) == (2, True, False)


def test_the_miniature_imports_whole(shared, imported):
    done = imported("msu-bench", shared / "suites/msu-layout")
    assert (len(done.suite), done.left_out, done.warnings) == (11, (), ())
    assert [item.tags["task"] for item in done.suite if item.pair] == ["RII"] * 5
    assert len({item.pair for item in done.suite}) == 2
    assert len({item.cluster for item in done.suite}) == 1
