use std::collections::BTreeSet;

use warren::present::forms::{self, BodyAdvice, Control, Names, Subject, ValueType, differences, labels};
use warren::scenario::Scenario;

fn every_field() -> Scenario {
    let mut scenario = Scenario::read(include_str!("../scenario/fixtures/every-field.json")).unwrap();
    scenario.place_missing();
    scenario
}

fn subjects(scenario: &Scenario) -> Vec<Subject> {
    let bindings = scenario.bindings.iter().cloned().map(Subject::Binding);
    scenario.nodes().into_iter().map(Subject::Node).chain(bindings).chain([Subject::Scenario]).collect()
}

fn rows(scenario: &Scenario, subject: &Subject) -> Vec<forms::Row> {
    forms::rows(&mut scenario.clone(), subject, &Names::of(scenario))
}

#[test]
fn every_row_has_its_own_key_and_reads_back_what_it_shows() {
    let scenario = every_field();
    for subject in subjects(&scenario) {
        let rows = rows(&scenario, &subject);
        let settings =
            rows.iter().filter(|row| matches!(row.control, Control::Text | Control::Body | Control::Flag));
        let mut keys = BTreeSet::new();
        for row in settings {
            assert!(keys.insert(&row.key) && !row.label.is_empty(), "{row:?}");
            let entered = forms::enter(scenario.clone(), &subject, &row.key, &row.value).unwrap();
            assert_eq!(self::rows(&entered.edit.scenario, &subject), rows, "{}", row.key);
        }
    }
}

#[test]
fn a_change_to_any_setting_is_listed_as_a_difference_both_ways() {
    let scenario = every_field();
    for subject in subjects(&scenario) {
        for row in rows(&scenario, &subject) {
            let other_choice =
                row.choices.iter().map(|(value, _)| &**value).find(|value| **value != row.value);
            let text = match row.control {
                Control::Flag => {
                    if row.value == "true" {
                        "false"
                    } else {
                        "true"
                    }
                }
                _ => other_choice.unwrap_or("77"),
            };
            let Ok(entered) = forms::enter(scenario.clone(), &subject, &row.key, text) else { continue };
            let changed = entered.edit.scenario;
            if !warren::sim::same_design(&scenario, &changed) {
                for lines in [differences(&scenario, &changed, 30), differences(&changed, &scenario, 30)] {
                    assert!(!lines[0].text().contains("in another order"), "{} of {subject:?}", row.key);
                }
            }
        }
    }
}

#[test]
fn numbers_are_read_as_people_type_them() {
    let scenario = every_field();
    let key = &rows(&scenario, &Subject::Scenario)
        .into_iter()
        .find(|row| row.of == labels::SCENARIO_SEED)
        .unwrap()
        .key;
    let seed =
        |text| forms::enter(scenario.clone(), &Subject::Scenario, key, text).map(|it| it.edit.scenario.seed);
    assert_eq!([seed(" 60,000 "), seed("7")], [Ok(60_000), Ok(7)]);
    assert_eq!(seed("1,5"), Err("Enter a whole number, in digits only.".into()));
    assert_eq!(seed("-1"), Err("Enter 0 or more.".into()));
}

#[test]
fn a_value_keeps_the_type_it_is_given() {
    let json = |kind: ValueType, text| kind.read(text).map(|value| serde_json::to_string(&value).unwrap());
    assert_eq!(json(ValueType::Text, "1").unwrap(), r#""1""#);
    assert_eq!(json(ValueType::Decimal, " 1.50").unwrap(), "1.5");
    assert_eq!(json(ValueType::List, "{}").unwrap_err(), r#"Write a list as JSON, such as ["a", "b"]."#);
}

#[test]
fn the_advice_on_a_body_sees_through_placeholders() {
    let advice = |body| {
        let advice = BodyAdvice::on(body);
        (advice.text, advice.can_format)
    };
    assert_eq!(advice("hello"), ("Text, 5 bytes".into(), false));
    assert_eq!(advice(r#"{"n": {{n}}}"#), ("Valid JSON, 12 bytes".into(), false));
    assert_eq!(advice(r#"{"n": "{{n}}"}"#), ("Valid JSON, 14 bytes".into(), true));
    assert!(advice("{\"a\": {{n}},\n \"b\" 2}").0.contains("line 2 column 6"));
}
