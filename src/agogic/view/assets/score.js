import { announce, byId, clamp, clock, element, nearest, nthTime, percent } from "./helpers.js";

const PIXELS_PER_UNIT = 0.42; // The size at which notation reads best.
const HANDS_OFF_MS = 3000; // How long playback leaves the scrolling to someone who has scrolled.
const BAR_MARGIN = 36;

/** The score: systems that are drawn only near the window, with the sounding notes lit. */
export class ScoreView {
  #systems = [];
  #places = []; // For each measure, its system and the box that marks it.
  #lit = new Set();
  #current;
  #width;
  #scrolledAt = -HANDS_OFF_MS;

  constructor(player, layouts) {
    this.player = player;
    this.layouts = layouts;
    this.scroller = byId("score");
    this.sheet = byId("sheet");
    this.watcher = new IntersectionObserver((entries) => this.#drawNear(entries), {
      root: this.scroller,
      rootMargin: "100% 0px",
    });
    this.#fit();
    new ResizeObserver(() => this.#fit()).observe(this.scroller);
    for (const type of ["wheel", "touchmove"]) {
      this.scroller.addEventListener(type, () => this.#handsOff(), { passive: true });
    }
    player.addEventListener("time", () => this.#show());
    player.addEventListener("change", () => this.#mark());
  }

  #handsOff() {
    this.#scrolledAt = performance.now();
  }

  #fit() {
    const widths = Object.keys(this.layouts).map(Number);
    const room = this.scroller.clientWidth;
    const width = nearest(widths, (other) => Math.abs(Math.log(room / other / PIXELS_PER_UNIT)));
    const heights = this.layouts[width].map((system) => system.height).sort((one, other) => one - other);
    // A tall score shrinks until a whole system is in sight, as long as it stays legible.
    const scale = clamp((this.scroller.clientHeight * 0.95) / heights[heights.length >> 1], 0.24, 0.46);
    this.sheet.style.maxWidth = `${width * scale}px`;
    if (width === this.#width) return;
    this.#width = width;
    this.watcher.disconnect();
    this.#places = [];
    this.#systems = this.layouts[width].map((system) => this.#frame(system));
    this.sheet.replaceChildren(...this.#systems.map((system) => system.box));
    this.#mark();
    this.#show();
  }

  #frame({ svg, height, bars }) {
    const box = element("div", "system", "", { aspectRatio: `${this.#width} / ${height}` });
    const system = { box, svg, drawing: null, heads: new Map(), places: [] };
    for (const [first, stop, left, right, top, bottom] of bars) {
      const mark = element("div", "bar", "", {
        left: percent(left / this.#width),
        width: percent((right - left) / this.#width),
      });
      mark.style.setProperty("--above", percent((top - BAR_MARGIN) / height));
      mark.style.setProperty("--below", percent(1 - (bottom + BAR_MARGIN) / height));
      mark.dataset.measure = first;
      const place = { system, mark, measure: first };
      for (let measure = first; measure < stop; measure++) this.#places[measure] = place;
      system.places.push(place);
      box.append(mark);
    }
    box.addEventListener("click", (event) => this.#clicked(event, system));
    this.watcher.observe(box);
    return system;
  }

  #drawNear(entries) {
    for (const { target, isIntersecting } of entries) {
      const system = this.#systems.find(({ box }) => box === target);
      if (!system) continue;
      if (isIntersecting) this.#draw(system);
      else if (system !== this.#current?.system) this.#erase(system);
    }
  }

  #draw(system) {
    if (system.drawing) return;
    system.box.insertAdjacentHTML("beforeend", system.svg);
    system.drawing = system.box.lastElementChild;
    for (const note of system.drawing.querySelectorAll("[data-head]")) {
      const head = Number(note.dataset.head);
      system.heads.set(head, note);
      note.classList.toggle("lit", this.#lit.has(head));
    }
    this.#fadeSilent(system);
  }

  /** A cut may start or end inside a bar, so notes are marked as well as bars. */
  #fadeSilent({ heads }) {
    for (const [head, note] of heads) note.classList.toggle("silent", !this.player.take.playedHeads.has(head));
  }

  #erase(system) {
    system.drawing?.remove();
    system.drawing = null;
    system.heads.clear();
  }

  #mark() {
    const { take, loop } = this.player;
    const marksOf = (bars) => new Set(bars.map((bar) => this.#places[bar.measure]?.mark));
    const unplayed = marksOf(take.unplayed.map((measure) => ({ measure })));
    const doubtful = marksOf(take.bars.filter((bar) => bar.doubtful));
    const looped = marksOf(loop ? take.bars.slice(loop.first, loop.last + 1) : []);
    for (const { mark } of this.#systems.flatMap((system) => system.places)) {
      mark.classList.toggle("unplayed", unplayed.has(mark));
      mark.classList.toggle("doubtful", doubtful.has(mark));
      mark.classList.toggle("looped", looped.has(mark));
    }
    for (const system of this.#systems) this.#fadeSilent(system);
  }

  #show() {
    const { take, seconds, bar, playing } = this.player;
    const before = this.#lit;
    this.#lit = take.soundingHeads(seconds);
    for (const head of before) if (!this.#lit.has(head)) this.#light(head, false);
    for (const head of this.#lit) if (!before.has(head)) this.#light(head, true);

    const place = this.#places[take.bars[bar].measure];
    if (!place || place === this.#current) return;
    this.#current?.mark.classList.remove("current");
    place.mark.classList.add("current");
    this.#current = place;
    this.#draw(place.system);
    if (!playing || performance.now() - this.#scrolledAt > HANDS_OFF_MS) this.#follow(place.system.box);
  }

  #light(head, lit) {
    for (const { heads } of this.#systems) heads.get(head)?.classList.toggle("lit", lit);
  }

  /** Keep this system in sight and, for the eye that reads ahead, the next. */
  #follow(box) {
    const { scrollTop, clientHeight } = this.scroller;
    const last = box.nextElementSibling ?? box;
    if (box.offsetTop >= scrollTop && last.offsetTop + last.offsetHeight <= scrollTop + clientHeight) return;
    const top = box.previousElementSibling ? box.offsetTop - 4 : 0;
    this.scroller.scrollTo({ top, behavior: Math.abs(top - scrollTop) < 1.5 * clientHeight ? "auto" : "instant" });
  }

  /** A click need not hit a note: it means the nearest one in its bar. */
  #clicked(event, system) {
    const { take, loop, bar } = this.player;
    const offset = (target) => {
      const { left, right, top, bottom } = target.getBoundingClientRect();
      const { clientX: x, clientY: y } = event;
      return { x: Math.abs(x - clamp(x, left, right)), y: Math.abs(y - clamp(y, top, bottom)) };
    };
    const place = nearest(system.places, ({ mark }) => offset(mark).x);
    if (event.shiftKey) {
      const from = loop?.from ?? bar;
      this.player.setLoop(from, take.barLike({ measure: place.measure, pass: take.bars[from].pass }));
      return;
    }
    const { left, right } = place.mark.getBoundingClientRect();
    const notes = [...system.heads.values()].flatMap((note) => {
      const shape = note.querySelector(".notehead") ?? note;
      const box = shape.getBoundingClientRect();
      const { x, y } = offset(shape);
      return box.right > left && box.left < right ? [{ note, distance: 3 * x + y }] : [];
    });
    const note = event.target.closest("[data-head]") ?? nearest(notes, ({ distance }) => distance)?.note;
    const own = note ? take.hearingsOfHead(Number(note.dataset.head)) : [];
    const hearings = own.length ? own : take.hearingsOfMeasure(place.measure);
    const unplayed = take.unplayed.includes(place.measure);
    this.#handsOff();
    if (hearings.length > 1) this.#offer(hearings, event);
    else if (hearings.length) this.#hear(hearings[0]);
    else announce(`Bar ${take.measures[place.measure]} ${unplayed ? "was not played" : "has no aligned notes"}`);
  }

  #hear({ seconds }) {
    this.player.play();
    this.player.seek(seconds);
  }

  #offer(hearings, { clientX, clientY }) {
    const menu = byId("passes");
    menu.replaceChildren(
      ...hearings.map((hearing) => {
        const button = element("button", "", nthTime(hearing.pass));
        button.append(element("span", "quiet", clock(hearing.seconds + this.player.take.startSeconds)));
        button.addEventListener("click", () => {
          menu.hidePopover();
          this.#handsOff();
          this.#hear(hearing);
        });
        return button;
      }),
    );
    menu.showPopover();
    menu.style.left = `${clamp(clientX - menu.offsetWidth / 2, 8, innerWidth - menu.offsetWidth - 8)}px`;
    menu.style.top = `${clamp(clientY + 16, 8, innerHeight - menu.offsetHeight - 8)}px`;
    menu.firstChild.focus();
  }
}
