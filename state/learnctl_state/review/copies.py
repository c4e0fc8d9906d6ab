"""When a rule reaches an instruction file, its copies retire in the same operation."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.text import clip
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.hosts.said_elsewhere import all_said
from learnctl_state.lessons import lessons
from learnctl_state.lessons.instruction_intents import EditInstructions, PlaceNote
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals import proposals
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import GLOBAL
from learnctl_state.review import held
from learnctl_state.settings import Settings
from learnctl_state.skills import additions, removals
from learnctl_state.skills.intents import ImproveSkill

ACTOR = "instructions"


def retire(changes: Changes, settings: Settings, project: str, *, keep: int = 0) -> None:
    """Call it once the instructions are staged. `keep` is the proposal that staged them.

    A project's file takes only that project's copies. A personal one takes every project's.
    """
    store, known = changes.store, Projects(changes.store)
    root = Path(known.get(project).root) if project != GLOBAL.id else None
    for path, before, after in [c for c in changes.files if not store.project_of(c.path)]:
        if after and _is_loaded(changes, root, path):
            old, new = (
                each.data.decode(errors="replace") if each else "" for each in (before, after)
            )

            def says(text: str, trigger: str, old: str = old, new: str = new) -> bool:
                return all_said(new, text, trigger) and not all_said(old, text, trigger)

            for each in [project] if root else [GLOBAL.id, *(p.id for p in known.all())]:
                _retire(changes, settings, each, path, says, keep)


def _is_loaded(changes: Changes, root: Path | None, path: Path) -> bool:
    """In every session. With one host, so is a new file that lies where such files do."""
    host = changes.store.host
    for file in host.instructions(root):
        if file.path.resolve() == path:
            return file.in_force and file.kind != "memory_topic" and not file.readers
    rules = (host.home(root) / "rules").resolve()
    return len(host.all) < 2 and (path == host.main_file(root).resolve() or path.parent == rules)


def _retire(
    changes: Changes,
    settings: Settings,
    project: str,
    home: Path,
    says: Callable[[str, str], bool],
    keep: int,
) -> None:
    store, going = changes.store, []
    for stored in lessons.listed(store, [project]):
        if says(stored.lesson.text, stored.lesson.trigger):
            with suppress(*held.UNUSABLE):
                lesson = lessons.read(changes, project, stored.lesson.id)
                if lesson and lesson.status in ("active", "pending"):
                    lessons.stage(changes, project, replace(lesson, status="archived"))
                    changes.report.append(f"Archived {lesson.id}, as {home.name} now says it.")
    for proposal in proposals.queued(store, [project]):
        with suppress(*held.UNUSABLE):
            texts = (_words(changes, each) for each in proposal.suggestions)
            if proposal.id != keep and all(says(*text) for text in texts):
                going.append(proposal)
                item = held.behind(store, proposal)
                if item and item.item.kind == "draft":
                    item.archive(changes)
                changes.report.append(f"Withdrew #{proposal.id}: {clip(proposal.title, 100)}")
    changes.effects.append(proposals.Withdraw(going))
    for found in additions.in_part(store, project):
        # One that replaces a step also keeps the agent from taking that step.
        if not found.added.supersedes and says(found.added.words, ""):
            reason = f"{home.name} now says the same to every session."
            removals.offer(changes, settings, found, ACTOR, reason, str(home))


def _words(changes: Changes, suggestion: Suggestion) -> tuple[str, str]:
    """What it would tell the agent, and when. Empty if it does more than that."""
    intent, item = suggestion.intent, suggestion.item
    if isinstance(intent, ImproveSkill):
        plain = not (intent.description or intent.addition.supersedes)
        return intent.addition.text if plain else "", ""
    if isinstance(intent, PlaceNote) or (
        isinstance(intent, EditInstructions) and not intent.replaces
    ):
        return intent.text, ""
    if item and item.kind == "draft" and (draft := drafts.read(changes, item.project, item.name)):
        return draft.lesson, ""
    stored = lessons.get(changes.store, *item) if item else None
    if stored and stored.lesson.status == "pending":
        return stored.lesson.text, stored.lesson.trigger
    return "", ""
