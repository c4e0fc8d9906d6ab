"""Finding the earlier messages that new ones may be repeating.

A model that saw a message once may not have taken it for a rule. Shown beside one that is like it,
it can. Shared words only choose what is shown: the model says whether the two are the same.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import log

from learnctl_learning.steps.steps import Step
from learnctl_learning.text import terms

LONGEST = 400  # characters; a longer message shares words with everything
_LEAST_SHARE = 0.3


def echoes(new: Sequence[Step], earlier: Sequence[Step], room: int) -> list[Step]:
    """The earlier messages of other sessions that are most like a new one, in `room` bytes.

    A word weighs more the fewer messages have it.
    """
    words = [terms(step.text) for step in earlier]
    holders = defaultdict(list)
    for place, own in enumerate(words):
        for word in own:
            holders[word].append(place)
    weights = {word: log(1 + len(earlier) / len(places)) for word, places in holders.items()}
    sizes = [sum(weights[word] for word in own) for own in words]

    best: dict[int, float] = {}
    for step in new:
        shared: dict[int, list[float]] = defaultdict(list)
        for word in terms(step.text[:LONGEST]) & holders.keys():
            for place in holders[word]:
                shared[place].append(weights[word])
        for place, found in shared.items():
            alike = len(found) > 1 and sum(found) >= _LEAST_SHARE * sizes[place]
            if alike and earlier[place].session != step.session:
                best[place] = max(best.get(place, 0), sum(found) ** 2 / sizes[place])

    chosen = []
    for place in sorted(best, key=lambda place: (-round(best[place], 6), place)):
        room -= len(earlier[place].text.encode())
        if room < 0:
            break
        chosen.append(earlier[place])
    return chosen
