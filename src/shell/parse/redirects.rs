//! Redirects and here-documents.

use shuck_ast as ast;

use super::{Lowering, range};
use crate::shell::parse::syntax::{Parsed, Part, Redirect};
use crate::shell::parse::words::{self, Context};

impl Lowering<'_> {
    pub fn redirect(&mut self, redirect: &ast::Redirect) -> Parsed<Vec<Redirect>> {
        let lowered = self.target(redirect)?;
        let is_input = matches!(lowered, Some(Redirect::Read(_) | Redirect::Text(_)));
        let is_elsewhere =
            redirect.fd_var_span.is_some() || is_input && redirect.fd.is_some_and(|fd| fd != 0);
        Ok(lowered
            .into_iter()
            .chain(is_elsewhere.then_some(Redirect::Descriptor { is_input }))
            .collect())
    }

    fn target(&mut self, redirect: &ast::Redirect) -> Parsed<Option<Redirect>> {
        use ast::RedirectKind;
        self.covered.extend(redirect.fd_var_span.map(range));
        let target = match &redirect.target {
            ast::RedirectTarget::Heredoc(heredoc) => return self.heredoc(heredoc).map(Some),
            ast::RedirectTarget::Word(word) => self.word(word)?,
        };
        let is_descriptor = matches!(&target[..], [Part::Bare(text)] if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'));
        Ok(match redirect.kind {
            RedirectKind::DupOutput
                if redirect.fd == Some(2) && target == [Part::Bare("1".to_owned())] =>
            {
                None
            }
            RedirectKind::DupOutput if is_descriptor => {
                Some(Redirect::Descriptor { is_input: false })
            }
            RedirectKind::DupInput if is_descriptor => {
                Some(Redirect::Descriptor { is_input: true })
            }
            RedirectKind::Input | RedirectKind::DupInput => Some(Redirect::Read(target)),
            RedirectKind::HereString | RedirectKind::HereDoc | RedirectKind::HereDocStrip => Some(
                Redirect::Text([target, vec![Part::Quoted("\n".to_owned())]].concat()),
            ),
            kind => Some(Redirect::Write {
                target,
                append: matches!(kind, RedirectKind::Append | RedirectKind::ReadWrite),
                is_stdout: redirect.fd.is_none_or(|fd| fd == 1),
            }),
        })
    }

    fn heredoc(&mut self, heredoc: &ast::Heredoc) -> Parsed<Redirect> {
        let (delimiter, span) = (&heredoc.delimiter, range(heredoc.body.span));
        let is_quoted = self
            .text(range(delimiter.span))?
            .contains(['\'', '"', '\\']);
        let terminator = self
            .source
            .get(span.end..)
            .and_then(|rest| rest.lines().next())
            .unwrap_or_default();
        if terminator.trim_start_matches('\t') == delimiter.cooked {
            self.covered.push(span.end..span.end + terminator.len());
        }
        let mut body = self.text(span)?.to_owned();
        if delimiter.strip_tabs {
            body = body
                .split_inclusive('\n')
                .map(|line| line.trim_start_matches('\t'))
                .collect();
        }
        if is_quoted {
            return Ok(Redirect::Text(vec![Part::Quoted(body)]));
        }
        let last_line = body.strip_suffix('\n').unwrap_or_default();
        let joins_terminator = last_line
            .bytes()
            .rev()
            .take_while(|byte| *byte == b'\\')
            .count()
            % 2
            == 1;
        if joins_terminator
            || body
                .replace("\\\n", "")
                .lines()
                .any(|line| line == delimiter.cooked)
        {
            return Err("a here-document ends at a line that a backslash splits".to_owned());
        }
        words::read(&body, Context::Heredoc, self.depth).map(Redirect::Text)
    }
}
