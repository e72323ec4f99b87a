//! Every listener here is started by the test itself, on a port that the system gave it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::harness::Project;

struct Listener {
    process: Child,
    port: String,
}

impl Listener {
    fn start(project: &Project, folder: &str, is_stubborn: bool) -> Self {
        let script = format!(
            "import signal, socket, time\nif {}: signal.signal(15, signal.SIG_IGN)\ns = socket.create_server(('127.0.0.1', 0))\nprint(s.getsockname()[1], flush=True)\ntime.sleep(120)",
            u8::from(is_stubborn)
        );
        let mut process = project
            .command("python3")
            .args(["-c", &script])
            .current_dir(project.root.join(folder))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let port = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self { process, port }
    }

    fn is_listening(&self) -> bool {
        std::net::TcpStream::connect(format!("127.0.0.1:{}", self.port)).is_ok()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn configure(project: &Project, listeners: &[&Listener], more: &str) {
    let ports: Vec<&str> = listeners
        .iter()
        .map(|listener| listener.port.as_str())
        .collect();
    project.write(
        ".banister.yml",
        format!("dev-ports: {{ports: [{}], {more}}}\n", ports.join(", ")),
    );
}

#[test]
fn the_projects_own_listeners_are_stopped_and_others_are_named() {
    let project = Project::with(&[("web/a", "")]);
    let (own, stubborn, foreign) = (
        Listener::start(&project, "web", false),
        Listener::start(&project, ".", true),
        Listener::start(&project, "..", false),
    );
    configure(&project, &[&own, &stubborn, &foreign], "");
    let run = project.bash("cd web && npm run dev &");
    assert_eq!(
        [
            own.is_listening(),
            stubborn.is_listening(),
            foreign.is_listening()
        ],
        [false, false, true]
    );
    assert!(
        run.verdict() == "pass"
            && run
                .note()
                .contains(&format!("port {} is held by", foreign.port)),
        "{run:?}"
    );

    configure(&project, &[&foreign], "stop: any");
    project.bash("vite");
    assert!(!foreign.is_listening());
}

#[test]
fn only_a_command_that_will_start_a_server_counts() {
    let project = Project::with(&[]);
    let listener = Listener::start(&project, ".", false);
    configure(&project, &[&listener], "");
    for command in [
        "vite build",
        "npx vite --mode prod build",
        "vitest",
        "npm run dev:css",
        "echo npm run dev",
        "vite --help",
        "sudo npm run dev",
    ] {
        project.bash(command);
        assert!(listener.is_listening(), "{command}");
    }
    project.banister(&["explain", "npm run dev"]);

    configure(&project, &[&listener], "stop: none");
    for command in [
        "npx vite --open",
        "pnpm --filter web dev",
        "DEBUG=1 timeout 9 yarn dev",
        "npx next dev",
        "npx expo start -c",
        "npm run dev -- --open",
    ] {
        assert!(
            project.bash(command).note().contains("[dev-port]"),
            "{command}"
        );
    }
    configure(&project, &[&listener], "stop: none, triggers: make serve");
    assert!(
        project.bash("make serve").note().contains("[dev-port]")
            && project.bash("vite").stdout.is_empty()
    );
    assert!(listener.is_listening());
}

#[test]
fn nothing_is_stopped_while_the_person_has_yet_to_confirm() {
    let project = Project::with(&[]);
    let listener = Listener::start(&project, ".", false);
    configure(&project, &[&listener], "");
    let run = project.bash("npm install left-pad && npm run dev");
    assert!(
        run.verdict() == "ask" && run.note().contains("is held by"),
        "{run:?}"
    );
    assert!(listener.is_listening());
}

#[test]
fn a_command_for_another_port_or_project_stops_nothing() {
    let project = Project::with(&[
        ("web/package.json", r#"{"name": "@shop/web"}"#),
        ("api/package.json", r#"{"name": "@shop/api"}"#),
        (
            "package.json",
            r#"{"scripts": {"dev": "mkdir -p out && vite --port 1"}}"#,
        ),
    ]);
    project.git(&["init", "-q", "../other"]);
    let (web, second) = (
        Listener::start(&project, "web", false),
        Listener::start(&project, "web", false),
    );
    configure(&project, &[&web, &second], "");
    for command in [
        "npx vite --port 1",
        "npx vite --port=$FREE",
        "npx next dev -p 1",
        "cd web && PORT=1 yarn dev",
        "cd web && npm run dev -- --port 1",
        "npm run dev",
        "cd ../other && npm run dev",
        "cd $SOMEWHERE && npm run dev",
        "npm --prefix ../other run dev",
        "pnpm -C api dev",
        "pnpm --filter @shop/api dev",
        "cd api && npx vite",
    ] {
        project.bash(command);
        assert!(web.is_listening() && second.is_listening(), "{command}");
    }
    project.bash(&format!("npm run dev -- --port {}", web.port));
    assert!(!web.is_listening() && second.is_listening());
    project.write("package.json", "{}");
    project.bash("pnpm --filter @shop/web dev");
    assert!(!second.is_listening());
}

#[test]
fn a_server_is_left_running_while_claude_code_has_yet_to_ask() {
    for (mode, rules, command, is_stopped) in [
        ("default", "", "npm run dev", false),
        (
            "acceptEdits",
            r#""allow": ["Bash(npm run de *)"]"#,
            "npm run dev",
            false,
        ),
        (
            "default",
            r#""allow": ["Bash(npm run dev)"]"#,
            "./seed && npm run dev",
            false,
        ),
        (
            "default",
            r#""allow": ["Bash"], "ask": ["Bash(npm *)"]"#,
            "npm run dev",
            false,
        ),
        (
            "default",
            r#""allow": ["Bash(npm run dev:*)"]"#,
            "cd . && npm run dev | head",
            true,
        ),
        ("bypassPermissions", "", "npm run dev", true),
    ] {
        let project = Project::with(&[]);
        let listener = Listener::start(&project, ".", false);
        configure(&project, &[&listener], "");
        project.write(
            ".claude/settings.local.json",
            format!(r#"{{"permissions": {{{rules}}}}}"#),
        );
        let run = project.hook(serde_json::json!({
            "prompt_id": "p", "permission_mode": mode, "tool_name": "Bash", "tool_input": {"command": command},
        }));
        assert_eq!(
            listener.is_listening(),
            !is_stopped,
            "{mode} {rules} {command}"
        );
        assert!(run.note().contains(&listener.port), "{run:?}");
    }
}
