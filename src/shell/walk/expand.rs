//! Words to values: braces, `~`, variables, substitutions, splitting and globs.

use std::path::PathBuf;

use super::Walk;
use super::braces;
use super::state::State;
use crate::base::{paths, wildcard};
use crate::secrets;
use crate::shell::limits::{MAX_EXPANDED_BYTES, MAX_EXPANSION};
use crate::shell::parse::syntax::{Operation, Part, Word};
use crate::shell::parse::words::is_name;
use crate::shell::value::{Doubt, Taint, UNKNOWN, Value};

/// Variables whose values are not known here, but say nothing private and are never options.
#[rustfmt::skip]
const HARMLESS_VARIABLES: &[&str] = &[
    "?", "$", "!", "#", "-", "0", "RANDOM", "SECONDS", "LINENO", "PPID", "UID", "EUID", "USER",
    "LOGNAME", "SHELL", "PATH", "LANG", "TERM", "HOSTNAME", "OSTYPE", "PIPESTATUS", "BASH_VERSION",
    "EPOCHSECONDS",
];

const BLANKS: &str = " \t\n";

/// A word being built, with the same text as a glob in which quoted characters are escaped.
#[derive(Default)]
struct Field {
    value: Value,
    pattern: String,
    is_glob: bool,
    /// Empty quotes still make a word.
    exists: bool,
}

impl Field {
    fn push(&mut self, value: &Value, quoted: bool) {
        self.value.append(value);
        self.exists |= quoted || !value.is_empty();
        self.is_glob |= !quoted && value.contains(['*', '?', '[']);
        self.pattern.push_str(&if quoted {
            glob::Pattern::escape(value)
        } else {
            value.text.clone()
        });
    }
}

impl Walk<'_> {
    /// Counts text against the limit for the whole command; false once that is passed.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.expanded_bytes += bytes;
        let is_within = self.expanded_bytes <= MAX_EXPANDED_BYTES;
        if !is_within {
            self.gap(format!(
                "it expands to more than {} MiB",
                MAX_EXPANDED_BYTES >> 20
            ));
        }
        is_within
    }

    pub fn expand_all(&mut self, words: &[Word], state: &mut State) -> Vec<Value> {
        let mut values = Vec::new();
        for word in words {
            if !braces::has_braces(word) {
                self.expand_fields(word, state, &mut values);
                continue;
            }
            if word
                .windows(2)
                .any(|pair| matches!(pair, [Part::Variable { .. }, Part::Bare(text)] if text.starts_with('{')))
            {
                self.unproven("braces may complete the name of a variable");
            }
            match braces::expand(word) {
                Ok(words) => words
                    .iter()
                    .for_each(|word| self.expand_fields(word, state, &mut values)),
                Err(cause) => {
                    self.gap(cause);
                    values.push(Value::data());
                }
            }
            if self.expanded_bytes > MAX_EXPANDED_BYTES {
                break;
            }
        }
        values
    }

    /// One value without splitting or globs, as for an assignment or a here-document.
    pub fn expand_whole(&mut self, word: &Word, state: &mut State) -> Value {
        let mut whole = Value::default();
        for (index, part) in word.iter().enumerate() {
            whole.append(&Value::join(&self.part(part, index == 0, state), " "));
        }
        whole
    }

    fn expand_fields(&mut self, word: &Word, state: &mut State, values: &mut Vec<Value>) {
        let mut fields = Vec::new();
        let mut field = Field::default();
        for (index, part) in word.iter().enumerate() {
            let (quoted, splits) = match part {
                Part::Bare(_) => (false, false),
                Part::Variable { quoted, .. } | Part::Substitution { quoted, .. } => {
                    (*quoted, !quoted)
                }
                _ => (true, false),
            };
            for (element, value) in self.part(part, index == 0, state).iter().enumerate() {
                if element > 0 {
                    fields.push(std::mem::take(&mut field));
                }
                if !splits {
                    field.push(value, quoted);
                    continue;
                }
                let separators = state
                    .variables
                    .get("IFS")
                    .and_then(|values| values.first()?.known())
                    .unwrap_or(BLANKS);
                for (index, piece) in value.split(|c| separators.contains(c)).enumerate() {
                    if index > 0 {
                        fields.push(std::mem::take(&mut field));
                    }
                    field.push(&value.with_text(piece), false);
                }
            }
        }
        for field in fields
            .into_iter()
            .chain([field])
            .filter(|field| field.exists)
        {
            self.expand_glob(field, state, values);
        }
    }

    fn expand_glob(&mut self, field: Field, state: &State, values: &mut Vec<Value>) {
        if !field.is_glob || field.pattern == "[" {
            return values.push(field.value);
        }
        let glob: Option<std::rc::Rc<str>> = Some(field.value.text.as_str().into());
        let cwd = state
            .cwd
            .clone()
            .or_else(|| field.pattern.starts_with('/').then(PathBuf::new));
        let names = match cwd.filter(|_| field.value.known().is_some()) {
            Some(cwd) => wildcard::expand(&field.pattern, &cwd, MAX_EXPANSION),
            None => Some(Vec::new()),
        };
        self.spend(
            names
                .as_ref()
                .map_or(MAX_EXPANSION, |names| names.len() + 1)
                * 256,
        );
        match names {
            Some(names) if !names.is_empty() => {
                values.extend(names.into_iter().map(|name| Value {
                    glob: glob.clone(),
                    ..name.into()
                }))
            }
            Some(_) => values.push(Value {
                glob,
                ..field.value
            }),
            None => {
                self.unproven(format!("a glob matches more than {MAX_EXPANSION} files"));
                values.push(Value {
                    glob,
                    ..field.value
                });
            }
        }
    }

    /// Several values only for an array.
    fn part(&mut self, part: &Part, starts_word: bool, state: &mut State) -> Vec<Value> {
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            return vec![Value::data()];
        }
        let values = match part {
            Part::Bare(text) if starts_word => vec![self.tilde(text, state)],
            Part::Bare(text) | Part::Quoted(text) => vec![text.as_str().into()],
            Part::Variable {
                name,
                operation,
                quoted,
            } => {
                let values = self.variable(name, operation, state);
                if *quoted && (name == "*" || *operation == Operation::Joined) {
                    vec![Value::join(&values, " ")]
                } else {
                    values
                }
            }
            Part::ExtendedGlob => {
                self.unproven("it has an extended glob");
                Vec::new()
            }
            Part::Substitution { body, .. } => {
                let output = self.in_substitution(|walk| walk.capture(body, state, None));
                vec![output.with_text(output.trim_end_matches('\n'))]
            }
            Part::Process(body) => {
                let path = format!("/dev/fd/{}", 63 + self.earlier.written.len());
                let output = self.in_substitution(|walk| walk.capture(body, state, None));
                self.earlier.written.insert(PathBuf::from(&path), output);
                vec![path.into()]
            }
            Part::Arithmetic(word) => {
                let text = self.expand_whole(word, state);
                self.arithmetic(&text, state);
                vec![Value::unknown(Doubt::Harmless)]
            }
        };
        self.spend(values.iter().map(|value| value.len() + 64).sum());
        values
    }

    /// Expands `~` at the start of a word, or of the value in `of=~/a`.
    fn tilde(&mut self, text: &str, state: &State) -> Value {
        let start = text
            .split_once('=')
            .filter(|(name, _)| is_name(name))
            .map_or(0, |(name, _)| name.len() + 1);
        let Some(rest) = text[start..].strip_prefix('~') else {
            return text.into();
        };
        let (user, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let folder = match user {
            "" => Value::join(&self.lookup("HOME", state), ""),
            "+" => Value::join(&self.lookup("PWD", state), ""),
            "-" => Value::join(&self.lookup("OLDPWD", state), ""),
            "root" => "/root".into(),
            _ if is_name(user) => {
                self.unproven(format!("the place of `~{user}` is a guess"));
                format!("/home/{user}").into()
            }
            _ => return text.into(),
        };
        Value::join(&[text[..start].into(), folder, path.into()], "")
    }

    pub fn lookup(&self, name: &str, state: &State) -> Vec<Value> {
        let path = |path: Option<&PathBuf>| {
            vec![path.map_or_else(Value::data, |path| paths::slashed(path).into())]
        };
        let positional = state.variables.get("@");
        match (name, name.parse::<usize>()) {
            _ if state.variables.contains_key(name) => state.variables[name].clone(),
            ("*", _) => self.lookup("@", state),
            (_, Ok(number @ 1..)) => match positional {
                Some(all) if all.iter().take(number).all(|value| value.known().is_some()) => {
                    vec![all.get(number - 1).cloned().unwrap_or_default()]
                }
                Some(all) => vec![all.get(number - 1).cloned().unwrap_or_else(Value::data)],
                None => vec![Value::data()],
            },
            ("#", _) if self.origin.is_some() => vec![
                state
                    .argument_count()
                    .map_or(Value::unknown(Doubt::Harmless), |count| {
                        count.to_string().into()
                    }),
            ],
            ("USERPROFILE", _) if cfg!(windows) => path(self.workspace.home.as_ref()),
            ("HOME", _) => path(self.workspace.home.as_ref()),
            ("PWD", _) => path(state.cwd.as_ref()),
            ("OLDPWD", _) => path(state.previous.as_ref()),
            ("IFS", _) => vec![BLANKS.into()],
            ("TMPDIR", _) => path(Some(&std::env::temp_dir())),
            _ if HARMLESS_VARIABLES.contains(&name) => vec![Value::unknown(Doubt::Harmless)],
            _ if secrets::is_secret_variable(name) => {
                vec![
                    Value::unknown(Doubt::Environment)
                        .tainted(Taint::Secret(format!("`${name}`").into())),
                ]
            }
            _ => vec![Value::unknown(Doubt::Environment)],
        }
    }

    fn variable(&mut self, name: &str, operation: &Operation, state: &mut State) -> Vec<Value> {
        let values = self.lookup(name, state);
        let first = values.first().cloned().unwrap_or_default();
        let derived = || Value::unknown(first.doubt.max(Doubt::Data)).tainted(first.taint.clone());
        if name == "TMPDIR" && std::env::var_os(name).is_none() {
            self.unproven("`$TMPDIR` may be empty");
        }
        vec![match operation {
            Operation::All | Operation::Joined => return values,
            Operation::Plain if matches!(name, "@" | "*") => return values,
            Operation::Plain => first,
            Operation::Length => Value::unknown(Doubt::Harmless),
            Operation::Alternative(word) => {
                self.unproven("a word depends on whether a variable is set");
                let alternative = self.expand_whole(word, state);
                if first.is_empty() { first } else { alternative }
            }
            Operation::Default { word, assigns } => {
                let default = self.expand_whole(word, state);
                if first.known().is_none_or(str::is_empty) || values.len() > 1 {
                    self.unproven("a word depends on whether a variable is set");
                }
                // The default is the best guess at a variable that this command does not set.
                let is_unset = first.doubt == Doubt::Environment
                    && first.taint == Taint::None
                    && !default.is_empty();
                let value = if first.is_empty() || is_unset {
                    default
                } else {
                    first
                };
                if *assigns {
                    self.assign_first(name, value.clone(), state);
                }
                value
            }
            Operation::Trim {
                pattern,
                from_end,
                longest,
            } => {
                let is_bare = pattern.iter().all(|part| matches!(part, Part::Bare(_)));
                let pattern = self.expand_whole(pattern, state);
                let is_plain = !pattern.contains(['[', '\\', '('])
                    && (is_bare || !pattern.contains(['*', '?']));
                match (first.known(), pattern.known()) {
                    (Some(text), Some(pattern))
                        if is_plain
                            && values.len() == 1
                            && text.len() < 4096
                            && self.spend(text.len() * (text.len() + 16) * pattern.len() / 8) =>
                    {
                        trim(text, pattern, *from_end, *longest).into()
                    }
                    _ => derived(),
                }
            }
            Operation::Other { words, evaluates } => {
                let rest = self.expand_whole(words, state);
                // This is how a script finds its own folder.
                if name == "BASH_SOURCE" && self.origin.is_some() && !rest.contains('/') {
                    return values;
                }
                if *evaluates {
                    self.unproven("a variable's value may be evaluated as code");
                }
                derived()
            }
        }]
    }

    /// Arithmetic evaluates a variable's text in turn, and a subscript in that text can run a command.
    pub fn arithmetic(&mut self, expression: &Value, state: &mut State) {
        let mut is_numeric = expression.doubt <= Doubt::Harmless
            && expression.files.is_none()
            && !expression.contains(['[', '$', '`']);
        let assigns = expression
            .replace("==", "")
            .replace("<=", "")
            .replace(">=", "")
            .replace("!=", "")
            .contains('=')
            || expression.contains("++")
            || expression.contains("--");
        let names = expression.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in names.filter(|name| name.starts_with(|c: char| !c.is_ascii_digit())) {
            let is_number = |value: &Value| {
                value.doubt <= Doubt::Harmless
                    && value.files.is_none()
                    && value
                        .chars()
                        .all(|c| c.is_ascii_digit() || c == '-' || c == UNKNOWN)
            };
            // Bash fills `_`, `BASH_REMATCH` and others with text from the command itself.
            let starts_as_number = name.starts_with(char::is_lowercase)
                || matches!(name, "RANDOM" | "SECONDS" | "EPOCHSECONDS");
            is_numeric &= state
                .variables
                .get(name)
                .map_or(starts_as_number, |values| values.iter().all(is_number));
            if assigns {
                self.assign_first(name, Value::unknown(Doubt::Harmless), state);
            }
        }
        if !is_numeric {
            self.unproven("arithmetic evaluates text that may not be a number");
        }
    }
}

fn trim<'a>(text: &'a str, pattern: &str, from_end: bool, longest: bool) -> &'a str {
    let cuts = (0..=text.len()).filter(|cut| text.is_char_boundary(*cut));
    let mut cuts = cuts.filter(|cut| {
        wildcard::matches(
            pattern,
            if from_end {
                &text[*cut..]
            } else {
                &text[..*cut]
            },
        )
    });
    match if longest == from_end {
        cuts.next()
    } else {
        cuts.next_back()
    } {
        Some(cut) if from_end => &text[..cut],
        Some(cut) => &text[cut..],
        None => text,
    }
}
