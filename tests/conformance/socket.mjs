// A `createBroker` whose operations go to `serve()` over real sockets, for replay.mjs.
// amqplib's codec writes and reads the bytes, so that Warren's is checked against another.
import { once } from "node:events";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);
const defs = require(join(dirname(require.resolve("amqplib")), "lib/defs.js"));
const { serve } = await import(pathToFileURL(resolve(process.env.WARREN_DIST ?? "dist", "sdk/node.js")));

const ROOM = 131072 - 8;
const RESERVED = ["ticket", "nowait", "channelId", "clusterId", "knownHosts"];
const EMPTY = { bit: false, shortstr: "", longstr: Buffer.alloc(0), table: {} };

const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replace(/^global$/, "global_qos");
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** amqplib would send a small integer as a byte, and the recordings sent a `signedint`. */
function typed(value) {
  if (Number.isInteger(value)) return { "!": (value | 0) === value ? "int32" : "int64", value };
  if (Array.isArray(value)) return value.map(typed);
  return value && typeof value === "object" ? mapValues(value, typed) : value;
}

function wireFields(id, given, { fillsIn }) {
  const field = ({ name, type }) => {
    const value = given[snake(name)] ?? (fillsIn ? (EMPTY[type] ?? 0) : undefined);
    return [name, type === "table" && value ? typed(value) : value];
  };
  return Object.fromEntries(defs.info(id).args.map(field));
}

function namedFields(fields, omitted) {
  const kept = Object.entries(fields).filter(([name, value]) => value !== undefined && !omitted.includes(name));
  return Object.fromEntries(kept.map(([name, value]) => [snake(name), value]));
}

class Connection {
  frames = [];
  isOpen = true;
  #buffer = Buffer.alloc(0);
  #bodies = new Map();
  #wake = () => {};
  #roundTrips = 0;

  constructor(conn, port) {
    this.conn = conn;
    this.socket = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
    this.socket.on("data", (bytes) => (this.#read(bytes), this.#wake()));
    this.socket.on("close", () => ((this.isOpen = false), this.#wake()));
    this.socket.write("AMQP\0\0\x09\x01");
    const capabilities = { consumer_cancel_notify: true };
    this.send(0, "connection.start-ok", { client_properties: { capabilities }, mechanism: "PLAIN", response: Buffer.from("\0guest\0guest") });
    this.send(0, "connection.tune-ok", { channel_max: 2047, frame_max: ROOM + 8 });
    this.send(0, "connection.open", { virtual_host: "/" });
  }

  send(ch, op, { properties = {}, body = "", ...fields } = {}) {
    const id = defs[op.replace(/(?:^|[.-])(\w)/g, (_, letter) => letter.toUpperCase())];
    const given = op === "exchange.declare" ? { type: "direct", ...fields } : fields;
    this.socket.write(defs.encodeMethod(id, ch, wireFields(id, given, { fillsIn: true })));
    if (op !== "basic.publish") return;
    const bytes = Buffer.from(body);
    this.socket.write(defs.encodeProperties(defs.BasicProperties, ch, bytes.length, wireFields(defs.BasicProperties, properties, {})));
    for (let at = 0; at < bytes.length; at += ROOM) {
      const [head, part] = [Buffer.from([3, ch >> 8, ch & 255, 0, 0, 0, 0]), bytes.subarray(at, at + ROOM)];
      head.writeUInt32BE(part.length, 3);
      this.socket.write(Buffer.concat([head, part, Buffer.from([0xce])]));
    }
  }

  /** Resolves once the server has answered all that was sent, by a method that changes nothing. */
  async roundTrip() {
    const wanted = this.#roundTrips + 1;
    if (this.isOpen) this.send(0, "connection.update-secret");
    while (this.isOpen && this.#roundTrips < wanted) await new Promise((wake) => (this.#wake = wake));
  }

  #read(bytes) {
    this.#buffer = Buffer.concat([this.#buffer, bytes]);
    while (this.#buffer.length >= 8 && this.#buffer.length >= this.#buffer.readUInt32BE(3) + 8) {
      const end = this.#buffer.readUInt32BE(3) + 7;
      const [kind, ch, payload] = [this.#buffer[0], this.#buffer.readUInt16BE(1), this.#buffer.subarray(7, end)];
      this.#buffer = this.#buffer.subarray(end + 1);
      const latest = this.frames.at(-1);
      if (kind === 1) this.#onMethod(ch, payload.readUInt32BE(0), payload.subarray(4));
      if (kind === 2) latest.properties = namedFields(defs.decode(defs.BasicProperties, payload.subarray(12)), []);
      if (kind >= 2) this.#bodies.set(ch, kind === 2 ? Buffer.alloc(0) : Buffer.concat([this.#bodies.get(ch), payload]));
      if (kind >= 2) latest.body = this.#bodies.get(ch).toString();
    }
  }

  #onMethod(ch, id, fields) {
    const frame = defs.info(id).name.replace(/(?<=[a-z])(?=[A-Z])/, ".").replace(/(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase();
    if (frame === "connection.update-secret-ok") this.#roundTrips += 1;
    if (/^connection\.(start|tune|update)/.test(frame)) return;
    this.frames.push({ frame, conn: this.conn, ch, ...namedFields(defs.decode(id, fields), RESERVED) });
    if (frame === "channel.close") this.send(ch, "channel.close-ok");
    if (frame.startsWith("connection.close")) this.socket.end();
  }
}

export const alwaysHasPlugins = true;

export async function createBroker({ rabbitmq }) {
  const server = await serve({ clock: "manual", rabbitmq });
  const connections = new Map();

  async function play({ op, conn, ch = 0, ...fields }) {
    const connection = connections.get(conn);
    if (op === "clock.advance") return server.advance(fields.ms);
    if (op === "broker.restart") return server.act({ action: "broker-restart", recover_after_ms: 0 });
    if (op === "policy.set") return server.setPolicy(fields);
    if (op === "policy.clear") return server.clearPolicy(fields.name);
    if (op === "connection.open") return connections.set(conn, new Connection(conn, server.port)).get(conn).roundTrip();
    if (op === "connection.drop") {
      const open = server.connections().length;
      await once(connection.socket.resetAndDestroy(), "close");
      while (server.connections().length === open) await new Promise(setImmediate);
      return;
    }
    connection.send(ch, op, fields);
    await connection.roundTrip();
  }

  return {
    async apply(operation) {
      await play(operation);
      await Promise.all([...connections.values()].map((connection) => connection.roundTrip()));
      return [...connections.values()].flatMap((connection) => connection.frames.splice(0));
    },
    dispose: server.close,
  };
}
