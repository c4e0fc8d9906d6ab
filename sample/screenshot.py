"""Make docs/report.png again: `python -m sample.screenshot`, from the checkout. Needs chromium."""

import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.browser import Browser
from tests.support.sandbox import ROOT


def main() -> None:
    with tempfile.TemporaryDirectory() as home, closing(Browser("chromium", home)) as browser:
        page = Path(home, "report.html")
        subprocess.check_call([ROOT / "sample/try", "report", "--all", "--html", page])
        browser.open(page)
        (ROOT / "docs/report.png").write_bytes(browser.screenshot(scale=1.5))


if __name__ == "__main__":
    main()
