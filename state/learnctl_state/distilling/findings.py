"""What a checked finding does to the library: a new lesson, a sighting, or a replacement."""

from collections.abc import Sequence

from msgspec.structs import replace

from learnctl_learning.distilling.findings import KNOWN_LIMIT, Finding, Known
from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.confidence import SESSIONS_TO_BRIEF
from learnctl_learning.lessons.lesson import RETIRED, Lesson
from learnctl_learning.lessons.similarity import are_opposed, share_a_subject
from learnctl_state.clock import local_day
from learnctl_state.distilling import twins
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.hosts.said_elsewhere import SaidElsewhere
from learnctl_state.lessons import evidence, lessons
from learnctl_state.lessons.evidence import Cite
from learnctl_state.lessons.intents import RewordLesson, UseLesson
from learnctl_state.proposals import submission
from learnctl_state.proposals.intent import Intent
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import Project
from learnctl_state.settings import Settings
from learnctl_state.store import Store


def known(store: Store, project: Project, room: int) -> Known:
    """What is shown of it fits a prompt of `room` bytes. It reads files, so call it in a thread.

    A lesson that was archived because an instruction file says it is still known, so that saying
    it again counts for that lesson.
    """
    in_force = lessons.in_force(store, project.id)
    files = SaidElsewhere.read(store.host, project.root, "")
    rejected, moved = [], []
    for scope, lesson, *_ in lessons.archived(store, project.id):
        if lessons.is_ruled_out(store, scope, lesson):
            rejected.append(lesson)
        elif scope == project.id and files.home_of(lesson.text, lesson.trigger):
            moved.append(lesson)
    waiting, declined = twins.as_lessons(store, project.id)
    repeated = [each for each in in_force if each.standing.said >= SESSIONS_TO_BRIEF]
    repeated.sort(key=lambda each: (-each.standing.said, each.lesson.id))
    return Known(
        [*waiting, *moved, *sorted((each.lesson for each in in_force), key=lambda each: each.id)],
        [*declined, *rejected],
        [each.lesson.id for each in repeated],
        min(KNOWN_LIMIT, room // 1000),
    )


def stage(changes: Changes, settings: Settings, actor: str, project: str, finding: Finding) -> None:
    """`finding.known` is a draft, a lesson of this project or, failing that, a global one."""
    if lessons.is_ruled_out(changes.store, project, finding.lesson):
        return
    home, old = project, None
    if finding.known and ItemId(project, finding.known.id).kind == "lesson":
        home, old = lessons.read_in_force(changes, project, finding.known.id)
    if old is None and (old := _twin(changes, project, finding)):
        finding = finding._replace(relation="same")
    new = finding.lesson
    if old and finding.relation == "same":
        _confirm(changes, settings, actor, project, ItemId(home, old.id), old, finding)
    elif old and finding.relation == "refines" and home == project:
        _refine(changes, settings, actor, project, old, finding)
    elif old and new.kind == "instinct" and not new.stated:
        weakened = old if home == project and not finding.doubt else None
        _add(changes, settings, actor, project, finding, weakened=weakened)
    else:
        _add(changes, settings, actor, project, finding, replaced=old)


def _confirm(
    changes: Changes,
    settings: Settings,
    actor: str,
    project: str,
    item: ItemId,
    old: Lesson,
    finding: Finding,
) -> None:
    """One more sighting of a lesson, whose words stay as they are."""
    changes.effects.append(Cite(item, finding.evidence))
    changes.report.append(f"Seen again: {old.line}")
    if finding.doubt:
        return
    stated = old.stated or finding.lesson.stated
    if old.status == "pending":
        # "The same" is only the model's word, so it cannot vouch for words that wait for review.
        # The words that were checked take their place, if they need no review themselves.
        if item.project == project and submission.applies_directly(settings, "lesson"):
            heir = replace(finding.lesson, stated=stated, merged=(old.id, *old.merged))
            _add(changes, settings, actor, project, finding._replace(lesson=heir), merged=old)
    elif item.project != project:
        if old.kind == "instinct" and stated != old.stated:
            # What one project said holds there alone, in a copy that hides the global lesson.
            own = replace(old, stated=True, merged=(item.reference,), source=actor)
            _add(changes, settings, actor, project, finding._replace(lesson=own))
    elif stated != old.stated or (old.status != "active" and _is_newer(changes, item, finding)):
        same = replace(old, stated=stated)
        _refine(changes, settings, actor, project, old, finding._replace(lesson=same))


def _is_newer(changes: Changes, item: ItemId, finding: Finding) -> bool:
    """Whether the person said it later than they had before. History can be read late."""
    return _latest(finding.evidence) > _latest(evidence.of_items(changes.store, [item]))


def _twin(changes: Changes, project: str, finding: Finding) -> Lesson | None:
    """The lesson that a supposedly new finding repeats.

    It has the same words, or the other pass drew it from the same message, on the same subject.
    """
    new = finding.lesson
    namesake = lessons.read(changes, project, new.id)
    if namesake and namesake.status not in RETIRED and namesake.fingerprint == new.fingerprint:
        return namesake
    said = [quote.uuid for quote in finding.evidence if quote.speaker == "user"]
    for stored in lessons.citing(changes.store, project, said):
        if stored.lesson.kind == new.kind:
            continue
        if share_a_subject(new, stored.lesson) and not are_opposed(new.key, stored.lesson.key):
            return lessons.read(changes, project, stored.lesson.id)
    return None


def _refine(
    changes: Changes,
    settings: Settings,
    actor: str,
    project: str,
    old: Lesson,
    finding: Finding,
) -> None:
    new = finding.lesson
    text, trigger = new.text, new.trigger
    if (old.kind, new.kind) == ("fact", "instinct"):
        text, trigger = new.line, ""
    elif not trigger and old.status == "active":
        trigger = old.trigger
    intent = RewordLesson(old.id, text, trigger, new.key, new.stated)
    changes.effects.append(Cite(ItemId(project, old.id), finding.evidence))
    verb = "Update lesson"
    suggestion = _suggestion(intent, actor, project, intent.applied_to(old), finding, verb)
    submission.submit(changes, settings, suggestion)


def _add(
    changes: Changes,
    settings: Settings,
    actor: str,
    project: str,
    finding: Finding,
    *,
    replaced: Lesson | None = None,
    weakened: Lesson | None = None,
    merged: Lesson | None = None,
) -> None:
    """`merged` is a pending lesson that it stands in for."""
    lesson = replace(
        finding.lesson,
        id=lessons.free_id(changes, project, finding.lesson.id),
        created=local_day(changes.store.clock()),
    )
    changes.effects.append(citing := Cite(ItemId(project, lesson.id), finding.evidence))
    if replaced and _latest(finding.evidence) < _latest(
        evidence.of(changes.store, project, replaced)
    ):
        # History is worked off after fresh sessions, so this is the older word of the two.
        lessons.stage(
            changes, project, replace(lesson, status="superseded", superseded_by=replaced.id)
        )
        changes.report.append(f"Already superseded: {lesson.line}")
        return
    intent, verb = UseLesson(lesson.id), "New lesson"
    if merged:
        intent = UseLesson(lesson.id, replaces=merged.id)
    elif replaced:
        intent, verb = UseLesson(lesson.id, replaces=replaced.id), f"Replace {replaced.id} with"
    elif weakened:
        said = [quote for quote in finding.evidence if quote.speaker == "user"]
        intent = UseLesson(lesson.id, contradicts=weakened.id, against=said)
    suggestion = _suggestion(intent, actor, project, lesson, finding, verb)
    if weakened:
        suggestion = replace(suggestion, reason=f"It contradicts: {weakened.line}")
    if draft := twins.waiting_draft(changes, project, finding):
        if submission.is_direct(settings, suggestion):
            lesson = replace(
                lesson, merged=(*lesson.merged, ItemId.of("draft", project, draft).key)
            )
            drafts.set_status(changes, project, draft, "promoted")
        elif not (replaced or weakened):
            changes.effects.remove(citing)
            changes.report.append(f"Already waits for review as a draft: {lesson.line}")
            return
    lessons.stage(changes, project, replace(lesson, status="pending"))
    if submission.submit(changes, settings, suggestion) == "queued":
        changes.fingerprints.append(lesson.fingerprint)
    elif weakened:
        changes.report.append(f"Contradicted: {weakened.line}")


def _suggestion(
    intent: Intent, actor: str, project: str, lesson: Lesson, finding: Finding, verb: str
) -> Suggestion:
    return Suggestion(
        intent=intent,
        kind="lesson",
        actor=actor,
        project=project,
        target=f"lesson {lesson.id}",
        title=f"{verb}: {lesson.line}",
        fingerprint=lesson.fingerprint,
        evidence=finding.evidence,
        doubt=finding.doubt,
    )


def _latest(quotes: Sequence[Evidence]) -> float:
    return max((quote.at for quote in quotes), default=0)
