//! Parses only the part of a large file that a change touches.

use std::ops::Range;

use super::indented;

/// Shorter items are kept: they are the imports, constants and flags that the others use.
const MIN_DROPPED_LINES: usize = 12;
/// What these open belongs to the function around them, so it stays.
const CONTROL_WORDS: &[&str] = &[
    "if", "elif", "else", "for", "foreach", "while", "switch", "match", "when", "case", "try",
    "catch", "except", "with", "using", "return",
];

/// The text with each long top-level item, method and inner function emptied, unless one of the `edited` lines lies in it.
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
        if item.len() < MIN_DROPPED_LINES {
            kept.extend(item.iter().copied());
        } else if is_edited(start..end, edited) {
            push_without_inner_functions(item, start, edited, &mut kept);
        } else {
            kept.push_str(&"\n".repeat(item.len()));
        }
        start = end;
    }
    kept
}

fn is_edited(lines: Range<usize>, edited: &[Range<usize>]) -> bool {
    let next = edited.get(edited.partition_point(|edit| edit.end < lines.start));
    next.is_some_and(|edit| edit.start <= lines.end)
}

/// `first` is the number of the item's first line.
fn push_without_inner_functions(
    item: &[&str],
    first: usize,
    edited: &[Range<usize>],
    kept: &mut String,
) {
    let mut at = 0;
    while let Some(line) = item.get(at) {
        kept.push_str(line);
        let body = opens_function(line)
            .then(|| indented::body(&item[at..]))
            .flatten()
            .filter(|body| body.start == 1 && body.len() >= MIN_DROPPED_LINES)
            .filter(|body| !is_edited(first + at..first + at + body.end, edited));
        if let Some(body) = body {
            kept.push_str(&indented::stand_in(&item[at + 1..at + body.end], "rest();"));
            at += body.len();
        }
        at += 1;
    }
}

fn opens_function(line: &str) -> bool {
    let code = line.trim();
    let first_word = code.split(|c: char| !c.is_alphabetic()).next();
    let has_parameters =
        code.contains('(') && code.matches('(').count() == code.matches(')').count();
    code.starts_with(char::is_alphabetic)
        && !first_word.is_some_and(|word| CONTROL_WORDS.contains(&word))
        && (has_parameters || code.ends_with("=> {"))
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

    #[test]
    fn an_edited_item_keeps_its_branches_and_loses_its_other_functions() {
        let block = |head: &str, body: &str| format!("  {head} {{\n{body}  }}\n");
        let body = "    a()\n".repeat(12);
        let file = |inner: &str| {
            let (inner, branch) = (block("function g()", inner), block("if (b)", &body));
            format!("function f() {{\n{inner}{branch}  return 1\n}}\n")
        };
        let emptied = format!("    rest();{}", "\n".repeat(12));
        assert_eq!(super::only(&file(&body), &[29..30, 30..31]), file(&emptied));
    }
}
