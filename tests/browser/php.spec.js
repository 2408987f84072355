// PHP programs in the sandbox, with the real php-amqplib.
import { expect, openScenario } from "./harness/index.js";
import { actsOf, callPrograms, test } from "./harness/processes.js";
import { output, run } from "./programs.js";

/** It takes three lines, so a program's own start at line 4. */
const OPENING = `<?php require __DIR__ . '/vendor/autoload.php';
use PhpAmqpLib\\Connection as C; use PhpAmqpLib\\Exception as E; use PhpAmqpLib\\Message\\AMQPMessage; use PhpAmqpLib\\Wire\\AMQPTable;
function open(...$more) { $channel = (new C\\AMQPStreamConnection('localhost', 5672, 'guest', 'guest', ...$more))->channel(); $channel->queue_declare('jobs', durable: true, auto_delete: false); return $channel; }
`;

const sender = `${OPENING}$channel = open();
foreach (array_slice($argv, 1) as $body) $channel->basic_publish(new AMQPMessage($body, ['message_id' => uniqid()]), '', 'jobs');
$channel->getConnection()->close();`;

const worker = `${OPENING}$channel = open();
$channel->basic_qos(0, 1, false);
$channel->basic_consume('jobs', callback: function ($message) {
    echo $message->isRedelivered() ? 'again ' : 'got ', $message->getBody(), "\\n";
    sleep(2);
    $message->ack();
    echo 'done ', random_int(1, 1e9), "\\n";
});
$channel->consume();`;

test("a worker that crashes mid-work is sent its job again, and each act has the program's line", async ({ machine }) => {
  const first = await machine.start("php", worker);
  expect(first.end.wait.line).toBe(12);
  expect((await machine.start("php", sender, { args: ["it's \\ é"] })).end).toEqual({ exit: { code: 0 } });
  expect([first.out, first.end.wait]).toEqual(["got it's \\ é\n", { until_ms: 2000, line: 8 }]);
  await machine.crash(first);

  const second = await machine.run("php", worker);
  expect(second.out).toMatch(/^again it's \\ é\ndone \d+\n$/);
  expect([actsOf(second.turns, "print").map(({ line }) => line), actsOf(second.turns, "write").at(-1).line]).toEqual([[7, 10], 9]);
  expect([second.err, machine.server.ledger().done]).toEqual(["", 1]);
  expect((await callPrograms(machine.page, "replay", second.start, second.wakes)).turns).toEqual(second.turns);
});

test("a worker that is sent several messages at once works on them all", async ({ machine }) => {
  await machine.start("php", sender, { args: ["a", "b", "c"] });
  const { out } = await machine.run("php", worker.replace("basic_qos(0, 1,", "basic_qos(0, 0,"));
  expect(out.match(/got \w/g)).toEqual(["got a", "got b", "got c"]);
});

test("the factory, the socket connection and a lazy one connect, and tables and confirms work", async ({ machine }) => {
  const { out, err, end } = await machine.run("php", `${OPENING}open();
$config = new C\\AMQPConnectionConfig();
$config->setKeepalive(true);
$login = ['localhost', 5672, 'guest', 'guest'];
foreach ([C\\AMQPConnectionFactory::create($config), new C\\AMQPSocketConnection(...$login), new C\\AMQPLazyConnection(...$login)] as $connection) {
    $channel = $connection->channel();
    $channel->confirm_select();
    $channel->set_return_listener(fn ($code) => print "$code ");
    $message = new AMQPMessage(str_repeat("\\0\\xff", 200000), ['application_headers' => new AMQPTable(['ms' => (int) (microtime(true) * 1000)])]);
    foreach (['nowhere', 'jobs'] as $key) $channel->basic_publish($message, '', $key, true);
    $channel->wait_for_pending_acks_returns();
    $got = $channel->basic_get('jobs');
    $channel->basic_ack((string) $got->getDeliveryTag());
    echo $got->getBody() === $message->getBody() ? $got->get('application_headers')['ms'] : 'changed', "\\n";
}`);
  expect([out, err, end]).toEqual(["312 1767258000000\n".repeat(3), "", { exit: { code: 0 } }]);
});

test("waits time out on the simulated clock, and polling lets time pass", async ({ machine }) => {
  const { out, end } = await machine.run("php", `${OPENING}$channel = open();
$start = hrtime(true);
$channel->basic_consume('jobs', callback: fn () => print 'got');
try { $channel->wait(timeout: 1.5); } catch (E\\AMQPTimeoutException) { echo hrtime(true) - $start, ' '; }
usleep(250_000);
echo (new DateTime())->format('H:i:s.v'), ' ';
for ($until = time() + 1; time() < $until;) $channel->wait(null, true);
$channel->consume();`);
  expect([out, end]).toMatchObject(["1500000000 09:00:01.750 ", { wait: { line: 11 } }]);
});

test("on the board, heartbeats keep an idle consumer connected, and one that sleeps through them is dropped", async ({ page }) => {
  const source = `${OPENING}$channel = open(heartbeat: 1);
$channel->basic_consume('jobs');
for ($until = time() + 6; time() < $until;) try { $channel->wait(timeout: 0.25); } catch (E\\AMQPTimeoutException) {}
$channel->queue_purge('jobs');
echo "alive\\n";
sleep(5);
try { $channel->queue_purge('jobs'); } catch (E\\AMQPConnectionClosedException) { echo 'dropped'; }`;
  await openScenario(page, { programs: [{ name: "worker", language: "php", source }] });
  await run(page, "worker");
  await expect(output(page, "worker")).toHaveText("alive\ndropped", { timeout: 90_000 });
});

test("a busy loop, endless output or runaway memory stops the program, and its neighbour goes on", async ({ machine }) => {
  const neighbour = await machine.start("php", "<?php while (true) { sleep(1); echo 'tick '; }");
  const reasons = {
    "while (true);": "busy",
    "while (true) try { echo str_repeat('x', 100); } catch (Throwable) {}": "output",
    "$kept = []; while (true) $kept[] = str_repeat('x', 1_000_000);": "memory",
    "ini_set('memory_limit', '-1'); str_repeat('x', 1_000_000_000);": "memory",
    "function deeper() { array_map('deeper', [1]); } deeper();": "memory",
    "ftruncate(fopen('big', 'w'), 1_000_000_000);": "memory",
  };
  for (const [source, why] of Object.entries(reasons)) {
    expect((await machine.start("php", `<?php ${source}`)).end, source).toMatchObject({ stopped: { why } });
  }
  await machine.advance(2000);
  expect(neighbour.out).toBe("tick tick ");
});

test("a program leaves nothing to the next", async ({ machine }) => {
  const look = "<?php echo json_encode([isset($mark), function_exists('mark'), getenv('MARK'), getcwd(), scandir('.'), scandir('/tmp'), scandir('/vendor')]);";
  const leave = "<?php $mark = 1; function mark() {} putenv('MARK=1'); touch('mark'); touch('/tmp/mark'); touch('vendor/mark'); chdir('/tmp'); sleep(9);";
  const before = await machine.start("php", look);
  expect(before.end).toEqual({ exit: { code: 0 } });
  for (let round = 0; round < 3; round++) {
    await machine.crash(await machine.start("php", leave));
    expect((await machine.start("php", look)).turns).toEqual(before.turns);
  }
});

test("a refused or lost connection throws what it would on a real machine", async ({ machine }) => {
  const process = await machine.start("php", `${OPENING}
try { new C\\AMQPStreamConnection('localhost', 5673, 'guest', 'guest'); } catch (E\\AMQPIOException $error) { echo $error->getMessage(); }
$channel = open();
$channel->basic_consume('jobs');
$channel->consume();`);
  expect(process.out).toContain("Unable to connect to tcp://localhost:5673 (Connection refused)");
  machine.server.act({ action: "broker-crash" });
  await machine.advance(1000);
  expect(process.end.exit).toMatchObject({ code: 255, error: { message: expect.stringContaining("AMQPConnectionClosedException"), line: 8 } });
});

test("the command line's ways work: arguments, options, streams, exit codes and any usual autoloader", async ({ machine }) => {
  const source = `\uFEFF#!/usr/bin/env php\r\n<?php declare(strict_types=1);
require 'vendor/autoload.php'; require dirname(__DIR__) . '/../vendor/autoload.php'; require '/var/www/vendor/autoload.php'; require 'PhpAmqpLib/autoload.php';
register_shutdown_function(fn () => fwrite(STDERR, 'bye'));
echo PHP_SAPI, __LINE__, json_encode([$argv, $argc, $_SERVER['argc'], getopt('n:')]);
exit(3);`;
  const { out, err, end } = await machine.run("php", source, { args: ["-n", "2"] });
  expect([out, err, end]).toEqual(['cli5[["main.php","-n","2"],3,3,{"n":"2"}]', "bye", { exit: { code: 3 } }]);
});

test("everything random follows the seed", async ({ machine }) => {
  const source = `<?php echo implode(' ', [mt_rand(), rand(), uniqid(), uniqid('', true), getmypid(), bin2hex(random_bytes(9)), bin2hex(openssl_random_pseudo_bytes(9))]);`;
  const draws = async (seed) => (await machine.start("php", source, { seed })).out.split(" ");
  const [first, other] = [await draws(1), await draws(2)];
  expect([first.length, await draws(1), other.filter((draw) => first.includes(draw))]).toEqual([7, first, []]);
});

test("a committed SQLite row outlives a crash, and an open transaction does not", async ({ machine }) => {
  const source = `<?php $db = new PDO('sqlite:outbox.db');
$db->exec('CREATE TABLE IF NOT EXISTS outbox (body TEXT)');
echo $db->query('SELECT group_concat(body) FROM outbox')->fetchColumn();
$db->exec("INSERT INTO outbox VALUES ('kept')");
$db->beginTransaction();
$db->exec("INSERT INTO outbox VALUES ('dropped')");
sleep(1);`;
  const crashed = await machine.start("php", source);
  await machine.crash(crashed);
  const files = [...new Map(actsOf(crashed.turns, "save").map((file) => [file.path, file])).values()].filter(({ bytes }) => bytes);
  expect((await machine.start("php", source, { files })).out).toBe("kept");
});

test("an error has the program's line, even from deep in the library", async ({ machine }) => {
  const errors = [
    ["\necho (;", 'syntax error, unexpected token ";"'],
    ["\nnew AMQPMesage();", 'Uncaught Error: Class "AMQPMesage" not found'],
    ["\nnew C\\Misspelt();", 'Uncaught Error: Class "PhpAmqpLib\\Connection\\Misspelt" not found'],
    ["\nthrow new Exception('not in /tmp', 0, new Error('cause'));", "Uncaught Exception: not in /tmp"],
    ["\nopen()->basic_get('absent');", "Uncaught PhpAmqpLib\\Exception\\AMQPProtocolChannelException: NOT_FOUND - no queue 'absent' in vhost '/'"],
  ];
  for (const [source, message] of errors) {
    expect((await machine.run("php", OPENING + source)).end).toEqual({ exit: { code: 255, error: { message, line: 5 } } });
  }
});

test("what cannot work is named", async ({ machine }) => {
  const details = {
    "Ramsey\\Uuid\\Uuid::uuid4();": "package Ramsey\\Uuid",
    "pcntl_signal(SIGTERM, 'exit');": "package pcntl",
    "new C\\Heartbeat\\PCNTLHeartbeatSender(open()->getConnection());": "package pcntl",
    "new AMQPConnection();": "package ext-amqp",
    "pcntl_fork();": "processes",
    "exec('true');": "processes",
    "fgets(STDIN);": "input",
    "(new Fiber(fn () => 1))->start();": "threads",
    "new C\\AMQPSSLConnection('localhost', 5671, 'guest', 'guest', '/', ['verify_peer' => true]);": "tls",
    "stream_socket_server('tcp://localhost:8000');": "listening",
    "file_get_contents('http://localhost/');": "network",
  };
  for (const [source, detail] of Object.entries(details)) {
    expect((await machine.run("php", OPENING + source)).end, source).toEqual({ stopped: { why: "unsupported", detail, line: 4 } });
  }
});
