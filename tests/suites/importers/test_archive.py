import stat
import tarfile
import zipfile

import pytest

from otoscope import InputError
from otoscope.suites.importers import archive
from otoscope.suites.importers.archive import unpack

from .releases import mmar_release, put, put_archive

KINDS = ["a.tar", "a.tar.gz", "a.zip"]


@pytest.fixture
def store(tmp_path):
    return tmp_path / "deep" / "store"


def files_under(folder):
    return {path for path in folder.rglob("*") if path.is_file() or path.is_symlink()}


@pytest.mark.parametrize("kind", KINDS)
def test_no_name_leads_out_of_the_folder(tmp_path, store, kind):
    bad = ["../x", "in/../../x", "..\\..\\x", str(tmp_path / "x"), "C:/x", ".. /x", "n" * 250]
    path = put_archive(tmp_path / kind, dict.fromkeys([*bad, "./in/good"], "text"))
    done = unpack(path, store)
    assert (done.names, len(done.refused)) == (("in/good",), len(bad))
    assert files_under(tmp_path) == {path, done.folder / "in/good", store / f"{done.folder.name}.json"}


def test_links_and_devices_are_not_made(tmp_path, store):
    private = put(tmp_path / "private/file", "private")
    with tarfile.open(tmp_path / "a.tar", "w") as file:
        for name, kind in (("soft", tarfile.SYMTYPE), ("hard", tarfile.LNKTYPE), ("pipe", tarfile.FIFOTYPE)):
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, str(private.parent)
            file.addfile(member)
        file.addfile(tarfile.TarInfo("soft/file"))
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as file:
        link = zipfile.ZipInfo("soft")
        link.external_attr = stat.S_IFLNK << 16
        file.writestr(link, str(private))
    assert unpack(tmp_path / "a.tar", store).refused == ("soft", "hard", "pipe")
    assert unpack(tmp_path / "b.zip", store).refused == ("soft",)
    assert (private.read_text(), any(path.is_symlink() for path in store.rglob("*"))) == ("private", False)


def test_a_link_that_lies_in_the_folder_is_not_written_through(tmp_path, store):
    path, private = put_archive(tmp_path / "a.tar", {"in/file": "text"}), put(tmp_path / "private/file", "mine")
    inner = unpack(path, store).folder / "in"
    (inner / "file").unlink()
    inner.rmdir()
    inner.symlink_to(private.parent)
    assert (unpack(path, store).refused, private.read_text()) == (("in/file",), "mine")


@pytest.mark.parametrize("kind", KINDS)
def test_unpacking_resumes_and_is_not_repeated(tmp_path, store, kind):
    path, started = put_archive(tmp_path / kind, {"one": "1", "two": "22", "three": "333"}), []
    folder = unpack(path, store).folder
    kept = (folder / "one").stat().st_ino
    (folder / "two").write_text("")
    (folder / "three").unlink()
    for _ in range(2):
        unpack(path, store, lambda: started.append(True))
    assert [(folder / name).read_text() for name in ("two", "three")] == ["22", "333"]
    assert ((folder / "one").stat().st_ino, started) == (kept, [True])


def test_a_new_version_is_not_taken_for_the_old(tmp_path, store):
    unpack(put_archive(tmp_path / "a.zip", {"one": "old"}), store)
    done = unpack(put_archive(tmp_path / "a.zip", {"one": "new", "two": ""}), store)
    assert (done.folder / "one").read_text() == "new"


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_archive_is_refused(tmp_path, store, kind):
    path = put_archive(tmp_path / kind, {"one": " ".join(map(str, range(20_000)))})
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(ValueError, match="not a whole tar or zip"):
        unpack(path, store)
    assert files_under(store) == set()


def test_a_wrong_checksum_is_given_as_the_cause(imported, release):
    path = mmar_release(release)
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    with pytest.raises(InputError, match="CRC"):
        imported("mmar")


@pytest.mark.parametrize("names", [["a", "./a"], ["a", "a/b"], ["a/b", "a"], ["a", "a/b/c"]])
def test_names_that_clash_are_refused(tmp_path, store, names):
    with pytest.raises(ValueError, match=r"twice|both a file and a folder"):
        unpack(put_archive(tmp_path / "a.tar", dict.fromkeys(names, "text")), store)


def test_an_archive_that_swells_is_refused_before_it_is_written(tmp_path, store, monkeypatch):
    monkeypatch.setattr(archive, "ALWAYS_ALLOWED", 0)
    with pytest.raises(ValueError, match="far more"):
        unpack(put_archive(tmp_path / "a.tar.gz", {"zeros": "0" * 1_000_000}), store)
    assert not store.exists()


def test_a_name_that_fits_two_members_is_not_guessed(imported, release):
    put_archive(mmar_release(release), {"loud/r1.wav": "one", "soft/r1.wav": "other"})
    with pytest.raises(InputError, match="any of 2 files"):
        imported("mmar")
