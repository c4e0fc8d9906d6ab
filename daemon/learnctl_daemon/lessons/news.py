"""The line that the person sees as a session starts: what is new since the last, or nothing."""

from collections.abc import Iterator
from pathlib import Path

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Features
from learnctl_learning.inert import visible
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Briefing
from learnctl_learning.text import clip, count, one_line
from learnctl_state.history import operations
from learnctl_state.lessons import deliveries, lessons
from learnctl_state.repositories.resolver import Project

_QUOTED = 80
_LONGEST = 200


def notices(others: Features, core: Core, project: Project, briefing: Briefing) -> list[str]:
    """Call it before the briefing is recorded as given."""
    found = [*_learned(core, project), *_warned_of(core, briefing), *others.notices(project)]
    found += [f"{problem.message} (learnctl status)" for problem in others.problems()[:1]]
    return [clip(one_line(visible(text)), _LONGEST) for text in found]


def quoted(text: str) -> str:
    return f"“{clip(one_line(visible(text)), _QUOTED)}”"


def _learned(core: Core, project: Project) -> Iterator[str]:
    """What the passes have put in force."""
    store = core.store
    made = operations.made_by_passes(store, project.id, deliveries.announced(store, project.id))
    learned = lessons.delivered_among(store, [*made])
    files = [path for path in map(Path, made) if path.is_file()]
    guards = [path for path in files if path.parent == store.folder(project.id) / "guards"]
    skills = [path for path in files if path.name == "SKILL.md"]
    if learned:
        example = _example([each.lesson.line for each in learned])
        yield f"learned {count(len(learned), 'lesson')}{example} (learnctl lessons)"
    if guards:
        yield f"added {count(len(guards), 'guard')} (learnctl guard list)"
    if skills:
        yield f"wrote {count(len(skills), 'skill')} (learnctl skills list)"
    if made:
        deliveries.announce(store, project.id, max(made.values()))


def _warned_of(core: Core, briefing: Briefing) -> Iterator[str]:
    mistakes = (note for note in briefing.included if note.kind == "mistake")
    told = {ItemId(note.project, note.id): note for note in mistakes}
    if new := [told[item].line for item in deliveries.never_given(core.store, told)]:
        yield f"now warns of {count(len(new), 'mistake')}{_example(new)} (learnctl mistakes)"


def _example(lines: list[str]) -> str:
    return f"{':' if len(lines) == 1 else ', such as'} {quoted(lines[0])}"
