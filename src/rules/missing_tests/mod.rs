mod evidence;
mod nearness;
mod outline;
mod patterns;
mod references;
mod targets;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::git::{Commit, Entry};
use crate::policy::TestSettings;
use crate::rules::subject::Subject;
use crate::source::layout::{Language, Role};
use patterns::Patterns;

pub static RULE: Rule = Rule {
    id: "missing-tests",
    level: Level::Warn,
    finds: "changed source with no sign of a test",
    page: "\
Code that no test reaches can break unnoticed. By default the rule reports a new source file in \
JavaScript, TypeScript, Python, Go, Rust, Java, Kotlin, Ruby, C# or PHP unless it has tests inside it, a \
test named for it, a test that imports or uses it, or a test changed alongside. A changed test counts if \
it is in the same Go package, tests changed code that uses the new file, or belongs to the same project \
and is named for no other source or folder of sources. Deletions, renames, moved code, generated files, configuration, \
examples and files that only declare types or re-export pass. A `feat` or `fix` that changes source and \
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
    let only_new = settings.source_globs.is_empty();
    let mut judged: Vec<&Entry> = changed
        .iter()
        .copied()
        .filter(|file| !only_new || file.before.is_empty())
        .collect();
    judged.retain(|file| {
        !coverage
            .get(&file.path)
            .is_some_and(|lines| lines.values().any(|ran| *ran))
    });

    for file in evidence::untested(change, judged, &patterns, only_new) {
        let (message, example) = if patterns.is_empty() {
            let age = if file.before.is_empty() {
                "new"
            } else {
                "changed"
            };
            let message =
                format!("no test is named for this {age} source, uses it or changed alongside it");
            (
                message,
                format!(
                    "such as `{}`",
                    crate::source::usual_test(&file.path).unwrap_or_default()
                ),
            )
        } else {
            let places = patterns.expand(&file.path).join("` or `");
            (
                "no test matches `tests.test-patterns` for this source".to_owned(),
                format!("at `{places}`"),
            )
        };
        let help = format!(
            "It could break unnoticed. Add a test {example}, or list the file in `tests.exclude`."
        );
        sink.push(Draft::new(message, help).path(&file.path));
    }

    if only_new
        && !changed.is_empty()
        && let Some(kind) = change.commits.iter().find_map(feat_or_fix)
        && !change
            .files
            .iter()
            .any(|file| is_test_file(&file.path, &patterns))
        && !changed
            .iter()
            .any(|file| evidence::changes_inline_tests(change, file))
    {
        let help = "Nothing would notice if the new behaviour were lost. Add a test that fails without this change.";
        sink.push(
            Draft::new(
                format!("this `{kind}` changes source and touches no test"),
                help,
            )
            .at_most(Level::Warn),
        );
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
            Language::of(path).is_some() || !patterns.is_empty() && Role::of(path) != Role::Docs;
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
