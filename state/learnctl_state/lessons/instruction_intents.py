"""What can be proposed for the person's instruction files."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning import frontmatter
from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.lessons import instruction_edits
from learnctl_learning.text import slug
from learnctl_protocol.errors import Refusal
from learnctl_state.files import read_text
from learnctl_state.history.changes import Changes
from learnctl_state.hosts import installed
from learnctl_state.lessons import destinations
from learnctl_state.lessons.destinations import Note
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals.intent import Intent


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
            owner = Projects(changes.store).get(project)
            destinations.add_instruction(changes, owner, path, self.text, self.section)
        elif (new := instruction_edits.replace(old, self.replaces, self.text)) is not None:
            changes.write(path, new)
        else:
            raise Refusal(f"{path} no longer has the lines that this would replace.")

    def toward(self, home: Home) -> Intent | None:
        if self.replaces:
            return None
        stays = home in installed.homes_of(Path(self.path))
        return self if stays else PlaceNote(self.text, home, self)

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


class MendLine(Intent, frozen=True, tag="mend_line"):
    """One line of the person's, as they would have edited it. No `text` removes it."""

    path: str
    line: str
    text: str
    missing: str = ""
    """The path whose absence is the reason."""

    def stage(self, changes: Changes, project: str) -> None:
        old = destinations.open_text(changes, Path(self.path))
        if (new := instruction_edits.with_line(old, self.line, self.text)) is None:
            raise Refusal(f"{self.path} no longer has that line, or has it twice.")
        changes.write(Path(self.path), new)

    def is_moot(self) -> bool:
        back = bool(self.missing) and os.path.lexists(self.missing)
        return back or self.line not in read_text(Path(self.path)).splitlines()

    def words(self) -> str:
        return self.text or self.line

    def saying(self, words: str) -> Intent:
        return replace(self, text=self.line[: -len(self.line.lstrip())] + words)


class MoveSection(Intent, frozen=True, tag="move_section"):
    """Word for word, into a new rule that is loaded only for files that match `paths`."""

    path: str
    heading: str
    paths: Sequence[str]
    rules: str
    """The folder."""

    def stage(self, changes: Changes, project: str) -> None:
        old = destinations.open_text(changes, Path(self.path))
        if (parts := instruction_edits.cut(old, self.heading)) is None:
            raise Refusal(f'{self.path} no longer has one section "{self.heading}".')
        name = slug(self.heading) or slug(self.paths[0]) or "section"
        head = frontmatter.compose({"paths": list(self.paths)}, "\n")
        rule = head.replace("\n", frontmatter.newline(old)) + parts[1]
        changes.write(Path(self.path), parts[0])
        changes.write(destinations.free_path(changes, Path(self.rules), name), rule)
