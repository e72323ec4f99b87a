//! The credential formats. Lengths are loose, because providers change them.

use super::checksums as check;

pub struct Format {
    pub kind: &'static str,
    /// Separated by spaces.
    pub prefixes: &'static str,
    /// What follows the prefix, as an ASCII pattern.
    pub body: &'static str,
    /// Given the whole token and its body.
    pub is_valid: fn(&str, &str) -> bool,
    /// The prefix is too common to be sure of, or the credential is only for a sandbox.
    pub is_doubtful: bool,
}

const fn token(kind: &'static str, prefixes: &'static str, body: &'static str) -> Format {
    Format {
        kind,
        prefixes,
        body,
        is_valid: |_, _| true,
        is_doubtful: false,
    }
}

impl Format {
    const fn checked(self, is_valid: fn(&str, &str) -> bool) -> Self {
        Self { is_valid, ..self }
    }

    const fn doubtful(self) -> Self {
        Self {
            is_doubtful: true,
            ..self
        }
    }
}

/// Found under any name. Where prefixes overlap, the first format that fits wins.
#[rustfmt::skip]
pub static PREFIXED: &[Format] = &[
    token("Anthropic key", "sk-ant-", r"[a-z]+\d\d-[\w-]{60,}"),
    token("OpenAI key", "sk-proj- sk-svcacct- sk-admin- sk-None-", r"[\w-]{40,}"),
    token("OpenRouter key", "sk-or-v1-", r"[0-9a-f]{56,}"),
    token("OpenAI key", "sk-", r"[[:alnum:]]{16,}T3BlbkFJ[[:alnum:]]{16,}"),
    token("API key", "sk-", r"[0-9a-f]{32}|[[:alnum:]]{48}").doubtful(),
    token("Google API key", "AIza", r"[\w-]{33,40}"),
    token("Gemini key", "AQ.", r"[\w-]{45,}"),
    token("Amazon Bedrock key", "ABSK bedrock-api-key-", r"[[:alnum:]+/]{100,}=*"),
    token("Groq key", "gsk_", r"[[:alnum:]]{46,}"),
    token("xAI key", "xai-", r"[[:alnum:]]{64,}"),
    token("Perplexity key", "pplx-", r"[[:alnum:]]{42,}"),
    token("Hugging Face token", "hf_ api_org_", r"[[:alnum:]]{32,42}"),
    token("Replicate token", "r8_", r"[[:alnum:]]{34,44}"),
    token("Together AI key", "tgp_v1_", r"[\w-]{38,}"),
    token("Cerebras key", "csk-", r"[a-z0-9]{44,}"),
    token("NVIDIA key", "nvapi-", r"[\w-]{54,}"),
    token("ElevenLabs key", "sk_", r"[0-9a-f]{48}").doubtful(),
    token("LangSmith key", "lsv2_pt_ lsv2_sk_", r"[0-9a-f]{32}_[0-9a-f]{8,}"),
    token("Pinecone key", "pcsk_", r"[[:alnum:]]{4,8}_[[:alnum:]]{55,}"),
    token("Weights & Biases key", "wandb_v1_", r"\w{65,}"),

    token("AWS access key id", "AKIA ASIA", r"[A-Z0-9]{16}"),
    token("Google OAuth client secret", "GOCSPX-", r"[\w-]{24,}"),
    token("Google OAuth token", "ya29.", r"[\w.-]{50,}"),
    token("Azure storage key", "AccountKey= SharedAccessKey=", r"[[:alnum:]+/]{43,}=+"),
    token("Alibaba Cloud key id", "LTAI", r"[[:alnum:]]{16,22}"),
    token("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", r"[0-9a-f]{56,}"),
    token("Cloudflare token", "cfut_ cfat_ cfk_", r"[[:alnum:]]{42,}"),
    token("Vercel token", "vcp_ vca_ vcr_ vci_ vck_", r"[\w-]{48,}"),
    token("Netlify token", "nfp_", r"[[:alnum:]]{32,}"),
    token("Heroku key", "HRKU-", r"[\w-]{36,}"),
    token("Fly.io token", "fm2_ fm1r_ fm1a_", r"[\w+/=,-]{90,}"),
    token("Supabase token", "sbp_", r"(?:[a-z0-9]{2,5}_)?[0-9a-f]{36,}"),
    token("Supabase secret key", "sb_secret_", r"[\w-]{27,}"),
    token("PlanetScale credential", "pscale_tkn_ pscale_pw_ pscale_oauth_", r"[\w-]{30,}"),
    token("Neon key", "napi_", r"[[:alnum:]]{56,}"),
    token("Databricks token", "dapi", r"[0-9a-f]{32}(?:-\d)?"),

    token("GitHub app token", "ghs_", r"[[:alnum:]]+_eyJ[\w-]+\.[\w-]+\.[\w-]{20,}"),
    token("GitHub token", "ghp_ gho_ ghu_ ghr_ ghs_", r"[[:alnum:]]{36,}").checked(check::github),
    token("GitHub token", "github_pat_", r"[[:alnum:]]{20,}_[[:alnum:]]{50,}"),
    token("GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- glimt- glagent- gloas- glsoat- glffct-", r"[\w-]{20,}(?:(?:\.[a-z0-9]{2})?\.[a-z0-9]{9})?").checked(check::gitlab),
    token("Atlassian token", "ATATT3", r"[\w=-]{150,}").checked(check::atlassian),
    token("CircleCI token", "CCIPAT_ CCIPRJ_", r"[[:alnum:]]{20,24}_[0-9a-f]{36,}"),
    token("npm token", "npm_", r"[[:alnum:]]{36,}").checked(check::github),
    token("PyPI token", "pypi-", r"[\w-]{85,}"),
    token("RubyGems key", "rubygems_", r"[0-9a-f]{44,}"),
    token("Cargo registry token", "cio", r"[[:alnum:]]{32}").doubtful(),
    token("Docker Hub token", "dckr_pat_ dckr_oat_", r"[\w-]{24,}"),

    token("Vault token", "hvs. hvb. hvr.", r"[\w-]{24,}"),
    token("Pulumi token", "pul-", r"[0-9a-f]{40}"),
    token("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{2,35}\.)?[[:alnum:]]{40,}"),
    token("1Password service account token", "ops_", r"[\w+/-]{180,}=*"),
    token("Tailscale key", "tskey-", r"[a-z]+-[[:alnum:]]{6,}-[[:alnum:]]{16,}"),
    token("age identity", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}").checked(check::bech32),

    token("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs-", r"(?:\d{1,14}-){2,4}[[:alnum:]]{20,}"),
    token("Slack app token", "xapp-", r"\d+-[[:alnum:]]{8,}-\d{6,}-[[:alnum:]]{24,}"),
    token("Slack webhook", "hooks.slack.com/services/", r"[[:alnum:]]{6,}/[[:alnum:]]{6,}/[[:alnum:]]{20,}"),
    token("Discord webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", r"\d{16,20}/[\w-]{56,}"),
    token("Discord bot token", "MT Mj Mz ND NT Nj Nz OD OT", r"[\w-]{21,26}\.[\w-]{6}\.[\w-]{27,}"),
    token("SendGrid key", "SG.", r"[\w-]{20,24}\.[\w-]{39,}"),
    token("Resend key", "re_", r"[[:alnum:]]{8,9}_[[:alnum:]]{22,26}"),
    token("Brevo key", "xkeysib- xsmtpsib-", r"[0-9a-f]{60,}-[[:alnum:]]{14,}"),
    token("Stripe key", "sk_live_ rk_live_", r"[[:alnum:]]{20,}"),
    token("Stripe sandbox key", "sk_test_ rk_test_", r"[[:alnum:]]{20,}").doubtful(),
    token("webhook secret", "whsec_", r"[[:alnum:]+/]{28,}=*"),
    token("Shopify token", "shpat_ shpca_ shppa_ shpss_", r"[[:xdigit:]]{30,}"),
    token("Grafana token", "glsa_", r"[[:alnum:]]{32}_[[:xdigit:]]{8}").checked(check::grafana),
    token("Sentry token", "sntryu_", r"[0-9a-f]{56,}"),
    token("Sentry token", "sntrys_", r"[[:alnum:]+/=]{30,}_[[:alnum:]+/]{38,}"),
    token("New Relic key", "NRAK-", r"[A-Z0-9]{25,}"),
    token("Linear key", "lin_api_ lin_oauth_", r"[[:alnum:]]{36,}"),
    token("Notion token", "ntn_", r"\d{9,}[[:alnum:]]{30,}"),
    token("Postman key", "PMAK-", r"[0-9a-f]{24}-[0-9a-f]{30,}"),
    token("Figma token", "figd_", r"[\w-]{34,}"),
    token("Airtable token", "pat", r"[[:alnum:]]{14}\.[0-9a-f]{60,}"),
    token(JWT, "eyJ", r"[\w-]{10,}\.[\w-]{10,}\.[\w-]{20,}").checked(check::jwt),
];

pub const JWT: &str = "JSON Web Token";

/// Known by a mark inside them. Here `prefixes` is that mark, and `body` the whole token.
#[rustfmt::skip]
pub static MARKED: &[Format] = &[
    token("HCP Terraform token", ".atlasv1.", r"[[:alnum:]]{14}\.atlasv1\.[\w-]{55,}"),
    token("Microsoft Entra client secret", "Q~", r"[\w.~-]{3}\dQ~[\w.~-]{30,37}"),
    token("Telegram bot token", ":A", r"\d{8,12}:A[\w-]{33,35}"),
    token("Mailchimp key", "-us", r"[0-9a-f]{32}-us\d\d?"),
];

/// Known only by a word near them. Here `prefixes` is those words, and `body` the whole value.
#[rustfmt::skip]
pub static CONTEXTUAL: &[Format] = &[
    token("AWS secret access key", "aws s3_", r"[[:alnum:]+/]{40}"),
    token("Azure key", "azure", r"[0-9a-f]{32}|[[:alnum:]]{84}|[[:alnum:]+/]{86}=="),
    token("DeepSeek key", "deepseek", r"sk-[0-9a-f]{32}"),
    token("ElevenLabs key", "eleven xi-api", r"sk_[0-9a-f]{48}|[0-9a-f]{32}"),
    token("Mistral key", "mistral", r"[[:alnum:]]{32}"),
    token("Cohere key", "cohere co_api", r"[[:alnum:]]{40}"),
    token("Cursor key", "cursor", r"key_[0-9a-f]{64}"),
    token("Weights & Biases key", "wandb", r"[0-9a-f]{40}"),
    token("Alibaba Cloud secret", "alibaba aliyun alicloud", r"[[:alnum:]]{30}"),
    token("Cloudflare token", "cloudflare cf_api", r"[\w-]{40}|[0-9a-f]{37}"),
    token("Heroku key", "heroku", r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    token("Cargo registry token", "cargo crates", r"cio[[:alnum:]]{32}"),
    token("Discord bot token", "discord", r"[\w-]{22,28}\.[\w-]{6,7}\.[\w-]{27,}"),
    token("Twilio credential", "twilio", r"(?:SK)?[0-9a-f]{32}"),
    token("Mailgun key", "mailgun", r"key-[0-9a-z]{32}|[0-9a-f]{32}-[0-9a-f]{8}-[0-9a-f]{8}"),
    token("Datadog key", "datadog dd_api dd_app dd-api dd-app", r"[0-9a-f]{32}|[0-9a-f]{40}"),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        for format in PREFIXED.iter().chain(MARKED).chain(CONTEXTUAL) {
            assert!(
                regex::bytes::RegexBuilder::new(format.body)
                    .unicode(false)
                    .build()
                    .is_ok(),
                "{}",
                format.kind
            );
            assert!(
                format.prefixes.split(' ').all(|prefix| prefix.len() >= 2),
                "{}",
                format.kind
            );
        }
    }
}
