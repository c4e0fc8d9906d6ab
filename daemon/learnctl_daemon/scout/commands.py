"""`evolve`."""

from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.runs.run import Options
from learnctl_daemon.runs.runner import Runner
from learnctl_daemon.scout import evolve
from learnctl_learning.scout import clusters
from learnctl_learning.scout.clusters import Candidate, Cluster, Instinct
from learnctl_protocol.messages.evolve import CandidateView, Evolution, Evolve, Evolved, Member
from learnctl_state.lessons import lessons
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.scout import instincts


async def answer(runner: Runner, core: Core, request: Evolve) -> Evolved:
    if not request.scope.all:
        return Evolved([await _evolve(runner, core, core.project(request.scope), request)])
    projects = [GLOBAL, *(each for each in core.projects.all() if _has_its_own(core, each))]
    return Evolved([await _evolve(runner, core, project, request) for project in projects])


def _has_its_own(core: Core, project: Project) -> bool:
    return any(each.project == project.id for each in instincts.evolvable(core.store, project.id))


async def _evolve(runner: Runner, core: Core, project: Project, request: Evolve) -> Evolution:
    taken = instincts.evolvable(core.store, project.id)
    left_out = lessons.count_delivered_instincts(core.store, project.id) - len(taken)
    reply = Evolution(project.id, project.name, len(taken), left_out)
    groups = await _by_meaning(runner, core, project, taken, request, reply)
    if groups is None:
        reply.grouped_by, groups = "wording", await run_sync(clusters.by_wording, taken)
    candidates = clusters.candidates(groups, taken)
    if request.generate and reply.grouped_by == "meaning":
        new = [
            each
            for each in candidates
            if request.again or not evolve.was_asked(core.store, project.id, each)
        ]
        if new:
            options = Options(requested=True, force=request.force, dry_run=request.dry_run)
            work = partial(evolve.generate, new)
            reply.runs.append(await runner.run("evolve", project, options, work))
    reply.candidates = [_view(core, project, each) for each in candidates]
    return reply


async def _by_meaning(
    runner: Runner,
    core: Core,
    project: Project,
    found: list[Instinct],
    request: Evolve,
    reply: Evolution,
) -> list[Cluster] | None:
    """The model's grouping, which is kept until the instincts change. None without a model."""
    if len(found) < clusters.SKILL_SIZE:
        return []
    if instincts.grouping(core.store, project.id, found) is None:
        options = Options(requested=True, force=request.force)
        work = partial(evolve.group, found)
        reply.runs.append(await runner.run("cluster", project, options, work))
    return instincts.grouping(core.store, project.id, found)


def _view(core: Core, project: Project, candidate: Candidate) -> CandidateView:
    return CandidateView(
        kind=candidate.kind,
        topic=candidate.topic,
        confidence=round(candidate.confidence, 2),
        scope="global" if candidate.general else "project",
        scouted=evolve.was_asked(core.store, project.id, candidate),
        instincts=[Member(each.lesson.id, each.lesson.line) for each in candidate.instincts],
    )


def feature(runner: Runner) -> Feature:
    return Feature(commands=[Command(Evolve, partial(answer, runner), fresh=["lessons"])])
