//! Fetches the turns that worlds wait for, from processes in a sandbox.
//!
//! A process can only go forward. For a turn on another branch it is started again and given the transcript so far.

use std::future::{Future, ready};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::process::{Start, Then, Turn, Wake, Why};
use super::transcripts::{Awaited, Input, Key, Transcripts};
use crate::broker::{Millis, Name};
use crate::sim::{Timeline, World};

pub type Pending<T> = Pin<Box<dyn Future<Output = T>>>;

/// Where processes run. Nothing here fails: what goes wrong is a turn that ends in [`Then::Stopped`].
pub trait Sandbox {
    /// Starts a process and gives it these wakes. Gives its id and its turns, which end early if it does.
    fn replay(&mut self, start: &Start, wakes: &[Rc<Wake>]) -> Pending<(u32, Vec<Turn>)>;
    fn wake(&mut self, id: u32, wake: &Wake) -> Pending<Turn>;
    fn kill(&mut self, id: u32);
}

struct Alive {
    id: u32,
    program: Name,
    /// Its last turn. `None` while it takes one.
    at: Option<Key>,
}

/// At most one process for each program. Dropping this kills them.
pub struct Processes {
    sandbox: Option<Box<dyn Sandbox>>,
    alive: Vec<Alive>,
    starts: u64,
    turns: u64,
}

/// The turns that lead to an awaited one, from a process that stands on the way or else from the start.
struct Way {
    from: Result<u32, (Key, Rc<Start>)>,
    wakes: Vec<(Key, Rc<Wake>)>,
}

impl Processes {
    pub fn new(sandbox: impl Sandbox + 'static) -> Self {
        Self { sandbox: Some(Box::new(sandbox)), alive: Vec::new(), starts: 0, turns: 0 }
    }

    /// Where no code can run. Every program stops as [`Why::Unavailable`].
    pub fn none() -> Self {
        Self { sandbox: None, alive: Vec::new(), starts: 0, turns: 0 }
    }

    pub fn can_run(&self) -> bool {
        self.sandbox.is_some()
    }

    /// How many processes have been started, and how many turns they have taken.
    pub fn effort(&self) -> (u64, u64) {
        (self.starts, self.turns)
    }

    /// Afterwards the world that waited can go on.
    pub async fn supply(&mut self, awaited: Awaited) {
        let Awaited { transcripts, key, .. } = &awaited;
        if transcripts.turn(*key).is_some() {
            return;
        }
        let turn = match self.way_to(transcripts, *key) {
            Some(way) if self.can_run() => self.follow(way, &awaited).await,
            _ => Turn::stopped(Why::Unavailable, None),
        };
        match turn.then {
            Then::Wait { .. } => {
                self.alive.iter_mut().filter(|it| it.at.is_none()).for_each(|it| it.at = Some(*key))
            }
            Then::Exit { .. } | Then::Stopped { .. } => self.kill(|alive| alive.at.is_none()),
        }
        transcripts.note_turn(*key, turn);
    }

    fn way_to(&self, transcripts: &Transcripts, mut key: Key) -> Option<Way> {
        let mut wakes = Vec::new();
        let from = loop {
            if let Some(alive) = self.alive.iter().find(|alive| alive.at == Some(key) && !wakes.is_empty()) {
                break Ok(alive.id);
            }
            match transcripts.input(key)? {
                Input::Start(start) => break Err((key, start)),
                Input::Wake(earlier, wake) => wakes.push((std::mem::replace(&mut key, earlier), wake)),
            }
        };
        wakes.reverse();
        Some(Way { from, wakes })
    }

    async fn follow(&mut self, Way { from, wakes }: Way, awaited: &Awaited) -> Turn {
        // A process whose turn was not waited for is nowhere.
        self.kill(|alive| alive.at.is_none() || (from.is_err() && alive.program == *awaited.program()));
        self.turns += wakes.len() as u64;
        let last_word = |key: Key, turn: Turn| {
            let turn = turn.bounded();
            match (awaited.transcripts.turn(key), &turn.then) {
                (Some(earlier), _) if *earlier == turn && key != awaited.key => None,
                _ if key == awaited.key => Some(turn),
                (_, Then::Stopped { .. }) => Some(Turn { acts: Vec::new(), ..turn }),
                _ => Some(Turn::stopped(Why::Diverged, None)),
            }
        };
        match from {
            Ok(id) => {
                self.alive.iter_mut().filter(|alive| alive.id == id).for_each(|alive| alive.at = None);
                for (key, wake) in wakes {
                    let Some(sandbox) = &mut self.sandbox else { break };
                    if let Some(turn) = last_word(key, sandbox.wake(id, &wake).await) {
                        return turn;
                    }
                }
            }
            Err((first, start)) => {
                let (keys, wakes): (Vec<_>, Vec<_>) = wakes.into_iter().unzip();
                let pending = self.sandbox.as_mut().map(|sandbox| sandbox.replay(&start, &wakes));
                let (id, turns) = pending.unwrap_or_else(|| Box::pin(ready((0, Vec::new())))).await;
                self.alive.push(Alive { id, program: awaited.program().clone(), at: None });
                self.starts += 1;
                let mut taken = [first].into_iter().chain(keys).zip(turns);
                if let Some(turn) = taken.find_map(|(key, turn)| last_word(key, turn)) {
                    return turn;
                }
            }
        }
        Turn::stopped(Why::Unavailable, None)
    }

    /// Kills the processes of programs that are not running in this world.
    pub fn keep_only(&mut self, world: &World) {
        self.kill(|alive| !world.is_running(&alive.program));
    }

    fn kill(&mut self, is_doomed: impl Fn(&Alive) -> bool) {
        for alive in self.alive.extract_if(.., |alive| is_doomed(alive)) {
            self.sandbox.iter_mut().for_each(|sandbox| sandbox.kill(alive.id));
        }
    }

    /// [`Timeline::advance`], with each turn fetched as it is needed.
    pub async fn advance(&mut self, timeline: &mut Timeline, until: Millis) {
        loop {
            timeline.advance(until, u64::MAX);
            let Some(awaited) = timeline.awaited().filter(|_| timeline.now() <= until) else { return };
            self.supply(awaited).await;
        }
    }

    /// [`Timeline::step`], with the turn fetched if one is needed.
    pub async fn step(&mut self, timeline: &mut Timeline) -> bool {
        if let Some(awaited) = timeline.awaited() {
            self.supply(awaited).await;
        }
        timeline.step()
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.kill(|_| true);
    }
}

/// For work whose processes answer at once, or that has [none](Processes::none).
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => panic!("only a browser can wait for a sandbox"),
    }
}
