// A process is one execution of a program. It is a function of its start and of the wakes that it is given, and it
// runs only from a wake to its next wait, which is one turn. No time passes inside a turn.

export type Language = "python" | "php" | "javascript";

export interface Start {
  language: Language;
  name: string;
  source: string;
  args: string[];
  seed: number;
  /** The simulated clock, as every time here is. A program sees it with a fixed epoch added. */
  now_ms: number;
  /** What its working directory holds. Paths are relative to it. */
  files?: { path: string; bytes: Uint8Array }[];
}

export type Read = { socket: number } & ({ bytes: Uint8Array } | { closed: true } | { refused: true });

export interface Wake {
  now_ms: number;
  reads: Read[];
}

/** A `line` is the innermost line of the user's own file, from 1. Sockets are numbered from 0. */
export type Act =
  | { connect: { socket: number; host: string; port: number; line?: number } }
  | { write: { socket: number; bytes: Uint8Array; line?: number } }
  | { close: { socket: number; line?: number } }
  | { print: { stream: "out" | "err"; text: string; line?: number } }
  /** A file of the working directory has changed since the last act, or with no bytes, has gone. */
  | { save: { path: string; bytes: Uint8Array | null; line?: number } };

export interface Exit {
  code: number;
  error?: { message: string; line?: number };
}

/**
 * With `unsupported`, the detail is `threads`, `input`, `processes`, `tls`, `listening`, `network` or `package NAME`. With
 * `unavailable`, it is `jspi`, `one-file`, or the text of what went wrong.
 */
export type Why = "busy" | "output" | "memory" | "unsupported" | "unavailable";

export type Then =
  | { wait: { until_ms?: number; line?: number } }
  | { exit: Exit }
  | { stopped: { why: Why; detail?: string; line?: number } };

export interface Turn {
  acts: Act[];
  then: Then;
}

/** The page tells a worker to forget its process, or gives it a start and wakes, each of which a turn answers. */
export type Order = "reset" | (Start | Wake)[];

/** A worker is `ready` for a start after booting and after a reset, unless it is `spent`. */
export type Answer = "ready" | "spent" | { turn: Turn } | { failure: string };

/** A runtime's files by name: `.wasm` compiled, and the rest as bytes. */
export type Files = Record<string, WebAssembly.Module | Uint8Array<ArrayBuffer>>;

/** An interpreter in a worker of its own, which runs one process at a time. */
export interface Interpreter {
  /** Settles when the program ends by itself. If it is killed, the `host.wait` that it is in never settles. */
  run(start: Start, host: import("./worker/host.js").Host): Promise<Exit>;
  /** Forgets the last process wholly, without running any of its code. On false, the worker is discarded. */
  reset(): boolean | Promise<boolean>;
  /** What lets later workers boot faster. It is asked for once, before any program has run. */
  image?(): Blob;
}

/** What a language gives to `serve` in worker/serve.js. */
export type Boot = (files: Files, image?: Blob) => Promise<Interpreter>;

/** What the page knows of a runtime before it fetches any of it. */
export interface Runtime {
  needs_jspi: boolean;
  /** Each is gzipped, except for the notice, which is not fetched to run a program. */
  files: { name: string; path: string; bytes: number }[];
}
