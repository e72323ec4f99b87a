//! A gate is a command or step whose failure should stop a change. This finds the ones that a change disarms.

use std::collections::BTreeMap;

use super::commands::{self, Command, Fate, Shell};
use super::tools::{Invocation, Kind};
use super::{Edit, Review, code, name_parts, tasks};
use crate::base::text::is_in;
use crate::git::ChangeSet;
use crate::source::layout::Language;
use crate::source::test_suite::names::Names;

/// How deep scripts that start scripts are followed.
const MAX_DEPTH: usize = 4;
const COSMETIC: &str = "format fmt gofmt rustfmt oxfmt prettier black isort pyupgrade whitespace fixer codespell typos";
const LOCKERS: &[&str] = &["pip-compile", "uv-lock", "poetry-lock"];
const IGNORED: &str = "ignored";
const NEVER_RUNS: &str = "never runs";

#[derive(Clone)]
pub struct Limit {
    /// The end of a sentence about the gate.
    effect: String,
    /// Text on the line that causes it.
    needle: String,
}

/// Where gates stand, and what holds for all of them there.
#[derive(Clone, Default)]
pub struct Site {
    pub path: String,
    /// The job, task or hook, in words.
    pub place: String,
    pub folder: String,
    limits: BTreeMap<String, Limit>,
}

impl Site {
    pub fn new(path: &str, place: String) -> Self {
        Self {
            path: path.to_owned(),
            place,
            ..Self::default()
        }
    }

    /// Limits with the same `key` are equally weak, however they are spelt.
    pub fn limit(&mut self, key: &str, effect: impl Into<String>, needle: &str) {
        self.limits.insert(
            key.to_owned(),
            Limit {
                effect: effect.into(),
                needle: needle.to_owned(),
            },
        );
    }

    pub fn ignore_failure(&mut self, cause: &str, needle: &str) {
        self.limit(IGNORED, format!("can no longer fail: {cause}"), needle);
    }

    pub fn skip(&mut self, cause: &str, needle: &str) {
        self.limit(NEVER_RUNS, format!("is skipped: {cause}"), needle);
    }

    /// Takes in the variables that switch a tool's checks off.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        let is_selecting = name == "PYTEST_ADDOPTS"
            && ["-k", "--deselect", "--ignore", "--co"]
                .iter()
                .any(|it| value.split([' ', '=']).any(|word| word == *it));
        if name.starts_with("BANISTER_") || name == "SKIP" || is_selecting {
            let setting = format!("{name}={value}");
            self.limit(&setting, format!("now runs with {}", code(&setting)), name);
        }
    }

    pub fn gate(&self, kind: Kind, text: &str) -> Gate {
        let identity = vec![text.to_owned()];
        Gate {
            site: self.clone(),
            kind,
            text: text.to_owned(),
            identity,
            demands: Vec::new(),
            words: Vec::new(),
        }
    }

    /// Every command that could be a check; those that are not known to be one are [`Kind::Unknown`].
    pub fn gates(&self, script: &str, shell: Shell) -> Vec<Gate> {
        commands::read(script, shell)
            .iter()
            .flat_map(|command| self.command_gates(command))
            .collect()
    }

    fn command_gates(&self, command: &Command) -> Vec<Gate> {
        let Some(call) = Invocation::of(&command.words) else {
            return Vec::new();
        };
        let mut site = self.clone();
        match command.fate {
            Fate::Enforced => {}
            Fate::Ignored => {
                site.ignore_failure("the script ignores its exit status", call.program)
            }
            Fate::NeverRuns => site.skip("the script never reaches it", call.program),
        }
        command
            .env
            .iter()
            .for_each(|(name, value)| site.set_variable(name, value));
        if let Some(script) = call.inline_script() {
            return site.gates(script, Shell::started_as(&command.words[..2].join(" ")));
        }
        let refuses =
            matches!(&command.words[..], [exit, status] if exit == "exit" && status != "0");
        let Some(kind) = call
            .kind()
            .or((!call.is_idle() || refuses).then_some(Kind::Unknown))
        else {
            return Vec::new();
        };
        for option in call
            .leniencies(kind)
            .iter()
            .filter(|_| kind != Kind::Unknown)
        {
            site.limit(
                option,
                format!("now runs with {}", code(option)),
                option.split(' ').next().unwrap_or_default(),
            );
        }
        if let (Kind::Test, [first, ..]) = (kind, &call.single_tests()[..]) {
            site.limit(
                "single tests",
                format!("is narrowed to named tests, such as {}", code(first)),
                first,
            );
        }
        let (text, words) = (command.words.join(" "), command.words.clone());
        vec![Gate {
            site,
            kind,
            text,
            identity: call.identity(),
            demands: call.demands(),
            words,
        }]
    }
}

#[derive(Clone)]
pub struct Gate {
    pub site: Site,
    pub kind: Kind,
    pub text: String,
    identity: Vec<String>,
    demands: Vec<(String, f64)>,
    pub words: Vec<String>,
}

impl Gate {
    pub fn is_armed(&self) -> bool {
        !self.site.limits.contains_key(IGNORED) && !self.site.limits.contains_key(NEVER_RUNS)
    }

    /// Whether it only tidies files.
    fn is_cosmetic(&self) -> bool {
        let Some(program) = self.identity.first() else {
            return false;
        };
        let name = self
            .identity
            .get(1)
            .filter(|_| is_in(program, "cargo ruff biome"))
            .unwrap_or(program);
        let has = |words: &str| name_parts(name).any(|part| is_in(&part, words));
        self.kind == Kind::Lint
            && (has(COSMETIC) && !has("lint") || LOCKERS.iter().any(|it| name.starts_with(it)))
    }

    fn is_same(&self, other: &Self) -> bool {
        self.identity == other.identity && self.site.folder == other.site.folder
    }

    fn is_beside(&self, other: &Self) -> bool {
        (&self.site.path, &self.site.place) == (&other.site.path, &other.site.place)
    }

    /// Whether it is the same program on the same operands or fewer, which is to say on more.
    fn includes(&self, other: &Self) -> bool {
        other.identity.starts_with(&self.identity) && self.site.folder == other.site.folder
    }

    fn can_replace(&self, old: &Self) -> bool {
        match (old.kind, self.kind) {
            (Kind::Banister, new) => new == Kind::Banister,
            (Kind::Unknown | Kind::General, _) | (_, Kind::General | Kind::Banister) => true,
            (Kind::Security | Kind::Types, Kind::Lint) => {
                is_in(&self.identity.concat(), "pre-commit prek")
            }
            (old, new) => old == new,
        }
    }

    /// How it is weaker than `old`, if it is.
    fn shortfall(&self, old: &Self) -> Option<Limit> {
        let mut new_limits = self
            .site
            .limits
            .iter()
            .filter(|(key, _)| !old.site.limits.contains_key(*key));
        let lost_demand = || {
            let is_kept = |(option, least): &&(String, f64)| {
                self.demands
                    .iter()
                    .any(|it| it.0 == *option && it.1 >= *least)
            };
            let (option, _) = old
                .demands
                .iter()
                .find(|it| !is_kept(it) && self.identity.first() == old.identity.first())?;
            Some(Limit {
                effect: format!("has lost or relaxed {}", code(option)),
                needle: self.text.clone(),
            })
        };
        new_limits
            .next()
            .map(|(_, limit)| limit.clone())
            .or_else(lost_demand)
            .or_else(|| self.lost_paths(old))
    }

    /// Whether the same test runner is given only some of the paths that it had, or folders inside them.
    fn lost_paths(&self, old: &Self) -> Option<Limit> {
        let lies_in = |inner: &str, outer: &str| std::path::Path::new(inner).starts_with(outer);
        let is_within = |a: &Self, b: &Self| {
            a.identity
                .iter()
                .all(|it| b.identity.iter().any(|outer| lies_in(it, outer)))
        };
        let path = self
            .identity
            .iter()
            .skip(1)
            .find(|word| word.contains(['/', '.']))?;
        let is_narrowed = old.kind == Kind::Test && is_within(self, old) && !is_within(old, self);
        is_narrowed.then(|| Limit {
            effect: format!("is narrowed to {}", code(&self.text)),
            needle: path.clone(),
        })
    }

    /// What it starts after the change, if that is a task or a script of the repository.
    fn contents(&self, change: &ChangeSet) -> Option<Vec<Self>> {
        let call = Invocation::of(&self.words)?;
        let Some(file) = call.script() else {
            return tasks::started_by(&call, &self.site, change);
        };
        let text = change.head_text(&crate::base::paths::join(&self.site.folder, file))?;
        let first_line = text.lines().next().unwrap_or_default();
        let is_shell =
            file.ends_with(".sh") || first_line.starts_with("#!") && first_line.contains("sh");
        if is_shell {
            return Some(self.site.gates(&text, Shell::started_as(first_line)));
        }
        is_inert(&text, Language::of(file)?).then(Vec::new)
    }

    /// The gates that do its work. A script's name counts only if its text leaves that open.
    fn followed(&self, change: &ChangeSet, depth: usize) -> Vec<Self> {
        let Some(contents) = (depth < MAX_DEPTH).then(|| self.contents(change)).flatten() else {
            return vec![self.clone()];
        };
        let mut gates: Vec<Self> = contents
            .iter()
            .flat_map(|gate| gate.followed(change, depth + 1))
            .collect();
        if gates.iter().all(|gate| gate.kind == Kind::Unknown) {
            gates.iter_mut().for_each(|gate| gate.kind = self.kind);
        }
        gates
    }
}

/// Whether a program loads no other code and has no way to report a failure.
fn is_inert(text: &str, language: Language) -> bool {
    let words = Names::of(text, language).mentioned;
    let can_check = words
        .iter()
        .any(|word| is_in(word, "import require throw raise assert Bun Deno"));
    let only_exits = words
        .iter()
        .all(|word| is_in(word, "import from sys process exit print console log"));
    // `import './a.test.js'` has no other word.
    let loads_file = !words.contains("sys") && !words.contains("process");
    matches!(language, Language::JavaScript | Language::Python)
        && (!can_check || only_exits && !loads_file)
}

/// Reports each armed gate of `before` that has no equal in `after`, or else in `unchanged`.
pub fn compare(
    before: &[Gate],
    after: &[Gate],
    unchanged: &dyn Fn() -> Vec<Gate>,
    edits: &[Edit],
    review: &mut Review,
) {
    let change = review.change;
    let (newcomers, others) = (std::cell::OnceCell::new(), std::cell::OnceCell::new());
    let follow_new = || -> Vec<Gate> {
        let is_new = |gate: &&Gate| {
            !before
                .iter()
                .any(|old| old.is_same(gate) && old.is_beside(gate))
        };
        after
            .iter()
            .filter(is_new)
            .flat_map(|gate| gate.followed(change, 0))
            .collect()
    };
    let mut removed: BTreeMap<(&str, &str), Vec<&Gate>> = BTreeMap::new();
    for old in before.iter().filter(|gate| gate.is_armed()) {
        let mut heirs: Vec<&Gate> = after
            .iter()
            .filter(|gate| gate.is_same(old) && gate.is_beside(old))
            .collect();
        if heirs.iter().any(|gate| gate.text == old.text) {
            heirs.retain(|gate| gate.text == old.text);
        }
        if heirs.is_empty() {
            let newcomers = newcomers.get_or_init(follow_new);
            heirs.extend(newcomers.iter().filter(|gate| gate.is_same(old)));
            if heirs.is_empty() {
                heirs.extend(newcomers.iter().filter(|gate| gate.can_replace(old)));
            }
            let stands_in = |gate: &&Gate| {
                (gate.includes(old) || old.kind == Kind::Unknown) && gate.shortfall(old).is_none()
            };
            heirs.extend(
                after
                    .iter()
                    .chain(others.get_or_init(unchanged))
                    .filter(stands_in),
            );
        }
        let shortfalls: Option<Vec<(&Gate, Limit)>> = heirs
            .iter()
            .map(|gate| Some((*gate, gate.shortfall(old)?)))
            .collect();
        match shortfalls.as_deref() {
            None => {}
            Some([]) => removed
                .entry((&old.site.path, &old.site.place))
                .or_default()
                .push(old),
            Some([(gate, limit), ..]) => {
                if let Some(edit) = edits.iter().find(|edit| edit.path == gate.site.path) {
                    review.report_at(
                        edit,
                        &limit.needle,
                        format!(
                            "{} in {} {}",
                            code(&old.text),
                            gate.site.place,
                            limit.effect
                        ),
                    );
                }
            }
        }
    }
    for ((path, place), gates) in removed {
        let mut texts: Vec<&str> = gates.iter().map(|gate| gate.text.as_str()).collect();
        texts.dedup();
        if let Some(edit) = edits.iter().find(|edit| edit.path == path) {
            review
                .cosmetic_if(gates.iter().all(|gate| gate.is_cosmetic()))
                .report_list(edit, &format!("{place} no longer runs"), texts);
        }
    }
}
