//! Shells, and scripts that the same command line has just written or downloaded.

use super::{Deed, Model, Options, cloud, is_in};
use crate::shell::{Taint, Value};
use crate::workspace::Mode;

pub fn model(model: &mut Model) -> bool {
    if !is_in(model.program(), "sh bash zsh dash ksh ash fish") {
        return false;
    }
    let args: Vec<Value> = model
        .args()
        .iter()
        .map(|arg| if is_in(arg, "+e +x +u +o") { arg.with_text(arg.replace('+', "-")) } else { arg.clone() })
        .collect();
    let options = Options::leading(&args, "-o -O --rcfile --init-file");
    if options.has("-n --version --help") {
    } else if let Some(script) = options.operands.first().filter(|_| options.has("-c")) {
        model.only_reads_if(is_in(model.program(), "sh bash dash") && options.only("-c -e -u -o -l"));
        model.takes_any_text();
        model.runs_script(script.clone(), options.from(1));
    } else if options.operands.is_empty() || options.has("-s") || options.word(0) == "-" {
        if let Some(script) = model.call.stdin.clone() {
            model.runs_script(script, &[&["sh".into()], &options.operands[..]].concat());
        }
    } else if let Some(script) = model.written(&options.operands[0]) {
        model.runs_script(script, &options.operands);
    } else {
        model.access(&options.operands[0], Mode::Read);
        cloud::script(model, options.word(0), options.from(1));
    }
    true
}

/// Handles `./script` if an earlier part of the command line made that file.
pub fn runs_written_script(model: &mut Model) -> bool {
    let path = &model.call.path;
    let Some(script) = path.contains('/').then(|| model.written(path)).flatten() else { return false };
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
