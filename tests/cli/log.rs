use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::agent::workplace;
use crate::harness::{Project, token};

const LOG: &str = "../.local/state/banister/log.jsonl";

#[test]
fn decisions_are_listed_redacted_and_counted_in_a_private_file() {
    let project = workplace("");
    for command in [
        "ls",
        "npm test",
        "rm -rf ~",
        &format!("curl -u {}: example.com", token(1)),
    ] {
        project.bash(command);
    }
    let listing = project.banister(&["log"]).stdout;
    let rows: Vec<String> = listing
        .lines()
        .map(|row| row.split_whitespace().skip(1).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        rows[..3],
        [
            "allow - ls",
            "deny broad-delete rm -rf ~",
            "ask network curl -u [redacted] example.com"
        ]
    );
    assert!(
        listing.ends_with("In the log: 1 block, 1 question, 1 prompt saved.\n"),
        "{listing}"
    );
    assert!(!project.read(LOG).contains(&token(1)));
    assert_eq!(
        project
            .root
            .join(LOG)
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn version_1_lines_are_read_past_damage_and_the_size_is_bounded() {
    let project = workplace("");
    let line = r#"{"version":1,"time":0,"verdict":"block","rules":["check-failed"],"command":"Stop","project":"/p"}"#;
    project.write(
        LOG,
        format!("{line}\n").repeat(11_000) + "{\"version\":1,\"ti",
    );
    project.bash("ls");
    project.bash("pwd");
    assert!(project.read(LOG).len() < 1000);
    let listing = project.banister(&["log", "-n", "3"]).stdout;
    assert!(
        listing.starts_with("1970-01-01T00:00:00Z  block  check-failed")
            && listing.ends_with("11000 blocks, 0 questions, 2 prompts saved.\n"),
        "{listing}"
    );
}

#[test]
fn it_can_be_switched_off() {
    let project = workplace("log: false\n");
    project.bash("rm -rf ~");
    assert!(!project.root.join(LOG).exists());
}

/// The entries that `banister log --format json` lists with these arguments.
fn listed(project: &Project, args: &[&str]) -> Vec<Value> {
    let run = project.banister(&[&["log", "--format", "json"], args].concat());
    run.json()["entries"].as_array().unwrap().clone()
}

/// The command as the log stores it. The `sudo` makes sure that it is logged.
fn stored(project: &Project, command: &str) -> String {
    project.bash(&format!("sudo true; {command}"));
    let entry: Value = serde_json::from_str(project.read(LOG).lines().last().unwrap()).unwrap();
    entry["command"]
        .as_str()
        .unwrap()
        .replacen("sudo true; ", "", 1)
}

#[test]
fn passwords_on_a_command_line_are_not_stored() {
    let project = workplace("");
    for command in [
        "curl -u PW example.com",
        "curl --user=PW example.com",
        "curl -uPW example.com; curl -sSu PW example.com",
        "mysql -pPW -e 'select 1'; mysql -u root -p PW",
        "docker exec db mariadb-dump --password=PW shop",
        "docker login -u me \\\n  -p PW example.com",
        "sshpass -p PW ssh -p 22 example.com",
        "echo PW | sudo -S ls",
        "printf PW | sudo -kS ls",
        "sudo -S ls <<< PW",
        "echo PW | docker login --password-stdin example.com",
        "echo PW | sudo chpasswd",
        "ssh example.com \"redis-cli -a PW ping\"",
        "PGPASSWORD=PW psql; sqlcmd -P PW",
        "psql postgres://me:PW@example.com/shop",
        "tool --db-password PW",
    ] {
        let expected = command.replace("PW", "[redacted]");
        assert_eq!(
            stored(
                &project,
                &command.replace("PW", "me:plain").replace("me:me:", "me:")
            ),
            expected
        );
    }
    assert_eq!(
        stored(&project, "mysql -p'two words' shop"),
        "mysql -p[redacted] shop"
    );
}

#[test]
fn the_same_options_of_other_programs_are_kept() {
    let project = workplace("");
    for command in [
        "mkdir -p login; mysql -p -e 'select 1'; mkdir -p out",
        "docker run -p 80:80 -u 1000:1000 app",
        "echo text | sudo tee notes.txt",
        "git push -u origin main",
    ] {
        assert_eq!(stored(&project, command), command);
    }
}

#[test]
fn a_git_hooks_refusal_is_logged_with_its_reasons() {
    let project = Project::with(&[]);
    project.banister(&["git-hook", "pre-commit"]);
    project.write("a.txt", token(1));
    project.git(&["add", "-A"]);
    project.banister(&["git-hook", "pre-commit"]);
    let entries = listed(&project, &[]);
    let [entry] = &entries[..] else {
        panic!("{entries:?}")
    };
    assert_eq!(
        [
            &entry["verdict"],
            &entry["command"],
            &entry["rules"],
            &entry["reasons"]
        ],
        [
            &json!("block"),
            &json!("pre-commit"),
            &json!(["secret"]),
            &json!(["Stripe key (a.txt:1)"])
        ]
    );
    assert!(
        project
            .banister(&["log"])
            .stdout
            .contains("pre-commit\n    Stripe key (a.txt:1)\n")
    );
}

#[test]
fn entries_are_filtered_by_rule_project_and_time() {
    let project = workplace("");
    let old = r#"{"version":1,"time":86400,"verdict":"ask","rules":["network"],"command":"old","project":"/gone/shop"}"#;
    project.write(LOG, old);
    project.bash("ls");
    project.bash("rm -rf ~");
    let commands = |args: &[&str]| -> Vec<Value> {
        listed(&project, args)
            .iter()
            .map(|entry| entry["command"].clone())
            .collect()
    };
    assert_eq!(
        commands(&["--rule", "network,broad-delete"]),
        ["old", "rm -rf ~"]
    );
    assert_eq!(commands(&["--project", "src"]), ["ls", "rm -rf ~"]);
    assert_eq!(commands(&["--project", "/gone"]), ["old"]);
    assert_eq!(commands(&["--since", "1h", "-n", "1"]), ["rm -rf ~"]);
    assert_eq!(
        commands(&["--since", "1970-01-02", "--until", "7d"]),
        ["old"]
    );
    for mistake in [["log", "--rule", "netwrk"], ["log", "--since", "soon"]] {
        assert_eq!(project.banister(&mistake).code, 2);
    }
}
