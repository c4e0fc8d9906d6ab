"""Choosing a backend at install time, and saying what each sends and costs."""

import os
from collections.abc import Sequence

import click

from learnctl_client.output import say
from learnctl_client.setup.plan import Plan
from learnctl_daemon.backends import claude_login, clouds
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.config_edit import ConfigFile
from learnctl_state.files import FileState
from learnctl_state.hosts.profiles import Profile
from learnctl_state.settings import Settings

_RECEIVERS = {"anthropic": "Anthropic", "claude-cli": "its provider", **clouds.TITLES}
BACKENDS = ("anthropic", "claude-cli", "bedrock", "vertex", "none")
# What a cloud needs, and the variables that may already say it.
_CLOUD_KEYS = {
    "bedrock": {"region": ("AWS_REGION", "AWS_DEFAULT_REGION"), "aws_profile": ("AWS_PROFILE",)},
    "vertex": {
        "region": ("CLOUD_ML_REGION",),
        "gcp_project": ("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"),
    },
}


def describe(backend: str, settings: Settings) -> list[str]:
    limits = settings.limits
    sends = (
        "Sends redacted excerpts of your sessions, skills and instructions to "
        f"{settings.model.base_url or _RECEIVERS.get(backend)}."
    )
    daily = f"${limits.daily_usd:.2f} and {limits.daily_tokens:,} tokens a day"
    calls = limits.cli_calls_per_five_hours
    return {
        "anthropic": [
            "Your API key. The recommended way to use a model.",
            sends,
            f"Costs at most {daily}.",
        ],
        "claude-cli": [
            "Your signed-in Claude Code, under your plan's terms and out of its quota.",
            sends,
            f"At most {calls} calls in five hours, and {daily} at list prices.",
        ],
        "bedrock": ["Your AWS account.", sends, f"Costs at most {daily}."],
        "vertex": ["Your Google Cloud project.", sends, f"Costs at most {daily}."],
        "none": [
            "No model. Nothing is sent, and it costs nothing.",
            "Known fixes, `scan`, `remember` and skill forks work without one.",
        ],
    }[backend]


def show(backend: str, settings: Settings) -> None:
    for number, line in enumerate(describe(backend, settings)):
        say(f"  {'' if number else backend:<12}{line}")


def destination(backend: str, profile: Profile, known: Sequence[Profile]) -> str:
    """Where one profile's text goes."""
    if profile.private:
        return "private, so nothing of it goes to a model"
    if backend == "none":
        return "nothing is sent"
    if backend == "claude-cli" and (login := claude_login.among(known)):
        backend += (
            " with its own login" if login == profile else f" with the login of {login.title}"
        )
    return f"its text goes to {backend}"


def ask_which(settings: Settings) -> str:
    say("Which backend should read your sessions?", "bold")
    for backend in BACKENDS:
        show(backend, settings)
    choices = click.Choice(BACKENDS, case_sensitive=False)
    return str(click.prompt("Backend", default=settings.model.backend, type=choices))


def config_plan(paths: Paths, settings: Settings, backend: str, *, asking: bool) -> Plan:
    """Empty unless the person chose something other than what the config says."""
    changes: dict[tuple[str, ...], str] = {}
    if backend != settings.model.backend:
        changes["model", "backend"] = backend
    for name, variables in _CLOUD_KEYS.get(backend, {}).items():
        old = getattr(settings.model, name)
        if (
            backend != settings.model.backend or not old
        ):  # one cloud's region is none of the other's
            value = next(filter(None, map(os.environ.get, variables)), old)
            if asking:
                value = click.prompt(f"model.{name}", default=value, show_default=bool(value))
            changes |= {("model", name): value.strip()} if value != old else {}
    if asking and backend == "none" and settings.reflect == "background":
        say("\nWith no backend, the agent itself can write up a long or corrected session as it")
        say("ends. That takes one more turn, and its notes go in the project's .learnings/.")
        if click.confirm("Turn on inline reflection?"):
            changes["reflect",] = "inline"
    if not changes:
        return {}
    file = ConfigFile(paths.config)
    for key, value in changes.items():
        file.set(key, value)
    return {file.target: file.state()}


def key_plan(
    paths: Paths, settings: Settings, *, chosen: bool, asking: bool, for_service: bool
) -> Plan:
    """A service does not see the shell's variables, so the key goes in a private file."""
    if settings.model.api_key_file or settings.model.api_key_command:
        return {}
    saved = paths.api_key.exists()
    key = os.environ.get("ANTHROPIC_API_KEY", "")
    if asking:
        blank = "uses ANTHROPIC_API_KEY" if key else "leaves it for later"
        question = f"API key (not shown; Enter {'keeps the saved one' if saved else blank})"
        typed = click.prompt(question, default="", show_default=False, hide_input=True)
        key = typed.strip() or ("" if saved else key)
    elif not chosen and (saved or not for_service):
        return {}
    if not (key := key.strip()):
        return {}
    if not (key.isascii() and key.isprintable() and " " not in key):
        message = "The API key has a space or a character that is not ASCII in it."
        raise Refusal(message, "Nothing was changed. Copy the key again.")
    return {paths.api_key: FileState(f"{key}\n".encode(), 0o600)}
