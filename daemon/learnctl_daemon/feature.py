"""How a part of the product plugs into the daemon. `registry` lists them all."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from math import inf
from pathlib import Path
from typing import Any, Literal, get_args

from anyio.to_thread import run_sync

from learnctl_daemon import lookup
from learnctl_daemon.core import Core
from learnctl_daemon.item import Item, Kind
from learnctl_learning.hosts.events import EventName, HookAnswer, HookEvent
from learnctl_learning.items import ItemId, ItemKind
from learnctl_learning.lessons.briefing import Note
from learnctl_learning.steps.steps import Step
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_protocol.messages.remember import Remembered
from learnctl_protocol.messages.status import Problem
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.repositories.resolver import Project

Hook = Callable[[Core, Project, HookEvent, HookAnswer], Awaitable[None]]
Task = Callable[[Core], Awaitable[None]]


@dataclass(frozen=True)
class Command:
    request: type
    answer: Callable[[Core, Any], Awaitable[object]]
    _: KW_ONLY
    fresh: Collection[Literal["turns", "lessons", "folder"]] = ()
    """What is brought up to date first: the stored turns, the index of the lesson files, and what
    is known of the folder that the command was given in."""
    alone: bool = False
    """No run may overlap it."""
    waits: bool = True
    """It lets a long write end first, such as an import."""


def reading(answer: Callable[[Core, Any], object]) -> Callable[[Core, Any], Awaitable[object]]:
    """A command that only reads is a plain function. It runs in a thread, however long it takes."""
    return lambda core, request: run_sync(answer, core, request)


@dataclass(frozen=True, kw_only=True)
class Feature:
    commands: Sequence[Command] = ()
    check: Callable[[Core, HookEvent], Awaitable[HookAnswer]] | None = None
    """Hears every hook first, before its project is looked up. If it answers, no other does."""
    hooks: Mapping[EventName, Hook] = field(default_factory=dict)
    """Not called for a project that is excluded or disabled."""
    tasks: Sequence[Task] = ()
    """Run for as long as the daemon does, and are started again if they fail."""
    chores: Sequence[Task] = ()
    """Run soon after the start and then every hour."""
    on_steps: Callable[[Core, Project, Sequence[Step]], None] | None = None
    """New steps of one session, inside the transaction that stores them."""
    on_calls: Callable[[Core, Project, Sequence[Step], str], None] | None = None
    """The same for tool calls, a subagent's too, with the folder in which their session began."""
    on_history: Task | None = None
    """Several transcripts have just been caught up with."""
    on_change: Callable[[Core, Sequence[Path]], None] | None = None
    """Files that an operation changed, or that someone edited in the library."""
    on_switch: Task | None = None
    """The config or the consent has changed, and learnctl may be on where it was off."""
    briefing: Callable[[Core, Project, HookEvent | None], Awaitable[list[Note]]] | None = None
    """For this session or, given none, for one in the main checkout."""
    recalled: Callable[[Core, Project, HookEvent], Awaitable[list[Note]]] | None = None
    """What bears on a prompt, and the session has not had."""
    kind: Kind | None = None
    """The items that it keeps."""
    explains: Callable[[Core, Item, Explanation], Awaitable[None]] | None = None
    """Adds to what `why` says of another feature's item."""
    ends_copies: Callable[[Core, Scope, ItemId, Changes], list[str]] | None = None
    """Stages the end of its copies of an item, and returns their projects. It runs in a thread."""
    on_visit: Callable[[Core, Project, str], Awaitable[object]] | None = None
    """A command was given in this folder, whose files may hold something new."""
    notices: Callable[[Core, Project], Iterable[str]] | None = None
    """A few words each, for the one line that the person sees when a session starts."""
    problems: Callable[[Core], Iterable[Problem]] | None = None
    """What is broken, for `status` and for that line."""


class Features:
    """All the features as one, so that a part can call on those that it does not import."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.all: list[Feature] = []

    def commands(self) -> Iterator[Command]:
        return (command for feature in self.all for command in feature.commands)

    async def check(self, event: HookEvent) -> HookAnswer:
        for check in filter(None, (feature.check for feature in self.all)):
            if (answer := await check(self._core, event)) != HookAnswer():
                return answer
        return HookAnswer()

    def hooks(self, event: EventName) -> list[Hook]:
        return [feature.hooks[event] for feature in self.all if event in feature.hooks]

    def tasks(self) -> list[Task]:
        return [task for feature in self.all for task in feature.tasks]

    async def do_chores(self) -> None:
        for chore in (chore for feature in self.all for chore in feature.chores):
            with self._core.guard("chore.failed", chore=name_of(chore)):
                await self._core.as_writer(chore(self._core))

    def on_steps(self, project: Project, steps: Sequence[Step]) -> None:
        for listener in filter(None, (feature.on_steps for feature in self.all)):
            with self._core.guard("steps.failed", session=steps[0].session):
                listener(self._core, project, steps)

    def on_calls(self, project: Project, calls: Sequence[Step], start: str) -> None:
        for listener in filter(None, (feature.on_calls for feature in self.all)):
            with self._core.guard("steps.failed", session=calls[0].session):
                listener(self._core, project, calls, start)

    async def on_history(self) -> None:
        for listener in filter(None, (feature.on_history for feature in self.all)):
            with self._core.guard("history.failed"):
                await listener(self._core)

    def on_change(self, paths: Sequence[Path]) -> None:
        for listener in filter(None, (feature.on_change for feature in self.all)):
            with self._core.guard("change.failed"):
                listener(self._core, paths)

    async def on_switch(self) -> None:
        for listener in filter(None, (feature.on_switch for feature in self.all)):
            await listener(self._core)

    async def on_visit(self, scope: Scope) -> None:
        for listener in filter(None, (feature.on_visit for feature in self.all)):
            with self._core.guard("visit.failed"), suppress(Refusal):
                cwd = "" if scope.project else scope.cwd
                await listener(self._core, self._core.project(scope), cwd)

    async def briefing(self, project: Project, event: HookEvent | None) -> list[Note]:
        sources = filter(None, (feature.briefing for feature in self.all))
        answers = (source(self._core, project, event) for source in sources)
        return await self._notes(answers, event.deadline if event else inf)

    async def recalled(self, project: Project, event: HookEvent) -> list[Note]:
        sources = filter(None, (feature.recalled for feature in self.all))
        return await self._notes(
            (source(self._core, project, event) for source in sources), event.deadline
        )

    async def _notes(self, answers: Iterable[Awaitable[list[Note]]], deadline: float) -> list[Note]:
        notes: list[Note] = []
        for answer in answers:
            notes += await self._core.promptly(answer, deadline) or []
        return notes

    @property
    def kinds(self) -> list[Kind]:
        """In the order in which an id or some words are looked for."""
        found = [feature.kind for feature in self.all if feature.kind]
        return sorted(found, key=lambda kind: get_args(ItemKind).index(kind.name))

    def listed(self, name: ItemKind, scope: Scope) -> list[Item]:
        """All the items of one kind. Call it in a thread."""
        (kind,) = (kind for kind in self.kinds if kind.name == name)
        return list(kind.listed(self._core, scope))

    async def find(self, scope: Scope, wanted: str) -> Item:
        """The item that a person means. Raises `Refusal`."""
        return await run_sync(lookup.find, self.kinds, self._core, scope, wanted)

    async def explain(self, item: Item) -> Explanation:
        explanation = await run_sync(item.explain)
        for add_to in filter(None, (feature.explains for feature in self.all)):
            await add_to(self._core, item, explanation)
        return explanation

    async def move(self, scope: Scope, item: Item, changes: Changes, to: str | None) -> str:
        """Stage moving an item to another home, or to the archive. Returns that home."""
        if (home := item.move(changes, to)) == "archive":
            await self._end_copies(scope, item, changes)
        return home

    async def reword(self, scope: Scope, item: Item, text: str) -> Remembered:
        changes = Changes(self._core.store)
        done = item.reword(changes, text)
        sharing = await self._end_copies(scope, item, changes) if changes.files else []
        for project in sharing:
            command = f"learnctl share {done.id}{self._core.project_flag(project, scope.cwd)}"
            done.message += f"\nThe team has the old words: `{command}` updates them."
        summary = f"Reword {item.id.name}: {done.text}"
        done.operation = operations.apply(changes, operations.USER, item.id.project, summary)
        return done

    async def _end_copies(self, scope: Scope, item: Item, changes: Changes) -> list[str]:
        """Other features' copies end in the same operation as the item. Returns their projects."""
        projects = []
        for end in filter(None, (feature.ends_copies for feature in self.all)):
            projects += await run_sync(end, self._core, scope, item.id, changes)
        return projects

    def notices(self, project: Project) -> list[str]:
        notices: list[str] = []
        for source in filter(None, (feature.notices for feature in self.all)):
            with self._core.guard("notices.failed", source=name_of(source)):
                notices += source(self._core, project)
        return notices

    def problems(self) -> list[Problem]:
        problems: list[Problem] = []
        for source in filter(None, (feature.problems for feature in self.all)):
            with self._core.guard("problems.failed", source=name_of(source)):
                problems += source(self._core)
        return problems


def name_of(task: Callable[..., object]) -> str:
    """For the log. A `partial` goes by the name of its function."""
    return str(getattr(task, "func", task).__name__)
