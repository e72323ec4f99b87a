//! Frees the dev ports before an agent starts a server, so that it does not land on another port.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::processes::{is_our_ancestor, own_folder, signal};
use crate::base::{paths, text};
use crate::policy::{Policy, StopHolders};
use crate::rules::subject::PortHolder;
use crate::shell::programs::Options;
use crate::shell::workspace::Workspace;
use crate::shell::{self, Call, Value};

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

/// Options by which a package manager runs a script in another folder.
const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "-C", "--dir", "--cwd"];
/// Options by which it runs that of one package in a workspace.
const PACKAGE_OPTIONS: [&str; 3] = ["--filter", "-F", "--workspace"];
const PORT_OPTIONS: [&str; 2] = ["--port", "-p"];

/// A dev server that a command is about to start.
pub struct Server {
    /// Those of the policy's ports that it may want.
    ports: Vec<u16>,
    /// `None` if the command does not show it.
    folder: Option<PathBuf>,
    package: Option<String>,
}

pub fn servers<'a>(
    calls: impl Iterator<Item = &'a Call>,
    workspace: &Workspace,
    policy: &Policy,
) -> Vec<Server> {
    // `pnpm --filter web vite` is also seen as `vite`, and the first call knows more.
    let mut calls: Vec<&Call> = calls.filter(|call| starts_server(call, policy)).collect();
    calls.dedup_by(|inner, outer| outer.args.iter().any(|arg| arg.text == inner.program));
    calls
        .into_iter()
        .map(|call| Server::of(call, workspace, policy))
        .collect()
}

impl Server {
    fn of(call: &Call, workspace: &Workspace, policy: &Policy) -> Self {
        // Vite takes the project's folder as an operand.
        let operand = || {
            call.args
                .iter()
                .find(|arg| call.program == "vite" && is_folder(arg, call, workspace))
        };
        let folder = match option_value(call, &FOLDER_OPTIONS).or_else(|| operand().cloned()) {
            Some(name) => workspace.folder(&name, call.cwd.as_deref()),
            None => call.cwd.as_deref().map(paths::real),
        };
        let named =
            named_port(call).or_else(|| port_of_script(call, folder.as_deref()?, workspace));
        let mut ports = policy.dev_ports.ports.to_vec();
        ports.retain(|port| {
            named
                .as_ref()
                .is_none_or(|named| named.text == port.to_string())
        });
        let short = (call.program == "npm").then_some("-w");
        let package =
            option_value(call, &PACKAGE_OPTIONS).or_else(|| option_value(call, short.as_slice()));
        Self {
            ports,
            folder,
            package: package.map(|name| name.text),
        }
    }

    fn is_in(&self, root: &Path) -> bool {
        self.folder
            .as_ref()
            .is_some_and(|folder| belongs_to(folder, root))
    }

    /// Whether a process that works in `folder` may be an earlier run of it, and not a neighbour's server.
    fn may_have_run_in(&self, folder: &Path) -> bool {
        match (&self.package, &self.folder) {
            (Some(package), _) => {
                folder.ends_with(package.trim_start_matches("./"))
                    || manifest(folder)["name"] == **package
            }
            (None, Some(own)) => folder.starts_with(own) || own.starts_with(folder),
            (None, None) => false,
        }
    }
}

fn is_folder(name: &Value, call: &Call, workspace: &Workspace) -> bool {
    workspace
        .folder(name, call.cwd.as_deref())
        .is_some_and(|folder| folder.is_dir())
}

/// The last value of an option, even after `--`, where a package manager's end and the script's begin.
fn option_value(call: &Call, names: &[&str]) -> Option<Value> {
    let args: Vec<Value> = call
        .args
        .iter()
        .filter(|arg| arg.text != "--")
        .cloned()
        .collect();
    Options::parse(&args, names).values(names).last().cloned()
}

fn named_port(call: &Call) -> Option<Value> {
    option_value(call, &PORT_OPTIONS).or_else(|| call.variable("PORT").cloned())
}

/// The port that the called script of `package.json` names.
fn port_of_script(call: &Call, folder: &Path, workspace: &Workspace) -> Option<Value> {
    let manifest = manifest(folder);
    let is_manager = matches!(&*call.program, "npm" | "pnpm" | "yarn" | "bun");
    let script = call
        .args
        .iter()
        .filter(|_| is_manager)
        .find_map(|arg| manifest["scripts"][&arg.text].as_str())?;
    let steps = shell::analyse_line(script, folder, workspace).steps;
    // In `mkdir -p out` and `tsc -p .` the option is no port.
    let mut ports = steps
        .iter()
        .filter_map(|step| named_port(step.call.as_ref()?));
    ports.rfind(|port| port.parse::<u16>().is_ok())
}

fn manifest(folder: &Path) -> serde_json::Value {
    let text = text::read(&folder.join("package.json")).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

fn belongs_to(folder: &Path, root: &Path) -> bool {
    paths::work_tree_root(folder).map_or(folder.starts_with(root), |top| top == root)
}

fn starts_server(call: &Call, policy: &Policy) -> bool {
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
    let analysis = shell::analyse_line(command, root, &policy.workspace(root.to_owned()));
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

/// The processes that hold a port which one of the servers may want.
pub fn holders(servers: &[Server]) -> Vec<PortHolder> {
    let ports: Vec<u16> = servers
        .iter()
        .flat_map(|server| &server.ports)
        .copied()
        .collect();
    listening(&ports)
}

/// Stops the holders that the policy allows to be stopped, and marks them.
pub fn free(holders: &mut [PortHolder], servers: &[Server], root: &Path, policy: &Policy) {
    let settings = &policy.dev_ports;
    let to_stop: Vec<u32> = holders
        .iter()
        .filter(|holder| {
            servers
                .iter()
                .any(|server| may_stop(holder, server, root, policy))
        })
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

fn may_stop(holder: &PortHolder, server: &Server, root: &Path, policy: &Policy) -> bool {
    let is_in_the_way = server.ports.contains(&holder.port) && server.is_in(root);
    match policy.dev_ports.stop.0 {
        StopHolders::None => false,
        // The agent's own client may listen on a dev port, from inside the project.
        _ if !is_in_the_way || is_our_ancestor(holder.id) => false,
        StopHolders::Any => true,
        StopHolders::Project => own_folder(holder.id)
            .is_some_and(|folder| belongs_to(&folder, root) && server.may_have_run_in(&folder)),
    }
}
