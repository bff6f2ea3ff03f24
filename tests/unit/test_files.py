import os

import pytest

from lazy_llm.system import files, folders, storage


def test_files_that_have_gone_are_left_out(tmp_path):
    old, new, gone = (tmp_path / name for name in ("z", "a", "gone"))
    for stamp, path in enumerate((old, new), 1):
        path.touch()
        os.utime(path, (stamp, stamp))
    assert list(files.newest_first([old, gone, new]).items()) == [(new, 2), (old, 1)]
    assert (files.modified(old), files.modified(gone)) == (1, 0)


def test_a_folder_outside_any_repository_stands_alone(tmp_path):
    inner = tmp_path / "inner"
    assert folders.up_to_root(inner, ["marker"]) == [inner]
    (tmp_path / "marker").touch()
    assert folders.up_to_root(inner, ["marker"]) == [inner, tmp_path]


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "file"
    with storage.replacing(path) as file:
        file.write("old\r\n")
    with pytest.raises(TypeError), storage.replacing(path) as file:
        file.writelines(["half", None])
    with pytest.raises(FileExistsError), storage.replacing(path, overwrite=False) as file:
        file.write("new")
    assert path.read_bytes() == b"old\r\n"
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [path]
