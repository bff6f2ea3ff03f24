"""Listing a folder's files, and ranking them against what is typed after `@`."""

import os

import pytest

from lazy_llm.service import paths
from tests.harness.trees import git


def best(folder, typed, near=""):
    return paths.Index(folder, folder / near, paths.listed(folder)).best(typed)


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture(params=["repository", "folder"])
def project(request, tmp_path):
    project = tmp_path / "project"
    make(project, "src/shop/cart.py", "src/api.py", "web/api.py", "docs/chart.md", ".env")
    if request.param == "repository":
        git(project, "init", "-q")
    return project


def test_a_files_own_name_beats_any_number_of_files_in_a_folder_like_it(project):
    make(project, *(f"cartography/{number}" for number in range(200)))
    found = best(project, "cart")
    assert found[:2] == ["src/shop/cart.py", "cartography/"]
    assert len(found) == paths.BEST
    assert best(project, "shcrt") == ["src/shop/cart.py"]
    assert best(project, "nothing") == []


def test_of_equals_the_one_where_the_user_works_is_first(project):
    assert best(project, "api.py", near="web") == ["web/api.py", "src/api.py"]
    assert best(project, "api.py", near="src") == ["src/api.py", "web/api.py"]


def test_folders_are_gone_through_one_by_one_even_outside(project, monkeypatch):
    make(project.parent, "beside.txt")
    monkeypatch.setenv("HOME", str(project.parent))
    assert best(project, "") == ["docs/", "src/", "web/"]
    assert best(project, "src/") == ["src/api.py", "src/shop/", "src/shop/cart.py"]
    assert best(project, ".e")[0] == ".env"
    assert best(project / "src", "../../bes") == ["../../beside.txt"]
    assert best(project, "~/bes") == [str(project.parent / "beside.txt")]


def test_ignored_files_are_only_reached_by_their_path_and_deleted_ones_never(tmp_path):
    make(tmp_path, "build/cart.o", "cart.c", "carton.c")
    (tmp_path / ".gitignore").write_text("build\n")
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    (tmp_path / "carton.c").unlink()
    assert best(tmp_path, "cart") == ["cart.c"]
    assert best(tmp_path, "build/c") == ["build/cart.o"]


def test_odd_names_links_and_input_do_no_harm(project):
    make(project, "odd\nline", os.fsdecode(b"odd\xff"), "odd é.txt")
    (project / "loop").symlink_to(project)
    assert best(project, "odd") == ["odd é.txt"]
    assert best(project, "cart.py") == ["src/shop/cart.py"]
    for typed in ("a\0b", "\udcff", "x" * 1000, "^!$'", "x" * 999 + "/"):
        assert best(project, typed) == []
    assert best(project / "gone", "a") == []
