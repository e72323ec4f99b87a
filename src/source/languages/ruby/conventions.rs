//! How Ruby projects name and place their files.

use crate::source::conventions::Affix::{Prefix, Suffix};
use crate::source::conventions::{Conventions, Location, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("ruby"),
    manifests: &["Gemfile", "*.gemspec"],
    test_affixes: &[Suffix("_test")],
    test_folder_affixes: &[Suffix("_spec"), Prefix("test_")],
    is_test,
    is_config: |file| file.is_below(&["config", "db"]) && !file.is_in_source_root(),
    usual_test: |stem, _| format!("{stem}_spec.rb"),
    ..Conventions::DEFAULT
};

fn is_test(file: &Location) -> bool {
    let is_spec = file.stem.ends_with("_spec") && !file.is_below(&["lib"]);
    (file.has_test_affix || is_spec) && file.stem != "test_helper"
}
