"""`evolve`."""

from anyio.to_thread import run_sync

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.runs.run import Options
from learnctl_daemon.scout import evolve as passes
from learnctl_daemon.transcripts.watcher import sync_lessons
from learnctl_learning.scout import clusters
from learnctl_learning.scout.clusters import Candidate, Cluster, Instinct
from learnctl_protocol.messages.evolve import CandidateView, Evolution, Evolve, Evolved, Member
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.scout import instincts


async def evolve(app: App, request: Evolve) -> Evolved:
    await sync_lessons(app)
    if not request.scope.all:
        return Evolved([await _evolve(app, app.project(request.scope), request)])
    projects = [GLOBAL, *(each for each in app.projects.all() if _has_its_own(app, each))]
    return Evolved([await _evolve(app, project, request) for project in projects])


def _has_its_own(app: App, project: Project) -> bool:
    return any(each.project == project.id for each in instincts.evolvable(app.store, project.id))


async def _evolve(app: App, project: Project, request: Evolve) -> Evolution:
    taken = instincts.evolvable(app.store, project.id)
    left_out = instincts.total(app.store, project.id) - len(taken)
    reply = Evolution(project.id, project.name, len(taken), left_out)
    groups = await _by_meaning(app, project, taken, request, reply)
    if groups is None:
        reply.grouped_by, groups = "wording", await run_sync(clusters.by_wording, taken)
    candidates = clusters.candidates(groups, taken)
    if request.generate and reply.grouped_by == "meaning":
        new = [
            each
            for each in candidates
            if request.again or not passes.was_asked(app.store, project.id, each)
        ]
        if new:
            options = Options(True, request.force, request.dry_run)
            reply.runs.append(await app.scheduler.run(passes.generating(new), project, options))
    reply.candidates = [_view(app, project, each) for each in candidates]
    return reply


async def _by_meaning(
    app: App, project: Project, found: list[Instinct], request: Evolve, reply: Evolution
) -> list[Cluster] | None:
    """None if the model could not be asked. Its answer holds until the instincts change."""
    if len(found) < clusters.SKILL_SIZE:
        return []
    if instincts.grouping(app.store, project.id, found) is None:
        options = Options(True, request.force)
        reply.runs.append(await app.scheduler.run(passes.grouping(found), project, options))
    return instincts.grouping(app.store, project.id, found)


def _view(app: App, project: Project, candidate: Candidate) -> CandidateView:
    return CandidateView(
        kind=candidate.kind,
        topic=candidate.topic,
        confidence=round(candidate.confidence, 2),
        scope="global" if candidate.general else "project",
        scouted=passes.was_asked(app.store, project.id, candidate),
        instincts=[Member(each.lesson.id, each.lesson.line) for each in candidate.instincts],
    )


FEATURE = Feature(handlers={Evolve: evolve})
