//! Git hooks kept in the repository, as scripts or in a hook manager's settings.

use serde_json::Value;

use super::commands::Shell;
use super::gates::{self, Gate, Site};
use super::tools::{self, Kind};
use super::values::{items, plain, strings};
use super::{Edit, Review, code};
use crate::base::documents::entries;
use crate::base::text::is_in;
use crate::base::{documents, paths};

/// The hooks that can refuse.
const HOOKS: &str = "pre-commit commit-msg pre-push pre-merge-commit pre-rebase";

pub fn holds(path: &str) -> bool {
    let name = paths::file_name(path).trim_start_matches('.');
    let is_script = is_in(name, HOOKS)
        && is_in(
            paths::file_name(paths::parent(path)),
            ".husky .githooks githooks .hooks hooks git-hooks",
        );
    is_script
        || is_in(
            name,
            "pre-commit-config.yaml lefthook.yml lefthook.yaml lefthook.toml lefthook.json",
        )
        || is_in(name, "package.json simple-git-hooks.json lintstagedrc.json")
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for edit in edits {
        let parse = match paths::extension(edit.path) {
            "json" => documents::json,
            "toml" => documents::toml,
            "yml" | "yaml" => documents::yaml,
            _ => {
                before.extend(script_gates(
                    edit.path,
                    edit.before.as_deref().unwrap_or_default(),
                ));
                after.extend(script_gates(
                    edit.path,
                    edit.after.as_deref().unwrap_or_default(),
                ));
                continue;
            }
        };
        // A new manifest had no hooks to lose, and one that breaks is reported with its tasks.
        let is_manifest = edit.path.ends_with("package.json");
        if is_manifest
            && edit
                .after
                .as_deref()
                .is_some_and(|text| parse(text).is_err())
        {
            continue;
        }
        let Some((old, new)) = review.parse(edit, parse) else {
            continue;
        };
        before.extend(settings_gates(edit.path, &old));
        after.extend(settings_gates(edit.path, &new));
        if let (Some(installer), None, 1, false) =
            (installer(&old), installer(&new), edits.len(), new.is_null())
        {
            review.report(
                edit,
                format!("no script installs the git hooks with `{installer}` any more"),
            );
        }
    }
    gates::compare(&before, &after, &Vec::new, edits, review);
}

fn installer(manifest: &Value) -> Option<&'static str> {
    let scripts = ["prepare", "postinstall"]
        .map(|name| plain(&manifest["scripts"][name]))
        .concat();
    ["husky", "lefthook", "simple-git-hooks", "core.hooksPath"]
        .into_iter()
        .find(|name| scripts.contains(name))
}

fn site(path: &str, hook: &str) -> Site {
    Site::new(path, format!("the hook {}", code(hook)))
}

fn script_gates(path: &str, text: &str) -> Vec<Gate> {
    let shell = if path.contains(".husky/") {
        Shell::ERREXIT
    } else {
        Shell::started_as(text.lines().next().unwrap_or_default())
    };
    site(path, paths::file_name(path)).gates(text, shell)
}

fn settings_gates(path: &str, settings: &Value) -> Vec<Gate> {
    if path.ends_with("pre-commit-config.yaml") {
        return pre_commit_gates(path, settings);
    }
    let mut gates = Vec::new();
    let tables = [
        settings,
        &settings["husky"]["hooks"],
        &settings["simple-git-hooks"],
    ];
    for (name, hook) in tables
        .into_iter()
        .flat_map(entries)
        .filter(|(name, _)| is_in(name, HOOKS))
    {
        lefthook_gates(site(path, name), hook, &mut gates);
    }
    let staged = if path.ends_with("lintstagedrc.json") {
        settings
    } else {
        &settings["lint-staged"]
    };
    for command in entries(staged).flat_map(|(_, commands)| strings(commands)) {
        gates.extend(site(path, "lint-staged").gates(&command, Shell::default()));
    }
    gates
}

/// A plain command, or a lefthook hook, group or job.
fn lefthook_gates(mut site: Site, job: &Value, gates: &mut Vec<Gate>) {
    if job["skip"] == true || job["only"] == false {
        site.skip("it has `skip`", "skip");
    }
    for key in ["skip", "only", "exclude", "exclude_tags"] {
        for value in strings(&job[key])
            .iter()
            .filter(|value| !is_in(value, "true false merge rebase merge-commit"))
        {
            let setting = format!("{key}: {value}");
            site.limit(&setting, format!("is limited by {}", code(&setting)), key);
        }
    }
    entries(&job["env"]).for_each(|(name, value)| site.set_variable(name, &plain(value)));
    let command = job.as_str().or(job["run"].as_str()).unwrap_or_default();
    let command = [
        "{staged_files}",
        "{push_files}",
        "{all_files}",
        "{files}",
        "{1}",
    ]
    .iter()
    .fold(command.to_owned(), |it, files| it.replace(files, "$1"));
    gates.extend(site.gates(&command, Shell::default()));
    for script in entries(&job["scripts"])
        .map(|(name, _)| name.as_str())
        .chain(job["script"].as_str())
    {
        gates.push(site.gate(tools::kind_of_name(script).unwrap_or(Kind::General), script));
    }
    let commands = entries(&job["commands"]).map(|(_, command)| command);
    for inner in commands.chain(items(&job["jobs"])).chain(job.get("group")) {
        lefthook_gates(site.clone(), inner, gates);
    }
}

fn pre_commit_gates(path: &str, settings: &Value) -> Vec<Gate> {
    let mut gates = Vec::new();
    for hook in items(&settings["repos"])
        .iter()
        .flat_map(|repo| items(&repo["hooks"]))
    {
        let id = plain(&hook["id"]);
        let mut site = site(path, "pre-commit");
        if strings(hook.get("stages").unwrap_or(&settings["default_stages"])) == ["manual"] {
            site.skip("its only stage is `manual`", "manual");
        }
        for scope in [settings, hook] {
            let excluded = plain(&scope["exclude"]).replace("(?x)", "");
            let parts = excluded
                .split('|')
                .map(|part| part.trim_matches(|c: char| c.is_whitespace() || "^$()".contains(c)));
            for part in parts.filter(|part| !part.is_empty()) {
                site.limit(part, format!("now excludes {}", code(part)), part);
            }
            if let Some(files) = scope["files"].as_str() {
                let key = if files.contains("^$") {
                    "no files"
                } else {
                    "files"
                };
                site.limit(
                    key,
                    format!("is now limited to the files {}", code(files)),
                    "files",
                );
            }
        }
        let args = strings(&hook["args"]).join(" ");
        if let Some(entry) = hook["entry"]
            .as_str()
            .filter(|_| !is_in(&plain(&hook["language"]), "fail pygrep"))
        {
            gates.extend(site.gates(&format!("{entry} {args}"), Shell::default()));
            continue;
        }
        if args.contains("--exit-zero") {
            site.ignore_failure("it has `--exit-zero`", "--exit-zero");
        }
        let kind = if id.starts_with("detect-") {
            Some(Kind::Security)
        } else {
            tools::kind_of_name(&id)
        };
        gates.push(
            site.gate(
                kind.filter(|kind| *kind != Kind::General)
                    .unwrap_or(Kind::Lint),
                &id,
            ),
        );
    }
    gates
}
