//! Replays the bytes that `record.py` sent to RabbitMQ, and compares every byte of the answers.

use rand_core::RngCore;
use rand_pcg::Pcg32;
use serde::Deserialize;
use serde_json::json;

use crate::lab::{Lab, split_frames};

#[derive(Deserialize)]
struct Case {
    case: String,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    send: String,
    expect: Vec<String>,
    hangs_up: bool,
}

impl Step {
    fn bytes(&self) -> Vec<u8> {
        let byte = |at| u8::from_str_radix(&self.send[at..at + 2], 16).unwrap();
        (0..self.send.len()).step_by(2).map(byte).collect()
    }
}

fn cases() -> impl Iterator<Item = Case> {
    include_str!("cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

/// As `record.py` writes a frame.
fn describe(frame: &[u8]) -> String {
    let is_start = frame[0] == 1 && frame[7..11] == [0, 10, 0, 10];
    (if is_start { &frame[7..13] } else { frame }).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn differences(piece_size: usize) -> Vec<String> {
    let mut differences = Vec::new();
    for Case { case, steps } in cases() {
        let mut lab = Lab::new(json!({"rabbitmq": "4.2"}));
        let id = lab.server.accept(lab.now).unwrap();
        for (number, step) in (1..).zip(&steps) {
            step.bytes().chunks(piece_size).for_each(|piece| lab.send_bytes(id, piece));
            lab.wait(if number == steps.len() { 4500 } else { 700 });
            let received = std::mem::take(&mut lab.peer(id).received);
            let frames: Vec<_> = split_frames(&received).into_iter().map(describe).collect();
            if (&frames, lab.peer(id).is_closed) != (&step.expect, step.hangs_up) {
                let (shown, is_closed) = (received.escape_ascii(), lab.peer(id).is_closed);
                differences.push(format!("{case}, step {number}: {shown}, closed: {is_closed}"));
                break;
            }
        }
    }
    differences
}

#[test]
fn every_case_gives_the_recorded_bytes() {
    assert_eq!(differences(usize::MAX), [""; 0]);
}

#[test]
fn it_does_not_matter_where_the_network_cuts_the_bytes() {
    assert_eq!(differences(3), [""; 0]);
}

#[test]
fn damaged_bytes_never_disturb_another_connection_or_the_ledger() {
    let mut random = Pcg32::new(1, 1);
    let mut lab = Lab::new(json!({"scenario": {"warren": 1, "queues": [{"name": "own"}]}}));
    let bystander = lab.connect("bystander", 0);
    for case in cases().filter(|case| case.steps.len() > 3) {
        for _ in 0..150 {
            let id = lab.server.accept(lab.now).unwrap();
            let damaged = 3 + random.next_u32() as usize % (case.steps.len() - 3);
            for (number, step) in case.steps.iter().enumerate() {
                let mut bytes = step.bytes();
                let at = random.next_u32() as usize % bytes.len().min(250);
                if number == damaged {
                    bytes[at] ^= 1 << (random.next_u32() % 8);
                }
                lab.send_bytes(id, &bytes);
            }
            lab.server.closed(id);
            lab.wait(1);
        }
    }
    lab.consume(bystander, "own", true);
    lab.publish(bystander, "own", None, 1);
    assert_eq!(lab.heard(bystander), [(60, 60)]);
    let ledger = lab.ledger();
    assert!(ledger.published > 100);
    assert_eq!(ledger.done + ledger.waiting + ledger.refused + ledger.discarded + ledger.lost, ledger.total);
}
