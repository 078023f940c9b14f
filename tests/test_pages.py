"""The book and a run's report, opened from disk in Chromium with no network."""

import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import sync_playwright

from analysis_lib.batch.cli import main

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
DESKTOP, PHONE = 1280, 375

INSPECT = r"""() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const prose = (document.querySelector("article") || document.body).cloneNode(true);
  prose.querySelectorAll("pre, code, math, script, style").forEach(node => node.remove());
  return {
    links: all("a[href]").map(a => a.href),
    ids: all("[id]").map(node => node.id),
    formulas: all("math").length,
    faults: [
      ...all("img").filter(i => !i.naturalWidth).map(i => "image " + i.src.slice(0, 200)),
      ...all("math").filter(m => m.textContent.includes("\\") || !m.getBoundingClientRect().width)
        .map(m => "formula " + m.textContent),
      ...(prose.textContent.match(/\$[^$\n]+\$|\$\$|\\[a-z]+\{/g) || []).map(t => "formula " + t),
    ],
  };
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(offline=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book") / "site"
    options = ["--quiet", "--fail-on-warning", "--conf-dir", ROOT / "docs" / "build"]
    subprocess.run([sys.executable, "-m", "sphinx", *options, ROOT, folder], check=True)
    return folder


def inspect(browser, files):
    """Every fault of these pages, and the number of formulas in them."""
    faults, seen = [], {}
    page = browser.new_page()
    page.on("requestfailed", lambda request: faults.append(f"request {request.url}"))
    page.on("pageerror", lambda error: faults.append(f"script {error}"))
    for file in files:
        page.goto(file.as_uri())
        seen[file] = page.evaluate(INSPECT)
        faults += [f"{fault} in {file.name}" for fault in seen[file]["faults"]]
        for width in (PHONE, DESKTOP):
            page.set_viewport_size({"width": width, "height": 800})
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"overflow at {width} px in {file.name}")
    for file, found in seen.items():
        for link in map(urlsplit, found["links"]):
            target, anchor = Path(unquote(link.path)), unquote(link.fragment)
            lost = anchor and target in seen and anchor not in seen[target]["ids"]
            if link.scheme == "file" and (lost or not target.exists()):
                faults.append(f"link {link.geturl()} in {file.name}")
    page.close()
    return faults, sum(found["formulas"] for found in seen.values())


def test_each_kind_of_fault_is_noticed(browser, tmp_path):
    page = tmp_path / "broken.html"
    page.write_text(
        r'<img src="no.png"><a href="no.html">a</a><a href="#no">b</a> $x^2$'
        r'<math><mi>\nosuch</mi></math><div style="width: 600px">wide</div>'
    )
    kinds = sorted(fault.split()[0] for fault in set(inspect(browser, [page])[0]))
    assert kinds == ["formula", "formula", "image", "link", "link", "overflow", "request"]


def test_the_book_is_whole(browser, site):
    pages = [file for file in site.rglob("*.html") if file != site / "index.html"]
    faults, formulas = inspect(browser, pages)
    assert faults == []
    assert len(pages) > 25 and formulas > 10


def test_the_book_can_be_searched(browser, site):
    page = browser.new_page()
    page.goto((site / "search.html").as_uri() + "?q=betweenness")
    assert page.wait_for_selector('#search-results a[href*="07_crc_network_modules"]')


def test_a_report_is_whole_and_opens_with_the_scorecard(browser, small_study, tmp_path):
    assert main(["run", str(small_study), "--only", "04", "05", "--out", str(tmp_path)]) == 0
    assert inspect(browser, [tmp_path / "report.html"])[0] == []
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("h2").first.inner_text() == "Scorecard"
    assert page.locator("img").count() > 5


def test_a_validation_is_whole_and_shows_its_answer_on_the_first_screen(browser, tmp_path):
    assert main(["validate", "21-gene", "--cohorts", "duke", "--out", str(tmp_path)]) == 0
    assert inspect(browser, [tmp_path / "report.html"])[0] == []
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    assert "hazard ratio" in page.locator("p").first.inner_text()
    assert page.locator("img").first.bounding_box()["y"] < 500
