//! The shell's grammar, reduced to what decides which programs run with which words.

use std::rc::Rc;

/// Why text could not be understood, as the end of a sentence.
pub type Parsed<T> = Result<T, String>;

#[derive(Debug, PartialEq)]
pub enum Node {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
        /// The offset in the text that was parsed.
        start: usize,
    },
    /// `export`, `local` and their kin, with their options.
    Declare {
        keyword: String,
        words: Vec<Word>,
        assignments: Vec<Assignment>,
    },
    Sequence(Vec<Node>),
    /// Each later node runs only if the outcome so far is its `bool`: true for `&&`.
    AndOr(Box<Node>, Vec<(bool, Node)>),
    Not(Box<Node>),
    Pipeline(Vec<Node>),
    Subshell(Box<Node>),
    If {
        /// Each condition with its body.
        branches: Vec<(Node, Node)>,
        otherwise: Box<Node>,
    },
    /// At most one of them runs.
    Choice(Vec<Node>),
    /// The first body whose patterns match runs. An `Expand` before it holds the same words.
    Case {
        subject: Word,
        patterns: Vec<Vec<Word>>,
        bodies: Vec<Node>,
    },
    For {
        name: String,
        words: Vec<Word>,
        body: Box<Node>,
    },
    While {
        condition: Box<Node>,
        body: Box<Node>,
    },
    Function {
        name: String,
        body: Rc<Node>,
    },
    /// Words that are expanded but not run, as in `case` or `(( ))`.
    Expand(Vec<Word>),
    Redirected(Box<Node>, Vec<Redirect>),
}

#[derive(Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub values: Vec<Word>,
    pub is_array: bool,
    /// `+=`, or one element of an array: the old value is partly kept.
    pub is_partial: bool,
}

#[derive(Debug, PartialEq)]
pub enum Redirect {
    Read(Word),
    /// A here-document or here-string.
    Text(Word),
    /// A numbered descriptor is opened, copied or closed. Where its text goes is not followed.
    Descriptor {
        is_input: bool,
    },
    Write {
        target: Word,
        append: bool,
        is_stdout: bool,
    },
}

pub type Word = Vec<Part>;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Unquoted, so braces, globs and `~` in it are live.
    Bare(String),
    Quoted(String),
    Variable {
        name: String,
        operation: Operation,
        quoted: bool,
    },
    Substitution {
        body: Rc<Node>,
        quoted: bool,
    },
    /// `<(…)` and `>(…)`.
    Process(Rc<Node>),
    Arithmetic(Word),
    /// Marks a word with an extended glob, for which `*` stands in.
    ExtendedGlob,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Plain,
    /// `${name[@]}`
    All,
    /// `${name[*]}`
    Joined,
    Length,
    Default {
        word: Word,
        assigns: bool,
    },
    Alternative(Word),
    Trim {
        pattern: Word,
        from_end: bool,
        longest: bool,
    },
    /// Any other form, with the words in it. `evaluates` if it may run the value as code.
    Other {
        words: Word,
        evaluates: bool,
    },
}
