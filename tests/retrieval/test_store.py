"""Assets are named by content, follow their files, and can be listed and pruned."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from cutgraph.errors import InputError
from cutgraph.retrieval.assets import load_asset, register_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.inventory import list_assets, prune, remove_asset
from tests.retrieval.films import colour_of, write_film

DAY_S = 86_400


@pytest.fixture
def clip(tmp_path):
    return write_film(tmp_path / "clip.mp4", [("red", 1)])


def test_the_same_content_is_the_same_asset_under_any_name(store, clip, tmp_path):
    copy = shutil.copy(clip, tmp_path / "it's 100% [另一个].MP4")
    asset = register_asset(store, [clip, copy], None)
    assert [video.path for video in asset.videos] == [str(clip)]
    assert register_asset(store, [copy], None).hash == asset.hash
    assert load_asset(store, asset.hash[:6].upper()).videos[0].path == str(copy)


def test_the_song_is_part_of_the_asset_and_must_have_sound(store, clip, tmp_path):
    song = write_film(tmp_path / "song.mp4", [("blue", 2)], sound="aac")
    assert register_asset(store, [clip], song).hash != register_asset(store, [clip], None).hash
    with pytest.raises(InputError, match=r"clip\.mp4: has no sound"):
        register_asset(store, [clip], clip)


@pytest.mark.parametrize("name", ["", "*", "../assets", "ffffffff"])
def test_an_unknown_asset_is_an_error(store, clip, name):
    register_asset(store, [clip], None)
    with pytest.raises(InputError, match="No asset"):
        load_asset(store, name)


def test_one_changed_byte_changes_the_hash_even_with_the_old_date(store, tmp_path):
    file = tmp_path / "big.bin"
    file.write_bytes(bytes(3_000_000))
    before, status = store.content_hash(file), file.stat()
    time.sleep(0.02)  # file times tick in milliseconds
    file.write_bytes(bytes(1_700_000) + b"x" + bytes(1_299_999))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert store.content_hash(file) != before


def test_a_moved_source_is_found_once_given_and_not_analysed_again(store, settings, clip, rainbow, tmp_path, embedded):
    asset = register_asset(store, [clip], None)
    open_footage(store, asset, settings)
    moved = clip.rename(tmp_path / "moved.mp4")
    with pytest.raises(InputError, match=r"clip\.mp4: no longer there"):
        load_asset(store, asset.hash)

    register_asset(store, [rainbow, moved], None)
    assert open_footage(store, load_asset(store, asset.hash), settings).shots[0].file.path == str(moved)
    assert len(embedded) == 1


def test_a_changed_source_is_refused_by_hash_and_analysed_anew_when_given(store, settings, clip):
    asset = register_asset(store, [clip], None)
    open_footage(store, asset, settings)
    write_film(clip, [("blue", 1)])
    with pytest.raises(InputError, match=r"clip\.mp4: changed since"):
        load_asset(store, asset.hash)
    assert colour_of(open_footage(store, register_asset(store, [clip], None), settings).thumbnail(0)) == "blue"


def test_a_source_that_changes_before_its_analysis_is_not_stored_under_its_old_hash(store, settings, clip):
    asset = register_asset(store, [clip], None)
    write_film(clip, [("blue", 1)])
    with pytest.raises(InputError, match="changed while"):
        open_footage(store, asset, settings)


def test_listing_describes_each_asset_and_imports_nothing_slow(store, indexed, rainbow):
    (row,) = list_assets(store)
    assert (row["hash"], row["video"], row["audio"]) == (indexed.hash, str(rainbow), None)
    assert row["createdAt"] == indexed.created_at
    assert row["sizeMB"] > 0
    program = "import sys, cutgraph.retrieval.inventory; print({'av', 'numpy', 'chromadb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_prune_goes_by_last_use(store, settings, indexed, clip):
    used = register_asset(store, [clip], None)
    open_footage(store, used, settings)
    (store.pieces_dir / "old.mp4").write_bytes(b"piece")
    for entry in store.home.rglob("*"):
        os.utime(entry, (time.time() - 40 * DAY_S,) * 2)
    open_footage(store, load_asset(store, used.hash), settings)

    pruned = prune(store, 30 * DAY_S)
    assert (pruned["assets"], pruned["files"], pruned["pieces"]) == ([indexed.hash], 1, 1)
    assert [row["hash"] for row in list_assets(store)] == [used.hash]
    assert [folder.name for folder in store.files_dir.iterdir()] == [used.videos[0].hash]


def test_pruning_everything_spares_what_cannot_be_made_again(store, settings, clip):
    folders = [store.edits_dir, store.generated_dir, store.conversations_dir, store.uploads_dir, store.montages_dir]
    kept = [shutil.copy(clip, folder / "precious.mp4") for folder in folders]
    (store.pieces_dir / "link").symlink_to(store.montages_dir)
    asset = register_asset(store, [store.uploads_dir / "precious.mp4"], None)
    open_footage(store, asset, settings)

    assert prune(store, 0)["freedMB"] > 0
    assert all(path.exists() for path in kept)
    assert list_assets(store) == list(store.files_dir.iterdir()) == []
    assert colour_of(open_footage(store, load_asset(store, asset.hash), settings).thumbnail(0)) == "red"


def test_removing_an_asset_keeps_the_analysis_that_another_needs(store, indexed, rainbow, clip):
    both = register_asset(store, [rainbow, clip], None)
    remove_asset(store, indexed.hash)
    assert [row["hash"] for row in list_assets(store)] == [both.hash]
    assert list(store.files_dir.iterdir())
    remove_asset(store, both.hash)
    assert list(store.files_dir.iterdir()) == []
    assert rainbow.exists()
