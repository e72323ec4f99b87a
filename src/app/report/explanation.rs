//! A verdict on a command, and how it was reached.

use super::text::finding_lines;
use crate::app::guard::{Judgement, Verdict, chain_of};
use crate::git::RefChange;
use crate::policy::Policy;
use crate::secrets::Redacted;
use crate::shell::programs::Effect;

const MAX_LINES: usize = 200;
const MAX_LINE_LENGTH: usize = 200;

pub fn render(judgement: &Judgement, policy: &Policy) -> String {
    let verdict = judgement.verdict();
    let meaning = match (verdict, &judgement.unapproved) {
        (Verdict::Deny, _) => "the command is refused".to_owned(),
        (Verdict::Ask, _) => "the person must confirm the command".to_owned(),
        (Verdict::Pass, Some(cause)) => format!(
            "no objection, but no approval either, because {}",
            shown(cause, policy)
        ),
        _ if judgement.has_allowed_step => {
            "the policy allows the command, so it runs without a prompt".to_owned()
        }
        _ => "the command only reads, so it runs without a prompt".to_owned(),
    };
    let mut lines = vec![format!("{}: {meaning}", verdict.word()), String::new()];
    let mut trace = Vec::new();
    let steps = judgement
        .steps
        .iter()
        .filter(|step| step.call.is_some() || !step.effects.is_empty());
    for step in steps.take(MAX_LINES) {
        let chain = chain_of(step, policy);
        let call = step
            .call
            .as_ref()
            .map(|call| format!("runs {}", shown(&call.line(), policy)));
        trace.extend(match (call, chain) {
            (Some(call), Some(chain)) => Some(format!("{call} ({chain})")),
            (call, chain) => call.or(chain.map(String::from)),
        });
        trace.extend(
            step.effects
                .iter()
                .take(MAX_LINES)
                .map(|effect| format!("  {}", shown(&describe(effect, policy), policy))),
        );
    }
    trace.truncate(MAX_LINES);
    lines.extend(trace);
    for finding in judgement.report.by_gravity() {
        lines.push(String::new());
        lines.extend(finding_lines(finding));
    }
    lines.extend(
        judgement
            .report
            .gaps
            .iter()
            .map(|gap| format!("\ngap: {}", gap.message.one_line())),
    );
    lines.push(format!(
        "\nJudged with {}. Nothing was run.\n",
        judgement.report.policy().one_line()
    ));
    lines.join("\n")
}

fn shown(text: &str, policy: &Policy) -> Redacted {
    policy
        .scanner()
        .redact(text)
        .one_line()
        .shorten(MAX_LINE_LENGTH)
}

fn describe(effect: &Effect, policy: &Policy) -> String {
    match effect {
        Effect::File(access) => format!("{} {}", access.mode.verb(), access.shown),
        Effect::Commit { message, .. } => {
            format!(
                "commits as: {}",
                policy
                    .scanner()
                    .redact(message)
                    .lines()
                    .next()
                    .unwrap_or_default()
            )
        }
        Effect::Push(update) => format!(
            "{} the remote's {}",
            if update.kind == RefChange::Delete {
                "deletes"
            } else {
                "overwrites"
            },
            update.branch
        ),
        Effect::ClearsIgnored(_) => "deletes ignored files".to_owned(),
        Effect::Upload { path, .. } => format!("sends {}", path.as_deref().unwrap_or("text")),
        Effect::Deed(_, what) => what.clone(),
    }
}
