//! A sandbox whose processes are Rust scripts that speak real AMQP bytes, as the tutorials' programs do.
//!
//! A program's source is words. `worker` takes `auto`, `early`, `forget`, `requeue`, `die`, `dedupe`, `quick` and
//! `prefetch`. `sender` takes `confirm`, `ids`, `outbox` and `endless`, and publishes its arguments. Either takes
//! `quorum`, `noisy` (which prints something different each time) and `deaf` (which sends no heartbeats).

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::future::{Future, poll_fn, ready};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use warren::amqp::{FRAME_MAX, LongBytes, PROTOCOL_HEADER, WireMethod as Wire, write_content};
use warren::broker::{Message, Properties, Table};
use warren::sim::process::{Act, Bytes, ProgramError, Read, Start, Stream, Then, Turn, Wake};
use warren::sim::{Pending, Sandbox};

pub const SLEEP_LINE: u32 = 21;
pub const DONE_LINE: u32 = 22;
pub const ACK_LINE: u32 = 23;
pub const CONSUME_LINE: u32 = 30;
pub const PUBLISH_LINE: u32 = 12;
pub const WORK_MS: u64 = 1000;
const HEARTBEAT_MS: u64 = 30_000;

thread_local!(static NOISE: Cell<u32> = const { Cell::new(0) });

#[derive(Default)]
struct Io {
    now_ms: u64,
    line: u32,
    acts: Vec<Act>,
    wait: Option<Then>,
    input: VecDeque<u8>,
    is_closed: bool,
    beat_ms: u64,
}

struct Client {
    io: Rc<RefCell<Io>>,
    start: Start,
}

/// An error is an exception that nothing catches.
type Outcome<T> = Result<T, &'static str>;

impl Client {
    fn has(&self, word: &str) -> bool {
        self.start.source.split(' ').any(|it| it == word)
    }

    fn at(&self, line: u32) -> &Self {
        self.io.borrow_mut().line = line;
        self
    }

    fn act(&self, act: impl FnOnce(Option<u32>) -> Act) {
        let io = &mut *self.io.borrow_mut();
        io.acts.push(act(Some(io.line)));
    }

    fn print(&self, text: &str) {
        self.act(|line| Act::Print { stream: Stream::Out, text: text.into(), line });
        self.act(|line| Act::Print { stream: Stream::Out, text: "\n".into(), line });
    }

    fn write(&self, bytes: &[u8]) {
        self.act(|line| Act::Write { socket: 0, bytes: Bytes(bytes.into()), line });
    }

    fn send(&self, ch: u16, method: Wire) {
        let mut bytes = Vec::new();
        method.write(ch, &mut bytes);
        self.write(&bytes);
    }

    fn saved(&self, path: &str) -> bool {
        self.start.files.iter().any(|file| *file.path == *path)
    }

    fn save(&self, path: &str) {
        self.act(|line| Act::Save { path: path.into(), bytes: Some(Bytes::default()), line });
    }

    async fn wait(&self, until_ms: Option<u64>) {
        let line = Some(self.io.borrow().line);
        self.io.borrow_mut().wait = Some(Then::Wait { until_ms, line });
        poll_fn(|_| if self.io.borrow().wait.is_some() { Poll::Pending } else { Poll::Ready(()) }).await
    }

    async fn sleep(&self, ms: u64) {
        let until_ms = self.io.borrow().now_ms + ms;
        while self.io.borrow().now_ms < until_ms {
            self.wait(Some(until_ms)).await;
        }
    }

    /// The payload of the next frame that is no heartbeat.
    async fn frame(&self) -> Outcome<Vec<u8>> {
        loop {
            let (is_beat_due, beat_ms) = {
                let io = &mut *self.io.borrow_mut();
                let size =
                    io.input.make_contiguous().get(3..7).map(|it| u32::from_be_bytes(it.try_into().unwrap()));
                if let Some(size) = size.map(|size| size as usize) {
                    let frame: Vec<_> = io.input.drain(..size + 8).collect();
                    match frame[0] {
                        8 => continue,
                        _ => return Ok(frame[7..7 + size].to_vec()),
                    }
                }
                if io.is_closed {
                    return Err("connection lost");
                }
                let is_beat_due = io.now_ms >= io.beat_ms;
                io.beat_ms = if is_beat_due { io.now_ms + HEARTBEAT_MS } else { io.beat_ms };
                (is_beat_due, io.beat_ms)
            };
            if is_beat_due && !self.has("deaf") {
                self.write(&[8, 0, 0, 0, 0, 0, 0, 0xCE]);
            }
            self.wait(Some(beat_ms)).await;
        }
    }

    /// The fields of the next method, which must be this one.
    async fn expect(&self, class: u8, method: u8) -> Outcome<Vec<u8>> {
        let payload = self.frame().await?;
        ((payload[1], payload[3]) == (class, method))
            .then(|| payload[4..].to_vec())
            .ok_or("closed by the broker")
    }

    async fn open(&self) -> Outcome<()> {
        self.io.borrow_mut().beat_ms = self.start.now_ms + HEARTBEAT_MS;
        self.at(4).act(|line| Act::Connect { socket: 0, host: "localhost".into(), port: 5672, line });
        self.write(PROTOCOL_HEADER);
        self.expect(10, 10).await?;
        let (mechanism, response) = ("PLAIN".into(), LongBytes(b"\0ann\0secret".into()));
        self.send(
            0,
            Wire::ConnectionStartOk { properties: Table::new(), mechanism, response, locale: "".into() },
        );
        self.expect(10, 30).await?;
        self.send(0, Wire::ConnectionTuneOk { channel_max: 10, frame_max: FRAME_MAX, heartbeat: 60 });
        self.send(
            0,
            Wire::ConnectionOpen { virtual_host: "/".into(), capabilities: "".into(), insist: false },
        );
        self.expect(10, 41).await?;
        self.send(1, Wire::ChannelOpen { out_of_band: "".into() });
        self.expect(20, 11).await?;
        let arguments =
            self.has("quorum").then(|| ("x-queue-type".into(), "quorum".into())).into_iter().collect();
        let [passive, exclusive, auto_delete, nowait] = [false; 4];
        let (ticket, queue, durable) = (0, "tasks".into(), true);
        self.at(7).send(
            1,
            Wire::QueueDeclare { ticket, queue, passive, durable, exclusive, auto_delete, nowait, arguments },
        );
        self.expect(50, 11).await.map(drop)
    }

    async fn publish(&self, body: &str) -> Outcome<()> {
        let (exchange, routing_key, mut bytes) = ("".into(), "tasks".into(), Vec::new());
        Wire::BasicPublish { ticket: 0, exchange, routing_key, mandatory: false, immediate: false }
            .write(1, &mut bytes);
        let message_id = self.has("ids").then(|| body.into());
        let properties = Properties { message_id, delivery_mode: Some(2), ..Properties::default() };
        write_content(
            &Message { properties, body: body.into(), ..Message::default() },
            1,
            FRAME_MAX,
            &mut bytes,
        );
        self.at(PUBLISH_LINE).write(&bytes);
        if self.has("confirm") { self.expect(60, 80).await.map(drop) } else { Ok(()) }
    }

    async fn sender(&self) -> Outcome<()> {
        if self.has("confirm") {
            self.send(1, Wire::ConfirmSelect { nowait: true });
        }
        for body in self.start.args.iter().filter(|body| !self.saved(body)) {
            self.publish(body).await?;
            self.has("outbox").then(|| self.save(body));
        }
        while self.has("endless") {
            self.publish("again").await?;
            self.sleep(2 * WORK_MS).await;
        }
        self.at(14).send(
            0,
            Wire::ConnectionClose { reply_code: 200, reply_text: "".into(), class_id: 0, method_id: 0 },
        );
        self.expect(10, 51).await.map(drop)
    }

    async fn worker(&self) -> Outcome<()> {
        self.send(
            1,
            Wire::BasicQos {
                prefetch_size: 0,
                prefetch_count: self.has("prefetch").into(),
                global_qos: false,
            },
        );
        self.expect(60, 11).await?;
        let (queue, consumer_tag, no_ack, arguments) =
            ("tasks".into(), "c".into(), self.has("auto"), Table::new());
        let (ticket, no_local, exclusive, nowait) = (0, false, false, true);
        self.send(
            1,
            Wire::BasicConsume {
                ticket,
                queue,
                consumer_tag,
                no_local,
                no_ack,
                exclusive,
                nowait,
                arguments,
            },
        );
        let mut seen = Vec::new();
        loop {
            let fields = self.at(CONSUME_LINE).expect(60, 60).await?;
            let delivery_tag = u64::from_be_bytes(fields[2..10].try_into().unwrap());
            self.frame().await?;
            let body = String::from_utf8(self.frame().await?).unwrap();
            let ack = |line| self.at(line).send(1, Wire::BasicAck { delivery_tag, multiple: false });
            if self.has("die") {
                return Err("poison");
            } else if self.has("requeue") {
                self.send(1, Wire::BasicNack { delivery_tag, multiple: false, requeue: true });
                continue;
            } else if self.has("dedupe") && seen.contains(&body) {
                ack(19);
                continue;
            }
            self.has("early").then(|| ack(20));
            self.at(SLEEP_LINE).sleep(if self.has("quick") { 0 } else { WORK_MS }).await;
            self.at(DONE_LINE).print(" [x] Done");
            seen.push(body);
            if !["auto", "early", "forget"].iter().any(|word| self.has(word)) {
                ack(ACK_LINE);
            }
        }
    }

    async fn main(self) -> Outcome<()> {
        self.has("noisy").then(|| self.print(&NOISE.replace(NOISE.get() + 1).to_string()));
        self.open().await?;
        if self.has("worker") { self.worker().await } else { self.sender().await }
    }
}

type Process = (Rc<RefCell<Io>>, Pin<Box<dyn Future<Output = Outcome<()>>>>);

#[derive(Default)]
pub struct Scripted {
    processes: BTreeMap<u32, Process>,
    started: u32,
}

impl Scripted {
    fn turn(&mut self, id: u32, wake: &Wake) -> Turn {
        let (io, main) = self.processes.get_mut(&id).expect("only a process that waits is woken");
        {
            let io = &mut *io.borrow_mut();
            assert!(wake.now_ms >= io.now_ms, "its clock goes back");
            (io.now_ms, io.wait) = (wake.now_ms, None);
            for read in &wake.reads {
                match read {
                    Read::Bytes { bytes, .. } => io.input.extend(&*bytes.0),
                    Read::Closed { .. } | Read::Refused { .. } => io.is_closed = true,
                }
            }
        }
        let outcome = main.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        let io = io.clone();
        let io = &mut *io.borrow_mut();
        let Poll::Ready(outcome) = outcome else {
            return Turn { acts: std::mem::take(&mut io.acts), then: io.wait.clone().unwrap() };
        };
        self.processes.remove(&id);
        let error =
            outcome.err().map(|message| ProgramError { message: message.into(), line: Some(io.line) });
        Turn { acts: std::mem::take(&mut io.acts), then: Then::Exit { code: error.is_some().into(), error } }
    }
}

impl Sandbox for Scripted {
    fn replay(&mut self, start: &Start, wakes: &[Rc<Wake>]) -> Pending<(u32, Vec<Turn>)> {
        self.started += 1;
        let (id, io) = (self.started, Rc::<RefCell<Io>>::default());
        self.processes.insert(id, (io.clone(), Box::pin(Client { io, start: start.clone() }.main())));
        let mut turns = vec![self.turn(id, &Wake { now_ms: start.now_ms, reads: Vec::new() })];
        for wake in wakes {
            if self.processes.contains_key(&id) {
                turns.push(self.turn(id, wake));
            }
        }
        Box::pin(ready((id, turns)))
    }

    fn wake(&mut self, id: u32, wake: &Wake) -> Pending<Turn> {
        Box::pin(ready(self.turn(id, wake)))
    }

    fn kill(&mut self, id: u32) {
        self.processes.remove(&id);
    }
}
