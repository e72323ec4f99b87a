//! Finds the known formats. They are all long, so only long runs of token characters are looked at,
//! and a pattern is compiled only once its prefix has been seen.

use std::ops::Range;

use super::formats::{CONTEXTUAL, Format, JWT, MARKED, PREFIXED, Row};
use super::{Findings, Match, names, placeholder, public, randomness, wrapped};

const MIN_RUN: usize = 20;
const MIN_MARKED: usize = 36;
pub const MAX_TOKEN: usize = 8192;
/// How far a context word may stand from its value.
const CONTEXT_REACH: usize = 160;

static IN_TOKEN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = matches!(byte as u8, b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' | b'.' | b'+' | b'/' | b'=' | b'~' | b':');
        byte += 1;
    }
    table
};

/// For each byte, a bit for each byte that follows it in some prefix, at this place in the prefix.
const fn followers_at(place: usize) -> [u128; 128] {
    let mut followers = [0; 128];
    let mut row = 0;
    while row < PREFIXED.len() {
        let mut prefixes = PREFIXED[row].signs;
        while let [prefix, others @ ..] = prefixes {
            let bytes = prefix.as_bytes();
            followers[bytes[place] as usize] |= if place + 1 < bytes.len() {
                1 << bytes[place + 1]
            } else {
                u128::MAX
            };
            prefixes = others;
        }
        row += 1;
    }
    followers
}

/// By the first three bytes of ASCII text.
fn may_start_prefix(bytes: &[u8]) -> bool {
    static FOLLOWERS: [[u128; 128]; 2] = [followers_at(0), followers_at(1)];
    let follows =
        |place: usize| FOLLOWERS[place][usize::from(bytes[place])] >> bytes[place + 1] & 1 == 1;
    bytes.len() > 2 && follows(0) && follows(1)
}

/// The stretches of the text that could hold a token.
pub fn runs(text: &str) -> Vec<Range<usize>> {
    let is_candidate = |run: &Range<usize>| {
        let is_hash = |label: &&str| text[run.clone()].starts_with(label);
        !text[..run.start].ends_with("base64,")
            && !["sha512-", "sha384-", "sha256-", "sha256:", "h1:"]
                .iter()
                .any(is_hash)
            && has_noise(&text.as_bytes()[run.clone()])
    };
    long_runs(text.as_bytes())
        .filter(is_candidate)
        .map(|run| run.start + escape_length(&text[..run.start], &text[run.clone()])..run.end)
        .collect()
}

/// How much of a run only ends an escape that began before it: `\n`, `\u0022`, `%22` or a colour's `[33m`.
fn escape_length(before: &str, run: &str) -> usize {
    let digits = run.bytes().take_while(u8::is_ascii_digit).count();
    match (before.as_bytes().last(), run.as_bytes()) {
        (Some(b'\\'), [b'n' | b'r' | b't', ..]) => 1,
        (Some(b'\\'), [b'u', b'0', b'0', ..]) => 5,
        (Some(b'%'), [b'2' | b'3', ..]) => 2,
        (Some(b'[' | b';'), _) if digits <= 3 && run[digits..].starts_with('m') => {
            let code = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == ';');
            let escapes = ["\x1b[", "1b[", "1B[", "033[", "\\e["];
            usize::from(escapes.iter().any(|it| code.ends_with(it))) * (digits + 1)
        }
        _ => 0,
    }
}

/// Probes every `MIN_RUN`th byte and looks back from it, so most of an ordinary text is never read.
fn long_runs(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_break = |byte: &u8| !IN_TOKEN[usize::from(*byte)];
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(offset) = bytes
            .get(start..start + MIN_RUN)?
            .iter()
            .rposition(is_break)
        {
            start += offset + 1;
        }
        let end = bytes[start + MIN_RUN..]
            .iter()
            .position(is_break)
            .map_or(bytes.len(), |length| start + MIN_RUN + length);
        Some(std::mem::replace(&mut start, end)..end)
    })
}

/// Paths and identifiers seldom change between capitals, digits and small letters as often as a token does.
fn has_noise(run: &[u8]) -> bool {
    let class =
        |byte: &u8| u8::from(byte.is_ascii_digit()) + 2 * u8::from(byte.is_ascii_uppercase());
    let changes = run.windows(2).filter(|pair| {
        pair[0].is_ascii_alphanumeric()
            && pair[1].is_ascii_alphanumeric()
            && class(&pair[0]) != class(&pair[1])
    });
    // In a name such as `createServerModuleRunner`, two small letters follow each capital.
    let breaks_words = |triple: &[u8]| {
        triple[0].is_ascii_digit()
            || triple[0].is_ascii_uppercase()
                && !(triple[1].is_ascii_lowercase() && triple[2].is_ascii_lowercase())
    };
    run.windows(3).any(breaks_words)
        && (changes.take(4).count() == 4
            || has_long_prefix(run)
            || run
                .split(|byte| !byte.is_ascii_uppercase() && !byte.is_ascii_digit())
                .any(|capitals| capitals.len() >= 20))
}

/// Now and then a token in one case has few digits, or nothing else.
fn has_long_prefix(run: &[u8]) -> bool {
    let mut prefixes = PREFIXED.iter().flat_map(|format| format.signs);
    may_start_prefix(run) && prefixes.any(|it| it.len() > 4 && run.starts_with(it.as_bytes()))
}

pub fn find(findings: &mut Findings, run: Range<usize>) {
    let text = findings.text;
    let bytes = text.as_bytes();
    // In a block of base64, `+` and `/` start nothing new.
    let is_block = run.len() > 60
        && !text[run.clone()].contains(['_', '-', '.', ':'])
        && !text[run.clone()].trim_end_matches('=').contains('=');
    let (mut at, mut piece) = (run.start, run.start);
    let mut has_tried_jwt = false;
    while at + 1 < run.end {
        let previous = if at == run.start { b' ' } else { bytes[at - 1] };
        let is_boundary = at == run.start || !(is_block || previous.is_ascii_alphanumeric());
        let may_start = is_boundary && may_start_prefix(&bytes[at..run.end]);
        if matches!(previous, b'=' | b':') && bytes[at] != b'=' {
            in_piece(findings, piece..at - 1);
            piece = at;
        }
        // Each try at a JWT reads to the next dot, and fails as the last one before that dot did.
        let is_jwt = may_start && bytes[at..].starts_with(b"eyJ");
        let is_repeat = is_jwt && std::mem::replace(&mut has_tried_jwt, true);
        has_tried_jwt &= matches!(bytes[at], b'-' | b'_') || bytes[at].is_ascii_alphanumeric();
        at = (may_start && !is_repeat)
            .then(|| prefixed(findings, at))
            .flatten()
            .unwrap_or(at + 1);
        // Nothing starts inside a word.
        while at < run.end
            && bytes[at - 1].is_ascii_alphanumeric()
            && bytes[at].is_ascii_alphanumeric()
        {
            at += 1;
        }
    }
    in_piece(findings, piece..run.end);
    let has_mark = |(_, format): &(usize, &Format)| {
        format
            .signs
            .iter()
            .any(|mark| text[run.clone()].contains(mark))
    };
    for (index, format) in MARKED
        .iter()
        .enumerate()
        .filter(|_| run.len() >= MIN_MARKED)
        .filter(has_mark)
    {
        for found in Row::Marked(index)
            .regex()
            .into_iter()
            .flat_map(|pattern| pattern.find_iter(&bytes[run.clone()]))
        {
            let span = run.start + found.start()..run.start + found.end();
            // A long block of base64 holds every short mark somewhere.
            let is_chance = is_block && span.len() + 2 < run.len();
            if !is_chance && !bytes.get(span.end).is_some_and(u8::is_ascii_alphanumeric) {
                accept(findings, format, span.clone(), span.start);
            }
        }
    }
}

/// The end of the token that starts at `start`, if one does, real or not.
fn prefixed(findings: &mut Findings, start: usize) -> Option<usize> {
    let bytes = findings.text.as_bytes();
    let rest = &bytes[start..bytes.len().min(start + MAX_TOKEN)];
    PREFIXED.iter().enumerate().find_map(|(index, format)| {
        let prefix = format
            .signs
            .iter()
            .map(|prefix| prefix.as_bytes())
            .find(|prefix| prefix[0] == rest[0] && rest.starts_with(prefix))
            .filter(|prefix| prefix.len() > 4 || could_be_body(&rest[prefix.len()..]))?;
        let length = prefix.len()
            + Row::Prefixed(index)
                .regex()?
                .find(&rest[prefix.len()..])?
                .end();
        if length < MAX_TOKEN
            && bytes
                .get(start + length)
                .is_some_and(u8::is_ascii_alphanumeric)
        {
            return None;
        }
        // Such a prefix only names the value.
        let value_start = if prefix.ends_with(b"=") {
            start + prefix.len()
        } else {
            start
        };
        accept(
            findings,
            format,
            value_start..start + length,
            start + prefix.len(),
        );
        Some(start + length)
    })
}

/// Short prefixes start many paths and names, for which no pattern should be compiled.
fn could_be_body(rest: &[u8]) -> bool {
    let start = &rest[..rest.len().min(32)];
    let length = start
        .iter()
        .take_while(|byte| IN_TOKEN[usize::from(**byte)])
        .count();
    length >= 16 && str::from_utf8(&start[..length]).is_ok_and(|start| !randomness::is_wordy(start))
}

fn accept(findings: &mut Findings, format: &Format, span: Range<usize>, body_start: usize) {
    let text = findings.text;
    let (token, body) = (&text[span.clone()], &text[body_start..span.end]);
    let secret_part = if format.kind == JWT {
        body.rsplit('.').next().unwrap_or(body)
    } else {
        body
    };
    let is_noise = !randomness::is_wordy(secret_part);
    // A signed URL or an affiliate's link shows the id of the key behind it.
    let is_signer = format.kind.ends_with("key id")
        && (public::is_in_query(text, &span) || text[..span.start].ends_with("X-Amz-Credential="));
    let is_published = || {
        is_signer && public::is_saved_page(findings.path)
            || token.starts_with("AIza") && public::is_for_clients(findings, &span)
    };
    if is_noise
        && !placeholder::is_made_up(secret_part)
        && !is_published()
        && format.checksum.is_none_or(|holds| holds(token, body))
    {
        let sure =
            !(format.is_doubtful || is_signer || format.kind == JWT && findings.is_illustration());
        findings
            .matches
            .push(Match::generated(span, format.kind, sure));
    } else {
        findings.dismissed.push(span);
    }
}

/// A stretch of a run between `=` and `:`, which may be a whole value.
fn in_piece(findings: &mut Findings, piece: Range<usize>) {
    let text = findings.text;
    let value = text[piece.clone()].trim_end_matches('.');
    // What follows a URL's scheme.
    if value.starts_with("//") && text[..piece.start].ends_with(':') {
        return;
    }
    if value.len() >= 24 {
        wrapped::find(findings, piece.start..piece.start + value.len());
    }
    if (30..=100).contains(&value.len()) && !text[..piece.start].ends_with(['@', '#']) {
        contextual(findings, piece.start..piece.start + value.len());
    }
}

fn contextual(findings: &mut Findings, span: Range<usize>) {
    let text = findings.text;
    let value = &text[span.clone()];
    // The output of `git log` has hundreds of these, and `labels_an_id` would pass each.
    let is_logged_commit = text[..span.start].ends_with("commit ") && randomness::is_hex(value);
    if is_logged_commit || !randomness::is_random(value) && !randomness::is_jumble(value) {
        return;
    }
    let near = super::window(text, &span, CONTEXT_REACH);
    let (above, below) = (&text[near.start..span.start], &text[span.end..near.end]);
    let nearby = text[near.clone()].to_ascii_lowercase();
    let is_beside_aws_id = ["AKIA", "ASIA"]
        .iter()
        .any(|id| text[near.clone()].contains(id));
    let mut signs = CONTEXTUAL.iter().flat_map(|format| format.signs);
    if !is_beside_aws_id && !signs.any(|word| nearby.contains(word)) {
        return;
    }
    let label = names::label(above);
    // Twilio calls the public half of a key its id.
    if names::labels_an_id(label) && !value.starts_with("SK") {
        return;
    }
    let line = format!("{label} {}", below.lines().next().unwrap_or_default()).to_ascii_lowercase();
    let section = &nearby[..above.len()];
    let last_word = randomness::words(label)
        .last()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let has_word = |text: &str| {
        ["key", "token", "secret", "auth", "login", "passw"]
            .iter()
            .any(|word| text.contains(word))
    };
    // A provider's ids are UUIDs too, and its commands and addresses speak of authorization.
    let says_credential = has_word(if randomness::is_uuid(value) {
        &last_word
    } else {
        &line
    });
    let is_argument = label
        .trim_end_matches(['"', '\'', '\\', ' '])
        .ends_with(['(', ','])
        && label.contains('(');
    let has_own_prefix = ["SK", "key", "sk", "cio"]
        .iter()
        .any(|prefix| value.starts_with(prefix));
    let is_credential_entry = label
        .split([' ', '"', '\'', ':', '='])
        .any(|name| names::credential(name).is_some());

    // A package such as `aws-c-auth` is pinned by the hash of a commit.
    let is_pin =
        public::is_digest(value) && (last_word == "auth" || public::is_lockfile(findings.path));
    if is_pin {
        return;
    }

    for (index, format) in CONTEXTUAL.iter().enumerate() {
        let is_named_in = |context: &str| format.signs.iter().any(|word| context.contains(word));
        let is_sure = says_credential && is_named_in(&line)
            || is_beside_aws_id && format.kind.starts_with("AWS");
        let is_likely = (is_argument || has_own_prefix) && is_named_in(&line)
            || is_credential_entry && is_named_in(section)
            || is_named_in(&last_word);
        // Forty hex digits fit the alphabet of AWS's keys, but are a commit.
        let is_commit = format.kind.starts_with("AWS") && randomness::is_hex(value);
        if (is_sure || is_likely)
            && !is_commit
            && Row::Contextual(index)
                .regex()
                .is_some_and(|pattern| pattern.is_match(value.as_bytes()))
            && !placeholder::is_made_up(value)
        {
            let sure = (is_sure || is_credential_entry && !findings.is_source())
                && !findings.is_illustration();
            return findings
                .matches
                .push(Match::generated(span, format.kind, sure));
        }
    }
}
