"""Scripting a clean-up's replies by the words of the units, as their numbers vary."""

import re

from tests.support.model import prompt_of


def merge(survivor, *absorbs, text=""):
    return "merges", lambda n: {
        "survivor": n(survivor),
        "absorbs": [*map(n, absorbs)],
        "text": text,
    }


def move(*units, to, heading=""):
    return "moves", lambda n: {"units": [*map(n, units)], "to": n(to), "heading": heading}


def contradiction(keep, drop, text="", reason="They disagree."):
    return "contradictions", lambda n: {
        "keep": n(keep),
        "drop": n(drop),
        "text": text,
        "reason": reason,
    }


def reply(prompt, edits):
    """A unit is the first whose line ends with the words given or, failing that, holds them."""
    lines = re.findall(r"(?m)^\[(\d+)\] (.*(?:\n    .*)*)", prompt)

    def number(words):
        found = [n for n, line in lines if line.endswith(f") {words}")]
        return int((found or [n for n, line in lines if words in line])[0])

    found = {"merges": [], "moves": [], "contradictions": []}
    for field, edit in edits:
        found[field].append(edit(number))
    return found


def script(model, *edits, meanwhile=lambda: None, same=True):
    """The model asks for these edits, and the second call agrees with whatever it is shown."""

    def answer(prompt):
        meanwhile()
        return reply(prompt, edits)

    model.answer("merges", answer)
    confirm(model, same)


def confirm(model, same=True):
    def verdicts(prompt):
        numbers = re.findall(r"(?m)^Number (\d+):", prompt)
        return [{"number": int(n), "difference": "", "same": same} for n in numbers]

    model.answer("verdicts", verdicts)


def sent(model):
    return "\n".join(prompt_of(call.body) for call in model.calls())
