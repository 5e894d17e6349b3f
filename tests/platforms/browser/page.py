"""Serves the site as a plain static host does, and drives it in a real browser by mouse and keys."""

import contextlib
import functools
import http.server
import os
import shutil
import threading
import time
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import JavascriptException
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ROOT = Path(__file__).resolve().parents[3]
SITE = ROOT / "build-web/site"
BROWSERS = ["chromium", "firefox"]
WIDTH, HEIGHT = 1440, 860


@contextlib.contextmanager
def serving(folder=SITE):
    """Yields the address, and the list of paths that have been asked for."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    # The site is not at the root of its host, as on most hosts.
    handler = functools.partial(Handler, directory=folder.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/", requests
        server.shutdown()


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    allow = 1
    options.add_experimental_option(
        "prefs",
        {
            "download.default_directory": str(downloads),
            "profile.default_content_setting_values.automatic_downloads": allow,
        },
    )
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    return webdriver.Chrome(options=options, service=service)


def start_firefox(downloads, preferences):
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    own_folder = 2
    options.set_preference("browser.download.folderList", own_folder)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("network.dns.disabled", True)
    for name, value in preferences.items():
        options.set_preference(name, value)
    service = webdriver.firefox.service.Service(shutil.which("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(options=options, service=service)


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(0.05)
    return result


class Page:
    """A browser with a fresh profile. Controls are found by their accessible names, or else their text."""

    def __init__(self, browser, downloads, firefox_preferences=None):
        self.downloads = downloads
        if browser == "chromium":
            self.driver = start_chromium(downloads)
        else:
            self.driver = start_firefox(downloads, firefox_preferences or {})
        frame = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_size(WIDTH + frame[0], HEIGHT + frame[1])

    def run(self, script, *arguments):
        try:
            return self.driver.execute_script(script, *arguments)
        except JavascriptException as error:
            # Firefox can report this while the page reloads itself at a first visit.
            if "NS_ERROR_OUT_OF_MEMORY" not in error.msg:
                raise
            return None

    def visit(self, address):
        self.driver.get(address)
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.settle()

    def state(self):
        return self.run("return document.getElementById('cover')?.hidden ? warpline.inspect() : null")

    def settle(self):
        def is_idle():
            state = self.state()
            return state is not None and not state["busy"]

        # A job's result can start the next one.
        for _ in range(2):
            wait_for(is_idle, "the window to be idle")
            time.sleep(0.1)

    def find(self, name):
        controls = self.state()["controls"]
        named = [each for each in controls if each["name"] == name]
        return next(iter(named or [each for each in controls if each["text"] == name]), None)

    def control(self, name):
        return wait_for(lambda: self.find(name), f"a control called {name}", seconds=10)

    def text(self, name):
        return self.control(name)["text"]

    def all_text(self):
        return "\n".join(each["text"] for each in self.state()["controls"])

    def middle(self, name):
        place = self.control(name)
        return place["x"] + place["width"] // 2, place["y"] + place["height"] // 2

    def click(self, *names, right=False):
        for name in names:
            actions = ActionBuilder(self.driver, duration=0)
            pointer = actions.pointer_action.move_to_location(*self.middle(name))
            if right:
                pointer.context_click()
            else:
                pointer.click()
            actions.perform()
            self.settle()

    def drag(self, start, end):
        actions = ActionBuilder(self.driver, duration=100)
        actions.pointer_action.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        actions.perform()
        self.settle()

    def press(self, *keys, holding=None):
        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(holding)
        actions.send_keys(*keys)
        if holding:
            actions.key_up(holding)
        actions.perform()
        self.settle()

    def type(self, field, text):
        self.click(field)
        self.press("a", holding=Keys.CONTROL)
        self.press(text, Keys.ENTER)

    def pick(self, clicks, path):
        """The clicks must open the browser's picker, which a driver cannot operate, and so answers."""
        self.run("picker.onclick = (event) => { event.preventDefault(); window.wasAsked = true; }")
        self.click(*clicks)
        assert self.run("const was = window.wasAsked; window.wasAsked = false; return was")
        self.driver.find_element(By.ID, "picker").send_keys(str(path))
        time.sleep(0.3)
        self.settle()

    def drop(self, path):
        source = self.run("""const input = document.createElement('input');
            input.type = 'file';
            return document.body.appendChild(input);""")
        source.send_keys(str(path))
        script = """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(arguments[0].files[0]);
            arguments[0].remove();
            const drop = new DragEvent('drop', {dataTransfer, bubbles: true, cancelable: true});
            document.getElementById('screen').dispatchEvent(drop);"""
        self.run(script, source)
        time.sleep(0.3)
        self.settle()

    def downloaded(self, name):
        path = self.downloads / name

        def is_whole():
            return path.exists() and path.stat().st_size > 0 and not list(self.downloads.glob("*.part"))

        wait_for(is_whole, f"the download of {name}")
        return path

    def cover_message(self):
        # Firefox gives nothing for a script that the page's own reload cuts off.
        return self.run("return document.getElementById('message')?.textContent") or ""
