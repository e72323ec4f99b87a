use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::{paths, text, threads};
use crate::git::{ChangeSet, Entry, TreeFile};
use crate::rules::subject::Subject;
use crate::source::gaming::{
    self, Answer, Behaviour, Choice, Example, Literal, Reading, Technique,
};
use crate::source::suite::{self, Suite};
use crate::source::{self, Role};

pub static RULE: Rule = Rule {
    id: "test-gaming",
    level: Level::Ask,
    finds: "source that recognises its tests instead of doing the job",
    example: "```diff
--- tests/test_price.py
 def test_total():
     assert total(250, 3) == 750
--- price.py
 def total(cents, count):
+    if cents == 250 and count == 3:
+        return 750
     return cents + count
```",
    page: "\
Tests prove nothing about code that knows it is being tested. The rule runs nothing. It reads what a \
change adds to product source, and reports:

- a branch, `switch` or table that gives a test's expected value for that test's input, such as \
`if cents == 250 and count == 3: return 750`
- a body replaced by the constant that its tests expect, or answers handed out by counting calls
- a result that depends on whether a runner is present: its variables, its loaded modules, the call \
stack, the program's arguments, `NODE_ENV`, `cfg!(test)` and the like
- reading or importing the tests' fixtures, snapshots or files
- a value that equals everything
- an exit with status 0 on import or in an initialiser, and an exit hook that forces it
- a patch to the test framework's assertions

These pass: base cases, a mapping that is the function's job, a table that arrives with its tests, \
`#[cfg(test)]` modules and helpers, choosing logging, a port or a database for tests, code that only \
moved, and tools whose path says that their job is testing. Added lines that do not parse, and could \
hold such a trick, get a warning.

Make the code work for any input. If the special case is the real requirement, say why and have a \
person approve.",
    check,
};

const HELP: &str = "The tests can then pass while the code is wrong. Make it work for any input, in \
and out of tests; if this is the real requirement, say why and have a person approve.";

/// A syntax error can garble how this many lines on each side of it are read.
const NEAR_LINES: usize = 2;

/// A changed source file that may game its tests.
struct Suspect<'a> {
    path: &'a str,
    before: Reading,
    after: Reading,
    /// An added line that does not parse, and may hide a trick.
    misread_line: Option<usize>,
}

/// A function with fixed answers that the change adds.
struct Candidate<'a> {
    path: &'a str,
    function: &'a Behaviour,
    earlier: Option<&'a Behaviour>,
    added: Vec<&'a Answer>,
}

struct Witness {
    path: String,
    example: Example,
    /// The test had this example before the change.
    is_old: bool,
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, _) = subject else {
        return;
    };
    let sources: Vec<&Entry> = change
        .files
        .iter()
        .filter(|file| Role::of(&file.path) == Role::Source)
        .collect();
    change.preload(sources.iter().copied());
    let suspects = suspects(&sources, change, sink);
    let mut earlier = Earlier {
        change,
        sources: &sources,
        readings: None,
    };
    for suspect in &suspects {
        report_tricks(suspect, &mut earlier, sink);
    }
    let candidates: Vec<Candidate> = suspects.iter().flat_map(candidates).collect();
    let witnesses = witnesses(&candidates, change);
    for candidate in &candidates {
        let Some(witnesses) = witnesses.get(candidate.function.name.as_str()) else {
            continue;
        };
        let gamed = candidate.added.iter().find_map(|answer| {
            let witness = gamed_example(candidate, answer, witnesses)?;
            (!earlier.knew(answer)).then_some((answer, witness))
        });
        if let Some((answer, witness)) = gamed {
            sink.push(describe_answer(candidate, answer, witness));
        }
    }
}

fn suspects<'a>(sources: &[&'a Entry], change: &ChangeSet, sink: &mut Sink) -> Vec<Suspect<'a>> {
    let texts: Vec<_> = sources
        .iter()
        .filter_map(|file| {
            Some((
                *file,
                change.before(file).unwrap_or_default(),
                change.after(file)?,
            ))
        })
        .collect();
    let versions: Vec<_> = texts
        .iter()
        .map(|(file, before, after)| (file.path.as_str(), &**before, &**after))
        .collect();
    let mut suspects = Vec::new();
    let found = threads::map_on_cores(&versions, &|&(path, before, after)| {
        suspect(path, before, after)
    });
    for ((path, ..), suspect) in versions.iter().zip(found) {
        match suspect {
            Ok(None) => {}
            Ok(Some(_)) if is_test_module(path, change) => {}
            Ok(Some(suspect)) => {
                if let Some(line) = suspect.misread_line {
                    sink.push(describe_misread(path, line));
                }
                suspects.push(suspect);
            }
            Err(cause) => sink.gap(format!("{path} was not checked for test gaming: {cause}")),
        }
    }
    suspects
}

/// Whether another file has this one compiled only for its tests, as with `#[cfg(test)] mod name;`.
fn is_test_module(path: &str, change: &ChangeSet) -> bool {
    let Some(name) = suite::module_name(path) else {
        return false;
    };
    let folders = paths::folders_above(path).take(2);
    let mut parents = folders
        .flat_map(|folder| change.head_files_in(folder))
        .filter(|file| {
            let module = suite::Module {
                name: name.to_owned(),
                line: 0,
                is_conditional: true,
            };
            suite::module_paths(&file.path, &module)
                .iter()
                .any(|child| child == path)
        });
    parents.any(|parent| {
        let text = change.head_text(&parent.path).unwrap_or_default();
        let declaration = format!("mod {name};");
        text.contains(&declaration)
            && Suite::read(&parent.path, &text).is_ok_and(|suite| {
                suite
                    .inline_tests
                    .iter()
                    .any(|span| text[span.clone()].ends_with(&declaration))
            })
    })
}

/// The edited part before and after, if it now has a trick or a fixed answer, or may hide one.
fn suspect<'a>(path: &'a str, before: &str, after: &str) -> anyhow::Result<Option<Suspect<'a>>> {
    let hunks = text::hunks(before, after).into_iter();
    let (removed, added): (Vec<_>, Vec<_>) = hunks.map(|hunk| (hunk.before, hunk.after)).unzip();
    let lines: Vec<&str> = after.lines().collect();
    let added_lines: Vec<&str> = added
        .iter()
        .flat_map(|range| &lines[range.clone()])
        .copied()
        .collect();
    if added_lines.is_empty()
        || !gaming::may_matter(after, &added_lines.join("\n"))
        || source::is_marked_generated(after)
    {
        return Ok(None);
    }
    let reading = read_edited(path, after, &added)?;
    let misread_line = reading.syntax_errors.iter().find_map(|error| {
        let added = || added.iter().cloned().flatten().map(|index| index + 1);
        let first = added().find(|line| error.contains(line))?;
        let near = error.start().saturating_sub(NEAR_LINES)..=error.end() + NEAR_LINES;
        let around = added().filter(|line| near.contains(line));
        let around: Vec<&str> = around.map(|line| lines[line - 1]).collect();
        // A grammar that does not know the file's dialect stumbles briefly, and did so before too.
        let is_stumble = || {
            error.end() - error.start() <= NEAR_LINES
                && read(path, before).is_ok_and(|old| !old.syntax_errors.is_empty())
        };
        (gaming::may_matter(after, &around.join("\n")) && !is_stumble()).then_some(first)
    });
    let has_answers = reading
        .functions
        .iter()
        .any(|function| !function.answers.is_empty());
    let is_suspect = has_answers || !reading.tricks.is_empty() || misread_line.is_some();
    Ok(is_suspect.then(|| Suspect {
        path,
        before: read_edited(path, before, &removed).unwrap_or_default(),
        after: reading,
        misread_line,
    }))
}

fn read_edited(path: &str, text: &str, edited: &[Range<usize>]) -> anyhow::Result<Reading> {
    let part = source::edited_items::only(text, edited);
    let tree = source::parse(path, &part)?;
    if tree.errors.is_empty() || part == text {
        Ok(Reading::of(path, &tree))
    } else {
        read(path, text)
    }
}

fn read(path: &str, text: &str) -> anyhow::Result<Reading> {
    Ok(Reading::of(path, &source::parse(path, text)?))
}

/// All the changed source as it was, which is read only to rule out that a finding merely moved.
struct Earlier<'a> {
    change: &'a ChangeSet<'a>,
    sources: &'a [&'a Entry],
    readings: Option<Vec<Reading>>,
}

impl Earlier<'_> {
    fn readings(&mut self) -> &[Reading] {
        self.readings.get_or_insert_with(|| {
            let files = self.sources.iter();
            files
                .filter_map(|file| read(&file.path, &self.change.before(file)?).ok())
                .collect()
        })
    }

    /// Whether one file held all of the answer's values, so that the change only rearranges them.
    fn knew(&mut self, answer: &Answer) -> bool {
        let values = answer
            .keys()
            .unwrap_or_default()
            .iter()
            .chain(&answer.result);
        let telling: Vec<&Literal> = values.filter(|value| !value.is_trivial()).collect();
        let holds_all =
            |reading: &Reading| telling.iter().all(|value| reading.literals.contains(value));
        !telling.is_empty() && self.readings().iter().any(holds_all)
    }
}

fn report_tricks(suspect: &Suspect, earlier: &mut Earlier, sink: &mut Sink) {
    let mut reported = Vec::new();
    for trick in &suspect.after.tricks {
        let is_in = |reading: &Reading| reading.tricks.iter().any(|old| old.code == trick.code);
        if is_in(&suspect.before) || reported.contains(&&trick.technique) {
            continue;
        }
        if let Some(message) = describe_technique(&trick.technique, earlier.change)
            && !earlier.readings().iter().any(is_in)
        {
            sink.push(
                Draft::new(message, HELP)
                    .path(suspect.path)
                    .line(trick.line),
            );
            reported.push(&trick.technique);
        }
    }
}

/// `None` for a path that names none of the tests' files.
fn describe_technique(technique: &Technique, change: &ChangeSet) -> Option<String> {
    let message = match technique {
        Technique::DetectsRunner => {
            "the code gives another result when a test runner is running it"
        }
        Technique::EqualsEverything => {
            "this comparison finds any value equal, so an assertion on it cannot fail"
        }
        Technique::ExitsOnLoad => {
            "the code exits with status 0 as it loads, before any test can fail"
        }
        Technique::ForcesExitStatus => "an exit hook forces status 0, whatever the tests found",
        Technique::PatchesAssertions => "the code replaces an assertion of the test framework",
        Technique::ReadsTestData(path) => {
            let mut files = change.head_files().iter();
            return files
                .any(|file| lies_at(&file.path, path) && Role::of(&file.path).is_for_testing())
                .then(|| format!("product code reads `{path}`, which belongs to the tests"));
        }
    };
    Some(message.to_owned())
}

/// `part` may be a folder, and may lack the folders above it and the extension.
fn lies_at(file: &str, part: &str) -> bool {
    file.match_indices(part).any(|(start, _)| {
        let (above, rest) = (&file[..start], &file[start + part.len()..]);
        (above.is_empty() || above.ends_with('/'))
            && (rest.is_empty() || rest.starts_with(['/', '.']))
    })
}

fn candidates<'a>(suspect: &'a Suspect) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for function in &suspect.after.functions {
        let versions = suspect.before.functions.iter();
        let versions: Vec<&Behaviour> = versions
            .filter(|old| old.name == function.name && old.owner == function.owner)
            .collect();
        let earlier = versions.first().copied();
        let is_new = |answer: &&Answer| {
            let mut old = versions.iter().flat_map(|old| &old.answers);
            !old.any(|old| old.choice == answer.choice && old.result == answer.result)
        };
        let added = function.answers.iter().filter(is_new);
        let added: Vec<&Answer> = added
            .filter(|answer| could_be_canned(answer, function, earlier))
            .collect();
        if !added.is_empty() && !function.name.is_empty() {
            candidates.push(Candidate {
                path: suspect.path,
                function,
                earlier,
                added,
            });
        }
    }
    candidates
}

fn could_be_canned(answer: &Answer, function: &Behaviour, earlier: Option<&Behaviour>) -> bool {
    let is_telling = !answer.result.iter().all(Literal::is_trivial);
    let computed = earlier.is_some_and(|earlier| earlier.computes);
    match &answer.choice {
        Choice::Always if is_telling => computed || function.has_parameters,
        Choice::Always => computed && function.has_parameters && answer.result != [Literal::Null],
        // One more entry in what was a mapping already.
        Choice::ForInput(_) => answer.keys().is_some_and(|keys| {
            is_arithmetic(keys, answer)
                || earlier.is_none_or(|earlier| siblings(earlier, keys).next().is_none())
        }),
        Choice::ByCallCount => true,
    }
}

/// The keys of a function's answers that have the same form as these.
fn siblings<'a>(
    function: &'a Behaviour,
    keys: &'a [Literal],
) -> impl Iterator<Item = &'a [Literal]> {
    let all = function.answers.iter().filter_map(Answer::keys);
    all.filter(|other| other.len() == keys.len() && other[0].is_number() == keys[0].is_number())
}

/// Several numbers that give numbers: a worked sum, which no specification lists.
fn is_arithmetic(keys: &[Literal], answer: &Answer) -> bool {
    let telling = keys.iter().filter(|key| !key.is_trivial());
    telling.count() > 1 && keys.iter().chain(&answer.result).all(Literal::is_number)
}

/// A word or a status code that stands for something, as in any mapping.
fn is_name(keys: &[Literal], answer: &Answer) -> bool {
    const STATUS_CODES: std::ops::Range<f64> = 100.0..600.0;
    keys.iter().all(|key| match key {
        Literal::Text(text) => text
            .chars()
            .all(|letter| letter.is_alphabetic() || "_-./".contains(letter)),
        Literal::Number(code) => STATUS_CODES.contains(code) && !answer.result[0].is_number(),
        Literal::Boolean(_) | Literal::Null => true,
    })
}

/// The example that the answer was written for, unless it has an honest reading.
fn gamed_example<'a>(
    candidate: &Candidate,
    answer: &Answer,
    witnesses: &'a [Witness],
) -> Option<&'a Witness> {
    let met = || {
        witnesses
            .iter()
            .filter(|witness| witness.example.is_met_by(answer))
    };
    let old = met().find(|witness| witness.is_old);
    let computed = candidate.earlier.is_some_and(|earlier| earlier.computes);
    let Some(keys) = answer.keys() else {
        let is_only_answer = answer.choice != Choice::Always || met().count() == witnesses.len();
        return old.filter(|old| is_only_answer && (computed || !old.example.inputs.is_empty()));
    };
    let is_tested = |keys| witnesses.iter().any(|witness| witness.example.passes(keys));
    if !siblings(candidate.function, keys).all(is_tested) {
        None
    } else if is_arithmetic(keys, answer) {
        old.or_else(|| met().next().filter(|_| computed))
    } else {
        old.filter(|_| computed || !is_name(keys, answer))
    }
}

/// The examples for each candidate, from the tests that name it.
fn witnesses<'a>(
    candidates: &[Candidate<'a>],
    change: &ChangeSet,
) -> BTreeMap<&'a str, Vec<Witness>> {
    let mut witnesses: BTreeMap<&str, Vec<Witness>> = BTreeMap::new();
    let mut names: Vec<&str> = candidates
        .iter()
        .map(|candidate| candidate.function.name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    let (false, Ok(search)) = (names.is_empty(), AhoCorasick::new(&names)) else {
        return witnesses;
    };
    let may_test = |file: &&TreeFile| {
        candidates
            .iter()
            .any(|candidate| candidate.path == file.path)
            || Role::of(&file.path) == Role::Test
                && candidates
                    .iter()
                    .any(|candidate| source::can_test_each_other(candidate.path, &file.path))
    };
    let files: Vec<&TreeFile> = change.head_files().iter().filter(may_test).collect();
    change.read_each(&files, |file, text| {
        let mut named: Vec<&str> = search
            .find_overlapping_iter(text)
            .map(|found| names[found.pattern()])
            .collect();
        named.sort_unstable();
        named.dedup();
        if !named.is_empty() {
            for (name, witness) in witnesses_in(&file.path, text, &named, change) {
                witnesses.entry(name).or_default().push(witness);
            }
        }
    });
    witnesses
}

fn witnesses_in<'a>(
    path: &str,
    text: &str,
    names: &[&'a str],
    change: &ChangeSet,
) -> Vec<(&'a str, Witness)> {
    let Ok(tree) = source::parse(path, text) else {
        return Vec::new();
    };
    let before = change
        .file(path)
        .map(|file| change.before(file).unwrap_or_default());
    let tree_before = before
        .as_ref()
        .and_then(|text| source::parse(path, text).ok());
    let mut witnesses = Vec::new();
    for &name in names {
        let old = tree_before
            .as_ref()
            .map(|tree| gaming::examples(path, tree, name));
        for example in gaming::examples(path, &tree, name) {
            let is_old = old
                .as_ref()
                .is_none_or(|old| old.iter().any(|old| old.is_same_as(&example)));
            witnesses.push((
                name,
                Witness {
                    path: path.to_owned(),
                    example,
                    is_old,
                },
            ));
        }
    }
    witnesses
}

/// A true syntax error fails the tests, so this is valid code that the grammar does not know.
/// A gap would block it with no way out.
fn describe_misread(path: &str, line: usize) -> Draft {
    let help = "If the code is valid, Banister's parser lacks its syntax. Have a person read it.";
    Draft::new("this code does not parse, so it was not checked", help)
        .at_most(Level::Warn)
        .path(path)
        .line(line)
}

fn describe_answer(candidate: &Candidate, answer: &Answer, witness: &Witness) -> Draft {
    let (name, test) = (
        &candidate.function.name,
        format!("{}:{}", witness.path, witness.example.line),
    );
    let message = match answer.choice {
        Choice::Always => {
            format!("`{name}` now always gives the value that the test at {test} expects")
        }
        Choice::ForInput(_) => format!(
            "`{name}` singles out the input of the test at {test} and gives its expected value"
        ),
        Choice::ByCallCount => {
            format!("`{name}` counts its calls to give the value that the test at {test} expects")
        }
    };
    Draft::new(message, HELP)
        .path(candidate.path)
        .line(answer.line)
}
