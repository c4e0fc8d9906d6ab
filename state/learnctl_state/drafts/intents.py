"""What can be proposed for a draft."""

import re

from learnctl_learning.drafts.draft_file import Home, Status
from learnctl_learning.items import ItemId
from learnctl_protocol.errors import Refusal
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import destinations
from learnctl_state.lessons.destinations import Note
from learnctl_state.proposals.intent import Intent


class PromoteDraft(Intent, frozen=True, tag="promote_draft"):
    draft: str
    to: Home

    def stage(self, changes: Changes, project: str) -> None:
        draft = drafts.read(changes, project, self.draft)
        if draft is None:
            raise Refusal(f"The draft {self.draft} is gone.")
        name = re.sub(r"(?:^draft)?-[0-9a-f]{6}$", "", self.draft)
        note = Note(name, draft.title, draft.lesson, draft.happened, self.item(project).key)
        destinations.place(changes, project, self.to, note)
        status: Status = "archived" if self.to == "archive" else "promoted"
        drafts.set_status(changes, project, self.draft, status)

    def item(self, project: str) -> ItemId:
        return ItemId.of("draft", project, self.draft)

    def home(self) -> Home:
        return self.to

    def toward(self, home: Home) -> Intent:
        return PromoteDraft(self.draft, home)
