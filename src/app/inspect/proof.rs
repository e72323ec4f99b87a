//! Proves the change with the checks that passed, and shows the result to the rules.

use anyhow::Result;

use super::Scope;
use crate::base::finding::Level;
use crate::checks::proof::{self, Proof, Request};
use crate::checks::{CheckRun, Memory, Pass};
use crate::git::{ChangeSet, Repo, Revision};
use crate::policy::{Occasion, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Report};

pub fn judge(
    repo: &Repo,
    scope: &Scope,
    change: &ChangeSet,
    policy: &Policy,
    occasion: Option<Occasion>,
    report: &mut Report,
) -> Result<Option<Proof>> {
    let fault_level = rules::find("untested-change")?.level_in(policy);
    let is_wanted = policy.enables("vacuous-test") || fault_level > Level::Off;
    let (Revision::Tree(head), true) = (&scope.head, is_wanted && !scope.is_inventory) else {
        return Ok(None);
    };
    // An agent or a push is kept waiting only for what can stop it.
    let breaks_lines = match occasion {
        Some(Occasion::Stop | Occasion::Push) => fault_level >= Level::Ask,
        Some(Occasion::Ci) | None => fault_level > Level::Off,
    };
    let request = Request {
        repo,
        head,
        change,
        policy,
        runs: &report.checks,
        breaks_lines,
        deadline: scope.deadline,
    };
    let Some(first) = report.checks.iter().find(|run| request.proves_with(run)) else {
        return Ok(None);
    };
    let proof = if scope.reuses_results {
        recall_or_prove(&request, first, &scope.base)?
    } else {
        proof::prove(&request)?
    };
    rules::judge(&Subject::Proof(&proof), policy, report);
    proof.gaps.iter().for_each(|gap| report.gap(gap));
    let summary = proof.summary();
    if !summary.is_empty() {
        report.note(summary);
    }
    report.proof = Some(proof.counts);
    Ok(Some(proof))
}

/// A proof that was made to its end is remembered under the first of its checks.
fn recall_or_prove(request: &Request, first: &CheckRun, base: &str) -> Result<Proof> {
    let repo = request.repo;
    let (Ok(before), Ok(after)) = (repo.files_id(Some(base)), repo.files_id(Some(request.head)))
    else {
        return proof::prove(request);
    };
    let files = format!(
        "the proof of {before} to {after} with {}",
        request.settings_id()
    );
    let mut memory = Memory::open(repo);
    if let Some(proof) = memory
        .recall(&first.job, &files)
        .and_then(|pass| pass.proof)
    {
        return Ok(proof);
    }
    let proof = proof::prove(request)?;
    if !proof.is_out_of_time && proof.gaps.is_empty() {
        let pass = Pass {
            proof: Some(proof.clone()),
            ..Pass::of(first)
        };
        memory.remember(&first.job, &files, pass, request.policy);
        memory.save(repo);
    }
    Ok(proof)
}
