//! Programs that talk to other machines.

use super::{Model, Options};
use crate::base::{paths, text};
use crate::shell::effect::Deed;
use crate::shell::value::{Taint, UNKNOWN, Value};
use crate::shell::workspace::{Access, Mode};

#[rustfmt::skip]
const CURL_VALUED_OPTIONS: &[&str] = &[
    "-A", "-b", "-c", "-C", "-d", "-D", "-e", "-E", "-F", "-H", "-K", "-m", "-o", "-r", "-T", "-u",
    "-U", "-w", "-x", "-X", "--data", "--data-raw", "--data-binary", "--data-ascii",
    "--data-urlencode", "--json", "--form", "--form-string", "--header", "--request", "--output",
    "--output-dir", "--upload-file", "--user", "--user-agent", "--referer", "--cookie",
    "--cookie-jar", "--dump-header", "--write-out", "--max-time", "--connect-timeout", "--retry",
    "--retry-delay", "--retry-max-time", "--max-redirs", "--proxy", "--socks5", "--resolve",
    "--connect-to", "--config", "--url", "--cacert", "--cert", "--key", "--range", "--unix-socket",
    "--proto", "--limit-rate", "--oauth2-bearer", "--trace", "--trace-ascii", "--stderr",
];
/// The options with which a request stays a plain GET that writes nothing.
#[rustfmt::skip]
const CURL_PLAIN_OPTIONS: &[&str] = &[
    "-s", "-S", "-f", "-i", "-I", "-v", "-k", "-g", "-m", "-H", "-A", "-w", "-o", "-D", "-X", "-N",
    "-4", "-6", "--silent", "--show-error", "--fail", "--fail-with-body", "--include", "--head",
    "--verbose", "--insecure", "--globoff", "--max-time", "--connect-timeout", "--header",
    "--user-agent", "--write-out", "--output", "--request", "--compressed", "--no-buffer",
    "--no-progress-meter", "--retry", "--retry-delay", "--retry-connrefused", "--retry-all-errors",
    "--retry-max-time", "--dump-header", "--http1.1", "--http2", "--ipv4", "--ipv6", "--url",
];

/// Parts of the names of options, and of ssh's settings, that reroute a connection.
const DETOUR_WORDS: &[&str] = &[
    "proxy",
    "socks",
    "hostname",
    "forward",
    "--doh-url",
    "--dns-servers",
];

const SSH_VALUED_OPTIONS: &[&str] = &[
    "-i", "-p", "-l", "-o", "-F", "-J", "-L", "-R", "-D", "-b", "-c", "-E", "-W",
];
#[rustfmt::skip]
const CURL_FILE_READING_OPTIONS: &[&str] = &[
    "-d", "-F", "-H", "-w", "--data", "--data-binary", "--data-ascii", "--data-urlencode", "--json",
    "--form", "--header", "--write-out",
];
#[rustfmt::skip]
const CURL_FILE_WRITING_OPTIONS: &[&str] = &[
    "-D", "-c", "--dump-header", "--cookie-jar", "--trace", "--trace-ascii", "--stderr",
];
#[rustfmt::skip]
const WGET_VALUED_OPTIONS: &[&str] = &[
    "-O", "-o", "-P", "-T", "-t", "-U", "-i", "-e", "--output-document", "--directory-prefix",
    "--header", "--post-data", "--post-file", "--body-file", "--timeout", "--tries", "--user-agent",
];
#[rustfmt::skip]
const WGET_PLAIN_OPTIONS: &[&str] = &[
    "-q", "-O", "-S", "-T", "-t", "--quiet", "--output-document", "--spider", "--timeout",
    "--tries",
];

/// Development servers often act on a GET. One of these in an address says that this one may.
#[rustfmt::skip]
const ACTION_WORDS: &[&str] = &[
    "reset", "drop", "delete", "remove", "destroy", "truncate", "purge", "flush", "clear", "wipe",
    "clean", "seed", "reseed", "migrate", "rollback", "restore", "shutdown", "quit", "quitquitquit",
    "stop", "kill", "restart", "reload", "exec", "execute", "eval", "run", "cmd", "command", "sql",
    "trigger", "send", "deploy", "logout", "revoke", "cancel", "create", "update", "set", "insert",
    "import", "install", "sync", "toggle", "enable", "disable", "approve", "cron", "method",
];
/// One of these in an address says that the answer may hold a secret.
#[rustfmt::skip]
const CONFIDENTIAL_WORDS: &[&str] = &[
    "secret", "secrets", "token", "tokens", "credential", "credentials", "password", "passwords",
    "key", "keys", "apikey", "env", "environ", "config", "configprops", "heapdump", "phpinfo",
    "debug", "kv", "fs",
];
/// Docker, etcd, Redis, the Kubernetes proxy, Vault, Consul, debuggers and memcached.
#[rustfmt::skip]
const CONTROL_PORTS: &[&str] = &[
    "2375", "2376", "2379", "6379", "8001", "8200", "8500", "9222", "9229", "11211",
];

pub fn model(model: &mut Model) -> bool {
    match model.program() {
        "curl" => curl(model),
        "wget" => wget(model),
        "http" | "https" | "xh" | "aria2c" | "httpie" => {
            let options = Options::parse(model.args(), &["-a", "-o", "--auth"]);
            let url = options
                .operands
                .iter()
                .find(|word| !word.chars().all(|c| c.is_ascii_uppercase()));
            url.filter(|url| !url.starts_with(':'))
                .into_iter()
                .for_each(|url| fetches(model, url));
            let uploads = options
                .operands
                .iter()
                .filter_map(|item| Some(item.with_text(item.split_once('@')?.1)));
            model.access_all(&uploads.collect::<Vec<_>>(), Mode::Read);
            model.prints(downloaded());
        }
        "nc" | "ncat" | "netcat" | "telnet" | "ftp" | "sftp" => {
            let options = Options::parse(model.args(), &["-p", "-w", "-e", "-c", "-q", "-i", "-P"]);
            options
                .operands
                .first()
                .filter(|_| !options.has(&["-l"]))
                .into_iter()
                .for_each(|host| connects(model, host));
        }
        "ssh" => {
            let options = Options::leading(model.args(), SSH_VALUED_OPTIONS);
            options
                .operands
                .first()
                .filter(|_| !options.has(&["-G", "-V"]))
                .into_iter()
                .for_each(|host| connects(model, host));
        }
        _ => return false,
    }
    true
}

pub fn is_loopback_host(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']).to_lowercase();
    let is_local_address = host
        .parse::<std::net::IpAddr>()
        .is_ok_and(|address| address.is_loopback() || address.is_unspecified());
    is_local_address
        || host == "localhost"
        || host.strip_suffix(".localhost").is_some_and(|name| {
            name.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
        })
}

/// `host` may start with `user@`.
pub fn connects(model: &mut Model, host: &str) {
    let (user, host) = host.rsplit_once('@').unwrap_or(("", host));
    // Clients disagree on where the host is if what precedes it is unusual.
    let is_plain_user = user
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.:%".contains(c));
    if model.workspace.allows_host(host) && is_plain_user && !may_reach_another_host(model) {
        // No objection, but no approval either: even a plain GET carries data away in its URL.
        model.veto();
    } else if !is_loopback_host(host) {
        model.deed(
            Deed::Network,
            format!(
                "`{}` connects to `{}`",
                model.program(),
                Value::from(host).shown()
            ),
        );
    }
}

/// Whether a proxy, a jump host or a tunnel may lead elsewhere than the host that the call names.
fn may_reach_another_host(model: &Model) -> bool {
    let letters = match model.program() {
        "ssh" => "DFJLRWw",
        "scp" | "sftp" => "FJS",
        "nc" | "ncat" | "netcat" => "xec",
        _ => "",
    };
    let is_detour = |word: &Value| {
        let is_short_option = word.starts_with('-') && !word.starts_with("--");
        let lower = word.to_lowercase();
        let name = lower.split('=').next().unwrap_or_default();
        word.known().is_none() && word.starts_with([UNKNOWN, '-'])
            || is_short_option && word.contains(|c| letters.contains(c))
            || !name.contains('/') && DETOUR_WORDS.iter().any(|it| name.contains(it))
    };
    let mut variables = model.call.env.iter();
    model.args().iter().any(is_detour)
        || variables.any(|(name, _)| name.to_lowercase().ends_with("proxy"))
}

fn fetches(model: &mut Model, url: &Value) {
    let (scheme, rest) = url
        .split_once("://")
        .filter(|(scheme, _)| scheme.chars().all(char::is_alphanumeric))
        .unwrap_or(("http", url));
    if scheme.eq_ignore_ascii_case("file") {
        model.veto();
        return model.access(&url.with_text(rest), Mode::Read);
    }
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| !port.contains([']', '@']))
        .map_or(authority, |(host, _)| host);
    connects(model, host);
    // Clients disagree on where the host is in an unusual URL.
    if !matches!(scheme, "http" | "https") || authority.contains(['@', '\\', '{', '\0']) {
        model.veto();
    }
    let port = authority[host.len()..].trim_start_matches(':');
    if CONTROL_PORTS.contains(&port) || !is_plain_page(&rest[authority.len()..]) {
        model.veto();
    }
}

/// Whether nothing in an address's path and query speaks of an action or a secret.
fn is_plain_page(path: &str) -> bool {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    // `resetDb` is two words.
    for c in percent_encoding::percent_decode_str(path)
        .decode_utf8_lossy()
        .chars()
    {
        spaced.extend((follows_lower_case && c.is_uppercase()).then_some(' '));
        spaced.push(c);
        follows_lower_case = c.is_lowercase();
    }
    !text::has_part(&spaced, ACTION_WORDS) && !text::has_part(&spaced, CONFIDENTIAL_WORDS)
}

fn downloaded() -> Value {
    Value::data().tainted(Taint::Downloaded)
}

fn saves(model: &mut Model, name: &Value) {
    if name.text != "-" {
        model.push(Access {
            content: Some(downloaded()),
            ..model.resolve(name, Mode::Write)
        });
    }
}

fn curl(model: &mut Model) {
    let options = Options::parse(model.args(), CURL_VALUED_OPTIONS);
    let urls: Vec<&Value> = options
        .operands
        .iter()
        .chain(options.values(&["--url"]))
        .collect();
    urls.iter().for_each(|url| fetches(model, url));
    if options.has(&[
        "-x",
        "-K",
        "--proxy",
        "--socks5",
        "--resolve",
        "--connect-to",
        "--config",
    ]) {
        model.does(Deed::Network, "may be sent to another host");
    }
    for data in options.values(CURL_FILE_READING_OPTIONS) {
        let file = data.strip_prefix('@').or_else(|| {
            data.split_once("=@")
                .or(data.split_once("=<"))
                .map(|(_, file)| file)
        });
        model.access_all(
            file.map(|file| data.with_text(file.split(';').next().unwrap_or(file)))
                .as_ref(),
            Mode::Read,
        );
    }
    for (name, file) in options
        .values(&["--data-urlencode"])
        .filter_map(|data| data.split_once('@'))
    {
        model.access_all(
            (!name.is_empty() && !name.contains('='))
                .then(|| file.into())
                .as_ref(),
            Mode::Read,
        );
    }
    model.access_all(options.values(&["-T", "--upload-file"]), Mode::Read);
    model.access_all(options.values(CURL_FILE_WRITING_OPTIONS), Mode::Write);
    options
        .values(&["-o", "--output"])
        .for_each(|name| saves(model, name));
    for url in urls
        .iter()
        .filter(|_| options.has(&["-O", "--remote-name"]))
    {
        saves(model, &url.with_text(paths::file_name(url)));
    }
    let is_get = options
        .value(&["-X", "--request"])
        .is_none_or(|method| matches!(method.as_str(), "GET" | "HEAD"));
    model.only_reads_if(
        options.only(CURL_PLAIN_OPTIONS)
            && is_get
            && !options
                .values(&["-H", "--header"])
                .any(|header| text::has_part(header, &["method"]))
            && !options
                .values(&["-w", "--write-out"])
                .any(|format| format.contains("%output")),
    );
    model.prints(downloaded());
}

fn wget(model: &mut Model) {
    let options = Options::parse(model.args(), WGET_VALUED_OPTIONS);
    options.operands.iter().for_each(|url| fetches(model, url));
    if options.has(&["-i", "-e", "--input-file"]) {
        model.does(Deed::Network, "may be sent to any host");
    }
    model.access_all(options.values(&["--post-file", "--body-file"]), Mode::Read);
    match options.value(&["-O", "--output-document"]) {
        Some(name) => saves(model, name),
        None if options.has(&["--spider"]) => {}
        None => options.operands.iter().for_each(|url| {
            let name = Some(paths::file_name(url)).filter(|name| !name.is_empty() && *name != "-");
            saves(model, &url.with_text(name.unwrap_or("index.html")))
        }),
    }
    model.only_reads_if(options.only(WGET_PLAIN_OPTIONS));
    model.prints(downloaded());
}
