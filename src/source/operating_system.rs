//! Code that asks which operating system it runs on.

use std::ops::Range;

use super::behaviour::is_inert;
use super::tree::{Node, Part, Syntax};
use crate::base::text;

/// Members and constants that name the system, each as its last links.
const NAMES_OF_THE_SYSTEM: &[&[&str]] = &[
    &["process", "platform"],
    &["os", "platform"],
    &["sys", "platform"],
    &["os", "name"],
    &["platform", "system"],
    &["runtime", "GOOS"],
    &["consts", "OS"],
    &["RuntimeInformation", "IsOSPlatform"],
    &["OperatingSystem", "IsWindows"],
    &["OperatingSystem", "IsLinux"],
    &["OperatingSystem", "IsMacOS"],
    &["PHP_OS"],
    &["PHP_OS_FAMILY"],
    &["RUBY_PLATFORM"],
    &["win_platform?"],
];
/// What Rust's `cfg` may ask.
const BUILD_TARGETS: &[&str] = &["windows", "unix", "target_os", "target_family"];
const SYSTEMS: &[&str] = &[
    "windows", "win32", "darwin", "macos", "osx", "linux", "posix", "cygwin",
];

/// How often a file's code asks, apart from its logging and what lies in `left_out`.
pub fn questions(path: &str, code: &str, left_out: &[Range<usize>]) -> usize {
    let Ok(tree) = super::parse(path, code) else {
        return 0;
    };
    let (mut count, mut pending) = (0, vec![&tree.root]);
    while let Some(node) = pending.pop() {
        if is_question(node) {
            count += 1;
        } else if !is_inert(node) && !left_out.iter().any(|span| span.contains(&node.start)) {
            pending.extend(&node.children);
        }
    }
    count
}

/// Whether a condition asks, or reads a flag such as `isWindows` that holds the answer.
pub(super) fn decides(condition: &Node) -> bool {
    let names_system = |name: &str| text::has_word(name, SYSTEMS);
    let is_flag = |node: &Node| match node.syntax {
        Syntax::String => node
            .string_value()
            .is_some_and(|it| SYSTEMS.contains(&&*it.to_lowercase())),
        // Not Rust's `items.windows(2)`.
        _ => node.is(Syntax::Identifier) && names_system(node.text) && node.text != "windows",
    };
    condition
        .descendants()
        .any(|node| is_question(node) || is_flag(node))
}

fn is_question(node: &Node) -> bool {
    match node.syntax {
        Syntax::Member | Syntax::Identifier if node.part != Part::Name => {
            let chain = node.chain();
            NAMES_OF_THE_SYSTEM.iter().any(|name| chain.ends_with(name))
        }
        Syntax::Call | Syntax::Attribute if node.name() == Some("cfg") => node
            .descendants()
            .any(|it| BUILD_TARGETS.contains(&it.text)),
        // Java's system property.
        Syntax::Call => node
            .arguments()
            .any(|it| it.string_value() == Some("os.name")),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::questions;

    #[test]
    fn only_code_asks() {
        for (path, code, expected) in [
            ("a.py", "a = sys.platform == 'win32' or os.name == 'nt'", 2),
            (
                "a.py",
                "# sys.platform\na = 'sys.platform'\nlog.info(sys.platform)",
                0,
            ),
            ("a.py", "a = order.platform", 0),
            ("a.ts", "const a = globalThis.process?.platform;", 1),
            ("a.go", "package a\nvar a = runtime.GOOS", 1),
            (
                "a.rs",
                "#[cfg(not(unix))]\nfn a() -> bool { cfg!(target_os = \"macos\") }",
                2,
            ),
            (
                "a.rs",
                "#[cfg(feature = \"windows\")]\nfn a() { b.windows(2); }",
                0,
            ),
            (
                "A.java",
                "class A { String a = System.getProperty(\"os.name\"); }",
                1,
            ),
            (
                "A.cs",
                "class A { bool a = OperatingSystem.IsWindows(); }",
                1,
            ),
            ("a.rb", "a = Gem.win_platform?", 1),
            ("a.php", "<?php $a = PHP_OS_FAMILY === 'Windows';", 1),
        ] {
            assert_eq!(questions(path, code, &[]), expected, "{code}");
        }
    }
}
