"""Properties of the state machine under any order of events."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from lazy_llm.delivery import events as e
from lazy_llm.delivery.events import State
from lazy_llm.delivery.machine import Machine

STALE = 30


class Queue(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.machine, self.now, self.count = Machine(STALE), 0.0, 0
        self.order = []  # what the user expects to go next
        self.gone, self.forced, self.flying = [], set(), None
        self.clear = False  # READY with an empty box has been seen since the last attempt
        self.opening = {}

    def step(self, event):
        for effect in self.machine.step(event, self.now):
            if isinstance(effect, e.Deliver):
                assert self.flying is None, "two at once"
                assert effect.prompt == self.order[0], "out of order, or twice"
                assert effect.force == (effect.prompt in self.forced)
                assert effect.force or self.clear, "not at the prompt"
                self.flying = effect.prompt
            elif isinstance(effect, e.Release | e.Shelve):
                for prompt in effect.prompts if isinstance(effect, e.Shelve) else [effect.prompt]:
                    if "not ready within" in getattr(effect, "reason", ""):
                        assert self.opening[prompt] >= STALE - 1e-3, "stale too soon"
                    self.order.remove(prompt)
                    self.gone.append(prompt)

    @rule(first=st.booleans(), force=st.sampled_from([False, False, False, True]))
    def queue(self, first, force):
        self.count += 1
        prompt = str(self.count)
        self.order.insert(
            int(self.flying is not None) if first or force else len(self.order), prompt
        )
        self.opening[prompt] = 0.0
        if force and self.machine.state is not State.CLOSED:
            self.forced.add(prompt)
        self.step(e.Queued(prompt, first, force))

    @precondition(lambda self: self.machine.state is not State.CLOSED)
    @rule(
        state=st.sampled_from([State.OPENING, State.READY, State.READY, State.BUSY, State.WAITING]),
        draft=st.booleans(),
    )
    def see(self, state, draft):
        self.clear = state is State.READY and not draft
        self.step(e.Seen(state, "a draft" if draft else None))

    @precondition(lambda self: self.flying)
    @rule(
        outcome=st.sampled_from(
            [e.Delivered(), e.Delivered(False), e.Deferred("no"), e.Failed("no")]
        )
    )
    def land(self, outcome):
        self.forced.discard(self.flying)
        self.flying, self.clear = None, False
        self.step(outcome)

    @rule()
    def exit(self):
        self.clear = False
        self.step(e.Exited("it exited"))

    @precondition(lambda self: self.order)
    @rule(data=st.data(), by=st.sampled_from([-2, -1, 0, 1, 2]))
    def rearrange(self, data, by):
        prompt = data.draw(st.sampled_from(self.order))
        if prompt != self.flying:
            place = max(int(self.flying is not None), self.order.index(prompt) + by)
            self.order.remove(prompt)
            self.order.insert(place, prompt) if by else self.gone.append(prompt)
        self.step(e.Moved(prompt, by) if by else e.Withdrawn(prompt))

    @rule(seconds=st.sampled_from([0.5, 10, 31]))
    def wait(self, seconds):
        self.now += seconds
        for prompt in self.order if self.machine.state is State.OPENING else []:
            self.opening[prompt] += seconds
        self.step(e.DeadlinePassed())

    @invariant()
    def nothing_is_lost_or_stuck(self):
        assert self.machine.queue == self.order
        assert sorted(map(int, self.order + self.gone)) == list(range(1, self.count + 1))
        assert not (self.clear and self.order and self.flying is None)
        assert self.machine.deadline is None or self.machine.deadline > self.now
        assert self.order or self.machine.deadline is None, "a timer with nothing to wait for"


TestQueue = Queue.TestCase
TestQueue.settings = settings(max_examples=200, stateful_step_count=40)


def test_only_time_spent_coming_up_makes_a_prompt_stale():
    machine = Machine(STALE)
    assert machine.step(e.Queued("a"), 0) == [e.Launch()]
    machine.step(e.Seen(State.WAITING, "trust"), 20)
    machine.step(e.Seen(State.OPENING, "starting"), 1000)
    assert not any(
        isinstance(effect, e.Shelve) for effect in machine.step(e.DeadlinePassed(), 1009)
    )
    assert machine.deadline == 1010
    assert machine.step(e.DeadlinePassed(), 1010) == [
        e.Shelve(("a",), "the agent was not ready within 30 s: starting")
    ]
