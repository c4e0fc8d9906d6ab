"""The one error that is meant for a person."""


class Refusal(Exception):
    """What failed, which command helps, and any longer detail such as a diff."""

    def __init__(self, message: str, hint: str = "", detail: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.detail = detail
