"""A project's private git folder under the state folder: file contents, and turns' records."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lazy_llm.changes.git import Git, joined
from lazy_llm.changes.project import Project
from lazy_llm.changes.records import Record
from lazy_llm.system import storage

RAW_BYTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n"
SETTINGS = ("core.fsync=loose-object", "core.fsyncMethod=batch", "core.protectNTFS=false")

Entries = dict[str, tuple[str, str]]  # of an index: by path, git's mode and the blob


class Place(storage.StoredPaths):
    """Which project a store is for. Its version is that of the store's layout."""

    root: str


def home() -> Path:
    return storage.state_dir() / "changes"


class Store:
    """Whoever writes to it or runs git on it holds `locked`."""

    def __init__(self, project: Project) -> None:
        self.project, self.root = project, project.root
        self.folder = home() / "projects" / hashlib.sha256(bytes(self.root)).hexdigest()[:24]

    @contextmanager
    def locked(self) -> Iterator[None]:
        with storage.locked(f"changes-{self.folder.name}"):
            if storage.read(self.folder / "place.json", Place) is None:
                self._create()
            shutil.rmtree(self.folder / "tmp", ignore_errors=True)  # what a kill has left
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=storage.private_dir(self.folder / "tmp")) as folder:
            yield Path(folder)

    def git(
        self,
        *arguments: str | Path,
        index: Path | None = None,
        tree: Path | None = None,
        borrowing: bool = False,
    ) -> Git:
        """It has none of the user's settings, so no hook or filter runs.

        Only a command that writes no object may be `borrowing` the project's: git touches an
        object that it would write and finds there.
        """
        env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(self.folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_DIR": str(self.folder),
        }
        env |= {"GIT_INDEX_FILE": str(index)} if index else {}
        env |= {"GIT_WORK_TREE": str(tree)} if tree else {}
        if borrowing:
            quoted = (str(one).replace("\\", r"\\").replace('"', r"\"") for one in self._lenders())
            env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = ":".join(f'"{one}"' for one in quoted)
        settings = [word for setting in SETTINGS for word in ("-c", setting)]
        return Git([*settings, *arguments], tree or self.folder, env)

    def put(self, data: bytes) -> str:
        blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
        if not (self.folder / "objects" / blob[:2] / blob[2:]).exists():  # an undo asks for many
            self.git("hash-object", "-w", "--stdin").output(data)
        return blob

    def get(self, blob: str) -> bytes:
        return self.git("cat-file", "blob", blob).output()

    def add(self, index: Path, paths: Iterable[str], *options: str) -> None:
        """Bring these entries in step with the project's files."""
        arguments = ("update-index", "--add", "--remove", "--replace", *options, "-z", "--stdin")
        self.git(*arguments, index=index, tree=self.root).output(joined(paths))

    def entries(self, index: Path, *options: str) -> Entries:
        listing = self.git("--literal-pathspecs", "ls-files", "-sz", *options, index=index)
        rows = (row.partition("\t") for row in listing.fields())
        return {path: (facts[:6], facts.split()[1]) for facts, _, path in rows}

    def missing(self, blobs: Collection[str], borrowing: bool = False) -> set[str]:
        check = self.git("cat-file", "--batch-check=here", "--buffer", borrowing=borrowing)
        rows = io.StringIO(check.output(_lines(blobs)).decode())
        return {row.split()[0] for row in rows if row.endswith(" missing\n")}

    def adopt(self, blobs: Collection[str]) -> set[str]:
        """Copy in those that are borrowed, so that they outlive a `git gc`. It gives the lost."""
        borrowed = self.missing(blobs) if blobs else set()
        lost = self.missing(borrowed, borrowing=True) if borrowed else set()
        if borrowed - lost:
            packing = self.git("pack-objects", "-q", "--stdout", "--window=0", borrowing=True)
            self.git("unpack-objects", "-q").output(packing.output(_lines(borrowed - lost)))
        return lost

    def records(self) -> Iterator[Record]:
        """Newest first."""
        names = sorted((path.stem for path in self.folder.glob("turns/*.json")), reverse=True)
        return filter(None, map(self.record, names))

    def record(self, name: str) -> Record | None:
        return storage.read(self.record_path(name), Record)

    def record_path(self, name: str) -> Path:
        return self.folder / "turns" / f"{name}.json"

    def save(self, record: Record) -> None:
        storage.write(self.record_path(record.id), record)

    def _lenders(self) -> Sequence[Path]:
        return [folder for folder in self.project.objects() if folder.is_dir()]

    def _create(self) -> None:
        storage.private_dir(self.folder / "info")
        self.git("init", "--quiet", "--bare", "--template=", "--object-format=sha1").output()
        (self.folder / "info/attributes").write_text(RAW_BYTES)
        storage.write(self.folder / "place.json", Place(root=str(self.root)))


def _lines(blobs: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()
