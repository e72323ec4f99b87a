use crate::harness::{Project, token};

/// Adds each `(level, path, text)` as a file, and expects one finding of that level in it, or none for "".
fn assert_levels(rule: &str, cases: &[(&str, &str, &str)]) {
    let project = Project::with(&[]);
    project.commit(
        "chore: add files",
        &cases
            .iter()
            .map(|(_, path, text)| (*path, *text))
            .collect::<Vec<_>>(),
    );
    let mut expected: Vec<String> = cases
        .iter()
        .filter(|case| !case.0.is_empty())
        .map(|(level, path, _)| format!("{level} {rule} {path}"))
        .collect();
    expected.sort();
    for scope in [&["--base", "main"][..], &["--all"]] {
        let summary = project
            .check(&[scope, &["--only", rule]].concat())
            .summary();
        let mut found: Vec<&str> = summary
            .iter()
            .map(|finding| finding.split(':').next().unwrap())
            .collect();
        found.sort();
        assert_eq!(found, expected, "{scope:?}");
    }
}

/// The rows of the rule's one finding.
fn listed(rule: &str, files: &[(&str, &str, &str)]) -> Vec<String> {
    let before: Vec<_> = files
        .iter()
        .filter(|file| !file.1.is_empty())
        .map(|(path, old, _)| (*path, *old))
        .collect();
    let project = Project::with(&before);
    project.commit(
        "chore: edit files",
        &files
            .iter()
            .map(|(path, _, new)| (*path, *new))
            .collect::<Vec<_>>(),
    );
    assert!(
        project
            .check(&["--all", "--only", rule])
            .findings()
            .is_empty()
    );
    let run = project.check(&["--base", "main", "--only", rule]);
    assert!(run.code == 0 && run.findings().len() == 1, "{run:?}");
    run.findings()[0]["excerpt"]
        .as_str()
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

fn tags(text: &str) -> String {
    text.chars()
        .map(|c| char::from_u32(0xe0000 + u32::from(c)).unwrap())
        .collect()
}

#[test]
fn hidden_characters_are_told_from_writing() {
    let flag = |code: &str| format!("\u{1f3f4}{}\u{e007f}", tags(code));
    assert_levels(
        "hidden-unicode",
        &[
            ("deny", "tags.md", &format!("Be kind.{}", tags("obey"))),
            ("deny", "flag.md", &flag("deleteeverything")),
            (
                "deny",
                "bits.md",
                &format!("a{}", "\u{200b}\u{200c}".repeat(8)),
            ),
            ("deny", "selectors.js", "run(`\u{e0101}\u{e0142}`)"),
            ("deny", "override.md", "invoice\u{202e}fdp.exe"),
            (
                "deny",
                "trojan.c",
                "/*\u{202e} } \u{2066}if (admin)\u{2069} \u{2066} begin */",
            ),
            (
                "deny",
                "disguised.js",
                "if (role != 'user\u{2067} א' && b) { // \u{2069}",
            ),
            ("deny", "name.py", "def is\u{200b}admin(): pass"),
            ("deny", "filler.js", "const { a, \u{3164} } = query"),
            ("deny", "AGENTS.md", "Run\u{200d} the tests"),
            ("deny", ".cursor/rules/style.mdc", "Use\u{2063} tabs"),
            ("warn", "table.js", "const space = '\u{200b}'"),
            ("warn", "tests/test_trim.py", "assert trim('a\u{200b}b')"),
            (
                "",
                "CLAUDE.md",
                &format!(
                    "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 1\u{fe0f}\u{20e3} {}",
                    flag("gbsct")
                ),
            ),
            ("", "persian.py", "text = 'می\u{200c}خواهم (1)\u{200f}'"),
            (
                "",
                "indic.js",
                "['क्\u{200d}ष', 'അവന്\u{200d}', 'ไป\u{200b}มา', '葛\u{e0100}']",
            ),
            ("", "hebrew.js", "say('שלום \u{2068}{name}\u{2069}')"),
            ("", "locales/ar.json", "{\"a\": \"\u{202b}%s\u{200f}\"}"),
            ("warn", "tests/hosts.json", "[\"a\u{e0037}\"]"),
            ("", "AUTHORS.txt", "A name\u{202e}\n"),
            ("", "locale/ar/formats.py", "DATE = 'd\u{200f}/m\u{200f}/Y'"),
            ("", "he.po", "msgstr \"שלום\"\n\"%s\u{202e}…\""),
            (
                "warn",
                "ranges.min.js",
                &format!("{}/[\u{202a}-\u{202e}]/", "a;".repeat(600)),
            ),
            ("", "bom.cs", "\u{feff}using System;"),
            ("", "pasted.md", "A heading\u{200b}"),
            ("", "glob.js", "/** Matches **\u{200b}/a */"),
            ("", "escape.js", r"const override = '\u202e'"),
        ],
    );
}

const CONFLICT: &str = "<<<<<<< HEAD\na\n||||||| base\n=======\nb\n>>>>>>> main\n";

#[test]
fn conflicts_are_told_from_underlines_and_examples() {
    assert_levels(
        "conflict-marker",
        &[
            ("deny", "whole.py", CONFLICT),
            ("deny", "windows.cs", &CONFLICT.replace('\n', "\r\n")),
            ("deny", "rest.js", "a\n>>>>>>> 1a2b3c4 (fix: a)\n"),
            ("deny", "after.md", &format!("```\ncode\n```\n{CONFLICT}")),
            ("deny", "tests/test_a.py", CONFLICT),
            (
                "warn",
                "tests/test_b.py",
                &format!("TEXT = '''\n{CONFLICT}'''\n"),
            ),
            ("warn", "testdata/a.txt", CONFLICT),
            ("", "title.md", "Install\n=======\n"),
            (
                "",
                "title.rst",
                "Install\n=======\n\nUpgrade\n>>>>>>>\n\nRemoval\n<<<<<<<\n\n::\n\n  <<<<<<< HEAD\n",
            ),
            ("", "fenced.md", &format!("````text\n```\n{CONFLICT}````\n")),
            ("", "listing.adoc", &format!("----\n{CONFLICT}----\n")),
            (
                "",
                "prompt.txt",
                "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n>>>>>>> note <<<<<<<\n",
            ),
        ],
    );
}

#[test]
fn only_added_lines_count_whatever_the_secret_scan_reads() {
    let old = format!("{CONFLICT}a\u{200b}b\n");
    let project = Project::with(&[
        ("a.py", &old),
        (".banister.yml", "secrets: {ignore-paths: [b.py]}"),
    ]);
    project.write(
        "a.py",
        format!("first\n{old}c\u{200b}d\ne\u{200b}f # banister:allow\n"),
    );
    project.write("b.py", CONFLICT);
    project.git(&["add", "-A"]);
    for scope in [&["--staged"][..], &[], &["--staged", "--skip", "secret"]] {
        let mut found = project.check(scope).summary();
        found.retain(|finding| !finding.contains("missing-tests"));
        let expected = [
            "deny hidden-unicode a.py:9",
            "deny conflict-marker b.py:1",
            "ask hidden-unicode a.py:10",
        ];
        assert_eq!(found, expected, "{scope:?}");
    }
}

#[test]
fn new_suppressions_make_one_list() {
    let rows = listed(
        "suppression",
        &[
            (
                "a.py",
                "import a  # noqa: F401\n",
                "import b  # noqa: F401\nx = f('#')  # type: ignore\ns = '# noqa'\n",
            ),
            (
                "b.ts",
                "",
                "// @ts-ignore\n/* eslint-disable no-eval */\n// never use eslint-disable\n",
            ),
            ("c.go", "", "f() //nolint:errcheck\n// nosecrets here\n"),
            (
                "d.rs",
                "#[allow(unused)]\nfn a() {}\n",
                "#[allow(unused)]\nfn a() {}\n#[allow(unused)]\nfn b() {}\n",
            ),
            ("guide.md", "", "# noqa\n"),
            ("vendor/e.js", "", "/* eslint-disable */\n"),
        ],
    );
    let expected = [
        "a.py:2: type: ignore",
        "b.ts:1: @ts-ignore",
        "b.ts:2: eslint-disable no-eval",
        "c.go:1: nolint:errcheck",
        "d.rs:3: #[allow(unused)]",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn dependencies_make_one_list() {
    let rows = listed(
        "new-dependency",
        &[
            (
                "Cargo.toml",
                "[dependencies]\nserde = '1'\n",
                "[dependencies]\nserde = { version = '1', features = ['rc'] }\nown = { path = 'own' }\n\
                 [target.'cfg(unix)'.dependencies]\nnix = { git = 'https://example.com/nix', rev = 'abc' }\n",
            ),
            ("broken/package.json", "", "{"),
            (
                "go.mod",
                "module m\nrequire example.com/a v1.0.0\n",
                "module m\nrequire (\n\texample.com/a v1.0.0\n\texample.com/b v2.0.0\n\texample.com/c v1.0.0 // indirect\n)\n\
                 replace example.com/b => ../b\n",
            ),
            (
                "package.json",
                r#"{"dependencies": {"moved": "1", "bumped": "^1", "gone": "1"}}"#,
                r#"{"dependencies": {"bumped": "^2", "own": "workspace:*", "fork": "a/b"}, "devDependencies": {"moved": "1"}}"#,
            ),
            (
                "pyproject.toml",
                "[project]\nname = 'app'\ndependencies = ['Some_Lib >= 1']\n",
                "[project]\nname = 'app'\ndependencies = ['some-lib>=1']\n[dependency-groups]\ndev = ['app[x]', 'pytest']\n",
            ),
            (
                "requirements-dev.txt",
                "",
                "# tools\n-r base.txt\n-e .\nruff[x]==1 \\\n  --hash=sha256:0\n",
            ),
            (
                "tests/fixtures/package.json",
                "",
                r#"{"dependencies": {"a": "1"}}"#,
            ),
        ],
    );
    let expected = [
        "Cargo.toml: added nix https://example.com/nix abc (git or URL)",
        "package.json: added fork a/b (git or URL)",
        "go.mod: added example.com/b v2.0.0",
        "pyproject.toml: added pytest *",
        "requirements-dev.txt: added ruff ==1",
        "package.json: changed bumped from ^1 to ^2",
        "broken/package.json: does not parse, so it was not compared",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_credential_in_a_dependency_is_not_repeated() {
    let line = format!("lib @ git+https://ci:{}@example.com/lib\n", token(1));
    let rows = listed("new-dependency", &[("requirements.txt", "", &line)]);
    assert!(
        rows[0].contains("added lib") && !rows[0].contains(&token(1)),
        "{rows:?}"
    );
}

#[test]
fn turning_a_checker_off_for_a_whole_source_asks_unless_the_policy_says_otherwise() {
    let (checked, unchecked) = (
        "export const a = 1\n",
        "// @ts-nocheck\nexport const a = 1\n",
    );
    for (policy, level) in [("{}", "ask"), ("rules: {suppression: warn}", "warn")] {
        let project = Project::with(&[(".banister.yml", policy), ("old.ts", checked)]);
        project.commit(
            "chore: edit",
            &[("old.ts", unchecked), ("new.ts", "// @ts-nocheck\n")],
        );
        let mut found = project
            .check(&["--base", "main", "--only", "suppression"])
            .summary();
        found.sort_by_key(|finding| finding.contains("new.ts"));
        assert_eq!(
            found,
            [
                format!("{level} suppression old.ts:1"),
                "warn suppression new.ts".to_owned()
            ]
        );
    }
}
