"""What one check found."""

from typing import Literal

from msgspec import Struct

INSTALL = "Run `learnctl install`."
RESTART = "Run `learnctl stop && learnctl start`."


class Check(Struct):
    name: str
    status: Literal["ok", "warn", "fail"]
    message: str
    fix: str = ""
