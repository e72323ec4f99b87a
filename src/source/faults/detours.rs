//! Puts many faults into a file at once, each behind a switch, so that one build or one start serves them all.
//!
//! A detour stands at the start of a function. While its switch is on, it runs a copy of the function's
//! body that has the fault. The rest of the file stays as it is.

use std::ops::{Range, RangeInclusive};

use super::Fault;
use super::spelling::Switching;
use crate::base::text;
use crate::source::languages::Language;
use crate::source::suite::Test;
use crate::source::tree::{Node, Part, Syntax};

/// The copies in one file. More would slow a build by more than they save.
const MAX_COPIED_BYTES: usize = 256 << 10;

/// What a language needs to write a detour.
pub struct Detour<'a> {
    pub file: &'a Node<'a>,
    pub function: &'a Node<'a>,
    pub body: &'a Node<'a>,
    /// The body's text with the fault in it.
    pub broken: &'a str,
    pub number: usize,
    /// For compiled code: a string literal with the path of a file that exists while the switch is on.
    pub flag: &'a str,
}

impl Detour<'_> {
    /// The function's result as it is declared, or the empty text.
    pub fn result(&self) -> &str {
        super::candidates::declared_result(self.function).unwrap_or_default()
    }

    /// Puts code after the body's opening brace.
    pub fn at_start(&self, text: String) -> Insertion {
        let at = self.body.start + 1;
        Insertion { at, text }
    }
}

pub struct Insertion {
    pub at: usize,
    pub text: String,
}

pub struct Switched {
    pub text: String,
    /// The faults that got a detour.
    pub placed: Vec<Placed>,
}

pub struct Placed {
    pub number: usize,
    /// Where its function starts. A call takes only one of a function's detours.
    pub function: usize,
    /// Those of the detour in the new text.
    pub lines: RangeInclusive<usize>,
}

pub fn switching(path: &str) -> Option<&'static Switching> {
    Language::of(path)?.faults.switching.as_ref()
}

/// `flags` is the folder of the files that turn the switches on, each named by its fault's number.
pub fn with_detours(path: &str, code: &str, faults: &[(usize, &Fault)], flags: &str) -> Switched {
    let (mut insertions, mut placed, mut copied) = (Vec::new(), Vec::new(), 0);
    if let Some(Switching::Flag(write) | Switching::Hook(write)) = switching(path)
        && let Ok(tree) = crate::source::parse(path, code)
    {
        for &(number, fault) in faults {
            let flag = serde_json::Value::from(format!("{flags}/{number}")).to_string();
            let mut functions = functions_around(&tree.root, &fault.span).into_iter().rev();
            let found = functions.find_map(|(function, body)| {
                let (start, end) = (body.start, body.span().end);
                let (before, after) = (&code[start..fault.span.start], &code[fault.span.end..end]);
                let written = write(&Detour {
                    file: &tree.root,
                    function,
                    body,
                    broken: &[before, &fault.replacement, after].concat(),
                    number,
                    flag: &flag,
                });
                (!written.is_empty()).then_some((function.start, written))
            });
            let Some((function, written)) = found else {
                continue;
            };
            copied += written[0].text.len();
            if copied > MAX_COPIED_BYTES {
                break;
            }
            placed.push((number, function, insertions.len()));
            insertions.extend(written);
        }
    }
    let (text, lines) = insert(code, &insertions);
    let placed = placed.into_iter().map(|(number, function, index)| Placed {
        number,
        function,
        lines: lines[index].clone(),
    });
    Switched {
        text,
        placed: placed.collect(),
    }
}

/// A file of JavaScript tests, in which the hook can repeat these. Each has a number by which the hook names it.
pub fn with_repeats(path: &str, code: &str, tests: &[(usize, &Test)]) -> String {
    let Ok(tree) = crate::source::parse(path, code) else {
        return code.to_owned();
    };
    let mut insertions = Vec::new();
    for call in tree.root.descendants().filter(|node| node.is(Syntax::Call)) {
        if let Some(callback) = call.arguments().filter(|it| it.is(Syntax::Lambda)).last()
            && let Some((number, _)) = tests.iter().find(|(_, test)| test.lines == call.lines())
        {
            insertions.push(Insertion {
                at: callback.start,
                text: format!("globalThis.process.banister.repeat({number}, "),
            });
            insertions.push(Insertion {
                at: callback.span().end,
                text: ")".to_owned(),
            });
        }
    }
    insert(code, &insertions).0
}

/// With their bodies, outermost first.
fn functions_around<'n>(root: &'n Node, span: &Range<usize>) -> Vec<(&'n Node<'n>, &'n Node<'n>)> {
    let holds = |node: &&Node| node.start <= span.start && span.end <= node.span().end;
    let path = std::iter::successors(Some(root), |node| node.children.iter().find(holds));
    path.filter(|node| matches!(node.syntax, Syntax::Function | Syntax::Lambda))
        .filter_map(|function| Some((function, function.child(Part::Body).filter(holds)?)))
        .collect()
}

/// The new text, and the lines that each insertion has in it.
fn insert(code: &str, insertions: &[Insertion]) -> (String, Vec<RangeInclusive<usize>>) {
    let mut order: Vec<usize> = (0..insertions.len()).collect();
    order.sort_by_key(|&index| insertions[index].at);
    let (mut written, mut lines) = (String::new(), vec![1..=1; insertions.len()]);
    let (mut done, mut line) = (0, 1);
    for index in order {
        let Insertion { at, text: added } = &insertions[index];
        let first = line + text::line_number(&code[done..], at - done) - 1;
        line = first + added.matches('\n').count();
        lines[index] = first..=line;
        written.extend([&code[done..*at], added]);
        done = *at;
    }
    (written + &code[done..], lines)
}
