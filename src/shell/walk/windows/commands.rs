//! Finds what a command's name stands for: a function, a cmdlet, a script or a program.

use super::binding::{self, Bound};
use super::cmdlets::{self, Cmdlet};
use super::{Objects, Session, Word, items, paths, text_of};
use crate::shell::parse::windows::Language;
use crate::shell::parse::windows::syntax::{Argument, Form, Node};
use crate::shell::value::Value;

/// Aliases on Windows and programs elsewhere. With arguments that do not fit the cmdlet, the program is meant.
#[rustfmt::skip]
const ALSO_PROGRAMS: &[&str] = &[
    "rm", "rmdir", "ls", "cat", "cp", "mv", "mkdir", "tee", "kill", "curl", "wget",
];
const LAUNCHER_EXTENSIONS: &[&str] = &[".exe", ".cmd", ".bat", ".com", ".ps1"];

impl Session<'_, '_> {
    pub(super) fn command(
        &mut self,
        name: &Node,
        arguments: &[Argument],
        input: Option<Objects>,
    ) -> Objects {
        // A function's key, and its body: `& { … }`, `& $block` or a name.
        let mut path = Value::default();
        let (key, body) = match name.unwrapped() {
            Node::Block(body) => (format!("{body:p}"), Some(body.clone())),
            Node::Variable(name) if self.functions.contains_key(&format!("${name}")) => (
                name.clone(),
                self.functions.get(&format!("${name}")).cloned(),
            ),
            _ => {
                path = text_of(&self.evaluate(name));
                (
                    path.to_lowercase(),
                    self.functions.get(&path.to_lowercase()).cloned(),
                )
            }
        };
        if let Some(body) = body {
            let words = self.words(arguments);
            let item = input.unwrap_or_default();
            return self.with_arguments(key, &words, |session| match item.is_empty() {
                true => session.evaluate(&body),
                false => session.for_each("_", item, &body),
            });
        }
        // A cmdlet's name may start with that of its module.
        let name = key
            .strip_prefix("microsoft.powershell.")
            .and_then(|name| name.rsplit('\\').next());
        let name = name.unwrap_or(&key);
        match name {
            _ if self.language == Language::Cmd => {}
            "foreach-object" | "foreach" | "%" => return self.for_each_object(arguments, input),
            "where-object" | "where" | "?" if input.is_some() => {
                return self.where_object(arguments, input.unwrap_or_default());
            }
            _ => {}
        }
        let words = self.words(arguments);
        let has_block = arguments
            .iter()
            .any(|argument| matches!(argument.node, Node::Block(_)));
        if has_block && matches!(without_extension(name), "pwsh" | "powershell") {
            // The block is the command, and it has just been followed.
            return vec![Value::data()];
        }
        if let Some(output) = self.cmd_builtin(without_extension(name), &words, input.as_deref()) {
            return output;
        }
        if self.language == Language::PowerShell {
            if let Some(cmdlet) = cmdlets::find(name) {
                let mut bound =
                    binding::bind(&words, cmdlet.positional, cmdlet.valued, cmdlet.switches);
                if !means_program(name, &bound, &words) {
                    bound.input = input;
                    return self.run_cmdlet(cmdlet, &words, &bound);
                }
            } else if let Some(output) = self.by_verb_and_noun(&path, &words) {
                return output;
            }
        }
        self.run_native(&path, &words, input.as_deref())
    }

    fn words(&mut self, arguments: &[Argument]) -> Vec<Word> {
        let mut words = Vec::new();
        for Argument { node, form } in arguments {
            let (objects, form) = (self.evaluate(node), *form);
            if form == Form::Splat {
                words.extend(objects.into_iter().map(|object| Word {
                    objects: vec![object],
                    form,
                }));
            } else {
                words.push(Word { objects, form });
            }
        }
        words
    }

    fn run_cmdlet(&mut self, cmdlet: &Cmdlet, words: &[Word], bound: &Bound) -> Objects {
        self.note_cmdlet(cmdlet.name.into(), words);
        if bound.has(&["WhatIf", "wi"]) {
            return Vec::new();
        }
        (cmdlet.run)(self, bound)
    }

    /// Shows the cmdlet to the team's rules under its own name. Its effects are in other steps.
    pub(super) fn note_cmdlet(&mut self, name: Value, words: &[Word]) {
        let arguments = words.iter().flat_map(|word| word.objects.clone());
        let call = self.call_of(std::iter::once(name).chain(arguments).collect(), None);
        self.walk
            .spend(call.env.iter().map(|(_, value)| value.len() + 64).sum());
        self.walk.add_step(Some(call), Vec::new(), true);
    }

    fn for_each_object(&mut self, arguments: &[Argument], input: Option<Objects>) -> Objects {
        let (input, mut output) = (input.unwrap_or_default(), Vec::new());
        for argument in arguments {
            match &argument.node {
                Node::Block(body) => output.extend(self.for_each("_", input.clone(), body)),
                Node::Text(name) if !name.starts_with('-') => {
                    output.extend(self.member_of(input.clone(), &name.to_lowercase(), &[]))
                }
                other => drop(self.evaluate(other)),
            }
        }
        output
    }

    fn where_object(&mut self, arguments: &[Argument], input: Objects) -> Objects {
        for argument in arguments {
            match &argument.node {
                Node::Block(body) => drop(self.for_each("_", input.clone(), body)),
                other => drop(self.evaluate(other)),
            }
        }
        items::narrowed(input, &items::names_tested(arguments))
    }

    pub(super) fn run_native(
        &mut self,
        path: &Value,
        words: &[Word],
        input: Option<&[Value]>,
    ) -> Objects {
        let path = self.plain_path(path);
        self.follow_script(&path, words);
        let mut line = vec![path.with_text(without_extension(&path))];
        for word in words {
            for object in &word.objects {
                line.extend(match word.form {
                    _ if object.files.is_some() || object.glob.is_some() => vec![object.clone()],
                    // A message, a script or a statement is no path.
                    _ if object.contains(char::is_whitespace) && !paths::has_drive(object) => {
                        vec![object.clone()]
                    }
                    Form::Bare => self.matching_paths(object),
                    _ => vec![self.plain_path(object)],
                });
            }
        }
        self.run_program(line, input)
    }
}

fn means_program(name: &str, bound: &Bound, words: &[Word]) -> bool {
    let mut parameters = words.iter().filter_map(binding::parameter);
    // `curl -u` and `-H` would pass for the starts of `-Uri` and `-Headers`.
    let has_short_option =
        matches!(name, "curl" | "wget") && parameters.any(|(name, _)| name.len() < 3);
    let has_long_option = words
        .iter()
        .any(|word| word.form == Form::Bare && text_of(&word.objects).starts_with("--"));
    ALSO_PROGRAMS.contains(&name) && (bound.has_misfit || has_short_option || has_long_option)
}

fn without_extension(name: &str) -> &str {
    match name.rfind('.').map(|dot| name.split_at(dot)) {
        Some((stem, extension))
            if LAUNCHER_EXTENSIONS.contains(&extension.to_lowercase().as_str()) =>
        {
            stem
        }
        _ => name,
    }
}
