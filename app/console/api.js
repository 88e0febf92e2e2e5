// Requests to the API. Paths are relative, so the console also works under a proxy's prefix.

const STORED_KEY = "lexigraph-key";
const UNREACHABLE = "The service cannot be reached. Check that it is running, and try again.";
const UNREADABLE =
  "is a folder, or has changed since it was chosen. Choose the files themselves, or for a " +
  "dataset a zip of them.";
const RECONNECT_MILLISECONDS = 1000;

// The idempotency key of each submission that has had no reply, by its body.
const unanswered = new Map();

class Problem extends Error {
  constructor(detail, status) {
    super(detail);
    this.status = status;
  }
}

export function hasKey() {
  return sessionStorage.getItem(STORED_KEY) !== null;
}

/** Keep a key until this tab is closed, or with null forget it. */
export function setKey(key) {
  if (key === null) sessionStorage.removeItem(STORED_KEY);
  else sessionStorage.setItem(STORED_KEY, key);
}

export function address(path) {
  return new URL(`../v1/${path}`, import.meta.url);
}

/** Give a reply's JSON, a Blob for any other type, or null where it has no body. */
export async function request(method, path, body, signal, headers) {
  const response = await send(method, path, body, signal, headers);
  if (response.status === 204) return null;
  const isJson = response.headers.get("Content-Type") === "application/json";
  return isJson ? response.json() : response.blob();
}

export function get(path) {
  return request("GET", path);
}

/** The first thousand of a list, which is the most that one request gives. */
export async function list(path) {
  return (await get(`${path}?limit=1000`)).data;
}

/** Submit a job. Sent again after its reply was lost, it gives the same job. */
export async function submit(path, body) {
  const text = JSON.stringify(body);
  // `randomUUID` is missing over plain HTTP.
  if (!unanswered.has(text))
    unanswered.set(text, crypto.getRandomValues(new Uint32Array(4)).join());
  const job = await request("POST", path, body, null, { "Idempotency-Key": unanswered.get(text) });
  unanswered.delete(text);
  return job;
}

/** The first rows of a job's output. */
export async function firstRows(id, limit) {
  const lines = await (await get(`admin/jobs/${id}/output?format=jsonl&limit=${limit}`)).text();
  return lines.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/** Post a form's filled fields. Unlike fetch, XMLHttpRequest says how much has been sent. */
export async function upload(path, fields, onProgress) {
  // Sending a dropped folder fails just as a lost connection does.
  await fields.file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error(`${fields.file.name} ${UNREADABLE}`);
    });
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", address(path));
    sending.responseType = "json";
    for (const header of Object.entries(authorization())) sending.setRequestHeader(...header);
    sending.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    sending.onerror = () => reject(new Problem(UNREACHABLE));
    sending.onload = () => {
      if (sending.status < 300) resolve(sending.response);
      else reject(refusal(sending.status, sending.response));
    };
    sending.send(form);
  });
}

/** Yield a job each time that it changes, until it ends, and null while the service is away. */
export async function* watch(id, signal) {
  while (true) {
    try {
      for await (const job of events(`admin/jobs/${id}/events`, signal)) {
        yield job;
        if (job.finished !== null) return;
      }
    } catch (error) {
      if (signal.aborted || (error.status < 500 && error.status !== 429)) throw error;
      yield null;
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
  }
}

// EventSource cannot send the key.
async function* events(path, signal) {
  const response = await send("GET", path, undefined, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

async function send(method, path, body, signal, own) {
  const headers = { "Content-Type": "application/json", ...authorization(), ...own };
  let response;
  try {
    response = await fetch(address(path), { method, headers, body: JSON.stringify(body), signal });
  } catch (error) {
    throw signal?.aborted ? error : new Problem(UNREACHABLE);
  }
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

function refusal(status, body) {
  return new Problem(body?.detail ?? `The service answered with the status ${status}.`, status);
}

function authorization() {
  if (!hasKey()) return {};
  // A header is bytes, and fetch throws on a character beyond Latin-1.
  const bytes = new TextEncoder().encode(sessionStorage.getItem(STORED_KEY));
  return { Authorization: `Bearer ${String.fromCharCode(...bytes)}` };
}
