// The page's one stylesheet.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { transformSync } from "esbuild";

const FOLDER = "www/styles";

/** @param {string} name */
const rank = (name) => Number(name === "screens.css") - Number(name === "base.css");

/**
 * Rewrites `light-dark()`, which esbuild leaves alone, for browsers that lack it. base.css keeps one of the two
 * variables unset and the other blank, so that only one colour is left.
 * @param {string} css
 */
function withoutLightDark(css) {
  const lowered = css.replaceAll(/light-dark\(([^(),]+),\s*([^(),]+)\)/g, "var(--if-light,$1) var(--if-dark,$2)");
  if (lowered.includes("light-dark(")) throw new Error(`${FOLDER}: light-dark() takes two plain colours, such as #fff`);
  return lowered;
}

/**
 * The window's units know nothing of the page's zoom. Those of the page, a container, do.
 * @param {string} css
 */
const inPageUnits = (css) => css.replaceAll(/(?<=\d)d?v([wh])\b/g, "cq$1");

/** base.css comes first, so that the others can override it, and screens.css last. */
export function styles() {
  const names = readdirSync(FOLDER).sort((a, b) => rank(a) - rank(b));
  const css = names.map((name) => readFileSync(join(FOLDER, name), "utf8")).join("\n");
  return inPageUnits(withoutLightDark(transformSync(css, { loader: "css", minify: true }).code));
}
