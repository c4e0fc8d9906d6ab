"""Wall-clock time. It is passed in everywhere, so that tests can move it."""

import time
from collections.abc import Callable
from datetime import datetime

Clock = Callable[[], float]

MINUTE = 60
HOUR = 3600
DAY = 86_400

system_clock: Clock = time.time


def local_day(now: float) -> str:
    return datetime.fromtimestamp(now).date().isoformat()


def local_midnight(now: float) -> float:
    return (
        datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    )
