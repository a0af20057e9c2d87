import { readPageData } from "../../view/assets/embedded.js";
import { announce, byId, setText } from "../../view/assets/helpers.js";
import { openPage } from "../../view/assets/page.js";
import { Take } from "../../view/assets/take.js";
import { TakeList } from "./card.js";
import { askForChoice } from "./choosing.js";
import { offerDownloads } from "./downloads.js";
import { acceptDrops } from "./dropping.js";
import { Realigner } from "./realigning.js";
import { ask, isBusy, pieceAddress, poller, takeAddress } from "./server.js";
import { ROOT, shareToken } from "./token.js";

const LATER_MS = 2000;

const data = await readPageData();
let { piece } = data;
const addressOf = (take) => takeAddress(piece, take);
const takeOf = (fields) => new Take(fields, data.measures, () => `${addressOf(fields)}/sound`);
const refresh = () => poll().catch((error) => announce(error.message));
let laterTimer;
const refreshLater = () => {
  clearTimeout(laterTimer);
  laterTimer = setTimeout(refresh, LATER_MS);
};
const list = new TakeList(refresh);
const showDownloads = () => offerDownloads(data.downloads, player.take, addressOf(player.take), piece.score);
const showTakes = () => byId("recordings").open || byId("recordings").showModal();

const page = openPage(data.layouts, data.takes.map(takeOf), {
  takes: showTakes,
  choose: () => askForChoice(piece, refresh, player.take.id),
  download: showDownloads,
  downloads: showDownloads,
});
const { player } = page;
const realigner = new Realigner(page, { addressOf, show: showTake, onWork: onCorrecting });

const poll = poller(async () => {
  const before = piece;
  piece = await ask(`${pieceAddress(piece)}state`);
  list.show(piece);
  for (const state of piece.takes) {
    const shown = player.takes.find(({ id }) => id === state.id);
    if (state.status === "ready" && !(shown?.revision >= state.revision)) {
      const fields = await ask(addressOf(state));
      // A correction that is under way brings a newer one still.
      const isInUse = realigner.isBusy || page.timeline.isHeld;
      const isOvertaken = player.takes.some(({ id, revision }) => id === state.id && revision >= fields.revision);
      if (isInUse) refreshLater();
      else if (!isOvertaken) showTake(fields);
    }
    if (state.status === "ready" && !state.isComplete) refreshLater();
    if (state.message && !before.takes.find(({ id }) => id === state.id)?.message) showTakes();
  }
  dropUnaligned();
  showWork();
  return isBusy(piece);
}, 80);

/** Put an alignment on the page, in the place of that take's earlier one. Its corrections can still be undone. */
function showTake(fields) {
  const [take, old] = [takeOf(fields), player.takes.find(({ id }) => id === fields.id)];
  if (old) {
    take.corrections.history = old.corrections.history;
    player.replace(old, take);
  } else {
    player.takes = [...player.takes, take];
    player.changed();
  }
  if (fields.drawing !== data.takes[0].drawing) location.reload(); // It needs other pages or movements.
}

function dropUnaligned() {
  const kept = player.takes.filter(({ id }) => piece.takes.some((state) => state.id === id && !state.message));
  if (kept.length === player.takes.length) return;
  if (!kept.length) return location.assign(ROOT);
  if (!kept.includes(player.take)) player.switchTo(kept[0]);
  player.takes = kept;
  player.changed();
}

/** The app measures the notes' tuning and lengths a little after each correction. */
function onCorrecting() {
  showWork();
  refreshLater();
}

function showWork() {
  const isWorking = realigner.isBusy || isBusy(piece);
  setText("working", isWorking ? "Aligning…" : "");
  document.body.classList.toggle("working", isWorking);
}

/** A reload keeps the take, the place and the loop. */
function keepPlace() {
  const { id, seconds, loop, speed } = JSON.parse(sessionStorage.getItem(piece.id)) ?? {};
  const take = player.takes.find((one) => one.id === id);
  if (take) {
    player.switchTo(take);
    player.audio.currentTime = seconds;
    player.speed = speed;
    if (loop?.last < take.bars.length) player.setLoop(loop.from, loop.to);
  }
  addEventListener("pagehide", () => {
    const place = { id: player.take.id, seconds: player.audio.currentTime, loop: player.loop, speed: player.speed };
    sessionStorage.setItem(piece.id, JSON.stringify(place));
  });
}

/** The app gets ready to align whichever take is being heard. */
function keepWarm() {
  let warmed;
  const warm = () => {
    if (player.take.id !== warmed) ask(`${addressOf(player.take)}/warm`, "POST").catch(() => null);
    warmed = player.take.id;
  };
  player.addEventListener("change", warm);
  warm();
}

byId("recordings").append(list.box, list.addButton);
list.show(piece);
acceptDrops((files) => {
  showTakes();
  list.add(files);
});
shareToken();
keepPlace();
keepWarm();
refresh();
