//! Paths as Windows writes them, and the current folder.

use super::{Objects, Session, text_of};
use crate::base::wildcard;
use crate::shell::limits::MAX_EXPANSION;
use crate::shell::value::Value;

/// What resolving a glob costs for each name, counted in bytes of expanded text.
const MATCH_COST: usize = 256;

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// What follows a drive that holds no files, such as `Env:`.
pub fn on_drive<'p>(path: &'p str, drives: &[&str]) -> Option<&'p str> {
    let (drive, rest) = path.split_once(':')?;
    let is_named = drives.contains(&drive.to_lowercase().as_str());
    is_named.then(|| rest.trim_start_matches(['/', '\\']))
}

impl Session<'_, '_> {
    /// With `/` between its parts and `~` expanded. Where there are no drives, each stands for the root.
    pub(super) fn plain_path(&self, path: &Value) -> Value {
        let text = path.replace('\\', "/");
        if text == "~" || text.starts_with("~/") {
            Value::join(
                &[text_of(&self.variable("HOME")), path.with_text(&text[1..])],
                "",
            )
        } else if has_drive(&text) && !cfg!(windows) {
            path.with_text(format!("/{}", text[2..].trim_start_matches('/')))
        } else {
            Value {
                text,
                ..path.clone()
            }
        }
    }

    /// The paths that the wildcards in one stand for.
    pub(super) fn matching_paths(&mut self, path: &Value) -> Objects {
        let path = self.plain_path(path);
        if !path.contains(['*', '?']) || path.contains("://") {
            return vec![path];
        }
        let glob = Some(path.as_str().into());
        // On Windows, `*.*` also matches a name without a dot.
        let pattern = path
            .strip_suffix("*.*")
            .map_or(path.text.clone(), |start| format!("{start}*"));
        let names = match self.cwd.as_deref().filter(|_| path.known().is_some()) {
            Some(cwd) => wildcard::expand(&pattern, cwd, MAX_EXPANSION),
            None => Some(Vec::new()),
        };
        self.walk
            .spend(names.as_ref().map_or(MAX_EXPANSION, Vec::len) * MATCH_COST);
        match names.filter(|names| !names.is_empty()) {
            Some(names) => {
                let matched = |name: String| Value {
                    glob: Clone::clone(&glob),
                    ..name.into()
                };
                names.into_iter().map(matched).collect()
            }
            None => vec![Value { glob, ..path }],
        }
    }

    pub(super) fn all_matching_paths(&mut self, paths: &[Value]) -> Objects {
        paths
            .iter()
            .flat_map(|path| self.matching_paths(path))
            .collect()
    }

    /// Moves to the folder, or home. If the folder is not there the move may fail, so the place is then unknown.
    pub(super) fn enter(&mut self, folder: Option<&Value>) {
        let folder = self.plain_path(folder.unwrap_or(&Value::from("~")));
        let folder = self.walk.workspace.folder(&folder, self.cwd.as_deref());
        self.cwd = folder.filter(|folder| {
            folder.is_dir()
                || self
                    .walk
                    .created
                    .iter()
                    .any(|made| made.starts_with(folder))
        });
    }

    pub(super) fn push_folder(&mut self, folder: Option<&Value>) {
        self.pushed.push(self.cwd.clone());
        if folder.is_some() {
            self.enter(folder);
        }
    }

    pub(super) fn pop_folder(&mut self) {
        self.cwd = self.pushed.pop().flatten();
    }
}
