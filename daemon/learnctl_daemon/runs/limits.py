"""The checks that stand before every model call. Each raises `Skip` if it is not met."""

from learnctl_daemon.backends.base import Backend
from learnctl_daemon.core import Core
from learnctl_learning.text import fingerprint
from learnctl_protocol.messages.runs import SkipReason
from learnctl_state.clock import MINUTE
from learnctl_state.database import to_json
from learnctl_state.runs import ledger, schedule
from learnctl_state.runs.ledger import Cost
from learnctl_state.runs.tables import BackendPause
from learnctl_state.settings import Settings
from learnctl_state.transcripts import turns

DAILY_SHARE = 0.25  # of the budget, kept from backlogs for the daily passes
TOO_DEAR = "The call could take"


class Skip(Exception):
    def __init__(self, reason: SkipReason, detail: str = "") -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


def backend_pause(core: Core) -> BackendPause | None:
    pause = schedule.backend_pause(core.store)
    if pause is None or pause.settings != model_fingerprint(core):
        return None
    return pause if 0 < pause.until - core.clock() < 8 * 86_400 else None


def pause_backend(core: Core, reason: str, seconds: float) -> None:
    pause = BackendPause(reason, core.clock() + seconds, model_fingerprint(core))
    schedule.pause_backend(core.store, pause)


def check_pace(core: Core, settings: Settings, name: str, project: str, cap: int | None) -> None:
    """The back-off, the cooldown and the daily cap: the three that `--force` passes."""
    now = core.clock()
    attempt = schedule.last_attempt(core.store, name, project)
    if attempt and attempt.retry_at > now:
        wait = attempt.retry_at - now
        raise Skip("cooldown", f"Backing off for {wait:.0f} s more after a failure.")
    last = ledger.last_call(core.store, name, project)
    if last is not None and abs(now - last) < (cooldown := settings.limits.cooldown_seconds):
        raise Skip("cooldown", f"Runs are at least {cooldown:g} s apart.")
    if cap is not None and ledger.runs_today(core.store, name, project) >= cap:
        raise Skip("daily_cap", f"Today's {cap} runs are used up.")


def check_budget(core: Core, most: Cost, capped: tuple[str, ...], *, backlog: bool) -> None:
    limits = core.config.settings.limits
    spent = ledger.spent_today(core.store)
    by_capped = ledger.spent_today(core.store, passes=capped)
    for unit, limit, used, used_by_capped, needed in (
        ("${:.2f}", limits.daily_usd, spent.usd, by_capped.usd, most.usd),
        ("{:,.0f} tokens", limits.daily_tokens, spent.tokens, by_capped.tokens, most.tokens),
    ):
        left = limit - used
        if backlog:
            left = min(left, limit * (1 - DAILY_SHARE) - used_by_capped)
        if (needed > left or not limit) and (needed or not core.config.settings.model.is_local):
            whose = "for backlog" if left < limit - used else "today"
            amount, rest = unit.format(needed), unit.format(max(0, left))
            raise Skip("budget", f"{TOO_DEAR} {amount}, with {rest} left {whose}.")


def check_shared_quota(core: Core, backend: Backend, *, history: bool) -> None:
    if not backend.shares_quota:
        return
    settings = core.config.settings
    cap = settings.limits.cli_calls_per_five_hours
    if ledger.calls_in_five_hours(core.store, settings.model.backend) >= cap:
        raise Skip("budget", f"The {cap} calls allowed in five hours are used up.")
    if history:
        check_idle(core, "History")


def check_idle(core: Core, what: str) -> None:
    idle, now = core.config.settings.idle_minutes * MINUTE, core.clock()
    if any(session.over_at(idle) > now for session in turns.active_since(core.store, now - idle)):
        raise Skip("budget", f"{what} waits until no session is active.")


def model_fingerprint(core: Core) -> str:
    return fingerprint(to_json(core.config.settings.model))
