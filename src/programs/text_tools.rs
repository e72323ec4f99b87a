//! sed, awk and jq: readers whose scripts can also write files and run commands.

use super::{Model, Options, is_in};
use crate::shell::{self, Value};
use crate::workspace::Mode;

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
    let args = model.args().iter().filter(|arg| !arg.is_empty());
    let args: Vec<Value> = args.map(|arg| if arg.starts_with("-i") { "-i".into() } else { arg.clone() }).collect();
    let options = Options::parse(&args, "-e -f -l --expression --file --line-length");
    let is_given = options.has("-e -f --expression --file");
    let scripts: Vec<&Value> =
        if is_given { options.values("-e --expression").collect() } else { options.operands.iter().take(1).collect() };
    let files = options.from(usize::from(!is_given));
    model.access_all(files, if options.may_have("-i -I --in-place") { Mode::Write } else { Mode::Read });
    model.only_reads_if(
        options.only("-n -e -E -r -s -u -z -l --quiet --silent --expression --regexp-extended --null-data --posix"),
    );
    let script = scripts.iter().map(|script| &***script).collect::<Vec<_>>().join("\n");
    if SedScript(&script).describe(model).is_none() || scripts.iter().any(|script| script.files.is_some()) {
        model.veto();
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
                    self.0 = self.0.trim_start_matches(|flag: char| flag.is_ascii_digit() || "gpiImM".contains(flag));
                }
                'w' | 'W' => model.access(&self.take_until(&['\n']).trim().into(), Mode::Write),
                'r' | 'R' => model.access(&self.take_until(&['\n']).trim().into(), Mode::Read),
                'a' | 'i' | 'c' | '#' => drop(self.take_until(&['\n'])),
                ':' | 'b' | 't' | 'T' => drop(self.take_until(&['\n', ';', '}'])),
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
    let options = Options::leading(model.args(), "-F -v -f -i -e --file --include");
    let files = options.from(usize::from(!options.has("-f -e --file"))).iter().filter(|operand| !operand.contains('='));
    model.access_all(
        files,
        if options.value("-i --include").is_some_and(|name| name.starts_with("inplace")) {
            Mode::Write
        } else {
            Mode::Read
        },
    );
    let script = options.word(0);
    let (code, strings) = without_strings(script);
    let words = || code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let reaches_out = words().any(|word| is_in(word, "system getline ENVIRON ARGV ARGC SYMTAB"))
        || code.replace("||", "").contains(['|', '@', '\0']);
    // Outside parentheses, `>` after `print` is a redirect.
    let redirects = code.split("print").skip(1).any(|rest| {
        let mut depth = 0;
        rest.chars().take_while(|c| !matches!(c, ';' | '}')).any(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == '>' && depth <= 0
        })
    });
    model.only_reads_if(options.only("-F -v") && !reaches_out && !redirects);
    for text in strings.into_iter().filter(|_| reaches_out || redirects) {
        if words().any(|word| word == "system") && text.contains(' ') {
            model.runs_script(text.into(), &[]);
        } else if !text.contains(' ') {
            model.access(&text.into(), if redirects { Mode::Write } else { Mode::Read });
        }
    }
    if code.contains("ENVIRON") && code.contains(" in ") {
        model.prints(shell::whole_environment());
    }
}

/// An awk script without its strings, regular expressions and comments, and those strings.
fn without_strings(script: &str) -> (String, Vec<String>) {
    let (mut code, mut strings) = (String::new(), Vec::new());
    let mut chars = script.chars();
    while let Some(c) = chars.next() {
        let starts_regex = c == '/'
            && code.trim_end_matches([' ', '\t']).chars().last().is_none_or(|last| "(,~!{};&|=\n".contains(last));
        if c == '"' || starts_regex {
            let mut literal = String::new();
            while let Some(next) = chars.next().filter(|next| *next != c) {
                literal.extend(if next == '\\' { chars.next() } else { Some(next) });
            }
            // A quote or an open bracket in a regular expression makes its end uncertain.
            if starts_regex
                && literal.matches('[').count() > literal.matches(']').count()
                && literal.ends_with(['[', '^'])
                || starts_regex && literal.contains("system")
            {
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
            "--args" | "--jsonargs" if !args.is_empty() => break,
            _ => args.push(arg.clone()),
        }
    }
    let options = Options::parse(
        &args,
        if model.program() == "jq" { "--indent -L" } else { "-o -p -I --output-format --input-format" },
    );
    let operands = options.from(usize::from(is_in(options.word(0), "e eval ea eval-all") && model.program() == "yq"));
    let has_filter =
        !options.has("-f --from-file") && (model.program() == "jq" || operands.len() > 1 || model.call.stdin.is_some());
    let (filter, files) = operands.split_at(usize::from(has_filter).min(operands.len()));
    model.access_all(files, if options.has("-i --inplace --in-place") { Mode::Write } else { Mode::Read });

    let filter = filter.first().map_or("", |filter| filter);
    let uses = |name: &str| {
        filter.match_indices(name).any(|(at, _)| {
            let is_name_part = |c: char| c.is_alphanumeric() || c == '_';
            !filter[..at].ends_with(|c| is_name_part(c) || c == '.' || c == '"')
                && !filter[at + name.len()..].starts_with(|c| is_name_part(c) || c == ':')
        })
    };
    if matches!(filter.trim(), "env" | "$ENV") {
        model.prints(shell::whole_environment());
    }
    let reaches_out = [
        "env",
        "$ENV",
        "strenv",
        "envsubst",
        "import",
        "include",
        "load",
        "load_str",
        "load_props",
        "load_base64",
        "eval",
        "system",
    ]
    .into_iter()
    .any(uses);
    model.only_reads_if(
        !reaches_out
            && !options.has("-f --from-file -L --split-exp")
            && (model.program() == "jq" || !options.has("-s")),
    );
}
