"""Finding a checkpoint: the hub's own client and cache layout, with stand-ins for the hub."""

import json
from types import SimpleNamespace

import pytest

from otoscope.core.errors import InputError
from otoscope.models.base import ModelOptions
from otoscope.models.checkpoint import find_checkpoint
from otoscope.models.registry import open_model
from otoscope.storage.cache import Cache

hub = pytest.importorskip("huggingface_hub")

COMMIT = "a" * 40
SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]


@pytest.fixture(autouse=True)
def hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "hub"


def put_in_cache(hub_cache, weights, ref="main"):
    repository = hub_cache / "models--owner--tiny"
    snapshot, pointer = repository / "snapshots" / COMMIT, repository / "refs" / ref
    for path in [pointer, *(snapshot / name for name in ["config.json", *weights])]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(COMMIT if path == pointer else "{}")
    return snapshot


def stand_in(monkeypatch, snapshot, *, missing):
    """Returns the keywords of each real download."""
    downloads = []

    def snapshot_download(repository, *, dry_run, **others):
        if dry_run:
            return [SimpleNamespace(will_download=missing)]
        downloads.append(others)
        return str(snapshot)

    monkeypatch.setattr(hub, "snapshot_download", snapshot_download)
    return downloads


@pytest.mark.parametrize("weights", [SHARDS, ["pytorch_model.bin"]])
def test_what_another_program_downloaded_works_offline(hub_cache, weights):
    put_in_cache(hub_cache, weights)
    assert find_checkpoint("owner/tiny", Cache.default()).revision == COMMIT


def test_a_revision_may_hold_slashes(hub_cache):
    put_in_cache(hub_cache, SHARDS, ref="refs/pr/1")
    checkpoint = find_checkpoint("owner/tiny@refs/pr/1", Cache.default())
    assert (checkpoint.revision, checkpoint.title) == (COMMIT, "tiny")


@pytest.mark.parametrize("weights", [SHARDS[:1], []])
def test_half_a_download_is_no_model(hub_cache, weights):
    put_in_cache(hub_cache, weights)
    with pytest.raises(InputError, match=r"could not be downloaded.*offline"):
        find_checkpoint("owner/tiny", Cache.default())


@pytest.mark.parametrize("missing", [True, False])
def test_progress_shows_only_when_something_is_downloaded(hub_cache, monkeypatch, missing):
    downloads = stand_in(monkeypatch, put_in_cache(hub_cache, SHARDS), missing=missing)
    find_checkpoint("owner/tiny", Cache.default())
    assert [download["tqdm_class"] is None for download in downloads] == [missing]


def test_a_download_is_remembered_while_its_files_are_there(hub_cache, monkeypatch):
    snapshot = put_in_cache(hub_cache, SHARDS)
    downloads = stand_in(monkeypatch, snapshot, missing=True)
    find_checkpoint("owner/tiny", Cache.default())
    find_checkpoint("owner/tiny", Cache.default())
    assert len(downloads) == 1
    (snapshot / "config.json").unlink()
    find_checkpoint("owner/tiny", Cache.default())
    assert len(downloads) == 2


def repository_of(monkeypatch, folder, config, names):
    """Returns what has been downloaded, as the hub's own filter chooses it."""
    fetched = set()

    def snapshot_download(repository, *, dry_run, allow_patterns, ignore_patterns, **_):
        listed = ["config.json", *names]
        chosen = hub.utils.filter_repo_objects(listed, allow_patterns=allow_patterns, ignore_patterns=ignore_patterns)
        for name in [] if dry_run else chosen:
            fetched.add(name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(json.dumps(config))
        return [] if dry_run else str(folder)

    monkeypatch.setattr(hub, "snapshot_download", snapshot_download)
    return fetched


def test_only_one_copy_of_the_weights_is_downloaded(tmp_path, monkeypatch):
    copies = [f"model.fp32-0000{n}-of-00002.safetensors" for n in (1, 2)] + ["model.fp16.safetensors", "a/b.json"]
    copies += ["pytorch_model.bin", "consolidated.safetensors", "vision-lora/adapter_model.safetensors"]
    needed = ["model.safetensors", "speech-lora/adapter_config.json", "speech-lora/adapter_model.safetensors"]
    fetched = repository_of(monkeypatch, tmp_path / COMMIT, {"model_type": "phi4_multimodal"}, copies + needed)
    assert find_checkpoint("owner/tiny", Cache.default(), vet=lambda _: None).adapter.name == "speech-lora"
    assert fetched == {"config.json", *needed}


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ({"model_type": "ultravox", "audio_config": {"d_model": 8}}, "vllm:owner/tiny"),
        ({"model_type": "phi4mm"}, "transformers' format"),
        ({"model_type": "qwen3_asr", "thinker_config": {}}, "Qwen3-ASR-1.7B-hf"),
        ({"model_type": "gemma4", "audio_config": None}, r"whisper-base\+hf:owner/tiny"),
        ({"model_type": "whisper"}, "whisper:owner/tiny"),
    ],
)
def test_a_model_that_cannot_be_given_sound_is_refused_before_its_weights(tmp_path, monkeypatch, config, advice):
    pytest.importorskip("transformers")
    fetched = repository_of(monkeypatch, tmp_path / COMMIT, config, SHARDS)
    with pytest.raises(InputError, match=advice):
        open_model("hf:owner/tiny", ModelOptions(given_audio=True))
    assert fetched == {"config.json"}


def test_loading_a_model_leaves_the_progress_of_later_downloads_on():
    pytest.importorskip("transformers")
    from otoscope.models.hf.runtime import quieten_transformers

    before = hub.utils.are_progress_bars_disabled()
    quieten_transformers()
    assert hub.utils.are_progress_bars_disabled() == before


@pytest.mark.parametrize("name", ["./absent", "a/b/c", "not a name"])
def test_a_bad_name_is_bad_input(name):
    with pytest.raises(InputError):
        find_checkpoint(name, Cache.default())


def test_a_folder_with_a_broken_link_is_bad_input(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="cannot be read"):
        find_checkpoint(str(tmp_path), Cache.default())
