"""A project on disk whose turns are recorded with no agent and no editor."""

import json
import os
import stat
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import quote

from lazy_llm.changes import store
from lazy_llm.changes.baseline import Account
from lazy_llm.changes.project import Project
from lazy_llm.changes.recording import Recording
from lazy_llm.service.review import Review


def git(folder, *arguments, given=None):
    who = ["-c", "user.name=t", "-c", "user.email=t@localhost", "-c", "gc.auto=0"]
    env = {"PATH": os.defpath, "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    argv = ["git", *who, *map(str, arguments)]
    return subprocess.run(
        argv, cwd=folder, env=env, input=given, capture_output=True, check=True
    ).stdout


def commit(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "work", "--allow-empty")


def picture(folder):
    """Each file's mode and bytes, and each symlink's target."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = set(folders) - {".git"}
        for path in (folder / parent / name for name in [*files, *folders]):
            with suppress(FileNotFoundError):  # an undo may be under way
                name, mode = str(path.relative_to(folder)), path.lstat().st_mode
                if stat.S_ISLNK(mode):
                    found[name] = os.readlink(path)
                elif stat.S_ISREG(mode):
                    found[name] = oct(mode), path.read_bytes()
    return found


def numbered(count=20, **changed):
    """Lines "1" to "20"; `n3="x"` changes the third."""
    return "".join(f"{changed.get(f'n{at}', at)}\n" for at in range(1, count + 1))


class Tree:
    def __init__(self, root):
        root.mkdir()
        self.root, self.notices = root.resolve(), []
        self.store = store.Store(Project(self.root))
        self.record = None

    def write(self, path, data, mode=None):
        whole = self.root / path
        whole.parent.mkdir(parents=True, exist_ok=True)
        whole.write_bytes(data if isinstance(data, bytes) else data.encode())
        if mode:
            whole.chmod(mode)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def save(self, path, data):
        """As the editor does in a turn."""
        whole, folder = self.root / path, store.home() / "saves"
        folder.mkdir(exist_ok=True)
        entry = folder / f"{time.time_ns()}.json"
        if existed := whole.exists():
            entry.with_suffix(".old").write_bytes(whole.read_bytes())
        facts = {"path": quote(bytes(whole)), "time": time.time(), "existed": existed}
        entry.write_text(json.dumps({"version": 1, **facts}))
        self.write(path, data)
        entry.with_suffix(".new").write_bytes(whole.read_bytes())

    def begin(self, agent="agent", started=None):
        started = started or time.time()
        recording = Recording(self.store, agent, agent, started)
        recording.start(started)
        return recording

    @contextmanager
    def turn(self, agent="agent", **account):
        recording = self.begin(agent)
        yield
        self.record = recording.finish(Account(**account))

    def listing(self, selector=None):
        with Review.of(self.root) as review:
            return review.listing(selector)

    def changed(self, selector=None):
        return {one["path"]: one["status"] for one in self.listing(selector)["files"]}

    def patch(self, selector=None):
        with Review.of(self.root) as review:
            return review.patch(selector, binary=True)

    def undo(self, number=None, unsaved=(), paths=None):
        """The files that it leaves alone."""
        with Review.of(self.root) as review:
            turns = review.plan(number, unsaved, ())["turns"]
            result = review.undo(turns, unsaved, (), self.notices.append, paths)
        return [one["path"] for one in result["left"]]

    def redo(self, unsaved=()):
        with Review.of(self.root) as review:
            return [one["path"] for one in review.redo(unsaved, (), self.notices.append)["left"]]


def has_snapshot(world):
    turns = {link.name.split(".")[0] for link in world.state.glob("changes/open/*")}
    baselines = world.state.glob("changes/projects/*/baselines/*.json")
    return any(f'"{max(turns, default="none")}"' in path.read_text() for path in baselines)
