//! Programs that run a command somewhere else: in a container, on another machine or in a terminal.

use super::indirect::Indirect;
use super::{Model, Options};
use crate::shell::call::Call;
use crate::shell::value::Value;

pub struct Remote {
    /// It has no folder, because its paths are not this machine's.
    pub call: Call,
    pub lifetime: Lifetime,
    /// The folder that it starts in, if the command names one.
    pub workdir: Option<String>,
    pub mounts: Vec<Mount>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    /// Made from an image for this command, with nothing in it but its mounts.
    Fresh,
    /// A service or a machine, with its own data and credentials.
    Lasting,
}

pub struct Mount {
    /// A path on this machine, or the name of a volume.
    pub source: Value,
    pub target: String,
}

/// Those of the engine and of Compose, which come before the verb.
#[rustfmt::skip]
const ENGINE_VALUED_OPTIONS: &[&str] = &[
    "-H", "-c", "-l", "-f", "-p", "--host", "--context", "--config", "--log-level", "--file",
    "--project-name", "--project-directory", "--env-file", "--profile", "--ansi", "--progress",
    "--parallel",
];
/// Those of `run` and `exec`, which come before the image or the container.
#[rustfmt::skip]
const CONTAINER_VALUED_OPTIONS: &[&str] = &[
    "-e", "-u", "-w", "-v", "-p", "-l", "-m", "-h", "--env", "--user", "--workdir", "--volume",
    "--publish", "--label", "--memory", "--name", "--network", "--net", "--mount", "--env-file",
    "--platform", "--entrypoint", "--cpus", "--gpus", "--add-host", "--cap-add", "--cap-drop",
    "--shm-size", "--hostname", "--index", "--pull", "--restart", "--tmpfs", "--device", "--link",
    "--security-opt", "--ulimit", "--volumes-from", "--pid", "--ipc", "--dns", "--userns",
];
#[rustfmt::skip]
const CLUSTER_VALUED_OPTIONS: &[&str] = &[
    "-n", "-c", "--namespace", "--container", "--context", "--kubeconfig", "--cluster", "--image",
];
#[rustfmt::skip]
const PLATFORM_VALUED_OPTIONS: &[&str] = &[
    "-a", "-r", "-s", "-e", "--app", "--remote", "--size", "--env", "--type",
];
#[rustfmt::skip]
const SSH_VALUED_OPTIONS: &[&str] = &[
    "-i", "-p", "-l", "-o", "-F", "-J", "-L", "-R", "-D", "-b", "-c", "-E", "-W", "-S", "-m",
];
const TMUX_VALUED_OPTIONS: &[&str] = &["-t", "-s", "-n", "-c", "-e", "-x", "-y", "-F", "-L", "-S"];

pub fn model(model: &mut Model) {
    let args = model.args();
    match model.program() {
        "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose" => container(model),
        "kubectl" | "oc" => {
            let options = Options::parse(args, CLUSTER_VALUED_OPTIONS);
            if matches!(options.word(0), "exec" | "run" | "rsh" | "debug")
                && !options.is_rehearsal()
            {
                runs_on_service(model, options.from(options.separator.unwrap_or(2)));
            }
        }
        "heroku"
            if args
                .first()
                .is_some_and(|verb| matches!(verb.as_str(), "run" | "run:detached")) =>
        {
            let command = Options::leading(&args[1..], PLATFORM_VALUED_OPTIONS).operands;
            runs_line_on_service(model, &command);
        }
        "fly" | "flyctl" | "gcloud" | "vagrant" | "aws" => {
            let logs_in = args
                .iter()
                .any(|arg| matches!(arg.as_str(), "ssh" | "execute-command"));
            let command_options = ["-C", "-c", "--command"];
            let own = &command_options[usize::from(model.program() == "vagrant")..];
            if logs_in && let Some(line) = Options::parse(args, own).value(own) {
                runs_line_on_service(model, std::slice::from_ref(line));
            }
        }
        "ssh" => {
            let outer = Options::leading(args, SSH_VALUED_OPTIONS);
            let command = Options::leading(outer.from(1), SSH_VALUED_OPTIONS).operands;
            match &command[..] {
                [] if model.call.stdin.is_some() => runs_on_service(model, &["sh".into()]),
                command => runs_line_on_service(model, command),
            }
        }
        // Laravel's wrapper of `docker compose exec`.
        "sail" => runs_on_service(model, args),
        "tmux" => args
            .split(|arg| arg.text == ";")
            .for_each(|words| tmux(model, words)),
        "screen" => screen(model),
        _ => {}
    }
}

fn remote(model: &Model, words: &[Value], lifetime: Lifetime) -> Remote {
    Remote {
        call: Call::new(words.to_vec(), None, Vec::new(), model.call.stdin.clone()),
        lifetime,
        workdir: None,
        mounts: Vec::new(),
    }
}

fn runs_on_service(model: &mut Model, words: &[Value]) {
    if !words.is_empty() {
        model.follows(Indirect::Remote(remote(model, words, Lifetime::Lasting)));
    }
}

/// The words are joined, and the shell at the other end splits them again.
fn runs_line_on_service(model: &mut Model, words: &[Value]) {
    if !words.is_empty() {
        runs_on_service(model, &["sh".into(), "-c".into(), Value::join(words, " ")]);
    }
}

fn container(model: &mut Model) {
    let mut options = Options::leading(model.args(), ENGINE_VALUED_OPTIONS);
    let is_compose = options.word(0) == "compose" || model.program().ends_with("compose");
    if matches!(options.word(0), "compose" | "container") {
        options = Options::leading(options.from(1), ENGINE_VALUED_OPTIONS);
    }
    let is_new = match options.word(0) {
        "run" => !is_compose,
        "exec" => false,
        _ => return,
    };
    let is_rehearsal = options.is_rehearsal();
    let options = Options::leading(options.from(1), CONTAINER_VALUED_OPTIONS);
    let entrypoint = options.value(&["--entrypoint"]).filter(|it| !it.is_empty());
    let words: Vec<Value> = entrypoint
        .into_iter()
        .chain(options.from(1))
        .cloned()
        .collect();
    if words.is_empty() || is_rehearsal || options.is_rehearsal() {
        return;
    }
    let is_fresh = is_new && !options.has(&["--env-file", "--volumes-from"]);
    let lifetime = if is_fresh {
        Lifetime::Fresh
    } else {
        Lifetime::Lasting
    };
    let mut remote = remote(model, &words, lifetime);
    let variables = options.values(&["-e", "--env"]).filter_map(|word| {
        let (name, value) = word.split_once('=')?;
        Some((name.to_owned(), word.with_text(value)))
    });
    remote.call.env = variables.collect();
    remote.workdir = options
        .value(&["-w", "--workdir"])
        .map(|it| it.text.clone());
    let volumes = options.values(&["-v", "--volume"]).filter_map(volume);
    remote.mounts = volumes
        .chain(options.values(&["--mount"]).filter_map(mount))
        .collect();
    model.follows(Indirect::Remote(remote));
}

/// `source:target`, unless it can only be read.
fn volume(word: &Value) -> Option<Mount> {
    let mut fields = word.split(':');
    let (source, target) = (word.with_text(fields.next()?), fields.next()?.to_owned());
    (!fields.any(|mode| mode.starts_with("ro"))).then_some(Mount { source, target })
}

/// `type=bind,source=…,target=…`
fn mount(word: &Value) -> Option<Mount> {
    let field = |keys: &[&str]| {
        let mut pairs = word.split(',').filter_map(|field| field.split_once('='));
        pairs
            .find(|(key, _)| keys.contains(key))
            .map(|(_, value)| value)
    };
    let source = word.with_text(field(&["source", "src"])?);
    let target = field(&["target", "destination", "dst"])?.to_owned();
    (!word.contains("readonly")).then_some(Mount { source, target })
}

fn tmux(model: &mut Model, words: &[Value]) {
    let outer = Options::leading(words, &["-L", "-S", "-f"]);
    let options = Options::leading(outer.from(1), TMUX_VALUED_OPTIONS);
    match outer.word(0) {
        "send-keys" | "send" => {
            let keys = options.operands.iter().map(|key| match key.as_str() {
                "Enter" | "ENTER" | "C-m" | "C-j" | "C-c" => "\n".into(),
                "Space" => " ".into(),
                _ => key.clone(),
            });
            model.follows(Indirect::Keys(Value::join(&keys.collect::<Vec<_>>(), "")));
        }
        "new-session" | "new" | "new-window" | "neww" | "split-window" | "splitw" | "run-shell"
        | "run" | "respawn-pane" | "respawn-window" => {
            options
                .values(&["-c"])
                .for_each(|folder| model.enter(folder));
            match &options.operands[..] {
                [line] => model.runs_script(line.clone(), &[]),
                words => model.runs(words),
            }
        }
        _ => {}
    }
}

fn screen(model: &mut Model) {
    let valued = ["-S", "-p", "-c", "-t", "-h", "-e", "-s", "-T", "-Logfile"];
    let options = Options::leading(model.args(), &valued);
    if options.has(&["-X"]) {
        if let ("stuff", [keys, ..]) = (options.word(0), options.from(1)) {
            let text = keys
                .replace("\\n", "\n")
                .replace("^M", "\n")
                .replace('\r', "\n");
            model.follows(Indirect::Keys(keys.with_text(text)));
        }
    } else if !options.has(&["-r", "-x", "-R", "-l"]) {
        model.runs(&options.operands);
    }
}
