"""`pause` and `resume`."""

import re
import unicodedata

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option
from learnctl_client.output import moment, report, say
from learnctl_protocol.messages.status import Pause, Paused, Resume
from learnctl_state.clock import DAY, HOUR, MINUTE

_UNITS = {
    name: seconds
    for names, seconds in (
        ("s sec secs second seconds 秒", 1),
        ("m min mins minute minutes 分", MINUTE),
        ("h hr hrs hour hours 時間", HOUR),
        ("d day days 日", DAY),
        ("w week weeks 週間", 7 * DAY),
    )
    for name in names.split()
}
_PART = re.compile(rf"(\d{{1,9}}(?:\.\d+)?)\s*({'|'.join(sorted(_UNITS, key=len, reverse=True))})")
_LONGEST = 365 * DAY


def _duration(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    text = unicodedata.normalize("NFKC", text).lower()
    seconds = sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(text))
    if _PART.sub("", text).strip() or not 0 < seconds <= _LONGEST:
        raise click.BadParameter("give a time with its unit, up to a year: 30m, 2h, 1h30m or 3d.")
    return seconds


@click.command()
@click.option("--for", "seconds", metavar="TIME", callback=_duration, help="Such as 30m, 2h or 3d.")
@json_option
def pause(seconds: float | None, as_json: bool) -> None:
    """Call no model, and so spend nothing, until `learnctl resume`.

    Transcripts are still read, and sessions are still told what is already known.
    """
    report(ask(Pause(seconds)), as_json, _show)


@click.command()
@json_option
def resume(as_json: bool) -> None:
    """End a pause, and try again a backend that was paused after an error."""
    report(ask(Resume()), as_json, _show)


def _show(reply: Paused) -> None:
    until = moment(reply.until) if reply.until else "`learnctl resume`"
    say(f"Model calls are paused until {until}." if reply.paused else "learnctl is not paused.")
