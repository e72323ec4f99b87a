//! Programs that work on their arguments alone, or report on the machine.

use super::{Model, Options, SafeOptions, system};
use crate::base::paths;
use crate::secrets;
use crate::shell::limits::MAX_COMMAND_BYTES;
use crate::shell::parse::words::unescape;
use crate::shell::value::{Doubt, Taint, UNKNOWN, Value};
use crate::shell::workspace::Mode;

/// A program that prints numbers or words about the machine.
struct Reporter {
    programs: &'static [&'static str],
    safe: SafeOptions,
}

#[rustfmt::skip]
const REPORTERS: &[Reporter] = &[
    Reporter { programs: &["seq"], safe: SafeOptions { letters: "fsw", long: &[] } },
    Reporter {
        programs: &["whoami", "groups", "getconf"],
        safe: SafeOptions { letters: "a", long: &[] },
    },
    Reporter { programs: &["id"], safe: SafeOptions { letters: "gGnru", long: &[] } },
    Reporter { programs: &["uname"], safe: SafeOptions { letters: "amnoprsv", long: &["--all"] } },
    Reporter { programs: &["nproc"], safe: SafeOptions { letters: "", long: &["--all"] } },
    Reporter { programs: &["uptime"], safe: SafeOptions { letters: "ps", long: &[] } },
    Reporter { programs: &["free"], safe: SafeOptions { letters: "bghkmtw", long: &[] } },
    Reporter {
        programs: &["pgrep", "pidof"],
        safe: SafeOptions { letters: "acfgilnoPsuUx", long: &["--full", "--list-full", "--count"] },
    },
];

#[rustfmt::skip]
const PS_SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "aAcCdefFgGhHjlLmMoOprtTuUvwx",
    long: &[
        "--sort", "--format", "--pid", "--ppid", "--user", "--no-headers", "--no-header",
        "--forest",
    ],
};
const PS_VALUED_OPTIONS: &[&str] = &[
    "-o", "-O", "-p", "-u", "-U", "-C", "-g", "-G", "-t", "--sort", "--format", "--pid", "--ppid",
    "--user",
];
const FILE_TESTS: &[&str] = &[
    "-e", "-f", "-d", "-s", "-r", "-w", "-x", "-L", "-h", "-p", "-S", "-b", "-c",
];

pub fn model(model: &mut Model) -> bool {
    let args = model.args();
    let harmless = Value::unknown(Doubt::Harmless);
    match model.program() {
        "echo" => echo(model),
        "printf" => printf(model),
        "test" | "[" => test(model),
        "true" | "false" | ":" | "sleep" | "wait" | "break" | "continue" | "return" => {
            plain(model, Value::default())
        }
        "jobs" => model.only_reads_if(args.is_empty()),
        "arch" => arch(model),
        "sw_vers" => {
            model.only_reads_if(true);
            model.prints(harmless);
        }
        "cal" | "locale" | "tty" => model.only_reads_if(true),
        "expr" | "tr" => {
            model.only_reads_if(true);
            model.takes_any_text();
            let is_number = |input: &Value| input.doubt == Doubt::Harmless && input.files.is_none();
            if model.call.stdin.as_ref().is_some_and(is_number)
                && args.first().is_some_and(|arg| arg.text == "-d")
            {
                model.prints(harmless);
            }
        }
        "pwd" => plain(
            model,
            model
                .cwd
                .as_ref()
                .map_or_else(Value::data, |cwd| paths::slashed(cwd).into()),
        ),
        "basename" | "dirname" => plain(model, path_part(model)),
        "which" | "type" | "whereis" => plain(
            model,
            args.last().map_or_else(Value::data, |name| {
                name.with_text(format!("{UNKNOWN}/{}", name.text))
            }),
        ),
        "hostname" => model.only_reads_if(
            args.iter()
                .all(|arg| matches!(arg.as_str(), "-s" | "-f" | "-i" | "-I")),
        ),
        "ps" => ps(model),
        "lsof" => model.only_reads_if(
            args.iter()
                .all(|arg| has_only_letters(arg, "46abcdFglnNpPRtuUw", "is")),
        ),
        "ss" | "netstat" => model.only_reads_if(
            args.iter()
                .all(|arg| has_only_letters(arg, "46aeHilmnoprstuvwWx", "")),
        ),
        "date" => date(model),
        "mktemp" => mktemp(model),
        "printenv" => printenv(model),
        _ if is_version_query(model) => model.only_reads_if(true),
        _ => return reporter(model),
    }
    true
}

fn reporter(model: &mut Model) -> bool {
    let is_meant = |reporter: &&Reporter| reporter.programs.contains(&model.program());
    let Some(reporter) = REPORTERS.iter().find(is_meant) else {
        return false;
    };
    let args = model.args();
    let is_formatted =
        |arg: &Value| arg.starts_with("-f") || arg.starts_with("-s") && arg.len() > 2;
    model.only_reads_if(Options::parse(args, &["-f", "-s"]).are_all(&reporter.safe));
    if !args.iter().any(is_formatted) {
        model.prints(Value::unknown(Doubt::Harmless));
    }
    if matches!(model.program(), "pgrep" | "pidof")
        && args.iter().any(|name| system::is_broad_name(name))
    {
        model.prints(Value::unknown(Doubt::Harmless).tainted(Taint::ProcessesByName));
    }
    true
}

/// Alone it names the processor. On macOS it also runs a program for another one.
fn arch(model: &mut Model) {
    let mut rest = model.args();
    model.only_reads_if(rest.is_empty());
    while let Some(option) = rest.first().filter(|word| word.starts_with('-')) {
        let takes_value = matches!(option.as_str(), "-arch" | "-d" | "-e");
        rest = rest.get(1 + usize::from(takes_value)..).unwrap_or_default();
    }
    if rest.is_empty() {
        model.prints(Value::unknown(Doubt::Harmless));
    }
    model.runs(rest);
}

fn ps(model: &mut Model) {
    let options = Options::parse(model.args(), PS_VALUED_OPTIONS);
    let is_style_with_environment =
        |word: &Value| word.contains('e') && word.chars().all(|c| "aefjluvwx".contains(c));
    let has_environment_column = options.all_values().any(|list| list.contains("env"));
    model.only_reads_if(
        options.are_all(&PS_SAFE_OPTIONS)
            && !options.operands.iter().any(|word| word.contains('e')),
    );
    if !options.has(&["-p", "--pid", "--ppid"]) {
        model.prints(Value::data().tainted(Taint::ProcessesByName));
    }
    if options.has(&["-E"])
        || has_environment_column
        || options.operands.iter().any(is_style_with_environment)
    {
        model.veto();
        model.prints(Value::whole_environment());
    }
}

/// Whether the word is an operand, or a cluster of these letters. One of `valued` ends the cluster.
fn has_only_letters(word: &str, letters: &str, valued: &str) -> bool {
    match word.strip_prefix('-') {
        Some(cluster) => cluster
            .chars()
            .take_while(|letter| !valued.contains(*letter))
            .all(|letter| letters.contains(letter) || letter.is_ascii_digit()),
        None => !word.starts_with('+'),
    }
}

fn date(model: &mut Model) {
    // `-I` takes its precision attached, and only attached.
    let args: Vec<Value> = model
        .args()
        .iter()
        .filter(|arg| !arg.starts_with("-I"))
        .cloned()
        .collect();
    let options = Options::parse(
        &args,
        &["-d", "-r", "-v", "-f", "-s", "--date", "--reference"],
    );
    let only_formats = options
        .operands
        .iter()
        .all(|format| format.starts_with('+'));
    model.only_reads_if(
        only_formats
            && options.only(&[
                "-u",
                "-d",
                "-r",
                "-v",
                "-R",
                "--utc",
                "--date",
                "--iso-8601",
                "--rfc-3339",
            ]),
    );
    model.access_all(options.values(&["-r"]), Mode::List);
    let is_one_word = options.word(0).starts_with("+%") && !options.word(0).contains(" -");
    model.prints(if is_one_word {
        Value::unknown(Doubt::Harmless)
    } else {
        Value::data()
    });
}

fn plain(model: &mut Model, output: Value) {
    // `echo ~/*` lists a folder as `ls` does.
    model.access_all(
        model
            .args()
            .iter()
            .filter(|arg| arg.glob.is_some() && arg.contains('/')),
        Mode::List,
    );
    model.only_reads_if(true);
    model.takes_any_text();
    model.prints(output);
}

/// Only for tools known to do nothing else, and not those that fetch the version a project pins.
fn is_version_query(model: &Model) -> bool {
    const TOOLS: &[&str] = &[
        "node", "npm", "python", "python3", "pip", "pip3", "ruby", "rustc", "cargo", "go", "java",
        "gcc", "clang", "make", "docker", "gh", "curl", "uv", "bun", "deno", "php",
    ];
    let [only] = model.args() else { return false };
    match &**only {
        "--version" => TOOLS.contains(&model.program()),
        "version" => model.program() == "go",
        "-v" => matches!(model.program(), "node" | "npm"),
        _ => false,
    }
}

fn echo(model: &mut Model) {
    let args = model.args();
    let flags = args
        .iter()
        .take_while(|arg| matches!(arg.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en"))
        .count();
    let mut text = Value::join(&args[flags..], " ");
    if args[..flags].iter().any(|flag| flag.contains('e')) {
        text = unescaped(&text);
    }
    if !args[..flags].iter().any(|flag| flag.contains('n')) {
        text.append(&"\n".into());
    }
    plain(model, text);
}

fn unescaped(value: &Value) -> Value {
    let pieces: Vec<String> = value.split(UNKNOWN).map(unescape).collect();
    Value {
        text: pieces.join("\0"),
        ..value.clone()
    }
}

fn printf(model: &mut Model) {
    let args = model.args();
    let Some((format, mut values)) =
        args[usize::from(args.first().is_some_and(|arg| arg.text == "--"))..].split_first()
    else {
        return;
    };
    if format.starts_with("-v") || format.starts_with(UNKNOWN) || format.contains("%n") {
        return model.prints(Value::join(args, " "));
    }
    let format = unescaped(format);
    let mut output = Value::default();
    loop {
        let before = values.len();
        let mut rest = &*format;
        while let Some((literal, directive)) = rest.split_once('%') {
            output.append(&format.with_text(literal));
            let end = directive
                .find(|c: char| c.is_ascii_alphabetic() || c == '%')
                .map_or(directive.len(), |at| at + 1);
            match (directive[..end].chars().last(), values.split_first()) {
                (Some('%'), _) => output.append(&"%".into()),
                (kind, Some((value, later))) => {
                    output.append(&if kind == Some('b') {
                        unescaped(value)
                    } else {
                        value.clone()
                    });
                    if &directive[..end] != "s" && kind != Some('b') {
                        output.append(&Value::data());
                    }
                    values = later;
                }
                _ => {}
            }
            rest = &directive[end..];
        }
        output.append(&format.with_text(rest));
        if output.len() > MAX_COMMAND_BYTES {
            output.append(&Value::data());
            break;
        } else if values.is_empty() || values.len() == before {
            break;
        }
    }
    plain(model, output);
}

fn test(model: &mut Model) {
    let args: Vec<&Value> = model
        .args()
        .iter()
        .filter(|arg| !matches!(&***arg, "]" | ""))
        .collect();
    // `-v` evaluates a subscript in its operand.
    model.only_reads_if(!args.iter().any(|arg| {
        matches!(arg.as_str(), "-v" | "-R") || arg.contains("[$") || arg.contains("[`")
    }));
    if args
        .iter()
        .filter(|arg| arg.doubt > Doubt::Harmless)
        .count()
        < 2
        || args.len() >= 3
    {
        model.takes_any_text();
    }
    model.prints(Value::default());
    for pair in args
        .windows(2)
        .filter(|pair| FILE_TESTS.contains(&pair[0].as_str()))
    {
        model.access(pair[1], Mode::List);
    }
    let is_negated = args.first().is_some_and(|first| first.text == "!");
    if let [operator, name] = &args[usize::from(is_negated)..]
        && matches!(operator.as_str(), "-e" | "-f" | "-s" | "-r")
    {
        model.described.tests_existence = model.folder(name).map(|path| (path, !is_negated));
    }
}

fn path_part(model: &Model) -> Value {
    let options = Options::parse(model.args(), &["-s"]);
    let Some(path) = options.operands.first() else {
        return Value::data();
    };
    match (
        path.known().map(|path| path.trim_end_matches('/')),
        model.program(),
    ) {
        (Some(path), "dirname") if path.starts_with('/') && paths::parent(path).is_empty() => {
            "/".into()
        }
        (Some(path), "dirname") => Some(paths::parent(path))
            .filter(|parent| !parent.is_empty())
            .unwrap_or(".")
            .into(),
        (Some(path), _) => paths::file_name(path)
            .strip_suffix(options.word(1))
            .unwrap_or(paths::file_name(path))
            .into(),
        (None, _) => Value::unknown(path.doubt).tainted(path.taint.clone()),
    }
}

fn mktemp(model: &mut Model) {
    let options = Options::parse(model.args(), &["-p", "--suffix"]);
    let template = options
        .operands
        .first()
        .filter(|_| !options.has(&["-t", "--tmpdir"]));
    let temp = Value::from(paths::slashed(&std::env::temp_dir()));
    let path = match (options.value(&["-p", "--tmpdir"]), template) {
        (None, Some(template)) => template.clone(),
        (folder, _) => Value::join(
            &[folder.unwrap_or(&temp).clone(), "tmp.XXXXXXXXXX".into()],
            "/",
        ),
    };
    model.access(&path, Mode::Create);
    model.described.created.extend(model.folder(&path));
    model.prints(path);
}

fn printenv(model: &mut Model) {
    let names = Options::parse(model.args(), &[]).operands;
    let secret = names
        .iter()
        .find(|name| secrets::is_secret_variable(name) || name.known().is_none());
    model.only_reads_if(
        !names.is_empty()
            && names.iter().all(|name| {
                matches!(
                    name.as_str(),
                    "PATH" | "HOME" | "PWD" | "SHELL" | "USER" | "LANG" | "TERM"
                )
            }),
    );
    model.prints(match secret {
        _ if names.is_empty() => Value::whole_environment(),
        Some(name) => Value::unknown(Doubt::Environment)
            .tainted(Taint::Secret(format!("`${}`", name.shown()).into())),
        None => Value::unknown(Doubt::Environment),
    });
}
