"""Every feature of the daemon. Hooks are answered, and passes run, in this order."""

from learnctl_daemon import housekeeping, outcomes, signals, upkeep, upstream, watcher
from learnctl_daemon.delivery import briefing, recall, reflection
from learnctl_daemon.delivery import fixes as fix_hints
from learnctl_daemon.delivery import skills as overlays
from learnctl_daemon.handlers import (
    control,
    evolve,
    fixes,
    forget,
    history,
    instincts,
    lessons,
    projects,
    promote,
    promote_to,
    remember,
    report,
    review,
    runs,
    search,
    sharing,
    skills,
    status,
    why,
)
from learnctl_daemon.passes import (
    consolidate,
    curate,
    distill,
    observe,
    propose,
    reflect,
    scout,
    tidy,
)

_DELIVERY = (briefing, fix_hints, recall, reflection, overlays)
_RUNNING = (control, status, runs)
_KNOWLEDGE = (lessons, fixes, why, search, remember, forget, report)
_CONTROL = (review, promote_to, history, skills)
_INSTINCTS = (instincts, evolve, promote, sharing, projects)
_PASSES = (observe, distill, reflect, scout, propose, consolidate, curate, tidy)
_BACKGROUND = (housekeeping, outcomes, signals, upkeep, upstream, watcher)

FEATURES = [
    module.FEATURE
    for group in (_DELIVERY, _RUNNING, _KNOWLEDGE, _CONTROL, _INSTINCTS, _PASSES, _BACKGROUND)
    for module in group
]
