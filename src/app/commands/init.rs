//! `init` and `uninstall`: show the edits, ask, and carry them out.

use std::fs::File;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::app::cli::{Consent, InitArgs};
use crate::app::file_change::Change;
use crate::app::report;
use crate::app::setup::binary::HomeCopy;
use crate::app::setup::{self, Choices, Edit, Plan, Receipt, dev_dependency};
use crate::base::{paths, text};
use crate::checks::{Ending, Job, Site};
use crate::git::Repo;
use crate::policy::Selection;
use crate::rules::Status;
use crate::secrets::Scanner;

const RECEIPT: &str = "banister-init.json";
/// The lines of a failed check's output that are shown.
const SHOWN_LINES: usize = 15;

/// What is set up: a repository, or else the home folder.
struct Place {
    root: PathBuf,
    repo: Option<Repo>,
    receipt_file: PathBuf,
    lock: Option<File>,
}

impl Place {
    fn find(consent: &Consent) -> Result<Self> {
        let (root, folder, repo) = if consent.user {
            let folders = std::env::home_dir().zip(paths::user_config_dir());
            let (home, folder) = folders.context("there is no home folder")?;
            (home, folder, None)
        } else {
            let repo = Repo::discover(".")?;
            (repo.root.clone(), repo.git_dir.clone(), Some(repo))
        };
        let mut place = Self {
            root,
            repo,
            receipt_file: folder.join(RECEIPT),
            lock: None,
        };
        // A run that waits for an answer must not hold up another, so it takes the lock afterwards.
        if consent.yes {
            place.lock();
        }
        Ok(place)
    }

    /// Waits for any other `init` or `uninstall` here. Not every file system can lock a folder.
    fn lock(&mut self) {
        let folder = self
            .repo
            .as_ref()
            .map_or(&self.root, |repo| &repo.common_dir);
        if self.lock.is_none() {
            self.lock = File::open(folder)
                .ok()
                .filter(|folder| folder.lock().is_ok());
        }
    }

    fn receipt(&self) -> Result<Receipt> {
        let mut receipt = Receipt::open(self.receipt_file.clone(), &self.root)?;
        receipt.is_private = self.repo.is_none();
        Ok(receipt)
    }

    fn plan(&self, choices: &Choices) -> Result<Plan> {
        match &self.repo {
            Some(repo) => Plan::for_repository(repo, choices),
            None => Ok(Plan::for_user(&self.root, choices)),
        }
    }
}

pub fn init(args: &InitArgs) -> Result<Status> {
    let mut place = Place::find(&args.consent)?;
    let choices = Choices {
        agents: &args.agent,
        action: args.action.as_deref(),
        with_template: args.template,
        is_strict: args.strict,
        omits_permissions: args.no_permissions,
    };
    let mut plan = place.plan(&choices)?;
    if args.print {
        let snippets = plan.items.iter().filter_map(|item| {
            Some(format!(
                "# {}\n{}\n",
                name(&item.path, &place.root),
                snippet(&item.change)?
            ))
        });
        report::say(&snippets.collect::<String>())?;
        return Ok(Status::Passed);
    }
    let mut steps = setup::prepare(&plan.items)?;
    if let Some(obstacle) = plan.obstacles.first() {
        bail!("nothing was changed, because {obstacle}");
    }
    if add_dev_dependency(&place, &args.consent)? {
        // The hooks now look for it there, and the project may have gained a lock file.
        plan = place.plan(&choices)?;
        steps = setup::prepare(&plan.items)?;
    }
    let edits = setup::combined(&steps);
    let copy = HomeCopy::wanted();
    plan.notes.extend(copy.iter().map(HomeCopy::notice));
    if edits.is_empty() && copy.is_none() {
        report::say(
            "Nothing to change: Banister is already set up. `banister doctor` tests it.\n",
        )?;
    } else if agree(&edits, &plan.notes, &place.root, &args.consent)? {
        place.lock();
        setup::ensure_unchanged(&edits)?;
        place.receipt()?.record(steps)?;
        edits.iter().try_for_each(setup::carry_out)?;
        place.lock = None;
        plan.next_steps.extend(copy.and_then(|copy| copy.make()));
        if plan.has_new_checks {
            plan.next_steps
                .extend(try_checks(&place.root, &args.consent)?);
        }
        plan.next_steps
            .push("Run `banister doctor` to see that it is live.".to_owned());
        let steps = plan
            .next_steps
            .iter()
            .map(|step| format!("- {}\n", text::inert(step)));
        report::say(&format!("Done. Next:\n{}", steps.collect::<String>()))?;
    }
    Ok(Status::Passed)
}

/// Offers to make Banister a dev dependency, and returns whether it has just become one.
fn add_dev_dependency(place: &Place, consent: &Consent) -> Result<bool> {
    let repo = place.repo.as_ref();
    let Some(command) = repo.and_then(|repo| dev_dependency::offer(&repo.root)) else {
        return Ok(false);
    };
    let question = format!(
        "Teammates and hosted agents can get Banister with the dev dependencies. Run `{command}`?"
    );
    if consent.dry_run {
        report::say(&format!("It would offer to run `{command}`.\n"))?;
        return Ok(false);
    } else if !consent.yes && ask(&question)? != Some(true) {
        return Ok(false);
    }
    let outcome = dev_dependency::add(&command, &place.root);
    report::say(&match &outcome {
        Ok(()) => format!("Added Banister to the dev dependencies, with `{command}`.\n"),
        Err(error) => format!(
            "Banister is not a dev dependency, because `{command}` failed: {}\n",
            text::one_line(&error.to_string())
        ),
    })?;
    Ok(outcome.is_ok())
}

/// Offers to run each check once, and returns what is left for the person to do about them.
fn try_checks(root: &Path, consent: &Consent) -> Result<Vec<String>> {
    let policy = super::local_policy(None, &Selection::default())?;
    let mut next_steps = Vec::new();
    for check in policy.checks.iter().filter(|check| !check.run.is_empty()) {
        let command = text::one_line(&check.run);
        // `--yes` agrees to the edits, and not to running the project's code.
        if consent.yes
            || ask(&format!("Run `{command}` once, to see that it works here?"))? != Some(true)
        {
            next_steps.push(format!("Run `{command}` once. If it fails, correct it in .banister.yml, or every pull request will fail too."));
            continue;
        }
        let job = Job {
            check: check.clone(),
            command: check.run.clone(),
            dir: check.dir.clone(),
        };
        let run = job.run(
            &Site {
                root,
                variables: &[],
            },
            &policy,
            None,
        )?;
        if matches!(run.ending, Ending::Passed) {
            report::say(&format!("`{command}` passed.\n"))?;
            continue;
        }
        let lines: Vec<&str> = run.output.lines().collect();
        let end = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n    ");
        report::say(&format!("`{command}` failed:\n    {end}\n"))?;
        next_steps.push(format!("Make `{command}` pass, or correct it in .banister.yml. Until then, every pull request fails."));
    }
    Ok(next_steps)
}

pub fn uninstall(consent: &Consent) -> Result<Status> {
    let mut place = Place::find(consent)?;
    let mut receipt = place.receipt()?;
    let is_assumed = receipt.is_empty();
    if is_assumed {
        let choices = Choices {
            agents: crate::app::agent::ALL,
            ..Choices::default()
        };
        receipt.assume(place.plan(&choices)?.items);
    }
    let (steps, mut notes) = receipt.undoing()?;
    let mut edits = setup::combined(&steps);
    edits.retain(|edit| edit.before != edit.after || edit.after.is_none());
    if is_assumed && !edits.is_empty() {
        notes.push("`init` did not run in this clone, so only Banister's hooks are removed. The policy, workflow and permissions stay.".to_owned());
    }
    if edits.is_empty() {
        let notes: String = notes
            .iter()
            .map(|note| text::one_line(note) + "\n")
            .collect();
        report::say(&format!("{notes}Nothing to remove.\n"))?;
    } else if agree(&edits, &notes, &place.root, consent)? {
        place.lock();
        setup::ensure_unchanged(&edits)?;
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

fn snippet(change: &Change) -> Option<String> {
    match change {
        Change::Json(value) => Some(format!("{value:#}\n")),
        Change::File(text)
        | Change::Lines { text, .. }
        | Change::Script(text)
        | Change::Displace(text, _) => Some(text.clone()),
        Change::Replace { .. } => None,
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
    require_yes("Make these changes?")?;
    Ok(true)
}

/// Any other answer is an error.
pub(super) fn require_yes(question: &str) -> Result<()> {
    let answer = ask(question)?;
    ensure!(
        answer.is_some() || std::io::stdin().is_terminal(),
        "nothing was changed, because nobody is here to ask; pass --yes"
    );
    ensure!(answer == Some(true), "nothing was changed");
    Ok(())
}

/// `None` if the input ends without an answer.
fn ask(question: &str) -> Result<Option<bool>> {
    report::print_to_stderr(&Scanner::default().redact(&format!("{question} [y/N] ")))?;
    let mut reply = String::new();
    let is_answered = std::io::stdin().read_line(&mut reply)? > 0;
    Ok(is_answered.then(|| matches!(reply.trim().to_lowercase().as_str(), "y" | "yes")))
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
