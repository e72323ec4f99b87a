//! What a source offers to tests: the names that it declares, and whether it does anything.

use super::references::words;
use crate::source::layout::{self, Language};

const MODIFIERS: &[&str] = &[
    "export", "default", "async", "pub", "crate", "super", "unsafe", "public", "internal",
    "abstract", "final", "static", "sealed", "partial", "open", "data", "readonly", "suspend",
    "inline", "value",
];
const DECLARATIONS: &[&str] = &[
    "function",
    "class",
    "const",
    "let",
    "enum",
    "def",
    "func",
    "type",
    "fn",
    "struct",
    "trait",
    "interface",
    "record",
    "object",
    "fun",
    "module",
];

/// The names by which other files would use this one.
pub fn declared_names(path: &str, text: &str, language: Language) -> Vec<String> {
    let mut names: Vec<&str> = Vec::new();
    for line in layout::code_lines(text, language) {
        let is_top_level = !line.starts_with(char::is_whitespace);
        let is_visible = match language {
            Language::JavaScript => line.starts_with("export "),
            Language::CSharp => true,
            Language::Ruby => false,
            _ => is_top_level,
        };
        // A Go method's name follows its receiver.
        let name = match line
            .strip_prefix("func (")
            .and_then(|rest| rest.split_once(')'))
        {
            Some((_, method)) => words(method).next().filter(|name| is_distinctive(name)),
            None => {
                let mut rest = words(line)
                    .skip_while(|word| MODIFIERS.contains(word))
                    .peekable();
                let declares = rest.peek().is_some_and(|word| DECLARATIONS.contains(word));
                rest.find(|word| !DECLARATIONS.contains(word))
                    .filter(|_| declares)
            }
        };
        names.extend(
            name.filter(|name| is_visible && !matches!(*name, "main" | "init" | "tests" | "_")),
        );
    }
    let mut names: Vec<String> = names.into_iter().map(String::from).collect();
    if language == Language::Ruby {
        // The file's own class, not the modules around it, which every file reopens.
        let own = super::nearness::plain(layout::stem(path));
        let constants = words(text).filter(|word| word.starts_with(char::is_uppercase));
        names.extend(
            constants
                .filter(|word| super::nearness::plain(word) == own)
                .take(1)
                .map(String::from),
        );
    }
    names
}

/// A name of several words is unlikely to be in a test by chance.
pub fn is_distinctive(name: &str) -> bool {
    let has_hump = name
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    has_hump || name.trim_matches('_').contains('_')
}

/// Whether the file only imports, re-exports or declares types, so that a test would have nothing to run.
pub fn has_no_behaviour(path: &str, text: &str, language: Language) -> bool {
    let lines = || layout::code_lines(text, language);
    let statements = || lines().filter(|line| !line.starts_with([' ', '\t', '}', ')', ']', '>']));
    let only = |starts: &[&str]| {
        statements().all(|line| {
            starts.iter().any(|start| line.starts_with(start)) && !holds_more_code(line)
        })
    };
    match language {
        Language::JavaScript => {
            layout::stem(path).ends_with(".d")
                || only(&[
                    "import ",
                    "export {",
                    "export *",
                    "export type ",
                    "export interface ",
                    "type ",
                    "interface ",
                    "declare ",
                    "export declare ",
                    "'use ",
                    "\"use ",
                ])
        }
        Language::Python => only(&["import ", "from ", "__all__", "__version__"]),
        Language::Go => {
            !lines().any(|line| words(line).any(|word| word == "func"))
                && only(&["package ", "import ", "type "])
        }
        Language::Rust => {
            !lines().any(|line| line.contains("fn "))
                && only(&[
                    "mod ",
                    "pub mod ",
                    "pub(crate) mod ",
                    "use ",
                    "pub use ",
                    "pub(crate) use ",
                    "#",
                ])
        }
        Language::Ruby => lines().all(|line| {
            words(line).next().is_some_and(|word| {
                matches!(
                    word,
                    "require" | "require_relative" | "module" | "end" | "VERSION"
                )
            }) && !line.contains(';')
        }),
        Language::Jvm | Language::CSharp | Language::Php => {
            let has = |kinds: &[&str]| lines().flat_map(words).any(|word| kinds.contains(&word));
            let has_body =
                |line: &str| line.contains("=>") || line.contains(") {") || line.contains(") =");
            matches!(
                layout::stem(path),
                "package-info" | "module-info" | "GlobalUsings"
            ) || lines().next().is_none()
                || has(&["interface"])
                    && !has(&["class", "object", "return", "trait"])
                    && !lines().any(has_body)
        }
    }
}

/// Whether a second statement follows on the line.
fn holds_more_code(line: &str) -> bool {
    line.split_once("; ")
        .is_some_and(|(_, rest)| rest.contains('(') && !rest.starts_with(['/', '#']))
}
