//! What `init` means to write, and to say.

use std::path::{Path, PathBuf};

use super::layout;
use crate::app::agent::Agent;
use crate::app::file_change::Change;
use crate::project::formatters::{Formatters, Style};

/// What the person asked for.
#[derive(Default)]
pub struct Choices<'a> {
    /// With none, those in use are set up.
    pub agents: &'a [&'static Agent],
    pub action: Option<&'a str>,
    pub with_template: bool,
    pub is_strict: bool,
    pub omits_permissions: bool,
}

/// Something that should be in one file.
pub struct Item {
    pub path: PathBuf,
    pub change: Change,
    pub style: Style,
}

#[derive(Default)]
pub struct Plan {
    pub items: Vec<Item>,
    /// What was found, and what could not be done.
    pub notes: Vec<String>,
    /// What is left for the person.
    pub next_steps: Vec<String>,
    /// What the person must mend before anything is written.
    pub obstacles: Vec<String>,
    /// The commands of the checks were guessed just now, and nobody has seen them work.
    pub has_new_checks: bool,
    pub(super) formatters: Formatters,
}

impl Plan {
    pub fn add(&mut self, path: PathBuf, mut change: Change) {
        let style = self.formatters.style_of(&path);
        if let Change::File(text) = &mut change {
            if is_yaml(&path) {
                *text = layout::restyle_yaml(text, &style);
            }
            *text = layout::with_line_endings(text, &style);
        }
        self.items.push(Item {
            path,
            change,
            style,
        });
    }

    /// Upgrades text that an earlier `init` wrote, if the file still has it.
    pub fn replace(&mut self, path: &Path, old: String, new: String) {
        self.add(path.to_owned(), Change::Replace { old, new });
    }
}

pub fn is_yaml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "yml" || extension == "yaml")
}
