"""A draft and a new lesson that say one thing. Only the first to wait for review is asked."""

from collections.abc import Sequence

from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.lessons.similarity import says_the_same
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons


def lesson_waits(
    changes: Changes, project: str, key: str, text: str, quotes: Sequence[Evidence]
) -> bool:
    """Whether a lesson waits that says what this new draft would."""
    for name in lessons.pending(changes.store, project):
        lesson = lessons.read(changes, project, name)
        together = _share_a_record(changes, ItemId(project, name), quotes)
        if lesson and says_the_same(lesson, key, text, same_source=together):
            return True
    return False


def draft_waits(changes: Changes, project: str, lesson: Lesson, quotes: Sequence[Evidence]) -> bool:
    """Whether a draft waits that says what this new lesson would."""
    for name in drafts.ids(changes.store, project):
        waits = drafts.status(changes.store, project, name) == "draft"
        if waits and (draft := drafts.read(changes, project, name)):
            together = _share_a_record(changes, ItemId.draft(project, name), quotes)
            if says_the_same(lesson, name.rpartition("-")[0], draft.lesson, same_source=together):
                return True
    return False


def _share_a_record(changes: Changes, item: ItemId, quotes: Sequence[Evidence]) -> bool:
    cited = {quote.uuid for quote in evidence.of_items(changes.store, [item])}
    return any(quote.uuid in cited for quote in quotes)
