"""What is stored of trials. Cases are files."""

from learnctl_state.tables import Declared, Table

STORED: Declared = [Table("trials", with_project="goes", rescued=True)]
