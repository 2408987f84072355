use warren::present::snippets::{Embedding, SnippetKind};

#[test]
fn options_go_in_the_query_or_in_attributes() {
    let mut embedding = Embedding::new("https://example.org/warren/".into(), "A \"title\"");
    (embedding.mode, embedding.autoplay) = ("watch".into(), false);
    let snippet = |kind| embedding.snippet(kind, "#example", false).unwrap();
    assert!(
        snippet(SnippetKind::Frame)
            .contains(r#"/?mode=watch&#38;autoplay=false#example" title="A &#34;title&#34;""#)
    );
    assert_eq!(
        snippet(SnippetKind::Element),
        "<script src=\"https://example.org/warren/embed.js\" async></script>\n\
         <warren-playground link=\"#example\" mode=\"watch\" autoplay=\"false\"></warren-playground>"
    );
}

#[test]
fn the_one_file_build_offers_no_element() {
    let embedding = Embedding::new("file:///warren.html".into(), "");
    assert!(embedding.snippet(SnippetKind::Element, "#example", true).is_err());
}
