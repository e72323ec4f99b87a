//! Reads two versions of a test file without the bodies of the tests that a change leaves alone.
//!
//! Most changes add or edit a few tests in a long file. The others are told by layout, which can
//! mislead, so the result counts only if the parser confirms it.

use std::collections::HashSet;
use std::ops::Range;

use super::{Id, Suite, Test, frameworks, is_sign};
use crate::base::text;
use crate::source::{Role, indented};

/// Starts the name of the function whose call stands for a body.
const STAND_IN: &str = "unedited_";

/// `None` if the whole file must be read: the change touches what the tests share, or loses one.
pub fn versions(path: &str, before: &str, after: &str) -> Option<[Suite; 2]> {
    // Offsets move, and in a source file they are needed to tell the tests from the product.
    if !Role::of(path).is_for_testing() {
        return None;
    }
    let signs = frameworks(path)?.signs;
    let lines = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut bodies: [Vec<Range<usize>>; 2] = Default::default();
    for [old, new] in unedited_runs(before, after, [lines[0].len(), lines[1].len()]) {
        for body in test_bodies(&lines[0][old.clone()], signs) {
            bodies[0].push(old.start + body.start..old.start + body.end);
            bodies[1].push(new.start + body.start..new.start + body.end);
        }
    }
    if bodies[0].is_empty() {
        return None;
    }
    let read = |side: usize| {
        let suite = Suite::read(path, &without(&lines[side], &bodies[side])).ok()?;
        let abridged = suite.tests.iter().filter(|test| has_stand_in(test)).count();
        (suite.syntax_errors.is_empty() && abridged == bodies[side].len()).then(|| Suite {
            inline_tests: Vec::new(),
            ..suite
        })
    };
    let (old, new) = (read(0)?, read(1)?);
    let title = |test: &Test| Id::of((&test.scopes, &test.name));
    let titles: HashSet<Id> = new.tests.iter().map(title).collect();
    let keeps_all = new.tests.len() >= old.tests.len()
        && old.tests.iter().all(|test| titles.contains(&title(test)));
    (keeps_all && old.surroundings == new.surroundings).then_some([old, new])
}

/// The lines between the edits, in each version.
fn unedited_runs(before: &str, after: &str, lengths: [usize; 2]) -> Vec<[Range<usize>; 2]> {
    let mut runs = Vec::new();
    let (mut old, mut new) = (0, 0);
    for hunk in text::hunks(before, after) {
        runs.push([old..hunk.before.start, new..hunk.after.start]);
        (old, new) = (hunk.before.end, hunk.after.end);
    }
    runs.push([old..lengths[0], new..lengths[1]]);
    runs
}

/// The bodies of the tests that begin and end within these lines.
fn test_bodies(lines: &[&str], signs: &[&str]) -> Vec<Range<usize>> {
    let mut starts = Vec::from_iter((0..lines.len()).filter(|at| is_sign(lines[*at], signs)));
    starts.push(lines.len());
    // A group does not end before its first test begins, so only tests are found.
    let bodies = starts.windows(2).filter_map(|pair| {
        let body = indented::body(&lines[pair[0]..lines.len().min(pair[1] + 1)])?;
        Some(pair[0] + body.start..pair[0] + body.end)
    });
    bodies.collect()
}

/// Puts a call in place of each body. Everything else keeps its line.
fn without(lines: &[&str], bodies: &[Range<usize>]) -> String {
    let (mut kept, mut next) = (String::new(), 0);
    for body in bodies {
        kept.extend(lines[next..body.start].iter().copied());
        let code = &lines[body.clone()];
        // The same body gets the same name, so that equal tests stay equal.
        let call = format!("{STAND_IN}{}();", Id::of(code));
        kept.push_str(&indented::stand_in(code, &call));
        next = body.end;
    }
    kept.extend(lines[next..].iter().copied());
    kept
}

fn has_stand_in(test: &Test) -> bool {
    test.calls.iter().any(|name| name.starts_with(STAND_IN))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file's name, its frame around the tests, and a test's frame around its body.
    const LAYOUTS: &[(&str, &str, &str)] = &[
        (
            "a.test.ts",
            "describe('a', () => {\nTESTS})\n",
            "  it('NAME', () => {\nBODY  })\n",
        ),
        (
            "test_a.py",
            "class TestA:\nTESTS\n\nx = 1\n",
            "  def test_NAME(self):\nBODY",
        ),
        (
            "a_test.go",
            "package a\nTESTS",
            "func TestNAME(t *testing.T) {\nBODY}\n",
        ),
        (
            "tests/a.rs",
            "mod sums {\nTESTS}\n",
            "  #[test]\n  fn NAME() {\nBODY  }\n",
        ),
        (
            "ATest.java",
            "class ATest {\nTESTS}\n",
            "  @Test\n  void NAME() {\nBODY  }\n",
        ),
        (
            "ATest.kt",
            "class ATest {\nTESTS}\n",
            "  @Test\n  fun NAME() {\nBODY  }\n",
        ),
        (
            "ATests.cs",
            "class ATests {\nTESTS}\n",
            "  [Fact]\n  public void NAME()\n  {\nBODY  }\n",
        ),
        (
            "a_spec.rb",
            "describe 'a' do\nTESTS\nend\n",
            "  it 'NAME' do\nBODY  end\n",
        ),
        (
            "ATest.php",
            "<?php\nclass ATest extends TestCase {\nTESTS}\n",
            "  public function testNAME()\n  {\nBODY  }\n",
        ),
    ];

    fn file(frame: &str, test: &str, names: &[&str]) -> String {
        let body = "    assertEquals(750, total(250, 3));\n".repeat(4);
        let tests = names.iter().map(|name| test.replace("NAME", name));
        let tests: String = tests.collect();
        frame.replace("TESTS", &tests.replace("BODY", &body))
    }

    #[test]
    fn tests_keep_their_places_in_every_language() {
        for (path, frame, test) in LAYOUTS {
            let before = file(frame, test, &["A", "B"]);
            let after = file(frame, test, &["A", "B", "C"]);
            let [_, abridged] = versions(path, &before, &after).expect(path);
            let whole = Suite::read(path, &after).expect(path);
            let places = |suite: &Suite| {
                let tests = suite.tests.iter().map(|it| (it.name.clone(), it.line()));
                Vec::from_iter(tests)
            };
            assert_eq!(places(&abridged), places(&whole), "{path}");
            assert!(has_stand_in(&abridged.tests[0]), "{path}");
            assert_eq!(abridged.tests[2].content, whole.tests[2].content, "{path}");
        }
    }

    #[test]
    fn what_reaches_beyond_the_edited_tests_needs_the_whole_file() {
        let (path, frame, test) = LAYOUTS[0];
        let before = format!("const limit = 1\n{}", file(frame, test, &["A", "B", "C"]));
        let with_one_less = format!("const limit = 1\n{}", file(frame, test, &["A", "B"]));
        for after in [before.replace("= 1", "= 2"), with_one_less] {
            assert!(versions(path, &before, &after).is_none(), "{after}");
        }
    }

    #[test]
    fn a_test_that_is_only_quoted_is_not_left_out() {
        let (path, _, test) = LAYOUTS[0];
        let before = file("it('lints', () => {\n  lint(`\nTESTS`)\n})\n", test, &["A"]);
        let after = before.replace("lint(", "check(");
        assert!(versions(path, &before, &after).is_none());
    }
}
