"""Every feature of the daemon. Hooks are answered, and passes run, in this order."""

from learnctl_daemon import housekeeping
from learnctl_daemon.cleanup import consolidate, curate, tidy
from learnctl_daemon.control import commands, status
from learnctl_daemon.drafts import reflect, turn_end
from learnctl_daemon.forgetting import forget
from learnctl_daemon.history import commands as history
from learnctl_daemon.lessons import (
    briefing,
    distill,
    instincts,
    make_global,
    observe,
    recall,
    remember,
    sharing,
    why,
)
from learnctl_daemon.lessons import commands as lessons
from learnctl_daemon.mistakes import commands as fixes
from learnctl_daemon.mistakes import hints as fix_hints
from learnctl_daemon.outcomes import counting, report
from learnctl_daemon.projects import commands as projects
from learnctl_daemon.review import commands as review
from learnctl_daemon.review import promote as promote_to
from learnctl_daemon.review import propose, upkeep
from learnctl_daemon.runs import commands as runs
from learnctl_daemon.scout import commands as evolve
from learnctl_daemon.scout import scout
from learnctl_daemon.search import commands as search
from learnctl_daemon.signals import detection
from learnctl_daemon.skills import commands as skills
from learnctl_daemon.skills import serving as overlays
from learnctl_daemon.skills import upstream
from learnctl_daemon.transcripts import watcher

_DELIVERY = (briefing, fix_hints, recall, turn_end, overlays)
_RUNNING = (commands, status, runs)
_KNOWLEDGE = (lessons, fixes, why, search, remember, forget, report)
_CONTROL = (review, promote_to, history, skills)
_INSTINCTS = (instincts, evolve, make_global, sharing, projects)
_PASSES = (observe, distill, reflect, scout, propose, consolidate, curate, tidy)
_BACKGROUND = (housekeeping, counting, detection, upkeep, upstream, watcher)

FEATURES = [
    module.FEATURE
    for group in (_DELIVERY, _RUNNING, _KNOWLEDGE, _CONTROL, _INSTINCTS, _PASSES, _BACKGROUND)
    for module in group
]
