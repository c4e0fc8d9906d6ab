"""Choosing a backend at install time, and saying what each sends and costs."""

import os
from collections.abc import Sequence

import click
from msgspec.structs import replace

from learnctl_client.approval import choose, confirm
from learnctl_client.output import say
from learnctl_client.setup.plan import Plan
from learnctl_daemon.backends import claude_login, claude_program, clouds, openai
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.config_edit import ConfigFile
from learnctl_state.files import FileState
from learnctl_state.hosts.profiles import Profile
from learnctl_state.settings import Model, Settings

_RECEIVERS = {"anthropic": "Anthropic", "claude-cli": "its provider", **clouds.TITLES}
BACKENDS = ("anthropic", "claude-cli", "bedrock", "vertex", "openai", "none")
_OLLAMA = "http://localhost:11434/v1"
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
    address = "" if settings.model.backend == "openai" else settings.model.base_url
    sends = (
        "Sends redacted excerpts of your sessions, skills and instructions to "
        f"{address or _RECEIVERS.get(backend)}."
    )
    daily = f"${limits.daily_usd:.2f} and {limits.daily_tokens:,} tokens a day"
    calls = limits.cli_calls_per_five_hours
    return {
        "anthropic": [
            "Your Anthropic API key.",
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
        "openai": [
            "A server with OpenAI's API: Ollama, llama.cpp, LM Studio, vLLM or OpenAI.",
            *_about_a_server(settings, daily),
        ],
        "none": [
            "No model. Nothing is sent, and it costs nothing.",
            "You still get warnings of repeated failures, `remember` and your own guards.",
            "It cannot find the rules that you keep repeating, or improve skills.",
        ],
    }[backend]


def _about_a_server(settings: Settings, daily: str) -> list[str]:
    if settings.model.backend != "openai":
        return [
            "On this machine, nothing leaves it and it costs $0.",
            f"Elsewhere, at most {daily}.",
        ]
    if settings.model.is_local:
        return [f"Excerpts go to {settings.model.base_url}, on this machine. It costs $0."]
    return [f"Sends redacted excerpts to {settings.model.base_url}.", f"Costs at most {daily}."]


def _lacks(backend: str, settings: Settings) -> str:
    """What a backend needs that is not on this machine, or ""."""
    if backend == "claude-cli" and claude_program.find(settings.model) is None:
        return "needs Claude Code"
    if backend in clouds.TITLES and not clouds.has_library(backend):
        return f"needs the extra `learnctl[{backend}]`"
    return ""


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
    lacking = {name: what for name in BACKENDS if (what := _lacks(name, settings))}
    for backend in BACKENDS:
        if backend not in lacking:
            show(backend, settings)
    for backend, what in lacking.items():
        say(f"  {backend:<12}Not available here: it {what}.", "dim")
    return choose("Backend", BACKENDS, settings.model.backend)


def chosen_model(old: Model, backend: str, base_url: str, name: str, *, asking: bool) -> Model:
    """The model's settings with this backend. `base_url` and `name` are from the command line."""
    new = replace(old, backend=backend)
    if old.backend == "openai" and backend != "openai":  # its address must not get another's key
        new = replace(new, base_url="", fast=Model().fast, deep=Model().deep)
    if backend == "openai" and asking:
        base_url = base_url or click.prompt("The server's address", new.base_url or _OLLAMA)
        name = name or click.prompt("The model", None if new.deep == Model().deep else new.deep)
    if base_url := base_url.strip():
        if not base_url.startswith(("http://", "https://")):
            raise Refusal(f"{base_url} is no address.", f"Give one such as {_OLLAMA}.")
        new = replace(new, base_url=openai.api_url(base_url) if backend == "openai" else base_url)
    if (name := name.strip()) and name != new.deep:
        new = replace(new, fast=name, deep=name)
    if backend == "openai" and not (new.base_url and (name or new.deep != Model().deep)):
        hint = f"For Ollama, add `--base-url {_OLLAMA} --model NAME`."
        raise Refusal("The backend openai needs a server's address and a model.", hint)
    return new


def config_plan(paths: Paths, settings: Settings, model: Model, *, asking: bool) -> Plan:
    """Empty unless the person chose something other than what the config says."""
    backend = model.backend
    changes: dict[tuple[str, ...], str] = {
        ("model", key): value
        for key in ("backend", "base_url", "fast", "deep")
        if (value := getattr(model, key)) != getattr(settings.model, key)
    }
    for name, variables in _CLOUD_KEYS.get(backend, {}).items():
        old = getattr(settings.model, name)
        if backend != settings.model.backend or not old:  # each cloud has its own regions
            value = next(filter(None, map(os.environ.get, variables)), old)
            if asking:
                value = click.prompt(f"model.{name}", default=value, show_default=bool(value))
            changes |= {("model", name): value.strip()} if value != old else {}
    if asking and backend == "none" and settings.reflect == "background":
        say("\nWith no backend, the agent itself can write up a long or corrected session as it")
        say("ends. That takes one more turn, and its notes go in the project's .learnings/.")
        if confirm("Should it do that?"):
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
