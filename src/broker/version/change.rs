//! A running broker becomes another version, and keeps every message and connection.

use super::Version;
use crate::broker::Broker;

impl Broker {
    pub(in crate::broker) fn set_version(&mut self, version: Version) {
        if std::mem::replace(&mut self.context.version, version) == version {
            return;
        }
        for id in self.queues.ids() {
            self.queues[id].adopt_version(&mut self.context);
        }
        self.retime_channels();
    }
}
