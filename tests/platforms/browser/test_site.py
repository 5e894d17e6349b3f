"""The tests of the built site in Chromium and in Firefox, for "./dev web test" to run."""

import base64
import gzip
import json
import shutil
import subprocess
import time

import pytest
from page import BROWSERS, ROOT, SITE, Page, serving, wait_for
from selenium.webdriver.common.keys import Keys

DATA = ROOT / "tests/data"


def desktop(*arguments):
    command = [ROOT / "build/warpline", *arguments, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def simulated_total(*flags):
    return desktop("run", "--backend", "sim", "--device", "t4", *flags)["total_ns"]


def as_shown(nanoseconds):
    return f"{nanoseconds / 1e6:.3g} ms"


@pytest.fixture
def host():
    with serving() as served:
        yield served


@pytest.fixture
def site(host):
    return host[0]


@pytest.fixture(params=BROWSERS)
def page(request, tmp_path):
    (tmp_path / "downloads").mkdir()
    opened = Page(request.param, tmp_path / "downloads")
    yield opened
    opened.driver.save_screenshot(str(tmp_path / "last.png"))
    opened.driver.quit()


def test_a_link_a_knob_downloads_and_a_reload(page, host):
    site, requests = host
    page.visit(site + "#chunks=5&work=2000&device=t4&link=1")
    assert as_shown(simulated_total("--chunks", "5", "--work", "2000")) in page.all_text()
    assert "Nothing leaves this computer" in page.text("Status")
    loading = len(requests)

    page.type("Chunks value", "12")
    turned = simulated_total("--chunks", "12", "--work", "2000")
    assert as_shown(turned) in page.all_text()

    page.click("Export…", "Save PNG…")
    assert page.downloaded("warpline-slide.png").read_bytes().startswith(b"\x89PNG")
    page.click("File", "Save")
    assert desktop("report", page.downloaded("session.warpline"))["total_ns"] == turned
    assert page.text("Status") == "Saved session.warpline"
    # A thread that starts later fetches its code, and nothing else is asked for or sent.
    assert all(path.endswith(".js") for path in requests[loading:])

    page.type("Chunks value", "7")
    time.sleep(0.5)
    page.reload()
    assert page.text("Chunks value") == "7"
    assert page.text("Status") == "Your unsaved work is back."


def test_a_lesson_from_a_link_is_finished_and_passes_the_grader(page, site):
    page.visit(site + "#lesson=serial&link=1")
    page.click("Next", "Predict A", "Next", "Next")
    assert "You save 0 ns" in page.all_text()
    page.click("Script")
    page.press(Keys.END, holding=Keys.CONTROL)
    page.click("Line up")
    wait_for(lambda: "Solved" in page.all_text(), "the challenge to be solved")

    time.sleep(0.5)
    page.reload()
    wait_for(lambda: "Solved" in page.all_text(), "the answer to come back")
    page.click("Save answer…")
    page.type("Your name", "student-01")
    homework = page.downloaded("student-01-serial.warpline")
    assert desktop("lessons", "check", "serial", homework)["passed"] == 1


def test_a_reload_returns_to_the_page_of_a_lesson_from_the_menu(page, site):
    page.visit(site)
    page.click("Take a lesson", "One thing at a time", "Next")
    assert page.find("Predict A")
    page.reload()
    assert page.control("Predict A")


def test_traces_open_by_picker_and_by_drop_and_take_a_what_if(page, site, tmp_path):
    export = tmp_path / "Übung 1.sqlite"
    export.write_bytes(gzip.decompress((DATA / "traces/h200-depth-pageable.sqlite.gz").read_bytes()))
    page.visit(site)
    page.pick(["Open a trace"], export)
    assert "Übung 1.sqlite" in page.all_text()
    assert "pageable" in page.text("Findings").lower()
    page.click("Try a change", "Pin the host memory")
    wait_for(lambda: "predicted" in page.all_text().lower(), "the prediction")

    page.drop(DATA / "pairs/torch.json.gz")
    assert "Kineto" in page.text("Trace facts")
    assert desktop("report", DATA / "pairs/torch.json.gz", "--steady")["findings"][0]["title"] in page.text(
        "Findings"
    )


def test_a_copied_link_carries_a_typed_script_to_another_tab(page, site):
    page.visit(site)
    page.click("Edit", "Edit as script", "Script")
    page.press(Keys.END, holding=Keys.CONTROL)
    page.press(" // 100% mine & é")
    page.run("""navigator.clipboard.write = async ([item]) => {
        window.copied = await (await item.getType('text/plain')).text();
    }""")
    page.click("Edit", "Copy link")
    link = wait_for(lambda: page.run("return window.copied"), "the link")
    script = page.text("Script")

    page.driver.switch_to.new_window("tab")
    page.visit(link)
    assert page.text("Script") == script
    assert script.endswith("// 100% mine & é")


def test_each_tab_keeps_its_own_work(page, site):
    page.visit(site)
    first = page.driver.current_window_handle
    page.type("Chunks value", "3")
    time.sleep(0.5)
    page.driver.switch_to.new_window("tab")
    page.visit(site)
    assert page.text("Chunks value") == "8"
    page.type("Chunks value", "5")
    time.sleep(0.5)
    page.driver.switch_to.window(first)
    page.reload()
    assert page.text("Chunks value") == "3"


def test_a_closed_tabs_work_comes_back_and_a_link_that_was_only_seen_is_none(page, site):
    blank = page.driver.current_window_handle
    for link, chunks in [("", "3"), ("#chunks=5&link=1", None)]:
        page.driver.switch_to.new_window("tab")
        page.visit(site + link)
        if chunks:
            page.type("Chunks value", chunks)
        time.sleep(0.5)
        page.driver.close()
        page.driver.switch_to.window(blank)
    page.visit(site)
    assert page.text("Chunks value") == "3"


def test_a_right_click_or_a_drag_of_text_ends_nothing(page, site):
    page.visit(site + "#view=latency&link=1")
    page.click("Warps", right=True)
    page.click("Edit", "Edit as script", "Script")
    page.press("a", holding=Keys.CONTROL)
    place = page.control("Script")
    page.drag((place["x"] + 90, place["y"] + 30), (place["x"] + 200, place["y"] + 90))
    page.type("chunks value", "3")
    assert "let chunks = 3" in page.text("Script")


def test_what_needs_a_process_says_where_to_get_it_and_its_session_opens(page, site, tmp_path):
    if shutil.which("nvcc") is None:
        pytest.skip("There is no nvcc to make the session with.")
    example = ROOT / "resources/examples/race.cu"
    desktop("run", example, "--backend", "sim", "-o", tmp_path / "race.warpline")
    page.visit(site)
    page.drop(example)
    assert "need the desktop program" in page.text("Error")
    page.drop(tmp_path / "race.warpline")
    assert "__global__ void timesTwo" in page.text("Your source")
    assert "Data race" in page.text("Findings")


def test_a_bad_link_and_a_huge_file_get_clear_errors(page, site, tmp_path):
    page.visit(site + "#chunks=1")
    assert "cut short" in page.text("Error")
    huge = tmp_path / "huge.sqlite"
    with huge.open("wb") as file:
        file.truncate(600 << 20)
    page.drop(huge)
    assert "600 MiB, and the limit in a browser is 512 MiB" in page.text("Error")


def test_the_deepest_nesting_in_a_link_fits_the_browsers_stack(page, site):
    def link(script):
        return f"{site}#script={base64.urlsafe_b64encode(gzip.compress(script.encode())).decode()}&link=1"

    page.visit(link("hostWork(" + "(" * 290 + "7ms" + ")" * 290 + ")"))
    assert "7.00 ms" in page.all_text()
    page.visit(link("hostWork(" + "(" * 590 + "7ms"))
    wait_for(lambda: "Line 1" in page.all_text(), "the script's error")


@pytest.mark.parametrize(
    ("preference", "words"),
    [("javascript.options.wasm", "WebAssembly is missing"), ("dom.serviceWorkers.enabled", "start threads")],
)
def test_a_browser_that_cannot_run_it_is_told_why(site, tmp_path, preference, words):
    page = Page("firefox", tmp_path, {preference: False})
    try:
        page.driver.get(site)
        wait_for(lambda: words in page.cover_message(), "the message")
    finally:
        page.driver.quit()


def test_an_incomplete_download_is_told_of(page, tmp_path):
    broken = shutil.copytree(SITE, tmp_path / "site")
    program = next(broken.glob("*/warpline.packed"))
    program.write_bytes(program.read_bytes()[:100_000])
    with serving(broken) as (site, _):
        page.driver.get(site)
        wait_for(lambda: "could not be downloaded" in page.cover_message(), "the message")
