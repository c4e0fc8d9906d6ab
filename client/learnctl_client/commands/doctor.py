"""`doctor`."""

import sys

import click

from learnctl_client.options import json_option
from learnctl_client.output import say, tell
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
    verdict = f"{count(failed, 'check')} failed." if failed else "learnctl works."
    tell({"ok": not failed, "checks": checks}, as_json, f"\n{verdict}")
    sys.exit(1 if failed else 0)
