//! Calls of MCP tools and of other tools that Banister has no list of. None is ever made.

use serde_json::{Value, json};

use crate::agent::workplace;
use crate::harness::token;

/// Each line has a `tool`, its `input`, and in `expect` a verdict, perhaps with the rule that must be named.
#[test]
fn a_tool_is_judged_by_the_end_of_its_name_and_its_arguments() {
    let project = workplace("");
    let cases = include_str!("../cases/mcp.jsonl").replace("TOKEN", &token(1));
    let mut wrong = Vec::new();
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let expected = case["expect"].as_str().unwrap();
        let (verdict, rule) = expected.split_once(' ').unwrap_or((expected, ""));
        let run = project.tool(case["tool"].as_str().unwrap(), case["input"].clone());
        assert!(!run.stdout.contains(&token(1)));
        if run.verdict() != verdict || !run.reason().contains(rule) {
            wrong.push(format!(
                "{line}\n    got {} {}",
                run.verdict(),
                run.reason()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The call of `merge_pull_request` on the server `my-hub`, as each client sends it.
fn in_each_spelling(input: &Value) -> Vec<Value> {
    vec![
        json!({"tool_name": "mcp__my-hub__merge_pull_request", "tool_input": input}),
        json!({"turn_id": "1", "tool_name": "mcp__my_hub__merge_pull_request", "tool_input": input}),
        json!({"hook_event_name": "BeforeTool", "tool_name": "mcp_my-hub_merge_pull_request", "tool_input": input}),
        json!({"toolName": "my-hub-merge_pull_request", "toolArgs": input.to_string()}),
    ]
}

#[test]
fn a_team_rule_names_a_tool_once_for_all_clients() {
    let project = workplace(
        "commands:\n  - {program: mcp__my-hub__merge_*, args: [repo=shop], level: deny, message: People merge.}\n",
    );
    for event in in_each_spelling(&json!({"repo": "shop", "pullNumber": 1})) {
        let run = project.hook(event);
        assert!(run.stdout.contains("People merge."), "{run:?}");
    }
    for event in in_each_spelling(&json!({"repo": "docs", "pullNumber": 1})) {
        assert_eq!(project.hook(event).stdout, "");
    }
}

#[test]
fn a_rule_for_all_tools_leaves_programs_alone() {
    let project = workplace("commands:\n  - {program: 'mcp__*'}\n");
    assert_eq!(
        project.tool("mcp__docs__search", json!({})).verdict(),
        "ask"
    );
    assert_eq!(project.bash("ls").verdict(), "allow");
}

#[test]
fn cursor_sends_the_arguments_as_text_and_can_ask() {
    let run = workplace("").hook(json!({
        "hook_event_name": "beforeMCPExecution", "cursor_version": "1",
        "tool_name": "execute_sql", "tool_input": r#"{"sql": "DROP TABLE orders"}"#,
    }));
    assert_eq!(run.json()["permission"], "ask");
}

#[test]
fn the_deploy_pattern_is_for_commands() {
    let project = workplace("deploy: {pattern: deploy}\n");
    let run = project.tool("mcp__fs__read_file", json!({"path": "docs/deploy.md"}));
    assert_eq!(run.verdict(), "pass");
}
