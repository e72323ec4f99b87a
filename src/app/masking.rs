//! Keeps credentials from the model: in a tool's output, in the person's prompt, and in Stop's reason.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::app::agent::{Answer, Decision, ToolOutput};
use crate::app::report::brief;
use crate::app::state::{Session, log};
use crate::base::finding::Level;
use crate::base::paths;
use crate::policy::{HookSource, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Report};
use crate::secrets::{Credentials, Redacted};

const OUTPUT_RULE: &str = "secret-output";
const PROMPT_RULE: &str = "secret-prompt";

pub struct Masking<'a> {
    session: &'a str,
    root: &'a Path,
    cwd: &'a Path,
    policy: Policy,
}

impl<'a> Masking<'a> {
    pub fn new(session: &'a str, root: &'a Path, cwd: &'a Path, source: HookSource) -> Self {
        Self {
            session,
            root,
            cwd,
            // Tool calls and Stop tell the person of any mistake in it.
            policy: source.policy_or_defaults(cwd, &mut Vec::new()),
        }
    }

    pub fn answer_output(&self, mut output: ToolOutput, answer: &mut Answer) -> Result<()> {
        let path = output.path.and_then(|path| {
            let path = paths::real(&self.cwd.join(path));
            paths::inside(self.root, &path)
        });
        let level = self.level(OUTPUT_RULE, path.as_deref())?;
        if level == Level::Off {
            return Ok(());
        }
        let found = self.credentials(&mut output.content, path.as_deref().unwrap_or_default());
        let credentials = &found.list();
        if credentials.is_empty() {
            return Ok(());
        }
        let is_masked = output.is_replaceable && level >= Level::Ask;
        let subject = Subject::Output {
            credentials,
            path: path.as_deref(),
            is_masked,
        };
        answer
            .notes
            .push(self.report(&subject, "A tool's output", is_masked));
        if is_masked {
            answer.decision = Decision::Replace(found.mask(output.content)?);
        }
        Ok(())
    }

    pub fn answer_prompt(&self, prompt: String, answer: &mut Answer) -> Result<()> {
        let level = self.level(PROMPT_RULE, None)?;
        if level == Level::Off {
            return Ok(());
        }
        let found = self.credentials(&mut prompt.into(), "");
        let credentials = &found.list();
        if credentials.is_empty() {
            return Ok(());
        }
        let is_refused = level == Level::Deny;
        let subject = Subject::Prompt {
            credentials,
            is_refused,
        };
        let told = self.report(&subject, "A prompt", is_refused);
        if is_refused {
            answer.decision = Decision::RefusePrompt(told);
        } else {
            answer.notes.push(told);
        }
        Ok(())
    }

    /// A failing check may have printed a value from an env file, which redaction does not know.
    pub fn mask_reason(&self, reason: &mut Redacted) -> Result<()> {
        if self.level(OUTPUT_RULE, None)? >= Level::Ask {
            let mut text = Value::from(&**reason);
            let masked = self.credentials(&mut text, "").mask(text)?;
            *reason = self.policy.scanner().redact(&masked.text());
        }
        Ok(())
    }

    fn level(&self, id: &str, path: Option<&str>) -> Result<Level> {
        let rule = rules::find(id)?.known();
        let written = match path {
            Some(path) => self.policy.level_at(rule, path),
            None => self.policy.level(rule),
        };
        Ok(self.policy.enforced_level(id, written))
    }

    fn credentials(&self, document: &mut Value, path: &str) -> Credentials {
        let workspace = self.policy.workspace(self.root.to_owned());
        let mut files = match Session::new(self.session, self.root) {
            Ok(session) => session.env_files(|| workspace.env_files()),
            Err(_) => workspace.env_files(),
        };
        files.extend(workspace.env_files_around(self.cwd));
        files.sort();
        files.dedup();
        let known = workspace.known_values(&files);
        Credentials::find(document, path, &known, &self.policy.secrets)
    }

    /// Logs the findings, and returns them in words for the person.
    fn report(&self, subject: &Subject, what: &str, is_withheld: bool) -> Redacted {
        let mut report = Report::new(what, &self.policy);
        rules::judge(subject, &self.policy, &mut report);
        let findings = report.by_gravity();
        let decision = log::Decision {
            verdict: if is_withheld { "deny" } else { "warn" },
            rules: findings.iter().map(|it| it.rule.to_owned()).collect(),
            command: what,
            reasons: findings.iter().map(|it| it.message.to_string()).collect(),
        };
        log::record(&self.policy, self.root, decision);
        brief::render(&findings)
    }
}
