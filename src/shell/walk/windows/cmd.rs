//! The built-ins of cmd, and the programs of Windows, whose switches start with `/`.

use super::{Objects, Session, Word, derived_from, text_of};
use crate::shell::effect::Deed;
use crate::shell::parse::windows::Language;
use crate::shell::parse::windows::syntax::Form;
use crate::shell::value::Value;

/// In PowerShell these are aliases, but with a switch such as `/s` the built-in is what was meant.
const DELETERS: &[&str] = &["del", "erase", "rd", "rmdir"];

struct Line {
    /// In lower case, without the slash.
    switches: Vec<String>,
    operands: Objects,
}

impl Line {
    fn new(words: &[Value]) -> Self {
        let (switches, operands): (Objects, Objects) =
            words.iter().cloned().partition(|word| is_switch(word));
        let names = switches.iter().flat_map(|word| word.split('/'));
        Self {
            switches: names
                .filter(|name| !name.is_empty())
                .map(str::to_lowercase)
                .collect(),
            operands,
        }
    }

    fn has(&self, names: &[&str]) -> bool {
        self.switches
            .iter()
            .any(|name| names.contains(&name.as_str()))
    }
}

/// `/s`, `/s/q` or `/a:h`, but not `/tmp/x`.
fn is_switch(word: &str) -> bool {
    const LONG: &[&str] = &["mir", "purge", "mov", "move", "pid", "all"];
    let is_name = |part: &str| {
        let name = part.split(':').next().unwrap_or_default().to_lowercase();
        matches!(name.len(), 1 | 2) && !name.contains(['*', '.']) || LONG.contains(&name.as_str())
    };
    word.starts_with('/') && word.trim_start_matches('/').split('/').all(is_name)
}

impl Session<'_, '_> {
    /// The output, if the command is one of these.
    pub(super) fn cmd_builtin(
        &mut self,
        name: &str,
        words: &[Word],
        input: Option<&[Value]>,
    ) -> Option<Objects> {
        let values: Objects = words.iter().flat_map(|word| word.objects.clone()).collect();
        let line = Line::new(&values);
        let is_built_in =
            self.language == Language::Cmd || DELETERS.contains(&name) && !line.switches.is_empty();
        let output = match is_built_in {
            true => self.built_in(name, &values, &line, input),
            false => None,
        };
        let output = output.or_else(|| self.windows_program(name, &line, input))?;
        self.note_cmdlet(name.into(), words);
        Some(output)
    }

    fn built_in(
        &mut self,
        name: &str,
        values: &[Value],
        line: &Line,
        input: Option<&[Value]>,
    ) -> Option<Objects> {
        let operands = &line.operands[..];
        let mut output = Vec::new();
        match name {
            "rd" | "rmdir" if line.has(&["s"]) => {
                let folders = self.all_matching_paths(operands);
                self.delete_files(&folders, true);
            }
            "rd" | "rmdir" => {}
            // Given a folder, it deletes the files in it.
            "del" | "erase" => {
                let files = self.listed(operands, line);
                self.delete_files(&files, false);
            }
            "dir" => output = self.listed(operands, line),
            "type" | "more" if !operands.is_empty() => {
                let files = self.all_matching_paths(operands);
                output = self.run_like(&["cat", "--"], &files, None);
            }
            "copy" | "move" => {
                let (source, later) = operands.split_first()?;
                let sources = self.matching_paths(source);
                self.transfer(
                    &[if name == "copy" { "cp" } else { "mv" }, "--"],
                    &sources,
                    later.last(),
                );
            }
            "ren" | "rename" => {
                let files = self.matching_paths(operands.first()?);
                self.rename(&files, operands.get(1)?);
            }
            "md" | "mkdir" => {
                let folders = self.all_matching_paths(operands);
                self.run_like(&["mkdir", "-p", "--"], &folders, None);
            }
            "cd" | "chdir" if operands.is_empty() => output = self.variable("PWD"),
            "cd" | "chdir" => self.enter(Some(&text_of(operands))),
            "pushd" => self.push_folder(operands.first()),
            "popd" => self.pop_folder(),
            "echo" | "echo." => output.push(text_of(values)),
            "set" => output = self.set(&text_of(operands), line),
            "call" | "start" => {
                // The first operand of `start` may be a window's title.
                let is_preamble = |word: &&Value| {
                    name == "start"
                        && (is_switch(word)
                            || word.is_empty()
                            || word.eq_ignore_ascii_case("/wait"))
                };
                let mut rest = values.iter().skip_while(is_preamble);
                let program = rest.next()?;
                let words: Vec<Word> = rest
                    .map(|word| Word {
                        objects: vec![word.clone()],
                        form: Form::Bare,
                    })
                    .collect();
                output = self.deeper(|session| {
                    let built_in = session.cmd_builtin(&program.to_lowercase(), &words, input);
                    built_in.unwrap_or_else(|| session.run_native(program, &words, input))
                });
            }
            _ => return None,
        }
        Some(output)
    }

    fn listed(&mut self, paths: &[Value], line: &Line) -> Objects {
        let mut found = Vec::new();
        for path in paths {
            let plain = self.plain_path(path);
            let folder = self.walk.workspace.folder(&plain, self.cwd.as_deref());
            if plain.contains(['*', '?']) || folder.is_some_and(|folder| folder.is_dir()) {
                found.extend(self.listing(path, &[], line.has(&["s"])));
            } else {
                found.push(plain);
            }
        }
        found
    }

    /// Without `=`, it prints the variables whose names start so.
    fn set(&mut self, text: &Value, line: &Line) -> Objects {
        let (name, value) = match text.split_once('=') {
            Some((name, _)) if line.has(&["p", "a"]) => (name, Value::data()),
            Some((name, value)) => (name, text.with_text(value)),
            None if text.is_empty() => return vec![Value::whole_environment()],
            None => return self.variable(&format!("ENV:{}", text.to_uppercase())),
        };
        self.assign(&format!("ENV:{}", name.to_uppercase()), vec![value]);
        Vec::new()
    }

    fn windows_program(
        &mut self,
        name: &str,
        line: &Line,
        input: Option<&[Value]>,
    ) -> Option<Objects> {
        let operands = &line.operands[..];
        let verb = operands
            .first()
            .map(|word| word.to_lowercase())
            .unwrap_or_default();
        let damage = match (name, verb.as_str()) {
            ("format", _) if super::paths::has_drive(&verb) => "erases a disk",
            ("diskpart", _) => "changes a disk's partitions",
            ("vssadmin" | "wbadmin", "delete") => "deletes the machine's backups",
            ("reg", "delete") if operands.get(1).is_some_and(|key| is_machine_key(key)) => {
                "deletes from the machine's registry"
            }
            ("findstr", _) => {
                let has_pattern_switch = line.switches.iter().any(|name| name.starts_with("c:"));
                let files = operands
                    .get(usize::from(!has_pattern_switch)..)
                    .unwrap_or_default();
                let files = self.listed(files, line);
                if !files.is_empty() {
                    self.run_like(&["cat", "--"], &files, None);
                }
                return Some(derived_from(input.unwrap_or_default()));
            }
            ("xcopy" | "robocopy", _) => {
                let sources = self.matching_paths(operands.first()?);
                let destination = self.plain_path(operands.get(1)?);
                if line.has(&["mir", "purge"]) && !line.has(&["l"]) {
                    self.delete_files(std::slice::from_ref(&destination), true);
                }
                return Some(self.transfer(&["cp", "-r", "--"], &sources, Some(&destination)));
            }
            ("taskkill", _) if line.has(&["im"]) => {
                let process = Value::from(verb.trim_end_matches(".exe"));
                return Some(self.run_like(&["pkill"], &[process], None));
            }
            ("shutdown", _) if line.has(&["a", "?"]) => return Some(Vec::new()),
            ("runas", _) => {
                self.deed(Deed::Privilege, "`runas` runs as another user".to_owned());
                return Some(Vec::new());
            }
            _ => return None,
        };
        self.deed(Deed::SystemDamage, format!("`{name}` {damage}"));
        Some(Vec::new())
    }
}

fn is_machine_key(key: &str) -> bool {
    let key = key.to_uppercase();
    key.starts_with("HKLM") || key.starts_with("HKEY_LOCAL_MACHINE")
}
