// Python's runtime: Pyodide's interpreter from npm, and pika from PyPI.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { digest, kept, licenceOf, PACKAGES } from "../runtimes.js";
import { bundle } from "../steps.js";

const PYODIDE = join(PACKAGES, "pyodide");
const CACHE = process.env.WARREN_CACHE ?? "";
const PIKA = readFileSync("www/programs/python/requirements.txt", "utf8").match(/pika==(\S+)/)?.[1];

const NOTICE = `Warren runs Python programs on the software below. It is not part of Warren, and has licences of its own.

${licenceOf("pyodide")}

The interpreter is Pyodide's, unchanged. Its source is at https://github.com/pyodide/pyodide, and its licence at
https://www.mozilla.org/MPL/2.0/. Pyodide's own JavaScript is minified into worker-js.

== CPython (PSF-2.0) ==

Copyright (c) 2001 Python Software Foundation; All Rights Reserved. Its standard library is here as bytecode, without
docstrings and without the modules that cannot work in the sandbox. The licence, with those of the libraries that
CPython incorporates, is at https://docs.python.org/3/license.html.

== pika ${PIKA} (BSD-3-Clause) ==

`;

/** @param {Uint8Array} wheel @param {string} script */
async function python(wheel, script) {
  const { loadPyodide } = await import(pathToFileURL(resolve(PYODIDE, "pyodide.mjs")).href);
  const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
  pyodide.FS.writeFile("/pika.whl", wheel);
  pyodide.runPython(script);
  return pyodide.FS;
}

/** @type {import("../runtimes.js").Recipe} */
export default {
  needs_jspi: true,
  async files() {
    const wheel = readFileSync(join(CACHE, `wheels/pika-${PIKA}-py3-none-any.whl`));
    const script = readFileSync("tools/build/runtimes/library.py", "utf8");
    const folder = join(CACHE, `python-library-${digest(wheel, script, readFileSync(join(PYODIDE, "package.json")))}`);
    /** @type {Promise<any> | undefined} */
    let made;
    /** @param {string} name */
    const output = (name) => kept(join(folder, name), async () => (await (made ??= python(wheel, script))).readFile(`/${name}`));
    return {
      "worker.js": bundle("www/programs/python/worker.js", { minify: true, loader: { ".py": "text" }, external: ["node:*", "ws"] }),
      "python.wasm": readFileSync(join(PYODIDE, "pyodide.asm.wasm")),
      "library.zip": await output("library.zip"),
      "NOTICE.txt": NOTICE + (await output("pika-licence.txt")),
    };
  },
};
