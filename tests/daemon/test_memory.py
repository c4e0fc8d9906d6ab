"""What the daemon leaves unloaded. Its size is measured in `bench/`."""

import hashlib
import subprocess
import sys

START = """
import sys
from learnctl_daemon import memory
memory.leave_out_libraries()
import anyio, hashlib, learnctl_daemon.lifecycle
anyio.run(anyio.sleep, 0)
"""


def after_start(code):
    return subprocess.check_output([sys.executable, "-c", START + code], text=True).split()


def test_heavy_libraries_are_not_loaded_as_it_starts():
    heavy = {"_ssl", "rich", "ruamel.yaml", "markdown_it", "tomlkit", "anthropic", "tempfile"}
    loaded = after_start("print(*(name for name, module in sys.modules.items() if module))")
    assert heavy.intersection(loaded) == set()


def test_hashes_are_the_same_and_ssl_still_comes_when_it_is_used():
    used = "import ssl; print(hashlib.sha256(b'a').hexdigest(), ssl.SSLError.__name__)"
    assert after_start(used) == [hashlib.sha256(b"a").hexdigest(), "SSLError"]
