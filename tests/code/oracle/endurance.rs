//! Programs under a long backlog, and against a port that does not answer as a broker should.

use std::io::Write;
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use warren::convert::code::Client;
use warren::scenario::NodeKind;

use super::site::{Site, broker_port};
use crate::scenario;

/// Longer than three heartbeats of 4 s, and than the 30 s for which the broker waits on a full socket.
const WATCHED: Duration = Duration::from_secs(40);

/// One site for each language, so that they all wait at once.
fn sites(name: &str, design: &Value) -> [Site; 3] {
    Client::ALL.map(|client| Site::new(name, &scenario(design), client))
}

#[test]
#[ignore = "needs ./dev oracle"]
fn a_slow_consumer_that_sends_no_acks_stays_connected_through_a_backlog() {
    let mut all = Vec::new();
    // The first backlog fits in the socket's buffers, and the second does not.
    for (ack, count, size) in [("auto", "3000", "10"), ("auto", "20000", "1000"), ("never", "3000", "10")] {
        let consumer = json!({"name": "c", "queues": ["q"], "ack": ack, "prefetch": 0, "work_ms": 1000});
        let design = json!({"warren": 1, "queues": [{"name": "q"}], "consumers": [consumer]});
        for site in sites(&format!("backlog-{ack}-{count}"), &design) {
            site.probe("fill", &["q", count, size]);
            all.push(site);
        }
    }
    for site in &mut all {
        site.url_query = "?heartbeat=4";
        site.start(&NodeKind::Consumer.named(&"c".into()), broker_port());
    }
    thread::sleep(WATCHED);
    let is_cut_off = |site: &mut Site| {
        while site.hear(Duration::ZERO).is_some() {}
        let is_working =
            site.transcript.matches("done").count() > 10 && !site.transcript.contains("reconnecting");
        (!is_working || site.probe("consumers", &["q"]) != 1).then(|| site.folder.path.clone())
    };
    let cut_off: Vec<_> = all.iter_mut().filter_map(is_cut_off).collect();
    assert!(cut_off.is_empty(), "{cut_off:?}");
}

/// A port that sends each client these bytes, and then holds the connection open in silence or closes it.
fn false_broker(greeting: &'static [u8], holds: bool) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        let mut held = Vec::new();
        for mut client in listener.incoming().flatten() {
            _ = client.write_all(greeting);
            held.extend(holds.then_some(client));
        }
    });
    port
}

#[test]
#[ignore = "needs ./dev oracle"]
fn every_program_tries_again_whatever_the_port_does() {
    let design = json!({
        "warren": 1,
        "queues": [{"name": "q"}],
        "publishers": [{"name": "each", "routing_key": "q", "confirms": "each"}, {"name": "async", "routing_key": "q", "confirms": "async"}],
        "consumers": [{"name": "c", "queues": ["q"]}],
    });
    let programs = [(NodeKind::Publisher, "each"), (NodeKind::Publisher, "async"), (NodeKind::Consumer, "c")];
    for (greeting, holds) in [(&b""[..], true), (b"", false), (b"HTTP/1.1 400 Bad Request\r\n\r\n", false)] {
        let (port, mut all) = (false_broker(greeting, holds), sites("unanswered", &design));
        for (site, (kind, name)) in (0..all.len()).flat_map(|site| programs.map(|program| (site, program))) {
            all[site].start(&kind.named(&name.into()), port);
        }
        for site in &mut all {
            let has_tried_twice =
                |site: &Site, name| site.transcript.matches(&format!("{name}: reconnecting")).count() > 1;
            while !programs.iter().all(|(_, name)| has_tried_twice(site, name)) {
                assert!(site.next().1.is_some(), "{:?}\n{}", site.folder.client, site.transcript);
            }
        }
    }
}
