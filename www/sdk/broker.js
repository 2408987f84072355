// The JavaScript half of `createBroker()`; src/sdk/broker.rs says why it is more than JSON in and out.
import { disposable } from "./instances.js";

/** Routing keys may all differ, so only this many incoming names are remembered. */
const MAX_NAMES = 4096;

/** Builds frames from what the wasm reports. */
class FrameSink {
  /** @type {any[]} */
  frames = [];
  /** @type {string[]} */
  names = [];

  /** @type {(id: number, text: string) => void} */
  name(id, text) {
    this.names[id] = text;
  }

  /**
   * @param {number} conn
   * @param {number} ch
   * @param {number} consumerTag
   * @param {number} deliveryTag
   * @param {boolean} redelivered
   * @param {number} exchange
   * @param {number} routingKey
   * @param {string | undefined} properties
   * @param {string} body
   */
  deliver(conn, ch, consumerTag, deliveryTag, redelivered, exchange, routingKey, properties, body) {
    const { names } = this;
    this.frames.push({
      conn: names[conn],
      ch,
      frame: "basic.deliver",
      consumer_tag: names[consumerTag],
      delivery_tag: deliveryTag,
      redelivered,
      exchange: names[exchange],
      routing_key: names[routingKey],
      properties: properties === undefined ? {} : JSON.parse(properties),
      body,
    });
  }

  /** @type {(conn: number, ch: number, deliveryTag: number, multiple: boolean) => void} */
  confirm(conn, ch, deliveryTag, multiple) {
    this.frames.push({ conn: this.names[conn], ch, frame: "basic.ack", delivery_tag: deliveryTag, multiple });
  }

  /** @param {string} frame */
  json(frame) {
    this.frames.push(JSON.parse(frame));
  }

  /** @param {Uint8Array} body A view of the wasm's memory. */
  bytes(body) {
    this.frames.at(-1).body = body.slice();
  }
}

/** @type {(value: unknown) => boolean} */
const isText = (value) => typeof value === "string";

/** @type {(operation: object) => boolean} */
function hasOnlyPublishFields(operation) {
  for (const key in operation) {
    const common = key === "op" || key === "conn" || key === "ch" || key === "exchange" || key === "routing_key";
    if (!common && key !== "body" && key !== "properties" && key !== "mandatory") return false;
  }
  return true;
}

/** @type {(operation: object) => boolean} */
function hasOnlyAckFields(operation) {
  for (const key in operation) {
    if (key !== "op" && key !== "conn" && key !== "ch" && key !== "delivery_tag" && key !== "multiple") return false;
  }
  return true;
}

/**
 * JSON has no BigInt, and its own error would name no field.
 * @type {(key: string, value: unknown) => unknown}
 */
function refuseBigInt(key, value) {
  if (typeof value === "bigint") throw new Error(`${key}: expected a number, not a BigInt`);
  return value;
}

/**
 * @param {typeof import("#sdk")} wasm
 * @param {string} options As JSON.
 */
export function wrapBroker(wasm, options) {
  const sink = new FrameSink();
  const broker = new wasm.Broker(sink, options);
  const { get, dispose } = disposable("broker", broker);
  /** @type {Map<string, number>} */
  const ids = new Map();

  /** @param {string} name */
  function idOf(name) {
    let id = ids.get(name);
    if (id === undefined) {
      ids.set(name, (id = ids.size));
      broker.name(id, name);
    }
    return id;
  }

  /**
   * Carries out a well-formed publish or ack. All else, mistakes included, is left to the JSON reader.
   * @param {any} operation
   */
  function applyQuickly(operation) {
    const { op, conn, ch } = operation;
    if (!isText(conn) || typeof ch !== "number" || (ch & 0xffff) !== ch) return false;
    if (ids.size > MAX_NAMES) ids.clear();
    if (op === "basic.publish") {
      const { exchange = "", routing_key: key = "", mandatory = false, properties, body = "" } = operation;
      const plain = isText(exchange) && isText(key) && isText(body) && typeof mandatory === "boolean";
      if (!plain || !hasOnlyPublishFields(operation)) return false;
      const json = properties === undefined ? undefined : JSON.stringify(properties);
      return broker.publish(idOf(conn), ch, idOf(exchange), idOf(key), mandatory, json, body);
    }
    if (op !== "basic.ack") return false;
    const { delivery_tag: tag = 0, multiple = false } = operation;
    const plain = typeof tag === "number" && tag >>> 0 === tag && typeof multiple === "boolean";
    return plain && hasOnlyAckFields(operation) && broker.ack(idOf(conn), ch, tag, multiple);
  }

  /** @param {any} operation */
  function applyAsJson(operation) {
    const bytes = operation?.body instanceof Uint8Array ? operation.body : undefined;
    broker.apply(JSON.stringify(bytes ? { ...operation, body: "" } : operation, refuseBigInt) ?? "null", bytes);
  }

  return {
    /** @param {object} operation */
    apply(operation) {
      get();
      sink.frames = [];
      if (!operation || !applyQuickly(operation)) applyAsJson(operation);
      return sink.frames;
    },
    dispose,
  };
}
