//! The review's demonstrations, and the virtual host of an export.

use std::rc::Rc;

use super::opening::Wanted;
use super::{AppState, Dialog, Effect, Msg, Notice, Tone};
use crate::broker::Name;
use crate::convert::review::{Demonstration, carry_over};
use crate::scenario::Scenario;
use crate::sim::{Edit, Playground};

/// Opening another document starts it afresh.
#[derive(Default)]
pub struct ImportState {
    showing: Option<Showing>,
    /// What was typed for a board that may not be edited.
    export_vhost: Option<Name>,
}

/// A demonstration is the open playground.
struct Showing {
    /// The user's board, with its run.
    own: Playground,
    /// The copy as it was before any edit.
    staged: Rc<Scenario>,
    caption: Option<Name>,
    /// It shows a change on 4.3, and not a finding.
    is_of_upgrade: bool,
}

#[derive(Clone)]
pub enum ImportMsg {
    Demonstrate(Box<Demonstration>),
    DemonstrateChange(Box<Demonstration>),
    HideCaption,
    BackToBoard,
    SetVirtualHost(Name),
}

impl From<ImportMsg> for Msg {
    fn from(msg: ImportMsg) -> Self {
        Self::Import(msg)
    }
}

impl ImportState {
    pub fn caption(&self) -> Option<&Name> {
        self.showing.as_ref()?.caption.as_ref()
    }
}

impl AppState {
    pub fn is_demonstrating(&self) -> bool {
        self.import.showing.is_some()
    }

    /// A lesson's board, and one that a host page has locked, are neither changed nor left.
    pub fn owns_board(&self) -> bool {
        self.options.can_edit() && self.lesson.is_none()
    }

    pub fn export_vhost(&self) -> Name {
        self.import.export_vhost.clone().unwrap_or_else(|| self.scenario().vhost.clone())
    }

    pub(super) fn apply_import(&mut self, msg: ImportMsg) {
        match msg {
            ImportMsg::Demonstrate(demonstration) => self.demonstrate(*demonstration, false),
            ImportMsg::DemonstrateChange(demonstration) => self.demonstrate(*demonstration, true),
            ImportMsg::HideCaption => self.import.showing.iter_mut().for_each(|it| it.caption = None),
            ImportMsg::BackToBoard => self.back_to_board(),
            ImportMsg::SetVirtualHost(name) => {
                self.set_vhost(if name.is_empty() { "/".into() } else { name })
            }
        }
    }

    fn set_vhost(&mut self, vhost: Name) {
        if !self.owns_board() {
            self.import.export_vhost = Some(vhost);
        } else if vhost != self.export_vhost() {
            self.edit(Scenario { vhost, ..self.draft() }.into());
        }
    }

    fn demonstrate(&mut self, Demonstration { scenario, caption }: Demonstration, is_of_upgrade: bool) {
        let copy = match Playground::new(scenario) {
            Ok(copy) => copy,
            Err(problem) => {
                self.refuse(problem.to_string());
                return;
            }
        };
        // A demonstration may be reviewed in its turn. The way back still leads to the user's board.
        let earlier = self.import.showing.take();
        let (staged, open) = (copy.document(), self.open(copy));
        let own = earlier.map_or(open, |showing| showing.own);
        self.import.showing = Some(Showing { own, staged, caption: Some(caption), is_of_upgrade });
        self.dialog = None;
        self.playing = true;
    }

    fn back_to_board(&mut self) {
        let Some(Showing { own, staged, is_of_upgrade, .. }) = self.import.showing.take() else { return };
        let copy = self.open(own);
        self.show_dialog(if is_of_upgrade { Dialog::Upgrade } else { Dialog::Review });
        let board = self.draft();
        let changed = carry_over(&staged, &copy.document(), &board);
        let notice = Notice::new(Tone::Warn, "What you changed in the demonstration is not on your board.");
        match changed {
            Some(changed) if changed == board => {}
            Some(mut changed) if changed.validate().is_ok() => {
                changed.place_missing();
                self.notices.show(notice.button("Make those changes here", Edit::from(changed)));
            }
            _ => {
                let wanted =
                    Wanted::Text { name: "The demonstration".into(), text: copy.document().to_json() };
                self.notices.show(notice.button("Open that copy", Effect::Open(wanted)));
            }
        }
    }
}
