//! The topology as tables: every node and connection can be changed here without the canvas.

use std::cell::{Cell, RefCell};

use yew::prelude::*;

use super::inspector::settings::{Names, Row, sheet_for};
use super::inspector::{redraw, use_redraws};
use super::store::{self, Selection, State};
use super::widgets::{El, Field, button, div, el};
use crate::scenario::{Binding, NodeKind, Scenario};

/// Rows shown in each table, and added by each "Show more".
const PAGE: usize = 20;

struct Listing {
    title: &'static str,
    /// `None` for bindings.
    kind: Option<NodeKind>,
    /// Each column's heading, and the settings it holds.
    columns: &'static [(&'static str, &'static [&'static str])],
}

const NAME: (&str, &[&str]) = ("Name", &["name"]);

const LISTINGS: [Listing; 5] = [
    Listing {
        title: "Publishers",
        kind: Some(NodeKind::Publisher),
        columns: &[
            NAME,
            ("Exchange", &["publisher.exchange"]),
            ("Routing key", &["publisher.routing_key"]),
            ("Confirms", &["publisher.confirms"]),
        ],
    },
    Listing {
        title: "Exchanges",
        kind: Some(NodeKind::Exchange),
        columns: &[
            NAME,
            ("Type", &["exchange.type"]),
            ("Alternate exchange", &["argument.alternate-exchange"]),
            ("New binding", &["add_binding"]),
        ],
    },
    Listing {
        title: "Bindings",
        kind: None,
        columns: &[
            ("From", &["binding.source"]),
            ("To", &["binding.destination"]),
            ("Key", &["binding.routing_key"]),
        ],
    },
    Listing {
        title: "Queues",
        kind: Some(NodeKind::Queue),
        columns: &[
            NAME,
            ("Type", &["argument.queue-type"]),
            ("Dead-letter exchange", &["argument.dead-letter-exchange"]),
            ("Dead-letter key", &["argument.dead-letter-routing-key"]),
        ],
    },
    Listing {
        title: "Consumers",
        kind: Some(NodeKind::Consumer),
        columns: &[
            NAME,
            ("Queues", &["drop_queue", "add_queue"]),
            ("Acknowledgement", &["consumer.ack"]),
            ("Prefetch", &["consumer.prefetch_count"]),
        ],
    },
];

thread_local! {
    static SEARCH: RefCell<String> = const { RefCell::new(String::new()) };
    static SHOWN: Cell<usize> = const { Cell::new(PAGE) };
}

#[component]
pub fn TableView() -> Html {
    use_redraws(None);
    let search = SEARCH.with_borrow(Clone::clone);
    let find = |text| {
        SEARCH.set(text);
        redraw();
    };
    store::read(|state| {
        let mut scratch = Scenario::clone(&state.scenario());
        let names = Names::of(&scratch);
        let wanted = search.trim().to_ascii_lowercase();
        let tables = LISTINGS.iter().map(|listing| listing.html(state, &wanted, &mut scratch, &names));
        div("tables")
            .child(Field::text("Only names containing", &search, find).live().class("inline"))
            .children(tables)
            .into()
    })
}

impl Listing {
    /// Each subject with what a screen reader should call it.
    fn subjects(&self, scenario: &Scenario) -> Vec<(Selection, String)> {
        let Some(kind) = self.kind else {
            let named = |binding: &Binding| format!("binding {} to {}", binding.source, binding.destination);
            return scenario
                .bindings
                .iter()
                .map(|binding| (Selection::Binding(binding.clone()), named(binding)))
                .collect();
        };
        let nodes = scenario.nodes().into_iter().filter(|node| node.kind == kind);
        nodes.map(|node| (Selection::Node(node.clone()), node.to_string())).collect()
    }

    fn html(&self, state: &State, wanted: &str, scratch: &mut Scenario, names: &Names) -> El {
        let mut subjects = self.subjects(scratch);
        subjects.retain(|(_, name)| {
            name.split_once(' ').is_some_and(|(_, name)| name.to_ascii_lowercase().contains(wanted))
        });
        let hidden = subjects.len().saturating_sub(SHOWN.get());
        let rows: Vec<_> = subjects
            .iter()
            .take(SHOWN.get())
            .map(|(subject, name)| self.row(state, subject, name, scratch, names))
            .collect();
        let headings = self.columns.iter().map(|(heading, _)| *heading).chain(["Actions"]);
        let headings =
            el("tr", "").children(headings.map(|heading| el("th", "").attr("scope", "col").text(heading)));
        let table = match (rows.is_empty(), self.kind) {
            (true, None) if wanted.is_empty() => {
                el("p", "dim").text("None yet. Make one in an exchange’s row, under New binding.")
            }
            (true, _) => el("p", "dim").text("None."),
            (false, _) => el("table", "")
                .label(self.title)
                .child(el("thead", "").child(headings))
                .child(el("tbody", "").children(rows)),
        };
        let more = || {
            SHOWN.set(SHOWN.get() + PAGE);
            redraw();
        };
        let add = |kind: NodeKind| button(&format!("New {}", kind.word()), move || add(kind)).class("push");
        el("section", "")
            .child(
                div("row")
                    .child(el("h2", "").text(self.title))
                    .maybe(self.kind.filter(|_| state.options.can_edit()).map(add)),
            )
            .child(table)
            .maybe((hidden > 0).then(|| button(&format!("Show more ({hidden} hidden)"), more)))
    }

    fn row(
        &self,
        state: &State,
        subject: &Selection,
        name: &str,
        scratch: &mut Scenario,
        names: &Names,
    ) -> El {
        let (sheet, mut rows) = sheet_for(subject, scratch, names, !state.options.can_edit());
        let sheet = sheet.within("table");
        let mut settings = |ids: &[&str]| {
            let bare = |row: Row| {
                let owner = if row.owner.is_empty() { name.into() } else { row.owner };
                Row { owner, help: "", name: String::new(), ..row }
            };
            sheet.rows(&rows.extract_if(.., |row| ids.contains(&row.id)).map(bare).collect::<Vec<_>>())
        };
        let cells: Vec<_> = self
            .columns
            .iter()
            .map(|(heading, ids)| el("td", "").attr("data-heading", heading).child(settings(ids)))
            .collect();
        let selection = subject.clone();
        let open = button("Settings", move || store::inspect(selection.clone()))
            .label(&format!("Settings of {name}"));
        let actions =
            div("row").maybe(state.options.panels.inspector.then_some(open)).child(settings(&["delete"]));
        el("tr", "")
            .key(&sheet.id)
            .class_if(state.selection == *subject, "selected")
            .children(cells)
            .child(el("td", "").child(actions))
    }
}

fn add(kind: NodeKind) {
    let mut scenario = store::draft();
    let node = scenario.add_node(kind, None);
    // The new row comes last, and must not be hidden.
    SEARCH.take();
    if store::edit(scenario) {
        store::select(Selection::Node(node));
    }
}
