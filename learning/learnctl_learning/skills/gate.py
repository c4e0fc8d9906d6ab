"""The gate: a fork serves only while it still holds what its original held.

It fails if a file of the base is gone, if a prose file of 512 bytes or more has shrunk below half,
or if SKILL.md has lost more than a third of the base's headings.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from learnctl_learning.markdown import headings
from learnctl_learning.skills.files import MAIN, is_prose
from learnctl_learning.text import fold

SMALL_FILE = 512


def losses(
    base_sizes: Mapping[str, int], base_headings: Sequence[str], sizes: Mapping[str, int], main: str
) -> dict[str, str]:
    """Why the fork fails, by file; empty if it passes. `main` is its SKILL.md."""
    found = {}
    for name, before in base_sizes.items():
        if name not in sizes:
            found[name] = f"{name} is gone"
        elif is_prose(name) and before >= SMALL_FILE and sizes[name] * 2 < before:
            found[name] = f"{name} has shrunk from {before} to {sizes[name]} bytes"
    if MAIN not in found and base_headings:
        lost = (Counter(map(fold, base_headings)) - Counter(map(fold, headings(main)))).total()
        if lost * 3 > len(base_headings):
            found[MAIN] = f"{MAIN} has lost {lost} of its {len(base_headings)} headings"
    return found
