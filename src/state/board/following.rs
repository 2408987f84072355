//! Which cards are shown: a part of the board, the overview and its groups, and where a replay happens.

use std::collections::BTreeSet;

use super::{BoardMsg, Focus};
use crate::present::board::part::{Part, add_touched};
use crate::scenario::NodeId;
use crate::sim::{Event, JobNo};
use crate::state::{AppState, Notice, Selection};

impl AppState {
    pub(super) fn show_part(&mut self, part: Option<Part>) {
        self.table_view = false;
        self.board.viewport.show(part);
        // Delete must not take cards that nobody can see.
        if self.has_several_selected() {
            let shown =
                self.selected_cards().iter().filter(|card| self.board.viewport.layout.number(card).is_some());
            self.select(self.selection_of(shown.cloned().collect()));
        }
        // The button that was pressed may have gone with its card or its prompt.
        self.board.ask_for_focus(Focus::Board);
    }

    pub(super) fn show_overview(&mut self, wanted: bool) {
        self.board.viewport.show_overview(Some(wanted));
        self.deselect_folded();
    }

    pub(super) fn fold(&mut self) {
        self.board.viewport.fold();
        self.deselect_folded();
        self.board.ask_for_focus(Focus::Board);
    }

    /// A selected card would open its group again.
    fn deselect_folded(&mut self) {
        let layout = &self.board.viewport.layout;
        if self.selected_node().and_then(|card| layout.number(card)).is_some_and(|it| layout.is_group(it)) {
            self.select(Selection::None);
        }
    }

    pub(super) fn explain_fixed_cards(&mut self) {
        if self.board.viewport.is_overview()
            && !self.board.viewport.screen.is_phone()
            && self.options.can_edit()
        {
            let notice = Notice::plain("The overview places cards by itself.");
            self.notices.show(notice.button("Show the board as drawn", BoardMsg::ShowOverview(false)));
        }
    }

    pub(in crate::state) fn touched_by<'a>(
        &self,
        events: impl IntoIterator<Item = &'a Event>,
    ) -> BTreeSet<NodeId> {
        let mut cards = BTreeSet::new();
        events.into_iter().for_each(|event| add_touched(&mut cards, event, self.world()));
        cards
    }

    pub(super) fn follow_message(&mut self, job: JobNo) {
        let cards = self.touched_by(&self.timeline().journey(job));
        self.board.read_to = (self.edition(), self.timeline().step_count());
        (self.table_view, self.drawer_open) = (false, self.drawer_open && !self.options.compact);
        self.board.viewport.show(Some(Part::Message(job, cards)));
    }

    /// Lets the selected card out of its group, and adds the cards that a followed message has reached.
    pub(super) fn keep_following(&mut self) {
        if let Some(card) = self.selected_node().cloned() {
            self.board.viewport.unfold(&card);
        }
        let Some(Part::Message(job, known)) = &self.board.viewport.part else { return };
        let (job, (edition, step), log) = (*job, self.board.read_to, self.timeline().events());
        let unread = log.range(log.partition_point(|event| event.step <= step)..);
        // After an edit or a reset, the same number may have another history.
        let mut cards = match edition == self.edition() {
            true => self.touched_by(unread.filter(|event| event.job == Some(job))),
            false => self.touched_by(&self.timeline().journey(job)),
        };
        let is_news = if edition == self.edition() { !cards.is_subset(known) } else { cards != *known };
        if is_news && edition == self.edition() {
            cards.extend(known.iter().cloned());
        }
        self.board.read_to = (self.edition(), self.timeline().step_count());
        if is_news {
            self.board.viewport.show(Some(Part::Message(job, cards)));
        }
    }
}
