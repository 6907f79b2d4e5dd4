// The WebSocket of docs/web.md. When it drops, it comes back and picks up the jobs that it was following.

import { byId } from "./dom.js";
import { randomId } from "./format.js";
import { address } from "./media.js";
import { state } from "./state.js";

const RETRY_MS = 1000;
const pending = new Map();
let socket;

export class RequestError extends Error {}

function connect() {
  socket = new WebSocket(address("/ws").replace(/^http/, "ws"));
  socket.onopen = () => {
    byId("offline").hidden = true;
    for (const call of pending.values()) transmit(call);
  };
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    byId("offline").hidden = false;
    setTimeout(connect, RETRY_MS);
  };
}

function transmit(call) {
  if (socket.readyState === WebSocket.OPEN)
    socket.send(JSON.stringify({ ...call.message, conversation: state.conversation }));
}

function receive({ type, id, payload }) {
  const call = pending.get(id);
  if (!call) return;
  if (type.startsWith("stream.")) {
    call.message = { type: "video.attach", id };
    call.listeners[type.slice("stream.".length)]?.(payload);
    return;
  }
  pending.delete(id);
  if (type === "error") call.reject(Object.assign(new RequestError(payload.error), { cancelled: payload.cancelled }));
  else call.resolve(payload);
}

/** `listeners` may have `job`, `status` and `event`. `job` comes first, and again whenever the story is retold. */
export function request(type, payload = {}, { id = randomId(), ...listeners } = {}) {
  return new Promise((resolve, reject) => {
    pending.set(id, { message: { type, id, payload }, listeners, resolve, reject });
    transmit(pending.get(id));
  });
}

connect();
