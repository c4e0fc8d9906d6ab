"""The scout's system prompts, which share their account of how a skill is written."""

from importlib.resources import files

from learnctl_learning.transcripts.excerpt import LEGEND


def system(name: str, *writing: str) -> str:
    shared = "\n\n".join(map(_read, writing))
    return _read(name).replace("{legend}", LEGEND.strip()).replace("{writing}", shared)


def _read(name: str) -> str:
    return files(__package__).joinpath(f"{name}.md").read_text("utf-8").strip()
