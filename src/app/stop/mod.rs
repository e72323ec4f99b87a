//! The end of an agent's turn: judges all that changed since the conversation began, and decides
//! whether the agent may finish.

mod baseline;
mod outcome;
mod vanished;
mod verdict;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

pub use baseline::begin;

use crate::app::agent::{Answer, Decision};
use crate::app::state::{Session, Start, log};
use crate::git::Repo;
use crate::policy::HookSource;
use crate::secrets::Scanner;
use baseline::Baseline;

/// Clients cut a reason at 10,000 characters.
const MAX_REASON: usize = 9500;

pub struct Turn<'a> {
    pub session: &'a str,
    /// The project that the event's folder belongs to.
    pub root: &'a Path,
    pub cwd: &'a Path,
    pub source: HookSource<'a>,
    /// The client says that a hook has already sent the agent back in this turn.
    pub is_repeat: bool,
    /// What the agent last told the person, if the client passes it on.
    pub last_message: &'a str,
    /// The commands of the agent's tasks that are still running.
    pub background: &'a [String],
}

pub fn answer(turn: &Turn, answer: &mut Answer) {
    let began = Instant::now();
    let mut reasons = Vec::new();
    let starts = Session::new(turn.session, turn.root)
        .map(|session| session.all_starts())
        .unwrap_or_default();
    let losses = starts.iter().map(|it| vanished::note(turn.session, it));
    losses.flatten().for_each(|note| answer.note(&note));
    for repo in work_trees(turn, &starts, answer) {
        let mut notes = Vec::new();
        let judged = judge(&repo, turn, began, &mut notes);
        answer.notes.extend(
            notes
                .iter()
                .map(|note| Scanner::default().redact(note).inert()),
        );
        match judged {
            Ok(reason) => reasons.extend(reason),
            Err(error) => note_failure(&error, answer),
        }
    }
    if !reasons.is_empty() {
        // A reason may have been read back from the session's state, which holds plain text.
        let reason = Scanner::default().redact(&reasons.join("\n\n"));
        answer.decision = Decision::Block(reason.shorten(MAX_REASON));
    }
}

fn note_failure(error: &anyhow::Error, answer: &mut Answer) {
    answer.note(&format!(
        "Banister could not check this turn's work: {error:#}"
    ));
}

/// The work tree that the agent is in, and those of the same repository that it was in before.
fn work_trees(turn: &Turn, starts: &[Start], answer: &mut Answer) -> Vec<Repo> {
    let mut repos = Vec::new();
    if turn.root.join(".git").exists() {
        match Repo::discover(turn.root) {
            Ok(repo) => repos.push(repo),
            Err(error) => note_failure(&error, answer),
        }
    }
    let current = repos.first().map(|repo| repo.common_dir.clone());
    let others = starts
        .iter()
        .filter(|start| start.root != turn.root && start.root.join(".git").exists());
    let related = others.filter(|start| {
        current
            .as_ref()
            .is_none_or(|repository| *repository == start.repository)
    });
    for start in related {
        match Repo::discover(&start.root) {
            Ok(repo) => repos.push(repo),
            Err(error) => note_failure(&error, answer),
        }
    }
    repos
}

/// The reason to send the agent back, if there is one.
fn judge(
    repo: &Repo,
    turn: &Turn,
    began: Instant,
    notes: &mut Vec<String>,
) -> Result<Option<String>> {
    let session = Session::new(turn.session, &repo.root)?;
    let baseline = Baseline::load(&session, repo, turn.cwd, turn.source.named)?;
    if baseline.is_unchanged() {
        return Ok(None);
    }
    let policy = baseline.policy(turn.source, notes);
    if policy.is_untrusted {
        notes.push("Banister ran none of this repository's checks, because its policy is not trusted. Read it, then run `banister trust`.".to_owned());
    }
    if turn
        .background
        .iter()
        .any(|command| !crate::app::dev_ports::is_only_a_server(command, &repo.root, &policy))
    {
        notes.push(
            "Banister has not checked this work yet, because background tasks are still running."
                .to_owned(),
        );
        return Ok(None);
    }
    let mut progress = session.progress();
    let version = baseline.version(&policy);
    let (outcome, is_fresh) = match session.outcome(&version) {
        Some(outcome) => (outcome, false),
        None => {
            let deadline =
                began + Duration::from_secs(policy.stop.timeout.get().min(u32::MAX.into()));
            (
                outcome::judge(&baseline, &policy, deadline, &mut progress)?,
                true,
            )
        }
    };
    if is_fresh {
        baseline.close();
        let _ = session.save_outcome(&outcome);
        notes.extend(outcome.warnings.iter().cloned());
    }
    notes.extend(
        outcome
            .gaps
            .iter()
            .map(|gap| format!("Banister could not check everything: {gap}.")),
    );
    let objections = verdict::decide(&outcome, turn.last_message, &policy, &mut progress, notes);
    let is_counted = session.save_progress(&progress).is_ok();
    if objections.is_empty() {
        return Ok(None);
    }
    let reason = verdict::reason(&objections, &policy, &progress);
    // Without a count of our own, only the client's flag keeps this from looping.
    if !is_counted && turn.is_repeat {
        notes.push(format!("Banister: the work is still red.\n{reason}"));
        return Ok(None);
    }
    let decision = log::Decision {
        verdict: "block",
        rules: objections.iter().map(|it| it.rule.clone()).collect(),
        command: "Stop",
        reasons: objections.iter().map(|it| it.headline.clone()).collect(),
    };
    log::record(&policy, &repo.root, decision);
    Ok(Some(reason))
}
