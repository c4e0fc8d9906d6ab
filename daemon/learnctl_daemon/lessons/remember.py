"""`remember`, and the prompt that asks for the same. The person said it, so nothing waits.

With no model to read it, a rule that is only laid down is offered for review in the same words.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.logs import log
from learnctl_daemon.pacing import paced
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.inert import wrap
from learnctl_learning.lessons import remembering
from learnctl_learning.signals.rules import plain_rule
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.remember import Remember, Remembered
from learnctl_state.lessons import remembered, stating
from learnctl_state.lessons.remembered import Statement
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.repositories.resolver import GLOBAL, Project


async def remember(others: Features, core: Core, request: Remember) -> Remembered:
    old = await others.find(request.scope, request.replace) if request.replace else None
    project = core.projects.get(old.id.project) if old else core.project(request.scope)
    if core.config.is_off(project):
        raise Refusal(
            f"learnctl is off for {project.name}, so no session there would be told.",
            "`learnctl status` says why.",
        )
    core.projects.note(project)
    if old:
        return await others.reword(request.scope, old, request.text)
    return stating.state(
        core.store, project, Statement(request.text, "", core.clock()), request.if_near
    )


async def on_prompt(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if event.in_subagent:
        return
    if words := remembering.asked(event.words):
        if not (core.paths.skipped / event.session).is_file():
            _remember(core, project, event, words, answer)
    elif (words := plain_rule(event.words)) and _may_offer(core, event):
        said = Statement(words, event.session, core.clock(), asked=False)
        if proposal := _offer(core, project, said):
            step = f"learnctl review approve {proposal.id}"
            answer.notices.append(f"keep “{clip(words, 120)}” as a rule? ({step})")


def _may_offer(core: Core, event: HookEvent) -> bool:
    """During a long write it is left for `catch_up`, which finds it in the transcript."""
    automated = event.automated and not core.config.settings.include_automated
    skipped = (core.paths.skipped / event.session).is_file()
    return not (event.private or automated or skipped or core.writing_aside)


def _offer(core: Core, project: Project, said: Statement) -> Proposal | None:
    settings = core.settings(project)
    if settings.model.backend != "none" and settings.passes.observe:
        return None
    core.projects.note(project)
    return stating.offer(core.store, project, said)


def _remember(
    core: Core, project: Project, event: HookEvent, words: str, answer: HookAnswer
) -> None:
    if event.private:
        answer.notices.append("not remembered, as this profile is private (learnctl remember)")
        return
    if event.automated and not core.config.settings.include_automated:
        # A script may have piped in text that no person wrote.
        answer.notices.append("not remembered, as `include_automated` is off")
        return
    everywhere = remembering.is_for_all_projects(event.words)
    said = Statement(words, event.session, core.clock(), everywhere=everywhere)
    if core.writing_aside:
        core.store.soon(partial(_state_quietly, core, project, said))
        answer.notices.append("to be remembered once a long command has ended (learnctl lessons)")
        return
    try:
        stored = _state(core, project, said)
    except Refusal as refusal:
        answer.notices.append(f"not remembered. {refusal.message}")
        return
    except (OSError, sqlite3.Error) as error:
        log.warning("remember.failed", error=str(error))
        answer.notices.append(
            f"not remembered yet, as it could not be saved: {error} (learnctl doctor)"
        )
        return
    where = "all projects" if stored.project == GLOBAL.id else "this project"
    notice = f"remembered “{clip(stored.text, 120)}”" + (" everywhere" if everywhere else "")
    if stored.near:
        verb = "in place of" if stored.replaced else "beside"
        notice += f" {verb} “{clip(stored.near[0].text, 80)}”"
    answer.notices.append(f"{notice} (learnctl why {stored.id})")
    told = f"learnctl has stored this as {stored.id}, and will tell later sessions in {where}."
    answer.context.append(wrap(told))


def note_missed(core: Core, project: Project, steps: Sequence[Step]) -> None:
    remembered.note_requests(core.store, project.id, steps)


async def catch_up(core: Core) -> None:
    """Store what was asked for while the daemon was down, or too slow to answer."""
    async for project, step in paced(core, remembered.noted(core.store)):
        try:
            if said := remembered.missed(core.store, project, step):
                _state_quietly(core, core.projects.get(project), said)
            remembered.settle(core.store, project, step)
        except OSError as error:  # it is tried again, and holds up no other
            log.warning("remember.failed", project=project, error=str(error))


async def on_start(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if not core.writing_aside:
        await core.as_writer(catch_up(core))


def _state_quietly(core: Core, project: Project, said: Statement) -> None:
    with suppress(Refusal):  # as the hook would have refused it
        if said.asked:
            _state(core, project, said)
        else:
            _offer(core, project, said)


def _state(core: Core, project: Project, said: Statement) -> Remembered:
    core.projects.note(project)
    return stating.state(core.store, GLOBAL if said.everywhere else project, said)


def feature(others: Features) -> Feature:
    return Feature(
        commands=[Command(Remember, partial(remember, others), fresh=["lessons"])],
        hooks={"UserPromptSubmit": on_prompt, "SessionStart": on_start},
        on_steps=note_missed,
        on_history=catch_up,
        chores=[catch_up],
    )
