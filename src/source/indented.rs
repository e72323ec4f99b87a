//! Blocks of code as their indentation shows them, for leaving some out before a file is parsed.

use std::ops::Range;

const OPENERS: &[&str] = &["{", ":", " do"];
/// A declaration with its attributes is no longer, and a flat file is not searched from every line.
const MAX_HEAD_LINES: usize = 8;

/// The indented lines under the declaration with which these lines begin, if they end it too.
pub fn body(lines: &[&str]) -> Option<Range<usize>> {
    let margin = indentation(lines.first()?);
    let is_inside = |line: &&str| line.trim().is_empty() || indentation(line) > margin;
    let start = lines.iter().take(MAX_HEAD_LINES).position(is_inside)?;
    let end = start + lines[start..].iter().position(|line| !is_inside(line))?;
    let (opener, closer) = (lines[start.checked_sub(1)?].trim_end(), lines[end]);
    let is_closed = opener.ends_with(':')
        || indentation(closer) == margin
            && (closer.trim().starts_with('}') || closer.trim() == "end");
    (OPENERS.iter().any(|it| opener.ends_with(it)) && is_closed).then_some(start..end)
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// One statement in place of a body, on as many lines.
pub fn stand_in(body: &[&str], statement: &str) -> String {
    let first = body.iter().find(|line| !line.trim().is_empty());
    let margin = first.map_or("", |line| &line[..indentation(line)]);
    format!("{margin}{statement}{}", "\n".repeat(body.len()))
}
