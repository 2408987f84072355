//! Files that people take for definitions, and what each really is.

use crate::scenario::{top_level_fields, without_bom};

pub const HOW_TO_EXPORT: &str = "To get definitions, choose Export definitions on the management page's Overview, \
                                 or run rabbitmqctl export_definitions definitions.json";

/// How much of a file is looked at.
const OPENING_BYTES: usize = 20_000;

/// Formats other than JSON, each with the beginnings of lines that give it away.
const FORMATS: &[(&[&str], &str)] = &[
    (&["<!doctype html", "<html"], "a web page, perhaps a login or error page"),
    (&["<"], "XML"),
    (&["apiversion: rabbitmq.com/"], "a Kubernetes manifest for one of RabbitMQ's operators"),
    (&["apiversion:"], "a Kubernetes manifest"),
    (&["asyncapi:"], "an AsyncAPI document"),
    (&["services:"], "a Docker Compose file"),
    (&["resource \"rabbitmq_", "provider \"rabbitmq"], "a Terraform configuration"),
    (
        &["listing queues", "listing exchanges", "listing bindings", "listing policies"],
        "a listing by rabbitmqctl",
    ),
    (&["exporting definitions"], "what rabbitmqctl printed, and not the file that it wrote"),
    (&["+---", "┌─"], "a table printed by a command-line tool"),
    (
        &["listeners.", "loopback_users", "default_user", "management.", "load_definitions", "definitions."],
        "a rabbitmq.conf, which holds a broker's settings",
    ),
    (
        &["queues:", "exchanges:", "bindings:", "vhosts:", "rabbitmq:", "---"],
        "YAML, and RabbitMQ reads only JSON",
    ),
];

/// JSON objects, each with the field that gives it away. The first match counts.
const OBJECTS: &[(&str, &str)] = &[
    ("apiVersion", "a Kubernetes manifest"),
    ("asyncapi", "an AsyncAPI document"),
    ("terraform_version", "Terraform's state"),
    ("management_version", "the management API's overview of a broker"),
    ("page_count", "a page of a list from the management API"),
    ("reason", "an error from the management API"),
];

/// The items of the management API's lists, told apart in the same way.
const ITEMS: &[(&str, &str)] = &[
    ("destination", "binding"),
    ("definition", "policy"),
    ("internal", "exchange"),
    ("messages", "queue"),
    ("durable", "queue"),
    ("tracing", "virtual host"),
];

/// Says what the text is and how to get definitions, if it is recognisably something else than they are.
pub fn mistaken_for_definitions(text: &str) -> Option<String> {
    let text = without_bom(text).trim_start();
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    let what = if opening.starts_with('[') {
        list(opening)
    } else if opening.starts_with('{') {
        object(&top_level_fields(text))?
    } else {
        other_format(opening)?.into()
    };
    Some(format!("this is not a RabbitMQ definitions file: it is {what}. {HOW_TO_EXPORT}"))
}

fn first_match(table: &[(&str, &'static str)], fields: &[&str]) -> Option<&'static str> {
    table.iter().find(|(field, _)| fields.contains(field)).map(|(_, what)| *what)
}

fn list(opening: &str) -> String {
    let inside = opening[1..].trim_start();
    if inside.trim_start_matches(['{', ' ']).starts_with("rabbit") {
        return "an Erlang configuration, such as advanced.config".into();
    }
    match first_match(ITEMS, &top_level_fields(inside)) {
        Some("policy") => "a list of policies from the management API or rabbitmqctl".into(),
        Some(item) => format!("a list of {item}s from the management API or rabbitmqctl"),
        None => "a list, where an object was expected".into(),
    }
}

fn object(fields: &[&str]) -> Option<String> {
    if fields.iter().any(|field| field.starts_with("warren")) {
        return None;
    }
    let has_lists = ["queues", "exchanges", "bindings", "policies"].iter().any(|list| fields.contains(list));
    let item =
        || first_match(ITEMS, fields).map(|item| format!("the management API's description of one {item}"));
    if has_lists { None } else { first_match(OBJECTS, fields).map(String::from).or_else(item) }
}

fn other_format(opening: &str) -> Option<&'static str> {
    let opening = opening.to_lowercase();
    let begins =
        |beginnings: &[&str]| opening.lines().any(|line| beginnings.iter().any(|it| line.starts_with(it)));
    FORMATS.iter().find(|(beginnings, _)| begins(beginnings)).map(|(_, what)| *what)
}
