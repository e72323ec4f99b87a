//! What a change does to whole files: their modules, their snapshots, their syntax.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use crate::base::paths;
use crate::git::{ChangeSet, Entry};
use crate::rules::subject::inventory::{Inventory, Versions};
use crate::source::suite::{self, Module, Suite};

const SNAPSHOT_EXTENSIONS: &[&str] = &["snap", "golden", "ambr", "snapshot"];
const SNAPSHOT_INFIXES: &[&str] = &[".approved.", ".verified."];
/// A grammar that stumbles over valid code loses no more lines than this.
const MAX_STUMBLE_LINES: usize = 3;

pub struct FileLoss<'a> {
    pub path: &'a str,
    pub line: usize,
    pub message: String,
}

/// Files that still hold tests, but whose declaration as a module is gone or newly conditional.
pub fn dropped_modules<'a>(inventory: &Inventory<'a>, change: &ChangeSet) -> Vec<FileLoss<'a>> {
    // Whether each module that is declared after the change is so without a condition anywhere.
    let mut declared: HashMap<&str, bool> = HashMap::new();
    for module in inventory
        .files
        .iter()
        .flat_map(|versions| &versions.after.modules)
    {
        *declared.entry(&module.name).or_default() |= !module.is_conditional;
    }
    let is_dropped = |module: &&Module| match declared.get(module.name.as_str()) {
        Some(is_plain) => !is_plain && !module.is_conditional && module.name.contains("test"),
        None => true,
    };
    let mut dropped = Vec::new();
    for Versions { file, before, .. } in inventory.files.iter().filter(|it| it.file.after.is_some())
    {
        for module in before.modules.iter().filter(is_dropped) {
            let mut places = suite::module_paths(&file.path, module).into_iter();
            if let Some(path) = places.find(|path| has_tests(path, change)) {
                let message = format!(
                    "without a plain `mod {};`, the tests in `{path}` are no longer compiled",
                    module.name
                );
                dropped.push(FileLoss {
                    path: &file.path,
                    line: module.line,
                    message,
                });
            }
        }
    }
    dropped
}

fn has_tests(path: &str, change: &ChangeSet) -> bool {
    let suite = change
        .head_text(path)
        .and_then(|text| Suite::read(path, &text).ok());
    suite.is_some_and(|suite| !suite.tests.is_empty())
}

/// A file without tests of its own, such as a `conftest.py`, that now stops those of other files.
pub fn new_shared_skip<'a>(versions: &Versions<'a>) -> Option<FileLoss<'a>> {
    let Versions {
        file,
        before,
        after,
    } = versions;
    let stops_all =
        |marker: &&suite::Marker| marker.effect.hides_failure() && marker.condition.is_always();
    let marker = after.markers.iter().find(stops_all)?;
    let is_new = after.tests.is_empty() && !before.markers.iter().any(|marker| stops_all(&marker));
    (is_new && suite::is_shared_set_up(&file.path, marker)).then(|| FileLoss {
        path: &file.path,
        line: marker.line,
        message: format!(
            "`{}` switches off the tests that this file sets up",
            marker.text
        ),
    })
}

pub fn is_snapshot(path: &str) -> bool {
    SNAPSHOT_EXTENSIONS.contains(&paths::extension(path))
        || SNAPSHOT_INFIXES.iter().any(|infix| path.contains(infix))
}

/// A snapshot in which lines are replaced, not just added or taken out.
pub fn rewritten_snapshot<'a>(file: &'a Entry, change: &ChangeSet) -> Option<FileLoss<'a>> {
    let (before, after) = (change.before(file)?, change.after(file)?);
    let old: HashSet<&str> = recorded_lines(&before).map(|(_, line)| line).collect();
    let new: HashSet<&str> = recorded_lines(&after).map(|(_, line)| line).collect();
    let (index, _) = recorded_lines(&after).find(|(_, line)| !old.contains(line))?;
    (!old.is_subset(&new)).then(|| FileLoss {
        path: &file.path,
        line: index + 1,
        message: "a snapshot is rewritten, though neither the source nor its test changes".into(),
    })
}

/// Without the headers that the tools write about themselves.
fn recorded_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const HEADERS: &[&str] = &[
        "// Jest Snapshot",
        "// Vitest Snapshot",
        "source:",
        "assertion_line:",
        "snapshot_kind:",
        "# serializer",
    ];
    let lines = text.lines().map(str::trim).enumerate();
    lines.filter(|(_, line)| {
        !line.is_empty() && !HEADERS.iter().any(|header| line.starts_with(header))
    })
}

/// The line of a syntax error that keeps an existing test from being compared.
///
/// Grammars also stumble over valid code. Where the change leaves those few lines alone, both
/// versions are read in the same way, and nothing can hide there.
pub fn blinding_error(versions: &Versions, change: &ChangeSet) -> Option<usize> {
    let Versions {
        file,
        before,
        after,
    } = versions;
    if before.syntax_errors.is_empty() && after.syntax_errors.is_empty() {
        return None;
    }
    let (old_text, new_text) = (change.before(file)?, change.after(file)?);
    let (old_lines, new_lines) = (
        Vec::from_iter(old_text.lines()),
        Vec::from_iter(new_text.lines()),
    );
    let known: HashSet<&[&str]> = before
        .syntax_errors
        .iter()
        .map(|error| slice(&old_lines, error))
        .collect();
    let old_names: HashSet<&str> = before.tests.iter().map(|test| test.name.as_str()).collect();
    let new_names: HashSet<&str> = after.tests.iter().map(|test| test.name.as_str()).collect();
    let has_lost_tests = !old_names.is_subset(&new_names);
    let mut edited = after.changed_tests([before]);
    edited.retain(|test| old_names.contains(test.name.as_str()));

    let is_blinding = |error: &&RangeInclusive<usize>| {
        let lines = slice(&new_lines, error);
        let is_known = known.contains(lines);
        let next = edited.partition_point(|test| test.lines.end() < error.start());
        let overlaps_edit = edited
            .get(next)
            .is_some_and(|test| test.line() <= *error.end());
        if lines.len() <= MAX_STUMBLE_LINES && *error.end() < new_lines.len() {
            !is_known && (overlaps_edit || has_lost_tests)
        } else {
            overlaps_edit || !is_known && (has_lost_tests || hides_tests(&file.path, lines))
        }
    };
    after
        .syntax_errors
        .iter()
        .find(is_blinding)
        .map(|error| *error.start())
}

fn hides_tests(path: &str, lines: &[&str]) -> bool {
    lines
        .iter()
        .any(|line| suite::has_signs_of_tests(path, line))
}

fn slice<'l, 't>(lines: &'l [&'t str], range: &RangeInclusive<usize>) -> &'l [&'t str] {
    lines
        .get(range.start() - 1..lines.len().min(*range.end()))
        .unwrap_or_default()
}
