//! A consumer's retry reaches the broker.

use std::rc::Rc;

use super::Network;
use super::line::Down;
use crate::broker::{CopyId, Message, Method, Name};
use crate::sim::ClientId;

impl Network<'_> {
    pub(super) fn republish(&mut self, id: ClientId, conn: &Name, message: Rc<Message>, first_queue: Name) {
        let copy = CopyId { label: message.label, first_queue: first_queue.clone(), reader: None };
        let leg = self.turn.jobs.change_leg(&copy, 0, self.turn.effects);
        let before = (leg.discarded, leg.moved.take());
        let earlier_frames = self.clients[id].line.down.len();
        self.send_method(conn, Method::BasicRepublish { message, first_queue });
        let is_refused = self.clients[id].line.down.iter().skip(earlier_frames).any(|packet| {
            matches!(
                packet.frame,
                Down::Confirm { accepted: false, .. } | Down::Return { .. } | Down::Close { .. }
            )
        });
        let leg = self.turn.jobs.change_leg(&copy, -1, self.turn.effects);
        // The consumer still has the job, so a full queue has discarded nothing.
        if is_refused {
            (leg.discarded, leg.moved) = before;
        }
    }
}
