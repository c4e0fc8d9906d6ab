"""Rotated JSON-lines logs. An event is a fixed dotted name, with its data in fields."""

import logging
import sys
from collections import Counter
from logging.handlers import RotatingFileHandler

import structlog
from structlog.typing import EventDict

from learnctl_learning.redaction import redact
from learnctl_learning.text import clip_middle
from learnctl_protocol.paths import Paths, make_private

FILE_BYTES = 2 * 2**20
OLD_FILES = 3

log: structlog.stdlib.BoundLogger = structlog.get_logger()
errors: Counter[str] = Counter()
"""How often each warning and error was logged, for `status`."""


def configure(paths: Paths) -> None:
    make_private(paths.logs)
    logger = logging.getLogger("learnctl")
    logger.propagate = False
    logger.setLevel(logging.INFO)
    logging.raiseExceptions = False  # a full disk must not turn each line into a traceback
    for handler in logger.handlers:
        handler.close()
    logger.handlers = [RotatingFileHandler(paths.log, "a", FILE_BYTES, OLD_FILES, "utf-8")]
    if sys.stderr.isatty():
        logger.addHandler(logging.StreamHandler())
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="at"),
            structlog.processors.format_exc_info,
            _clean,
            structlog.processors.JSONRenderer(ensure_ascii=False),
        ],
        logger_factory=lambda: logger,
        wrapper_class=structlog.stdlib.BoundLogger,
    )


def _clean(_logger: object, _method: str, event: EventDict) -> EventDict:
    if event["level"] in ("warning", "error"):
        errors[event["event"]] += 1
    return {
        key: value
        if isinstance(value, int | float | None)
        else clip_middle(redact(str(value)), 4000)
        for key, value in event.items()
    }
