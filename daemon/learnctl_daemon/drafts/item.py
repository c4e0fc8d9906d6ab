"""A draft as an item."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.item import WAITING, Item, Kind
from learnctl_learning.drafts import draft_file
from learnctl_learning.drafts.draft_file import Draft
from learnctl_learning.items import ItemId
from learnctl_learning.redaction import redact
from learnctl_learning.text import one_line
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_protocol.messages.remember import Remembered
from learnctl_state.drafts import drafts
from learnctl_state.forgetting import aiming
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence
from learnctl_state.review import held, promotion
from learnctl_state.target import Target


@dataclass
class DraftItem(Item):
    draft: Draft

    def explain(self) -> Explanation:
        store, draft = self.core.store, self.draft
        path = drafts.path_of(store, self.id.project, self.id.name)
        reasoning = (draft.happened, draft.doubt, draft.problem)
        return self._explanation(reasoning, evidence.of_items(store, [self.id]), [path])

    def reword(self, changes: Changes, text: str) -> Remembered:
        words = draft_file.cleaned(redact(text))
        if not words.strip():
            raise Refusal("The text is empty.", "`learnctl review reject ID` drops a draft.")
        held.of(self.core.store, self.id).reword(changes, words)
        return self._reworded(one_line(words))

    def move(self, changes: Changes, to: str | None) -> str:
        return promotion.stage(changes, self.core.config.settings, self.id, to)

    def to_forget(self) -> Target:
        return aiming.of_draft(self.core.store, self.id, self.draft)


def _read(core: Core, project: str, names: Iterable[str | None]) -> Iterator[Item]:
    for name in filter(None, names):
        if draft := drafts.read(Changes(core.store), project, name):
            text = redact(one_line(draft.lesson or draft.title))
            why_not = WAITING if draft.status == "draft" else draft.status
            yield DraftItem(core, ItemId.of("draft", project, name), text, why_not, "draft", draft)


def _listed(core: Core, scope: Scope) -> Iterator[Item]:
    for each in core.scope_projects(scope):
        yield from _read(core, each.id, drafts.ids(core.store, each.id))


def _named(core: Core, scope: Scope, name: str) -> Iterator[Item]:
    for each in core.scope_projects(scope):
        yield from _read(core, each.id, [drafts.named(core.store, each.id, name)])


FEATURE = Feature(kind=Kind("draft", _listed, _named))
