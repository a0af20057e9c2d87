import { connectControls } from "./controls.js";
import { byId, decodeBase64 } from "./helpers.js";
import { Overview } from "./overview.js";
import { Player } from "./player.js";
import { ScoreView } from "./score.js";
import { Take } from "./take.js";
import { Timeline } from "./timeline.js";

const packed = new Blob([decodeBase64(byId("data").text)]);
const data = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
const sounds = document.querySelectorAll(".sound");
const player = new Player(
  byId("audio"),
  data.takes.map((fields, index) => new Take(fields, data.measures, sounds[index])),
);
const timeline = new Timeline(player);
new Overview(player, timeline);
new ScoreView(player, data.layouts);
connectControls(player, timeline);
// Canvases keep the colours that they were drawn in.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => player.changed());
player.changed();
document.body.ariaBusy = "false";
