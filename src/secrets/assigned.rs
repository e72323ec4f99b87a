//! Values in no known format, given away by the name they are assigned to.

use std::ops::Range;

use super::assignment::{
    Assigned, MAX_VALUE, header_value_before, second_argument, value_of, word_after,
};
use super::names::{self, Clarity, Credential, Meaning};
use super::placeholder::{self, could_be_passphrase, could_be_password, is_made_up, is_reference};
use super::public::{self, is_digest, is_public};
use super::randomness::{
    has_both_cases, is_generated, is_hex, is_jumble, is_name_like, is_random, is_short_jumble,
    is_unguessable, is_uuid, reads_as_name, words,
};
use super::{Findings, Match, structure, wrapped};
use crate::base::{paths, text};

const PAGE_EXTENSIONS: &[&str] = &[
    "html", "htm", "twig", "hbs", "ejs", "njk", "jsp", "cshtml", "map", "vue", "svelte", "astro",
];
const MAX_NAME: usize = 80;
pub const MIN_VALUE: usize = 8;
/// For a password with several kinds of character, under a name that leaves no doubt.
const MIN_MIXED: usize = 6;
/// The lengths of keys that are too short to count as generated.
const SHORT_KEY: Range<usize> = 11..16;

/// Reads the name that holds the offset `at`, and judges its value. Returns where the name ends.
pub fn find(findings: &mut Findings, at: usize) -> usize {
    let text = findings.text;
    let rest = text.as_bytes()[at..].iter().take(MAX_NAME);
    let end = at + rest.take_while(|byte| is_name_part(**byte)).count();
    let name = name_start(text, at)..end;
    let found_before = findings.matches.len();
    let in_header = header_value_before(text, name.start).map(Assigned::literal);
    let assigned = in_header.or_else(|| value_of(text, name.clone()));
    let has_value = assigned
        .as_ref()
        .is_some_and(|value| !value.span.is_empty());
    if let Some(assigned) = assigned {
        in_assignment(findings, name.clone(), assigned);
    } else {
        in_sentence(findings, name.clone());
    }
    if let Some(span) = second_argument(text, end).filter(|_| names::is_login(&text[name.clone()]))
    {
        judge(findings, Meaning::PASSWORD, &Assigned::literal(span));
    }
    if findings.matches.len() == found_before {
        structure::note_name(findings, name, has_value);
    }
    end
}

fn in_assignment(findings: &mut Findings, name: Range<usize>, mut assigned: Assigned) {
    let text = findings.text;
    if !assigned.is_literal && !findings.is_source() && text[assigned.span.end..].starts_with(' ') {
        let rest = &text[assigned.span.start..text.floor_char_boundary(assigned.span.start + 200)];
        let line = rest.lines().next().unwrap_or_default().trim_end();
        if could_be_passphrase(line) {
            assigned.span.end = assigned.span.start + line.len();
        }
    }
    if !assigned.is_literal
        && let Some(span) = token_in_call(text, &assigned.span)
        && !crate::source::is_code(findings.path)
    {
        assigned = Assigned::literal(span);
    }
    let value = &text[assigned.span.clone()];
    let is_code = || !assigned.is_literal && (findings.is_source() || is_expression(value));
    if value.len() >= MIN_MIXED
        && !is_code()
        && let Some(mut meaning) = meaning_at(text, name.clone())
        && !is_gpg_fingerprint(&text[name.clone()].to_ascii_lowercase(), value)
        && !is_pin(findings, &name, &assigned.span)
    {
        if meaning.clarity == Clarity::Vague && takes_short_key(findings, &name, value) {
            meaning.clarity = Clarity::Plain;
        }
        if public::is_in_query(text, &assigned.span) && names::could_be_page_state(&text[name]) {
            meaning.clarity = Clarity::Vague;
        }
        judge(findings, meaning, &assigned);
    }
}

/// The token in `Data("…")` and its like, for the languages that have no parser.
fn token_in_call(text: &str, value: &Range<usize>) -> Option<Range<usize>> {
    text[value.clone()]
        .strip_suffix('(')
        .filter(|callee| is_name_like(callee))?;
    let line = text[value.end..text.floor_char_boundary(value.end + 200)]
        .lines()
        .next()?;
    let token = line
        .split(['"', '\''])
        .skip(1)
        .step_by(2)
        .find(|it| is_bare_token(it) && !is_uuid(it))?;
    let start = value.end + line.find(token)?;
    Some(start..start + token.len())
}

/// Only a generated value counts here, unless name and value have a line of settings to themselves.
fn in_sentence(findings: &mut Findings, name: Range<usize>) {
    let text = findings.text;
    if let Some(span) = word_after(text, name.end).filter(|span| span.len() >= SHORT_KEY.start)
        && !text[name.clone()].ends_with(['-', '.'])
        && let value = &text[span.clone()]
        && let is_short = takes_short_key(findings, &name, value)
        && (is_short || value.len() >= SHORT_KEY.end && is_bare_token(value))
        && let Some(mut meaning) = meaning_at(text, name.clone())
        && !is_gpg_fingerprint(&text[name.clone()].to_ascii_lowercase(), value)
        && !is_pin(findings, &name, &span)
    {
        // In a list, the next item is a value only after a clear name.
        if meaning.clarity == Clarity::Vague && text[name.end..span.start].contains(',') {
            return;
        }
        let near = findings.around(&(name.start..span.end), 40);
        let is_setting = near
            .lines()
            .any(|line| line.trim() == &text[name.start..span.end]);
        let is_header = text[name].eq_ignore_ascii_case("bearer");
        if is_short {
            meaning.clarity = Clarity::Plain;
        } else if !is_header && (!is_setting || findings.is_source()) {
            meaning.clarity = Clarity::Vague;
        }
        judge(findings, meaning, &Assigned::literal(span));
    }
}

/// Outside code, a few random characters after `maps_key` are a key. After `api` they are an image's tag.
fn takes_short_key(findings: &Findings, name: &Range<usize>, value: &str) -> bool {
    let ends_in_credential = || {
        let name = findings.text[name.clone()].to_ascii_lowercase();
        ["key", "token", "secret"]
            .iter()
            .any(|it| name.ends_with(it))
    };
    is_short_key(value) && ends_in_credential() && !findings.is_source()
}

fn is_short_key(value: &str) -> bool {
    SHORT_KEY.contains(&value.len())
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && value.contains(|c: char| c.is_ascii_digit())
        && is_short_jumble(value)
}

fn meaning_at(text: &str, name: Range<usize>) -> Option<Meaning> {
    let (word, before) = (&text[name.clone()], &text[..name.start]);
    let lead =
        || before[text.floor_char_boundary(name.start.saturating_sub(120))..].to_ascii_lowercase();
    // Alone, this is the shell's variable for the current folder.
    if word == "PWD" && before.trim_end_matches(' ').ends_with(';') && lead().contains("uid=") {
        return Some(Meaning::PASSWORD);
    }
    if text[name.end..].starts_with('=')
        && word.to_ascii_lowercase().contains("sess")
        && lead().contains("cookie")
    {
        return Some(Meaning::KEY);
    }
    // In prose the name is two words: `API key`.
    let is_second_word = word.eq_ignore_ascii_case("key") && before.ends_with(' ');
    let start = if is_second_word {
        name_start(text, name.start - 1)
    } else {
        name.start
    };
    names::meaning(&text[start..name.end])
}

/// Whether the name is that of a package, a file, an image or an entry, and the value its hash, tag or id.
fn is_pin(findings: &Findings, name: &Range<usize>, span: &Range<usize>) -> bool {
    let text = findings.text;
    let (word, value) = (&text[name.clone()], &text[span.clone()]);
    let near = findings.around(&(name.start..name.start), 120);
    let offset = name.start - text.floor_char_boundary(name.start.saturating_sub(120));
    let lead = near[text::line_span(near, offset).start..offset].to_ascii_lowercase();
    let is_in_path = lead.ends_with('/') && !lead.ends_with("//");
    let is_image = ["image", "from ", "docker "]
        .iter()
        .any(|it| lead.contains(it));
    let is_tag = text.get(name.end..span.start) == Some(":")
        && value
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b'_'))
        && !lead.contains("-h ")
        && (is_in_path || is_image && !lead.contains("-u "));
    // A route's `/:secret`, and a host in the domain `.pw`.
    let is_in_address = lead.ends_with("/:") && !word.starts_with('_')
        || lead.ends_with("//") && word.ends_with(".pw");
    // On its own, `key` mostly selects an entry.
    let is_selector = word.eq_ignore_ascii_case("key")
        && !lead.trim_end().ends_with(char::is_alphabetic)
        && (value.len() < 24 || is_uuid(value) || value.split('-').any(is_digest));
    let lowered = word.to_ascii_lowercase();
    let is_topic = (lowered.ends_with("auth") || lowered.ends_with("api") && value.len() == 40)
        && !names::is_variable(word);
    let is_hashed = ["checksum", "sha256", "hash", "s3key"]
        .iter()
        .any(|it| lowered.contains(it));
    let is_key_id = lowered.contains("kms") && is_uuid(value);
    is_tag
        || is_in_address
        || is_selector
        || is_key_id
        || is_digest(value)
            && (is_in_path || is_topic || is_hashed || public::is_lockfile(findings.path))
}

/// Reports a value that stands where a credential would, if it could be one.
pub fn judge(findings: &mut Findings, meaning: Meaning, assigned: &Assigned) {
    let span = assigned.span.clone();
    let value = &findings.text[span.clone()];
    let Meaning {
        credential,
        clarity,
    } = meaning;
    let is_strong = is_plausible(value)
        && (is_uuid(value) || is_generated(value))
        && (clarity > Clarity::Vague && !crate::source::is_vendored(findings.path) || is_bare_token(value))
        // Long words of other languages are as odd as random letters.
        && (value.contains(|c: char| c.is_ascii_digit()) || !is_translation(findings.path));
    let is_weak = || {
        clarity > Clarity::Vague
            && !assigned.is_prose
            && could_be_chosen(meaning, value)
            && !is_translation(findings.path)
            && !crate::source::is_vendored(findings.path)
    };
    let lengths = match credential {
        Credential::Password if clarity == Clarity::Certain && is_mixed(value) => {
            MIN_MIXED..=MAX_VALUE
        }
        Credential::Password => MIN_VALUE..=MAX_VALUE,
        Credential::Key => MIN_VALUE..=usize::MAX,
    };
    if !lengths.contains(&value.len())
        || !(is_strong || is_weak())
        || is_encoded_stand_in(value)
        || public::is_for_clients(findings, &span)
        || public::is_among_ids(findings, &span)
        || public::is_under_public_heading(findings.text, span.start)
    {
        return;
    }
    // An id is a UUID too, so that takes a clearer name.
    let is_clear = clarity == Clarity::Certain || clarity == Clarity::Plain && !is_uuid(value);
    let is_illustration = findings.is_illustration();
    let is_improvised =
        || !is_strong && credential == Credential::Key || placeholder::is_mashed(value);
    if is_illustration && (!is_clear || is_improvised()) {
        return;
    }
    // Source code and what every user gets hold many keys that are public by design; settings files hold few.
    let is_handed_out = PAGE_EXTENSIONS.contains(&paths::extension(findings.path))
        || paths::file_name(findings.path) == "AndroidManifest.xml";
    let sure = is_strong
        && is_clear
        && !findings.is_source()
        && !is_handed_out
        && !crate::source::is_vendored(findings.path)
        && !is_illustration
        && !is_search_key(findings, &span);
    findings.matches.push(Match {
        span,
        kind: match credential {
            Credential::Password => "password",
            Credential::Key => "key or token",
        },
        sure,
        guessable: !is_unguessable(value) && !is_uuid(value),
    });
}

/// Letters and digits, and a symbol or both cases. Short names and numbers are not.
fn is_mixed(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_typed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&*@^?".contains(&byte);
    has(u8::is_ascii_digit)
        && value.bytes().all(is_typed)
        && value.starts_with(char::is_alphanumeric)
        && (has(u8::is_ascii_punctuation) || has_both_cases(value) && !is_name_like(value))
}

/// Nothing but the characters of base64 and dots, and too jumbled for a path or a name.
pub fn is_bare_token(value: &str) -> bool {
    let is_in_token = |byte: u8| byte.is_ascii_alphanumeric() || b"_-+/=".contains(&byte);
    let is_noise = |part: &str| part.len() >= 14 && (is_jumble(part) || is_hex(part));
    // Hosts and files have dots too, but their random parts are in one case.
    let is_dotted_token = || {
        let is_body = |part: &str| part.len() >= 20 && has_both_cases(part) && is_jumble(part);
        !value.contains('/') && value.split('.').any(is_body)
    };
    value.bytes().all(|byte| is_in_token(byte) || byte == b'.')
        && (!value.contains('.') || is_dotted_token())
        && (is_uuid(value) || value.split('/').any(is_noise) && !reads_as_name(value))
}

/// There, `password` is the name of a label.
fn is_translation(path: &str) -> bool {
    const FOLDERS: &[&str] = &["lang", "locale", "locales", "i18n", "l10n", "translations"];
    const EXTENSIONS: &[&str] = &["po", "pot", "xlf", "xliff", "arb", "strings", "xcstrings"];
    text::has_part(path, FOLDERS)
        || EXTENSIONS.contains(&paths::extension(path))
        || paths::file_name(path).starts_with("messages")
}

fn could_be_chosen(meaning: Meaning, value: &str) -> bool {
    let is_password = meaning.credential == Credential::Password;
    let fits_its_name = is_password
        || is_short_key(value)
        || value.len() >= 10 && value.contains(|c: char| "!#$%&*@^?".contains(c))
        || value.len() >= 12 && is_random(value) && !reads_as_name(value)
        || value.len() >= 10 && meaning.clarity == Clarity::Certain && is_short_jumble(value);
    // The name of a stored secret may have four words too.
    let has_enough_words = is_password || words(value).count() > 4;
    fits_its_name && could_be_password(value) && is_plausible(value)
        || meaning.clarity == Clarity::Certain && has_enough_words && could_be_passphrase(value)
}

/// The key with which a site's visitors search looks like the administrator's.
fn is_search_key(findings: &Findings, span: &Range<usize>) -> bool {
    span.len() == 32
        && findings
            .around(span, 200)
            .to_ascii_lowercase()
            .contains("algolia")
}

pub fn is_plausible(value: &str) -> bool {
    // A word of another language is a label, unless it has digits too.
    let accents = value.chars().filter(|c| !c.is_ascii()).count();
    let is_typed = accents == 0 || accents <= 3 && value.contains(|c: char| c.is_ascii_digit());
    // Bytes of another encoding are read as the replacement character.
    let is_typable =
        |c: char| c.is_ascii_graphic() || c.is_alphabetic() || c == char::REPLACEMENT_CHARACTER;
    is_typed
        && value.chars().all(is_typable)
        && !is_reference(value)
        && !placeholder::is_code(value)
        && !placeholder::is_escaped_word(value)
        && !is_public(value)
        && !is_made_up(value)
        && !value.contains("...")
}

fn is_gpg_fingerprint(name: &str, value: &str) -> bool {
    matches!(value.len(), 16 | 40)
        && value
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'))
        && name.ends_with("key")
        && !["api", "secret", "encrypt"]
            .iter()
            .any(|word| name.contains(word))
}

/// A Kubernetes Secret holds its stand-ins in base64 too.
fn is_encoded_stand_in(value: &str) -> bool {
    let is_real = |part: &str| {
        is_plausible(part) && (could_be_password(part) || part.len() >= 16 && is_random(part))
    };
    wrapped::decode(value).is_some_and(|plain| {
        (plain.len() >= 6 || value.ends_with('=')) && !plain.trim().split(':').any(is_real)
    })
}

/// A call, an index or a path to a field, in a file whose language is not known.
fn is_expression(value: &str) -> bool {
    let value = value.trim_start_matches('@');
    let head = value.split(['(', '[', '<']).next().unwrap_or(value);
    let has_brackets = head.len() < value.len() || value.ends_with(')');
    let is_name = head
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_.:$?!->".contains(c))
        && is_name_like(head);
    is_name && (has_brackets || head.contains('.') && !head.ends_with(['!', '?', '$']))
}

/// Where the name that holds the offset `at` begins.
fn name_start(text: &str, at: usize) -> usize {
    at - text.as_bytes()[..at]
        .iter()
        .rev()
        .take(MAX_NAME)
        .take_while(|byte| is_name_part(**byte))
        .count()
}

fn is_name_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}
