// Where the build and the system's browsers are.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

export const dist = resolve(process.env.WARREN_DIST ?? "dist");

const onPath = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

export const chromiumOptions = () => ({
  executablePath: onPath(process.env.CHROMIUM ?? "chromium"),
  args: ["--disable-gpu", "--disable-quic"],
});

export const firefoxPath = () => onPath(process.env.FIREFOX ?? "firefox-esr");
