//! Text to token trees: comments are dropped, strings are single tokens, and brackets nest.
//!
//! Tests are recognised by shallow shapes, so no grammar is needed, and code that is half edited still reads.

use super::ruby_literals;
use super::syntax::{Kind, Node};
use crate::source::layout::Language;

/// Keeps every recursive walk of the tree within the stack.
const MAX_DEPTH: usize = 100;
/// The tree takes up to a hundred times the memory of the text.
const MAX_BYTES: usize = 2 << 20;
const PYTHON_BLOCKS: &[&str] = &[
    "def", "async", "class", "if", "elif", "else", "for", "while", "try", "except", "finally",
    "with",
];

/// `None` if the text is too long, nests too deeply or ends inside a literal, which would hide the tests after it.
pub fn parse(text: &str, language: Language) -> Option<Vec<Node<'_>>> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let mut open: Vec<(Node, Vec<Node>)> = Vec::new();
    let mut nodes: Vec<Node> = Vec::new();
    let (mut at, mut line, mut line_start, mut is_fresh) = (0, 1, 0, true);
    // The bodies of the heredocs that this line opened, which are skipped at its end.
    let mut heredocs_end: Option<usize> = None;
    while let Some(&byte) = text.as_bytes().get(at) {
        if let Some(end) = heredocs_end
            .take_if(|_| byte == b'\n')
            .filter(|end| *end > at)
        {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[at..end]).count();
            at = end;
            continue;
        }
        if byte.is_ascii_whitespace() {
            at += 1;
            if byte == b'\n' {
                (line, line_start, is_fresh) = (line + 1, at, true);
            }
            continue;
        }
        let rest = &text[at..];
        let (token, length) = match ignored_length(rest, language) {
            Some(length) => (None, length),
            None => {
                let is_operand = is_operand(&text[..at], rest, language, nodes.last());
                let earlier_end = heredocs_end.and_then(|end| end.checked_sub(at));
                let heredoc = (language == Language::Ruby)
                    .then(|| ruby_literals::heredoc(rest, is_operand, earlier_end));
                let (kind, text, length) = match heredoc.flatten() {
                    Some(heredoc) => {
                        heredocs_end = Some(at + heredoc.end);
                        (Kind::Text, &rest[heredoc.body], heredoc.marker)
                    }
                    None => token(rest, language, is_operand),
                };
                if kind == Kind::Text && reaches_end(text, rest) {
                    return None;
                }
                let indent = is_fresh.then_some(at - line_start);
                is_fresh = false;
                (
                    Some(Node {
                        kind,
                        text,
                        line,
                        indent,
                        children: Vec::new(),
                    }),
                    length,
                )
            }
        };
        if token.as_ref().is_none_or(|node| node.kind == Kind::Text) {
            line += memchr::memchr_iter(b'\n', &rest.as_bytes()[..length]).count();
        }
        at += length;
        match token {
            Some(node) if node.kind == Kind::Group => open.push((node, std::mem::take(&mut nodes))),
            Some(node) if node.kind == Kind::Symbol && matches!(node.text, ")" | "]" | "}") => {
                let opener = ["(", "[", "{"][")]}".find(node.text).unwrap_or(0)];
                if open.last().is_some_and(|(group, _)| group.text == opener) {
                    close(&mut open, &mut nodes);
                }
            }
            other => nodes.extend(other),
        }
        if open.len() > MAX_DEPTH {
            return None;
        }
    }
    while close(&mut open, &mut nodes) {}
    if matches!(language, Language::Python | Language::Ruby) {
        nest_by_indent(nodes)
    } else {
        Some(nodes)
    }
}

/// Whether `content`, a part of `rest`, leaves no room for a closing quote.
fn reaches_end(content: &str, rest: &str) -> bool {
    content.as_bytes().as_ptr_range().end == rest.as_bytes().as_ptr_range().end
}

fn close<'a>(open: &mut Vec<(Node<'a>, Vec<Node<'a>>)>, nodes: &mut Vec<Node<'a>>) -> bool {
    let Some((mut group, outer)) = open.pop() else {
        return false;
    };
    group.children = std::mem::replace(nodes, outer);
    nodes.push(group);
    true
}

/// Turns indented blocks into `{` groups, so that every language has one shape.
fn nest_by_indent(flat: Vec<Node>) -> Option<Vec<Node>> {
    let (mut open, mut nodes, mut indents) = (Vec::new(), Vec::<Node>::new(), Vec::new());
    let (mut current, mut awaits_colon) = (0, false);
    let block = |line| Node {
        kind: Kind::Group,
        text: "{",
        line,
        indent: None,
        children: Vec::new(),
    };
    for node in flat {
        if let Some(indent) = node.indent {
            if indent > current && !nodes.is_empty() {
                open.push((block(node.line), std::mem::take(&mut nodes)));
                indents.push(current);
            }
            while indents.pop_if(|outer| indent <= *outer).is_some() {
                close(&mut open, &mut nodes);
            }
            (current, awaits_colon) = (indent, PYTHON_BLOCKS.iter().any(|word| node.is(word)));
        }
        if awaits_colon && node.is(":") {
            awaits_colon = false;
            open.push((block(node.line), std::mem::take(&mut nodes)));
            indents.push(current);
        } else {
            nodes.push(node);
        }
        if open.len() > MAX_DEPTH {
            return None;
        }
    }
    while close(&mut open, &mut nodes) {}
    Some(nodes)
}

/// The length of a comment or a line continuation.
fn ignored_length(rest: &str, language: Language) -> Option<usize> {
    let line_end = || rest.find('\n').unwrap_or(rest.len());
    let through = |end: &str| {
        rest[2..]
            .find(end)
            .map_or(rest.len(), |at| 2 + at + end.len())
    };
    let uses_hash = matches!(language, Language::Python | Language::Ruby);
    match rest.as_bytes() {
        [b'#', ..] if uses_hash => Some(line_end()),
        [b'#', next, ..] if language == Language::Php && *next != b'[' => Some(line_end()),
        [b'\\', b'\r' | b'\n', ..] => Some((line_end() + 1).min(rest.len())),
        [b'=', b'b', ..] if language == Language::Ruby && rest.starts_with("=begin") => {
            Some(through("\n=end"))
        }
        [b'/', b'/', ..] if !uses_hash => Some(line_end()),
        [b'/', b'*', ..] if !uses_hash => Some(through("*/")),
        _ => None,
    }
}

fn token(rest: &str, language: Language, is_operand: bool) -> (Kind, &str, usize) {
    if let Some((content, length)) = string(rest, language, is_operand) {
        return (Kind::Text, content, length);
    }
    let bytes = rest.as_bytes();
    let in_word =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii();
    let (kind, length) = if bytes[0].is_ascii_digit() {
        let continues = |at: usize| {
            let before_digit = bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
            in_word(bytes[at])
                || before_digit
                    && matches!(
                        (bytes[at - 1], bytes[at]),
                        (b'e', b'-') | (b'0'..=b'9', b'.')
                    )
        };
        (
            Kind::Number,
            (1..bytes.len())
                .find(|at| !continues(*at))
                .unwrap_or(bytes.len()),
        )
    } else if in_word(bytes[0]) {
        (
            Kind::Word,
            bytes
                .iter()
                .position(|byte| !in_word(*byte))
                .unwrap_or(bytes.len()),
        )
    } else if matches!(bytes[0], b'(' | b'[' | b'{') {
        (Kind::Group, 1)
    } else {
        let length = match bytes {
            [b'=' | b'!', b'=', b'=', ..] => 3,
            [b'=' | b'!' | b'<' | b'>' | b':', b'=', ..] | [b'=' | b'-', b'>', ..] => 2,
            [first @ (b':' | b'&' | b'|'), second, ..] if first == second => 2,
            _ => 1,
        };
        (Kind::Symbol, length)
    };
    (kind, &rest[..length], length)
}

/// The content and whole length of a string, character or regular expression.
fn string(rest: &str, language: Language, is_operand: bool) -> Option<(&str, usize)> {
    use Language::*;
    let prefixes: &[u8] = match language {
        Python => b"rbfuRBFU",
        Rust => b"rbc#",
        CSharp => b"@$",
        _ => b"",
    };
    let start = rest
        .bytes()
        .take(16)
        .take_while(|byte| prefixes.contains(byte))
        .count();
    let (prefix, body) = rest.split_at(start);
    let delimited = |quote: usize, closer: &str, escapes: bool, spans_lines: bool| {
        let (bytes, mut at) = (body.as_bytes(), quote);
        while !bytes.get(at..)?.starts_with(closer.as_bytes()) {
            if *bytes.get(at)? == b'\n' && !spans_lines {
                return None;
            }
            at += if escapes && bytes[at] == b'\\' { 2 } else { 1 };
        }
        Some((&body[quote..at], start + at + closer.len()))
    };
    match (body.as_bytes(), language) {
        ([b'"', b'"', b'"', ..], Python | Jvm | CSharp) | ([b'\'', b'\'', b'\'', ..], Python) => {
            delimited(3, &body[..3], language == Python, true)
        }
        ([b'"', ..], Rust) if prefix.contains('r') => delimited(
            1,
            &format!("\"{}", prefix.trim_start_matches(['r', 'b', 'c'])),
            false,
            true,
        ),
        ([b'"', ..], CSharp) if prefix.contains('@') => delimited(1, "\"", false, true),
        // A quote that does not close after one character starts a lifetime.
        ([b'\'', next, ..], Rust) if *next != b'\\' && body.chars().nth(2) != Some('\'') => None,
        ([b'"', ..], Ruby) => Some(interpolated(body, b'#').unwrap_or((&body[1..], body.len()))),
        ([b'"' | b'\'', ..], _) => {
            delimited(1, &body[..1], true, matches!(language, Rust | Ruby | Php))
        }
        ([b'`', ..], Go | Jvm) => delimited(1, "`", false, true),
        ([b'`', ..], JavaScript) => interpolated(body, b'$'),
        ([b'/', ..], JavaScript | Ruby) if is_operand => {
            pattern_length(body).map(|length| (&body[1..length - 1], length))
        }
        ([b'%', ..], Ruby) if is_operand => ruby_literals::percent(body),
        ([b'<', b'<', b'<', ..], Php) => php_heredoc(body),
        _ => None,
    }
}

/// Whether a `/`, `%` or `<<` at the start of `rest` opens a literal, as opposed to being an operator.
fn is_operand(before: &str, rest: &str, language: Language, previous: Option<&Node>) -> bool {
    // Ruby needs no brackets around an argument: `match /x/`.
    let is_argument =
        || before.ends_with([' ', '\t']) && !matches!(rest.as_bytes().get(1), Some(b' ' | b'='));
    previous.is_none_or(|node| node.kind == Kind::Symbol && !node.is("<") || node.is("return"))
        || language == Language::Ruby && is_argument()
}

/// A string with code in it, between `sigil{` and `}`, that may hold further such strings.
fn interpolated(text: &str, sigil: u8) -> Option<(&str, usize)> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    let quote = bytes[0];
    let mut closers = vec![quote];
    while let Some(&closer) = closers.last() {
        match *bytes.get(at)? {
            b'\\' => at += 1,
            byte if byte == closer => drop(closers.pop()),
            _ if closer == b'\'' => {}
            byte if byte == quote => closers.push(quote),
            byte if byte == sigil && closer == quote && bytes.get(at + 1) == Some(&b'{') => {
                closers.push(b'}');
                at += 1;
            }
            b'{' if closer == b'}' => closers.push(b'}'),
            // Not in JavaScript, where a lone quote in a pattern is the commoner sight.
            b'\'' if closer == b'}' && sigil == b'#' => closers.push(b'\''),
            _ => {}
        }
        at += 1;
    }
    Some((&text[1..at - 1], at))
}

fn pattern_length(text: &str) -> Option<usize> {
    let (mut at, mut in_class) = (1, false);
    loop {
        match *text.as_bytes().get(at)? {
            b'\n' => return None,
            b'\\' => at += 1,
            b'/' if !in_class => return Some(at + 1),
            byte @ (b'[' | b']') => in_class = byte == b'[',
            _ => {}
        }
        at += 1;
    }
}

fn php_heredoc(text: &str) -> Option<(&str, usize)> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let name = text[3..]
        .trim_start_matches([' ', '\'', '"'])
        .split(|c| !in_name(c))
        .next()?;
    let start = text.find('\n').filter(|_| !name.is_empty())?;
    let closes = |at: &usize| {
        text[..*at].trim_end_matches([' ', '\t']).ends_with('\n')
            && !text[at + name.len()..].starts_with(in_name)
    };
    let end = text.match_indices(name).map(|(at, _)| at).find(closes);
    Some(end.map_or((&text[start..], text.len()), |end| {
        (&text[start..end], end + name.len())
    }))
}
