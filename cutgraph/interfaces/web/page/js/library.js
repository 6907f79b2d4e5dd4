// The left column: adding files, analysed assets, search, and past edits.

import { button, byId, element, fill, iconButton, oneLine, thumb } from "./dom.js";
import { baseName, clock, count } from "./format.js";
import { fileUrl, frameUrl, middleFrameUrl, posterUrl } from "./media.js";
import { openDialog, pickFiles } from "./picker.js";
import { openEdit } from "./player.js";
import { revise } from "./shot.js";
import { request } from "./socket.js";
import { state, update, watch } from "./state.js";
import { droppedFiles, upload } from "./uploads.js";
import { addFiles } from "./workbench.js";

let assets = [];

const isOnBench = (asset) =>
  asset.files.length === state.footage.length && state.footage.every(({ path }) => asset.videos.includes(path));

function row(picture, title, details, properties) {
  return button(
    { class: "row", ...properties },
    thumb(picture),
    element(
      "span",
      { class: "grow" },
      oneLine(title),
      details.map((line) => line && oneLine(line, "small")),
    ),
  );
}

function assetRow(asset) {
  const name = baseName(asset.video) + (asset.videos.length > 1 ? ` +${asset.videos.length - 1}` : "");
  const detail = `${clock(asset.durationS)} · ${asset.sizeMB.toFixed(1)} MB cached`;
  const details = asset.problem ? [asset.problem] : [asset.song?.name, detail];
  const use = () => update({ footage: asset.files, song: asset.song ?? state.song, shot: null });
  const remove = async () => {
    await request("video.assets.remove", { hash: asset.hash });
    await refresh();
  };
  return element(
    "li",
    {},
    row(asset.files[0] && posterUrl(asset.files[0]), name, details, {
      onclick: use,
      disabled: !!asset.problem,
    }),
    iconButton("trash", `Forget the analysis of ${name}`, remove, "remove"),
  );
}

function editRow(edit) {
  const detail = `${clock(edit.durationS)} · ${count(edit.shots, "shot")}${edit.revision > 1 ? ` · v${edit.revision}` : ""}`;
  const properties = { "aria-current": edit.id === state.editId, onclick: () => openEdit(edit.id) };
  return element(
    "li",
    {},
    row(edit.cover && middleFrameUrl(edit.cover), edit.instruction || "Untitled montage", [detail], properties),
  );
}

async function refresh() {
  const [analysed, { edits }] = await Promise.all([request("video.assets.list"), request("video.edits.list")]);
  assets = analysed.assets.filter((asset) => !asset.problem);
  byId("search").hidden = !assets.length;
  fill(byId("assets"), analysed.assets.map(assetRow));
  fill(byId("edits"), edits.map(editRow));
}

function showHit({ source, start, end }) {
  const video = element("video", {
    src: `${fileUrl(source)}#t=${start},${end}`,
    poster: frameUrl(source, (start + end) / 2),
    controls: true,
    autoplay: true,
  });
  const pin = () => {
    byId("picker").close();
    revise({ pin: [{ shot: state.shot + 1, source, start, end }] });
  };
  const use =
    state.shot === null || state.jobId
      ? element("p", { class: "hint" }, "To cut this in, select a shot on the timeline first.")
      : button({ class: "primary push", onclick: pin }, `Use as shot ${state.shot + 1}`);
  openDialog(
    `${baseName(source)} at ${clock(start)}`,
    element("div", { class: "body" }, video),
    element("footer", {}, use),
  );
}

async function search(event) {
  event.preventDefault();
  const [query, hits] = [event.target.query.value.trim(), byId("hits")];
  if (!query) return;
  const asset = assets.find(isOnBench) ?? assets[0];
  fill(hits, element("p", { class: "hint" }, `Searching ${baseName(asset.video)}…`));
  const { results } = await request("video.search", { assetHash: asset.hash, query, limit: 6 }).finally(() =>
    fill(hits),
  );
  const tile = (hit) =>
    button(
      { class: "tile", onclick: () => showHit(hit) },
      thumb(frameUrl(hit.source, (hit.start + hit.end) / 2)),
      oneLine(`${clock(hit.start)} ${baseName(hit.source)}`, "small"),
    );
  fill(hits, results.map(tile));
}

function acceptDrops() {
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", event.dataTransfer.types.includes("Files"));
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = async (event) => {
    document.body.classList.remove("dragging");
    if (event.defaultPrevented) return;
    event.preventDefault();
    addFiles(await upload(await droppedFiles(event.dataTransfer)));
  };
}

export function startLibrary() {
  acceptDrops();
  byId("add-files").onclick = async () =>
    addFiles(await pickFiles("Add footage and a song", ["video", "photo", "audio", "folder"], { multiple: true }));
  byId("search").onsubmit = search;
  byId("search").oninput = ({ target }) => target.value || fill(byId("hits"));
  watch(["jobId", "editId", "turnId"], () => state.jobId || refresh());
}
