"""What is stored of signals. It goes with its steps, by a trigger."""

from learnctl_state.database import Row
from learnctl_state.sieve import Sieve
from learnctl_state.tables import Declared, Table


def _trail(sieve: Sieve, row: Row) -> Row | None:
    """It may hold parts of any earlier step of its session."""
    return None if row["session"] in sieve.sessions else sieve.row(row)


STORED: Declared = [
    Table("signals", with_project="goes", with_folder="goes"),
    Table("trails", forget=_trail, with_project="goes", with_folder="goes"),
]
