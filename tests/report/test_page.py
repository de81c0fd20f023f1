"""The page in Chromium: wide and narrow, light and dark, and with hostile text."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from conftest import missing

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)

FAULTS = """
document.querySelectorAll("details").forEach(each => each.open = true);
const faults = [], page = document.documentElement;
if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect(), scale = frame.width / svg.viewBox.baseVal.width;
  const texts = [...svg.querySelectorAll("text")].map(t => [t, t.getBoundingClientRect()]);
  texts.forEach(([text, a], index) => {
    const fault = what => faults.push(`${svg.parentNode.id}: ${text.textContent} ${what}`);
    if (parseFloat(getComputedStyle(text).fontSize) * scale < 9) fault("is too small");
    if (a.left < frame.left || a.right > frame.right || a.bottom > frame.bottom)
      fault("is cut off");
    for (const [other, b] of texts.slice(0, index))
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0 &&
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2 * scale)
        fault(`overlaps ${other.textContent}`);
  });
}
return faults;
"""

LEAST_CONTRAST = """
const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
  .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
  .reduce((sum, c, k) => sum + c * [0.2126, 0.7152, 0.0722][k], 0.05);
const ratios = [...document.querySelectorAll("svg")].flatMap(svg => {
  const card = luminance(getComputedStyle(svg.querySelector("path")).fill);
  return [...svg.querySelectorAll("text")].map(t => luminance(getComputedStyle(t).fill) / card);
});
return Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio)));
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        missing("chromium and chromedriver are not both on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in (*FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def set_screen(browser, width, scheme="light"):
    screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 500}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


def test_the_records_page_alone(browser, of_record, tmp_path):
    shutil.copy(of_record / "index.html", tmp_path)
    set_screen(browser, 1280)
    browser.get((tmp_path / "index.html").as_uri())
    assert len(browser.find_elements(By.TAG_NAME, "svg")) == len([*of_record.glob("charts/*")])
    browser.find_element(By.LINK_TEXT, "Scaling").click()
    figures = browser.find_element(By.ID, "table-scaling-spe-simulated")
    assert not figures.is_displayed()
    browser.find_element(By.CSS_SELECTOR, "#scaling summary").click()
    assert "shabal-256" in figures.text
    backgrounds = set()
    for width, scheme in ((1280, "light"), (360, "dark")):
        set_screen(browser, width, scheme)
        assert browser.execute_script(FAULTS) == []
        assert browser.execute_script(LEAST_CONTRAST) >= 4.5
        backgrounds.add(figures.value_of_css_property("background-color"))
    assert len(backgrounds) == 2
    ids = browser.execute_script("return [...document.querySelectorAll('[id]')].map(e => e.id)")
    assert len(ids) == len(set(ids))
    assert browser.get_log("browser") == []  # a blocked or failed load would be there


def test_text_from_a_file_stays_text(browser, of_sent_files, hostile):
    set_screen(browser, 360)
    browser.get((of_sent_files / "index.html").as_uri())
    assert browser.execute_script(FAULTS) == []
    assert browser.find_elements(By.CSS_SELECTOR, "script, img, i, main b") == []
    text = browser.find_element(By.TAG_NAME, "main").text
    for shown in (hostile["machine"][:-2] + "\\u202e\\x1b", hostile["peer"], "=1+1<b>", "<b>.json"):
        assert shown in text


def test_the_readmes_chart_on_a_dark_page(browser, root):
    set_screen(browser, 1280, "dark")
    browser.get((root / "docs/speed.svg").as_uri())
    assert browser.execute_script(FAULTS) == []
    assert browser.execute_script(LEAST_CONTRAST) >= 4.5
