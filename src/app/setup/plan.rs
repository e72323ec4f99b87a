//! What `init` means to write, and to say.

use std::path::PathBuf;

use crate::app::file_change::Change;

/// Something that should be in one file.
pub struct Item {
    pub path: PathBuf,
    pub change: Change,
}

#[derive(Default)]
pub struct Plan {
    pub items: Vec<Item>,
    /// What was found, and what could not be done.
    pub notes: Vec<String>,
    /// What is left for the person.
    pub next_steps: Vec<String>,
}

impl Plan {
    pub fn add(&mut self, path: PathBuf, change: Change) {
        self.items.push(Item { path, change });
    }
}
