//! Follows `docs/tutorial.md` as a new user would, and compares what it shows with what is printed.

use crate::harness::{Project, run};

const PAGE: &str = include_str!("../../docs/tutorial.md");
const SEPARATOR: &str = "=== next step ===\n";

struct Step {
    commands: String,
    /// The lines of output, in which `…` stands for any text.
    shown: Vec<&'static str>,
}

fn steps() -> Vec<Step> {
    let mut steps = Vec::new();
    for block in PAGE.split("\n```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "sh" {
            steps.push(Step {
                commands: text.to_owned(),
                shown: Vec::new(),
            });
            continue;
        }
        for line in text.lines() {
            match line.strip_prefix("$ ") {
                Some(command) => steps.push(Step {
                    commands: command.to_owned(),
                    shown: Vec::new(),
                }),
                None => steps.last_mut().unwrap().shown.push(line),
            }
        }
    }
    steps
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let steps = steps();
    let script: String = steps
        .iter()
        .map(|step| format!("{{\n{}\n}} 2>&1\nprintf '{SEPARATOR}'\n", step.commands))
        .collect();
    let project = Project::empty();
    let mut shell = project.command("sh");
    shell.current_dir(project.root.parent().unwrap());
    let printed = run(shell.args(["-c", &script]), "").stdout;
    let outputs: Vec<&str> = printed.split_terminator(SEPARATOR).collect();
    assert_eq!(outputs.len(), steps.len(), "{printed}");
    for (step, output) in steps.iter().zip(outputs) {
        let shown = step.shown.join("\n").replace("…\n", "…");
        let pattern = regex::escape(&shown).replace('…', ".*");
        let whole = regex::Regex::new(&format!("(?s)^{pattern}\n?$")).unwrap();
        assert!(whole.is_match(output), "{}\n{output}", step.commands);
    }
}
