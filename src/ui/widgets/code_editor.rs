//! CodeMirror as a component. It is downloaded when the first one is drawn.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;
use yew::virtual_dom::VChild;

use super::{Field, div, span};
use crate::broker::Name;
use crate::present::line_marks::LineMark;
use crate::ui::browser::promised_text;

// www/loaders/editor.js and www/editor/index.js
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = warrenLoader, js_name = loadEditor)]
    fn load() -> Promise;
    #[wasm_bindgen(js_name = warrenEditor)]
    fn open(host: &Element, text: &str, on_change: &JsValue, on_run: &JsValue) -> View;

    type View;
    #[wasm_bindgen(method)]
    fn configure(this: &View, language: &str, label: &str, read_only: bool);
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &View, text: &str);
    #[wasm_bindgen(method, js_name = setMarks)]
    fn set_marks(this: &View, json: &str);
    #[wasm_bindgen(method)]
    fn reveal(this: &View, line: u32);
    #[wasm_bindgen(method)]
    fn destroy(this: &View);
}

/// It fills the box that its parent gives it.
#[derive(Clone, Default, PartialEq, Properties)]
pub struct CodeEditor {
    /// The accessible name.
    pub label: Name,
    /// `python`, `php` or `javascript`.
    pub language: &'static str,
    /// The editor follows it whenever it changes, as an edit that Ctrl+Z takes back.
    pub text: Name,
    pub marks: Vec<LineMark>,
    /// A line to scroll to, with a number that differs each time that is wanted again.
    pub sought: Option<(u32, u32)>,
    pub read_only: bool,
    /// Hears the whole text at each keystroke.
    pub on_change: Callback<String>,
    /// Ctrl+Enter.
    pub on_run: Callback<()>,
}

impl CodeEditor {
    /// Another key gives another editor, so that its undo history does not pass from one text to the next.
    pub fn keyed(self, key: &str) -> Html {
        VChild::<EditorView>::new(self, Some(key.into())).into()
    }
}

struct Opened {
    view: View,
    /// What the view was last told.
    shown: Rc<RefCell<CodeEditor>>,
    _on_change: Closure<dyn Fn(String)>,
    _on_run: Closure<dyn Fn()>,
}

struct EditorView {
    host: NodeRef,
    /// `None` while it downloads.
    loaded: Option<Result<(), String>>,
    opened: Option<Opened>,
}

impl Component for EditorView {
    type Message = Result<(), String>;
    type Properties = CodeEditor;

    fn create(context: &Context<Self>) -> Self {
        context.link().send_future(async { promised_text(load()).await.map(drop) });
        Self { host: NodeRef::default(), loaded: None, opened: None }
    }

    fn update(&mut self, _: &Context<Self>, loaded: Self::Message) -> bool {
        self.loaded = Some(loaded);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let CodeEditor { label, text, read_only, on_change, .. } = context.props().clone();
        match &self.loaded {
            None => div("code-editor").child(span("dim", "Loading the editor…")),
            Some(Ok(())) => div("code-editor").node_ref(&self.host),
            Some(Err(cause)) => div("code-editor").child(
                Field::area(&label, &text, move |text| on_change.emit(text))
                    .help(&format!("This is a plain text box, as {cause}."))
                    .class("unlabelled")
                    .disabled(read_only)
                    .live(),
            ),
        }
        .into()
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        if let Some(host) = self.host.cast() {
            self.opened
                .get_or_insert_with(|| Opened::new(&host, &context.props().text))
                .show(context.props());
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.opened.iter().for_each(|opened| opened.view.destroy());
    }
}

impl Opened {
    fn new(host: &Element, text: &Name) -> Self {
        let shown = Rc::new(RefCell::new(CodeEditor { text: text.clone(), ..CodeEditor::default() }));
        let (changed, run) = (shown.clone(), shown.clone());
        let on_change = Closure::new(move |text: String| {
            // If the owner does not take the text, its next render puts its own back.
            changed.borrow_mut().text = text.as_str().into();
            let on_change = changed.borrow().on_change.clone();
            on_change.emit(text);
        });
        let on_run = Closure::new(move || {
            let on_run = run.borrow().on_run.clone();
            on_run.emit(());
        });
        let view = open(host, text, on_change.as_ref(), on_run.as_ref());
        Self { view, shown, _on_change: on_change, _on_run: on_run }
    }

    fn show(&self, wanted: &CodeEditor) {
        let shown = self.shown.replace(wanted.clone());
        if (shown.language, &shown.label, shown.read_only)
            != (wanted.language, &wanted.label, wanted.read_only)
        {
            self.view.configure(wanted.language, &wanted.label, wanted.read_only);
        }
        if shown.text != wanted.text {
            self.view.set_text(&wanted.text);
        }
        if shown.text != wanted.text || shown.marks != wanted.marks {
            self.view.set_marks(&serde_json::to_string(&wanted.marks).unwrap_or_default());
        }
        if let Some((line, _)) = wanted.sought.filter(|_| shown.sought != wanted.sought) {
            self.view.reveal(line);
        }
    }
}
