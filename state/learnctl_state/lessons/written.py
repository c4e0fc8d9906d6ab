"""Which lessons an instruction file says too, and since when.

What the person says after that shows that the file is not enough.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.items import ItemId
from learnctl_state.hosts.said_elsewhere import SaidElsewhere
from learnctl_state.lessons import lesson_index, lessons
from learnctl_state.repositories.git import GitFailed, ask_git, head_of
from learnctl_state.repositories.resolver import Project
from learnctl_state.store import Store


class Written(NamedTuple):
    quote: str
    since: float


def look(store: Store, project: Project, quotes: Mapping[str, str]) -> dict[str, Written]:
    """By lesson, as the files are now. It runs git, so call it in a thread.

    `quotes` are passages in which a model found lessons, which code cannot see in other words.
    """
    files, noted = SaidElsewhere.read(store.host, project.root, ""), _noted(store, project.id)
    found = {}
    for stored in lessons.most_said(store, [project.id]):
        lesson = stored.lesson
        if lesson.id in noted and files.holding(noted[lesson.id].quote):
            found[lesson.id] = noted[lesson.id]
            continue
        quote = files.sentence_for(lesson.text, lesson.trigger) or quotes.get(lesson.id, "")
        if path := files.holding(quote):
            with suppress(GitFailed):  # the next run asks again
                found[lesson.id] = Written(quote, min(_since(path, quote), store.clock()))
    return found


def keep(store: Store, project: str, found: Mapping[str, Written]) -> None:
    noted = _noted(store, project)
    with store.transaction():
        for name in {*noted, *found}:
            if noted.get(name) != found.get(name):
                store.db.run("DELETE FROM written WHERE project = ? AND item = ?", project, name)
                if name in found:
                    sql = "INSERT INTO written VALUES (?, ?, ?, ?)"
                    store.db.run(sql, project, name, *found[name])
                lesson_index.rate(store, project, name)


def has(store: Store, item: ItemId) -> bool:
    return bool(store.db.value("SELECT 1 FROM written WHERE project = ? AND item = ?", *item))


def _noted(store: Store, project: str) -> dict[str, Written]:
    rows = store.db.run("SELECT item, quote, since FROM written WHERE project = ?", project)
    return {item: Written(quote, since) for item, quote, since in rows}


def _since(path: Path, quote: str) -> float:
    """When the file last changed or, if that is earlier, when the words were committed."""
    path = path.resolve()
    search = ("log", "-1", "--format=%ct", f"-S{quote}", "--", path.name)
    committed = ask_git(path.parent, *search) if head_of(path.parent) else b""
    return min(path.stat().st_mtime, float(committed or "inf"))
