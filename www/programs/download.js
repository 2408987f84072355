// A runtime's files, from Warren's own site. Their names change with their content, so the browser caches them.
import { runtimes } from "#runtimes";

import { fetchPublished, isOneFile } from "../loaders/files.js";

/** @import { Language } from "./types.js" */

const NOTICE = "NOTICE.txt";

/** A SCORM package holds the one-file build, and tells it which runtimes lie beside it. */
const packaged = new URLSearchParams(location.search).get("runtimes")?.split(",") ?? [];

/**
 * Why programs in this language cannot run here, if that is known without trying.
 * @param {Language} language
 */
export function whyNot(language) {
  if (!Object.hasOwn(runtimes, language)) return `${language} is not part of Warren`;
  if (isOneFile && (!packaged.includes(language) || location.protocol === "file:")) return "one-file";
  if (runtimes[language].needs_jspi && !("Suspending" in WebAssembly)) return "jspi";
}

/**
 * @param {Language} language
 * @param {(loaded: number, total: number) => void} onProgress In bytes.
 * @returns {Promise<[string, Blob][]>}
 */
export function download(language, onProgress) {
  const files = runtimes[language].files.filter(({ name }) => name !== NOTICE);
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const what = "its runtime";
  let loaded = 0;
  onProgress(loaded, total);
  return Promise.all(
    files.map(async ({ name, path, bytes }) => {
      const counter = new TransformStream({
        transform(chunk, stream) {
          onProgress(Math.min((loaded += chunk.length), total), total);
          stream.enqueue(chunk);
        },
      });
      const { body } = await fetchPublished(what, path);
      const blob = await new Response(body?.pipeThrough(counter)).blob().catch(() => undefined);
      if (blob?.size !== bytes) throw new Error(`${what} did not arrive whole: check the connection`);
      return [name, blob];
    }),
  );
}

/**
 * What a package must hold beside the one-file build for these languages to run.
 * @param {Language[]} languages
 * @returns {Promise<[path: string, content: Uint8Array][]>}
 */
export async function packageFiles(languages) {
  if (isOneFile && languages.length > 0) throw new Error("the one-file build holds no runtimes for programs");
  const files = [...new Set(languages)].flatMap((language) => runtimes[language].files);
  return Promise.all(
    files.map(async ({ path, bytes }) => {
      const content = new Uint8Array(await (await fetchPublished(path, path)).arrayBuffer());
      if (content.length !== bytes) throw new Error(`${path} did not arrive whole: check the connection`);
      return [path, content];
    }),
  );
}
