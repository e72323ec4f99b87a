//! sed, awk and jq: readers whose scripts can also write files and run commands.

use super::{Model, Options, SafeOptions};
use crate::secrets;
use crate::shell::value::{Doubt, Taint, Value};
use crate::shell::workspace::Mode;

/// What a jq or yq filter can use to get at more than its input.
#[rustfmt::skip]
const JQ_OUTSIDE_ACCESS: &[&str] = &[
    "env", "$ENV", "strenv", "envsubst", "import", "include", "load", "load_str", "load_xml",
    "load_props", "load_base64", "strload", "eval", "system",
];

#[rustfmt::skip]
const SED_READ_ONLY_OPTIONS: &[&str] = &[
    "-n", "-e", "-E", "-r", "-s", "-u", "-z", "--quiet", "--silent", "--expression",
    "--regexp-extended", "--null-data", "--posix",
];

#[rustfmt::skip]
const JQ_SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "acCejMnrRsS",
    long: &[
        "--raw-output", "--raw-input", "--join-output", "--ascii-output", "--compact-output",
        "--color-output", "--monochrome-output", "--null-input", "--slurp", "--sort-keys",
        "--exit-status", "--tab", "--indent", "--args", "--jsonargs", "--stream", "--seq",
        "--unbuffered", "--version",
    ],
};
/// Unlike jq, it writes files with `-s`.
#[rustfmt::skip]
const YQ_SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "CeIjMnNopPry",
    long: &[
        "--output-format", "--input-format", "--indent", "--prettyPrint", "--no-colors", "--no-doc",
        "--null-input", "--exit-status", "--unwrapScalar", "--version",
    ],
};

pub fn model(model: &mut Model) -> bool {
    match model.program() {
        "sed" | "gsed" => sed(model),
        "awk" | "gawk" | "mawk" | "nawk" => awk(model),
        "jq" | "yq" => jq(model),
        _ => return false,
    }
    true
}

fn sed(model: &mut Model) {
    // BSD's `-i` takes a suffix as the next word; GNU's takes it attached.
    let in_place = model.args().iter().any(|arg| arg.starts_with("-i"));
    let args = model
        .args()
        .iter()
        .filter(|arg| !(in_place && arg.is_empty()));
    let args: Vec<Value> = args
        .map(|arg| {
            if arg.starts_with("-i") {
                "-i".into()
            } else {
                arg.clone()
            }
        })
        .collect();
    let options = Options::parse(
        &args,
        &["-e", "-f", "-l", "--expression", "--file", "--line-length"],
    );
    let is_given = options.has(&["-e", "-f", "--expression", "--file"]);
    let scripts: Vec<&Value> = if is_given {
        options.values(&["-e", "--expression"]).collect()
    } else {
        options.operands.iter().take(1).collect()
    };
    let files = options.from(usize::from(!is_given));
    model.only_reads_if(options.only(SED_READ_ONLY_OPTIONS));
    let script = scripts
        .iter()
        .map(|script| &***script)
        .collect::<Vec<_>>()
        .join("\n");
    let drops_values = script.starts_with("s/=.*/") && !script.contains(['&', ';', '\n']);
    if options.may_have(&["-i", "-I", "--in-place"]) {
        model.access_all(files, Mode::Write);
    } else if drops_values {
        model.reads_variable_names(files);
    } else {
        model.access_all(files, Mode::Read);
    }
    if SedScript(&script).describe(model).is_none()
        || scripts.iter().any(|script| script.files.is_some())
    {
        model.veto();
    }
    model.access_all(options.values(&["-f", "--file"]), Mode::Read);
    if drops_values {
        model.prints(Value::data());
    }
}

struct SedScript<'a>(&'a str);

impl<'a> SedScript<'a> {
    /// Reports the files that the script names. `None` if it runs a command or is not understood.
    fn describe(mut self, model: &mut Model) -> Option<()> {
        while let Some(command) = self.next() {
            match command {
                '/' => self.skip_delimited('/', true)?,
                '\\' => {
                    let delimiter = self.next()?;
                    self.skip_delimited(delimiter, true)?;
                }
                's' | 'y' => {
                    let delimiter = self.next()?;
                    self.skip_delimited(delimiter, command == 's')?;
                    self.skip_delimited(delimiter, false)?;
                    self.0 = self.0.trim_start_matches(|flag: char| {
                        flag.is_ascii_digit() || "gpiImM".contains(flag)
                    });
                }
                'w' | 'W' => model.access(&self.take_until(&['\n']).trim().into(), Mode::Write),
                'r' | 'R' => model.access(&self.take_until(&['\n']).trim().into(), Mode::Read),
                'a' | 'i' | 'c' | '#' => drop(self.take_until(&['\n'])),
                ':' | 'b' | 't' | 'T' => {
                    self.0 = self.0.trim_start_matches([' ', '\t']);
                    self.take_until(&['\n', ';', '}', ' ', '\t']);
                }
                _ if command.is_ascii_digit()
                    || command.is_whitespace()
                    || "\0$,~+!;{}=dDgGhHlnNpPqQxzFIM".contains(command) => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn next(&mut self) -> Option<char> {
        let c = self.0.chars().next()?;
        self.0 = &self.0[c.len_utf8()..];
        Some(c)
    }

    fn take_until(&mut self, ends: &[char]) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(ends).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    /// In a regular expression, a delimiter between square brackets does not end it.
    fn skip_delimited(&mut self, delimiter: char, is_regex: bool) -> Option<()> {
        loop {
            match self.next()? {
                c if c == delimiter => return Some(()),
                '\\' => drop(self.next()),
                '[' if is_regex => {
                    self.0 = self.0.strip_prefix('^').unwrap_or(self.0);
                    self.0 = self.0.strip_prefix(']').unwrap_or(self.0);
                    while let Some(c) = Some(self.next()?).filter(|c| *c != ']') {
                        if c == '[' && self.0.starts_with(':') {
                            self.0 = self.0.split_once(":]")?.1;
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

fn awk(model: &mut Model) {
    let options = Options::leading(
        model.args(),
        &["-F", "-v", "-f", "-i", "-e", "--file", "--include"],
    );
    let is_assignment = |operand: &Value| {
        operand
            .split_once('=')
            .is_some_and(|(name, _)| name.chars().all(is_name_part))
    };
    let files = options
        .from(usize::from(!options.has(&["-f", "-e", "--file"])))
        .iter()
        .filter(|word| !is_assignment(word))
        .cloned()
        .collect::<Vec<_>>();
    let in_place = options
        .value(&["-i", "--include"])
        .is_some_and(|name| name.starts_with("inplace"));
    let script = options.word(0);
    let drops_values = script.replace(' ', "") == "{print$1}"
        && options.value(&["-F"]).is_some_and(|text| text.text == "=");
    if drops_values && !in_place {
        model.reads_variable_names(&files);
    } else {
        model.access_all(&files, if in_place { Mode::Write } else { Mode::Read });
    }
    model.access_all(options.values(&["-f", "--file"]), Mode::Read);
    let (code, strings) = without_strings(script);
    let words = || code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let reaches_out = words().any(|word| {
        matches!(
            word,
            "system" | "getline" | "ENVIRON" | "ARGV" | "ARGC" | "SYMTAB"
        )
    }) || code.replace("||", "").contains(['|', '@', '\0']);
    // Outside parentheses, `>` after `print` is a redirect.
    let redirects = code.split("print").skip(1).any(|rest| {
        let mut depth = 0;
        rest.chars()
            .take_while(|c| !matches!(c, ';' | '}'))
            .any(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                c == '>' && depth <= 0
            })
    });
    model.only_reads_if(options.only(&["-F", "-v"]) && !reaches_out && !redirects);
    if code.contains("ENVIRON") {
        prints_variables(model, strings.iter().map(String::as_str));
    } else if drops_values || selects_own_processes(model, script) {
        model.prints(Value::data());
    }
    for text in strings.into_iter().filter(|_| reaches_out || redirects) {
        if words().any(|word| word == "system") && text.contains(' ') {
            model.runs_script(text.into(), &[]);
        } else if !text.contains(' ') {
            model.access(
                &text.into(),
                if redirects { Mode::Write } else { Mode::Read },
            );
        }
    }
    if code.contains("ENVIRON") && code.contains(" in ") {
        model.prints(Value::whole_environment());
    }
}

/// As in `ps aux | awk '/my-server/ {print $2}'`.
fn selects_own_processes(model: &Model, script: &str) -> bool {
    let input = model.call.stdin.as_ref();
    input.is_some_and(|input| input.taint == Taint::ProcessesByName)
        && !script.trim_start().starts_with('{')
        && !script.split('/').any(super::system::is_broad_name)
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// For a script that looks into the environment and holds these words.
fn prints_variables<'a>(model: &mut Model, mut words: impl Iterator<Item = &'a str>) {
    if let Some(name) = words.find(|word| secrets::is_secret_variable(word)) {
        model.prints(
            Value::unknown(Doubt::Environment).tainted(Taint::Secret(format!("`${name}`").into())),
        );
    }
}

/// Whether a `/` after this code opens a regular expression, where it might also divide.
fn expects_operand(code: &str) -> bool {
    let code = code.trim_end_matches([' ', '\t']);
    let last_word = code.rsplit(|c| !is_name_part(c)).next().unwrap_or_default();
    code.chars()
        .last()
        .is_none_or(|last| "(,~!{};&|=?:<>*\n".contains(last))
        || matches!(last_word, "print" | "printf" | "return" | "else" | "do")
}

/// An awk script without its strings, regular expressions and comments, and those strings.
fn without_strings(script: &str) -> (String, Vec<String>) {
    let (mut code, mut strings) = (String::new(), Vec::new());
    let mut chars = script.chars();
    while let Some(c) = chars.next() {
        let starts_regex = c == '/' && expects_operand(&code);
        if c == '"' || starts_regex {
            let mut literal = String::new();
            while let Some(next) = chars.next().filter(|next| *next != c) {
                literal.extend(if next == '\\' {
                    chars.next()
                } else {
                    Some(next)
                });
            }
            // In some awks a `/` between brackets does not end the expression.
            let is_cut_short = literal.ends_with(['[', '^'])
                && literal.matches('[').count() > literal.matches(']').count();
            if starts_regex && (is_cut_short || literal.contains("system(")) {
                code.push('@');
            }
            strings.extend((c == '"').then_some(literal));
            code.push_str("\"\"");
        } else if c == '#' {
            chars.by_ref().find(|next| *next == '\n');
            code.push('\n');
        } else {
            code.push(c);
        }
    }
    (code, strings)
}

fn jq(model: &mut Model) {
    let (mut args, mut rest) = (Vec::new(), model.args().iter());
    while let Some(arg) = rest.next() {
        match &**arg {
            "--arg" | "--argjson" => drop(rest.nth(1)),
            "--slurpfile" | "--rawfile" | "--argfile" => model.access_all(rest.nth(1), Mode::Read),
            _ => args.push(arg.clone()),
        }
    }
    let options = Options::parse(
        &args,
        if model.program() == "jq" {
            &["--indent", "-L"]
        } else {
            &["-o", "-p", "-I", "--output-format", "--input-format"]
        },
    );
    let operands = options.from(usize::from(
        matches!(options.word(0), "e" | "eval" | "ea" | "eval-all") && model.program() == "yq",
    ));
    let has_filter = !options.has(&["-f", "--from-file"])
        && (model.program() == "jq" || operands.len() > 1 || model.call.stdin.is_some());
    let (filter, files) = operands.split_at(usize::from(has_filter).min(operands.len()));
    let files = if options.has(&["--args", "--jsonargs"]) && options.has(&["-n", "--null-input"]) {
        &[]
    } else {
        files
    };
    let filter = filter.first().map_or("", |filter| filter);
    if options.may_have(&["-i", "--inplace", "--in-place"]) {
        model.access_all(files, Mode::Write);
    } else if matches!(
        filter,
        "keys" | "keys[]" | "keys_unsorted" | "length" | "empty"
    ) {
        model.reads_unseen(files);
    } else {
        model.access_all(files, Mode::Read);
    }

    let uses = |name: &str| {
        filter.match_indices(name).any(|(at, _)| {
            !filter[..at].ends_with(|c| is_name_part(c) || c == '.' || c == '"')
                && !filter[at + name.len()..].starts_with(|c| is_name_part(c) || c == ':')
        })
    };
    let source = filter.split('|').next().unwrap_or_default().trim();
    if matches!(source, "env" | "$ENV") && !filter.contains("keys") {
        model.prints(Value::whole_environment());
    } else if ["env", "$ENV", "strenv"].into_iter().any(uses) {
        prints_variables(model, filter.split(|c| !is_name_part(c)));
    }
    let reaches_out = JQ_OUTSIDE_ACCESS.iter().copied().any(uses);
    let safe = if model.program() == "jq" {
        &JQ_SAFE_OPTIONS
    } else {
        &YQ_SAFE_OPTIONS
    };
    model.only_reads_if(!reaches_out && options.are_all(safe));
}
