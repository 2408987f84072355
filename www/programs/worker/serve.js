// A worker of the sandbox: boots one interpreter, and runs on it the processes that the page orders, one at a time.
import { closeWaysOut, followHost } from "./globals.js";
import { Halted, Host } from "./host.js";

/** @import { Answer, Boot, Files, Interpreter, Order, Start, Turn, Wake } from "../types.js" */

/** What a shell reports of a process that aborts. */
const ABORTED = 134;

const idleHost = () => new Host({ now_ms: 0, seed: 0 }, () => {});

let host = idleHost();
/** @type {(turn: Turn) => void} */
let endTurn = () => {};
/** The interpreter failed, so there is no knowing what state it is in. */
let isBroken = false;

/** @param {Host} own @param {unknown} error */
function fail(own, error) {
  if (error instanceof Halted) return;
  isBroken = true;
  // The stack or an allocation of the browser's own has run out.
  if (error instanceof RangeError || (error instanceof Error && error.name === "InternalError")) own.stop("memory");
  own.exit({ code: ABORTED, error: { message: `The interpreter crashed: ${error instanceof Error ? error.message : error}` } });
}

/** @param {Interpreter} interpreter @param {Start | Wake} step */
async function take(interpreter, step) {
  if ("reads" in step) return host.wake(step);
  const own = (host = new Host(step, (turn) => endTurn(turn)));
  try {
    own.exit(await interpreter.run(step, own));
  } catch (error) {
    fail(own, error);
  }
}

/** @param {Interpreter} interpreter @param {Order} order @param {(answer: Answer) => void} answer */
async function obey(interpreter, order, answer) {
  if (order === "reset") {
    host = idleHost();
    answer(!isBroken && (await interpreter.reset()) ? "ready" : "spent");
    return;
  }
  for (const step of order) {
    /** @type {Turn} */
    const turn = await new Promise((resolve) => {
      // It is answered at once, because an interpreter that has been stopped may never return.
      endTurn = (turn) => {
        answer({ turn });
        resolve(turn);
      };
      take(interpreter, step).catch((error) => error instanceof Halted || answer({ failure: String(error) }));
    });
    if (!("wait" in turn.then)) return;
  }
}

/** @param {Boot} boot */
export function serve(boot) {
  followHost(() => host);
  /** @param {MessageEvent<{files: Files, image?: Blob}>} event */
  self.onmessage = async ({ data: { files, image }, ports: [port] }) => {
    self.onmessage = null;
    /** @param {Answer} answer */
    const answer = (answer) => port.postMessage(answer);
    /** @param {unknown} error */
    const report = (error) => answer({ failure: error instanceof Error ? error.message : String(error) });
    try {
      const interpreter = await boot(files, image);
      if (!image && interpreter.image) postMessage(interpreter.image());
      closeWaysOut();
      let obeyed = Promise.resolve();
      port.onmessage = ({ data }) => (obeyed = obeyed.then(() => obey(interpreter, data, answer)).catch(report));
      answer("ready");
    } catch (error) {
      report(error);
    }
  };
}
