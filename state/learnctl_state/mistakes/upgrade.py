"""Carrying over the mistakes of store formats 1 and 2. Their transcripts may be gone by now.

Each stored pair of calls is read again by today's rules. The failure that results keeps the marks
under which the person approved or rejected it, and so its id too.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import msgspec
from msgspec import Struct

from learnctl_learning.inert import inert_line
from learnctl_learning.mistakes.cures import path_cure
from learnctl_learning.mistakes.failure import Cause, Failure, as_code
from learnctl_learning.mistakes.following import follow
from learnctl_learning.mistakes.mistake import id_of, mark_of
from learnctl_learning.repositories.place import GLOBAL, Place
from learnctl_learning.shell.commands import outermost
from learnctl_learning.signals.programs import invocation
from learnctl_learning.steps import errors
from learnctl_learning.steps.steps import CLAUDE_CODE, Call, HostName, Step
from learnctl_learning.text import fingerprint
from learnctl_state.files import read_text
from learnctl_state.mistakes import asking, decisions, failures
from learnctl_state.mistakes.intents import TellMistake
from learnctl_state.proposals import proposals
from learnctl_state.store import Store

_OF_PATHS = ("astray", "no_path", "is_folder")
_SUMMARY = re.compile(r"(?:`` (.*) ``|`(.*)`) failed; (?:`` (.*) ``|`(.*)`) worked", re.DOTALL)


class _OldCure(Struct):
    worked: str = ""
    kind: str = ""
    new: str = ""
    risk: str = ""
    uuid: str = ""
    at: float = 0.0


class _OldFailure(Struct):
    """As format 2 kept one."""

    session: str
    uuid: str
    at: float
    key: str
    failed: str
    error: str
    tool: str = "Bash"
    cause: str = "other"
    """Format 2 had some that there are no more."""
    subject: str = ""
    program: str = ""
    name: str = ""
    mark: str = ""
    wasted: int = 1
    passed: bool = False
    host: HostName = CLAUDE_CODE
    cure: _OldCure | None = msgspec.field(name="remedy", default=None)


def adopt_former_mistakes(store: Store) -> None:
    db = store.db
    if not db.value("SELECT 1 FROM sqlite_master WHERE name = 'former_stumbles'"):
        return
    with db.transaction():
        for proposal in proposals.prepared_by(store, asking.ACTOR):  # format 1 kept only the file
            files = [each.after.data for each in proposals.files(store, proposal) if each.after]
            text = b"".join(files).decode(errors="replace").strip()
            proposals.restate(store, proposal, TellMistake(Path(proposal.target).stem, text))
        for proposal in proposals.queued(store):
            if proposal.latest.actor == proposals.MENDING:  # it may rest on one session's guess
                proposals.move(store, proposal, "withdrawn")
        for project, old in [*_of_format_1(store), *_of_format_2(store)]:
            _adopt(store, project, old)
        db.run("DROP TABLE IF EXISTS former_fixes")
        db.run("DROP TABLE former_stumbles")


def _of_format_1(store: Store) -> Iterator[tuple[str, _OldFailure]]:
    if not store.db.value("SELECT 1 FROM sqlite_master WHERE name = 'former_fixes'"):
        return
    sql = "SELECT project, session, uuid, at, key, summary, commands, failure FROM former_fixes"
    for project, session, uuid, at, key, summary, commands, failure in store.db.run(sql).fetchall():
        kept, quoted = msgspec.json.decode(commands), _SUMMARY.match(summary)
        failed = (quoted[1] or quoted[2]) if quoted else kept["failed"]
        worked = (quoted[3] or quoted[4]) if quoted else kept["worked"]
        old = _OldFailure(session, failure or uuid, at, key, failed, kept["error"])
        old.cure = _OldCure(
            worked, "sandbox" if kept["unguarded"] else "", "", kept["risk"], uuid, at
        )
        old.mark = fingerprint("fix", project, key)
        yield project, old


def _of_format_2(store: Store) -> Iterator[tuple[str, _OldFailure]]:
    for project, data in store.db.run("SELECT project, stumble FROM former_stumbles").fetchall():
        yield project, msgspec.json.decode(data, type=_OldFailure)


def _adopt(store: Store, project: str, old: _OldFailure) -> None:
    refused = errors.tells_of_a_refusal(old.error)
    rejected, approved = _decided(store, project, old)
    if refused:
        for _, path in approved:
            path.unlink(missing_ok=True)  # it would tell the way round
    decided = [*rejected, *(mark for mark, _ in approved if not refused)]
    failure = next(iter(follow([], _steps(old), Place("")).failures.values()), None)
    if failure is None and decided:
        failure = Failure(cause="vague", tool=old.tool, call=old.failed, error=old.error)
        failure.session, failure.uuid = old.session, old.uuid
        failure.at, failure.key = old.at, old.key
    if failure and old.cause in _OF_PATHS and not old.program:
        # Its path was taken from the top of the project, which the call alone no longer shows.
        failure.cause, failure.blamed, failure.key = cast(Cause, old.cause), old.subject, old.key
        moved = old.cure.new if old.cure and old.cure.kind == "path" else ""
        failure.cures = [path_cure(old.subject, moved)] if moved else []
    if failure and (decided or not old.passed):
        kept = [old.mark, *decided, mark_of(project, failure.key)]
        failure.marks = list(dict.fromkeys(filter(None, kept)))
        failure.wasted, failure.calls_left, failure.output = old.wasted, 0, ""
        failures.save(store, project, failure)


def _decided(
    store: Store, project: str, old: _OldFailure
) -> tuple[list[str], list[tuple[str, Path]]]:
    """The marks under which it was rejected, and those under which it was approved, with files."""
    risk = old.cure.risk if old.cure else ""
    heads = {"", *(invocation(command).head for command in outermost(old.failed))}
    marks = [old.mark, mark_of(project, old.key, risk), mark_of(GLOBAL, old.key, risk)]
    marks += [fingerprint("fix", project, f"{old.name}/{head}/{risk}") for head in sorted(heads)]
    # Format 2 knew an approval by its words, whatever the name of its file.
    words = inert_line(
        f"{as_code(old.failed)} failed"
        + (f"; {as_code(old.cure.worked)} worked" if old.cure else "")
    )
    approved = [
        (next((mark for mark in marks if id_of(mark) == path.stem), path.stem[4:]), path)
        for owner in (project, GLOBAL)
        for path in sorted(decisions.path_of(store, owner, "any").parent.glob("fix-*.md"))
        if read_text(path).strip().removesuffix(" with the sandbox off") == words
    ]
    return [mark for mark in marks if store.ruled_out.has("item", mark)], approved


def _steps(old: _OldFailure) -> Iterator[Step]:
    def step(uuid: str, at: float, quoted: str, error: str = "") -> Step:
        quoted = quoted.replace("/@top/", "").replace("/@top", ".")  # format 2 wrote the top so
        tool, *words = quoted.split() or [old.tool]
        if (tool == old.tool and tool != "Bash") or tool in ("Read", "Grep", "Glob", "Edit"):
            options = dict(word.split("=", 1) for word in words if "=" in word)
            call = Call(path=" ".join(word for word in words if "=" not in word), options=options)
        else:
            tool, call = "Bash", Call(command=quoted)
        found = Step(uuid, old.session, at, "tool", call.command, error, tool, host=old.host)
        found.outcome, found.call = "error" if error else "ok", call
        return found

    yield step(old.uuid, old.at, old.failed, old.error)
    if cure := old.cure:
        if cure.kind == "step":
            yield step(cure.uuid, cure.at, cure.new)
        last = step(cure.uuid, cure.at, cure.worked)
        assert last.call
        last.call.unguarded = cure.kind == "sandbox"
        yield last
