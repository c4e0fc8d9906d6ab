"""The homes that a draft or a lesson can be promoted to, and what is written in each."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from learnctl_learning import frontmatter
from learnctl_learning.drafts.draft_file import HOMES, Home
from learnctl_learning.inert import inert, inert_line
from learnctl_learning.lessons import instruction_edits
from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson
from learnctl_learning.skills.authoring import append, compose, valid_name
from learnctl_learning.text import clip, fingerprint, one_line, slug, utf16_length
from learnctl_protocol.errors import Refusal
from learnctl_state.clock import local_day
from learnctl_state.files import read_text
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.projects.projects import Projects
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import library
from learnctl_state.skills.provenance import Place

_ANOTHER = "Pick another target with --to."


class Note(NamedTuple):
    """What is promoted."""

    name: str
    title: str
    text: str
    background: str = ""
    cited_as: str = ""
    """The item that its evidence is kept under."""

    @classmethod
    def of(cls, name: str, text: str) -> "Note":
        return cls(name, clip(one_line(text), 100), text)


def named(name: str) -> Home:
    wanted = slug(name)
    for home in HOMES:
        if wanted in (home, f"{home}s"):
            return home
    raise Refusal(f"There is no target {name}.", f"The targets: {', '.join(HOMES)}.")


def suggested(stored: Stored) -> Home:
    """The usual home: auto memory for a note on this machine, a rule for a habit, or CLAUDE.md."""
    if stored.lesson.expires and stored.project != GLOBAL.id:
        return "auto-memory"
    return "rule" if stored.lesson.trigger else "claude-md"


def place(changes: Changes, project: str, home: Home, note: Note) -> None:
    """Write a note to a home. For the archive this does nothing: the caller puts the item away."""
    if home == "archive":
        return
    if not note.text.strip():
        raise Refusal("It has no lesson to promote.", "`learnctl review edit ID` can give it one.")
    name = slug(note.name) or f"lesson-{fingerprint(note.text)[:6]}"
    _PLACES[home](changes, Projects(changes.store).get(project), note._replace(name=name))


def open_text(changes: Changes, path: Path) -> str:
    """Open a file of the user's for changing. It keeps its BOM and line endings."""
    changes.allow(path)
    return changes.text(path)


def add_instruction(
    changes: Changes, project: Project, path: Path, text: str, section: str = ""
) -> None:
    """Refuses if an agent that reads only the start of the file would not get all of it."""
    new = instruction_edits.add(open_text(changes, path), text, section)
    for file in changes.store.host.instructions(Path(project.root) if project.root else None):
        if file.path.resolve() == path.resolve() and len(new.encode()) > file.loaded_bytes:
            raise Refusal(
                f"Only the first {file.loaded_bytes:,} bytes of {path} are read, and it is full.",
                "Shorten it, or pick another target.",
            )
    changes.write(path, new)


def _memory(changes: Changes, project: Project, note: Note) -> None:
    text = inert_line(note.text)
    if len(text) > LINE_LIMIT:
        message = f"It has {len(text):,} characters, and a fact holds {LINE_LIMIT}."
        raise Refusal(message, "Shorten it with `learnctl review edit ID`, or pick another target.")
    if any(each.standing.briefed for each in lessons.saying(changes.store, project.id, text)):
        return
    fact = Lesson(
        id=note.name,
        kind="fact",
        text=text,
        stated=True,
        source="promote",
        created=local_day(changes.store.clock()),
        merged=(note.cited_as,) if note.cited_as else (),
    )
    lessons.stage(changes, project.id, replace(fact, id=lessons.new_id(changes, project.id, fact)))


def _auto_memory(changes: Changes, project: Project, note: Note) -> None:
    if project == GLOBAL:
        raise Refusal("Auto memory belongs to one project, and this is global.", _ANOTHER)
    memory = changes.store.host.memory(_root(project))
    folder = memory.folder
    index = open_text(changes, memory.index_file)
    body = f"\n{inert(note.text)}\n"
    if any(f"({path.name})" in index for path in _copies(folder, note.name, body)):
        return
    topic = free_path(changes, folder, note.name)
    title, hook = clip(re.sub(r"[\[\]]", "", note.title), 60), clip(note.text, 200)
    end = frontmatter.newline(index)
    index += end if index and not index.endswith("\n") else ""
    index += inert_line(f"- [{title}]({topic.name}) — {hook}") + end
    if len(frontmatter.lines(index)) > memory.lines or utf16_length(index) > memory.characters:
        raise Refusal(
            f"{memory.index_file} is full: Claude Code loads only its first {memory.lines} lines, "
            f"or {memory.characters:,} characters.",
            "Shorten it, or pick another target.",
        )
    header = {"name": topic.stem, "description": inert_line(hook), "metadata": {"type": "feedback"}}
    changes.write(topic, frontmatter.compose(header, body))
    changes.write(memory.index_file, index)


def _main_file(changes: Changes, project: Project, note: Note) -> None:
    path = changes.store.host.main_file(None if project == GLOBAL else _root(project))
    add_instruction(changes, project, path, note.text)


def _agents_file(changes: Changes, project: Project, note: Note) -> None:
    path = changes.store.host.agents_file(None if project == GLOBAL else _root(project))
    add_instruction(changes, project, path, note.text)


def _rule(changes: Changes, project: Project, note: Note) -> None:
    folder = changes.store.host.home(None if project == GLOBAL else _root(project))
    rule = instruction_edits.item(note.text)
    if not _copies(folder / "rules", note.name, rule):
        changes.write(free_path(changes, folder / "rules", note.name), rule)


def _skill(changes: Changes, project: Project, note: Note) -> None:
    steps = re.split(r"(?m)^(?:\d+[.)]|[-*]) +", note.text)
    place = Place(changes.store.folder(project.id), valid_name(note.name), "skill")
    if changes.read(place.main) != compose("skill", place.name, note.title, steps).encode():
        library.create(changes, project.id, "skill", note.name, note.title, steps)


def _ideas(changes: Changes, project: Project, note: Note) -> None:
    path = changes.store.folder(GLOBAL.id) / "ideas.md"
    source = f"{local_day(changes.store.clock())}, {project.name}"
    parts = (f"## {inert_line(note.title)}", source, note.background, note.text)
    entry = inert("\n\n".join(filter(None, parts))) + "\n"
    if entry not in (notebook := open_text(changes, path) or "# Ideas\n"):
        changes.write(path, append(notebook, entry))


def _root(project: Project) -> Path:
    if not project.root or not Path(project.root).is_dir():
        raise Refusal(f"The folder of {project.name} is gone.", _ANOTHER)
    return Path(project.root)


def _copies(folder: Path, name: str, body: str) -> list[Path]:
    """The files that an earlier promotion of the same words left."""
    found = folder.glob(f"{name}*.md")
    return [path for path in found if frontmatter.split(read_text(path)).body == body]


def free_path(changes: Changes, folder: Path, name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    paths = (folder / f"{each}.md" for each in names if each not in ("skill", "memory"))
    path = next(path for path in paths if not changes.state(path) and not path.exists())
    changes.allow(path)
    return path


_PLACES: dict[Home, Callable[[Changes, Project, Note], None]] = {
    "memory": _memory,
    "auto-memory": _auto_memory,
    "claude-md": _main_file,
    "agents-md": _agents_file,
    "rule": _rule,
    "skill": _skill,
    "ideas": _ideas,
}
