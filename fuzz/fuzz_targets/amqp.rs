#![no_main]

use libfuzzer_sys::fuzz_target;
use warren::broker::Millis;
use warren::serve::{Options, Server, Sockets};
use warren::sim::OutsideId;

struct Nowhere;

impl Sockets for Nowhere {
    fn write(&mut self, _: OutsideId, _: &[u8]) -> bool {
        true
    }
    fn set_reading(&mut self, _: OutsideId, _: bool) {}
    fn end(&mut self, _: OutsideId) {}
    fn cut(&mut self, _: OutsideId) {}
    fn report(&mut self, _: &str) {}
}

// All that a client sends, from its first byte. Two clients send it, so that they meet in the same queues.
fuzz_target!(|bytes: &[u8]| {
    let mut server = Server::new(Options::read("{}").unwrap(), || 0).unwrap();
    let clients = [(); 2].map(|()| server.accept(Millis(0)).unwrap());
    for piece in bytes.chunks(97) {
        clients.iter().for_each(|id| _ = server.receive(*id, piece.to_vec(), Millis(0)));
    }
    server.turn(Millis(1), &mut Nowhere);
    server.advance(3_600_000, Millis(1));
    clients.into_iter().for_each(|id| server.closed(id));
    server.turn(Millis(2), &mut Nowhere);
    let ledger = server.host(None, Millis(2)).unwrap().world().ledger();
    assert_eq!(
        ledger.done + ledger.waiting + ledger.refused + ledger.discarded + ledger.lost + ledger.not_simulated,
        ledger.total
    );
});
