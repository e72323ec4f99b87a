//! How Go projects name and place their files.

use crate::source::conventions::Affix::Suffix;
use crate::source::conventions::{Conventions, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("go"),
    manifests: &["go.mod"],
    test_affixes: &[Suffix("_test")],
    test_folder_affixes: &[],
    usual_test: |stem, _| format!("{stem}_test.go"),
    ..Conventions::DEFAULT
};
