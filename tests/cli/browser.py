"""Tests in headless Chromium."""

import os
import shutil
import unittest

from harness import CommandTest

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
QUIET = "gpu quic background-networking component-update sync"


@unittest.skipUnless(webdriver and CHROMIUM and DRIVER, "needs Chromium, ChromeDriver and Selenium")
class BrowserTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        flags = ["--headless", "--no-first-run", "--window-size=1400,1000"] + ["--no-sandbox"] * (os.geteuid() == 0)
        flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        for flag in flags + [f"--disable-{feature}" for feature in QUIET.split()]:
            options.add_argument(flag)
        cls.browser = webdriver.Chrome(service=Service(DRIVER), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return [element.text for element in self.all(selector)]

    def press(self, *keys, holding=()):
        """Sends keys to whatever has the focus."""
        actions = webdriver.ActionChains(self.browser)
        for key in holding:
            actions.key_down(key)
        actions.send_keys(*keys)
        for key in holding:
            actions.key_up(key)
        actions.perform()
