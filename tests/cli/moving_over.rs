//! The settings of claude-code-safety-hooks, and the variables of our own. No command here is ever run.

use serde_json::{Value, json};

use crate::harness::{BINARY, Project, Run, run};

const OLD: &str = "claude-code-safety-hooks.config.json";
const FORCE: &str = "git push --force-with-lease origin feature";

fn bash(project: &Project, folder: &str, variables: &[(&str, &str)], command: &str) -> Run {
    let event = json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": project.root.join(folder)});
    run(
        project
            .command(BINARY)
            .arg("hook")
            .envs(variables.iter().copied()),
        project.payload(event),
    )
}

#[test]
fn the_file_and_the_variables_decide_as_they_did() {
    let project = Project::with(&[]);
    let ship =
        r#"{"deploy": {"commandPattern": "ship[[:space:]]+it", "confirmEnv": "GO"}} // ours"#;
    let scoped = r#"{"commit": {"types": ["wip"], "scopes": ["api"], "requireScope": true}}"#;
    let lax =
        r#"{"commit": {"lowercaseSubject": false, "noTrailingPeriod": false, "maxLength": 20}}"#;
    for (file, variable, command, refusal) in [
        ("{}", "", FORCE, "force-push"),
        (
            r#"{"forcePush": {"enabled": true}}"#,
            "",
            FORCE,
            "force-push",
        ),
        (r#"{"forcePush": {"enabled": false}}"#, "", FORCE, ""),
        (
            r#"{"forcePush": {"enabled": false}}"#,
            "",
            "git push -f origin main",
            "protected-branch",
        ),
        ("{}", "CCSH_FORCEPUSH_ENABLED=false", FORCE, ""),
        ("{}", "CCSH_ALLOW_FORCE_PUSH=1", FORCE, ""),
        ("{}", "CCSH_ALLOW_FORCE_PUSH=0", FORCE, "force-push"),
        ("{}", "", "npm run deploy", "deploy"),
        ("{}", "", "cargo build --release", ""),
        ("{}", "", "CCSH_ALLOW_DEPLOY=1 npm run deploy", ""),
        ("{}", "CCSH_ALLOW_DEPLOY=1", "npm run deploy", ""),
        ("{}", "CCSH_DISABLE_CONFIRM_DEPLOY=1", "npm run deploy", ""),
        (ship, "", "ship it", "deploy"),
        (ship, "CCSH_ALLOW_DEPLOY=1", "ship it", "deploy"),
        (ship, "GO=1", "ship it", ""),
        (
            ship,
            "CCSH_DEPLOY_MESSAGE=Ask the release team.",
            "ship it",
            "Ask the release team.",
        ),
        (scoped, "", "git commit -m 'wip(api): a'", ""),
        (scoped, "", "git commit -m 'wip: a'", "commit-message"),
        (scoped, "", "git commit -m 'fix(api): a'", "commit-message"),
        (
            scoped,
            "CCSH_COMMIT_SCOPES=cli, 2 web",
            "git commit -m 'wip(2): a'",
            "",
        ),
        (
            scoped,
            "CCSH_DISABLE_LINT_COMMIT_MSG=1",
            "git commit -m a",
            "",
        ),
        (lax, "", "git commit -m 'fix: Mend it.'", ""),
        (
            lax,
            "CCSH_COMMIT_MAXLENGTH=10",
            "git commit -m 'fix: Mend it.'",
            "the limit is 10",
        ),
    ] {
        project.write(OLD, file);
        let run = bash(&project, "", variable.split_once('=').as_slice(), command);
        let verdict = if refusal.is_empty() { "pass" } else { "deny" };
        assert!(
            run.verdict() == verdict && run.reason().contains(refusal),
            "{file} {variable} {command}: {run:?}"
        );
    }
}

#[test]
fn the_nearest_file_wins_and_our_own_ends_the_search() {
    let project = Project::with(&[("app/a.txt", "")]);
    let commit = "git commit -m 'fix: mend the whole of it'";
    assert!(
        bash(&project, "app", &[("CCSH_COMMIT_MAXLENGTH", "9")], commit)
            .reason()
            .contains("the limit is 9")
    );
    let places = [".claude/", "", "app/.claude/", "app/"].map(|folder| format!("{folder}{OLD}"));
    let named = [("CCSH_CONFIG", "../../mine.json")];
    for (limit, path) in (10..).zip(places.iter().map(String::as_str).chain(["../mine.json"])) {
        project.write(path, json!({"commit": {"maxLength": limit}}).to_string());
        let run = bash(&project, "app", &named, commit);
        assert!(
            run.reason().contains(&format!("the limit is {limit}")),
            "{path}: {run:?}"
        );
    }
    project.write(".banister.yml", "");
    assert_eq!(
        bash(
            &project,
            "app",
            &[named[0], ("CCSH_COMMIT_MAXLENGTH", "9")],
            commit
        )
        .verdict(),
        "pass"
    );
}

#[test]
fn a_change_does_not_loosen_the_file_that_judges_it() {
    let strict =
        r#"{"tests": {"mode": "block", "sourceGlobs": ["src/*.ts"], "exclude": ["**/index.ts"]}}"#;
    let project = Project::with(&[(OLD, strict)]);
    project.hook(json!({"hook_event_name": "SessionStart", "source": "startup"}));
    let source = "export function total(a, b) {\n  return a + b;\n}\n";
    project.commit(
        "chore: add a cart",
        &[
            (OLD, "{}"),
            ("src/shop/cart.ts", source),
            ("src/index.ts", source),
        ],
    );
    assert!(project.stop().block().contains("missing-tests"));
    assert_eq!(
        project.check(&["--base", "main"]).summary(),
        ["deny missing-tests src/shop/cart.ts"]
    );
    let mut disabled = project.command(BINARY);
    assert_eq!(
        run(
            disabled
                .args(["check", "--base", "main"])
                .env("CCSH_DISABLE_REQUIRE_TESTS", "1"),
            ""
        )
        .code,
        0
    );
}

#[test]
fn a_mistake_names_its_place() {
    let project = Project::with(&[]);
    for (file, message) in [
        ("{", "is not valid JSON"),
        ("[]", "does not hold a JSON object"),
        (
            r#"{"tests": {"mode": "loud"}}"#,
            "`tests.mode` is not valid",
        ),
        (
            r#"{"devPorts": {"ports": [70000]}}"#,
            "`devPorts.ports` is not valid",
        ),
        (
            r#"{"deploy": {"commandPattern": "(a"}}"#,
            "`deploy.commandPattern` is not valid",
        ),
    ] {
        project.write(OLD, file);
        let run = project.check(&[]);
        assert!(
            run.code == 2 && run.stderr.contains(OLD) && run.stderr.contains(message),
            "{file}: {run:?}"
        );
    }
}

#[test]
fn every_setting_has_a_variable() {
    let schema: Value =
        serde_json::from_str(include_str!("../../docs/policy.schema.json")).unwrap();
    let mut variables = Vec::new();
    for (key, node) in schema["properties"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(key, _)| !["version", "requires", "extends", "locked"].contains(&key.as_str()))
    {
        let section = node["$ref"]
            .as_str()
            .map_or(node, |path| schema.pointer(&path[1..]).unwrap());
        match section["properties"].as_object() {
            Some(keys) => variables.extend(
                keys.iter()
                    .map(|(inner, node)| (format!("{key}_{inner}"), node)),
            ),
            None => variables.push((key.clone(), node)),
        }
    }
    assert!(variables.len() > 50);
    let project = Project::with(&[]);
    for (key, node) in variables {
        let name = format!("BANISTER_{}", key.replace('-', "_").to_uppercase());
        let value = match &node["default"] {
            _ if key.starts_with("rules_") => "warn".to_owned(),
            Value::String(text) if !text.is_empty() => text.clone(),
            Value::Null | Value::String(_) => "1".to_owned(),
            default => default.to_string(),
        };
        // A report ends with the policy's sources.
        let run = run(
            project
                .command(BINARY)
                .args(["check", "--staged"])
                .env(&name, &value),
            "",
        );
        assert!(
            run.code == 0 && run.stdout.contains(&name),
            "{name}={value}: {run:?}"
        );
    }
}
