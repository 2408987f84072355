// Loads the code editor when it is first needed.
import { readText } from "./files.js";

/** @type {Promise<unknown> | undefined} */
let loading;

async function load() {
  // The page's policy names this script by its hash.
  const script = Object.assign(document.createElement("script"), { textContent: await readText("editor.js") });
  document.head.appendChild(script).remove();
  if (!("warrenEditor" in window)) throw new Error("editor.js could not be loaded: it is not the file that was expected");
}

/** Once it has resolved, `warrenEditor` is the function of www/editor/index.js. After a failure it tries again. */
export function loadEditor() {
  loading ??= load().catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}
