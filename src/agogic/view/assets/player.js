import { announce, clamp } from "./helpers.js";

// Notes light this much early, and a jump lands nearly as much before its note, so that the attack is heard.
const LEAD_SECONDS = 0.03;
const RUN_UP_SECONDS = 0.025;

/** The sound and the place in it. It signals "time" as the place moves, and "change" when anything else does. */
export class Player extends EventTarget {
  loop = null; // The first and last played bar, and the one from which the span was started.
  #frame = 0;

  constructor(audio, takes) {
    super();
    this.audio = audio;
    this.takes = takes;
    this.take = takes[0];
    audio.src = this.take.soundUrl;
    // A hidden tab gets no frames, but its loop must still turn.
    for (const type of ["play", "pause", "seeking", "timeupdate"]) audio.addEventListener(type, () => this.#tick());
    audio.addEventListener("ended", () => this.loop && this.play());
  }

  get seconds() {
    return this.audio.currentTime + LEAD_SECONDS;
  }

  get bar() {
    return this.take.barAt(this.seconds);
  }

  get playing() {
    return !this.audio.paused;
  }

  get speed() {
    return this.audio.defaultPlaybackRate;
  }

  set speed(rate) {
    this.audio.defaultPlaybackRate = rate;
    this.audio.playbackRate = rate;
    this.changed();
  }

  changed() {
    this.dispatchEvent(new Event("change"));
    this.#tick();
  }

  play() {
    if (this.loop && !this.#inLoop(this.seconds)) this.seekBar(this.loop.first);
    this.audio.play().catch((error) => {
      // A pause or a switch that comes before the sound has begun aborts it, which is no fault.
      if (error.name !== "AbortError") announce("This browser cannot play the sound; try another");
    });
  }

  toggle() {
    if (this.playing) this.audio.pause();
    else this.play();
  }

  /** Leaving the loop ends it. */
  seek(seconds) {
    if (this.loop && !this.#inLoop(seconds)) this.setLoop(null);
    this.audio.currentTime = clamp(seconds - RUN_UP_SECONDS, 0, this.take.seconds);
    this.#tick();
  }

  seekBar(index) {
    this.seek(this.take.barStart(clamp(index, 0, this.take.bars.length - 1)));
  }

  stepBars(step) {
    const intoBar = this.seconds - this.take.barStart(this.bar);
    const toOwnStart = step < 0 ? intoBar > (this.playing ? 1 : 0.05) : intoBar < 0;
    this.seekBar(toOwnStart ? this.bar : this.bar + step);
  }

  /** Loop from one played bar to another, in either order; `null` ends the loop. */
  setLoop(from, to = from) {
    const end = clamp(to, 0, this.take.bars.length - 1);
    this.loop = from === null ? null : { from, to: end, first: Math.min(from, end), last: Math.max(from, end) };
    if (this.loop && !this.#inLoop(this.seconds)) this.seekBar(this.loop.first);
    this.changed();
  }

  switchTo(take) {
    if (take === this.take) return;
    const { playing, loop, take: before } = this;
    const seconds = take.secondsLike(before, this.seconds);
    this.take = take;
    this.loop = null;
    this.audio.src = take.soundUrl;
    this.seek(seconds);
    if (loop) this.setLoop(take.barLike(before.bars[loop.from]), take.barLike(before.bars[loop.to]));
    if (playing) this.play();
    this.changed();
  }

  #inLoop(seconds) {
    return seconds >= this.take.barStart(this.loop.first) - 1e-3 && seconds < this.take.barEnd(this.loop.last);
  }

  #tick() {
    cancelAnimationFrame(this.#frame);
    if (this.playing) {
      if (this.loop && this.seconds >= this.take.barEnd(this.loop.last)) {
        this.audio.currentTime = Math.max(this.take.barStart(this.loop.first) - RUN_UP_SECONDS, 0);
      }
      this.#frame = requestAnimationFrame(() => this.#tick());
    }
    this.dispatchEvent(new Event("time"));
  }
}
