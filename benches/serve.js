// `warren serve` beside a real RabbitMQ, both driven by amqplib. It reads /proc, so it needs Linux.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

import amqp from "amqplib";

const [WARREN_PORT, RABBITMQ_PORT] = [5871, 5872];
const SECONDS = 3;
const TICKS_PER_SECOND = 100;
/** Each publisher keeps this many bytes, and at most this many messages, on their way. */
const [BYTES_IN_FLIGHT, MOST_IN_FLIGHT] = [8 * 2 ** 20, 2000];

const LOADS = [100, 65_536].flatMap((bytes) => [1, 100].map((connections) => ({ bytes, connections })));

/** Starts a server, and waits until a client can connect. `pattern` finds what is wanted in what it prints. */
async function start(port, pattern, program, ...args) {
  const [began, url] = [performance.now(), `amqp://127.0.0.1:${port}`];
  const child = spawn(program, args, { env: { ...process.env, WARREN_AMQP_PORT: port }, stdio: ["pipe", "pipe", "inherit"] });
  let printed = "";
  child.stdout.on("data", (text) => (printed += text));
  let connection;
  while (!(connection = await amqp.connect(url).catch(() => {}))) {
    if (child.exitCode !== null) throw new Error(`${args.join(" ")} has stopped`);
    await setTimeout(5);
  }
  const readyMs = performance.now() - began;
  await connection.close();
  while (!pattern.test(printed)) await setTimeout(20);
  return { child, url, readyMs, found: printed.match(pattern)[0] };
}

const cpuSeconds = (pid) => {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
};
const memoryMb = (pid, field) => Math.round(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)[1] / 1024);

/** Each connection publishes with confirms to a classic queue of its own, and consumes and acks from it. */
async function load({ url, pid }, { bytes, connections }, seconds = SECONDS) {
  const body = Buffer.alloc(bytes, "x");
  const inFlight = Math.ceil(Math.min(MOST_IN_FLIGHT, BYTES_IN_FLIGHT / bytes) / connections);
  let [confirmed, acked, isOver] = [0, 0, false];
  const open = async () => {
    const connection = await amqp.connect(url, { noDelay: true });
    const [publisher, consumer] = [await connection.createConfirmChannel(), await connection.createChannel()];
    const { queue } = await consumer.assertQueue("", { exclusive: true });
    const publish = () => isOver || publisher.sendToQueue(queue, body, {}, (error) => (confirmed += error ? 0 : 1));
    await consumer.prefetch(inFlight);
    await consumer.consume(queue, (message) => isOver || (consumer.ack(message), (acked += 1), publish()));
    return { connection, publish };
  };
  const clients = await Promise.all(Array.from({ length: connections }, open));
  const [began, cpu] = [performance.now(), cpuSeconds(pid)];
  for (const { publish } of clients) for (let count = 0; count < inFlight; count++) publish();
  await setTimeout(seconds * 1000);
  isOver = true;
  const moved = Math.min(confirmed, acked);
  const figures = { rate: (moved * 1000) / (performance.now() - began), cpuUs: ((cpuSeconds(pid) - cpu) * 1e6) / moved };
  await Promise.all(clients.map(({ connection }) => connection.close()));
  return figures;
}

async function measure(server) {
  const idleMb = memoryMb(server.pid, "VmRSS");
  await load(server, LOADS[0], 2);
  const loads = [];
  for (const shape of LOADS) loads.push(await load(server, shape));
  return { readyMs: server.readyMs, idleMb, loads, peakMb: memoryMb(server.pid, "VmHWM") };
}

export default async function serve({ browser: launch }) {
  const tellPid = 'echo "pid $(cat "$RABBITMQ_PID_FILE")."; read -r';
  const rabbit = await start(RABBITMQ_PORT, /(?<=pid )\d+(?=\.)/, "bash", "tools/oracle.sh", "bash", "-c", tellPid);
  const theirs = await measure({ ...rabbit, pid: rabbit.found });
  rabbit.child.stdin.end("\n");
  await once(rabbit.child, "exit");

  const warren = await start(WARREN_PORT, /http:\S+/, process.execPath, "tools/warren.js", "serve", "--rabbitmq", "4.2", "--amqp-port", WARREN_PORT, "--port", "0");
  warren.pid = warren.child.pid;
  const ours = await measure(warren);
  const page = await (await launch()).newPage({ viewport: { width: 1366, height: 768 } });
  const alone = await load(warren, LOADS[0]);
  await page.goto(warren.found);
  await page.getByRole("group", { name: "ledger" }).waitFor();
  await load(warren, LOADS[0], 1);
  const watched = await load(warren, LOADS[0]);
  await page.close();
  warren.child.kill();

  const shown = (number) => (number < 100 ? number.toFixed(1) : Math.round(number).toLocaleString("en"));
  const against = (ratio, a, b, unit) => `${ratio.toFixed(ratio < 1 ? 2 : 1)}× (${shown(a)} against ${shown(b)}${unit})`;
  const memory = (what, a, b) => ({ what, figure: against(a / b, a, b, " MB"), target: "0.5×", met: a <= b / 2 });
  const sooner = theirs.readyMs / ours.readyMs;
  return [
    { what: "serve: ready sooner than RabbitMQ", figure: against(sooner, ours.readyMs, theirs.readyMs, " ms"), target: "15×", met: sooner >= 15 },
    memory("Memory once ready, to RabbitMQ's", ours.idleMb, theirs.idleMb),
    memory("Most memory under the loads below", ours.peakMb, theirs.peakMb),
    ...LOADS.map(({ bytes, connections }, index) => {
      const [a, b] = [ours.loads[index], theirs.loads[index]];
      const rate = against(a.rate / b.rate, a.rate, b.rate, " a second");
      const cpu = against(b.cpuUs / a.cpuUs, a.cpuUs, b.cpuUs, " µs");
      const met = a.rate >= 2 * b.rate || b.cpuUs >= 2 * a.cpuUs;
      return { what: `${shown(bytes).replace(".0", "")} bytes, ${connections} connected`, figure: `rate ${rate}; less server CPU ${cpu}`, target: "either 2×", met };
    }),
    { what: "Rate with the board open, to without", figure: against(watched.rate / alone.rate, watched.rate, alone.rate, " a second"), target: "0.8×", met: watched.rate >= 0.8 * alone.rate },
  ];
}
