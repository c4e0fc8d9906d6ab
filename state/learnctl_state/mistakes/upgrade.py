"""Fixes as earlier stores kept them. Their transcripts may be gone by now."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from learnctl_learning.mistakes.pursuit import follow
from learnctl_learning.mistakes.stumble import Remedy, Stumble
from learnctl_learning.projects.place import Place
from learnctl_learning.text import fingerprint
from learnctl_learning.transcripts.steps import Step
from learnctl_state.mistakes import fixes, stumbles
from learnctl_state.mistakes.intents import RecallFix
from learnctl_state.review import proposals
from learnctl_state.store import Store

_SUMMARY = re.compile(r"(?:`` (.*) ``|`(.*)`) failed; (?:`` (.*) ``|`(.*)`) worked", re.DOTALL)


class _Fix(Struct):
    project: str
    session: str
    uuid: str
    at: float
    key: str
    summary: str
    commands: str
    failure: str | None


class _Commands(Struct):
    failed: str
    program: str
    error: str
    worked: str
    unguarded: bool
    risk: str
    old_form: str


def adopt_former_fixes(store: Store) -> None:
    _adopt_proposals(store)
    _adopt_rows(store)


def _adopt_proposals(store: Store) -> None:
    """They held the words to approve only in their file."""
    for proposal in proposals.prepared_by(store, fixes.ACTOR):
        files = [each.after.data for each in proposals.files(store, proposal) if each.after]
        summary = b"".join(files).decode(errors="replace").strip()
        proposals.restate(store, proposal, RecallFix(Path(proposal.target).stem, summary))


def _adopt_rows(store: Store) -> None:
    db = store.db
    if not db.value("SELECT 1 FROM sqlite_master WHERE name = 'former_fixes'"):
        return
    with db.transaction():
        for fix in db.rows(_Fix, "SELECT * FROM former_fixes"):
            old = msgspec.json.decode(fix.commands, type=_Commands)
            stumble = _stumble(fix, old)
            stumbles.save(store, fix.project, [stumble])
            for session, at in stumbles.worked(
                store, fix.project, old.program, old.old_form
            ).items():
                since = [((stumble.program, stumble.form), at)]
                stumbles.note_successes(store, fix.project, session, since)
        db.run("DROP TABLE former_fixes")


def _stumble(fix: _Fix, old: _Commands) -> Stumble:
    """As its two calls would be read today or, if they would not be, quoted whole as before."""
    uuid, quoted = fix.failure or fix.uuid, _SUMMARY.match(fix.summary)
    failed, worked = (quoted[1] or quoted[2], quoted[3] or quoted[4]) if quoted else ("", "")
    output = f"Exit code 1\n{old.error}"
    steps = [
        Step(uuid, fix.session, fix.at, "tool", old.failed, output, "Bash", "error"),
        Step(fix.uuid, fix.session, fix.at, "tool", old.worked, "", "Bash", "ok"),
    ]
    steps[1].unguarded = old.unguarded
    stumble = next(iter(follow([], steps, Place("")).stumbles.values()), None) or Stumble(
        fix.session, uuid, fix.at, "Bash", "other", fix.key, "", failed, failed, old.error
    )
    if stumble.remedy is None:
        stumble.remedy = Remedy("changed", failed, worked, fix.key, risk=old.risk)
        stumble.remedy.uuid, stumble.remedy.at = fix.uuid, fix.at
    stumble.failed, stumble.remedy.worked = failed, worked
    stumble.passed, stumble.remedy.sure = False, True
    stumble.mark = fingerprint("fix", fix.project, fix.key)
    return stumble
