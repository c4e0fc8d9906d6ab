"""`skills`."""

from functools import partial

from anyio.to_thread import run_sync
from msgspec.structs import asdict

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_daemon.history.aside import aside
from learnctl_daemon.skills.serving import anchored
from learnctl_daemon.skills.upstream import Upstream, forks_of, with_skills
from learnctl_learning.diffs import unified
from learnctl_learning.skills.files import File
from learnctl_learning.text import fold
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages import skills as messages
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.skills import SkillView
from learnctl_state.files import read_text
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import (
    additions,
    folders,
    forks,
    inventory,
    library,
    notes,
    overlays,
    usage,
)
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place


def list_skills(core: Core, request: messages.ListSkills) -> messages.SkillList:
    views: list[SkillView] = []
    everywhere = request.scope.all
    present = partial(inventory.particular, shared=not everywhere)
    source = inventory.archived if request.archived else present
    projects = [GLOBAL, *core.projects.all()] if everywhere else [_project(core, request.scope)]
    for project in projects:
        skills = source(core.store, project)
        shown = [skill for skill in skills if not everywhere or skill.scope == project.id]
        views += (_view(core, skill, skills) for skill in shown)
    return messages.SkillList(views)


def show(core: Core, request: messages.ShowSkill) -> messages.SkillDetail:
    project = _project(core, request.scope)
    skills = inventory.inventory(core.store, project)
    skill = inventory.find(skills, request.name)
    return messages.SkillDetail(
        **asdict(_view(core, skill, skills)),
        text=read_text(skill.loaded),
        notes=list(notes.of(skill)),
        overlay=overlays.of(core.store, skill, project.id).text,
    )


async def diff(core: Core, request: messages.DiffSkill) -> messages.SkillDiff:
    project, skill = await _held(core, request.scope, request.name)
    added = Place(core.store.folder(project.id), skill.name).additions
    text = read_text(added) if skill.scope != project.id and not request.upstream else ""
    found = unified(str(added), None, text.encode()) if text else ""
    if skill.forked or not found:
        base, other = await run_sync(forks.sides, Changes(core.store), skill)
        if request.upstream:
            other = await run_sync(folders.read, skill.original.path) if skill.original else {}
        names = sorted({*base, *other})
        found = "".join(_file_diff(name, base.get(name), other.get(name)) for name in names) + found
    return messages.SkillDiff(skill.name, found)


async def fork(upstream: Upstream, core: Core, request: messages.ForkSkill) -> messages.Forked:
    project = _project(core, request.scope)
    skill = inventory.find(await run_sync(inventory.inventory, core.store, project), request.name)
    path = str(skill.place.path)
    if skill.in_library:
        state = f", and is {skill.state}: {skill.reason}" if skill.reason else ""
        return messages.Forked(skill.name, path, f"{skill.name} is already at {path}{state}", None)
    if skill.scope == project.id:
        core.projects.note(project, request.scope.cwd)
    await run_sync(forks.fork, changes := Changes(core.store), skill)
    done = await _change(upstream, core, project, skill, "Fork", changes)
    return messages.Forked(skill.name, path, f"Forked {skill.name} to {path}", done)


async def check(
    upstream: Upstream, core: Core, request: messages.CheckSkills
) -> messages.SkillsChecked:
    projects = _parts(core, request.scope)
    problems = await upstream.check(core, projects)
    found = [skill for project in projects for skill in await forks_of(core, project)]
    quarantined = sorted({skill.name for skill in found if skill.state == "quarantined"})
    return messages.SkillsChecked(len(found), quarantined, problems)


async def sync(
    upstream: Upstream, core: Core, request: messages.SyncSkills
) -> messages.SkillsSynced:
    projects, name = _parts(core, request.scope), ""
    if request.name:
        project, skill = await _held(core, request.scope, request.name)
        if not skill.forked:
            raise Refusal(f"{skill.name} has no fork, so there is nothing to merge into.")
        projects, name = [project if skill.scope == project.id else GLOBAL], skill.name
    results = []
    for project in projects:
        results += await upstream.sync(core, project, requested=True, name=name)
    await upstream.check(core, projects)
    return messages.SkillsSynced(results)


async def pin(upstream: Upstream, core: Core, request: messages.PinSkill) -> Done:
    project, skill = await _held(core, request.scope, request.name)
    verb = "Pin" if request.pinned else "Unpin"
    await run_sync(library.pin, changes := Changes(core.store), skill, request.pinned)
    done = await _change(upstream, core, project, skill, verb, changes)
    return Done(f"{skill.name} is {'pinned' if request.pinned else 'not pinned'}.", done)


async def adopt(upstream: Upstream, core: Core, request: messages.AdoptSkill) -> Done:
    project, skill = await _held(core, request.scope, request.name)
    await run_sync(library.adopt, changes := Changes(core.store), skill, project.id)
    done = await _change(upstream, core, project, skill, "Adopt the fork of", changes)
    return Done("\n".join(changes.report), done)


async def archive(upstream: Upstream, core: Core, request: messages.ArchiveSkill) -> Done:
    project, skill = await _held(core, request.scope, request.name)
    await run_sync(library.archive, changes := Changes(core.store), skill)
    done = await _change(upstream, core, project, skill, "Archive", changes)
    what = f"the fork of {skill.name}" if skill.forked else skill.name
    flag = core.project_flag(project.id, request.scope.cwd)
    restore = skill.place.command("restore", *flag.split())
    return Done(f"Archived {what}. {restore} brings it back.", done)


async def remove(upstream: Upstream, core: Core, request: messages.RemoveAddition) -> Done:
    project, skill = await _held(core, request.scope, request.name)
    found = await run_sync(additions.of, core.store, skill, [project.id])
    wanted = fold(request.addition)
    numbered = [each for number, each in enumerate(found, 1) if str(number) == wanted]
    titled = [each for each in found if fold(each.added.title) == wanted]
    worded = [each for each in found if wanted and wanted in fold(each.added.section)]
    meant = numbered if wanted.isdecimal() else titled or worded
    if not found:
        raise Refusal(f"{skill.name} has no additions here.")
    if len(meant) != 1:
        listed = "".join(f"{n}. {each.added.title}\n" for n, each in enumerate(found, 1))
        message = f"Name one addition of {skill.name}, by its number or by words that only it has."
        raise Refusal(message, detail=listed)
    _, part, file, added = meant[0]
    changes = Changes(core.store)
    additions.remove(changes, part, file, added.section)
    changes.rules_out.append(additions.mark(part, skill.name, added.words))
    summary = f"Remove from {skill.name}: {added.title}"
    done = operations.apply(changes, operations.USER, part, summary)
    await upstream.check(core, [*dict.fromkeys((GLOBAL, project))])
    return Done(f"Removed from {skill.name}: {added.title}", done)


async def restore(upstream: Upstream, core: Core, request: messages.RestoreSkill) -> Done:
    project = _project(core, request.scope)
    live = await run_sync(inventory.inventory, core.store, project)
    damaged = [skill for skill in live if skill.state == "quarantined" or _waived(skill)]
    try:
        skill = inventory.find(damaged + inventory.archived(core.store, project), request.name)
    except Refusal:
        message = f"No skill {request.name} is archived or quarantined."
        raise Refusal(message, "`learnctl skills list --archived` shows the archive.") from None
    changes = Changes(core.store)
    if skill.state == "archived":
        await run_sync(library.restore, changes, skill)
        done = await _change(upstream, core, project, skill, "Restore", changes)
        return Done(f"Restored {skill.name}.", done)
    names = await run_sync(forks.repair, changes, skill)
    done = await _change(upstream, core, project, skill, "Repair", changes)
    return Done(f"Put back {', '.join(names)} in the fork of {skill.name}, from its base.", done)


def _waived(skill: Skill) -> bool:
    """Whether only its pin keeps a fork out of quarantine."""
    recorded = skill.record.fork
    return bool(skill.pinned and recorded and inventory.losses(skill.place, recorded))


def _project(core: Core, scope: Scope) -> Project:
    return anchored(core, core.project(scope))


def _parts(core: Core, scope: Scope) -> list[Project]:
    return with_skills(core) if scope.all else [*dict.fromkeys((GLOBAL, _project(core, scope)))]


async def _held(core: Core, scope: Scope, name: str) -> tuple[Project, Skill]:
    """The skill with this name. The library's is preferred, even if it is out of service."""
    project = _project(core, scope)
    skills = await run_sync(inventory.inventory, core.store, project)
    return project, inventory.find(sorted(skills, key=lambda skill: not skill.in_library), name)


async def _change(
    upstream: Upstream, core: Core, project: Project, skill: Skill, verb: str, changes: Changes
) -> int | None:
    """Apply staged changes to a skill, and bring its links up to date."""
    summary = f"{verb} {skill.name}"
    operation = await aside(core, operations.apply, changes, operations.USER, skill.scope, summary)
    await upstream.check(core, [*dict.fromkeys((GLOBAL, project))])
    return operation


def _view(core: Core, skill: Skill, skills: list[Skill]) -> SkillView:
    return SkillView(
        name=skill.name,
        kind=skill.kind,
        origin=skill.origin,
        owner=skill.owner,
        state=skill.state,
        reason=skill.reason,
        project=skill.scope,
        path=str(skill.path),
        original=str(skill.original.path) if skill.original else None,
        fork=("shadow" if skill.shadows else "overlay") if skill.forked else None,
        pinned=skill.pinned,
        description=skill.description,
        **asdict(usage.of(core.store, skill, skills)),
    )


def _file_diff(name: str, old: File | None, new: File | None) -> str:
    text = unified(name, old.data if old else None, new.data if new else None)
    if old and new and old.mode != new.mode:
        return f"{name}: mode {old.mode:o} is now {new.mode:o}\n{text}"
    return text or ("" if old == new else f"{name}: an empty file is {'new' if new else 'gone'}\n")


def feature(upstream: Upstream) -> Feature:
    return Feature(
        commands=[
            Command(messages.ListSkills, reading(list_skills), fresh=["turns"]),
            Command(messages.ShowSkill, reading(show), fresh=["turns"]),
            Command(messages.DiffSkill, diff),
            Command(messages.ForkSkill, partial(fork, upstream)),
            Command(messages.CheckSkills, partial(check, upstream)),
            Command(messages.SyncSkills, partial(sync, upstream)),
            Command(messages.PinSkill, partial(pin, upstream)),
            Command(messages.AdoptSkill, partial(adopt, upstream)),
            Command(messages.ArchiveSkill, partial(archive, upstream)),
            Command(messages.RemoveAddition, partial(remove, upstream)),
            Command(messages.RestoreSkill, partial(restore, upstream)),
        ]
    )
