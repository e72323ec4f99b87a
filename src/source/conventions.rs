//! How projects name and place their files. Nothing here reads or lists files.

use super::languages::Language;
use crate::base::paths;

/// Below these, a folder called `docs` or `scripts` is a part of the product.
pub(super) const SOURCE_ROOTS: &[&str] = &["src", "lib", "app", "pkg", "internal"];

const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "__test__",
    "spec",
    "specs",
    "e2e",
    "cypress",
    "testsuite",
    "testFixtures",
];
const TEST_FOLDER_ENDINGS: &[&str] = &[
    "Tests", "Test", ".Specs", "-tests", "_tests", "-test", "_test", "-e2e",
];
/// Among tests, files and folders with these names serve the others.
const HELPER_NAMES: &[&str] = &[
    "helper", "helpers", "util", "utils", "support", "common", "setup", "harness", "mocks",
];

/// One language's conventions.
pub struct Conventions {
    /// Languages with the same platform share projects and test each other.
    pub platform: Platform,
    /// The files at the top of a project. `*.ext` stands for any name.
    pub manifests: &'static [&'static str],
    pub test_affixes: &'static [Affix],
    /// These, as in `OpenApiSpec`, mean a test only in a folder of tests.
    pub test_folder_affixes: &'static [Affix],
    /// The folders that say what a file is, out of all that hold it.
    pub layout_folders: fn(&str) -> &str,
    pub is_test: fn(&Location) -> bool,
    pub is_config: fn(&Location) -> bool,
    /// What people would call the test of the source with this stem and extension.
    pub usual_test: fn(&str, &str) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Platform(pub(super) &'static str);

/// What a test's file name adds to the name of the source.
pub enum Affix {
    Prefix(&'static str),
    Suffix(&'static str),
}

/// The parts of a path that conventions go by.
pub struct Location<'a> {
    pub stem: &'a str,
    pub extension: &'a str,
    /// In lower case, from the top. At the top level there is one, which is empty.
    pub folders: &'a [&'a str],
    pub is_in_test_folder: bool,
    pub has_test_affix: bool,
}

impl Conventions {
    /// What the languages of classes, such as Java and C#, have in common. Others start from it too.
    pub const DEFAULT: Self = Self {
        platform: Platform(""),
        manifests: &[],
        test_affixes: &[Affix::Suffix("Tests"), Affix::Suffix("Test")],
        test_folder_affixes: &[
            Affix::Suffix("TestCase"),
            Affix::Suffix("IT"),
            Affix::Suffix("Spec"),
            Affix::Suffix("Specs"),
            Affix::Suffix("Facts"),
            Affix::Suffix("Should"),
            Affix::Suffix("Cest"),
            Affix::Prefix("Test"),
        ],
        layout_folders: |folders| folders,
        is_test: |file| file.has_test_affix,
        is_config: |_| false,
        usual_test: |stem, extension| format!("{stem}Test.{extension}"),
    };

    /// `None` if the name is not a test's.
    pub(super) fn strip_test_affix<'a>(
        &self,
        stem: &'a str,
        is_in_test_folder: bool,
    ) -> Option<&'a str> {
        let more = self.test_folder_affixes.iter();
        self.test_affixes
            .iter()
            .chain(more.filter(|_| is_in_test_folder))
            .find_map(|affix| affix.strip(stem))
            .filter(|name| !name.is_empty())
    }

    fn is_manifest(&self, path: &str) -> bool {
        let name = paths::file_name(path);
        self.manifests
            .iter()
            .any(|manifest| match manifest.strip_prefix('*') {
                Some(ending) => name.ends_with(ending),
                None => name == *manifest,
            })
    }
}

impl Affix {
    fn strip<'a>(&self, stem: &'a str) -> Option<&'a str> {
        match self {
            Self::Suffix(suffix) => stem.strip_suffix(suffix),
            // `Testimony` is not the test of `imony`.
            Self::Prefix(prefix) => stem.strip_prefix(prefix).filter(|rest| {
                !prefix.ends_with(char::is_alphabetic) || rest.starts_with(char::is_uppercase)
            }),
        }
    }
}

impl Location<'_> {
    pub fn is_below(&self, names: &[&str]) -> bool {
        self.folders.iter().any(|folder| names.contains(folder))
    }

    pub fn is_in_source_root(&self) -> bool {
        self.is_below(SOURCE_ROOTS)
    }

    /// For the runners that collect whatever is in a folder of tests.
    pub fn is_test_by_name_or_folder(&self) -> bool {
        let mut inner = self
            .folders
            .iter()
            .skip_while(|folder| !is_test_folder(folder));
        self.has_test_affix
            || matches!(self.stem, "test" | "tests")
            || self.is_in_test_folder
                && !has_helper_name(self.stem)
                && !HELPER_NAMES.contains(&self.stem)
                && !inner.any(|folder| HELPER_NAMES.contains(folder))
    }
}

impl Platform {
    /// `None` if the file is not code in a known language.
    pub fn of(path: &str) -> Option<Self> {
        Language::of(path).map(|language| language.conventions.platform)
    }

    /// The platform whose projects have this file at their top.
    pub fn of_manifest(path: &str) -> Option<Self> {
        Language::all()
            .find(|language| language.conventions.is_manifest(path))
            .map(|language| language.conventions.platform)
    }
}

/// Whether the file is in a language that Banister knows.
pub fn is_code(path: &str) -> bool {
    Language::of(path).is_some()
}

pub fn is_manifest(path: &str) -> bool {
    Platform::of_manifest(path).is_some()
}

/// Whether code in one file could test code in the other, as Kotlin can Java.
pub fn can_test_each_other(one: &str, other: &str) -> bool {
    is_code(one) && Platform::of(one) == Platform::of(other)
}

/// The file's name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = paths::file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
        || TEST_FOLDER_ENDINGS
            .iter()
            .any(|ending| name.ends_with(ending))
}

/// The name that a test is named for: `cart` for `cart.test.ts` or `test_cart.py`, `Cart` for `CartTest.java`.
pub fn tested_name(path: &str) -> &str {
    Language::of(path)
        .and_then(|language| language.conventions.strip_test_affix(stem(path), true))
        .unwrap_or(stem(path))
}

/// What people would call this source's test.
pub fn usual_test(path: &str) -> Option<String> {
    let usual_test = Language::of(path)?.conventions.usual_test;
    Some(usual_test(stem(path), paths::extension(path)))
}

/// Whether the name says, wherever the file is, that it serves tests.
pub(super) fn has_helper_name(stem: &str) -> bool {
    const NAMES: &[&str] = &[
        "conftest",
        "testutil",
        "testutils",
        "testhelper",
        "testhelpers",
        "setuptests",
        "testsetup",
        "mock",
        "mocks",
        "vitestsetup",
        "jestsetup",
    ];
    const ENDINGS: &[&str] = &["_mock", ".mock", "_mocks", "_test", ".test"];
    NAMES.contains(&stem.to_lowercase().replace(['_', '-', '.'], "").as_str())
        || stem.starts_with("mock_")
        || ENDINGS.iter().any(|ending| stem.ends_with(ending))
}
