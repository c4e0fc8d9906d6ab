"""The item that a person means by an id, a proposal's number, or some of its words."""

import difflib
from collections.abc import Sequence

from learnctl_daemon.core import Core
from learnctl_daemon.item import Item, Kind
from learnctl_learning.text import clip, fold
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_state.proposals import proposals
from learnctl_state.review import queue


def find(kinds: Sequence[Kind], core: Core, scope: Scope, wanted: str) -> Item:
    """The first kind that has the id wins, and within it the project's own item.

    A retired item, such as the lesson left behind by a move to `global`, yields to any other.
    """
    wanted = clip(wanted.strip(), 200)
    for kind in kinds:
        if found := _named(kind, core, scope, wanted):
            return _only(core, scope, [each for each in found if not each.is_retired] or found)

    if proposal := queue.numbered(core.store, wanted):
        proposals.require_open(proposal)
        if (about := proposal.latest.item) is None:
            hint = f"`learnctl review show {proposal.id}` shows it."
            raise Refusal(f"Change {proposal.id} is about no draft, lesson or skill.", hint)
        its_kind = [kind for kind in kinds if kind.name == about.kind]
        return find(its_kind, core, Scope(scope.cwd, about.project), about.name)

    everywhere = Scope(scope.cwd, all=True)
    elsewhere = (item for kind in kinds for item in _named(kind, core, everywhere, wanted))
    if not scope.all and (other := next(elsewhere, None)):
        owner = core.projects.get(other.id.project)
        hint = f"{owner.name} has it: add --project {owner.id}"
        raise Refusal(f"There is no {wanted} here.", hint)
    words, ids = fold(wanted).split() if len(wanted.encode()) > 2 else [], []
    for kind in kinds:
        listed = [each for each in kind.listed(core, scope) if not each.is_retired]
        ids += [each.id.name for each in listed]
        worded = [each for each in listed if words and all(w in fold(each.text) for w in words)]
        if len(worded) == 1:
            return worded[0]
        if worded:
            shown = "\n".join(f"{each.id.name}: {each.text}" for each in worded[:10])
            noun = "shared item" if kind.name == "shared" else kind.name
            raise Refusal(f"{len(worded):,} {noun}s have those words.", "Give an id.", shown)
    near = difflib.get_close_matches(wanted.lower(), ids, 3, 0.5)
    hint = f"Did you mean {' or '.join(near)}?" if near else "`learnctl search TEXT` finds ids."
    raise Refusal(f"There is no {wanted} here.", hint)


def _named(kind: Kind, core: Core, scope: Scope, name: str) -> list[Item]:
    if kind.named:
        return list(kind.named(core, scope, name))
    return [each for each in kind.listed(core, scope) if fold(each.id.name) == fold(name)]


def _only(core: Core, scope: Scope, found: list[Item]) -> Item:
    projects = dict.fromkeys(each.id.project for each in found)
    if scope.all and len(projects) > 1:
        names = ", ".join(core.projects.get(each).name for each in projects)
        message = f"{found[0].id.name} is in several projects: {names}."
        raise Refusal(message, "Name one with --project.")
    return found[0]
