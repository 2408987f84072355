//! What the page says around a review's own sentences.

use serde_json::json;
use warren::convert::review::review;
use warren::present::review::{export_effects, groups_matching, import_summary};

use crate::{FLAWED, board, imported, imported_whole};

#[test]
fn an_imports_summary_tells_the_first_warning_and_counts_the_rest() {
    let import = imported(json!({"vhosts": [{"name": "a"}], "queues": [{"name": "q", "args": {}}]}));
    assert_eq!(
        import_summary(&import),
        "Imported 1 queue and 0 exchanges, with 2 notes. The queue q has no \"vhost\", so RabbitMQ refuses the \
         whole file. The board assumes the file's only virtual host. The notes have 1 more warning."
    );
}

#[test]
fn a_filter_finds_any_of_the_nodes_that_a_finding_is_about() {
    let review = review(&board(FLAWED)).unwrap();
    let indices = |text| groups_matching(&review, text).into_iter().flat_map(|it| it.1).collect::<Vec<_>>();
    assert_eq!((indices(" PONG "), indices("nothing of the kind"), indices("").len()), (vec![2], vec![], 8));
}

#[test]
fn a_number_in_a_binding_is_warned_of() {
    let effects = |value| {
        let binding = json!({"source": "amq.match", "destination": "q", "arguments": {"version": value}});
        export_effects(&imported_whole(json!({"queues": [{"name": "q"}], "bindings": [binding]})).scenario)
            .join(" ")
    };
    assert!(effects(json!(2)).contains("a second time") && !effects(json!("2")).contains("a second time"));
}
