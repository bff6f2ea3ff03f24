"""What an agent is doing."""

from enum import Enum


class State(str, Enum):
    CLOSED = "CLOSED"
    OPENING = "OPENING"
    READY = "READY"
    BUSY = "BUSY"
    WAITING = "WAITING"


AT_WORK = (State.BUSY, State.WAITING)
