//! Judges one tool call of an agent: its effects go to the rules, and a call that only reads is approved.

mod allowed;
mod approval;
mod locked_install;

use std::path::Path;
use std::rc::Rc;

use crate::base::finding::Level;
use crate::base::text;
use crate::policy::{LockedInstalls, Policy};
use crate::rules::subject::{
    AddedText, CommitMessage, CommittedFile, MessageOrigin, Stage, Subject,
};
use crate::rules::{self, Report};
use crate::secrets::Redacted;
use crate::shell::programs::{self, Deed, Effect};
use crate::shell::workspace::{Access, FileSet, Mode, Workspace};
use crate::shell::{self, Analysis, Step, mcp, patch};

const MAX_LINK_LENGTH: usize = 80;

/// A tool call, in terms that every client's tools reduce to.
#[derive(Debug)]
pub enum Action {
    Shell(String),
    PowerShell(String),
    Read(String),
    Search {
        path: String,
        glob: Option<String>,
    },
    Write {
        path: String,
        text: String,
    },
    /// A write of a whole file, as against an edit.
    Replace {
        path: String,
        text: String,
    },
    Delete(String),
    Patch(Vec<patch::Edit>),
    /// Any other tool, such as one of an MCP server.
    Tool {
        name: String,
        input: serde_json::Value,
    },
}

impl Action {
    /// For a tool that runs its command in whatever shell the system has.
    pub fn in_system_shell(command: String) -> Self {
        if cfg!(windows) {
            Self::PowerShell(command)
        } else {
            Self::Shell(command)
        }
    }

    /// For the log. What is written is left out.
    pub fn describe(&self) -> String {
        match self {
            Self::Shell(command) | Self::PowerShell(command) => command.clone(),
            Self::Read(path) => format!("Read {path}"),
            Self::Search { path, .. } => format!("Search {path}"),
            Self::Write { path, .. } | Self::Replace { path, .. } => format!("Write {path}"),
            Self::Delete(path) => format!("Delete {path}"),
            Self::Tool { name, .. } => name.clone(),
            Self::Patch(edits) => edits
                .iter()
                .fold("Patch".to_owned(), |line, edit| line + " " + &edit.path),
        }
    }
}

pub struct Judgement {
    pub report: Report,
    pub steps: Vec<Step>,
    /// Why the call is not approved without a prompt; `None` if it is.
    pub unapproved: Option<String>,
    /// An entry of `commands` allows a part of it.
    pub has_allowed_step: bool,
    /// It is not proven to leave every file as it is, wherever it reads and whatever the policy says.
    pub may_write: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Deny,
    Ask,
    Allow,
    /// No opinion: the client's own permissions decide.
    Pass,
}

impl Judgement {
    pub fn verdict(&self) -> Verdict {
        match self
            .report
            .findings
            .iter()
            .map(|finding| finding.level)
            .max()
        {
            Some(Level::Deny) => Verdict::Deny,
            Some(Level::Ask) => Verdict::Ask,
            None if self.unapproved.is_none() => Verdict::Allow,
            _ => Verdict::Pass,
        }
    }
}

/// Whether the actions are known to change nothing.
pub fn only_read(actions: &[Action], judgement: &Judgement) -> bool {
    let reads = |action: &Action| matches!(action, Action::Read(_) | Action::Search { .. });
    judgement.unapproved.is_none() && !judgement.has_allowed_step || actions.iter().all(reads)
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Allow => "allow",
            Self::Pass => "pass",
        }
    }
}

pub fn judge(actions: &[Action], cwd: &Path, workspace: &Workspace, policy: &Policy) -> Judgement {
    let mut judgement = Judgement {
        report: Report::new("the tool call", policy),
        steps: Vec::new(),
        unapproved: None,
        has_allowed_step: false,
        may_write: false,
    };
    for action in actions {
        let analysis = analyse(action, cwd, workspace);
        let allowed = allowed::steps(&analysis, workspace, policy);
        judgement.has_allowed_step |= allowed.contains(&true);
        show_to_rules(
            &analysis,
            &allowed,
            workspace,
            policy,
            &mut judgement.report,
        );
        let unapproved = match action {
            _ if !policy.auto_approve => Some("`auto-approve` is off".to_owned()),
            _ if !judgement.report.findings.is_empty() => Some("a rule objects".to_owned()),
            Action::Shell(_) => approval::obstacle(&analysis, &allowed, workspace),
            _ => Some("only shell commands are approved".to_owned()),
        };
        judgement.unapproved = judgement.unapproved.or(unapproved);
        judgement.may_write |= analysis.may_write();
        judgement.steps.extend(analysis.steps);
    }
    judgement
}

fn analyse(action: &Action, cwd: &Path, workspace: &Workspace) -> Analysis {
    let access = |path: &str, mode| workspace.tool_access(path, cwd, mode);
    let change = |path, mode, text: &str| Access {
        content: Some(text.into()),
        ..access(path, mode)
    };
    let accesses = match action {
        Action::Shell(command) => return shell::analyse(command, cwd, workspace),
        Action::PowerShell(command) => {
            return shell::analyse(&shell::in_powershell(command), cwd, workspace);
        }
        Action::Tool { name, input } => return mcp::analyse(name, input, cwd, workspace),
        Action::Read(path) => vec![access(path, Mode::Read)],
        Action::Write { path, text } | Action::Replace { path, text } => {
            vec![change(path, Mode::Write, text)]
        }
        Action::Patch(edits) => edits
            .iter()
            .map(|edit| change(&edit.path, edit.mode, &edit.added))
            .collect(),
        Action::Delete(path) => vec![access(path, Mode::DeleteTree)],
        Action::Search { path, glob } => {
            let root = access(path, Mode::Read);
            vec![match root.path().filter(|folder| folder.is_dir()) {
                Some(folder) => {
                    let names = glob
                        .iter()
                        .flat_map(|glob| programs::name_globs(glob))
                        .collect();
                    Access::of_files(
                        Rc::new(FileSet {
                            names,
                            ..FileSet::under(vec![folder.clone()])
                        }),
                        Mode::Read,
                    )
                }
                None => root,
            }]
        }
    };
    let losses: Vec<Effect> = accesses
        .iter()
        .filter(|_| matches!(action, Action::Replace { .. }))
        .filter_map(|access| workspace.loss_by_replacement(access))
        .map(|what| Effect::Deed(programs::Deed::Overwrite, what))
        .collect();
    let effects = accesses
        .into_iter()
        .map(Effect::File)
        .chain(losses)
        .collect();
    Analysis {
        steps: vec![Step {
            call: None,
            effects,
            only_reads: false,
            origin: None,
        }],
        ..Analysis::default()
    }
}

fn show_to_rules(
    analysis: &Analysis,
    allowed: &[bool],
    workspace: &Workspace,
    policy: &Policy,
    report: &mut Report,
) {
    for cause in &analysis.gaps {
        rules::judge(&Subject::Unparsed(cause), policy, report);
    }
    let lenient = allowed
        .contains(&true)
        .then(|| Box::new(policy.for_allowed_call()));
    let passes_locked = policy.packages.locked_installs.0 == LockedInstalls::Pass;
    for (index, step) in analysis.steps.iter().enumerate() {
        let policy = lenient
            .as_deref()
            .filter(|_| allowed[index])
            .unwrap_or(policy);
        let earlier = report.findings.len();
        let mut show = |subject: &Subject| rules::judge(subject, policy, report);
        if step.call.is_some() {
            show(&Subject::Invocation(step));
        }
        for effect in &step.effects {
            match effect {
                Effect::File(access) if access.mode == Mode::List => {}
                Effect::File(access) => {
                    show(&Subject::Access(access, workspace));
                    show_written_text(access, workspace, &mut show);
                }
                Effect::Commit { message, is_exempt } => {
                    let origin = if *is_exempt {
                        MessageOrigin::MergeDraft
                    } else {
                        MessageOrigin::Draft
                    };
                    show(&Subject::Message(&CommitMessage {
                        text: message,
                        origin,
                    }));
                }
                Effect::Upload { path, text } => {
                    show_upload(path.as_deref(), text, workspace, &mut show)
                }
                Effect::ClearsIgnored(_) => {}
                Effect::Push(update) => show(&Subject::Ref(update)),
                Effect::Deed(Deed::Install, _)
                    if passes_locked && locked_install::is_at(index, analysis, workspace) => {}
                Effect::Deed(deed, what) => show(&Subject::Deed(*deed, what, step)),
            }
        }
        for finding in &mut report.findings[earlier..] {
            if let Some(chain) = chain_of(step, policy) {
                finding.message = Redacted::concat([chain, ": ".into(), finding.message.clone()]);
            }
        }
    }
}

/// How the command line leads to a step, as in "through `npm run fresh`, `scripts/reset.sh:12`".
pub fn chain_of(step: &Step, policy: &Policy) -> Option<Redacted> {
    let chain = step.origin.as_ref()?.chain();
    let links = chain.iter().map(|link| {
        let link = policy.scanner().redact(link).without_logins();
        link.one_line().shorten(MAX_LINK_LENGTH).quoted()
    });
    Some(Redacted::concat([
        "through ".into(),
        Redacted::join(links, ", "),
    ]))
}

fn show_written_text(access: &Access, workspace: &Workspace, show: &mut impl FnMut(&Subject)) {
    let Some(content) = access.content.as_ref().filter(|content| content.len() > 8) else {
        return;
    };
    let name = access
        .path()
        .map_or_else(|| access.shown.clone(), |path| workspace.name_of(path));
    let matches = workspace.settings.secrets.scanner().scan(content, &name);
    if !matches.is_empty() {
        let on_disk = access
            .path()
            .filter(|path| path.is_file())
            .and_then(|path| text::read(path).ok());
        // An edit is a fragment, so a value that the file already has anywhere counts as old.
        let is_old = |found: &crate::secrets::Match| {
            on_disk
                .as_ref()
                .is_some_and(|old| old.contains(found.probe(content)))
        };
        let matches: Vec<_> = matches.into_iter().filter(|found| !is_old(found)).collect();
        show(&Subject::Text(&AddedText::new(
            &name,
            Stage::Uncommitted,
            content,
            &matches,
            &[],
        )));
    }
}

fn show_upload(
    path: Option<&str>,
    text: &str,
    workspace: &Workspace,
    show: &mut impl FnMut(&Subject),
) {
    let name = path.unwrap_or("the text that it sends");
    let matches = workspace.settings.secrets.scanner().scan(text, name);
    show(&Subject::Text(&AddedText::new(
        name,
        Stage::Uncommitted,
        text,
        &matches,
        &[],
    )));
    if let Some(path) = path {
        show(&Subject::File(&CommittedFile {
            path,
            stage: Stage::Uncommitted,
            content: &|| Some(Rc::from(text)),
            earlier: &|| None,
        }));
    }
}

/// Runs `work` with a stack deep enough for the parser, whose recursion grows with the command.
/// A thread costs more than an ordinary call takes, so only long commands get one.
pub fn with_room_for<T: Send>(actions: &[Action], work: impl FnOnce() -> T + Send) -> T {
    let is_long = |action: &Action| match action {
        Action::Shell(text) | Action::PowerShell(text) => text.len() > 2000,
        Action::Tool { input, .. } => input.to_string().len() > 2000,
        _ => false,
    };
    if !actions.iter().any(is_long) {
        return work();
    }
    std::thread::scope(|scope| {
        match std::thread::Builder::new()
            .stack_size(512 << 20)
            .spawn_scoped(scope, work)
        {
            Ok(thread) => thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => std::panic::resume_unwind(Box::new(error)),
        }
    })
}
