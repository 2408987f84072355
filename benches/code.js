// How long writing a project's code takes, for a typical board and a very large one.

/** @param {number} queues */
function scenario(queues) {
  const names = Array.from({ length: queues }, (_, index) => `queue-${index}`);
  return {
    warren: 1,
    exchanges: [{ name: "orders", type: "topic" }],
    queues: names.map((name) => ({ name, arguments: { "x-queue-type": "quorum" } })),
    bindings: names.map((name) => ({ source: "orders", destination: name, routing_key: `${name}.#` })),
    publishers: [{ name: "shop", exchange: "orders", confirms: "async", mandatory: true, retry: true, outbox: true }],
    consumers: names.map((name) => ({ name: `worker of ${name}`, queues: [name], idempotent: true })),
  };
}

export default async function (bench) {
  const rows = [];
  for (const queues of [2, 1000]) {
    const board = scenario(queues);
    const ms = await bench.median(9, async () => {
      const began = performance.now();
      await bench.sdk.exportCode(board, "pika");
      return performance.now() - began;
    });
    rows.push({ what: `exportCode: ${queues} queues, each with a consumer`, figure: `${ms.toFixed(1)} ms` });
  }
  return rows;
}
