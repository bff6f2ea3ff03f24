"""What the suite must know of an agent. Each has a module in profiles/ with a PROFILE."""

import importlib
import pkgutil
import runpy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.conformance import profiles
from tests.harness.own import OWN
from tests.rig.script import BAD_COMMAND, EDITED, NEW, OLD

CHANGE = {"file_path": EDITED, "old_string": OLD, "new_string": NEW}
# The command takes a moment, as Aider can miss the output of a quick one.
FAILING = f"sleep 1; {BAD_COMMAND}"
BODY = "Ship it to $ARGUMENTS"
MARKDOWN = f"---\ndescription: Ship it\n---\n{BODY}\n"


class Day(NamedTuple):
    """Each request is a tool call, or for Aider the model's reply."""

    edit: list | str
    command: list | str
    menu: tuple[str, str] | None  # a command that opens one, and what that shows
    arguments: tuple[str, ...] = ()
    settings: tuple[str, str] | None = None  # a file of the project that makes it ask
    mention: str = ""  # in the edit's prompt, for an agent that edits only a file it has read


@dataclass(frozen=True)
class Commands:
    name: str  # one that takes arguments and starts a turn
    source: str
    files: dict[str, str]  # in the project, that define it
    proof: str  # what the model gets only if it runs as a command
    skill: tuple[str, str] | None  # its name, and the user's folder for skills
    menu: str | None  # one that opens a menu


class Shown(NamedTuple):
    command: str
    words: tuple[str, ...]  # near its top, and near its end


@dataclass(frozen=True)
class Settings:
    """One user's own set-up of an agent, under which test_settings.py runs the main job."""

    name: str
    files: dict[str, str] = field(default_factory=dict)  # by their paths from the home folder
    env: dict[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    in_normal_mode: Callable[[str], bool] | None = (
        None  # with Vim mode on: tells that from the screen's text
    )


@dataclass(frozen=True)
class Profile:
    name: str
    clear: str  # the command that starts a new conversation
    compact: str
    exit: str
    resume: tuple[str, ...]  # arguments that continue the last conversation
    permission: str = ""  # on screen at the dialog that [[run]] raises
    deny: str = ""  # keys that refuse it
    trust: str = ""  # on screen at the trust dialog
    accept_trust: tuple[
        tuple[str, str], ...
    ] = ()  # keys, each with what the screen shows before it is pressed
    erase: str = "\x15"  # keys that empty the input box
    enter_lags: bool = False  # whether Enter can act on the box of one frame ago
    tab: str = "\t"  # what the model receives for a tab
    # For each of its question tools, the arguments that offer it.
    question_tools: tuple[tuple[str, ...], ...] = ((),)
    multi_select: bool = True
    # In its pane; like accept_trust.
    settle_question: tuple[tuple[str, str], ...] = (("\x1b", "Which database"),)
    needs_setup: bool = False  # whether a hand-started copy needs `:Llm setup` for its dialogs
    settings: tuple[Settings, ...] = ()
    unattended: Settings | None = None  # under which it takes the turn [[steps]] without asking
    # For test_steering.py. A walk through its modes from the first, to end on the strictest.
    modes: tuple[str, ...] = ()
    model: str = ""  # part of the model's name, as `status()` gives it after a turn
    steers: bool = False  # whether a prompt can join a running turn
    resumes_in_place: bool = False  # whether a running copy can switch to a past conversation
    images: str = ""  # what the model gets of an attached PNG: "exact", or "recoded" as a JPEG
    attaches: bool = False  # whether the model gets the text of a file that a prompt refers to
    day: Day | None = None
    commands: Commands | None = None
    menu: Shown | None = None
    printout: Shown | None = None  # a command that only prints
    # Test name to the reason that it cannot apply.
    skips: dict[str, str] = field(default_factory=dict)

    def reason_to_skip(self, test):
        missing = (name for name in NEEDS.get(test, ()) if not getattr(self, name))
        reasons = (f"its profile leaves `{name}` empty" for name in missing)
        return self.skips.get(test) or next(reasons, None)


# The fields without which a test cannot run.
NEEDS = {
    "test_a_path_completed_from_a_subfolder_is_attached": ["attaches"],
    "test_an_image_reaches_the_model": ["images"],
    "test_a_send_waits_at_a_permission_dialog": ["permission"],
    "test_a_send_waits_at_the_trust_dialog": ["trust"],
    "test_questions_are_answered_in_the_dialog": ["question_tools"],
    "test_permissions_are_settled_in_the_dialog": ["permission"],
    "test_a_hand_started_agent_is_answered_in_the_dialog": ["permission"],
    "test_a_mode_is_set_and_a_prompt_waits_for_it": ["modes"],
    "test_another_conversation_keeps_a_strict_mode": ["modes"],
    "test_commands_go_through_the_queue": ["commands"],
    "test_a_turn_sent_or_typed_is_recorded_and_undone": ["unattended"],
    "test_steps_come_from_the_end_and_from_a_cursor": ["unattended"],
    "test_a_working_day_with_the_pane_hidden": ["day"],
}


def _profiles():
    if OWN:
        return [runpy.run_path(str(OWN / "conformance/profile.py"))["PROFILE"]]
    names = (module.name for module in pkgutil.iter_modules(profiles.__path__))
    return [importlib.import_module(f"{profiles.__name__}.{name}").PROFILE for name in names]


PROFILES = _profiles()
