import { announce, byId, clamp, clock, element } from "./helpers.js";
import { announceAnchor } from "./timeline.js";

const NUDGE_SECONDS = 0.02;
const ZOOM_STEP = 1.6;

/** The buttons, the keys and the read-outs. */
export function connectControls(player, timeline) {
  const actions = actionsOn(player, timeline);
  for (const button of document.querySelectorAll("[data-action]")) {
    button.addEventListener("click", actions[button.dataset.action]);
  }
  // A button that kept the focus after a click would take the next Space for itself.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  byId("speed").addEventListener("change", (event) => {
    player.speed = Number(event.target.value);
  });
  addEventListener("beforeunload", (event) => {
    if (player.takes.some((take) => !take.corrections.saved)) event.preventDefault();
  });
  connectKeys(player, actions);
  connectTakes(player);
  player.addEventListener("time", () => showPlace(player));
  player.addEventListener("change", () => showState(player));
}

function actionsOn(player, timeline) {
  const correct = (change) => {
    const { take, bar } = player;
    take.corrections.remember();
    change(take, bar);
    player.changed();
    player.seekBar(bar);
  };
  const nudge = (seconds) =>
    correct((take, bar) => {
      take.corrections.pin(bar, take.barStart(bar) + seconds);
      announceAnchor(take, bar);
    });
  const stretchLoop = (step) => player.setLoop(player.loop?.from ?? player.bar, (player.loop?.to ?? player.bar) + step);
  const stepSpeed = (step) => {
    const { options, selectedIndex } = byId("speed");
    player.speed = Number(options[clamp(selectedIndex + step, 0, options.length - 1)].value);
  };
  return {
    play: () => player.toggle(),
    back: () => player.stepBars(-1),
    forward: () => player.stepBars(1),
    start: () => player.seekBar(0),
    otherPass: () => otherPass(player),
    loop: () => player.setLoop(player.loop ? null : player.bar),
    endLoop: () => player.setLoop(null),
    loopBack: () => stretchLoop(-1),
    loopForward: () => stretchLoop(1),
    slower: () => stepSpeed(-1),
    faster: () => stepSpeed(1),
    doubt: () => nextDoubt(player),
    zoomIn: () => timeline.zoom(1 / ZOOM_STEP),
    zoomOut: () => timeline.zoom(ZOOM_STEP),
    earlier: () => nudge(-NUDGE_SECONDS),
    later: () => nudge(NUDGE_SECONDS),
    release: () => correct((take, bar) => take.corrections.release(bar)),
    undo: () => {
      player.take.corrections.undo();
      player.changed();
    },
    download: () => download(player.take),
    help: () => byId("help").showModal(),
  };
}

function connectKeys(player, actions) {
  const plain = {
    " ": actions.play,
    arrowleft: actions.back,
    arrowright: actions.forward,
    home: actions.start,
    p: actions.otherPass,
    l: actions.loop,
    escape: actions.endLoop,
    s: actions.slower,
    f: actions.faster,
    d: actions.doubt,
    "+": actions.zoomIn,
    "=": actions.zoomIn,
    "-": actions.zoomOut,
    ",": actions.earlier,
    ".": actions.later,
    delete: actions.release,
    backspace: actions.release,
    z: actions.undo,
    a: actions.download,
    "?": actions.help,
    ...Object.fromEntries(player.takes.slice(0, 9).map((take, index) => [index + 1, () => player.switchTo(take)])),
  };
  const shifted = { ...plain, arrowleft: actions.loopBack, arrowright: actions.loopForward };
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const browsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
    const ownKeys = event.target.closest(key === " " ? "button, dialog" : "dialog, [popover]");
    const action = (event.shiftKey ? shifted : plain)[key];
    if (!action || browsers || ownKeys) return;
    event.preventDefault();
    action();
  });
}

function connectTakes(player) {
  if (player.takes.length === 1) return;
  for (const [index, take] of player.takes.entries()) {
    const button = element("button", "", take.name);
    if (index < 9) button.prepend(element("kbd", "", index + 1));
    button.addEventListener("click", () => player.switchTo(take));
    player.addEventListener("change", () => button.setAttribute("aria-pressed", take === player.take));
    byId("takes").append(button);
  }
}

function otherPass(player) {
  const { take, bar } = player;
  const hearings = take.hearingsOfMeasure(take.bars[bar].measure);
  player.seek((hearings.find(({ seconds }) => seconds > take.barStart(bar)) ?? hearings[0]).seconds);
}

function nextDoubt(player) {
  const { take, seconds } = player;
  const spot = take.doubtful.find(({ first }) => take.barStart(first) > seconds) ?? take.doubtful[0];
  if (!spot) {
    announce("Nothing is marked as doubtful");
    return;
  }
  player.seekBar(spot.first);
  announce(`Doubtful spot ${take.doubtful.indexOf(spot) + 1} of ${take.doubtful.length}: ${take.barName(spot.first)}`);
}

function download(take) {
  if (!take.corrections.pins.size) {
    announce("Drag a bar line on the timeline first");
    return;
  }
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([take.corrections.csv()], { type: "text/csv" }));
  link.download = take.anchorsFile;
  link.click();
  take.corrections.saved = true;
  announce(`Now align again with --anchors ${take.anchorsFile}`);
}

function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function showPlace({ take, bar, seconds, playing }) {
  const { tempo } = take.bars[bar];
  setText("place", take.barName(bar));
  setText("clock", `${clock(seconds + take.startSeconds)} / ${clock(take.seconds + take.startSeconds)}`);
  setText("tempo", tempo ? `♩ = ${Math.round(tempo)}` : "");
  const label = playing ? "Pause" : "Play";
  if (byId("play").ariaLabel === label) return;
  byId("play").ariaLabel = label;
  byId("place").ariaLive = playing ? "off" : "polite";
}

function showState({ take, loop, speed }) {
  const number = (index) => take.measures[take.bars[index].measure];
  const looped = loop ? [...new Set([loop.first, loop.last])].map(number).join("–") : "";
  const { size } = take.corrections.pins;
  setText("summary", take.summary);
  setText("looped", looped);
  setText("doubts", String(take.doubtful.length));
  setText("anchors", `${size} anchor${size === 1 ? "" : "s"}`);
  byId("loop").ariaPressed = String(Boolean(loop));
  byId("speed").value = String(speed);
  byId("doubt").hidden = take.doubtful.length === 0;
  byId("corrections").hidden = size === 0;
}
