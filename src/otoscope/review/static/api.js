// Calls to the server. A failure is thrown with its `code`.

let session;

async function call(path, options) {
  let response;
  try {
    response = await fetch(`/api/${path}`, options);
  } catch {
    throw Object.assign(new Error(), { code: "offline" });
  }
  const body = await response.json().catch(() => ({ code: "gone" }));
  if (!response.ok) throw Object.assign(new Error(body.message), { code: body.code });
  session ??= body.session;
  if (body.session && body.session !== session) throw Object.assign(new Error(), { code: "gone" });
  return body;
}

export const get = (path) => call(path);

export function post(path, body) {
  const headers = { "Content-Type": "application/json", "X-Session": session };
  return call(path, { method: "POST", headers, body: JSON.stringify(body) });
}
