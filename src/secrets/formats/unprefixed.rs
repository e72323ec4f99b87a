//! Formats without a prefix. A pattern is the whole value.

use super::{Format, SURE, UUID};

/// Known by a mark inside them.
#[rustfmt::skip]
pub const MARKED: &[Format] = &[
    Format { kind: "HCP Terraform token", signs: &[".atlasv1."], pattern: r"[[:alnum:]]{14}\.atlasv1\.[\w-]{55,}", ..SURE },
    Format { kind: "Microsoft Entra client secret", signs: &["Q~"], pattern: r"[\w.~-]{3}\dQ~[\w.~-]{30,37}", ..SURE },
    Format { kind: "Telegram bot token", signs: &[":A"], pattern: r"\d{8,12}:A[\w-]{33,35}", ..SURE },
    Format { kind: "Mailchimp key", signs: &["-us"], pattern: r"[0-9a-f]{32}-us\d\d?", ..SURE },
    Format { kind: "Azure DevOps token", signs: &["AZDO"], pattern: r"[[:alnum:]]{75,76}AZDO[[:alnum:]]{4,5}", ..SURE },
    Format { kind: "NuGet key", signs: &["NUGT"], pattern: r"[[:alnum:]]{52}JQQJ99[[:alnum:]]{18}NUGT[[:alnum:]]{4}", ..SURE },
    Format { kind: "Azure key", signs: &["JQQJ9"], pattern: r"[[:alnum:]]{52}JQQJ9[[:alnum:]]{27}(?:[[:alnum:]]{2}==)?", ..SURE },
    Format { kind: "Azure key", signs: &["AzCa", "AzSe", "+ACR"], pattern: r"[[:alnum:]+/]{33,42}(?:AzCa|AzSe|\+ACR)[[:alnum:]+/]{5,6}=?", ..SURE },
    Format { kind: "Azure Functions key", signs: &["AzFu"], pattern: r"[\w-]{44}AzFu[\w-]{6}==", ..SURE },
    Format { kind: "Firebase server key", signs: &[":APA91b"], pattern: r"AAAA[\w-]{7}:APA91b[\w-]{130,}", ..SURE },
    Format { kind: "New Relic licence key", signs: &["NRAL"], pattern: r"[[:alnum:]]{36}NRAL", ..SURE },
    Format { kind: "MaxMind licence key", signs: &["_mmk"], pattern: r"[[:alnum:]]{6}_[[:alnum:]]{29}_mmk", ..SURE },
];

/// Known only by a word near them.
#[rustfmt::skip]
pub const CONTEXTUAL: &[Format] = &[
    Format { kind: "AWS secret access key", signs: &["aws", "s3_"], pattern: r"[[:alnum:]+/]{40}", ..SURE },
    Format { kind: "Azure key", signs: &["azure"], pattern: r"[0-9a-f]{32}|[[:alnum:]]{84}|[[:alnum:]+/]{86}==", ..SURE },
    Format { kind: "DeepSeek key", signs: &["deepseek"], pattern: r"sk-[0-9a-f]{32}", ..SURE },
    Format { kind: "ElevenLabs key", signs: &["eleven", "xi-api"], pattern: r"sk_[0-9a-f]{48}|[0-9a-f]{32}", ..SURE },
    Format { kind: "Mistral key", signs: &["mistral"], pattern: r"[[:alnum:]]{32}", ..SURE },
    Format { kind: "Cohere key", signs: &["cohere", "co_api"], pattern: r"[[:alnum:]]{40}", ..SURE },
    Format { kind: "Cursor key", signs: &["cursor"], pattern: r"key_[0-9a-f]{64}", ..SURE },
    Format { kind: "Weights & Biases key", signs: &["wandb"], pattern: r"[0-9a-f]{40}", ..SURE },
    Format { kind: "Alibaba Cloud secret", signs: &["alibaba", "aliyun", "alicloud"], pattern: r"[[:alnum:]]{30}", ..SURE },
    Format { kind: "Cloudflare token", signs: &["cloudflare", "cf_api"], pattern: r"[\w-]{40}|[0-9a-f]{37,45}", ..SURE },
    Format { kind: "Heroku key", signs: &["heroku"], pattern: UUID, ..SURE },
    Format { kind: "Cargo registry token", signs: &["cargo", "crates"], pattern: r"cio[[:alnum:]]{32}", ..SURE },
    Format { kind: "Discord bot token", signs: &["discord"], pattern: r"[\w-]{22,28}\.[\w-]{6,7}\.[\w-]{27,}", ..SURE },
    Format { kind: "Twilio credential", signs: &["twilio"], pattern: r"(?:SK)?[0-9a-f]{32}", ..SURE },
    Format { kind: "Mailgun key", signs: &["mailgun"], pattern: r"key-[0-9a-z]{32}|[0-9a-f]{32}-[0-9a-f]{8}-[0-9a-f]{8}", ..SURE },
    Format { kind: "Datadog key", signs: &["datadog", "dd_api", "dd_app", "dd-api", "dd-app"], pattern: r"[0-9a-f]{32}|[0-9a-f]{40}", ..SURE },
    Format { kind: "Azure DevOps token", signs: &["devops", "vsts", "azdo"], pattern: r"[a-z2-7]{52}", ..SURE },
    Format { kind: "Snyk token", signs: &["snyk"], pattern: UUID, ..SURE },
    Format { kind: "Sonar token", signs: &["sonar"], pattern: r"[0-9a-f]{40}", ..SURE },
    Format { kind: "Postmark token", signs: &["postmark"], pattern: UUID, ..SURE },
    Format { kind: "Railway token", signs: &["railway"], pattern: UUID, ..SURE },
    Format { kind: "Exa key", signs: &["exa_", "exa-", "exa.ai"], pattern: UUID, ..SURE },
    Format { kind: "Smithery key", signs: &["smithery"], pattern: UUID, ..SURE },
    Format { kind: "Serper key", signs: &["serper"], pattern: r"[0-9a-f]{40}", ..SURE },
    Format { kind: "SerpApi key", signs: &["serpapi"], pattern: r"[0-9a-f]{64}", ..SURE },
    Format { kind: "Deepgram key", signs: &["deepgram"], pattern: r"[0-9a-f]{40}", ..SURE },
    Format { kind: "AssemblyAI key", signs: &["assemblyai"], pattern: r"[0-9a-f]{32}", ..SURE },
    Format { kind: "Together AI key", signs: &["together"], pattern: r"[0-9a-f]{64}", ..SURE },
    Format { kind: "Jenkins token", signs: &["jenkins"], pattern: r"11[0-9a-f]{32}", ..SURE },
    Format { kind: "Coveralls token", signs: &["coveralls"], pattern: r"[[:alnum:]]{32,37}", ..SURE },
    Format { kind: "Okta token", signs: &["okta", "ssws"], pattern: r"00[\w-]{40}", ..SURE },
    Format { kind: "Square token", signs: &["square"], pattern: r"EAAA[\w-]{60}", ..SURE },
    Format { kind: "Hetzner token", signs: &["hetzner", "hcloud"], pattern: r"[[:alnum:]]{64}", ..SURE },
    Format { kind: "Linode token", signs: &["linode"], pattern: r"[0-9a-f]{64}", ..SURE },
    Format { kind: "Vultr key", signs: &["vultr"], pattern: r"[A-Z0-9]{36}", ..SURE },
    Format { kind: "ngrok token", signs: &["ngrok"], pattern: r"[[:alnum:]]{24,28}_[[:alnum:]]{20,22}", ..SURE },
    Format { kind: "Zendesk token", signs: &["zendesk"], pattern: r"[[:alnum:]]{40}", ..SURE },
];
