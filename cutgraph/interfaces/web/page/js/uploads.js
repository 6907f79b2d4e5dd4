// Sending files to the store, with a bar for each. Only XMLHttpRequest reports an upload's progress.

import { byId, element, iconButton, oneLine, toast } from "./dom.js";
import { address } from "./media.js";
import { state, update } from "./state.js";

function uploadOne(file, list, query) {
  const bar = element("progress", { value: 0, "aria-label": `Uploading ${file.name}` });
  const transfer = new XMLHttpRequest();
  const row = element(
    "li",
    {},
    oneLine(file.name),
    iconButton("close", `Stop uploading ${file.name}`, () => transfer.abort()),
    bar,
  );
  list.append(row);
  return new Promise((resolve) => {
    transfer.responseType = "json";
    transfer.upload.onprogress = ({ loaded, total }) => (bar.value = total ? loaded / total : 1);
    transfer.onerror = () => toast(`${file.name}: the upload was cut off.`, { bad: true });
    transfer.onload = () =>
      transfer.status === 200 || toast(transfer.response?.error ?? `${file.name}: refused.`, { bad: true });
    transfer.onloadend = () => {
      row.remove();
      resolve(transfer.status === 200 ? transfer.response : null);
    };
    transfer.open("PUT", address("/uploads", { name: file.name, ...query }));
    transfer.send(file);
  });
}

/** Gives the server's description of each file that arrived. */
export async function upload(files, { list = byId("uploads"), query = {} } = {}) {
  update({ uploading: state.uploading + 1 });
  const stored = await Promise.all(files.map((file) => uploadOne(file, list, query)));
  update({ uploading: state.uploading - 1 });
  return stored.filter(Boolean);
}

export function chooseFromComputer({ multiple }) {
  const input = Object.assign(byId("file-input"), { multiple, value: "" });
  return new Promise((resolve) => {
    input.onchange = () => resolve([...input.files]);
    input.oncancel = () => resolve([]);
    input.click();
  });
}

async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    for (const child of batch) files.push(...(await filesUnder(child)));
  }
  return files;
}

/** The files of a drop, those inside folders included. */
export async function droppedFiles({ items }) {
  const dropped = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(dropped.map(([entry, file]) => (entry?.isDirectory ? filesUnder(entry) : file)))).flat();
}
