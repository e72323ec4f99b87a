use std::cell::LazyCell;
use std::collections::HashSet;

use memchr::memmem;

use super::{Draft, Rule, Sink};
use crate::base::fences::Fences;
use crate::base::finding::Level;
use crate::base::paths;
use crate::rules::subject::{ScreenedFile, Subject};
use crate::source::tree::{Node, Syntax};
use crate::source::{self, Role};

pub static RULE: Rule = Rule {
    id: "conflict-marker",
    level: Level::Deny,
    finds: "a half-done merge",
    example: "```diff
--- shipping.py
+<<<<<<< HEAD
 FEE = 499
+=======
+FEE = 599
+>>>>>>> new-prices
```",
    page: "\
A file that keeps git's conflict markers holds both sides of a merge, and usually no longer parses. \
The rule reports an added line that starts with `<<<<<<<`, `|||||||` or `>>>>>>>` and a label, once for \
each conflict. A row of `=` alone, a heading's underline, an indented example, a code block in Markdown \
or AsciiDoc and a `SEARCH`/`REPLACE` edit block pass. Markers in a test's fixture or multi-line string \
only warn.

Keep the right text and delete the markers. To show a conflict in a document, indent it or put it in a \
code block.",
    check,
};

const HELP: &str =
    "The merge is not finished. Keep the right text from both sides, and delete the marker lines.";

pub fn screen(text: &str) -> bool {
    ["<<<<<<< ", "||||||| ", ">>>>>>> "]
        .iter()
        .any(|marker| memmem::find(text.as_bytes(), marker.as_bytes()).is_some())
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Lines(screened) = subject else {
        return;
    };
    screened
        .passing(screen)
        .for_each(|file| in_file(&file, sink));
}

fn in_file(file: &ScreenedFile, sink: &mut Sink) {
    let extension = paths::extension(file.path);
    let (mut fences, mut in_listing, mut is_reported) = (Fences::default(), false, false);
    let test_data = LazyCell::new(|| test_data_lines(file));
    for (line, number) in file.text.split_inclusive('\n').zip(1..) {
        let is_example = match extension {
            "md" | "mdx" | "mdc" | "markdown" => fences.enclose(line),
            "adoc" | "asciidoc" => {
                in_listing ^= matches!(line.trim_end(), "----" | "....");
                in_listing
            }
            _ => false,
        };
        let Some(sign) = marker(line) else { continue };
        is_reported &= sign != '<';
        if !is_example && !is_reported && file.adds(number) {
            let ceiling = if test_data.contains(&number) {
                Level::Warn
            } else {
                Level::Deny
            };
            let message = format!("the conflict marker `{}` is left in the file", &line[..7]);
            sink.push(
                Draft::new(message, HELP)
                    .path(file.path)
                    .line(number)
                    .at_most(ceiling),
            );
            is_reported = true;
        }
        is_reported &= sign != '>';
    }
}

/// The marker's character. Git writes seven, or eight around a conflict between renamed files.
fn marker(line: &str) -> Option<char> {
    let sign = line
        .chars()
        .next()
        .filter(|sign| matches!(sign, '<' | '|' | '>'))?;
    let rest = line.trim_start_matches(sign);
    let label = rest.strip_prefix(' ')?.trim();
    let is_label = label.contains(char::is_alphanumeric)
        && !matches!(label, "SEARCH" | "REPLACE")
        && !label.ends_with(['<', '|', '>']);
    (matches!(line.len() - rest.len(), 7 | 8) && is_label).then_some(sign)
}

/// The lines on which a test may hold a conflict on purpose: all of a fixture, and those in strings.
fn test_data_lines(file: &ScreenedFile) -> HashSet<usize> {
    if !Role::of(file.path).is_for_testing() {
        return HashSet::new();
    }
    let mut folders = paths::parent(file.path).split('/');
    let is_fixture = folders.any(|folder| folder.contains("fixture") || folder == "testdata")
        || !source::is_code(file.path) && file.path.contains("conflict");
    if is_fixture {
        return (1..=file.text.lines().count()).collect();
    }
    let Ok(tree) = source::parse(file.path, &file.text) else {
        return HashSet::new();
    };
    let strings = tree
        .root
        .descendants()
        .filter(|node| node.is(Syntax::String));
    strings.flat_map(Node::lines).collect()
}
