//! How JavaScript projects name and place their files.

use crate::source::conventions::Affix::{Prefix, Suffix};
use crate::source::conventions::{Conventions, Location, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("javascript"),
    manifests: &["package.json", "deno.json"],
    test_affixes: &[
        Suffix(".test"),
        Suffix(".spec"),
        Suffix(".e2e-spec"),
        Suffix(".e2e"),
        Suffix(".cy"),
        Suffix(".test-d"),
        Suffix(".spec-d"),
        Suffix("_test"),
    ],
    test_folder_affixes: &[
        Suffix("-test"),
        Suffix("-spec"),
        Suffix("_spec"),
        Suffix("Spec"),
        Suffix("Test"),
        Prefix("test-"),
    ],
    is_test: |file| file.is_test_by_name_or_folder(),
    is_config,
    usual_test,
    ..Conventions::DEFAULT
};

fn is_config(file: &Location) -> bool {
    let is_tool_setup =
        file.stem.contains(".config.") || matches!(file.stem, "gulpfile" | "Gruntfile");
    file.stem.ends_with(".config")
        || file.stem.ends_with(".conf")
        || is_tool_setup && !file.is_in_source_root()
}

fn usual_test(stem: &str, extension: &str) -> String {
    match extension {
        "vue" | "svelte" => format!("{stem}.test.js"),
        _ => format!("{stem}.test.{extension}"),
    }
}
