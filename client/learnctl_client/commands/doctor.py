"""`doctor`."""

import sys

import click

from learnctl_client.options import json_option
from learnctl_client.output import print_json, say
from learnctl_learning.text import count
from learnctl_protocol.paths import Paths

_COLOURS = {"ok": "", "warn": "yellow", "fail": "red"}


@click.command()
@click.option("--call", is_flag=True, help="Also prove the backend with one tiny model call.")
@json_option
def doctor(call: bool, as_json: bool) -> None:
    """Check the installation, and say what puts each fault right.

    Calls no model without --call. Exits 1 if a check fails.
    """
    from learnctl_client.setup.checks import run_all

    checks = []
    for check in run_all(Paths.locate(), call=call):
        checks.append(check)
        if not as_json:
            text = "\n".join(filter(None, (check.message, check.fix)))
            indented = text.replace("\n", "\n" + " " * 19)
            say(f"{check.status:<6}{check.name:<13}{indented}", _COLOURS[check.status])
    failed = sum(check.status == "fail" for check in checks)
    if as_json:
        print_json({"ok": not failed, "checks": checks})
    else:
        say(f"\n{count(failed, 'check')} failed." if failed else "\nlearnctl works.")
    sys.exit(1 if failed else 0)
