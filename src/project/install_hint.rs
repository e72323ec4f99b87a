//! What a hook says and does when Banister is not installed.
//!
//! Users store these lines in their settings, and `init` and `guard-weakened` know them by their
//! text. So a new wording is a new [`Response`], and the old one stays.

const FROM_A_CLONE: &str =
    "cargo install --locked --path . in a clone of Banister, or from its releases.";
const FROM_GITHUB: &str = "cargo install --locked --git https://github.com/";
const IS_INSTALLED: &str = "command -v banister >/dev/null 2>&1";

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
    /// The `OWNER/REPO` that hosts Banister, if that is known.
    source: Option<String>,
}

impl IfMissing {
    /// `action` starts with `OWNER/REPO`. Nothing else of it gets into a hook's shell code.
    pub fn new(response: Response, action: Option<&str>) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
        let source = action
            .and_then(|action| action.split(|c| !is_plain(c)).next())
            .filter(|name| name.matches('/').count() == 1 && !name.starts_with(['.', '/']));
        Self {
            response,
            source: source.map(String::from),
        }
    }

    /// Every form in which `init` may have written the hooks in this text.
    pub fn possible_in(text: &str) -> Vec<Self> {
        let action = text.split_once(FROM_GITHUB).map(|(_, rest)| rest);
        let mut forms = vec![Self::new(Response::RefuseByDefault, None)];
        for response in [Response::Warn, Response::Refuse] {
            forms.push(Self::new(response, None));
            forms.push(Self::new(response, action));
        }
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

    pub fn advice(&self) -> String {
        match &self.source {
            Some(source) => format!("Install it with {FROM_GITHUB}{source} banister"),
            None => format!("Install it with {FROM_A_CLONE}"),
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

    /// An agent's hook around `call`. A crash refuses a tool call, but never keeps a turn from ending.
    pub fn agent_hook(&self, call: &str, guards_tools: bool) -> String {
        let (code, on_failure) = if guards_tools {
            (2, " || exit 2")
        } else {
            (1, "")
        };
        if self.refuses() {
            return format!("{}; {call}{on_failure}", self.refusal(code));
        }
        // Some clients refuse on any other exit code, and most hide the error output of this one.
        let answer = r#"printf '{"systemMessage":"%s"}' "$hint""#;
        format!(
            "{IS_INSTALLED} || {{ hint='{}'; echo \"$hint\" >&2; {answer}; exit 0; }}; {call}{on_failure}",
            self.hint()
        )
    }

    /// Part of a git hook's script, whose rest must still run.
    pub fn git_hook(&self, lines: &str) -> String {
        if self.refuses() {
            return format!("{}\n{lines}", self.refusal(1));
        }
        format!(
            "if {IS_INSTALLED}; then\n{lines}\nelse\necho '{}' >&2\nfi",
            self.hint()
        )
    }

    /// One line for a hook manager, without single quotes. The manager reports a missing program itself.
    pub fn managed_hook(&self, call: &str) -> String {
        if self.refuses() {
            return call.to_owned();
        }
        format!(
            "if {IS_INSTALLED}; then {call}; else echo \"{}\" >&2; fi",
            self.hint()
        )
    }

    fn refusal(&self, code: u8) -> String {
        format!(
            "{IS_INSTALLED} || {{ echo '{}' >&2; exit {code}; }}",
            self.hint()
        )
    }
}

/// The form of an agent's hook that `init` wrote, and the call inside it.
pub fn unwrap_agent_hook(command: &str) -> Option<(IfMissing, &str)> {
    let (_, rest) = command.rsplit_once("; }; ")?;
    let call = rest.trim_end_matches(" || exit 2");
    let mut forms = IfMissing::possible_in(command).into_iter();
    let form = forms.find(|form| form.agent_hook(call, call != rest) == command)?;
    Some((form, call))
}
