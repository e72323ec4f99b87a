//! Frees the dev ports before an agent starts a server, so that it does not land on another port.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::base::paths;
use crate::policy::{Policy, StopHolders};
use crate::rules::subject::PortHolder;
use crate::shell::{self, Call};

const TRIGGERS: [&str; 7] = [
    "npm run dev",
    "pnpm dev",
    "pnpm run dev",
    "yarn dev",
    "next dev",
    "vite",
    "expo start",
];
/// How long a listener gets to end after each signal.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn starts_server(call: &Call, policy: &Policy) -> bool {
    let triggers = &policy.dev_ports.triggers;
    let matches = |trigger: &str| is_triggered(call, trigger);
    if triggers.is_empty() {
        TRIGGERS.into_iter().any(matches)
    } else {
        triggers.iter().any(|trigger| matches(trigger))
    }
}

/// Whether a background command is a dev server, which will never finish and so is not waited for.
pub fn is_only_a_server(command: &str, root: &Path, policy: &Policy) -> bool {
    let analysis = shell::analyse(command, root, &policy.workspace(root.to_owned()));
    analysis
        .steps
        .iter()
        .filter_map(|step| step.call.as_ref())
        .any(|call| starts_server(call, policy))
}

fn is_triggered(call: &Call, trigger: &str) -> bool {
    let mut wanted = trigger.split_whitespace();
    if wanted.next().map(paths::file_name) != Some(&call.program)
        || call
            .args
            .iter()
            .any(|arg| matches!(&**arg, "--help" | "--version"))
    {
        return false;
    }
    let is_bare = wanted.clone().next().is_none();
    let mut wanted = wanted.peekable();
    for (index, arg) in call.args.iter().enumerate() {
        // A word after an option may be its value, as in `pnpm --filter web dev`.
        let may_be_value =
            index > 0 && call.args[index - 1].starts_with('-') && arg.text != "build";
        let is_subcommand = !arg.starts_with('-') && !may_be_value;
        if wanted.next_if(|word| **word == arg.text).is_none() && is_subcommand {
            return if is_bare {
                matches!(&**arg, "dev" | "serve" | ".")
            } else {
                wanted.peek().is_none()
            };
        }
    }
    wanted.peek().is_none()
}

/// Stops the holders that the policy allows to be stopped, and returns all that were found.
pub fn free(root: &Path, policy: &Policy) -> Vec<PortHolder> {
    let settings = &policy.dev_ports;
    let mut holders = listening(&settings.ports);
    let to_stop: Vec<u32> = holders
        .iter()
        .filter(|holder| may_stop(holder, root, policy))
        .map(|holder| holder.id)
        .collect();
    let mut left = to_stop.clone();
    for firmly in [false, true] {
        left.iter().for_each(|id| signal(*id, firmly));
        let asked = Instant::now();
        while !left.is_empty() && asked.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(30));
            let still = listening(&settings.ports);
            left.retain(|id| still.iter().any(|holder| holder.id == *id));
        }
    }
    holders.iter_mut().for_each(|holder| {
        holder.was_stopped = to_stop.contains(&holder.id) && !left.contains(&holder.id)
    });
    holders
}

fn listening(ports: &[u16]) -> Vec<PortHolder> {
    let sockets = listeners::get_all().unwrap_or_default().into_iter();
    // A connected socket on the port is a client's or a server's conversation, not its holder.
    let held = sockets.filter(|socket| {
        socket.protocol == listeners::Protocol::TCP
            && socket.state == listeners::SocketState::Listen
            && ports.contains(&socket.socket.port())
    });
    let mut holders: Vec<PortHolder> = held
        .map(|socket| PortHolder {
            port: socket.socket.port(),
            name: socket.process.name,
            id: socket.process.pid,
            was_stopped: false,
        })
        .collect();
    holders.sort_by_key(|holder| (holder.port, holder.id));
    holders.dedup_by_key(|holder| (holder.port, holder.id));
    holders
}

/// The working folder of a process of this user. Only Linux tells; elsewhere no holder counts as the project's.
fn own_folder(id: u32) -> Option<PathBuf> {
    let process = PathBuf::from(format!("/proc/{id}"));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&process.metadata().ok()?)
        != rustix::process::geteuid().as_raw()
    {
        return None;
    }
    process.join("cwd").read_link().ok()
}

fn may_stop(holder: &PortHolder, root: &Path, policy: &Policy) -> bool {
    match policy.dev_ports.stop.0 {
        StopHolders::None => false,
        _ if is_our_ancestor(holder.id) => false,
        StopHolders::Any => true,
        StopHolders::Project => own_folder(holder.id).is_some_and(|folder| {
            paths::work_tree_root(&folder).map_or(folder.starts_with(root), |top| top == root)
        }),
    }
}

fn parent_of(id: u32) -> Option<u32> {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    // The program's name may hold spaces and brackets. After it come the state and the parent.
    let (_, fields) = stat.rsplit_once(')')?;
    fields.split_whitespace().nth(1)?.parse().ok()
}

/// The agent's own client may listen on a dev port, from inside the project.
fn is_our_ancestor(id: u32) -> bool {
    std::iter::successors(Some(std::process::id()), |id| parent_of(*id))
        .take(64)
        .any(|ancestor| ancestor == id)
}

#[cfg(unix)]
fn signal(id: u32, firmly: bool) {
    use rustix::process::{Pid, Signal, kill_process};
    if let Some(process) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        let _ = kill_process(process, if firmly { Signal::KILL } else { Signal::TERM });
    }
}

#[cfg(not(unix))]
fn signal(id: u32, firmly: bool) {
    let _ = std::process::Command::new("taskkill")
        .args(["/PID", &id.to_string()])
        .args(firmly.then_some("/F"))
        .output();
}
