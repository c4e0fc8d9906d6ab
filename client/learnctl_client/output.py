"""Printing. All text passes through here, so that none is ever taken as markup or escape codes."""

import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

import click
import msgspec

from learnctl_learning.inert import visible, with_plain_mentions
from learnctl_learning.text import one_line
from learnctl_protocol.messages.common import Done
from learnctl_protocol.wire import Progress

if TYPE_CHECKING:
    import rich.progress

T = TypeVar("T")

_QUIET_SECONDS = 0.3  # work that is over by then shows no progress bar
_LEAST_COLUMN = 24
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def say(text: str = "", style: str = "", *, err: bool = False) -> None:
    """`style` is a colour, `bold` or `dim`."""
    say_exactly(with_plain_mentions(text), style, err=err)


def say_exactly(text: str, style: str = "", *, err: bool = False) -> None:
    """For what a file holds or will hold, in which an escaped `@` has to stay escaped."""
    colour = None if style in ("", "bold", "dim") else style
    styled = click.style(visible(text), colour, bold=style == "bold", dim=style == "dim")
    click.echo(styled, err=err)


def print_json(value: object, *, indent: int = 2) -> None:
    """With an `indent` of 0 it is one line."""
    # As ASCII where the text holds what a terminal would act on, and readable otherwise.
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    if visible(text) != text:
        import json

        text = json.dumps(json.loads(text), indent=indent or None)
    click.echo(text)


def report(reply: T, as_json: bool, show: Callable[[T], None]) -> None:
    (print_json if as_json else show)(reply)


def tell(reply: object, as_json: bool, text: str) -> None:
    """`report`, where a person is told one thing."""
    report(reply, as_json, lambda _: say(text))


def dotted(*notes: str) -> str:
    """Those that are not empty, on one line."""
    return " · ".join(filter(None, notes))


def entry(text: str, *notes: str, warning: str = "") -> None:
    """One of a list, with what there is to say of it below."""
    say(f"  {text}")
    if any(notes):
        say(f"    {one_line(dotted(*notes))}", "dim")
    if warning:
        say(f"    {warning}", "yellow")


def show_done(done: Done) -> None:
    say(done.message)
    if done.operation:
        say(f"`learnctl undo {done.operation}` takes this back.", "dim")


def show_diff(diff: str, *, err: bool = False) -> None:
    for line in diff.rstrip("\n").split("\n"):
        say_exactly(line, _DIFF_COLOURS.get(line[:1], ""), err=err)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    heading, *lines = table_lines(headings, rows, width)
    say(heading, "dim")
    for line in lines:
        say(line)


def table_lines(headings: Sequence[str], rows: Iterable[Sequence[object]], width: int) -> list[str]:
    """The last column wraps or, with little room left, goes under its row. The others hold ids to
    be copied, and stay whole."""
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.text import Text

    grid = [list(headings), *([one_line(visible(str(cell))) for cell in row] for row in rows)]
    *widths, longest = (max(map(cell_len, column)) + 2 for column in zip(*grid, strict=True))
    below = width - sum(widths) < min(longest - 2, _LEAST_COLUMN)
    indent, console, lines = 2 if below else sum(widths), Console(), []
    for number, (*cells, last) in enumerate(grid):
        start = "".join(map(set_cell_size, cells, widths))
        parts = [each.plain for each in Text(last).wrap(console, width - indent, overflow="fold")]
        lines.append(start if below else start + parts.pop(0))
        lines += [" " * indent + part for part in parts if number and part]
    return [line.rstrip() for line in lines]


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Gives a function that shows progress on standard error, if that is a terminal."""
    began = time.monotonic()
    bar: rich.progress.Progress | None = None

    def show(progress: Progress) -> None:
        nonlocal bar
        if not sys.stderr.isatty() or (
            progress.total and time.monotonic() < began + _QUIET_SECONDS
        ):
            return
        bar = bar or stack.enter_context(_new_bar())
        if [task.description for task in bar.tasks] != [what := visible(progress.what)]:
            for task_id in bar.task_ids:
                bar.remove_task(task_id)
            bar.add_task(what, total=progress.total or None)
        bar.update(bar.task_ids[0], completed=progress.done)

    with ExitStack() as stack:
        yield show


def _new_bar() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )


def span(seconds: float) -> str:
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= length * (1 if unit == "min" else 1.5):
            return f"{round(seconds / length)} {unit}"
    return f"{max(0, round(seconds))} s"


def moment(at: float) -> str:
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d %H:%M")


def size(count: float) -> str:
    for unit in ("B", "kB", "MB"):
        if count < 1000:
            return f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"
