"""Following each failure through the next few calls, to see what gets past it.

Rules that this module keeps:

- The change must be what helped. After an edit, only a failure that no edit can cure gets a remedy.
  A call that works again unchanged, with nothing run in between, was no mistake.
- The job must be the same: asking for help, looking at a file or running less is no remedy.
- Success must have been seen: not swallowed by `||`, nor left running in the background. Tests that
  now run and fail have got past whatever kept them from running.
- What is found depends on the steps alone, not on where reading stopped in between.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.mistakes import risks
from learnctl_learning.mistakes.attempts import (
    QUOTE_LIMIT,
    Attempt,
    Run,
    attempt,
    forms,
    runs,
)
from learnctl_learning.mistakes.differences import LACKS, REWRITTEN, SAME, alike, difference
from learnctl_learning.mistakes.failures import ABOUT_PATHS, Failure, failure
from learnctl_learning.mistakes.stumble import Remedy, Stumble
from learnctl_learning.projects.place import Place
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, basename, commands
from learnctl_learning.signals.programs import invocation
from learnctl_learning.text import clip
from learnctl_learning.transcripts.steps import EDITS, Call, Step

_COMMANDS = 8
_CALLS = 25
_CALLS_FOR_A_PATH = 6
_OPEN = 8
_STEPS = 3
_OPENS_FILES = ("Read", *EDITS)
_OUTLASTS_EDITS = ("no_program", "forbidden", "usage", "pattern")

Successes = dict[tuple[str, str], float]
"""When a program last worked in each form."""


class Open(Struct, omit_defaults=True):
    failure: Failure
    attempt: Attempt
    calls: int = 0
    commands: int = 0
    edited: bool = False
    between: list[Attempt] = []
    """The shell lines since, which did more than look."""


class Found(Struct):
    stumbles: dict[tuple[str, str], Stumble] = {}
    """Those that are new or have changed, by their record and key."""
    cured: list[tuple[Step, Stumble]] = []
    """Each remedy for a command, with the step in which it worked."""
    successes: Successes = {}

    def note(self, stumble: Stumble) -> None:
        if stumble.cause != "verdict" or stumble.remedy:
            self.stumbles[stumble.uuid, stumble.key] = stumble


def follow(waiting: list[Open], steps: Iterable[Step], place: Place) -> Found:
    """Take in one agent's next steps. `waiting` holds its open failures, and is updated."""
    found = Found()
    for step in steps:
        if step.kind == "tool" and step.outcome in ("ok", "error", "masked"):
            call = step.call or Call(command=step.text, cwd=step.cwd, unguarded=step.unguarded)
            _take(waiting, step, attempt(step.tool, call, place), found)
    return found


def _take(waiting: list[Open], step: Step, now: Attempt, found: Found) -> None:
    worked = step.outcome == "ok"
    failed = None if worked else failure(now, step.output)
    again = None
    if failed:
        again = next((w for w in waiting if w.failure.stumble.key == failed.stumble.key), None)
    # An install or a build often prints an error's words on its way to success.
    grumbled = step.outcome == "masked" and not (failed and failed.error.cause in _OUTLASTS_EDITS)
    for each in waiting[::-1]:
        each.calls += 1
        each.commands += now.tool == "Bash"
        only_tests = failed and failed.error.cause == "verdict" != each.failure.error.cause
        if ((worked or only_tests) and _settles(each, step, now, found)) or (
            each is not again and (each.commands >= _COMMANDS or each.calls >= _CALLS)
        ):
            waiting.remove(each)
        elif worked or (grumbled and each is not again):
            _meanwhile(each, now)
    if again:  # what was tried in between did not help
        again.failure.stumble.wasted += 1
        found.note(again.failure.stumble)
        again.failure = again.failure._replace(suspects=failed.suspects if failed else [])
        again.attempt, again.commands, again.edited, again.between = now, 0, False, []
    elif failed:
        stumble = failed.stumble
        stumble.session, stumble.uuid, stumble.at = step.session, step.uuid, step.at
        stumble.host = step.host
        stumble.hidden, stumble.skill = step.outcome == "masked", step.skill
        waiting[:] = [*waiting[1 - _OPEN :], Open(failed, now)]
        found.note(stumble)
    elif worked:
        for form in _forms(now):
            found.successes[form] = step.at


def _meanwhile(each: Open, now: Attempt) -> None:
    line = commands(now.line) if now.line else ()
    each.edited |= now.tool in EDITS or any(roles.edits(c) for c in line if not c.nested)
    if each.attempt.line and any(map(roles.works, line)):
        each.between.append(now)


def _settles(each: Open, step: Step, now: Attempt, found: Found) -> bool:
    """Whether this call, which worked, is the end of a failure."""
    stumble = each.failure.stumble
    remedy = None
    if each.attempt.line and now.line and stumble.cause != "astray":
        remedy = _for_command(each, now) or _went_on_with(each, now)
    elif each.attempt.tool == now.tool and stumble.cause not in (*ABOUT_PATHS, "astray"):
        remedy = _for_tool(each, now)
    if stumble.is_about_a_path and (remedy is None or remedy.kind not in ("step", "prefix")):
        remedy = _for_path(each, now)
    if remedy is None:
        return False
    if remedy is SAME or remedy is REWRITTEN:
        stumble.passed, stumble.remedy = True, None
    elif remedy.sure or stumble.remedy is None or stumble.remedy.kind == "instead":
        remedy = replace(remedy, worked=remedy.worked or now.quoted, uuid=step.uuid, at=step.at)
        stumble.remedy = remedy
        stumble.wasted = max(stumble.wasted, each.commands if each.attempt.line else each.calls)
        stumble.wasted += remedy.kind == "step"  # the step itself was needed, the retry was not
        stumble.wasted -= len(each.between) if remedy.kind == "step" else 0
        if remedy.sure and remedy.kind != "path":
            found.cured.append((step, stumble))
    found.note(stumble)
    return remedy.sure


def _for_command(each: Open, now: Attempt) -> Remedy | None:
    before, after = list(runs(each.attempt)), list(runs(now))
    suspects, tried = each.failure.suspects, {roles.weighty(run.command) for run in before}
    for suspect in suspects:
        old = before[suspect]
        for at, new in enumerate(after):
            unseen = new.command.muted and new.command.ending in ("|", ";")
            if (
                new.command.ending in ("||", "&")
                or old.command.piped != new.command.piped
                or unseen
            ):
                continue
            found = difference(old.command, new.command, each.failure)
            if found is None or (suspect != suspects[0] and not found.sure):
                continue
            first = [run for run in after[:at] if roles.weighty(run.command) not in tried]
            found = _explained(each, now, old, new, found, first)
            if found is not SAME or suspect == max(suspects):  # or a later one may have failed
                return found
    return None


def _explained(
    each: Open, now: Attempt, old: Run, new: Run, found: Remedy, first: list[Run]
) -> Remedy:
    """Why `new` worked. `first` is what its line runs before it, and the failed line did not."""
    stumble, error = each.failure.stumble, each.failure.error
    subject = (
        stumble.subject if old.command.program == stumble.program else roles.shape(old.command)
    )
    if now.unguarded and not each.attempt.unguarded:
        return Remedy("sandbox", subject, "", "sandbox", risk=risks.SANDBOX)
    if error.cause not in _OUTLASTS_EDITS and (
        each.edited or any(roles.edits(run.command) for run in first)
    ):
        return SAME
    earlier = [run for line in each.between for run in runs(line)]
    steps = [run for run in (*earlier, *first) if roles.works(run.command)]
    same = found is SAME or found is REWRITTEN
    if steps and error.cause in LACKS and old.command.words[:1] == new.command.words[:1]:
        same = found.kind == "changed"  # no flag supplies what was missing
    involved = [*new.setup, *(run.command for run in first), new.command]
    if stumble.is_about_a_path and roles.is_viewer(old.command):
        return SAME
    if prefix := _prefix(old, new, first):
        shown, cured = (subject, subject) if same else (found.old, found.new or subject)
        gist = prefix if same else f"{prefix} {found.gist}"
        sure = found.sure and error.cause != "verdict"
        found = Remedy("prefix", shown, f"{prefix} {cured}", gist, sure=sure)
    elif same and steps and new.folder == old.folder and not roles.is_viewer(old.command):
        shown = " && ".join(dict.fromkeys(_step(run, old.folder) for run in steps[-_STEPS:]))
        gist = " && ".join(dict.fromkeys(roles.shape(run.command) for run in steps[-_STEPS:]))
        sure = (stumble.definite or error.cause in LACKS) and len(steps) < _STEPS
        found = Remedy("step", subject, shown, gist, sure=sure)
        found.worked = now.quoted if first else clip(f"{shown} && {now.quoted}", QUOTE_LIMIT)
        involved += [command for line in each.between for command in commands(line.line)]
    elif same or error.cause == "verdict":
        return SAME
    failed = commands(each.attempt.line)
    nested = [command for command in commands(now.line) if command.nested and command not in failed]
    told = found.kind in ("prefix", "step")
    return _assessed(found, failed, [*involved, *nested] if told else [new.command])


def _assessed(remedy: Remedy, failed: Sequence[Command], told: Sequence[Command]) -> Remedy:
    remedy.risk = risks.risk(failed, told)
    if not remedy.risk and (starts := risks.packages_run(failed, told)):
        remedy.risk, remedy.starts = risks.DOWNLOAD, starts
    return remedy


def _went_on_with(each: Open, now: Attempt) -> Remedy | None:
    """The first work done after a failure. Only several sessions can make that a remedy."""
    stumble = each.failure.stumble
    done = [run.command for run in runs(now) if roles.works(run.command)]
    if not (done and stumble.form) or each.edited or each.between or stumble.cause == "verdict":
        return None
    head = " ".join(roles.head(done[0]))
    remedy = Remedy("instead", stumble.subject, head, f"{stumble.key} → {head}", sure=False)
    return _assessed(remedy, commands(each.attempt.line), done[:1])


def _prefix(old: Run, new: Run, first: list[Run]) -> str:
    """What now stands before the command: a folder, a sourced file, a variable."""
    setup = [command for command in new.setup if not _among(command, old.setup)]
    if setup:  # what follows a sourced file may be a function of it, which lasts for this line
        setup += [run.command for run in first if roles.works(run.command)]
    parts = [f"{_typed(command)} &&" for command in setup]
    if new.folder not in (old.folder, ".") and not new.folder.startswith(("/", "~", "$")):
        parts.insert(0, f"cd {new.folder} &&")
    variables = [name for name in new.command.variables if name not in old.command.variables]
    return " ".join([*parts, *(clip(each, 80) for each in variables)])


def _step(run: Run, folder: str) -> str:
    typed = _typed(run.command)
    return typed if run.folder in (folder, ".") else f"(cd {run.folder} && {typed})"


def _among(command: Command, others: Iterable[Command]) -> bool:
    """A plain assignment changes nothing for a program, unless it is of a path to search."""
    if not command.words and not any(name.startswith("PATH=") for name in command.variables):
        return True
    return any((command.variables, command.words) == (o.variables, o.words) for o in others)


def _typed(command: Command) -> str:
    words = ('"…"' if roles.is_text(w) else w for w in command.typed)
    return clip(" ".join([*command.variables, *words]), 100)


def _for_tool(each: Open, now: Attempt) -> Remedy | None:
    """The same tool with other options. Their values are told only where they are plain names."""
    old, new, blamed = each.attempt.options, now.options, each.failure.refused
    if each.attempt.path != now.path or each.calls > _CALLS_FOR_A_PATH:
        return None
    changed = [name for name in {**old, **new} if old.get(name) != new.get(name)]
    if blamed:
        if blamed not in changed:
            return SAME
        if blamed in new and now.tool == "Skill" and not _akin(old[blamed], new[blamed]):
            return None
        changed, sure = [blamed], blamed not in new or _akin(old[blamed], new[blamed])
    else:
        line = each.failure.error.line
        named = [name for name in changed if re.search(rf"\b{re.escape(name)}\b", line)]
        given_or_not = [name for name in changed if (name in old) != (name in new)]
        sure = any(name in named for name in given_or_not)
        changed = [name for name in given_or_not if name in named or not sure] or named
    if not changed:
        return SAME if old == new else None
    before, after = (
        [_option(name, given[name]) for name in changed[:3] if name in given]
        for given in (old, new)
    )
    gist = f"{now.tool} {now.path} {before} → {after}"
    remedy = Remedy("options", ", ".join(before), ", ".join(after), gist, sure=sure)
    remedy.risk = risks.risk_in([f" {each} " for each in after or before])
    return remedy


def _option(name: str, value: str) -> str:
    return name if value.isdigit() or value == "…" else f"{name}={value}"


def _akin(old: str, new: str) -> bool:
    return old in new or new in old or alike(old, new)


def _for_path(each: Open, now: Attempt) -> Remedy | None:
    missing = each.failure.stumble.subject
    if each.failure.stumble.cause == "is_folder" or each.calls > _CALLS_FOR_A_PATH:
        return None
    if now.path == missing:
        return SAME if now.tool in _OPENS_FILES else None
    folder, name = posixpath.split(missing)
    for path in _paths(now):
        beside = posixpath.dirname(path) == folder
        if path != missing and (beside or basename(path) == name):
            sure = _is_respelling(name, basename(path)) if beside else _is_move(missing, path)
            if sure or (folder and "." in name and "." in basename(path)):
                return Remedy("path", missing, path, f"{missing} → {path}", sure=sure)
    return None


def _paths(now: Attempt) -> Iterator[str]:
    if now.path:
        yield now.path
    for run in runs(now) if now.line else ():
        if not run.command.muted and run.command.ending != "||":
            words = (w for w in run.command.words if re.fullmatch(r"[\w@~./][\w@./-]*", w))
            yield from (run.path(word) for word in words if "/" in word or "." in word)


def _is_respelling(old: str, new: str) -> bool:
    """`logging.go` for `logger.go`, or `a.yml` for `a.yaml`; but not `a_test.go` for `a.go`."""
    before, after = (re.split(r"[._-]", name.lower()) for name in (old, new))
    if "".join(before) == "".join(after):
        return True
    differing = [(a, b) for a, b in zip(before, after, strict=False) if a != b]
    if len(before) != len(after) or len(differing) != 1:
        return False
    return alike(*differing[0]) or (len(before) > 1 and before[:-1] == after[:-1])


def _is_move(old: str, new: str) -> bool:
    """One path is the other with folders left out."""
    if new.startswith(("/", "~", "..")) and not old.startswith(("/", "~")):
        return False  # another project's file of that name
    shorter, longer = sorted((old.split("/"), new.split("/")), key=len)
    rest = iter(longer)
    return all(part in rest for part in shorter if part)


def _forms(now: Attempt) -> Iterator[tuple[str, str]]:
    """The ways in which a call worked, any of which may be what a mistake says cannot."""
    if now.tool in _OPENS_FILES:
        path = now.path
        while path.strip("/~."):
            yield "", path
            path = path.rpartition("/")[0]
        return
    if now.tool != "Bash":
        if not now.path:
            plain = (f"{n}={v}" for n, v in now.options.items() if v != "…" and not v.isdigit())
            yield from ((now.tool, form) for form in ("", *plain))
        return
    for run in runs(now):
        command = run.command
        if command.words and command.ending not in ("||", "&") and not command.muted:
            known = forms(run, unguarded=now.unguarded)
            start = " ".join(command.words[:2]) if roles.verbs(command) else known.shape
            for form in {known.started, start, known.shape, known.exact, *known.with_flag.values()}:
                yield command.program, form
            yield invocation(command).program, ""  # so that a lesson can tell who ran it
