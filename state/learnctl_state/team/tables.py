"""What is stored of sharing, besides the approvals."""

from learnctl_state.tables import Declared, Key

SHARED_AS = Key("shared_as", dict[str, str], per="project", holds_words=True, rescued=True)
"""The file that each of the person's own items went into, so that a new wording keeps its name."""

STORED: Declared = [SHARED_AS]
