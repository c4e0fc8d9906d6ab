"""What is stored of runs."""

from msgspec import Struct

from learnctl_learning.words import GONE
from learnctl_state.database import Row
from learnctl_state.sieve import Sieve
from learnctl_state.tables import Declared, Key, Table


class BackendPause(Struct):
    reason: str
    until: float
    settings: str
    """A fingerprint of the model settings: changing them ends the pause."""


class Preview(Struct):
    at: float
    replies: dict[str, str]


def _attempt(sieve: Sieve, row: Row) -> Row:
    return row | {"detail": GONE} if sieve.echoes.within(row["detail"]) else row


READ_BY_ALL = """
    json_array_length(:passes) = (
        SELECT count(*) FROM offsets AS o
        WHERE o.pass IN (SELECT value FROM json_each(:passes)) AND o.project = :project
            AND o.session = step.session AND o.step >= step.id AND o.moved_at < :read_before)
    AND NOT EXISTS (SELECT 1 FROM parked AS p WHERE p.session = step.session)
"""
"""For other subjects' queries: whether all these passes were done with a `step` by then."""

PAUSED_UNTIL = Key("paused_until", float, rescued=True)
BACKEND_PAUSE = Key("backend_pause", BackendPause, holds_words=True)
DROPPED = Key("dropped_findings", dict[str, int])
"""For the model settings with this fingerprint: the findings dropped since one was last kept."""
SERVED_BY = Key("served_by", dict[str, str])
"""For a configured name that shows no model, such as an ARN: the model that last answered to it."""
PREVIEWS = Key("previews", dict[str, Preview], per="project", holds_words=True)
"""By pass."""
STORED: Declared = [
    Table("offsets", with_project="goes", with_folder="goes_last"),
    Table("parked", with_project="goes", with_folder="goes_last"),
    Table("schedule", forget=_attempt, with_project="goes"),
    Table(
        "calls", forget=None, rescued=True, stamp="SELECT max(id) || ' ' || total(usd) FROM calls"
    ),
    PAUSED_UNTIL,
    BACKEND_PAUSE,
    DROPPED,
    SERVED_BY,
    PREVIEWS,
]
