"""What is stored of guards, besides their files."""

from learnctl_state.tables import Declared, Key, Table

EXAMINED = Key("guards_examined", list[str], per="project")
"""The marks of the lessons that the `guard` pass has dealt with. See `rules.Candidate`."""

STORED: Declared = [Table("stops", with_project="goes", with_folder="goes", ages=True), EXAMINED]
