//! A scratch home with a git repository in it, and ways to run git and Banister there.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_banister");

pub struct Project {
    _scratch: TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// A repository with no commit, on `main`.
    pub fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("home");
        let root = home.join("project");
        std::fs::create_dir_all(&root).unwrap();
        std::fs::create_dir_all(home.with_file_name("tmp")).unwrap();
        let config = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n";
        std::fs::write(home.join(".gitconfig"), config).unwrap();
        let project = Self {
            _scratch: scratch,
            home,
            root,
        };
        project.git(&["init", "-q"]);
        project
    }

    /// A repository with these files committed on `main`, now on the branch `feature`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        project.write("README.md", "# Project\n");
        project.commit("chore: start", files);
        project.git(&["switch", "-qc", "feature"]);
        project
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn write_script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(
            self.root.join(path),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Writes the files, commits everything and returns the commit's id.
    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.write(path, content);
        }
        self.git(&["add", "-A"]);
        self.git(&[
            "commit",
            "-q",
            "--no-verify",
            "--allow-empty",
            "-m",
            message,
        ]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// A program with a clean environment, the scratch home, and Banister on its PATH.
    pub fn command(&self, program: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", path)
            .env("HOME", &self.home);
        command
            .env("TMPDIR", self.home.with_file_name("tmp"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        let run = self.try_git(args);
        assert_eq!(run.code, 0, "git {args:?}: {run:?}");
        run.stdout.trim_end().to_owned()
    }

    pub fn try_git(&self, args: &[&str]) -> Run {
        run(self.command("git").args(args), "")
    }

    pub fn banister(&self, args: &[&str]) -> Run {
        run(self.command(BINARY).args(args), "")
    }

    /// `banister check --format json` with further arguments.
    pub fn check(&self, args: &[&str]) -> Run {
        self.banister(&[&["check", "--format", "json"], args].concat())
    }
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A program may rightly exit without reading its input.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
    let output = child.wait_with_output().unwrap();
    Run {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().clone()
    }

    /// The exit code alone does not show this, because warnings exit with 0 too.
    #[track_caller]
    pub fn assert_no_findings(&self) {
        assert!(self.code == 0 && self.findings().is_empty(), "{self:?}");
    }

    /// Each finding as `level rule path:line`, with the parts that it has.
    pub fn summary(&self) -> Vec<String> {
        let describe = |finding: Value| {
            let path = finding["path"]
                .as_str()
                .map(|path| format!(" {path}"))
                .unwrap_or_default();
            let line = finding["line"]
                .as_u64()
                .map(|line| format!(":{line}"))
                .unwrap_or_default();
            format!(
                "{} {}{path}{line}",
                finding["level"].as_str().unwrap(),
                finding["rule"].as_str().unwrap()
            )
        };
        self.findings().into_iter().map(describe).collect()
    }
}

/// Waits for something that another process does. The limit only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if is_done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("it never happened");
}

/// Whether the process with this id lives. One that only awaits its parent does not.
pub fn is_running(id: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{}/stat", id.trim()))
        .is_ok_and(|stat| !stat.contains(") Z "))
}

/// Repeatable random characters, so that no test holds a literal that looks like a credential.
pub fn random(seed: u64, alphabet: &str, length: usize) -> String {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let mut next = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()] as char
    };
    (0..length).map(|_| next()).collect()
}

pub const BASE62: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// A value in the format of a live Stripe key.
pub fn token(seed: u64) -> String {
    format!("sk_{}_{}", "live", random(seed, BASE62, 32))
}
