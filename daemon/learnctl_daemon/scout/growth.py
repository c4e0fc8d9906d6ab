"""From the scout's first answer to changes, for `scout` and `evolve` alike.

Rules that this module keeps:

- No skill is updated by a model that has not seen its whole text.
- Whatever is new is checked for near-duplicates. If that check cannot finish, it is kept.
- A change that would apply at once is tried first, and waits if it does worse.
- A skill that cannot be written costs only its own idea.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from anyio.to_thread import run_sync
from msgspec import structs

from learnctl_daemon.pacing import paced
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import Failed
from learnctl_daemon.runs.run import Run
from learnctl_daemon.skills.serving import anchored
from learnctl_daemon.trials import gate
from learnctl_learning.scout import duplicates, fitting, ideas
from learnctl_learning.scout.ideas import Creation, Idea, Update
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import submission
from learnctl_state.scout import shelf as shelves
from learnctl_state.scout import staging
from learnctl_state.scout.shelf import Shelf
from learnctl_state.scout.staging import Offer
from learnctl_state.settings import Settings
from learnctl_state.skills import inventory

TEXT_LIMIT = 100_000  # characters of one skill
_UNCHECKED = "The check for near-duplicates could not finish."


async def shelf_of(run: Run) -> Shelf:
    return await run_sync(shelves.read, run.store, anchored(run.core, run.project))


def text_of(run: Run, shelf: Shelf, name: str) -> str:
    return inventory.effective_text(run.store, shelf.skills[name], run.project.id)


async def grow(run: Run, shelf: Shelf, found: Sequence[Idea], seen: Collection[str]) -> Changes:
    """`seen` names the skills whose text the model had when it wrote these."""
    changes = Changes(run.store)
    new = [idea for idea in found if isinstance(idea, Creation)]
    drafts = duplicates.named_apart(new, shelf.catalogue)
    updates = [idea for idea in found if isinstance(idea, Update)]
    placed: list[tuple[Idea, str | None]] = [
        (idea, None if idea.skill in seen else idea.skill) for idea in updates
    ]
    placed += await _twins(run, shelf, drafts, changes.report)
    final = [
        await _fit(run, shelf, idea, name, changes.report) if name else idea
        for idea, name in placed
    ]
    ideas_left = [*filter(None, final)]
    doubts = [await _tried(run, shelf, idea, changes.report) for idea in ideas_left]
    # The files may have changed while the model was asked.
    shelf = await shelf_of(run) if ideas_left else shelf
    async for idea, doubt in paced(run.core, zip(ideas_left, doubts, strict=True)):
        try:
            if offer := _offer(run, shelf, changes, idea):
                _submit(run, changes, shelf, idea, offer, doubt)
        except (Refusal, OSError) as error:
            name = idea.skill if isinstance(idea, Update) else idea.name
            changes.report.append(f"Could not write {name}. {error}")
    return changes


def _submit(run: Run, changes: Changes, shelf: Shelf, idea: Idea, offer: Offer, doubt: str) -> None:
    """Submit an offer. If it revises a waiting proposal, it keeps that one's evidence and doubt."""
    suggestion, revises = offer.suggestion, 0
    quotes, doubt = suggestion.evidence, suggestion.doubt or doubt
    earlier = shelf.waiting.get(idea.basis.revises)
    if earlier and earlier.skill == suggestion.skill:
        quotes = list(dict.fromkeys([*earlier.evidence, *quotes]))
        doubt, revises = doubt or earlier.doubt, idea.basis.revises
    suggestion = structs.replace(suggestion, evidence=quotes, doubt=doubt)
    settings = _deciding(run, offer)
    if submission.submit(changes, settings, suggestion, revises=revises) == "ruled_out":
        changes.report.append(f"Left out, as you turned it down: {suggestion.title}")


def _deciding(run: Run, offer: Offer) -> Settings:
    """One project's autonomy is no licence to change what the others are told."""
    own = run.core.settings(run.project)
    return run.core.settings(offer.reach) if submission.is_direct(own, offer.suggestion) else own


async def _tried(run: Run, shelf: Shelf, idea: Idea, report: list[str]) -> str:
    """Why a change that nobody would review has to wait after all, if it does."""
    with suppress(Refusal, OSError):  # which is reported when it is staged
        offer = _offer(run, shelf, Changes(run.store), idea)
        if offer and submission.is_direct(_deciding(run, offer), offer.suggestion):
            return await gate.doubt(run, offer.suggestion, report)
    return ""


async def _twins(
    run: Run, shelf: Shelf, drafts: Sequence[Creation], report: list[str]
) -> list[tuple[Creation, str]]:
    """Each draft that was not offered before, with the skill that it seems to duplicate, if any."""
    skills = shelf.catalogue
    twins = duplicates.by_name(drafts, skills)
    open_ones = [draft for draft in drafts if draft.name not in twins]
    if open_ones and (skills.entries or skills.offered):
        prompt = duplicates.prompt(open_ones, skills)
        try:
            reply = await run.ask(
                duplicates.SYSTEM, prompt, duplicates.DuplicatesReply, max_tokens=2000
            )
            twins |= duplicates.check(reply, open_ones, skills)
        except (Skip, Failed) as error:
            report.append(f"{_UNCHECKED} {error.detail}")
            drafts = [_unchecked(draft) if draft in open_ones else draft for draft in drafts]
    offered = [name for name, twin in twins.items() if not twin]
    report += [f"Left out {name}: one like it was offered before." for name in offered]
    return [(draft, twins.get(draft.name, "")) for draft in drafts if draft.name not in offered]


def _unchecked(draft: Creation) -> Creation:
    return replace(draft, basis=replace(draft.basis, reason=f"{draft.basis.reason}\n{_UNCHECKED}"))


async def _fit(run: Run, shelf: Shelf, draft: Idea, name: str, report: list[str]) -> Idea | None:
    text = text_of(run, shelf, name)
    if len(text) > TEXT_LIMIT:
        report.append(f"{name} is too long to be shown to the model, so it is not updated.")
        return draft if isinstance(draft, Creation) else None
    prompt = fitting.prompt(draft, name, text)
    reply = await run.ask(fitting.SYSTEM, prompt, fitting.FitReply, max_tokens=3000)
    try:
        fitted = fitting.check(reply, draft, name)
    except ValueError as error:
        raise Failed("invalid_reply", str(error)) from None
    if fitted is None:
        report.append(f"{name} needs no change.")
    return fitted


def _offer(run: Run, shelf: Shelf, changes: Changes, idea: Idea) -> Offer | None:
    if isinstance(idea, Creation):
        return staging.create(changes, run.part, run.project, idea)
    if idea.skill not in shelf.skills:
        raise Refusal("It is no longer in use.")
    if missing := ideas.against(idea, text_of(run, shelf, idea.skill)):
        return staging.update(changes, run.part, run.project, missing, shelf.skills[idea.skill])
    changes.report.append(f"{idea.skill} needs no change.")
    return None
