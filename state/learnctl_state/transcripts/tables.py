"""What is stored of transcripts."""

import msgspec

from learnctl_learning.hosts.lines import Carry
from learnctl_state.database import Row, to_json
from learnctl_state.hosts import formats
from learnctl_state.sieve import Sieve
from learnctl_state.tables import Declared, Key, Table


def _step(sieve: Sieve, row: Row) -> Row | None:
    if row["uuid"] not in sieve.target.records and sieve.row(row):
        return row
    sieve.target.records.add(row["uuid"])
    sieve.sessions.add(row["session"])
    return None


def _position(sieve: Sieve, row: Row) -> Row:
    """The offset stays. Calls and messages that still wait may hold the words."""
    carry = msgspec.json.decode(row["carry"], type=Carry)
    whole = formats.session_of(row["path"]) == sieve.target.session
    calls = [call for call in carry.calls if not whole and not sieve.words.within(to_json(call))]
    skill = "" if sieve.words.within(carry.skill) else carry.skill
    queue = carry.queue and ["" if whole or sieve.words.within(e) else e for e in carry.queue]
    if (calls, skill, queue) == (carry.calls, carry.skill, carry.queue):
        return row
    carry.calls, carry.skill, carry.queue = calls, skill, queue
    return row | {"carry": msgspec.json.encode(carry)}


HOOKS_DUE_SINCE = Key("hooks_due_since", dict[str, float])
"""By profile: every prompt after this time should have come with a hook."""

STORED: Declared = [
    HOOKS_DUE_SINCE,
    Table("steps", forget=_step, only_grows=True, with_project="goes", with_folder="goes_last"),
    Table("sessions", with_project="goes", with_folder="goes_last"),
    Table("transcripts", forget=_position),
    Table("seen", forget=None),
]
