use super::{Relation, Suite, Test};

fn only_test(path: &str, text: &str) -> Test {
    let mut suite = Suite::read(path, text).unwrap();
    assert_eq!(
        (suite.tests.len(), &suite.syntax_errors[..]),
        (1, &[][..]),
        "{text}"
    );
    suite.tests.remove(0)
}

/// A file whose one test has this body.
fn test_with(extension: &str, body: &str) -> Test {
    let text = match extension {
        "js" => format!("test('a', async (t) => {{\n{body}\n}})\n"),
        "py" => format!("def test_a(self):\n    {body}\n"),
        "go" => format!("package a\nfunc TestA(t *testing.T) {{\n{body}\n}}\n"),
        "rs" => format!("#[test]\nfn a() {{\n{body};\n}}\n"),
        "java" => format!("class A {{\n@Test void a() {{\n{body};\n}}\n}}\n"),
        "kt" => format!("class A {{\n@Test fun a() {{\n{body}\n}}\n}}\n"),
        "rb" => format!("it 'a' do\n{body}\nend\n"),
        "cs" => format!("class A {{\n[Fact] public void B() {{\n{body};\n}}\n}}\n"),
        _ => format!("<?php\nclass A {{\npublic function testA() {{\n{body};\n}}\n}}\n"),
    };
    only_test(&format!("a_test.{extension}"), &text)
}

/// Each line of a group is an extension and an assertion that says what the group's heading does.
#[test]
fn assertions_read_the_same_in_every_framework() {
    let mut wrong = Vec::new();
    for group in include_str!("../../../tests/cases/assertions.txt").split("\n\n") {
        let (heading, lines) = group.split_once('\n').unwrap();
        for (extension, code) in lines.lines().filter_map(|line| line.split_once(' ')) {
            let test = test_with(extension, code.trim());
            let claims = test.assertions.iter().map(|assertion| {
                let claim = &assertion.claim;
                let not = if claim.negated { "not " } else { "" };
                let expected = claim.expected.iter().flat_map(|value| value.parts());
                let labels: Vec<&str> = expected.map(|part| part.label.as_str()).collect();
                format!(
                    "{} {not}{:?} {}",
                    claim.subject.label,
                    claim.relation,
                    labels.concat()
                )
            });
            let read = claims.collect::<Vec<_>>().join("; ");
            if read.trim() != heading {
                wrong.push(format!("{extension} {code}: {read}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_test_has_the_scopes_that_its_runner_names() {
    let files = [
        (
            "a.test.ts",
            "describe('Cart', () => { describe.concurrent('sum', () => { it('adds', () => {}) }) })",
        ),
        (
            "test_a.py",
            "class Cart(Base):\n    class sum(Base):\n        def test_adds(self): pass\n",
        ),
        (
            "a.rs",
            "mod Cart { mod sum { #[tokio::test] async fn adds() {} } }",
        ),
        (
            "a_spec.rb",
            "RSpec.describe Cart do\n  context 'sum' do\n    it('adds') { run }\n  end\nend\n",
        ),
        (
            "A.cs",
            "namespace Cart;\nclass sum { [Fact] public void adds() {} }",
        ),
        (
            "A.kt",
            "class Cart : FunSpec({\n  context(\"sum\") {\n    test(\"adds\") { run() }\n  }\n})\n",
        ),
    ];
    for (path, text) in files {
        let test = only_test(path, text);
        assert_eq!(test.scopes, ["Cart", "sum"], "{path}");
        assert!(
            test.name.ends_with("adds") && !test.has_computed_name,
            "{path}"
        );
    }
}

#[test]
fn a_helper_asserts_with_the_values_that_it_is_given() {
    let direct = test_with("py", "assert total(2) == 6");
    let text = "def costs(count, price):\n    assert total(count) == price\n\ndef test_a():\n    costs(2, 6)\n";
    let through_helper = only_test("test_a.py", text);
    assert_eq!(
        through_helper.assertions[0].claim.id(),
        direct.assertions[0].claim.id()
    );
    assert_eq!(through_helper.assertions[0].line, 5);
}

#[test]
fn a_function_beside_rust_tests_is_their_helper_only_in_a_file_of_tests() {
    let text = "fn costs(n: u8) { assert_eq!(total(n), 6); }\n#[test]\nfn a() { costs(2); }\n";
    for (path, assertions) in [
        ("tests/a.rs", 1),
        ("tests/cli/a.rs", 1),
        ("src/a/tests.rs", 1),
        ("src/a.rs", 0),
    ] {
        assert_eq!(only_test(path, text).assertions.len(), assertions, "{path}");
    }
}

#[test]
fn a_macro_of_the_project_declares_a_test_or_asserts() {
    let test = only_test(
        "tests/a.rs",
        "case!(adds, |shop| { same!(6, shop.total()); });",
    );
    assert_eq!(test.name, "adds");
    assert_eq!(
        test.assertions[0].claim.relation,
        Relation::Custom("same".into())
    );
}

#[test]
fn only_an_edit_of_what_a_test_does_changes_it() {
    let read = |text| Suite::read("a.test.js", text).unwrap();
    let before = read("it('a', () => { f(1) }); it('b', () => { f(2) })");
    let after = read("it(\"renamed\", () => {\n  f( 1 ); // why\n});\nit('b', () => { f(3) })");
    let changed = after.changed_tests([&before]);
    assert_eq!(Vec::from_iter(changed.iter().map(|test| &test.name)), ["b"]);
}

#[test]
fn inline_tests_are_told_from_the_product() {
    let rust = "#[cfg(test)]\nmod tests { #[test] fn a() {} }";
    let vitest = "if (import.meta.vitest) { it('a', () => {}) }";
    for (path, product, tests) in [("a.rs", "fn f() {}\n", rust), ("a.ts", "f()\n", vitest)] {
        let text = format!("{product}{tests}\n");
        let suite = Suite::read(path, &text).unwrap();
        assert_eq!(
            Vec::from_iter(suite.inline_tests.iter().map(|span| &text[span.clone()])),
            [tests]
        );
        assert!(suite.tests[0].markers.is_empty());
    }
}

#[test]
fn kotlin_is_read_past_what_its_grammar_lacks() {
    let text = "class CartTest\n@Inject\nprivate constructor(val cart: Cart) : Base() {\n  \
        @Test\n  fun adds() {\n    val json = $$\"$id\"\n    assertEquals(6, cart.total(json))\n  }\n}\n";
    let suite = Suite::read("CartTest.kt", text).unwrap();
    assert_eq!(suite.syntax_errors, []);
    let test = &suite.tests[0];
    assert_eq!((test.line(), test.assertions.len()), (4, 1));
}

#[test]
fn a_row_of_rstest_may_have_any_name() {
    let text = "#[rstest]\n#[case(1)]\n#[case::even(2)]\n#[case::ignore(3)]\nfn a(#[case] n: u8) { assert!(f(n)); }\n";
    let test = only_test("a_test.rs", text);
    assert_eq!((test.rows().count(), test.markers.len()), (3, 0));
}
