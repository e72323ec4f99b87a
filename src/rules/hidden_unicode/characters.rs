//! Tells the invisible characters that writing needs from those that only hide something.

use crate::base::text::count;

/// Pasting leaves a few zero-width characters in a row. It takes more to spell anything.
const SPELLING_LENGTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Code,
    Instructions,
    Prose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CharacterKind {
    Spelled,
    Reordering,
    ZeroWidth,
}

/// Invisible characters in a row.
pub struct Run {
    pub kind: CharacterKind,
    /// It is one character between quotes, as in a table of such characters.
    pub is_quoted: bool,
    first: char,
    pub length: usize,
    column: usize,
}

impl Run {
    pub fn describe(&self) -> String {
        let (name, effect) = match self.kind {
            CharacterKind::Spelled => ("invisible character", ", which can spell hidden text"),
            CharacterKind::Reordering => {
                ("bidirectional control", ", which can reorder what is shown")
            }
            CharacterKind::ZeroWidth => ("zero-width character", ""),
        };
        format!(
            "{} (`U+{:04X}`) at column {}{effect}",
            count(self.length, name),
            u32::from(self.first),
            self.column
        )
    }
}

pub fn is_invisible(c: char) -> bool {
    is_tag(c) || is_selector(c) || is_reordering(c) || is_zero_width(c)
}

/// `is_bidirectional` says that the file has reason to steer direction, even on lines of Latin letters.
pub fn hidden_in(line: &str, medium: Medium, is_bidirectional: bool) -> Vec<Run> {
    let line: Vec<char> = line.chars().collect();
    let is_honest = std::cell::LazyCell::new(|| reorders_honestly(&line, medium, is_bidirectional));
    let (mut runs, mut end) = (Vec::new(), 0);
    for run in line.chunk_by(|a, b| is_invisible(*a) == is_invisible(*b)) {
        let start = end;
        end += run.len();
        if !is_invisible(run[0]) {
            continue;
        }
        let (before, after) = (
            start.checked_sub(1).map(|index| line[index]),
            line.get(end).copied(),
        );
        let run = without_flag(before, run);
        let has = |test: fn(char) -> bool| run.iter().copied().any(test);
        let selectors = run.iter().filter(|c| is_selector(**c)).count();
        // One selector follows an ideograph to choose its form; after a Latin letter it can only carry data.
        let selects_nothing = has(|c| c >= '\u{e0100}') && before.is_none_or(|c| c.is_ascii());
        let is_direction_mark =
            |c: &char| matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}') || is_reordering(*c);
        let is_needed = || {
            [before, after].into_iter().flatten().any(takes_joiners)
                || run.iter().all(is_direction_mark) && is_bidirectional
                // Keeps a glob from ending the comment that it is in.
                || (before, run, after) == (Some('*'), &['\u{200b}'][..], Some('/'))
        };
        let is_long = run.len() >= SPELLING_LENGTH && run.iter().any(|c| *c != run[0]);
        let kind = if has(is_tag) || selectors > 3 || selects_nothing || is_long {
            CharacterKind::Spelled
        } else if has(is_reordering) && (after.is_some() || medium != Medium::Prose) && !*is_honest
        {
            CharacterKind::Reordering
        } else if has(is_zero_width) && medium != Medium::Prose && !is_needed() {
            CharacterKind::ZeroWidth
        } else {
            continue;
        };
        let is_quoted =
            run.len() == 1 && before == after && matches!(before, Some('"' | '\'' | '`'));
        runs.push(Run {
            kind,
            is_quoted,
            first: run[0],
            length: run.len(),
            column: start + 1,
        });
    }
    runs
}

/// The flags of regions such as Scotland are a black flag, a short code in tags and a cancel tag.
fn without_flag(before: Option<char>, run: &[char]) -> &[char] {
    let length = run
        .iter()
        .take_while(|c| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}'))
        .count();
    let is_flag = before == Some('\u{1f3f4}')
        && (3..=7).contains(&length)
        && run.get(length) == Some(&'\u{e007f}');
    if is_flag { &run[length + 1..] } else { run }
}

/// Prose may steer its own direction. In code, a control must end before the string or comment does.
fn reorders_honestly(line: &[char], medium: Medium, is_bidirectional: bool) -> bool {
    let overrides = line.iter().any(|c| matches!(c, '\u{202d}' | '\u{202e}'));
    if medium == Medium::Prose {
        return is_bidirectional || !overrides;
    }
    let mut depth = 0_usize;
    for c in line {
        match c {
            '\u{202c}' | '\u{2069}' => depth = depth.saturating_sub(1),
            '"' | '\'' | '`' | '*' | '#' | ';' | '=' if depth > 0 && medium == Medium::Code => {
                return false;
            }
            _ => depth += usize::from(is_reordering(*c)),
        }
    }
    is_bidirectional && !overrides && depth == 0
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn is_reordering(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With the Hangul fillers, which are blank and yet valid in identifiers.
fn is_zero_width(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{61c}' | '\u{180e}')
        || matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
}

pub fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{1e800}'..='\u{1efff}')
        && !is_invisible(c)
}

/// Emoji, and the scripts from Hebrew on, which join, shape or break words with invisible characters.
fn takes_joiners(c: char) -> bool {
    c >= '\u{590}' && !matches!(c, '\u{1e00}'..='\u{218f}')
}
