"""What happened in a session, in learnctl's own terms.

A *turn* is one human message, or all that the agent did in reply. An agent's turn grows for as
long as the agent works, so what is stored, and what offsets point at, is its *steps*: each is
final once it is read, and belongs to one transcript record.
"""

from collections.abc import Iterable, Iterator
from typing import Final, Literal

from msgspec import Struct

HostName = Literal["claude-code", "codex"]
CLAUDE_CODE: Final = "claude-code"
CODEX: Final = "codex"

Kind = Literal[
    "prompt",  # typed by the person
    "queued",  # typed while the agent was working
    "feedback",  # typed when rejecting a tool call
    "answer",  # given to the agent's question
    "command",  # a typed `/skill arguments`
    "interrupt",  # Esc; it has no words
    "prose",  # said by the agent
    "tool",  # one tool call with its outcome
]
Outcome = Literal[
    "",  # not a tool call
    "ok",
    "error",
    "masked",  # exit code 0, but a pipe or `;` may have hidden the error that the output shows
    "rejected",  # by the person
    "denied",  # by a rule or a hook, or for want of a person
]

SPOKEN: frozenset[Kind] = frozenset({"prompt", "queued", "feedback", "answer", "command"})
EDITS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
"""The tools that change a file."""


class Call(Struct, omit_defaults=True):
    """What a tool was given, redacted, in more detail than a step keeps."""

    command: str = ""
    path: str = ""
    options: dict[str, str] = {}
    """Its other arguments. A value that is more than a short name is an ellipsis."""
    cwd: str = ""
    unguarded: bool = False
    placed: bool = False
    """The call was given its folder, which no earlier `cd` has changed."""


class Step(Struct, gc=False):
    """All text is redacted and clipped. Only the `text` of a spoken step is the person's."""

    uuid: str
    session: str
    at: float
    kind: Kind
    text: str
    """The words, or a tool call on one line: the command for Bash, else its main argument."""
    output: str = ""
    """Outside text: a call's error or fetched text, what was pasted, the question answered."""
    tool: str = ""
    outcome: Outcome = ""
    skill: str = ""
    """The skill that this step invokes or runs under, or that ran in the turn it replies to."""
    edited: bool = False
    """The prompt replaces one that the person abandoned."""
    unguarded: bool = False
    """The call ran with the sandbox switched off."""
    cwd: str = ""
    branch: str = ""
    part: int = 0
    """Tells apart the steps of one record."""
    id: int = 0
    """Its place in the store, rising in transcript order; 0 until it is stored."""
    call: Call | None = None
    agent: str = ""
    """The subagent that took this step. Such steps are followed for mistakes, and not stored."""
    host: HostName = CLAUDE_CODE
    """It is not stored with the step."""

    @property
    def spoken(self) -> bool:
        return self.kind in SPOKEN

    @property
    def refused(self) -> bool:
        """Whether it is a call that a person, a rule or a hook did not allow."""
        return self.outcome in ("rejected", "denied")

    @property
    def whereabouts(self) -> tuple[str, str, str]:
        """Consecutive steps for which this is equal are stored as one batch."""
        return self.session, self.cwd, self.agent

    @property
    def by_agent(self) -> bool:
        return self.kind in ("prose", "tool")


STORED_FIELDS = Step.__struct_fields__[: Step.__struct_fields__.index("id") + 1]


def turns(steps: Iterable[Step]) -> Iterator[list[Step]]:
    """Group steps into turns. An interruption ends the agent's turn and belongs to it."""
    turn: list[Step] = []
    for step in steps:
        if turn and (step.spoken or turn[0].spoken or step.session != turn[0].session):
            yield turn
            turn = []
        turn.append(step)
    if turn:
        yield turn


def by_session(steps: Iterable[Step]) -> list[Step]:
    """The steps without duplicates, grouped by session, the oldest session first."""
    unique = sorted({step.id: step for step in steps}.values(), key=lambda step: step.id)
    began = {step.session: step.at for step in reversed(unique)}
    return sorted(unique, key=lambda step: (began[step.session], step.session))
