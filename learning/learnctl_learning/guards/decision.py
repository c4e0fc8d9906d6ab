"""Deciding on a call or the end of a turn. The hook, the daemon, `guard test` and the back-test
all decide here.

- Of several guards that match, the strictest decides.
- A session keeps the guards of the project that it began in. A command also meets those of the
  repository that it runs in, and a file those of the repository that it lies in.
- What a session has done so far is kept in its `Notes`, which hold no command or message.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec import Struct

from learnctl_learning.guards import commands, paths, programs
from learnctl_learning.guards.effects import Run, Write, effects
from learnctl_learning.guards.git import EVERY_BRANCH, Branches
from learnctl_learning.guards.guard import LEVELS, Guard, Level, listed
from learnctl_learning.guards.surroundings import Location, Surroundings
from learnctl_learning.repositories.place import GLOBAL
from learnctl_learning.shell import commands as shell
from learnctl_learning.shell.commands import Command, Words
from learnctl_learning.steps.actions import Action
from learnctl_learning.text import fingerprint, fold

Notes = dict[str, str]
"""Each key is a kind of note and a guard's `key`, with spaces between.

- `denied GUARD AGENT CALL`: a reminder denied this call. The value names that attempt.
- `worked GUARD`: its `unless_after` has worked since the last edit.
- `due GUARD`: this turn changed one of its files, or ran one of its commands.
- `excused GUARD`: this turn changed a file of its `unless_changed`.

`start` and `turn` are the session's first folder and its current turn. `folder AGENT` is where that
agent was at its last hook.
"""


class Entry(Struct, frozen=True, omit_defaults=True):
    """A guard that is in force."""

    id: str
    project: str
    guard: Guard
    file: str = ""
    shared: bool = False
    offered: dict[str, bool] = {}
    """For a team's guard, whether each checkout has it, by its top. "" stands for any other."""
    not_in: list[str] = []
    """For a global guard, the projects in which its lesson does not hold."""

    @property
    def key(self) -> str:
        return f"{self.project}/{self.guard.fingerprint}"

    def applies(self, where: Location) -> bool:
        is_offered = self.offered.get(where.top, self.offered.get("", True))
        is_here = self.project in (GLOBAL, where.project) and where.project not in self.not_in
        return is_here and is_offered


class Hit(NamedTuple):
    entry: Entry
    part: str
    """The command or the file that matched. It is not redacted."""


class Verdict(NamedTuple):
    stopping: Sequence[Hit] = ()
    """The strictest first."""
    passed: Sequence[Hit] = ()
    """The reminders that have denied this very call before."""
    unchecked: str = ""
    """Why a guard that may apply could not be checked."""

    @property
    def level(self) -> Level | None:
        return self.stopping[0].entry.guard.level if self.stopping else None


class Rulebook:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_program: dict[str, list[tuple[commands.Pattern, Entry]]] = defaultdict(list)
        self._by_path: list[Entry] = []
        self._at_finish: list[Entry] = []
        self._conditional: list[Entry] = []
        self._checks_branches = False
        for entry in entries:
            guard = entry.guard
            for wanted in map(commands.pattern, listed(guard.command)):
                self._by_program[wanted.program].append((wanted, entry))
            if guard.finish:
                self._at_finish.append(entry)
            elif guard.path:
                self._by_path.append(entry)
            if guard.unless_after:
                self._conditional.append(entry)
            self._checks_branches |= bool(guard.on_branch)

    def before(
        self, action: Action, around: Surroundings, notes: Notes, agent: str = "", attempt: str = ""
    ) -> Verdict:
        """Decide on a call that is about to run.

        `attempt` identifies this try, so that checking one try twice does not count as a retry.
        """
        matched, unchecked = self._matched(action, around, notes, by_subagent=bool(agent))
        call = fingerprint(repr(action[:3]).encode(errors="replace").hex()) if matched else ""
        stopping, passed = list[Hit](), list[Hit]()
        for hit in matched:
            note = f"denied {hit.entry.key} {agent} {call}"
            is_reminder = hit.entry.guard.level == "remind"
            if is_reminder and notes.get(note, attempt) != attempt:
                passed.append(hit)
            else:
                stopping.append(hit)
                if is_reminder:
                    notes[note] = attempt
        stopping.sort(key=lambda hit: -LEVELS.index(hit.entry.guard.level))
        return Verdict(stopping, passed, "" if stopping else unchecked)

    def after(
        self,
        action: Action,
        around: Surroundings,
        notes: Notes,
        *,
        worked: bool,
        in_doubt: bool = False,
    ) -> None:
        """Note a call that has run. One that failed may still have changed files.

        A success that is `in_doubt` satisfies no `unless_after`.
        """
        if not (self._conditional or self._at_finish) or not (worked or action.script):
            return
        for effect in effects(action, around):
            if isinstance(effect, Write):
                self._note_write(effect, around, notes)
            elif worked and not action.background and effect.command.ending not in ("||", "&"):
                if not in_doubt:
                    notes.update((f"worked {each.key}", "1") for each in self._satisfied_by(effect))
                hits = self._hits_for_run(effect, around) if self._at_finish else ()
                for entry in (hit.entry for hit in hits if hit.entry.guard.finish):
                    branches = Branches(around).acted_on(effect.folder, effect.git_call)
                    _note_due(entry, branches, notes)

    def finish(self, notes: Notes) -> Verdict:
        """Decide on the end of a turn, and begin the next."""
        due = [
            Hit(entry, "")
            for entry in self._at_finish
            if f"due {entry.key}" in notes
            and not (f"excused {entry.key}" in notes or f"worked {entry.key}" in notes)
        ]
        drop(notes, "due", "excused")
        return Verdict(due)

    def _matched(
        self, action: Action, around: Surroundings, notes: Notes, *, by_subagent: bool
    ) -> tuple[list[Hit], str]:
        branches, hits, unchecked = Branches(around), dict[tuple[str, str], Hit](), ""
        worked = {entry.key for entry in self._conditional if f"worked {entry.key}" in notes}
        chained = set[str]()  # what has to work before the `&&` chain gets this far
        for effect in effects(action, around):
            if isinstance(effect, Run):
                found = self._hits_for_run(effect, around)
                folder, call = effect.folder, effect.git_call
            else:
                found = _hits_for_write(self._by_path, effect, around)
                folder, call = effect.edit.path.rpartition("/")[0], None
            for hit in found:
                entry = hit.entry
                if entry.guard.finish or (by_subagent and entry.guard.main_agent):
                    continue
                if entry.key in worked or entry.key in chained:
                    continue
                names = branches.acted_on(folder, call) if entry.guard.on_branch else [EVERY_BRANCH]
                if is_on(entry.guard, names):
                    hits.setdefault((entry.project, entry.id), hit)
                elif None in names:
                    unchecked = f"{entry.id} cannot tell which branch it acts on"
            if isinstance(effect, Write):
                outdated = {entry.key for entry in self._outdated_by(effect, around)}
                worked, chained = worked - outdated, chained - outdated
                continue
            if effect.command.ending == "&&":
                chained.update(entry.key for entry in self._satisfied_by(effect))
            else:
                chained.clear()
            if effect.command.unread:
                unchecked = "its commands are nested too deeply"
            if self._checks_branches and call and folder:
                branches.follow(folder, call)
        return [*hits.values()], unchecked

    def _hits_for_run(self, run: Run, around: Surroundings) -> Iterator[Hit]:
        for words in run.started:
            for wanted, entry in self._by_program.get(programs.name_of(words[0]), ()):
                if wanted.subcommand and wanted.subcommand.isdisjoint(words):
                    continue
                guard = entry.guard
                if not commands.matches(wanted, [words]) or _runs_any(guard.exceptions, run):
                    continue
                if guard.content and not _holds_any(guard.content, words, run.command):
                    continue
                if any(map(entry.applies, _places_of(run, around))):
                    yield Hit(entry, " ".join(run.command.typed))

    def _satisfied_by(self, run: Run) -> Iterator[Entry]:
        return (entry for entry in self._conditional if _runs_any(entry.guard.unless_after, run))

    def _outdated_by(self, write: Write, around: Surroundings) -> list[Entry]:
        """The guards whose `unless_after` has to work again after this write."""
        if not (places := around.locate(write.edit.path) if self._conditional else ()):
            return []
        return [
            entry
            for entry in self._conditional
            if not _is_by_product(write, places[0], around, entry.guard.path)
        ]

    def _note_write(self, write: Write, around: Surroundings, notes: Notes) -> None:
        if not (places := around.locate(write.edit.path)):
            return
        for entry in self._outdated_by(write, around):
            if not entry.guard.finish:
                drop(notes, f"worked {entry.key}", f"denied {entry.key}")
        for entry, _ in _hits_for_write(self._at_finish, write, around):
            if not _is_by_product(write, places[0], around, entry.guard.path):
                _note_due(entry, [around.branch(write.edit.path.rpartition("/")[0])], notes)
        for entry in self._at_finish:
            wanted = entry.guard.unless_changed
            is_named = any(_names_any(wanted, where.path) for where in places)
            if is_named and not _is_by_product(write, places[0], around, wanted):
                notes[f"excused {entry.key}"] = "1"


def _is_by_product(write: Write, where: Location, around: Surroundings, wanted: str) -> bool:
    """Whether a command wrote or removed what git ignores, such as a log or a cache.

    An ignored file still counts for a guard whose `wanted` paths are ignored, such as `.env*`.
    """
    if write.command is None:
        return False
    rules = around.ignore_rules(where.top)
    named = (each.removeprefix("./").lstrip("/").replace("*", "") for each in listed(wanted))
    if any(paths.is_ignored(each, rules, is_folder=True) for each in named):
        return False
    return paths.is_ignored(where.path, rules, is_folder=write.edit.takes_folder)


def _note_due(entry: Entry, branches: Sequence[str | None], notes: Notes) -> None:
    if is_on(entry.guard, branches):
        notes[f"due {entry.key}"] = "1"
        drop(notes, f"worked {entry.key}")


def drop(notes: Notes, *beginnings: str) -> None:
    for key in [key for key in notes if key.startswith(beginnings)]:
        del notes[key]


def _places_of(run: Run, around: Surroundings) -> Iterator[Location]:
    """Where the session began and, only if that is not enough, where the command runs."""
    if around.start:
        yield around.start
    if run.folder:
        yield from around.locate(run.folder)[:1]


def _hits_for_write(entries: Sequence[Entry], write: Write, around: Surroundings) -> Iterator[Hit]:
    edit = write.edit
    if not entries:
        return
    for where in around.locate(edit.path):
        for entry in entries:
            guard = entry.guard
            if (
                entry.applies(where)
                and _names_any(guard.path, where.path, as_folder=edit.takes_folder)
                and not _names_any(guard.exceptions, where.path)
                and (not guard.content or _adds_any(guard.content, write, around))
            ):
                typed = " ".join(write.command.typed) if write.command else ""
                yield Hit(entry, f"{where.path}, by {typed}" if typed else where.path)


def _holds_any(texts: str, words: Words, command: Command) -> bool:
    """Text that a filter in an argument is given, as in `"$(… | grep -v TEXT)"`, does not count."""
    given = fold(" ".join((*words[1:], command.stdin)))
    held = [text for text in map(fold, listed(texts)) if text in given]
    inner = shell.commands(" ".join(command.typed)) if held else ()
    filtered = fold(" ".join(word for each in inner if _only_filters(each) for word in each.words))
    return any(given.count(text) > filtered.count(text) for text in held)


def _only_filters(command: Command) -> bool:
    deletes = command.program == "sed" and command.words[-1].endswith("d")
    return deletes or command.program in ("grep", "rg")


def _adds_any(texts: str, write: Write, around: Surroundings) -> bool:
    edit = write.edit
    added = [text for text in listed(texts) if text in edit.added]
    removed = around.text(edit.path) if added and edit.replaces_file else edit.removed
    return any(edit.added.count(text) > removed.count(text) for text in added)


def _names_any(patterns: str, path: str, *, as_folder: bool = False) -> bool:
    return any(paths.matches(each, path, as_folder=as_folder) for each in listed(patterns))


def _runs_any(patterns: str, run: Run) -> bool:
    return any(commands.matches(commands.pattern(each), run.started) for each in listed(patterns))


def is_on(guard: Guard, branches: Sequence[str | None]) -> bool:
    if not guard.on_branch or EVERY_BRANCH in branches:
        return True
    wanted = [each.removeprefix("origin/") for each in listed(guard.on_branch)]
    return any(fnmatchcase(name, each) for name in branches if name for each in wanted)
