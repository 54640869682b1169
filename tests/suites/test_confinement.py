"""A downloaded suite stays inside its folder."""

import pytest
from support.sound import tone, write_wav

import otoscope

ROW = {"question": "Who?", "answer": "Jack"}
SNAPSHOT = "hub/datasets--a--b/snapshots/abc"


@pytest.fixture
def private(project):
    (project.folder / "private.txt").write_text("a secret")
    return write_wav(project.folder / "private.wav", tone(300))


@pytest.mark.parametrize(("folder", "flags"), [("download", ["--confine"]), (SNAPSHOT, [])])
def test_no_path_or_link_leads_out(project, private, folder, flags):
    home, up = project.folder / folder, "../" * len(folder.split("/"))
    (home / "kaldi").mkdir(parents=True)
    (home / "link.wav").symlink_to(private)
    (home / "door").symlink_to(project.folder)
    (home / "kaldi" / "text").symlink_to(project.folder / "private.txt")
    write_wav(home / "own.wav", tone(200))
    paths = [str(private), f"{up}private.wav", f"{up}private.wav".replace("/", "\\"), "~/a.wav", "C:\\a.wav"]
    rows = [{"audio": path} for path in (*paths, "link.wav", "door/private.wav")]
    rows += [{"audio": "own.wav", "transcript": path} for path in (f"{up}private.txt", "kaldi", ["door/private.txt"])]
    project.write(f"{folder}/suite.jsonl", [ROW | row | {"id": n} for n, row in enumerate(rows)])
    done = project.otoscope("check", f"{folder}/suite.jsonl", *flags)
    assert done.status == 1 and done.out.count("a downloaded suite may not") == len(rows)


def test_the_user_s_own_suite_reaches_anywhere(project, private):
    (project.folder / "suites").mkdir()
    path = project.write("suites/suite.jsonl", [ROW | {"audio": "../private.wav"}, ROW | {"audio": str(private)}])
    assert {item.audio for item in otoscope.load_suite(path)} == {private.resolve()}


def test_the_hub_s_links_to_its_blobs_are_followed_and_keep_their_names(project):
    home, blobs = project.folder / SNAPSHOT, project.folder / "hub/datasets--a--b/blobs"
    (home / "data").mkdir(parents=True)
    blobs.mkdir()
    write_wav(blobs / "1", tone(300))
    (blobs / "2").write_text("call 1 jo 0 1 hello\nother 1 jo 0 1 goodbye\n")
    project.write(blobs / "3", [ROW | {"audio": "../call.wav", "transcript": "all.stm"}])
    for name, blob in {"call.wav": "1", "data/all.stm": "2", "data/suite.jsonl": "3"}.items():
        (home / name).symlink_to(blobs / blob)
    suite = otoscope.load_suite(home / "data/suite.jsonl")
    assert suite[0].transcript.words == "hello" and otoscope.check(suite) == ()


def test_only_a_users_own_suite_may_use_a_network_share(project):
    suite = project.write("suite.jsonl", [ROW | {"audio": "\\\\example.invalid\\share\\a.wav"}])
    assert otoscope.load_suite(suite)[0].audio.as_posix() == "//example.invalid/share/a.wav"
    with pytest.raises(otoscope.InputError, match="downloaded suite may not"):
        otoscope.load_suite(suite, confine=True)
