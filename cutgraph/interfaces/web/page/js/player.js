// The right column's stage, and handing the montage over.

import { byId, toast } from "./dom.js";
import { runJob } from "./job.js";
import { download, fileUrl } from "./media.js";
import { request } from "./socket.js";
import { state, update, watch } from "./state.js";

export const player = byId("player");

/** Show a saved edit. `keepPlace` stays on the selected shot and plays it. One with no film yet gets a draft. */
export async function openEdit(editId, { keepPlace = false } = {}) {
  const edit = await request("video.edits.get", { editId });
  const shot = keepPlace && state.shot !== null ? Math.min(state.shot, edit.clips.length - 1) : null;
  if (edit.montage) player.src = fileUrl(edit.montage);
  else player.removeAttribute("src");
  update({ edit, editId, shot, failure: null });
  if (!state.jobId) byId("run").hidden = true;
  if (edit.problem) toast(`This edit cannot be changed here. ${edit.problem}`);
  player.autoplay = shot !== null;
  if (shot !== null) seek(edit.clips[shot].start);
  if (!edit.montage && !edit.problem && !state.jobId) runJob("video.revise", { editId, options: { preview: true } });
}

/** A little past the time, since a cut is rounded to a frame. */
export const seek = (seconds) => (player.currentTime = seconds + 0.03);

async function downloadMontage() {
  const isReady = state.edit.montage && (!state.edit.isDraft || state.edit.problem);
  if (isReady || (await runJob("video.revise", { editId: state.editId }))) download(state.edit.montage);
}

async function exportEdit({ target }) {
  if (!target.value) return;
  byId("export").open = false;
  const { outputPath, warnings } = await request("video.export", { editId: state.editId, format: target.value });
  download(outputPath);
  toast(warnings.join(" "));
}

function drawStage() {
  const { jobId, edit, failure, isRevising } = state;
  const showsFilm = !!edit?.montage && (!jobId || isRevising);
  if (!showsFilm) player.pause();
  player.hidden = !showsFilm || !!failure;
  byId("frames").hidden = !jobId || showsFilm;
  byId("welcome").hidden = !!(jobId || showsFilm || failure);
  byId("failure").hidden = !failure;
  byId("failure-text").textContent = failure;
  byId("deliver").hidden = !edit || !!jobId;
  byId("draft").hidden = player.hidden || !edit.isDraft;
  document.body.classList.toggle("busy", !!jobId);
}

export function startPlayer() {
  byId("download").onclick = downloadMontage;
  byId("export").onclick = exportEdit;
  byId("export").addEventListener(
    "focusout",
    ({ currentTarget, relatedTarget }) =>
      relatedTarget && (currentTarget.open &&= currentTarget.contains(relatedTarget)),
  );
  byId("dismiss").onclick = () => update({ failure: null });
  watch(["jobId", "edit", "failure", "isRevising"], drawStage);
}
