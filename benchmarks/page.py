"""The page of a 10 minute sonata: the time to write it, its size, and how it opens and plays in Chromium."""

import shutil
import time
from pathlib import Path

import numpy as np
from bench import Bench, NotRunError
from report import at_least, at_most, print_targets
from timed import AGOGIC, succeeded, timed

from agogic.audio.decode import read_audio
from agogic.audio.synthesizer import gain
from agogic.audio.wav import wav_bytes

MINUTES = 10
RATE_HZ = 44_100
PLAYED_SECONDS = 20
FRAME_GAPS = """(seconds) => new Promise((done) => {
    const times = [];
    const frame = (time) => {
        times.push(time);
        if (time - times[0] < 1000 * seconds) requestAnimationFrame(frame);
        else done(times.slice(1).map((later, index) => later - times[index]));
    };
    requestAnimationFrame(frame);
})"""


def run(bench: Bench) -> None:
    if not (chromium := shutil.which("chromium")):
        raise NotRunError("chromium is not on the PATH")
    case = max(bench.cases(bench.set_names(["repeats"])[0]), key=lambda case: case.score.stat().st_size)
    bench.work.mkdir(parents=True, exist_ok=True)
    audio, result, page = (bench.work / f"page.{ending}" for ending in ("wav", "json", "html"))
    # The set's longest score, begun again as often as it takes to fill the time.
    samples = np.resize(read_audio(case.audio, rate_hz=RATE_HZ).samples, MINUTES * 60 * RATE_HZ)
    audio.write_bytes(wav_bytes(samples * gain(samples), RATE_HZ))
    succeeded(timed(*AGOGIC, "align", case.score, audio, "-o", result, *bench.method))
    writing = succeeded(timed(*AGOGIC, "view", result, "-o", page))
    opening_seconds, gaps_ms = _open_and_play(chromium, page)
    rows = [
        ["seconds to write", *at_most(writing.wall_seconds, 20)],
        ["MB", *at_most(page.stat().st_size / 1e6, 15)],
        ["seconds to open", *at_most(opening_seconds, 2)],
        ["frames a second while playing", *at_least(float(1000 / gaps_ms.mean()), 50)],
        ["longest frame, ms", *at_most(float(gaps_ms.max()), 100)],
    ]
    print_targets(f"The page of {case.name}, {MINUTES} minutes", rows)


def _open_and_play(chromium: str, path: Path) -> tuple[float, np.ndarray]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        time.sleep(3)  # The browser's own start goes on after it answers, and is not the page's.
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.locator("[data-head]").first.wait_for()
        page.locator("audio").evaluate("audio => audio.readyState > 2 || new Promise(done => audio.oncanplay = done)")
        opening_seconds = time.perf_counter() - started
        page.keyboard.press("Space")
        return opening_seconds, np.array(page.evaluate(FRAME_GAPS, PLAYED_SECONDS))
