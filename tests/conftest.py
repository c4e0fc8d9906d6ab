import os
import shutil
import subprocess
import tempfile
import threading
import traceback
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from learnctl_daemon.backends.choice import Backends
from learnctl_state.database import Database
from tests.support.claude import Claude
from tests.support.codex import Codex
from tests.support.harness import Harness
from tests.support.model import Model
from tests.support.sandbox import Sandbox

LONG = os.environ.get("LEARNCTL_LONG") == "1"

settings.register_profile(
    "learnctl",
    deadline=None,
    derandomize=not LONG,
    database=None,
    max_examples=2000 if LONG else 100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("quick", settings.get_profile("learnctl"), max_examples=20)
settings.load_profile("learnctl")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only what runs in the tests' process")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out by --quick")
    if config.getoption("--quick"):
        settings.load_profile("quick")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        slow = {item for item in items if _is_slow(item)}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


def _is_slow(item):
    fixtures = {"box", "browser", "claude_binary", "corpus"}
    marked = "e2e" in item.path.parts or item.get_closest_marker("slow")
    return marked or not fixtures.isdisjoint(item.fixturenames)


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def root(pytestconfig):
    """A folder whose path is short enough for a socket, which pytest's own is not."""
    in_memory = pytestconfig.getoption("--quick") and _can_run_from("/dev/shm")
    folder = Path(tempfile.mkdtemp(prefix="lc-", dir="/dev/shm" if in_memory else "/tmp")).resolve()
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def model():
    api = Model()
    yield api
    api.close()


@pytest.fixture
def box(root, model):
    """The real executable and daemon."""
    sandbox = Sandbox(root, model)
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="session")
def backends():
    """Shared, because the worker takes over a second to import the SDK."""
    shared = Backends()
    yield shared
    shared.close()


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Copying one is quicker than running the schema's scripts for each test."""
    path = tmp_path_factory.mktemp("store") / "empty.db"
    Database(path).close()
    return path


@pytest.fixture
async def h(root, model, backends, empty_database, monkeypatch):
    """The daemon in this process, with a clock to move."""
    harness = Harness(root, model, backends)
    for name in [name for name in os.environ if not name.startswith("PYTEST")]:
        monkeypatch.delenv(name)
    for name, value in harness.env.items():
        monkeypatch.setenv(name, value)
    # The model is on plain HTTP, and the SDK would load every root certificate for each call.
    monkeypatch.setenv("SSL_CERT_DIR", str(root / "tmp"))
    monkeypatch.setattr(subprocess, "run", partial(_run_off_the_loop, subprocess.run))
    shutil.copyfile(empty_database, harness.paths.database)
    harness.restart()
    harness.may_crash = False
    yield harness
    harness.close()
    assert harness.may_crash or not harness.crashes(), "\n".join(harness.crashes())


def _run_off_the_loop(run, command, **options):
    """No hook is answered while the daemon's own thread waits for a program."""
    if threading.current_thread() is threading.main_thread():
        callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
        if any(name.startswith("learnctl_daemon") for name in callers):
            pytest.fail(f"{command} ran on the event loop")
    return run(command, **options)


def _can_run_from(folder):
    return os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC


def _given(variable):
    return Path(os.environ.get(variable) or pytest.skip(f"{variable} is not set"))


@pytest.fixture(scope="session")
def corpus():
    return _given("LEARNCTL_CORPUS")


@pytest.fixture(scope="session")
def claude_binary():
    return _given("LEARNCTL_CLAUDE")


@pytest.fixture
def claude(claude_binary, box):
    return Claude(claude_binary, box)


@pytest.fixture
def codex(box):
    agent = Codex(_given("LEARNCTL_CODEX"), box)
    yield agent
    agent.close()


@pytest.fixture(scope="session")
def ollama_and_weights():
    return _given("LEARNCTL_OLLAMA"), _given("LEARNCTL_TINY_MODEL")
