// The shots over the song's waveform, beats and sections, and the playhead.

import { button, byId, element, fill, icon, svg, thumb } from "./dom.js";
import { clock, count } from "./format.js";
import { middleFrameUrl } from "./media.js";
import { openEdit, player, seek } from "./player.js";
import { scoresOf } from "./shot.js";
import { state, update, watch } from "./state.js";

const SECTION_HUES = [215, 275, 165, 335, 35, 190];
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const shots = byId("shots");

const placed = ({ start, end }, { durationS }) => ({
  "--from": start / durationS,
  "--span": (Math.min(end, durationS) - start) / durationS,
});

const story = (clip) =>
  [clip.reason, ...scoresOf(clip).map(({ name, text }) => `${name} ${text}`)].filter(Boolean).join(" · ");

function select(index) {
  seek(state.edit.clips[index].start);
  update({ shot: index });
}

function shotButton(clip, index) {
  const { edit } = state;
  const properties = {
    class: "shot",
    ...placed(clip, edit),
    title: story(clip),
    "aria-label": `Shot ${index + 1}: ${story(clip)}`,
    onclick: () => select(index),
  };
  const rating =
    clip.scores.aesthetic && element("span", { class: "actions push" }, icon("star"), clip.scores.aesthetic.toFixed(1));
  const caption = element("span", {}, element("strong", {}, String(index + 1)), clip.pinned && icon("pin"), rating);
  return button(properties, thumb(!edit.problem && middleFrameUrl(clip)), caption);
}

function songTrack(edit) {
  const labels = [...new Set(edit.sections.map(({ label }) => label))];
  const section = (part) =>
    element(
      "div",
      {
        class: "section",
        ...placed(part, edit),
        "--hue": SECTION_HUES[labels.indexOf(part.label) % SECTION_HUES.length],
      },
      [part.label, part.mood].filter(Boolean).join(" · "),
    );
  const stepS = edit.durationS / edit.waveform.length;
  const wave = edit.waveform.map(
    (level, place) => `M${place * stepS} ${56 - 28 * level}h${0.65 * stepS}v${56 * level + 1}h${-0.65 * stepS}z`,
  );
  const ticks = (times, top) => times.map((seconds) => `M${seconds} ${top}V100`).join("");
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${edit.durationS} 100`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "The song's waveform and beats",
    },
    svg("path", { class: "wave", d: wave.join("") }),
    svg("path", { class: "beats", d: ticks(edit.beats, 92) }),
    svg("path", { class: "downbeats", d: ticks(edit.downbeats, 85) }),
  );
  return [edit.sections.filter(({ start }) => start < edit.durationS).map(section), drawing];
}

function drawTracks() {
  const { edit } = state;
  byId("no-timeline").hidden = !!edit;
  byId("tracks-view").hidden = !edit;
  if (!edit) return;
  byId("tracks").style.setProperty("--shots", edit.clips.length);
  fill(shots, edit.clips.map(shotButton));
  fill(byId("song-track"), songTrack(edit));
  drawPlayhead();
}

function drawSelection() {
  for (const [index, shot] of [...shots.children].entries()) {
    shot.ariaPressed = index === state.shot;
    shot.tabIndex = index === (state.shot ?? 0) ? 0 : -1;
  }
}

function drawPlayhead() {
  if (!state.edit) return;
  const [{ clips, durationS }, atS, view] = [state.edit, player.currentTime, byId("tracks-view")];
  const index = Math.max(
    0,
    clips.findLastIndex(({ start }) => start <= atS),
  );
  byId("tracks").style.setProperty("--at", Math.min(1, atS / durationS));
  if (shots.children[index].ariaCurrent === "true") return;
  for (const [place, shot] of [...shots.children].entries()) shot.ariaCurrent = place === index;
  byId("now").textContent =
    `${clock(durationS)} · ${count(clips.length, "shot")} · Shot ${index + 1}: ${story(clips[index])}`;
  if (!player.paused)
    view.scrollTo({ left: shots.children[index].offsetLeft - view.clientWidth / 3, behavior: "smooth" });
}

function followPlayback() {
  drawPlayhead();
  if (!player.paused) requestAnimationFrame(followPlayback);
}

export function startTimeline() {
  player.onplay = followPlayback;
  player.ontimeupdate = player.onseeking = drawPlayhead;
  byId("song-track").onclick = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    seek(((clientX - left) / width) * state.edit.durationS);
  };
  shots.onkeydown = (event) => {
    const next = event.key in STEPS && shots.children[[...shots.children].indexOf(event.target) + STEPS[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  };
  byId("undo").onclick = () => openEdit(state.edit.parent, { keepPlace: true });
  watch(["edit"], drawTracks);
  watch(["edit", "shot"], drawSelection);
  watch(["edit", "jobId"], () => (byId("undo").disabled = !state.edit?.parent || !!state.jobId));
}
