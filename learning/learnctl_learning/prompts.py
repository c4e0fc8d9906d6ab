"""Prompts are Markdown files, kept beside the code that checks their replies."""

from importlib.resources import files


def load(package: str | None, name: str) -> str:
    """`NAME.md` in a package. `{legend}` in it becomes the account of how turns are shown."""
    return _read(package, name).replace(
        "{legend}", _read("learnctl_learning.transcripts", "excerpt")
    )


def _read(package: str | None, name: str) -> str:
    return files(package or "").joinpath(f"{name}.md").read_text("utf-8").strip()
