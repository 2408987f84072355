//! `serve()`: the server, as `www/node` drives it. Times are milliseconds since it was made.

use wasm_bindgen::prelude::*;

use super::simulation::{milliseconds, read_action};
use super::to_js;
use crate::broker::Millis;
use crate::scenario::{Problem, read_json};
use crate::serve::{self, Options};
use crate::sim::OutsideId;

#[wasm_bindgen]
extern "C" {
    /// `www/node/port.js`
    pub type Sockets;

    #[wasm_bindgen(method)]
    fn write(this: &Sockets, id: u32, bytes: &[u8]) -> bool;
    #[wasm_bindgen(method, js_name = setReading)]
    fn set_reading(this: &Sockets, id: u32, is_reading: bool);
    #[wasm_bindgen(method)]
    fn end(this: &Sockets, id: u32);
    #[wasm_bindgen(method)]
    fn cut(this: &Sockets, id: u32);
    #[wasm_bindgen(method)]
    fn report(this: &Sockets, sentence: &str);
}

impl serve::Sockets for &Sockets {
    fn write(&mut self, id: OutsideId, bytes: &[u8]) -> bool {
        Sockets::write(self, id.0, bytes)
    }

    fn set_reading(&mut self, id: OutsideId, is_reading: bool) {
        Sockets::set_reading(self, id.0, is_reading);
    }

    fn end(&mut self, id: OutsideId) {
        Sockets::end(self, id.0);
    }

    fn cut(&mut self, id: OutsideId) {
        Sockets::cut(self, id.0);
    }

    fn report(&mut self, sentence: &str) {
        Sockets::report(self, sentence);
    }
}

fn at(now: f64) -> Millis {
    Millis(now as u64)
}

#[wasm_bindgen]
pub struct Server(serve::Server);

#[wasm_bindgen]
impl Server {
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str, epoch_ms: f64) -> Result<Self, JsError> {
        let options = Options { epoch_ms: epoch_ms as u64, ..Options::read(options)? };
        Ok(Self(serve::Server::new(options, crate::heap::bytes_in_use)?))
    }

    /// The address for clients, once the port is known.
    pub fn url(&self, port: u16) -> String {
        self.0.options().url(port)
    }

    pub fn accept(&mut self, now: f64) -> Option<u32> {
        self.0.accept(at(now)).map(|id| id.0)
    }

    pub fn receive(&mut self, id: u32, bytes: Vec<u8>, now: f64) -> bool {
        self.0.receive(OutsideId(id), bytes, at(now))
    }

    pub fn drained(&mut self, id: u32) {
        self.0.drained(OutsideId(id));
    }

    pub fn closed(&mut self, id: u32) {
        self.0.closed(OutsideId(id));
    }

    pub fn turn(&mut self, now: f64, mut sockets: &Sockets) -> Option<f64> {
        self.0.turn(at(now), &mut sockets).map(|due| due.0 as f64)
    }

    pub fn ledger(&mut self, vhost: Option<String>, now: f64) -> Result<JsValue, JsError> {
        to_js(&self.0.host(vhost.as_deref(), at(now))?.world().ledger())
    }

    /// The names of the open connections.
    pub fn connections(&mut self, vhost: Option<String>, now: f64) -> Result<Vec<String>, JsError> {
        let connections = self.0.host(vhost.as_deref(), at(now))?.world().connections(0);
        Ok(connections.filter(|it| it.ending.is_none()).map(|it| it.name.to_string()).collect())
    }

    pub fn act(&mut self, action: &str, vhost: Option<String>, now: f64) -> Result<(), JsError> {
        Ok(self.0.act(&read_action(action)?, vhost.as_deref(), at(now))?)
    }

    pub fn set_policy(&mut self, policy: &str, vhost: Option<String>, now: f64) -> Result<(), JsError> {
        Ok(self.0.set_policy(read_json(policy).map_err(Problem::unplaced)?, vhost.as_deref(), at(now))?)
    }

    pub fn clear_policy(&mut self, name: &str, vhost: Option<String>, now: f64) -> Result<(), JsError> {
        Ok(self.0.clear_policy(name.into(), vhost.as_deref(), at(now))?)
    }

    pub fn feed(&mut self, request: &str, port: u16, now: f64) -> Result<Vec<u8>, JsError> {
        Ok(self.0.feed(request, port, at(now))?)
    }

    pub fn command(&mut self, request: &str, now: f64) -> Result<(), JsError> {
        Ok(self.0.command(request, at(now))?)
    }

    pub fn advance(&mut self, ms: &JsValue, now: f64) -> Result<(), JsError> {
        self.0.advance(milliseconds(ms)?, at(now));
        Ok(())
    }

    pub fn reset(&mut self, now: f64) -> Result<(), JsError> {
        Ok(self.0.reset(at(now))?)
    }
}
