//! One agent event. Whatever goes wrong, the answer is one that the client understands.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::agent::{Agent, Answer, Decision, Event, Kind};
use crate::cli::Selection;
use crate::config::{self, OnError, Policy, PolicyFile};
use crate::finding::Level;
use crate::guard::{self, Action, Verdict};
use crate::report::{self, Status, brief};
use crate::workspace::{self, Workspace};
use crate::{secrets, text};

const MAX_PAYLOAD_BYTES: u64 = 32 << 20;

/// `mistake` is a problem with the hook's own command line, which must not switch the guard off.
pub fn run(agent: Option<Agent>, config: Option<&Path>, mistake: Option<String>) -> Status {
    // The default handler would print the source position and hints to the agent.
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = std::panic::catch_unwind(|| respond(agent, config, mistake));
    match outcome
        .unwrap_or_else(|_| Err(anyhow::anyhow!("it failed on this call, which is a bug; the call was not checked")))
    {
        Ok(()) => Status::Passed,
        // Exit code 2 with a message is the one refusal that every client obeys.
        Err(error) => {
            let cause = secrets::Scanner::default().redact(&format!("{error:#}"));
            let _ = report::print_to_stderr(&format!("Banister: {}\n", text::inert(&cause)));
            Status::CouldNotCheck
        }
    }
}

fn respond(agent: Option<Agent>, config: Option<&Path>, mistake: Option<String>) -> Result<()> {
    let mut answer = Answer { notes: mistake.into_iter().collect(), ..Answer::default() };
    let (agent, event) = match read_event(agent) {
        Ok(read) => read,
        Err(error) => {
            let policy = load_policy(config, &workspace::project_root(&here()), &mut answer.notes);
            let error = error.context("the hook's input cannot be read, so the call was not checked");
            ensure!(policy.on_error.0 == OnError::Pass, "{error:#}. Set `on-error: pass` to let such calls through");
            return report::print_to_stderr(&format!("Banister: {error:#}\n"));
        }
    };
    let cwd = workspace::real(&event.cwd.unwrap_or_else(here));
    if let Kind::ToolCall(actions) = &event.kind
        && !actions.is_empty()
    {
        guard_call(actions, &cwd, config, &mut answer);
    }
    agent.write(&answer).map_or(Ok(()), |object| report::print(&format!("{object}\n")))
}

fn here() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}

fn read_event(agent: Option<Agent>) -> Result<(Agent, Event)> {
    let mut bytes = Vec::with_capacity(4096);
    std::io::stdin().take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_PAYLOAD_BYTES, "it is larger than the limit of {} MiB", MAX_PAYLOAD_BYTES >> 20);
    let payload = serde_json::from_str(&text::decode(&bytes)).context("it is not JSON")?;
    let agent = agent.unwrap_or_else(|| Agent::recognise(&payload));
    Ok((agent, agent.read(&payload)?))
}

/// A broken policy neither switches the guard off nor wedges the agent.
fn load_policy(config: Option<&Path>, root: &Path, notes: &mut Vec<String>) -> Policy {
    let load = |file: Option<PolicyFile>| config::load(file.as_ref(), &Selection::default());
    PolicyFile::choose(config, Some(root)).and_then(load).unwrap_or_else(|error| {
        let cause = secrets::Scanner::default().redact(&format!("{error:#}"));
        notes
            .push(format!("Banister is guarding with its defaults until the policy is fixed: {}", text::inert(&cause)));
        load(None).unwrap_or_default()
    })
}

fn guard_call(actions: &[Action], cwd: &Path, config: Option<&Path>, answer: &mut Answer) {
    let root = workspace::project_root(cwd);
    let policy = load_policy(config, &root, &mut answer.notes);
    let judgement = guard::with_room_for(actions, || {
        let judgement = guard::judge(actions, cwd, &Workspace::new(root, &policy));
        (judgement.verdict(), judgement.report)
    });
    let (verdict, report) = judgement;
    let (objections, warnings): (Vec<_>, Vec<_>) =
        report.by_gravity().into_iter().partition(|finding| finding.level >= Level::Ask);
    answer.decision = match verdict {
        Verdict::Deny => Decision::Deny(brief::render(&objections)),
        Verdict::Ask => Decision::Ask(brief::render(&objections)),
        // The policy that could not be read may have switched approval off.
        Verdict::Allow if answer.notes.is_empty() => Decision::Allow,
        Verdict::Allow | Verdict::Pass => Decision::NoOpinion,
    };
    answer.notes.extend((!warnings.is_empty()).then(|| brief::render(&warnings)));
    answer.notes.extend(report.gaps.iter().map(|gap| format!("Banister: {}.", gap.message)));
}
