// The job that this page is running or has found running.

import { byId } from "./dom.js";
import { randomId } from "./format.js";
import { openEdit } from "./player.js";
import { endProgress, showEvent, showJob, showStatus } from "./progress.js";
import { request } from "./socket.js";
import { state, update } from "./state.js";

const UNFINISHED = ["queued", "running", "waiting"];

/** Gives the job's result, or null if it failed or was cancelled. */
export async function runJob(type, payload, id = randomId()) {
  update({ jobId: id, failure: null, isRevising: type === "video.revise" });
  byId("run").hidden = true;
  if (!state.isRevising) byId("preview").scrollIntoView({ block: "nearest", behavior: "smooth" });
  try {
    const result = await request(type, payload, { id, job: showJob, event: showEvent, status: showStatus });
    if (result.editId) await openEdit(result.editId, { keepPlace: state.isRevising });
    endProgress(result.editId ? "Done" : "Analysed. You can search this footage in the library.", result);
    return result;
  } catch (error) {
    endProgress(error.cancelled ? "Cancelled" : "Failed", { failed: !error.cancelled });
    update({ failure: error.cancelled ? null : error.message });
    return null;
  } finally {
    update({ jobId: null, question: null });
  }
}

export const cancelJob = () => request("video.cancel", { id: state.jobId });

/** After a reload: this tab's job, even if it has ended meanwhile, or else a montage that is under way. */
export async function resumeJob() {
  const { jobs } = await request("video.jobs.list");
  const job =
    jobs.find(({ id }) => id === state.jobId) ??
    jobs.find(({ type, status }) => type === "video.edit" && UNFINISHED.includes(status));
  if (job) runJob("video.attach", {}, job.id);
  else update({ jobId: null });
}
