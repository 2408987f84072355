// The search, on designs of 1 publisher, 2 queues and 2 consumers, with 2 jobs and up to 2 faults of any kind.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const design = ({ type, kind, shop, worker }) => ({
  warren: 1,
  exchanges: [{ name: "orders", type }],
  queues: ["emails", "audit"].map((name) => ({ name, arguments: { "x-queue-type": kind } })),
  bindings: ["emails", "audit"].map((name) => ({ source: "orders", destination: name, routing_key: name })),
  publishers: [{ name: "shop", exchange: "orders", routing_key: "emails", properties: { delivery_mode: 2 }, ...shop }],
  consumers: ["emails", "audit"].map((queue) => ({ name: `${queue}-worker`, queues: [queue], prefetch: 1, ack: "after-work", ...worker })),
});

const guarded = { shop: { confirms: "each", retry: true, outbox: true, mandatory: true }, worker: { idempotent: true } };
export const designs = {
  "fanout, no safeguards": design({ type: "fanout", kind: "classic" }),
  "fanout, confirms and retry": design({ type: "fanout", kind: "classic", shop: { confirms: "each", retry: true } }),
  "fanout, every safeguard": design({ type: "fanout", kind: "classic", ...guarded }),
  "fanout, every safeguard, quorum": design({ type: "fanout", kind: "quorum", ...guarded }),
};

// A process of its own for each search, so that its memory can be read.
const program = `
  const { check } = await import(process.argv[1]);
  await check({ warren: 1 });
  const [before, start] = [process.memoryUsage().rss, performance.now()];
  const { complete, states } = await check(JSON.parse(process.argv[2]));
  const seconds = (performance.now() - start) / 1000;
  console.log(JSON.stringify({ complete, states, seconds, mb: (process.memoryUsage().rss - before) / 1e6 }));`;

export default async function checker({ dist }) {
  const sdk = pathToFileURL(join(dist, "sdk/warren.js")).href;
  return Object.entries(designs).map(([name, scenario]) => {
    const search = () => JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", program, sdk, JSON.stringify(scenario)]));
    const { complete, states, seconds, mb } = [search(), search(), search()].sort((a, b) => a.seconds - b.seconds)[1];
    return {
      what: `Search to the end: ${name}`,
      figure: `${seconds.toFixed(2)} s, ${mb.toFixed(0)} MB, ${states.toLocaleString("en")} states${complete ? "" : ", stopped early"}`,
      target: "about 2 s, under 256 MB",
      met: complete && seconds < 2.5 && mb < 256,
    };
  });
}
