// Addresses of what the server serves over HTTP.

import { state } from "./state.js";

const token = new URLSearchParams(location.search).get("token");

export const address = (route, query = {}) =>
  `${location.origin}${route}?${new URLSearchParams({ ...query, conversation: state.conversation, token })}`;

export const fileUrl = (path) => address("/media/file", { path });

export const frameUrl = (path, atS) => address("/media/frame", { path, at: atS.toFixed(2) });

export const middleFrameUrl = (range) => frameUrl(range.source, (range.source_start + range.source_end) / 2);

export const posterUrl = (file) =>
  ["video", "photo"].includes(file.kind) ? frameUrl(file.path, file.durationS / 2) : null;

export function download(path) {
  Object.assign(document.createElement("a"), { href: fileUrl(path), download: "" }).click();
}
