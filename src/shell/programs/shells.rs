//! Shells, and scripts that the same command line has just written or downloaded.

use super::indirect::Language;
use super::{Model, Options, cloud, wrappers};
use crate::shell::effect::Deed;
use crate::shell::value::{Taint, Value};
use crate::shell::workspace::Mode;

/// Whether its scripts read like those of bash.
pub fn is_shell(program: &str) -> bool {
    matches!(
        program,
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "mksh" | "ash"
    )
}

pub fn model(model: &mut Model) -> bool {
    if !is_shell(model.program()) && !matches!(model.program(), "fish" | "csh" | "tcsh") {
        return false;
    }
    let args: Vec<Value> = model
        .args()
        .iter()
        .map(|arg| {
            if arg.len() > 1 && arg.starts_with('+') && !arg.contains([' ', 'n']) {
                arg.with_text(arg.replace('+', "-"))
            } else {
                arg.clone()
            }
        })
        .collect();
    let options = Options::leading(&args, &["-o", "-O", "--rcfile", "--init-file"]);
    if options.has(&["-n", "--version", "--help"]) {
        return true;
    }
    if let Some(script) = options.operands.first().filter(|_| options.has(&["-c"])) {
        model.only_reads_if(
            reads_like_bash(model.program(), script)
                && options.only(&["-c", "-e", "-u", "-o", "-l"])
                && options
                    .values(&["-o"])
                    .all(|name| matches!(name.as_str(), "pipefail" | "errexit" | "nounset")),
        );
        // An unknown word may be several, or none, which moves the parameters after it.
        wrappers::trust_words_of(model, options.from(options.operands.len().max(3) - 1));
        model.runs_script(script.clone(), options.from(1));
    } else if options.operands.is_empty() || options.has(&["-s"]) || options.word(0) == "-" {
        if let Some(script) = model.call.stdin.clone() {
            model.runs_script(script, &[&["sh".into()], &options.operands[..]].concat());
        }
    } else if let Some(script) = model.written(&options.operands[0]) {
        model.runs_script(script, &options.operands);
    } else {
        model.access(&options.operands[0], Mode::Read);
        cloud::script(model, options.word(0), options.from(1));
        if is_shell(model.program()) {
            model.runs_file(&options.operands, Some(Language::Shell));
        }
    }
    true
}

/// To dash, `a &>b c` runs `c`, and `[[ a > b ]]` writes `b`.
fn reads_like_bash(shell: &str, script: &str) -> bool {
    const BASH_ONLY: [&str; 7] = ["&>", "$'", "$\"", "$[", "[[", "((", "+="];
    let may_differ = BASH_ONLY.iter().any(|syntax| script.contains(syntax))
        || script.contains("echo") && script.contains('\\');
    shell == "bash" || matches!(shell, "sh" | "dash") && !may_differ
}

/// Handles `./script` if an earlier part of the command line made that file.
pub fn runs_written_script(model: &mut Model) -> bool {
    let path = &model.call.path;
    let Some(script) = path.contains('/').then(|| model.written(path)).flatten() else {
        return false;
    };
    let first_line = script.lines().next().unwrap_or_default();
    if script.taint == Taint::Downloaded {
        model.does(Deed::RemoteCode, "runs a downloaded program unread");
    } else if script.len() > 1 && (!first_line.starts_with("#!") || first_line.ends_with("sh")) {
        model.runs_script(script, &[std::slice::from_ref(path), model.args()].concat());
    } else {
        return false;
    }
    true
}
