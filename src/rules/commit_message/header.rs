//! The grammar of a subject line: `type(scope)!: description`.

pub struct Header<'a> {
    pub kind: &'a str,
    pub scope: Option<&'a str>,
    pub description: &'a str,
}

impl<'a> Header<'a> {
    /// The scope ends at the first closing parenthesis.
    pub fn parse(line: &'a str) -> Option<Self> {
        let (kind, rest) = line.split_at(line.find(['(', '!', ':'])?);
        let (scope, rest) = match rest.strip_prefix('(') {
            Some(inner) => inner
                .split_once(')')
                .map(|(scope, rest)| (Some(scope), rest))?,
            None => (None, rest),
        };
        let description = rest.strip_prefix('!').unwrap_or(rest).strip_prefix(':')?;
        let is_word = !kind.is_empty() && !kind.contains(char::is_whitespace);
        let is_spaced = description.is_empty() || description.starts_with(' ');
        (is_word && is_spaced).then(|| Self {
            kind,
            scope,
            description: description.trim(),
        })
    }

    /// For commitlint the scope runs to the last `): `, and a second space belongs to the description.
    pub fn parse_as_commitlint(line: &'a str) -> Option<Self> {
        let (kind, rest) = line.split_at(line.find(|c| !is_word_character(c))?);
        let (scope, description) = match rest.strip_prefix('(') {
            Some(inner) => inner
                .rsplit_once(")!: ")
                .or_else(|| inner.rsplit_once("): "))?,
            None => (
                "",
                rest.strip_prefix('!').unwrap_or(rest).strip_prefix(": ")?,
            ),
        };
        (!kind.is_empty()).then(|| Self {
            kind,
            scope: Some(scope).filter(|scope| !scope.is_empty()),
            description,
        })
    }
}

pub fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The line without the ` (#123)` that GitHub appends, once for each squash merge that it went through.
pub fn without_pull_numbers(mut line: &str) -> &str {
    while let Some((before, number)) = line
        .strip_suffix(')')
        .and_then(|line| line.rsplit_once(" (#"))
        && is_number(number)
    {
        line = before;
    }
    line
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
