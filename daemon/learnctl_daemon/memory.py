"""Keeping a process that is idle nearly all the time small."""

import ctypes
import gc
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_M_ARENA_MAX = -8


class _SslOnDemand(ModuleType):
    """anyio imports `ssl` as it starts, and takes one name from it, for its annotations."""

    SSLContext = type("SSLContext", (), {})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules["ssl"] is self:
            del sys.modules["ssl"]
        return getattr(import_module("ssl"), name)


def leave_out_libraries() -> None:
    """Before anything else is imported: those that our dependencies load and we never use.

    OpenSSL alone takes 5 MB. Models are called from other processes, and for the short texts that
    are hashed here, Python's own SHA-256 does as well wherever it is built in.
    """
    modules: dict[str, Any] = sys.modules
    modules["rich"] = None  # structlog's, for coloured output
    if find_spec("_sha2") or find_spec("_sha256"):
        modules["_hashlib"] = None
    modules["ssl"] = None
    import_module("asyncio")  # which does without
    modules["ssl"] = _SslOnDemand("ssl")


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, though only one runs Python at a time."""
    _glibc("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    """Return to the system what a burst of work has freed."""
    gc.collect()
    _glibc("malloc_trim", 0)


def _glibc(name: str, *arguments: int) -> None:
    if function := getattr(ctypes.CDLL(None), name, None):  # other allocators need no asking
        function(*arguments)
