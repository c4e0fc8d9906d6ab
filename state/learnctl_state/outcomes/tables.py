"""What is stored of outcomes. It outlives the steps that it was counted from."""

from learnctl_state.tables import Declared, Table

COUNTED = "SELECT session, item FROM occasions"
"""For other subjects' queries: the sessions that were counted for each item."""

STORED: Declared = [
    Table("occasions", with_project="goes", rescued=True),
    Table("follow_ups", with_project="goes", rescued=True),
    Table("mistakes", with_project="goes", with_folder="goes"),
]
