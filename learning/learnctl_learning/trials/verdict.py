"""What the counts of a trial show, and no more.

A difference counts if chance would give one as large once in twenty times or less, by an exact
test. The least that can do so is three passes against three failures.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import comb
from typing import Literal

Verdict = Literal["better", "same", "worse", "inconclusive"]
Counts = tuple[int, int]
"""The runs that passed, and all that were scored."""

LEAST_RUNS = 3
_CHANCE = Fraction(1, 20)


def judge(cases: Sequence[tuple[Counts, Counts]]) -> Verdict:
    """The verdict on each case's counts before and after. One broken case makes it worse."""
    backwards = [(after, before) for before, after in cases]
    if _gains(backwards) or any(_gains([each]) for each in backwards):
        return "worse"
    if not cases or not all(before[1] and after[1] for before, after in cases):
        return "inconclusive"
    rates = [(Fraction(*before), Fraction(*after)) for before, after in cases]
    if _gains(cases) and all(before <= after for before, after in rates):
        return "better"
    enough = all(min(before[1], after[1]) >= LEAST_RUNS for before, after in cases)
    alike = all(before == after and before in (0, 1) for before, after in rates)
    return "same" if enough and alike else "inconclusive"


def _gains(cases: Sequence[tuple[Counts, Counts]]) -> bool:
    return chance_of_gain(cases) <= _CHANCE


def chance_of_gain(cases: Sequence[tuple[Counts, Counts]]) -> Fraction:
    """Fisher's exact test: how likely chance alone gives the second counts this many passes."""
    chances = {0: Fraction(1)}
    for (old, old_runs), (new, new_runs) in cases:
        passes, dealt = old + new, dict[int, Fraction]()
        for own in range(passes + 1):
            ways = comb(new_runs, own) * comb(old_runs, passes - own)
            share = Fraction(ways, comb(old_runs + new_runs, passes))
            for total, chance in chances.items():
                dealt[total + own] = dealt.get(total + own, 0) + chance * share
        chances = dealt
    seen = sum(after[0] for _, after in cases)
    return sum((chance for total, chance in chances.items() if total >= seen), Fraction())
