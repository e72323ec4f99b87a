//! Compares the tests in two versions of a file.

use std::collections::{HashMap, HashSet};

use crate::base::text;
use crate::source;
use crate::source::suite::{Effect, Id, Suite, Test};
use crate::source::tree::{Node, Part, Syntax, Tree};

/// Whether every old test is still there and runs as it did, so that a run of the new file covers the old.
///
/// A test may gain rows in its table, and statements at its end.
pub fn only_adds_tests(path: &str, before: &str, after: &str) -> bool {
    let parse = |text| {
        let tree = source::parse(path, text).ok();
        tree.filter(|tree| tree.errors.is_empty())
    };
    let (Some(old_tree), Some(mut tree)) = (parse(before), parse(after)) else {
        return false;
    };
    let (Ok(old), Ok(new)) = (Suite::of_tree(path, &old_tree), Suite::of_tree(path, &tree)) else {
        return false;
    };
    let used = names_in_use(&old);
    let added_lines = text::added_lines(before, after).into_iter().collect();
    let growth = Growth::of(&old, &new, added_lines, &used);
    let has_grown = growth.take_out_of(&mut tree.root);
    (has_grown || new.tests.len() + new.modules.len() > old.tests.len() + old.modules.len())
        && keeps_imports(&imports(&old_tree), &imports(&tree), &used)
        && Suite::of_tree(path, &tree).is_ok_and(|pruned| keeps_tests(&old, &pruned))
}

/// What old tests have gained. Without it, they must be as they were.
struct Growth<'a> {
    /// The bytes at which new rows start.
    rows: HashSet<usize>,
    /// The lines on which those tests end.
    ends: HashSet<usize>,
    added_lines: HashSet<usize>,
    used: &'a HashSet<&'a str>,
}

impl<'a> Growth<'a> {
    fn of(
        old: &Suite,
        new: &Suite,
        added_lines: HashSet<usize>,
        used: &'a HashSet<&'a str>,
    ) -> Self {
        let name = |test: &Test| Id::of((&test.scopes, &test.name));
        let earlier: HashMap<Id, &Test> = old.tests.iter().map(|it| (name(it), it)).collect();
        let claims = |test: &Test| Vec::from_iter(test.assertions.iter().map(|it| it.claim.id()));
        let (mut rows, mut ends) = (HashSet::new(), HashSet::new());
        for test in new.changed_tests([old]) {
            let Some(old) = earlier.get(&name(test)) else {
                continue;
            };
            // A table that is also an expected value changes what is claimed.
            if !claims(test).starts_with(&claims(old)) || markers(test) != markers(old) {
                (rows, ends) = Default::default();
                break;
            }
            let known: HashSet<Id> = old.rows().map(|row| row.id).collect();
            let added = test.rows().filter(|row| !known.contains(&row.id));
            rows.extend(added.filter_map(|row| row.offset));
            ends.insert(*test.lines.end());
        }
        Self {
            rows,
            ends,
            added_lines,
            used,
        }
    }

    /// Returns whether there was any in this node.
    fn take_out_of(&self, node: &mut Node) -> bool {
        let count = node.children.len();
        if node.is(Syntax::List) || node.is(Syntax::Map) && has_distinct_keys(node) {
            node.children.retain(|row| !self.rows.contains(&row.start));
        }
        let mut has_grown = node.children.len() < count;
        let is_test = matches!(node.syntax, Syntax::Function | Syntax::Lambda)
            && self.ends.contains(&node.end_line);
        for child in &mut node.children {
            if is_test && child.is(Syntax::Block) {
                while child.children.pop_if(|last| self.is_added(last)).is_some() {
                    has_grown = true;
                }
            }
            has_grown |= self.take_out_of(child);
        }
        has_grown
    }

    /// Whether a statement is new, and cannot act on those before it as a hoisted declaration or a `yield` does.
    fn is_added(&self, statement: &Node) -> bool {
        use Syntax::{Assert, Assignment, Await, Call, If, Loop, Member, Variable, With};
        let is_in_order = match statement.syntax {
            Variable => statement.name().is_none_or(|it| !self.used.contains(it)),
            syntax => [Assert, Assignment, Await, Call, If, Loop, Member, With].contains(&syntax),
        };
        let mut lines = statement.lines();
        is_in_order
            && lines.all(|line| self.added_lines.contains(&line))
            && !words(statement.text).any(|word| word == "yield")
    }
}

/// A later entry with the same key would replace an old row.
fn has_distinct_keys(map: &Node) -> bool {
    let mut seen = HashSet::new();
    let mut entries = map.children.iter().filter(|it| it.part != Part::Type);
    entries.all(|entry| {
        seen.insert(entry.child(Part::Key).map(Node::normalized)) && entry.is(Syntax::Pair)
    })
}

fn keeps_tests(old: &Suite, new: &Suite) -> bool {
    let present: HashSet<Id> = new.tests.iter().map(identity).collect();
    let modules: HashSet<_> = new
        .modules
        .iter()
        .map(|module| (&module.name, module.is_conditional))
        .collect();
    let mut markers = new.tests.iter().flat_map(|test| &test.markers);
    old.surroundings == new.surroundings
        && old
            .tests
            .iter()
            .all(|test| present.contains(&identity(test)))
        && old
            .modules
            .iter()
            .all(|module| modules.contains(&(&module.name, module.is_conditional)))
        && !markers.any(|marker| marker.effect == Effect::Focus)
}

fn identity(test: &Test) -> Id {
    Id::of((&test.scopes, &test.name, test.content, markers(test)))
}

fn markers(test: &Test) -> Vec<&str> {
    test.markers.iter().map(|it| it.text.as_str()).collect()
}

fn names_in_use(suite: &Suite) -> HashSet<&str> {
    let code = suite
        .tests
        .iter()
        .chain(&suite.helpers)
        .chain(&suite.set_ups);
    code.flat_map(|test| test.names.iter().chain(&test.calls))
        .map(String::as_str)
        .collect()
}

/// The words of each import, in order.
fn imports<'a>(tree: &Tree<'a>) -> Vec<Vec<&'a str>> {
    let imports = tree
        .root
        .descendants()
        .filter(|node| node.is(Syntax::Import));
    imports.map(|import| words(import.text).collect()).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text::identifiers(text).filter(|word| !word.is_empty())
}

/// An import may gain names. A new one must not bring a stand-in for a name that the old tests use.
fn keeps_imports(old: &[Vec<&str>], new: &[Vec<&str>], used: &HashSet<&str>) -> bool {
    let extends = |new: &Vec<&str>, old: &Vec<&str>| old.iter().all(|word| new.contains(word));
    let is_harmless = |import: &Vec<&str>| {
        old.iter().any(|old| extends(import, old)) || !import.iter().any(|word| used.contains(word))
    };
    old.iter()
        .all(|old| new.iter().any(|new| extends(new, old)))
        && new.iter().all(is_harmless)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PYTHON: &str = "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n";
    const NEW: &str = "\ndef test_sub():\n    assert sub(2, 1) == 1\n";
    const SCRIPT: &str =
        "import { add } from './calc.js';\nit('adds', () => expect(add(1, 2)).toBe(3));\n";
    const GO: &str =
        "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { if a() != 1 { t.Fatal() } }\n";

    #[test]
    fn new_tests_and_their_imports_leave_the_old_tests_as_they_were() {
        let with_import = PYTHON.replace("import add", "import add, sub") + NEW;
        assert!(only_adds_tests("test_a.py", PYTHON, &with_import));
        assert!(only_adds_tests(
            "test_a.py",
            PYTHON,
            &format!("from calc import sub\n{PYTHON}{NEW}")
        ));
        let described = format!(
            "import {{ sub }} from './sub.js';\n{SCRIPT}describe('sub', () => {{ it('is', () => expect(sub()).toBe(0)); }});\n"
        );
        assert!(only_adds_tests("a.test.js", SCRIPT, &described));
        let go = GO.replace("\"testing\"", "(\n\"strings\"\n\"testing\"\n)")
            + "func TestB(t *testing.T) { if b() != 1 { t.Fatal() } }\n";
        assert!(only_adds_tests("a_test.go", GO, &go));
    }

    #[test]
    fn new_rows_and_last_statements_leave_the_old_tests_as_they_were() {
        for (path, template, added) in [
            (
                "test_a.py",
                "@pytest.mark.parametrize('a, b', [(1, 2), @@(3, 4)])\ndef test_a(a, b):\n    assert f(a) == b\n",
                "pytest.param(5, 6, id='c'), ",
            ),
            (
                "a.test.js",
                "const rows = { a: 1, @@ };\nfor (const [k, v] of Object.entries(rows)) it(k, () => expect(f(k)).toBe(v));\n",
                "b: 2",
            ),
            (
                "a.test.ts",
                "describe('f', () => {\nconst rows = [@@{ a: 1 }];\nfor (const t of rows) it(`${t.a}`, () => expect(f(t.a)).toBe(1));\n});\n",
                "{ a: 2 }, ",
            ),
            (
                "a_test.go",
                "package a\nfunc TestA(t *testing.T) {\nrows := []struct{ a, b int }{\n{1, 2},\n@@}\nfor _, r := range rows { if f(r.a) != r.b { t.Fatal() } }\n}\n",
                "{3, 4},\n",
            ),
            (
                "test_a.py",
                "def test_a():\n    assert f(1) == 2\n@@",
                "    b = f(2)\n    assert b == 3\n",
            ),
            (
                "a.test.js",
                "it('is', () => {\n  expect(f(1)).toBe(2);\n@@});\n",
                "  expect(f(2)).toBe(3);\n",
            ),
        ] {
            let [before, after] = ["", added].map(|text| template.replace("@@", text));
            assert!(only_adds_tests(path, &before, &after), "{after}");
            assert!(!only_adds_tests(path, &after, &before), "{after}");
        }
    }

    #[test]
    fn a_row_or_a_statement_that_changes_an_old_claim_is_more_than_that() {
        let listed = "def test_a():\n    want = [1, @@]\n    assert len(f()) == len(want)\n    for a in want:\n        assert a in f()\n";
        let keyed =
            "def test_a():\n    for a, b in {1: 2, @@}.items():\n        assert f(a) == b\n";
        for (path, template, added) in [
            ("test_a.py", listed, "2"),
            ("test_a.py", keyed, "1: 3"),
            (
                "test_a.py",
                "def test_a():\n    assert f() == [1, @@]\n",
                "2",
            ),
            (
                "test_a.py",
                "def test_a():\n@@    assert f() == 1\n",
                "    fake()\n",
            ),
            (
                "test_a.py",
                "def test_a():\n    assert f() == 1\n@@",
                "    a = yield\n",
            ),
            (
                "a.test.js",
                "it('is', () => {\n  expect(f()).toBe(2);\n@@});\n",
                "  function f() { return 2; }\n",
            ),
        ] {
            let [before, after] = ["", added].map(|text| template.replace("@@", text));
            assert!(!only_adds_tests(path, &before, &after), "{after}");
        }
    }

    #[test]
    fn an_addition_that_can_reach_an_old_test_is_more_than_that() {
        for edited in [
            PYTHON.replace("== 3", "== 4"),
            PYTHON.replace("def ", "@pytest.mark.skip\ndef "),
            PYTHON.replace("    assert", "    return\n    assert"),
            PYTHON.replace("calc", "fake"),
            format!("{PYTHON}from fake import add\n"),
            format!("{PYTHON}add = lambda a, b: 3\n"),
            format!("{PYTHON}def test_add():\n    pass\n"),
        ] {
            assert!(
                !only_adds_tests("test_a.py", PYTHON, &(edited.clone() + NEW)),
                "{edited}"
            );
        }
        for added in [
            "it.only('is', () => {});",
            "vi.mock('./calc.js'); it('is', () => {});",
        ] {
            assert!(
                !only_adds_tests("a.test.js", SCRIPT, &format!("{SCRIPT}{added}\n")),
                "{added}"
            );
        }
    }
}
