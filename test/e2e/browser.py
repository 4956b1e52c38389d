"""Driving a report in headless Chromium. A test module takes the `page` fixture with `from browser import page`."""
import atexit
import functools
import json
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

UNITS = {"": 1, "ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1, "%": 0.01, "B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9,
         "TB": 1e12, "M": 1e6, "G": 1e9, "T": 1e12}


@functools.cache
def chromium():
    """One browser for all tests of a process. It can resolve no name, so it stays off the network."""
    options = webdriver.ChromeOptions()
    for argument in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                     "--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    atexit.register(driver.quit)
    return driver


def shown(text):
    """What a number such as "41.2 ms" or "27.2%" stands for, to compare with ==: half a last digit either way."""
    digits, _, unit = text.replace(",", "").replace("%", " %").partition(" ")
    if digits == "0":
        return pytest.approx(0, abs=1e-12)
    return pytest.approx(float(digits) * UNITS[unit], abs=0.5001 * 10 ** -len(digits.partition(".")[2]) * UNITS[unit])


class Page:
    def __init__(self):
        self.driver = chromium()
        self.opened = set()
        self.resize(1440, 900)

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def open(self, path="report.html", fragment=""):
        """Load the file afresh. The fragment is the state, such as "view=cube&metric=mpi&theme=dark"."""
        address = Path(path).resolve().as_uri()
        self.opened.add(address)
        self.driver.get("about:blank")
        self.driver.get(f"{address}#{fragment}")
        WebDriverWait(self.driver, 60, poll_frequency=0.01).until(lambda _: self.find_all("main, body > .card"))
        return self

    def fragment(self):
        return self.run("return location.hash.slice(1)")

    def navigate(self, script):
        """The page hears of a new fragment only after the browser shows it."""
        self.driver.execute_async_script("addEventListener('hashchange', () => arguments[0](), {once: true});" + script)

    def back(self):
        self.navigate("history.back()")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self.find(selector).click()

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def point(self, selector, x=0.5, y=0.5):
        """Actions that begin by moving the pointer to these fractions of an element: add more, and `perform()`."""
        target = self.find(selector)
        return webdriver.ActionChains(self.driver, duration=0).move_to_element_with_offset(
            target, round((x - 0.5) * target.size["width"]), round((y - 0.5) * target.size["height"]))

    def screenshot(self, path):
        self.driver.save_screenshot(str(path))

    def complaints(self):
        """The console's messages and the requests since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        requests = [event["params"]["request"]["url"] for event in events
                    if event["method"] == "Network.requestWillBeSent"
                    and event["params"]["documentURL"].startswith("file:")]
        return ([entry["message"] for entry in self.driver.get_log("browser")]
                + [address for address in requests if address not in {*self.opened, "data:,"}])


@pytest.fixture
def page():
    """Fails the test on any message in the console, and on any request."""
    opened = Page()
    yield opened
    assert opened.complaints() == []
