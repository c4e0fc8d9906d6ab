"""Every pass and every feature of the daemon, each given the parts that it needs."""

from learnctl_daemon import housekeeping, indexing
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.cleanup import consolidate, curate, tidy
from learnctl_daemon.control import commands as control_commands
from learnctl_daemon.control import status
from learnctl_daemon.control.silence import Silence
from learnctl_daemon.distilling import distill, first_run, observe, propose, turn_end
from learnctl_daemon.drafts import item as draft_item
from learnctl_daemon.feature import Feature, Features
from learnctl_daemon.forgetting import clearing, forget
from learnctl_daemon.guards import commands as guard_commands
from learnctl_daemon.guards import item as guard_item
from learnctl_daemon.guards import learn
from learnctl_daemon.guards.checking import Checks
from learnctl_daemon.history import commands as history_commands
from learnctl_daemon.history.spare_copy import Spare
from learnctl_daemon.hooks import Hooks
from learnctl_daemon.items import commands as item_commands
from learnctl_daemon.lessons import briefing, instincts, recall, remember, sharing
from learnctl_daemon.lessons import commands as lesson_commands
from learnctl_daemon.lessons import item as lesson_item
from learnctl_daemon.merging import commands as project_commands
from learnctl_daemon.merging import recognition
from learnctl_daemon.mistakes import commands as mistake_commands
from learnctl_daemon.mistakes import diagnose, following, telling
from learnctl_daemon.mistakes import item as mistake_item
from learnctl_daemon.outcomes import counting, report
from learnctl_daemon.review import commands as review_commands
from learnctl_daemon.review import promote, upkeep
from learnctl_daemon.runs import commands as run_commands
from learnctl_daemon.runs.runner import Runner
from learnctl_daemon.runs.scheduler import Scheduler
from learnctl_daemon.scout import evolve
from learnctl_daemon.search import commands as search_commands
from learnctl_daemon.signals import detection
from learnctl_daemon.skills import commands as skill_commands
from learnctl_daemon.skills import item as skill_item
from learnctl_daemon.skills.serving import Links, Overlays
from learnctl_daemon.skills.upstream import Upstream
from learnctl_daemon.team import commands as team_commands
from learnctl_daemon.team import delivery
from learnctl_daemon.team import item as team_item
from learnctl_daemon.transcripts import watcher
from learnctl_daemon.transcripts.reader import Reader
from learnctl_daemon.trials import background
from learnctl_daemon.trials import commands as trial_commands

PASSES = [
    observe.OBSERVE,
    distill.DISTILL,
    diagnose.DIAGNOSE,
    learn.GUARD,
    propose.PROPOSE,
    consolidate.CONSOLIDATE,
    curate.CURATE,
    tidy.TIDY,
    background.TRIAL,
]
"""In the order in which `run-now` runs them."""
KINDS = (lesson_item, mistake_item, guard_item, draft_item, team_item, skill_item)


def features(
    others: Features,
    reader: Reader,
    hooks: Hooks,
    backends: Backends,
    runner: Runner,
    scheduler: Scheduler,
    links: Links,
) -> list[Feature]:
    """Hooks are answered, chores done and problems listed in this order."""
    spare, checks = Spare(), Checks()
    upstream = Upstream(runner, links)
    return [
        clearing.feature(spare),  # first, as it has to be done whatever else fails
        remember.feature(others),  # these two come before the briefing, which tells what they find
        delivery.NOTICING,
        briefing.feature(others),
        checks.feature(),
        guard_commands.feature(others, checks),
        telling.FEATURE,
        delivery.TELLING,
        team_commands.feature(others),
        following.FEATURE,
        recall.feature(others),
        turn_end.feature(reader),
        links.feature(),
        Overlays().feature(),
        control_commands.feature(backends, runner, others),
        status.feature(reader, hooks, runner, scheduler, others),
        Silence(hooks.heard_at).feature(),
        run_commands.feature(scheduler, backends),
        lesson_commands.feature(others),
        first_run.feature(backends),
        mistake_commands.FEATURE,
        item_commands.feature(others),
        *(each.FEATURE for each in KINDS),
        search_commands.feature(others),
        forget.feature(others, spare),
        report.FEATURE,
        review_commands.FEATURE,
        promote.feature(others),
        history_commands.FEATURE,
        skill_commands.feature(upstream),
        instincts.FEATURE,
        evolve.feature(runner),
        trial_commands.feature(runner),
        sharing.FEATURE,
        project_commands.FEATURE,
        recognition.feature(reader),
        housekeeping.feature(scheduler, backends, others),
        indexing.feature(others),
        detection.FEATURE,
        counting.FEATURE,  # after the signals that it counts
        upkeep.FEATURE,
        upstream.feature(),
        watcher.feature(reader),
        spare.feature(),
    ]
