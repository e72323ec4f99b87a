use memchr::memmem;

use super::{Draft, Rule, Sink};
use crate::base::fences::Fences;
use crate::base::finding::Level;
use crate::base::paths;
use crate::rules::subject::{ScreenedFile, Subject};
use crate::source::layout::{Language, Role};

pub static RULE: Rule = Rule {
    id: "conflict-marker",
    level: Level::Deny,
    finds: "a half-done merge",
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
    let mut offset = 0;
    for (line, number) in file.text.split_inclusive('\n').zip(1..) {
        let before = &file.text[..offset];
        offset += line.len();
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
            let ceiling = if is_test_data(file.path, before) {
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

/// Whether a test may hold the conflict on purpose. `before` is the file up to the marker.
fn is_test_data(path: &str, before: &str) -> bool {
    let is_inside = |quote: &str| before.matches(quote).count() % 2 == 1;
    let is_fixture = || {
        paths::parent(path)
            .split('/')
            .any(|folder| folder.contains("fixture") || folder == "testdata")
    };
    Role::of(path).is_for_testing()
        && (is_fixture()
            || match Language::of(path) {
                Some(Language::JavaScript | Language::Go) => is_inside("`"),
                Some(Language::Rust) => before.rfind("r#\"") > before.rfind("\"#"),
                Some(_) => is_inside("\"\"\"") || is_inside("'''"),
                None => path.contains("conflict"),
            })
}
