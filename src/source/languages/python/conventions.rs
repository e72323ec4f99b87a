//! How Python projects name and place their files.

use crate::source::conventions::Affix::{Prefix, Suffix};
use crate::source::conventions::{Conventions, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("python"),
    manifests: &["pyproject.toml", "setup.py", "setup.cfg"],
    test_affixes: &[Prefix("test_"), Suffix("_test"), Suffix("_tests")],
    test_folder_affixes: &[],
    is_test: |file| file.has_test_affix || file.stem == "tests",
    is_config: |file| {
        matches!(
            file.stem,
            "noxfile" | "manage" | "wsgi" | "asgi" | "settings"
        )
    },
    usual_test: |stem, _| format!("test_{stem}.py"),
    ..Conventions::DEFAULT
};
