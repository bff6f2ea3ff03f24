"""Adapters from outside the repository: that of doc/adapters.md, and one under test."""

import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The plugin that `make test-agents OWN=...` names.
OWN = Path(named).expanduser().resolve() if (named := os.environ.get("LAZY_LLM_TEST_OWN")) else None
LISTING = re.compile(r"^`([\w/.]+)`\n\n```\w+\n(.*?)^```", re.MULTILINE | re.DOTALL)


def write_documented(plugin):
    """The files that the page prints, and the program that they are for."""
    shutil.copytree(ROOT / "tests/fixtures/tiny", plugin)
    for name, text in LISTING.findall((ROOT / "doc/adapters.md").read_text(encoding="utf-8")):
        (plugin / name).parent.mkdir(parents=True, exist_ok=True)
        (plugin / name).write_text(text, encoding="utf-8")
        (plugin / name).chmod(0o755)
    return plugin


def adapter_folders(plugin):
    return [path.parent for path in plugin.glob("lazy_llm_agents/*/manifest.py")]


def install(folder, site):
    """As pip would, with an entry point."""
    package = f"lazy_llm_{folder.name}".replace("-", "_")
    shutil.copytree(folder, site / package, dirs_exist_ok=True)
    record = site / f"{package}-1.0.dist-info"
    record.mkdir(exist_ok=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    entry = f"{folder.name} = {package}.manifest:MANIFEST"
    (record / "entry_points.txt").write_text(f"[lazy_llm.agents]\n{entry}\n")
