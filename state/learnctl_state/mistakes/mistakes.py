"""Listing and finding a project's mistakes. `decisions.py` has what a person can do with one."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.lessons.confidence import DAY, EXPIRY_DAYS
from learnctl_learning.mistakes.mistake import Mistake, World, all_judged, judged
from learnctl_learning.mistakes.risks import SANDBOX
from learnctl_learning.text import count, fold
from learnctl_protocol.messages.signals import CauseView, MistakeView
from learnctl_state.mistakes import decisions, disk, failures
from learnctl_state.projects.projects import Projects
from learnctl_state.repositories.resolver import GLOBAL, Project, branch_at
from learnctl_state.settings import Settings
from learnctl_state.store import Store

_KEYS_TRIED = 80
_TOLD_AT_MOST = 30  # more than a briefing has room for


def listed(store: Store, settings: Settings, project: str) -> list[Mistake]:
    """A project's own and the machine's, in any state, the costliest first.

    This reads every stored failure, so a hook calls `in_force` or `with_key` instead.
    """
    own, elsewhere = failures.of(store, project), failures.of_machine(store, project)
    return all_judged(own, elsewhere, _world(store, settings, project, ""))


def own(store: Store, settings: Settings, project: str) -> list[Mistake]:
    """A project's own established mistakes. Those of the machine belong to `global`."""
    found = listed(store, settings, project)
    return [each for each in found if each.project == project and each.is_established]


def in_force(store: Store, settings: Settings, project: str, *, top: str = "") -> list[Mistake]:
    """The commonest that an agent may be told of, each with only its latest failures."""
    world = _world(store, settings, project, top)
    keys = failures.commonest_keys(store, project, world.now - EXPIRY_DAYS * DAY, _KEYS_TRIED)
    found = (_latest(store, world, key) for key in keys)
    return list(islice((each for each in found if each and each.in_force), _TOLD_AT_MOST))


def with_key(
    store: Store, settings: Settings, project: str, key: str, *, top: str = ""
) -> Mistake | None:
    """The mistake that a failure with this key belongs to, with only its latest failures."""
    return _latest(store, _world(store, settings, project, top), key)


def with_id(store: Store, settings: Settings, project: str, name: str) -> Mistake | None:
    """Ids that a mistake had in an earlier release, or before a merge, find it too."""
    name = fold(name)
    found = listed(store, settings, project) if name.startswith("fix-") else []
    return next((each for each in found if name in each.ids), None)


def view(mistake: Mistake, project: Project, causes: Sequence[CauseView]) -> MistakeView:
    example = mistake.example
    return MistakeView(
        id=mistake.id,
        project=project.id,
        project_name=project.name,
        state=mistake.state,
        sessions=mistake.sessions,
        last_seen=mistake.last_seen,
        error=example.error,
        failed=example.call,
        worked=example.worked if example.was_put_right or mistake.cure else "",
        sandbox_off=any(cure.risk == SANDBOX for cure in example.cures),
        risk=mistake.question.doubt if mistake.question else "",
        text=mistake.text,
        wasted_calls=mistake.wasted,
        everywhere=mistake.project == GLOBAL.id,
        causes=list(causes),
    )


def evidence(mistake: Mistake) -> list[Evidence]:
    found = []
    for each in mistake.failures:
        quote = each.both_calls if mistake.cure in each.cures else each.summary
        found.append(Evidence(quote, "agent", each.session, each.uuid, each.at, each.branch))
    return found


def reasoning(mistake: Mistake) -> Iterator[str]:
    """For `why`: what it cost, where its words come from, and what holds it back."""
    yield (
        f"It cost {count(mistake.wasted, 'call')} in {count(mistake.sessions, 'session')}."
        f" The error: {mistake.example.error}"
    )
    if mistake.decision.text:
        yield "You wrote or approved these words."
    elif mistake.diagnosis and mistake.diagnosis.sentence:
        yield "A model read examples of it, and wrote the sentence."
    elif mistake.example.refused_by:
        yield "The call was refused, so nothing that the agent did next is told as a cure."
    else:
        yield "A cure is told only if at least two sessions, and most of them, found the same one."
    if mistake.question and mistake.question.doubt:
        yield f"It {mistake.question.doubt}, so it needs your approval."
    if mistake.question and mistake.line:
        yield f"Until then the agent is told: {mistake.line}"


def _latest(store: Store, world: World, key: str) -> Mistake | None:
    group = failures.latest(store, world.project, key)
    met_here = failures.has_any(store, world.project, key)
    return judged(group, world, met_here=met_here) if group else None


def _world(store: Store, settings: Settings, project: str, top: str) -> World:
    top = top or Projects(store).get(project).root
    return World(
        project=project,
        now=store.clock(),
        worked=cache(partial(failures.worked, store, project)),
        branch=branch_at(top) or "",
        disk=cache(partial(disk.entry, top)),
        has_skill=partial(disk.has_skill, store.host, top),
        ruled_out=partial(store.ruled_out.has, "item"),
        decision=partial(decisions.read, store, project),
        diagnosis=partial(failures.diagnosis, store, project),
        strict=settings.autonomy == "strict",
    )
