"""Prints the site's download, start, knob change and panning in each browser."""

import json
import statistics
import tempfile
import time
from pathlib import Path

from page import BROWSERS, SITE, Page, serving
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.keys import Keys

# Qt ends each frame by copying it to a canvas.
WATCH_FRAMES = """
window.frames_at = [];
window.inputs_at = [];
const put = CanvasRenderingContext2D.prototype.putImageData;
CanvasRenderingContext2D.prototype.putImageData = function (...values) {
    put.apply(this, values);
    frames_at.push(performance.now());
};
addEventListener("keydown", () => inputs_at.push(performance.now()), true);
"""

# A drag at the display's own rate, which a driver's commands are too slow for.
DRAG = """
const [x, y, done] = arguments;
const host = document.querySelector("#screen > *");
const target = host.shadowRoot.elementFromPoint(x, y);
let step = 0;
frames_at.length = 0;
(function move() {
    const place = {clientX: x + 150 * Math.sin(++step / 20), clientY: y};
    const pointer = {pointerType: "mouse", isPrimary: true, buttons: 1, bubbles: true, composed: true};
    target.dispatchEvent(new PointerEvent("pointermove", {...place, ...pointer}));
    step < 240 ? requestAnimationFrame(move) : done(frames_at);
})();
"""


def write_trace(path, operations):
    events = []
    for index in range(operations):
        shared = {"ph": "X", "ts": 1000 + 10 * index}
        arguments = {"correlation": index + 1, "device": 0, "stream": 7 + index % 4}
        events.append(
            shared | {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "dur": 4}
        )
        events[-1]["args"] = {"correlation": index + 1}
        events.append(
            shared | {"cat": "kernel", "name": f"kernel{index % 13}", "pid": 0, "tid": 7, "dur": 14}
        )
        events[-1] |= {"ts": shared["ts"] + 6, "args": arguments}
    path.write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))


def seconds_to_timeline(page, site):
    start = time.monotonic()
    page.driver.get(site)
    while not ((state := page.state()) and any(each["text"].endswith(" ms") for each in state["controls"])):
        time.sleep(0.02)
    page.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    return time.monotonic() - start


def knob_milliseconds(page):
    """From a key on the slider of Chunks to the last frame that it causes."""
    page.click("Chunks")
    times = []
    for key in [Keys.RIGHT, Keys.LEFT] * 20:
        page.press(key)
        times.append(page.run("return frames_at.at(-1) - inputs_at.at(-1)"))
    return times


def pan_milliseconds(page, trace):
    """The times between frames, while the timeline is dragged."""
    page.drop(trace)
    page.click("Timeline")
    page.press("w")
    place = page.control("Timeline")
    x, y = place["x"] + place["width"] // 2, place["y"] + place["height"] // 4
    actions = ActionBuilder(page.driver, duration=0)
    actions.pointer_action.move_to_location(x, y).pointer_down()
    actions.perform()
    frames = page.driver.execute_async_script(DRAG, x, y)
    return [later - earlier for earlier, later in zip(frames, frames[1:], strict=False)]


def spread(times):
    return f"median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms, of {len(times)}"


def download_megabytes(requests):
    files = {SITE.parent / path[1:] for path in requests}
    return sum((file / "index.html" if file.is_dir() else file).stat().st_size for file in files) / 1e6


def measure(browser, folder):
    page = Page(browser, folder)
    # The browser's own start must be over.
    time.sleep(4)
    with serving() as (site, requests):
        print(browser, page.driver.capabilities["browserVersion"])
        print(f"  a first visit shows the timeline in {seconds_to_timeline(page, site):.2f} s")
        print(f"  it downloads {download_megabytes(requests):.2f} MB, from a host that compresses nothing")
        # The browser goes on optimizing the code for some seconds.
        time.sleep(4)
        page.run(WATCH_FRAMES)
        print("  a knob change takes", spread(knob_milliseconds(page)))
        print("  a pan's frames come after", spread(pan_milliseconds(page, folder / "large.json")))
    page.driver.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        write_trace(Path(temporary) / "large.json", 100_000)
        for name in BROWSERS:
            measure(name, Path(temporary))
