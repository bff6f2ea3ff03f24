"""Why a prompt is held or unsent, or why the user is warned: a kind for code, words for people."""

from __future__ import annotations

from enum import Enum


class Why(Enum):
    """Each has its usual words. Call it for a Reason, with other words where more is known."""

    # Holds
    STARTING = "it has not shown its prompt"
    WORKING = "it is working"
    UNSEEN = "its state is being read"
    DRAFT = "its input box holds a draft; submit or clear it"
    PERMISSION = "it asks for permission"
    QUESTION = "it asks a question"
    ANSWER = "it waits for your answer (:Llm answer)"
    TRUST = "it asks whether to trust this folder"
    DIALOG = "it shows a dialog"
    MODE = "its input box is in shell mode"
    SHELL = "a shell in it has the keyboard"
    SUBAGENT = "a subagent is in view and would get it; go back to the main conversation"
    VIEW = "it shows something other than the conversation"
    SUSPENDED = "it is suspended, or another program has its terminal"
    NO_TERMINAL = "it has no terminal"
    UNRECOGNISED = "its screen is not recognised"
    UNREADABLE = "its screen cannot be read"
    NO_STEERING = "it takes no input in mid-turn, so this goes first once the turn ends"
    # Why a prompt is unsent
    NOT_ADJUSTED = "the change that it was to follow failed"
    UNTAKEN = "the turn ended before it took the prompt"
    EXITED = "it exited"
    CLOSED = "it was closed"
    DETACHED = "lazy-llm stopped following it"
    NOT_STARTED = "it could not be started"
    STALE = "the agent was not ready in time"
    BEHIND = "the prompt before it was not sent"
    BLOCKED = "a hook blocked it"
    UNSUBMITTED = "it was pasted but never showed in the input box, so it was not submitted"
    STUCK = "it stayed in the input box"
    UNCONFIRMED = "it was typed, but its arrival could not be confirmed"
    # Warnings
    NO_RESPONSE = "the turn ended with no response; :Llm chat or :Llm peek may show why"
    TURN_FAILED = "its turn failed"
    NO_EFFECT = "a key had no effect"
    NOT_FORCED = "a send cannot be forced now"
    TURN_OVER = "its turn had just ended, so nothing was interrupted"
    OTHER = ""

    def __call__(self, words: str = "") -> Reason:
        return Reason(words or self.value, self)


class Reason(str):
    """It is a string too, as the machine's holds and reasons have always been."""

    kind: Why

    def __new__(cls, words: str = "", kind: Why = Why.OTHER) -> Reason:
        reason = super().__new__(cls, words)
        reason.kind = kind
        return reason


def kind_of(reason: str | None) -> str:
    return why(reason).name.lower()


def why(reason: str | None) -> Why:
    return reason.kind if isinstance(reason, Reason) else Why.OTHER
