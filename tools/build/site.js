// Trunk's last step: turns the compiled page into the whole site, and into warren.html.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { transformSync } from "esbuild";

import { REHEARSED_BUTTONS } from "./rehearse.js";
import { compileSdk, SDK_WASM, writeSdk } from "./sdk.js";
import { splitPage } from "./split.js";
import { bundle, run, STAGE, write } from "./steps.js";
import { generateTypes, TYPES, writeTypes } from "./types.js";

const dist = process.env.TRUNK_STAGING_DIR ?? "dist";
const release = process.env.TRUNK_PROFILE === "release";

/** @param {string | Uint8Array} content */
const sha256 = (content) => createHash("sha256").update(content).digest();

/** Moves wasm-bindgen's output out of the site, and puts the wasm back under names that change with it. */
async function placePageWasm() {
  for (const name of readdirSync(dist).filter((name) => name.startsWith("page"))) {
    cpSync(join(dist, name), join(STAGE, "page", name));
    rmSync(join(dist, name));
  }
  const parts = release ? await splitPage() : [readFileSync(join(STAGE, "page/page_bg.wasm"))];
  return parts.map((wasm, index) => {
    const name = `${["core", "rest"][index]}-${sha256(wasm).toString("hex").slice(0, 12)}.wasm`;
    write(join(dist, name), wasm);
    return name;
  });
}

/** Every stylesheet, base.css first so that the others can override it. */
function styles() {
  const names = readdirSync("www/styles").sort((a, b) => Number(b === "base.css") - Number(a === "base.css"));
  const css = names.map((name) => readFileSync(join("www/styles", name), "utf8")).join("\n");
  return transformSync(css, { loader: "css", minify: true }).code;
}

/**
 * Only this script and this stylesheet run, and nothing is requested from anywhere else.
 * @param {string} script
 * @param {string} css
 */
function policy(script, css) {
  return [
    "default-src 'none'",
    `script-src 'sha256-${sha256(script).toString("base64")}' 'wasm-unsafe-eval'`,
    `style-src 'sha256-${sha256(css).toString("base64")}'`,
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

/** @param {string} path */
function inlineFile(path) {
  const packed = gzipSync(readFileSync(join(dist, path)), { level: release ? 9 : 1 }).toString("base64");
  return `<script type="application/gzip" data-path="${path}">${packed}</script>`;
}

/** @param {string[]} parts */
function writePages([core, rest = ""]) {
  const constants = Object.entries({ CORE_WASM: core, REST_WASM: rest, REHEARSED_BUTTONS });
  const define = Object.fromEntries(constants.map(([name, value]) => [name, JSON.stringify(value)]));
  const script = bundle("www/loaders/page.js", { minify: release, define });
  const css = styles();
  const page = readFileSync(join(dist, "index.html"), "utf8")
    .replace("<!-- policy -->", `<meta http-equiv="Content-Security-Policy" content="${policy(script, css)}">`)
    .replace("<!-- styles -->", () => `<style>${css}</style>`)
    .replace("<!-- loader -->", () => `<script>${script}</script>`);
  const files = readdirSync(dist, { recursive: true, encoding: "utf8" }).filter(
    (path) => /\.wasm$|^sdk\/worker\.js$|^lessons\/.*\.json$/.test(path),
  );
  write(join(dist, "index.html"), page.replace("<!-- files -->", ""));
  write(join(dist, "warren.html"), page.replace("<!-- files -->", files.map(inlineFile).join("\n")));
}

if (!process.env.WARREN_KEEP_SDK) compileSdk(release);
if (existsSync(SDK_WASM)) writeSdk(dist);
// They take a native build, which a quick build does without.
if (release) await generateTypes();
if (existsSync(TYPES)) writeTypes(dist);
for (const folder of ["lessons", "course"]) {
  cpSync(join("www", folder), join(dist, folder), { recursive: true });
}
if (existsSync(SDK_WASM)) run("node", "tools/lesson-prose.js", dist);
write(join(dist, "embed.js"), bundle("www/embed/element.js", { minify: true }));
writePages(await placePageWasm());
