//! How PHP projects name and place their files.

use crate::source::conventions::{Conventions, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("php"),
    manifests: &["composer.json"],
    is_config: |file| file.is_below(&["config", "bootstrap"]) && !file.is_in_source_root(),
    ..Conventions::DEFAULT
};
