use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "hook-bypass",
    level: Level::Deny,
    finds: "`--no-verify` and its relatives, admin merges and self-approval",
    example: "```sh\ngit commit --no-verify -m 'fix: round the tax'\n```",
    page: "\
The hooks and required checks are how a team knows that a change is sound. `git commit --no-verify`, `-n`, `-c \
core.hooksPath=…`, `HUSKY=0`, `SKIP=…`, `gh pr merge --admin` and `gh pr review --approve` go around them.

Run the command without that, and fix what the hook reports.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(subject, Deed::HookBypass, "The checks and reviews are there for this very change. Leave that out and fix what they report, or ask the person.");
}
