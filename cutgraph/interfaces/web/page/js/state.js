// What the panels share. The part in `KEPT` outlives a reload.

import { randomId } from "./format.js";

const KEPT = ["footage", "song", "form", "jobId", "editId", "conversation", "turnId"];
const watchers = [];

export const state = {
  footage: [],
  song: null,
  form: {},
  jobId: null,
  editId: null,
  conversation: randomId(),
  turnId: null,
  ...JSON.parse(sessionStorage.getItem("cutgraph")),
  folders: [],
  uploading: 0,
  attachments: [],
  isRevising: false,
  question: null,
  failure: null,
  edit: null,
  shot: null,
};

export function update(changes) {
  Object.assign(state, changes);
  sessionStorage.setItem("cutgraph", JSON.stringify(Object.fromEntries(KEPT.map((key) => [key, state[key]]))));
  for (const { keys, draw } of watchers) if (keys.some((key) => key in changes)) draw();
}

/** Call `draw` now, and whenever one of `keys` is updated. */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
  draw();
}
