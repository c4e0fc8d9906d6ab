"""The report's page, in headless Chromium."""

import re
import shutil

import pytest

from learnctl_client.reporting import page
from learnctl_protocol.messages.report import Report
from tests.support import month
from tests.support.browser import Browser
from tests.support.sandbox import ROOT, write

MARKUP = "<img src=x onerror=alert(1)></title><script>document.title='ran'</script> &amp; <b>"
# Each piece of text's colour, and that of the nearest background.
COLOURS = """
    [...document.body.querySelectorAll("*")]
      .filter(e => [...e.childNodes].some(node => node.nodeType == Node.TEXT_NODE))
      .map(e => {
        let behind = e.closest("code, section, .totals > div, body");
        return [getComputedStyle(e).color, getComputedStyle(behind).backgroundColor];
      })
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    binary = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    started = Browser(binary, tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


def luminance(colour):
    channels = (int(each) / 255 for each in re.findall(r"\d+", colour))
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(colours):
    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


def check(browser, path):
    """It is legible in both schemes, fits a phone, and loads nothing."""
    for scheme, width in (("dark", 360), ("light", 1120)):
        browser.open(path, scheme=scheme, width=width)
        browser.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
        background = browser.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (luminance(background) < 0.5) == (scheme == "dark")
        assert min(map(contrast, browser.evaluate(COLOURS))) >= 4.5  # WCAG AA
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        assert (browser.requests(), browser.complaints()) == ([path.as_uri()], [])


def totals(browser):
    return dict(zip(browser.texts("dt"), browser.texts("dd"), strict=True))


def written(box):
    path = box.root / "report.html"
    return path, box.json("report", "--all", "--html", path)


def test_the_corpus_is_charted_to_scale(box, corpus, browser):
    for source in (corpus / "transcripts").iterdir():
        shutil.copytree(source, box.transcripts / source.name, copy_function=shutil.copyfile)
    path, report = written(box)
    check(browser, path)
    assert totals(browser)["Sessions"] == str(report["sessions"])
    rates = [
        each["corrections"] / each["sessions"] for each in report["periods"] if each["sessions"]
    ]
    heights = browser.evaluate(
        "[...document.querySelectorAll('.corrections .bar')].map(e => e.offsetHeight)"
    )
    assert len(rates) > 1
    assert heights == pytest.approx([max(heights) * rate / max(rates) for rate in rates], abs=2)


def test_the_sample_history_shows_its_repeats(box, browser):
    shutil.copytree(ROOT / "sample/projects", box.transcripts, dirs_exist_ok=True)
    path, _ = written(box)
    check(browser, path)
    assert [totals(browser)[name] for name in ("Sessions", "Repeat mistakes")] == ["8", "7"]
    assert browser.texts("[lang=ja]") == ["違います。日付は必ず YYYY-MM-DD 形式にしてください。"]


async def test_a_month_shows_its_verdicts_queue_and_spend(h, browser):
    await month.live(h)
    h.clock.advance(hours=1)
    view = await h.ask(Report(h.scope()))
    check(browser, write(h.root / "report.html", page.render(view, projects=False)))
    assert browser.texts(".verdict")[:3] == [
        *("seems to help", "keeps recurring", "contradicted or replaced")
    ]
    assert browser.texts(".figure")[:2] == ["5 of 5", "0 of 16"]
    assert browser.texts(".worse") == ["updated 2026-06-18: more corrections since"]
    assert [code for code in browser.texts("code") if "review show" in code] == [
        f"learnctl review show {each.id}" for each in view.queue
    ]
    assert len(browser.texts(".spend .bar")) == len(view.periods)
    assert "not an experiment" in browser.texts("main")[0]


def test_markup_stays_text(box, browser):
    project = box.repository("<i>app")
    for _ in range(2):
        box.session(project).command("<b>x").agent().user(f"no, that is wrong: {MARKUP}").agent()
    box.run("remember", "x" * 390, cwd=project)
    path = box.root / "report.html"
    box.run("report", "--html", path, cwd=project)
    check(browser, path)
    assert browser.texts("img, script, b, i") == []
    assert browser.evaluate("document.title") == "<i>app: learnctl report"
    assert f"no, that is wrong: {MARKUP}" in browser.texts("p")


def test_an_empty_store_says_what_to_do_next(box, browser):
    check(browser, written(box)[0])
    assert browser.texts("h2") == ["What to do next"]
    assert "learnctl install" in browser.texts("code")
