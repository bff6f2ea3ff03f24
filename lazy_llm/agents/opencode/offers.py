"""What "Allow always" covers. It lasts until OpenCode exits, and is kept only in its memory.

OpenCode says so only after the click. An offer's id is what it should then say.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.session import Call
from lazy_llm.api import Offer, squeeze

BUTTON, LABEL = "Allow always", "Allow until OpenCode exits"
LISTED = "the following patterns until OpenCode is restarted"
FULL_ROWS = 15  # in a panel this tall, rows may be drawn over each other
# By the first word of the dialog's heading.
WHOLE = {
    "Edit": "Any change to any file",
    "Read": "Reading any file, .env files too",
    "Glob": "Any search for files",
    "Grep": "Any search in files",
    "List": "Listing any folder",
    "WebFetch": "Fetching any URL",
}
# How many words of a command its pattern keeps, where that is more than one.
TWO = re.compile(
    r"(bazel|brew|bun|cargo|cdk|cf|cmake|composer|consul|crictl|deno|docker|eksctl|firebase"
    r"|flyctl|git|go|gradle|helm|heroku|hugo|ip|kind|kubectl|kustomize|make|mc|minikube|mongosh"
    r"|mvn|mysql|ng|npm|nvm|nx|openssl|pip|pipenv|pnpm|podman|poetry|psql|pulumi|pyenv|python"
    r"|rake|rbenv|redis-cli|rustup|serverless|skaffold|sls|sst|swift|systemctl|terraform|tmux"
    r"|turbo|ufw|vault|vercel|volta|wp|yarn) "
)
THREE = re.compile(
    r"(aws|az|doctl|gcloud|gh|sfdx|bun (run|x)|cargo (add|run)|consul kv|deno task"
    r"|docker (builder|compose|container|image|network|volume)|(eksctl|kind) create"
    r"|git (config|remote|stash)|ip (addr|link|netns|route)|kubectl (kustomize|rollout)|mc admin"
    r"|npm (exec|init|run|view)|openssl (req|x509)|pnpm (dlx|exec|run)|podman (container|image)"
    r"|pulumi stack|terraform workspace|vault (auth|kv)|yarn (dlx|run)) "
)
INERT = re.compile(r"""'[^']*'|"[^"`$\\]*"|\d?>[>&]? *[\w./-]+""")  # quoted text, and redirections
PLAIN = re.compile(r"(?!(if|for|while|until|case|export|unset|declare|local|\d+)$)[\w./:+-]+")
MOVES = ("cd", "pushd", "popd")  # never asked about


def _prefixes(line: str) -> list[str]:
    """Empty unless the command is plain enough to be sure of them."""
    bare, found = INERT.sub("=", line), []
    for words in map(str.split, re.split(r"[;&|\n]", bare)):
        if words and words[0] not in MOVES:
            start = " ".join([*words, ""])
            found.append(words[: 3 if THREE.match(start) else 2 if TWO.match(start) else 1])
    if re.search(r"""[`(){}<>'"\\#]""", bare) or not all(
        PLAIN.fullmatch(w) for f in found for w in f
    ):
        return []
    return list(dict.fromkeys(" ".join([*words, "*"]) for words in found))


def _listed(what: str, patterns: Sequence[str]) -> tuple[str, str]:
    said = LISTED + "".join(f"\n- {one}" for one in patterns)
    return said, f"{what} " + ", ".join(f"`{one}`" for one in patterns)


def _readable(view: View) -> bool:
    return not view.cut and len(view.panel) < FULL_ROWS


def _covered(
    words: Sequence[str], view: View, body: Sequence[str], call: Call
) -> tuple[str, str] | None:
    if words[0] in WHOLE:
        return f"{words[0].lower()} until", WHOLE[words[0]]
    if words[0] == "Shell" and (prefixes := _prefixes(call.input["command"])):
        return _listed("Commands that match", prefixes)
    if words[0] == "Shell":
        return LISTED, (
            "Any run of each program in this command; for git, npm and the like, of its subcommand"
        )
    if words[0] == "Access" and _readable(view) and body[1:]:
        return _listed("Access to", "".join(body[1:]).removeprefix("- ").split("- "))
    if call.tool == "skill":
        return _listed("The skill", [str(call.input["name"])])
    if call.tool == "task":
        return "task until", "Starting any subagent"
    if words[0] == "Call" or call.tool == "websearch":
        return f"{call.tool} until", f"Any use of {call.tool}"
    return None


def find(words: Sequence[str], view: View, body: Sequence[str], call: Call) -> tuple[Offer, ...]:
    """From the words of a dialog's heading, and the rows under it."""
    covered = _covered(words, view, body, call)
    return (Offer(covered[0], LABEL, f"{covered[1]}, whatever your rules say"),) if covered else ()


def is_page(view: View) -> bool:
    text = squeeze("".join(view.panel))
    return view.kind is Kind.OVERLAY and text.startswith("△Alwaysallow") and "Confirm" in text


def agrees(page: View, offer: str) -> bool:
    """As far as the page can be read."""
    said = squeeze("".join(page.panel)).removeprefix("△AlwaysallowThiswillallow")
    whole = squeeze(offer) + ("Confirm" if "\n" in offer else "")
    return said.startswith(whole if _readable(page) else whole[:4])
