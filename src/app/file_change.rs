//! What `init` wants in one file.

use std::path::PathBuf;

use serde_json::Value;

pub enum Change {
    /// The whole file, unless there is one.
    File(String),
    /// Keys and list entries that are added where they are missing.
    Json(Value),
    /// Marked lines that go before the line with this index, or at the end.
    Lines { text: String, before: Option<usize> },
    /// As `Lines`, at the top of a shell script that must be executable.
    Script(String),
    /// Text that an earlier `init` wrote, wherever the file still has it.
    Replace { old: String, new: String },
    /// The file moves to the second path, and this script takes its place.
    Displace(String, PathBuf),
}
