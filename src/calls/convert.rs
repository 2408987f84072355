//! Definitions in and out, their review, and client code.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{Outcome, Request};
use crate::broker::Name;
use crate::convert::code::{Client, File, Form, Project, Token, highlight};
use crate::convert::definitions::{ExportOptions, Import, export, import};
use crate::convert::review::{Demonstration, Review, Shown, review, show};
use crate::scenario::{NodeId, Problem, Scenario, without_trailing_commas};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportDefinitions {
    #[serde(default)]
    pub text: Name,
    /// `None` lets the importer choose.
    pub vhost: Option<Name>,
    /// Whether to ignore them.
    #[serde(default)]
    pub trailing_commas: bool,
}

impl ImportDefinitions {
    pub fn import(self) -> Result<Import, Problem> {
        let text = if self.trailing_commas { without_trailing_commas(&self.text).into() } else { self.text };
        import(&text, self.vhost.as_deref())
    }
}

impl Request for ImportDefinitions {
    type Answer = Import;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<Import> {
        Ok(self.import()?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ExportDefinitions {
    pub scenario: Rc<Scenario>,
    pub options: ExportOptions,
}

impl Request for ExportDefinitions {
    /// The text of the file.
    type Answer = Name;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<Name> {
        Ok(export(&self.scenario, &self.options).text)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReviewTopology {
    pub scenario: Rc<Scenario>,
}

impl Request for ReviewTopology {
    type Answer = Review;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<Review> {
        Ok(review(&self.scenario)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Demonstrate {
    pub scenario: Rc<Scenario>,
    pub shown: Shown,
}

impl Request for Demonstrate {
    type Answer = Demonstration;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<Demonstration> {
        Ok(show(&self.scenario, self.shown)?)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListCode {
    pub scenario: Rc<Scenario>,
    pub client: Client,
    pub form: Form,
    /// The publisher or consumer whose program is wanted. `None` asks for the topology and the policies.
    pub node: Option<NodeId>,
}

#[derive(Serialize, Deserialize)]
pub struct ListedFile {
    pub name: String,
    pub text: Rc<str>,
    /// The first lines of the text, for colouring.
    pub runs: Vec<(Token, String)>,
}

impl Request for ListCode {
    type Answer = Vec<ListedFile>;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<Vec<ListedFile>> {
        let project = Project::new(&self.scenario, self.client);
        let program = self.node.and_then(|node| match self.form {
            Form::Short => project.short_program(&node),
            Form::Full => project.program(&node),
        });
        let listed = |File { name, text }| {
            let runs = highlight(&name, &text).into_iter().map(|(token, run)| (token, run.into())).collect();
            ListedFile { name, text: text.into(), runs }
        };
        Ok(program.map_or_else(|| project.broker_files(), |it| vec![it]).into_iter().map(listed).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct ZipCode {
    pub scenario: Rc<Scenario>,
    pub client: Client,
}

impl Request for ZipCode {
    /// The archive, in base64.
    type Answer = String;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<String> {
        Ok(BASE64_STANDARD.encode(Project::new(&self.scenario, self.client).zip()?))
    }
}
