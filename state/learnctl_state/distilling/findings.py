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
    """The lessons and drafts to show a model, as many as fit a prompt of `room` bytes.

    A lesson that was archived because an instruction file says it is still known, so that saying it
    again counts for that lesson. This reads files, so call it in a thread.
    """
    # The model names a lesson by its id, so of two with one id it is shown the project's.
    in_force = {each.lesson.id: each for each in lessons.in_force(store, project.id)}.values()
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


class Stager:
    """Stages what one pass found in one project."""

    def __init__(self, changes: Changes, settings: Settings, actor: str, project: str) -> None:
        self._changes, self._settings = changes, settings
        self._actor, self._project = actor, project

    def stage(self, finding: Finding) -> None:
        """`finding.known` may be a draft, a lesson of this project, or a global lesson."""
        changes, project = self._changes, self._project
        if lessons.is_ruled_out(changes.store, project, finding.lesson):
            return
        home, old = project, None
        if finding.known and ItemId(project, finding.known.id).kind == "lesson":
            home, old = lessons.read_in_force(changes, project, finding.known.id)
        if old is None and (old := _twin(changes, project, finding)):
            finding = finding._replace(relation="same")
        new = finding.lesson
        if old and finding.relation == "same":
            self._confirm(ItemId(home, old.id), old, finding)
        elif old and finding.relation == "refines" and home == project:
            self._refine(old, finding)
        elif old and new.kind == "instinct" and not new.stated:
            self._add(finding, weakened=old if home == project and not finding.doubt else None)
        else:
            self._add(finding, replaced=old)

    def _confirm(self, item: ItemId, old: Lesson, finding: Finding) -> None:
        """Count one more sighting of a lesson, whose words stay as they are."""
        changes = self._changes
        changes.effects.append(Cite(item, finding.evidence))
        changes.report.append(f"Seen again: {old.line}")
        if finding.doubt:
            return
        stated, is_own = old.stated or finding.lesson.stated, item.project == self._project
        if old.status == "pending":
            # Only the model says that they are the same, which cannot approve words that wait for
            # review. The new words take their place, if they need no review themselves.
            if is_own and submission.applies_directly(self._settings, "lesson"):
                heir = replace(finding.lesson, stated=stated, merged=(old.id, *old.merged))
                self._add(finding._replace(lesson=heir), merged=old)
        elif not is_own:
            if old.kind == "instinct" and stated != old.stated:
                # What one project said holds there alone, in a copy that hides the global lesson.
                own = replace(old, stated=True, merged=(item.reference,), source=self._actor)
                self._add(finding._replace(lesson=own))
        elif stated != old.stated or (old.status != "active" and _is_newer(changes, item, finding)):
            self._refine(old, finding._replace(lesson=replace(old, stated=stated)))

    def _refine(self, old: Lesson, finding: Finding) -> None:
        new = finding.lesson
        text, trigger = new.text, new.trigger
        if (old.kind, new.kind) == ("fact", "instinct"):
            text, trigger = new.line, ""
        elif not trigger and old.status == "active":
            trigger = old.trigger
        intent = RewordLesson(old.id, text, trigger, new.key, new.stated)
        self._changes.effects.append(Cite(ItemId(self._project, old.id), finding.evidence))
        suggestion = self._suggestion(intent, intent.applied_to(old), finding, "Update lesson")
        submission.submit(self._changes, self._settings, suggestion)

    def _add(
        self,
        finding: Finding,
        *,
        replaced: Lesson | None = None,
        weakened: Lesson | None = None,
        merged: Lesson | None = None,
    ) -> None:
        """Stage a new lesson. `merged` is a pending lesson that it takes the place of."""
        changes, store, project = self._changes, self._changes.store, self._project
        name = lessons.new_id(changes, project, finding.lesson)
        lesson = replace(finding.lesson, id=name, created=local_day(store.clock()))
        changes.effects.append(citing := Cite(ItemId(project, name), finding.evidence))
        if replaced and _latest(finding.evidence) < _latest(evidence.of(store, project, replaced)):
            # Old sessions are read after fresh ones, so the other lesson was said more recently.
            outdated = replace(lesson, status="superseded", superseded_by=replaced.id)
            lessons.stage(changes, project, outdated)
            changes.report.append(f"Already superseded: {lesson.line}")
            return
        intent, verb = UseLesson(name), "New lesson"
        if merged:
            intent = UseLesson(name, replaces=merged.id)
        elif replaced:
            intent, verb = UseLesson(name, replaces=replaced.id), f"Replace {replaced.id} with"
        elif weakened:
            said = [quote for quote in finding.evidence if quote.speaker == "user"]
            intent = UseLesson(name, contradicts=weakened.id, against=said)
        suggestion = self._suggestion(intent, lesson, finding, verb)
        if weakened:
            suggestion = replace(suggestion, reason=f"It contradicts: {weakened.line}")
        if draft := twins.waiting_draft(changes, project, finding):
            if submission.is_direct(self._settings, suggestion):
                draft_key = ItemId.of("draft", project, draft).key
                lesson = replace(lesson, merged=(*lesson.merged, draft_key))
                drafts.set_status(changes, project, draft, "promoted")
            elif not (replaced or weakened):
                changes.effects.remove(citing)
                changes.report.append(f"Already waits for review as a draft: {lesson.line}")
                return
        lessons.stage(changes, project, replace(lesson, status="pending"))
        if submission.submit(changes, self._settings, suggestion) == "queued":
            changes.fingerprints.append(lesson.fingerprint)
        elif weakened:
            changes.report.append(f"Contradicted: {weakened.line}")

    def _suggestion(self, intent: Intent, new: Lesson, finding: Finding, verb: str) -> Suggestion:
        return Suggestion(
            intent=intent,
            kind="lesson",
            actor=self._actor,
            project=self._project,
            target=f"lesson {new.id}",
            title=f"{verb}: {new.line}",
            fingerprint=new.fingerprint,
            evidence=finding.evidence,
            doubt=finding.doubt,
        )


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


def _latest(quotes: Sequence[Evidence]) -> float:
    return max((quote.at for quote in quotes), default=0)
