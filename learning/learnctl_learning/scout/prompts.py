"""The scout's system prompts, which share their account of how a skill is written."""

from learnctl_learning.prompts import load


def system(name: str, *writing: str) -> str:
    shared = "\n\n".join(load(__package__, each) for each in writing)
    return load(__package__, name).replace("{writing}", shared)
