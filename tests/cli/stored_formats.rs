//! What release 0.1.0 stored still opens whole. The samples are described in `tests/cases/stored/`.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::ci_job::Job;
use crate::ci_stand_in::{BOT, GitHub};
use crate::harness::{BINARY, Project, run, token};

/// The files that were there before `init` ran.
const BEFORE_INIT: [(&str, &str); 2] = [
    ("Cargo.toml", "[package]\nname = \"app\"\n"),
    (".claude/settings.json", "{\n  \"model\": \"opus\"\n}\n"),
];

fn sample(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/stored");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn json_sample(name: &str) -> Value {
    serde_json::from_str(&sample(name)).unwrap()
}

/// The project as that release's `init` left it, moved to another folder since.
pub fn initialised() -> Project {
    let project = Project::with(&BEFORE_INIT);
    for edit in json_sample("receipt.json")["edits"].as_array().unwrap() {
        let path = edit["path"].as_str().unwrap();
        let path = path.strip_prefix("/home/dev/project/").unwrap();
        project.write(path, edit["after"].as_str().unwrap());
        if edit["is_script"] == true {
            std::fs::set_permissions(project.root.join(path), PermissionsExt::from_mode(0o755))
                .unwrap();
        }
    }
    project.write(".git/banister-init.json", sample("receipt.json"));
    project
}

fn with_secret(policy: &str) -> Project {
    let project = Project::with(&[(".banister.yml", policy)]);
    project.commit("chore: add a key", &[("key.txt", &token(1))]);
    project
}

#[test]
fn the_policy_file_keeps_its_meaning() {
    let project = Project::with(&[(".banister.yml", &sample("policy.yml"))]);
    let trusted = project.banister(&["trust"]);
    assert!(
        trusted.stdout.contains("It may run: cargo test"),
        "{trusted:?}"
    );
    project.commit("Added stuff", &[("key.txt", &token(1))]);
    let checked = project.check(&["--only", "secret,commit-message"]);
    assert_eq!(
        checked.summary(),
        ["deny commit-message", "deny secret key.txt:1"]
    );
}

#[test]
fn a_fingerprint_still_names_its_secret() {
    let fingerprint = sample("fingerprint.txt");
    let fingerprint = fingerprint.trim();
    assert_eq!(
        with_secret("version: 1").check(&[]).findings()[0]["fingerprint"],
        fingerprint
    );
    let ignoring = with_secret(&format!("secrets: {{ignore: [{fingerprint}]}}"));
    assert_eq!(ignoring.check(&[]).code, 0);
}

#[test]
fn comments_are_known_by_their_markers_and_not_posted_again() {
    let project = with_secret("version: 1");
    let github = GitHub::serve(&project.root);
    let comments = json_sample("comments.json");
    {
        let mut state = github.state();
        let inline = state.comment(BOT, json!({"body": comments["inline"]}));
        let summary = state.comment(BOT, json!({"body": comments["summary"]}));
        state.inline.push(inline);
        state.conversation.push(summary);
    }
    assert_eq!(Job::pull_request(&project, &github).ci(&[]).code, 1);
    // Their words may be brought up to date, and the summary's commits always are.
    let mut writes = github.take_writes();
    writes.retain(|write| write != "PATCH pulls/comments/1");
    assert_eq!(writes, ["PATCH issues/comments/2"]);
}

#[test]
fn the_log_shows_every_entry_and_takes_more() {
    let project = Project::with(&[]);
    project.write("../.local/state/banister/log.jsonl", sample("log.jsonl"));
    assert_eq!(project.banister(&["log"]).stdout, sample("log.txt"));
    project.bash("ls");
    let shown = project.banister(&["log"]).stdout;
    assert_eq!(shown.lines().count(), sample("log.txt").lines().count() + 1);
}

#[test]
fn the_hook_lines_that_init_wrote_still_guard() {
    let project = initialised();
    let examined = project.banister(&["doctor"]).stdout;
    for client in [
        "Claude Code",
        "Codex",
        "Gemini CLI",
        "Copilot CLI",
        "Cursor",
    ] {
        let lines = examined
            .lines()
            .filter(|line| line.contains(&format!("{client}'s ")));
        let working = lines.filter(|line| line.ends_with("refused the probe"));
        assert_eq!(working.count(), 2, "{client}: {examined}");
    }
    project.write("key.txt", token(1));
    project.git(&["add", "key.txt"]);
    let commit = project.try_git(&["commit", "-m", "chore: add a key"]);
    assert!(
        commit.code != 0 && commit.stderr.contains("deny[secret]"),
        "{commit:?}"
    );
}

#[test]
fn the_receipt_lets_uninstall_take_everything_away() {
    let project = initialised();
    assert_ne!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.banister(&["uninstall", "--yes"]).code, 0);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    for left in [
        ".git/hooks/pre-commit",
        ".git/hooks/commit-msg",
        ".git/hooks/pre-push",
        ".codex",
    ] {
        assert!(!project.root.join(left).exists(), "{left}");
    }
}

#[test]
fn a_trust_record_still_lets_its_policy_loosen_the_guard() {
    let project = Project::with(&[(".banister.yml", &sample("trusted-policy.yml"))]);
    let event = json!({"tool_name": "Bash", "tool_input": {"command": "curl example.com"}});
    let verdict = || {
        let mut hook = project.command(BINARY);
        run(
            hook.args(["hook", "--user"]),
            project.payload(event.clone()),
        )
        .verdict()
    };
    assert_eq!(verdict(), "ask");
    // A record is named after the first 12 bytes of the hash of its repository's path.
    let digest = Sha256::digest(project.root.join(".git").to_str().unwrap());
    let name: String = digest[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    project.write(
        &format!("../.config/banister/trusted/{name}"),
        sample("trust.json"),
    );
    assert_eq!(verdict(), "pass");
}
