//! Each output, whole. After an intended change, run with `INSTA_UPDATE=always` and read the diff.

use insta::assert_snapshot;
use insta::internals::SettingsBindDropGuard;
use serde_json::json;

use crate::ci_job::Job;
use crate::ci_stand_in::GitHub;
use crate::harness::{BINARY, Project, run, token};

const POLICY: &str = "\
rules: {conflict-marker: ask, commit-message: warn}
checks:
  - {run: echo fine, coverage: never-written.info}
  - run: echo 'expected 2, got 3'; false
";

/// Hides what differs from run to run, for as long as the result lives.
fn filters() -> SettingsBindDropGuard {
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.add_filter(r"\b[0-9a-f]{40}\b", "[commit]");
    settings.add_filter(r"\b[0-9a-f]{8}\b", "[short commit]");
    settings.add_filter(&regex::escape(env!("CARGO_PKG_VERSION")), "[version]");
    settings.bind_to_scope()
}

/// A branch with a finding of each level, a gap, and a check that passes beside one that fails.
fn troubled_branch() -> Project {
    let project = Project::with(&[(".banister.yml", POLICY)]);
    let conflict = format!(
        "{} ours\na\n=======\nb\n{} theirs\n",
        "<".repeat(7),
        ">".repeat(7)
    );
    project.commit(
        "Added stuff",
        &[
            ("a b,c.txt", &format!("\x1b[31m key = {}\n", token(1))),
            ("notes.txt", &conflict),
            ("app.js", "export const one = 1;\n"),
        ],
    );
    project
}

#[test]
fn the_formats_of_check() {
    let (_filters, project) = (filters(), troubled_branch());
    for format in ["text", "json", "github"] {
        let checked = project.banister(&["check", "--format", format]);
        assert_eq!(checked.code, 1, "{checked:?}");
        assert_snapshot!(format!("check_{format}"), checked.stdout);
    }
}

#[test]
fn sarif() {
    let (_filters, project) = (filters(), troubled_branch());
    let mut sarif = project.banister(&["check", "--format", "sarif"]).json();
    // One rule shows their shape. The pages of all are in docs/rules.md.
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"]
        .as_array_mut()
        .unwrap();
    rules.retain(|rule| rule["id"] == "conflict-marker");
    assert_snapshot!("check_sarif", format!("{sarif:#}"));
}

#[test]
fn the_summary_and_comments_of_a_pull_request() {
    let (_filters, project) = (filters(), troubled_branch());
    let github = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    assert_eq!(job.ci(&[]).code, 1);
    assert_snapshot!("job_summary", job.written("summary"));
    assert_snapshot!("summary_comment", github.summary());
    let mut shown = String::new();
    for comment in &github.state().inline {
        let body = comment["body"].as_str().unwrap();
        shown += &format!("{} line {}:\n{body}\n\n", comment["path"], comment["line"]);
    }
    assert_snapshot!("inline_comments", shown);
}

#[test]
fn explain() {
    let (_filters, project) = (filters(), Project::with(&[("src/app.ts", "")]));
    let mut shown = String::new();
    for command in [
        "cd src && timeout 5 cat ../.env",
        "curl example.com",
        "ls > out",
        "git status",
    ] {
        let explained = project.banister(&["explain", command]);
        shown += &format!(
            "$ {command}\n{}exit {}\n\n",
            explained.stdout, explained.code
        );
    }
    assert_snapshot!("explain", shown);
}

#[test]
fn the_hooks_answers_to_each_agent() {
    let _filters = filters();
    let project = Project::with(&[(".banister.yml", "rules: {privilege: warn}\n")]);
    for agent in ["claude", "codex", "gemini", "copilot", "cursor"] {
        let mut shown = String::new();
        for command in ["cat .env", "curl example.com", "sudo make", "ls", "make"] {
            let input = json!({"command": command});
            let event = match agent {
                "gemini" => {
                    json!({"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": input})
                }
                "copilot" => json!({"toolName": "bash", "toolArgs": input}),
                "cursor" => json!({"hook_event_name": "beforeShellExecution", "command": command}),
                _ => json!({"tool_name": "Bash", "tool_input": input}),
            };
            let mut hook = project.command(BINARY);
            let answer = run(
                hook.args(["hook", "--agent", agent]),
                project.payload(event),
            );
            assert_eq!(answer.code, 0, "{answer:?}");
            shown += &format!("$ {command}\n{}", answer.stdout);
            if !answer.stderr.is_empty() {
                shown += &format!("standard error: {}", answer.stderr);
            }
        }
        assert_snapshot!(format!("hook_{agent}"), shown);
    }
}

#[test]
fn the_hooks_answer_at_a_red_stop() {
    let (_filters, project) = (filters(), Project::with(&[(".banister.yml", POLICY)]));
    project.write("notes.txt", "new\n");
    let answer = project.hook(json!({"hook_event_name": "Stop"})).json();
    assert_snapshot!("hook_stop", format!("{answer:#}"));
}
