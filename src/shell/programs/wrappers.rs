//! Programs that run another one. They are peeled here, once, for every rule.

use super::{Deed, Model, Options};
use crate::base::text::is_in;
use crate::shell::workspace::Mode;
use crate::shell::{self, UNKNOWN, Value};

/// Names, the options that take a value, how many operands come before the command, and whether
/// the wrapper adds no effect of its own.
#[rustfmt::skip]
const WRAPPERS: [(&str, &str, usize, bool); 14] = [
    ("timeout gtimeout", "-s -k --signal --kill-after", 1, true),
    ("nice", "-n --adjustment", 0, true),
    ("stdbuf", "-i -o -e --input --output --error", 0, true),
    ("time", "-f -o --format --output", 0, true),
    ("exec", "-a", 0, false),
    ("nohup setsid busybox toybox chronic unbuffer noglob nocorrect fakeroot torsocks eatmydata dbus-run-session", "", 0, false),
    ("caffeinate", "-t -w", 0, false),
    ("xvfb-run proxychains proxychains4", "-n -s -f -e --server-args", 0, false),
    ("ionice", "-c -n --class --classdata", 0, false),
    ("taskset chrt chroot", "", 1, false),
    ("strace ltrace valgrind", "-o -e -p -s", 0, false),
    ("unshare nsenter systemd-run", "-t -p --unit", 0, false),
    ("dotenv", "-e -c -v", 0, false),
    ("retry", "-t -d", 0, false),
];

/// A tool, the subcommands that run a program, and the options of either that take a value.
#[rustfmt::skip]
const RUNNERS: [(&str, &str, &str); 6] = [
    ("uv", "run", "-p -w --python --with --project --directory --package --extra --group --env-file --with-requirements"),
    ("poetry pipenv pdm hatch rye pixi", "run", "-e -C"),
    ("conda mamba micromamba", "run", "-n -p --name --prefix"),
    ("bundle asdf rbenv pyenv fnm", "exec", ""),
    ("volta op doppler infisical dotenvx devbox", "run", "-f -p -c --node --env-file --env --project --config"),
    ("rtk", "proxy err test summary", ""),
];

pub fn model(model: &mut Model) -> bool {
    let (program, args) = (model.program(), model.args());
    if let Some((_, valued, skipped, is_inert)) =
        WRAPPERS.iter().find(|(names, ..)| is_in(program, names))
    {
        let options = Options::leading(args, valued);
        model.only_reads_if(*is_inert && (program != "time" || options.only("-p -v -f -l")));
        trust_words_of(model, options.from(*skipped));
        model.runs(options.from(*skipped));
        return true;
    }
    match program {
        "sudo" | "doas" | "pkexec" | "run0" | "su" | "runuser" | "sudoedit" => elevate(model),
        "env" | "cross-env" => env(model),
        "xargs" => xargs(model),
        "parallel" => parallel(model),
        "command" => {
            let options = Options::leading(args, "");
            model.only_reads_if(true);
            if options.has("-v -V") {
                model.prints(format!("{UNKNOWN}/{}", options.word(0)).into());
            } else {
                model.runs(&options.operands);
            }
        }
        "watch" => model.runs_script(
            Value::join(&Options::leading(args, "-n --interval").operands, " "),
            &[],
        ),
        "flock" | "script" | "nix-shell" | "sg" => {
            match args
                .iter()
                .position(|arg| is_in(arg, "-c -qc -ec -qec -eqc -qfc -qefc --command --run"))
                .and_then(|at| args.get(at + 1))
            {
                Some(script) => model.runs_script(script.clone(), &[]),
                None => model.runs(Options::leading(args, "-w -E --timeout").from(1)),
            }
        }
        "mise" | "rtx" | "aws-vault" | "nix" | "direnv" | "rustup" => {
            return after_separator(model);
        }
        _ => return runner(model),
    }
    true
}

/// The wrapped command answers for its own words. An unknown one before them could split into another command.
pub fn trust_words_of(model: &mut Model, command: &[Value]) {
    model.takes_any_text();
    let own = &model.args()[..model.args().len().saturating_sub(command.len())];
    if own.iter().any(|word| word.known().is_none()) {
        model.veto();
    }
}

fn runner(model: &mut Model) -> bool {
    let Some((_, verbs, valued)) = RUNNERS
        .iter()
        .find(|(names, ..)| is_in(model.program(), names))
    else {
        return false;
    };
    let outer = Options::leading(model.args(), valued);
    if is_in(outer.word(0), verbs) {
        let inner = Options::leading(outer.from(1), valued);
        outer
            .values("--directory")
            .chain(inner.values("--directory"))
            .for_each(|folder| model.enter(folder));
        model.runs(&inner.operands);
    } else if model.program() == "rtk" {
        // Its own verbs shorten a file's content; any other names the program whose output it trims.
        let reader = is_in(outer.word(0), "read smart json log").then(|| {
            [
                &["cat".into()],
                &Options::parse(outer.from(1), "-l -m --level --max-lines").operands[..],
            ]
            .concat()
        });
        model.only_reads_if(is_in(
            outer.word(0),
            "read ls git grep find gh diff wc tree",
        ));
        model.runs(reader.as_deref().unwrap_or(&outer.operands));
    } else {
        return false;
    }
    true
}

/// Version managers, whose own operands come before the command.
fn after_separator(model: &mut Model) -> bool {
    let args = model.args();
    let Some((verb, rest)) = args.split_first().filter(|(verb, _)| {
        is_in(verb, "exec x develop shell") || verb.text == "run" && model.program() == "rustup"
    }) else {
        return false;
    };
    match rest.iter().position(|arg| is_in(arg, "-- -c --command")) {
        Some(at) if rest[at].text != "--" && model.program() != "nix" => {
            model.runs_script(Value::join(&rest[at + 1..], " "), &[])
        }
        Some(at) => model.runs(&rest[at + 1..]),
        None => model.runs(
            rest.get(usize::from(verb.text == "run" || model.program() == "direnv")..)
                .unwrap_or_default(),
        ),
    }
    true
}

fn elevate(model: &mut Model) {
    model.does(Deed::Privilege, "runs as another user");
    if is_in(model.program(), "su runuser") {
        if let Some(script) =
            Options::parse(model.args(), "-c -s -u --command").value("-c --command")
        {
            model.runs_script(script.clone(), &[]);
        }
    } else {
        with_variables(
            model,
            &Options::leading(model.args(), "-u -g -h -p -C -D -U --user --group").operands,
        );
    }
}

fn env(model: &mut Model) {
    let options = Options::leading(model.args(), "-u -C -S -P --unset --chdir --split-string");
    options
        .values("-C --chdir")
        .for_each(|folder| model.enter(folder));
    model.only_reads_if(options.only("-C --chdir"));
    let operands = options.from(usize::from(options.word(0) == "-"));
    if let Some(words) = options.value("-S --split-string") {
        model.runs_script(
            Value::join(&[std::slice::from_ref(words), operands].concat(), " "),
            &[],
        );
    } else if !with_variables(model, operands) {
        model.veto();
        model.prints(shell::whole_environment());
    }
}

/// Runs the command that follows any `NAME=value` words. False if there is none.
fn with_variables(model: &mut Model, words: &[Value]) -> bool {
    let env: Vec<(String, Value)> = words
        .iter()
        .map_while(|word| {
            word.split_once('=')
                .map(|(name, value)| (name.to_owned(), word.with_text(value)))
        })
        .collect();
    let command = &words[env.len()..];
    trust_words_of(model, command);
    model.runs_with(command, env, model.call.stdin.clone());
    !command.is_empty()
}

/// The words with `value` in the place of `placeholder`.
pub fn substitute(words: &[Value], placeholder: &str, value: &Value) -> Vec<Value> {
    let replace = |word: &Value| match word.split(placeholder).collect::<Vec<_>>()[..] {
        [_] => word.clone(),
        ["", ""] => value.clone(),
        ref pieces => {
            let mut joined = Value::default();
            for (index, piece) in pieces.iter().enumerate() {
                joined.append(&if index > 0 {
                    value.clone()
                } else {
                    Value::default()
                });
                joined.append(&word.with_text(*piece));
            }
            // Inside a script, a file's name is code as well.
            Value {
                files: None,
                doubt: if joined.known().is_some() {
                    joined.doubt
                } else {
                    joined.doubt.max(shell::Doubt::Data)
                },
                ..joined
            }
        }
    };
    words.iter().map(replace).collect()
}

fn xargs(model: &mut Model) {
    let options = Options::leading(
        model.args(),
        "-I -J -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file",
    );
    model.only_reads_if(
        options.only(
            "-0 -r -I -i -n -P -L -d -t -x --null --no-run-if-empty --max-args --max-procs --replace --delimiter",
        ),
    );
    model.access_all(options.value("-a --arg-file"), Mode::Read);
    let input = model
        .call
        .stdin
        .clone()
        .filter(|_| !options.has("-a --arg-file"))
        .unwrap_or_else(Value::data);
    let command = if options.operands.is_empty() {
        vec!["echo".into()]
    } else {
        options.operands.clone()
    };
    let placeholder = options
        .value("-I -J --replace")
        .map(|text| &**text)
        .or(options.has("-i --replace").then_some("{}"))
        .filter(|text| !text.is_empty());
    // Quotes and other delimiters split the input in ways that are not followed here.
    if input.contains(['"', '\'', '\\'])
        || input.known().is_some() && options.has("-0 -d -L --null --delimiter")
    {
        model.veto();
    }
    let batch = options
        .value("-n --max-args")
        .and_then(|count| count.parse().ok())
        .filter(|count| *count > 0);
    let input = match options
        .value("-d --delimiter")
        .filter(|delimiter| delimiter.len() == 1)
    {
        Some(delimiter) if input.known().is_some() => input.replace(&**delimiter, "\n").into(),
        _ => input,
    };
    run_for_each(model, &command, placeholder, batch, &input);
}

fn run_for_each(
    model: &mut Model,
    command: &[Value],
    placeholder: Option<&str>,
    batch: Option<usize>,
    input: &Value,
) {
    const MAX_RUNS: usize = 200;
    let items = |separators: &[char]| -> Vec<Value> {
        input
            .split(separators)
            .filter(|item| !item.is_empty())
            .map(|item| input.with_text(item.trim_start().trim_matches(['"', '\''])))
            .collect()
    };
    match placeholder {
        Some(placeholder) => {
            let items = items(&['\n']);
            for item in items
                .iter()
                .take(MAX_RUNS)
                .chain((items.len() > MAX_RUNS).then(Value::data).as_ref())
            {
                model.runs_with(&substitute(command, placeholder, item), Vec::new(), None);
            }
        }
        None => {
            let items = items(&[' ', '\t', '\n']);
            let batch = batch.unwrap_or(usize::MAX);
            if items.len() / batch > MAX_RUNS {
                model.veto();
            }
            let batches = items.chunks(batch.max(items.len() / MAX_RUNS));
            for batch in batches.chain(items.is_empty().then_some(&items[..])) {
                model.runs_with(&[command, batch].concat(), Vec::new(), None);
            }
        }
    }
}

fn parallel(model: &mut Model) {
    let operands = Options::leading(model.args(), "-j -n -N --jobs").operands;
    let (command, items) = operands.split_at(
        operands
            .iter()
            .position(|word| word.text == ":::")
            .unwrap_or(operands.len()),
    );
    let input = items
        .get(1..)
        .map(|items| Value::join(items, "\n"))
        .or(model.call.stdin.clone())
        .unwrap_or_else(Value::data);
    let command: Vec<Value> = command
        .iter()
        .flat_map(|word| word.split(' ').map(|piece| word.with_text(piece)))
        .collect();
    match command.is_empty() {
        true => model.runs_script(input, &[]),
        false => run_for_each(
            model,
            &command,
            command
                .iter()
                .any(|word| word.contains("{}"))
                .then_some("{}"),
            Some(1),
            &input,
        ),
    }
}
