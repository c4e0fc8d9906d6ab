"""What can be proposed for the person's instruction files."""

from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.review import instruction_edits
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes
from learnctl_state.review import destinations
from learnctl_state.review.destinations import Note
from learnctl_state.review.intent import Intent


class EditInstructions(Intent, frozen=True, tag="edit_instructions"):
    """Add `text` under a `section`, or put it in place of the lines that it `replaces`."""

    path: str
    text: str = ""
    replaces: str = ""
    section: str = ""

    def stage(self, changes: Changes, project: str) -> None:
        path = Path(self.path)
        old = destinations.open_text(changes, path)
        if not self.replaces:
            changes.write(path, instruction_edits.add(old, self.text, self.section))
        elif (new := instruction_edits.replace(old, self.replaces, self.text)) is not None:
            changes.write(path, new)
        else:
            raise Refusal(f"{path} no longer has the lines that this would replace.")

    def toward(self, home: Home) -> Intent | None:
        if self.replaces:
            return None
        own = "rule" if Path(self.path).name not in ("CLAUDE.md", "AGENTS.md") else "claude-md"
        return self if home == own else PlaceNote(self.text, home, self)

    def words(self) -> str:
        return self.text

    def saying(self, words: str) -> Intent:
        return replace(self, text=words)


class PlaceNote(Intent, frozen=True, tag="place_note"):
    """A new instruction that the person sent to another home."""

    text: str
    to: Home
    first: EditInstructions | None = None
    """Where it was going, so that it can go back there."""

    def stage(self, changes: Changes, project: str) -> None:
        destinations.place(changes, project, self.to, Note.of(self.text, self.text))

    def home(self) -> Home:
        return self.to

    def toward(self, home: Home) -> Intent:
        back = self.first and replace(self.first, text=self.text).toward(home)
        return back or replace(self, to=home)

    def words(self) -> str:
        return self.text

    def saying(self, words: str) -> Intent:
        return replace(self, text=words)
