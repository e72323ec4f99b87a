//! One shell command in its own process group, with a deadline and bounded memory.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{PipeReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{git, secrets};

const KEPT_BYTES: usize = 256 * 1024;
/// How long a group gets to end by itself, and its output to arrive.
const GRACE: Duration = Duration::from_millis(500);

/// The runner's command files and tokens, with which a check could forge this job's results.
const RUNNER_VARIABLES: [&str; 13] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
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
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Passed,
    /// With its exit code, unless a signal ended it.
    Failed(Option<i32>),
    TimedOut(u64),
}

impl Ending {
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
    variables: &[(&str, OsString)],
    timeout: Duration,
) -> Result<(Ending, Vec<u8>)> {
    let signals = Signals::catch()?;
    let (output, input) = std::io::pipe()?;
    let mut child = shell(script)
        .envs(variables.iter().cloned())
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(input.try_clone()?)
        .stderr(input)
        .spawn()
        .context("cannot start `sh`")?;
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
                (started.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(50)),
            ),
        }
    };
    // Also after success: a server that the tests left behind would hold the pipe and its port.
    end_group(&mut child);
    signals.uncaught.store(true, Ordering::Relaxed);
    ending.map(|ending| (ending, tail.finish()))
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    let tokens: Vec<_> = ["GITHUB_TOKEN", "GH_TOKEN"]
        .iter()
        .filter_map(std::env::var_os)
        .filter(|token| !token.is_empty())
        .collect();
    for (name, value) in std::env::vars_os() {
        let text = name.to_string_lossy();
        let is_listed =
            RUNNER_VARIABLES.contains(&&*text) || git::REPOSITORY_VARIABLES.contains(&&*text);
        if is_listed || text.starts_with("INPUT_") || tokens.contains(&value) {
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

#[cfg(unix)]
fn end_group(child: &mut Child) {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
    let group = Pid::from_child(child);
    let _ = kill_process_group(group, Signal::TERM);
    let asked = Instant::now();
    while (matches!(child.try_wait(), Ok(None)) || test_kill_process_group(group).is_ok())
        && asked.elapsed() < GRACE
    {
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = kill_process_group(group, Signal::KILL);
    let _ = child.wait();
}

#[cfg(not(unix))]
fn end_group(child: &mut Child) {
    let _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &child.id().to_string()])
        .output();
    let _ = child.wait();
}

/// Ctrl-C reaches only our own process group, so we must live to end the check's.
struct Signals {
    received: Arc<AtomicBool>,
    /// While set, a signal has its usual effect.
    uncaught: Arc<AtomicBool>,
}

impl Signals {
    fn catch() -> Result<&'static Self> {
        static SIGNALS: OnceLock<Signals> = OnceLock::new();
        let is_first = SIGNALS.get().is_none();
        let signals = SIGNALS.get_or_init(|| Self {
            received: Arc::default(),
            uncaught: Arc::default(),
        });
        signals.uncaught.store(false, Ordering::Relaxed);
        let caught = [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ];
        for signal in caught.into_iter().filter(|_| is_first) {
            signal_hook::flag::register_conditional_default(signal, signals.uncaught.clone())?;
            signal_hook::flag::register(signal, signals.received.clone())?;
        }
        Ok(signals)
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
            .map(|bytes| bytes.iter().copied().collect())
            .unwrap_or_default()
    }
}
