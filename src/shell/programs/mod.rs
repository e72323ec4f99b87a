//! What programs do: arguments in; reads, writes, deletes and other effects out.
//!
//! Each file models one family. A program that none knows is not proven to read, and gets no verdict.

mod cloud;
mod credentials;
mod data_stores;
mod described;
mod downloads;
mod environment;
mod files;
mod find;
mod gh;
mod git;
mod glab;
pub mod indirect;
mod interpreters;
mod losses;
mod matching_lines;
mod network;
mod options;
mod packages;
mod printers;
mod queries;
mod readers;
mod remote;
mod search;
mod shells;
mod sql;
mod system;
mod tasks;
mod text_tools;
mod usage;
mod wrappers;

pub use described::{Described, Earlier, Inner, Model};
pub use environment::is_harmless_variable;
pub use network::is_loopback_host;
pub use options::Options;
use options::SafeOptions;
pub use search::name_globs;

pub use crate::shell::effect::{Deed, Effect};

use crate::shell::call::Call;
use crate::shell::value::{Taint, Value};
use crate::shell::workspace::{Mode, Workspace};

/// Each returns whether it knew the program. The first that does decides.
const FAMILIES: [fn(&mut Model) -> bool; 17] = [
    git::model,
    readers::model,
    printers::model,
    search::model,
    text_tools::model,
    find::model,
    files::model,
    shells::model,
    wrappers::model,
    gh::model,
    glab::model,
    packages::model,
    interpreters::model,
    network::model,
    system::model,
    data_stores::model,
    cloud::model,
];

/// What cuts across the families. Each sees every call, after its family has.
const ASPECTS: [fn(&mut Model); 7] = [
    shell_setup,
    queries::model,
    credentials::model,
    losses::model,
    downloads::model,
    indirect::model,
    environment::model,
];

#[rustfmt::skip]
const VERSION_MANAGERS: &[&str] = &[
    "pyenv", "rbenv", "nodenv", "goenv", "jenv", "conda", "mamba", "micromamba", "mise", "rtx",
    "fnm", "asdf", "opam", "brew", "direnv", "luarocks", "pixi", "pdm", "poetry", "minikube",
    "docker-machine",
];
/// With one of these, a tool prints code for `eval`, as `pyenv init -` does.
#[rustfmt::skip]
const SHELL_SETUP_VERBS: &[&str] = &[
    "init", "env", "shellenv", "activate", "hook", "export", "completion", "completions",
    "virtualenv-init", "docker-env", "shell-hook",
];

pub fn describe(call: &Call, workspace: &Workspace, earlier: &Earlier) -> Described {
    let mut model = Model::new(call, workspace, earlier);
    if !shells::runs_written_script(&mut model) && !FAMILIES.iter().any(|family| family(&mut model))
    {
        unknown_program(&mut model);
    }
    ASPECTS.iter().for_each(|aspect| aspect(&mut model));
    model.finish()
}

/// As in `eval "$(pyenv init -)"` and `eval "$(conda shell.bash hook)"`.
fn shell_setup(model: &mut Model) {
    let is_setup_verb = |word: &Value| SHELL_SETUP_VERBS.contains(&word.as_str());
    let args = model.args();
    let prints_completions = args
        .first()
        .is_some_and(|verb| matches!(verb.as_str(), "completion" | "completions"));
    let sets_up =
        VERSION_MANAGERS.contains(&model.program()) && args.iter().take(3).any(is_setup_verb);
    if (sets_up || prints_completions && !model.described.only_reads)
        && model.described.inner.is_empty()
    {
        model.prints(Value::data().tainted(Taint::ShellSetup));
    }
}

/// Its operands may be secret files. Those behind an option, as in `--env-file .env`, are for its own use.
fn unknown_program(model: &mut Model) {
    let args = &model.call.args;
    for (index, arg) in args
        .iter()
        .enumerate()
        .filter(|(_, arg)| !arg.starts_with('-') && !arg.contains('\n'))
    {
        if index == 0 || !args[index - 1].starts_with('-') {
            model.access(arg, Mode::Mention);
        }
    }
    if args
        .iter()
        .any(|arg| SHELL_SETUP_VERBS.contains(&arg.as_str()))
        || matches!(model.call.program.as_str(), "ssh-agent" | "dircolors")
    {
        model.prints(Value::data().tainted(Taint::ShellSetup));
    }
}
