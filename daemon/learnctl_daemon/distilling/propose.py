"""`propose`: recent work against the project's instructions, and edits for review."""

from contextlib import suppress
from itertools import groupby
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.distilling.observe import note_written
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.distilling import propose
from learnctl_learning.distilling.propose import Edit, MoveReply
from learnctl_learning.excerpts.highlights import highlights
from learnctl_learning.redaction import redact
from learnctl_learning.signals.rules import may_lay_down_rule
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, decode, fingerprint, one_line
from learnctl_protocol.errors import Refusal
from learnctl_state.distilling import findings
from learnctl_state.drafts.intents import PromoteDraft
from learnctl_state.history.changes import Changes
from learnctl_state.lessons.instruction_intents import EditInstructions, MoveSection, PlaceNote
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.git import ask_git
from learnctl_state.review import copies
from learnctl_state.runs.chunks import Portion
from learnctl_state.signals import sightings

PORTION = Portion(max_bytes=1_200_000, max_steps=8000)  # only highlights are sent
SIGNAL_BYTES = 600
MOST_BYTES = 20_000
FILE_LIMIT = 2**20
_REMEMBERED = 20
_INSTRUCTING = (EditInstructions, MoveSection, PlaceNote, PromoteDraft)


async def work(run: Run) -> None:
    await run.model.backend()
    root, host = Path(run.project.root), run.store.host
    steps, shown = await _read(run)
    editable = {str(host.main_file(root).relative_to(root)): ""}
    read_only, movable = {}, {}
    for file in [*host.instructions(root), *host.instructions(None)]:
        text = _text(file.path) if file.in_force and file.kind != "memory_topic" else None
        own = file.path.is_relative_to(root) and not file.path.is_relative_to(host.home(None))
        if text is not None and own and file.kind != "memory_index":
            editable[name := str(file.path.relative_to(root))] = text
            if file.splits_into_rules:
                movable[name] = text
        elif text:
            read_only[file.path.name] = text
    earlier = proposals.offered(run.store, [run.project.id])
    proposed = [each.title for each in earlier if isinstance(each.intent, _INSTRUCTING)]
    known = await run_sync(findings.known, run.store, run.project, run.room)
    prompt = propose.prompt(shown, editable, read_only, proposed[-_REMEMBERED:], known, run.room)
    reply = await run.ask(propose.SYSTEM, prompt, propose.ProposeReply, max_tokens=4000)
    edits = propose.check(reply, steps, editable)
    offered = propose.check_moves(reply, movable)
    moves = [each for each in offered if await run_sync(_all_match, root, each.paths)]
    changes = Changes(run.store)
    for edit in edits:
        _submit(run, changes, root, edit)
    given = len(reply.instruction_edits)
    run.note_checks("edit", given=given, limit=propose.EDITS_LIMIT, kept=len(edits))
    for move in moves:
        _submit_move(run, changes, root, move)
    copies.retire(changes, run.settings, run.project.id)
    await run.commit(changes, "Edited the instructions")
    await note_written(run, {each.known_id: each.quote.strip() for each in reply.already_written})


async def _read(run: Run) -> tuple[list[Step], list[Step]]:
    """The next chunk that could bear on the instructions, and its highlights.

    The chunks before it are passed without a call.
    """
    while True:
        chunk = await run_sync(run.read, PORTION)
        run.result.more = chunk.more
        if Path(run.project.root).is_dir() and (shown := await run_sync(_shown, run, chunk.steps)):
            return chunk.steps, shown
        await run.commit(Changes(run.store))
        if not chunk.more or run.options.dry_run:
            raise Skip("nothing_new")


def _shown(run: Run, found: list[Step]) -> list[Step]:
    """The highlights around corrections, rules, cures, and what has to be asked for often."""
    signals, shown = sightings.among(run.store, run.project.id, found), []
    marked = {each.step for each in signals if each.kind in ("correction", "fix", "request")}
    marked |= {step.id for step in found if may_lay_down_rule(step)}
    for _, group in groupby(found, key=lambda step: step.session):
        steps = list(group)
        if own := marked & {step.id for step in steps}:
            shown += highlights(steps, own, len(own) * min(SIGNAL_BYTES, MOST_BYTES // len(marked)))
    return shown


def _submit(run: Run, changes: Changes, root: Path, edit: Edit) -> None:
    path = root / edit.file
    verb = "Add to" if not edit.replaces else "Change in" if edit.text else "Remove from"
    elsewhere = not path.resolve().is_relative_to(root.resolve())
    suggestion = Suggestion(
        intent=EditInstructions(str(path), edit.text, edit.replaces, edit.section),
        kind="instruction",
        actor="propose",
        project=run.project.id,
        target=str(path),
        title=f"{verb} {edit.file}: {clip(one_line(edit.text or edit.replaces), 200)}",
        fingerprint=fingerprint("instruction", run.project.id, edit.replaces, edit.text),
        reason=edit.reason,
        evidence=edit.evidence,
        doubt=edit.doubt or (f"{edit.file} is a link out of the project." if elsewhere else ""),
    )
    try:
        submission.submit(changes, run.settings, suggestion)
    except Refusal as refusal:
        changes.report.append(f"Dropped an edit. {refusal.message}")


def _all_match(root: Path, globs: list[str]) -> bool:
    """A rule whose paths match nothing would never be loaded."""
    listing = ("--no-literal-pathspecs", "ls-files", "--")
    return all(ask_git(root, *listing, f":(glob){each}") for each in globs)


def _submit_move(run: Run, changes: Changes, root: Path, move: MoveReply) -> None:
    path, rules = root / move.file, run.store.host.home(root) / "rules"
    suggestion = Suggestion(
        intent=MoveSection(str(path), move.heading, move.paths, str(rules)),
        kind="judgement",
        actor="propose",
        project=run.project.id,
        target=str(path),
        title=redact(
            f'Move "{move.heading}" of {move.file} into a rule for {", ".join(move.paths)}'
        ),
        fingerprint=fingerprint("move", run.project.id, move.heading),
        reason=move.reason,
    )
    try:
        if path.is_symlink():
            raise Refusal(f"{move.file} is a link, so others may read it too.")
        submission.submit(changes, run.settings, suggestion)
    except Refusal as refusal:
        changes.report.append(f"Dropped a move. {refusal.message}")


def _text(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        return decode(path.read_bytes()) if path.stat().st_size <= FILE_LIMIT else None
    return None


PROPOSE = Pass(name="propose", work=work, reads_turns=True)
