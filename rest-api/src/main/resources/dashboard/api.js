// The master's REST API and its event stream. The token lives as long as the tab.

const PATIENCE = 10_000;

/** @type {{role: TokensRole, problem: string | null, changed: () => void}} */
export const session = { role: "NONE", problem: null, changed: () => {} };

let answeredAt = 0;

/** The master's time at its latest answer, rounded down to the second. The browser's clock may be far off. */
export const masterTime = () => answeredAt;

/** No answer came from a master, though a proxy in front of it may have given one. */
export class Silence extends Error {
  constructor() {
    super("The master does not answer. Try again once it is back.");
  }
}

/** An answer that is a problem document. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} token */
export function signIn(token) {
  sessionStorage.setItem("token", token);
}

export function signOut() {
  sessionStorage.removeItem("token");
}

export function hasToken() {
  return sessionStorage.getItem("token") !== null;
}

/** @returns {Record<string, string>} */
function headers() {
  return hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<unknown>}
 */
export async function call(method, path, body) {
  const signal = AbortSignal.timeout(PATIENCE);
  const answer = await send(path, { method, body: body && JSON.stringify(body), signal });
  return JSON.parse(await answer.text().catch(silent), path.endsWith("/request") ? exact : undefined);
}

/**
 * A request is sent again, so a long number in it, such as a seed, must keep its digits.
 * @param {string} _name
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function exact(_name, value, context) {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  return context?.source ?? value;
}

/** @returns {never} */
function silent() {
  throw new Silence();
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
async function send(path, request) {
  const answer = await fetch(`api/v1/${path}`, { ...request, headers: headers() }).catch(silent);
  answeredAt = Date.parse(answer.headers.get("Date") ?? "") || answeredAt;
  if (answer.ok) return answer;
  const problem = await answer.json().catch(silent);
  throw problem?.code ? new Refusal(problem) : new Silence();
}

/**
 * Saves an answer's own bytes as a file, and shows why if it is refused.
 * @param {string} path
 * @param {string} name
 */
export function download(path, name) {
  return attempt(async () => {
    const href = URL.createObjectURL(await (await send(path, {})).blob().catch(silent));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  });
}

/**
 * @template {string} Path
 * @param {Path} path
 * @param {Record<string, string | number | null | undefined>} query
 */
export function get(path, query = {}) {
  const given = new URLSearchParams(
    Object.entries(query)
      .map(([name, value]) => [name, String(value ?? "")])
      .filter(([, value]) => value !== ""),
  );
  return /** @type {Promise<Answer<Path>>} */ (call("GET", given.size > 0 ? `${path}?${given}` : path));
}

/**
 * Follows `next` for up to a number of pages.
 * @template Item
 * @param {(query: {limit: number, after: string | null}) => Promise<Page<Item>>} read
 * @param {number} pages
 */
export async function getAll(read, pages) {
  /** @type {Page<Item>} */
  const all = { items: [], next: null };
  for (let page = 0; page === 0 || (page < pages && all.next); page++) {
    const more = await read({ limit: 1000, after: all.next });
    all.items.push(...more.items);
    all.next = more.next;
  }
  return all;
}

/**
 * Does something for a button, and shows why if it is refused.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export function act(method, path, body) {
  return attempt(() => call(method, path, body));
}

/** @param {() => Promise<unknown>} work */
async function attempt(work) {
  session.problem = null;
  try {
    await work();
  } catch (error) {
    session.problem = messageOf(error);
  }
  session.changed();
}

/**
 * Calls back for each change until the stream ends. EventSource cannot send a token.
 * @param {() => void} changed
 * @param {AbortSignal} signal
 */
export async function follow(changed, signal) {
  const answer = await fetch("api/v1/events", { headers: headers(), signal });
  if (!answer.body) return;
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    if (part.value.includes("event:")) changed();
  }
}
