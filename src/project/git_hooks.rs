//! Git hooks that are kept in the repository, as scripts or in a hook manager's settings.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::{formats, hook_line};
use crate::base::documents::{entries, items, plain, strings};
use crate::base::paths;

/// The hooks that can refuse.
const HOOK_NAMES: &[&str] = &[
    "pre-commit",
    "commit-msg",
    "pre-push",
    "pre-merge-commit",
    "pre-rebase",
];
const HOOK_FOLDERS: &[&str] = &[
    ".husky",
    ".githooks",
    "githooks",
    ".hooks",
    "hooks",
    "git-hooks",
    ".git-hooks",
];
/// What a package's `prepare` script calls to install the hooks.
const INSTALLERS: &[&str] = &["husky", "lefthook", "simple-git-hooks", "core.hooksPath"];
const LEFTHOOK_FILE_LISTS: &[&str] = &[
    "{staged_files}",
    "{push_files}",
    "{all_files}",
    "{files}",
    "{1}",
];
/// Lefthook may skip a job during these, when no one is writing code.
const GIT_STATES: &[&str] = &["merge", "rebase", "merge-commit"];

#[derive(Clone, Copy, PartialEq)]
pub enum HookFile {
    Script,
    PreCommit,
    Lefthook,
    SimpleGitHooks,
    LintStaged,
    Package,
}

#[derive(Default)]
pub struct Hooks {
    pub jobs: Vec<HookJob>,
    /// The program with which a package's scripts install the hooks.
    pub installer: Option<&'static str>,
}

/// One thing that a hook runs.
#[derive(Clone, Default)]
pub struct HookJob {
    pub hook: String,
    pub script: String,
    /// The command line that starts the script's shell, such as `sh -e`.
    pub shell: String,
    /// The name of a ready-made check that runs in place of a script, with its arguments.
    pub ready_made: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The setting that keeps it from running.
    pub skipped_by: Option<&'static str>,
    /// The patterns of the paths that it leaves out.
    pub excluded: Vec<String>,
    /// Other settings that make it run less often, such as `only: main`.
    pub restrictions: Vec<Restriction>,
}

#[derive(Clone)]
pub struct Restriction {
    pub key: &'static str,
    pub value: String,
}

impl HookFile {
    pub fn of(path: &str) -> Option<Self> {
        let name = paths::file_name(path).trim_start_matches('.');
        let folder = paths::file_name(paths::parent(path));
        Some(match name {
            "pre-commit-config.yaml" => Self::PreCommit,
            "lefthook.yml" | "lefthook.yaml" | "lefthook.toml" | "lefthook.json" => Self::Lefthook,
            "simple-git-hooks.json" => Self::SimpleGitHooks,
            "package.json" => Self::Package,
            _ if name.starts_with("lintstagedrc") || name.starts_with("lint-staged.config.") => {
                Self::LintStaged
            }
            _ if HOOK_NAMES.contains(&name) && HOOK_FOLDERS.contains(&folder) => Self::Script,
            _ => return None,
        })
    }

    pub fn parse(self, path: &str, text: &str) -> Result<Hooks> {
        let mut hooks = Hooks::default();
        let settings = match self {
            Self::Script => Value::Null,
            _ => formats::parse(path, text)?,
        };
        match self {
            Self::Script => hooks.jobs.push(script(path, text)),
            Self::PreCommit => hooks.add_pre_commit(&settings),
            Self::Lefthook | Self::SimpleGitHooks => hooks.add_table(&settings),
            Self::LintStaged => hooks.add_lint_staged(&formats::merged(&settings)),
            Self::Package => hooks.add_package(&settings),
        }
        for job in &mut hooks.jobs {
            job.script = hook_line::without_lookup(&job.script);
        }
        Ok(hooks)
    }
}

/// Whether git starts the hook script itself, and so passes over it unless it is executable.
/// Since version 9, husky hands its scripts to a shell. Before that, each of them loaded `husky.sh`.
pub fn needs_run_bit(path: &str, text: &str) -> bool {
    HookFile::of(path) == Some(HookFile::Script) && (!is_husky(path) || text.contains("husky.sh"))
}

fn is_husky(path: &str) -> bool {
    paths::file_name(paths::parent(path)) == ".husky"
}

fn script(path: &str, text: &str) -> HookJob {
    HookJob {
        shell: if is_husky(path) { "sh -e" } else { "sh" }.to_owned(),
        script: text.to_owned(),
        ..HookJob::new(paths::file_name(path))
    }
}

impl HookJob {
    fn new(hook: &str) -> Self {
        Self {
            hook: hook.to_owned(),
            ..Self::default()
        }
    }
}

impl Hooks {
    fn add_package(&mut self, manifest: &Value) {
        self.add_table(&manifest["husky"]["hooks"]);
        self.add_table(&manifest["simple-git-hooks"]);
        self.add_lint_staged(&manifest["lint-staged"]);
        let scripts: String = entries(&manifest["scripts"])
            .filter(|(name, _)| name.ends_with("prepare") || name.ends_with("install"))
            .map(|(_, script)| plain(script))
            .collect();
        self.installer = INSTALLERS.iter().copied().find(|it| scripts.contains(it));
    }

    /// A table with a key for each hook.
    fn add_table(&mut self, table: &Value) {
        for (name, hook) in entries(table).filter(|(name, _)| HOOK_NAMES.contains(&name.as_str())) {
            self.add_lefthook(HookJob::new(name), hook);
        }
    }

    fn add_lint_staged(&mut self, table: &Value) {
        for command in entries(table).flat_map(|(_, commands)| items(commands)) {
            let mut job = HookJob::new("lint-staged");
            match command.as_str() {
                Some(script) => job.script = script.to_owned(),
                // A function works out the command, which may be any check.
                None => job.ready_made = vec!["check".to_owned()],
            }
            self.jobs.push(job);
        }
    }

    /// A plain command, or a lefthook hook, group or job. `job` holds what it inherits.
    fn add_lefthook(&mut self, mut job: HookJob, settings: &Value) {
        if settings["skip"] == true || settings["only"] == false {
            job.skipped_by = Some("skip");
        }
        for key in ["skip", "only", "exclude_tags"] {
            let values = items(&settings[key]).iter().filter(|it| !it.is_boolean());
            let values = values
                .map(plain)
                .filter(|it| !GIT_STATES.contains(&it.as_str()));
            job.restrictions
                .extend(values.map(|value| Restriction { key, value }));
        }
        job.excluded.extend(strings(&settings["exclude"]));
        let variables = entries(&settings["env"]);
        job.env
            .extend(variables.map(|(name, value)| (name.clone(), plain(value))));

        if let Some(command) = settings.as_str().or(settings["run"].as_str()) {
            let lists = LEFTHOOK_FILE_LISTS.iter();
            let script = lists.fold(command.to_owned(), |script, list| {
                script.replace(list, "$1")
            });
            self.jobs.push(HookJob {
                script,
                ..job.clone()
            });
        }
        let scripts = entries(&settings["scripts"]).map(|(name, _)| name.as_str());
        for name in scripts.chain(settings["script"].as_str()) {
            let ready_made = vec![name.to_owned()];
            self.jobs.push(HookJob {
                ready_made,
                ..job.clone()
            });
        }
        let commands = entries(&settings["commands"]).map(|(_, command)| command);
        for inner in commands
            .chain(items(&settings["jobs"]))
            .chain(settings.get("group"))
        {
            self.add_lefthook(job.clone(), inner);
        }
    }

    fn add_pre_commit(&mut self, settings: &Value) {
        let hooks = items(&settings["repos"])
            .iter()
            .flat_map(|repo| items(&repo["hooks"]));
        self.jobs
            .extend(hooks.map(|hook| pre_commit_job(settings, hook)));
    }
}

fn pre_commit_job(settings: &Value, hook: &Value) -> HookJob {
    let mut job = HookJob::new("pre-commit");
    if strings(hook.get("stages").unwrap_or(&settings["default_stages"])) == ["manual"] {
        job.skipped_by = Some("stages: [manual]");
    }
    for scope in [settings, hook] {
        job.excluded.extend(alternatives(&plain(&scope["exclude"])));
        if let Some(files) = scope["files"].as_str() {
            job.restrictions.push(Restriction {
                key: "files",
                value: files.to_owned(),
            });
        }
    }
    let args = strings(&hook["args"]);
    // In these two languages, the entry is a message or a pattern.
    let is_command = !matches!(hook["language"].as_str(), Some("fail" | "pygrep"));
    match hook["entry"].as_str().filter(|_| is_command) {
        Some(entry) => job.script = format!("{entry} {}", args.join(" ")),
        None => job.ready_made = [vec![plain(&hook["id"])], args].concat(),
    }
    job
}

/// The branches of a regular expression such as `(?x)^(docs/|vendor/)$`.
fn alternatives(pattern: &str) -> Vec<String> {
    let pattern = pattern.replace("(?x)", "");
    let is_frame = |c: char| c.is_whitespace() || "^$()".contains(c);
    let branches = pattern
        .split('|')
        .map(|branch| branch.trim_matches(is_frame));
    branches
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}
