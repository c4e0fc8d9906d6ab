"""What a checked finding does to the library: a new lesson, a sighting, or a replacement."""

from collections.abc import Sequence

from msgspec.structs import replace

from learnctl_learning.lessons.findings import Finding, Known
from learnctl_learning.lessons.lesson import RETIRED, Lesson
from learnctl_learning.lessons.similarity import are_opposed, share_a_subject
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_state.clock import local_day
from learnctl_state.database import to_json
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lesson_index, lessons
from learnctl_state.review import proposals
from learnctl_state.review.proposals import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.store import Store


def known(store: Store, project: str) -> Known:
    return Known([stored.lesson for stored in lessons.in_force(store, project)])


def stage(changes: Changes, settings: Settings, actor: str, project: str, finding: Finding) -> None:
    """`finding.known` is a lesson of this project or, failing that, a global one."""
    if changes.store.ruled_out.has("item", finding.lesson.fingerprint):
        return
    home, old = project, None
    if finding.known:
        old = lessons.read(changes, project, finding.known.id)
        if old is None or old.status in RETIRED:  # as it is once promoted
            shared = lessons.read(changes, "global", finding.known.id)
            home, old = ("global", shared) if shared else (project, old)
    if old is None and (old := _twin(changes, project, finding)):
        finding = finding._replace(relation="same")
    new = finding.lesson
    if old and finding.relation == "same":
        _confirm(changes, settings, actor, home, old, finding)
    elif old and finding.relation == "refines" and home == project:
        _refine(changes, settings, actor, project, old, finding)
    elif old and new.kind == "instinct" and not new.stated:
        if home == project and not finding.doubt:
            _weaken(changes, project, old, finding)
        _add(changes, settings, actor, project, finding, None)
    else:  # a global lesson is superseded in this project alone, by a retired copy that hides it
        _add(changes, settings, actor, project, finding, old)


def cite(
    changes: Changes, project: str, item: str, quotes: Sequence[Evidence], *, against: bool = False
) -> None:
    def effect() -> None:
        evidence.add(changes.store, project, item, quotes, against=against)
        lesson_index.rate(changes.store, project, item)

    changes.then(effect)


def _twin(changes: Changes, project: str, finding: Finding) -> Lesson | None:
    """The lesson that a supposedly new finding repeats.

    It has the same words, or the other pass drew it from the same message, on the same subject.
    """
    new = finding.lesson
    namesake = lessons.read(changes, project, new.id)
    if namesake and namesake.status not in RETIRED and namesake.fingerprint == new.fingerprint:
        return namesake
    where = (
        "project = ?1 AND kind != ?2 AND status IN ('active', 'pending') AND id IN ("
        "SELECT item FROM evidence WHERE project = ?1 AND NOT against"
        " AND uuid IN (SELECT value FROM json_each(?3)))"
    )
    said = to_json([quote.uuid for quote in finding.evidence if quote.speaker == "user"])
    for stored in lessons.select(changes.store, where, project, new.kind, said):
        if share_a_subject(new, stored.lesson) and not are_opposed(new.key, stored.lesson.key):
            return lessons.read(changes, project, stored.lesson.id)
    return None


def _weaken(changes: Changes, project: str, old: Lesson, finding: Finding) -> None:
    said = [quote for quote in finding.evidence if quote.speaker == "user"]
    cite(changes, project, old.id, said, against=True)
    changes.report.append(f"Contradicted: {old.line}")


def _confirm(
    changes: Changes, settings: Settings, actor: str, project: str, old: Lesson, finding: Finding
) -> None:
    cite(changes, project, old.id, finding.evidence)
    changes.report.append(f"Seen again: {old.line}")
    now_stated = finding.lesson.stated and not old.stated
    if not finding.doubt and (now_stated or old.status != "active"):
        # It gains trust, so it takes the wording that was checked: "same" is only the model's word.
        _refine(changes, settings, actor, project, old, finding)


def _refine(
    changes: Changes,
    settings: Settings,
    actor: str,
    project: str,
    old: Lesson,
    finding: Finding,
) -> None:
    new = finding.lesson
    refined = replace(old, status="active", stated=old.stated or new.stated, superseded_by="")
    refined = replace(refined, text=new.text, trigger=new.trigger, key=new.key or old.key)
    if (old.kind, new.kind) == ("fact", "instinct"):
        refined = replace(refined, text=new.line, trigger="")
    elif not new.trigger and old.status == "active":
        refined = replace(refined, trigger=old.trigger)
    cite(changes, project, old.id, finding.evidence)
    suggestion = _suggestion(actor, project, refined, finding, f"Update {old.kind}")
    proposals.submit(changes, settings, suggestion, lambda c: lessons.stage(c, project, refined))


def _add(
    changes: Changes,
    settings: Settings,
    actor: str,
    project: str,
    finding: Finding,
    replaced: Lesson | None,
) -> None:
    lesson = replace(
        finding.lesson,
        id=lessons.free_id(changes, project, finding.lesson.id),
        created=local_day(changes.store.clock()),
    )
    cite(changes, project, lesson.id, finding.evidence)
    if replaced and _latest(finding.evidence) < _latest(
        evidence.of(changes.store, project, replaced)
    ):
        # History is worked off after fresh sessions, so this is the older word of the two.
        lessons.stage(
            changes, project, replace(lesson, status="superseded", superseded_by=replaced.id)
        )
        changes.report.append(f"Already superseded: {lesson.line}")
        return

    def activate(staged: Changes) -> None:
        lessons.stage(staged, project, lesson)
        if replaced:
            old = replace(replaced, status="superseded", superseded_by=lesson.id)
            lessons.stage(staged, project, old)

    verb = f"Replace {replaced.id} with" if replaced else f"New {lesson.kind}"
    suggestion = _suggestion(actor, project, lesson, finding, verb)
    if not proposals.is_direct(settings, suggestion):
        lessons.stage(changes, project, replace(lesson, status="pending"))
        changes.fingerprints.append(lesson.fingerprint)
    proposals.submit(changes, settings, suggestion, activate)


def _suggestion(
    actor: str, project: str, lesson: Lesson, finding: Finding, verb: str
) -> Suggestion:
    return Suggestion(
        kind="lesson",
        actor=actor,
        project=project,
        target=f"lesson {lesson.id}",
        title=f"{verb}: {lesson.line}",
        fingerprint=lesson.fingerprint,
        evidence=finding.evidence,
        doubt=finding.doubt,
        lesson=lesson.id,
    )


def _latest(quotes: Sequence[Evidence]) -> float:
    return max((quote.at for quote in quotes), default=0)
