//! Lessons as a SCORM package: one SCO, whose launch page frames the one-file build.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use askama::Template;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::lesson::Lesson;
use crate::scenario::{Language, Problem, checksum, read_json};
use crate::sim::process::Bytes;

/// So many lessons of the most steps still fit the 4,096 characters of `cmi.suspend_data`.
pub const MAX_LESSONS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Edition {
    #[serde(rename = "1.2")]
    Scorm12,
    #[serde(rename = "2004")]
    Scorm2004,
}

#[derive(Serialize, Deserialize)]
pub struct Package {
    pub edition: Edition,
    pub title: String,
    pub lessons: Vec<Entry>,
    /// The text of `warren.html`.
    pub app: String,
    /// Those that the lessons' programs are written in.
    pub languages: BTreeSet<Language>,
    /// The files of their runtimes, by the paths at which the app looks for them.
    pub runtimes: Vec<(String, Bytes)>,
}

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// The text of a lesson file.
    File(String),
    /// One that the app has inside.
    /// `since` is the edition of the course that brought it.
    BuiltIn { id: String, title: String, since: u32 },
}

#[derive(Template)]
#[template(
    ext = "xml",
    source = r#"<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="warren-{{ checksum }}" version="1"
    {%- if is_2004 %}
    xmlns="http://www.imsglobal.org/xsd/imscp_v1p1"
    xmlns:imsss="http://www.imsglobal.org/xsd/imsss"
    xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_v1p3">
    {%- else %}
    xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
    xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2">
    {%- endif %}
  <metadata>
    <schema>ADL SCORM</schema>
    {%- if is_2004 %}
    <schemaversion>2004 3rd Edition</schemaversion>
    <lom xmlns="http://ltsc.ieee.org/xsd/LOM">
    {%- else %}
    <schemaversion>1.2</schemaversion>
    <lom xmlns="http://www.imsglobal.org/xsd/imsmd_rootv1p2p1">
    {%- endif %}
      <general>
        {%- for language in languages %}
        <language>{{ language }}</language>
        {%- endfor %}
      </general>
    </lom>
  </metadata>
  <organizations default="course">
    <organization identifier="course">
      <title>{{ title }}</title>
      <item identifier="lessons" identifierref="player">
        <title>{{ title }}</title>
        {%- if is_2004 %}
        <imsss:sequencing>
          <imsss:deliveryControls completionSetByContent="true" objectiveSetByContent="true"/>
        </imsss:sequencing>
        {%- endif %}
      </item>
    </organization>
  </organizations>
  <resources>
    <resource identifier="player" type="webcontent" adlcp:{% if is_2004 %}scormType{% else %}scormtype{% endif %}="sco" href="index.html">
      {%- for name in names %}
      <file href="{{ name }}"/>
      {%- endfor %}
    </resource>
  </resources>
</manifest>
"#
)]
struct Manifest<'a> {
    is_2004: bool,
    checksum: u32,
    title: String,
    languages: BTreeSet<&'a str>,
    names: Vec<&'a str>,
}

impl Package {
    pub fn zip(&self) -> Result<Vec<u8>, Problem> {
        if !(1..=MAX_LESSONS).contains(&self.lessons.len()) {
            return Err(Problem::new("lessons", format!("a package holds from 1 to {MAX_LESSONS} lessons")));
        }
        let lessons = self.lessons.iter().enumerate().map(|(index, entry)| {
            entry.listing().map_err(|problem| problem.within(&format!("lessons[{index}]")))
        });
        let lessons = lessons.collect::<Result<Vec<_>, _>>()?;
        let course = json!({
            "title": self.title, "edition": self.edition, "lessons": lessons, "runtimes": self.languages
        });
        // As a string, because an object literal would give a key named `__proto__` a meaning.
        let course = format!("globalThis.warrenCourse = {};\n", Value::from(course.to_string()));
        let texts = [
            ("index.html", include_str!("../../../www/scorm/index.html")),
            ("launch.js", include_str!("../../../www/scorm/launch.js")),
            ("course.js", &course),
            ("warren.html", &self.app),
        ];
        let runtimes = self.runtimes.iter().map(|(path, bytes)| (path.as_str(), &*bytes.0));
        let files: Vec<_> =
            texts.map(|(name, text)| (name, text.as_bytes())).into_iter().chain(runtimes).collect();
        let manifest = Manifest {
            is_2004: self.edition == Edition::Scorm2004,
            checksum: checksum(course.as_bytes()),
            // XML cannot hold these at all, even escaped.
            title: self
                .title
                .replace(|letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter), " "),
            languages: lessons.iter().filter_map(|listing| listing["language"].as_str()).collect(),
            names: files.iter().map(|(name, _)| *name).collect(),
        };
        write_zip(&manifest, &files).map_err(|error| Problem::new("", error.to_string()))
    }
}

impl Entry {
    /// Its `lesson` is what the launch page asks the app to load.
    fn listing(&self) -> Result<Value, Problem> {
        Ok(match self {
            Self::File(text) => {
                let Lesson { title, language, .. } = Lesson::read(text)?;
                let language = if language.is_empty() { "en" } else { &language };
                json!({ "title": title, "language": language, "since": 0, "lesson": read_json::<Value>(text)? })
            }
            Self::BuiltIn { id, title, since } => {
                json!({ "title": title, "language": "en", "since": since, "lesson": id })
            }
        })
    }
}

fn write_zip(manifest: &Manifest, files: &[(&str, &[u8])]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("imsmanifest.xml", manifest.render()?.as_bytes())].iter().chain(files) {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
