//! Whether gates are given fewer paths or packages than one that they follow.

use std::collections::BTreeSet;

use super::gate::Gate;
use super::purpose::Purpose;
use super::reader::Reader;
use crate::base::paths;
use crate::git::ChangeSet;
use crate::project::selection::{Patterns, Syntax};
use crate::source::{Role, is_test_folder};

/// Naming one of these folders spells out what a tool would find by itself.
const SOURCE_FOLDERS: &[&str] = &["src", "lib"];

impl Reader<'_> {
    pub(super) fn is_narrowed(&self, old: &Gate, successors: &[&Gate]) -> bool {
        self.loses_parts(old, successors) || self.loses_paths(old, successors)
    }

    fn loses_parts(&self, old: &Gate, successors: &[&Gate]) -> bool {
        let kept: BTreeSet<&String> = successors.iter().flat_map(|gate| &gate.parts).collect();
        let is_open = |part: &&String| part.contains(['$', '*']);
        if successors.iter().any(|gate| gate.parts.is_empty()) || kept.iter().any(is_open) {
            return false;
        }
        if old.parts.is_empty() {
            // Several runs of one part each are the old run, split up.
            return successors.len() == 1;
        }
        let is_renamed = kept.iter().any(|part| !old.parts.contains(*part));
        !is_renamed
            && old
                .parts
                .iter()
                .any(|part| !kept.contains(part) && !self.is_deleted(part))
    }

    fn loses_paths(&self, old: &Gate, successors: &[&Gate]) -> bool {
        let is_computed = |gate: &Gate| {
            gate.paths.iter().any(|path| path.contains('$')) || gate.site.folder.contains('$')
        };
        let is_as_wide = |new: &&Gate| {
            let is_as_before = new.paths == old.paths && new.possible_paths == old.possible_paths;
            let is_spelt_out =
                old.paths.is_empty() && new.paths.iter().any(|path| is_usual_root(path));
            is_computed(new) || new.site.folder == old.site.folder && (is_as_before || is_spelt_out)
        };
        if is_computed(old) || successors.iter().any(is_as_wide) {
            return false;
        }
        let before = Scope::of(old, self.change);
        let after: Vec<Scope> = successors
            .iter()
            .map(|gate| Scope::of(gate, self.change))
            .collect();
        let is_lost = |path: &str| !after.iter().any(|scope| scope.has(path));

        let role = if old.purpose == Purpose::Test {
            Role::Test
        } else {
            Role::Source
        };
        let is_checked = |path: &&str| {
            let is_of_language =
                old.extensions.is_empty() || old.extensions.contains(&paths::extension(path));
            is_of_language && Role::of(path) == role && before.has(path)
        };
        let files = self.change.head_files_in(&old.site.folder).iter();
        let mut checked = files
            .map(|file| file.path.as_str())
            .filter(is_checked)
            .peekable();
        if checked.peek().is_some() {
            return checked.any(is_lost);
        }
        // With no file to go by, the paths are compared as they are written.
        let extension = old.extensions.first().copied().unwrap_or("txt");
        let examples = before.examples(extension);
        let is_inside = after
            .iter()
            .flat_map(|it| it.examples(extension))
            .all(|path| before.has(&path));
        is_inside
            && examples.iter().any(|path| is_lost(path))
            && !old.paths.iter().any(|path| self.is_deleted(path))
    }
}

fn is_usual_root(path: &str) -> bool {
    let name = paths::resolve("", path);
    is_test_folder(&name) && !name.contains('/') && name != "e2e"
        || SOURCE_FOLDERS.contains(&name.as_str())
}

/// The files that a gate is given.
struct Scope<'g> {
    gate: &'g Gate,
    patterns: Patterns,
}

impl<'g> Scope<'g> {
    fn of(gate: &'g Gate, change: &ChangeSet) -> Self {
        let is_folder = |word: &&String| {
            !change
                .head_files_in(&paths::resolve(&gate.site.folder, word))
                .is_empty()
        };
        let given = gate
            .paths
            .iter()
            .chain(gate.possible_paths.iter().filter(is_folder));
        let mut globs: Vec<&str> = given.map(String::as_str).collect();
        if globs.is_empty() {
            globs.push(".");
        }
        Self {
            gate,
            patterns: Patterns::new(&gate.site.folder, globs, Syntax::Glob),
        }
    }

    fn has(&self, path: &str) -> bool {
        // Some runners take an operand for any part of a path.
        let is_in_name = |part: &String| {
            !part.contains(['/', '.']) && paths::file_name(path).contains(part.as_str())
        };
        self.patterns.matches(path) != Some(false)
            || self.gate.extensions.contains(&"js") && self.gate.paths.iter().any(is_in_name)
    }

    /// A file for each path. For a folder it lies one level down, since Go tells the two apart.
    fn examples(&self, extension: &str) -> Vec<String> {
        let examples = self.patterns.patterns.iter().map(|pattern| {
            let example = pattern.example(extension);
            match paths::extension(&pattern.text) {
                "" => paths::join(paths::parent(&example), &format!("folder/file.{extension}")),
                _ => example,
            }
        });
        examples.collect()
    }
}
