"""Letting the person change a text in their editor."""

import click

from learnctl_protocol.errors import Refusal


def edited(text: str, extension: str) -> str | None:
    """None if they left it as it was."""
    try:
        new = click.edit(text, extension=extension, require_save=False)
    except click.ClickException as error:
        raise Refusal(f"{error.message}.", "Set VISUAL or EDITOR. Nothing was changed.") from None
    except UnicodeDecodeError:
        raise Refusal("The text was not saved as UTF-8.", "Nothing was changed.") from None
    return None if new == text.replace("\r\n", "\n") else new
