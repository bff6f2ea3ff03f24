"""What each command takes."""

from __future__ import annotations

import math
from argparse import ArgumentParser, ArgumentTypeError

from lazy_llm import __version__

NEAREST = "by default, the nearest agent, as the editor finds it"


def _amount(word: str) -> float:
    try:
        amount = float(word)
    except ValueError:
        amount = math.nan
    if not 0 <= amount < 1e9:
        raise ArgumentTypeError(f"{word!r} is not a number from 0 up")
    return amount


def _parser(name: str, description: str) -> ArgumentParser:
    parser = ArgumentParser(prog=name, description=description)
    parser.add_argument("--version", action="version", version=f"{name} {__version__}")
    return parser


def _source(parser: ArgumentParser) -> None:
    words = f"a tmux pane, an agent's name, or an id from `llm-state list`; {NEAREST}"
    parser.add_argument("-t", "--target", metavar="PANE", help=words)


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="write JSON")


def _delivery(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "-t", "--target", metavar="PANE", help=f"a tmux pane or an agent's name; {default}"
    )
    parser.add_argument(
        "-w", "--wait", action="store_true", help="wait for the response, and print it"
    )
    parser.add_argument(
        "--now", action="store_true", help="join a running turn, or else go first in line"
    )
    parser.add_argument(
        "--timeout",
        type=_amount,
        metavar="SECONDS",
        help="give up after this long, with status 124",
    )
    ready = "for a program without an adapter: a Python regular expression for its input prompt"
    parser.add_argument("--ready", action="append", metavar="PATTERN", help=ready)


def pull() -> ArgumentParser:
    parser = _parser(
        "llm-pull", "Print an agent's responses, exactly as :LlmPull inserts them. 1 is the newest."
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("-n", "--number", dest="selector", metavar="N", help="response N")
    which.add_argument(
        "-r", "--range", dest="selector", metavar="START:END", help="these responses"
    )
    _source(parser)
    _json(parser)
    parser.add_argument(
        "--code", action="store_true", help="only the fenced code blocks, without their fences"
    )
    return parser


def send() -> ArgumentParser:
    parser = _parser(
        "llm-send",
        "Send a prompt to an agent, once it is at its prompt. One that cannot go is kept.",
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "file", nargs="?", metavar="FILE", help="the prompt; by default or with -, standard input"
    )
    what.add_argument(
        "-c", "--command", nargs="?", const="", help="a slash command; by default, standard input"
    )
    parser.add_argument(
        "-m", "--message", metavar="TEXT", help="words that go before the prompt, such as a request"
    )
    _delivery(parser, NEAREST)
    return parser


def state() -> ArgumentParser:
    parser = _parser("llm-state", "Look at the agents and conversations of this project.")
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, words: str) -> ArgumentParser:
        return actions.add_parser(name, help=words, description=words)

    _json(action("list", "list running agents, past conversations and unsent prompts"))
    show = action("show", "list a conversation's turns, or print an unsent prompt")
    show.add_argument(
        "id", nargs="?", metavar="ID", help="the same as -t, or the id of an unsent prompt"
    )
    show.add_argument(
        "--steps", action="store_true", help="print every step: tool calls, edits and all"
    )
    follow = action("follow", "print the newest turn's steps, and each later one as it comes")
    follow.add_argument(
        "-t", "--target", metavar="PANE", help=f"a tmux pane or an agent's name; {NEAREST}"
    )
    search = action("search", "print the lines of prompts and responses that match")
    search.add_argument(
        "pattern",
        metavar="PATTERN",
        help="a Python regular expression; a capital makes case matter",
    )
    search.add_argument(
        "-a", "--all", action="store_true", help="in every conversation of this project"
    )
    export = action("export", "write a whole conversation as Markdown or JSON")
    export.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="JSON if it ends in .json; by default, standard output",
    )
    export.add_argument("-f", "--force", action="store_true", help="overwrite the file")
    diff = action("diff", "compare two responses")
    diff.add_argument(
        "sides", nargs="*", metavar="[AGENT:]N", help="two of them; by default, 2 and 1"
    )
    changes = action("changes", "print what a turn changed, as a patch")
    newest = "1, the default, is the newest turn that changed files"
    changes.add_argument("turn", nargs="?", metavar="N|START:END", help=newest)
    undo = action("undo", "take a turn's changes back, and keep what has changed since")
    undo.add_argument("turn", nargs="?", metavar="N", help="by default, the newest not yet undone")
    undo.add_argument("-y", "--yes", action="store_true", help="do not ask, even at a terminal")
    redo = action("redo", "reverse the last undo")
    redo.add_argument("-f", "--force", action="store_true", help="even after later turns")
    resend = action("resend", "send an unsent prompt, as llm-send would")
    _delivery(resend, "by default, the agent that it was meant for")
    resend.add_argument("-f", "--force", action="store_true", help="even if it may have arrived")
    for taker in (resend, action("drop", "print an unsent prompt, and remove it")):
        taker.add_argument("id", metavar="ID", help="from `llm-state list`, or its beginning")
    clean = action(
        "clean", "remove turns' changes and the state of gone panes, but no unsent prompt or draft"
    )
    clean.add_argument("--days", type=_amount, default=0, help="only what is this old")
    for reader in (show, search, export, diff):
        _source(reader)
    for writer in (show, follow, search, export, changes):
        _json(writer)
    return parser


def workspace() -> ArgumentParser:
    parser = _parser(
        "lazy-llm",
        "Open a tmux workspace with Neovim and an agent, or return to the one that is open.",
    )
    agent = "an agent's name, such as claude or demo, or one from your Neovim config"
    parser.add_argument("-t", "--agent", help=agent)
    parser.add_argument(
        "-d", "--directory", default=".", metavar="DIR", help="the project; by default, this folder"
    )
    parser.add_argument(
        "--detach", action="store_true", help="print its tmux session instead of going there"
    )
    return parser
