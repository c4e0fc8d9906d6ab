"""What is stored of mistakes."""

from learnctl_state.tables import Declared, Table

STORED: Declared = [
    Table("failures", with_project="goes", with_folder="goes", ages=True),
    Table("diagnoses", with_project="goes", with_folder="goes", ages=True),
    Table("successes", with_project="goes", with_folder="goes", ages=True),
]
