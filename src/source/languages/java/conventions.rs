//! How Java and Kotlin projects name and place their files.

use crate::source::conventions::{Conventions, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("jvm"),
    manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
    layout_folders: above_packages,
    is_test: |file| {
        file.has_test_affix && (file.is_in_test_folder || !file.folders.ends_with(&["src", "main"]))
    },
    is_config: |file| file.folders[0] == "buildsrc" || file.extension == "kts",
    ..Conventions::DEFAULT
};

/// A package's folders, such as `com/example/spec`, say nothing about what a file is.
fn above_packages(folders: &str) -> &str {
    let mut end: usize = 0;
    for folder in folders.split('/') {
        let is_language = matches!(folder, "java" | "kotlin" | "groovy") && end > 0;
        if is_language || matches!(folder, "com" | "org") {
            return &folders[..end.saturating_sub(1)];
        }
        end += folder.len() + 1;
    }
    folders
}
