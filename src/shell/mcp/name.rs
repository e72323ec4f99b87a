//! A tool's name, which each client spells in its own way.

use crate::base::{text, wildcard};
use crate::shell::call::Call;

const PREFIX: &str = "mcp__";

/// What the first verb in a tool's name says that it does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    /// Gives names or facts, and changes nothing.
    Inspect,
    Read,
    Write,
    Move,
    Copy,
    Delete,
    /// Loses data only with some objects: `reset_database`, but not `reset_zoom`.
    Clear,
    Run,
    Deploy,
    Approve,
}

impl Verb {
    fn of(word: &str) -> Option<Self> {
        Some(match word {
            "list" | "ls" | "glob" | "search" | "find" | "describe" | "stat" | "count"
            | "check" | "validate" | "lint" | "explain" | "analyze" | "preview" | "plan"
            | "suggest" => Self::Inspect,
            "read" | "get" | "view" | "cat" | "open" | "show" | "fetch" | "load" | "download"
            | "grep" | "head" | "tail" | "access" | "reveal" => Self::Read,
            "write" | "create" | "edit" | "update" | "replace" | "insert" | "append" | "save"
            | "add" | "put" | "set" | "post" | "send" | "reply" | "submit" | "modify" | "patch" => {
                Self::Write
            }
            "move" | "rename" => Self::Move,
            "copy" | "upload" => Self::Copy,
            "delete" | "destroy" | "purge" | "wipe" | "erase" | "rm" | "flushall" | "flushdb" => {
                Self::Delete
            }
            "remove" | "drop" | "reset" | "truncate" | "flush" | "clear" | "terminate"
            | "prune" | "pause" | "uninstall" => Self::Clear,
            "run" | "exec" | "execute" | "start" | "call" | "trigger" | "query" | "apply" => {
                Self::Run
            }
            "deploy" | "redeploy" | "publish" => Self::Deploy,
            "approve" => Self::Approve,
            _ => return None,
        })
    }

    pub fn only_looks(self) -> bool {
        matches!(self, Self::Inspect | Self::Read)
    }
}

pub struct Name<'a> {
    pub full: &'a str,
    /// The words of the tool's own name. They include the server's where a client's spelling cannot be split.
    pub words: Vec<String>,
    pub verb: Option<Verb>,
}

impl<'a> Name<'a> {
    pub fn new(full: &'a str) -> Self {
        let own = full
            .rsplit_once("__")
            .or_else(|| full.rsplit_once(['/', ':']))
            .or_else(|| full.rsplit_once('-').filter(|(_, tool)| tool.contains('_')))
            .map_or(full, |(_, tool)| tool);
        let words: Vec<String> = text::name_parts(&snake_case(own)).collect();
        let mut verbs = words.iter().filter_map(|word| Verb::of(word));
        let verb = match (verbs.next(), verbs.next()) {
            // In `run_delete` and `create_deploy`, the second verb says more.
            (Some(Verb::Run | Verb::Write), Some(second @ (Verb::Delete | Verb::Deploy))) => {
                Some(second)
            }
            (first, _) => first,
        };
        Self { full, words, verb }
    }

    /// Whether one of the words is there, in the singular or with an `s`.
    pub fn has(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| {
            words.contains(&word.as_str())
                || word
                    .strip_suffix('s')
                    .is_some_and(|singular| words.contains(&singular))
        })
    }

    pub fn ends_with(&self, ending: &str) -> bool {
        self.words.join("_").ends_with(ending)
    }

    pub fn only_looks(&self) -> bool {
        self.verb.is_some_and(Verb::only_looks)
    }
}

fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push('_');
        }
        spaced.push(letter);
    }
    spaced
}

/// One spelling for `mcp__my-db__drop`, `mcp_my-db_drop` and `my-db-drop`. Wildcards are kept.
pub fn common_spelling(name: &str) -> String {
    let name = name.to_lowercase();
    let parts: Vec<&str> = name
        .split(['_', '-', '/', ':', '@', '.'])
        .filter(|part| !part.is_empty())
        .skip_while(|part| *part == "mcp")
        .collect();
    format!("{PREFIX}{}", parts.join("_"))
}

/// Whether the call stands for a tool, not for a program.
pub fn is_tool_call(call: &Call) -> bool {
    call.program.starts_with(PREFIX)
}

/// Whether a pattern such as `mcp__github__merge_*` names the tool, however its client spells it.
pub fn names_tool(pattern: &str, call: &Call) -> bool {
    if pattern.starts_with(PREFIX) {
        wildcard::matches(&common_spelling(pattern), &common_spelling(&call.path))
    } else {
        // The team's `*` for any program does not mean any tool.
        pattern != "*" && wildcard::matches_any_case(pattern, &call.path)
    }
}
