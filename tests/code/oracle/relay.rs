//! A relay to the broker that keeps the confirms from its first client.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use super::site::broker_port;

const BASIC_ACK: [u8; 4] = [0, 60, 0, 80];

pub struct Relay {
    pub port: u16,
    first_client: Receiver<TcpStream>,
}

impl Relay {
    /// It serves two connections, one after the other.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, first_client) = channel();
        thread::spawn(move || -> io::Result<()> {
            for withholds in [true, false] {
                let (client, _) = listener.accept()?;
                let broker = TcpStream::connect(("127.0.0.1", broker_port()))?;
                _ = sender.send(client.try_clone()?);
                let (mut from_client, mut to_broker) = (client.try_clone()?, broker.try_clone()?);
                thread::spawn(move || {
                    _ = io::copy(&mut from_client, &mut to_broker);
                    to_broker.shutdown(Shutdown::Both)
                });
                _ = pass_frames(&broker, &client, withholds);
                _ = client.shutdown(Shutdown::Both);
            }
            Ok(())
        });
        Self { port, first_client }
    }

    pub fn cut(&self) {
        self.first_client.recv().unwrap().shutdown(Shutdown::Both).unwrap();
    }
}

fn pass_frames(mut broker: &TcpStream, mut client: &TcpStream, withholds: bool) -> io::Result<()> {
    loop {
        let mut head = [0; 7];
        broker.read_exact(&mut head)?;
        let mut rest = vec![0; u32::from_be_bytes([head[3], head[4], head[5], head[6]]) as usize + 1];
        broker.read_exact(&mut rest)?;
        if !(withholds && rest.starts_with(&BASIC_ACK)) {
            client.write_all(&[&head[..], &rest].concat())?;
        }
    }
}
