//! What a field does with typed text. Until that text is in force, the page's state holds it as [`Pending`].

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use web_sys::{Event, HtmlElement};
use yew::NodeRef;

use super::Field;
use crate::present::forms::Refusal;
use crate::state::{Notice, Pending, Place, Tone, TypingMsg};
use crate::ui::store;
use crate::ui::widgets::closest;

/// It acts within each event rather than at the next render, as a page that is closing renders no more.
pub struct Editor {
    /// As it was last drawn.
    field: RefCell<Field>,
    /// What the control holds while someone is typing in it.
    draft: RefCell<Option<String>>,
    guards: RefCell<Vec<EventListener>>,
    pub control: NodeRef,
}

impl Editor {
    pub fn new(field: Field) -> Self {
        Self {
            field: field.into(),
            draft: None.into(),
            guards: Vec::new().into(),
            control: NodeRef::default(),
        }
    }

    /// Unique among the fields on the page.
    pub fn id(&self) -> String {
        format!("field-{self:p}")
    }

    pub fn place(&self) -> Place {
        self.field.borrow().place.clone().unwrap_or_else(|| Place::Passing(self.id()))
    }

    pub fn draft(&self) -> Option<String> {
        self.draft.borrow().clone()
    }

    fn field(&self) -> Field {
        self.field.borrow().clone()
    }

    fn pending(&self) -> Option<Pending> {
        store::read(|state| state.typing.at(&self.place()).cloned())
    }

    pub fn follow(&self, field: &Field) {
        let has_moved = self.field.replace(field.clone()).place != field.place;
        // The draft stays pending where it was typed. It must not pass to another card.
        if has_moved && self.pending().is_none() {
            self.draft.take();
        }
    }

    pub fn focused(&self) {
        self.announce(Some(self.pending().map_or_else(|| self.field().value.to_string(), |it| it.text)));
    }

    pub fn typed(self: &Rc<Self>, text: String) {
        if self.draft.replace(Some(text.clone())).is_none() {
            self.guards.replace(self.guards());
        }
        if self.field().live {
            self.hand_over(text.clone());
        } else {
            self.keep(text.clone(), None);
        }
        self.announce(Some(text));
    }

    /// Enter also tries again what was refused before.
    pub fn entered(&self) {
        let draft = self.draft.take();
        if let Some(text) = self.pending().map(|pending| pending.text) {
            self.hand_over(text);
        }
        self.announce(Some(draft.unwrap_or_else(|| self.field().value.to_string())));
    }

    pub fn escaped(&self) {
        self.draft.take();
        store::send(TypingMsg::Discard(self.place()));
        self.announce(Some(self.field().value.to_string()));
    }

    pub fn left(&self) {
        self.finish();
        self.announce(None);
    }

    /// The field is gone from the page. Text that has no place to wait in is not dropped without a word.
    pub fn removed(&self) {
        self.finish();
        if let Some(Pending { place: place @ Place::Passing(_), label, text, refusal, .. }) = self.pending() {
            store::send(TypingMsg::Discard(place));
            let reason = refusal.map(|refusal| refusal.reason).unwrap_or_default();
            store::send(Notice::new(Tone::Warn, format!("{label} was not changed to “{text}”. {reason}")));
        }
    }

    fn finish(&self) {
        let typed = self.draft.take().and_then(|_| self.pending());
        if let Some(Pending { text, refusal: None, .. }) = typed {
            self.hand_over(text);
        }
    }

    pub fn hand_over(&self, text: String) {
        let field = self.field();
        if self.pending().is_some() {
            store::send(TypingMsg::Discard(self.place()));
        }
        if (field.live || text != *field.value)
            && let Err(reason) = field.on_change.emit(text.clone())
        {
            self.keep(text, Some(reason.into()));
        }
    }

    fn keep(&self, text: String, refusal: Option<Refusal>) {
        let Field { label, value, .. } = self.field();
        let (label, over) = (label.to_string(), value.to_string());
        store::send(TypingMsg::Keep(Pending { place: self.place(), label, text, over, refusal }));
    }

    fn announce(&self, text: Option<String>) {
        if let Some(on_draft) = self.field().on_draft {
            on_draft.emit(text);
        }
    }

    /// Ways of leaving a field that do not take the focus from it. These listen in the capture phase, so that the
    /// text is in force before the page saves itself or acts on the press.
    fn guards(self: &Rc<Self>) -> Vec<EventListener> {
        let guard = |kind: &'static str, react: fn(&Self, &Event)| {
            let (editor, options) = (Rc::downgrade(self), EventListenerOptions::run_in_capture_phase());
            EventListener::new_with_options(&gloo::utils::window(), kind, options, move |event| {
                if let Some(editor) = editor.upgrade().filter(|editor| editor.draft().is_some()) {
                    react(&editor, event);
                }
            })
        };
        let finish: fn(&Self, &Event) = |editor, _| editor.finish();
        let leaving = ["beforeunload", "pagehide", "visibilitychange"].map(|kind| guard(kind, finish));
        leaving.into_iter().chain([guard("pointerdown", Self::pressed)]).collect()
    }

    /// The board keeps the focus where it is when pressed, and so does a button in Safari or on a touch screen.
    fn pressed(&self, event: &Event) {
        let Some(control) = self.control.cast::<HtmlElement>() else { return };
        let around = ".side, .editing, dialog, .field";
        let is_near = closest(event, around).is_some_and(|pressed| pressed.contains(Some(&control)));
        if !is_near {
            _ = control.blur();
        }
    }
}
