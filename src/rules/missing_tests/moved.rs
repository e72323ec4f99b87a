//! Code that was split off from other files is no newer than a renamed file.

use std::collections::HashSet;

use super::outlines::Outlines;
use crate::git::{ChangeSet, Entry};
use crate::source::Role;

/// Shorter lines, such as `return nil`, are alike in all code.
const MIN_LINE_LENGTH: usize = 12;

/// Drops the sources that took more than two thirds of their lines from others.
pub fn drop_moved<'a>(outlines: &Outlines<'a>, sources: &mut Vec<&'a str>) {
    if sources.is_empty() {
        return;
    }
    let removed = removed_lines(outlines.change);
    sources.retain(|path| {
        let (text, outline) = (outlines.text(path), outlines.get(path));
        let lines: HashSet<&str> = (1..)
            .zip(text.lines())
            .filter(|(number, _)| outline.code_lines.contains(number))
            .map(|(_, line)| comparable(line))
            .filter(|line| line.len() >= MIN_LINE_LENGTH)
            .collect();
        let moved = lines.iter().filter(|line| removed.contains(**line)).count();
        moved * 3 <= lines.len() * 2
    });
}

fn removed_lines(change: &ChangeSet) -> HashSet<String> {
    let files = change.files.iter();
    let old_sources: Vec<&Entry> = files
        .filter(|file| !file.before.is_empty() && Role::of(&file.path) == Role::Source)
        .collect();
    change.preload(old_sources.iter().copied());
    let mut removed = HashSet::new();
    for file in old_sources {
        let before = change.before(file).unwrap_or_default();
        let after = change.after(file).unwrap_or_default();
        let kept: HashSet<&str> = after.lines().map(comparable).collect();
        let lines = before.lines().map(comparable);
        removed.extend(lines.filter(|line| !kept.contains(line)).map(String::from));
    }
    removed
}

/// Code that moves to a file of its own is often indented anew and made public.
fn comparable(line: &str) -> &str {
    line.trim()
        .trim_start_matches("export ")
        .trim_start_matches("pub ")
}
