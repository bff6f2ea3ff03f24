"""Unpacks the tmux of a Debian suite, as conda-forge lacks the newest.

It needs a Debian host, and installs nothing.
"""

from __future__ import annotations

import getpass
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def _output(*argv: str) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


def _mirror() -> str:
    """The one that this machine's own apt uses."""
    addresses = _output(
        "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"
    ).split()
    return next(address for address in addresses if address.endswith("/debian/"))


def _download(suite: str, work: Path) -> list[Path]:
    """tmux and all that it depends on.

    With an empty package list of its own, apt takes nothing to be installed.
    """
    (work / "lists" / "partial").mkdir(parents=True)
    (work / "archives" / "partial").mkdir(parents=True)
    (work / "status").touch()
    (work / "sources.list").write_text(
        f"deb [signed-by={KEYRING}] {_mirror()} {suite} main\n", encoding="utf-8"
    )
    settings = {
        "Dir::Etc::SourceList": work / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State": work,
        "Dir::State::status": work / "status",
        "Dir::Cache": work,
        "APT::Sandbox::User": getpass.getuser(),
        "Debug::NoLocking": "true",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run(
        [*apt, "install", "--download-only", "--no-install-recommends", "tmux"], check=True
    )
    return list((work / "archives").glob("*.deb"))


def unpack_tmux(suite: str, folder: Path) -> None:
    if not KEYRING.exists():
        sys.exit(f"the tmux of Debian {suite} can only be fetched on Debian")
    root = folder / "root"
    root.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as work:
        for package in _download(suite, Path(work)):
            subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    # Its C library is newer than the host's, so it runs through that library's own loader.
    loader = next(
        path
        for path in root.glob("usr/lib/*/ld-*")
        if re.fullmatch(r"ld-linux.*\.so\.\d", path.name)
    )
    argv = [loader, "--library-path", loader.parent, "--argv0", "tmux", root / "usr/bin/tmux"]
    program = folder / "bin" / "tmux"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, argv))} "$@"\n', encoding="utf-8")
    program.chmod(0o755)
    print(_output(str(program), "-V"), end="")
