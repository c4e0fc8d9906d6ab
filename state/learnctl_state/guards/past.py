"""The back-test: where in the stored turns a guard would have acted."""

import os
import posixpath
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.guards import commands
from learnctl_learning.guards.decision import Entry, Hit, Notes, Rulebook, is_on
from learnctl_learning.guards.guard import Guard, listed
from learnctl_learning.guards.learning import Firing
from learnctl_learning.guards.surroundings import Location
from learnctl_learning.hosts.folders import IN_A_WORKTREE
from learnctl_learning.redaction import redact
from learnctl_learning.repositories.place import GLOBAL, is_within
from learnctl_learning.shell import roles
from learnctl_learning.steps.actions import Action, Edit
from learnctl_learning.steps.steps import EDITS, Step
from learnctl_learning.text import clip, one_line
from learnctl_state.files import read_text
from learnctl_state.hosts import formats
from learnctl_state.projects.place import place_of
from learnctl_state.projects.projects import Projects
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import positions, turns

CALLS_LIMIT = 20_000
_REPLIES = 3
_SAME_START = 80
_SWITCHES = re.compile(r"\b(?:checkout|switch|gh pr merge)\b|…$")  # a line that was cut may too


class Backtest(Struct):
    unit: str
    """`call`, or `turn` for a guard that acts at the end of one."""
    looked_at: int = 0
    firings: list[Firing] = []
    requests: list[Step] = []
    """The message that began each turn in which it would have acted, had a step been left out."""
    near: list[str] = []
    """The calls that only a flag or a condition kept from matching."""
    worded: list[str] = []
    """The other calls that have a pattern's words."""
    untested: int = 0
    """Calls that may have matched, whose text or branch is no longer known."""
    usual_branch: str = ""
    """Given only if no call was made on the guard's branch, which may then be misspelled."""


class _PastSurroundings(NamedTuple):
    """The surroundings of a past call, as far as its step tells."""

    start: Location
    root: str
    ignored: str
    """The project's `.gitignore` as it is today."""
    checked_out: str | None

    def locate(self, path: str) -> list[Location]:
        tops = (top for top in (self.start.top, self.root) if is_within(path, top))
        if not (top := next(tops, "")):
            return []
        return [Location(self.start.project, top, IN_A_WORKTREE.sub("", path[len(top) + 1 :]))]

    def top(self, folder: str) -> str:
        top = self.start.top
        is_here = is_within(folder, top) and not IN_A_WORKTREE.match(folder[len(top) + 1 :])
        return top if is_here else folder

    def branch(self, folder: str) -> str | None:
        return self.checked_out if self.top(folder) == self.start.top else None

    def text(self, path: str) -> str:
        return ""

    def ignore_rules(self, top: str) -> str:
        return self.ignored

    def has_branch(self, folder: str, name: str) -> bool:
        return False

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)


_Calls = list[tuple[Step, _PastSurroundings]]


class Past:
    """A project's latest calls or, for `global`, those of all projects."""

    def __init__(self, store: Store, project: str) -> None:
        scope, self._store = None if project == GLOBAL else project, store
        after = turns.before_last_calls(store, scope, CALLS_LIMIT)
        projects = Projects(store)

        @cache
        def of_folder(owner: str, cwd: str) -> tuple[Location, str, str]:
            home = projects.get(owner)
            top = place_of(home, cwd, "" if os.path.isdir(cwd) else home.root).top
            return Location(owner, top, ""), home.root, read_text(Path(home.root, ".gitignore"))

        self.sessions: dict[str, _Calls] = defaultdict(list)
        """The shell calls and edits of each."""
        branches: dict[tuple[str, str], str] = {}
        for owner, step in turns.tool_calls(store, scope, after, CALLS_LIMIT):
            # A step has the branch as its call left it, so a call that switches began on the last.
            earlier = branches.get((step.session, step.cwd), step.branch)
            branch = (earlier if _may_switch(step) else step.branch) or None
            branches[step.session, step.cwd] = step.branch
            if step.tool == "Bash" or step.tool in EDITS:
                around = _PastSurroundings(*of_folder(owner, step.cwd), branch)
                self.sessions[step.session].append((step, around))

    def test(self, guard: Guard) -> Backtest:
        found = Backtest("turn" if guard.finish else "call")
        files = {formats.session_of(path): path for path in positions.paths(self._store)}
        for session, calls in self.sessions.items():
            spoken = [step for step in turns.messages_of(self._store, session) if step.spoken]
            spoken.sort(key=lambda step: step.id)
            if guard.finish:
                _replay_turns(guard, calls, spoken, found)
            else:
                whole = _in_full(files.get(session, ""), guard, [step for step, _ in calls])
                _replay_calls(guard, calls, spoken, whole, found)
        if guard.on_branch:
            found.usual_branch = self._usual_branch_unless_on(guard)
        found.firings.sort(key=lambda each: each.step.at)
        return found

    def _usual_branch_unless_on(self, guard: Guard) -> str:
        steps = (step for calls in self.sessions.values() for step, _ in calls)
        branches = Counter(step.branch for step in steps if step.branch)
        return branches.most_common(1)[0][0] if branches and not is_on(guard, [*branches]) else ""


def _may_switch(step: Step) -> bool:
    return step.tool == "Bash" and bool(_SWITCHES.search(step.text))


def backtest(store: Store, project: str, guard: Guard) -> Backtest:
    return Past(store, project).test(guard)


def _replay_calls(
    guard: Guard,
    calls: _Calls,
    spoken: list[Step],
    whole: dict[int, Action] | None,
    found: Backtest,
) -> None:
    exact, loose, notes = _rulebook(guard), _rulebook(_loosened(guard)), Notes()
    without_content, unexcused = _rulebook(replace(guard, content="")), _unexcused(guard)
    for step, around in calls:
        action = (whole or {}).get(step.id) or _action_of(step)
        verdict = exact.before(action, around, notes)
        if verdict.stopping:
            shown = _shown(step, verdict.stopping[0])
            found.firings.append(Firing(step, shown, _replies(spoken, step)))
        elif verdict.unchecked or (
            whole is None and without_content.before(action, around, notes).stopping
        ):
            found.untested += 1
        elif hits := loose.before(action, around, {}).stopping:
            found.near.append(_shown(step, hits[0]))
            if unexcused.before(action, around, {}).stopping:
                found.requests += _request(spoken, step)
        elif part := _with_its_words(guard, action):
            found.worded.append(part)
        if not step.refused:
            exact.after(action, around, notes, worked=step.outcome == "ok")
        if step.tool == "Bash" or guard.path:
            found.looked_at += 1


def _replay_turns(guard: Guard, calls: _Calls, spoken: list[Step], found: Backtest) -> None:
    exact, loose, notes = _rulebook(guard), _rulebook(_loosened(guard)), Notes()
    unexcused, its_notes = _unexcused(guard), Notes()
    prompts = [step.id for step in spoken if step.kind in ("prompt", "command")]
    for _, turn in groupby(calls, key=lambda call: bisect(prompts, call[0].id)):
        changed = ""
        for step, around in turn:
            if not step.refused:
                action, worked = _action_of(step), step.outcome == "ok"
                exact.after(action, around, notes, worked=worked)
                unexcused.after(action, around, its_notes, worked=worked)
                if hits := loose.before(action, around, {}).stopping:
                    changed = _shown(step, hits[0])
        found.looked_at += 1
        was_due = unexcused.finish(its_notes).stopping
        if exact.finish(notes).stopping:
            found.firings.append(Firing(step, changed, _replies(spoken, step)))
        elif was_due:
            found.requests += _request(spoken, step)


def _replies(spoken: list[Step], step: Step) -> list[Step]:
    return [each for each in spoken if each.id > step.id][:_REPLIES]


def _request(spoken: list[Step], step: Step) -> list[Step]:
    return [each for each in spoken if each.id < step.id][-1:]


def _unexcused(guard: Guard) -> Rulebook:
    """The guard as it acts when the agent leaves out the step that excuses it."""
    return _rulebook(replace(guard, unless_after="", unless_changed=""))


def _rulebook(guard: Guard) -> Rulebook:
    return Rulebook([Entry("", GLOBAL, guard)])


def _loosened(guard: Guard) -> Guard:
    """The guard without its flags and conditions, for finding near misses."""
    wanted = map(commands.pattern, listed(guard.command))
    heads = (" ".join([each.program, *takewhile(roles.is_bare, each.words)]) for each in wanted)
    return Guard("", "\n".join(heads), guard.path)


def _with_its_words(guard: Guard, action: Action) -> str:
    """The part of a call that has a pattern's words, as `pnpm install` has `npm install`."""
    for words in listed(guard.command):
        if words in action.script:
            text = one_line(redact(action.script))
            return clip(text[max(0, text.find(words) - 40) :], 120)
    return ""


def _action_of(step: Step) -> Action:
    if step.tool == "Bash":
        return Action(step.cwd, step.text)
    return Action(step.cwd, edits=(Edit(step.text),))


def _shown(step: Step, hit: Hit) -> str:
    text = hit.part if step.tool == "Bash" else f"{step.tool} {hit.part}"
    return clip(one_line(redact(text)), 160)


def _in_full(transcript: str, guard: Guard, steps: Sequence[Step]) -> dict[int, Action] | None:
    """By step, the calls that may hold the guard's content. None if the transcript is gone.

    A step keeps no text of an edit, and only the start of a command.
    """
    # The longest ASCII word of each text, which is written the same however JSON escapes it.
    words = [max(re.findall(r"[A-Za-z0-9]*", text), key=len) for text in listed(guard.content)]
    found: dict[int, Action] = {}
    if not words:
        return found
    try:
        for at, action in formats.actions(transcript, words):
            for part in [action._replace(edits=(edit,)) for edit in action.edits] or [action]:
                later = (step for step in steps if step.at >= at and step.id not in found)
                if step := next((step for step in later if _is_step_of(part, step)), None):
                    edits = tuple(edit._replace(path=step.text) for edit in part.edits)
                    found[step.id] = part._replace(cwd=step.cwd, edits=edits)
    except OSError:
        return None
    return found


def _is_step_of(action: Action, step: Step) -> bool:
    if action.edits:
        name = posixpath.basename(action.edits[0].path)
        return step.tool in EDITS and posixpath.basename(step.text) == name
    return step.tool == "Bash" and step.text.startswith(redact(action.script.strip())[:_SAME_START])


def was_objected_to(store: Store, project: str, session: str, at: float) -> bool:
    """Whether the next thing that the person did after that moment was to correct the agent."""
    said = turns.first_spoken(store, project, session, at)
    return said is not None and sightings.is_correction(store, said.id)
