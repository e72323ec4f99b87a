//! A progress line on a terminal's standard error. Pipes see nothing.
//!
//! The usual crates for this link the maths library, and loading it slows every call of the hook.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::base::text;

const TICK: Duration = Duration::from_millis(250);
const CLEAR_LINE: &str = "\r\x1b[K";

/// The line is cleared when the value is dropped.
pub struct Progress(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

pub fn spinner(message: String) -> Progress {
    if !std::io::stderr().is_terminal()
        || std::env::var_os("TERM").is_some_and(|name| name == "dumb")
    {
        return Progress(None);
    }
    // A line that wraps could not be redrawn.
    let message: String = text::one_line(&message).chars().take(60).collect();
    let (done, is_done) = mpsc::channel();
    let drawing = std::thread::spawn(move || {
        let started = Instant::now();
        for frame in "|/-\\"
            .chars()
            .cycle()
            .take_while(|_| is_done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout))
        {
            let _ = write!(
                std::io::stderr(),
                "{CLEAR_LINE}{frame} {message} ({} s)",
                started.elapsed().as_secs()
            );
        }
        let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
    });
    Progress(Some((done, drawing)))
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((done, drawing)) = self.0.take() {
            drop(done);
            let _ = drawing.join();
        }
    }
}
