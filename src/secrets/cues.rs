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

/// Letters fold to one case. Digits and signs fold to one another, so that they are never taken for letters.
const fn fold(byte: u8) -> usize {
    (byte & 31 | (!byte & 64) >> 1) as usize
}

static FOLDED: [u8; 256] = {
    let mut folded = [0; 256];
    let mut byte = 0;
    while byte < folded.len() {
        folded[byte] = fold(byte as u8) as u8;
        byte += 1;
    }
    folded
};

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
        let third = usize::from(FOLDED[usize::from(*byte)]);
        if STARTS[pair] & 1 << (third % 64) != 0 {
            add_cue_before(bytes, index, &mut found);
        }
        pair = (pair << 6 | third) % STARTS.len();
    }
    found
}

#[cold]
fn add_cue_before(bytes: &[u8], third: usize, found: &mut Vec<(usize, Cue)>) {
    let Some(at) = third.checked_sub(2) else {
        return;
    };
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
