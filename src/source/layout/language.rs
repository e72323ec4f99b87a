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

    /// The language whose projects have this file at their top.
    pub fn of_manifest(path: &str) -> Option<Self> {
        Some(match (paths::file_name(path), paths::extension(path)) {
            ("package.json" | "deno.json", _) => Self::JavaScript,
            ("pyproject.toml" | "setup.py" | "setup.cfg", _) => Self::Python,
            ("go.mod", _) => Self::Go,
            ("Cargo.toml", _) => Self::Rust,
            ("pom.xml" | "build.gradle" | "build.gradle.kts", _) => Self::Jvm,
            ("Gemfile", _) | (_, "gemspec") => Self::Ruby,
            (_, "csproj") => Self::CSharp,
            ("composer.json", _) => Self::Php,
            _ => return None,
        })
    }
}
