//! A project as an agent finds it, and calls of the hook in it. No command here is ever run.

use serde_json::{Value, json};

use crate::harness::{BINARY, Project, Run, run};

/// On the branch `feature/x`, with uncommitted work, ignored secrets and a home folder around it.
pub fn workplace(policy: &str) -> Project {
    let project = Project::empty();
    let tracked = "README.md Makefile Cargo.toml package.json .env.example src/app.ts src/config.ts src/main.rs src/deploy/index.ts \
        tests/test_app.py docs/deploy.md scripts/deploy.sh .github/workflows/release.yml .claude/settings.json";
    let ignored = ".env .env.local .env.production certs/server.key certs/key.pem secrets/db.txt node_modules/x/i.js dist/a.js build/a.o app.log";
    let in_home = ".ssh/id_rsa .ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/authorized_keys .netrc .aws/credentials Documents/a.txt Downloads/a.pdf other-repo/a";
    tracked
        .split_whitespace()
        .chain(ignored.split(' '))
        .for_each(|path| project.write(path, "x\n"));
    in_home
        .split(' ')
        .for_each(|path| project.write(&format!("../{path}"), "x\n"));
    let gitignore =
        ".env .env.* !.env.example node_modules dist build target coverage certs secrets *.log"
            .replace(' ', "\n");
    project.commit(
        "chore: start",
        &[(".gitignore", &gitignore), (".banister.yml", policy)],
    );
    project.git(&["switch", "-qc", "feature/x"]);
    project.write("src/app.ts", "changed\n");
    project.write("notes.txt", "x\n");
    project
}

impl Project {
    /// Sends the hook an event of the session `s1`, from the project's root unless it says otherwise.
    pub fn hook(&self, event: Value) -> Run {
        run(self.command(BINARY).arg("hook"), self.payload(event))
    }

    pub fn payload(&self, mut event: Value) -> String {
        for (key, default) in [
            ("session_id", json!("s1")),
            ("cwd", json!(self.root)),
            ("hook_event_name", json!("PreToolUse")),
        ] {
            event.as_object_mut().unwrap().entry(key).or_insert(default);
        }
        event
            .to_string()
            .replace("/home/dev", self.home.to_str().unwrap())
    }

    pub fn tool(&self, name: &str, input: Value) -> Run {
        self.hook(json!({"tool_name": name, "tool_input": input}))
    }

    pub fn bash(&self, command: &str) -> Run {
        self.tool("Bash", json!({"command": command}))
    }
}

impl Run {
    fn decided(&self, field: &str) -> Option<String> {
        assert_eq!(self.code, 0, "{self:?}");
        (!self.stdout.is_empty())
            .then(|| {
                self.json()["hookSpecificOutput"][field]
                    .as_str()
                    .map(String::from)
            })
            .flatten()
    }

    /// `deny`, `ask`, `allow` or `pass`.
    pub fn verdict(&self) -> String {
        self.decided("permissionDecision")
            .unwrap_or("pass".to_owned())
    }

    pub fn reason(&self) -> String {
        self.decided("permissionDecisionReason").unwrap_or_default()
    }

    /// What the person is told.
    pub fn note(&self) -> String {
        if self.stdout.is_empty() {
            String::new()
        } else {
            self.json()["systemMessage"]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        }
    }
}
