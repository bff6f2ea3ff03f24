import re

from lazy_llm.agents.gemini.agent import Gemini
from tests.conformance.profile import Profile

PROFILE = Profile(
    name="gemini",
    permission="Allow execution of",
    deny="\x1b",
    clear="/clear",
    compact="/compress",
    exit="/quit",
    resume=("--resume",),
    trust="Do you trust the files",
    accept_trust=(("\r", "● 1. Trust folder"),),
    skips={"test_ctrl_z_without_a_shell_does_not_strand_it": "Ctrl-Z is its undo"},
)


def record(world, folder, scrub):
    """Only its tag tells the context that Gemini CLI adds from a prompt, so the tag stays."""
    text = next(Gemini.archive(world.project, world.env)).source.read_text(encoding="utf-8")
    text = re.sub(r'(?<=<session_context>)(\\.|[^"\\])*', "(removed)", text)
    text = re.sub(r'(?<="description":")(\\.|[^"\\])*', "(removed)", text)
    (folder / "transcript.jsonl").write_text(scrub(text), encoding="utf-8")
