"""What approving a mistake's wording does."""

from msgspec import field
from msgspec.structs import replace

from learnctl_state.history.changes import Changes
from learnctl_state.mistakes import decisions
from learnctl_state.proposals.intent import Intent


class TellMistake(Intent, frozen=True, tag="recall_fix"):
    mistake: str = field(name="fix")
    text: str = field(name="summary")

    def stage(self, changes: Changes, project: str) -> None:
        changes.write(decisions.path_of(changes.store, project, self.mistake), f"{self.text}\n")

    def words(self) -> str:
        return self.text

    def saying(self, words: str) -> Intent:
        return replace(self, text=decisions.checked(words))
