//! Passwords on a command line. They are in no format, so only their place gives them away.

use std::ops::Range;

use super::is_secret_variable;
use crate::base::paths;

/// How some programs are given a password.
struct Login {
    programs: &'static [&'static str],
    /// The options mean a password only after this word: `docker run -p` publishes a port.
    subcommand: Option<&'static str>,
    /// Each takes a password, or `user:password`.
    options: &'static [&'static str],
    /// Each makes the program read a password from its input.
    input_options: &'static [&'static str],
    always_reads_input: bool,
}

const NO_LOGIN: Login = Login {
    programs: &[],
    subcommand: None,
    options: &[],
    input_options: &[],
    always_reads_input: false,
};

#[rustfmt::skip]
const LOGINS: &[Login] = &[
    Login {
        programs: &[
            "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlsh", "mariadb",
            "mariadb-dump", "mariadb-admin", "mongo", "mongosh", "mongodump", "mongorestore",
            "mongoexport", "mongoimport", "cqlsh", "cypher-shell", "sshpass", "7z", "7za", "rar",
            "unrar",
        ],
        options: &["-p"],
        ..NO_LOGIN
    },
    Login {
        programs: &[
            "docker", "podman", "buildah", "skopeo", "nerdctl", "helm", "oras", "crane", "az", "oc",
            "cf",
        ],
        subcommand: Some("login"),
        options: &["-p"],
        ..NO_LOGIN
    },
    Login { programs: &["twine", "poetry", "uv"], subcommand: Some("publish"), options: &["-p"], ..NO_LOGIN },
    Login { programs: &["twine"], subcommand: Some("upload"), options: &["-p"], ..NO_LOGIN },
    Login { programs: &["curl"], options: &["-u", "-U", "--user", "--proxy-user", "--oauth2-bearer"], ..NO_LOGIN },
    Login { programs: &["http", "https", "xh"], options: &["-a", "--auth"], ..NO_LOGIN },
    Login { programs: &["redis-cli", "valkey-cli"], options: &["-a"], ..NO_LOGIN },
    Login {
        programs: &["sqlcmd", "bcp", "zip", "unzip", "mosquitto_pub", "mosquitto_sub", "ipmitool"],
        options: &["-P"],
        ..NO_LOGIN
    },
    Login {
        programs: &["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"],
        options: &["-w"],
        ..NO_LOGIN
    },
    Login { programs: &["smbclient", "rpcclient"], options: &["-U", "--user"], ..NO_LOGIN },
    Login { programs: &["lftp"], options: &["-u"], ..NO_LOGIN },
    Login { programs: &["openssl"], options: &["-k", "-pass", "-passin", "-passout", "-password"], ..NO_LOGIN },
    Login { programs: &["keytool", "jarsigner"], options: &["-storepass", "-keypass"], ..NO_LOGIN },
    Login { programs: &["ssh-keygen"], options: &["-N", "-P"], ..NO_LOGIN },
    Login { programs: &["sudo"], input_options: &["-S", "--stdin"], ..NO_LOGIN },
    Login { programs: &["chpasswd", "passwd", "su", "kinit"], always_reads_input: true, ..NO_LOGIN },
    // These are run by `sshpass`, and their own `-p` is a port or a flag.
    Login { programs: &["ssh", "scp", "sftp", "rsync"], ..NO_LOGIN },
];

/// How a long option ends that takes a password, whatever the program.
#[rustfmt::skip]
const OPTION_ENDINGS: &[&str] = &["-password", "-passwd", "-pass", "-passphrase", "-token", "-api-key", "-secret"];
/// Options by which any program reads a password from its input.
const INPUT_OPTIONS: &[&str] = &["--password-stdin", "--passphrase-fd", "--with-token"];
/// Levels of quotes that are searched, as in `ssh host "sh -c '…'"`.
const MAX_DEPTH: usize = 3;

/// Where the passwords are, in order.
pub fn find(command: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    search(command, 0..command.len(), 0, &mut found);
    found.sort_by_key(|span| span.start);
    found
}

struct Word<'a> {
    /// As written, with its quotes.
    text: &'a str,
    span: Range<usize>,
}

impl Word<'_> {
    fn ends_command(&self) -> bool {
        self.text.starts_with(SEPARATORS)
    }

    fn from(&self, offset: usize) -> Range<usize> {
        self.span.start + offset..self.span.end
    }
}

const SEPARATORS: [char; 7] = ['|', '&', ';', '\n', '(', ')', '`'];
const QUOTES: [char; 2] = ['"', '\''];

/// Splits roughly as a shell would. The text may be no valid command, and must be searched all the same.
fn words(text: &str, part: Range<usize>) -> Vec<Word<'_>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let (mut quote, mut is_escaped, mut is_in_word) = (None, false, false);
    for (offset, character) in text[part.clone()].char_indices() {
        let start = part.start + offset;
        let end = start + character.len_utf8();
        let is_syntax = quote.is_none() && !is_escaped;
        let is_separator = is_syntax && SEPARATORS.contains(&character);
        let continues_line = quote.is_none() && text[start..].starts_with("\\\n");
        let is_space = is_syntax && character.is_whitespace() && !is_separator
            || !is_in_word && (continues_line || is_escaped && character == '\n');
        match spans.last_mut() {
            _ if is_space => {}
            Some(word) if is_in_word && !is_separator => word.end = end,
            _ => spans.push(start..end),
        }
        is_in_word = !is_space && !is_separator;
        if is_syntax && QUOTES.contains(&character) {
            quote = Some(character);
        } else if !is_escaped && quote == Some(character) {
            quote = None;
        }
        is_escaped = !is_escaped && character == '\\' && quote != Some('\'');
    }
    let word = |span: Range<usize>| Word {
        text: &text[span.clone()],
        span,
    };
    spans.into_iter().map(word).collect()
}

fn search(text: &str, part: Range<usize>, depth: usize, found: &mut Vec<Range<usize>>) {
    let words = words(text, part);
    let mut piped_in: &[Word] = &[];
    for command in words.split_inclusive(Word::ends_command) {
        if search_options(command, found) {
            found.extend(printed_by(piped_in));
            let here_string = command
                .iter()
                .skip_while(|word| !word.text.starts_with("<<<"));
            found.extend(operands(here_string.take(2)));
        }
        let is_piped = command.last().is_some_and(|word| word.text == "|");
        piped_in = if is_piped { command } else { &[] };
    }
    for word in &words {
        found.extend(assigned_password(word).or_else(|| password_in_url(word)));
        if depth < MAX_DEPTH
            && word.text.contains(' ')
            && let Some(opening) = word.text.find(QUOTES)
        {
            let inside = word.text[opening + 1..].trim_end_matches(&word.text[opening..=opening]);
            let start = word.span.start + opening + 1;
            search(text, start..start + inside.len(), depth + 1, found);
        }
    }
}

/// Returns whether the command reads a password from its input.
fn search_options(command: &[Word], found: &mut Vec<Range<usize>>) -> bool {
    let (mut program, mut login, mut reads_input) = ("", &NO_LOGIN, false);
    for (index, word) in command.iter().enumerate() {
        // Any word may be the program, since `sudo`, `env` and `docker exec` come before it.
        let name = paths::file_name(word.text);
        if LOGINS.iter().any(|login| login.programs.contains(&name)) {
            (program, login) = (name, login_of(name, None).unwrap_or(&NO_LOGIN));
        } else if !program.is_empty()
            && let Some(chosen) = login_of(program, Some(word.text))
        {
            login = chosen;
        }
        let option = word.text.split('=').next().unwrap_or_default();
        reads_input |= login.always_reads_input
            || INPUT_OPTIONS.contains(&option)
            || login
                .input_options
                .iter()
                .any(|known| is_given(known, option));
        found.extend(option_value(login, word, command.get(index + 1)));
    }
    reads_input
}

fn login_of(program: &str, subcommand: Option<&str>) -> Option<&'static Login> {
    LOGINS
        .iter()
        .find(|login| login.subcommand == subcommand && login.programs.contains(&program))
}

/// Whether `word` is the option, or a cluster of letters such as `-kS` that holds it.
fn is_given(option: &str, word: &str) -> bool {
    let letters = word
        .strip_prefix('-')
        .filter(|letters| letters.len() <= 5 && letters.bytes().all(|b| b.is_ascii_alphabetic()));
    word == option || letters.is_some_and(|letters| letters.contains(&option[1..]))
}

/// The password that `word` holds, or that follows it.
fn option_value(login: &Login, word: &Word, next: Option<&Word>) -> Option<Range<usize>> {
    let (option, attached) = match word.text.split_once('=') {
        Some((option, value)) => (option, Some(value)),
        None => (word.text, None),
    };
    let next = next.filter(|next| !next.ends_command() && !next.text.starts_with('-'));
    let value = attached.or(next.map(|next| next.text)).unwrap_or_default();
    let is_usual = option.starts_with("--")
        && !INPUT_OPTIONS.contains(&option)
        && (OPTION_ENDINGS.iter().any(|ending| option.ends_with(ending))
            || option == "--user" && value.contains(':'));
    if is_usual || login.options.contains(&option) {
        return match attached {
            Some(_) => Some(word.from(option.len() + 1)),
            None => next.map(|next| next.from(0)),
        };
    }
    let mut short = login.options.iter().filter(|known| known.len() == 2);
    if short.clone().any(|known| word.text.starts_with(known)) {
        return Some(word.from(2));
    }
    // The last letter of a cluster takes the value, as in `curl -su`.
    short
        .find(|known| is_given(known, word.text) && word.text.ends_with(&known[1..]))
        .and(next.map(|next| next.from(0)))
}

/// The text that an `echo` or its like prints.
fn printed_by(command: &[Word]) -> Vec<Range<usize>> {
    let is_printer = |word: &Word| matches!(paths::file_name(word.text), "echo" | "printf" | "yes");
    operands(command.iter().skip_while(|word| !is_printer(word)).skip(1))
}

fn operands<'a>(words: impl Iterator<Item = &'a Word<'a>>) -> Vec<Range<usize>> {
    words
        .filter(|word| !word.ends_command() && !matches!(word.text, "-n" | "-e" | "<<<"))
        .map(|word| word.from(word.text.len() - word.text.trim_start_matches('<').len()))
        .collect()
}

/// As in `PGPASSWORD=… psql`.
fn assigned_password(word: &Word) -> Option<Range<usize>> {
    let (name, value) = word.text.split_once('=')?;
    let is_name = name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    let is_secret = || {
        is_secret_variable(name)
            || matches!(
                name,
                "PGPASSWORD" | "MYSQL_PWD" | "SSHPASS" | "REDISCLI_AUTH"
            )
    };
    (is_name && !value.is_empty() && is_secret()).then(|| word.from(name.len() + 1))
}

fn password_in_url(word: &Word) -> Option<Range<usize>> {
    let start = word.text.find("://")? + "://".len();
    let authority = word.text[start..].split(['/', ' ']).next()?;
    let (login, _) = authority.rsplit_once('@')?;
    let (user, _) = login.split_once(':')?;
    let start = word.span.start + start;
    Some(start + user.len() + 1..start + login.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::base::fuzz::{config, text_of};
    use crate::secrets::Scanner;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "curl", "sudo", "echo", "mysql", " ", "-u", "-p", "-S", "--token", "=", ":", "://", "@", "'", "\"", "\\",
        "\n", "|", "<<<", "é",
    ];

    proptest! {
        #![proptest_config(config())]
        #[test]
        fn any_text_is_searched(text in text_of(PIECES)) {
            let found = super::find(&text);
            prop_assert!(found.iter().all(|span| text.get(span.clone()).is_some()));
            prop_assert!(!found.is_empty() || *Scanner::default().redact(&text) == *Scanner::default().redact(&text).without_logins());
        }
    }
}
