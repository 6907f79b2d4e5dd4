// The middle column: the form that becomes a request.

import { byId, element, fill, iconButton, oneLine, thumb, toast } from "./dom.js";
import { clock } from "./format.js";
import { cancelJob, runJob } from "./job.js";
import { posterUrl } from "./media.js";
import { pickFiles } from "./picker.js";
import { state, update, watch } from "./state.js";

const form = byId("workbench");
const fields = [...form.elements].filter((field) => field.name);
const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");

/** Put each file where its kind belongs. */
export function addFiles(files) {
  const known = new Set(state.footage.map(({ path }) => path));
  const isNewFootage = ({ kind, path }) =>
    ["video", "photo", "folder"].includes(kind) && !known.has(path) && known.add(path);
  const subtitles = files.findLast(({ kind }) => kind === "subtitles");
  if (subtitles) {
    setField(form.elements.subtitles, subtitles.path);
    toast(`${subtitles.name} will be the first video's subtitles.`);
  }
  update({
    footage: [...state.footage, ...files.filter(isNewFootage)],
    song: files.findLast(({ kind }) => kind === "audio") ?? state.song,
  });
}

export function fileChip(file, remove, picture = posterUrl(file)) {
  return element(
    "li",
    {},
    thumb(picture, file.kind),
    element("span", { class: "grow" }, oneLine(file.name)),
    file.durationS > 0 && element("small", {}, clock(file.durationS)),
    iconButton("close", `Remove ${file.name}`, remove),
  );
}

function setField(field, value) {
  field.value = value;
  remember();
}

function remember() {
  update({ form: Object.fromEntries(fields.map((field) => [field.name, field[valueKey(field)]])) });
}

/** The form as the protocol's payload. What is left empty is left to its default. */
function payload() {
  remember();
  const given = Object.fromEntries(Object.entries(state.form).filter(([, value]) => value !== ""));
  const { instruction, baseUrl, reasoning, vision, video_vlm, ...options } = given;
  const named = Object.entries({ reasoning, vision, video_vlm }).filter(([, model]) => model);
  return {
    videoPath: state.footage.map(({ path }) => path),
    audioPath: state.song?.path,
    instruction,
    models: Object.fromEntries(named.map(([category, model]) => [category, { model, baseUrl }])),
    options,
  };
}

function whatIsMissing() {
  if (state.uploading) return "Waiting for the upload…";
  const missing = [!state.footage.length && "footage", !state.song && "a song"].filter(Boolean);
  return missing.length ? `Add ${missing.join(" and ")} to begin.` : "";
}

function drawFiles() {
  const without = (file) => () => update({ footage: state.footage.filter((other) => other !== file) });
  fill(
    byId("footage"),
    state.footage.map((file) => fileChip(file, without(file))),
  );
  fill(byId("song"), state.song && fileChip(state.song, () => update({ song: null }), null));
  byId("add-footage").lastChild.data = state.footage.length ? "Add more" : "Add videos or photos";
  byId("add-song").lastChild.data = state.song ? "Change" : "Add a song";
}

function drawButtons() {
  const isBusy = !!state.jobId;
  const hadFocus = form.querySelector("footer").contains(document.activeElement);
  byId("missing").textContent = isBusy ? "" : whatIsMissing();
  Object.assign(byId("start"), { hidden: isBusy, disabled: isBusy || !!whatIsMissing() });
  Object.assign(byId("analyse"), { hidden: isBusy, disabled: !state.footage.length || !!state.uploading });
  byId("start").classList.toggle("primary", !state.edit);
  byId("cancel").hidden = !isBusy;
  if (hadFocus) byId(isBusy ? "cancel" : "start").focus({ preventScroll: true });
}

export function showConfiguredModels(models) {
  for (const field of form.querySelectorAll("[data-model]"))
    field.placeholder = models[field.name] ?? "On this computer";
}

export function startWorkbench() {
  for (const field of fields.filter(({ name }) => name in state.form)) field[valueKey(field)] = state.form[field.name];
  for (const label of form.querySelectorAll("[data-pick]")) {
    const title = `${label.firstChild.textContent}: choose a file`;
    const pick = async () =>
      (await pickFiles(title, label.dataset.pick.split(" "))).forEach(({ path }) => setField(label.control, path));
    label.control.ariaLabel = label.firstChild.textContent;
    label.append(iconButton("folder", title, pick));
  }
  byId("add-footage").onclick = async () =>
    addFiles(await pickFiles("Add footage", ["video", "photo", "folder"], { multiple: true }));
  byId("add-song").onclick = async () =>
    (await pickFiles("Choose a song", ["audio", "video"])).forEach((song) => update({ song }));
  form.oninput = remember;
  form.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && byId("start").click(),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    runJob("video.edit", payload());
  };
  byId("analyse").onclick = () => {
    const { videoPath, audioPath, options } = payload();
    runJob("video.deconstruct", {
      videoPath,
      audioPath,
      options: { speech: options.hook, subtitles: options.subtitles },
    });
  };
  byId("cancel").onclick = cancelJob;
  watch(["footage", "song"], drawFiles);
  watch(["footage", "song", "uploading", "jobId", "edit"], drawButtons);
  watch(["question", "shot"], () => (form.hidden = !!state.question || state.shot !== null));
}
