// Runs the calls of src/calls in workers, for src/ui/worker.
import * as programs from "../programs/index.js";
import { compile, readText } from "./files.js";

/** @type {Promise<[string, WebAssembly.Module]> | undefined} */
let code;
/** @type {Worker | undefined} */
let idle;

async function startWorker() {
  // From a blob, because a sandboxed frame and file:// refuse a worker from a URL.
  code ??= Promise.all([
    readText("worker.js").then((text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }))),
    compile("worker.wasm"),
  ]);
  const [script, module] = await code.catch((error) => {
    code = undefined;
    throw error;
  });
  const worker = new Worker(script);
  worker.postMessage({ module });
  return worker;
}

/**
 * Calls run side by side, each in a worker of its own, so that cancelling one leaves the others alone.
 * @param {string} request
 * @param {(kind: "progress" | "answer" | "error", value: unknown) => void} report
 * @returns {() => void} Cancels the call, after which nothing is reported.
 */
export function call(request, report) {
  const ready = idle ? Promise.resolve(idle) : startWorker();
  idle = undefined;
  let over = false;
  /** @param {"progress" | "answer" | "error"} kind @param {unknown} value */
  const tell = (kind, value) => {
    if (over) return;
    over = kind !== "progress";
    if (over) processes.forEach(programs.kill);
    report(kind, value);
  };
  /** Those that the call has started and not killed. @type {Set<number>} */
  const processes = new Set();
  /** @param {Worker} worker @param {"replay" | "wake" | "kill"} kind @param {[any, any]} value */
  const runProgram = async (worker, kind, value) => {
    if (kind === "kill") return processes.delete(value[0]) && programs.kill(value[0]);
    const answer = await programs[kind](...value);
    if ("id" in answer) processes.add(answer.id);
    return over ? processes.forEach(programs.kill) : worker.postMessage({ answer });
  };
  ready.then(
    (worker) => {
      worker.onerror = () => tell("error", "the background worker could not start");
      worker.onmessage = ({ data: { kind, value, reusable } }) => {
        if (over) return;
        if (kind === "replay" || kind === "wake" || kind === "kill") return void runProgram(worker, kind, value);
        if (reusable && !idle) idle = worker;
        else if (kind !== "progress") worker.terminate();
        tell(kind, value);
      };
      worker.postMessage({ request });
    },
    (error) => tell("error", error.message),
  );
  return () => {
    if (!over) ready.then((worker) => worker.terminate(), () => {});
    over = true;
    processes.forEach(programs.kill);
  };
}

/** @param {string} request */
export function ask(request) {
  return new Promise((resolve, reject) => {
    call(request, (kind, value) => {
      if (kind === "answer") resolve(value);
      if (kind === "error") reject(new Error(String(value)));
    });
  });
}
