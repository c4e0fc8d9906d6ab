"""`config` and `exclude`. They work with the daemon down, which notices the change by itself."""

import difflib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from learnctl_client.connection import NotRunning, ask, is_running
from learnctl_client.options import here, json_option
from learnctl_client.output import print_json, say, say_exactly, tell
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.status import FindProject, Ping
from learnctl_protocol.paths import Paths
from learnctl_state import config as configs
from learnctl_state.repositories import spelling
from learnctl_state.repositories.resolver import GLOBAL, Project, Resolver, checkout_of, folder_of
from learnctl_state.settings import PROJECT_ONLY, Settings

if TYPE_CHECKING:
    from learnctl_state.config_edit import ConfigFile, Key


def _complete_key(_context: click.Context, _argument: click.Parameter, typed: str) -> list[str]:
    return [key for key in _keys() if key.startswith(typed)]


key_argument = click.argument("key", shell_complete=_complete_key)
project_option = click.option(
    "--project", metavar="NAME", help="For one project: a name, id, remote or path, such as `.`."
)


@click.group()
def config() -> None:
    """Show and change the settings. The daemon picks up a change at once."""


@config.command()
@project_option
@json_option
def show(project: str | None, as_json: bool) -> None:
    """Show every setting in force. Defaults are dimmed."""
    values = _in_force(project)
    if as_json:
        print_json(values)
        return
    defaults = dict(_flat(msgspec.to_builtins(Settings())))
    for key, value in _flat(values):
        unset = value is None
        line = f"# {key} follows the preset" if unset else f"{key} = {_toml(value)}"
        say_exactly(line, "dim" if value == defaults.get(key) else "")


@config.command()
@key_argument
@project_option
@json_option
def get(key: str, project: str | None, as_json: bool) -> None:
    """Print one setting, such as limits.daily_usd."""
    from learnctl_state.config_edit import lookup, parse_key

    parts = parse_key(key)
    if project is None and parts[0] in PROJECT_ONLY:
        raise Refusal(f"{key} is a setting of one project.", "Add `--project .` for this one.")
    value = lookup(_in_force(project), parts)
    if value is None and ".".join(parts) not in _keys():
        near = difflib.get_close_matches(key, _keys(), 1)
        hint = f"Did you mean {near[0]}?" if near else "`learnctl config show` lists them."
        raise Refusal(f"There is no setting {key}.", hint)
    if as_json:
        print_json({"key": key, "value": value})
    else:
        say_exactly("" if value is None else value if isinstance(value, str) else _toml(value))


@config.command("set", context_settings={"ignore_unknown_options": True})
@key_argument
@click.argument("value")
@project_option
def set_(key: str, value: str, project: str | None) -> None:
    """Change one setting, and keep your comments.

    \b
    learnctl config set preset gentle
    learnctl config set passes.tidy true --project .
    learnctl config set tidy.paths '["docs/agents.md"]'
    """
    from learnctl_state.config_edit import readings

    with _editing(key, project) as (file, parts):
        file.set(parts, *readings(value))
        _save(file, f"Set {_dotted(parts)}.")


@config.command()
@key_argument
@project_option
def unset(key: str, project: str | None) -> None:
    """Take a setting out, so that its default holds again."""
    with _editing(key, project) as (file, parts):
        if file.unset(parts):
            _save(file, f"Removed {_dotted(parts)}.")
        else:
            say(f"{_dotted(parts)} is not set.")


@config.command()
@json_option
def path(as_json: bool) -> None:
    """Print where config.toml is."""
    found = str(Paths.locate().config)
    tell({"path": found}, as_json, found)


@click.command()
@click.argument("folder", required=False, type=click.Path())
@click.option("--remove", is_flag=True, help="End its exclusion.")
@click.option("--list", "listing", is_flag=True, help="Only show what is excluded.")
@json_option
def exclude(folder: str | None, remove: bool, listing: bool, as_json: bool) -> None:
    """Neither learn from sessions in a folder nor tell them anything, and purge their turns.

    The default is the current project, with its worktrees.
    """
    outcome = "" if listing else _exclude(folder, remove)
    rules = configs.load(Paths.locate().config).settings.exclude
    tell({"excluded": rules}, as_json, outcome or "\n".join(rules) or "Nothing is excluded.")


def _exclude(folder: str | None, remove: bool) -> str:
    target = folder_of(os.path.join(here(), os.path.expanduser(folder or ".")))
    if not folder and (checkout := checkout_of(Path(target))):
        target = folder_of(str(checkout.main))
    if not (remove or os.path.isdir(target)):
        raise Refusal(f"There is no folder {target}.")
    path = Paths.locate().config
    project = _project(target) if remove and os.path.isdir(target) else GLOBAL
    with _editing("exclude", None) as (file, key):
        listed = configs.load(path).settings.exclude
        others = [e for e in listed if not (_means(e, target) or configs.was_at(e, project))]
        if remove != (len(others) == len(listed)):
            file.set(key, others if remove else [*others, target])
            file.save()
    if not remove:
        return f"{target} is excluded. The lessons learned there stay: see `learnctl forget`."
    if configs.load(path).excludes(project, target):
        raise Refusal(f"Another rule still excludes {target}.", "`learnctl config show` has it.")
    return f"{target} is not excluded."


def _means(entry: str, folder: str) -> bool:
    """Whether an entry of `exclude` is this folder's path.

    A bare name is never that: it excludes every folder of that name.
    """
    is_path = entry.startswith(("/", "~"))
    return is_path and spelling.same(folder_of(os.path.expanduser(entry)), folder)


def _project(name: str) -> Project:
    """The project with this name. The daemon is asked, except for a folder while it is down."""
    folder = os.path.join(here(), os.path.expanduser(name))
    is_folder = name.startswith((".", "/", "~")) and os.path.isdir(folder)
    if is_folder and not is_running(Paths.locate()):
        return Resolver().resolve(folder)
    found = ask(FindProject(Scope(folder) if is_folder else Scope(here(), name)))
    if not found.root:
        raise Refusal(f"{name} has no settings of its own.", "Leave out --project.")
    return msgspec.convert(found, Project, from_attributes=True)


def _in_force(project: str | None) -> dict[str, Any]:
    loaded = configs.load(Paths.locate().config)
    if project:
        return dict(msgspec.to_builtins(loaded.of(_project(project))))
    shared = msgspec.to_builtins(loaded.settings).items()
    return {k: v for k, v in shared if k not in PROJECT_ONLY} | {"projects": loaded.projects}


@contextmanager
def _editing(key: str, project: str | None) -> Iterator[tuple["ConfigFile", "Key"]]:
    from learnctl_state.config_edit import editing, parse_key

    paths, parts = Paths.locate(), parse_key(key)
    found = None if project is None else _project(project)
    with editing(paths.config) as file:
        if found:
            written = [n.strip() for n in file.project_names() if configs.names(n.strip(), found)]
            parts = ("projects", written[-1] if written else found.remote or found.root, *parts)
        yield file, parts
    if not file.error():
        _put_in_force(paths)


def _put_in_force(paths: Paths) -> None:
    """Have the daemon apply the new config or, if it is down, remove the links here."""
    from learnctl_state.skills import links

    try:
        ask(Ping(), start=False, timeout=60)
    except NotRunning:
        with suppress(Refusal):  # the daemon's next start sees to a folder that is undecided
            config, resolver = configs.load(paths.config), Resolver()
            links.withdraw(paths, config, lambda _, folder: resolver.resolve(folder))


def _save(file: "ConfigFile", message: str) -> None:
    file.save()
    say(message)
    if mistake := file.error():
        say(f"The file still has a mistake. {mistake.message}", "yellow")


def _keys() -> list[str]:
    return [key for key, _ in _flat(msgspec.to_builtins(Settings()))]


def _flat(table: dict[str, Any], prefix: tuple[str, ...] = ()) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, (*prefix, name))
        else:
            yield _dotted((*prefix, name)), value


def _dotted(key: tuple[str, ...]) -> str:
    return ".".join(part if part.isascii() and part.isidentifier() else _toml(part) for part in key)


def _toml(value: object) -> str:
    """For text, numbers, truth values and lists of them, JSON is TOML."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
