//! What a file is to its project, by the conventions of its language. Nothing here reads or lists files.

mod content;
mod language;
mod role;

pub use content::{code_lines, inline_test_lines, is_marked_generated};
pub use language::Language;
pub use role::{Role, is_test_folder, tested_name};

use crate::base::paths;

/// The file's name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = paths::file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
