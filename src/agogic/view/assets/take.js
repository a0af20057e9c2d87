import { Corrections } from "./corrections.js";
import { decodeBase64, interpolate, lastUpTo, nearest, nthTime } from "./helpers.js";

/** One performance. Its methods take and give heard seconds, counted from the start of the page's sound. */
export class Take {
  #barStarts;
  #latestEnds;
  #soundUrl;

  constructor(fields, measures, soundElement) {
    Object.assign(this, fields);
    this.measures = measures;
    this.soundElement = soundElement;
    this.peaks = decodeBase64(fields.peaks);
    this.corrections = new Corrections(this);
    this.playedHeads = new Set(this.lights.heads);
    this.repeated = new Set(this.bars.filter((bar) => bar.pass > 1).map((bar) => bar.measure));
    this.#barStarts = this.bars.map((bar) => bar.start);
    let latest = 0;
    this.#latestEnds = this.lights.ends.map((end) => {
      latest = Math.max(latest, end);
      return latest;
    });
  }

  get soundUrl() {
    const element = this.soundElement;
    this.#soundUrl ??= URL.createObjectURL(new Blob([decodeBase64(element.text)], { type: element.type }));
    return this.#soundUrl;
  }

  heard(alignedSeconds) {
    return this.corrections.heard(alignedSeconds);
  }

  barStart(index) {
    return this.heard(this.bars[index].start);
  }

  barEnd(index) {
    return this.heard(this.bars[index].end);
  }

  /** The last bar begun by then, or the first. */
  barAt(seconds) {
    return Math.max(lastUpTo(this.#barStarts, this.corrections.aligned(seconds)), 0);
  }

  barName(index) {
    const { measure, pass } = this.bars[index];
    return `Bar ${this.measures[measure]}${this.repeated.has(measure) ? `, ${nthTime(pass)}` : ""}`;
  }

  soundingHeads(seconds) {
    const { heads, starts, ends } = this.lights;
    const aligned = this.corrections.aligned(seconds);
    const sounding = new Set();
    for (let index = lastUpTo(starts, aligned); index >= 0 && this.#latestEnds[index] > aligned; index--) {
      if (ends[index] > aligned) sounding.add(heads[index]);
    }
    return sounding;
  }

  /** Each time that a notehead was played. */
  hearingsOfHead(head) {
    const { heads, starts, passes } = this.lights;
    return heads.flatMap((other, index) =>
      other === head ? [{ pass: passes[index], seconds: this.heard(starts[index]) }] : [],
    );
  }

  hearingsOfMeasure(measure) {
    return this.bars.flatMap((bar, index) =>
      bar.measure === measure ? [{ pass: bar.pass, seconds: this.barStart(index) }] : [],
    );
  }

  /** This take's bar for another's: the same pass if it has one, else the nearest pass, else the nearest measure. */
  barLike({ measure, pass }) {
    const distance = (bar) => Math.abs(bar.measure - measure) * 1e4 + Math.abs(bar.pass - pass);
    return this.bars.indexOf(nearest(this.bars, distance));
  }

  /** When this take is at the place in the score where another is at `seconds`. */
  secondsLike(other, seconds) {
    const from = other.bars[other.barAt(seconds)];
    const played = interpolate(other.knots.seconds, other.knots.quarters, other.corrections.aligned(seconds));
    const bar = this.bars[this.barLike(from)];
    const offset = bar.measure === from.measure ? Math.max(from.quarter + played - from.played - bar.quarter, 0) : 0;
    const aligned = interpolate(this.knots.quarters, this.knots.seconds, bar.played + offset);
    return this.heard(Math.min(Math.max(aligned, bar.start), bar.end));
  }
}
