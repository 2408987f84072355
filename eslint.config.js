import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "**/target", "test-results", "**/templates", "**/snapshots"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["www/**"], languageOptions: { globals: globals.browser } },
  { files: ["tools/**", "www/node/**", "*.js"], languageOptions: { globals: globals.node } },
  // These run in Node and hand functions to a browser.
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
