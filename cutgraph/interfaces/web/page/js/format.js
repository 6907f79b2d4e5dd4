export function clock(seconds) {
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

export const baseName = (path) => path.split(/[\\/]/).pop();

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const sentence = (snakeCase) => snakeCase[0].toUpperCase() + snakeCase.slice(1).replaceAll("_", " ");

/** `crypto.randomUUID` exists only on loopback and HTTPS pages. */
export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join("");
