// Trunk's last step: turns the compiled page into the whole site, and into warren.html.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { hashedPath } from "../../www/loaders/names.js";
import { writeRuntimes } from "./runtimes.js";
import { compileSdk, SDK_WASM, writeSdk } from "./sdk.js";
import { bundle, optimise, run, STAGE, write } from "./steps.js";
import { styles } from "./styles.js";
import { generateTypes, TYPES, writeTypes } from "./types.js";

const dist = process.env.TRUNK_STAGING_DIR ?? "dist";
const release = process.env.TRUNK_PROFILE === "release";

const EDITOR_NOTICE = `/*! CodeMirror and Lezer\n${readFileSync("tools/build/node_modules/@codemirror/view/LICENSE", "utf8")}*/`;

/** @param {string | Uint8Array} content */
const sha256 = (content) => createHash("sha256").update(content).digest();

/** Moves wasm-bindgen's output out of the site, to where it is bundled from, and gives the wasm. */
function takePageWasm() {
  for (const name of readdirSync(dist).filter((name) => name.startsWith("page"))) {
    cpSync(join(dist, name), join(STAGE, "page", name));
    rmSync(join(dist, name));
  }
  const wasm = join(STAGE, "page/page_bg.wasm");
  if (release) optimise(wasm, "-Oz");
  return readFileSync(wasm);
}

const editor = bundle("www/editor/index.js", { minify: true, nodePaths: ["tools/build/node_modules"], banner: { js: EDITOR_NOTICE } });

/**
 * What the page may ask for once it runs, by the names that it uses.
 * @returns {[name: string, content: string | Uint8Array][]}
 */
function pageFiles() {
  const documents = ["lessons", "examples"].flatMap((folder) => readdirSync(join(dist, folder)).map((name) => `${folder}/${name}`));
  return [
    ["page.wasm", takePageWasm()],
    ["worker.js", bundle("www/loaders/worker.js", { minify: true })],
    ["worker.wasm", readFileSync(SDK_WASM)],
    ["editor.js", editor],
    ...documents.map((name) => /** @type {[string, Uint8Array]} */ ([name, readFileSync(join(dist, name))])),
  ];
}

/**
 * Only these scripts and this stylesheet run, and nothing is requested from anywhere else.
 * @param {string[]} scripts
 * @param {string} css
 */
function policy(scripts, css) {
  /** @param {string} text */
  const allowed = (text) => `'sha256-${sha256(text).toString("base64")}'`;
  return [
    "default-src 'none'",
    `script-src ${scripts.map(allowed).join(" ")} 'wasm-unsafe-eval'`,
    `style-src ${allowed(css)}`,
    // Cards are placed by their style attribute.
    "style-src-attr 'unsafe-inline'",
    "img-src data: blob:",
    "connect-src 'self'",
    "worker-src blob:",
    "frame-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/** @param {ReturnType<typeof pageFiles>[number]} file */
function inlined([name, content]) {
  const packed = gzipSync(content, { level: release ? 9 : 1 }).toString("base64");
  return `<script type="application/gzip" data-name="${name}">${packed}</script>`;
}

/**
 * Publishes a file under a name that changes with its content, so that an open tab never mixes two releases.
 * @param {ReturnType<typeof pageFiles>[number]} file
 */
function published([name, content]) {
  const hash = sha256(content).toString("hex").slice(0, 12);
  write(join(dist, hashedPath(name, hash)), content);
  return [name, hash];
}

async function writePages() {
  const sandbox = await writeRuntimes(dist);
  const files = pageFiles();
  const script = bundle("www/loaders/page.js", { minify: release });
  const css = styles();
  const page = readFileSync(join(dist, "index.html"), "utf8")
    .replace("<!-- policy -->", `<meta http-equiv="Content-Security-Policy" content="${policy([script, editor, sandbox], css)}">`)
    .replace("<!-- styles -->", () => `<style>${css}</style>`)
    .replace("<!-- loader -->", () => `<script>${script}</script>`);
  const oneFile = page.replace("<!-- files -->", files.map(inlined).join("\n"));
  write(join(dist, "warren.html"), oneFile);
  // A SCORM package is made from the one-file build, so the page may ask for that too.
  files.push(["warren.html", oneFile]);
  const hashes = JSON.stringify(Object.fromEntries(files.map(published)));
  write(join(dist, "index.html"), page.replace("<!-- files -->", `<script type="application/json" id="files">${hashes}</script>`));
}

if (!process.env.WARREN_KEEP_SDK || !existsSync(SDK_WASM)) compileSdk(release);
writeSdk(dist);
// They take a native build, which a quick build does without.
if (release) await generateTypes();
if (existsSync(TYPES)) writeTypes(dist);
for (const folder of ["lessons", "examples", "course"]) {
  cpSync(join("www", folder), join(dist, folder), { recursive: true });
}
run("node", "tools/build/lesson-prose.js", dist);
write(join(dist, "embed.js"), bundle("www/embed/element.js", { minify: true }));
await writePages();
