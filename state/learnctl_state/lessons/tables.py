"""What is stored of lessons. The files are the truth, and `lessons` and `cues` index them."""

from msgspec import Struct

from learnctl_state.tables import Declared, Key, Table

RATED_ON = Key("rated_on", str)
ANNOUNCED = Key("announced", int, per="project", rescued=True)
LISTENING_SINCE = Key("listening_since", float, rescued=True)
"""When a daemon of this format first ran."""
REQUESTS = Key("requests_to_remember", list[tuple[str, int]])
"""Projects and steps that were read, and not yet compared with what the hook stored."""


class Reach(Struct, frozen=True):
    """How far back `observe` reads."""

    whole: bool = False
    """The person has agreed to all of the stored history."""
    offered: bool = False
    """They were asked, or the store is an upgraded one. `install` then does not start by itself."""
    after_call: int = 0
    """The last model call before an upgrade. `backfill_days` count back from the next one."""


REACH = Key("history_reach", Reach, rescued=True)

STORED: Declared = [
    REACH,
    LISTENING_SINCE,
    REQUESTS,
    Table("lessons", forget=None, paths=["path"]),
    Table("cues", forget=None),
    Table("unreadable", paths=["path"]),
    Table("evidence", rescued=True, stamp="SELECT count(*) FROM evidence"),
    Table("deliveries", rescued=True),
    Table("written", with_project="goes"),
    Table("lifts", with_project="goes"),
    RATED_ON,
    ANNOUNCED,
]
