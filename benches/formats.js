// Links, import with its layout, review and export, on a small board and on boards ten times apart.

/** Services that share an exchange, each with a retry loop: three nodes apiece. */
function definitions(services) {
  const file = { exchanges: [{ name: "events", type: "topic" }], queues: [], bindings: [] };
  for (let n = 0; n < services; n++) {
    const [work, retry, wait] = ["work", "retry", "wait"].map((part) => `service-${n}.${part}`);
    file.exchanges.push({ name: retry, type: "fanout" });
    file.queues.push(
      { name: work, arguments: { "x-queue-type": "quorum", "x-dead-letter-exchange": retry } },
      { name: wait, arguments: { "x-message-ttl": 5000, "x-dead-letter-exchange": "events" } },
    );
    file.bindings.push({ source: "events", destination: work, routing_key: `${work}.#` }, { source: retry, destination: wait });
  }
  file.policies = [{ name: "bounded", pattern: "^(?!amq\\.).*wait$", definition: { "max-length": 10000 } }];
  return JSON.stringify(file);
}

/** As many queues as that board has nodes, all expiring into the one fanout that they are bound to. */
function expiringFanout(services) {
  const names = Array.from({ length: 3 * services }, (_, n) => `wait-${n}`);
  const expiring = (name) => ({ "x-message-ttl": 5000, "x-dead-letter-exchange": "amq.fanout", "x-dead-letter-routing-key": name });
  return {
    warren: 1,
    queues: names.map((name) => ({ name, arguments: expiring(name) })),
    bindings: names.map((destination) => ({ source: "amq.fanout", destination })),
  };
}

export default async function formats({ sdk, median }) {
  const times = new Map();
  for (const services of [3, 166, 1666]) {
    const text = definitions(services);
    const { scenario } = await sdk.importDefinitions(text);
    const link = await sdk.encodeLink(scenario);
    const fanout = expiringFanout(services);
    const repeats = Math.ceil(200 / services);
    for (const [what, work] of Object.entries({
      "Encode a link": () => sdk.encodeLink(scenario),
      "Decode a link": () => sdk.decodeLink(link),
      "Import and lay out": () => sdk.importDefinitions(text),
      "Review": () => sdk.review(scenario),
      "Review TTL queues around one fanout": () => sdk.review(fanout),
      "Export definitions": () => sdk.exportDefinitions(scenario),
    })) {
      const ms = await median(7, async () => {
        const start = performance.now();
        for (let repeat = 0; repeat < repeats; repeat++) await work();
        return (performance.now() - start) / repeats;
      });
      times.set(what, [...(times.get(what) ?? []), ms]);
    }
  }
  return [...times].map(([what, [small, medium, large]]) => ({
    what: `${what}: 10, 500 and 5,000 nodes`,
    figure: `${small.toFixed(2)}, ${medium.toFixed(1)} and ${large.toFixed(0)} ms (${(large / medium).toFixed(1)}×)`,
    target: "at most 12× for the last tenfold",
    met: large / medium <= 12,
  }));
}
