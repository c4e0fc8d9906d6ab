"""What is stored of clean-ups."""

from learnctl_state.tables import Declared, Key

SHOWN = Key("cleaned", list[str], per="path", holds_words=True)
STORED: Declared = [SHOWN]
