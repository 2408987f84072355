use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use warren::lesson::{TAGS, render};

#[test]
fn ordinary_markdown_keeps_its_structure() {
    assert_eq!(
        render("Press **Ack**\non `a<b`.\n\n- [docs](https://example.org/)\n\n```json\n{}\n```"),
        json!([
            ["p", "Press ", ["strong", "Ack"], " ", "on ", ["code", "a<b"], "."],
            ["ul", ["li", ["a", "https://example.org/", "docs"]]],
            ["pre", "{}", "json"],
        ])
    );
}

#[test]
fn raw_html_is_dropped() {
    assert_eq!(render("<script>alert(1)</script>\n\na <b onclick=x>b</b>"), json!([["p", "a ", "b"]]));
}

#[test]
fn an_image_or_a_link_to_anything_but_the_web_leaves_only_its_text() {
    for markdown in [
        "[text](javascript:alert(1))",
        "[text](JaVaScRiPt&#58;alert(1))",
        "[text](data:text/html,x)",
        "[text](//example.org)",
        "![text](https://example.org/pixel.png)",
    ] {
        assert_eq!(render(markdown), json!([["p", "text"]]), "{markdown}");
    }
}

/// Panics at any node that is not on the list.
fn depth(nodes: &[Value]) -> usize {
    let of_node = |node: &Value| match node.as_array().map(Vec::as_slice) {
        Some([tag, Value::String(address), children @ ..]) if tag == "a" => {
            assert!(address.starts_with("http") || address.starts_with("mailto:"), "{address}");
            1 + depth(children)
        }
        Some([tag, children @ ..]) if TAGS.iter().any(|known| tag == known) => 1 + depth(children),
        None if node.is_string() => 0,
        _ => panic!("{node} is not allowed"),
    };
    nodes.iter().map(of_node).max().unwrap_or(0)
}

#[test]
fn deep_nesting_is_flattened_and_keeps_its_text() {
    let nodes = render(&format!("{} deep", ">".repeat(5000)));
    assert_eq!(depth(nodes.as_array().unwrap()), 12);
    assert!(nodes.to_string().contains("deep"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_only_allowed_nodes(
        markdown in r"(\[a\]\(|!|\)|<|>|https://x|javascript:|<img src=x>|\*|`|```|\n|- |# | |a|&#58;){0,40}"
    ) {
        prop_assert!(depth(render(&markdown).as_array().unwrap()) <= 13);
    }
}

#[test]
fn a_code_block_is_one_text_wherever_it_stands() {
    let nodes = render("- ```Python title=a\n  a\n  b\n  ```\n\n```\n```");
    assert_eq!(nodes, json!([["ul", ["li", ["pre", "a\nb", "python"]]], ["pre", ""]]));
}
