import { announce, byId, clamp, drag, element, freshPen, lastUpTo, percent } from "./helpers.js";

const BAR_PIXELS = 110; // At first, unless a second would then have fewer than SECOND_PIXELS.
const SECOND_PIXELS = 35;
const MOST_GAIN = 5; // A quiet passage is drawn up to this much larger.
const HANDLE_PIXELS = 30; // Bar lines closer than this are thinned out.
const SHORTEST_SECONDS = 1;

/** A stretch of the waveform with its bar lines. It turns like a page, so that a bar line stays still to be dragged. */
export class Timeline extends EventTarget {
  start = 0;
  span;
  #held = false; // While the pointer is down, the page does not turn.
  #shownSeconds;

  constructor(player) {
    super();
    this.player = player;
    this.box = byId("timeline");
    this.playhead = this.box.querySelector(".playhead");
    const lengths = player.take.bars.map((bar) => bar.end - bar.start).sort((one, other) => one - other);
    this.width = this.box.clientWidth;
    this.span = Math.max(this.width, 320) * Math.min(lengths[lengths.length >> 1] / BAR_PIXELS, 1 / SECOND_PIXELS);
    new ResizeObserver(() => this.draw()).observe(this.box);
    this.box.addEventListener("pointerdown", (event) => this.#pressed(event));
    this.box.addEventListener("lostpointercapture", () => {
      this.#held = false;
    });
    this.box.addEventListener("wheel", (event) => this.#wheeled(event), { passive: false });
    player.addEventListener("change", () => this.draw());
    player.addEventListener("time", () => this.#show());
  }

  zoom(factor, aboutSeconds = this.player.seconds) {
    const share = clamp((aboutSeconds - this.start) / this.span, 0, 1);
    this.span = clamp(this.span * factor, SHORTEST_SECONDS, this.player.take.seconds);
    this.start = aboutSeconds - share * this.span;
    this.draw();
  }

  draw() {
    const { seconds } = this.player.take;
    this.span = Math.min(Math.max(this.span, SHORTEST_SECONDS), seconds);
    this.start = clamp(this.start, 0, seconds - this.span);
    this.width = this.box.clientWidth;
    this.#drawWaveform();
    this.#drawMarks();
    this.#placePlayhead();
    this.dispatchEvent(new Event("move"));
  }

  #share(seconds) {
    return (seconds - this.start) / this.span;
  }

  #secondsAt({ clientX }) {
    return this.start + ((clientX - this.box.getBoundingClientRect().left) / this.width) * this.span;
  }

  #show() {
    const { seconds, take } = this.player;
    const share = this.#share(seconds);
    const canTurn = share < 0 ? this.start > 0 : share > 0.92 && this.start + this.span < take.seconds - 1e-6;
    if (canTurn && !this.#held && seconds !== this.#shownSeconds) {
      this.start = seconds - 0.08 * this.span;
      this.draw();
    }
    this.#shownSeconds = seconds;
    this.#placePlayhead();
  }

  #placePlayhead() {
    this.playhead.style.transform = `translateX(${this.#share(this.player.seconds) * this.width}px)`;
  }

  #drawWaveform() {
    const { take } = this.player;
    const { pen, width, height } = freshPen(this.box.querySelector("canvas"));
    const peakAt = (x) => Math.floor((this.start + (x / width) * this.span) * take.peaksHz);
    const step = 1 / devicePixelRatio;
    const full = take.peaks.subarray(peakAt(0), peakAt(width) + 1).reduce((a, b) => Math.max(a, b), 255 / MOST_GAIN);
    for (let x = 0; x < width; x += step) {
      const peak = Math.max(2, ...take.peaks.subarray(peakAt(x), Math.max(peakAt(x + step), peakAt(x) + 1))) / full;
      pen.rect(x, (height * (1 - 0.84 * peak)) / 2, step, height * 0.84 * peak);
    }
    pen.fill();
    const [first, last] = [this.start, this.start + this.span].map((time) =>
      lastUpTo(take.beats, take.corrections.aligned(time)),
    );
    if (last - first > width / 8) return;
    for (const beat of take.beats.slice(first + 1, last + 1))
      pen.fillRect(this.#share(take.heard(beat)) * width, 0, 1, 5);
  }

  #drawMarks() {
    const { take } = this.player;
    const [first, last] = [take.barAt(this.start), take.barAt(this.start + this.span)];
    const every = 2 ** Math.max(Math.ceil(Math.log2(((last - first) * HANDLE_PIXELS) / this.width)), 0);
    const marks = spanMarks(this.player, this.start, this.span);
    for (let index = first; index <= last; index++) {
      const pinned = take.corrections.pins.has(index);
      if (index % every && !pinned) continue;
      const line = element("div", pinned ? "barline pinned" : "barline", "", {
        left: percent(this.#share(take.barStart(index))),
      });
      line.dataset.bar = index;
      line.title = `${take.barName(index)}: ${pinned ? "anchored; press Delete to free it" : "drag to correct"}`;
      line.append(element("span", "handle", take.measures[take.bars[index].measure]));
      marks.push(line);
    }
    this.box.querySelector(".marks").replaceChildren(...marks);
  }

  #wheeled(event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(clamp(event.deltaY, -30, 30) / 100), this.#secondsAt(event));
    } else {
      this.start += ((event.deltaX + event.deltaY) / this.width) * this.span;
      this.draw();
    }
  }

  #pressed(press) {
    if (press.button !== 0) return;
    this.#held = true;
    const line = press.target.closest(".barline");
    drag(press, this.box, line ? this.#correcting(press, Number(line.dataset.bar)) : this.#looping(press));
  }

  #correcting(press, bar) {
    const { player } = this;
    const { take } = player;
    const from = take.barStart(bar);
    let begun = false;
    return {
      move: (event) => {
        if (!begun) take.corrections.remember();
        begun = true;
        take.corrections.pin(bar, from + this.#secondsAt(event) - this.#secondsAt(press));
        player.changed();
      },
      release: (_, moved) => {
        player.seekBar(bar);
        if (moved) announceAnchor(take, bar);
      },
    };
  }

  #looping(press) {
    const { player } = this;
    const barAt = (event) => player.take.barAt(this.#secondsAt(event));
    return {
      move: (event) => player.setLoop(barAt(press), barAt(event)),
      release: (event, moved) => moved || player.seek(this.#secondsAt(event)),
    };
  }
}

/** The boxes that mark what is doubtful, not in the score, or looped, within a stretch of time. */
export function spanMarks({ take, loop }, start, span) {
  const barSpan = ({ first, last }) => [take.barStart(first), take.barEnd(last)];
  const kinds = [
    ["unmatched", "not in the score", take.unmatched],
    ["doubtful", "?", take.doubtful.map(barSpan)],
    ["looped", "", loop ? [barSpan(loop)] : []],
  ];
  return kinds.flatMap(([kind, label, spans]) =>
    spans
      .filter(([from, to]) => to > start && from < start + span)
      .map((times) => {
        const [left, right] = times.map((time) => clamp((time - start) / span, 0, 1));
        const mark = element("div", `span ${kind}`, "", { left: percent(left), width: percent(right - left) });
        mark.append(element("span", "", label));
        return mark;
      }),
  );
}

export function announceAnchor(take, bar) {
  announce(`${take.barName(bar)} anchored at ${(take.barStart(bar) + take.startSeconds).toFixed(2)} s`);
}
