"""The two runs behind `evolve`: grouping instincts, and putting the groups to the scout."""

from collections.abc import Sequence

from anyio.to_thread import run_sync

from learnctl_daemon.runs.run import Run
from learnctl_daemon.scout import growth
from learnctl_learning.scout import clusters, evolution
from learnctl_learning.scout.clusters import Candidate, Instinct
from learnctl_learning.text import count
from learnctl_state.lessons import evidence
from learnctl_state.repositories.resolver import GLOBAL
from learnctl_state.scout import asked, history, instincts
from learnctl_state.store import Store

CANDIDATES_PER_CALL = 5
CANDIDATES_PER_RUN = 20  # so that one command cannot fill the review queue


async def group(found: list[Instinct], run: Run) -> None:
    reply = await run.ask(clusters.SYSTEM, clusters.prompt(found), clusters.ClustersReply)
    instincts.keep(run.store, run.project.id, found, clusters.check(reply, found))


async def generate(candidates: Sequence[Candidate], run: Run) -> None:
    await run.model.backend()
    taken = candidates[:CANDIDATES_PER_RUN]
    for start in range(0, len(taken), CANDIDATES_PER_CALL):
        await _generate(run, taken[start : start + CANDIDATES_PER_CALL])
    run.result.more = len(taken) < len(candidates)


def was_asked(store: Store, project: str, candidate: Candidate) -> bool:
    return bool(asked.size(store, _home(project, candidate), candidate.fingerprint))


async def _generate(run: Run, batch: Sequence[Candidate]) -> None:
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
