// A job as it runs: a bar for each phase, the frames being looked at, and what the agents say and do.

import { byId, element, fill } from "./dom.js";
import { count, sentence } from "./format.js";
import { address } from "./media.js";
import { request } from "./socket.js";
import { state, update } from "./state.js";

const PHASES = { deconstruct: "Analyse", plan: "Plan", assemble: "Edit", review: "Review", render: "Render" };
const TOOLS = {
  semantic_neighborhood_retrieval: "searches the footage",
  fine_grained_shot_trimming: "opens shots frame by frame",
  review_clip: "checks its choices",
  commit: "puts shots on the timeline",
};
const FRAME_CELLS = 12;
const MOST_LINES = 500;

let job, assetHash, bars, shownFrames, isFetchingFrames, isWaiting;

export function showJob(told) {
  [job, assetHash, shownFrames] = [told, told.assetHash, new Set()];
  const bar = (name) => element("label", {}, name, element("progress", { value: 0 }));
  bars = Object.fromEntries(Object.entries(PHASES).map(([phase, name]) => [phase, bar(name)]));
  fill(byId("phases"), Object.values(bars));
  fill(
    byId("frames"),
    Array.from({ length: FRAME_CELLS }, () => element("div")),
  );
  fill(byId("activity"));
  byId("status").textContent = "Reading the files…";
  byId("run").hidden = false;
  update({ isRevising: job.type === "video.revise" });
  byId("log").open = !state.isRevising;
}

export function showStatus({ status, question }) {
  const waitingFor = {
    queued: "Waiting for another job to finish…",
    waiting: "Waiting for your answer in the workbench",
  }[status];
  if (waitingFor || isWaiting) byId("status").textContent = waitingFor ?? "Working…";
  isWaiting = !!waitingFor;
  update({ question });
}

function setBar(phase, standing, share) {
  bars[phase].dataset.state = standing;
  bars[phase].control.value = share;
}

function log(speaker, text, style) {
  const activity = byId("activity");
  const isAtEnd = activity.scrollHeight - activity.scrollTop - activity.clientHeight < 24;
  activity.append(element("li", { class: style }, element("strong", {}, speaker), text));
  if (activity.childElementCount > MOST_LINES) activity.firstChild.remove();
  if (isAtEnd) activity.scrollTop = activity.scrollHeight;
}

function showFrame(url, isChosen = false) {
  const key = `${url} ${isChosen}`;
  if (shownFrames.has(key)) return;
  const picture = element("img", { src: url, alt: "", class: isChosen && "chosen" });
  const cell = shownFrames.size % FRAME_CELLS;
  shownFrames.add(key);
  picture.onload = () => byId("frames").children[cell].replaceWith(picture);
}

async function showAnalysedFrames(pct) {
  if (isFetchingFrames || !job.videoPath?.length) return;
  isFetchingFrames = true;
  const { frames } = await request("video.frames", { videoPath: job.videoPath, pct }).finally(
    () => (isFetchingFrames = false),
  );
  for (const frame of frames) showFrame(frame);
}

function showToolCall({ agent, tool, args }) {
  // A chat model's arguments arrive unchecked.
  const listed = (value) => (Array.isArray(value) ? value.filter(Boolean) : []);
  const looks = tool === "commit" ? listed(args.fills).flatMap((fill) => listed(fill.pieces)) : listed(args.ranges);
  const shots = looks.map(({ shot }) => shot).filter(Number.isInteger);
  log(sentence(agent), `${TOOLS[tool] ?? tool}${shots.length ? ` (${shots.length})` : ""}`);
  if (assetHash)
    for (const shot of shots.slice(-FRAME_CELLS))
      showFrame(address("/media/shot", { asset: assetHash, shot }), tool === "commit");
}

const HANDLERS = {
  "phase.start": ({ phase }) => {
    setBar(phase, "running", 0.03);
    byId("status").textContent = `${PHASES[phase]}…`;
  },
  "phase.progress": ({ phase, pct, message }) => {
    setBar(phase, "running", Math.max(pct, 0.03));
    byId("status").textContent = message;
    if (phase === "deconstruct") showAnalysedFrames(pct);
  },
  "phase.end": ({ phase, output }) => {
    setBar(phase, "done", 1);
    if (phase === "deconstruct") assetHash = output;
  },
  "agent.thought": ({ agent, content }) => log(sentence(agent), content),
  "agent.tool_call": showToolCall,
  "review.fail": ({ reason, willRerun }) => log("Review", `${reason}${willRerun ? " (trying again)" : ""}`, "warning"),
};

export const showEvent = (event) => HANDLERS[event.type]?.(event);

export function endProgress(text, { failed = false, warnings = [] }) {
  for (const bar of byId("phases").querySelectorAll("[data-state=running]"))
    bar.dataset.state = failed ? "failed" : "stopped";
  byId("status").textContent = warnings.length ? `${text}, with ${count(warnings.length, "note")}` : text;
  for (const warning of warnings) log("Note", warning, "warning");
  byId("log").open = warnings.length > 0;
  byId("activity").scrollTop = byId("activity").scrollHeight;
}
