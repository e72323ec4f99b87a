//! One pass over a text for the words that lead to a finder. Its table is built at compile time,
//! so a short command pays nothing to set it up.

#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
    /// Part of a name that a credential may be given.
    Name,
    /// Part of a call or a flag that says so of a value nearby, which only a parser can find.
    Structure,
    Url,
    /// Where a login ends in a connection string that is no URL.
    Host,
    Command,
    Sql,
    Armour,
    /// A private key without armour.
    KeyField,
    Escape,
}

/// Whatever their case. The first three bytes decide how often the pass stops, so some start mid-word.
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
    ("access", Cue::Name),
    ("private", Cue::Name),
    ("psk", Cue::Name),
    ("sess", Cue::Name),
    ("mnemonic", Cue::Name),
    ("jwt", Cue::Structure),
    ("sign", Cue::Structure),
    ("hmac", Cue::Structure),
    ("ogin", Cue::Structure),
    ("nnect", Cue::Structure),
    ("fernet", Cue::Structure),
    ("ipher", Cue::Structure),
    ("pdo(", Cue::Structure),
    ("mysqli", Cue::Structure),
    ("okie", Cue::Structure),
    ("sensitive", Cue::Structure),
    ("noecho", Cue::Structure),
    ("securestring", Cue::Structure),
    ("://", Cue::Url),
    ("@tcp(", Cue::Host),
    ("@unix(", Cue::Host),
    ("jdbc:oracle:", Cue::Host),
    ("sqlplus ", Cue::Host),
    (" -", Cue::Command),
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
];

/// Letters fold to one case. Digits and signs fold to one another, so that they are never taken for letters.
const fn fold(byte: u8) -> usize {
    (byte & 31 | (!byte & 64) >> 1) as usize
}

/// For each pair of folded bytes, a bit for each third byte with which a cue starts.
static STARTS: [u64; 64 * 64] = {
    let mut starts = [0; 64 * 64];
    let mut index = 0;
    while index < CUES.len() {
        let cue = CUES[index].0.as_bytes();
        starts[fold(cue[0]) << 6 | fold(cue[1])] |= match cue.len() {
            2 => u64::MAX,
            _ => 1 << fold(cue[2]),
        };
        index += 1;
    }
    starts
};

/// Each cue in the text, with its offset.
pub fn find(text: &str) -> Vec<(usize, Cue)> {
    let bytes = text.as_bytes();
    let (mut found, mut pair) = (Vec::new(), 0);
    for (index, byte) in bytes.iter().enumerate() {
        let third = fold(*byte);
        if STARTS[pair] >> third & 1 == 1 && index >= 2 {
            add_cue_at(bytes, index - 2, &mut found);
        }
        pair = (pair << 6 | third) % STARTS.len();
    }
    found
}

#[cold]
fn add_cue_at(bytes: &[u8], at: usize, found: &mut Vec<(usize, Cue)>) {
    let first = bytes[at].to_ascii_lowercase();
    for (word, cue) in CUES {
        let word = word.as_bytes();
        if word[0] == first
            && (bytes.get(at..at + word.len())).is_some_and(|it| it.eq_ignore_ascii_case(word))
        {
            found.push((at, *cue));
        }
    }
}
