//! The shell code with which a hook finds Banister, calls it, and copes when it is missing.
//!
//! Users store this code, and `init` and `guard-weakened` know it by its text. So a change to it
//! is a new [`Lookup`], and the old one stays.

use super::install_hint::IfMissing;

const IS_INSTALLED: &str = "command -v banister >/dev/null 2>&1";
/// Where `init` keeps a binary that came in a package, from the home folder.
pub const HOME_COPY: &str = ".local/bin/banister";
/// An agent's `cd` moves its hooks too. Only Codex does not set the variable.
const PROJECT: &str = r#""${CLAUDE_PROJECT_DIR:-$(git rev-parse --show-toplevel)}""#;

/// Where a hook looks for Banister. The PATH comes last, since npm puts a Node script there.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Lookup {
    /// On the PATH alone, and only in a POSIX shell, as earlier releases wrote it.
    PathOnly,
    /// At [`HOME_COPY`]. A hook for every repository must run no program that a repository brings.
    #[default]
    Home,
    /// First among the dev dependencies that npm, Yarn 1 or Bun installed.
    Npm,
    Pnpm,
    Venv,
}

impl Lookup {
    pub const ALL: [Self; 5] = [
        Self::PathOnly,
        Self::Home,
        Self::Npm,
        Self::Pnpm,
        Self::Venv,
    ];

    /// The file that lists Banister as a dependency.
    pub fn manifest(self) -> Option<&'static str> {
        match self {
            Self::PathOnly | Self::Home => None,
            Self::Npm | Self::Pnpm => Some("package.json"),
            Self::Venv => Some("pyproject.toml"),
        }
    }

    /// The project's own binary from its root, for a POSIX shell, which may be Git Bash.
    /// `banister-native` is the name under which a platform's npm package links it.
    pub fn in_project(self) -> &'static [&'static str] {
        match self {
            Self::PathOnly | Self::Home => &[],
            Self::Npm => &["node_modules/.bin/banister-native"],
            Self::Pnpm => &["node_modules/.pnpm/node_modules/.bin/banister-native"],
            Self::Venv => &[".venv/bin/banister", ".venv/Scripts/banister.exe"],
        }
    }

    /// Makes `banister` mean the first binary found, and leaves the PATH as it is for the project's
    /// checks. It has no pattern, since zsh gives up on one that matches nothing.
    fn in_posix(self, root: &str) -> String {
        if self == Self::PathOnly {
            return String::new();
        }
        let places = self.in_project().iter();
        let places: String = places.map(|place| format!("{root}/{place} ")).collect();
        format!(
            r#"for bin in {places}~/{HOME_COPY}; do if [ -x "$bin" ]; then banister() {{ "$bin" "$@"; }}; break; fi; done; "#
        )
    }

    /// Sets `$banister` to the first binary found.
    fn in_powershell(self) -> String {
        let mut script = String::new();
        if self.manifest().is_some() {
            script += "if ($env:CLAUDE_PROJECT_DIR) { cd -LiteralPath $env:CLAUDE_PROJECT_DIR }; ";
        }
        script += "$banister = gcm ";
        for place in self.in_project() {
            // On Windows the link is a shell script, with a batch file beside it.
            if matches!(self, Self::Npm | Self::Pnpm) {
                script += &format!("./{place}.cmd,");
            }
            script += &format!("./{place},");
        }
        script + &format!("$HOME/{HOME_COPY},banister -Type Application -ea 0 | select -First 1; ")
    }
}

/// `call` is such as `banister hook --agent codex`. A crash refuses a tool call, but never keeps a
/// turn from ending.
impl IfMissing {
    /// One line that both POSIX shells and PowerShell run, since a team shares the settings and
    /// most clients have one key for all systems. Each defines `run`, and does not see the other's:
    ///
    /// - ``set piped`# <#` `` opens a comment in PowerShell, and is a `set` of no effect in `sh`.
    /// - `: '#>` ends that comment, and opens an unused string in `sh`, which `set '\'` ends.
    ///
    /// Cursor gives the event not as input but as code around the line. On Windows it pipes it to
    /// the first command, which here keeps it in `${piped#}`. Elsewhere it adds a here-document to
    /// the last command, which here is the whole hook.
    pub fn agent_hook(&self, call: &str, guards_tools: bool) -> String {
        let hint = self.hint();
        if self.lookup == Lookup::PathOnly {
            return self.former_agent_hook(call, guards_tools);
        }
        let posix = self.posix_hook(call, guards_tools);
        let powershell = self.powershell_hook(call, guards_tools);
        format!(
            r"set piped`# <#`; run() {{ {posix}; }}; : '#>; function run($hint) {{ {powershell} }}; set '\'; run '{hint}'"
        )
    }

    fn posix_hook(&self, call: &str, guards_tools: bool) -> String {
        // Some clients refuse on any code but 0, and most hide the error output of that one.
        let ending = match self.refusal_code(guards_tools) {
            Some(code) => format!("exit {code}"),
            None => r#"printf '{"systemMessage":"%s"}' "$1"; exit 0"#.to_owned(),
        };
        format!(
            r#"{}{IS_INSTALLED} || {{ echo "$1" >&2; {ending}; }}; {call}{}"#,
            self.lookup.in_posix(PROJECT),
            on_failure(guards_tools)
        )
    }

    /// It has no quotes, which would end the string that hides it from `sh`.
    fn powershell_hook(&self, call: &str, guards_tools: bool) -> String {
        let ending = match self.refusal_code(guards_tools) {
            Some(code) => format!("exit {code}"),
            None => "@{systemMessage=$hint} | ConvertTo-Json -Compress; exit 0".to_owned(),
        };
        let on_failure = if guards_tools {
            "if ($LASTEXITCODE -ne 0) { exit 2 }"
        } else {
            "exit $LASTEXITCODE"
        };
        format!(
            "{}if (!$banister) {{ [Console]::Error.WriteLine($hint); {ending} }}; \
             if (${{piped#}}) {{ ${{piped#}} | & ${call} }} else {{ & ${call} }}; {on_failure}",
            self.lookup.in_powershell()
        )
    }

    fn former_agent_hook(&self, call: &str, guards_tools: bool) -> String {
        let if_missing = match self.refusal_code(guards_tools) {
            Some(code) => self.refusal(code),
            None => format!(
                r#"{IS_INSTALLED} || {{ hint='{}'; echo "$hint" >&2; printf '{{"systemMessage":"%s"}}' "$hint"; exit 0; }}"#,
                self.hint()
            ),
        };
        format!("{if_missing}; {call}{}", on_failure(guards_tools))
    }

    /// Part of a git hook's script, whose rest must still run.
    pub fn git_hook(&self, lines: &str) -> String {
        let lookup = self.lookup.in_posix(".");
        if self.refuses() {
            return format!("{lookup}{}\n{lines}", self.refusal(1));
        }
        format!(
            "{lookup}if {IS_INSTALLED}; then\n{lines}\nelse\necho '{}' >&2\nfi",
            self.hint()
        )
    }

    /// One line for a hook manager, without single quotes. The shell reports a missing program itself.
    pub fn managed_hook(&self, call: &str) -> String {
        let lookup = self.lookup.in_posix(".");
        if self.refuses() {
            return format!("{lookup}{call}");
        }
        format!(
            "{lookup}if {IS_INSTALLED}; then {call}; else echo \"{}\" >&2; fi",
            self.hint()
        )
    }

    fn refusal_code(&self, guards_tools: bool) -> Option<u8> {
        self.refuses().then_some(if guards_tools { 2 } else { 1 })
    }

    fn refusal(&self, code: u8) -> String {
        format!(
            "{IS_INSTALLED} || {{ echo '{}' >&2; exit {code}; }}",
            self.hint()
        )
    }
}

fn on_failure(guards_tools: bool) -> &'static str {
    if guards_tools { " || exit 2" } else { "" }
}

/// An agent's hook as `init` wrote it.
pub struct AgentHook<'a> {
    pub form: IfMissing,
    pub call: &'a str,
    pub guards_tools: bool,
}

impl<'a> AgentHook<'a> {
    pub fn parse(command: &'a str) -> Option<Self> {
        let from_call = &command[command.find("banister hook")?..];
        let call = from_call.split(['|', ';']).next()?.trim_end();
        let guards_tools = from_call[call.len()..].starts_with(on_failure(true));
        let mut forms = IfMissing::possible_in(command).into_iter();
        let form = forms.find(|form| form.agent_hook(call, guards_tools) == command)?;
        Some(Self {
            form,
            call,
            guards_tools,
        })
    }
}

/// A git hook's script without the search for the binary, so that its calls read as plain ones.
pub fn without_lookup(script: &str) -> String {
    let lookups = Lookup::ALL.iter().map(|lookup| lookup.in_posix("."));
    lookups.fold(script.to_owned(), |script, lookup| {
        script.replace(&lookup, "")
    })
}
