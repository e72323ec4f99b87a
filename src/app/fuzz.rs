//! Seeded random input for the readers. No command here is ever run.

use proptest::prelude::*;

use crate::app::guard::{self, Action, Verdict};
use crate::base::documents;
use crate::base::fuzz::{config, damaged, text_of};
use crate::policy::{self, Policy, PolicyFile};
use crate::shell::patch;
use crate::source::Names;
use crate::source::suite::Suite;

#[rustfmt::skip]
const YAML: &[&str] = &[
    "\n", "\n  ", "\n- ", ": ", "[", "]", "{", "}", ", ", "&a ", "*a", "<<: ", "!t ", "? ", "'",
    "\"", "|", "#", "---", "~", "é", "-1", "99999999999999999999", "**", "(", "\\", "rules: ",
    "secret", "off", "checks: ", "run", "paths", "timeout", "when", "commit: ", "max-length",
    "secrets: ", "patterns", "files", "commands: ", "version",
];
const POLICY: &str = "rules: {secret: warn}\nprotected-branches: [main, 'release/*']\n\
    checks: [{name: a, run: b, paths: ['src/**'], timeout: 5, when: [ci]}]\ncommit: {max-length: 50, types: [a]}\n\
    secrets: {patterns: ['a(b+)'], files: ['*.{a,b}'], ignore-paths: a/}\ndeploy: {pattern: 'a|b'}\n\
    dev-ports: {ports: [3000]}\ntests: {exclude: a}";
#[rustfmt::skip]
const PATCH: &[&str] = &[
    "\n", "\r\n", "+", "-", " ", "@@", "*** ", "Add File:", "Update File:", "Delete File:",
    "Move to:", "End Patch", "a", "é", ":",
];
#[rustfmt::skip]
const SHELL: &[&str] = &[
    " ", " ", " ", "\n", ";", "&", "&&", "|", "(", ")", "((", "))", "{", "}", "[", "]", "[[ ",
    " ]]", "'", "\"", "`", "\\", "$", "$(", "${", "$'", "$a", "$@", "<", ">", "<<", "<<-", "<(",
    "EOF", "#", "=", "a=", "a=(", ",", "..", "~", "%", ":", ":-", "-", "--", "1",
    "99999999999999999999", "é", "世", "a", "\\x", "\\u", "echo ", "cd ", "eval ", "sh -c ",
    "xargs ", "printf ", "read ", "shift ", "set -- ", "git ", "sed ", "if a; then ", "; fi",
    "for a in ", "; do ", "; done", "case a in ", " esac",
];
#[rustfmt::skip]
const CODE: &[&str] = &[
    " ", "\n", "\n    ", "(", ")", "[", "]", "{", "}", "'", "\"", "\"\"\"", "`", "${", "r#\"", "\\",
    "/", "//", "/*", "#", "#[test]", "@", ".", ",", ":", ";", "=", "==", "=>", "!", "<", "é", "世",
    "1", "a", "def test_a", "fn a", "func TestA", "it(", "describe(", ".each", ".skip", "expect(",
    "assert", "assert_eq!", "if ", "return", "try", "do", "end", "class ", "mod ",
];
const TEST_FILES: &[&str] = &[
    "a.ts",
    "a.py",
    "a_test.go",
    "a.rs",
    "A.java",
    "A.kt",
    "a.rb",
    "A.cs",
    "a.php",
];
const SCRIPTS: &str = include_str!("../../tests/cases/shell-syntax.txt");
const COMMANDS: &str = concat!(
    include_str!("../../tests/cases/commands/approval.txt"),
    include_str!("../../tests/cases/commands/git.txt"),
    include_str!("../../tests/cases/commands/state_changes.txt"),
);
const TESTS: &str = concat!(
    include_str!("../../tests/cases/weakened/javascript.txt"),
    include_str!("../../tests/cases/weakened/python.txt"),
    include_str!("../../tests/cases/weakened/rust.txt"),
    include_str!("../../tests/cases/weakened/others.txt"),
);

/// The commands of the case files, without the headings and comments between them.
fn commands() -> String {
    let is_command =
        |line: &&str| !line.is_empty() && !line.starts_with("== ") && !line.starts_with("# ");
    let lines: Vec<&str> = COMMANDS.lines().filter(is_command).collect();
    lines.join("\n")
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_policy_is_read_or_the_error_names_the_file(text in prop_oneof![text_of(YAML), damaged(POLICY, 3, YAML)]) {
        crate::rules::register();
        let _ = (documents::yaml(&text), documents::json(&text), documents::toml(&text));
        let file = PolicyFile::new("policy.yml", text);
        match file.settings() {
            Ok(_) => drop(policy::load(Some(&file), &Default::default())),
            Err(error) => prop_assert!(error.to_string().starts_with("policy.yml")),
        }
    }

    #[test]
    fn nothing_before_a_patchs_header_hides_it(noise in text_of(PATCH)) {
        let edits = patch::edits(&format!("{noise}\n*** Add File: last\n+text\n"));
        prop_assert_eq!(edits.last().map(|edit| (&*edit.path, &*edit.added)), Some(("last", "text\n")));
    }

    #[test]
    fn a_command_with_a_gap_is_never_approved(
        command in prop_oneof![text_of(SHELL), damaged(SCRIPTS, 3, SHELL), damaged(&commands(), 1, SHELL)],
    ) {
        let (folder, policy) = (tempfile::tempdir()?, Policy::default());
        let workspace = policy.workspace(folder.path().to_owned());
        let has_gap = !crate::shell::analyse(&command, folder.path(), &workspace).gaps.is_empty();
        let verdict = guard::judge(&[Action::Shell(command)], folder.path(), &workspace, &policy).verdict();
        prop_assert!(!has_gap || verdict != Verdict::Allow);
    }

    #[test]
    fn any_code_gives_tests_on_its_own_lines(text in prop_oneof![text_of(CODE), damaged(TESTS, 8, CODE)]) {
        for path in TEST_FILES {
            let tests = Suite::read(path, &text).unwrap().tests;
            prop_assert!(tests.iter().all(|test| (1..=text.split('\n').count()).contains(&test.line())));
            Names::of(path, &text);
        }
    }
}
