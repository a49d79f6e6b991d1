// Requests to the server.

const PATIENCE_MS = 30_000;

/** @typedef {{status: number, body: any}} Reply Status 0 means that no answer arrived. */

/**
 * GETs `url`, or POSTs `body` to it.
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<Reply>}
 */
export async function request(url, body) {
  // Read each time, because signing in again in another tab changes it.
  const token = /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";
  try {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: {
        Accept: "application/json",
        "Content-Type": "application/json",
        "X-CSRFToken": token,
      },
      body: body && JSON.stringify(body),
      cache: "no-store",
      // A proxy's sign-in page must not pass for a successful save.
      redirect: "error",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const hasBody = isJson && response.status !== 204;
    return { status: response.status, body: hasBody ? await response.json() : null };
  } catch {
    return { status: 0, body: null };
  }
}

/** @param {number} status */
export function isSignedOut(status) {
  return status === 401 || status === 403;
}

/** Why a request failed, as a clause. @param {Reply} reply */
export function explain({ status, body }) {
  if (status === 0) return "no connection";
  if (isSignedOut(status)) return "your sign-in has expired";
  return body?.reason ?? body?.detail ?? `the server answered ${status}`;
}
