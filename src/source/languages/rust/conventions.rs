//! How Rust projects name and place their files.

use crate::source::conventions::Affix::{Prefix, Suffix};
use crate::source::conventions::{Conventions, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("rust"),
    manifests: &["Cargo.toml"],
    test_affixes: &[Suffix("_test"), Suffix("_tests")],
    test_folder_affixes: &[Prefix("test_")],
    is_test: |file| file.is_test_by_name_or_folder(),
    is_config: |file| file.stem == "build" && !file.is_in_source_root(),
    usual_test: |_, _| "#[cfg(test)] mod tests".to_owned(),
    ..Conventions::DEFAULT
};
