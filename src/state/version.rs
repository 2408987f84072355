//! Changing the board's version of RabbitMQ, and the ways out when 4.3 refuses a queue.

use super::opening::Wanted;
use super::{AppState, Dialog, EditMsg, Effect, Notice, Outcome, Tone};
use crate::broker::Version;
use crate::present::version::{changed_to, way_out_label};
use crate::scenario::{Scenario, read_json, transient_shared_refusal};

const WHAT_CHANGES: &str = "What changes on 4.3?";

impl AppState {
    /// Whose rules the board on screen follows.
    pub fn version(&self) -> Version {
        let picture = self.live.as_ref().and_then(|live| live.mirror.picture.as_ref());
        picture.map_or(self.scenario().rabbitmq, |picture| picture.board.rabbitmq)
    }

    /// A lesson's claims are about its own version.
    pub fn can_change_version(&self) -> bool {
        self.options.can_edit() && self.lessons.session().is_none()
    }

    pub(super) fn set_version(&mut self, version: Version) -> Outcome {
        if version == self.version() {
            return Outcome::Done;
        }
        let changed = self.draft().with_version(version);
        if let Err(problem) = changed.validate() {
            let notice = self.ways_out(&changed).unwrap_or_else(|| {
                let text = format!(
                    "The board stays on RabbitMQ {}, as {version} would not take it. {problem}",
                    self.version()
                );
                Notice::new(Tone::Warn, text).button(WHAT_CHANGES, Dialog::Upgrade)
            });
            self.notices.show(notice);
            return Outcome::Refused;
        }
        let (text, earlier) = (changed_to(&changed), self.later_actions());
        let outcome = self.edit_recreating(changed.into());
        // An edit in the past has more important things to say.
        if outcome.is_done() && earlier.is_none() {
            self.notices.show(Notice::plain(text).button(WHAT_CHANGES, Dialog::Upgrade));
        }
        outcome
    }

    /// For a board that is not valid. A lesson's own rules say what may be changed.
    pub(super) fn offer_ways_out_of_edit(&mut self, refused: &Scenario) -> bool {
        let is_the_cause = refused.refused_transient_queues().any(|queue| queue.is_simulated());
        is_the_cause && self.can_change_version() && self.offer_ways_out(refused)
    }

    /// Says whether there are any.
    pub(super) fn offer_ways_out(&mut self, refused: &Scenario) -> bool {
        self.ways_out(refused).map(|notice| self.notices.show(notice)).is_some()
    }

    /// Leaving the board as it is needs no button.
    fn ways_out(&self, refused: &Scenario) -> Option<Notice> {
        offer(refused, "", |notice, label, board| match board == self.draft() {
            true => notice,
            false => notice.button(label, EditMsg::Recreating(Box::new(board.into()))),
        })
    }
}

/// For a scenario file that cannot be opened only because 4.3 refuses some of its queues.
pub fn ways_to_open(name: &str, text: &str) -> Option<Notice> {
    offer(&read_json(text).ok()?, &format!("{name} cannot be opened as it is. "), |notice, label, board| {
        notice.button(label, Effect::Open(Wanted::Text { name: name.into(), text: board.to_json() }))
    })
}

fn offer(
    refused: &Scenario,
    opening: &str,
    add: impl Fn(Notice, &'static str, Scenario) -> Notice,
) -> Option<Notice> {
    let (ways, mut queues) = (refused.ways_out(), refused.refused_transient_queues());
    let first = transient_shared_refusal(&queues.next().filter(|_| !ways.is_empty())?.name);
    let others = queues.count();
    let more = if others > 0 { format!(" The same goes for {others} more.") } else { String::new() };
    let notice = Notice::new(Tone::Warn, [opening, &first, &more].concat());
    Some(
        ways.into_iter()
            .fold(notice, |notice, (way, board)| add(notice, way_out_label(way, others > 0), board)),
    )
}
