//! The choices that a step puts beside its text.

use serde_json::Value;

use super::part::Part;
use crate::lesson::{Setting, parse_value, value_text};
use crate::ui::widgets::{El, Icon, bare_button, div, icon};

pub const PATH_HELP: &str = "A field of the board, such as consumers/worker/ack.";

pub fn view(settings: &[Setting], list: &Part<Vec<Setting>>) -> El {
    let group = |(index, setting)| list.group("setting", index, fields(setting, &list.item(index)));
    let add = list.button("Add a setting", |settings| {
        settings.push(Setting { values: vec![false.into(), true.into()], ..Setting::default() });
    });
    div("fields")
        .attr("data-subject", &settings.len().to_string())
        .children(settings.iter().enumerate().map(group))
        .child(div("row").child(add))
}

fn fields(setting: &Setting, part: &Part<Setting>) -> El {
    let path = part.line("Field", &setting.path, |setting, path| setting.path = path.trim().into());
    div("fields")
        .child(part.line("Setting", &setting.label, |setting, label| setting.label = label))
        .child(path.class("mono").help(PATH_HELP))
        .children((0..setting.values.len()).map(|index| choice(setting, index, part)))
        .child(div("row").child(part.button("Add a choice", |setting| setting.add_choice(Value::Null))))
}

fn choice(setting: &Setting, index: usize, part: &Part<Setting>) -> El {
    let name = format!("choice {}", index + 1);
    let part = part.inner(&name, move |setting| Some(setting).filter(|it| index < it.values.len()));
    let value = part.line("Value", &value_text(&setting.values[index]), move |setting, text| {
        setting.values[index] = parse_value(&text);
    });
    let label = setting.labels.get(index).map_or("", String::as_str);
    let label = part.line("Label", label, move |setting, label| setting.set_label(index, label));
    let remove = part.picks(move |setting, ()| setting.remove_choice(index));
    let remove = bare_button("square quiet").label(&format!("Remove {name}")).on_click(move || remove(()));
    div("choice")
        .attr("role", "group")
        .label(&name)
        .attr("data-subject", &setting.values.len().to_string())
        .child(value.class("mono"))
        .child(label.placeholder(&setting.label_of(index)))
        // With one value there would be nothing to choose.
        .child(remove.flag("disabled", setting.values.len() <= 2).child(icon(Icon::CLOSE)))
}
