use crate::base::paths;

/// Languages that test each other are one: TypeScript is `JavaScript`, and Java and Kotlin are `Jvm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    JavaScript,
    Python,
    Go,
    Rust,
    Jvm,
    Ruby,
    CSharp,
    Php,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match paths::extension(path) {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
                Self::JavaScript
            }
            "py" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "java" | "kt" | "groovy" => Self::Jvm,
            "rb" => Self::Ruby,
            "cs" => Self::CSharp,
            "php" => Self::Php,
            _ => return None,
        })
    }
}
