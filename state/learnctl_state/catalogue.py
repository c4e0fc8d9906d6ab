"""Every table and key of the database. `forget` goes through the tables in this order."""

from typing import Any

from learnctl_state.cleanup import tables as cleanup
from learnctl_state.database import Row, to_json
from learnctl_state.drafts import intents as draft_intents
from learnctl_state.drafts import tables as drafts
from learnctl_state.guards import rules
from learnctl_state.guards import tables as guards
from learnctl_state.history import tables as history
from learnctl_state.lessons import instruction_intents
from learnctl_state.lessons import intents as lesson_intents
from learnctl_state.lessons import tables as lessons
from learnctl_state.mistakes import intents as mistake_intents
from learnctl_state.mistakes import tables as mistakes
from learnctl_state.outcomes import tables as outcomes
from learnctl_state.projects import tables as projects
from learnctl_state.proposals import tables as proposals
from learnctl_state.runs import tables as runs
from learnctl_state.scout import tables as scout
from learnctl_state.sieve import Sieve
from learnctl_state.signals import tables as signals
from learnctl_state.skills import intents as skill_intents
from learnctl_state.skills import tables as skills
from learnctl_state.tables import Declared, Key, Table
from learnctl_state.team import approvals
from learnctl_state.team import tables as team
from learnctl_state.transcripts import tables as transcripts
from learnctl_state.trials import tables as trials

LIBRARY = Key("library", str, rescued=True)
"""Where the library was when the store was last opened."""
REBUILT_FROM = Key("rebuilt_from", str)
"""Where a corrupt database was set aside."""
REDACTED_BY = Key("redacted_by", str)
"""The version of the rules by which all that is stored has been redacted."""
COPIES_REMAIN = Key("copies_remain", bool)
"""What was cleared out may still be in the database's free pages, or in its spare copy."""


def key_of(row_key: str) -> Key[Any] | None:
    """The declaration of a row of `meta`."""
    name = row_key.partition(" ")[0]
    return next((key for key in KEYS if key.name == name), None)


def _single_value(sieve: Sieve, row: Row) -> Row | None:
    if (key := key_of(row["key"])) and not key.holds_words:
        return row
    if any(to_json(item.key) in row["value"] for item in sieve.target.items):
        return None
    return row if sieve.row({"of": row["key"].partition(" ")[2], "value": row["value"]}) else None


_ALL: Declared = [
    *transcripts.STORED,  # first, as it finds the records and sessions that the rest go by
    *history.STORED,  # before the proposals, which go with their snapshots
    *proposals.STORED,
    *signals.STORED,
    *mistakes.STORED,
    *guards.STORED,
    *runs.STORED,
    *lessons.STORED,
    *drafts.STORED,
    *skills.STORED,
    *scout.STORED,
    *trials.STORED,
    *cleanup.STORED,
    *team.STORED,
    *outcomes.STORED,
    *projects.STORED,
    Table("meta", forget=_single_value, rescued=True),
    LIBRARY,
    REBUILT_FROM,
    REDACTED_BY,
    COPIES_REMAIN,
]
TABLES = [each for each in _ALL if isinstance(each, Table)]
KEYS = [each for each in _ALL if isinstance(each, Key)]
INTENTS = (
    approvals,
    draft_intents,
    instruction_intents,
    lesson_intents,
    mistake_intents,
    rules,
    skill_intents,
)
"""The modules that define what a proposal can do. Importing them is what makes those known."""
