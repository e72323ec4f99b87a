//! What a hook says and does when Banister is not installed. `hook_line` puts it into shell code.
//!
//! Users store these lines in their settings, and `init` and `guard-weakened` know them by their
//! text. So a new wording is a new [`Response`], and the old one stays.

use super::hook_line::Lookup;

const FROM_A_CLONE: &str =
    "cargo install --locked --path . in a clone of Banister, or from its releases.";
const FROM_GITHUB: &str = "cargo install --locked --git https://github.com/";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Response {
    /// Says so, and lets work go on.
    #[default]
    Warn,
    /// As `init --strict` asks.
    Refuse,
    /// As version 0.1 wrote it, when there was no choice.
    RefuseByDefault,
}

#[derive(Clone, Default, PartialEq)]
pub struct IfMissing {
    pub response: Response,
    pub lookup: Lookup,
    /// The `OWNER/REPO` that hosts Banister, if that is known.
    source: Option<String>,
}

impl IfMissing {
    /// `action` starts with `OWNER/REPO`. Nothing else of it gets into a hook's shell code.
    pub fn new(response: Response, action: Option<&str>, lookup: Lookup) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
        let source = action
            .and_then(|action| action.split(|c| !is_plain(c)).next())
            .filter(|name| name.matches('/').count() == 1 && !name.starts_with(['.', '/']));
        Self {
            response,
            lookup,
            source: source.map(String::from),
        }
    }

    /// Every form in which `init` may have written the hooks in this text.
    pub fn possible_in(text: &str) -> Vec<Self> {
        let action = text.split_once(FROM_GITHUB).map(|(_, rest)| rest);
        let mut forms = Vec::new();
        // The code of a later form may contain that of an earlier one, so the earlier come last.
        for lookup in Lookup::ALL.into_iter().rev() {
            for response in [Response::Warn, Response::Refuse] {
                forms.push(Self::new(response, None, lookup));
                forms.push(Self::new(response, action, lookup));
            }
        }
        forms.push(Self::new(Response::RefuseByDefault, None, Lookup::PathOnly));
        forms.dedup();
        forms
    }

    /// The form whose hint is in this text.
    pub fn written_in(text: &str) -> Option<Self> {
        let mut forms = Self::possible_in(text).into_iter();
        forms.find(|form| text.contains(&form.hint()))
    }

    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    pub fn refuses(&self) -> bool {
        self.response != Response::Warn
    }

    pub fn cargo_install(&self) -> Option<String> {
        Some(format!("{FROM_GITHUB}{} banister", self.source()?))
    }

    pub fn advice(&self) -> String {
        match (self.lookup.manifest(), self.cargo_install()) {
            (Some(manifest), _) => format!("Install the dev dependencies in {manifest} to get it."),
            (None, Some(command)) => format!("Install it with {command}"),
            (None, None) => format!("Install it with {FROM_A_CLONE}"),
        }
    }

    /// It has nothing that the shell, JSON or YAML would need escaped.
    pub fn hint(&self) -> String {
        let effect = match self.response {
            Response::Warn => ", so this was not checked",
            Response::Refuse => ", and the project requires it",
            Response::RefuseByDefault => "",
        };
        format!(
            "Banister guards this project, but the banister command is not on the PATH{effect}. {}",
            self.advice()
        )
    }
}
