use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::paths;
use crate::policy::Policy;
use crate::project::guarded::Guard;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;
use crate::shell::workspace::{Access, Workspace};

pub static RULE: Rule = Rule {
    id: "guard-tamper",
    level: Level::Ask,
    finds: "the agent editing the hooks, settings or workflows that guard it",
    example: "```sh\nsed -i /Stop/d .claude/settings.json\n```",
    page: "\
An agent that can edit its guards can switch them off. The rule covers agent settings, git hooks and their \
managers, git's config, `.banister.yml` and what it extends, workflows, CODEOWNERS and the shell's start-up files, whether by a file tool or by the shell: `sed \
-i /Stop/d .claude/settings.json`. Reading them passes. `git -C . push` and `git -C . rebase` count too, \
because the option hides the verb from the client's own permission rules.

Describe the change and let the person confirm it.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    const HELP: &str = "A guard that its subject can change guards nothing. Describe the change and have the person confirm it.";
    sink.report_deed(subject, Deed::ChangesGuard, HELP);
    if let Subject::Access(access, workspace) = subject
        && access.mode.changes()
        && let Some(what) = workspace
            .guard_reached(access)
            .or_else(|| policy_reached(access, workspace, sink.policy))
    {
        sink.push(Draft::new(
            format!(
                "this {} `{}`, which controls {what}",
                access.mode.verb(),
                access.shown
            ),
            HELP,
        ));
    }
}

/// A file that the policy extends can have any name.
fn policy_reached(access: &Access, workspace: &Workspace, policy: &Policy) -> Option<&'static str> {
    let target = access.path().filter(|_| !policy.extends.is_empty())?;
    let mut files = policy
        .paths
        .iter()
        .filter(|path| !path.is_empty())
        .map(|path| paths::real(&workspace.root.join(path)));
    let is_reached =
        files.any(|file| file == *target || access.mode.removes() && file.starts_with(target));
    is_reached.then(|| Guard::Banister.controls())
}
