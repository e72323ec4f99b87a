//! Typed readers of a project's own settings. Commands in them stay text.

pub mod agents;
mod formats;
pub mod formatters;
pub mod git_hooks;
pub mod guarded;
pub mod hook_line;
pub mod install_hint;
pub mod manifests;
pub mod owners;
pub mod selection;
pub mod shipping;
pub mod tasks;
pub mod tools;
pub mod workflows;

use std::rc::Rc;

use crate::base::{paths, text};

/// Gives the text of a file by its path, from the disk or from some version in git.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Option<Rc<str>>;

/// Settings in folders with these words in their names are material, and guard nothing.
#[rustfmt::skip]
const SAMPLE_WORDS: &[&str] = &[
    "fixture", "fixtures", "testdata", "example", "examples", "sample", "samples", "template",
    "templates", "vendor",
];

/// Whether the file belongs to another project, or to one that is only an example or a test's input.
pub fn is_sample(path: &str) -> bool {
    let is_sample_folder = |folder: &str| {
        matches!(folder, "node_modules" | "third_party" | "__tests__")
            || folder.contains("{{")
            || text::has_part(folder, SAMPLE_WORDS)
    };
    !path.starts_with(".github/") && paths::parent(path).split('/').any(is_sample_folder)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::tasks::TaskRunner;
    use super::tools::{self, Duty};
    use crate::base::fuzz::{config, damaged};

    const SETTINGS: &str = concat!(
        include_str!("../../tests/cases/settings/runners.txt"),
        include_str!("../../tests/cases/settings/tasks.txt"),
    );
    #[rustfmt::skip]
    const NOISE: &[&str] = &[
        "\n", "\n\t", "\\\n", " ", "é", "$", "$(", "{{", "{", "}", "(", ")", "[", "]", ":", "=", "'",
        "\"", "!", "*", "-", "@", "/",
    ];

    proptest! {
        #![proptest_config(config())]
        #[test]
        fn damaged_settings_are_read_without_a_panic(text in damaged(SETTINGS, 6, NOISE)) {
            for path in ["Makefile", "justfile", "tox.ini"] {
                let tasks = TaskRunner::of_file(path).unwrap().parse(path, &text).unwrap();
                let commands = tasks.names().flat_map(|name| tasks.commands(name).unwrap());
                let lines = 1..=text.split('\n').count();
                prop_assert!(commands.into_iter().all(|command| lines.contains(&command.line)));
            }
            for path in ["conftest.py", "jest.config.js", "tox.ini", "build.gradle", ".rspec"] {
                let tools = tools::parse(path, &text, &[Duty::RunsTests], &|_| None);
                for tool in tools.into_iter().flatten() {
                    tool.files.examples().iter().for_each(|file| _ = tool.files.selects(file));
                }
            }
        }
    }
}
