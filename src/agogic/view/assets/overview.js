import { byId, clamp, drag, element, freshPen, percent } from "./helpers.js";
import { spanMarks } from "./timeline.js";

/** The whole recording: its tempo curve, its form as played, and where the timeline above is looking. */
export class Overview {
  #width = 0;

  constructor(player, timeline) {
    this.player = player;
    this.box = byId("overview");
    this.playhead = this.box.querySelector(".playhead");
    new ResizeObserver(() => this.draw()).observe(this.box);
    this.box.addEventListener("pointerdown", (press) => {
      if (press.button !== 0) return;
      this.#scrub(press);
      drag(press, this.box, { move: (event) => this.#scrub(event) });
    });
    timeline.addEventListener("move", () => {
      const { style } = this.box.querySelector(".window");
      style.left = percent(timeline.start / player.take.seconds);
      style.width = percent(timeline.span / player.take.seconds);
      style.opacity = timeline.span < player.take.seconds ? 1 : 0;
    });
    player.addEventListener("change", () => this.draw());
    player.addEventListener("time", () => this.#placePlayhead());
  }

  draw() {
    this.#width = this.box.clientWidth;
    this.#drawTempo();
    this.#drawForm();
    this.box.querySelector(".marks").replaceChildren(...spanMarks(this.player, 0, this.player.take.seconds));
    this.#placePlayhead();
  }

  #scrub({ clientX }) {
    const share = (clientX - this.box.getBoundingClientRect().left) / this.#width;
    this.player.seek(clamp(share, 0, 1) * this.player.take.seconds);
  }

  #placePlayhead() {
    this.playhead.style.transform = `translateX(${(this.player.seconds / this.player.take.seconds) * this.#width}px)`;
  }

  #drawTempo() {
    const { take } = this.player;
    const { pen, width, height } = freshPen(this.box.querySelector("canvas"));
    const [low, high] = take.tempoRange;
    const y = (tempo) => height - 4 - clamp((tempo - low) / (high - low), 0, 1) * (height - 10);
    Object.assign(pen, { lineWidth: 1.5, lineJoin: "round" });
    for (const curve of take.tempoCurves) {
      const points = curve.map(([seconds, tempo]) => [(take.heard(seconds) / take.seconds) * width, y(tempo)]);
      pen.beginPath();
      for (const point of points) pen.lineTo(...point);
      pen.globalAlpha = 1;
      pen.stroke();
      pen.lineTo(points.at(-1)[0], height);
      pen.lineTo(points[0][0], height);
      pen.globalAlpha = 0.1;
      pen.fill();
    }
    byId("tempo-high").textContent = high;
    byId("tempo-low").textContent = low;
  }

  #drawForm() {
    const { take } = this.player;
    const passages = take.passages.map(({ first, last, name, departs }) => {
      const [start, end] = [take.barStart(first), take.barEnd(last)];
      const passage = element("li", departs ? "departs" : "", name, {
        left: percent(start / take.seconds),
        width: percent((end - start) / take.seconds),
      });
      passage.title = `Bars ${name}${departs ? ", after a cut or a restart" : ""}`;
      return passage;
    });
    byId("form").replaceChildren(...passages);
  }
}
