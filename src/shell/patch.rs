//! The `apply_patch` format, in which Codex and Copilot edit files.

use crate::shell::workspace::Mode;

/// What a patch does to one file.
#[derive(Debug)]
pub struct Edit {
    pub path: String,
    pub mode: Mode,
    pub added: String,
}

/// More lenient than the clients, so that no patch that they accept hides a file.
pub fn edits(patch: &str) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    let mut has_context = false;
    for line in patch.lines() {
        if let Some((edit, added)) = edits.last_mut().zip(line.strip_prefix('+')) {
            edit.added.extend([added, "\n"]);
            continue;
        }
        // A header may be indented, except where that makes it a line of context.
        let header = line
            .trim()
            .strip_prefix("*** ")
            .filter(|_| !(has_context && line.starts_with(' ')));
        let Some((verb, path)) = header.and_then(|header| header.split_once(':')) else {
            continue;
        };
        let mode = match verb {
            "Add File" | "Update File" => Mode::Write,
            "Delete File" => Mode::Delete,
            "Move to" => {
                edits
                    .last_mut()
                    .into_iter()
                    .for_each(|source| source.mode = Mode::Move);
                Mode::Write
            }
            _ => continue,
        };
        has_context = matches!(verb, "Update File" | "Move to");
        edits.push(Edit {
            path: path.trim().to_owned(),
            mode,
            added: String::new(),
        });
    }
    edits
}
