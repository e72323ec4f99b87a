//! Programs that run another one. They are peeled here, once, for every rule.

use super::{Model, Options};
use crate::shell::effect::Deed;
use crate::shell::value::{Doubt, UNKNOWN, Value};
use crate::shell::workspace::Mode;

/// A program whose operands end in a command, such as `timeout 5 make`.
struct Wrapper {
    programs: &'static [&'static str],
    valued_options: &'static [&'static str],
    /// How many operands come before the command.
    own_operands: usize,
    /// It adds no effect of its own, so the call only reads if the command does.
    is_transparent: bool,
}

#[rustfmt::skip]
const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        programs: &["timeout", "gtimeout"],
        valued_options: &["-s", "-k", "--signal", "--kill-after"],
        own_operands: 1,
        is_transparent: true,
    },
    Wrapper {
        programs: &["nice"],
        valued_options: &["-n", "--adjustment"],
        own_operands: 0,
        is_transparent: true,
    },
    Wrapper {
        programs: &["stdbuf"],
        valued_options: &["-i", "-o", "-e", "--input", "--output", "--error"],
        own_operands: 0,
        is_transparent: true,
    },
    Wrapper {
        programs: &["time"],
        valued_options: &["-f", "-o", "--format", "--output"],
        own_operands: 0,
        is_transparent: true,
    },
    Wrapper {
        programs: &["exec"],
        valued_options: &["-a"],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &[
            "nohup", "setsid", "busybox", "toybox", "chronic", "unbuffer", "noglob", "nocorrect",
            "fakeroot", "torsocks", "eatmydata", "dbus-run-session",
        ],
        valued_options: &[],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["caffeinate"],
        valued_options: &["-t", "-w"],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["xvfb-run", "proxychains", "proxychains4"],
        valued_options: &["-n", "-s", "-f", "-e", "--server-args"],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["ionice"],
        valued_options: &["-c", "-n", "--class", "--classdata"],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["taskset", "chrt", "chroot"],
        valued_options: &[],
        own_operands: 1,
        is_transparent: false,
    },
    Wrapper {
        programs: &["strace", "ltrace", "valgrind"],
        valued_options: &["-o", "-e", "-p", "-s"],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["unshare", "nsenter", "systemd-run"],
        valued_options: &["-t", "-p", "--unit"],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["dotenv"],
        valued_options: &["-e", "-c", "-v"],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["c8", "nyc"],
        valued_options: &[
            "-r", "-x", "-n", "-o", "-c", "--reporter", "--exclude", "--include", "--config",
            "--lines", "--branches", "--functions", "--statements", "--require", "--src",
        ],
        own_operands: 0,
        is_transparent: false,
    },
    Wrapper {
        programs: &["retry"],
        valued_options: &["-t", "-d"],
        own_operands: 0,
        is_transparent: false,
    },
];

/// A tool with a subcommand that runs a program, such as `uv run pytest`.
struct Runner {
    programs: &'static [&'static str],
    run_verbs: &'static [&'static str],
    /// Those of the tool and of the subcommand alike.
    valued_options: &'static [&'static str],
}

#[rustfmt::skip]
const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["uv"],
        run_verbs: &["run"],
        valued_options: &[
            "-p", "-w", "--python", "--with", "--project", "--directory", "--package", "--extra",
            "--group", "--only-group", "--no-group", "--env-file", "--with-requirements",
        ],
    },
    Runner {
        programs: &["poetry", "pipenv", "pdm", "hatch", "rye", "pixi"],
        run_verbs: &["run"],
        valued_options: &["-e", "-C", "--environment", "--manifest-path"],
    },
    Runner {
        programs: &["coverage"],
        run_verbs: &["run"],
        valued_options: &["--source", "--rcfile", "--omit", "--include", "--data-file"],
    },
    Runner {
        programs: &["conda", "mamba", "micromamba"],
        run_verbs: &["run"],
        valued_options: &["-n", "-p", "--name", "--prefix"],
    },
    Runner {
        programs: &["bundle", "asdf", "rbenv", "pyenv", "fnm", "composer"],
        run_verbs: &["exec"],
        valued_options: &[],
    },
    Runner {
        programs: &["volta", "op", "doppler", "infisical", "dotenvx", "devbox"],
        run_verbs: &["run"],
        valued_options: &[
            "-f", "-p", "-c", "--node", "--env-file", "--env", "--project", "--config",
        ],
    },
    Runner {
        programs: &["railway"],
        run_verbs: &["run"],
        valued_options: &["-s", "-e", "--service", "--environment"],
    },
    Runner {
        programs: &["rtk"],
        run_verbs: &["proxy", "err", "test", "summary"],
        valued_options: &[],
    },
];

#[rustfmt::skip]
const XARGS_VALUED_OPTIONS: &[&str] = &[
    "-I", "-J", "-n", "-P", "-L", "-s", "-d", "-E", "-a", "--max-args", "--max-procs",
    "--delimiter", "--arg-file",
];
#[rustfmt::skip]
const XARGS_READ_ONLY_OPTIONS: &[&str] = &[
    "-0", "-r", "-I", "-i", "-n", "-P", "-L", "-d", "-t", "-x", "--null", "--no-run-if-empty",
    "--max-args", "--max-procs", "--replace", "--delimiter",
];

pub fn model(model: &mut Model) -> bool {
    let (program, args) = (model.program(), model.args());
    if let Some(wrapper) = WRAPPERS
        .iter()
        .find(|wrapper| wrapper.programs.contains(&program))
    {
        let options = Options::leading(args, wrapper.valued_options);
        model.only_reads_if(
            wrapper.is_transparent
                && match program {
                    "time" => options.only(&["-p", "-v", "-f", "-l"]),
                    _ => options.only(wrapper.valued_options),
                },
        );
        trust_words_of(model, options.from(wrapper.own_operands));
        model.runs(options.from(wrapper.own_operands));
        return true;
    }
    match program {
        "sudo" | "doas" | "pkexec" | "run0" | "su" | "runuser" | "sudoedit" => elevate(model),
        "env" | "cross-env" => env(model),
        "xargs" => xargs(model),
        "parallel" => parallel(model),
        "command" => {
            let options = Options::leading(args, &[]);
            model.only_reads_if(true);
            if options.has(&["-v", "-V"]) {
                model.prints(format!("{UNKNOWN}/{}", options.word(0)).into());
            } else {
                model.runs(&options.operands);
            }
        }
        "watch" => model.runs_script(
            Value::join(&Options::leading(args, &["-n", "--interval"]).operands, " "),
            &[],
        ),
        "flock" | "script" | "nix-shell" | "sg" => {
            match args
                .iter()
                .position(|arg| {
                    matches!(
                        arg.as_str(),
                        "-c" | "-qc"
                            | "-ec"
                            | "-qec"
                            | "-eqc"
                            | "-qfc"
                            | "-qefc"
                            | "--command"
                            | "--run"
                    )
                })
                .and_then(|at| args.get(at + 1))
            {
                Some(script) => model.runs_script(script.clone(), &[]),
                None => model.runs(Options::leading(args, &["-w", "-E", "--timeout"]).from(1)),
            }
        }
        "mise" | "rtx" | "aws-vault" | "nix" | "direnv" | "rustup" => {
            return after_separator(model);
        }
        _ => return runner(model),
    }
    true
}

/// Leaves the wrapped command's words to be judged with that command. The wrapper's own must be
/// known, because an unknown one could split into a different command.
pub fn trust_words_of(model: &mut Model, command: &[Value]) {
    model.takes_any_text();
    let own = &model.args()[..model.args().len().saturating_sub(command.len())];
    if own.iter().any(|word| word.known().is_none()) {
        model.veto();
    }
}

fn runner(model: &mut Model) -> bool {
    let Some(runner) = RUNNERS
        .iter()
        .find(|runner| runner.programs.contains(&model.program()))
    else {
        return false;
    };
    let outer = Options::leading(model.args(), runner.valued_options);
    if runner.run_verbs.contains(&outer.word(0)) {
        let inner = Options::leading(outer.from(1), runner.valued_options);
        outer
            .values(&["--directory"])
            .chain(inner.values(&["--directory"]))
            .for_each(|folder| model.enter(folder));
        model.runs(&inner.operands);
    } else if model.program() == "rtk" {
        // Its own verbs shorten a file's content; any other names the program whose output it trims.
        let reader = matches!(outer.word(0), "read" | "smart" | "json" | "log").then(|| {
            [
                    &["cat".into()],
                    &Options::parse(outer.from(1), &["-l", "-m", "--level", "--max-lines"])
                        .operands[..],
                ]
                .concat()
        });
        model.only_reads_if(matches!(
            outer.word(0),
            "read" | "ls" | "git" | "grep" | "find" | "gh" | "diff" | "wc" | "tree"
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
        matches!(verb.as_str(), "exec" | "x" | "develop" | "shell")
            || verb.text == "run" && model.program() == "rustup"
    }) else {
        return false;
    };
    match rest
        .iter()
        .position(|arg| matches!(arg.as_str(), "--" | "-c" | "--command"))
    {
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
    if matches!(model.program(), "su" | "runuser") {
        if let Some(script) = Options::parse(model.args(), &["-c", "-s", "-u", "--command"])
            .value(&["-c", "--command"])
        {
            model.runs_script(script.clone(), &[]);
        }
    } else {
        with_variables(
            model,
            &Options::leading(
                model.args(),
                &[
                    "-u", "-g", "-h", "-p", "-C", "-D", "-U", "--user", "--group",
                ],
            )
            .operands,
        );
    }
}

fn env(model: &mut Model) {
    let options = Options::leading(
        model.args(),
        &[
            "-u",
            "-C",
            "-S",
            "-P",
            "--unset",
            "--chdir",
            "--split-string",
        ],
    );
    options
        .values(&["-C", "--chdir"])
        .for_each(|folder| model.enter(folder));
    model.only_reads_if(options.only(&["-C", "--chdir"]));
    let operands = options.from(usize::from(options.word(0) == "-"));
    if let Some(words) = options.value(&["-S", "--split-string"]) {
        model.runs_script(
            Value::join(&[std::slice::from_ref(words), operands].concat(), " "),
            &[],
        );
    } else if !with_variables(model, operands) {
        model.veto();
        model.prints(Value::whole_environment());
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
    words
        .iter()
        .map(|word| substitute_in_word(word, placeholder, value))
        .collect()
}

fn xargs(model: &mut Model) {
    let options = Options::leading(model.args(), XARGS_VALUED_OPTIONS);
    model.only_reads_if(options.only(XARGS_READ_ONLY_OPTIONS));
    model.access_all(options.value(&["-a", "--arg-file"]), Mode::Read);
    let input = model
        .call
        .stdin
        .clone()
        .filter(|_| !options.has(&["-a", "--arg-file"]))
        .unwrap_or_else(Value::data);
    let command = if options.operands.is_empty() {
        vec!["echo".into()]
    } else {
        options.operands.clone()
    };
    let placeholder = options
        .value(&["-I", "-J", "--replace"])
        .map(|text| &**text)
        .or(options.has(&["-i", "--replace"]).then_some("{}"))
        .filter(|text| !text.is_empty());
    // Quotes and other delimiters split the input in ways that are not followed here.
    if input.contains(['"', '\'', '\\'])
        || input.known().is_some() && options.has(&["-0", "-d", "-L", "--null", "--delimiter"])
    {
        model.veto();
    }
    let batch = options
        .value(&["-n", "--max-args"])
        .and_then(|count| count.parse().ok())
        .filter(|count| *count > 0);
    let input = match options
        .value(&["-d", "--delimiter"])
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
    let operands = Options::leading(model.args(), &["-j", "-n", "-N", "--jobs"]).operands;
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

fn substitute_in_word(word: &Value, placeholder: &str, value: &Value) -> Value {
    match word.split(placeholder).collect::<Vec<_>>()[..] {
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
                    joined.doubt.max(Doubt::Data)
                },
                ..joined
            }
        }
    }
}
