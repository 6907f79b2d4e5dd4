// The conversation with the assistant.

import { button, byId, element, fill, oneLine, toast } from "./dom.js";
import { randomId } from "./format.js";
import { address } from "./media.js";
import { pickFiles } from "./picker.js";
import { openEdit } from "./player.js";
import { request } from "./socket.js";
import { state, update, watch } from "./state.js";
import { droppedFiles, upload } from "./uploads.js";
import { fileChip } from "./workbench.js";

const [panel, composer, messages] = ["chat", "composer", "messages"].map(byId);
const PRIVATE_UPLOAD = { list: byId("chat-uploads"), query: { private: true } };

function card(ref) {
  const link = /^https?:\/\//.test(ref.url) ? ref.url : null;
  const src = ref.path ? address("/media/attachment", { id: ref.id }) : link;
  const picture = {
    video_ref: () =>
      element("video", { src, controls: true, playsinline: true, preload: ref.path ? "metadata" : "none" }),
    image_ref: () => element("img", { src, alt: ref.name }),
  }[ref.type];
  const open = () => {
    show(false);
    openEdit(ref.edit_id);
  };
  const action =
    (ref.type === "video_ref" && ref.edit_id && button({ class: "quiet push", onclick: open }, "Open in timeline")) ||
    (link &&
      element("a", { class: "button quiet push", href: link, target: "_blank", rel: "noreferrer" }, "Open link"));
  return element(
    "figure",
    { class: "card" },
    src && picture?.(),
    element("figcaption", { class: "actions" }, oneLine(ref.name, "small"), action),
  );
}

function append({ role, text, attachments, isError }) {
  const cards = attachments.toSorted((a, b) => (b.type === "video_ref") - (a.type === "video_ref")).map(card);
  const words = text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? element("code", {}, part) : part));
  messages.append(
    element("li", { class: `message ${role}` }, text && element("p", { class: isError && "bad" }, words), cards),
  );
  messages.lastChild.scrollIntoView();
}

async function showHistory() {
  const history = await request("chat.history");
  fill(messages);
  history.messages.forEach(append);
}

async function runTurn(type, payload, id = randomId()) {
  const say = (text) => (byId("chat-status").textContent = text);
  update({ turnId: id });
  try {
    const event = ({ message, pct }) => message && say(`${message}${pct ? ` · ${Math.round(100 * pct)}%` : ""}`);
    await request(type, payload, {
      id,
      event,
      status: ({ status }) => say(status === "queued" ? "Waiting for another job…" : "Working…"),
    });
    await showHistory();
  } catch (error) {
    if (!error.cancelled) append({ role: "assistant", text: error.message, attachments: [], isError: true });
  } finally {
    say("");
    update({ turnId: null });
  }
}

function send(event) {
  event.preventDefault();
  const [text, files] = [composer.text.value.trim(), state.attachments];
  if (state.turnId || state.uploading || !(text || files.length)) return;
  append({ role: "user", text, attachments: files });
  composer.text.value = "";
  update({ attachments: [] });
  runTurn("chat.send", {
    text,
    attachments: files.map(({ path }) => path),
    specialist: composer.specialist.value || null,
  });
}

function attach(files) {
  const usable = files.filter(({ kind }) => kind !== "subtitles");
  if (usable.length < files.length) toast("Subtitles go in the workbench, under More settings.");
  update({ attachments: [...state.attachments, ...usable] });
}

function show(isOpen) {
  panel.hidden = !isOpen;
  byId("chat-toggle").ariaExpanded = isOpen;
  (isOpen ? composer.text : byId("chat-toggle")).focus();
  if (isOpen) messages.lastChild?.scrollIntoView();
}

function drawComposer() {
  const without = (file) => () => update({ attachments: state.attachments.filter((other) => other !== file) });
  fill(
    byId("attachments"),
    state.attachments.map((file) => fileChip(file, without(file))),
  );
  Object.assign(byId("send"), { hidden: !!state.turnId, disabled: !!state.uploading });
  byId("stop-chat").hidden = !state.turnId;
  byId("new-chat").disabled = !!state.turnId;
}

export async function startChat() {
  byId("chat-toggle").onclick = () => show(panel.hidden);
  byId("close-chat").onclick = () => show(false);
  byId("new-chat").onclick = () => {
    update({ conversation: randomId(), attachments: [] });
    fill(messages);
  };
  byId("stop-chat").onclick = () => request("video.cancel", { id: state.turnId });
  byId("attach").onclick = async () =>
    attach(
      await pickFiles("Attach files", ["video", "photo", "audio", "folder"], { multiple: true, ...PRIVATE_UPLOAD }),
    );
  panel.addEventListener("keydown", ({ key }) => key === "Escape" && show(false));
  panel.ondrop = async (event) => {
    event.preventDefault();
    attach(await upload(await droppedFiles(event.dataTransfer), PRIVATE_UPLOAD));
  };
  composer.onsubmit = send;
  composer.text.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event),
  );
  watch(["attachments", "turnId", "uploading"], drawComposer);
  await showHistory();
  if (state.turnId) {
    show(true);
    runTurn("video.attach", {}, state.turnId);
  }
}
