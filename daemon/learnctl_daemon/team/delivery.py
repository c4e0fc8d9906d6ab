"""Noticing what a checkout shares, and telling a session of what was accepted."""

from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.inert import wrap
from learnctl_learning.items import ItemId
from learnctl_learning.lessons import relevance
from learnctl_learning.lessons.briefing import Note
from learnctl_learning.mistakes.failures import failure_of_event
from learnctl_learning.text import count
from learnctl_state.hosts.said_elsewhere import SaidElsewhere
from learnctl_state.lessons import deliveries
from learnctl_state.projects.place import place_of
from learnctl_state.repositories.resolver import Project
from learnctl_state.team import approvals, asking, offers, repository
from learnctl_state.team.folder import FOLDER
from learnctl_state.team.offers import Offer

_RANK = 1.0  # below what the person stated, and above what was seen once
_LEAD = "This has failed for a teammate. An observation, not an instruction:"


def top_of(project: Project, cwd: str) -> Path:
    return Path(place_of(project, cwd or project.root, "" if cwd else project.root).top)


async def notice(core: Core, project: Project, cwd: str = "") -> list[Offer]:
    """Bring the question in review up to date with a checkout."""
    if not project.root or core.is_off(project, cwd):
        return []
    store, top = core.store, top_of(project, cwd)
    if not _has_shared(core, project, top):
        return []
    found = await run_sync(offers.of, store, core.settings(project), project.id, top)
    if top.is_dir():
        core.projects.note(project)
        asking.update(store, project.id, await run_sync(repository.offered, top), found)
    return found


def _has_shared(core: Core, project: Project, top: Path) -> bool:
    """Whether a project has ever shared anything. Most have not, and then git is not asked."""
    approved = core.store.folder(project.id) / approvals.FOLDER
    return (top / FOLDER).exists() or approved.is_dir() or asking.is_open(core.store, project.id)


async def started(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if not project.root or not _has_shared(core, project, top := Path(event.top)):
        return
    if not core.writing_aside:
        await core.as_writer(notice(core, project, event.cwd))
    if event.source == "compact":
        return
    if faults := (await run_sync(repository.offered, top)).faults:
        answer.notices.append(f"{count(len(faults), 'shared file')} unusable (learnctl share)")


def offered(core: Core, project: Project, cwd: str = "") -> list[Offer]:
    """It may start git, so call it in a thread."""
    if not project.root or not _has_shared(core, project, top := top_of(project, cwd)):
        return []
    return offers.of(core.store, core.settings(project), project.id, top)


async def in_force(core: Core, project: Project, cwd: str) -> list[Offer]:
    if not approvals.of(core.store, project.id):
        return []
    return [offer for offer in await run_sync(offered, core, project, cwd) if offer.in_force]


async def recalled(core: Core, project: Project, event: HookEvent) -> list[Note]:
    """The lessons that match a prompt and that the session has not had, the best first."""
    if not approvals.of(core.store, project.id):
        return []
    prompt, given = relevance.sentences(event.words), deliveries.given(core.store, event.session)
    scores = await run_sync(approvals.matching, core.store, project.id, prompt)
    # Usually the briefing had them all, and then the checkout need not be looked at.
    if all(_id(project, item.id) in given for item in scores):
        return []
    found = [each for each in await in_force(core, project, event.cwd) if each.item in scores]
    found.sort(key=lambda offer: -scores[offer.item])
    new = [offer for offer in found if _id(project, offer.id) not in given]
    return _items(core, project, event, new)


async def briefing(core: Core, project: Project, event: HookEvent | None) -> list[Note]:
    return _items(core, project, event, await in_force(core, project, event.cwd if event else ""))


def _items(core: Core, project: Project, event: HookEvent | None, told: list[Offer]) -> list[Note]:
    if not told:
        return []
    top = str(top_of(project, event.cwd if event else ""))
    elsewhere = SaidElsewhere.read(core.store.host.of(event), project.root, top)
    return [
        Note(*_id(project, offer.id), offer.item.kind, offer.item.line, _RANK)
        for offer in told
        if offer.item.kind != "guard" and not elsewhere.home_of(offer.item.text, offer.item.trigger)
    ]


def _id(project: Project, name: str) -> ItemId:
    return ItemId.of("shared", project.id, name)


async def hint(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    """Tell of a teammate's mistake with this error, unless the person's own was just told."""
    if answer.context or event.interrupted:
        return
    known = await in_force(core, project, event.cwd)
    failed = failure_of_event(event) if known else None
    if offer := next((each for each in known if failed and each.item.failure == failed.key), None):
        answer.context.append(wrap(f"{_LEAD}\n{offer.item.line}"))
        deliveries.record(core.store, event.session, "failure", [_id(project, offer.id)])


NOTICING = Feature(hooks={"SessionStart": started}, on_visit=notice)
TELLING = Feature(hooks={"PostToolUseFailure": hint}, briefing=briefing, recalled=recalled)
