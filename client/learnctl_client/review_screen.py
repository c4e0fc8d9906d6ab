"""The review screen: the queue, the diff and the evidence, with a key for each decision.

All that the daemon sends is shown as `Text`, never as markup.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, OptionList, Static

from learnctl_client.connection import ask
from learnctl_client.reviewing import details, edit_in_editor, flag
from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.inert import visible
from learnctl_learning.text import one_line
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.review import (
    ProposalView,
    Queue,
    ReviewApprove,
    ReviewList,
    ReviewReject,
    ReviewRenew,
    ReviewRetarget,
    ReviewShow,
)

_HOMES: dict[Home, str] = {
    "memory": "learnctl's briefing, private to you",
    "auto-memory": "Claude Code's auto memory",
    "claude-md": "CLAUDE.md, or AGENTS.md if that is in use",
    "agents-md": "AGENTS.md, which Codex reads",
    "rule": "a new file in .claude/rules/",
    "skill": "a new learned skill",
    "ideas": "your notebook of ideas for articles",
    "archive": "nowhere: put it away",
}
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class Targets(ModalScreen[Home]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss", "Cancel")]

    def compose(self) -> ComposeResult:
        choices = OptionList(*(f"{home:<12} {what}" for home, what in _HOMES.items()), id="targets")
        choices.border_title = "Promote to (Enter chooses, Esc cancels)"
        yield choices

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(_HOMES)[event.option_index])


class ReviewScreen(App[None]):
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012
    CSS = """
    #panes { layout: grid; }
    .-narrow #panes { grid-size: 2 2; grid-rows: auto 1fr; grid-columns: 4fr 3fr; }
    .-narrow #queue { column-span: 2; max-height: 7; }
    .-wide #panes { grid-size: 3 1; grid-columns: 3fr 5fr 3fr; }
    .-wide #queue { height: 100%; max-height: 100%; }
    #queue { text-wrap: nowrap; text-overflow: ellipsis; }
    #panes > * { border: round $border-blurred; background: $background; scrollbar-size: 1 1; }
    #panes > *:focus { border: round $border; }
    #said { max-height: 3; padding: 0 1; }
    Targets { align: center middle; }
    #targets { width: 62; border: round $border; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        ("a", "approve", "Approve"),
        ("o", "adopt", "Adopt"),
        ("e", "edit", "Edit"),
        ("t", "retarget", "Put elsewhere"),
        ("n", "renew", "Renew"),
        ("r", "reject", "Reject"),
        ("s", "move(1)", "Skip"),
        ("u", "undo", "Undo"),
        ("q", "quit", "Quit"),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
    ]

    def __init__(self, scope: Scope, queue: Queue) -> None:
        super().__init__()
        self.decided: list[Done] = []
        self._scope = scope
        self._proposals = queue.proposals
        self._undoable: list[tuple[Done, ProposalView]] = []
        self._shown: ProposalView | None = None
        self._list = OptionList(id="queue")
        self._diff, self._evidence, self._said = Static(), Static(), Static(id="said")

    def compose(self) -> ComposeResult:
        with Container(id="panes"):
            yield self._list
            for title, content in (("Diff", self._diff), ("Evidence", self._evidence)):
                with VerticalScroll() as pane:
                    pane.border_title = title
                    yield content
        yield self._said
        yield Footer()

    def on_mount(self) -> None:
        self._fill(0)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self._list and not self._is_shown():
            self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown = self._shown
        possible = {
            "reject": shown,
            "edit": shown and shown.editable,
            "approve": shown and shown.state == "waiting",
            "renew": shown and shown.state == "stale",
            "move": self._proposals,
            "adopt": shown and shown.adoptable,
            "retarget": shown and shown.retargetable,
            "undo": self._undoable,
        }
        return bool(possible.get(action, True))

    def action_approve(self, adopt: bool = False) -> None:
        with self._deciding() as name:
            # Adopting is two operations, which the message names.
            self._note(ask(ReviewApprove(self._scope, name, adopt=adopt)), undoable=not adopt)

    def action_adopt(self) -> None:
        self.action_approve(adopt=True)

    def action_reject(self) -> None:
        with self._deciding() as name:
            self._note(ask(ReviewReject(self._scope, name)), undoable=True)

    def action_renew(self) -> None:
        with self._deciding() as name:
            ask(ReviewRenew(self._scope, name))

    def action_edit(self) -> None:
        refused = None
        with self._deciding() as name:
            with self.suspend():  # an exception inside it would leave the screen suspended
                try:
                    edit_in_editor(self._scope, name)
                except Refusal as refusal:
                    refused = refusal
            if refused:
                raise refused

    def action_retarget(self) -> None:
        def chosen(home: Home | None) -> None:
            if home:
                with self._deciding() as name:
                    ask(ReviewRetarget(self._scope, name, home))

        self.push_screen(Targets(), chosen)

    def action_undo(self) -> None:
        """Take back the last decision, and put its proposal in the queue again."""
        with self._deciding():
            done, proposal = self._undoable.pop()
            if done.operation:
                ask(Undo(self._scope, done.operation))
            self.decided.remove(done)
            self._said.update(_text([(f"Taken back: {proposal.title}", "green")]))
            self._shown = ask(ReviewRenew(self._scope, str(proposal.id)))

    def action_move(self, by: int) -> None:
        self._said.update("")
        self._list.highlighted = ((self._list.highlighted or 0) + by) % len(self._proposals)
        self._show()

    @contextmanager
    def _deciding(self) -> Iterator[str]:
        """Gives the id of the proposal on the screen, and reads the queue again afterwards."""
        self._said.update("")
        try:
            try:
                yield str(self._shown.id if self._shown else "")
            finally:
                self._proposals = ask(ReviewList(self._scope, with_held=False)).proposals
                ids = [each.id for each in self._proposals]
                stays = self._shown and self._shown.id in ids and ids.index(self._shown.id) + 1
                self._fill(stays - 1 if stays else self._list.highlighted or 0)
        except Refusal as refusal:
            self._refused(refusal)

    def _note(self, done: Done, *, undoable: bool) -> None:
        self.decided.append(done)
        if undoable and self._shown:
            self._undoable.append((done, self._shown))
        self._said.update(_text([(done.message, "green")]))

    def _refused(self, refusal: Refusal) -> None:
        self._said.update(_text([(f"{refusal.message} {refusal.hint}", "red")]))
        if refusal.detail:
            proposed = _diff((self._shown and self._shown.diff) or "")
            refused = Group(Text("Refused:", "bold"), _diff(refusal.detail))
            self._diff.update(Group(refused, Text("\nProposed:", "bold"), proposed))

    def _fill(self, place: int) -> None:
        labels = (f"{p.id:>3} {flag(p)}{one_line(p.title)}" for p in self._proposals)
        self._list.set_options(Text(visible(label)) for label in labels)
        self._list.border_title = f"Queue ({len(self._proposals)})"
        self._list.highlighted = min(place, len(self._proposals) - 1) if self._proposals else None
        self._show()

    def _is_shown(self) -> bool:
        place = self._list.highlighted
        return bool(
            self._shown and place is not None and self._proposals[place].id == self._shown.id
        )

    def _show(self) -> None:
        self._shown = None
        if self._list.highlighted is not None:
            name = str(self._proposals[self._list.highlighted].id)
            try:
                self._shown = ask(ReviewShow(self._scope, name))
            except Refusal as refusal:
                self._refused(refusal)
        empty = "No file changes." if self._proposals else "Nothing more waits. q leaves."
        self._diff.update(_diff((self._shown and self._shown.diff) or empty))
        self._evidence.update(_text(details(self._shown) if self._shown else []))
        for pane in self.screen_stack[0].query(VerticalScroll):
            pane.scroll_home(animate=False)
        self.refresh_bindings()


def _diff(diff: str) -> Group:
    """An unchanged line takes one row, so that it cannot push the change out of sight."""
    return Group(
        *(
            Text(visible(line), no_wrap=True, overflow="ellipsis")
            if line.startswith(" ")
            else Text(visible(line), _COLOURS.get(line[:1], ""), overflow="fold")
            for line in diff.rstrip("\n").split("\n")
        )
    )


def _text(lines: Iterable[tuple[str, str]]) -> Text:
    return Text("\n").join(Text(visible(line), style) for line, style in lines)
