//! What a file is to its project, as far as its path tells.

use super::conventions::{self, Conventions, Location, SOURCE_ROOTS, is_test_folder, stem};
use super::languages::Language;
use crate::base::paths;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The product's own code, in a known language.
    Source,
    /// A file that a test runner would collect, if it holds tests.
    Test,
    /// Helpers, mocks, fixtures, snapshots, and tests in languages that are not known.
    TestSupport,
    /// Written by a tool or copied from another project.
    Generated,
    /// Settings, manifests and build scripts.
    Config,
    Docs,
    /// Code that does not ship: examples, benchmarks and maintenance scripts.
    Auxiliary,
    Other,
}

const VENDORED: &[&str] = &[
    "node_modules",
    "bower_components",
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
];
const GENERATED: &[&str] = &["generated", "__generated__", "_generated", "migrations"];
const GENERATED_ENDINGS: &[&str] = &[
    ".min",
    ".pb",
    ".pb.gw",
    "_pb",
    "_pb2",
    "_pb2_grpc",
    ".gen",
    "_gen",
    ".generated",
    "_generated",
    ".g",
    ".Designer",
];
const FIXTURES: &[&str] = &[
    "fixture",
    "fixtures",
    "__fixtures__",
    "testdata",
    "test-data",
    "test_data",
    "__snapshots__",
    "__mocks__",
];
const HELPERS: &[&str] = &[
    "mocks",
    "testutil",
    "testutils",
    "test-utils",
    "test_utils",
    "testhelpers",
    "test-helpers",
];
const AUXILIARY: &[&str] = &[
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "fuzz",
    "script",
    "scripts",
];
/// Deeper in a project, these names are as likely a part of the product.
const AUXILIARY_AT_TOP: &[&str] = &["tools", "hack", "ci", "tasks", "xtask"];
const SUPPORT_EXTENSIONS: &[&str] = &["snap", "golden", "feature", "bats", "txtar"];
const DOCS_EXTENSIONS: &[&str] = &["md", "mdx", "rst", "adoc"];
const CONFIG_EXTENSIONS: &[&str] = &["json", "yml", "yaml", "toml", "ini", "cfg", "lock"];

/// Whether the file is a copy of another project's.
pub fn is_vendored(path: &str) -> bool {
    let mut folders = paths::parent(path).split('/');
    folders.any(|folder| VENDORED.contains(&folder))
}

impl Role {
    pub fn of(path: &str) -> Self {
        let language = Language::of(path).map(|language| &language.conventions);
        let parent = paths::parent(path);
        let folder = language.map_or(parent, |language| (language.layout_folders)(parent));
        let is_in_test_folder = folder.split('/').any(is_test_folder);
        let lowered = folder.to_lowercase();
        let file = Location {
            stem: stem(path),
            extension: paths::extension(path),
            folders: &lowered.split('/').collect::<Vec<_>>(),
            is_in_test_folder,
            has_test_affix: language
                .and_then(|language| language.strip_test_affix(stem(path), is_in_test_folder))
                .is_some(),
        };

        if file.is_below(FIXTURES) {
            Self::TestSupport
        } else if file.is_below(VENDORED) || is_beside_sources(&file, &["dist"]) {
            Self::Generated
        } else if language.is_some_and(|language| (language.is_test)(&file)) {
            Self::Test
        } else if is_test_support(&file) {
            Self::TestSupport
        } else if is_generated(&file) {
            Self::Generated
        } else if DOCS_EXTENSIONS.contains(&file.extension)
            || is_beside_sources(&file, &["doc", "docs"])
        {
            Self::Docs
        } else if is_config(path, &file, language) {
            Self::Config
        } else if language.is_none() {
            Self::Other
        } else if is_auxiliary(&file) {
            Self::Auxiliary
        } else {
            Self::Source
        }
    }

    pub fn is_for_testing(self) -> bool {
        matches!(self, Self::Test | Self::TestSupport)
    }
}

/// Whether tests in this file would be the project's own, whatever it is called. A fixture's are only data.
pub fn may_hold_tests(path: &str) -> bool {
    let mut folders = paths::parent(path).split('/');
    conventions::is_code(path)
        && Role::of(path).is_for_testing()
        && !folders.any(|folder| {
            FIXTURES
                .iter()
                .any(|name| name.eq_ignore_ascii_case(folder))
        })
}

/// Whether the file is below one of these folders, and that is not itself below `src` or the like.
fn is_beside_sources(file: &Location, names: &[&str]) -> bool {
    file.folders
        .iter()
        .take_while(|folder| !SOURCE_ROOTS.contains(folder))
        .any(|folder| names.contains(folder))
}

fn is_test_support(file: &Location) -> bool {
    file.is_in_test_folder
        || file.is_below(HELPERS)
        || SUPPORT_EXTENSIONS.contains(&file.extension)
        || conventions::has_helper_name(file.stem)
}

fn is_generated(file: &Location) -> bool {
    file.is_below(GENERATED)
        || file.folders.ends_with(&["db", "migrate"])
        || file.folders.ends_with(&["alembic", "versions"])
        || GENERATED_ENDINGS
            .iter()
            .any(|ending| file.stem.ends_with(ending))
}

fn is_config(path: &str, file: &Location, language: Option<&Conventions>) -> bool {
    let is_hidden = paths::file_name(path).starts_with('.')
        || file.folders.iter().any(|folder| folder.starts_with('.'));
    is_hidden
        || CONFIG_EXTENSIONS.contains(&file.extension)
        || language.is_some_and(|language| (language.is_config)(file))
        || conventions::is_manifest(path)
}

fn is_auxiliary(file: &Location) -> bool {
    is_beside_sources(file, AUXILIARY)
        || AUXILIARY_AT_TOP.contains(&file.folders[0])
        || file.stem.ends_with(".stories")
        || file.stem.ends_with(".bench")
}

/// Whether a comment at the top says that a tool wrote the file.
pub fn is_marked_generated(text: &str) -> bool {
    const HEADER_LINES: usize = 30;
    const MARKS: &[&str] = &[
        "@generated",
        "<auto-generated",
        "auto-generated by",
        "autogenerated by",
    ];
    const WARNINGS: &[&str] = &["do not edit", "do not modify", "this file"];
    // Any kind of file can be generated, so this cannot rely on a grammar.
    let comments = text
        .lines()
        .take(HEADER_LINES)
        .filter(|line| line.trim_start().starts_with(['/', '#', '*', '"']));
    comments.map(str::to_lowercase).any(|line| {
        MARKS.iter().any(|mark| line.contains(mark))
            || line.contains("generated") && WARNINGS.iter().any(|words| line.contains(words))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_have_their_conventional_roles() {
        let cases = [
            (
                Role::Source,
                "a.py src/latest.ts src/contest/entry.go src/tools/search.ts src/app/docs/page.tsx",
            ),
            (
                Role::Source,
                "src/main/java/com/example/spec/AbTest.java src/OpenApiSpec.cs lib/gem_spec.rb src/build.rs",
            ),
            (
                Role::Test,
                "a.test.tsx test/a.js pkg/a_test.go app/tests.py tests/cli/a.rs spec/a_spec.rb",
            ),
            (
                Role::Test,
                "m/src/test/kotlin/a/CartSpec.kt Shop.Tests/CartTests.cs tests/Unit/CartTest.php",
            ),
            (
                Role::TestSupport,
                "tests/conftest.py test/helpers/a.js test/fixtures/a.test.js test/test_helper.rb",
            ),
            (
                Role::TestSupport,
                "pkg/store_mock.go tests/common/mod.rs src/test/java/Builder.java",
            ),
            (
                Role::Generated,
                "vendor/a/a_test.go api/a.pb.go a_pb2.py db/migrate/1_a.rb dist/a.js",
            ),
            (
                Role::Config,
                "vite.config.ts setup.py build.rs .github/scripts/a.js config/routes.rb Cargo.toml",
            ),
            (Role::Docs, "README.md docs/conf.py"),
            (
                Role::Auxiliary,
                "examples/a/src/main.rs scripts/release.ts src/Button.stories.tsx",
            ),
            (Role::Other, "src/a.css LICENSE"),
        ];
        for (role, paths) in cases {
            paths
                .split(' ')
                .for_each(|path| assert_eq!(Role::of(path), role, "{path}"));
        }
    }
}
