import { startChat } from "./chat.js";
import { icon, toast } from "./dom.js";
import { resumeJob } from "./job.js";
import { startLibrary } from "./library.js";
import { openEdit, startPlayer } from "./player.js";
import { startQuestions } from "./question.js";
import { startShotPanel } from "./shot.js";
import { request, RequestError } from "./socket.js";
import { state, update } from "./state.js";
import { startTimeline } from "./timeline.js";
import { showConfiguredModels, startWorkbench } from "./workbench.js";

// A refusal that no panel shows in its own way becomes a toast.
window.onunhandledrejection = (event) => {
  if (!(event.reason instanceof RequestError)) return;
  event.preventDefault();
  toast(event.reason.message, { bad: true });
};

for (const node of document.querySelectorAll("[data-icon]")) node.prepend(icon(node.dataset.icon));
for (const start of [
  startWorkbench,
  startLibrary,
  startPlayer,
  startTimeline,
  startShotPanel,
  startQuestions,
  startChat,
])
  start();

request("app.info").then(({ folders, models }) => {
  update({ folders });
  showConfiguredModels(models);
});
if (state.editId) await openEdit(state.editId).catch(() => update({ editId: null }));
resumeJob();
