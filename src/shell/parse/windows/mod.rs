//! PowerShell and cmd, read into one syntax tree.
//!
//! PowerShell's tree-sitter grammar rejects everyday arguments such as `$HOME\.ssh`, and each of those would
//! be a question to the person. `tests/heavy/powershell.py` holds this parser to PowerShell's own.

mod cmd;
mod commands;
mod cursor;
mod expressions;
mod statements;
pub mod syntax;

use super::syntax::Parsed;
use cursor::Cursor;
use syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    PowerShell,
    Cmd,
}

pub fn script(source: &str, language: Language, depth: usize) -> Parsed<Node> {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match language {
        Language::PowerShell => {
            let source: String = source.chars().map(plain_punctuation).collect();
            statements::script(&mut Cursor::new(&source, "PowerShell", depth))
        }
        Language::Cmd => cmd::script(&mut Cursor::new(&source, "cmd", depth)),
    }
}

/// PowerShell takes a word processor's quotes and dashes for the plain ones.
fn plain_punctuation(character: char) -> char {
    match character {
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201e}' => '"',
        '\u{2013}'..='\u{2015}' => '-',
        '\r' => '\n',
        other => other,
    }
}
