//! Makefiles. Both branches of a conditional count, and included files are not read.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{Action, Command, TaskRunner, Tasks, logical_lines, shell_variable};
use crate::base::documents;

pub static RUNNER: TaskRunner = TaskRunner {
    programs: &["make", "gmake"],
    file_names: &["GNUmakefile", "makefile", "Makefile"],
    parse,
};

/// References that are filled in for one line. Variables can refer to each other without end.
const MAX_REFERENCES: usize = 64;
const CONDITIONALS: &[&str] = &["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"];

struct Rule<'a> {
    targets: &'a str,
    prerequisites: &'a str,
    /// Each line with its number.
    recipe: Vec<(usize, &'a str)>,
}

#[derive(Default)]
struct Makefile<'a> {
    variables: HashMap<&'a str, String>,
    rules: Vec<Rule<'a>>,
    /// The numbers of the lines between an `ifeq`, or its like, and the `endif`.
    conditional_lines: HashSet<usize>,
}

fn parse(path: &str, text: &str) -> Result<Tasks> {
    documents::limit_size(text)?;
    let lines = logical_lines(text);
    let makefile = Makefile::read(&lines);
    let ignore_rule = makefile.rules.iter().find(|rule| rule.targets == ".IGNORE");
    let excused: Option<Vec<&str>> =
        ignore_rule.map(|rule| rule.prerequisites.split_whitespace().collect());
    let shell_flags = makefile.expand("$(SHELL) $(.SHELLFLAGS)", "");
    let stops_on_error = shell_flags.contains(" -e");

    let mut tasks = Tasks::default();
    for rule in &makefile.rules {
        let targets = makefile.expand(rule.targets, "");
        let prerequisites = makefile.expand(rule.prerequisites, "");
        // A name with a dot first is an instruction to Make, such as `.PHONY`.
        for target in targets.split_whitespace().filter(|it| !it.starts_with('.')) {
            let is_excused = excused
                .as_ref()
                .is_some_and(|names| names.is_empty() || names.contains(&target));
            let calls = prerequisites.split_whitespace().map(String::from);
            tasks.add(target, calls.map(Action::Call));
            for (line, recipe) in &rule.recipe {
                let mut command = Command::of_recipe(&makefile.expand(recipe, target), path, *line);
                command.ignores_failure |= is_excused;
                command.stops_on_error = stops_on_error;
                command.is_conditional = makefile.conditional_lines.contains(line);
                tasks.add(target, [Action::Run(command)]);
            }
            tasks.file_targets.insert(target.to_owned());
            if tasks.default.is_empty() {
                tasks.default.push(target.to_owned());
            }
        }
    }
    for rule in makefile.rules.iter().filter(|it| it.targets == ".PHONY") {
        for name in makefile.expand(rule.prerequisites, "").split_whitespace() {
            tasks.file_targets.remove(name);
        }
    }
    if let Some(goal) = makefile.variables.get(".DEFAULT_GOAL") {
        tasks.default = vec![goal.clone()];
    }
    Ok(tasks)
}

impl<'a> Makefile<'a> {
    fn read(lines: &'a [(usize, String)]) -> Self {
        let mut makefile = Self::default();
        makefile.variables.insert("MAKE", "make".to_owned());
        let (mut in_definition, mut open_conditionals) = (false, 0_usize);
        for (number, line) in lines {
            let first_word = line.split_whitespace().next().unwrap_or("#");
            match first_word {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => open_conditionals += 1,
                "endif" => open_conditionals = open_conditionals.saturating_sub(1),
                _ if open_conditionals > 0 => _ = makefile.conditional_lines.insert(*number),
                _ => {}
            }
            if in_definition || first_word == "define" {
                in_definition = first_word != "endef";
            } else if first_word.starts_with('#') {
                continue;
            } else if let (Some(recipe), Some(rule)) =
                (line.strip_prefix('\t'), makefile.rules.last_mut())
            {
                rule.recipe.push((*number, recipe));
            } else if !CONDITIONALS.contains(&first_word) {
                makefile.read_statement(*number, line);
            }
        }
        makefile
    }

    /// An assignment, or the first line of a rule.
    fn read_statement(&mut self, number: usize, line: &'a str) {
        let line = line.split('#').next().unwrap_or_default();
        if let Some((left, value)) = line.split_once('=')
            && !left.trim_end_matches(':').contains(':')
        {
            let declared = left.trim_end_matches([':', '?', '+', ' ', '\t']);
            let name = declared.split_whitespace().last().unwrap_or_default();
            let known = self.variables.entry(name).or_default();
            if left.ends_with('+') {
                known.push(' ');
                known.push_str(value.trim());
            } else if !left.ends_with('?') || known.is_empty() {
                *known = value.trim().to_owned();
            }
        } else if let Some((targets, rest)) = line.split_once(':') {
            let (prerequisites, recipe) = rest.split_once(';').unwrap_or((rest, ""));
            let sets_variable = prerequisites.contains('=');
            self.rules.push(Rule {
                targets: targets.trim(),
                prerequisites: if sets_variable { "" } else { prerequisites },
                recipe: Vec::from_iter((!recipe.is_empty()).then_some((number, recipe))),
            });
        }
    }

    fn expand(&self, text: &str, target: &str) -> String {
        let mut references_left = MAX_REFERENCES;
        self.expand_within(text, target, &mut references_left)
    }

    fn expand_within(&self, text: &str, target: &str, references_left: &mut usize) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            let (name, tail) = split_reference(after);
            rest = tail;
            let value = self.variables.get(name).filter(|_| *references_left > 0);
            *references_left = references_left.saturating_sub(1);
            match (name, value, name.strip_prefix("shell ")) {
                ("$", ..) => expanded.push('$'),
                ("@", ..) => expanded.push_str(target),
                (_, Some(value), _) => {
                    expanded.push_str(&self.expand_within(value, target, references_left));
                }
                (_, _, Some(command)) if *references_left > 0 => {
                    let command = self.expand_within(command, target, references_left);
                    expanded.push_str(&format!("$({command})"));
                }
                _ => expanded.push_str(&shell_variable(name)),
            }
        }
        expanded + rest
    }
}

/// Splits what follows a `$` into the reference, without its brackets, and the text after it.
fn split_reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    let mut depth = 0;
    for (index, c) in text.char_indices() {
        depth += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        if depth == 0 {
            return (&text[1..index], &text[index + 1..]);
        }
    }
    (&text[1..], "")
}
