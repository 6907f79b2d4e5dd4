// Plan approval and the reviewer's questions, shown in the workbench's place.

import { button, byId, element, fill } from "./dom.js";
import { request } from "./socket.js";
import { state, watch } from "./state.js";

const CHOICES = { rerun: "Try again", accept: "Keep them", abort: "Stop" };

const answer = (value) => request("video.answer", { id: state.jobId, answer: value });

function planApproval({ theme, slots, problem }) {
  const inputs = slots.map(({ content }) =>
    element("input", { value: content, maxlength: 1000, placeholder: "The best there is" }),
  );
  const approve = () => answer({ slots: slots.map(({ index }, place) => ({ index, content: inputs[place].value })) });
  const field = ({ start, end }, place) =>
    element(
      "label",
      { class: "field" },
      element("span", {}, `Shot ${place + 1} · ${start.toFixed(1)}–${end.toFixed(1)} s`),
      inputs[place],
    );
  return {
    title: "Approve the plan?",
    body: [
      problem && element("p", { class: "bad" }, problem),
      element("p", {}, theme),
      element("p", { class: "hint" }, "You can reword any shot first."),
      slots.map(field),
    ],
    buttons: [
      button({ class: "primary grow", onclick: approve }, "Approve"),
      button({ onclick: () => answer("abort") }, "Reject"),
    ],
  };
}

function review({ question, failures, choices }) {
  return {
    title: "The reviewer asks",
    body: [
      element("p", {}, question),
      failures.map(({ slot, reason }) => element("p", { class: "hint" }, `Shot ${slot + 1}: ${reason}`)),
    ],
    buttons: choices.map((choice, place) =>
      button({ class: !place && "primary grow", onclick: () => answer(choice) }, CHOICES[choice]),
    ),
  };
}

export function startQuestions() {
  watch(["question"], () => {
    const panel = byId("question");
    panel.hidden = !state.question;
    if (!state.question) return;
    const { title, body, buttons } = (state.question.type === "plan_approval" ? planApproval : review)(state.question);
    fill(
      panel,
      element("header", {}, element("h2", {}, title)),
      element("div", { class: "body" }, body),
      element("footer", {}, buttons),
    );
    buttons[0].focus();
  });
}
