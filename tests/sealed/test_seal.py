"""`otoscope build seal`."""

import shutil
from dataclasses import replace

import pytest
from support.sound import tone, write_wav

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
    assert "quote held-out recordings" in done.err and "rule out an option" in done.err
