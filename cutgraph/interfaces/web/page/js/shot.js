// The selected shot: why it is there, its scores, and what could take its place.

import { button, byId, element, fill, icon, iconButton, oneLine, thumb } from "./dom.js";
import { baseName, clock } from "./format.js";
import { cancelJob, runJob } from "./job.js";
import { middleFrameUrl } from "./media.js";
import { state, update, watch } from "./state.js";

const SCORES = [
  { key: "relevance", name: "Match", most: 1 },
  { key: "aesthetic", name: "Look", most: 5 },
  { key: "protagonist", name: "Protagonist", most: 1 },
];
const panel = byId("shot");

export const scoresOf = ({ scores }) =>
  SCORES.filter(({ key }) => key in scores).map(({ key, name, most }) => ({
    name,
    share: scores[key] / most,
    text: most === 1 ? `${Math.round(100 * scores[key])}%` : `${scores[key].toFixed(1)}/${most}`,
  }));

export const revise = (changes) =>
  runJob("video.revise", { editId: state.editId, ...changes, options: { preview: true } });

const rangeOf = ({ source, source_start, source_end }) => ({ source, start: source_start, end: source_end });

function close() {
  byId("shots").children[state.shot].focus();
  update({ shot: null });
}

function candidates(clip, shot, disabled) {
  const tile = (other) =>
    button(
      {
        class: "tile",
        disabled,
        title: other.caption,
        "aria-label": `Swap in: ${other.caption}`,
        onclick: () => revise({ pin: [{ shot, ...rangeOf(other) }] }),
      },
      thumb(!state.edit.problem && middleFrameUrl(other)),
      oneLine(`${clock(other.source_start)} · ${Math.round(100 * other.score)}% match`, "small"),
    );
  return element("div", { class: "tiles", "data-empty": "No other candidates." }, clip.runners_up.map(tile));
}

function finder(shot, disabled) {
  const wanted = element("input", {
    placeholder: "Describe a shot, or pick below",
    "aria-label": "What to show instead",
    disabled,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    revise({ replace: [{ shot, description: wanted.value }] });
  };
  return element("form", { class: "actions", onsubmit }, wanted, element("button", { disabled }, "Replace"));
}

function draw() {
  panel.hidden = state.shot === null || !!state.question;
  if (panel.hidden) return;
  const [clip, shot, disabled] = [state.edit.clips[state.shot], state.shot + 1, !!(state.jobId || state.edit.problem)];
  const hadFocus = panel.contains(document.activeElement);
  const back = iconButton("back", "Back to the workbench", close);
  const meter = ({ name, share, text }) => [
    element("small", {}, name),
    element("progress", { value: share, "aria-label": name }),
    element("small", {}, text),
  ];
  const origin = `${baseName(clip.source)} at ${clock(clip.source_start)} · ${(clip.end - clip.start).toFixed(1)} s`;
  const pin = {
    class: "grow",
    disabled: disabled || clip.pinned,
    "aria-pressed": clip.pinned,
    title: "Keep this shot",
    onclick: () => revise({ pin: [{ shot }] }),
  };
  const ban = {
    class: "grow",
    disabled,
    title: "Never use this footage",
    onclick: () => revise({ ban: [rangeOf(clip)] }),
  };
  fill(
    panel,
    element("header", {}, back, element("h2", {}, `Shot ${shot}`), oneLine(origin, "small")),
    element(
      "div",
      { class: "body" },
      element("p", {}, clip.reason),
      element("div", { class: "scores" }, scoresOf(clip).map(meter)),
      element("h3", {}, "Swap for"),
      finder(shot, disabled),
      candidates(clip, shot, disabled),
    ),
    element(
      "footer",
      {},
      state.jobId
        ? button({ class: "grow", onclick: cancelJob }, icon("stop"), "Cancel")
        : [button(pin, icon("pin"), clip.pinned ? "Pinned" : "Pin"), button(ban, icon("ban"), "Ban")],
    ),
  );
  if (hadFocus) back.focus({ preventScroll: true });
  byId("timeline").scrollIntoView({ block: "nearest" });
}

export function startShotPanel() {
  for (const area of [panel, byId("timeline")])
    area.addEventListener("keydown", ({ key }) => key === "Escape" && state.shot !== null && close());
  watch(["shot", "edit", "jobId", "question"], draw);
}
