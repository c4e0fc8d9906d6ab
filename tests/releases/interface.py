"""What a program can rely on: commands, options, JSON fields, config keys and hook events."""

import json
import pkgutil
from importlib import import_module

import click
from msgspec import inspect

from learnctl_client.cli import cli
from learnctl_protocol import messages
from learnctl_protocol.messages.signals import Scan
from learnctl_protocol.wire import Request
from learnctl_state.settings import Settings
from tests.support.sandbox import ROOT


def commands(command=cli, path=()):
    """Each command's words, and the command."""
    yield " ".join(path), command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


def options(command):
    return [each for each in command.params if isinstance(each, click.Option)]


def fields(kind):
    for inner in (*getattr(kind, "types", ()), getattr(kind, "item_type", None)):
        if inner is not None:
            yield from fields(inner)
    for field in getattr(kind, "fields", ()):
        yield field.encode_name
        yield from (f"{field.encode_name}.{name}" for name in fields(field.type))


def interface():
    for module in pkgutil.iter_modules(messages.__path__, f"{messages.__name__}."):
        import_module(module.name)
    replies = {each.__name__: each.reply_type() for each in Request.__subclasses__()}
    lines = [
        f"json {name} {field}"
        for name, reply in (replies | {"Scan": Scan}).items()
        for field in fields(inspect.type_info(reply))
    ]
    for words, command in commands():
        flags = [flag for option in options(command) for flag in option.opts]
        lines += [" ".join(f"learnctl {words} {flag}".split()) for flag in ["", *flags]]
    lines += [f"config {key}" for key in fields(inspect.type_info(Settings))]
    hooks = json.loads((ROOT / "plugin/hooks/hooks.json").read_bytes())["hooks"]
    return sorted([*lines, *(f"hook {event}" for event in hooks)])
