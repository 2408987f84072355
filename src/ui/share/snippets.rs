//! Text to paste into a course page.

use crate::ui::files::escaped;

pub struct Embedding {
    /// Where this copy of Warren lives.
    pub address: String,
    title: String,
    pub mode: String,
    pub theme: String,
    pub autoplay: bool,
}

pub struct Kind {
    pub name: &'static str,
    pub help: &'static str,
    pub write: fn(&Embedding, fragment: &str) -> String,
}

pub static KINDS: [Kind; 3] = [
    Kind { name: "Frame", help: "For Canvas, Moodle, Open edX and reveal.js.", write: Embedding::frame },
    Kind {
        name: "Element",
        help: "For MkDocs, Docusaurus, mdBook and your own pages. It loads lazily and sizes itself.",
        write: Embedding::element,
    },
    Kind {
        name: "Markdown",
        help: "For a README. Notion and the like embed a bare link.",
        write: Embedding::markdown,
    },
];

impl Embedding {
    pub fn new(address: String, title: String) -> Self {
        let title = if title.trim().is_empty() { "RabbitMQ playground".into() } else { title };
        Self { address, title, mode: "edit".into(), theme: "auto".into(), autoplay: true }
    }

    /// The options that are not at their defaults.
    fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        let autoplay = if self.autoplay { "true" } else { "false" };
        let options =
            [("mode", &*self.mode, "edit"), ("theme", &self.theme, "auto"), ("autoplay", autoplay, "true")];
        options
            .into_iter()
            .filter(|(_, value, default)| value != default)
            .map(|(name, value, _)| (name, value))
    }

    pub fn url(&self, fragment: &str) -> String {
        let mut url = self.address.clone();
        for (index, (name, value)) in self.options().enumerate() {
            url += &[if index == 0 { "?" } else { "&" }, name, "=", value].concat();
        }
        url + fragment
    }

    fn frame(&self, fragment: &str) -> String {
        let (url, title) = (escaped(&self.url(fragment)), escaped(&self.title));
        format!(
            r#"<iframe src="{url}" title="{title}" width="100%" height="500" style="border:0" loading="lazy" allow="clipboard-write"></iframe>"#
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
        format!(
            "<script src=\"{folder}/embed.js\" defer></script>\n<warren-playground {attributes}></warren-playground>"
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
