"""What is stored of skills, apart from their files."""

from learnctl_state.tables import Declared, Table

STORED: Declared = [Table("skill_uses", with_project="goes", with_folder="goes")]
