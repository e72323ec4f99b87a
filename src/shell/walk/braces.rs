//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::shell::limits::MAX_EXPANSION;
use crate::shell::parse::syntax::{Parsed, Part, Word};

const MAX_PAIRS: usize = 200;

pub fn has_braces(word: &Word) -> bool {
    word.iter()
        .any(|part| matches!(part, Part::Bare(text) if text.contains('{')))
}

pub fn expand(word: &Word) -> Parsed<Vec<Word>> {
    let too_many = || format!("its braces expand to more than {MAX_EXPANSION} words");
    let atoms = atoms(word);
    if atoms.iter().filter(|atom| is(atom, "{")).count() > MAX_PAIRS {
        return Err(too_many());
    }
    let (mut pending, mut words, mut work) = (vec![atoms], Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some((open, close, choices)) = first_expansion(&word) else {
            words.push(word);
            continue;
        };
        work += choices.len() * word.iter().map(size).sum::<usize>();
        if words.len() + pending.len() + choices.len() > MAX_EXPANSION || work > MAX_EXPANSION * 400
        {
            return Err(too_many());
        }
        pending.extend(
            choices
                .into_iter()
                .rev()
                .map(|choice| [&word[..open], &choice, &word[close + 1..]].concat()),
        );
    }
    Ok(words)
}

fn size(part: &Part) -> usize {
    match part {
        Part::Bare(text) | Part::Quoted(text) => 1 + text.len(),
        _ => 1,
    }
}

fn is(part: &Part, text: &str) -> bool {
    matches!(part, Part::Bare(bare) if bare == text)
}

/// The word with each unquoted brace and comma as a part of its own.
fn atoms(word: &Word) -> Word {
    word.iter().flat_map(split_at_braces).collect()
}

fn first_expansion(word: &Word) -> Option<(usize, usize, Vec<Word>)> {
    (0..word.len())
        .filter(|open| is(&word[*open], "{"))
        .find_map(|open| {
            let (mut depth, mut choices) = (0, vec![Word::new()]);
            for (index, part) in word.iter().enumerate().skip(open + 1) {
                if depth == 0 && is(part, "}") {
                    let choices = if choices.len() > 1 {
                        choices
                    } else {
                        sequence(&choices[0])?
                    };
                    return Some((open, index, choices));
                } else if depth == 0 && is(part, ",") {
                    choices.push(Word::new());
                } else {
                    depth += i32::from(is(part, "{")) - i32::from(is(part, "}"));
                    choices.last_mut()?.push(part.clone());
                }
            }
            None
        })
}

fn sequence(inner: &Word) -> Option<Vec<Word>> {
    let [Part::Bare(text)] = &inner[..] else {
        return None;
    };
    let mut bounds = text.split("..");
    let (from, to) = (bounds.next()?, bounds.next()?);
    let step = bounds
        .next()
        .map_or(Some(1), |step| {
            step.trim_start_matches('-').parse::<usize>().ok()
        })?
        .max(1);
    let items: Vec<String> = match (
        from.parse::<i64>(),
        to.parse::<i64>(),
        from.as_bytes(),
        to.as_bytes(),
    ) {
        (Ok(first), Ok(last), ..) => {
            let is_padded = [from, to]
                .iter()
                .any(|bound| bound.len() > 1 && bound.starts_with('0'));
            let width = if is_padded {
                from.len().max(to.len()).min(64)
            } else {
                0
            };
            steps(first, last, step)
                .map(|number| format!("{number:0width$}"))
                .collect()
        }
        (_, _, [first], [last]) => steps((*first).into(), (*last).into(), step)
            .map(|letter| char::from(letter as u8).to_string())
            .collect(),
        _ => return None,
    };
    Some(
        items
            .into_iter()
            .map(|item| vec![Part::Quoted(item)])
            .collect(),
    )
}

/// No rule depends on a number in a name, so a long range is judged by its start and its end.
fn steps(first: i64, last: i64, step: usize) -> impl Iterator<Item = i128> {
    const START: i128 = 100;
    let (first, distance, step) = (
        i128::from(first),
        i128::from(last) - i128::from(first),
        step as i128,
    );
    let count = distance.abs() / step;
    (0..count.min(START))
        .chain([count])
        .map(move |index| first + index * step * distance.signum())
}

fn split_at_braces(part: &Part) -> Vec<Part> {
    match part {
        Part::Bare(text) => text
            .split_inclusive(['{', ',', '}'])
            .flat_map(|piece| {
                <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(['{', ',', '}']).len()))
            })
            .filter(|piece| !piece.is_empty())
            .map(|piece| Part::Bare(piece.to_owned()))
            .collect(),
        other => vec![other.clone()],
    }
}
