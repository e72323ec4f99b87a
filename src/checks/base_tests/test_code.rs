//! Compares the tests in two versions of a file.

use std::collections::HashSet;

use crate::source;
use crate::source::suite::{Effect, Id, Suite, Test};
use crate::source::tree::{Syntax, Tree};

/// Whether every old test is still there and runs as it did, so that a run of the new file covers the old.
pub fn only_adds_tests(path: &str, before: &str, after: &str) -> bool {
    let read = |text| {
        let tree = source::parse(path, text)
            .ok()
            .filter(|tree| tree.errors.is_empty())?;
        Some((Suite::of_tree(path, &tree).ok()?, imports(&tree)))
    };
    let (Some((old, old_imports)), Some((new, new_imports))) = (read(before), read(after)) else {
        return false;
    };
    let present: HashSet<Id> = new.tests.iter().map(identity).collect();
    let modules: HashSet<_> = new
        .modules
        .iter()
        .map(|module| (&module.name, module.is_conditional))
        .collect();
    let mut markers = new.tests.iter().flat_map(|test| &test.markers);
    old.surroundings == new.surroundings
        && new.tests.len() + new.modules.len() > old.tests.len() + old.modules.len()
        && old
            .tests
            .iter()
            .all(|test| present.contains(&identity(test)))
        && old
            .modules
            .iter()
            .all(|module| modules.contains(&(&module.name, module.is_conditional)))
        && !markers.any(|marker| marker.effect == Effect::Focus)
        && keeps_imports(&old_imports, &new_imports, &names_in_use(&old))
}

fn identity(test: &Test) -> Id {
    let markers: Vec<&str> = test
        .markers
        .iter()
        .map(|marker| marker.text.as_str())
        .collect();
    Id::of((&test.scopes, &test.name, test.content, markers))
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
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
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
