//! A workflow job: a depth-1 checkout without credentials, and the runner's environment.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::ci_stand_in::{GitHub, TOKEN};
use crate::harness::{BINARY, Project, Run, run};

pub struct Job<'a> {
    project: &'a Project,
    runner: TempDir,
    pub workspace: PathBuf,
    pub event: &'a str,
    pub payload: Value,
    server: String,
}

impl<'a> Job<'a> {
    pub fn new(
        project: &'a Project,
        github: &GitHub,
        event: &'a str,
        checkout: &str,
        mut payload: Value,
    ) -> Self {
        let runner = tempfile::tempdir().unwrap();
        let workspace = runner.path().join("workspace");
        std::fs::create_dir(&workspace).unwrap();
        payload["repository"] = json!({"default_branch": "main"});
        let job = Self {
            project,
            runner,
            workspace,
            event,
            payload,
            server: github.url(),
        };
        job.git(&["init", "-q"]);
        job.git(&[
            "fetch",
            "-q",
            "--depth=1",
            &format!("file://{}", project.root.display()),
            checkout,
        ]);
        job.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
        job.git(&[
            "remote",
            "add",
            "origin",
            &format!("{}/acme/app", job.server),
        ]);
        job
    }

    /// The pull request from `feature` to `main`, on GitHub's test merge. Its `base.sha` is stale.
    pub fn pull_request(project: &'a Project, github: &GitHub) -> Self {
        project.git(&["switch", "-q", "--detach", "main"]);
        project.git(&["merge", "-q", "--no-ff", "-m", "Merge", "feature"]);
        project.git(&["update-ref", "refs/pull/7/merge", "HEAD"]);
        project.git(&["switch", "-q", "feature"]);
        let pull = json!({
            "number": 7,
            "title": "Some work",
            "user": {"login": "dev"},
            "head": {"sha": project.git(&["rev-parse", "feature"])},
            "base": {"ref": "main", "sha": project.git(&["rev-list", "--max-parents=0", "main"])},
        });
        Self::new(
            project,
            github,
            "pull_request",
            "refs/pull/7/merge",
            json!({"pull_request": pull}),
        )
    }

    pub fn git(&self, args: &[&str]) {
        let ran = run(
            self.project
                .command("git")
                .current_dir(&self.workspace)
                .args(args),
            "",
        );
        assert_eq!(ran.code, 0, "git {args:?}: {ran:?}");
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let file = |name: &str, content: &str| {
            let path = self.runner.path().join(name);
            std::fs::write(&path, content).unwrap();
            path
        };
        let mut command = self.project.command(BINARY);
        command
            .current_dir(&self.workspace)
            .arg("ci")
            .args(args)
            .env("GITHUB_EVENT_NAME", self.event)
            .env(
                "GITHUB_EVENT_PATH",
                file("event.json", &self.payload.to_string()),
            )
            .env("GITHUB_OUTPUT", file("outputs", ""))
            .env("GITHUB_STEP_SUMMARY", file("summary", ""))
            .env("GITHUB_WORKSPACE", &self.workspace)
            .env("GITHUB_REPOSITORY", "acme/app")
            .env("GITHUB_SERVER_URL", &self.server)
            .env("GITHUB_API_URL", format!("{}/api/v3", self.server))
            .env("GITHUB_TOKEN", TOKEN);
        command
    }

    pub fn ci(&self, args: &[&str]) -> Run {
        run(&mut self.command(args), "")
    }

    pub fn json(&self, args: &[&str]) -> Run {
        self.ci(&[&["--format", "json"], args].concat())
    }

    /// The step's `outputs` or its `summary`.
    pub fn written(&self, name: &str) -> String {
        std::fs::read_to_string(self.runner.path().join(name)).unwrap()
    }
}
