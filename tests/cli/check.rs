use crate::harness::{Project, token};

#[test]
fn a_secret_that_a_later_commit_removes_is_still_found() {
    let project = Project::with(&[]);
    let added = project.commit("chore: add settings", &[("settings.txt", &format!("a\nkey = {}\n", token(1)))]);
    project.commit("chore: drop the key", &[("settings.txt", "a\n")]);

    let run = project.check(&["--base", "main"]);
    assert_eq!((run.code, run.summary()), (1, vec!["deny secret settings.txt:2".to_owned()]));
    let finding = &run.findings()[0];
    assert_eq!(finding["commit"], added);
    assert!(finding["help"].as_str().unwrap().starts_with("Rotate it, then rewrite history"));
    assert_eq!(run.json()["checked"], serde_json::json!({"commits": 2, "files": 1}));
}
