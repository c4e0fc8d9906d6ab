"""Each way of installing gives a learnctl that does the main job outside the checkout."""

import json
import shutil
import sys

import pytest

from tests.support.model import fact
from tests.support.packaging import copy_checkout, fresh_home, install, installs, pip_variables, run
from tests.support.sandbox import write
from tests.support.service import program

pytestmark = installs


def does_the_main_job(box, claude, learnctl):
    box.session().chat("install the deps", "use pnpm here, not npm")
    box.model.answer("facts", [fact("Use pnpm, not npm.", "use pnpm here, not npm")])
    runs = json.loads(run(box, learnctl, "run-now", "distill", "--json"))["runs"]
    assert runs[0]["outcome"] == "done"
    assert any("Use pnpm, not npm." in request.text for request in claude.ask("hello"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_it(box, claude, source):
    checkout = copy_checkout(box, "checkout")
    requirement = f"git+{checkout.as_uri()}"
    if source == "wheel":  # made from the sdist, so that both are complete
        dist = box.root / "dist"
        run(box, sys.executable, "-m", "build", "-o", dist, checkout, env=pip_variables())
        (requirement,) = dist.glob("*.whl")
    learnctl = install(box, sys.executable, "environment", requirement)
    shutil.rmtree(checkout)
    run(box, learnctl, "install", "--yes", "--no-service")
    does_the_main_job(box, claude, learnctl)
    program(box, "launchctl", "exit 0")
    assert "local.learnctl.plist" in run(box, learnctl, "install", "--dry-run")


def test_the_script_sets_up_a_fresh_home_and_upgrades_it(box, claude):
    checkout = copy_checkout(box, "my checkout")
    fresh_home(box, "山田 100%")
    config, state = box.paths.config, box.paths.state
    script, learnctl = checkout / "scripts/install", box.home / ".local/bin/learnctl"

    offline = pip_variables() | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(box.root / "tmp")}
    write(checkout / "pyproject.toml", "broken")
    assert "This failed" in run(box, script, env=offline, code=1)
    assert not [path for path in box.home.glob(".local/**/*") if not path.is_dir()]
    box.git("checkout", ".", cwd=checkout)

    backend = ("--backend", "anthropic", "--base-url", box.model.url)
    said = run(box, script, *backend, env=pip_variables(), cwd=checkout)
    assert "start the daemon on demand" in said
    assert "run:\n  sample/try\n" in said
    assert 'export PATH="$HOME/.local/bin:$PATH"' in said
    assert "Read 8 sessions in 1 project" in run(box, checkout / "sample/try", "scan")
    does_the_main_job(box, claude, learnctl)

    cli, before = checkout / "client/learnctl_client/cli.py", config.read_bytes()
    write(cli, cli.read_text().replace("So that you never tell", "UPGRADED"))
    said = run(box, script, env=pip_variables())
    assert "1 session in 1 project" in said
    assert "sample/try" not in said
    assert "UPGRADED" in run(box, learnctl, "--help")
    assert config.read_bytes() == before
    assert "rm -r" in run(box, learnctl, "uninstall", "--yes", "--purge")
    assert not any(each.exists() for each in (config.parent, state, box.paths.data))
