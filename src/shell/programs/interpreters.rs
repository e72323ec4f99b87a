//! Python, Node and their kin: which code they are given. The walk reads it.

use super::indirect::Language;
use super::{Model, Options, cloud};
use crate::shell::effect::Deed;
use crate::shell::value::{Taint, Value};
use crate::shell::workspace::Mode;

#[derive(PartialEq)]
struct Interpreter {
    /// The ending of a file in its language.
    extension: &'static str,
    /// With one of these it only checks the syntax.
    checking_options: &'static [&'static str],
    /// The options whose value is code to run.
    code_options: &'static [&'static str],
    valued_options: &'static [&'static str],
}

const PYTHON: Interpreter = Interpreter {
    extension: "py",
    checking_options: &[],
    code_options: &["-c"],
    valued_options: &["-c", "-m", "-W", "-X"],
};
const NODE: Interpreter = Interpreter {
    extension: "js",
    checking_options: &["-c", "--check"],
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
/// There is no grammar for Perl, but the calls in a one-liner read as Ruby's do.
const RUBY_AND_PERL: Interpreter = Interpreter {
    extension: "rb",
    checking_options: &["-c"],
    code_options: &["-e", "-E"],
    valued_options: &["-e", "-E", "-I", "-M", "-r"],
};
const PHP: Interpreter = Interpreter {
    extension: "php",
    checking_options: &["-l"],
    code_options: &["-r"],
    valued_options: &["-r", "-d"],
};

fn interpreter(program: &str) -> Option<&'static Interpreter> {
    match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "py" | "pypy" => Some(&PYTHON),
        "node" | "nodejs" | "tsx" | "ts-node" | "bun" | "deno" => Some(&NODE),
        "ruby" | "perl" => Some(&RUBY_AND_PERL),
        "php" => Some(&PHP),
        _ => None,
    }
}

/// The language of the files that the program runs, if they can be read.
pub fn language_of(program: &str) -> Option<Language> {
    let interpreter = interpreter(program).filter(|_| !program.starts_with("perl"))?;
    Some(Language::Code(interpreter.extension))
}

pub fn model(model: &mut Model) -> bool {
    let name = model.program();
    let Some(interpreter) = interpreter(name) else {
        return false;
    };
    let args = model.args();
    if let Some(module) = module_call(args).filter(|_| *interpreter == PYTHON) {
        model.runs(&module);
        let file = module[0].with_text(module[0].replace('.', "/") + ".py");
        if module[0].contains('.') {
            model.runs_file(&[&[file], &module[1..]].concat(), language_of(name));
        }
        return true;
    }
    let options = Options::leading(args, interpreter.valued_options);
    if options.has(interpreter.checking_options) {
        return true;
    }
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
    let own_args = options.from(usize::from(inline.is_none())).to_vec();
    match inline.or_else(|| model.written(&script)) {
        Some(code) if code.taint == Taint::Downloaded && code.trim().len() == 1 => {
            model.does(Deed::RemoteCode, "runs a downloaded script unread")
        }
        Some(mut code) => {
            if options.has(&["-p", "-pe", "--print"]) && *interpreter == NODE && !code.contains(';')
            {
                code = code.with_text(format!("console.log({}\n)", code.text));
            }
            model.runs_code(code, interpreter.extension, own_args);
        }
        None if script.ends_with("manage.py") || script.ends_with("artisan") => {
            model.runs(&options.operands)
        }
        None if script.ends_with("setup.py")
            && matches!(options.word(1), "install" | "develop") =>
        {
            model.does(Deed::Install, "changes the installed packages")
        }
        None => {
            cloud::script(model, &script, options.from(1));
            if let Some(language) = language_of(name) {
                model.runs_file(&options.operands, Some(language));
            }
        }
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
