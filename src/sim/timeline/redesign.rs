//! Changes the design of a run at the playhead. This is the one place that decides whether an edit must ask first.

use std::fmt;
use std::rc::Rc;

use super::Timeline;
use super::looks::same_design;
use crate::broker::{Millis, Name, QueueStatus};
use crate::scenario::{Exchange, NodeId, Problem, Scenario};
use crate::sim::{Ledger, MoveKind, World};

/// Why a change was not made. All but `Invalid` and `Busy` are questions, which a yes overrules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditError {
    Invalid(Problem),
    /// RabbitMQ refuses with `reply_text`. Recreating the node would drop this many `messages`.
    NeedsRecreate {
        node: NodeId,
        reply_text: Name,
        messages: u64,
    },
    /// It would drop this many messages, most of them from `queue` if they are in one.
    DropsMessages {
        messages: u64,
        queue: Option<Name>,
    },
    /// Undo or redo would take the run to another moment, and leave behind what has happened since.
    LeavesRun {
        for_time: Millis,
    },
    /// A replay is under way.
    Busy,
}

impl fmt::Display for EditError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(problem) => problem.fmt(out),
            Self::NeedsRecreate { reply_text, .. } => out.write_str(reply_text),
            Self::DropsMessages { messages, .. } => {
                write!(
                    out,
                    "changing the run to the design on the board would drop {messages} of its messages"
                )
            }
            Self::LeavesRun { for_time } => write!(out, "the run would go back to {} ms", for_time.0),
            Self::Busy => out.write_str("the run is still being replayed"),
        }
    }
}

impl From<EditError> for Problem {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Invalid(problem) => problem,
            other => Self::new("", other.to_string()),
        }
    }
}

/// What the person has agreed to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Nothing,
    /// To recreate whatever RabbitMQ will not change in place, as long as no message is dropped.
    Recreate,
    DropMessages,
}

impl Timeline {
    /// In the past, this starts a new future. The design must be valid. An error changes nothing.
    pub(super) fn redesign(&mut self, design: &Rc<Scenario>, consent: Consent) -> Result<(), EditError> {
        // A run that a search found is true only of the design that was searched.
        if self.step_count() == 0 || self.world().job_bound().is_some() {
            self.start_over(World::new(design.clone(), None));
            return Ok(());
        }
        if same_design(self.world().scenario(), design) {
            self.forget_future();
            return Ok(());
        }
        let refusals = self.world().refusals(design);
        let mut world = self.world().clone();
        world.edit(design.clone(), &refusals, &mut self.effects);
        let (messages, queue) = dropped(self.world(), &world);
        match (consent, refusals.into_iter().next()) {
            (Consent::Nothing, Some((node, reply_text))) => {
                Err(EditError::NeedsRecreate { node, reply_text, messages })
            }
            (Consent::Nothing | Consent::Recreate, _) if messages > 0 => {
                Err(EditError::DropsMessages { messages, queue })
            }
            _ => {
                self.record(MoveKind::Edit(design.clone()), world);
                Ok(())
            }
        }
    }
}

pub fn gone(ledger: Ledger) -> u64 {
    ledger.discarded + ledger.lost
}

/// A quorum queue does not count a message as ready until its replicas have stored it.
fn held(queue: &QueueStatus) -> u64 {
    let unstored = if queue.replicas_up.is_some() { queue.unstored } else { 0 };
    queue.ready + queue.unacked + queue.delayed + queue.dead_letters_held + unstored
}

/// How many messages of one world are gone in the next, and the fullest queue that was deleted or recreated.
pub fn dropped(before: &World, after: &World) -> (u64, Option<Name>) {
    let emptied = before.scenario().queues.iter().filter_map(|queue| {
        let was = before.broker().query_queue(&queue.name)?;
        let is_same = after.broker().query_queue(&queue.name).is_some_and(|is| {
            let is_fresh = is.enqueued_total == 0 && held(&is) == 0;
            is.enqueued_total >= was.enqueued_total && !is_fresh
        });
        (!is_same).then_some((held(&was), &queue.name))
    });
    let emptied: Vec<_> = emptied.filter(|(count, _)| *count > 0).collect();
    // The ledger misses a message whose work is done, and the queues miss one that is in a client or on a wire.
    let from_queues: u64 = emptied.iter().map(|(count, _)| count).sum();
    let by_ledger = gone(after.ledger()).saturating_sub(gone(before.ledger()));
    // What a delayed exchange keeps has no bindings to go by once the exchange is gone.
    let gone_exchanges =
        before.scenario().exchanges.iter().filter(|it| !after.broker().query_has_exchange(&it.name));
    let was_there = |it: &&Exchange| before.broker().query_has_exchange(&it.name);
    let stranded: u64 =
        gone_exchanges.filter(was_there).map(|it| after.broker().query_kept(&it.name, 0).count).sum();
    (from_queues.max(by_ledger) + stranded, emptied.into_iter().max().map(|(_, queue)| queue.clone()))
}
