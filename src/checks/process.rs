//! One shell command in its own process group, with a deadline and bounded memory.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::io::{PipeReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{git, secrets};

/// Enough for the runners that are read from their output to name every test.
const KEPT_BYTES: usize = 16 << 20;
/// How long the output gets to arrive after the command has ended.
const GRACE: Duration = Duration::from_millis(500);

/// The runner's command files and tokens, with which a check could forge this job's results.
const RUNNER_VARIABLES: &[&str] = &[
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_ENV",
    "GITHUB_PATH",
    "GITHUB_OUTPUT",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_URL",
    "ACTIONS_RESULTS_URL",
    "CI_REPOSITORY_URL",
    "CI_REGISTRY_PASSWORD",
    "CI_DEPENDENCY_PROXY_PASSWORD",
    "CI_DEPLOY_PASSWORD",
    "CI_JOB_JWT",
    "CI_JOB_JWT_V1",
    "CI_JOB_JWT_V2",
];
/// Jobs copy these into other variables, such as a registry's address, which then go too.
const TOKEN_VARIABLES: &[&str] = &[
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "CI_JOB_TOKEN",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "GLAB_TOKEN",
];
/// A shorter text could be part of another value by chance.
const MIN_TOKEN_LENGTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    /// With its exit code, unless a signal ended it.
    Failed(Option<i32>),
    TimedOut(u64),
}

impl Ending {
    /// Tests failed, but the command hid it, as with `|| true`.
    pub const MASKED: Self = Self::Failed(Some(0));

    /// Whether the command itself exited with 0.
    pub fn is_green(self) -> bool {
        matches!(self, Self::Passed | Self::MASKED)
    }

    pub fn is_timeout(self) -> bool {
        matches!(self, Self::TimedOut(_))
    }
}

#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// How the command ended, and the end of what it printed to either stream.
pub fn run(
    script: &str,
    folder: &Path,
    variables: &BTreeMap<&str, OsString>,
    timeout: Duration,
) -> Result<(Ending, Vec<u8>)> {
    let signals = Signals::catch()?;
    let outcome = supervise(
        shell(script).envs(variables).current_dir(folder),
        timeout,
        signals,
    );
    signals.release();
    outcome
}

fn supervise(
    command: &mut Command,
    timeout: Duration,
    signals: &Signals,
) -> Result<(Ending, Vec<u8>)> {
    let mut reaper = Reaper::start().context("cannot start `sh`")?;
    let (output, input) = std::io::pipe()?;
    let child = command
        .env(&reaper.mark, "1")
        .stdin(Stdio::null())
        .stdout(input.try_clone()?)
        .stderr(input)
        .spawn();
    // The output ends only once our own ends of the pipe are closed.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = child.context("cannot start `sh`")?;
    reaper.tell(&child.id().to_string());
    let tail = Tail::follow(output);

    let started = Instant::now();
    let ending = loop {
        match child.try_wait() {
            Ok(Some(status)) if status.success() => break Ok(Ending::Passed),
            Ok(Some(status)) => break Ok(Ending::Failed(status.code())),
            Err(error) => break Err(error.into()),
            _ if signals.received.load(Ordering::Relaxed) => break Err(Interrupted.into()),
            _ if started.elapsed() >= timeout => {
                break Ok(Ending::TimedOut(timeout.as_secs_f64().ceil() as u64));
            }
            _ => std::thread::sleep(
                (started.elapsed() / 50).clamp(Duration::from_millis(1), Duration::from_millis(50)),
            ),
        }
    };
    // Also after success: a server that the tests left behind would hold the pipe and its port.
    if matches!(ending, Ok(Ending::Passed | Ending::Failed(_))) {
        reaper.tell("ended");
    }
    drop(reaper);
    let _ = child.kill();
    let _ = child.wait();
    ending.map(|ending| (ending, tail.finish()))
}

/// A process beside the check that ends all of the check's when it is dropped, or when Banister dies.
struct Reaper {
    process: Child,
    /// The name of a variable by which it knows them.
    mark: String,
}

impl Reaper {
    fn start() -> std::io::Result<Self> {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let now = std::time::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis();
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let mark = format!("BANISTER_CHECK_{}_{now}_{number}", std::process::id());
        let process = shell(include_str!("reaper.sh"))
            .args(["sh", &mark])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { process, mark })
    }

    fn tell(&mut self, line: &str) {
        if let Some(input) = &mut self.process.stdin {
            let _ = input.write_all(format!("{line}\n").as_bytes());
        }
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.process.wait();
    }
}

fn shell(script: &str) -> Command {
    let mut command = Command::new(git::posix_shell());
    command.args(["-c", script]);
    let tokens: Vec<_> = (TOKEN_VARIABLES.iter())
        .filter_map(|name| std::env::var(name).ok())
        .filter(|token| !token.is_empty())
        .collect();
    let holds_token = |value: &str| {
        (tokens.iter()).any(|it| value == it || it.len() >= MIN_TOKEN_LENGTH && value.contains(it))
    };
    for (name, value) in std::env::vars_os() {
        let text = name.to_string_lossy();
        let is_listed =
            RUNNER_VARIABLES.contains(&&*text) || git::REPOSITORY_VARIABLES.contains(&&*text);
        if is_listed || text.starts_with("INPUT_") || holds_token(&value.to_string_lossy()) {
            command.env_remove(name);
        }
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// The values of this process's secret variables, which output may repeat in no known format.
pub fn secret_values() -> impl Iterator<Item = String> {
    std::env::vars_os()
        .filter(|(name, value)| {
            value.len() >= 8 && secrets::is_secret_variable(&name.to_string_lossy())
        })
        .filter_map(|(_, value)| value.into_string().ok())
}

/// Ctrl-C reaches only our own process group, so we must live to end the check's.
struct Signals {
    received: Arc<AtomicBool>,
    /// While set, a signal has its usual effect.
    uncaught: Arc<AtomicBool>,
    /// How many checks are running.
    catchers: Mutex<usize>,
}

impl Signals {
    fn catch() -> Result<&'static Self> {
        static SIGNALS: OnceLock<std::io::Result<Signals>> = OnceLock::new();
        let signals = SIGNALS.get_or_init(Self::register).as_ref();
        let signals = signals.context("cannot catch signals")?;
        signals.count(1);
        Ok(signals)
    }

    fn register() -> std::io::Result<Self> {
        let signals = Self {
            received: Arc::default(),
            uncaught: Arc::default(),
            catchers: Mutex::default(),
        };
        let caught = [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ];
        for signal in caught {
            signal_hook::flag::register_conditional_default(signal, signals.uncaught.clone())?;
            signal_hook::flag::register(signal, signals.received.clone())?;
        }
        Ok(signals)
    }

    fn release(&self) {
        self.count(-1);
    }

    fn count(&self, change: isize) {
        if let Ok(mut catchers) = self.catchers.lock() {
            *catchers = catchers.saturating_add_signed(change);
            self.uncaught.store(*catchers == 0, Ordering::Relaxed);
        }
    }
}

/// The last bytes of a stream.
struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    ended: mpsc::Receiver<()>,
}

impl Tail {
    fn follow(mut stream: PipeReader) -> Self {
        let bytes = Arc::new(Mutex::new(VecDeque::new()));
        let (on_end, ended) = mpsc::channel();
        let shared = bytes.clone();
        std::thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let (Ok(length @ 1..), Ok(mut bytes)) = (stream.read(&mut chunk), shared.lock()) {
                bytes.extend(&chunk[..length]);
                let excess = bytes.len().saturating_sub(KEPT_BYTES);
                bytes.drain(..excess);
            }
            drop(on_end);
        });
        Self { bytes, ended }
    }

    /// A process that left the group can keep the pipe open, so this waits only briefly.
    fn finish(self) -> Vec<u8> {
        let _ = self.ended.recv_timeout(GRACE);
        self.bytes
            .lock()
            .map(|mut bytes| std::mem::take(&mut *bytes).into())
            .unwrap_or_default()
    }
}
