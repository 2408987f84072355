// `#runtimes`, which tools/build/runtimes.js writes.
import type { Language, Runtime } from "./types.js";

export const runtimes: Record<Language, Runtime>;
export const frameScript: string;
