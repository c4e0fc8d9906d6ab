"""Reading a failed call: which part of it failed, with which error, and its key."""

import re

from learnctl_learning.hosts.events import HookEvent
from learnctl_learning.hosts.refusals import refusal
from learnctl_learning.mistakes import calls
from learnctl_learning.mistakes.calls import Run
from learnctl_learning.mistakes.failure import Failure
from learnctl_learning.repositories.place import Place
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, basename
from learnctl_learning.steps import errors
from learnctl_learning.steps.errors import Error
from learnctl_learning.steps.steps import EDITS, Call, Step
from learnctl_learning.text import fingerprint

_TOKEN = re.compile(r"[^\s'\"`‘’“”(),;]+")
_QUOTED = re.compile(r"""['"`‘“]([^\s'"`’”]{2,})""")
_SHORT_FLAG = re.compile(r"(?:option|オプション) -- '?(\w)\b")
_INSTALLED = re.compile(r"(?:.*?/)??(?:node_modules|site-packages)/")
_THROWAWAY = re.compile(
    r"(?:/private)?/(?:tmp|var/folders|var/tmp|dev|proc)/|(?:.*/)?(?:tool-results|\.git)/"
)


def failure_in(step: Step, place: Place) -> Failure | None:
    """None unless the step failed in a way that could be a mistake."""
    call = calls.call_of(step)
    if by_host := refusal(step.output):
        found = _started(step, place, Error("other", "", by_host.line, by_host.reason))
        return _refused(found, by_host.by, calls.runs(call, place), place)
    if step.outcome == "denied" or step.tool in EDITS or not (error := errors.named(step.output)):
        return None
    found = _started(step, place, error)
    if step.tool == "Bash":
        return _of_shell(found, error, call, place)
    return _of_tool(found, error, call, place)


def failure_of_event(event: HookEvent) -> Failure | None:
    """The same for a call that a hook has just reported."""
    step = Step(
        "", event.session, 0.0, "tool", "", event.error, event.tool, "error", call=event.call
    )
    return None if event.interrupted else failure_in(step, event.place)


def _started(step: Step, place: Place, error: Error) -> Failure:
    return Failure(
        session=step.session,
        uuid=step.uuid,
        at=step.at,
        host=step.host,
        branch=step.branch,
        skill=step.skill,
        key=fingerprint(error.name),
        cause=error.kind,
        tool=step.tool,
        call=calls.quoted(step, place),
        error=error.line,
        output=step.output,
        words=error.words,
        unguarded=calls.call_of(step).unguarded,
    )


def _refused(found: Failure, by: str, line: list[Run], place: Place) -> Failure:
    """Mark a failure as a refusal. Its key is the hook's reason, or else the first command."""
    found.cause, found.refused_by = "refused", by
    if first := next((run for run in line if run.command.program not in roles.MOVES), None):
        found.command = calls.general_words(first.command, place)
    if by == "a hook" and found.words:
        found.key = fingerprint("refused", errors.name_of(found.words))
    else:
        head = roles.head(first.command) if first else ()
        found.key = fingerprint("refused", by, found.tool, *head)
    return found


def _of_tool(found: Failure, error: Error, call: Call, place: Place) -> Failure | None:
    first_sentence = error.line.partition(". ")[0]
    about_its_path = "/" not in first_sentence or basename(call.path) in first_sentence
    if found.is_about_a_path and call.path and about_its_path:
        return _about_path(found, call.path, calls.folder_of(call, place), call, place)
    tokens = _tokens(first_sentence)
    options = [f"{name}={value}" for name, value in call.options.items() if value in tokens]
    if error.kind == "usage" and options:
        found.blamed = options[0]
        found.key = fingerprint(f"{found.tool} {found.blamed}", error.name)
    elif found.is_about_a_path:
        _take_as_other(found, error)
    return found


def _of_shell(found: Failure, error: Error, call: Call, place: Place) -> Failure | None:
    if error.kind == "pattern":
        found.key, found.of_machine = fingerprint("no matches found", "flag"), True
        return found
    line = calls.runs(call, place)
    if not line:
        return None
    ranks = [_suspicion(run.command, error) for run in line]
    suspects = [run for run, rank in zip(line, ranks, strict=True) if rank == max(ranks)]
    command, folder, _ = suspects[0]
    found.blamed, found.folder = _blamed(command, error), folder
    if len({roles.head(run.command) for run in suspects}) == 1:
        found.command = calls.general_words(command, place)
    if command.ending == "||" and error.kind != "no_program":
        return None  # the agent expected that it might fail
    if found.is_about_a_path and found.blamed:
        return _about_path(found, found.blamed, folder, call, place)
    if found.is_about_a_path and roles.is_viewer(command):
        return None  # looking around finds nothing all the time
    if found.is_about_a_path:
        _take_as_other(found, error)
    elif error.kind == "no_program" and not found.blamed:  # a script lacked it
        found.cause, found.words = "setup", error.name[-50:]
    elif error.kind == "no_program":
        found.of_machine = "/" not in found.blamed
    elif error.kind == "usage":
        found.key = fingerprint(command.program, found.blamed or error.words)
        found.of_machine = roles.is_viewer(command) and bool(found.blamed)
    elif error.kind == "forbidden":
        found.key = fingerprint("operation not permitted")
    elif error.kind == "vague":
        found.key = fingerprint(error.name, *roles.head(command))
    if errors.tells_of_a_refusal(error.line) and error.kind in ("limit", "other", "vague"):
        found.cause, found.refused_by = "refused", "a hook or a policy"
    return found


def _take_as_other(found: Failure, error: Error) -> None:
    """For an error that says "does not exist" of something that is no path of the call's."""
    general = errors.in_general(error.line, error.kind)
    found.cause, found.key, found.words = "other", fingerprint(general.name), general.words


def _about_path(
    found: Failure, typed: str, folder: str, call: Call, place: Place
) -> Failure | None:
    moved = place.start not in ("", call.cwd) and not call.placed
    first_part = typed.removeprefix("./").partition("/")[0]
    if moved and first_part not in ("", ".", "..") and first_part in folder.split("/"):
        found.cause, found.key, found.blamed = "astray", fingerprint("astray"), typed
        return found
    path = found.blamed = calls.from_top(typed, folder, place)
    if installed := _INSTALLED.match(path):  # where packages are installed is for a model to say
        found.cause, found.key = "vague", fingerprint("no_path", installed[0])
        return found
    # In hexadecimal, because a fingerprint ignores case and a path does not.
    found.key = fingerprint(found.cause, path.encode(errors="replace").hex())
    only_asked = found.program == "ls"
    is_lasting = not (_THROWAWAY.match(path + "/") or path == "." or set(path) & set("*?$`{\n"))
    return found if is_lasting and not only_asked else None


def _suspicion(command: Command, error: Error) -> tuple[int, ...]:
    """Higher for the command of a line that more likely gave the error."""
    return (
        error.program in command.words[:1],
        error.line.startswith(f"{command.program}:"),
        not roles.is_chatter(command),
        not (command.piped and roles.is_viewer(command)),
        bool(_blamed(command, error)),
        not (roles.is_viewer(command) or command.program in roles.MOVES),
        len(_tokens(error.line.lower()).intersection(roles.head(command))),
        not roles.looks(command),
    )


def _blamed(command: Command, error: Error) -> str:
    """What the command was given and the error names."""
    arguments, tokens = command.words[1:], _tokens(error.line)
    if error.kind == "no_program":
        return error.program if error.program in command.words[:1] else ""
    if error.kind in ("no_path", "is_folder"):
        named = [f"/{token.rstrip('/')}" for token in tokens]
        for word in command.words:
            path = word.rstrip("/").removeprefix("./").removeprefix("~").removeprefix("/")
            is_operand = word in arguments or "/" in word
            if path and is_operand and any(each.endswith(f"/{path}") for each in named):
                return word
        return ""
    if error.kind == "usage":
        if short := _SHORT_FLAG.search(error.line):
            given = any(re.fullmatch(rf"-\w*{short[1]}\w*", word) for word in arguments)
            return f"-{short[1]}" if given else ""
        flags = [word.partition("=")[0] for word in arguments if roles.is_flag(word)]
        others = [] if roles.is_viewer(command) else [w for w in arguments[::-1] if w != "run"]
        return next((word for word in [*flags, *others] if word in tokens), "")
    particulars = [*_QUOTED.findall(error.line), *sorted(each for each in tokens if "/" in each)]
    typed = (each for each in particulars if any(each in word for word in arguments))
    return next((each for each in typed if each.strip("./")), "")


def _tokens(text: str) -> set[str]:
    tokens = {token.rstrip(":.") for token in _TOKEN.findall(text)}
    return tokens | {token.partition("=")[0] for token in tokens if roles.is_flag(token)}
