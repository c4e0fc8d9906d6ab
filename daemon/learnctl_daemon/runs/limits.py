"""The checks that stand before every model call. Each raises `Skip` if it is not met."""

from typing import TYPE_CHECKING

from learnctl_daemon.backends.base import Backend
from learnctl_learning.text import fingerprint
from learnctl_protocol.messages.runs import SkipReason
from learnctl_state.clock import MINUTE
from learnctl_state.database import to_json
from learnctl_state.runs import ledger, schedule
from learnctl_state.runs.ledger import Cost
from learnctl_state.runs.schedule import BackendPause
from learnctl_state.settings import Settings
from learnctl_state.transcripts import turns

if TYPE_CHECKING:
    from learnctl_daemon.app import App

DAILY_SHARE = 0.25  # of the budget, kept from backlogs for the daily passes


class Skip(Exception):
    def __init__(self, reason: SkipReason, detail: str = "") -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


def backend_pause(app: "App") -> BackendPause | None:
    pause = app.store.db.get("backend_pause", BackendPause)
    if pause is None or pause.settings != _model_fingerprint(app):
        return None
    return pause if 0 < pause.until - app.clock() < 8 * 86_400 else None


def pause_backend(app: "App", reason: str, seconds: float) -> None:
    pause = BackendPause(reason, app.clock() + seconds, _model_fingerprint(app))
    app.store.db.put("backend_pause", pause)


def resume_backend(app: "App") -> None:
    app.store.db.put("backend_pause", None)


def check_pace(app: "App", settings: Settings, name: str, project: str, cap: int | None) -> None:
    """The back-off, the cooldown and the daily cap: the three that `--force` passes."""
    now = app.clock()
    attempt = schedule.last_attempt(app.store, name, project)
    if attempt and attempt.retry_at > now:
        wait = attempt.retry_at - now
        raise Skip("cooldown", f"Backing off for {wait:.0f} s more after a failure.")
    last = ledger.last_call(app.store, name, project)
    if last is not None and abs(now - last) < (cooldown := settings.limits.cooldown_seconds):
        raise Skip("cooldown", f"Runs are at least {cooldown:g} s apart.")
    if cap is not None and ledger.runs_today(app.store, name, project) >= cap:
        raise Skip("daily_cap", f"Today's {cap} runs are used up.")


def check_budget(app: "App", most: Cost, *, backlog: bool) -> None:
    limits = app.config.settings.limits
    spent = ledger.spent_today(app.store)
    capped = tuple(each.name for each in app.scheduler.passes.values() if each.cap)
    by_capped = ledger.spent_today(app.store, passes=capped)
    for unit, limit, used, used_by_capped, needed in (
        ("${:.2f}", limits.daily_usd, spent.usd, by_capped.usd, most.usd),
        ("{:,.0f} tokens", limits.daily_tokens, spent.tokens, by_capped.tokens, most.tokens),
    ):
        left = limit - used
        if backlog:
            left = min(left, limit * (1 - DAILY_SHARE) - used_by_capped)
        if needed > left or not limit:
            whose = "for backlog" if left < limit - used else "today"
            amounts = unit.format(needed), unit.format(max(0, left))
            raise Skip(
                "budget", "The call could take {}, with {} left ".format(*amounts) + whose + "."
            )


def check_shared_quota(app: "App", backend: Backend, *, history: bool) -> None:
    if not backend.shares_quota:
        return
    settings = app.config.settings
    cap = settings.limits.cli_calls_per_five_hours
    if ledger.calls_in_five_hours(app.store, settings.model.backend) >= cap:
        raise Skip("budget", f"The {cap} calls allowed in five hours are used up.")
    if history:
        idle, now = settings.idle_minutes * MINUTE, app.clock()
        recent = turns.sessions(app.store, "last_at > ?", now - idle)
        if any(session.over_at(idle) > now for session in recent):
            raise Skip("budget", "History waits until no session is active.")


def _model_fingerprint(app: "App") -> str:
    return fingerprint(to_json(app.config.settings.model))
