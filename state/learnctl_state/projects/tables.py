"""What is stored of projects: only where things are."""

from learnctl_state.tables import Declared, Table

STORED: Declared = [
    Table("projects", forget=None, rescued=True, stamp="SELECT count(*) FROM projects"),
    Table("folders", forget=None, with_project="goes", rescued=True),
    Table("checkouts", forget=None, with_project="goes", rescued=True),
]
