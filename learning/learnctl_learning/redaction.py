"""Replacing secrets before text is stored, logged or sent to a model."""

import re

_TOKEN = re.compile(r"sk-ant-[A-Za-z0-9_-]{8,}")


def redact(text: str) -> str:
    return _TOKEN.sub("[REDACTED]", text) if "sk-ant-" in text else text
