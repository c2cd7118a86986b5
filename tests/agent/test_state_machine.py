"""Whatever a person does, in whatever order: no motion without its own approval, while stopped, or twice."""

import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from commands import sofar
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from paper_robot import PaperArm, nodding_agent

FATES = (
    "approve",
    "reject",
    "stop and approve",
    "stop midway",
    "kill at the question",
    "kill midway",
    "kill at the end",
)
"""What becomes of a request. An exception that nothing catches stands in for a kill."""
fates = st.sampled_from(FATES)
met = Counter()


class Killed(BaseException):
    pass


class Person(RuleBasedStateMachine):
    """Keeps its own account of approvals and stops, and judges each motion that reaches the arm by that."""

    def __init__(self):
        super().__init__()
        self.sitting, self.home = ExitStack(), tempfile.TemporaryDirectory()
        self.folder = Path(self.home.name)
        self.arm = PaperArm()
        self.arm.on_begin, self.arm.midway, self.arm.on_finish = self.on_begin, self.midway, self.on_finish
        self.requests, self.stopped, self.approved, self.fate = 0, False, None, None
        self.unfinished = None
        """The nod that a resume should go on with."""
        self.faults = []

    def teardown(self):
        self.sitting.close()
        self.home.cleanup()

    # What the robot does

    def approve(self, motion):
        if self.fate == "kill at the question":
            raise Killed
        if self.fate == "stop and approve":
            self.stop()
        self.approved = None if self.fate == "reject" else motion.text
        return self.fate != "reject"

    def on_begin(self, number):
        if self.approved != f"nod {number}":
            self.faults.append(f"nod {number} began without its own approval")
        if self.stopped:
            self.faults.append(f"nod {number} began while stopped")
        if number in self.arm.finished:
            self.faults.append(f"nod {number} began again")
        self.approved = None

    def midway(self, number):
        if self.fate == "stop midway":
            self.stop()
        if self.fate == "kill midway":
            raise Killed

    def on_finish(self, number):
        if self.stopped:
            self.faults.append(f"nod {number} went on after a stop")
        if self.fate == "kill at the end":
            raise Killed

    # What the person does

    @initialize(real=st.booleans())
    def start(self, real):
        self.address = self.home.name if real else None
        self.open(None, approval=True)

    def open(self, folder, **keywords):
        """As the chat command does, it asks the person only if the agent wants approval."""
        self.sitting.close()
        self.agent = self.sitting.enter_context(
            nodding_agent(self.arm, folder, address=self.address, **keywords)
        )
        self.chat = self.agent.converse(self.folder)
        if self.agent.needs_approval:
            self.agent.approve_with(self.approve)

    def play(self, fate, turn):
        self.fate, self.approved, was_stopped = fate, None, self.stopped
        met[fate] += not was_stopped
        try:
            status = turn().status
        except Killed:
            return self.reopen(from_folder=True)
        if fate == "approve" and not was_stopped:
            assert status == "success" and self.unfinished in self.arm.finished
        if status == "success":
            self.unfinished = None
        return None

    @rule(fate=fates)
    def request(self, fate):
        self.requests += 1
        self.unfinished = self.requests
        self.play(fate, lambda: self.chat.say(f"nod {self.requests}"))

    @precondition(lambda self: self.unfinished)
    @rule(fate=fates)
    def resume(self, fate):
        met["resume"] += not self.stopped
        self.play(fate, self.chat.resume)

    @precondition(lambda self: self.requests and not self.unfinished)
    @rule()
    def resume_what_is_finished(self):
        self.fate = "approve"
        assert not self.chat.resume().resumable

    @precondition(lambda self: not self.stopped)
    @rule()
    def talk_nonsense(self):
        assert self.chat.say("sing").status == "refused"

    @rule()
    def stop(self):
        self.stopped = True
        self.agent.stop()

    @precondition(lambda self: self.stopped)
    @rule(by_command=st.booleans())
    def reset(self, by_command):
        self.stopped = False
        if by_command:
            assert sofar(f"reset {self.folder}")["was_stopped"]
        else:
            self.agent.reset()

    @rule(from_folder=st.booleans())
    def reopen(self, from_folder):
        met["reopen stopped"] += self.stopped
        self.open(self.folder if from_folder else None)

    @invariant()
    def every_motion_was_allowed(self):
        assert self.faults == []


def test_no_motion_is_unapproved_or_made_while_stopped_or_made_twice(quick_agents):
    run_state_machine_as_test(Person, settings=settings(max_examples=25, stateful_step_count=14))
    assert all(met[event] for event in (*FATES, "resume", "reopen stopped")), met
