//! `packages.locked-installs: pass`: an install that brings only what a committed lock file names.

use std::path::Path;

use super::allowed::is_plain;
use crate::base::{paths, text};
use crate::git;
use crate::shell::programs::{Deed, Effect};
use crate::shell::workspace::{Mode, Workspace};
use crate::shell::{Analysis, Call, Step};

struct Installer {
    program: &'static str,
    /// The empty one stands for a call without a verb.
    verbs: &'static [&'static str],
    manifest: &'static str,
    /// One of them must be there.
    lock_files: &'static [&'static str],
    /// Files that can point it at another registry, or make it run code.
    settings: &'static [&'static str],
}

#[rustfmt::skip]
const INSTALLERS: &[Installer] = &[
    Installer {
        program: "npm", verbs: &["ci", "clean-install", "install", "i"], manifest: "package.json",
        lock_files: &["package-lock.json", "npm-shrinkwrap.json"], settings: &[".npmrc"],
    },
    Installer {
        program: "pnpm", verbs: &["install", "i"], manifest: "package.json",
        lock_files: &["pnpm-lock.yaml"], settings: &[".npmrc", ".pnpmfile.cjs", "pnpm-workspace.yaml"],
    },
    Installer {
        program: "yarn", verbs: &["install", ""], manifest: "package.json",
        lock_files: &["yarn.lock"], settings: &[".npmrc", ".yarnrc", ".yarnrc.yml"],
    },
    Installer {
        program: "bun", verbs: &["install", "i"], manifest: "package.json",
        lock_files: &["bun.lock", "bun.lockb"], settings: &[".npmrc", "bunfig.toml"],
    },
    Installer {
        program: "deno", verbs: &["install"], manifest: "deno.json",
        lock_files: &["deno.lock"], settings: &[".npmrc", "package.json"],
    },
    Installer {
        program: "uv", verbs: &["sync"], manifest: "pyproject.toml",
        lock_files: &["uv.lock"], settings: &["uv.toml"],
    },
    Installer {
        program: "poetry", verbs: &["install", "sync"], manifest: "pyproject.toml",
        lock_files: &["poetry.lock"], settings: &["poetry.toml"],
    },
    Installer {
        program: "pdm", verbs: &["install", "sync"], manifest: "pyproject.toml",
        lock_files: &["pdm.lock"], settings: &["pdm.toml"],
    },
    Installer {
        program: "pipenv", verbs: &["install", "sync"], manifest: "Pipfile",
        lock_files: &["Pipfile.lock"], settings: &[],
    },
    Installer {
        program: "pixi", verbs: &["install"], manifest: "pixi.toml",
        lock_files: &["pixi.lock"], settings: &[],
    },
    Installer {
        program: "bundle", verbs: &["install", ""], manifest: "Gemfile",
        lock_files: &["Gemfile.lock"], settings: &[".bundle/config"],
    },
    Installer {
        program: "composer", verbs: &["install"], manifest: "composer.json",
        lock_files: &["composer.lock"], settings: &[],
    },
    Installer {
        program: "pod", verbs: &["install"], manifest: "Podfile",
        lock_files: &["Podfile.lock"], settings: &[],
    },
    Installer {
        program: "mix", verbs: &["deps.get"], manifest: "mix.exs",
        lock_files: &["mix.lock"], settings: &[],
    },
];

/// Options that neither add a package nor change where packages come from or go.
#[rustfmt::skip]
const PLAIN_OPTIONS: &[&str] = &[
    "-q", "-r", "--quiet", "--silent", "--verbose", "--no-progress", "--no-audit", "--no-fund",
    "--no-interaction", "--non-interactive", "--no-ansi", "--frozen", "--frozen-lockfile", "--locked",
    "--immutable", "--deploy", "--deployment", "--offline", "--prefer-offline", "--prefer-dist",
    "--ignore-scripts", "--no-scripts", "--production", "--prod", "--dev", "--no-dev", "--no-root",
    "--all-extras", "--all-groups", "--all-packages", "--workspaces", "--recursive", "--sync",
    "--legacy-peer-deps", "--no-install-project", "--require-hashes", "--no-deps",
];
/// The same, for those whose value selects a part of the lock file or a manner of working.
#[rustfmt::skip]
const PLAIN_VALUED_OPTIONS: &[&str] = &[
    "--omit", "--include", "--loglevel", "--reporter", "--filter", "--workspace", "--extra",
    "--extras", "--group", "--with", "--without", "--only", "--jobs",
];

/// Whether the step at `index` is such an install, and nothing before it could have edited its files.
pub fn is_at(index: usize, analysis: &Analysis, workspace: &Workspace) -> bool {
    let Some(call) = analysis.steps[index].call.as_ref() else {
        return false;
    };
    let mut earlier = analysis.steps[..index].iter().enumerate();
    let wraps_another = |index: usize| analysis.wrappers.values().any(|outer| *outer == index);
    earlier.all(|(index, step)| keeps_files(step, wraps_another(index)))
        && is_plain(call, workspace)
        && follows_committed_lock(call, &workspace.root).unwrap_or(false)
}

/// An earlier install is judged by itself, and what a wrapper does is in the step that it starts.
fn keeps_files(step: &Step, is_wrapper: bool) -> bool {
    let writes = |effect: &Effect| matches!(effect, Effect::File(access) if !matches!(access.mode, Mode::Read | Mode::List | Mode::Mention));
    let installs = |effect: &Effect| matches!(effect, Effect::Deed(Deed::Install, _));
    let follows_lock =
        || step.call.as_ref().and_then(installer_of).is_some() && step.effects.iter().any(installs);
    !step.effects.iter().any(writes) && (step.only_reads || is_wrapper || follows_lock())
}

/// The words that are no options. `None` if an option is not a plain one.
fn operands(call: &Call) -> Option<Vec<&str>> {
    let mut operands = Vec::new();
    let mut words = call.args.iter().map(|arg| arg.as_str());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            _ if !word.starts_with('-') => operands.push(word),
            Some((name, _)) if PLAIN_VALUED_OPTIONS.contains(&name) => {}
            None if PLAIN_VALUED_OPTIONS.contains(&word) => drop(words.next()),
            None if PLAIN_OPTIONS.contains(&word) => {}
            _ => return None,
        }
    }
    Some(operands)
}

fn installer_of(call: &Call) -> Option<&'static Installer> {
    let installer = INSTALLERS
        .iter()
        .find(|it| it.program == call.path.as_str())?;
    let verb = match operands(call)?[..] {
        [] => "",
        [verb] => verb,
        _ => return None,
    };
    installer.verbs.contains(&verb).then_some(installer)
}

fn follows_committed_lock(call: &Call, root: &Path) -> Option<bool> {
    let cwd = paths::real(call.cwd.as_deref()?);
    // A repository that the agent cloned into the project has commits that nobody here reviewed.
    if paths::work_tree_root(&cwd) != Some(root) {
        return None;
    }
    if matches!(call.program.as_str(), "pip" | "pip3" | "uv")
        && let ["install", file] | ["pip", "install" | "sync", file] = operands(call)?[..]
    {
        let is_named = call
            .args
            .windows(2)
            .any(|pair| pair[0].as_str() == "-r" && pair[1].as_str() == file);
        return Some(
            is_named
                && git::are_committed(&cwd, &[file], &[])?
                && pins_all(&text::read(&cwd.join(file)).ok()?),
        );
    }
    let installer = installer_of(call)?;
    let folders = || {
        cwd.ancestors()
            .take_while(|folder| folder.starts_with(root))
    };
    let project = folders().find(|folder| folder.join(installer.manifest).exists())?;
    // A member of a workspace uses the lock file at the workspace's top.
    let has_lock = |folder: &&Path| {
        installer
            .lock_files
            .iter()
            .any(|name| folder.join(name).exists())
    };
    let top = folders()
        .skip_while(|folder| *folder != project)
        .find(has_lock)?;
    let names = || {
        installer
            .lock_files
            .iter()
            .chain(installer.settings)
            .chain([&installer.manifest])
    };
    let present = folders()
        .flat_map(|folder| names().map(move |name| folder.join(name)))
        .filter(|path| path.exists());
    let files: Vec<String> = present
        .map(|path| path.to_string_lossy().into_owned())
        .collect();
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let members = format!(":(glob)**/{}", installer.manifest);
    git::are_committed(
        top,
        &files,
        &[&members, ":(exclude,glob)**/node_modules/**"],
    )
}

/// A requirements file is its own lock file if it pins every package.
fn pins_all(requirements: &str) -> bool {
    requirements.lines().map(str::trim).all(|line| {
        let requirement = line.split(['#', ';']).next().unwrap_or_default();
        requirement.is_empty()
            || line.starts_with("--hash")
            || requirement.contains("==")
                && !requirement.contains(['*', '/'])
                && !line.starts_with('-')
    })
}
