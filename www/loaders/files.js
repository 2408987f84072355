// The site's own files: fetched, or unpacked from the document in the one-file build.

const inlined = new Map(
  Array.from(document.querySelectorAll("script[data-path]"), (block) => [block.getAttribute("data-path"), block]),
);

export const isOneFile = inlined.size > 0;

// Taken now, before the page draws over itself.
const ownText = isOneFile ? `<!doctype html>\n${document.documentElement.outerHTML}` : "";

/** @param {string} base64 */
function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
}

/** @param {string} path Relative to the site, such as `lessons/index.json`. */
export async function openFile(path) {
  if (isOneFile) {
    if (path === "warren.html") return new Response(ownText);
    const block = inlined.get(path);
    if (!block) throw new Error(`${path} is not part of this file`);
    return new Response(unpack(block.textContent));
  }
  const response = await fetch(path).catch(() => {
    throw new Error(`${path} could not be loaded: check the connection`);
  });
  if (!response.ok) throw new Error(`${path} could not be loaded: the server answered ${response.status}`);
  return response;
}

/** @param {string} path */
export async function readText(path) {
  return (await openFile(path)).text();
}

/** @param {string} path */
export async function compile(path) {
  const response = await openFile(path);
  // Streaming insists on this type, which not every host sends.
  return WebAssembly.compileStreaming(new Response(response.body, { headers: { "content-type": "application/wasm" } }));
}

/**
 * @param {string} name
 * @param {string} type
 * @param {BlobPart} content
 */
export function download(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} name
 * @param {string} svg
 * @param {number} width
 * @param {number} height
 */
export async function downloadAsPng(name, svg, width, height) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  download(name, "image/png", await canvas.convertToBlob());
}

/**
 * Unlike `Blob.text`, a FileReader honours the UTF-16 byte order mark that PowerShell writes.
 * @param {File} file
 */
export function readChosen(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}
