//! Parses only the part of a large file that a change touches.

use std::ops::Range;

/// Shorter items are kept: they are the imports, constants and flags that the others use.
const MIN_DROPPED_LINES: usize = 12;

/// The text with each long top-level item emptied, unless one of the `edited` lines lies in it.
/// Those count from 0 and are in order. Line numbers stay as they were.
///
/// Items are told by layout alone, so fall back on the whole text if this one does not parse.
pub fn only(text: &str, edited: &[Range<usize>]) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_in_one_item =
        |above: &&str, below: &&str| !above.trim().is_empty() || !starts_item(below);
    let (mut kept, mut start) = (String::new(), 0);
    for item in lines.chunk_by(is_in_one_item) {
        let end = start + item.len();
        let next_edit = edited.get(edited.partition_point(|edit| edit.end < start));
        if item.len() < MIN_DROPPED_LINES || next_edit.is_some_and(|edit| edit.start <= end) {
            kept.extend(item.iter().copied());
        } else {
            kept.push_str(&"\n".repeat(item.len()));
        }
        start = end;
    }
    kept
}

fn starts_item(line: &str) -> bool {
    line.starts_with(|c: char| c.is_alphabetic() || "@#/".contains(c))
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_items_without_an_edit_are_emptied() {
        let function = |name| format!("def {name}():\n{}\n", "    a()\n\n".repeat(6));
        let text = format!("import a\n\n{}{}", function("f"), function("g"));
        let expected = format!("import a\n\n{}{}", "\n".repeat(14), function("g"));
        assert_eq!(super::only(&text, &[19..20, 21..22]), expected);
    }
}
