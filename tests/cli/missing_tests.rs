use crate::harness::Project;

type Files<'a> = &'a [(&'a str, &'a str)];

const TS: &str = "export function cartTotal(items) {\n  return items.length;\n}\n";
const PY: &str = "def cart_total(items):\n    return len(items)\n";
const GO: &str = "package shop\n\nfunc Total() int {\n\treturn 1\n}\n";
const RS: &str = "pub fn cart_total() -> u8 {\n    1\n}\n";
const JAVA: &str = "package com.example;\n\npublic class Cart {\n  int total() { return 1; }\n}\n";
const RB: &str = "module Shop\n  class LineItem\n    def total = 1\n  end\nend\n";
const CS: &str = "namespace Shop;\n\npublic class Cart {\n  public int Total() => 1;\n}\n";
const PHP: &str =
    "<?php\nnamespace App\\Shop;\n\nfinal class Cart {\n  function total() { return 1; }\n}\n";
const ANY: &str = "check()\n";
/// Stands for a test in the language of its file.
const A_TEST: &str = "(a test)";

fn findings(project: &Project) -> Vec<String> {
    let run = project.check(&["--base", "main", "--only", "missing-tests"]);
    assert_ne!(run.code, 2, "{run:?}");
    run.summary()
}

/// One test in the language of this file.
fn a_test(path: &str) -> &'static str {
    match path.rsplit('.').next().unwrap() {
        "py" => "def test_a():\n    check()\n",
        "go" => "func TestB(t *testing.T) { check() }\n",
        "rs" => "#[test]\nfn a() { check() }\n",
        "java" => "class BTest { @Test void a() { check(); } }\n",
        "kt" => "class BTest {\n  @Test fun a() { check() }\n}\n",
        "rb" => "describe 'a' do\n  it('b') { check }\nend\n",
        "cs" => "class BTests { [Fact] public void A() { Check(); } }\n",
        "php" => "class BTest extends TestCase { public function testA() { check(); } }\n",
        _ => "test('a', () => { check() })\n",
    }
}

/// Spells out `A_TEST`.
fn with_tests<'a>(files: Files<'a>) -> Vec<(&'a str, &'a str)> {
    let files = files.iter();
    files
        .map(|&(path, text)| (path, if text == A_TEST { a_test(path) } else { text }))
        .collect()
}

fn reported(before: Files, change: Files) -> Vec<String> {
    let project = Project::with(&with_tests(before));
    project.commit("chore: change", &with_tests(change));
    findings(&project)
        .iter()
        .map(|finding| finding.replace("warn missing-tests ", ""))
        .collect()
}

/// Each case is a new source, a test that exists already with the code before it, and whether that test is evidence.
fn assert_evidence(cases: &[(&str, &str, &str, &str, bool)]) {
    let is_wrong = |(source, code, test, text, counts): &&(&str, &str, &str, &str, bool)| {
        let text = format!("{text}{}", a_test(test));
        reported(&[(test, &text)], &[(source, code)])
            != if *counts { vec![] } else { vec![*source] }
    };
    let wrong: Vec<_> = cases.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_test_named_for_the_source_is_evidence() {
    assert_evidence(&[
        ("src/cart.ts", TS, "src/cart.test.ts", "", true),
        ("src/UserCard.tsx", TS, "test/user-card.spec.js", "", true),
        ("src/cart/index.ts", TS, "test/cart.js", "", true),
        (
            "src/shop/utils.ts",
            TS,
            "src/shop/__tests__/utils.test.ts",
            "",
            true,
        ),
        ("src/shop/cart.py", PY, "tests/unit/test_cart.py", "", true),
        ("src/shop/utils.py", PY, "tests/test_utils.py", "", true),
        ("shop/cart.go", GO, "shop/cart_test.go", "", true),
        ("src/cart.rs", RS, "tests/cart.rs", "", true),
        ("src/cart.rs", RS, "src/cart/tests.rs", "", true),
        (
            "src/main/java/com/example/Cart.java",
            JAVA,
            "src/test/kotlin/com/example/CartTest.kt",
            "",
            true,
        ),
        (
            "app/models/line_item.rb",
            RB,
            "spec/models/line_item_spec.rb",
            "",
            true,
        ),
        (
            "src/Shop/Cart.cs",
            CS,
            "tests/Shop.Tests/CartTests.cs",
            "",
            true,
        ),
        (
            "src/Shop/Cart.php",
            PHP,
            "tests/Unit/CartTest.php",
            "<?php\n",
            true,
        ),
        ("src/cart.ts", TS, "src/cartography.test.ts", "", false),
        ("src/cart.ts", TS, "tests/test_cart.py", "", false),
        ("src/cart.ts", TS, "test/fixtures/cart.test.ts", "", false),
        ("src/shop/utils.ts", TS, "src/auth/utils.test.ts", "", false),
        ("src/shop/index.ts", TS, "test/index.test.ts", "", false),
        (
            "app/shop/tax/utils.py",
            PY,
            "tests/test_utils.py",
            "",
            false,
        ),
        ("shop/cart.go", GO, "other/cart_test.go", "", false),
        (
            "packages/a/src/cart.ts",
            TS,
            "packages/b/src/cart.test.ts",
            "",
            false,
        ),
    ]);
}

#[test]
fn a_test_that_imports_or_uses_the_source_is_evidence() {
    assert_evidence(&[
        (
            "src/cart.ts",
            TS,
            "test/a.test.ts",
            "import { x } from '../src/cart.js'\n",
            true,
        ),
        (
            "src/cart.ts",
            TS,
            "test/a.test.ts",
            "const x = require(\"../src/cart\")\n",
            true,
        ),
        (
            "src/shop/utils.ts",
            TS,
            "test/a.test.ts",
            "import x from '@/shop/utils'\n",
            true,
        ),
        (
            "src/cart.ts",
            TS,
            "test/a.test.ts",
            "import {\n  cartTotal,\n} from '../src'\n",
            true,
        ),
        (
            "packages/shop/src/cart.ts",
            TS,
            "e2e/a.test.ts",
            "import { cartTotal } from '@acme/shop'\n",
            true,
        ),
        (
            "src/shop/cart.py",
            PY,
            "tests/test_a.py",
            "from shop import (\n    cart,\n)\n",
            true,
        ),
        (
            "src/shop/cart.py",
            PY,
            "tests/test_a.py",
            "import shop\nshop.cart_total([])\n",
            true,
        ),
        (
            "shop/cart.py",
            PY,
            "shop/tests/test_a.py",
            "from ..cart import x\n",
            true,
        ),
        (
            "shop/cart.go",
            GO,
            "shop/a_test.go",
            "func TestA() { Total() }\n",
            true,
        ),
        (
            "shop/cart.go",
            GO,
            "cmd/a_test.go",
            "import \"example.com/m/shop\"\nfunc TestA() { shop.Total() }\n",
            true,
        ),
        (
            "src/cart.rs",
            RS,
            "tests/a.rs",
            "use shop::{cart, tax};\n",
            true,
        ),
        (
            "src/main/java/com/example/Cart.java",
            JAVA,
            "src/test/java/com/example/ATest.java",
            "new Cart();\n",
            true,
        ),
        (
            "lib/shop/line_item.rb",
            RB,
            "spec/a_spec.rb",
            "describe Shop::LineItem do\nend\n",
            true,
        ),
        (
            "src/Shop/Cart.cs",
            CS,
            "tests/Shop.Tests/ATests.cs",
            "class ATests { [Fact] void A() { new Cart(); } }\n",
            true,
        ),
        (
            "src/Shop/Cart.php",
            PHP,
            "tests/ATest.php",
            "<?php\nuse App\\Shop\\Cart;\n",
            true,
        ),
        (
            "src/cart.ts",
            TS,
            "test/a.test.ts",
            "// import '../src/cart'\n",
            false,
        ),
        (
            "src/cart.ts",
            TS,
            "test/a.test.ts",
            "vi.mock('../src/cart')\n",
            false,
        ),
        (
            "src/cart.ts",
            TS,
            "test/a.test.ts",
            "import { cartTotal } from '../src/old/cart'\n",
            false,
        ),
        (
            "src/cart.ts",
            TS,
            "test/a.test.ts",
            "import { other } from '../src'\n",
            false,
        ),
        (
            "src/path.ts",
            TS,
            "test/a.test.ts",
            "import path from 'path'\n",
            false,
        ),
        (
            "src/utils.ts",
            TS,
            "test/a.test.ts",
            "import x from '@vendor/utils'\n",
            false,
        ),
        (
            "src/shop/json.py",
            PY,
            "tests/test_a.py",
            "import json\n",
            false,
        ),
        (
            "src/shop/cart.py",
            PY,
            "tests/test_a.py",
            "from other.cart import cart_total\n",
            false,
        ),
        (
            "shop/cart.go",
            GO,
            "shop/a_test.go",
            "func TestA() { Other() }\n",
            false,
        ),
        (
            "shop/cart.go",
            GO,
            "cmd/a_test.go",
            "func TestA() { Total() }\n",
            false,
        ),
        ("src/fs.rs", RS, "tests/a.rs", "use std::fs;\n", false),
        (
            "lib/shop/line_item.rb",
            RB,
            "spec/a_spec.rb",
            "describe Shop do\nend\n",
            false,
        ),
    ]);
}

#[test]
fn a_test_belongs_to_the_nearest_source_of_its_name() {
    let before = [("src/old/cart.ts", TS), ("test/old/cart.test.ts", A_TEST)];
    assert_eq!(
        reported(&before, &[("src/new/cart.ts", TS)]),
        ["src/new/cart.ts"]
    );

    let before = [
        ("A/A.csproj", ""),
        ("A/Tax.cs", CS),
        ("B/B.csproj", ""),
        ("A.Tests/A.Tests.csproj", ""),
    ];
    let change = [
        ("A/Cart.cs", CS),
        ("B/Cart.cs", CS),
        ("A.Tests/CartTests.cs", A_TEST),
    ];
    assert_eq!(reported(&before, &change), ["B/Cart.cs"]);
}

#[test]
fn a_test_changed_alongside_counts_unless_it_is_about_something_else() {
    let before = [
        ("src/tax.ts", ANY),
        ("web/package.json", "{}"),
        ("web/src/a.ts", ANY),
        ("shop/tax.go", ANY),
    ];
    let cases: [(Files, bool); 12] = [
        (
            &[
                ("src/cart.ts", TS),
                ("test/auth/flow.test.ts", A_TEST),
                ("src/auth/pay.ts", "import '../cart'\nrun()\n"),
            ],
            true,
        ),
        (
            &[("src/cart.ts", TS), ("test/checkout.test.ts", A_TEST)],
            true,
        ),
        (
            &[
                ("src/cart.ts", TS),
                ("src/tax.test.ts", A_TEST),
                ("src/tax.ts", "import './cart'\nrun()\n"),
            ],
            true,
        ),
        (&[("shop/cart.go", GO), ("shop/tax_test.go", A_TEST)], true),
        (&[("src/cart.ts", TS), ("src/tax.test.ts", A_TEST)], false),
        (
            &[
                ("src/cart.ts", TS),
                ("src/tax.ts", "import './cart'\nrun()\n"),
            ],
            false,
        ),
        (
            &[("src/cart.ts", TS), ("web/test/checkout.test.ts", A_TEST)],
            false,
        ),
        (
            &[("src/cart.ts", TS), ("tests/test_checkout.py", A_TEST)],
            false,
        ),
        (
            &[("src/auth/cart.ts", TS), ("test/auth/flow.test.ts", A_TEST)],
            true,
        ),
        (
            &[
                ("src/cart.ts", TS),
                ("test/auth/flow.test.ts", A_TEST),
                ("src/auth/index.ts", ""),
            ],
            false,
        ),
        (
            &[
                ("src/cart.ts", TS),
                ("libs/b/package.json", "{}"),
                ("libs/b/cart.test.ts", A_TEST),
            ],
            false,
        ),
        (
            &[("shop/cart.go", GO), ("other/flow_test.go", A_TEST)],
            false,
        ),
    ];
    for (change, counts) in cases {
        assert_eq!(
            reported(&before, change),
            if counts { vec![] } else { vec![change[0].0] },
            "{change:?}"
        );
    }
}

#[test]
fn only_files_that_need_a_test_and_hold_none_are_reported() {
    let inline = format!("{RS}\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn a() {{}}\n}}\n");
    let doctest = format!("/// ```\n/// shop::cart_total();\n/// ```\n{RS}");
    let prose = format!("/// ```text\n/// a\n/// ```\n#[cfg(test)]\nuse a::b;\n{RS}");
    let generated = format!("// Code generated by a tool. DO NOT EDIT.\n{GO}");
    let change = [
        ("src/inline.rs", inline.as_str()),
        ("src/documented.rs", &doctest),
        ("shop/wire.go", &generated),
        (
            "shop/__init__.py",
            "\"\"\"The shop.\n\"\"\"\nfrom .a import b\n",
        ),
        (
            "src/types.ts",
            "export interface Cart {\n  total: number\n}\nexport * from './a'\n",
        ),
        (
            "src/main/java/Store.java",
            "public interface Store {\n  int total();\n}\n",
        ),
        ("vite.config.ts", TS),
        ("examples/demo.py", PY),
        ("src/style.css", "a {}\n"),
        ("src/prose.rs", &prose),
        ("src/rate.ts", "export const rate = 1;\n"),
        ("src/tools/search.py", PY),
    ];
    assert_eq!(
        reported(&[], &change),
        ["src/prose.rs", "src/rate.ts", "src/tools/search.py"]
    );
}

#[test]
fn edits_deletions_renames_and_moved_code_pass_by_default() {
    let rest = "export const others = [1, 2, 3];\n".repeat(9);
    let project = Project::with(&[
        ("a.py", PY),
        ("b.go", GO),
        ("c.rs", RS),
        ("d.ts", &format!("{rest}{TS}")),
    ]);
    project.git(&["mv", "a.py", "moved.py"]);
    project.git(&["rm", "-q", "b.go"]);
    project.commit(
        "refactor: tidy",
        &[("c.rs", "fn a() {}\n"), ("d.ts", &rest), ("cart.ts", TS)],
    );
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_feat_or_fix_without_a_test_gets_one_note_that_never_blocks() {
    let rust = |code: &str, test: &str| {
        format!(
            "fn a() {{{code}}}\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn b() {{{test}}}\n}}\n"
        )
    };
    let cases: [(&str, Files, bool); 8] = [
        (
            "fix: mend a link",
            &[("a.py", "check()  # see the manual\n")],
            false,
        ),
        ("feat(shop)!: add", &[("a.py", PY), ("b.py", PY)], true),
        ("fix: mend", &[("c.rs", &rust("1", ""))], true),
        ("fix: mend", &[("c.rs", &rust("1", "a()"))], false),
        (
            "fix: mend",
            &[("a.py", PY), ("tests/data/case.json", "{}")],
            false,
        ),
        ("fix: mend", &[("README.md", "# Shop\n")], false),
        ("refactor: tidy", &[("a.py", PY)], false),
        ("fixture: add", &[("a.py", PY)], false),
    ];
    for (message, change, is_noted) in cases {
        let policy = (".banister.yml", "rules: {missing-tests: deny}\n");
        let project = Project::with(&[
            policy,
            ("a.py", ANY),
            ("b.py", ANY),
            ("c.rs", &rust("", "")),
        ]);
        project.commit(message, change);
        project.commit(message, &[]);
        assert_eq!(
            findings(&project),
            if is_noted {
                vec!["warn missing-tests"]
            } else {
                vec![]
            },
            "{change:?}"
        );
    }
}

#[test]
fn with_globs_and_patterns_every_changed_source_needs_a_matching_test() {
    let policy = "rules: {missing-tests: deny}\ntests:\n  source-globs: ['src/**', '*.sh']\n  exclude: [src/legacy]\n  \
                  test-patterns: ['{dir}/{name}.check.{ext}', 'qa/**/{name}_qa.*']\n";
    let project = Project::with(&[
        (".banister.yml", policy),
        ("src/edited.ts", ANY),
        ("src/edited.test.ts", ANY),
        ("src/old.py", PY),
        ("src/gone.go", GO),
        ("src/cart.check.ts", ANY),
        ("qa/deep/[id]_qa.js", ANY),
        ("run.check.sh", ANY),
    ]);
    project.git(&["mv", "src/old.py", "src/renamed.py"]);
    project.git(&["rm", "-q", "src/gone.go"]);
    let paths = [
        "src/edited.ts",
        "src/cart.ts",
        "src/[id].ts",
        "src/b.check.ts",
        "src/legacy/a.ts",
        "lib/a.ts",
        "run.sh",
    ];
    project.commit("feat: add", &paths.map(|path| (path, TS)));

    let run = project.check(&["--base", "main"]);
    assert_eq!(
        (run.code, run.summary()),
        (1, vec!["deny missing-tests src/edited.ts".to_owned()])
    );
    assert!(
        run.findings()[0]["help"]
            .as_str()
            .unwrap()
            .contains("`src/edited.check.ts` or `qa/**/edited_qa.*`")
    );
}

#[test]
fn each_setting_works_without_the_others() {
    let change = [("src/a.py", PY), ("src/b.py", PY), ("src/c.py", PY)];
    let cases = [
        ("source-globs: src", ["src/a.py", "src/c.py"].as_slice()),
        ("test-patterns: 'qa/{name}.py'", &["src/b.py"]),
        ("exclude: c.py", &[]),
    ];
    for (setting, expected) in cases {
        let policy = format!("tests:\n  {setting}\n");
        let before = [
            (".banister.yml", policy.as_str()),
            ("src/a.py", ANY),
            ("tests/test_b.py", A_TEST),
            ("qa/c.py", ANY),
        ];
        assert_eq!(reported(&before, &change), expected, "{setting}");
    }
}

#[test]
fn a_mistaken_pattern_is_named_and_does_not_pass() {
    for (pattern, cause) in [
        ("{dir}/{stem}.test.js", "has `{stem}`"),
        ("[a/{name}.js", "not a valid glob"),
    ] {
        let project = Project::with(&[(
            ".banister.yml",
            &format!("tests:\n  test-patterns: ['{pattern}']\n"),
        )]);
        project.commit("chore: add", &[("a.js", TS)]);
        let run = project.check(&["--base", "main"]);
        assert!(run.code == 2 && run.stdout.contains(cause), "{run:?}");
    }
}

#[test]
fn staged_work_is_judged_by_the_index() {
    let project = Project::with(&[]);
    project.write("cart.py", PY);
    project.write("test_cart.py", a_test("test_cart.py"));
    project.git(&["add", "cart.py"]);
    assert_eq!(
        project.check(&["--staged"]).summary(),
        ["warn missing-tests cart.py"]
    );
    project.git(&["add", "test_cart.py"]);
    assert_eq!(project.check(&["--staged"]).summary(), [""; 0]);
}

#[test]
fn a_private_package_that_nothing_ships_needs_no_test() {
    let library = r#"{"name": "shop", "version": "1.0.0", "main": "a.js", "devDependencies": {"bundled": "*"}}"#;
    let private = [
        (
            "trial/package.json",
            r#"{"name": "trial", "private": true}"#,
        ),
        (
            "bundled/package.json",
            r#"{"name": "bundled", "private": true}"#,
        ),
        (
            "web/package.json",
            r#"{"private": true, "scripts": {"start": "node a.js"}}"#,
        ),
    ];
    let change = [("bundled/a.js", TS), ("trial/a.js", TS), ("web/a.js", TS)];
    let beside_library = [&private[..], &[("shop/package.json", library)]].concat();
    assert_eq!(
        reported(&beside_library, &change),
        ["bundled/a.js", "web/a.js"]
    );
    assert_eq!(reported(&private, &change), change.map(|(path, _)| path));
}

#[test]
fn a_file_is_a_test_by_what_it_holds() {
    let cases: [(Files, bool); 6] = [
        (&[("cart.py", PY), ("test_cart.py", "ROWS = [1]\n")], false),
        (
            &[("cart.py", PY), ("tests/test_data.py", "import cart\n")],
            false,
        ),
        (
            &[
                ("src/main/java/Cart.java", JAVA),
                (
                    "src/test/java/CartTest.java",
                    "class CartTest { Cart make() { return new Cart(); } }\n",
                ),
            ],
            false,
        ),
        (&[("cart.py", PY), ("tests/checkout.py", A_TEST)], true),
        (
            &[
                ("src/main/java/Cart.java", JAVA),
                ("src/test/java/WhenPaying.java", A_TEST),
            ],
            true,
        ),
        (
            &[
                ("cart.js", TS),
                ("test/cart.js", "assert.equal(cartTotal([]), 0)\n"),
            ],
            true,
        ),
    ];
    for (change, counts) in cases {
        let expected = if counts { vec![] } else { vec![change[0].0] };
        assert_eq!(reported(&[], change), expected, "{change:?}");
    }
}
