use std::collections::HashMap;
use std::rc::Rc;

use super::listing::{self, Row};
use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::{paths, text, threads};
use crate::rules::subject::{ScreenedFile, Subject};
use crate::source::suppressions::{self, Standing, Suppression};
use crate::source::{self, Role};

pub static RULE: Rule = Rule {
    id: "suppression",
    level: Level::Warn,
    finds: "new comments and attributes that silence a linter, a type checker or coverage",
    example: "```diff
--- cart.ts
+// @ts-ignore
 const total: number = price()
```",
    page: "\
A suppression turns a check green without fixing what it found. The rule lists, in one finding, those \
that a change adds: `eslint-disable`, `@ts-ignore`, `noqa`, `type: ignore`, `nolint`, `#[allow(...)]`, \
`@SuppressWarnings`, `pragma: no cover` and their relatives. One that names its rule and gives a reason on \
the same line passes, as does `@ts-expect-error` with a reason. One that stays as it was while its line \
moves or is edited, a mention in a string or in prose, and generated or vendored code pass too.

One that turns a tool off for all of a source that it checked before, such as `@ts-nocheck` or a bare \
`eslint-disable`, is a finding of its own. That is an `ask`, unless the policy gives this rule a level.

Fix what the tool reports. If the tool is wrong, name the one rule to silence and say why beside it.",
    check,
};

const HELP: &str = "A suppression hides what a tool would report. Fix the cause, or silence only the one rule and say why.";

const PROSE_EXTENSIONS: &[&str] = &["md", "txt", "patch", "diff"];

pub fn screen(text: &str) -> bool {
    suppressions::candidate_lines(text).next().is_some()
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Lines(screened) = subject else {
        return;
    };
    if screened.is_inventory {
        return;
    }
    let mut listed = Vec::new();
    for file in screened.passing(screen).filter(is_worth_parsing) {
        let earlier: Vec<Rc<str>> = file.earlier().collect();
        for found in added(&file, &earlier) {
            // A new file was never checked, so the change takes nothing away.
            if found.standing == Standing::WholeFile
                && !earlier.is_empty()
                && Role::of(file.path) == Role::Source
            {
                let message = format!("`{}` turns a check off for this whole file", found.name);
                let draft = Draft::new(message, HELP).path(file.path).line(found.line);
                sink.push(draft.by_default(Level::Ask));
                continue;
            }
            let spelled: Vec<&str> = found.text.split_whitespace().collect();
            let row = Row {
                path: file.path.to_owned(),
                line: Some(found.line),
                text: sink
                    .policy
                    .scanner()
                    .redact(&spelled.join(" "))
                    .shorten(100)
                    .into(),
            };
            listed.push((found.name, row));
        }
    }
    for group in sink.by_level(listed, |(_, row)| &row.path) {
        let (names, rows): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let count = text::count(rows.len(), "new suppression");
        let message = format!("{count}: {}", listing::names(names));
        if let Some(draft) = listing::draft(&rows, message, HELP) {
            sink.push(draft);
        }
    }
}

/// Whether the file is code that a person wrote, and an added line spells a directive.
fn is_worth_parsing(file: &ScreenedFile) -> bool {
    let role = Role::of(file.path);
    let is_prose = matches!(role, Role::Docs | Role::TestSupport) && !source::is_code(file.path)
        || PROSE_EXTENSIONS.contains(&paths::extension(file.path));
    !is_prose
        && role != Role::Generated
        && !source::is_marked_generated(&file.text)
        && suppressions::candidate_lines(&file.text).any(|line| file.adds(line))
}

/// The unjustified ones on added lines, as far as the file has more of each than it had.
fn added<'a>(file: &'a ScreenedFile, earlier: &[Rc<str>]) -> Vec<Suppression<'a>> {
    let (path, text) = (file.path, &*file.text);
    let earlier: Vec<&str> = earlier
        .iter()
        .map(Rc::as_ref)
        .filter(|old| screen(old))
        .collect();
    let (before, mut now) = threads::join(
        || Vec::from_iter(earlier.iter().flat_map(|old| suppressions::find(path, old))),
        || suppressions::find(path, text),
    );
    let mut surplus: HashMap<&str, isize> = HashMap::new();
    for found in &now {
        *surplus.entry(found.text).or_default() += 1;
    }
    for found in &before {
        *surplus.entry(found.text).or_default() -= 1;
    }
    now.retain(|found| {
        if found.standing == Standing::Justified || !file.adds(found.line) {
            return false;
        }
        let left = surplus.entry(found.text).or_default();
        *left -= 1;
        *left >= 0
    });
    now
}
