//! Whether a run has worked off all that it was given.

use crate::scenario::Queue;
use crate::sim::World;

impl World {
    /// Every publisher has sent its number of messages, and no job is waiting unless it is parked.
    pub fn has_drained(&self) -> bool {
        let mut publishers = self.clients().present().filter_map(|client| client.as_publisher());
        (self.ledger().waiting == 0 || self.is_all_parked())
            && publishers.all(|it| it.settings().count <= Some(it.unprompted))
    }

    /// Copies are counted, since a parked job may have a second copy that is still on the move.
    fn is_all_parked(&self) -> bool {
        let board = self.scenario();
        // Real code may come and read any queue.
        if board.consumers.is_empty()
            || !board.programs.is_empty()
            || self.host().outside.open().next().is_some()
        {
            return false;
        }
        let parked: u64 = board.queues.iter().filter_map(|queue| self.parked_in(queue)).sum();
        let mut copies = 0;
        self.ledger().waiting <= parked
            && self.job_table().live.values().rev().all(|job| {
                copies += job.copies();
                copies <= parked
            })
    }

    /// `None` if a consumer reads the queue, or if it passes its messages on after a time.
    fn parked_in(&self, queue: &Queue) -> Option<u64> {
        let (board, settings) = (self.scenario(), self.broker().query_settings(&queue.name)?);
        let may_expire = settings.message_ttl_ms.is_some()
            || board.publishers.iter().any(|it| it.properties.expiration.is_some());
        let status = self.broker().query_queue(&queue.name).filter(|it| it.ready > 0)?;
        let moves_on = (may_expire && settings.dead_letter_exchange.is_some())
            || board.consumers.iter().any(|it| it.queues.contains(&queue.name));
        (!moves_on).then_some(status.ready)
    }
}
