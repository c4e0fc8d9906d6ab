from msgspec import Struct

from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.trials import TrialView
from learnctl_protocol.wire import Request


class ProposalQuote(Struct):
    quote: str
    speaker: str
    session: str
    uuid: str
    at: float


class ProposalView(Struct):
    id: int
    at: float
    project: str
    project_name: str
    kind: str
    actor: str
    state: str
    title: str
    reason: str
    doubt: str
    problem: str
    to: str | None
    """The home that approval promotes it to, if it is of a kind that has one."""
    item: str | None
    """The draft or lesson that it is about."""
    paths: list[str]
    evidence: list[ProposalQuote]
    retargetable: bool
    editable: bool
    adoptable: str | None = None
    """The skill of the user's own that it could also be applied to."""
    diff: str | None = None
    cases: list[str] = []
    """Each case that comes with it, in a line."""
    trial: TrialView | None = None


class HeldView(Struct):
    """Something that could still be approved, and has no place in the queue."""

    id: str
    kind: str
    project: str
    why: str
    title: str


class Queue(Struct):
    proposals: list[ProposalView]
    held: list[HeldView]


class Editable(Struct):
    name: str
    text: str


class Promoted(Struct):
    message: str
    to: str
    diff: str
    operation: int | None = None


class ReviewList(Request[Queue]):
    scope: Scope
    with_held: bool = True


class ReviewShow(Request[ProposalView]):
    """Here and below, `id` is a proposal's number, or a draft's, lesson's or mistake's id."""

    scope: Scope
    id: str


class ReviewApprove(Request[Done]):
    scope: Scope
    id: str
    to: str | None = None
    adopt: bool = False


class ReviewReject(Request[Done]):
    scope: Scope
    id: str


class ReviewRenew(Request[ProposalView]):
    scope: Scope
    id: str


class ReviewRetarget(Request[ProposalView]):
    scope: Scope
    id: str
    to: str


class ReviewText(Request[Editable]):
    scope: Scope
    id: str
    file: str = ""


class ReviewEdit(Request[ProposalView]):
    scope: Scope
    id: str
    text: str
    file: str = ""


class PromoteTo(Request[Promoted]):
    scope: Scope
    id: str
    to: str | None
    dry_run: bool
