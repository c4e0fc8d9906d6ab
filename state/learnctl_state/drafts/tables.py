"""What is stored of drafts, apart from their files."""

from learnctl_state.tables import Declared, Table

STORED: Declared = [Table("picked_up", with_project="moves")]
