//! `secret-output` and `secret-prompt`: what the model is kept from reading.

use serde_json::{Value, json};

use crate::harness::{BASE62, BINARY, Project, Run, random, run, token};
use crate::other_agents::{captured, cursor_event, send};

fn mask(name: &str) -> String {
    format!("[hidden by Banister: {name}, a credential (secret-output)]")
}

fn password() -> String {
    random(7, BASE62, 14)
}

fn project(policy: &str) -> Project {
    let project = Project::with(&[(".banister.yml", policy), (".gitignore", ".env*\n")]);
    project.write(".env", format!("PORT=3000\nDB_PASSWORD={}\n", password()));
    project
}

fn output_event(stdout: &str) -> Value {
    let response = json!({"stdout": stdout, "stderr": "", "interrupted": false});
    json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": response})
}

/// What the model reads of a command's output.
fn shown(run: &Run, stdout: &str) -> String {
    assert_eq!(run.code, 0, "{run:?}");
    let replaced = (!run.stdout.is_empty())
        .then(|| run.json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"].clone());
    let replaced = replaced.unwrap_or_default();
    replaced.as_str().unwrap_or(stdout).to_owned()
}

impl Project {
    fn shows(&self, stdout: &str) -> String {
        shown(&self.hook(output_event(stdout)), stdout)
    }
}

#[test]
fn only_the_credentials_of_an_output_change() {
    let project = project("");
    let doubtful = "password: Tr0ub4dor&3x";
    let lines =
        |a: &str, b: &str| format!("on 3000 é\x7f\x1b[0m\r\nlogin {a}, {a}\n{doubtful}\n\"{b}\"");
    let run = project.hook(output_event(&lines(&password(), &token(1))));
    let expected = lines(&mask("DB_PASSWORD"), &mask("Stripe key"));
    assert_eq!(
        run.json()["hookSpecificOutput"],
        json!({"hookEventName": "PostToolUse", "updatedToolOutput": output_event(&expected)["tool_response"]})
    );
    assert!(run.note().contains("`DB_PASSWORD` from `.env` was masked"));
    let log = project.banister(&["log"]).stdout;
    assert!(log.contains("secret-output") && !log.contains(&password()));
    assert_eq!(project.hook(output_event(doubtful)).stdout, "");
}

#[test]
fn a_value_is_masked_also_where_nothing_names_it() {
    let value = random(3, BASE62, 32);
    assert_eq!(
        project("").shows(&format!("api_key: {value}\nrejected {value}")),
        format!("api_key: {0}\nrejected {0}", mask("key or token"))
    );
}

#[test]
fn code_and_the_parameters_after_a_value_stay() {
    let (project, value) = (project(""), random(3, BASE62, 32));
    let code = "auth = httpx.NetRCAuth()";
    assert_eq!(project.shows(code), code);
    assert_eq!(
        project.shows(&format!("token={value}&token_type=refresh")),
        format!("token={}&token_type=refresh", mask("key or token"))
    );
}

#[test]
fn a_private_key_is_masked_whole_and_later_lines_keep_their_numbers() {
    let body: Vec<String> = (0..4).map(|line| random(line, BASE62, 64)).collect();
    let label = concat!("PRIVATE", " KEY-----");
    let key = format!(
        "-----BEGIN {label}\n{}\n-----END {label}\nlast",
        body.join("\n")
    );
    let shown = project("").shows(&key);
    assert!(body.iter().all(|line| !shown.contains(line)), "{shown}");
    assert_eq!(shown.lines().count(), key.lines().count());
}

#[test]
fn a_json_web_key_keeps_only_its_public_fields() {
    let [n, d, p, qi] = [1, 2, 3, 4].map(|seed| random(seed, BASE62, 171));
    let key = |d: &str, p: &str, qi: &str| {
        json!({"p": p, "kty": "RSA", "n": n, "d": d, "qi": qi}).to_string()
    };
    let hidden = mask("private key material");
    assert_eq!(
        project("").shows(&key(&d, &p, &qi)),
        key(&hidden, &hidden, &hidden)
    );
}

#[test]
fn secret_values_of_env_files_are_masked_and_plain_ones_stay() {
    let generated = random(9, BASE62, 24);
    let project = project("");
    #[rustfmt::skip]
    let cases = [
        ("API_TOKEN=@", "@", true),
        ("\u{feff}export API_TOKEN = \"@\" # for staging\r\n", "@", true),
        ("A=1\r\nAPI_TOKEN=@ # for staging\r\n", "@", true),
        ("NOTE=\"two\nlines\"\nAPI_TOKEN='@'", "@", true),
        ("PEPPER=@", "@", true),
        ("CACHE_URL=redis://app:@@cache:6379/0", "@", true),
        ("DB_PASSWORD=correct-horse-battery", "correct-horse-battery", true),
        ("DB_PASSWORD='Winter 2031!'", "Winter%202031%21", true),
        ("DB_PASSWORD='say\"when\"7'", r#"say\"when\"7"#, true),
        ("DB_URL=postgres://app:Winter%212031@db/app", "Winter!2031", true),
        ("MAIL_TOKEN=3f2b8c1e-77aa-4d0e-9b1c-5e6f0a9d2c41", "3f2b8c1e-77aa-4d0e-9b1c-5e6f0a9d2c41", true),
        ("CLIENT_ID=@", "@", false),
        ("NEXT_PUBLIC_MAP_KEY=@", "@", false),
        ("NODE_ENV=development\nJWT_SECRET=development", "development", false),
        ("DB_PASSWORD=postgres", "postgres", false),
        ("DB_PASSWORD=mysecretpassword", "mysecretpassword", false),
        ("API_KEY=your-openai-key-here", "your-openai-key-here", false),
        ("DB_NAME=acme_shop\nDB_PASSWORD=acme_shop", "acme_shop", false),
        ("DB_URL=postgres://acme_shop:acme_shop@db/app", "acme_shop", false),
        ("DATABASE_URL=postgres://localhost:5432/shop", "postgres://localhost:5432/shop", false),
        ("STORAGE_KEY=shopping_cart_v2", "shopping_cart_v2", false),
        ("API_TOKEN=${VAULT_TOKEN}", "${VAULT_TOKEN}", false),
        ("PRIVATE_KEY=certs/server.pem", "certs/server.pem", false),
        ("TOKEN_TTL=86400000\nUSE_AUTH=disabled", "86400000 disabled", false),
    ];
    for (file, printed, is_secret) in cases {
        let fill = |text: &str| match printed {
            "@" => text.replacen('@', &generated, 1),
            _ => text.to_owned(),
        };
        project.write(".env", fill(file));
        let output = format!("saw {} here", fill(printed));
        let shown = project.shows(&output);
        assert_eq!(shown != output, is_secret, "{file}: {shown}");
        assert_eq!(shown.ends_with("] here"), is_secret, "{file}: {shown}");
    }
}

#[test]
fn each_real_env_file_counts_but_no_template_or_fixture() {
    let project = project("");
    let files = [
        (".env.production.local", true),
        ("apps/web/.env", true),
        ("services/billing/api/prod.env", true),
        (".envrc", true),
        (".env.example", false),
        ("tests/fixtures/.env", false),
        ("node_modules/a/.env", false),
    ];
    let value = |name: &str| random(name.len() as u64 + 100, BASE62, 16);
    for (name, _) in files {
        project.write(name, format!("export API_TOKEN={}\n", value(name)));
    }
    for (name, counts) in files {
        assert_eq!(project.shows(&value(name)) != value(name), counts, "{name}");
    }
    project.write(".env.new", format!("API_TOKEN={}\n", value("")));
    assert_eq!(project.shows(&value("")), mask("API_TOKEN"));
}

#[test]
fn the_agents_secret_variables_are_masked() {
    let project = project("");
    let (value, other) = (random(4, BASE62, 20), random(5, BASE62, 20));
    let output = format!("{value} {other} credential.helper");
    let mut command = project.command(BINARY);
    command.arg("hook").envs([
        ("DEPLOY_TOKEN", &*value),
        ("BUILD_TAG", &other),
        ("GIT_CONFIG_KEY_0", "credential.helper"),
    ]);
    let run = run(&mut command, project.payload(output_event(&output)));
    assert_eq!(
        shown(&run, &output),
        output.replace(&value, &mask("DEPLOY_TOKEN"))
    );
}

#[test]
fn exceptions_and_levels_apply() {
    let note = project("").hook(output_event(&password())).note();
    let fingerprint = note.split('`').find(|it| it.starts_with("s-")).unwrap();
    for (policy, is_told) in [
        (&*format!("secrets: {{ignore: [{fingerprint}]}}"), false),
        ("rules: {secret-output: off}", false),
        ("rules: {secret-output: warn}", true),
        ("enforce: false", true),
    ] {
        let run = project(policy).hook(output_event(&password()));
        assert_eq!(shown(&run, &password()), password(), "{policy}");
        assert_eq!(run.note().contains("Rotate it"), is_told, "{policy}");
    }
    let project = project("secrets: {ignore-paths: [vectors/**], patterns: ['acme_[0-9]{12}']}");
    let marked = format!("{} # banister:allow", token(1));
    assert_eq!(project.shows(&marked), marked);
    assert!(project.shows("acme_739104628355").starts_with("[hidden"));
    for (path, is_masked) in [("vectors/a.txt", false), ("src/a.txt", true)] {
        let mut read = captured("claude-code/post-tool-use-read");
        read["tool_input"]["file_path"] = format!("/home/dev/project/{path}").into();
        read["tool_response"]["file"]["content"] = token(1).into();
        assert_eq!(project.hook(read).stdout.contains("hidden"), is_masked);
    }
}

#[test]
fn an_image_is_left_whole() {
    let image = json!({"type": "image", "mimeType": "image/png", "data": token(2)});
    let mut event = output_event("");
    event["tool_response"] = json!([image, {"type": "text", "text": token(1)}]);
    assert_eq!(
        project("").hook(event).json()["hookSpecificOutput"]["updatedToolOutput"],
        json!([image, {"type": "text", "text": mask("Stripe key")}])
    );
}

#[test]
fn an_output_cut_inside_an_emoji_is_still_masked() {
    let project = project("");
    let payload = project.payload(output_event(&format!("{} HALF", password())));
    let payload = payload.replace("HALF", r"\ud83d\ude00 \\ud83d \ud83d");
    assert_eq!(
        shown(&run(project.command(BINARY).arg("hook"), payload), ""),
        format!("{} 😀 \\ud83d \u{fffd}", mask("DB_PASSWORD"))
    );
}

/// The event with `text` at a JSON pointer.
fn with_text(mut event: Value, pointer: &str, text: &str) -> Value {
    *event.pointer_mut(pointer).unwrap() = text.into();
    event
}

#[test]
fn each_client_gets_the_masked_output_in_its_own_shape() {
    let project = project("");
    let mcp_result = json!({"content": [{"type": "text", "text": ""}]});
    let mut codex_mcp = captured("codex/post-tool-use-bash");
    codex_mcp["tool_response"] = mcp_result.clone();
    let cursor_mcp = json!({"tool_name": "MCP:status", "tool_output": mcp_result});
    #[rustfmt::skip]
    let cases = [
        (captured("claude-code/post-tool-use-read"), "/tool_response/file/content", "/hookSpecificOutput/updatedToolOutput/file/content"),
        (captured("codex/post-tool-use-bash"), "/tool_response", "/reason"),
        (codex_mcp, "/tool_response/content/0/text", "/reason"),
        (captured("gemini-cli/after-tool-read-file"), "/tool_response/llmContent", "/reason"),
        (captured("copilot-cli-native/post-tool-use-bash"), "/toolResult/textResultForLlm", "/modifiedResult/textResultForLlm"),
        (captured("copilot-cli-claude-format/post-tool-use-bash"), "/tool_result/text_result_for_llm", "/modifiedResult/textResultForLlm"),
        (cursor_event("postToolUse", cursor_mcp), "/tool_output/content/0/text", "/updated_mcp_tool_output/content/0/text"),
    ];
    for (event, output, replacement) in cases {
        let event = with_text(event, output, &format!("a\n{}\nb", password()));
        let run = send(&project, &event);
        let answer = run.json();
        let text = answer.pointer(replacement).and_then(Value::as_str);
        let expected = format!("a\n{}\nb", mask("DB_PASSWORD"));
        assert!(text.is_some_and(|it| it.ends_with(&expected)), "{run:?}");
        assert!(!run.stdout.contains(&password()));
    }
}

#[test]
fn where_output_cannot_be_replaced_the_person_is_told_what_to_rotate() {
    let project = project("");
    let failure = captured("claude-code/post-tool-use-failure-bash");
    let cursor_shell = json!({"tool_name": "Shell", "tool_output": password()});
    for event in [
        with_text(failure, "/error", &password()),
        cursor_event("postToolUse", cursor_shell),
    ] {
        let run = send(&project, &event);
        let told = format!("{}{}", run.stdout, run.stderr);
        assert!(
            told.contains("`DB_PASSWORD` from `.env` reached the model") && told.contains("Rotate"),
            "{told}"
        );
        assert!(!told.contains("updated") && !told.contains(&password()));
    }
}

#[test]
fn a_mask_is_never_written_in_place_of_a_value() {
    let project = project("");
    project.write("app.ini", format!("pass={}\n", password()));
    project.write("setup.md", format!("Use {}\n", token(1)));
    let line = project.shows(&format!("pass={}", password()));
    let write = |path: &str| project.tool("Write", json!({"file_path": path, "content": line}));
    let edit = json!({"file_path": "app.ini", "old_string": "a", "new_string": line});
    let mcp_edit = json!({"path": "app.ini", "edits": [{"oldText": "a", "newText": line}]});
    let patch = format!("*** Begin Patch\n*** Update File: app.ini\n@@\n+{line}\n*** End Patch\n");
    for refused in [
        write("app.ini"),
        write("copy.ini"),
        write("setup.md"),
        project.tool("Edit", edit),
        project.tool("mcp__fs__edit_file", mcp_edit),
        project.tool("apply_patch", json!({"command": patch})),
        project.bash(&format!("echo '{line}' >> app.ini")),
        project.bash(&format!("cat > app.ini <<'EOF'\n{line}\nEOF")),
        project.bash(&format!("sed -i 's/^pass=.*/{line}/' app.ini")),
        project.bash(&format!(
            "python3 -c 'open(\"app.ini\", \"w\").write(\"{line}\")'"
        )),
    ] {
        assert_eq!(refused.verdict(), "deny", "{refused:?}");
        assert!(refused.reason().contains("[secret-output]"), "{refused:?}");
    }
    for passed in [
        write("notes.md"),
        project.bash(&format!("echo '{line}' | tee -a notes.md")),
        project.bash(&format!("grep -F '{line}' README.md")),
        project.bash(&format!("git commit -m 'fix: stop logging' -m '{line}'")),
        project.bash(&format!("gh issue create --title Leak --body '{line}'")),
        project.bash("cp app.ini copy.ini"),
    ] {
        assert!(!passed.stdout.contains("[secret-output]"), "{passed:?}");
    }
}

#[test]
fn a_failing_check_does_not_pass_a_value_on_at_stop() {
    let project = project("checks:\n- {name: test, run: 'cut -d= -f2 .env; false'}");
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.write("a.txt", "a\n");
    let reason = project.hook(json!({"hook_event_name": "Stop"})).block();
    assert!(
        reason.contains(&format!("3000\n{}", mask("DB_PASSWORD"))),
        "{reason}"
    );
}

#[test]
fn a_prompt_with_a_credential_is_told_of_or_refused() {
    let prompts = [
        (
            captured("claude-code/user-prompt-submit"),
            "decision",
            json!("block"),
        ),
        (
            captured("codex/user-prompt-submit"),
            "decision",
            json!("block"),
        ),
        (
            captured("gemini-cli/before-agent"),
            "decision",
            json!("block"),
        ),
        (
            captured("copilot-cli-native/user-prompt-submitted"),
            "decision",
            json!("block"),
        ),
        (
            cursor_event("beforeSubmitPrompt", json!({"prompt": ""})),
            "continue",
            json!(false),
        ),
    ];
    let (warning, refusing) = (project(""), project("rules: {secret-prompt: deny}"));
    for (event, field, refusal) in prompts {
        for value in [token(1), password()] {
            let event = with_text(event.clone(), "/prompt", &format!("try {value} now"));
            let warned = send(&warning, &event);
            let told = format!("{}{}", warned.stdout, warned.stderr);
            assert!(
                told.contains("[secret-prompt]") && !told.contains(&format!("{field}\":{refusal}")),
                "{told}"
            );
            let refused = send(&refusing, &event);
            assert_eq!(refused.json()[field], refusal, "{refused:?}");
            assert!(!refused.stdout.contains(&value) && !told.contains(&value));
        }
        let plain = send(&refusing, &with_text(event, "/prompt", "use port 3000"));
        assert!(!plain.stdout.contains("Banister") && plain.stderr.is_empty());
    }
}

#[test]
fn init_adds_the_events_to_older_settings_and_doctor_misses_them_until_then() {
    let project = project("");
    project.banister(&["init", "--yes"]);
    let read = || serde_json::from_str::<Value>(&project.read(".claude/settings.json")).unwrap();
    let (current, mut older) = (read(), read());
    let events = ["PostToolUse", "PostToolUseFailure", "UserPromptSubmit"];
    for event in events {
        older["hooks"]
            .as_object_mut()
            .unwrap()
            .remove(event)
            .unwrap();
    }
    project.write(".claude/settings.json", older.to_string());
    let before = project.banister(&["doctor"]).stdout;
    project.banister(&["init", "--yes"]);
    assert_eq!(read(), current);
    let after = project.banister(&["doctor"]).stdout;
    for event in events {
        assert!(before.contains(&format!("has no {event} hook")), "{before}");
        assert!(!after.contains(event), "{after}");
    }
    let mut broken = current;
    broken["hooks"]["PostToolUse"][0]["hooks"][0]["command"] = "./banister hook".into();
    project.write(".claude/settings.json", broken.to_string());
    let doctor = project.banister(&["doctor"]).stdout;
    assert!(doctor.contains("PostToolUse hook in .claude/settings.json did not answer"));
}
