"""What a checked finding does to the library: a new lesson, a sighting, or a replacement."""

from collections.abc import Sequence

from msgspec.structs import replace

from learnctl_learning.distill import Finding
from learnctl_learning.evidence import Evidence
from learnctl_learning.lessons import RETIRED, Lesson
from learnctl_state import evidence, lesson_index, lessons, proposals
from learnctl_state.changes import Changes
from learnctl_state.clock import local_day
from learnctl_state.proposals import Suggestion
from learnctl_state.settings import Settings


def stage(changes: Changes, settings: Settings, actor: str, project: str, finding: Finding) -> None:
    """`finding.known` is a lesson of this project or, failing that, a global one."""
    if changes.store.ruled_out.has("item", finding.lesson.fingerprint):
        return
    home, known = project, None
    if finding.known:
        known = lessons.read(changes, project, finding.known.id)
        if known is None:
            home, known = "global", lessons.read(changes, "global", finding.known.id)
    twin = None if known else lessons.read(changes, project, finding.lesson.id)
    if twin and twin.status not in RETIRED and twin.fingerprint == finding.lesson.fingerprint:
        home, known, finding = project, twin, finding._replace(relation="same")
    if known and finding.relation == "same":
        _confirm(changes, settings, actor, home, known, finding)
    elif known and finding.relation == "refines" and home == project:
        _refine(changes, settings, actor, project, known, finding)
    else:  # what is said in one project never retires a global lesson
        _add(changes, settings, actor, project, finding, known if home == project else None)


def cite(
    changes: Changes, project: str, item: str, quotes: Sequence[Evidence], *, against: bool = False
) -> None:
    def effect() -> None:
        evidence.add(changes.store, project, item, quotes, against=against)
        lesson_index.rate(changes.store, project, item)

    changes.then(effect)


def _confirm(
    changes: Changes, settings: Settings, actor: str, project: str, known: Lesson, finding: Finding
) -> None:
    cite(changes, project, known.id, finding.evidence)
    changes.report.append(f"Seen again: {known.line}")
    now_stated = finding.lesson.stated and not known.stated
    if not finding.doubt and (now_stated or known.status != "active"):
        # It gains trust, so it takes the wording that was checked: "same" is only the model's word.
        _refine(changes, settings, actor, project, known, finding)


def _refine(
    changes: Changes,
    settings: Settings,
    actor: str,
    project: str,
    known: Lesson,
    finding: Finding,
) -> None:
    new = finding.lesson
    refined = replace(known, status="active", stated=known.stated or new.stated, superseded_by="")
    refined = replace(refined, text=new.text, trigger=new.trigger, key=new.key or known.key)
    cite(changes, project, known.id, finding.evidence)
    suggestion = _suggestion(actor, project, refined, finding, f"Update {known.kind}")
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
