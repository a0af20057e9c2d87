import { clamp, interpolate } from "./helpers.js";

// Bars next to a moved bar line give way rather than shrink below this share of their length.
const TIGHTEST = 0.3;
const LEAST_BAR_SECONDS = 0.05;

/**
 * The bar lines that the user has moved. Until the next alignment, they bend the "aligned" times
 * of the page's data into the times at which things are "heard".
 */
export class Corrections {
  pins = new Map(); // Index of a played bar -> heard seconds.
  saved = true;
  #earlier = [];
  #aligned;
  #heard;

  constructor(take) {
    this.take = take;
    this.#bend();
  }

  heard(alignedSeconds) {
    return this.pins.size ? interpolate(this.#aligned, this.#heard, alignedSeconds) : alignedSeconds;
  }

  aligned(heardSeconds) {
    return this.pins.size ? interpolate(this.#heard, this.#aligned, heardSeconds) : heardSeconds;
  }

  /** Call before each change that is to be undone as one. */
  remember() {
    this.#earlier.push(new Map(this.pins));
  }

  undo() {
    this.pins = this.#earlier.pop() ?? this.pins;
    this.#bend();
  }

  /** A bar line may push others along, but never passes one that is pinned. */
  pin(barIndex, seconds) {
    let [low, high] = [0, this.take.seconds];
    for (const [other, otherSeconds] of this.pins) {
      const limit = otherSeconds + (barIndex - other) * LEAST_BAR_SECONDS;
      if (other < barIndex) low = Math.max(low, limit);
      if (other > barIndex) high = Math.min(high, limit);
    }
    this.pins.set(barIndex, clamp(seconds, low, high));
    this.#bend();
  }

  release(barIndex) {
    this.pins.delete(barIndex);
    this.#bend();
  }

  /** The file that `--anchors` reads. It keeps the anchors that made this alignment, unless a pin overrules them. */
  csv() {
    const { bars, anchors, measures, startSeconds } = this.take;
    const pinned = [...this.pins].map(([index, seconds]) => ({ ...bars[index], seconds }));
    const agrees = (anchor, pin) => (anchor.played - pin.played) * (anchor.seconds - pin.seconds) > 1e-4;
    const kept = anchors.filter((anchor) => pinned.every((pin) => agrees(anchor, pin)));
    // The index decides. A number that a spreadsheet could take for a formula is left out.
    const cell = (number) => (/^\w+$/.test(number) ? number : "");
    const rows = [...kept, ...pinned]
      .sort((one, other) => one.seconds - other.seconds)
      .map((row) => [
        cell(measures[row.measure]),
        row.measure,
        row.beat,
        row.pass,
        (row.seconds + startSeconds).toFixed(3),
      ]);
    return `${["measure,measure_index,beat,pass,seconds", ...rows].join("\n")}\n`;
  }

  #bend() {
    const { bars, seconds } = this.take;
    const pins = [...this.pins].map(([index, heard]) => [bars[index].start, heard]);
    const leavesRoom = (time, [aligned, heard]) => (time - heard) / (time - aligned) > TIGHTEST;
    const still = [...bars.filter((_, index) => !this.pins.has(index)).map((bar) => bar.start), bars.at(-1).end]
      .filter((time) => pins.every((pin) => time !== pin[0] && leavesRoom(time, pin)))
      .map((time) => [time, time]);
    const beyond = [-seconds, 2 * seconds].map((time) => [time, time]);
    const points = [...pins, ...still, ...beyond].sort((one, other) => one[0] - other[0]);
    this.#aligned = points.map((point) => point[0]);
    this.#heard = points.map((point) => point[1]);
    this.saved = this.pins.size === 0;
  }
}
