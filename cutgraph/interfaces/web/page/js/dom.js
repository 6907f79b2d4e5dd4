// Building elements. Strings become text nodes, so nothing from a file or a model is ever read as markup.

const ICONS = {
  alert: "M12 9v4m0 4h.01M10.3 4 2.4 18a2 2 0 0 0 1.7 3h15.8a2 2 0 0 0 1.7-3L13.7 4a2 2 0 0 0-3.4 0",
  back: "m15 5-7 7 7 7",
  ban: "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0m2.6-6.4 12.8 12.8",
  chat: "M4 5h16v12h-9l-4 4v-4H4z",
  clip: "m20 11-8 8a5 5 0 0 1-7-7l8-8a3.5 3.5 0 0 1 5 5l-8 8a1.5 1.5 0 0 1-2-2l7-7",
  close: "M6 6l12 12M18 6 6 18",
  download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
  export: "M14 4h6v6m0-6-9 9M9 5H4v15h15v-5",
  file: "M6 3h8l5 5v13H6zm8 0v5h5",
  film: "M3 5h18v14H3zm4 0v14M17 5v14M3 12h4m10 0h4",
  folder: "M3 5h6l2 3h10v11H3z",
  music: "M9 18V6l11-2v12M3 18a3 3 0 1 0 6 0 3 3 0 1 0-6 0m11-2a3 3 0 1 0 6 0 3 3 0 1 0-6 0",
  pin: "M8 3h8m-7 0v7l-3 5h12l-3-5V3m-3 12v6",
  play: "M8 5v14l11-7z",
  plus: "M12 5v14M5 12h14",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0m12 5 5 5",
  spark: "m12 3 2.5 6.5L21 12l-6.5 2.5L12 21l-2.5-6.5L3 12l6.5-2.5z",
  star: "m12 3 3 6 6 1-4.5 4.5 1 6.5-5.5-3-5.5 3 1-6.5L3 10l6-1z",
  stop: "M6 6h12v12H6z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M9 14 4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  upload: "M12 16V4M7 9l5-5 5 5M5 20h14",
};
const ICON_OF_KIND = { folder: "folder", video: "film", photo: "film", audio: "music" };
const TOAST_MS = 8000;
const MOST_TOASTS = 3;

export const byId = (id) => document.getElementById(id);

function dressed(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.startsWith("aria-") || (value !== false && value != null)) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

/** Replace a node's children. Arrays are flattened, and false, null and "" are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter(Boolean));
  return node;
}

export const element = (tag, properties = {}, ...children) =>
  dressed(document.createElement(tag), properties, children);

export const svg = (tag, properties, ...children) =>
  dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

export const kindIcon = (kind) => icon(ICON_OF_KIND[kind] ?? "file");

export const button = (properties, ...children) => element("button", { type: "button", ...properties }, ...children);

export const iconButton = (name, label, onclick, extraClass = "") =>
  button({ class: `quiet ${extraClass}`, "aria-label": label, title: label, onclick }, icon(name));

export const oneLine = (text, tag = "span") => element(tag, { class: "one-line", title: text }, text);

export const thumb = (url, kind = "video") =>
  url
    ? element("img", { class: "thumb", src: url, alt: "", loading: "lazy" })
    : element("span", { class: "thumb" }, kindIcon(kind));

export function toast(text, { bad = false } = {}) {
  const note = element("p", { class: bad && "bad" }, text);
  fill(byId("toasts"), [...byId("toasts").children, note].slice(-MOST_TOASTS));
  setTimeout(() => note.remove(), TOAST_MS);
}
