//! Passwords on a command line. They are in no format, so only their place gives them away.

use std::ops::Range;

use super::assignment::Assigned;
use super::names::Meaning;
use super::{Findings, assigned, is_secret_variable};
use crate::base::paths;

/// How some programs are given a password.
struct Login {
    programs: &'static [&'static str],
    /// The options mean a password only after this word: `docker run -p` publishes a port.
    subcommand: Option<&'static str>,
    options: &'static [&'static str],
    /// What these options take.
    form: Form,
    /// After a space comes another argument, and the program asks for the password.
    is_attached: bool,
    /// The password is this one among the words that are no options, counted from 0.
    operand: Option<usize>,
    /// Options start with a slash, and neither a drive nor a share counts among the operands.
    is_for_windows: bool,
    /// Each makes the program read a password from its input.
    input_options: &'static [&'static str],
    always_reads_input: bool,
}

impl Login {
    fn is_operand(&self, word: &Word) -> bool {
        let is_option_or_place = || {
            let text = word.text.trim_start_matches('"');
            text.starts_with(['/', '\\', '*', '>']) || text.ends_with(':')
        };
        !(word.text.starts_with('-')
            || word.ends_command()
            || self.is_for_windows && is_option_or_place())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Password,
    /// A user, this sign, and the password.
    After(char),
    /// A password, perhaps after a user or a label and a colon.
    Labelled,
    /// Worth hiding in a log, but left to the other finders to report.
    Unsure,
}

type Given = (Range<usize>, Form);

const NO_LOGIN: Login = Login {
    programs: &[],
    subcommand: None,
    options: &[],
    form: Form::Password,
    is_attached: false,
    operand: None,
    is_for_windows: false,
    input_options: &[],
    always_reads_input: false,
};

#[rustfmt::skip]
const LOGINS: &[Login] = &[
    Login {
        programs: &[
            "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlsh", "mariadb",
            "mariadb-dump", "mariadb-admin", "7z", "7za", "rar", "unrar",
        ],
        options: &["-p"],
        is_attached: true,
        ..NO_LOGIN
    },
    Login {
        programs: &[
            "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh",
            "cypher-shell", "sshpass", "psexec", "psexec.exe", "PsExec", "PsExec.exe", "PSEXEC",
            "PSEXEC.EXE", "rabbitmqadmin",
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
    Login { programs: &["curl"], options: &["-u", "-U", "--user", "--proxy-user", "--oauth2-bearer"], form: Form::After(':'), ..NO_LOGIN },
    Login { programs: &["http", "https", "xh"], options: &["-a", "--auth"], form: Form::After(':'), ..NO_LOGIN },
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
    Login { programs: &["smbclient", "rpcclient"], options: &["-U", "--user"], form: Form::After('%'), ..NO_LOGIN },
    Login { programs: &["lftp"], options: &["-u"], form: Form::After(','), ..NO_LOGIN },
    Login { programs: &["openssl"], options: &["-k", "-pass", "-passin", "-passout", "-password"], form: Form::Labelled, ..NO_LOGIN },
    Login { programs: &["keytool", "jarsigner"], options: &["-storepass", "-keypass", "-srcstorepass", "-deststorepass"], ..NO_LOGIN },
    Login { programs: &["ssh-keygen"], options: &["-N", "-P"], ..NO_LOGIN },
    Login { programs: &["security"], subcommand: Some("import"), options: &["-P"], ..NO_LOGIN },
    Login { programs: &["security"], subcommand: Some("unlock-keychain"), options: &["-p"], ..NO_LOGIN },
    Login { programs: &["dotnet", "nuget"], subcommand: Some("push"), options: &["-k", "-ApiKey"], ..NO_LOGIN },
    Login { programs: &["gh"], subcommand: Some("secret"), options: &["-b", "--body"], ..NO_LOGIN },
    Login { programs: &["signtool", "signtool.exe"], options: &["/p"], ..NO_LOGIN },
    Login { programs: &["schtasks", "SCHTASKS"], options: &["/rp", "/RP"], ..NO_LOGIN },
    Login { programs: &["net"], subcommand: Some("use"), operand: Some(0), is_for_windows: true, ..NO_LOGIN },
    Login { programs: &["NET"], subcommand: Some("USE"), operand: Some(0), is_for_windows: true, ..NO_LOGIN },
    Login { programs: &["net"], subcommand: Some("user"), operand: Some(1), is_for_windows: true, ..NO_LOGIN },
    Login { programs: &["influx"], options: &["-t"], ..NO_LOGIN },
    Login { programs: &["plink", "pscp"], options: &["-pw"], ..NO_LOGIN },
    Login { programs: &["ConvertTo-SecureString"], operand: Some(0), ..NO_LOGIN },
    Login { programs: &["htpasswd"], operand: Some(2), ..NO_LOGIN },
    Login { programs: &["rabbitmqctl"], subcommand: Some("add_user"), operand: Some(1), ..NO_LOGIN },
    Login { programs: &["vault"], subcommand: Some("login"), operand: Some(0), ..NO_LOGIN },
    Login { programs: &["vault"], subcommand: Some("unseal"), operand: Some(0), ..NO_LOGIN },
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
/// In a file, how far a command reaches from one of its options.
const MAX_LINE: usize = 1000;
const PRINTERS: [&str; 3] = ["echo", "printf", "yes"];

/// Where the passwords are, in order.
pub fn find(command: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    search(command, 0..command.len(), 0, &mut found);
    let mut spans: Vec<_> = found.into_iter().map(|(span, _)| span).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// Reports the passwords of the command around `at`, in a text of any kind. Returns where its line ends.
pub fn report(findings: &mut Findings, at: usize) -> usize {
    let text = findings.text;
    let near = super::window(text, &(at..at), MAX_LINE);
    let is_end = |at: &usize| !text[..*at].trim_end_matches('\r').ends_with('\\');
    let bytes = text.as_bytes();
    let mut earlier = memchr::memrchr_iter(b'\n', &bytes[near.start..at]).map(|it| near.start + it);
    let mut later = memchr::memchr_iter(b'\n', &bytes[at..near.end]).map(|it| at + it);
    let line = earlier.find(is_end).map_or(near.start, |end| end + 1)
        ..later.find(is_end).unwrap_or(near.end);

    // A list of arguments reads as a command once spaces of the same length stand for its commas.
    let joints = ["\", \"", "\",\"", "', '", "','"];
    let blank = |line: String, joint: &&str| line.replace(joint, &" ".repeat(joint.len()));
    let commands = joints.iter().fold(text[line.clone()].to_owned(), blank);
    let mut found = Vec::new();
    let mut searched = 0;
    for start in command_starts(&commands) {
        if start >= searched {
            searched = command_end(&commands, start);
            search(&commands, start..searched, 0, &mut found);
        }
    }
    for (span, form) in found {
        if let Some(span) = password_in(text, line.start + span.start..line.start + span.end, form)
        {
            assigned::judge(findings, Meaning::PASSWORD, &Assigned::literal(span));
        }
    }
    line.end
}

/// In JSON, code or Markdown, a command ends with the string that it opens.
fn command_end(line: &str, start: usize) -> usize {
    let opening = line[..start].trim_end_matches("Bash(").chars().next_back();
    let quote = opening.filter(|c| QUOTES.contains(c) || *c == '`');
    let closings = quote
        .into_iter()
        .flat_map(|quote| line[start..].match_indices(quote));
    closings
        .map(|(at, _)| start + at)
        .find(|at| !line[..*at].ends_with('\\'))
        .unwrap_or(line.len())
}

/// Where a word of the line is a program that takes or prints a password.
fn command_starts(line: &str) -> impl Iterator<Item = usize> {
    let is_program = |word: &str| is_login_program(word) || PRINTERS.contains(&word);
    let ends = line
        .match_indices(' ')
        .map(|(end, _)| end)
        .chain([line.len()]);
    ends.filter_map(move |end| {
        let start = line[..end]
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c))
            .len();
        (end - start > 1 && is_program(&line[start..end])).then_some(start)
    })
}

/// The password alone, without quotes, a user's name, or the wildcard that ends an agent's allow rule.
fn password_in(text: &str, span: Range<usize>, form: Form) -> Option<Range<usize>> {
    const WRAPPING: [char; 3] = ['"', '\'', '\\'];
    let written = text[span.clone()]
        .trim_end_matches(":*")
        .trim_end_matches(',')
        .trim_end_matches(WRAPPING);
    let end = span.start + written.len();
    let password = match form {
        Form::Unsure => return None,
        Form::Password => written,
        // Some services take a key as the user, and no password.
        Form::After(sign) if written.ends_with(sign) => {
            return password_in(text, span.start..end - 1, Form::Password);
        }
        Form::After(sign) => written.split_once(sign)?.1,
        Form::Labelled => written
            .split_once(':')
            .map_or(written, |(_, password)| password),
    };
    Some(end - password.trim_start_matches(WRAPPING).len()..end)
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
        let continues_line = quote.is_none()
            && ["\\\n", "\\\r\n"]
                .iter()
                .any(|it| text[start..].starts_with(it));
        let is_space = is_syntax && character.is_whitespace() && !is_separator
            || !is_in_word && (continues_line || is_escaped && matches!(character, '\r' | '\n'));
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
        is_escaped = if is_escaped {
            character == '\r'
        } else {
            character == '\\' && quote != Some('\'')
        };
    }
    let word = |span: Range<usize>| Word {
        text: &text[span.clone()],
        span,
    };
    spans.into_iter().map(word).collect()
}

fn search(text: &str, part: Range<usize>, depth: usize, found: &mut Vec<Given>) {
    let words = words(text, part);
    let mut piped_in: &[Word] = &[];
    for command in words.split_inclusive(Word::ends_command) {
        if search_options(command, found) {
            let here_string = command
                .iter()
                .skip_while(|word| !word.text.starts_with("<<<"));
            let input = printed_by(piped_in)
                .into_iter()
                .chain(operands(here_string.take(2)));
            found.extend(input.map(|span| (span, Form::Labelled)));
        }
        let is_piped = command.last().is_some_and(|word| word.text == "|");
        piped_in = if is_piped { command } else { &[] };
    }
    for word in &words {
        let named = assigned_password(word).or_else(|| password_in_url(word));
        found.extend(named.map(|span| (span, Form::Unsure)));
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
fn search_options(command: &[Word], found: &mut Vec<Given>) -> bool {
    let (mut program, mut login, mut reads_input) = ("", &NO_LOGIN, false);
    let mut operands = 0;
    for (index, word) in command.iter().enumerate() {
        // Any word may be the program, since `sudo`, `env` and `docker exec` come before it.
        let name = paths::file_name(word.text);
        if is_login_program(name) {
            (program, login) = (name, login_of(name, None).unwrap_or(&NO_LOGIN));
            operands = 0;
        } else if !program.is_empty()
            && let Some(chosen) = login_of(program, Some(word.text))
        {
            (login, operands) = (chosen, 0);
        } else if login.is_operand(word) {
            let is_password = login.operand == Some(operands);
            found.extend(is_password.then(|| (word.from(0), Form::Password)));
            operands += 1;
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

fn is_login_program(name: &str) -> bool {
    /// For each first byte, a bit for each length of a program's name. Every word of every command is asked about.
    static LENGTHS: [u32; 256] = {
        let (mut lengths, mut row) = ([0; 256], 0);
        while row < LOGINS.len() {
            let mut programs = LOGINS[row].programs;
            while let [program, others @ ..] = programs {
                lengths[program.as_bytes()[0] as usize] |= 1 << program.len();
                programs = others;
            }
            row += 1;
        }
        lengths
    };
    (1..32).contains(&name.len())
        && LENGTHS[usize::from(name.as_bytes()[0])] >> name.len() & 1 == 1
        && LOGINS.iter().any(|login| login.programs.contains(&name))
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
fn option_value(login: &Login, word: &Word, next: Option<&Word>) -> Option<Given> {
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
        let is_own = login.options.contains(&option) && !login.is_attached;
        let form = if is_own { login.form } else { Form::Unsure };
        return match attached {
            Some(_) => Some((word.from(option.len() + 1), form)),
            None => next.map(|next| (next.from(0), form)),
        };
    }
    let mut short = login
        .options
        .iter()
        .filter(|known| known.len() == 2 && known.starts_with('-'));
    if short.clone().any(|known| word.text.starts_with(known)) {
        return Some((word.from(2), login.form));
    }
    // The last letter of a cluster takes the value, as in `curl -su`.
    short
        .find(|known| is_given(known, word.text) && word.text.ends_with(&known[1..]))
        .and(next.map(|next| (next.from(0), login.form)))
}

/// The text that an `echo` or its like prints.
fn printed_by(command: &[Word]) -> Vec<Range<usize>> {
    let is_printer = |word: &Word| PRINTERS.contains(&paths::file_name(word.text));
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
    (is_name && !value.is_empty() && is_secret_variable(name)).then(|| word.from(name.len() + 1))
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

    use super::{Form, LOGINS};
    use crate::base::fuzz::{config, text_of};
    use crate::secrets::Scanner;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "curl", "sudo", "echo", "mysql", " ", "-u", "-p", "-S", "--token", "=", ":", "://", "@", "'", "\"", "\\",
        "\n", "|", "<<<", "é",
    ];

    #[test]
    fn every_option_of_the_table_is_found_in_a_file() {
        let password = ["q7Hd", "Xz2m", "Rk9v", "Bt4w"].concat();
        for login in LOGINS {
            let value = match login.form {
                Form::After(sign) => format!("deploy{sign}{password}"),
                _ => password.clone(),
            };
            let space = if login.is_attached { "" } else { " " };
            let subcommand = login.subcommand.unwrap_or("-v");
            for program in login.programs {
                for option in login.options {
                    let command = format!("{program} {subcommand} {option}{space}{value}\n");
                    let found = Scanner::default().scan(&command, "a.sh");
                    assert_eq!(found.len(), 1, "{command}");
                }
            }
        }
    }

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
