//! The topology as tables: every node and connection can be changed here without the canvas.

use gloo::timers::callback::Timeout;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use crate::present::forms::labels::{self, Label};
use crate::present::forms::{self, Names, Row, Subject};
use crate::present::programs::{Role, starter};
use crate::scenario::{Language, NodeId, NodeKind, Scenario};
use crate::sim::Edit;
use crate::state::programs::ProgramMsg;
use crate::state::{AppState, Msg, Selection};
use crate::ui::inspector::Sheet;
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, Field, button, div, el};

/// Rows shown in each table, and added by each "Show more".
const PAGE: usize = 20;

struct Listing {
    title: &'static str,
    /// `None` for bindings.
    kind: Option<NodeKind>,
    /// Each column's heading, and the settings it holds.
    columns: &'static [(&'static str, &'static [&'static Label])],
}

const NAME: (&str, &[&Label]) = ("Name", &[labels::NAME]);

const LISTINGS: [Listing; 6] = [
    Listing {
        title: "Publishers",
        kind: Some(NodeKind::Publisher),
        columns: &[
            NAME,
            ("Exchange", &[labels::PUBLISHER_EXCHANGE]),
            ("Routing key", &[labels::PUBLISHER_ROUTING_KEY]),
            ("Confirms", &[labels::PUBLISHER_CONFIRMS]),
        ],
    },
    Listing {
        title: "Exchanges",
        kind: Some(NodeKind::Exchange),
        columns: &[
            NAME,
            ("Type", &[labels::EXCHANGE_TYPE]),
            ("Alternate exchange", &[labels::ARGUMENT_ALTERNATE_EXCHANGE]),
            ("New binding", &[labels::ADD_BINDING]),
        ],
    },
    Listing {
        title: "Bindings",
        kind: None,
        columns: &[
            ("From", &[labels::BINDING_SOURCE]),
            ("To", &[labels::BINDING_DESTINATION]),
            ("Key", &[labels::BINDING_ROUTING_KEY]),
        ],
    },
    Listing {
        title: "Queues",
        kind: Some(NodeKind::Queue),
        columns: &[
            NAME,
            ("Type", &[labels::ARGUMENT_QUEUE_TYPE]),
            ("Dead-letter exchange", &[labels::ARGUMENT_DEAD_LETTER_EXCHANGE]),
            ("Dead-letter key", &[labels::ARGUMENT_DEAD_LETTER_ROUTING_KEY]),
        ],
    },
    Listing {
        title: "Consumers",
        kind: Some(NodeKind::Consumer),
        columns: &[
            NAME,
            ("Queues", &[labels::DROP_QUEUE, labels::ADD_QUEUE]),
            ("Acknowledgement", &[labels::CONSUMER_ACK]),
            ("Prefetch", &[labels::CONSUMER_PREFETCH_COUNT]),
            ("Instances", &[labels::CONSUMER_INSTANCES]),
        ],
    },
    Listing {
        title: "Programs",
        kind: Some(NodeKind::Program),
        columns: &[
            NAME,
            ("Language", &[labels::PROGRAM_LANGUAGE]),
            ("Arguments", &[labels::PROGRAM_ARGS]),
            ("Work marker", &[labels::PROGRAM_WORK_MARKER]),
        ],
    },
];

/// Which rows are shown.
struct Filter {
    search: UseStateHandle<String>,
    most: UseStateHandle<usize>,
}

#[component]
pub fn TableView() -> Html {
    store::use_redraws(None);
    let subjects = store::use_view(AppState::declared_subjects);
    let filter = Filter { search: use_state(String::new), most: use_state(|| PAGE) };
    let search = filter.search.setter();
    let find = Field::text("Only names containing", &filter.search, move |text| search.set(text));
    store::read(|state| {
        let mut scratch = Scenario::clone(&state.scenario());
        let names = Names::of(&scratch);
        let tables = LISTINGS.iter().map(|listing| listing.html(state, &filter, &mut scratch, &names));
        div("tables")
            .child(find.live().class("inline"))
            .maybe(declared(&subjects, &filter))
            .children(tables)
            .into()
    })
}

/// These belong to the run, and their programs' code decides their settings, so they have no rows to edit.
fn declared(subjects: &[Subject], filter: &Filter) -> Option<El> {
    let subjects = filter.matching(subjects.to_vec());
    let inspect = |subject: &Subject| {
        let selection = Selection::from(subject.clone());
        button(&subject.name(), move || _ = store::send(Msg::Inspect(selection.clone())))
    };
    (!subjects.is_empty()).then(|| {
        el("section", "")
            .child(el("h2", "").text("Declared by programs"))
            .child(div("row wrap").children(subjects.iter().take(*filter.most).map(inspect)))
            .maybe(filter.show_more(subjects.len().saturating_sub(*filter.most)))
    })
}

impl Filter {
    fn matching(&self, mut subjects: Vec<Subject>) -> Vec<Subject> {
        let wanted = self.search.trim().to_ascii_lowercase();
        subjects.retain(|subject| {
            subject
                .name()
                .split_once(' ')
                .is_some_and(|(_, name)| name.to_ascii_lowercase().contains(&wanted))
        });
        subjects
    }

    fn show_more(&self, hidden: usize) -> Option<El> {
        let most = self.most.clone();
        (hidden > 0).then(|| button(&format!("Show more ({hidden} hidden)"), move || most.set(*most + PAGE)))
    }
}

impl Listing {
    fn subjects(&self, scenario: &Scenario) -> Vec<Subject> {
        match self.kind {
            Some(kind) => {
                scenario.nodes().into_iter().filter(|it| it.kind == kind).map(Subject::Node).collect()
            }
            None => scenario.bindings.iter().cloned().map(Subject::Binding).collect(),
        }
    }

    fn html(&self, state: &AppState, filter: &Filter, scratch: &mut Scenario, names: &Names) -> El {
        let subjects = filter.matching(self.subjects(scratch));
        // A new row comes last and is selected, so it shows however long the table is.
        let selected = state.subject();
        let shown =
            subjects.iter().enumerate().filter(|(index, it)| *index < *filter.most || **it == selected);
        let rows: Vec<_> = shown.map(|(_, subject)| self.row(state, subject, scratch, names)).collect();
        let hidden = subjects.len() - rows.len();
        let headings = self.columns.iter().map(|(heading, _)| *heading).chain(["Actions"]);
        let headings =
            el("tr", "").children(headings.map(|heading| el("th", "").attr("scope", "col").text(heading)));
        let table = match (rows.is_empty(), self.kind) {
            (true, None) if filter.search.trim().is_empty() => {
                el("p", "dim").text("None yet. Make one in an exchange’s row, under New binding.")
            }
            (true, _) => el("p", "dim").text("None."),
            (false, _) => el("table", "")
                .label(self.title)
                .child(el("thead", "").child(headings))
                .child(el("tbody", "").children(rows)),
        };
        let add = |kind: NodeKind| {
            let search = filter.search.setter();
            let press = move || {
                // The new row must not be hidden.
                search.set(String::new());
                add(kind);
            };
            button(&format!("New {}", kind.word()), press).class("push")
        };
        el("section", "")
            .child(
                div("row")
                    .child(el("h2", "").text(self.title))
                    .maybe(self.kind.filter(|_| state.options.can_edit()).map(add)),
            )
            .child(table)
            .maybe(filter.show_more(hidden))
    }

    fn row(&self, state: &AppState, subject: &Subject, scratch: &mut Scenario, names: &Names) -> El {
        let (sheet, mut rows) = (Sheet::of(subject, scratch, state), forms::rows(scratch, subject, names));
        let name = subject.name();
        let mut settings = |wanted: &[&Label]| {
            let bare = |row: Row| {
                let owner = if row.owner.is_empty() { name.clone() } else { row.owner };
                Row { owner, help: "", name: String::new(), ..row }
            };
            sheet.rows(&rows.extract_if(.., |row| wanted.contains(&row.of)).map(bare).collect::<Vec<_>>())
        };
        let cells: Vec<_> = self
            .columns
            .iter()
            .map(|(heading, ids)| el("td", "").attr("data-heading", heading).child(settings(ids)))
            .collect();
        let selection = Selection::from(subject.clone());
        let is_selected = state.selection == selection;
        let open = button("Settings", move || _ = store::send(Msg::Inspect(selection.clone())))
            .label(&format!("Settings of {name}"));
        let code = match subject {
            Subject::Node(NodeId { kind: NodeKind::Program, name: program }) => Some(
                button("Code", sends(ProgramMsg::Open(program.clone()))).label(&format!("Code of {name}")),
            ),
            _ => None,
        };
        let actions = div("row")
            .maybe(code)
            .maybe(state.options.panels.inspector.then_some(open))
            .child(settings(&[labels::DELETE]));
        el("tr", "")
            .key(&sheet.id)
            // Tells apart two bindings between the same cards, for the guard against double clicks.
            .attr("data-subject", &format!("{subject:?}"))
            .class_if(is_selected, "selected")
            .children(cells)
            .child(el("td", "").child(actions))
    }
}

fn add(kind: NodeKind) {
    let mut scenario = store::read(AppState::draft);
    let node = match kind {
        NodeKind::Program => scenario.add_program(starter(Language::Python, Role::Worker, None)),
        _ => scenario.add_node(kind, None),
    };
    if store::send(Edit::from(scenario)).is_done() {
        store::send(Msg::Select(Selection::Node(node)));
        Timeout::new(0, show_new_row).forget();
    }
}

/// The row comes last, which in a long table is far from the button that added it.
fn show_new_row() {
    if let Ok(Some(row)) = gloo::utils::document().query_selector(".tables tr.selected") {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        row.scroll_into_view_with_scroll_into_view_options(&options);
    }
}
