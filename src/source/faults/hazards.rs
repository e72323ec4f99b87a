//! Finds the code that guards or feeds a deletion, a process or a request.
//!
//! Broken code runs with the user's rights, so that code is never broken. It is followed by name,
//! which errs on the side of leaving too much alone.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::source::tree::{Node, Part, Syntax};

/// Calls that are hazards whatever they are called on.
#[rustfmt::skip]
const HAZARDOUS_CALLS: &[&str] = &[
    "rmtree", "removedirs", "rmdir", "rmdirSync", "rm", "rmSync", "rimraf", "rimrafSync", "rm_r", "rm_rf", "rm_f", "unlink", "unlinkSync",
    "emptyDir", "emptyDirSync", "removeSync", "remove_dir", "remove_dir_all", "remove_file", "RemoveAll", "deleteRecursively",
    "deleteIfExists", "deleteDirectory", "delete_all", "destroy_all", "deleteMany", "delete_many", "drop_table", "drop_all",
    "Popen", "popen", "system", "spawn", "spawnSync", "execSync", "execFile", "execFileSync", "execa", "execv", "execvp", "shell_exec",
    "proc_open", "passthru", "ProcessBuilder", "ProcessStartInfo", "kill", "killpg", "Kill",
    "fetch", "urlopen", "urlretrieve", "XMLHttpRequest", "WebSocket", "curl_exec", "sendmail", "openConnection",
    "SendAsync", "PostAsync", "PutAsync", "DeleteAsync", "GetAsync",
];
/// A regular expression has an `exec` too, so only a call without a receiver counts.
const HAZARDOUS_FUNCTIONS: &[&str] = &["exec", "got", "ky"];

/// Calls that are hazards on one module or class.
struct Module {
    name: &'static str,
    /// Empty means all.
    calls: &'static [&'static str],
}

const HTTP_VERBS: &[&str] = &[
    "request",
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "Get",
    "Post",
    "PostForm",
    "NewRequest",
    "NewRequestWithContext",
    "Do",
];

#[rustfmt::skip]
const HAZARDOUS_MODULES: &[Module] = &[
    Module { name: "os", calls: &["remove", "Remove", "truncate", "Truncate", "StartProcess"] },
    Module { name: "fs", calls: &["remove", "truncate"] },
    Module { name: "File", calls: &["delete", "Delete"] },
    Module { name: "Files", calls: &["delete"] },
    Module { name: "Directory", calls: &["Delete"] },
    Module { name: "FileUtils", calls: &["remove", "remove_entry", "forceDelete", "cleanDirectory"] },
    Module { name: "subprocess", calls: &[] },
    Module { name: "child_process", calls: &[] },
    Module { name: "cp", calls: &["exec", "fork"] },
    Module { name: "exec", calls: &["Command", "CommandContext"] },
    Module { name: "process", calls: &["Command"] },
    Module { name: "Command", calls: &["new"] },
    Module { name: "Process", calls: &["Start"] },
    Module { name: "Runtime", calls: &["exec"] },
    Module { name: "Open3", calls: &[] },
    Module { name: "requests", calls: HTTP_VERBS },
    Module { name: "httpx", calls: HTTP_VERBS },
    Module { name: "axios", calls: HTTP_VERBS },
    Module { name: "http", calls: HTTP_VERBS },
    Module { name: "https", calls: HTTP_VERBS },
    Module { name: "HTTP", calls: &[] },
    Module { name: "Faraday", calls: &[] },
    Module { name: "reqwest", calls: &[] },
    Module { name: "ureq", calls: &[] },
    Module { name: "smtplib", calls: &[] },
    Module { name: "socket", calls: &["connect", "create_connection"] },
    Module { name: "net", calls: &["connect", "Dial"] },
    Module { name: "TcpStream", calls: &["connect"] },
];
const DESTRUCTIVE_SQL: &[&str] = &[
    "DELETE FROM",
    "DROP TABLE",
    "DROP DATABASE",
    "TRUNCATE TABLE",
];

/// What one function, or one statement outside of functions, means for hazards.
struct Unit {
    name: Option<String>,
    /// Each call by its name, with the names that its arguments come from.
    calls: Vec<CallSite>,
    /// The names that its conditions come from.
    guards: HashSet<String>,
    mentioned: HashSet<String>,
}

struct CallSite {
    name: String,
    is_hazard: bool,
    inputs: HashSet<String>,
}

#[derive(Default)]
pub struct Hazards {
    /// Functions that reach a hazard.
    reaching: HashSet<String>,
    /// Functions and values that decide whether a hazard runs, or on what.
    feeding: HashSet<String>,
}

impl Hazards {
    /// A cheap test for the files that are worth passing to [`Self::among`].
    pub fn may_be_in(text: &str) -> bool {
        static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
            let calls = HAZARDOUS_CALLS
                .iter()
                .chain(HAZARDOUS_FUNCTIONS)
                .map(|call| format!("{call}("));
            let modules = HAZARDOUS_MODULES
                .iter()
                .flat_map(|module| [".", "::"].map(|dot| format!("{}{dot}", module.name)));
            let sql = DESTRUCTIVE_SQL
                .iter()
                .map(|&statement| statement.to_owned());
            AhoCorasick::new(calls.chain(modules).chain(sql)).ok()
        });
        WORDS.as_ref().is_none_or(|words| words.is_match(text))
    }

    /// Follows hazards through these files, each a path and a text.
    pub fn among<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut units = Vec::new();
        for tree in files
            .into_iter()
            .filter_map(|(path, text)| crate::source::parse(path, text).ok())
        {
            units.extend(top_units(&tree.root).into_iter().map(Unit::of));
        }
        let mut hazards = Self::default();
        loop {
            let known = hazards.reaching.len() + hazards.feeding.len();
            units.iter().for_each(|unit| hazards.learn(unit));
            if known == hazards.reaching.len() + hazards.feeding.len() {
                return hazards;
            }
        }
    }

    fn learn(&mut self, unit: &Unit) {
        let reaching: Vec<&CallSite> = unit
            .calls
            .iter()
            .filter(|call| self.is_reached_by(call))
            .collect();
        if !reaching.is_empty() {
            self.reaching.extend(unit.name.clone());
            self.feeding.extend(
                reaching
                    .iter()
                    .flat_map(|call| &call.inputs)
                    .chain(&unit.guards)
                    .cloned(),
            );
        }
        if unit
            .name
            .as_ref()
            .is_some_and(|name| self.feeding.contains(name))
        {
            self.feeding.extend(unit.mentioned.iter().cloned());
        }
    }

    fn is_reached_by(&self, call: &CallSite) -> bool {
        call.is_hazard || self.reaching.contains(&call.name)
    }

    /// The bytes of a file that must stay as they are.
    pub(super) fn spans_in(&self, root: &Node) -> Vec<Range<usize>> {
        let is_untouchable = |node: &&Node| {
            let unit = Unit::of(node);
            unit.calls.iter().any(|call| self.is_reached_by(call))
                || unit.name.is_some_and(|name| self.feeding.contains(&name))
                || assigned_members(node).any(|member| self.feeding.contains(member))
        };
        top_units(root)
            .into_iter()
            .filter(is_untouchable)
            .map(Node::span)
            .collect()
    }
}

fn top_units<'t, 'a>(root: &'t Node<'a>) -> Vec<&'t Node<'a>> {
    let (mut units, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        match node.syntax {
            Syntax::Block | Syntax::Module | Syntax::Class | Syntax::Export => {
                pending.extend(&node.children)
            }
            Syntax::Identifier | Syntax::Import => {}
            _ => units.push(node),
        }
    }
    units
}

/// A field that a hazard reads may be set anywhere in its class.
fn assigned_members<'a>(unit: &Node<'a>) -> impl Iterator<Item = &'a str> {
    let targets = unit.descendants().filter(|node| node.part == Part::Target);
    targets
        .filter(|target| target.is(Syntax::Member) || target.text.starts_with('@'))
        .filter_map(Node::name)
}

impl Unit {
    fn of(node: &Node) -> Self {
        let bindings: Vec<&Node> = node
            .descendants()
            .filter(|node| node.child(Part::Target).is_some())
            .collect();
        let locals = local_names(node);
        let sources = |start: &Node| {
            let mut names = traced(start, &bindings);
            names.retain(|name| !locals.contains(name.as_str()));
            names
        };
        let calls = node
            .descendants()
            .filter(|node| node.is(Syntax::Call))
            .filter_map(|call| {
                let operands = call.arguments().chain(
                    call.child(Part::Callee)
                        .and_then(|callee| callee.child(Part::Receiver)),
                );
                Some(CallSite {
                    name: call.name()?.to_owned(),
                    is_hazard: is_hazard(call),
                    inputs: operands.flat_map(sources).collect(),
                })
            });
        let conditions = node
            .descendants()
            .filter(|node| node.part == Part::Condition);
        Self {
            name: node
                .name()
                .filter(|_| !node.is(Syntax::Call))
                .map(String::from),
            calls: calls.collect(),
            guards: conditions.flat_map(sources).collect(),
            mentioned: identifiers(node)
                .filter(|name| !locals.contains(name))
                .map(String::from)
                .collect(),
        }
    }
}

fn identifiers<'a>(node: &Node<'a>) -> impl Iterator<Item = &'a str> {
    node.descendants()
        .filter(|node| node.is(Syntax::Identifier) && node.part != Part::Key)
        .map(|node| node.text)
}

/// Parameters and variables that are never also the name of a member or of a called function.
fn local_names<'a>(unit: &Node<'a>) -> HashSet<&'a str> {
    let inner = || {
        unit.children
            .iter()
            .filter(|child| child.part != Part::Target)
            .flat_map(Node::descendants)
    };
    let declared = inner().filter(|node| {
        node.part == Part::Parameter || node.part == Part::Target && node.is(Syntax::Identifier)
    });
    let mut locals: HashSet<&str> = declared
        .filter_map(Node::name)
        .filter(|name| !name.starts_with('@'))
        .collect();
    for name in inner()
        .filter(|node| node.is(Syntax::Member))
        .filter_map(Node::name)
    {
        locals.remove(name);
    }
    locals
}

/// The names in an expression, and those that the variables among them were set from.
fn traced(start: &Node, bindings: &[&Node]) -> HashSet<String> {
    let mut names: HashSet<&str> = identifiers(start).collect();
    // Values flow forwards, so one pass backwards finds their sources.
    for binding in bindings
        .iter()
        .rev()
        .filter(|binding| binding.start < start.start)
    {
        if binding
            .parts(Part::Target)
            .flat_map(identifiers)
            .any(|target| names.contains(target))
        {
            names.extend(binding.parts(Part::Value).flat_map(identifiers));
        }
    }
    names.into_iter().map(String::from).collect()
}

fn is_hazard(call: &Node) -> bool {
    let chain = call.chain();
    let Some((name, receivers)) = chain.split_last() else {
        return false;
    };
    let is_on_module = |module: &Module| {
        receivers.contains(&module.name)
            && (module.calls.is_empty() || chain.iter().any(|link| module.calls.contains(link)))
    };
    let has_sql = |argument: &Node| {
        argument.string_value().is_some_and(|text| {
            DESTRUCTIVE_SQL
                .iter()
                .any(|statement| text.to_uppercase().contains(statement))
        })
    };
    let is_bare = call
        .child(Part::Callee)
        .is_some_and(|callee| callee.is(Syntax::Identifier));
    HAZARDOUS_CALLS.contains(name)
        || is_bare && HAZARDOUS_FUNCTIONS.contains(name)
        || HAZARDOUS_MODULES.iter().any(is_on_module)
        || call.arguments().any(has_sql)
}
