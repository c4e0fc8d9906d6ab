"""`skills try` and `review try`."""

from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.item import Item
from learnctl_daemon.review import upkeep
from learnctl_daemon.runs.run import Options, Run
from learnctl_daemon.runs.runner import Runner
from learnctl_daemon.skills.item import SkillItem
from learnctl_daemon.skills.serving import anchored
from learnctl_daemon.trials.trial import Trial, cases_of
from learnctl_learning.text import fold
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_protocol.messages.trials import TrialView, Try
from learnctl_state.proposals import proposals
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.review import preview, queue
from learnctl_state.skills import inventory
from learnctl_state.trials import results, subjects
from learnctl_state.trials.subjects import Subject


async def answer(runner: Runner, core: Core, request: Try) -> TrialView:
    if request.of_proposal:
        subject = await _of_proposal(core, await upkeep.find(core, request.scope, request.name))
    else:
        subject = await _of_skill(core, request)
    await run_sync(partial(cases_of, core.store, subject, shell=request.shell))
    found: list[TrialView] = []

    async def work(run: Run) -> None:
        trial = await Trial.plan(run, subject, runs=request.runs, shell=request.shell)
        attended = bool(progress.sink.get())
        found.append(trial.view if request.dry_run else await trial.carry_out(attended=attended))

    options = Options(requested=True, dry_run=request.dry_run)
    ran = await runner.run("try", subject.project, options, work)
    if not found:
        raise Refusal(
            f"{subject.skill} was not tried. {ran.detail}", "Review works without a trial."
        )
    return found[0]


async def _of_proposal(core: Core, proposal: Proposal) -> Subject:
    queue.check(core.store, proposal, looking=True)
    proposals.require_open(proposal)
    if proposal.state == "stale":
        raise Refusal(preview.problem(core.store, proposal))
    return await run_sync(results.subject_of, core.store, proposal)


async def _of_skill(core: Core, request: Try) -> Subject:
    """The change to it that waits, if just one does. Otherwise what has been made of it so far."""
    project = anchored(core, core.project(request.scope))
    skills = await run_sync(inventory.inventory, core.store, project)
    queued = proposals.waiting(core.store, [project.id, "global"])
    name = fold(request.name)
    waiting = [each for each in queued if name and fold(each.latest.skill) == name]
    if len(waiting) == 1:
        return await _of_proposal(core, waiting[0])
    skill = inventory.find(skills, request.name)
    subject = await run_sync(subjects.of_skill, core.store, project, skill)
    if waiting and subject.before == subject.after:
        numbers = ", ".join(str(each.id) for each in waiting)
        hint = f"`learnctl review try ID` tries one of them: {numbers}."
        raise Refusal(f"Several changes to {skill.name} wait.", hint)
    return subject


async def explain(core: Core, item: Item, explanation: Explanation) -> None:
    if isinstance(item, SkillItem):
        listed = partial(results.listed, core.store, [item.project, "global"], skill=item.id.name)
        explanation.trials = await run_sync(listed)


def feature(runner: Runner) -> Feature:
    return Feature(explains=explain, commands=[Command(Try, partial(answer, runner))])
