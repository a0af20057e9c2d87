"""The app: how long after a correction of a five minute piece the new alignment is on the screen."""

import shutil
import subprocess
from pathlib import Path
from statistics import median

import psutil
from bench import Bench, NotRunError, minutes_of, nearest_in_length
from report import at_most, print_targets
from timed import AGOGIC

from agogic.audio.decode import read_audio
from agogic.audio.synthesizer import gain
from agogic.audio.wav import wav_bytes

SETS = ("asap", "pop", "ensemble")
MINUTES = 5
RATE_HZ = 44_100
SHARES = (0.25, 0.5, 0.75)  # Where in the recording the corrections are made.
CORRECTIONS = {"a moved bar line": ["."], "played again": ["r", "Enter"], "not played": ["n"]}
# From the last key to the frame that shows the answer.
WATCH = """() => {
    let began;
    addEventListener("keydown", () => { began = performance.now(); }, { capture: true });
    const working = document.getElementById("working");
    new MutationObserver(() => working.textContent || requestAnimationFrame(() => setTimeout(() => {
        window.taken = (performance.now() - began) / 1000;
    }))).observe(working, { childList: true });
}"""


def run(bench: Bench) -> None:
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise NotRunError("chromium is not on the PATH")
    folder = bench.work / "app"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    rows, command = [], [*map(str, AGOGIC), "app", "--no-browser", "--folder", str(folder / "pieces")]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as app, sync_playwright() as browsers:
        try:
            address, page = (
                app.stdout.readline().decode(),
                browsers.chromium.launch(executable_path=chromium).new_page(),
            )
            page.set_default_timeout(300_000)
            for name in bench.set_names(SETS):
                case = nearest_in_length(bench.cases(name), MINUTES)
                page.goto(address)
                page.set_input_files("#score-zone input", case.score)
                page.set_input_files("#takes-zone input", _first_minutes(case.audio, folder / "take.wav"))
                page.click("#start")
                page.locator(".system > svg").first.wait_for()
                page.evaluate(WATCH)
                for kind, keys in CORRECTIONS.items():
                    wall_seconds, cpu_seconds = map(
                        median, zip(*(_timed(page, app, at, keys) for at in SHARES), strict=True)
                    )
                    label = (
                        f"{case.name} ({min(minutes_of(case), MINUTES):.1f} min), {kind} ({cpu_seconds:.2f} s of CPU)"
                    )
                    rows.append([label, *at_most(wall_seconds, 1)])
        finally:
            app.kill()
    print_targets("Seconds from a correction to its alignment on the screen, as a median of three", rows)


def _first_minutes(audio: Path, path: Path) -> Path:
    samples = read_audio(audio, rate_hz=RATE_HZ).samples[: MINUTES * 60 * RATE_HZ]
    path.write_bytes(wav_bytes(samples * gain(samples), RATE_HZ))
    return path


def _timed(page, app: psutil.Process, share: float, keys: list[str]) -> tuple[float, float]:
    """The seconds that one correction takes, and the server's CPU time for it. It is then undone."""

    def press(keys: list[str]) -> float:
        page.evaluate("window.taken = 0")
        for key in keys:
            page.keyboard.press(key)
        return page.wait_for_function("() => window.taken", polling=50).json_value()

    page.locator("audio").evaluate("(audio, share) => { audio.currentTime = share * audio.duration; }", share)
    page.wait_for_timeout(1000)
    before = sum(app.cpu_times()[:2])
    taken = press(keys), sum(app.cpu_times()[:2]) - before
    if page.inner_text("#toast").startswith("Not changed"):
        raise NotRunError(page.inner_text("#toast"))
    press(["z"])
    return taken
