"""Trying a change that no person would see before it applies."""

from anyio.to_thread import run_sync

from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import Failed
from learnctl_daemon.runs.run import Run
from learnctl_daemon.trials.trial import NoCases, Trial
from learnctl_protocol.errors import Refusal
from learnctl_state.proposals.suggestion import Suggestion, staged
from learnctl_state.trials import subjects


async def doubt(run: Run, suggestion: Suggestion, report: list[str]) -> str:
    """Why it must wait, or "". If it cannot be tried, the report says why, and it goes ahead."""
    store, name = run.store, suggestion.skill
    unwanted = run.options.dry_run or not run.settings.limits.trial_usd
    if unwanted or store.ruled_out.has("item", suggestion.fingerprint):
        return ""
    project = run.core.projects.get(suggestion.project)
    history = bool(run.chunk and run.chunk.history)
    files = await run_sync(staged, store, [suggestion])
    try:
        subject = await run_sync(subjects.of_change, store, project, name, files)
        trial = await Trial.plan(run, subject)
        result = await trial.carry_out(backlog=history or run.result.more)
    except NoCases:
        return ""
    except (Refusal, Skip, Failed) as error:
        report.append(f"The change to {name} was not tried. {error}")
        return ""
    report.append(f"Tried the change to {name}: {result.summary}.")
    if result.verdict == "worse":
        return "It did worse in a trial than the text that it would replace."
    return ""
