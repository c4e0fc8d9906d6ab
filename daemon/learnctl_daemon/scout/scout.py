"""`scout`: within a `distill` run, new and improved skills from the turns that point at one."""

from collections.abc import Sequence
from typing import NamedTuple

from anyio.to_thread import run_sync

from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_daemon.scout import growth
from learnctl_learning.scout import episodes, leads, survey
from learnctl_learning.scout.ideas import Idea
from learnctl_learning.scout.leads import Lead
from learnctl_learning.steps.steps import Step, by_session
from learnctl_state.history.changes import Changes
from learnctl_state.runs import chunks
from learnctl_state.runs.chunks import Portion
from learnctl_state.scout import asked, history
from learnctl_state.scout.runs import Runs
from learnctl_state.scout.shelf import Shelf
from learnctl_state.signals import sightings

READ_BYTES = 300_000  # of stored text; only passages are sent
READ_STEPS = 3000
EPISODE_BYTES = 1000
MOST_EPISODES = 24
MOST_BYTES = 16_000
TALK_BYTES = 12_000


class _Question(NamedTuple):
    """About one skill or, without its `runs`, about procedures that have none."""

    leads: list[Lead]
    runs: Runs | None = None


async def work(run: Run) -> None:
    await run.model.backend()
    shelf, questions, sizes = await _read(run)
    found: list[Idea] = []
    for question in questions:
        found += await _ask(run, shelf, question)
    seen = [each.runs.name for each in questions if each.runs]
    changes = await growth.grow(run, shelf, found, seen)
    changes.on_commit(asked.keep, run.project.id, sizes)
    await run.commit(changes, "Learned from the use of skills")


async def _ask(run: Run, shelf: Shelf, question: _Question) -> list[Idea]:
    found, runs = question
    shown, witnessed = await run_sync(_passages, run, question)
    skills = shelf.catalogue.rivals("skill")
    if runs:
        text, waiting = growth.text_of(run, shelf, runs.name), shelf.waiting_for(runs.name)
        if len(text) > growth.TEXT_LIMIT:
            run.result.report.append(f"{runs.name} is too long to be shown to the model.")
            return []
        skills = skills.only(runs.name)
        prompt = survey.prompt(
            skills, {runs.name: text}, [Lead(runs.summary, []), *found], shown, waiting
        )
    else:
        prompt = survey.prompt(skills, {}, found, shown, {})
    reply = await run.ask(survey.SYSTEM, prompt, survey.SurveyReply, max_tokens=6000)
    openers = await run_sync(history.openers, run.store, run.project.id, witnessed)
    checked = await run_sync(
        survey.check, reply, witnessed, shelf.catalogue.rivals("skill"), openers
    )
    updates, new = len(reply.skill_updates), len(reply.new_skills)
    limit = min(updates, survey.UPDATES_LIMIT) + min(new, survey.CREATIONS_LIMIT)
    run.note_checks("skill change", given=updates + new, limit=limit, kept=len(checked))
    return checked


async def _read(run: Run) -> tuple[Shelf, list[_Question], dict[str, int]]:
    """The questions of the next chunk that raises any. Earlier chunks are passed with no call."""
    shelf, backlog, steps = None, run.result.more, READ_STEPS
    while True:
        chunk = await run_sync(run.read, Portion(READ_BYTES, steps))
        run.result.more = backlog or chunk.more
        shelf = shelf or await growth.shelf_of(run)
        questions, sizes = await run_sync(_questions, run, shelf, chunk.steps)
        in_chunk = {step.id for step in chunk.steps}
        crowded = any(len(in_chunk & {*_marks(each.leads)}) > MOST_EPISODES for each in questions)
        if crowded and not chunk.parked:
            steps = len(chunk.steps) // 2  # the rest is for the next run
            continue
        if questions:
            return shelf, questions, sizes
        await run.commit(Changes(run.store))
        if not chunk.more or run.options.dry_run:
            raise Skip("nothing_new")


def _questions(run: Run, shelf: Shelf, steps: list[Step]) -> tuple[list[_Question], dict[str, int]]:
    """With the sizes of what they ask about, for `asked.keep`."""
    store, project, skills = run.store, run.project.id, shelf.catalogue.rivals("skill")
    signals = sightings.among(store, project, steps)
    recurring, sizes = history.habits(store, project, signals, skills)
    found = [*leads.in_turns(steps, signals, skills), *recurring]

    questions = []
    names = {step.skill for step in steps} | {lead.skill for lead in found}
    concerned = {entry.name: entry for name in sorted(names) if (entry := skills.find(name))}
    for name, entry in concerned.items():
        runs = Runs(store, project, entry, chunks.horizon(store, run.settings))
        grown = runs.leads(growth.text_of(run, shelf, name), waiting=bool(shelf.waiting_for(name)))
        sizes |= {mark: size for mark, (_, size) in grown.items()}
        own = [lead for lead in found if lead.skill == name] + [lead for lead, _ in grown.values()]
        if own:
            questions.append(_Question(own, runs))
    if others := [lead for lead in found if not lead.skill]:
        questions.append(_Question(others))
    return questions, sizes


def _passages(run: Run, question: _Question) -> tuple[list[Step], list[Step]]:
    """What the model is shown, and all the steps around that, against which it is checked."""
    marks = _marks(question.leads)
    budget = min(EPISODE_BYTES, MOST_BYTES // max(1, len(marks)))
    since = chunks.horizon(run.store, run.settings)
    talk = question.runs.talk(min(TALK_BYTES, run.room // 8)) if question.runs else []
    shown, witnessed = [*talk], [*talk]
    for mark in marks:
        steps = history.around(run.store, run.project.id, mark, since)
        shown += episodes.episode(steps, mark, budget)
        witnessed += steps
    return by_session(shown), by_session(witnessed)


def _marks(found: Sequence[Lead]) -> list[int]:
    return list(dict.fromkeys(mark for lead in found for mark in lead.marks))


SCOUT = Pass(name="scout", work=work, reads_turns=True)
