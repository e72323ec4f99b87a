//! Python, Node and their kin. Inline code is not parsed, but the calls in it that take a literal
//! path or command are noticed.

use super::{Model, Options, cloud};
use crate::shell::effect::Deed;
use crate::shell::value::{Taint, Value};
use crate::shell::workspace::Mode;

#[rustfmt::skip]
const TREE_DELETING_CALLS: &[&str] = &[
    "rmtree", "rmSync", "rm", "rmdirSync", "rm_rf", "rm_r", "remove_tree", "remove_dir",
    "removedirs", "removeSync", "rimraf", "emptyDirSync",
];
const DELETING_CALLS: &[&str] = &["remove", "unlink", "unlinkSync"];
/// `remove` is also a method of every list.
const FILE_MODULES: &[&str] = &["os", "fs", "fsp", "promises", "File", "FileUtils", "Deno"];
const DOWNLOADING_CALLS: &[&str] = &["urlopen", "requests", "httpx", "fetch"];
#[rustfmt::skip]
const READING_CALLS: &[&str] = &[
    "open", "readFile", "readFileSync", "createReadStream", "read", "readlines", "readTextFile",
    "readTextFileSync", "file", "file_get_contents", "dotenv_values", "copy", "copyfile", "copy2",
    "copyFileSync", "copytree", "cpSync",
];
#[rustfmt::skip]
const WRITING_CALLS: &[&str] = &[
    "writeFile", "writeFileSync", "appendFileSync", "createWriteStream", "writeTextFile",
    "file_put_contents",
];
#[rustfmt::skip]
const COMMAND_CALLS: &[&str] = &[
    "system", "exec", "execSync", "popen", "Popen", "run", "call", "check_call", "check_output",
    "spawn", "spawnSync", "execFile", "execFileSync", "getoutput", "shell_exec",
];

#[derive(PartialEq)]
struct Interpreter {
    /// The options whose value is code to run.
    code_options: &'static [&'static str],
    valued_options: &'static [&'static str],
}

const PYTHON: Interpreter = Interpreter {
    code_options: &["-c"],
    valued_options: &["-c", "-m", "-W", "-X"],
};
const NODE: Interpreter = Interpreter {
    code_options: &["-e", "-p", "-pe", "--eval", "--print"],
    valued_options: &[
        "-e",
        "-p",
        "-pe",
        "-r",
        "--eval",
        "--print",
        "--require",
        "--import",
        "--loader",
        "--env-file",
    ],
};
const RUBY_AND_PERL: Interpreter = Interpreter {
    code_options: &["-e", "-E"],
    valued_options: &["-e", "-E", "-I", "-M", "-r"],
};
const PHP: Interpreter = Interpreter {
    code_options: &["-r"],
    valued_options: &["-r", "-d"],
};

/// Names that only put a path together, and add no unknown part to it.
#[rustfmt::skip]
const PATH_BUILDING_NAMES: &[&str] = &[
    "os", "path", "join", "resolve", "expanduser", "expand_path", "expandvars", "Path", "pathlib",
    "File", "Dir", "require", "process", "env", "environ", "getenv", "str", "r", "f",
];

pub fn model(model: &mut Model) -> bool {
    let name = model
        .program()
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let interpreter = match name {
        "python" | "py" | "pypy" => &PYTHON,
        "node" | "nodejs" | "tsx" | "ts-node" | "bun" | "deno" => &NODE,
        "ruby" | "perl" => &RUBY_AND_PERL,
        "php" => &PHP,
        _ => return false,
    };
    let args = model.args();
    if let Some(module) = module_call(args).filter(|_| *interpreter == PYTHON) {
        model.runs(&module);
        return true;
    }
    let options = Options::leading(args, interpreter.valued_options);
    let inline = options
        .value(interpreter.code_options)
        .or(options
            .operands
            .get(1)
            .filter(|_| options.word(0) == "eval"))
        .cloned();
    let script = options
        .operands
        .first()
        .cloned()
        .unwrap_or_else(|| "-".into());
    if inline.is_some() && matches!(name, "perl" | "ruby") && options.has(&["-n", "-p", "-i"]) {
        model.access_all(
            &options.operands,
            if options.has(&["-i"]) {
                Mode::Write
            } else {
                Mode::Read
            },
        );
    }
    match inline.or_else(|| model.written(&script)) {
        Some(code) if code.taint == Taint::Downloaded && code.trim().len() == 1 => {
            model.does(Deed::RemoteCode, "runs a downloaded script unread")
        }
        Some(code) => inline_code(model, &code),
        None if script.ends_with("manage.py") || script.ends_with("artisan") => {
            model.runs(&options.operands)
        }
        None if script.ends_with("setup.py")
            && matches!(options.word(1), "install" | "develop") =>
        {
            model.does(Deed::Install, "changes the installed packages")
        }
        None => cloud::script(model, &script, options.from(1)),
    }
    true
}

/// The module that `python -m` names, as a program, and its arguments.
fn module_call(args: &[Value]) -> Option<Vec<Value>> {
    let (end, options) = (1..=args.len())
        .map(|end| (end, Options::leading(&args[..end], PYTHON.valued_options)))
        .find(|(_, options)| {
            options.value(&["-c", "-m"]).is_some() || !options.operands.is_empty()
        })?;
    let module = options.value(&["-m"])?;
    let program = if module.text == "json.tool" {
        "cat".into()
    } else {
        module.clone()
    };
    Some([&[program], &args[end..]].concat())
}

#[derive(PartialEq)]
enum Token {
    Name(String),
    Text(String),
    Mark(char),
}

fn tokens(code: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = code;
    while let Some(c) = rest.chars().next() {
        let length = if let Some(quote) = ["\"\"\"", "'''", "\"", "'", "`"]
            .into_iter()
            .find(|quote| rest.starts_with(quote))
        {
            let body = &rest[quote.len()..];
            let end = body
                .match_indices(quote)
                .find(|(at, _)| !body[..*at].ends_with('\\'))
                .map_or(body.len(), |(at, _)| at);
            tokens.push(Token::Text(body[..end].to_owned()));
            (end + 2 * quote.len()).min(rest.len())
        } else if c.is_alphanumeric() || c == '_' {
            let end = rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(rest.len());
            tokens.push(Token::Name(rest[..end].to_owned()));
            end
        } else if rest.starts_with("# ") || rest.starts_with("// ") {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            tokens.extend((!c.is_whitespace()).then_some(Token::Mark(c)));
            c.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens
}

fn inline_code(model: &mut Model, code: &Value) {
    let tokens = tokens(code);
    let is_named = |at: usize, names: &[&str]| match tokens.get(at) {
        Some(Token::Name(found)) => names.contains(&found.as_str()),
        _ => false,
    };
    for (at, pair) in tokens.windows(2).enumerate() {
        let (function, inside) = match pair {
            [Token::Name(function), Token::Mark('(')] => (function, arguments(&tokens[at + 2..])),
            // Ruby and Perl need no brackets.
            [Token::Name(function), Token::Text(_)]
                if matches!(function.as_str(), "system" | "rm_rf" | "rm_r" | "rmtree") =>
            {
                (function, &pair[1..])
            }
            _ => continue,
        };
        let receiver = at
            .checked_sub(2)
            .filter(|_| tokens[at - 1] == Token::Mark('.'));
        let texts: Vec<Value> = inside
            .iter()
            .filter_map(|token| {
                if let Token::Text(text) = token {
                    Some(code.with_text(text))
                } else {
                    None
                }
            })
            .collect();
        let path = || first_path(model, inside, code);
        let after = at + 4 + inside.len();
        match function.as_str() {
            "Path" if is_named(after, &["read_text", "read_bytes", "open"]) => {
                model.access_all(&path(), Mode::Read)
            }
            "Path" if is_named(after, &["write_text", "write_bytes"]) => {
                model.access_all(&path(), Mode::Write)
            }
            "Path" if is_named(after, &["unlink"]) => model.access_all(&path(), Mode::Delete),
            "exec" | "eval" if (at + 2..after).any(|at| is_named(at, DOWNLOADING_CALLS)) => {
                model.does(Deed::RemoteCode, "runs a downloaded script unread")
            }
            // A pattern's method, as in `/rm/.exec(text)`.
            "exec"
                if receiver.is_some_and(|at| {
                    tokens[at] == Token::Mark('/')
                        || is_named(at, &["re", "regex", "pattern", "g", "i"])
                }) => {}
            "remove"
                if !receiver.is_none_or(|at| {
                    is_named(at, FILE_MODULES) || tokens[at] == Token::Mark(')')
                }) => {}
            "open"
                if texts.len() > 1
                    && texts
                        .iter()
                        .skip(1)
                        .any(|mode| matches!(mode.as_str(), "w" | "wb" | "a" | "w+" | "a+")) =>
            {
                model.access_all(&path(), Mode::Write)
            }
            "print" | "log" | "pprint" | "dumps" | "stringify" | "dict"
                if prints_environment(inside) =>
            {
                model.prints(Value::whole_environment())
            }
            name if READING_CALLS.contains(&name) => model.access_all(&path(), Mode::Read),
            name if WRITING_CALLS.contains(&name) => model.access_all(&path(), Mode::Write),
            name if TREE_DELETING_CALLS.contains(&name) => {
                model.access_all(&path(), Mode::DeleteTree)
            }
            name if DELETING_CALLS.contains(&name) => model.access_all(&path(), Mode::Delete),
            name if COMMAND_CALLS.contains(&name) => run_command(model, inside, &texts),
            _ => {}
        }
    }
    if prints_environment(&tokens) {
        model.prints(Value::whole_environment());
    }
}

/// The tokens up to the bracket that closes a call.
fn arguments(tokens: &[Token]) -> &[Token] {
    const MAX_TOKENS: usize = 64;
    let mut depth = 1;
    let inside = tokens.iter().take(MAX_TOKENS).take_while(|token| {
        match token {
            Token::Mark('(' | '[' | '{') => depth += 1,
            Token::Mark(')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        depth > 0
    });
    &tokens[..inside.count()]
}

/// A command is a list of words or one line of shell.
fn run_command(model: &mut Model, arguments: &[Token], texts: &[Value]) {
    match arguments {
        [Token::Mark('['), ..]
        | [
            Token::Text(_),
            Token::Mark(','),
            Token::Mark('[') | Token::Text(_),
            ..,
        ] => model.runs(texts),
        [Token::Text(line), ..] if looks_like_shell(line) => {
            model.runs_script(texts[0].clone(), &[])
        }
        _ => {}
    }
}

/// `run` and `exec` also take SQL, patterns and code.
fn looks_like_shell(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase() || c == '/')
        && !text.contains(['(', '{', '\\'])
}

fn prints_environment(tokens: &[Token]) -> bool {
    let [Token::Name(module), Token::Mark('.'), Token::Name(name)] = tokens else {
        return false;
    };
    matches!(module.as_str(), "os" | "process") && matches!(name.as_str(), "environ" | "env")
}

/// The first argument as a path, if it is made of literals, the home folder and joins.
fn first_path(model: &Model, arguments: &[Token], code: &Value) -> Option<Value> {
    let home = || {
        model
            .workspace
            .home
            .as_ref()
            .map(|home| home.to_string_lossy().into_owned())
    };
    let (mut parts, mut depth) = (Vec::new(), 0);
    for token in arguments {
        match token {
            Token::Mark('(' | '[') => depth += 1,
            Token::Mark(')' | ']') => depth -= 1,
            Token::Mark(',') if depth == 0 => break,
            Token::Name(name) | Token::Text(name)
                if matches!(name.as_str(), "home" | "homedir" | "HOME") =>
            {
                parts.push(home()?)
            }
            Token::Name(name) if matches!(name.as_str(), "cwd" | "getcwd") => {
                parts.push(".".to_owned())
            }
            Token::Name(name) if !PATH_BUILDING_NAMES.contains(&name.as_str()) => {
                parts.push("\0".to_owned())
            }
            Token::Text(text)
                if matches!(text.as_str(), "os" | "path" | "node:os" | "node:path") => {}
            Token::Text(text) => parts.push(
                text.strip_prefix('~')
                    .or(text.strip_prefix("$HOME"))
                    .map_or(Some(text.clone()), |rest| Some(home()? + rest))?,
            ),
            _ => {}
        }
    }
    // A path held in a variable is ordinary programming, and nothing can be said of it.
    Some(code.with_text(parts.join("/"))).filter(|path| !path.is_empty() && !path.ends_with('\0'))
}
