"""`review`, and `promote --to`."""

from contextlib import suppress
from pathlib import Path

import anyio.to_thread
from msgspec.structs import replace

from learnctl_daemon import upkeep
from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.watcher import sync_lessons
from learnctl_learning.text import clip, fingerprint
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.review import (
    Editable,
    HeldView,
    Promoted,
    PromoteTo,
    ProposalQuote,
    ProposalView,
    Queue,
    ReviewApprove,
    ReviewEdit,
    ReviewList,
    ReviewReject,
    ReviewRetarget,
    ReviewShow,
    ReviewText,
)
from learnctl_state import (
    decisions,
    drafts,
    homes,
    lessons,
    operations,
    preview,
    promotion,
    proposals,
    queue,
    snapshots,
)
from learnctl_state.changes import Changes
from learnctl_state.proposals import Proposal, Suggestion
from learnctl_state.skills import inventory, library
from learnctl_state.skills.inventory import Skill


async def list_queue(app: App, request: ReviewList) -> Queue:
    projects = app.scope_ids(request.scope)
    await _pick_up_here(app, request.scope)
    await upkeep.refresh(app, projects, looking=True)
    views = []
    for proposal in sorted(proposals.queued(app.store, projects), key=lambda p: p.state == "stale"):
        views.append(_view(app, proposal))
        await app.give_way()
    held = (
        h for project in projects or upkeep.known(app) for h in queue.unqueued(app.store, project)
    )
    return Queue(views, [HeldView(each.id, each.kind, each.project) for each in held])


async def show(app: App, request: ReviewShow) -> ProposalView:
    proposal = _find(app, request.scope, request.id)
    queue.check(app.store, proposal, looking=True)
    if proposal.state not in proposals.NEXT:
        raise proposals.closed(proposal)
    return await _in_full(app, proposal)


async def approve(app: App, request: ReviewApprove) -> Done:
    store = app.store
    if request.adopt and not await _own_skill(app, _find(app, request.scope, request.id)):
        raise Refusal(f"{request.id} is not about a skill of your own.", "Leave out --adopt.")
    proposal = _find(app, request.scope, request.id)
    if request.to and (home := homes.named(request.to)) != proposal.latest.to:
        decisions.retarget(store, proposal, home)
    operation = decisions.approve(store, proposal)
    lines = [f"Approved: {clip(proposal.title, 300)}", *_effects(app, proposal, operation)]
    if skill := await _own_skill(app, proposal):
        if request.adopt:
            changes = Changes(store)
            try:
                library.adopt(changes, skill, proposal.project)
                summary = f"Adopt {skill.name}"
                operation = operations.apply(changes, operations.USER, proposal.project, summary)
                lines += [f"Applied it to the original, {skill.name}.", *changes.report]
            except Refusal as refusal:
                lines.append(f"The original is unchanged. {refusal.message} {refusal.hint}")
        else:
            lines.append(f"`learnctl skills adopt {skill.name}` applies it to your original too.")
    return Done("\n".join(lines), operation)


async def reject(app: App, request: ReviewReject) -> Done:
    proposal = _find(app, request.scope, request.id)
    return Done(f"Rejected: {clip(proposal.title, 300)}", decisions.reject(app.store, proposal))


async def retarget(app: App, request: ReviewRetarget) -> ProposalView:
    proposal = _find(app, request.scope, request.id)
    decisions.retarget(app.store, proposal, homes.named(request.to))
    return await _in_full(app, proposal)


async def text(app: App, request: ReviewText) -> Editable:
    proposal = _find(app, request.scope, request.id)
    return Editable(*decisions.wording(app.store, proposal, request.file))


async def edit(app: App, request: ReviewEdit) -> ProposalView:
    proposal = _find(app, request.scope, request.id)
    decisions.edit(app.store, proposal, request.text, request.file)
    return await _in_full(app, proposal)


async def promote(app: App, request: PromoteTo) -> Promoted:
    await _pick_up_here(app, request.scope)
    await sync_lessons(app)
    store, suggestion = app.store, _promotable(app, request.scope, request.id)
    home = homes.named(request.to or suggestion.to or "memory")
    changes = Changes(store)
    promotion.stage(changes, replace(suggestion, to=home))
    if request.dry_run:
        diff = preview.diff(store, changes.files)
        return Promoted(f"This would promote {suggestion.item} to {home}.", home, diff)
    waiting = proposals.last_about(store, suggestion.project, suggestion.item)
    if waiting and waiting.state in proposals.NEXT:
        changes.then(lambda: proposals.move(store, waiting, "withdrawn"))
    changes.fingerprints.append(suggestion.fingerprint)
    summary = f"Promote {suggestion.item} to {home}"
    operation = operations.apply(changes, operations.USER, suggestion.project, summary)
    said = f"Promoted {suggestion.item} to {home}." if operation else "It is there already."
    diff = preview.diff(store, changes.files)
    return Promoted("\n".join([said, *_written(app, operation)]), home, diff, operation)


def _promotable(app: App, scope: Scope, name: str) -> Suggestion:
    store, projects = app.store, app.scope_ids(scope) or upkeep.known(app)
    if name.isdecimal() and not any(lessons.get(store, project, name) for project in projects):
        proposal = _find(app, scope, name)
        if not proposal.latest.item:
            hint = f"Use `learnctl review approve {name}`."
            raise Refusal(f"Proposal {name} is about no draft or lesson.", hint)
        projects, name = [proposal.project], proposal.latest.item
    for project in projects:
        if draft := drafts.read(Changes(store), project, name):
            last = proposals.last_about(store, project, name)
            home = last.latest.to if last and last.state in proposals.NEXT else draft.home
            return replace(promotion.of_draft(store, project, name, draft), to=home)
    stored = lessons.find(store, projects, name)
    suggestion = promotion.of_lesson(store, stored.project, stored.lesson)
    if stored.lesson.status != "pending":  # undoing this must not rule out the lesson itself
        suggestion = replace(suggestion, fingerprint=fingerprint("promote", name))
    return replace(suggestion, to=promotion.suggested_home(stored.lesson, stored.project))


def _find(app: App, scope: Scope, name: str) -> Proposal:
    proposals.trim(app.store, app.config.settings.review)
    return queue.find(app.store, app.scope_ids(scope) or upkeep.known(app), name.strip())


async def _pick_up_here(app: App, scope: Scope) -> None:
    here = app.projects.resolve(scope.cwd)
    if app.store.folder(here.id).is_dir():  # a new database has yet to learn where it is
        app.projects.note(here)
    if scope.all or here.id == app.project(scope).id:
        await upkeep.pick_up(app, here, [Path(scope.cwd), upkeep.top_of(scope.cwd)])


def _view(app: App, proposal: Proposal) -> ProposalView:
    store, latest, each = app.store, proposal.latest, proposal.suggestions
    quotes = dict.fromkeys(quote for suggestion in each for quote in suggestion.evidence)
    return ProposalView(
        id=proposal.id,
        at=proposal.at,
        project=proposal.project,
        project_name=app.projects.get(proposal.project).name,
        kind="draft" if latest.draft else latest.kind,
        actor=latest.actor,
        state=proposal.state,
        title=proposal.title,
        reason="\n".join(dict.fromkeys(s.reason for s in each if s.reason)),
        doubt=" ".join(dict.fromkeys(s.doubt for s in each if s.doubt)),
        problem=preview.problem(store, proposal),
        to=latest.to,
        item=latest.draft or latest.lesson or None,
        paths=snapshots.paths(store, "proposal", proposal.id),
        evidence=[ProposalQuote(q.quote, q.speaker, q.session, q.uuid, q.at) for q in quotes],
        retargetable=decisions.can_retarget(store, proposal),
    )


async def _in_full(app: App, proposal: Proposal) -> ProposalView:
    view = _view(app, proposal)
    view.diff = preview.diff(app.store, proposals.files(app.store, proposal))
    if skill := await _own_skill(app, proposal):
        view.adoptable = skill.name
    return view


async def _own_skill(app: App, proposal: Proposal) -> Skill | None:
    """The skill that a proposal improves, if its original is the user's own."""
    if proposal.latest.kind == "skill" and proposal.latest.skill:
        project = app.projects.get(proposal.project)
        skills = await anyio.to_thread.run_sync(inventory.inventory, app.store, project)
        with suppress(Refusal):
            skill = inventory.find(skills, proposal.latest.skill)
            return skill if skill.original and skill.owner == "user" else None
    return None


def _effects(app: App, proposal: Proposal, operation: int | None) -> list[str]:
    stored = lessons.get(app.store, proposal.project, proposal.latest.item)
    held_back = stored.standing.why_not if stored and stored.lesson.status == "active" else ""
    hint = f"`learnctl promote {proposal.latest.item} --to memory` delivers it at once."
    unsure = [f"It is not delivered yet, for low confidence. {hint}"]
    return _written(app, operation) + (unsure if held_back == "low confidence" else [])


def _written(app: App, operation: int | None) -> list[str]:
    paths = snapshots.paths(app.store, "operation", operation) if operation else []
    shown = (p for p in map(Path, paths) if p.name == "ideas.md" or not app.store.project_of(p))
    return [f"Wrote {path}" for path in shown]


FEATURE = Feature(
    handlers={
        ReviewList: list_queue,
        ReviewShow: show,
        ReviewApprove: approve,
        ReviewReject: reject,
        ReviewRetarget: retarget,
        ReviewText: text,
        ReviewEdit: edit,
        PromoteTo: promote,
    }
)
