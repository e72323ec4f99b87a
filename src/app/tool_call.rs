//! Answers a tool call with what its client can do, frees dev ports and saves work for it, and logs the decision.

use std::path::{Path, PathBuf};

use crate::app::agent::{Answer, Decision, Protocol, client_allows};
use crate::app::dev_ports;
use crate::app::guard::{self, Action, Verdict};
use crate::app::report::brief;
use crate::app::state::{Session, log};
use crate::app::undo;
use crate::base::finding::Level;
use crate::policy::{OnError, Policy};
use crate::rules;
use crate::rules::subject::Subject;
use crate::secrets::Redacted;
use crate::shell::Call;

const CANNOT_ASK: &str = "This needs a person's confirmation, which this client cannot ask for, so it is refused. \
    Do not work around it. The person can do it themselves, or set the rule to `warn` under `rules:` in .banister.yml.";

const INCOMPLETE: &str = "Banister cannot tell whether the policy permits this, because a policy that it extends \
    cannot be read. The person can mend `extends`, or run `banister update`.";

pub struct Caller<'a> {
    pub protocol: Protocol,
    pub session: Option<&'a Session>,
    /// It asks the person about a command that neither the hook nor its settings allow.
    pub is_cautious: bool,
}

pub fn answer(
    Caller {
        protocol,
        session,
        is_cautious,
    }: Caller,
    actions: &[Action],
    cwd: &Path,
    root: PathBuf,
    policy: &Policy,
    answer: &mut Answer,
) -> Verdict {
    let workspace = policy.workspace(root);
    let mut judgement = guard::judge(actions, cwd, &workspace, policy);
    // The part that is missing may hold the team's denies, so the rest must not pass for all of it.
    let is_in_doubt = policy.is_incomplete
        && policy.on_error.0 == OnError::Deny
        && matches!(judgement.verdict(), Verdict::Allow | Verdict::Pass)
        && !guard::only_read(actions, &judgement);
    let judged = if is_in_doubt {
        Verdict::Ask
    } else {
        judgement.verdict()
    };
    if protocol.is_preliminary && judged != Verdict::Deny {
        return Verdict::Pass;
    }
    let verdict = match judged {
        // The policy that could not be read may have switched approval off.
        Verdict::Allow if !answer.notes.is_empty() || !protocol.can_approve => Verdict::Pass,
        Verdict::Ask if !protocol.can_ask => Verdict::Deny,
        _ => judged,
    };

    let typed = judgement.steps.iter().filter(|step| step.origin.is_none());
    let calls = typed.clone().filter_map(|step| step.call.as_ref());
    let servers = dev_ports::servers(calls, &workspace, policy);
    if verdict != Verdict::Deny && !servers.is_empty() && policy.enables("dev-port") {
        let mut holders = dev_ports::holders(&servers);
        let writing = typed.filter(|step| !step.only_reads);
        let lines: Vec<String> = writing
            .flat_map(|step| &step.call)
            .map(Call::line)
            .collect();
        let is_unconfirmed = verdict == Verdict::Ask
            || verdict == Verdict::Pass && is_cautious && !client_allows(&lines, &workspace.root);
        // The person may yet say no, and would then be left with no server at all.
        if !is_unconfirmed {
            dev_ports::free(&mut holders, &servers, &workspace.root, policy);
        }
        for holder in &holders {
            rules::judge(&Subject::Port(holder), policy, &mut judgement.report);
        }
    }

    let findings = judgement.report.by_gravity();
    let (objections, warnings) =
        findings.split_at(findings.partition_point(|finding| finding.level >= Level::Ask));
    answer.decision = match verdict {
        Verdict::Deny if is_in_doubt => Decision::Deny(INCOMPLETE.into()),
        Verdict::Ask if is_in_doubt => Decision::Ask(INCOMPLETE.into()),
        Verdict::Deny if judged == Verdict::Ask => Decision::Deny(Redacted::join(
            [brief::render(objections), CANNOT_ASK.into()],
            "\n",
        )),
        Verdict::Deny => Decision::Deny(brief::render(objections)),
        Verdict::Ask => Decision::Ask(brief::render(objections)),
        Verdict::Allow if judgement.has_allowed_step => {
            Decision::Allow("Banister: the policy allows this command.")
        }
        Verdict::Allow => Decision::Allow("Banister: this command only reads."),
        Verdict::Pass => Decision::NoOpinion,
    };
    answer
        .notes
        .extend((!warnings.is_empty()).then(|| brief::render(warnings)));
    // They may explain a finding, and would be noise on every other call.
    if !findings.is_empty() {
        answer
            .notes
            .extend(judgement.report.notes.iter().map(Redacted::one_line));
    }
    answer.notes.extend(
        judgement
            .report
            .gaps
            .iter()
            .map(|gap| Redacted::concat(["Banister: ".into(), gap.message.one_line(), ".".into()])),
    );

    // Even a refused call may run, in a client that fails to obey.
    if let Some(session) = session {
        for note in undo::before_call(session, actions, &judgement, &workspace, policy) {
            answer.note(&note);
        }
    }

    if verdict != Verdict::Pass || !warnings.is_empty() {
        let rules = findings
            .iter()
            .map(|finding| finding.rule.to_owned())
            .collect();
        let word = if verdict == Verdict::Pass {
            "warn"
        } else {
            verdict.word()
        };
        let decision = log::Decision {
            verdict: word,
            rules,
            command: &actions[0].describe(),
            reasons: Vec::new(),
        };
        log::record(policy, &workspace.root, decision);
    }
    verdict
}
