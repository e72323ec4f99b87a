//! Passwords that a command line gives as options.

use super::MASK;

/// A password given as an option is in no format, and too weak a sign to be a finding, but must not be stored.
pub fn mask(command: &str) -> String {
    let takes_password = ["mysql", "mariadb", "sshpass", "login", "redis-cli"]
        .iter()
        .any(|program| command.contains(program));
    let mut previous = "";
    let hide = |word: &str| format!("{MASK}{}", &word[word.trim_end().len()..]);
    let words = command.split_inclusive(char::is_whitespace).map(|word| {
        match std::mem::replace(&mut previous, word.trim_end()) {
            "-u" | "--user" if word.contains(':') => hide(word),
            "--password" | "--token" => hide(word),
            "-p" | "-a" if takes_password => hide(word),
            _ if takes_password && word.starts_with("-p") && word.trim_end().len() > 2 => {
                format!("-p{}", hide(word))
            }
            _ => word.to_owned(),
        }
    });
    words.collect()
}
