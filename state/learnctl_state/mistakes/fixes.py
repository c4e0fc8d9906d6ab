"""A project's mistakes, as its stumbles, approvals and refusals make them.

An approval is a file in the library, `fixes/<id>.md`, that holds the words approved. So it is
proposed, applied and undone like any other change, and outlives the database.
"""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from learnctl_learning.inert import inert_line
from learnctl_learning.mistakes import former
from learnctl_learning.mistakes.mistake import Mistake, World, judged, mark_of
from learnctl_learning.text import clip
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_protocol.messages.signals import CauseView, FixView
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.mistakes import disk, intents, stumbles
from learnctl_state.mistakes.intents import RecallFix
from learnctl_state.projects.projects import Projects
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.review import proposals, submission
from learnctl_state.review.suggestion import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.store import Store

ACTOR = "signals"


def of(store: Store, settings: Settings, project: str, *, top: str = "") -> list[Mistake]:
    """All that hold in a project and were not ruled out: its own, and those of the machine.

    Paths are looked for in the checkout `top`, by default the main one.
    """
    top = top or Projects(store).get(project).root
    world = World(
        project=project,
        now=store.clock(),
        worked=cache(partial(stumbles.worked, store, project)),
        disk=cache(partial(disk.entry, top)),
        has_skill=partial(disk.has_skill, store.host, top),
        ruled_out=partial(store.ruled_out.has, "item"),
        approved=cache(partial(_approved, store, project)),
        strict=settings.autonomy == "strict",
    )
    return judged(stumbles.of(store, project), stumbles.of_machine(store, project), world)


def own(store: Store, settings: Settings, project: str) -> list[Mistake]:
    """Without those of the machine, which are `global`'s own."""
    return [mistake for mistake in of(store, settings, project) if mistake.project == project]


def view(mistake: Mistake, project: Project, causes: list[CauseView]) -> FixView:
    shown, remedy = mistake.shown, mistake.remedy
    return FixView(
        id=mistake.id,
        project=project.id,
        project_name=project.name,
        state=mistake.state,
        sessions=mistake.sessions,
        last_seen=mistake.last_seen,
        error=shown.error,
        failed=shown.failed,
        worked=remedy.worked if remedy else "",
        sandbox_off=remedy is not None and remedy.kind == "sandbox",
        risk=mistake.risk,
        text=mistake.sentence,
        wasted_calls=mistake.wasted,
        everywhere=mistake.project == GLOBAL.id,
        causes=causes,
    )


def approval_path(store: Store, mistake: Mistake) -> Path:
    return intents.folder(store, mistake.project) / f"{mistake.id}.md"


def evidence(mistake: Mistake) -> list[Evidence]:
    return [Evidence(s.summary, "agent", s.session, s.uuid, s.at) for s in mistake.stumbles[-3:]]


def propose(store: Store, settings: Settings, mistake: Mistake) -> None:
    """Put a waiting mistake in the review queue, unless it is there."""
    path, words = approval_path(store, mistake), inert_line(mistake.shown.summary)
    suggestion = Suggestion(
        intent=RecallFix(mistake.id, words),
        kind="lesson",
        actor=ACTOR,
        project=mistake.project,
        target=str(path),
        title=f"Recall a fix: {clip(words, 200)}",
        fingerprint=mistake.fingerprint,
        reason=f"If you approve, the agent is told: {mistake.line}. The error was:"
        f" {mistake.shown.error}",
        evidence=evidence(mistake),
        doubt=mistake.risk and f"It {mistake.risk}.",
    )
    changes = Changes(store)
    submission.submit(changes, settings, suggestion)
    operations.apply(changes, ACTOR, mistake.project, suggestion.title)


def withdraw_needless(store: Store, settings: Settings, project: str) -> None:
    """Take out of the queue the fixes that are over, or no longer need an approval."""
    if project == GLOBAL.id:
        return  # the machine's may be over, or allowed, in one project and not in the next
    queued = proposals.queued(store, [project])
    if asked := [each for each in queued if isinstance(each.latest.intent, RecallFix)]:
        needed = {
            mark
            for mistake in of(store, settings, project)
            if mistake.state == "waiting"
            for mark in mistake.marks
        }
        for proposal in asked:
            if needed.isdisjoint(proposal.fingerprints):
                proposals.move(store, proposal, "withdrawn")


def forget(store: Store, mistake: Mistake) -> None:
    """Delete its stumbles and its approval for good, and never deliver it again."""
    store.ruled_out.add("item", mistake.marks)
    stumbles.delete(store, mistake.stumbles)
    approval_path(store, mistake).unlink(missing_ok=True)


def refusals_moved(store: Store, source: str, target: str) -> list[str]:
    """What was ruled out in one project, as it is known in the one that takes over its stumbles."""
    return [
        mark_of(target, stumble)
        for stumble in stumbles.of(store, source)
        for mark in (mark_of(source, stumble), *former.marks(source, stumble))
        if store.ruled_out.has("item", mark)
    ]


def _approved(store: Store, project: str) -> set[str]:
    words = set()
    for owner in {project, GLOBAL.id}:
        for path in intents.folder(store, owner).glob("*.md"):
            with suppress(OSError):
                words.add(path.read_text("utf-8-sig", "replace").strip())
    return words
