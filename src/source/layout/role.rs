use super::{Language, stem};
use crate::base::paths;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The product's own code, in a known language.
    Source,
    /// A file that a test runner collects.
    Test,
    /// Helpers, mocks, fixtures, snapshots, and tests in languages that are not known.
    TestSupport,
    /// Written by a tool or copied from another project. See also [`super::is_marked_generated`].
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
    "playground",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "fuzz",
    "script",
    "scripts",
];
/// Below these, a folder called `docs` or `scripts` is a part of the product.
const SOURCE_ROOTS: &[&str] = &["src", "lib", "app", "pkg", "internal"];

impl Role {
    pub fn of(path: &str) -> Self {
        let language = Language::of(path);
        let lowered = layout_part(path).to_lowercase();
        let folders: Vec<&str> = lowered.split('/').collect();
        let within = |names: &[&str]| folders.iter().any(|folder| names.contains(folder));
        let outer = || {
            folders
                .iter()
                .take_while(|folder| !SOURCE_ROOTS.contains(folder))
        };
        let among_tests = layout_part(path).split('/').any(is_test_folder);

        if within(FIXTURES) {
            Self::TestSupport
        } else if within(VENDORED) || outer().any(|folder| *folder == "dist") {
            Self::Generated
        } else if language.is_some_and(|language| is_test(path, language, among_tests, &folders)) {
            Self::Test
        } else if among_tests || within(HELPERS) || is_helper_name(path) {
            Self::TestSupport
        } else if within(GENERATED)
            || lowered.ends_with("db/migrate")
            || lowered.ends_with("alembic/versions")
            || GENERATED_ENDINGS
                .iter()
                .any(|ending| stem(path).ends_with(ending))
        {
            Self::Generated
        } else if matches!(paths::extension(path), "md" | "mdx" | "rst" | "adoc")
            || outer().any(|folder| matches!(*folder, "doc" | "docs"))
        {
            Self::Docs
        } else if is_config(path, language, &folders) {
            Self::Config
        } else if language.is_none() {
            Self::Other
        } else if outer()
            .any(|folder| AUXILIARY.contains(folder) || folder.starts_with("template-"))
            || matches!(folders[0], "tools" | "hack" | "ci" | "tasks" | "xtask")
            || stem(path).ends_with(".stories")
            || stem(path).ends_with(".bench")
        {
            Self::Auxiliary
        } else {
            Self::Source
        }
    }

    pub fn is_for_testing(self) -> bool {
        matches!(self, Self::Test | Self::TestSupport)
    }
}

/// The folders that say what a file is. A JVM package such as `com/example/spec` says nothing.
fn layout_part(path: &str) -> &str {
    let folder = paths::parent(path);
    if Language::of(path) != Some(Language::Jvm) {
        return folder;
    }
    let mut end: usize = 0;
    for part in folder.split('/') {
        if matches!(part, "java" | "kotlin" | "groovy" | "com" | "org") && end > 0 {
            return &folder[..end - 1];
        } else if matches!(part, "com" | "org") {
            return "";
        }
        end += part.len() + 1;
    }
    folder
}

pub fn is_test_folder(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "test",
        "tests",
        "__tests__",
        "__test__",
        "spec",
        "specs",
        "e2e",
        "cypress",
        "testsuite",
    ];
    const ENDINGS: &[&str] = &[
        "Tests", "Test", ".Specs", "-tests", "_tests", "-test", "_test", "-e2e",
    ];
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name == "testFixtures"
}

/// The name that a test is named for: `cart` for `cart.test.ts` or `test_cart.py`, `Cart` for `CartTest.java`.
pub fn tested_name(path: &str) -> &str {
    Language::of(path)
        .and_then(|language| without_marker(stem(path), language, true))
        .unwrap_or(stem(path))
}

/// Some markers, as in `OpenApiSpec`, mean a test only in a folder of tests.
fn without_marker(stem: &str, language: Language, among_tests: bool) -> Option<&str> {
    let ending = |endings: &[&str]| endings.iter().find_map(|ending| stem.strip_suffix(ending));
    let in_folder = |name| if among_tests { name } else { None };
    match language {
        Language::JavaScript => ending(&[
            ".test",
            ".spec",
            ".e2e-spec",
            ".e2e",
            ".cy",
            ".test-d",
            ".spec-d",
            "_test",
        ])
        .or_else(|| {
            in_folder(
                ending(&["-test", "-spec", "_spec", "Spec", "Test"]).or(stem.strip_prefix("test-")),
            )
        }),
        Language::Python => stem.strip_prefix("test_").or(ending(&["_test", "_tests"])),
        Language::Go => ending(&["_test"]),
        Language::Rust => {
            ending(&["_test", "_tests"]).or_else(|| in_folder(stem.strip_prefix("test_")))
        }
        Language::Ruby => ending(&["_test"])
            .or_else(|| in_folder(ending(&["_spec"]).or(stem.strip_prefix("test_")))),
        Language::Jvm | Language::CSharp | Language::Php => {
            ending(&["Tests", "Test"]).or_else(|| {
                let prefixed = stem
                    .strip_prefix("Test")
                    .filter(|rest| rest.starts_with(char::is_uppercase));
                in_folder(
                    ending(&["TestCase", "IT", "Spec", "Specs", "Facts", "Should", "Cest"])
                        .or(prefixed),
                )
            })
        }
    }
    .filter(|name| !name.is_empty())
}

fn is_test(path: &str, language: Language, among_tests: bool, folders: &[&str]) -> bool {
    let stem = stem(path);
    let is_marked = without_marker(stem, language, among_tests).is_some();
    let is_helper = || {
        let names = [
            "helper", "helpers", "util", "utils", "support", "common", "setup", "harness", "mocks",
        ];
        let inner = folders.iter().skip_while(|folder| !is_test_folder(folder));
        is_helper_name(path)
            || names.contains(&stem)
            || inner.into_iter().any(|folder| names.contains(folder))
    };
    match language {
        Language::Go => is_marked,
        Language::Jvm => is_marked && (among_tests || !folders.ends_with(&["src", "main"])),
        Language::Python => is_marked || stem == "tests",
        Language::Ruby => {
            (is_marked || stem.ends_with("_spec") && !folders.contains(&"lib"))
                && stem != "test_helper"
        }
        Language::CSharp | Language::Php => is_marked,
        // Their runners collect whatever is in the folder.
        Language::JavaScript | Language::Rust => {
            is_marked || matches!(stem, "test" | "tests") || among_tests && !is_helper()
        }
    }
}

fn is_helper_name(path: &str) -> bool {
    let stem = stem(path);
    let plain = stem.to_lowercase().replace(['_', '-', '.'], "");
    let names = [
        "conftest",
        "testutil",
        "testutils",
        "testhelper",
        "testhelpers",
        "setuptests",
        "testsetup",
    ];
    names.contains(&plain.as_str())
        || matches!(
            plain.as_str(),
            "mock" | "mocks" | "vitestsetup" | "jestsetup"
        )
        || stem.starts_with("mock_")
        || ["_mock", ".mock", "_mocks", "_test", ".test"]
            .iter()
            .any(|ending| stem.ends_with(ending))
        || matches!(
            paths::extension(path),
            "snap" | "golden" | "feature" | "bats" | "txtar"
        )
}

fn is_config(path: &str, language: Option<Language>, folders: &[&str]) -> bool {
    let (name, stem) = (paths::file_name(path), stem(path));
    let in_sources = folders.iter().any(|folder| SOURCE_ROOTS.contains(folder));
    let by_language = match language {
        Some(Language::JavaScript) => {
            stem.ends_with(".config")
                || stem.ends_with(".conf")
                || !in_sources
                    && (stem.contains(".config.") || matches!(stem, "gulpfile" | "Gruntfile"))
        }
        Some(Language::Python) => {
            matches!(stem, "noxfile" | "manage" | "wsgi" | "asgi" | "settings")
        }
        Some(Language::Rust) => stem == "build" && !in_sources,
        Some(Language::Ruby) => {
            !in_sources
                && folders
                    .iter()
                    .any(|folder| matches!(*folder, "config" | "db"))
        }
        Some(Language::Php) => {
            !in_sources
                && folders
                    .iter()
                    .any(|folder| matches!(*folder, "config" | "bootstrap"))
        }
        Some(Language::Jvm) => folders[0] == "buildsrc",
        Some(Language::Go | Language::CSharp) => stem == "AssemblyInfo",
        None => matches!(
            paths::extension(path),
            "json" | "yml" | "yaml" | "toml" | "ini" | "cfg" | "lock"
        ),
    };
    by_language
        || Language::of_manifest(path).is_some()
        || name.starts_with('.')
        || folders.iter().any(|folder| folder.starts_with('.'))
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
