//! Prints the JSON Schemas that the build publishes and makes the SDK's TypeScript types from.

use schemars::generate::SchemaSettings;
use serde_json::json;
use warren::check::{Bounds, Cure, Finding, Report};
use warren::convert::definitions::{ExportOptions, Import};
use warren::convert::review::{Demonstration, Review};
use warren::lesson::Lesson;
use warren::scenario::Scenario;
use warren::sim::{Action, Ledger, Run};

type SdkTypes = (
    Lesson,
    Action,
    Run,
    Ledger,
    Bounds,
    Report,
    Finding,
    Cure,
    Import,
    ExportOptions,
    Review,
    Demonstration,
);

fn main() {
    // The draft that editors and the type generator know best.
    let generator = || SchemaSettings::draft07().into_generator();
    let schemas = json!({
        "scenario": generator().into_root_schema_for::<Scenario>(),
        "lesson": generator().into_root_schema_for::<Lesson>(),
        "sdk": generator().into_root_schema_for::<SdkTypes>(),
    });
    println!("{schemas}");
}
