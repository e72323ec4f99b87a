//! `git commit`: the message that it would store, and whether it skips the hooks.

use crate::base::text;
use crate::git;
use crate::shell::effect::{Deed, Effect};
use crate::shell::programs::{Model, Options};
use crate::shell::value::{UNKNOWN, Value};
use crate::shell::workspace::Mode;

const MAX_MESSAGE_FILE_BYTES: u64 = 1 << 20;

#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-m", "-F", "-C", "-c", "-t", "--message", "--file", "--author", "--date", "--fixup",
    "--squash", "--trailer", "--cleanup", "--template", "--reuse-message",
];

pub fn refuse_no_verify(model: &mut Model, options: &Options) {
    // `--no-ver` and shorter are ambiguous, and git rejects them.
    if options.has(&["--no-verify", "--no-verif", "--no-veri"]) {
        model.deed(
            Deed::HookBypass,
            "`--no-verify` skips the project's git hooks",
        );
    }
}

pub fn model(model: &mut Model, args: &[Value]) {
    // The values of `-u` and `-S` are attached, and must not be read as further options.
    let args: Vec<Value> = args
        .iter()
        .filter(|arg| {
            !matches!(&***arg, "-uno" | "-unormal") && (!arg.starts_with("-S") || arg.contains(' '))
        })
        .cloned()
        .collect();
    let options = Options::parse(&args, VALUED_OPTIONS);
    refuse_no_verify(model, &options);
    if options.has(&["-n"]) {
        model.deed(
            Deed::HookBypass,
            "`git commit -n` skips the project's git hooks",
        );
    }
    let paragraphs: Vec<Value> = options.values(&["-m", "--message"]).cloned().collect();
    let message = match options.value(&["-F", "--file"]) {
        Some(file) => {
            model.access(file, Mode::Read);
            model.written(file).or_else(|| on_disk(model, file))
        }
        None => (!paragraphs.is_empty()).then(|| Value::join(&paragraphs, "\n\n")),
    };
    let Some(message) = message.filter(|_| !options.has(&["--dry-run"])) else {
        return;
    };
    // A subject whose start is not known cannot be judged; an unknown word later in it can stand as any word.
    let is_visible = message
        .trim_start()
        .split(':')
        .next()
        .is_some_and(|start| !start.contains(UNKNOWN));
    let is_merge = || model.cwd.as_deref().is_some_and(git::is_merging);
    let is_exempt = !is_visible
        || options.has(&["--fixup", "--squash"])
        || model.is_in_scratch_folder()
        || is_merge();
    model.described.effects.push(Effect::Commit {
        message: message.trim_start().replace(UNKNOWN, "x"),
        is_exempt,
    });
}

fn on_disk(model: &Model, file: &Value) -> Option<Value> {
    let access = model.resolve(file, Mode::Read);
    let is_small = |path: &&std::path::PathBuf| {
        path.metadata()
            .is_ok_and(|file| file.is_file() && file.len() <= MAX_MESSAGE_FILE_BYTES)
    };
    // The verdict quotes the subject, so a secret file must not be opened for it.
    let path = access
        .path()
        .filter(is_small)
        .filter(|_| model.workspace.aimed_secret(&access).is_none())?;
    text::read(path).ok().map(Value::from)
}
