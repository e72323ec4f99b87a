//! One pass over a text for the words that lead to a finder. Its table is built at compile time,
//! so a short command pays nothing to set it up.

#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
    /// Part of a name that a credential may be given.
    Name,
    /// Part of the name of a function that takes a credential.
    Call,
    /// A field that calls the value of its record secret.
    Flag,
    Url,
    Signature,
    /// Where a login ends in a connection string that is no URL.
    Host,
    Command,
    Sql,
    Armour,
    /// A private key without armour.
    KeyField,
    Escape,
    Colour,
}

/// Whatever their case. The first four bytes decide how often the pass stops, so some start mid-word.
const CUES: &[(&str, Cue)] = &[
    ("pass", Cue::Name),
    ("pw", Cue::Name),
    ("secret", Cue::Name),
    ("token", Cue::Name),
    ("key", Cue::Name),
    ("auth", Cue::Name),
    ("credential", Cue::Name),
    ("bearer", Cue::Name),
    ("_pat", Cue::Name),
    ("_api", Cue::Name),
    ("api=", Cue::Name),
    ("api:", Cue::Name),
    ("access", Cue::Name),
    ("private", Cue::Name),
    ("psk", Cue::Name),
    ("sess", Cue::Name),
    ("mnemonic", Cue::Name),
    ("jwt", Cue::Call),
    ("sign", Cue::Call),
    ("hmac", Cue::Call),
    ("ogin", Cue::Call),
    ("nnect", Cue::Call),
    ("fernet", Cue::Call),
    ("ipher", Cue::Call),
    ("pdo(", Cue::Call),
    ("mysqli", Cue::Call),
    ("okie", Cue::Call),
    ("sensitive", Cue::Flag),
    ("noecho", Cue::Flag),
    ("securestring", Cue::Flag),
    ("://", Cue::Url),
    ("sig=", Cue::Signature),
    ("@tcp(", Cue::Host),
    ("@unix(", Cue::Host),
    ("@/", Cue::Host),
    ("jdbc:oracle:", Cue::Host),
    ("sqlplus ", Cue::Host),
    (" -", Cue::Command),
    ("\"-p", Cue::Command),
    ("\"-u", Cue::Command),
    ("\"-a", Cue::Command),
    ("'-p", Cue::Command),
    ("'-u", Cue::Command),
    ("'-a", Cue::Command),
    ("signtool", Cue::Command),
    ("net use", Cue::Command),
    (" /rp ", Cue::Command),
    ("hpasswd", Cue::Command),
    ("mqctl ", Cue::Command),
    ("vault ", Cue::Command),
    ("fied by ", Cue::Sql),
    ("fied with ", Cue::Sql),
    ("private key", Cue::Armour),
    ("kty", Cue::KeyField),
    ("<d>", Cue::KeyField),
    ("private-lines:", Cue::KeyField),
    ("\\/", Cue::Escape),
    ("%2b", Cue::Escape),
    ("%2f", Cue::Escape),
    ("%3a", Cue::Escape),
    ("\x1b[", Cue::Colour),
    ("\\u001b[", Cue::Colour),
];

/// How many bytes of each cue the table knows.
const DEPTH: usize = 4;
/// Places that are tried at once, so that most take no branch.
const STRIDE: usize = 8;
const BLOCK: usize = STRIDE + DEPTH - 1;
const BITS: usize = u64::BITS as usize;

/// For each byte and each place in a cue, a bit for the cues that allow it there. Cues share bits if they must.
static FITS: [[u64; DEPTH]; 256] = {
    let mut fits = [[0; DEPTH]; 256];
    let mut step = 0;
    while step < CUES.len() * DEPTH * 256 {
        let (index, place, byte) = (step / 256 / DEPTH, step / 256 % DEPTH, step % 256);
        let cue = CUES[index].0.as_bytes();
        if place >= cue.len() || cue[place] == (byte as u8).to_ascii_lowercase() {
            fits[byte][place] |= 1 << (index % BITS);
        }
        step += 1;
    }
    fits
};

/// Each cue in the text, with its offset.
pub fn find(text: &str) -> Vec<(usize, Cue)> {
    let bytes = text.as_bytes();
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(block) = bytes[start..].first_chunk() {
        // Spelled out, because a build for size unrolls no loop.
        let front = fitting(block, 0) | fitting(block, 1) | fitting(block, 2) | fitting(block, 3);
        let back = fitting(block, 4) | fitting(block, 5) | fitting(block, 6) | fitting(block, 7);
        if front | back != 0 {
            add_cues(bytes, start, block, &mut found);
        }
        start += STRIDE;
    }
    for start in (start..bytes.len()).step_by(STRIDE) {
        let mut padded = [0; BLOCK];
        padded[..bytes.len() - start].copy_from_slice(&bytes[start..]);
        add_cues(bytes, start, &padded, &mut found);
    }
    found
}

/// The bits of the cues that may start at this place.
#[inline(always)]
fn fitting(block: &[u8; BLOCK], at: usize) -> u64 {
    FITS[usize::from(block[at])][0]
        & FITS[usize::from(block[at + 1])][1]
        & FITS[usize::from(block[at + 2])][2]
        & FITS[usize::from(block[at + 3])][3]
}

/// Adds those that start in the block, which is the text from `start`.
#[inline(never)]
fn add_cues(bytes: &[u8], start: usize, block: &[u8; BLOCK], found: &mut Vec<(usize, Cue)>) {
    for place in 0..STRIDE {
        let (at, mut bits) = (start + place, fitting(block, place));
        while bits != 0 {
            for (word, cue) in CUES[bits.trailing_zeros() as usize..].iter().step_by(BITS) {
                let written = bytes.get(at..at + word.len());
                if written.is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes())) {
                    found.push((at, *cue));
                }
            }
            bits &= bits - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{CUES, find};

    #[test]
    fn every_cue_is_found_at_any_offset_and_at_the_end() {
        for (word, cue) in CUES {
            for (before, after) in (0..20).flat_map(|before| [(before, 0), (before, 13)]) {
                let text = "~".repeat(before) + &word.to_uppercase() + &"~".repeat(after);
                assert!(find(&text).contains(&(before, *cue)), "{text}");
            }
        }
    }
}
