// The JavaScript half of `createBroker()`.

/** @param {typeof import("#sdk")} wasm */
export function wrapBroker(wasm) {
  const broker = new wasm.Broker();
  return {
    /** @param {object} operation */
    apply: (operation) => JSON.parse(broker.apply(JSON.stringify(operation) ?? "null")),
  };
}
