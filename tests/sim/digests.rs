//! Reads scenarios from standard input, one a line, and prints each one's digest after 20 simulated seconds.

use std::rc::Rc;

use warren::broker::Millis;
use warren::scenario::Scenario;
use warren::sim::Timeline;

fn main() {
    for line in std::io::stdin().lines() {
        let mut timeline = Timeline::new(Rc::new(Scenario::read(&line.unwrap()).unwrap())).unwrap();
        timeline.advance(Millis(20_000), u64::MAX);
        println!("{:016x}", timeline.digest());
    }
}
