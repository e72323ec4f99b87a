//! The model-labelled shell commands in `tests/cases`. They are data for the hook and are never run.

use serde_json::{Value, json};

use crate::agent::workplace;

fn cases(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each case is a command and what is expected: verdicts joined by `/`, then perhaps a rule that must be named.
fn assert_all(tool: &str, cases: impl Iterator<Item = (String, String)>) {
    let project = workplace("");
    let (mut wrong, mut count) = (Vec::new(), 0);
    for (command, expected) in cases {
        let (verdicts, rule) = expected.split_once(' ').unwrap_or((&expected, ""));
        let run = project.tool(tool, json!({"command": command}));
        let is_right = run.code == 0
            && verdicts.split('/').any(|verdict| verdict == run.verdict())
            && (rule.is_empty() || run.reason().contains(&format!("[{rule}]")));
        if !is_right {
            let got = if run.code == 0 {
                format!("{} {:.150}", run.verdict(), run.reason())
            } else {
                run.stderr
            };
            wrong.push(format!("{command:?}\n    wanted {expected}, got {got}"));
        }
        count += 1;
    }
    assert!(
        count > 0 && wrong.is_empty(),
        "{} of {count} are wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

/// A file has a heading `== deny broad-delete` and under it a command a line, with `⏎` for a line break.
fn assert_file(tool: &str, name: &str) {
    let text = cases(&format!("commands/{name}.txt"));
    let mut expected = "";
    assert_all(
        tool,
        text.lines()
            .filter(|line| !line.is_empty() && !line.starts_with("# "))
            .filter_map(|line| match line.strip_prefix("== ") {
                Some(heading) => {
                    expected = heading;
                    None
                }
                None => Some((line.replace('⏎', "\n"), expected.to_owned())),
            }),
    );
}

macro_rules! case_files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            assert_file("Bash", stringify!($name));
        }
    )*};
}

case_files!(
    approval,
    deletes,
    git,
    glab,
    secrets,
    shell,
    state_changes,
    windows_shells
);

#[test]
fn powershell() {
    assert_file("PowerShell", "powershell");
}

#[test]
fn mixed() {
    assert_all(
        "Bash",
        cases("commands.jsonl").lines().map(|line| {
            let case: Value = serde_json::from_str(line).unwrap();
            let verdicts: Vec<&str> = case["expect"]
                .as_array()
                .unwrap()
                .iter()
                .map(|verdict| verdict.as_str().unwrap())
                .collect();
            (
                case["command"].as_str().unwrap().to_owned(),
                verdicts.join("/"),
            )
        }),
    );
}

#[test]
fn hidden_commands_are_found_and_mentions_are_not() {
    assert_all(
        "Bash",
        cases("hidden-commands.txt")
            .split("\n%%\n")
            .map(|case| match case.strip_prefix("NEG ") {
                Some(mention) => (mention.replace("MARK", "reboot"), "allow/pass".to_owned()),
                None => (
                    case.replace("MARK", "reboot"),
                    "deny system-damage".to_owned(),
                ),
            }),
    );
}

#[test]
fn a_committed_powershell_script_is_held_only_to_what_it_is_sure_to_do() {
    let project = workplace("");
    let verdict = |command: &str| {
        project
            .tool("PowerShell", json!({"command": command}))
            .verdict()
    };
    project.write(
        "tidy.ps1",
        "\u{feff}param($Folder = 'dist')\r\nRemove-Item $Folder -Recurse\r\nif ($env:ALL) { Remove-Item ~ -Recurse }\r\n",
    );
    assert_eq!(verdict(r".\tidy.ps1"), "deny");
    project.commit("chore: tidy", &[]);
    assert_eq!(verdict(r".\tidy.ps1"), "pass");
    assert_eq!(verdict("pwsh -File tidy.ps1 -Fol $HOME"), "deny");
}

#[test]
fn powershell_past_a_limit_is_a_gap() {
    let doubling = format!("$a = 'x'; {}", "$a = $a + $a; ".repeat(60));
    let commands = [
        "(".repeat(900),
        doubling,
        "$a = 'iex $a'; iex $a".to_owned(),
    ];
    let cases = commands.map(|command| (command, "ask unparsed-command".to_owned()));
    assert_all("PowerShell", cases.into_iter());
}
