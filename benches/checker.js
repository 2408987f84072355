// The search, on designs of 1 publisher, 2 queues and 2 consumers, with 2 jobs and up to 2 faults of any kind.
import { medianInFreshProcess } from "./harness/fresh.js";

const QUEUES = ["emails", "audit"];

const design = ({ kind = "classic", shop, worker }) => ({
  warren: 1,
  exchanges: [{ name: "orders", type: "fanout" }],
  queues: QUEUES.map((name) => ({ name, arguments: { "x-queue-type": kind } })),
  bindings: QUEUES.map((destination) => ({ source: "orders", destination })),
  publishers: [{ name: "shop", exchange: "orders", properties: { delivery_mode: 2 }, confirms: "each", retry: true, ...shop }],
  consumers: QUEUES.map((queue) => ({ name: `${queue}-worker`, queues: [queue], prefetch: 1, ack: "after-work", ...worker })),
});

const DESIGNS = {
  "confirms and retry": design({}),
  "every safeguard, quorum queues": design({ kind: "quorum", shop: { outbox: true, mandatory: true }, worker: { idempotent: true } }),
  "async confirms and an outbox": design({ shop: { confirms: "async", outbox: true } }),
  "both consumers on both queues": design({ worker: { queues: QUEUES } }),
};

async function search(sdk, scenario) {
  const { complete, states } = await sdk.check(scenario);
  return { complete, states };
}

export default async function checker({ dist }) {
  return Object.entries(DESIGNS).map(([name, scenario]) => {
    const { complete, states, seconds, mb } = medianInFreshProcess(dist, search, scenario);
    return {
      what: `Search a fanout to the end: ${name}`,
      figure: `${seconds.toFixed(1)} s, ${mb.toFixed(0)} MB, ${states.toLocaleString("en")} states${complete ? "" : ", stopped early"}`,
      target: "about 2 s, under 256 MB",
      met: complete && seconds < 2.5 && mb < 256,
    };
  });
}
