//! The Ruby literals that have no fixed pair of quotes. One that never closes runs to the end of the text.

use std::ops::Range;

pub struct Heredoc {
    /// The length of `<<~NAME`. Code goes on after it, to the end of its line.
    pub marker: usize,
    pub body: Range<usize>,
    /// The end of the closing line.
    pub end: usize,
}

/// The heredoc that `text` starts with. `earlier_end` is the end of one that was opened on the same line.
pub fn heredoc(text: &str, is_operand: bool, earlier_end: Option<usize>) -> Option<Heredoc> {
    let after_arrows = text.strip_prefix("<<")?;
    let label = after_arrows.strip_prefix(['~', '-']).or_else(|| {
        let is_label =
            after_arrows.starts_with(|c: char| c.is_ascii_uppercase() || matches!(c, '\'' | '"'));
        (is_operand && is_label).then_some(after_arrows)
    })?;
    let (name, quotes) = match label.chars().next()? {
        quote @ ('\'' | '"') => (label[1..].split_once(quote)?.0, 2),
        _ => (
            label
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()?,
            0,
        ),
    };
    if name.is_empty() || name.contains('\n') {
        return None;
    }
    let marker = text.len() - label.len() + name.len() + quotes;
    let start = earlier_end
        .or_else(|| text.find('\n'))
        .unwrap_or(text.len());
    let mut at = start;
    for line in text[start..].split('\n') {
        if line.trim() == name {
            return Some(Heredoc {
                marker,
                body: start..at,
                end: at + line.len(),
            });
        }
        at += line.len() + 1;
    }
    Some(Heredoc {
        marker,
        body: start..text.len(),
        end: text.len(),
    })
}

/// The content and whole length of `%w[a b]`, `%q(text)`, `%r{pattern}` and their kin.
pub fn percent(text: &str) -> Option<(&str, usize)> {
    let bytes = text.as_bytes();
    let start = if b"qQwWiIrsx".contains(bytes.get(1)?) {
        3
    } else {
        2
    };
    let opener = *bytes.get(start - 1)?;
    let closer = b")]}>|!/'\""[b"([{<|!/'\"".iter().position(|byte| *byte == opener)?];
    let (mut at, mut depth) = (start, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1,
            _ if byte == closer && depth == 0 => return Some((&text[start..at], at + 1)),
            _ if byte == closer => depth -= 1,
            _ if byte == opener => depth += 1,
            _ => {}
        }
        at += 1;
    }
    Some((&text[start..], text.len()))
}
