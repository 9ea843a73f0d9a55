// The master's REST API and its event stream. The token lives as long as the tab.

const PATIENCE = 10_000;

export const session = { role: "NONE", problem: null, changed: () => {} };

export function signIn(token) {
  sessionStorage.setItem("token", token);
}

export function signOut() {
  sessionStorage.removeItem("token");
}

export function hasToken() {
  return sessionStorage.getItem("token") !== null;
}

function headers() {
  return hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
}

/** Throws the problem document's detail, with the document as its cause. */
export async function call(method, path, body) {
  const answer = await fetch(`api/v1/${path}`, {
    method,
    headers: headers(),
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE),
  });
  const json = await answer.json();
  if (!answer.ok) throw new Error(json.detail, { cause: json });
  return json;
}

export function get(path, query = {}) {
  const given = new URLSearchParams(
    Object.entries(query).filter(([, value]) => value != null && value !== ""),
  );
  return call("GET", given.size > 0 ? `${path}?${given}` : path);
}

/** Follows `next` for up to a number of pages. */
export async function getAll(path, query, pages) {
  const all = { items: [], next: null };
  for (let page = 0; page === 0 || (page < pages && all.next); page++) {
    const more = await get(path, { ...query, limit: 1000, after: all.next });
    all.items.push(...more.items);
    all.next = more.next;
  }
  return all;
}

/** Does something for a button, and shows why if it is refused. */
export async function act(method, path, body) {
  session.problem = null;
  try {
    await call(method, path, body);
  } catch (error) {
    session.problem = error.message;
  }
  session.changed();
}

/** Calls back for each change until the stream ends. EventSource cannot send a token. */
export async function follow(changed, signal) {
  const answer = await fetch("api/v1/events", { headers: headers(), signal });
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    if (part.value.includes("event:")) changed();
  }
}
