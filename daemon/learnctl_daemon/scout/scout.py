"""`scout`: within a `distill` run, new and improved skills from the turns that point at one."""

from collections.abc import Sequence

from anyio.to_thread import run_sync

from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_daemon.scout import growth
from learnctl_learning.scout import episodes, leads, survey
from learnctl_learning.scout.leads import Lead
from learnctl_learning.steps.steps import Step
from learnctl_state.history.changes import Changes
from learnctl_state.runs import chunks
from learnctl_state.runs.chunks import Portion
from learnctl_state.scout import asked, history
from learnctl_state.scout.shelf import Shelf
from learnctl_state.signals import sightings

READ_BYTES = 300_000  # of stored text; only passages are sent
READ_STEPS = 3000
EPISODE_BYTES = 1000
MOST_EPISODES = 24
MOST_BYTES = 16_000
OPENED_LIMIT = 30_000  # characters. A skill that does not fit is opened once it is chosen.


async def work(run: Run) -> None:
    await run.model.backend()
    shelf, found, habits = await _read(run)
    pointed = dict.fromkeys(lead.skill for lead in found if lead.skill)
    marks = _marks(found)
    for entry in shelf.catalogue.entries:
        if entry.name in pointed:
            found += history.of_skill(run.store, run.project.id, entry, marks)
            found += await run_sync(history.gone_well, run.store, run.project.id, entry)
    shown, witnessed = await run_sync(_passages, run, found)
    opened = _opened(run, shelf, list(pointed))
    skills = shelf.catalogue.rivals("skill")
    prompt = survey.prompt(skills, opened, found, shown)
    reply = await run.ask(survey.SYSTEM, prompt, survey.SurveyReply, max_tokens=6000)
    checked = await run_sync(survey.check, reply, witnessed, skills)
    changes = await growth.grow(run, shelf, checked, opened)
    updates, new = len(reply.skill_updates), len(reply.new_skills)
    limit = min(updates, survey.UPDATES_LIMIT) + min(new, survey.CREATIONS_LIMIT)
    run.note_checks("skill change", given=updates + new, limit=limit, kept=len(checked))
    changes.effects.append(asked.Asked(run.project.id, habits))
    await run.commit(changes, "Learned from the use of skills")


async def _read(run: Run) -> tuple[Shelf, list[Lead], dict[str, int]]:
    """The leads of the next chunk that has any. The chunks before it are passed without a call."""
    shelf, backlog, steps = None, run.result.more, READ_STEPS
    while True:
        chunk = await run_sync(run.read, Portion(READ_BYTES, steps))
        run.result.more = backlog or chunk.more
        shelf = shelf or await growth.shelf_of(run)
        worth, habits = await run_sync(_leads, run, shelf, chunk.steps)
        if len(_marks(worth)) > MOST_EPISODES and len(chunk.steps) > 1 and not chunk.parked:
            steps = len(chunk.steps) // 2  # the rest is for the next run
            continue
        if worth:
            return shelf, worth, habits
        await run.commit(Changes(run.store))
        if not chunk.more or run.options.dry_run:
            raise Skip("nothing_new")


def _leads(run: Run, shelf: Shelf, steps: list[Step]) -> tuple[list[Lead], dict[str, int]]:
    skills = shelf.catalogue.rivals("skill")
    found = sightings.among(run.store, run.project.id, steps)
    recurring, habits = history.habits(run.store, run.project.id, found, skills)
    return [*leads.in_turns(steps, found, skills), *recurring], habits


def _passages(run: Run, found: Sequence[Lead]) -> tuple[list[Step], list[Step]]:
    """What the model is shown, and all the steps around that, against which it is checked."""
    marks = _marks(found)
    budget = min(EPISODE_BYTES, MOST_BYTES // len(marks))
    since = chunks.horizon(run.store, run.settings)
    shown, witnessed = [], []
    for mark in marks:
        steps = history.around(run.store, run.project.id, mark, since)
        shown.append(episodes.episode(steps, mark, budget))
        witnessed.append(steps)
    return episodes.joined(shown), episodes.joined(witnessed)


def _marks(found: Sequence[Lead]) -> list[int]:
    return list(dict.fromkeys(mark for lead in found for mark in lead.marks))


def _opened(run: Run, shelf: Shelf, names: Sequence[str]) -> dict[str, str]:
    opened, room = {}, OPENED_LIMIT
    for name in names:
        if len(text := growth.text_of(run, shelf, name)) <= room:
            opened[name] = text
            room -= len(text)
    return opened


SCOUT = Pass(name="scout", work=work, reads_turns=True)
