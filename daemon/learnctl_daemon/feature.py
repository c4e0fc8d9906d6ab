"""How a part of the product plugs into the daemon. `registry` lists them all."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnctl_learning.hosts.claude_code.hooks import HookAnswer, HookEvent
from learnctl_learning.lessons.briefing import Item
from learnctl_learning.transcripts.steps import Step
from learnctl_protocol.messages.status import Problem
from learnctl_state.projects.resolver import Project

if TYPE_CHECKING:
    from learnctl_daemon.app import App
    from learnctl_daemon.runs.run import Pass

Handler = Callable[["App", Any], Awaitable[object]]
Hook = Callable[["App", Project, HookEvent, HookAnswer], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class Feature:
    handlers: Mapping[type, Handler] = field(default_factory=dict)
    """By the type of request that each answers."""
    hooks: Mapping[str, Hook] = field(default_factory=dict)
    """By Claude Code's event name. Not called for a project that is excluded or disabled."""
    passes: Sequence["Pass"] = ()
    tasks: Sequence[Callable[["App"], Awaitable[None]]] = ()
    """Run for as long as the daemon does, and are started again if they fail."""
    chores: Sequence[Callable[["App"], Awaitable[None]]] = ()
    """Run soon after the start and then every hour."""
    on_steps: Callable[["App", Project, Sequence[Step]], None] | None = None
    """New steps of one session, inside the transaction that stores them."""
    on_change: Callable[["App", Sequence[Path]], None] | None = None
    """Files that an operation changed, or that someone edited in the library."""
    briefing: Callable[["App", Project], Iterable[Item]] | None = None
    notices: Callable[["App", Project], Iterable[str]] | None = None
    """A few words each, for the one line that the person sees when a session starts."""
    problems: Callable[["App"], Iterable[Problem]] | None = None
    """What is broken, for `status` and for that line."""
