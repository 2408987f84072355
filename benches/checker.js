// The search at its default bounds: 2 jobs for each publisher, and up to 2 faults of any of the usual kinds.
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

const SAFE_PUBLISHER = { confirms: "each", retry: true, outbox: true, mandatory: true, properties: { delivery_mode: 2 } };
const SAFE_CONSUMER = { prefetch: 1, ack: "after-work", idempotent: true };

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const AT_LEAST_ONCE = { "x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish" };
const deadLetters = (queue) => ({ ...AT_LEAST_ONCE, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue });

/** Ten queues with a consumer each, shared evenly among the publishers of one topic exchange. */
const tenQueues = (publishers, publisher, consumer) => ({
  warren: 1,
  exchanges: [{ name: "events", type: "topic" }],
  queues: times(10, (n) => ({ name: `q${n}` })),
  bindings: times(10, (n) => ({ source: "events", destination: `q${n}`, routing_key: `k${n % publishers}.#` })),
  publishers: times(publishers, (n) => ({ name: `p${n}`, exchange: "events", routing_key: `k${n}.new`, ...publisher })),
  consumers: times(10, (n) => ({ name: `c${n}`, queues: [`q${n}`], ...consumer })),
});

const RETRY_LOOP = {
  warren: 1,
  queues: [
    { name: "jobs", arguments: deadLetters("wait") },
    { name: "wait", arguments: { ...deadLetters("jobs"), "x-message-ttl": 5000 } },
  ],
  publishers: [{ name: "shop", routing_key: "jobs", ...SAFE_PUBLISHER }],
  consumers: times(20, (n) => ({ name: `w${n}`, queues: ["jobs"], ...SAFE_CONSUMER, fail_percent: 20, on_failure: "reject" })),
};

const DELAYS = [1000, 10_000, 60_000];
const quorum = { "x-queue-type": "quorum" };
const LADDER = {
  ...RETRY_LOOP,
  queues: [
    { name: "jobs", arguments: quorum },
    ...DELAYS.map((ms) => ({ name: `wait-${ms}`, arguments: { ...deadLetters("jobs"), "x-message-ttl": ms } })),
    { name: "parked", arguments: quorum },
  ],
  consumers: [
    {
      ...RETRY_LOOP.consumers[0],
      instances: 20,
      on_failure: "retry",
      retry_routes: [...DELAYS.map((ms) => `wait-${ms}`), "parked"].map((routing_key) => ({ routing_key })),
    },
  ],
};

const CASES = [
  ...Object.entries(DESIGNS).map(([name, scenario]) => ({ what: `Search a fanout to the end: ${name}`, scenario, limit: 2.5 })),
  // The time is that of the whole search, so the first finding comes sooner still.
  { what: "Find a loss among 5 publishers, 10 queues and 10 consumers", scenario: tenQueues(5, {}, { ack: "auto" }), limit: 1, loses: true },
  { what: "Search ten safe flows to the end", scenario: tenQueues(10, SAFE_PUBLISHER, SAFE_CONSUMER), limit: 10, loses: false },
  { what: "Search 20 equal workers on a retry loop to the end", scenario: RETRY_LOOP, limit: 10, loses: false },
  {
    what: "Search 1,000 instances on that loop to the end",
    scenario: { ...RETRY_LOOP, consumers: [{ ...RETRY_LOOP.consumers[0], instances: 1000 }] },
    limit: 10,
    loses: false,
  },
  { what: "Search 20 instances with three retry delays to the end", scenario: LADDER, limit: 10, loses: false },
];

async function search(sdk, scenario) {
  const { complete, states, loss } = await sdk.check(scenario);
  return { complete, states, lost: loss !== null };
}

export default async function checker({ dist }) {
  return CASES.map(({ what, scenario, limit, loses }) => {
    const { complete, states, lost, seconds, mb } = medianInFreshProcess(dist, search, scenario);
    return {
      what,
      figure: `${seconds.toFixed(2)} s, ${mb.toFixed(0)} MB, ${states.toLocaleString("en")} states${complete ? "" : ", stopped early"}`,
      target: `under ${limit} s and 256 MB`,
      met: complete && lost === (loses ?? lost) && seconds < limit && mb < 256,
    };
  });
}
