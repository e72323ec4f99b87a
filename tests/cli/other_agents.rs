//! Codex, Gemini CLI, Copilot CLI and Cursor. Events start from captured ones; Cursor's follow its documentation.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::agent::workplace;
use crate::harness::{BINARY, Project, Run, run, token};
use crate::shell_properties::runner;

const PAYLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/payloads");

#[derive(Clone, Copy, Debug, PartialEq)]
enum Client {
    Codex,
    Gemini,
    Copilot,
    CopilotAsClaude,
    Cursor,
}
use Client::*;

const CLIENTS: [Client; 5] = [Codex, Gemini, Copilot, CopilotAsClaude, Cursor];

pub fn captured(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(format!("{PAYLOADS}/{name}.json")).unwrap()).unwrap()
}

pub fn cursor_event(name: &str, mut fields: Value) -> Value {
    let common = json!({"hook_event_name": name, "conversation_id": "c1", "cursor_version": "2.4.0", "workspace_roots": ["/home/dev/project"]});
    fields
        .as_object_mut()
        .unwrap()
        .extend(common.as_object().unwrap().clone());
    fields
}

impl Client {
    fn name(self) -> &'static str {
        match self {
            Codex => "codex",
            Gemini => "gemini",
            Copilot | CopilotAsClaude => "copilot",
            Cursor => "cursor",
        }
    }

    fn call(self, tool: &str, input: Value) -> Value {
        let mut event = match self {
            Codex => captured("codex/pre-tool-use-bash"),
            Gemini => captured("gemini-cli/before-tool-read-file"),
            Copilot => captured("copilot-cli-native/pre-tool-use-bash"),
            CopilotAsClaude => captured("copilot-cli-claude-format/pre-tool-use-bash"),
            Cursor => cursor_event("preToolUse", json!({})),
        };
        let (name, arguments) = if self == Copilot {
            ("toolName", "toolArgs")
        } else {
            ("tool_name", "tool_input")
        };
        (event[name], event[arguments]) = (tool.into(), input);
        event
    }

    fn shell(self, command: &str) -> Value {
        let tool = match self {
            Codex | CopilotAsClaude => "Bash",
            Gemini => "run_shell_command",
            Copilot => "bash",
            Cursor => "Shell",
        };
        self.call(tool, json!({"command": command}))
    }

    fn start(self) -> Value {
        let stop = self.stop();
        match self {
            Codex => captured("codex/session-start"),
            Gemini => captured("gemini-cli/session-start"),
            Copilot => {
                json!({"sessionId": stop["sessionId"], "timestamp": 1, "cwd": stop["cwd"], "source": "new"})
            }
            CopilotAsClaude => {
                json!({"hook_event_name": "SessionStart", "session_id": stop["session_id"], "timestamp": "", "cwd": stop["cwd"]})
            }
            Cursor => cursor_event("sessionStart", json!({})),
        }
    }

    fn stop(self) -> Value {
        match self {
            Codex => captured("codex/stop-active"),
            Gemini => captured("gemini-cli/after-agent-active"),
            Copilot => captured("copilot-cli-native/agent-stop-active"),
            CopilotAsClaude => captured("copilot-cli-claude-format/stop-active"),
            Cursor => cursor_event("stop", json!({"status": "completed", "loop_count": 1})),
        }
    }

    /// The verdict and its reason, from the only fields that this client obeys.
    fn verdict(self, run: &Run) -> String {
        let (word, reason) = match self {
            Codex | CopilotAsClaude => (
                "/hookSpecificOutput/permissionDecision",
                "/hookSpecificOutput/permissionDecisionReason",
            ),
            Gemini => ("/decision", "/reason"),
            Copilot => ("/permissionDecision", "/permissionDecisionReason"),
            Cursor => ("/permission", "/agent_message"),
        };
        format!(
            "{} {}",
            text_at(run, word).unwrap_or("pass".into()),
            text_at(run, reason).unwrap_or_default()
        )
    }

    fn sent_back(self, run: &Run) -> String {
        if self == Cursor {
            text_at(run, "/followup_message").unwrap_or_default()
        } else {
            run.block()
        }
    }
}

fn text_at(run: &Run, pointer: &str) -> Option<String> {
    assert_eq!(run.code, 0, "{run:?}");
    (!run.stdout.is_empty())
        .then(|| run.json().pointer(pointer)?.as_str().map(String::from))
        .flatten()
}

/// From the home folder, so that only the event can lead to the project.
pub fn send_with(project: &Project, options: &[&str], event: &impl ToString) -> Run {
    let input = event
        .to_string()
        .replace("/home/dev", project.home.to_str().unwrap());
    run(
        project
            .command(BINARY)
            .current_dir(&project.home)
            .arg("hook")
            .args(options),
        input,
    )
}

pub fn send(project: &Project, event: &impl ToString) -> Run {
    send_with(project, &[], event)
}

/// `expected` is a verdict, then the rule if there is one.
#[track_caller]
fn assert_verdict(project: &Project, client: Client, event: &Value, expected: &str) {
    let run = send(project, event);
    let expected = expected.replacen(' ', " Banister ", 1);
    assert!(
        client.verdict(&run).starts_with(&expected),
        "{expected}: {event}: {run:?}"
    );
    assert!(!run.stdout.contains(&token(1)));
    assert_eq!(
        send_with(project, &["--agent", client.name()], event).stdout,
        run.stdout
    );
}

#[test]
fn captured_events_get_no_objection() {
    let project = workplace("auto-approve: false");
    for folder in [
        "codex",
        "gemini-cli",
        "copilot-cli-native",
        "copilot-cli-claude-format",
        "droid",
        "opencode",
        "pi",
    ] {
        for entry in std::fs::read_dir(format!("{PAYLOADS}/{folder}")).unwrap() {
            let path = entry.unwrap().path();
            let run = send(&project, &std::fs::read_to_string(&path).unwrap());
            assert!(
                run.code == 0 && run.stdout.is_empty() && run.stderr.is_empty(),
                "{path:?}: {run:?}"
            );
        }
    }
}

#[test]
fn a_refusal_has_the_clients_own_shape_and_no_other_field() {
    let project = workplace("");
    let reason = project.bash("rm -rf ~").reason();
    let claudes = project.bash("rm -rf ~").json();
    for (client, expected) in [
        (Codex, claudes.clone()),
        (CopilotAsClaude, claudes),
        (Gemini, json!({"decision": "deny", "reason": reason})),
        (
            Copilot,
            json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
        ),
        (
            Cursor,
            json!({"permission": "deny", "user_message": reason, "agent_message": reason}),
        ),
    ] {
        assert_eq!(send(&project, &client.shell("rm -rf ~")).json(), expected);
    }
}

#[test]
fn a_client_is_only_told_to_ask_or_approve_if_it_can() {
    let project = workplace("rules: {network: warn}");
    for (client, asked, approved) in [
        (Codex, "deny", "pass"),
        (Gemini, "deny", "pass"),
        (Copilot, "ask", "allow"),
        (CopilotAsClaude, "ask", "allow"),
        (Cursor, "deny", "allow"),
    ] {
        assert_verdict(&project, client, &client.shell("ls"), approved);
        assert_verdict(&project, client, &client.shell("npm test"), "pass");
        let verdict = client.verdict(&send(&project, &client.shell("git reset --hard")));
        assert!(
            verdict.starts_with(&format!("{asked} Banister [git-work-loss]")),
            "{client:?}: {verdict}"
        );
        assert_eq!(
            verdict.contains("cannot ask") && verdict.contains("The person can"),
            asked == "deny"
        );
        let warned = send(&project, &client.shell("curl example.com"));
        let note = if matches!(client, Copilot | Cursor) {
            warned.stderr
        } else {
            warned.note()
        };
        assert!(note.contains("[network]"), "{client:?}");
    }
    let shell = cursor_event(
        "beforeShellExecution",
        json!({"command": "git reset --hard", "cwd": ""}),
    );
    assert_verdict(&project, Cursor, &shell, "ask [git-work-loss]");
    let read = cursor_event(
        "beforeReadFile",
        json!({"file_path": "/home/dev/project/.env", "content": "x"}),
    );
    assert_verdict(&project, Cursor, &read, "deny [secret-access]");
}

#[test]
fn each_clients_tools_are_judged() {
    const SECRET: &str = "deny [secret-access]";
    let project = workplace("");
    for (client, tool, input, expected) in [
        (Codex, "view_image", json!({"path": ".env"}), SECRET),
        (Codex, "update_plan", json!({"plan": ".env"}), "pass"),
        (
            Gemini,
            "run_shell_command",
            json!({"command": "cat db.txt", "dir_path": "secrets"}),
            SECRET,
        ),
        (
            Gemini,
            "run_shell_command",
            json!({"command": "cat db.txt", "dir_path": "docs"}),
            "pass",
        ),
        (
            Gemini,
            "run_shell_command",
            json!({"command": "rm -r *", "dir_path": "/home/dev"}),
            "deny [broad-delete]",
        ),
        (Gemini, "read_file", json!({"file_path": ".env"}), SECRET),
        (
            Gemini,
            "read_file",
            json!({"file_path": ".env.example"}),
            "pass",
        ),
        (
            Gemini,
            "read_many_files",
            json!({"include": ["README.md", ".env"]}),
            SECRET,
        ),
        (
            Gemini,
            "read_many_files",
            json!({"include": ["**/*.key"]}),
            SECRET,
        ),
        (
            Gemini,
            "read_many_files",
            json!({"include": ["secrets/**"]}),
            SECRET,
        ),
        (
            Gemini,
            "read_many_files",
            json!({"include": ["src/**/*.{ts,rs}", "docs", "*.md"]}),
            "pass",
        ),
        (
            Gemini,
            "grep_search",
            json!({"pattern": "KEY", "include_pattern": ".env*"}),
            SECRET,
        ),
        (
            Gemini,
            "grep_search",
            json!({"pattern": "KEY", "dir_path": "secrets"}),
            SECRET,
        ),
        (Gemini, "grep_search", json!({"pattern": ".env"}), "pass"),
        (
            Gemini,
            "write_file",
            json!({"file_path": "a.ts", "content": token(1)}),
            "deny [secret]",
        ),
        (
            Gemini,
            "replace",
            json!({"file_path": "a.ts", "new_string": token(1)}),
            "deny [secret]",
        ),
        (
            Gemini,
            "replace",
            json!({"file_path": ".gemini/settings.json", "new_string": ""}),
            "deny [guard-tamper]",
        ),
        (Copilot, "view", json!({"path": ".env"}), SECRET),
        (Copilot, "view", json!(r#"{"path": ".env"}"#), SECRET),
        (
            Copilot,
            "str_replace_editor",
            json!({"command": "view", "path": ".banister.yml"}),
            "pass",
        ),
        (
            Copilot,
            "str_replace_editor",
            json!({"command": "create", "path": ".banister.yml"}),
            "ask [guard-tamper]",
        ),
        (
            Copilot,
            "grep",
            json!({"pattern": "KEY", "paths": ["src", ".env"]}),
            SECRET,
        ),
        (
            Copilot,
            "rg",
            json!({"pattern": "KEY", "glob": "*.ts"}),
            "pass",
        ),
        (
            Copilot,
            "create",
            json!({"path": "a.ts", "file_text": token(1)}),
            "deny [secret]",
        ),
        (
            Copilot,
            "edit",
            json!({"path": "a.ts", "old_str": token(1), "new_str": "a"}),
            "pass",
        ),
        (
            Copilot,
            "apply_patch",
            json!(patch("*** Add File: .env\n+A=1")),
            SECRET,
        ),
        (Copilot, "powershell", json!({"command": "ls"}), "pass"),
        (CopilotAsClaude, "Read", json!({"path": ".env"}), SECRET),
        (
            CopilotAsClaude,
            "Grep",
            json!({"pattern": "KEY", "paths": ".env"}),
            SECRET,
        ),
        (
            CopilotAsClaude,
            "Edit",
            json!({"path": "a.ts", "new_str": token(1)}),
            "deny [secret]",
        ),
        (
            CopilotAsClaude,
            "Edit",
            json!(patch("*** Add File: .env\n+A=1")),
            SECRET,
        ),
        (
            Cursor,
            "Shell",
            json!({"command": "cat db.txt", "working_directory": "secrets"}),
            SECRET,
        ),
        (Cursor, "Read", json!({"file_path": ".env"}), SECRET),
        (
            Cursor,
            "Grep",
            json!({"pattern": "KEY", "glob": ".env*"}),
            SECRET,
        ),
        (
            Cursor,
            "Write",
            json!({"path": "a.ts", "contents": token(1)}),
            "deny [secret]",
        ),
        (
            Cursor,
            "Delete",
            json!({"file_path": "/home/dev/Documents/a.txt"}),
            "deny [risky-delete]",
        ),
        (
            Cursor,
            "Delete",
            json!({"file_path": "src/main.rs"}),
            "pass",
        ),
    ] {
        assert_verdict(&project, client, &client.call(tool, input), expected);
    }
}

#[test]
fn a_codex_command_in_a_folder_outside_is_still_judged_for_the_project() {
    let project = workplace("rules: {network: off}");
    for (command, verdict) in [("rm a.txt", "deny"), ("curl example.com", "pass")] {
        let mut event = Codex.shell(command);
        event["cwd"] = "/home/dev/Documents".into();
        assert_eq!(project.hook(event).verdict(), verdict, "{command}");
    }
}

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

#[test]
fn a_patch_is_judged_alike_as_a_tool_and_through_the_shell() {
    let project = workplace("");
    for (body, expected) in [
        ("*** Add File: a.ts\n+TOKEN", "deny [secret]"),
        (
            "*** Add File: a.ts\n+a\n  *** Add File: .env \n+A=1",
            "deny [secret-access]",
        ),
        (
            "*** Add File: a.ts\r\n+a\r\n*** Add File: .env\r\n+A=1\r",
            "deny [secret-access]",
        ),
        (
            "*** Add File: docs/a b.md\n+*** Delete File: .env\n+rm -rf /",
            "pass",
        ),
        (
            "*** Update File: src/app.ts\n@@\n-changed\n+TOKEN",
            "deny [secret]",
        ),
        (
            "*** Update File: src/app.ts\n@@\n TOKEN\n-TOKEN\n+a\n *** Add File: .env\n*** End of File",
            "pass",
        ),
        (
            "*** Update File: src/app.ts\n@@\n+a\n*** Update File: .banister.yml\n@@\n+a",
            "deny [guard-tamper]",
        ),
        (
            "*** Update File: src/app.ts\n*** Move to: src/b.ts\n@@\n+TOKEN",
            "deny [secret]",
        ),
        (
            "*** Update File: src/app.ts\n*** Move to: src/b.ts\n@@\n+a",
            "pass",
        ),
        (
            "*** Update File: src/app.ts\n*** Move to: .codex/hooks.json\n@@\n+a",
            "deny [guard-tamper]",
        ),
        (
            "*** Update File: .env\n*** Move to: plain.txt\n@@\n+a",
            "deny [secret-access]",
        ),
        ("*** Delete File: src/main.rs", "pass"),
        ("*** Delete File: .banister.yml", "deny [guard-tamper]"),
        ("*** Delete File: ../Documents/a.txt", "deny [risky-delete]"),
    ] {
        let patch = patch(&body.replace("TOKEN", &token(1)));
        for event in [
            Codex.call("apply_patch", json!({"command": patch})),
            Codex.shell(&format!("apply_patch <<'EOF'\n{patch}EOF")),
            Codex.shell(&format!("apply_patch '{patch}'")),
        ] {
            assert_verdict(&project, Codex, &event, expected);
        }
    }
    let relative = format!(
        "cd .claude && apply_patch <<EOF\n{}EOF",
        patch("*** Delete File: settings.json")
    );
    assert_verdict(
        &project,
        Codex,
        &Codex.shell(&relative),
        "deny [guard-tamper]",
    );
    let nameless = send(
        &project,
        &Codex.call("apply_patch", json!({"command": "--- a\n+++ b\n"})),
    );
    assert!(
        nameless.code == 2 && nameless.stderr.contains("names a file"),
        "{nameless:?}"
    );
}

fn checked_project() -> Project {
    Project::with(&[(
        ".banister.yml",
        "stop: {max-blocks: 3}\nchecks:\n- {name: test, run: '! grep FAILED state.txt'}\n",
    )])
}

#[test]
fn red_work_sends_each_client_back_until_it_is_fixed() {
    for client in CLIENTS {
        let project = checked_project();
        project.write("before.txt", token(1));
        send(&project, &client.start());
        project.write("state.txt", "FAILED a\n");
        let reason = client.sent_back(&send(&project, &client.stop()));
        assert!(
            reason.contains("[check-failed]") && !reason.contains("before.txt"),
            "{client:?}: {reason}"
        );
        let interrupted = send(
            &project,
            &cursor_event("stop", json!({"status": "aborted", "loop_count": 0})),
        );
        assert_eq!(interrupted.json(), json!({}));
        project.write("state.txt", "fixed\n");
        assert_eq!(
            client.sent_back(&send(&project, &client.stop())),
            "",
            "{client:?}"
        );
    }
}

#[test]
fn a_client_that_also_runs_claudes_hooks_is_released_by_both_at_once() {
    for (own, imported) in [(Copilot, CopilotAsClaude), (Cursor, Cursor)] {
        let project = checked_project();
        let mut own_stop = own.stop();
        own_stop["sessionId"] = imported.stop()["session_id"].clone();
        let rounds: Vec<_> = (0..4)
            .map(|round| {
                project.write("state.txt", format!("FAILED {round}\n"));
                let first =
                    own.sent_back(&send_with(&project, &["--agent", own.name()], &own_stop));
                [first, imported.sent_back(&send(&project, &imported.stop()))]
                    .map(|reason| !reason.is_empty())
            })
            .collect();
        assert_eq!(
            rounds,
            [[true; 2], [true; 2], [true; 2], [false; 2]],
            "{own:?}"
        );
    }
}

#[test]
fn an_unreadable_stop_ends_the_turn_but_an_unreadable_call_is_refused() {
    let project = workplace("");
    let cut_short = |event: Value| event.to_string().trim_end_matches('}').to_owned();
    for stop in CLIENTS
        .map(Client::stop)
        .into_iter()
        .chain([captured("claude-code/stop-background-task")])
    {
        let run = send(&project, &cut_short(stop));
        assert!(
            run.block().is_empty() && run.note().contains("did not check"),
            "{run:?}"
        );
    }
    for client in CLIENTS {
        for command in ["Stop", "echo \"stop_hook_active\""] {
            assert_eq!(
                send(&project, &cut_short(client.shell(command))).code,
                2,
                "{client:?}"
            );
        }
    }
}

#[test]
fn no_patch_crashes_the_hook() {
    #[rustfmt::skip]
    const PIECES: [&str; 20] = [
        "\n*** Add File: ", "\n*** Update File: ", "\n*** Delete File: ", "\n*** Move to: ", "*** End Patch", "*** ",
        "\n", "\r\n", "\n+", "\n-", "\n@@", " ", ":", "/", "..", "~/", ".env", "世", "\0", "$(",
    ];
    let project = workplace("");
    let outcome = runner(100).run(&vec(select(&PIECES[..]), 0..12), |pieces| {
        let text = pieces.concat();
        let tool = send(
            &project,
            &Codex.call("apply_patch", json!({"command": text})),
        );
        prop_assert!(
            tool.code == 0 || tool.stderr.contains("names a file"),
            "{tool:?}"
        );
        prop_assert_eq!(
            send(
                &project,
                &Codex.shell(&format!("apply_patch <<'EOF'\n{text}\nEOF"))
            )
            .code,
            0
        );
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn no_damaged_event_crashes_the_hook_or_refuses_a_stop() {
    const TOOLS: &str = "Bash bash Shell run_shell_command apply_patch Edit view read_many_files grep_search rg Delete";
    const FIELDS: [&str; 8] = [
        "command",
        "path",
        "paths",
        "file_path",
        "dir_path",
        "include",
        "glob",
        "edits",
    ];
    let odd = || {
        select(vec![
            json!(null),
            json!(-1),
            json!(""),
            json!("世/{*["),
            json!([[], "/{"]),
            json!({"a": 1}),
        ])
    };
    let tools = select(TOOLS.split(' ').collect::<Vec<_>>());
    let cases = (
        select(&CLIENTS[..]),
        tools,
        vec((select(&FIELDS[..]), odd()), 0..5),
        any::<Index>(),
        odd(),
    );
    let project = workplace("");
    let outcome = runner(150).run(&cases, |(client, tool, fields, place, value)| {
        let call = client.call(tool, fields.into_iter().collect());
        let [call, stop] = [call, client.stop()].map(|mut event| {
            let fields = event.as_object_mut().unwrap();
            let place = place.index(fields.len());
            *fields.values_mut().nth(place).unwrap() = value.clone();
            send(&project, &event)
        });
        prop_assert!(
            call.code == 0 || call.code == 2 && call.stderr.contains("cannot be read"),
            "{call:?}"
        );
        prop_assert!(stop.code == 0 && !stop.stdout.contains("a bug"), "{stop:?}");
        Ok(())
    });
    outcome.unwrap();
}
