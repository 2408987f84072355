// The whole simulation through the SDK: its rate, how it scales, its memory and seeking.
import { LOADS, peerRate } from "./broker.js";
import { inFreshProcess, medianInFreshProcess } from "./harness/fresh.js";

const HOUR_MS = 3_600_000;
const FRAME_MS = 1000 / 60;

/** Lanes of publisher, exchange, queue and consumer, with persistent messages and confirms, a job every 1 ms. */
function design({ jobs, lanes = 1, bindings = 1, consumed = true }) {
  const each = (make) => Array.from({ length: lanes }, (_, lane) => make(`lane-${lane}`));
  const keys = Array.from({ length: bindings }, (_, n) => `region${n}.*.paid`);
  return {
    warren: 1,
    exchanges: each((name) => ({ name, type: "topic" })),
    queues: each((name) => ({ name })),
    bindings: each((name) => keys.map((routing_key) => ({ source: name, destination: name, routing_key }))).flat(),
    publishers: each((name) => ({
      name: `${name}-shop`,
      exchange: name,
      routing_key: "region0.order.paid",
      body: { order: "{{n}}", action: "welcome_email" },
      properties: { delivery_mode: 2 },
      confirms: "async",
      count: jobs,
      every_ms: 1,
    })),
    consumers: consumed ? each((name) => ({ name: `${name}-worker`, queues: [name], prefetch: 100, ack: "after-work", work_ms: 0 })) : [],
  };
}

async function play(sdk, scenario) {
  const simulation = await sdk.createSimulation(scenario);
  simulation.run(scenario.publishers[0].count + 100);
  const { confirmed, done, total } = simulation.ledger();
  if (confirmed !== total || (scenario.consumers.length && done !== total)) throw new Error("the run did not finish");
  return { total };
}

async function rate({ sdk, median }) {
  const ours = await median(5, async () => {
    const start = performance.now();
    const { total } = await play(sdk, design({ jobs: 100_000 }));
    return (1000 * total) / (performance.now() - start);
  });
  const theirs = await median(5, () => peerRate(LOADS[0]));
  const perSecond = (jobs) => `${Math.round(jobs).toLocaleString("en")}/s`;
  return {
    what: "Whole simulation at top speed, with stores and confirms",
    figure: `${(ours / theirs).toFixed(1)}× fake-amqplib's direct rate (${perSecond(ours)} against ${perSecond(theirs)})`,
    target: "2.5×",
    met: ours >= 2.5 * theirs,
  };
}

function scaling(dist, what, small, large) {
  const [before, after] = [small, large].map((load) => medianInFreshProcess(dist, play, design(load)));
  const [time, memory] = [after.seconds / before.seconds, after.mb / before.mb];
  return {
    what: `Ten times the ${what}`,
    figure: `${time.toFixed(1)}× the time, ${memory.toFixed(1)}× the memory`,
    target: "at most 12×",
    met: time <= 12 && memory <= 12,
  };
}

function memory(dist) {
  const mb = (load) => inFreshProcess(dist, play, design(load)).mb;
  const [queued, half, whole] = [mb({ jobs: 1e6, consumed: false }), mb({ jobs: HOUR_MS / 2 }), mb({ jobs: HOUR_MS })];
  return [
    { what: "A million queued messages", figure: `${queued.toFixed(0)} MB`, target: "under 300 MB", met: queued < 300 },
    {
      what: "Half an hour, and an hour, at 1,000 jobs a second",
      figure: `${half.toFixed(0)} and ${whole.toFixed(0)} MB`,
      target: "levels off",
      met: whole < 1.25 * half,
    },
  ];
}

async function seeking({ sdk, median }) {
  // Nine steps make one of these jobs.
  const jobs = Math.ceil(100_000 / 9);
  const simulation = await sdk.createSimulation(design({ jobs }));
  simulation.run(jobs + 100);
  const worst = await median(5, () => {
    const times = Array.from({ length: 50 }, (_, n) => {
      const start = performance.now();
      simulation.seek((n * 7919) % jobs);
      return performance.now() - start;
    });
    return Math.max(...times) / FRAME_MS;
  });
  return { what: "The slowest of 50 seeks in a 100,000-step run", figure: `${worst.toFixed(2)} frames`, target: "6 frames", met: worst <= 6 };
}

export default async function simulation(bench) {
  return [
    await rate(bench),
    scaling(bench.dist, "history", { jobs: 50_000 }, { jobs: 500_000 }),
    scaling(bench.dist, "queued messages", { jobs: 50_000, consumed: false }, { jobs: 500_000, consumed: false }),
    scaling(bench.dist, "bindings", { jobs: 20_000, bindings: 1000 }, { jobs: 20_000, bindings: 10_000 }),
    scaling(bench.dist, "nodes, each as busy", { jobs: 2000, lanes: 12 }, { jobs: 2000, lanes: 120 }),
    ...memory(bench.dist),
    await seeking(bench),
  ];
}
