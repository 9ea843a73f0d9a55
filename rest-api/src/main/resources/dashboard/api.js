// The master's REST API and its event stream. The token lives as long as the tab.

const PATIENCE = 10_000;

/** @type {{role: Role, problem: string | null, changed: () => void}} */
export const session = { role: "NONE", problem: null, changed: () => {} };

let answeredAt = 0;

/** The master's time at its latest answer, rounded down to the second. The browser's clock may be far off. */
export const masterTime = () => answeredAt;

/** An answer that is a problem document. Any other error means that no answer came. */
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
  const answer = await fetch(`api/v1/${path}`, {
    method,
    headers: headers(),
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE),
  });
  answeredAt = Date.parse(answer.headers.get("Date") ?? "") || answeredAt;
  const json = await answer.json();
  if (answer.ok) return json;
  throw json?.code ? new Refusal(json) : new Error(`HTTP ${answer.status}`);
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
export async function act(method, path, body) {
  session.problem = null;
  try {
    await call(method, path, body);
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
