//! Prints the JSON Schemas that the build publishes and makes the SDK's TypeScript types from.

use schemars::generate::SchemaSettings;
use serde_json::json;
use warren::broker::Frame;
use warren::broker::json::Request;
use warren::check::{Attempts, Bounds, Cure, Finding, Report};
use warren::convert::definitions::{ExportOptions, Import};
use warren::convert::review::{Demonstration, Review};
use warren::lesson::Lesson;
use warren::present::inspect::ToldEvent;
use warren::scenario::Scenario;
use warren::sim::{Action, Ledger, Run, Stats};

type Inputs = (Request, Scenario, Lesson, Action, Run, Bounds, Finding, ExportOptions);
type Outputs = (Frame, Ledger, Report, Cure, Attempts, Import, Review, Demonstration, Stats, ToldEvent);

fn main() {
    // The draft that editors and the type generator know best.
    let reading = || SchemaSettings::draft07().into_generator();
    let writing = SchemaSettings::draft07().for_serialize().into_generator();
    let schemas = json!({
        "files": {
            "scenario": reading().into_root_schema_for::<Scenario>(),
            "lesson": reading().into_root_schema_for::<Lesson>(),
        },
        "types": {
            "inputs": reading().into_root_schema_for::<Inputs>(),
            "outputs": writing.into_root_schema_for::<Outputs>(),
        },
    });
    println!("{schemas}");
}
