// Choosing files: from an allowed folder, where they stay, or by uploading them.

import { button, byId, element, fill, icon, iconButton, kindIcon, oneLine } from "./dom.js";
import { count } from "./format.js";
import { request } from "./socket.js";
import { state } from "./state.js";
import { chooseFromComputer, upload } from "./uploads.js";

const dialog = byId("picker");

export function openDialog(title, ...content) {
  const header = element(
    "header",
    {},
    element("h2", { id: "picker-title", class: "one-line" }, title),
    iconButton("close", "Close", () => dialog.close(), "push"),
  );
  fill(dialog, element("div", { class: "panel" }, header, ...content)).showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(fill(dialog))));
}

export async function pickFiles(title, kinds, { multiple = false, ...destination } = {}) {
  const fromComputer = async () => upload(await chooseFromComputer({ multiple }), destination);
  if (!state.folders.length) return fromComputer();

  let outcome = [];
  const chosen = new Set();
  const finish = (files) => {
    outcome = files;
    dialog.close();
  };
  const describe = (paths) => request("files.describe", { paths }).then(({ files }) => files);
  const [place, list] = [
    element("div", { class: "actions" }),
    element("ul", { class: "rows", "data-empty": "Nothing here can be used." }),
  ];
  const add = button(
    { class: "primary push", disabled: true, hidden: !multiple, onclick: () => finish(describe([...chosen])) },
    "Add",
  );

  function choose(entry, row) {
    if (entry.kind === "folder") return show(entry.path);
    if (!multiple) return finish(describe([entry.path]));
    if (!chosen.delete(entry.path)) chosen.add(entry.path);
    row.ariaPressed = chosen.has(entry.path);
    Object.assign(add, { disabled: !chosen.size, textContent: `Add ${count(chosen.size, "file")}` });
  }

  async function show(path) {
    const { entries, parent, omitted } = await request("files.list", { path });
    const isSeveral = state.folders.length > 1;
    fill(
      place,
      path && (parent || isSeveral) && iconButton("back", "Up one folder", () => show(parent)),
      element("span", { class: "hint grow" }, oneLine(path ?? "Allowed folders")),
      path &&
        kinds.includes("folder") &&
        button({ class: "quiet", onclick: () => finish(describe([path])) }, "Use the whole folder"),
    );
    const row = (entry) =>
      button(
        {
          class: "row",
          "aria-pressed": chosen.has(entry.path),
          onclick: (event) => choose(entry, event.currentTarget),
        },
        kindIcon(entry.kind),
        oneLine(entry.name),
      );
    fill(
      list,
      entries
        .filter(({ kind }) => kind === "folder" || kinds.includes(kind))
        .map((entry) => element("li", {}, row(entry))),
    );
    if (omitted)
      list.append(element("li", { class: "hint" }, `…and ${omitted} more. “Use the whole folder” takes them all.`));
    list.querySelector("button")?.focus();
  }

  show(state.folders.length === 1 ? state.folders[0] : null);
  const uploadButton = button({ onclick: () => finish(fromComputer()) }, icon("upload"), "Upload from this computer");
  await openDialog(title, element("div", { class: "body" }, place, list), element("footer", {}, uploadButton, add));
  return outcome;
}
