//! Credentials that announce themselves by a prefix.

pub struct Format {
    pub kind: &'static str,
    pub prefixes: &'static [&'static str],
    /// What follows the prefix. Lengths are loose, because providers change them.
    pub body: &'static str,
}

const fn format(kind: &'static str, prefixes: &'static [&'static str], body: &'static str) -> Format {
    Format { kind, prefixes, body }
}

#[rustfmt::skip]
pub static FORMATS: &[Format] = &[
    format("Anthropic key", &["sk-ant-"], r"[a-z]+[0-9]{2}-[\w-]{40,}"),
    format("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], r"[\w-]{40,}"),
    format("Google API key", &["AIza"], r"[\w-]{35}"),
    format("AWS access key id", &["AKIA", "ASIA"], r"[A-Z2-7]{16}"),
    format("GitHub token", &["ghp_", "gho_", "ghu_", "ghr_", "ghs_"], r"[[:alnum:]]{36,}"),
    format("GitHub token", &["github_pat_"], r"\w{60,}"),
    format("GitLab token", &["glpat-"], r"[\w-]{20,}"),
    format("npm token", &["npm_"], r"[[:alnum:]]{36}"),
    format("Slack token", &["xoxb-", "xoxp-"], r"(?:[0-9]{8,14}-){2,3}[[:alnum:]]{20,}"),
    format("Stripe key", &["sk_live_", "rk_live_"], r"[[:alnum:]]{20,}"),
];
