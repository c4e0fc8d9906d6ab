"""What is stored of lessons. The files are the truth, and `lessons` and `cues` index them."""

from learnctl_state.tables import Declared, Key, Table

RATED_ON = Key("rated_on", str)
ANNOUNCED = Key("announced", int, per="project", rescued=True)
STORED: Declared = [
    Table("lessons", forget=None, paths=["path"]),
    Table("cues", forget=None),
    Table("unreadable", paths=["path"]),
    Table("evidence", rescued=True),
    Table("deliveries", rescued=True),
    Table("lifts", with_project="goes"),
    RATED_ON,
    ANNOUNCED,
]
