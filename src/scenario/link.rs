//! Links: a document in a URL's fragment.
//!
//! `#w1.LENGTH.DATA.CHECK` is the format's version, the number of characters in `DATA`, raw DEFLATE in
//! base64url, and the CRC-32 of the compressed bytes as eight hex digits. The compression window starts out
//! holding [`VOCABULARY`]. Inflated, the data is a letter (`s` or `l`), then a scenario or a lesson as JSON;
//! after a scenario may come a NUL and a run.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use super::limits;

const VERSION: usize = 1;
const CHECK_DIGITS: usize = 8;

/// Every link of version 1 depends on these very bytes.
const VOCABULARY: &[u8] = include_bytes!("link-vocabulary-1.txt");

/// What a link carries, as JSON text for the caller to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    Scenario { scenario: String, run: Option<String> },
    Lesson(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// The text holds nothing that begins like a link.
    NotALink,
    Cut,
    Damaged,
    Newer,
    TooLarge,
}

impl fmt::Display for LinkError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NotALink => "This is not a Warren link: those have a part that starts with #w1.",
            Self::Cut => {
                "This link is cut short: its end is missing. Chat and mail programs do that to long links. \
                 Ask for the whole link, or for the file."
            }
            Self::Damaged => "This link is damaged: some of its characters have changed. Ask for it again.",
            Self::Newer => "This link was made by a newer version of Warren. Open it in an up-to-date one.",
            Self::TooLarge => {
                return write!(
                    out,
                    "This link is too large: the limit is {} MB of content.",
                    limits::DOCUMENT_BYTES / 1_000_000
                );
            }
        })
    }
}

impl std::error::Error for LinkError {}

impl Link {
    /// A fragment, starting with `#`.
    pub fn encode(&self) -> Result<String, LinkError> {
        let content = match self {
            Self::Scenario { scenario, run: None } => ["s", scenario].concat(),
            Self::Scenario { scenario, run: Some(run) } => ["s", scenario, "\0", run].concat(),
            Self::Lesson(lesson) => ["l", lesson].concat(),
        };
        if content.len() > limits::DOCUMENT_BYTES {
            return Err(LinkError::TooLarge);
        }
        let packed = deflate(content.as_bytes());
        let data = URL_SAFE_NO_PAD.encode(&packed);
        Ok(format!("#w{VERSION}.{}.{data}.{:08x}", data.len(), checksum(&packed)))
    }

    /// Undoes percent-encoding, however often it was applied, and drops the white space of wrapped lines.
    pub fn unescaped(text: &str) -> String {
        let mut plain = Vec::with_capacity(text.len());
        for byte in text.bytes() {
            plain.push(byte);
            while let [.., b'%', high, low] = plain[..]
                && let (Some(high), Some(low)) = (char::from(high).to_digit(16), char::from(low).to_digit(16))
            {
                plain.truncate(plain.len() - 3);
                plain.push((high * 16 + low) as u8);
            }
        }
        plain.retain(|byte| !byte.is_ascii_whitespace());
        String::from_utf8_lossy(&plain).into_owned()
    }

    /// Reads a fragment, with or without its `#`, or a URL or other text that holds one.
    pub fn decode(text: &str) -> Result<Self, LinkError> {
        if text.len() > 2 * limits::DOCUMENT_BYTES {
            return Err(LinkError::TooLarge);
        }
        let text = Self::unescaped(text);
        let begins_like_link =
            |part: &&str| part.is_empty() || part.starts_with(|it: char| it.is_ascii_digit());
        let mut fragments = text.split('#').skip(usize::from(text.contains("#w")));
        let link = fragments.find_map(|part| part.strip_prefix('w').filter(begins_like_link));
        let (version, rest) = number(link.ok_or(LinkError::NotALink)?)?;
        if version != VERSION {
            return Err(if version > VERSION { LinkError::Newer } else { LinkError::Damaged });
        }
        let (length, rest) = number(rest)?;
        let is_data = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let (data, rest) = rest.split_at(rest.bytes().take_while(is_data).count());
        let check = rest.strip_prefix('.').unwrap_or("");
        let check = &check[..check.bytes().take(CHECK_DIGITS).take_while(u8::is_ascii_hexdigit).count()];
        if check.len() < CHECK_DIGITS {
            let goes_on =
                rest.rsplit('.').next().is_some_and(|end| end.len() == CHECK_DIGITS && rest.len() > 9);
            return Err(if goes_on { LinkError::Damaged } else { LinkError::Cut });
        }
        let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| LinkError::Damaged)?;
        if data.len() != length || u32::from_str_radix(check, 16) != Ok(checksum(&packed)) {
            return Err(LinkError::Damaged);
        }
        let content = inflate(&packed)?;
        match content.split_at_checked(1) {
            Some(("l", lesson)) => Ok(Self::Lesson(lesson.into())),
            Some(("s", parts)) => Ok(match parts.split_once('\0') {
                Some((scenario, run)) => Self::Scenario { scenario: scenario.into(), run: Some(run.into()) },
                None => Self::Scenario { scenario: parts.into(), run: None },
            }),
            _ => Err(LinkError::Damaged),
        }
    }
}

/// CRC-32.
pub fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// A decimal number and what follows its dot.
fn number(text: &str) -> Result<(usize, &str), LinkError> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let rest =
        rest.strip_prefix('.').ok_or(if rest.is_empty() { LinkError::Cut } else { LinkError::Damaged })?;
    Ok((digits.parse().map_err(|_| LinkError::Damaged)?, rest))
}

fn deflate(content: &[u8]) -> Vec<u8> {
    let mut compressor = Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(9, -15, 0)));
    // The flush ends the vocabulary's blocks on a byte, so they can be left out while the window keeps it.
    compress_to_output(&mut compressor, VOCABULARY, TDEFLFlush::Sync, |_| true);
    let mut packed = Vec::new();
    compress_to_output(&mut compressor, content, TDEFLFlush::Finish, |bytes| {
        packed.extend_from_slice(bytes);
        true
    });
    packed
}

fn inflate(packed: &[u8]) -> Result<String, LinkError> {
    // A stored block in front puts the vocabulary back in the window.
    let length = VOCABULARY.len() as u16;
    let stream = [&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), VOCABULARY, packed].concat();
    match decompress_to_vec_with_limit(&stream, VOCABULARY.len() + limits::DOCUMENT_BYTES) {
        Ok(mut bytes) => String::from_utf8(bytes.split_off(VOCABULARY.len())).map_err(|_| LinkError::Damaged),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(LinkError::TooLarge),
        Err(_) => Err(LinkError::Damaged),
    }
}
