"""`consolidate`: archive what has lapsed, fix relative dates, and merge lessons that are one."""

from functools import partial

from anyio.to_thread import run_sync
from msgspec.structs import replace

from learnctl_daemon.cleanup import cleaning
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.cleanup.confirm import Question
from learnctl_learning.cleanup.edits import Edit
from learnctl_learning.lessons.lesson import RETIRED, Lesson
from learnctl_learning.text import fingerprint
from learnctl_state.cleanup import lesson_pile, seen
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored

ARCHIVED_A_RUN = 200
DATED_A_RUN = 60


async def work(run: Run) -> None:
    job = cleaning.Cleaning(run, _is_worthwhile)
    active, lapsed = await run_sync(_sorted, job)
    run.result.more = len(lapsed) > ARCHIVED_A_RUN
    dated: dict[str, Lesson] = {}
    asked: set[str] | None = None
    with job.if_possible():
        dated, asked = await _dated(job, active)
    plan = await job.plan(await run_sync(lesson_pile.documents, run.store, run.project.id, active))

    changes = Changes(run.store)

    def change(old: Lesson, new: Lesson, title: str, mark: str, doubt: str = "") -> None:
        if lesson_pile.read(changes, run.project.id, old.id) == old:
            stage = partial(lessons.stage, project=run.project.id, lesson=new)
            job.submit(changes, title, mark, stage, f"upkeep of {old.id}", doubt)
        else:
            job.left_alone(old.id)

    for each in lapsed[:ARCHIVED_A_RUN]:
        old, title = each.lesson, f"Archive {each.lesson.id}: {lesson_pile.why_retire(each)}"
        new = old if old.status in RETIRED else replace(old, status="archived")
        change(old, new, title, _mark("archive", each))
    for each in (each for each in active if each.lesson.id in dated):
        new = dated[each.lesson.id]
        doubt = "Code cannot show that the words meant one day, and were no standing rule."
        change(each.lesson, new, f"Date {new.id}: {new.line}", _mark("date", each), doubt)
    if asked is not None:
        changes.on_commit(seen.keep, {_dates_of(run): asked})
    job.carry_out(changes, plan, lesson_pile)
    await job.commit(changes, "Consolidated the lessons")


def _is_worthwhile(edit: Edit) -> bool:
    """A lesson is one line already, so shortening it is not worth the person's review."""
    only_shortens = not edit.units
    return not (only_shortens and edit.doubt)


def _sorted(job: cleaning.Cleaning) -> tuple[list[Stored], list[Stored]]:
    """The lessons that stay active, the best first, and those that belong in the archive."""
    active: list[Stored] = []
    lapsed: list[Stored] = []
    for each in lessons.listed(job.run.store, [job.run.project.id], retired=True):
        if lesson_pile.why_retire(each) and not job.is_ruled_out([_mark("archive", each)]):
            lapsed.append(each)
        elif each.lesson.status == "active" and each.lesson.text:
            active.append(each)
    return sorted(active, key=lambda each: -each.standing.rank), lapsed


async def _dated(
    job: cleaning.Cleaning, active: list[Stored]
) -> tuple[dict[str, Lesson], set[str]]:
    """The lessons whose new dates the model confirms, and all that it has been asked about."""
    run = job.run
    before, asked = seen.keys(run.store, [_dates_of(run)]), set()
    found: list[tuple[Lesson, Lesson]] = []
    dated = await run_sync(lambda: [lesson_pile.with_dates(run.store, each) for each in active])
    for each, new in zip(active, dated, strict=True):
        if new != each.lesson:
            mark = _mark("date", each)
            if mark not in before and len(found) == DATED_A_RUN:
                run.result.more = True
                continue
            asked.add(mark)
            if mark not in before:
                found.append((each.lesson, new))
    wording = lesson_pile.wording
    verdicts = await job.confirmed([Question("dates", [wording(a)], wording(b)) for a, b in found])
    return {new.id: new for (_, new), same in zip(found, verdicts, strict=True) if same}, asked


def _mark(what: str, stored: Stored) -> str:
    return fingerprint(what, stored.project, stored.lesson.id, stored.lesson.fingerprint)


def _dates_of(run: Run) -> str:
    return str(run.store.folder(run.project.id))


CONSOLIDATE = Pass(name="consolidate", work=work, due=cleaning.due, locks=True, covers_global=True)
