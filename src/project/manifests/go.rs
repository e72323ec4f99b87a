//! `go.mod`.

use anyhow::Result;

use super::Dependency;

/// The direct requirements, and the modules that replace others.
pub fn dependencies(text: &str) -> Result<Vec<Dependency>> {
    let (mut found, mut block) = (Vec::new(), None);
    for line in text.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words: Vec<&str> = block.into_iter().chain(code.split_whitespace()).collect();
        match words[..] {
            [directive, "("] => block = Some(directive),
            [_, ")"] => block = None,
            ["require", name, version] if !comment.trim().starts_with("indirect") => {
                found.push(Dependency::new(name, version));
            }
            ["replace", name, .., "=>", other, version] => {
                found.push(Dependency::new(name, &format!("{other} {version}")))
            }
            _ => {}
        }
    }
    Ok(found)
}
