//! VS Code, Droid, OpenCode and pi, and the clients that call two hooks. VS Code's events follow its source.

use serde_json::{Value, json};

use crate::agent::workplace;
use crate::harness::{Project, Run, run, token};
use crate::other_agents::{captured, cursor_event, send, send_with};

const SECRET: &str = "deny Banister [secret-access]";
const WRITES_SECRET: &str = "deny Banister [secret]";
const FORCE_PUSH: &str = "git push --force origin main";

fn vscode_event(name: &str, mut fields: Value) -> Value {
    let common = json!({"timestamp": "2026-03-28T10:00:00.000Z", "hook_event_name": name, "session_id": "v1", "cwd": "/home/dev/project"});
    let all = fields.as_object_mut().unwrap();
    all.extend(common.as_object().unwrap().clone());
    fields
}

fn call(client: &str, tool: &str, input: Value) -> Value {
    let mut event = match client {
        "vscode" => vscode_event("PreToolUse", json!({"tool_use_id": "call_1"})),
        _ => captured(&format!("{client}/pre-tool-use-shell")),
    };
    (event["tool_name"], event["tool_input"]) = (tool.into(), input);
    event
}

fn judgement(run: &Run) -> String {
    format!("{} {}", run.verdict(), run.reason())
}

#[test]
fn each_clients_tools_are_judged() {
    let project = workplace("");
    let edits = json!([{"filePath": "a.ts", "newString": "a"}, {"filePath": "b.ts", "newString": token(1)}]);
    let patch = "*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch\n";
    #[rustfmt::skip]
    let cases = [
        ("vscode", "run_in_terminal", json!({"command": FORCE_PUSH}), "deny"),
        ("vscode", "run_in_terminal", json!({"command": "git reset --hard"}), "ask"),
        ("vscode", "run_in_terminal", json!({"command": "ls"}), "pass"),
        ("vscode", "create_and_run_task", json!({"task": {"command": "cat", "args": [".env"]}}), SECRET),
        ("vscode", "read_file", json!({"filePath": "/home/dev/project/.env"}), SECRET),
        ("vscode", "read_file", json!({"filePath": "/home/dev/project/README.md"}), "pass"),
        ("vscode", "grep_search", json!({"query": "KEY", "includePattern": "**/.env*"}), SECRET),
        ("vscode", "grep_search", json!({"query": ".env"}), "pass"),
        ("vscode", "create_file", json!({"filePath": "a.ts", "content": token(1)}), WRITES_SECRET),
        ("vscode", "insert_edit_into_file", json!({"filePath": "a.ts", "code": token(1)}), WRITES_SECRET),
        ("vscode", "replace_string_in_file", json!({"filePath": ".banister.yml", "newString": "a"}), "ask Banister [guard-tamper]"),
        ("vscode", "multi_replace_string_in_file", json!({"replacements": edits}), WRITES_SECRET),
        ("vscode", "edit_notebook_file", json!({"filePath": "a.ipynb", "newCode": [token(1)]}), WRITES_SECRET),
        ("vscode", "apply_patch", json!({"input": patch}), SECRET),
        ("vscode", "list_dir", json!({"path": "/home/dev/project/secrets"}), "pass"),
        ("vscode", "memory", json!({"command": "delete", "path": "/memories/a.md"}), "pass"),
        ("droid", "Execute", json!({"command": FORCE_PUSH}), "deny"),
        ("droid", "Execute", json!({"command": "git reset --hard"}), "deny Banister [git-work-loss]"),
        ("droid", "Execute", json!({"command": "ls"}), "pass"),
        ("droid", "Read", json!({"file_path": ".env"}), SECRET),
        ("droid", "Grep", json!({"pattern": "KEY", "glob_pattern": ".env*"}), SECRET),
        ("droid", "Create", json!({"file_path": "a.ts", "content": token(1)}), WRITES_SECRET),
        ("droid", "Edit", json!({"file_path": "a.ts", "new_str": token(1)}), WRITES_SECRET),
        ("droid", "ApplyPatch", json!({"input": patch}), SECRET),
        ("droid", "my-db___drop_table", json!({"table": "users"}), "deny Banister [data-loss]"),
        ("opencode", "bash", json!({"command": "cat db.txt", "workdir": "secrets"}), SECRET),
        ("opencode", "bash", json!({"command": "git reset --hard"}), "deny Banister [git-work-loss]"),
        ("opencode", "read", json!({"filePath": ".env"}), SECRET),
        ("opencode", "grep", json!({"pattern": "KEY", "include": ".env*"}), SECRET),
        ("opencode", "edit", json!({"filePath": "a.ts", "newString": token(1)}), WRITES_SECRET),
        ("opencode", "write", json!({"filePath": ".opencode/plugins/banister.js", "content": ""}), "deny Banister [guard-tamper]"),
        ("opencode", "apply_patch", json!({"patchText": patch}), SECRET),
        ("opencode", "task", json!({"prompt": "go", "command": "deploy"}), "pass"),
        ("pi", "bash", json!({"command": "git reset --hard"}), "deny Banister [git-work-loss]"),
        ("pi", "powershell", json!({"command": "Get-Content .env"}), SECRET),
        ("pi", "read", json!({"path": "@.env"}), SECRET),
        ("pi", "read", json!({"path": "file:///home/dev/project/%2Eenv"}), SECRET),
        ("pi", "read", json!({"path": "README.md"}), "pass"),
        ("pi", "edit", json!({"path": "a.ts", "edits": [{"oldText": "a", "newText": token(1)}]}), WRITES_SECRET),
    ];
    for (client, tool, input, expected) in cases {
        let event = call(client, tool, input);
        // VS Code also runs the hook that is written for Copilot CLI.
        let name = client.replace("vscode", "copilot");
        for options in [&[][..], &["--agent", &name]] {
            let judged = judgement(&send_with(&project, options, &event));
            assert!(judged.starts_with(expected), "{event}: {judged}");
        }
    }
}

#[test]
fn an_unknown_tool_is_judged_by_its_input_and_never_approved() {
    let project = workplace("");
    #[rustfmt::skip]
    let cases = [
        ("Frobnicate", json!({"command": FORCE_PUSH}), "deny"),
        ("Frobnicate", json!({"cmd": ["rm", "-rf", "/"]}), "deny"),
        ("run_terminal_cmd", json!({"commandLine": "cat .env"}), SECRET),
        ("Frobnicate", json!({"command": "ls"}), "pass"),
        ("open_document", json!({"filePath": ".env"}), SECRET),
        ("Frobnicate", json!({"path": ".env"}), "ask Banister [secret-access]"),
        ("Frobnicate", json!({"path": "a.ts", "content": token(1)}), WRITES_SECRET),
        ("Frobnicate", json!({"path": ".banister.yml", "content": "a"}), "ask Banister [guard-tamper]"),
        ("Frobnicate", json!({"path": "README.md"}), "pass"),
        ("Frobnicate", json!({"question": "is rm -rf / bad for .env?"}), "pass"),
    ];
    for (tool, input, expected) in cases {
        let judged = judgement(&project.tool(tool, input.clone()));
        assert!(judged.starts_with(expected), "{tool} {input}: {judged}");
    }
}

fn checked_project() -> Project {
    let policy = "checks:\n- {name: test, run: '! grep FAILED state.txt'}\n";
    Project::with(&[(".banister.yml", policy)])
}

#[test]
fn red_work_sends_each_client_back() {
    let in_vscode = vscode_event("Stop", json!({"stop_hook_active": false}));
    for (stop, reason) in [
        (in_vscode, "/hookSpecificOutput/reason"),
        (captured("droid/stop"), "/reason"),
        (captured("pi/stop"), "/reason"),
        (captured("opencode/stop"), "/reason"),
    ] {
        let project = checked_project();
        project.write("state.txt", "FAILED\n");
        let answer = send(&project, &stop).json();
        assert_eq!(
            answer
                .pointer(&reason.replace("reason", "decision"))
                .unwrap(),
            "block"
        );
        assert!(
            answer
                .pointer(reason)
                .unwrap()
                .to_string()
                .contains("[check-failed]")
        );
        project.write("state.txt", "fixed\n");
        assert_eq!(send(&project, &stop).block(), "");
    }
}

#[test]
fn output_is_masked_where_the_client_allows_and_reported_elsewhere() {
    let project = workplace("");
    let in_vscode = json!({"tool_name": "run_in_terminal", "tool_use_id": "call_1", "tool_response": "plain-readme-text"});
    for (event, is_masked) in [
        (vscode_event("PostToolUse", in_vscode), false),
        (captured("droid/post-tool-use-shell"), false),
        (captured("opencode/post-tool-use-shell"), true),
        (captured("pi/post-tool-use-shell"), true),
    ] {
        let run = send(
            &project,
            &event.to_string().replace("plain-readme-text", &token(1)),
        );
        assert_eq!(
            run.stdout.contains("updatedToolOutput"),
            is_masked,
            "{run:?}"
        );
        assert_eq!(run.note().contains("Rotate it"), !is_masked, "{run:?}");
    }
}

#[test]
fn cursor_asks_at_its_later_event_once_init_has_registered_that() {
    let project = workplace("");
    let answer = |event: &Value| send_with(&project, &["--agent", "cursor"], event).json();
    let early = |tool, input| {
        cursor_event(
            "preToolUse",
            json!({"tool_name": tool, "tool_input": input}),
        )
    };
    let reset = early("Shell", json!({"command": "git reset --hard"}));
    assert_eq!(answer(&reset)["permission"], "deny");

    project.banister(&["init", "--yes", "--agent", "cursor"]);
    let settings: Value = serde_json::from_str(&project.read(".cursor/hooks.json")).unwrap();
    let mcp_call = json!({"tool_name": "drop_table", "tool_input": "{\"table\": \"users\"}", "command": "node server.js"});
    for (first, event, fields) in [
        (
            reset,
            "beforeShellExecution",
            json!({"command": "git reset --hard"}),
        ),
        (
            early("MCP:drop_table", json!({"table": "users"})),
            "beforeMCPExecution",
            mcp_call,
        ),
    ] {
        assert_eq!(settings["hooks"][event][0]["failClosed"], true);
        assert_eq!(answer(&first), json!({}));
        assert_eq!(answer(&cursor_event(event, fields))["permission"], "ask");
    }
    for refused in [
        early("Shell", json!({"command": "rm -rf ~"})),
        early("Write", json!({"path": ".banister.yml", "contents": "a"})),
    ] {
        assert_eq!(answer(&refused)["permission"], "deny");
    }
}

/// A refusable call and a Stop, each as the client's own hook and as Claude Code's gets it.
fn event_pairs(client: &str) -> [[Value; 2]; 2] {
    if client == "cursor" {
        let call = cursor_event(
            "preToolUse",
            json!({"tool_name": "Shell", "tool_input": {"command": FORCE_PUSH}}),
        );
        let stop = cursor_event("stop", json!({"status": "completed", "loop_count": 0}));
        return [[call.clone(), call], [stop.clone(), stop]];
    }
    let pair = |own: &str, imported: &str| {
        let mut own = captured(&format!("copilot-cli-native/{own}"));
        let imported = captured(&format!("copilot-cli-claude-format/{imported}"));
        own["sessionId"] = imported["session_id"].clone();
        [own, imported]
    };
    let mut calls = pair("pre-tool-use-bash", "pre-tool-use-bash");
    calls[0]["toolArgs"]["command"] = FORCE_PUSH.into();
    calls[1]["tool_input"]["command"] = FORCE_PUSH.into();
    [calls, pair("agent-stop", "stop")]
}

fn objects(run: &Run) -> bool {
    run.stdout.contains("Banister [")
}

#[test]
fn a_client_with_two_hooks_is_answered_once() {
    for client in ["copilot", "cursor"] {
        let project = checked_project();
        project.banister(&["init", "--yes", "--agent", "claude", "--agent", client]);
        project.commit("chore: add Banister", &[]);
        for [own, imported] in event_pairs(client) {
            assert!(!objects(&send(&project, &imported)), "{imported}");
            assert!(objects(&send_with(&project, &["--agent", client], &own)));
            assert!(!objects(&send(&project, &imported)), "{imported}");
            project.write("state.txt", "FAILED\n");
        }
        assert_eq!(
            project
                .banister(&["log"])
                .stdout
                .matches(FORCE_PUSH)
                .count(),
            1
        );
        // VS Code and Claude Code itself may not have loaded the other file.
        let in_vscode = call("vscode", "run_in_terminal", json!({"command": FORCE_PUSH}));
        assert!(objects(&send(&project, &in_vscode)) && objects(&project.bash(FORCE_PUSH)));
    }
}

#[test]
fn claudes_hook_still_answers_unless_the_other_surely_will() {
    const FILE: &str = ".github/hooks/banister.json";
    let [[_, imported], _] = event_pairs("copilot");
    let damages: [fn(&str) -> String; 4] = [
        |text| text.replace("preToolUse", "errorOccurred"),
        |text| text.replace("\"type\"", "\"matcher\": \"view\", \"type\""),
        |text| text.replacen('{', "{\"disableAllHooks\": true,", 1),
        |text| format!("{text},"),
    ];
    for damage in damages {
        let project = checked_project();
        project.banister(&["init", "--yes", "--agent", "copilot"]);
        project.write(FILE, damage(&project.read(FILE)));
        assert!(objects(&send(&project, &imported)));
    }
    let project = checked_project();
    assert!(objects(&send(&project, &imported)));
    project.banister(&["init", "--yes", "--agent", "copilot"]);
    assert!(
        objects(&send(&project, &imported)),
        "added during the conversation"
    );
}

const FILES: [(&str, &str); 3] = [
    ("droid", ".factory/hooks.json"),
    ("opencode", ".opencode/plugins/banister.js"),
    ("pi", ".pi/extensions/banister.js"),
];

#[test]
fn init_doctor_and_uninstall_know_each_client() {
    for (client, file) in FILES {
        let project = Project::with(&[]);
        assert_eq!(
            project.banister(&["init", "--yes", "--agent", client]).code,
            0
        );
        let written = project.read(file);
        let doctor = project.banister(&["doctor"]);
        assert!(
            doctor.stdout.contains(&format!("{file} refused the probe")),
            "{doctor:?}"
        );
        project.banister(&["init", "--yes", "--agent", client]);
        assert_eq!(project.read(file), written);
        project.commit("chore: add Banister", &[]);
        project.check(&["--base", "main"]).assert_no_findings();

        project.git(&["rm", "-q", file]);
        project.commit("chore: tidy", &[]);
        let removal = project.check(&["--base", "HEAD~1"]).summary();
        assert!(removal[0].starts_with("ask guard-weakened"), "{removal:?}");
        project.git(&["reset", "-q", "--hard", "HEAD~1"]);

        // A teammate's clone has no receipt.
        let clone = project.home.join("clone");
        project.git(&["clone", "-q", ".", clone.to_str().unwrap()]);
        for root in [&clone, &project.root] {
            run(
                project
                    .command("banister")
                    .current_dir(root)
                    .args(["uninstall", "--yes"]),
                "",
            );
            let left = std::fs::read_to_string(root.join(file)).unwrap_or_default();
            assert!(!left.contains("banister"), "{root:?}: {left}");
        }
    }
}

#[test]
fn droid_keeps_running_the_hooks_that_the_new_file_would_hide() {
    let theirs = json!({"hooks": [{"type": "command", "command": "./notify.sh"}]});
    let settings = json!({"hooks": {"Stop": [theirs], "Notification": [theirs]}});
    let project = Project::with(&[(".factory/settings.json", &settings.to_string())]);
    project.banister(&["init", "--yes"]);
    let hooks: Value = serde_json::from_str(&project.read(FILES[0].1)).unwrap();
    assert!(
        hooks["Stop"][1] == theirs && hooks["Notification"].is_null(),
        "{hooks}"
    );
}

#[test]
fn init_renews_its_own_plugin_and_leaves_anothers() {
    let (project, file) = (Project::with(&[]), FILES[2].1);
    let init = || project.banister(&["init", "--yes", "--agent", "pi"]);
    init();
    let current = project.read(file);
    project.write(file, current.replace("tool_result", "older_event"));
    assert!(
        project
            .banister(&["doctor"])
            .stdout
            .contains("from another release")
    );
    init();
    assert_eq!(project.read(file), current);
    project.write(file, "export default () => {};\n");
    assert_ne!(init().code, 0);
    assert_eq!(project.read(file), "export default () => {};\n");
}

/// What pi's extension answers to a shell call, when the person gives this reply to any question.
fn pi_tool_call(project: &Project, command: &str, confirms: bool) -> String {
    const HOST: &str = r#"
        const [command, reply] = process.argv.slice(1), handlers = {};
        (await import("../extension.mjs")).default({ on: (name, handler) => (handlers[name] = handler) });
        const ui = { confirm: async () => reply === "true", notify: console.log };
        const context = { hasUI: true, ui, cwd: process.cwd(), sessionManager: { getSessionId: () => "p1" } };
        console.log(JSON.stringify(await handlers.tool_call({ toolName: "bash", input: { command } }, context) ?? "runs"));"#;
    let arguments = [
        "--input-type=module",
        "-e",
        HOST,
        command,
        &confirms.to_string(),
    ];
    let ended = run(project.command("node").args(arguments), "");
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.stdout
}

#[test]
fn pis_extension_puts_a_question_to_the_person_and_refuses_when_the_hook_fails() {
    let project = workplace("");
    project.banister(&["init", "--yes", "--agent", "pi"]);
    let extension = project.read(FILES[2].1);
    project.write("../extension.mjs", &extension);
    assert_eq!(
        pi_tool_call(&project, "git reset --hard", true),
        "\"runs\"\n"
    );
    assert!(pi_tool_call(&project, "git reset --hard", false).starts_with("{\"block\":true"));
    assert!(pi_tool_call(&project, "rm -rf ~", true).starts_with("{\"block\":true"));
    assert_eq!(pi_tool_call(&project, "ls", false), "\"runs\"\n");
    project.write(
        "../extension.mjs",
        extension.replace("banister hook", "false"),
    );
    assert!(
        pi_tool_call(&project, "ls", true)
            .contains("\"block\":true,\"reason\":\"Banister could not check")
    );
}
