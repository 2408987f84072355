//! Text to paste into a course page.

use super::files::escaped;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SnippetKind {
    #[default]
    Frame,
    Element,
    Markdown,
}

impl SnippetKind {
    pub const ALL: [Self; 3] = [Self::Frame, Self::Element, Self::Markdown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Frame => "Frame",
            Self::Element => "Element",
            Self::Markdown => "Markdown",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Frame => "For Canvas, Moodle, Open edX and reveal.js.",
            Self::Element => {
                "For MkDocs, Docusaurus, mdBook and your own pages. It loads lazily and sizes itself."
            }
            Self::Markdown => "For a README. Notion and the like embed a bare link.",
        }
    }

    /// What the theme `auto` follows. Only the element can see the colours of the page around it.
    pub fn automatic_theme(self) -> &'static str {
        match self {
            Self::Element => "As the page",
            Self::Frame | Self::Markdown => "As the system",
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Embedding {
    /// Where this copy of Warren lives.
    pub address: String,
    title: String,
    pub mode: String,
    pub theme: String,
    pub autoplay: bool,
    pub presenter: bool,
}

impl Embedding {
    pub fn new(address: String, title: &str) -> Self {
        let title = if title.trim().is_empty() { "RabbitMQ playground" } else { title };
        Self {
            address,
            title: title.into(),
            mode: "edit".into(),
            theme: "auto".into(),
            autoplay: true,
            presenter: false,
        }
    }

    /// The options that are not at their defaults.
    fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        let autoplay = if self.autoplay { "true" } else { "false" };
        let presenter = if self.presenter { "true" } else { "false" };
        [
            ("mode", &*self.mode, "edit"),
            ("theme", &self.theme, "auto"),
            ("autoplay", autoplay, "true"),
            ("presenter", presenter, "false"),
        ]
        .into_iter()
        .filter(|(_, value, default)| value != default)
        .map(|(name, value, _)| (name, value))
    }

    pub fn url(&self, fragment: &str) -> String {
        let query: Vec<_> = self.options().map(|(name, value)| format!("{name}={value}")).collect();
        format!("{}{}{}{fragment}", self.address, if query.is_empty() { "" } else { "?" }, query.join("&"))
    }

    /// The snippet, or why this copy of Warren cannot give one that works. `is_one_file` is true of warren.html.
    pub fn snippet(
        &self,
        kind: SnippetKind,
        fragment: &str,
        is_one_file: bool,
    ) -> Result<String, &'static str> {
        match kind {
            SnippetKind::Frame => Ok(self.frame(fragment)),
            SnippetKind::Element if is_one_file => {
                Err("The element needs the whole Warren site, and this copy is one file. Use a frame.")
            }
            SnippetKind::Element => Ok(self.element(fragment)),
            SnippetKind::Markdown => Ok(self.markdown(fragment)),
        }
    }

    fn frame(&self, fragment: &str) -> String {
        let (url, title) = (escaped(&self.url(fragment)), escaped(&self.title));
        // The height is at least 780 px in a window narrower than 500 px, where the cards stand in a column.
        format!(
            r#"<iframe src="{url}" title="{title}" width="100%" height="500" style="border:0;min-height:min(780px,(500px - 100vw)*99)" loading="lazy" allow="clipboard-write"></iframe>"#
        )
    }

    fn element(&self, fragment: &str) -> String {
        let folder = escaped(self.address.rsplit_once('/').map_or("", |(folder, _)| folder));
        let mut attributes = match fragment.strip_prefix("#lesson=") {
            Some(id) => format!(r#"lesson="{}""#, escaped(id)),
            None => format!(r#"link="{fragment}""#),
        };
        for (name, value) in self.options() {
            attributes += &format!(r#" {name}="{value}""#);
        }
        // React runs a script that it renders only if that is `async`.
        format!(
            "<script src=\"{folder}/embed.js\" async></script>\n<warren-playground {attributes}></warren-playground>"
        )
    }

    fn markdown(&self, fragment: &str) -> String {
        let mut title = String::new();
        for letter in self.title.chars() {
            if letter.is_ascii_punctuation() {
                title.push('\\');
            }
            title.push(if letter.is_control() { ' ' } else { letter });
        }
        format!("[{title}](<{}>)", self.url(fragment))
    }
}
