//! The hidden first line by which a later run knows a comment. Pull requests store it, so keep reading `v1`.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

const OPENING: &str = "<!-- banister:";
pub const SUMMARY: &str = "summary";
pub const REVIEW: &str = "review";

/// The markers of one `--id`.
pub struct Markers {
    prefix: String,
}

impl Markers {
    pub fn new(id: &str) -> Self {
        let id = if id.is_empty() { "default" } else { id };
        Self {
            prefix: format!(
                "{OPENING}v1 id={} key=",
                utf8_percent_encode(id, NON_ALPHANUMERIC)
            ),
        }
    }

    pub fn mark(&self, key: &str, text: &str) -> String {
        format!("{}{key} -->\n{}", self.prefix, text.trim_end())
    }

    /// Only a marker at the very start counts, so a quotation of one does not.
    pub fn key<'a>(&self, body: &'a str) -> Option<&'a str> {
        Some(body.strip_prefix(&self.prefix)?.split_once(" -->")?.0)
    }
}

/// Whether any run of Banister wrote this, under any `--id`.
pub fn is_marked(body: &str) -> bool {
    body.starts_with(OPENING)
}
