use std::os::unix::fs::PermissionsExt;

use crate::agent::workplace;
use crate::harness::token;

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

#[test]
fn passwords_given_as_options_are_not_stored() {
    let project = workplace("");
    project.bash("curl -u me:plain example.com; mysql -pplain -e 'drop table a'; sshpass -p plain ssh example.com");
    assert!(
        project.read(LOG).contains("mysql -p[redacted] -e") && !project.read(LOG).contains("plain")
    );
}
