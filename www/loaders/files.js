// The site's own files: fetched under their hashed names, or unpacked from the document in the one-file build.
import { hashedPath } from "./names.js";

const DOCUMENT_PATIENCE_MS = 30_000;

const inlined = new Map(
  Array.from(document.querySelectorAll("script[data-name]"), (block) => [block.getAttribute("data-name"), block]),
);

export const isOneFile = inlined.size > 0;

// Both are taken now, before the page draws over itself.
const ownText = isOneFile ? `<!doctype html>\n${document.documentElement.outerHTML}` : "";
const ownList = document.getElementById("files")?.textContent;

/** @type {Record<string, string>} The hash of each file, by its name. */
export const hashes = JSON.parse(ownList ?? "{}");

/** A file is gone because another release of the site has replaced this one. */
export class Outdated extends Error {
  message = "Warren has been updated since this tab was opened, so it needs a reload";
}

/** Asking also replaces the cached page, so that a reload gets the new one. */
async function isOutdated() {
  const text = await fetch(location.href, { cache: "reload" }).then((response) => response.text(), () => "");
  const list = text.match(/id="files">(\{[^<]*)/)?.[1];
  return list !== undefined && list !== ownList;
}

/** @param {string} base64 */
function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
}

/** @param {string} name What an error calls the file. @param {string} path */
export async function fetchPublished(name, path) {
  // A host page waits for a lesson or an example, and must get an answer. The wasm is large, and may take as long as it needs.
  const signal = name.endsWith(".json") ? AbortSignal.timeout(DOCUMENT_PATIENCE_MS) : null;
  const response = await fetch(path, { signal }).catch(() => {
    throw new Error(`${name} could not be loaded: check the connection`);
  });
  // Some hosts answer for a missing file with the front page.
  const isPage = response.headers.get("content-type")?.startsWith("text/html");
  if ((!response.ok || isPage) && (await isOutdated())) {
    dispatchEvent(new Event("warren-outdated"));
    throw new Outdated();
  }
  if (!response.ok) throw new Error(`${name} could not be loaded: the server answered ${response.status}`);
  return response;
}

/** @param {string} name Such as `lessons/index.json`. */
async function openFile(name) {
  const block = inlined.get(name);
  if (block) return new Response(unpack(block.textContent));
  if (isOneFile && name === "warren.html") return new Response(ownText);
  if (Object.hasOwn(hashes, name)) return fetchPublished(name, hashedPath(name, hashes[name]));
  throw new Error(`${name} is not part of Warren`);
}

/** @param {string} name */
export async function readText(name) {
  return (await openFile(name)).text();
}

/** @param {string} name */
export async function compile(name) {
  const response = await openFile(name);
  // Streaming insists on this type, which not every host sends.
  return WebAssembly.compileStreaming(new Response(response.body, { headers: { "content-type": "application/wasm" } }));
}
