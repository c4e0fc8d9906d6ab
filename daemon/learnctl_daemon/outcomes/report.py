"""`report`."""

from collections.abc import Iterator
from typing import get_args

from anyio.to_thread import run_sync

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.outcomes import counting
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.text import count
from learnctl_protocol.messages.outcomes import Count, Outcome, Verdict
from learnctl_protocol.messages.report import (
    ItemRow,
    Repeat,
    Report,
    ReportView,
    SkillRow,
    Waiting,
)
from learnctl_state.clock import DAY, local_midnight
from learnctl_state.guards import views
from learnctl_state.lessons import deliveries, lessons, repeats
from learnctl_state.lessons.lessons import Stored
from learnctl_state.outcomes import timeline
from learnctl_state.proposals import proposals
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import ledger
from learnctl_state.skills import usage
from learnctl_state.store import Store
from learnctl_state.transcripts import turns
from learnctl_state.trials import results

_ORDER: tuple[Verdict, ...] = get_args(Verdict)
_NOT_GIVEN = Outcome("not_given", Count(), Count(), "")

Measured = list[tuple[Stored | Mistake, Outcome]]


async def report(core: Core, request: Report) -> ReportView:
    store, now, scope = core.store, core.clock(), request.scope
    projects, ids = core.scope_projects(scope), core.scope_ids(scope)
    since = local_midnight(now - (request.days - 1) * DAY) if request.days else 0
    repeated = await _repeated(core, projects, since)
    unit, periods = await run_sync(timeline.periods, store, ids, since)
    spend = await run_sync(ledger.by_pass, store, ids, since)
    guards = await run_sync(views.rows, store, ids, since)
    measured = {each: [one async for one in counting.measured(core, each)] for each in projects}
    view = ReportView(
        title="All projects" if scope.all else projects[0].name,
        at=now,
        days=request.days,
        unit=unit,
        periods=periods,
        sessions=sum(period.sessions for period in periods),
        corrections=sum(period.corrections for period in periods),
        repeats=sum(period.repeats for period in periods),
        repeated=sorted(repeated, key=lambda each: -each.sessions),
        lessons=await run_sync(_by_verdict, store, measured),
        guards=sorted(guards, key=lambda row: (not row.flagged, -row.stopped)),
        skills=await _skills(core, projects, ids, since),
        queue=[Waiting(each.id, each.at, each.title) for each in proposals.waiting(store, ids)],
        spend=spend,
        usd=sum(each.usd for each in spend),
        next_steps=[],
        repeated_rules=await run_sync(repeats.since, store, ids, since),
        trials=await run_sync(lambda: results.listed(store, ids, since=since)),
    )
    view.next_steps = list(_next_steps(core, view))
    return view


async def _repeated(core: Core, projects: list[Project], since: float) -> list[Repeat]:
    """A mistake of the machine is listed once, with the sessions of every project."""
    rows: dict[str, Repeat] = {}
    for done, project in enumerate(projects):
        await progress.report("Counting", done, len(projects))
        for each in await counting.count_repeats(core, project):
            if any(at >= since for at in each.again.values()):
                first = Repeat(each.kind, each.text, 1, project.name)
                row = rows.setdefault(each.id or f"{project.id} {each.text}", first)
                row.sessions += len(each.again)
                if row is not first:
                    row.project_name = "this machine"
    return list(rows.values())


def _by_verdict(store: Store, measured: dict[Project, Measured]) -> list[ItemRow]:
    rows = [row for project, items in measured.items() for row in _rows(store, project, items)]
    rows.sort(key=lambda row: (_ORDER.index(row.outcome.verdict), -row.outcome.before.came_back))
    return rows


def _rows(store: Store, project: Project, measured: Measured) -> Iterator[ItemRow]:
    told, counted = deliveries.sessions_by_item(store, project.id), set()
    for item, outcome in measured:
        if isinstance(item, Mistake):
            name, kind, text = item.id, "fix", item.text
            why_not = "" if item.in_force else str(item.state)
        else:
            name, kind, text = item.lesson.id, item.lesson.kind, item.lesson.line
            why_not = item.standing.why_not
        counted.add(name)
        yield ItemRow(name, kind, project.name, text, why_not, told.get(name, 0), outcome)
    for name, kind, line, why_not in lessons.outlines(store, project.id):
        if name not in counted:
            yield ItemRow(name, kind, project.name, line, why_not, 0, _NOT_GIVEN)


async def _skills(
    core: Core, projects: list[Project], ids: list[str] | None, since: float
) -> list[SkillRow]:
    """A row for each skill that ran, and for each in the library even if it never did."""
    rows = {row.name: row for row in await run_sync(usage.by_skill, core.store, ids, since)}
    for project in projects:
        for skill, update in await counting.library_skills(core, project):
            name = next((n for n in (skill.name, *sorted(skill.aliases)) if n in rows), skill.name)
            row = rows.setdefault(name, SkillRow(name, 0, 0))
            if update and update.operation.at > (row.updated_at or 0):
                row.updated_at, row.outcome = update.operation.at, update.outcome
    return sorted(rows.values(), key=lambda row: (-row.sessions, row.name))


def _next_steps(core: Core, view: ReportView) -> Iterator[str]:
    if not view.sessions:
        if turns.projects(core.store):
            widest = "`learnctl report --all`" + (", without --days," if view.days else "")
            yield f"No session falls in this report. {widest} covers every one."
        else:
            yield "No session has been read yet. Run `learnctl install`, then work as usual."
    if all(row.kind == "fix" for row in view.lessons):
        if core.config.settings.model.backend == "none":
            yield "Lessons need a model: `learnctl install` lets you choose one."
        elif view.sessions:
            yield "`learnctl run-now` learns from these sessions now."
        yield "`learnctl remember TEXT` adds a lesson."
    if view.queue:
        yield f"{count(len(view.queue), 'change waits', 'changes wait')}: `learnctl review`."


FEATURE = Feature(commands=[Command(Report, report, fresh=["turns", "lessons"])])
