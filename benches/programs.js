// Programs in the page: how soon a second Run prints, and how many messages one handles at Max.
import { line } from "../tests/browser/board.js";

const MESSAGES = 10_000;
const PATIENCE_MS = 120_000;

/** Each prints its argument, which tells one Run from the last, and then prints and acks each message. */
const WORKERS = {
  python: `import pika, sys
def work(channel, method, properties, body):
    print("Done", body.decode())
    channel.basic_ack(method.delivery_tag)
print(sys.argv[1])
channel = pika.BlockingConnection().channel()
channel.basic_qos(prefetch_count=100)
channel.basic_consume("jobs", work)
channel.start_consuming()`,
  php: `<?php
require_once __DIR__ . '/vendor/autoload.php';
echo $argv[1], "\\n";
$connection = new PhpAmqpLib\\Connection\\AMQPStreamConnection('localhost', 5672, 'guest', 'guest');
$channel = $connection->channel();
$channel->basic_qos(0, 100, false);
$channel->basic_consume('jobs', '', false, false, false, false, function ($message) {
    echo 'Done ', $message->getBody(), "\\n";
    $message->ack();
});
$channel->consume();`,
  javascript: `import amqp from "amqplib";
console.log(process.argv[2]);
const channel = await (await amqp.connect()).createChannel();
await channel.prefetch(100);
await channel.consume("jobs", (message) => {
  console.log("Done", message.content.toString());
  channel.ack(message);
});`,
};

/** Runs in the page: presses a button, and gives the milliseconds until the frame after `watched` has matched `pattern`. */
function msUntil([button, watched, pattern, patienceMs]) {
  const began = performance.now();
  button.click();
  return new Promise((resolve, reject) => {
    const look = () => {
      if (new RegExp(pattern).test(watched.textContent)) setTimeout(() => resolve(performance.now() - began));
      else if (performance.now() - began > patienceMs) reject(new Error(`never saw ${pattern} in: ${watched.textContent}`));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  });
}

async function open({ browser, site, sdk }, language, publisher) {
  const page = await (await browser()).newPage({ viewport: { width: 1366, height: 768 } });
  const programs = [{ name: "worker", language, source: WORKERS[language], work_marker: "Done" }];
  await page.goto(site.url + (await sdk.encodeLink({ warren: 1, ...line({ publisher, consumer: null, latency_ms: 1, programs }) })));
  const card = page.getByRole("group", { name: "program worker" });
  let runs = 0;
  async function timeRun(watched = card, pattern = `run-${runs + 1}(?!\\d)`) {
    await card.getByLabel("Arguments").fill(`run-${++runs}`);
    await card.getByLabel("Arguments").blur();
    const handles = await Promise.all([card.getByRole("button", { name: "Run", exact: true }), watched].map((it) => it.elementHandle()));
    return page.evaluate(msUntil, [...handles, pattern, PATIENCE_MS]);
  }
  return { page, timeRun };
}

async function runTimes(bench, language) {
  const { page, timeRun } = await open(bench, language);
  const [first, second] = [await timeRun(), await timeRun()];
  const later = await bench.median(9, () => timeRun());
  await page.close();
  return { first, second, later };
}

/** The queue is full and the runtime loaded before the program starts. */
async function messagesPerSecond(bench, language) {
  const { page, timeRun } = await open(bench, language, { count: MESSAGES, burst: 100, every_ms: 1 });
  await page.getByRole("button", { name: /^Speed/ }).click();
  await page.getByRole("menuitemcheckbox", { name: "Max" }).click();
  await page.evaluate((language) => window.warrenLoader.programs.load(language), language);
  const ledger = page.getByRole("group", { name: "ledger" });
  await ledger.getByText(/10,?000/).first().waitFor();
  const ms = await timeRun(ledger, "10,?000\\s*done");
  await page.close();
  return (MESSAGES * 1000) / ms;
}

export default async function programs(bench) {
  const rows = [];
  for (const language of Object.keys(WORKERS)) {
    const { first, second, later } = await runTimes(bench, language);
    const rate = await messagesPerSecond(bench, language);
    const figure = `${Math.round(second)} ms (the first ${Math.round(first)}, later ones ${Math.round(later)})`;
    rows.push(
      { what: `${language}: a second Run prints`, figure, target: "200 ms", met: second <= 200 },
      { what: `${language}: messages a second at Max`, figure: Math.round(rate).toLocaleString("en"), target: "2,000", met: rate >= 2000 },
    );
  }
  return rows;
}
