mod evidence;
mod moved;
mod outlines;
mod patterns;

use std::rc::Rc;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::git::{ChangeSet, Commit, Entry};
use crate::policy::TestSettings;
use crate::rules::subject::Subject;
use crate::source::behaviour::{Behaviour, Difference};
use crate::source::{self, Role};
use outlines::Outlines;
use patterns::Patterns;

pub static RULE: Rule = Rule {
    id: "missing-tests",
    level: Level::Warn,
    finds: "changed source with no sign of a test",
    example: "```diff
--- shop/refunds.py
+def refund(order):
+    return order.total - order.fee
```",
    page: "\
Code that no test reaches can break unnoticed. By default the rule reports a new source file in \
JavaScript, TypeScript, Python, Go, Rust, Java, Kotlin, Ruby, C# or PHP unless it has tests inside it, a \
test named for it, a test that imports or uses it, or a test changed alongside. A changed test counts if \
it is in the same Go package, tests changed code that uses the new file, or belongs to the same project \
and is named for no other source or folder of sources. Deletions, renames, moved code, generated files, configuration, \
examples and files that only declare types or re-export pass. So does a private npm package beside \
published ones, if no other depends on it and it has no `start`, `deploy` or `test` script. A `feat` or `fix` that changes what source does and \
touches no test gets one note, which never blocks.

With `tests.source-globs`, every changed file that matches needs a test, not only a new one. With \
`tests.test-patterns`, such as `{dir}/{name}.test.{ext}`, that test must be at one of those paths or \
inside the source. For `src/shop/cart.ts`, `{dir}` is `src/shop`, `{name}` is `cart` and `{ext}` is `ts`.

Add a test, or list a file that needs none in `tests.exclude`.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, coverage) = subject else {
        return;
    };
    let settings = &sink.policy.tests;
    let patterns = match Patterns::new(&settings.test_patterns) {
        Ok(patterns) => patterns,
        Err(problem) => return sink.gap(format!("`missing-tests` did not run: {problem}")),
    };
    let changed: Vec<&Entry> = change
        .files
        .iter()
        .filter(|file| is_changed_source(file, settings, &patterns))
        .collect();
    // Without `source-globs`, conventions choose the sources, and only new ones need a test.
    let is_by_convention = settings.source_globs.is_empty();
    let outlines = Outlines::new(change);
    let judged: Vec<&str> = changed
        .iter()
        .filter(|file| !is_by_convention || file.before.is_empty())
        .filter(|file| {
            !coverage
                .get(&file.path)
                .is_some_and(|lines| lines.values().any(|ran| *ran))
        })
        .map(|file| file.path.as_str())
        .collect();
    for path in untested(&outlines, judged, &patterns, is_by_convention) {
        let is_new = change.file(path).is_some_and(|file| file.before.is_empty());
        sink.push(untested_source(path, is_new, &patterns));
    }

    if is_by_convention
        && let Some(commit_type) = change.commits.iter().find_map(feat_or_fix)
        && changes_only_source(&outlines, &changed, &patterns)
    {
        let message = format!("this `{commit_type}` changes source and touches no test");
        let help = "Nothing would notice if the new behaviour were lost. Add a test that fails without this change.";
        sink.push(Draft::new(message, help).at_most(Level::Warn));
    }
}

fn untested<'a>(
    outlines: &Outlines<'a>,
    mut sources: Vec<&'a str>,
    patterns: &Patterns,
    is_by_convention: bool,
) -> Vec<&'a str> {
    if patterns.is_empty() {
        evidence::drop_with_test_changed_beside(outlines, &mut sources);
    } else {
        sources.retain(|path| !patterns.find_test(path, outlines.change.head_files()));
    }
    // A policy that sets both globs and patterns has said exactly which files need a test.
    let allows_exemptions = is_by_convention || patterns.is_empty();
    if allows_exemptions {
        outlines
            .change
            .preload(sources.iter().filter_map(|path| outlines.change.file(path)));
        sources.retain(|path| !source::is_marked_generated(&outlines.text(path)));
    }
    outlines.load(&sources);
    sources.retain(|path| {
        let outline = outlines.get(path);
        !outline.holds_tests && (outline.has_behaviour || !allows_exemptions)
    });
    if patterns.is_empty() {
        sources = evidence::untested(outlines, sources, is_by_convention);
        if is_by_convention {
            moved::drop_moved(outlines, &mut sources);
        }
    }
    sources
}

fn untested_source(path: &str, is_new: bool, patterns: &Patterns) -> Draft {
    let (message, example) = if patterns.is_empty() {
        let age = if is_new { "new" } else { "changed" };
        (
            format!("no test is named for this {age} source, uses it or changed alongside it"),
            format!("such as `{}`", source::usual_test(path).unwrap_or_default()),
        )
    } else {
        (
            "no test matches `tests.test-patterns` for this source".to_owned(),
            format!("at `{}`", patterns.expand(path).join("` or `")),
        )
    };
    let help = format!(
        "It could break unnoticed. Add a test {example}, or list the file in `tests.exclude`."
    );
    Draft::new(message, help).path(path)
}

/// Whether the change edits the product and no test, not even one inside a source.
fn changes_only_source<'a>(
    outlines: &Outlines<'a>,
    sources: &[&'a Entry],
    patterns: &Patterns,
) -> bool {
    let change = outlines.change;
    if sources.is_empty()
        || change
            .files
            .iter()
            .any(|file| is_test_file(&file.path, patterns))
    {
        return false;
    }
    let paths: Vec<&str> = sources.iter().map(|file| file.path.as_str()).collect();
    outlines.load(&paths);
    !paths.iter().any(|path| outlines.changes_inline_tests(path))
        && sources.iter().any(|file| changes_behaviour(change, file))
        && evidence::any_is_shipped(change, &paths)
}

/// No test could notice an edit to comments or types.
fn changes_behaviour(change: &ChangeSet, file: &Entry) -> bool {
    let read = |text: Option<Rc<str>>| {
        let text = text.unwrap_or_default();
        let tree = source::parse(&file.path, &text)
            .ok()
            .filter(|tree| tree.errors.is_empty())?;
        let mut behaviour = Behaviour::default();
        behaviour.add(&tree.root, &[]);
        Some(behaviour)
    };
    // The markup of a component is not in its tree.
    if source::has_markup(&file.path) {
        return true;
    }
    match (read(change.before(file)), read(change.after(file))) {
        (Some(before), Some(after)) => before.difference(&after) != Difference::None,
        _ => true,
    }
}

fn is_changed_source(file: &Entry, settings: &TestSettings, patterns: &Patterns) -> bool {
    let path = &file.path;
    if file.is_symlink || file.after.is_none() || file.after.as_ref() == file.before.first() {
        return false;
    }
    let is_source = if settings.source_globs.is_empty() {
        Role::of(path) == Role::Source
    } else {
        // Without patterns, only a known language says where a test would be.
        let can_have_test =
            source::is_code(path) || !patterns.is_empty() && Role::of(path) != Role::Docs;
        can_have_test && settings.source_globs.matches(path)
    };
    is_source && !is_test_file(path, patterns) && !settings.exclude.matches(path)
}

fn is_test_file(path: &str, patterns: &Patterns) -> bool {
    Role::of(path).is_for_testing() || patterns.describe(path)
}

fn feat_or_fix(commit: &Commit) -> Option<&'static str> {
    let (prefix, _) = commit.message.lines().next()?.split_once(':')?;
    let kind = prefix.split(['(', '!']).next()?;
    ["feat", "fix"]
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(kind))
}
