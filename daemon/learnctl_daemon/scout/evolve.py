"""`evolve`. It takes two runs: grouping instincts, and putting the groups to the scout."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.runs.run import Options, Run
from learnctl_daemon.runs.runner import Runner
from learnctl_daemon.scout import growth
from learnctl_learning.scout import clusters, evolution
from learnctl_learning.scout.clusters import Candidate, Instinct
from learnctl_learning.text import count
from learnctl_protocol.messages.evolve import CandidateView, Evolution, Evolve, Evolved, Member
from learnctl_state.lessons import evidence, lessons
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.scout import asked, history, instincts
from learnctl_state.store import Store

CANDIDATES_PER_CALL = 5
CANDIDATES_PER_RUN = 20  # so that one command cannot fill the review queue


async def answer(runner: Runner, core: Core, request: Evolve) -> Evolved:
    if not request.scope.all:
        return Evolved([await _evolve(runner, core, core.project(request.scope), request)])
    projects = [GLOBAL, *(each for each in core.projects.all() if _has_its_own(core, each))]
    return Evolved([await _evolve(runner, core, project, request) for project in projects])


def _has_its_own(core: Core, project: Project) -> bool:
    return any(each.project == project.id for each in instincts.evolvable(core.store, project.id))


async def _evolve(runner: Runner, core: Core, project: Project, request: Evolve) -> Evolution:
    store, options = core.store, Options(requested=True, force=request.force)
    taken = instincts.evolvable(store, project.id)
    left_out = lessons.count_delivered_instincts(store, project.id) - len(taken)
    reply = Evolution(project.id, project.name, len(taken), left_out)
    if instincts.grouping(store, project.id, taken) is None:
        reply.runs.append(await runner.run("cluster", project, options, partial(_group, taken)))
    if (groups := instincts.grouping(store, project.id, taken)) is None:
        reply.grouped_by, groups = "wording", await run_sync(clusters.by_wording, taken)
    candidates = clusters.candidates(groups, taken)
    new = [each for each in candidates if request.again or not _was_asked(store, project.id, each)]
    if new and request.generate and reply.grouped_by == "meaning":
        options = replace(options, dry_run=request.dry_run)
        reply.runs.append(await runner.run("evolve", project, options, partial(_generate, new)))
    reply.candidates = [_view(core, project, each) for each in candidates]
    return reply


async def _group(found: list[Instinct], run: Run) -> None:
    reply = await run.ask(clusters.SYSTEM, clusters.prompt(found), clusters.ClustersReply)
    instincts.keep(run.store, run.project.id, found, clusters.check(reply, found))


async def _generate(candidates: Sequence[Candidate], run: Run) -> None:
    await run.model.backend()
    taken = candidates[:CANDIDATES_PER_RUN]
    for start in range(0, len(taken), CANDIDATES_PER_CALL):
        await _ask(run, taken[start : start + CANDIDATES_PER_CALL])
    run.result.more = len(taken) < len(candidates)


def _was_asked(store: Store, project: str, candidate: Candidate) -> bool:
    return bool(asked.size(store, _home(project, candidate), candidate.fingerprint))


async def _ask(run: Run, batch: Sequence[Candidate]) -> None:
    store, shelf = run.store, await growth.shelf_of(run)
    quotes = {
        each.lesson.id: evidence.of(store, each.project, each.lesson)
        for candidate in batch
        for each in candidate.instincts
    }
    requests = await run_sync(history.requests_behind, store, run.project.id, quotes)
    prompt = evolution.prompt(shelf.catalogue, batch, requests)
    reply = await run.ask(evolution.SYSTEM, prompt, evolution.EvolutionReply)
    openers = await run_sync(history.openers, store, run.project.id, [*requests.values()])
    answers = evolution.check(reply, batch, shelf.catalogue, quotes, requests, openers)
    changes = await growth.grow(run, shelf, [idea for idea in answers.values() if idea], ())
    for place, candidate in enumerate(batch):
        what = f"the {candidate.kind} for {candidate.topic}"
        if place not in answers:
            changes.report.append(f"The scout saw no need of {what}.")
        elif answers[place] is None:
            changes.report.append(f"Dropped {what}: it failed the checks, and can be tried again.")
            continue
        size = {candidate.fingerprint: len(candidate.instincts)}
        changes.on_commit(asked.keep, _home(run.project.id, candidate), size)
    await run.commit(changes, f"Evolved {count(len(quotes), 'instinct')}")


def _home(project: str, candidate: Candidate) -> str:
    return GLOBAL.id if candidate.general else project


def _view(core: Core, project: Project, candidate: Candidate) -> CandidateView:
    return CandidateView(
        kind=candidate.kind,
        topic=candidate.topic,
        confidence=round(candidate.confidence, 2),
        scope="global" if candidate.general else "project",
        scouted=_was_asked(core.store, project.id, candidate),
        instincts=[Member(each.lesson.id, each.lesson.line) for each in candidate.instincts],
    )


def feature(runner: Runner) -> Feature:
    return Feature(commands=[Command(Evolve, partial(answer, runner), fresh=["lessons"])])
