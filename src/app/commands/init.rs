//! `init` and `uninstall`: show the edits, ask, and carry them out.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::app::cli::{Consent, InitArgs};
use crate::app::file_change::Change;
use crate::app::report;
use crate::app::setup::{self, Edit, Plan, Receipt};
use crate::base::{paths, text};
use crate::git::Repo;
use crate::rules::Status;

/// The folder that is set up, its repository unless it is the home folder, and its receipt.
fn place(for_user: bool) -> Result<(PathBuf, Option<Repo>, Receipt)> {
    const RECEIPT: &str = "banister-init.json";
    if for_user {
        let (home, folder) = std::env::home_dir()
            .zip(paths::user_config_dir())
            .context("there is no home folder")?;
        return Ok((
            home.clone(),
            None,
            Receipt::open(folder.join(RECEIPT), &home)?,
        ));
    }
    let repo = Repo::discover(".")?;
    let receipt = Receipt::open(repo.git_dir.join(RECEIPT), &repo.root)?;
    Ok((repo.root.clone(), Some(repo), receipt))
}

pub fn init(args: &InitArgs) -> Result<Status> {
    let (root, repo, mut receipt) = place(args.consent.user)?;
    let home = env!("CARGO_PKG_REPOSITORY")
        .strip_prefix("https://github.com/")
        .unwrap_or(setup::UNKNOWN_ACTION);
    let action = args
        .action
        .clone()
        .unwrap_or_else(|| format!("{home}@v{}", env!("CARGO_PKG_VERSION")));
    let mut plan = match &repo {
        Some(repo) => Plan::for_repository(repo, &args.agent, &action, args.template)?,
        None => Plan::for_user(&root, &args.agent),
    };
    if args.print {
        let snippets = plan
            .items
            .iter()
            .map(|item| format!("# {}\n{}\n", name(&item.path, &root), snippet(&item.change)));
        report::say(&snippets.collect::<String>())?;
        return Ok(Status::Passed);
    }
    let edits = setup::prepare(&plan.items)?;
    if edits.is_empty() {
        report::say(
            "Nothing to change: Banister is already set up. `banister doctor` tests it.\n",
        )?;
    } else if agree(&edits, &plan.notes, &root, &args.consent)? {
        receipt
            .record(edits)?
            .iter()
            .try_for_each(setup::carry_out)?;
        plan.next_steps
            .push("Run `banister doctor` to see that it is live.".to_owned());
        report::say(&format!(
            "Done. Next:\n{}",
            plan.next_steps
                .iter()
                .map(|step| format!("- {}\n", text::inert(step)))
                .collect::<String>()
        ))?;
    }
    Ok(Status::Passed)
}

pub fn uninstall(consent: &Consent) -> Result<Status> {
    let (root, repo, mut receipt) = place(consent.user)?;
    let is_assumed = receipt.is_empty();
    if is_assumed {
        let agents = crate::app::agent::ALL;
        let plan = repo.as_ref().map_or_else(
            || Ok(Plan::for_user(&root, agents)),
            |repo| Plan::for_repository(repo, agents, "", false),
        )?;
        receipt.assume(plan.items);
    }
    let (edits, mut notes) = receipt.undoing()?;
    if is_assumed && !edits.is_empty() {
        notes.push("`init` did not run in this clone, so only Banister's hooks are removed. The policy, workflow and permissions stay.".to_owned());
    }
    if edits.is_empty() {
        report::say(&format!(
            "{}Nothing to remove.\n",
            notes
                .iter()
                .map(|note| text::one_line(note) + "\n")
                .collect::<String>()
        ))?;
    } else if agree(&edits, &notes, &root, consent)? {
        edits.iter().try_for_each(setup::carry_out)?;
        receipt.discard()?;
        report::say("Done.\n")?;
    }
    Ok(Status::Passed)
}

fn name(path: &Path, root: &Path) -> String {
    path.strip_prefix(root)
        .unwrap_or(path)
        .display()
        .to_string()
}

fn snippet(change: &Change) -> String {
    match change {
        Change::Json(value) => format!("{value:#}\n"),
        Change::File(text)
        | Change::Lines { text, .. }
        | Change::Script(text)
        | Change::Displace(text, _) => text.clone(),
    }
}

/// Shows the edits, and whether they are to be carried out.
fn agree(edits: &[Edit], notes: &[String], root: &Path, consent: &Consent) -> Result<bool> {
    let is_detailed = !consent.yes || consent.dry_run;
    let shown: String = edits
        .iter()
        .map(|edit| describe(edit, root, is_detailed))
        .chain(notes.iter().map(|note| text::one_line(note) + "\n"))
        .collect();
    report::say(&shown)?;
    if consent.dry_run {
        report::say("This was a dry run; nothing was changed.\n")?;
        return Ok(false);
    } else if consent.yes {
        return Ok(true);
    }
    report::print_to_stderr(&"Make these changes? [y/N] ".into())?;
    let mut reply = String::new();
    let is_answered = std::io::stdin().read_line(&mut reply)? > 0;
    ensure!(
        is_answered || std::io::stdin().is_terminal(),
        "nothing was changed, because nobody is here to ask; pass --yes"
    );
    if !matches!(reply.trim().to_lowercase().as_str(), "y" | "yes") {
        bail!("nothing was changed");
    }
    Ok(true)
}

fn describe(edit: &Edit, root: &Path, is_detailed: bool) -> String {
    let verb = match (&edit.before, &edit.after, &edit.moved) {
        (_, None, Some(_)) => "restore",
        (_, _, Some(_)) => "wrap",
        (None, ..) => "create",
        (_, None, _) => "delete",
        _ => "edit",
    };
    let (before, after) = (
        edit.before.as_deref().unwrap_or_default(),
        edit.after.as_deref().unwrap_or_default(),
    );
    let mut shown = format!("{verb} {}\n", text::one_line(&name(&edit.path, root)));
    if is_detailed {
        shown += &lines_only_in(before, after, '-');
        shown += &lines_only_in(after, before, '+');
    }
    shown
}

fn lines_only_in(own: &str, other: &str, sign: char) -> String {
    let lines: Vec<&str> = own.lines().collect();
    text::added_lines(other, own)
        .into_iter()
        .map(|number| format!("    {sign} {}\n", lines[number - 1]))
        .collect()
}
