"""A pass: work that runs on a schedule, and when it is due."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from learnctl_daemon.core import Core
from learnctl_daemon.runs.run import Work
from learnctl_state.clock import DAY
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs.schedule import Attempt
from learnctl_state.settings import Settings


def daily(core: Core, project: Project, last: Attempt | None, rest: float = DAY) -> float:
    """When a pass is due that rests for a day after each run, unless that run left work."""
    if last is None or last.finished_at is None:
        return core.started_at
    return last.finished_at + (0 if last.more else rest)


@dataclass(frozen=True, kw_only=True)
class Pass:
    name: str
    work: Work
    """Raises `Skip("nothing_new")`, before any call, if it has nothing to look at."""
    due: Callable[[Core, Project, Attempt | None], float | None] = daily
    """When it should next run, or None for not yet."""
    cap: Callable[[Settings], int] | None = None
    """Runs per project and day. A pass without one answers to the budget alone."""
    parts: Sequence["Pass"] = ()
    """They follow it in the same run, each with its own offsets, under its limits."""
    locks: bool = False
    """It holds the memory lock."""
    reads_turns: bool = False
    """It reads chunks, so turns are kept until it has."""
    covers_global: bool = False
    """It runs for `global` too, and not only for projects."""
    switch: Callable[[Settings], bool] | None = None
    """By default its key under `[passes]`, which is a field of `settings.Passes`."""

    def is_on(self, settings: Settings) -> bool:
        own = self.switch(settings) if self.switch else getattr(settings.passes, self.name)
        return bool(settings.enabled and own)

    def parts_on(self, settings: Settings) -> list["Pass"]:
        return [part for part in self.parts if part.is_on(settings)]
