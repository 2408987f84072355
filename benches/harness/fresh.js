import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * Runs `work(sdk, input)` in a process of its own, where growth in memory can be read. `work` may use nothing
 * from the scope around it. Gives what it returns, with `seconds` and `mb`.
 */
export function inFreshProcess(dist, work, input) {
  const program = `
    const sdk = await import(${JSON.stringify(pathToFileURL(join(dist, "sdk/warren.js")))});
    await sdk.createBroker();
    const [before, start] = [process.memoryUsage().rss, performance.now()];
    const result = await (${work})(sdk, ${JSON.stringify(input)});
    const [seconds, mb] = [(performance.now() - start) / 1000, (process.memoryUsage().rss - before) / 1e6];
    console.log(JSON.stringify({ ...result, seconds, mb }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module"], { input: program }));
}

/** Of three such runs, the one with the median time. */
export const medianInFreshProcess = (...job) => [0, 1, 2].map(() => inFreshProcess(...job)).sort((a, b) => a.seconds - b.seconds)[1];
