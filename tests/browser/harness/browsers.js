// Where the build and the system's browsers are.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

export const dist = resolve(process.env.WARREN_DIST ?? "dist");

/** @param {string} program */
const onPath = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

// Chromium starts two renderers for each window's address bar, which doubles the cost of a short test. Naming any
// feature replaces Playwright's own list, so those of its list that matter here are repeated.
const UNWANTED_FEATURES = [
  ...["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"],
  ...["AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding", "ThirdPartyStoragePartitioning"],
  ...["HttpsUpgrades", "MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch"],
];

export const chromiumOptions = () => ({
  executablePath: onPath(process.env.CHROMIUM ?? "chromium"),
  args: ["--disable-gpu", "--disable-quic", `--disable-features=${UNWANTED_FEATURES}`],
});

export const firefoxPath = () => onPath(process.env.FIREFOX ?? "firefox-esr");
