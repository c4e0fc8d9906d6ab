"""`review`."""

from contextlib import suppress

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.review import upkeep
from learnctl_learning.text import clip
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done
from learnctl_protocol.messages.review import (
    Editable,
    HeldView,
    ProposalQuote,
    ProposalView,
    Queue,
    ReviewApprove,
    ReviewEdit,
    ReviewList,
    ReviewReject,
    ReviewRenew,
    ReviewRetarget,
    ReviewShow,
    ReviewText,
)
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import destinations, lessons
from learnctl_state.proposals import proposals
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.review import decisions, preview, queue
from learnctl_state.skills import inventory, library, suites
from learnctl_state.skills.inventory import Skill
from learnctl_state.trials import results


async def list_queue(core: Core, request: ReviewList) -> Queue:
    projects = core.scope_ids(request.scope)
    await upkeep.pick_up_here(core, request.scope)
    await upkeep.refresh(core, projects, looking=True)
    queued = sorted(proposals.queued(core.store, projects), key=lambda p: p.state == "stale")
    views = await run_sync(lambda: [_view(core, proposal) for proposal in queued])
    held: list[HeldView] = []
    if request.with_held:
        for project in projects or upkeep.known(core):
            settings = core.settings(core.projects.get(project))
            held += await run_sync(list, queue.outside(core.store, settings, project))
    return Queue(views, held)


async def show(core: Core, request: ReviewShow) -> ProposalView:
    proposal = await upkeep.find(core, request.scope, request.id)
    queue.check(core.store, proposal, looking=True)
    proposals.require_open(proposal)
    return await _in_full(core, proposal)


async def approve(core: Core, request: ReviewApprove) -> Done:
    store = core.store
    proposal = await upkeep.find(core, request.scope, request.id)
    if request.adopt:
        if not await _own_skill(core, proposal):
            raise Refusal(f"{request.id} is not about a skill of your own.", "Leave out --adopt.")
        proposal = proposals.get(store, proposal.id)  # as it is after the wait
    if request.to and (home := destinations.named(request.to)) != proposal.latest.intent.home():
        decisions.retarget(store, proposal, home)
    operation = decisions.approve(store, core.config.settings, proposal)
    verb = "Approved" if operation else "Noted, with no file to change"
    lines = [f"{verb}: {clip(proposal.title, 300)}", *_effects(core, proposal, operation)]
    if skill := await _own_skill(core, proposal):
        if request.adopt:
            changes = Changes(store)
            try:
                await run_sync(library.adopt, changes, skill, proposal.project)
                summary, first = f"Adopt {skill.name}", operation
                operation = operations.apply(changes, operations.USER, proposal.project, summary)
                lines += [f"Applied it to the original, {skill.name}.", *changes.report]
                lines.append(f"Operation {first} is the addition, and {operation} the adoption.")
            except Refusal as refusal:
                lines.append(f"The original is unchanged. {refusal.message} {refusal.hint}")
        else:
            flag = core.project_flag(proposal.project, request.scope.cwd)
            adopt = skill.place.command("adopt", *flag.split())
            lines.append(f"{adopt} applies it to your original too.")
    return Done("\n".join(lines), operation)


async def reject(core: Core, request: ReviewReject) -> Done:
    proposal = await upkeep.find(core, request.scope, request.id)
    operation = decisions.reject(core.store, proposal)
    way_back = "" if operation else f"\n`learnctl review renew {proposal.id}` brings it back."
    return Done(f"Rejected: {clip(proposal.title, 300)}{way_back}", operation)


async def retarget(core: Core, request: ReviewRetarget) -> ProposalView:
    proposal = await upkeep.find(core, request.scope, request.id)
    decisions.retarget(core.store, proposal, destinations.named(request.to))
    return await _in_full(core, proposal)


async def renew(core: Core, request: ReviewRenew) -> ProposalView:
    proposals.trim(core.store, core.config.settings.review)
    proposal = queue.numbered(core.store, request.id)
    if proposal and not proposal.is_open:
        proposal = decisions.reopen(core.store, proposal)
    else:
        proposal = await upkeep.find(core, request.scope, request.id)
        decisions.renew(core.store, proposal)
    proposals.require_open(proposal)
    return await _in_full(core, proposal)


async def text(core: Core, request: ReviewText) -> Editable:
    proposal = await upkeep.find(core, request.scope, request.id)
    return decisions.wording(core.store, proposal, request.file)


async def edit(core: Core, request: ReviewEdit) -> ProposalView:
    proposal = await upkeep.find(core, request.scope, request.id)
    decisions.edit(core.store, proposal, request.text, request.file)
    return await _in_full(core, proposal)


def _view(core: Core, proposal: Proposal) -> ProposalView:
    store, latest, each = core.store, proposal.latest, proposal.suggestions
    item = latest.item
    quotes = dict.fromkeys(quote for suggestion in each for quote in suggestion.evidence)
    view = ProposalView(
        id=proposal.id,
        at=proposal.at,
        project=proposal.project,
        project_name=core.projects.get(proposal.project).name,
        kind="draft" if item and item.kind == "draft" else latest.kind,
        actor=latest.actor,
        state=proposal.state,
        title=proposal.title,
        reason="\n".join(dict.fromkeys(s.reason for s in each if s.reason)),
        doubt=" ".join(dict.fromkeys(s.doubt for s in each if s.doubt)),
        problem=preview.problem(store, proposal),
        to=latest.intent.home(),
        item=item.name if item and not latest.skill else None,
        paths=snapshots.paths(store, "proposal", proposal.id),
        evidence=[ProposalQuote(q.quote, q.speaker, q.session, q.uuid, q.at) for q in quotes],
        retargetable=bool(decisions.toward(store, proposal, "memory")),
        editable=decisions.can_edit(store, proposal),
    )
    if latest.skill:
        view.cases = suites.described(store, proposals.files(store, proposal))
        view.trial = results.of_proposal(store, proposal)
    return view


async def _in_full(core: Core, proposal: Proposal) -> ProposalView:
    view = await run_sync(_view, core, proposal)
    view.diff = preview.diff(core.store, proposals.files(core.store, proposal))
    if skill := await _own_skill(core, proposal):
        view.adoptable = skill.name
    return view


async def _own_skill(core: Core, proposal: Proposal) -> Skill | None:
    """The skill that a proposal improves, if its original is the user's own."""
    if proposal.latest.kind == "skill" and proposal.latest.skill:
        project = core.projects.get(proposal.project)
        skills = await run_sync(inventory.inventory, core.store, project)
        with suppress(Refusal):
            skill = inventory.find(skills, proposal.latest.skill)
            return skill if skill.original and skill.owner == "user" else None
    return None


def _effects(core: Core, proposal: Proposal, operation: int | None) -> list[str]:
    """Lines that tell the person what their approval did."""
    item, home = proposal.latest.item, proposal.latest.intent.home()
    lines = preview.written(core.store, operation)
    if home and not lines:
        lines.append(f"Promoted to {home}.")
    stored = lessons.get(core.store, *item) if item else None
    if stored and stored.standing.why_not == "low confidence":
        hint = f"`learnctl promote {stored.lesson.id} --to memory` delivers it at once."
        lines.append(f"It is not delivered yet, for low confidence. {hint}")
    return lines


FEATURE = Feature(
    commands=[
        Command(ReviewList, list_queue, fresh=["lessons"]),
        Command(ReviewShow, show),
        Command(ReviewApprove, approve),
        Command(ReviewReject, reject),
        Command(ReviewRetarget, retarget),
        Command(ReviewText, text),
        Command(ReviewEdit, edit),
        Command(ReviewRenew, renew),
    ]
)
