"""`otoscope build seal`."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from support.sound import chatter, tone, write_encoded, write_wav

import otoscope


def everything_in(folder):
    return b"".join(path.name.encode() + path.read_bytes() for path in folder.rglob("*") if path.is_file())


def ids(path):
    return {item.id for item in otoscope.load_suite(path)}


def test_nothing_held_out_lies_in_the_clear_and_the_owner_gets_all_of_it_back(project, owner, rows, monkeypatch):
    monkeypatch.setattr("otoscope.sealed.vault._CHUNK", 1611)  # a quarter of a recording
    extra = {"tags": {"made_by": "a-generator"}, "decoys": ["999"], "evidence": {"audio": [[0, 0.1]]}}
    project.write("suite.jsonl", [row | extra for row in rows()])
    assert owner.seal().status == 0
    stored = everything_in(project.folder / "sealed")
    for secret in (b"clip0", b"private-", b"pitch", b"a-generator", b"RIFF", b"fLaC"):
        assert secret not in stored
    assert owner.open().status == 0
    for was, now in zip(otoscope.load_suite("suite.jsonl"), otoscope.load_suite("opened/suite.jsonl"), strict=True):
        assert replace(now, audio=was.audio) == was
        assert (now.audio.name, now.audio.read_bytes()) == (was.audio.name, was.audio.read_bytes())


def test_a_wrong_passphrase_and_any_alteration_are_refused_before_anything_is_written(
    project, owner, rows, monkeypatch
):
    project.write("suite.jsonl", rows())
    owner.seal()
    whole = owner.vault.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :] for at in (0, 18, 20, 60, 20_000, -30, -2)]
    for content in (*flipped, whole[:-1], whole[:30], whole + b"x", whole[:51] + whole[60:], b""):
        owner.vault.write_bytes(content)
        done = owner.open()
        assert done.status == 2 and "altered" in done.err
    owner.vault.write_bytes(whole[:17] + b"\2" + whole[18:])
    assert "has format 2" in owner.open().err
    owner.vault.write_bytes(whole)
    monkeypatch.setenv("OTOSCOPE_PASSPHRASE", "not the one that sealed it")
    assert "wrong passphrase" in owner.open().err and not (project.folder / "opened").exists()


def test_the_passphrase_comes_from_a_file_or_is_asked_for_by_name(project, owner, rows, monkeypatch):
    project.write("suite.jsonl", rows())
    monkeypatch.delenv("OTOSCOPE_PASSPHRASE")
    assert "set OTOSCOPE_PASSPHRASE" in owner.seal().err
    assert "typed by mistake" not in owner.seal("--passphrase-file", "typed by mistake").err
    (project.folder / "phrase").write_text("short\n")
    assert "12 characters" in owner.seal("--passphrase-file", "phrase").err
    (project.folder / "phrase").write_text("cafe\u0301 au lait, twice\n", encoding="utf-8")
    assert owner.seal("--passphrase-file", "phrase").status == 0
    monkeypatch.setenv("OTOSCOPE_PASSPHRASE", "caf\u00e9 au lait, twice")
    assert owner.open().status == 0


def test_the_sample_takes_whole_recordings_pairs_clusters_and_scripts(project, owner, rows):
    made = rows(40, each=1)
    for first in range(0, 40, 5):
        one, copy, paired, clustered, revoiced = made[first : first + 5]
        shutil.copy(one["audio"], copy["audio"])
        copy["pair"] = paired["pair"] = f"pair{first}"
        paired["cluster"] = clustered["cluster"] = f"secret-call-{first}"
        revoiced["transcript"] = clustered["transcript"]
    project.write("suite.jsonl", [row | {"made_by": "someone"} for row in made])
    assert owner.seal(share=0.3).status == owner.open().status == 0
    public = ids("sealed-sample/suite.jsonl")
    assert len(public) == 10 and len({int(name.partition("-")[2]) // 5 for name in public}) == 2
    assert ids("opened/suite.jsonl") == ids("suite.jsonl") - public
    assert project.otoscope("check", "sealed-sample/suite.jsonl").status == 0
    assert all(item.tags["made_by"] == "someone" for item in otoscope.load_suite("sealed-sample/suite.jsonl"))
    shown = everything_in(project.folder / "sealed-sample")
    assert b"secret-call" not in shown and b"clip" not in shown


def test_what_one_edition_made_public_is_never_held_out_by_the_next(project, owner, rows):
    project.write("suite.jsonl", rows(32))
    owner.seal(share=0.25)
    public = ids("sealed-sample/suite.jsonl")
    assert "--replace" in owner.seal().err
    assert owner.seal("--replace", share=0).status == owner.open().status == 0
    assert len(public) == 8 and not public & ids("opened/suite.jsonl")


@pytest.mark.parametrize(
    ("count", "each", "change", "flags", "remedy"),
    [
        (19, 4, {}, [], "add items"),
        (24, 24, {}, ["--sample-share", 0.1], "--sample-share 0"),
        (24, 4, {}, ["--sample-share", 0.2, "--sample", "mine"], "name an empty folder"),
        (24, 4, {}, ["--sample", "sealed/public"], "must lie apart"),
        (24, 4, {}, ["--sample-share", 10], "from 0 to 0.5"),
        (24, 4, {}, ["--by", "topic"], "no two groups of 20"),
        (24, 4, {}, ["--out", "mine"], "new or empty folder"),
        (24, 4, {"condition": "oracle"}, [], "remove the row"),
    ],
)
def test_what_cannot_be_sealed_safely_is_refused(project, owner, rows, count, each, change, flags, remedy):
    (project.folder / "mine").mkdir()
    write_wav(project.folder / "mine" / "kept.wav", tone(200))
    project.write("suite.jsonl", [row | change for row in rows(count, each)])
    done = owner.seal(*flags)
    assert done.status == 2 and remedy in done.err and not owner.vault.exists()


def test_the_sample_never_quotes_a_held_out_recording(project, owner):
    rows = project.tone_rows(30)
    lines = [f"my secret account number is {number} and no other" for number in range(30)]
    plain = [row | {"transcript": line} for row, line in zip(rows, lines, strict=True)]
    quoting = [row | {"id": f"r{n}", "options": [lines[n], lines[n - 7]], "answer": "A"} for n, row in enumerate(plain)]
    project.write("suite.jsonl", plain + quoting)
    done = owner.seal(share=0.1)
    sample = otoscope.load_suite("sealed-sample/suite.jsonl")
    public = {item.transcript.words for item in sample}
    assert len(sample) >= 3 and all(set(item.options) <= public for item in sample)
    assert "link the public sample to the sealed" in done.err and owner.open().status == 0
    assert not any(public & set(item.options) for item in otoscope.load_suite("opened/suite.jsonl"))


@pytest.mark.parametrize("field", ["transcript", "asr_transcript", "unread"])
def test_recordings_that_quote_each_other_stay_on_one_side_and_no_item_is_lost(project, owner, field):
    lines = [f"it is no {number}" for number in range(30)]
    made = []
    for n, row in enumerate(project.tone_rows(30, 0.2)):
        options = [f'"{lines[n]}"', f'"{lines[n ^ 1]}"', "I would like to check my balance"]
        words = f"well {lines[n]}" + " I would like to check my balance" * (n % 3 == 0)
        made.append({"audio": row["audio"], "question": "Which?", "options": options, "answer": "A", field: words})
    project.write("suite.jsonl", [row | {"id": str(n)} for n, row in enumerate(made)])
    assert owner.seal(share=0.24).status == owner.open().status == 0
    public = ids("sealed-sample/suite.jsonl")
    assert len(public) == 6 and public == {str(int(name) ^ 1) for name in public}
    assert ids("opened/suite.jsonl") == ids("suite.jsonl") - public


def test_no_public_item_gives_away_its_held_out_twin(project, owner):
    twin = {"options": ["one", "two"], "tags": {"made_by": "rules"}}
    rows = [
        twin | {"id": str(n), "audio": row["audio"], "question": f"How many at {n // 2} s?", "answer": "AB"[n % 2]}
        for n, row in enumerate(project.tone_rows(30, 0.2))
    ]
    project.write("suite.jsonl", rows)
    assert owner.seal(share=0.24).status == 0
    public = ids("sealed-sample/suite.jsonl")
    assert len(public) == 6 and public == {str(int(name) ^ 1) for name in public}


def test_overlapping_sound_stays_on_one_side_in_every_edition_and_a_greeting_links_nothing(project, owner):
    def rows_for(*names):
        return [
            {"id": f"{name} {n}", "audio": name, "question": f"Q{n}", "answer": "x"} for name in names for n in "12"
        ]

    greeting, calls = chatter(99, 2), [chatter(seed, 7) for seed in range(10)]
    for n, call in enumerate(calls):
        write_wav(f"{n}-whole.wav", whole := np.concatenate([greeting, call]))
        if n % 2:
            write_encoded(f"{n}-twin.mp3", whole[32_111:] / 2, 16000, "mp3")
        else:
            write_wav(f"{n}-twin.wav", np.concatenate([call[-48_050:], chatter(50 + n, 6)]))
    project.write("suite.jsonl", rows_for(*(path.name for path in project.folder.glob("?-*.*"))))
    assert owner.seal(share=0.35).status == 0
    public = ids("sealed-sample/suite.jsonl")
    shown = {name[0] for name in public}
    assert (len(public), len(shown)) == (12, 3)

    write_wav("later.wav", calls[int(min(shown))][9_001:])
    project.write("suite.jsonl", rows_for("later.wav", *{name.split()[0] for name in ids("suite.jsonl") - public}))
    assert owner.seal("--replace").status == 0 and ids("sealed-sample/suite.jsonl") == {"later.wav 1", "later.wav 2"}
