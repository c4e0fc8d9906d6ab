"""`why`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.outcomes.counting import history_of
from learnctl_daemon.team import explaining
from learnctl_daemon.trials.explaining import explain as explain_skill
from learnctl_learning.items import ItemId
from learnctl_learning.lessons import confidence
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.text import count, one_line
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Change, Count, Explanation, Outcome, Quote, Why
from learnctl_state.drafts import drafts
from learnctl_state.files import read_state
from learnctl_state.guards import guards, views
from learnctl_state.guards.guards import Kept
from learnctl_state.history import operations, snapshots
from learnctl_state.lessons import deliveries, evidence, lesson_index, lessons, lookup
from learnctl_state.lessons.lessons import Stored
from learnctl_state.lessons.lookup import HeldDraft
from learnctl_state.mistakes import decisions, mistakes
from learnctl_state.outcomes.lessons import History, of_lesson, of_mistake, overturned_by
from learnctl_state.projects.resolver import GLOBAL
from learnctl_state.store import Store

_NO_OUTCOME = Outcome("nothing_to_count", Count(), Count(), "")


def find_item(core: Core, scope: Scope, wanted: str) -> Stored | Mistake | HeldDraft:
    projects = dict.fromkeys(
        [*(core.projects.all() if scope.all else [core.project(scope)]), GLOBAL]
    )
    return lookup.find(core.store, core.settings, list(projects), wanted, ordered=not scope.all)


def find_lesson(core: Core, scope: Scope, wanted: str) -> Stored:
    if isinstance(item := find_item(core, scope, wanted), Stored):
        return item
    raise Refusal(f"{wanted} is no lesson.", "`learnctl lessons` lists them.")


async def why(core: Core, request: Why) -> Explanation:
    for kept in await run_sync(guards.listed, core.store, core.scope_ids(request.scope)):
        if kept.id == request.id.strip():
            return await run_sync(_of_guard, core.store, kept)
    if shared := await explaining.explain(core, request):
        return shared
    parts = core.scope_ids(request.scope) or ()
    is_lesson = any(lessons.get(core.store, part, request.id.strip()) for part in parts)
    if not is_lesson and (skill := await explain_skill(core, request)):
        return skill
    try:
        item = await run_sync(find_item, core, request.scope, request.id)
    except Refusal:
        own = await run_sync(lessons.with_words, core.store, parts, request.id)
        if not own and (shared := await explaining.explain(core, request, by_words=True)):
            return shared
        raise
    project = core.projects.get(item.project)
    if isinstance(item, HeldDraft):
        return _of_draft(core.store, item, project.name)
    history = await history_of(core, project)
    if isinstance(item, Mistake):
        reply = _of_mistake(history, item, project.name)
    else:
        reply = _of_lesson(history, item, project.name)
    if lesson_index.lift_of(core.store, project.id, reply.id):
        reply.reasoning.append("It ranks higher in the briefing, because it seems to help.")
    return reply


def _of_lesson(history: History, stored: Stored, project_name: str) -> Explanation:
    store, path, (project, lesson, standing, _) = history.store, stored.path, stored
    heir = overturned_by(store, stored)
    against = evidence.of(store, project, lesson, against=True)
    against += evidence.of(store, project, heir.lesson)[:1] if heir else []
    quotes = [
        Quote(each.quote, each.speaker, each.session, each.at, each.branch, each in against)
        for each in dict.fromkeys([*evidence.of(store, project, lesson), *against])
    ]
    owners = evidence.owners(project, lesson)
    changes = _changes(store, [p for owner in owners for p in lessons.paths_of(store, *owner)])
    return Explanation(
        id=lesson.id,
        kind=lesson.kind,
        project=project,
        project_name=project_name,
        text=lesson.line,
        why_not=standing.why_not,
        confidence=standing.confidence,
        stated=lesson.stated,
        reasoning=list(_reasoning(stored)),
        evidence=sorted(quotes, key=lambda quote: quote.at),
        changes=changes,
        deliveries=deliveries.of(store, owners),
        outcome=of_lesson(history, stored),
        path=str(path),
        edited_by_hand=read_state(path) != snapshots.last_left(store, path),
    )


def _reasoning(stored: Stored) -> Iterator[str]:
    lesson, standing = stored.lesson, stored.standing
    seen = confidence.tier(standing.sightings)
    if standing.unheeded:
        yield (
            f"It is not working: you said it in {count(standing.unheeded, 'session')} after the"
            " agent had been told. So it is told again when a prompt bears on it, and a guard is"
            " tried for it."
        )
    if standing.said > 1:
        yield f"You said it in {standing.said} sessions, which sets its place in the briefing."
    if lesson.approved:
        yield "You approved it, so it is delivered whatever its confidence."
    if lesson.one_feature and standing.tentative:
        yield "It is about one feature, so it is recalled only when a prompt bears on it."
    if lesson.stated:
        yield "You said it outright, so it needs no more sightings and does not decay."
    elif standing.sightings:
        yield f"Seen in {count(standing.sightings, 'session')}, which gives {seen:.2f}."
        if standing.base > seen:
            yield f"Its file starts it at {standing.base:.2f}, which is higher."
    else:
        starts = "it starts" if lesson.confidence is None else "its file starts it"
        yield f"Not seen in any session, and {starts} at {standing.base:.2f}."
    if number := standing.contradictions:
        lost = number * confidence.CONTRADICTION
        yield f"Contradicted in {count(number, 'session')}, which takes off {lost:.2f}."
    if number := standing.quiet_weeks:
        lost = number * confidence.QUIET_WEEK
        yield f"Not seen in {count(number, 'active week')}, which takes off {lost:.2f}."
    if standing.narrow:
        yield "Its trigger is narrow, so it is left to recall when there are many such."
    if lesson.kind == "instinct" and not lesson.stated:
        yield (
            f"An instinct is delivered from {confidence.THRESHOLD:.2f}. One that you said is"
            " recalled after one session, and briefed after two."
        )
    elif not lesson.stated:
        yield "For a fact, confidence only sets the rank."
    if lesson.expires:
        yield f"A note on the environment lapses after {confidence.EXPIRY_DAYS} days unseen."
    if lesson.superseded_by:
        yield f"It was replaced by {lesson.superseded_by}."


def _of_mistake(history: History, mistake: Mistake, project_name: str) -> Explanation:
    why_not = "waiting for review" if mistake.state == "waiting" else mistake.state
    return Explanation(
        id=mistake.id,
        kind="fix",
        project=mistake.project,
        project_name=project_name,
        text=mistake.text,
        why_not="" if mistake.state == "known" else why_not,
        confidence=None,
        reasoning=list(mistakes.reasoning(mistake)),
        evidence=_quoted(mistakes.evidence(mistake)),
        changes=_changes(history.store, decisions.paths(history.store, mistake)),
        deliveries=deliveries.of(history.store, [ItemId(mistake.project, mistake.id)]),
        outcome=of_mistake(history, mistake),
    )


def _of_draft(store: Store, held: HeldDraft, project_name: str) -> Explanation:
    project, name, draft = held
    path, quotes = drafts.path_of(store, project, name), [ItemId.draft(project, name)]
    return Explanation(
        id=name,
        kind="draft",
        project=project,
        project_name=project_name,
        text=one_line(draft.lesson or draft.title),
        why_not="waiting for review" if draft.status == "draft" else draft.status,
        confidence=None,
        reasoning=[line for line in (draft.happened, draft.doubt, draft.problem) if line],
        evidence=_quoted(evidence.of_items(store, quotes)),
        changes=_changes(store, [path]),
        deliveries=[],
        outcome=_NO_OUTCOME,
        path=str(path),
    )


def _quoted(quotes: Sequence[Evidence]) -> list[Quote]:
    return [Quote(each.quote, each.speaker, each.session, each.at, each.branch) for each in quotes]


def _of_guard(store: Store, kept: Kept) -> Explanation:
    row, source = views.row(store, kept), lessons.get(store, kept.project, kept.guard.lesson)
    quotes = evidence.of(store, kept.project, source.lesson) if source else []
    return Explanation(
        id=kept.id,
        kind="guard",
        project=kept.project,
        project_name=row.project_name,
        text=row.message,
        why_not=row.why_not,
        confidence=None,
        reasoning=views.reasoning(store, kept),
        evidence=_quoted(quotes),
        changes=_changes(store, [kept.path]),
        deliveries=[],
        outcome=_NO_OUTCOME,
        path=row.file,
        edited_by_hand=read_state(kept.path) != snapshots.last_left(store, kept.path),
    )


def _changes(store: Store, paths: Sequence[Path]) -> list[Change]:
    return [
        Change(o.id, o.at, o.actor, o.summary, o.undone_by, _effect(store, o.id, paths))
        for o in operations.touching(store, paths)
    ]


def _effect(store: Store, operation: int, paths: Sequence[Path]) -> str:
    """What an operation did to a lesson, in words. Empty where its summary says that better."""
    files = [each for each in snapshots.load(store, "operation", operation) if each.path in paths]
    if not all(lessons.filing(each.path) for each in files):
        return ""
    try:
        before = [lessons.parse(each.before.data, each.path) for each in files if each.before]
        after = [lessons.parse(each.after.data, each.path) for each in files if each.after]
    except ValueError:  # a person had left the file unreadable
        return ""
    match before, after:
        case [], [new]:
            return f"written as “{new.line}”"
        case [old], [new] if old.line != new.line:
            return f"reworded to “{new.line}”"
        case [old], [new] if old.status != new.status:
            return f"{old.status} → {new.status}"
    return ""


FEATURE = Feature(commands=[Command(Why, why, fresh=["turns", "lessons"])])
