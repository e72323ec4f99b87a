//! The extensions of the files that tools work on. The first of each is the most usual.

pub const JAVASCRIPT: &[&str] = &[
    "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue", "svelte",
];
pub const PYTHON: &[&str] = &["py"];
pub const RUST: &[&str] = &["rs"];
pub const GO: &[&str] = &["go"];
pub const JVM: &[&str] = &["java", "kt", "groovy"];
pub const RUBY: &[&str] = &["rb"];
pub const PHP: &[&str] = &["php"];
pub const C_SHARP: &[&str] = &["cs"];
