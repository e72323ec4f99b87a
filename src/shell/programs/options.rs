//! Splits arguments into options and operands, as getopt does.

use crate::shell::value::Value;

#[derive(Debug, Default)]
pub struct Options {
    flags: Vec<(String, Option<Value>)>,
    pub operands: Vec<Value>,
    /// How many operands came before `--`, if it was there.
    pub separator: Option<usize>,
}

/// The options with which a program only reads, in its GNU and its BSD form. Any other forbids approval.
pub struct SafeOptions {
    /// Each stands for a short option.
    pub letters: &'static str,
    pub long: &'static [&'static str],
}

impl Options {
    /// Options may stand anywhere. Those in `valued` take the next word as their value.
    pub fn parse(args: &[Value], valued: &[&str]) -> Self {
        Self::split(args, valued, false)
    }

    /// Options end at the first operand, as for a program that runs another.
    pub fn leading(args: &[Value], valued: &[&str]) -> Self {
        Self::split(args, valued, true)
    }

    fn split(args: &[Value], valued: &[&str], stops_at_operand: bool) -> Self {
        let mut options = Self::default();
        let mut rest = args.iter();
        while let Some(arg) = rest.next() {
            if arg.text == "--" {
                options.separator = Some(options.operands.len());
                break;
            } else if !arg.starts_with('-') || arg.len() == 1 {
                options.operands.push(arg.clone());
                if stops_at_operand {
                    break;
                }
            } else if is_whole_option(arg, valued) {
                options.flags.push(match arg.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Some(arg.with_text(value))),
                    None => (
                        arg.text.clone(),
                        valued
                            .contains(&arg.as_str())
                            .then(|| rest.next().cloned())
                            .flatten(),
                    ),
                });
            } else {
                options.cluster(arg, valued, &mut rest);
            }
        }
        options.operands.extend(rest.cloned());
        options
    }

    /// Reads `-abc`, where the first letter that takes a value ends the cluster.
    fn cluster<'a>(
        &mut self,
        arg: &Value,
        valued: &[&str],
        rest: &mut impl Iterator<Item = &'a Value>,
    ) {
        for (offset, letter) in arg.char_indices().skip(1) {
            let name = format!("-{letter}");
            if valued.contains(&name.as_str()) {
                let attached = &arg[offset + letter.len_utf8()..];
                let value = if attached.is_empty() {
                    rest.next().cloned()
                } else {
                    Some(arg.with_text(attached))
                };
                return self.flags.push((name, value));
            }
            self.flags.push((name, None));
        }
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.flags
            .iter()
            .any(|(flag, _)| names.contains(&flag.as_str()))
    }

    /// As `has`, but a long option may be cut short, as GNU tools and git allow. For dangerous options.
    pub fn may_have(&self, names: &[&str]) -> bool {
        let abbreviates = |flag: &str| {
            flag.len() > 2
                && flag.starts_with("--")
                && names.iter().any(|name| name.starts_with(flag))
        };
        self.flags
            .iter()
            .any(|(flag, _)| names.contains(&flag.as_str()) || abbreviates(flag))
    }

    /// Whether there is no option but these. Digits, as in `head -5`, always pass.
    pub fn only(&self, names: &[&str]) -> bool {
        self.flags.iter().all(|(flag, _)| {
            names.contains(&flag.as_str()) || flag[1..].bytes().all(|byte| byte.is_ascii_digit())
        })
    }

    /// Whether every option is one of these, spelled in full, or a count as in `head -5`.
    pub fn are_all(&self, safe: &SafeOptions) -> bool {
        self.flags.iter().all(|(flag, _)| match flag.as_bytes() {
            [b'-', letter] => letter.is_ascii_digit() || safe.letters.as_bytes().contains(letter),
            _ => safe.long.contains(&flag.as_str()),
        })
    }

    pub fn values<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Value> {
        self.flags
            .iter()
            .filter(move |(flag, _)| names.contains(&flag.as_str()))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// The value of every option that has one.
    pub fn all_values(&self) -> impl Iterator<Item = &Value> {
        self.flags.iter().filter_map(|(_, value)| value.as_ref())
    }

    /// Whichever of these options comes first.
    pub fn first_of(&self, names: &[&str]) -> Option<&str> {
        self.flags
            .iter()
            .map(|(flag, _)| flag.as_str())
            .find(|flag| names.contains(flag))
    }

    pub fn value<'a>(&'a self, names: &'a [&str]) -> Option<&'a Value> {
        self.values(names).last()
    }

    /// The operand at `index`, or the empty text.
    pub fn word(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", |operand| operand)
    }

    /// The operands from `index` on.
    pub fn from(&self, index: usize) -> &[Value] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// Whether the call only explains itself or rehearses.
    pub fn is_rehearsal(&self) -> bool {
        let is_real = self
            .value(&["--dry-run"])
            .is_some_and(|value| matches!(value.as_str(), "false" | "none" | "0"));
        self.has(&["--help", "--dry-run", "--dryrun", "--dry", "--what-if"]) && !is_real
            || self.word(0) == "help"
    }
}

/// `--name`, `-name` or `-n=value`, as against a cluster of letters. In `cut -d=`, the `=` is the value.
fn is_whole_option(arg: &str, valued: &[&str]) -> bool {
    let name = arg.split('=').next().unwrap_or_default();
    let is_letter_and_sign = name.len() == 2 && arg.len() == 3;
    arg.starts_with("--") || arg.len() > 2 && !is_letter_and_sign && valued.contains(&name)
}
