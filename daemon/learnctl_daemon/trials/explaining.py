"""`why`, for a skill: what changed it, and what its trials showed."""

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.skills.serving import anchored
from learnctl_protocol.messages.outcomes import Change, Count, Explanation, Outcome, Quote, Why
from learnctl_state.history import operations
from learnctl_state.review import proposals
from learnctl_state.skills import additions, inventory
from learnctl_state.skills.provenance import Place
from learnctl_state.trials import results


async def explain(core: Core, request: Why) -> Explanation | None:
    """None unless a skill has just this name."""
    store, project = core.store, anchored(core, core.project(request.scope))
    skills = await run_sync(inventory.inventory, store, project)
    if not (skill := next((each for each in skills if each.name == request.id.strip()), None)):
        return None
    parts = [project.id, "global"]
    paths = [skill.place.main, Place(store.folder(project.id), skill.name).additions]
    made = operations.touching(store, paths)
    standing = {mark for each in made if not each.undone_by for mark in each.fingerprints}
    approved = [each for each in proposals.offered(store, parts) if each.fingerprint in standing]
    quotes = (quote for each in approved if each.skill == skill.name for quote in each.evidence)
    added = await run_sync(additions.of, store, skill, [project.id])
    return Explanation(
        id=skill.name,
        kind="skill",
        project=skill.scope,
        project_name=core.projects.get(skill.scope).name,
        text=skill.description or skill.name,
        why_not=skill.reason,
        confidence=None,
        reasoning=[f"Addition {n}: {each.added.title}" for n, each in enumerate(added, 1)],
        evidence=[Quote(q.quote, q.speaker, q.session, q.at, q.branch) for q in quotes],
        changes=[Change(o.id, o.at, o.actor, o.summary, o.undone_by, "") for o in made],
        deliveries=[],
        outcome=Outcome("nothing_to_count", Count(), Count(), ""),
        path=str(skill.main),
        trials=await run_sync(lambda: results.listed(store, parts, skill=skill.name)),
    )
