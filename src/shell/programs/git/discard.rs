//! The git subcommands that can throw away work or history. Git is asked whether there is any to lose.

use crate::git::{self, ChangedFile};
use crate::shell::effect::{Deed, Effect};
use crate::shell::programs::described::Stash;
use crate::shell::programs::{Model, Options};
use crate::shell::value::Value;
use crate::shell::workspace::{Mode, is_disposable};

/// False if this use of the verb is none of them.
pub fn model(model: &mut Model, verb: &str, args: &[Value]) -> bool {
    let options = Options::parse(
        args,
        if verb == "clean" {
            &["-e", "--exclude"]
        } else {
            &[
                "-b",
                "-B",
                "-s",
                "-c",
                "-C",
                "--source",
                "--orphan",
                "--create",
                "--force-create",
            ]
        },
    );
    match (verb, options.word(0)) {
        ("reflog" | "prune" | "filter-repo", _)
            if options.has(&["-n", "--dry-run", "--analyze"]) => {}
        ("reset", _) => reset(model, &options),
        ("checkout", _) => checkout(model, &options),
        ("switch", _) => {
            if options.may_have(&["-f", "--force", "--discard-changes"]) {
                discards(model, &[], any_change);
            }
            resets_branch(model, options.value(&["-C", "--force-create"]));
            model.described.switches_to = options
                .value(&["-c", "-C", "--create", "--force-create"])
                .or(options.operands.first())
                .cloned();
        }
        ("restore", _)
            if options.may_have(&["-S", "--staged"])
                && !options.may_have(&["-W", "--worktree"]) => {}
        ("restore", _) => {
            discards(
                model,
                &options.operands,
                if options.has(&["-S", "--staged"]) {
                    any_change
                } else {
                    unstaged
                },
            );
            replaces_from(model, options.value(&["-s", "--source"]), &options.operands);
        }
        ("clean", _) => clean(model, &options),
        ("rm", _) if options.has(&["--cached", "-n", "--dry-run"]) => {}
        ("rm", _) => {
            if options.may_have(&["-f", "--force"]) {
                discards(model, &options.operands, any_change);
            }
            model.access_all(&options.operands, Mode::Delete);
        }
        ("checkout-index", _) if options.has(&["-f", "--force"]) => {
            discards(model, &options.operands, any_change)
        }
        ("read-tree", _) if options.has(&["--reset"]) && options.has(&["-u"]) => {
            discards(model, &[], any_change)
        }
        ("stash", "clear" | "drop") => model.does(Deed::WorkLoss, "deletes stashed work"),
        ("stash", _) => {
            model.described.stash = Some(stash(model, args));
        }
        ("worktree", "remove") if options.may_have(&["-f", "--force"]) => {
            let folder = options.operands.get(1).and_then(|name| model.folder(name));
            let is_clean = |folder: &std::path::PathBuf| {
                git::changed_files(folder, &[]).is_some_and(|files| files.is_empty())
                    && git::has_untracked_files(folder, &[], false) == Some(false)
            };
            if !folder.as_ref().is_some_and(is_clean) {
                model.does(
                    Deed::WorkLoss,
                    "deletes a worktree with its uncommitted work",
                );
            }
        }
        ("submodule", "deinit") if options.has(&["-f", "--force"]) => {
            model.does(Deed::WorkLoss, "discards the changes in submodules")
        }
        ("branch", _) => branch(model, &Options::parse(args, &[])),
        ("filter-branch" | "filter-repo", _) => {
            model.does(Deed::HistoryLoss, "rewrites the history")
        }
        ("update-ref", name)
            if options.has(&["-d", "--stdin"])
                || name == "HEAD"
                || name.starts_with("refs/heads/") =>
        {
            model.does(
                Deed::HistoryLoss,
                "moves or deletes a ref without any check",
            )
        }
        ("reflog", "expire" | "delete" | "drop") => model.does(
            Deed::HistoryLoss,
            "erases the record by which lost commits are found",
        ),
        ("gc", _)
            if options
                .value(&["--prune"])
                .is_some_and(|age| matches!(age.as_str(), "now" | "all")) =>
        {
            model.does(Deed::HistoryLoss, "erases unreachable commits for good")
        }
        ("prune", _) => model.does(Deed::HistoryLoss, "erases unreachable commits for good"),
        _ => {
            return matches!(
                verb,
                "gc" | "prune" | "update-ref" | "read-tree" | "checkout-index"
            );
        }
    }
    true
}

/// What a `git stash` takes out of the work tree. One that is partial, or that puts work back, takes nothing.
fn stash(model: &Model, args: &[Value]) -> Stash {
    let options = Options::parse(args, &["-m", "--message"]);
    let takes_all = (matches!(options.word(0), "" | "push") && options.operands.len() < 2
        || options.word(0) == "save")
        && options.only(&[
            "-u",
            "-a",
            "-q",
            "-m",
            "--include-untracked",
            "--all",
            "--quiet",
            "--message",
        ]);
    Stash {
        work_tree: work_tree(model).filter(|_| takes_all).map(Into::into),
        has_untracked: options.has(&["-u", "-a", "--include-untracked", "--all"]),
    }
}

fn work_tree<'a>(model: &'a Model) -> Option<&'a std::path::Path> {
    crate::base::paths::work_tree_root(model.cwd.as_deref()?)
}

/// The stash that an earlier part of the command line made of this work tree.
fn earlier_stash<'a>(model: &'a Model) -> Option<&'a Stash> {
    let stash = model.earlier_stash()?;
    (stash.work_tree.as_deref()? == work_tree(model)?).then_some(stash)
}

fn any_change(file: &ChangedFile) -> bool {
    file.is_staged || file.is_unstaged
}

fn unstaged(file: &ChangedFile) -> bool {
    file.is_unstaged
}

/// Another commit's version of a file is as much a change as an edit is.
fn replaces_from(model: &mut Model, source: Option<&Value>, pathspecs: &[Value]) {
    if source.is_some_and(|source| !matches!(source.as_str(), "HEAD" | "@")) {
        model.access_all(pathspecs, Mode::Create);
    }
}

fn known(values: &[Value]) -> Option<Vec<&str>> {
    values.iter().map(Value::known).collect()
}

fn discards(model: &mut Model, pathspecs: &[Value], is_lost: fn(&ChangedFile) -> bool) {
    if earlier_stash(model).is_some() {
        return;
    }
    let changed = model
        .cwd
        .as_deref()
        .and_then(|cwd| git::changed_files(cwd, &known(pathspecs).unwrap_or_default()));
    // That git has nothing to say of a file which is not there proves nothing about the one that was meant.
    let is_absent = |name: &Value| {
        !name.contains(['*', ':']) && model.folder(name).is_some_and(|path| !path.exists())
    };
    let changed = changed.filter(|files| !files.is_empty() || !pathspecs.iter().any(is_absent));
    match changed.map(|files| files.iter().filter(|file| is_lost(file)).count()) {
        Some(0) => {}
        Some(lost) => model.does(
            Deed::WorkLoss,
            &format!(
                "discards uncommitted changes in {}",
                crate::base::text::count(lost, "file")
            ),
        ),
        None if model.is_in_scratch_folder() => {}
        None => model.does(Deed::WorkLoss, "discards any uncommitted changes"),
    }
}

fn reset(model: &mut Model, options: &Options) {
    if !options.may_have(&["--hard"]) {
        return;
    }
    let effects = model.described.effects.len();
    discards(model, &[], any_change);
    let target = options.operands.first().filter(|target| {
        !matches!(target.as_str(), "HEAD" | "@") && model.described.effects.len() == effects
    });
    let drops_commits = |target: &Value| {
        git::has_own_commits(
            model.cwd.as_deref()?,
            &model.current_branch()?,
            &[target.known()?],
        )
    };
    if target.is_some_and(|target| drops_commits(target) != Some(false))
        && !model.is_in_scratch_folder()
    {
        model.does(Deed::HistoryLoss, "drops commits that no other branch has");
    }
}

fn checkout(model: &mut Model, options: &Options) {
    let revisions = options.separator.unwrap_or_else(|| {
        usize::from(
            options
                .operands
                .first()
                .is_some_and(|name| is_revision(model, name)),
        )
    });
    let pathspecs = options.from(revisions);
    if options.has(&["--ours", "--theirs"]) && !pathspecs.is_empty() {
        return;
    }
    if !pathspecs.is_empty() {
        discards(
            model,
            pathspecs,
            if revisions > 0 { any_change } else { unstaged },
        );
        replaces_from(model, options.operands[..revisions].first(), pathspecs);
    } else {
        resets_branch(model, options.value(&["-B"]));
        if options.may_have(&["-f", "--force"]) || options.has(&["-p", "--patch"]) {
            discards(model, &[], any_change);
        }
        model.described.switches_to = options
            .value(&["-b", "-B"])
            .or(options.operands.first())
            .cloned();
    }
}

fn clean(model: &mut Model, options: &Options) {
    let finds = || {
        git::has_untracked_files(
            model.cwd.as_deref()?,
            &known(&options.operands)?,
            options.has(&["-x", "-X"]),
        )
    };
    let is_build_output = |name: &Value| !name.contains("..") && name.split('/').any(is_disposable);
    let only_build_output =
        !options.operands.is_empty() && options.operands.iter().all(is_build_output);
    let is_stashed = earlier_stash(model).is_some_and(|stash| stash.has_untracked)
        && !options.has(&["-x", "-X"]);
    if options.has(&["-n", "--dry-run"]) {
        model.access(&".".into(), Mode::List);
        model.only_reads_if(options.only(&[
            "-n",
            "-d",
            "-f",
            "-x",
            "-X",
            "-e",
            "--dry-run",
            "--force",
            "--exclude",
        ]));
        return;
    }
    if !only_build_output && !is_stashed && finds() != Some(false) {
        model.does(
            Deed::WorkLoss,
            "deletes untracked files, which git cannot bring back",
        );
    }
    if options.may_have(&["-x", "-X"]) {
        // A pattern, or no pathspec at all, may reach anything below the current folder.
        let named = options.operands.iter().map(|name| {
            let is_pattern = name.contains(['*', '?', '[', ':']);
            model.folder(name).filter(|_| !is_pattern)
        });
        let named = named
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty());
        let reached = named.unwrap_or_else(|| model.cwd.iter().cloned().collect());
        let effects = reached.into_iter().map(Effect::ClearsIgnored);
        model.described.effects.extend(effects);
    }
}

fn branch(model: &mut Model, options: &Options) {
    let forces = options.may_have(&["-f", "--force"]);
    if options.has(&["-r", "--remotes"]) {
        return;
    }
    if options.has(&["-D"]) || forces && options.may_have(&["-d", "--delete"]) {
        if !options.operands.iter().all(|name| is_spare(model, name))
            && !model.is_in_scratch_folder()
        {
            model.does(
                Deed::HistoryLoss,
                "drops a branch whether or not it was merged",
            );
        }
    } else if options.has(&["-M", "-C"]) || forces && options.has(&["-m", "-c", "--move", "--copy"])
    {
        // `git branch -M main` on `main` changes nothing.
        let source = options
            .operands
            .iter()
            .rev()
            .nth(1)
            .map(Value::shown)
            .or_else(|| model.current_branch());
        resets_branch(
            model,
            options
                .operands
                .last()
                .filter(|name| Some(&name.text) != source.as_ref()),
        );
    } else if forces {
        resets_branch(model, options.operands.first());
    }
}

/// Points a branch at another commit, or creates it.
fn resets_branch(model: &mut Model, name: Option<&Value>) {
    let Some(name) = name.filter(|_| !model.is_in_scratch_folder()) else {
        return;
    };
    let is_new = (model.cwd.as_deref().zip(name.known()))
        .is_some_and(|(cwd, name)| !git::names_commit(cwd, &format!("refs/heads/{name}")));
    if !is_new && !is_spare(model, name) {
        model.does(
            Deed::HistoryLoss,
            "replaces a branch whether or not it was merged",
        );
    }
}

/// Whether other refs have all of a branch's commits. The branch in use may yet get more from the same command.
fn is_spare(model: &Model, name: &Value) -> bool {
    let Some((cwd, name)) = model.cwd.as_deref().zip(name.known()) else {
        return false;
    };
    !model.workspace.settings.protected_branches.contains(name)
        && git::has_own_commits(cwd, name, &[]) == Some(false)
        && git::current_branch(cwd).as_deref() != Some(name)
}

/// A name that is both a file and a commit is the commit to `git checkout`.
fn is_revision(model: &Model, name: &Value) -> bool {
    let is_file = model.folder(name).is_some_and(|path| path.exists())
        || name.contains('*')
        || name.starts_with(':');
    !is_file
        || model
            .cwd
            .as_deref()
            .is_some_and(|cwd| git::names_commit(cwd, name))
}
