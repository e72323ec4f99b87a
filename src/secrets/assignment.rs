//! Reads the value that a name is given, in the spellings of most languages and formats.

use std::ops::Range;

use super::randomness::{is_jumble, is_name_like, words};
use super::tokens::MAX_TOKEN;

pub const MAX_VALUE: usize = 600;
const QUOTES: [char; 3] = ['"', '\'', '`'];
const SCHEMES: [&str; 6] = ["Bearer ", "Basic ", "Token ", "token ", "bearer ", "Bot "];

pub struct Assigned {
    pub span: Range<usize>,
    /// In quotes, or in a place where even source code holds only text.
    pub is_literal: bool,
    /// In the middle of a sentence.
    pub is_prose: bool,
}

impl Assigned {
    pub fn literal(span: Range<usize>) -> Self {
        Self {
            span,
            is_literal: true,
            is_prose: false,
        }
    }
}

/// A name and the text around it.
struct Site<'a> {
    name: &'a str,
    before: &'a str,
    /// What follows the name's closing quotes and any spaces.
    rest: &'a str,
    is_quoted: bool,
    is_spaced: bool,
}

/// The text from where a value starts.
enum Start<'a> {
    Any(&'a str),
    /// Without quotes it would be code or prose.
    Quoted(&'a str),
}

pub fn value_of(text: &str, name: Range<usize>) -> Option<Assigned> {
    let after = &text[name.end..text.floor_char_boundary(name.end + MAX_VALUE)];
    let unquoted = after.trim_start_matches(['\\', '"', '\'', '`', ']', '*']);
    let rest = unquoted.trim_start_matches([' ', '\t']);
    let site = Site {
        name: &text[name.clone()],
        before: &text[text.floor_char_boundary(name.start.saturating_sub(120))..name.start],
        rest,
        is_quoted: unquoted.len() < after.len(),
        is_spaced: rest.len() < unquoted.len(),
    };
    if let Some(value) = site.in_markup() {
        let start = name.end + after.len() - value.len();
        let word = value.split(['<', ']']).next()?.trim_end();
        return Some(Assigned::literal(start..start + word.len()));
    }
    let start = site.start()?;
    let (Start::Any(padded) | Start::Quoted(padded)) = start;
    let value = after_anchor(padded.trim_start_matches([' ', '\t', '*']));
    let opened = value.trim_start_matches(['b', 'r', 'u', 'N', 'L', '@', '\\']);
    let quote = opened.chars().next().filter(|c| QUOTES.contains(c));
    let content = quote.map_or(value, |_| &opened[1..]);
    let content = without_scheme(content);
    let offset = name.end + after.len() - content.len();
    let length = match (quote, start) {
        (Some(quote), _) if site.closes_string(quote, content) => return None,
        (Some(quote), _) => quoted_length(content, quote, value.starts_with('\\'))
            .or_else(|| Some(token_length(&text[offset..])).filter(|it| *it >= content.len()))?,
        (None, Start::Any(_)) => site.bare_length(content),
        (None, Start::Quoted(_)) => return None,
    };
    let is_tight = !site.is_spaced && !site.is_quoted && !padded.starts_with(' ');
    let is_inside_string = || is_tight && site.line().matches(['"', '\'']).count() % 2 == 1;
    let has_scheme = content.len() < value.len();
    Some(Assigned {
        span: offset..offset + length,
        is_literal: quote.is_some() || has_scheme || is_inside_string(),
        is_prose: quote.is_none()
            && rest.starts_with(':')
            && site.line().trim_end().ends_with(char::is_alphabetic),
    })
}

/// What follows `Bearer ` or its like in a header's value.
pub fn without_scheme(value: &str) -> &str {
    SCHEMES
        .iter()
        .find_map(|scheme| value.strip_prefix(scheme))
        .unwrap_or(value)
}

/// The word that follows a name with no sign of assignment, as in notes and some settings: `token is …`.
pub fn word_after(text: &str, name_end: usize) -> Option<Range<usize>> {
    let after = &text[name_end..text.floor_char_boundary(name_end + MAX_VALUE)];
    // Vault numbers its keys: `Unseal Key 2: …`.
    let after_verb = match after.as_bytes() {
        [b' ', b'i', b's', ..] | [b' ', b'1'..=b'9', b':', ..] => &after[3..],
        _ => after,
    };
    let word = after_verb.trim_start_matches([' ', '\t', ':', ',', '\\', '"', '\'', '`', '*']);
    let start = name_end + after.len() - word.len();
    let end = start + word[..token_length(word)].trim_end_matches('.').len();
    let is_whole = !text[end..].starts_with(['(', '[', '@', '$', '{', '%', '#']);
    (start > name_end && is_whole && !text[..start].ends_with('\\')).then_some(start..end)
}

/// The second of two strings in `("user", "password")`, right after a name. This serves the languages that have no parser.
pub fn second_argument(text: &str, name_end: usize) -> Option<Range<usize>> {
    let arguments = text[name_end..text.floor_char_boundary(name_end + 200)].strip_prefix('(')?;
    let second = arguments
        .split_once(',')
        .filter(|(first, _)| !first.contains([')', '\n']))?
        .1
        .trim_start();
    let quote = second.chars().next().filter(|c| QUOTES.contains(c))?;
    let start = name_end + 1 + arguments.len() - second.len() + 1;
    Some(start..start + quoted_length(&second[1..], quote, false)?)
}

/// The value in `setValue("…", forHTTPHeaderField: "name")`, which Apple's libraries put before its name.
pub fn header_value_before(text: &str, name_start: usize) -> Option<Range<usize>> {
    let call = text[..name_start].strip_suffix("\", forHTTPHeaderField: \"")?;
    let near = &call[call.floor_char_boundary(call.len().saturating_sub(MAX_VALUE))..];
    let value = without_scheme(near.rsplit_once('"')?.1);
    Some(call.len() - value.len()..call.len())
}

/// How many characters of base64, in either alphabet, and dots the text starts with.
fn token_length(text: &str) -> usize {
    let is_in_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+/.~".contains(byte);
    let body = text.bytes().take(MAX_TOKEN).take_while(is_in_token).count();
    body + text[body..]
        .bytes()
        .take(2)
        .take_while(|byte| *byte == b'=')
        .count()
}

/// What follows YAML's `&name ` or `!!str `.
fn after_anchor(value: &str) -> &str {
    let value = value.trim_start_matches("!!str ");
    let anchored = value
        .strip_prefix('&')
        .and_then(|rest| rest.split_once(' '));
    match anchored {
        Some((anchor, rest)) if is_name_like(anchor) || anchor.len() < 3 && anchor != "&" => {
            let is_one_word = !anchor.contains(['\n', ',', ';']);
            if is_one_word { rest } else { value }
        }
        _ => value,
    }
}

impl<'a> Site<'a> {
    /// The text of the element that the name labels, as its tag, its attribute or the element before it.
    /// This reads no tree, because property lists have only order and snippets have no root.
    fn in_markup(&self) -> Option<&'a str> {
        let opening = self.before.trim_end_matches(['"', '\'']);
        let namespace = self
            .before
            .strip_suffix(':')
            .map(|it| it.trim_end_matches(char::is_alphanumeric));
        let is_tag = namespace.unwrap_or(self.before).ends_with('<');
        let is_attribute = self.is_quoted
            && [" name=", ":name=", " key="]
                .iter()
                .any(|it| opening.ends_with(it));
        let is_label = self.rest.starts_with("</") && self.before.ends_with('>');
        if !(is_tag || is_attribute || is_label) {
            return None;
        }
        let (tag, mut content) = self.rest.split_once('>')?;
        let is_beside_tag =
            self.before.ends_with('<') && tag.is_empty() && !content.starts_with(['<', '\r', '\n']);
        if is_beside_tag || tag.ends_with('/') || tag.contains("value=") {
            return None;
        }
        content = content.trim_start();
        let holder = content.strip_prefix('<').and_then(|it| it.split_once('>'));
        match holder.map(|(tag, inside)| (tag.to_ascii_lowercase(), inside)) {
            Some((tag, inside)) if tag.ends_with("value") || tag == "string" => {
                content = inside.trim_start()
            }
            _ if is_label => return None,
            _ => {}
        }
        content
            .contains("</")
            .then(|| content.trim_start_matches("<![CDATA["))
    }

    /// The name's line, up to the name.
    fn line(&self) -> &'a str {
        self.before.rsplit('\n').next().unwrap_or_default()
    }

    fn start(&self) -> Option<Start<'a>> {
        let Self { before, rest, .. } = *self;
        let strip = |leads: &[&str]| leads.iter().find_map(|lead| rest.strip_prefix(lead));
        let is_flag =
            self.name.starts_with("--") || self.name.starts_with('-') && before.ends_with(' ');
        let is_first_argument = || {
            before
                .trim_end_matches(['"', '\'', '\\'])
                .trim_end()
                .ends_with('(')
        };
        let is_element = || before.ends_with('<') && rest.contains("</");
        let takes_a_word = || is_flag || self.line().ends_with("ENV ") || self.is_netrc_password();

        // `${NAME:?text}` and `${NAME:+text}` give no default.
        let is_shell_test = before.ends_with("${") && strip(&[":?", ":+"]).is_some();
        // A manual tells its reader to pass `this`, and a getter is told what to look up.
        let is_verb =
            self.name.eq_ignore_ascii_case("pass") && self.is_spaced && rest.starts_with('`');
        let is_getter = || {
            let method = self.name.rsplit('.').next().unwrap_or(self.name);
            rest.starts_with('(') && matches!(words(method).next(), Some("get" | "Get"))
        };
        // Prose puts a remark in brackets after a quoted name.
        let is_remark = self.is_quoted && self.is_spaced && rest.starts_with("(`");

        if rest.starts_with("::") || is_remark || is_shell_test || is_verb || is_getter() {
            None
        } else if let Some(value) = strip(&["===", "==", "!==", "!="]) {
            Some(Start::Quoted(value))
        } else if let Some(value) = strip(&[":=", "=>", "?=", "="]) {
            Some(on_next_line(value).unwrap_or(Start::Any(value)))
        } else if let Some(value) = strip(&[":-"]).filter(|_| before.ends_with("${")) {
            Some(Start::Any(value))
        } else if let Some(value) = strip(&[":"]) {
            after_type(value)
                .map(Start::Quoted)
                .or_else(|| on_next_line(value))
                .or(Some(Start::Any(value)))
        } else if let Some(value) = strip(&["||", "??", ") or ", ") || ", ") ?? ", "(", "is "]) {
            Some(Start::Quoted(value))
        } else if let Some(value) =
            strip(&[","]).filter(|_| self.is_quoted && (is_flag || is_first_argument()))
        {
            Some(Start::Quoted(value.trim_start()))
        } else if let Some(value) = strip(&[">"]).filter(|_| is_element()) {
            Some(Start::Any(value))
        } else if let Some(value) = paired_value(rest) {
            Some(Start::Any(value))
        } else if self.is_spaced && takes_a_word() {
            Some(Start::Any(rest))
        } else {
            after_type(rest)
                .or((self.is_spaced && !self.is_quoted).then_some(rest))
                .map(Start::Quoted)
        }
    }

    /// In `print("password: ", x)` the quote after the name ends a string, and code follows it.
    fn closes_string(&self, quote: char, after: &str) -> bool {
        !self.is_quoted
            && after.starts_with([')', ',', '+', '.', ';'])
            && self.line().matches(quote).count() % 2 == 1
    }

    fn is_netrc_password(&self) -> bool {
        let mut last_words = self.line().split_whitespace().rev().take(4);
        last_words.any(|word| word.ends_with("login"))
            || self.name == "password" && self.before.contains("machine ")
    }

    /// An unquoted value ends at a space, or where the string, tag or query around it does.
    fn bare_length(&self, content: &str) -> usize {
        let line = self.line();
        let word = content
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default();
        let is_whole_line =
            matches!(line.trim(), "" | "-") && content[word.len()..].starts_with(['\r', '\n']);
        // In a settings file a lone quote is one more symbol; a pair, or a last one, belongs to code.
        let has_stray_quote = word.matches(QUOTES).count() == 1
            && !word.trim_end_matches([',', ';', ')']).ends_with(QUOTES);
        let is_in_query =
            line.contains("://") && line.contains('?') || line.ends_with('&') && line.contains('=');
        let ends: &[char] = match line {
            _ if is_whole_line && has_stray_quote => &[],
            _ if is_in_query => &['"', '\'', '`', '\\', '&', ')', '#'],
            _ if line.contains(';') => &['"', '\'', '`', '\\', ';'],
            _ if line.ends_with("${") => &['"', '\'', '`', '\\', '}'],
            _ => &['"', '\'', '`', '\\'],
        };
        let word = word.split("</").next().unwrap_or(word);
        word.split(ends)
            .next()
            .unwrap_or(word)
            .trim_end_matches([',', ';'])
            .len()
    }
}

/// Up to the closing quote. In a string within a string, as in a notebook, that one is escaped too.
fn quoted_length(content: &str, quote: char, is_nested: bool) -> Option<usize> {
    let mut quotes = content
        .split('\n')
        .next()?
        .match_indices(quote)
        .map(|(at, _)| &content[..at]);
    let first = quotes.clone().next()?;
    let value = quotes
        .find(|value| is_nested || !value.ends_with('\\'))
        .unwrap_or(first);
    Some(value.trim_end_matches('\\').len())
}

/// A value that a formatter has moved down, or a YAML block of one line.
fn on_next_line(text: &str) -> Option<Start<'_>> {
    let text = text.trim_start_matches(' ');
    let below = text.trim_start_matches(['(', '\\', '|', '>', '-']);
    let value = below
        .starts_with(['\r', '\n'])
        .then(|| below.trim_start())?;
    let first_word = value.split_whitespace().next()?;
    let is_next_entry = first_word.ends_with(':') || first_word.contains("\":");
    if text.starts_with(['|', '>']) {
        // A longer block is a script or a document.
        let mut lines = value.lines();
        let indent = &below[..below.len() - value.len()].trim_start_matches(['\r', '\n']);
        let is_alone = lines.next()?.trim_end() == first_word
            && !lines.next().is_some_and(|line| line.starts_with(indent));
        is_alone.then_some(Start::Any(value))
    } else if below[..below.len() - value.len()].ends_with(' ')
        && value.lines().next()?.trim_end() == first_word
        && first_word.bytes().all(|it| it.is_ascii_alphanumeric())
        && is_jumble(first_word)
    {
        Some(Start::Any(value))
    } else {
        (!is_next_entry).then_some(Start::Quoted(value))
    }
}

/// What follows `string =` or `&str =`.
fn after_type(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(' ').trim_start_matches("&'static ");
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "&[]?".contains(c));
    rest.strip_prefix(" =")
        .filter(|value| !value.starts_with('='))
}

/// `name: X` with `value: …` beside it, or Terraform's `variable "x" { default = … }`.
fn paired_value(rest: &str) -> Option<&str> {
    if rest.starts_with('{') {
        let block = &rest[..rest.find("\n}").unwrap_or(rest.len())];
        return rest[block.find("default ")? + "default ".len()..]
            .trim_start_matches(' ')
            .strip_prefix('=');
    }
    const LAYOUT: [char; 7] = [',', '"', '\\', ' ', '\t', '\r', '\n'];
    let mut field = rest.trim_start_matches(LAYOUT);
    while field.starts_with("type ") || field.starts_with("description ") {
        field = field.split_once('\n')?.1.trim_start_matches(LAYOUT);
    }
    let field = field.trim_start_matches("android:").strip_prefix("value")?;
    field
        .trim_start_matches(['\\', '"', ' '])
        .strip_prefix([':', '='])
}
