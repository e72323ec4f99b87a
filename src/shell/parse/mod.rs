//! The only user of the parser crate. It is not trusted when it says "clean": each word is read
//! again from the source, and source that no word accounts for is a gap.

mod cost;
mod extent;
mod redirects;
pub mod syntax;
pub mod windows;
pub(super) mod words;

use std::ops::Range;
use std::rc::Rc;

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use crate::shell::limits::check_depth;
use extent::{Inside, end_of, outline};
use syntax::{Assignment, Node, Parsed, Part, Word};
use words::{Context, is_name};

pub fn script(source: &str, depth: usize) -> Parsed<Node> {
    check_depth(depth)?;
    let outline = outline(source)?;
    cost::check(&outline)?;
    let parsed = Parser::with_fuel(&outline, 10_000 + source.len() * 4).parse();
    if parsed.is_err() {
        return Err(format!(
            "it does not parse as bash ({})",
            parsed.strict_error()
        ));
    }
    let mut lowering = Lowering {
        source,
        depth,
        covered: Vec::new(),
    };
    let node = lowering.sequence(&parsed.file.body)?;
    lowering.check_coverage()?;
    Ok(node)
}

/// In the place of a program, bash reads these words in another way than the parser crate.
fn check_name(word: &str) -> Parsed<()> {
    match word.split_once('[') {
        _ if word.starts_with("!(") => Err("`!(` could be a glob or a subshell".to_owned()),
        Some((name, rest)) if is_name(name) => end_of(rest, Inside::Brackets).map(drop),
        _ => Ok(()),
    }
}

struct Lowering<'a> {
    source: &'a str,
    depth: usize,
    covered: Vec<Range<usize>>,
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

impl<'a> Lowering<'a> {
    fn text(&mut self, range: Range<usize>) -> Parsed<&'a str> {
        self.covered.push(range.clone());
        self.source
            .get(range)
            .ok_or_else(|| "the parser lost its place".to_owned())
    }

    fn read(&mut self, range: Range<usize>, context: Context) -> Parsed<Word> {
        words::read(self.text(range)?, context, self.depth)
    }

    fn word(&mut self, word: &ast::Word) -> Parsed<Word> {
        self.read(range(word.span), Context::Argument)
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w ast::Word>) -> Parsed<Vec<Word>> {
        words.into_iter().map(|word| self.word(word)).collect()
    }

    fn arithmetic(&mut self, range: Range<usize>) -> Parsed<Node> {
        Ok(Node::Expand(vec![vec![Part::Arithmetic(
            self.read(range, Context::Heredoc)?,
        )]]))
    }

    /// Between the words there may be only keywords, operators and comments.
    fn check_coverage(mut self) -> Parsed<()> {
        const KEYWORDS: &[&str] = &[
            "if", "then", "elif", "else", "fi", "for", "select", "in", "do", "done", "while",
            "until", "case", "esac", "function", "time", "-p", "coproc",
        ];
        self.covered.sort_by_key(|range| range.start);
        self.covered.push(self.source.len()..self.source.len());
        let mut next = 0;
        for range in &self.covered {
            let between = self.source.get(next..range.start).unwrap_or_default();
            let code = between
                .lines()
                .map(|line| line.split('#').next().unwrap_or_default());
            let mut pieces = code.flat_map(|line| {
                line.split(|c: char| {
                    c.is_whitespace() || c.is_ascii_digit() || ";&|(){}[]<>!\\".contains(c)
                })
            });
            if let Some(piece) =
                pieces.find(|piece| !matches!(*piece, "" | "-") && !KEYWORDS.contains(piece))
            {
                return Err(format!(
                    "the text `{}` is not part of any command",
                    crate::secrets::Scanner::default().redact(piece).shorten(12)
                ));
            }
            next = next.max(range.end);
        }
        Ok(())
    }

    fn sequence(&mut self, statements: &ast::StmtSeq) -> Parsed<Node> {
        self.depth += 1;
        check_depth(self.depth)?;
        let nodes = statements
            .stmts
            .iter()
            .map(|statement| self.statement(statement))
            .collect::<Parsed<_>>()?;
        self.check_separators(&statements.stmts)?;
        self.depth -= 1;
        Ok(Node::Sequence(nodes))
    }

    /// The parser crate takes `a (b) c` for three commands, and skips a stray `;`.
    fn check_separators(&self, statements: &[ast::Stmt]) -> Parsed<()> {
        for (index, statement) in statements.iter().enumerate() {
            let is_wrong = match (statement.terminator_span, statements.get(index + 1)) {
                (Some(span), _) => self.source.get(range(span).end..).is_some_and(|rest| {
                    let after = rest.trim_start_matches([' ', '\t']).strip_prefix(';');
                    after.is_some_and(|after| !after.starts_with([';', '&']))
                }),
                (None, Some(next)) => {
                    let between = self
                        .source
                        .get(range(statement.span).end..range(next.span).start);
                    between
                        .is_some_and(|between| between.bytes().all(|byte| b" \t".contains(&byte)))
                        && !self
                            .source
                            .get(..range(next.span).start)
                            .is_some_and(|before| {
                                before.trim_end_matches([' ', '\t']).ends_with('\n')
                            })
                }
                (None, None) => false,
            };
            if is_wrong {
                return Err("a `;` or a bracket stands where bash allows none".to_owned());
            }
        }
        Ok(())
    }

    fn boxed(&mut self, statements: &ast::StmtSeq) -> Parsed<Box<Node>> {
        self.sequence(statements).map(Box::new)
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Parsed<Node> {
        let mut node = self.command(&statement.command)?;
        let mut redirects = Vec::new();
        for redirect in &statement.redirects {
            redirects.extend(self.redirect(redirect)?);
        }
        if !redirects.is_empty() {
            node = Node::Redirected(node.into(), redirects);
        }
        if statement.negated {
            node = Node::Not(node.into());
        }
        if matches!(
            statement.terminator,
            Some(ast::StmtTerminator::Background(_))
        ) {
            node = Node::Subshell(node.into());
        }
        Ok(node)
    }

    fn command(&mut self, command: &ast::Command) -> Parsed<Node> {
        Ok(match command {
            ast::Command::Simple(simple) => {
                let name = Some(&simple.name)
                    .filter(|name| !name.parts.is_empty() && !range(name.span).is_empty());
                check_name(self.source.get(range(simple.name.span)).unwrap_or_default())?;
                Node::Simple {
                    assignments: self.assignments(&simple.assignments)?,
                    words: self.words(name.into_iter().chain(&simple.args))?,
                    start: range(simple.span).start,
                }
            }
            ast::Command::Builtin(builtin) => self.jump(builtin)?,
            ast::Command::Decl(declaration) => self.declaration(declaration)?,
            ast::Command::Binary(binary) => self.chain(binary)?,
            ast::Command::Compound(compound) => self.compound(compound)?,
            ast::Command::Function(function) => {
                let [entry] = &function.header.entries[..] else {
                    return Err(ZSH.to_owned());
                };
                Node::Function {
                    name: self.text(range(entry.word.span))?.to_owned(),
                    body: Rc::new(self.statement(&function.body)?),
                }
            }
            ast::Command::AnonymousFunction(_) => return Err(ZSH.to_owned()),
        })
    }

    fn jump(&mut self, builtin: &ast::BuiltinCommand) -> Parsed<Node> {
        let (name, first, rest, assignments, span) = match builtin {
            ast::BuiltinCommand::Break(it) => {
                ("break", &it.depth, &it.extra_args, &it.assignments, it.span)
            }
            ast::BuiltinCommand::Continue(it) => (
                "continue",
                &it.depth,
                &it.extra_args,
                &it.assignments,
                it.span,
            ),
            ast::BuiltinCommand::Return(it) => {
                ("return", &it.code, &it.extra_args, &it.assignments, it.span)
            }
            ast::BuiltinCommand::Exit(it) => {
                ("exit", &it.code, &it.extra_args, &it.assignments, it.span)
            }
        };
        let start = assignments
            .last()
            .map_or(range(span).start, |last| range(last.span).end);
        if let Some(offset) = self.source.get(start..).and_then(|rest| rest.find(name)) {
            self.covered
                .push(start + offset..start + offset + name.len());
        }
        let mut words = vec![vec![Part::Bare(name.to_owned())]];
        words.extend(self.words(first.iter().chain(rest))?);
        Ok(Node::Simple {
            assignments: self.assignments(assignments)?,
            words,
            start,
        })
    }

    fn declaration(&mut self, declaration: &ast::DeclClause) -> Parsed<Node> {
        self.text(range(declaration.variant_span))?;
        let mut words = Vec::new();
        let mut assignments = self.assignments(&declaration.assignments)?;
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    words.push(self.word(word)?)
                }
                ast::DeclOperand::Name(name) => {
                    words.push(self.read(range(name.span), Context::Loose)?)
                }
                ast::DeclOperand::Assignment(assignment) => {
                    assignments.push(self.assignment(assignment)?)
                }
            }
        }
        Ok(Node::Declare {
            keyword: declaration.variant.to_string(),
            words,
            assignments,
        })
    }

    fn assignments(&mut self, assignments: &[ast::Assignment]) -> Parsed<Vec<Assignment>> {
        assignments
            .iter()
            .map(|assignment| self.assignment(assignment))
            .collect()
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Parsed<Assignment> {
        let name = assignment.target.name.to_string();
        let mut rest = self
            .text(range(assignment.span))?
            .strip_prefix(&name)
            .ok_or("an assignment is quoted in an unusual way")?;
        let mut values = Vec::new();
        if let Some(subscript) = rest.strip_prefix('[') {
            let end = end_of(subscript, Inside::Brackets)?;
            values.push(vec![Part::Arithmetic(words::read(
                &subscript[..end],
                Context::Heredoc,
                self.depth,
            )?)]);
            rest = &subscript[end + 1..];
        }
        let is_partial = assignment.append || !values.is_empty();
        let value = rest
            .trim_start_matches('+')
            .strip_prefix('=')
            .unwrap_or(rest);
        match &assignment.value {
            ast::AssignmentValue::Scalar(_) => {
                values.push(words::read(value, Context::Argument, self.depth)?)
            }
            ast::AssignmentValue::Compound(_) => {
                let elements = value
                    .strip_prefix('(')
                    .and_then(|rest| rest.strip_suffix(')'));
                values.extend(words::read_list(
                    elements.ok_or("an array is not closed")?,
                    self.depth + 1,
                )?);
            }
        }
        Ok(Assignment {
            name,
            values,
            is_partial,
            is_array: matches!(assignment.value, ast::AssignmentValue::Compound(_)),
        })
    }

    /// Flattens the left-leaning tree of `&&`, `||` and `|`, which is as deep as the chain is long.
    fn chain(&mut self, binary: &ast::BinaryCommand) -> Parsed<Node> {
        let is_pipe = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let mut links = vec![binary];
        let mut first = &*binary.left;
        while let ast::Command::Binary(left) = &first.command
            && is_pipe(left.op) == is_pipe(binary.op)
            && first.redirects.is_empty()
            && !first.negated
        {
            links.push(left);
            first = &left.left;
        }
        let first = self.statement(first)?;
        let rest = links
            .iter()
            .rev()
            .map(|link| Ok((link.op == ast::BinaryOp::And, self.statement(&link.right)?)));
        let rest: Vec<(bool, Node)> = rest.collect::<Parsed<_>>()?;
        Ok(if is_pipe(binary.op) {
            Node::Pipeline(
                std::iter::once(first)
                    .chain(rest.into_iter().map(|(_, node)| node))
                    .collect(),
            )
        } else {
            Node::AndOr(first.into(), rest)
        })
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Parsed<Node> {
        use ast::CompoundCommand;
        Ok(match compound {
            CompoundCommand::If(it) => {
                let later = it
                    .elif_branches
                    .iter()
                    .map(|(condition, then)| (condition, then));
                let branches = std::iter::once((&it.condition, &it.then_branch))
                    .chain(later)
                    .map(|(condition, then)| Ok((self.sequence(condition)?, self.sequence(then)?)))
                    .collect::<Parsed<_>>()?;
                let otherwise = it
                    .else_branch
                    .as_ref()
                    .map_or(Ok(Node::Sequence(Vec::new())), |body| self.sequence(body))?;
                Node::If {
                    branches,
                    otherwise: otherwise.into(),
                }
            }
            CompoundCommand::For(it) => {
                let [target] = &it.targets[..] else {
                    return Err(ZSH.to_owned());
                };
                let words = match &it.words {
                    Some(words) => self.words(words)?,
                    None => vec![words::read("\"$@\"", Context::Argument, self.depth)?],
                };
                Node::For {
                    name: self.text(range(target.span))?.to_owned(),
                    words,
                    body: self.boxed(&it.body)?,
                }
            }
            CompoundCommand::Select(it) => Node::For {
                name: self.text(range(it.variable_span))?.to_owned(),
                words: self.words(&it.words)?,
                body: self.boxed(&it.body)?,
            },
            CompoundCommand::ArithmeticFor(it) => {
                let header = self
                    .arithmetic(range(it.left_paren_span).end..range(it.right_paren_span).start)?;
                Node::While {
                    condition: header.into(),
                    body: self.boxed(&it.body)?,
                }
            }
            CompoundCommand::While(it) => Node::While {
                condition: self.boxed(&it.condition)?,
                body: self.boxed(&it.body)?,
            },
            CompoundCommand::Until(it) => Node::While {
                condition: Node::Not(self.boxed(&it.condition)?).into(),
                body: self.boxed(&it.body)?,
            },
            CompoundCommand::Case(it) => {
                let mut words = vec![self.word(&it.word)?];
                for pattern in it.cases.iter().flat_map(|case| &case.patterns) {
                    words.push(self.read(range(pattern.span), Context::Argument)?);
                }
                let bodies: Vec<Node> = it
                    .cases
                    .iter()
                    .map(|case| self.sequence(&case.body))
                    .collect::<Parsed<_>>()?;
                // After `;&` or `;;&`, further bodies may run too.
                let choice = if it
                    .cases
                    .iter()
                    .all(|case| case.terminator == ast::CaseTerminator::Break)
                {
                    let mut rest = words[1..].iter().cloned();
                    let counts = it.cases.iter().map(|case| case.patterns.len());
                    Node::Case {
                        subject: words[0].clone(),
                        patterns: counts
                            .map(|count| rest.by_ref().take(count).collect())
                            .collect(),
                        bodies,
                    }
                } else {
                    Node::Sequence(
                        bodies
                            .into_iter()
                            .map(|body| Node::Choice(vec![body]))
                            .collect(),
                    )
                };
                Node::Sequence(vec![Node::Expand(words), choice])
            }
            CompoundCommand::Subshell(body) => Node::Subshell(self.boxed(body)?),
            CompoundCommand::BraceGroup(body) => self.sequence(body)?,
            CompoundCommand::Arithmetic(it) => {
                let inner = range(it.left_paren_span).end..range(it.right_paren_span).start;
                // `((a) || b)` is two subshells.
                match self
                    .source
                    .get(inner.start..)
                    .map(|rest| end_of(rest, Inside::Parentheses))
                {
                    Some(Ok(end)) if inner.start + end == inner.end => self.arithmetic(inner)?,
                    _ => return Err("`((` could be arithmetic or two subshells".to_owned()),
                }
            }
            CompoundCommand::Time(it) => it
                .command
                .as_ref()
                .map_or(Ok(Node::Sequence(Vec::new())), |command| {
                    self.statement(command)
                })?,
            CompoundCommand::Conditional(it) => self
                .conditional(range(it.left_bracket_span).end..range(it.right_bracket_span).start)?,
            CompoundCommand::Coproc(it) => {
                self.covered.extend(it.name_span.map(range));
                Node::Subshell(self.statement(&it.body)?.into())
            }
            CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => return Err(ZSH.to_owned()),
        })
    }

    /// `[[ … ]]` becomes a call of `test`, with its words split at unquoted spaces.
    fn conditional(&mut self, inner: Range<usize>) -> Parsed<Node> {
        let mut words = vec![vec![Part::Bare("test".to_owned())], Word::new()];
        let (start, mut is_arithmetic) = (inner.start, false);
        for part in self.read(inner, Context::Loose)? {
            let Part::Bare(text) = &part else {
                words
                    .last_mut()
                    .into_iter()
                    .for_each(|word| word.push(part.clone()));
                continue;
            };
            for (index, piece) in text.split(char::is_whitespace).enumerate() {
                if piece.starts_with("]]") || piece.contains(';') {
                    return Err("`[[` seems to run on past its end".to_owned());
                }
                is_arithmetic |= ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"].contains(&piece);
                words.extend((index > 0).then(Word::new));
                words
                    .last_mut()
                    .filter(|_| !piece.is_empty())
                    .into_iter()
                    .for_each(|word| word.push(Part::Quoted(piece.to_owned())));
            }
        }
        if is_arithmetic {
            let operands = words
                .into_iter()
                .skip(1)
                .filter(|word| !matches!(&word[..], [Part::Quoted(text)] if text.starts_with('-')));
            return Ok(Node::Expand(
                operands.map(|word| vec![Part::Arithmetic(word)]).collect(),
            ));
        }
        Ok(Node::Simple {
            assignments: Vec::new(),
            words,
            start,
        })
    }
}

const ZSH: &str = "it uses syntax that only zsh has";
