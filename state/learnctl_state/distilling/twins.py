"""Finding a draft and a lesson that say the same, so that one rule is kept only once."""

from collections.abc import Sequence

from learnctl_learning.distilling.findings import Finding
from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.lessons.similarity import says_the_same
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons
from learnctl_state.store import Store


def as_lessons(store: Store, project: str) -> tuple[list[Lesson], list[Lesson]]:
    """The drafts that wait, and those that were rejected, for showing a model what is known."""
    waiting, rejected = [], []
    for name, draft in drafts.listed(Changes(store), project).items():
        if draft.lesson:
            key = name.rpartition("-")[0].replace("-", " ")
            lesson = Lesson(ItemId.of("draft", project, name).key, "fact", draft.lesson, key=key)
            if draft.status == "draft":
                waiting.append(lesson)
            elif store.ruled_out.has("item", draft.fingerprint):
                rejected.append(lesson)
    return waiting, rejected


def lesson_for(
    changes: Changes, project: str, key: str, text: str, quotes: Sequence[Evidence]
) -> Lesson | None:
    """The active or pending lesson that says what this new draft would."""
    store = changes.store
    citing = {each.lesson.id for each in lessons.citing(store, project, [q.uuid for q in quotes])}
    for _, lesson, *_ in lessons.in_force(store, project):
        if says_the_same(lesson, key, text, same_source=lesson.id in citing):
            return lesson
    return None


def waiting_draft(changes: Changes, project: str, finding: Finding) -> str:
    """The id of a draft that waits and says what this new lesson would, or ""."""
    named = finding.known.id if finding.known and finding.relation != "contradicts" else ""
    records = {quote.uuid for quote in finding.evidence}
    for name, draft in drafts.listed(changes, project).items():
        if draft.status == "draft":
            item, key = ItemId.of("draft", project, name), name.rpartition("-")[0]
            together = any(q.uuid in records for q in evidence.of_items(changes.store, [item]))
            if item.key == named or says_the_same(
                finding.lesson, key, draft.lesson, same_source=together
            ):
                return name
    return ""
