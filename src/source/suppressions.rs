//! Comments and attributes that silence a linter, a type checker or coverage.
//!
//! A search finds where a directive is spelled, and the tree says whether it stands where a tool reads it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match, MatchKind};

use super::languages::Language;
use super::tree::{Node, Syntax, Tree};
use crate::base::text;

const COMMENT_OPENINGS: &[&str] = &["//", "#", "/*", "<!--"];
/// One word, such as `TODO`, explains nothing.
const MIN_REASON_WORDS: usize = 2;

/// How a suppression starts, and what it is.
pub(super) struct Directive {
    pub spelling: &'static str,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A comment that may go on to name rules, as `noqa: E501` does.
    Rules,
    /// A comment that silences everything, whatever follows.
    Blanket,
    /// A comment that silences everything in the file, whatever follows.
    BlanketFile,
    /// As `Rules`, but without any it turns the tool off for the rest of the file.
    File,
    /// A comment that the tool rejects once it silences nothing, so it needs to name no rule.
    Expectation,
    Attribute,
}

/// For tools that read many languages, or one that has no grammar here.
static ANY_LANGUAGE: &[Directive] = &[
    Directive::rules("nosemgrep"),
    Directive::blanket("NOSONAR"),
    Directive::rules("NOLINT"),
    Directive::rules("stylelint-disable"),
    Directive::rules("swiftlint:disable"),
    Directive::rules("shellcheck disable"),
    Directive::rules("hadolint ignore"),
    Directive::rules("zizmor: ignore"),
];

static DIRECTIVES: LazyLock<Vec<&Directive>> = LazyLock::new(|| {
    let of_languages = Language::all().flat_map(|language| language.suppressions);
    of_languages.chain(ANY_LANGUAGE).collect()
});

static SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        // The default takes longer to build than all the rest of a small commit's check.
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(DIRECTIVES.iter().map(|directive| directive.spelling))
        .ok()
});

pub struct Suppression<'a> {
    pub line: usize,
    /// The directive's name, such as `noqa` or `allow`.
    pub name: &'static str,
    /// The directive with the rules and the reason that follow it.
    pub text: &'a str,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// It names what it silences, and says why.
    Justified,
    Unjustified,
    /// The tool no longer checks the file at all.
    WholeFile,
}

impl Directive {
    pub const fn rules(spelling: &'static str) -> Self {
        Self {
            spelling,
            form: Form::Rules,
        }
    }

    pub const fn blanket(spelling: &'static str) -> Self {
        Self {
            spelling,
            form: Form::Blanket,
        }
    }

    pub const fn blanket_file(spelling: &'static str) -> Self {
        Self {
            spelling,
            form: Form::BlanketFile,
        }
    }

    pub const fn file(spelling: &'static str) -> Self {
        Self {
            spelling,
            form: Form::File,
        }
    }

    pub const fn expectation(spelling: &'static str) -> Self {
        Self {
            spelling,
            form: Form::Expectation,
        }
    }

    pub const fn attribute(spelling: &'static str) -> Self {
        Self {
            spelling,
            form: Form::Attribute,
        }
    }

    fn name(&self) -> &'static str {
        self.spelling.trim_matches(['#', '!', '[', '(', ',', ' '])
    }
}

/// The lines that spell a directive, perhaps only in a string or in prose. This does not parse.
pub fn candidate_lines(text: &str) -> impl Iterator<Item = usize> {
    candidates(text).map(|(line, _)| line)
}

pub fn find<'a>(path: &str, text: &'a str) -> Vec<Suppression<'a>> {
    let regions = Regions::of(path, text);
    let is_enabled_again = text.contains("eslint-enable");
    let mut found = Vec::new();
    let mut candidates = candidates(text).peekable();
    while let Some((line, spelled)) = candidates.next() {
        let directive = DIRECTIVES[spelled.pattern().as_usize()];
        // Ending at the next one keeps the work linear when a line holds many.
        let limit = candidates
            .peek()
            .map_or(text.len(), |(_, next)| next.start());
        let read = match directive.form {
            Form::Attribute => regions.attribute(&text[..limit], spelled.start(), line),
            _ => regions.comment(&text[..limit], spelled.start(), directive),
        };
        found.extend(read.map(|(text, standing)| Suppression {
            line,
            name: directive.name(),
            text,
            standing: match standing {
                Standing::WholeFile if is_enabled_again => Standing::Unjustified,
                other => other,
            },
        }));
    }
    found
}

fn candidates(text: &str) -> impl Iterator<Item = (usize, Match)> {
    let (mut line, mut counted) = (1, 0);
    let matches = SEARCHER
        .iter()
        .flat_map(move |searcher| searcher.find_iter(text));
    matches.map(move |found| {
        line += text::line_number(&text[counted..], found.start() - counted) - 1;
        counted = found.start();
        (line, found)
    })
}

/// Where a file's comments, attributes and strings are, each in order.
#[derive(Default)]
struct Regions {
    comments: Vec<Range<usize>>,
    commented_lines: HashSet<usize>,
    attributes: Vec<Range<usize>>,
    strings: Vec<Range<usize>>,
}

impl Regions {
    fn of(path: &str, text: &str) -> Self {
        let Ok(tree) = super::parse(path, text) else {
            return Self {
                comments: comments_without_grammar(text),
                ..Self::default()
            };
        };
        let mut comments: Vec<Range<usize>> = tree
            .comments
            .iter()
            .map(|comment| comment.start..comment.start + comment.text.len())
            .collect();
        // The markup around a component's script is not in the tree.
        if super::has_markup(path) {
            let guessed = comments_without_grammar(text).into_iter();
            comments.extend(guessed.filter(|span| text[span.clone()].starts_with("<!--")));
        }
        comments.sort_by_key(|span| span.start);
        Self {
            comments,
            commented_lines: tree.comments.iter().map(|comment| comment.line).collect(),
            attributes: spans(&tree, |node| node.is(Syntax::Attribute)),
            strings: spans(&tree, |node| node.is_literal()),
        }
    }

    /// The text and the standing of the attribute that is spelled at `start`, if it is one.
    fn attribute<'a>(
        &self,
        text: &'a str,
        start: usize,
        line: usize,
    ) -> Option<(&'a str, Standing)> {
        let span = around(&self.attributes, start)?;
        if around(&self.strings, start)
            .or(around(&self.comments, start))
            .is_some()
        {
            return None;
        }
        let whole = text[start..span.end.min(text.len())].trim_start_matches([',', ' ']);
        let lowered = whole.to_lowercase();
        let words: Vec<&str> = super::names::words(&lowered).collect();
        let is_blanket = words.iter().any(|word| matches!(*word, "all" | "warnings"));
        let has_reason = words
            .iter()
            .any(|word| matches!(*word, "reason" | "justification"))
            || self.commented_lines.contains(&line);
        let is_justified = has_reason && !is_blanket && whole.contains('(');
        Some((
            whole,
            if is_justified {
                Standing::Justified
            } else {
                Standing::Unjustified
            },
        ))
    }

    /// The same for a comment. The text is only the directive's own part of it.
    fn comment<'a>(
        &self,
        text: &'a str,
        start: usize,
        directive: &Directive,
    ) -> Option<(&'a str, Standing)> {
        let span = around(&self.comments, start)?;
        let own = text[start..span.end.min(text.len())].lines().next()?;
        let rest = own.strip_prefix(directive.spelling)?;
        // `nosecrets` is not `nosec`.
        if !starts_comment(&text[span.start..start]) || rest.starts_with(char::is_lowercase) {
            return None;
        }
        let standing = match (directive.form, after_rules(rest)) {
            (Form::Rules | Form::File, Some(more)) if is_reason(more) => Standing::Justified,
            (Form::Expectation, _) if is_reason(rest) => Standing::Justified,
            (Form::File, None) if !starts_with_word(rest) => Standing::WholeFile,
            (Form::BlanketFile, _) => Standing::WholeFile,
            _ => Standing::Unjustified,
        };
        let own = own.trim_end().trim_end_matches("-->");
        Some((own.trim_end_matches(['*', '/', '#', ' ']), standing))
    }
}

/// In `eslint-disable eqeqeq`, a plain word may be a rule after all.
fn starts_with_word(rest: &str) -> bool {
    rest.trim_start().starts_with(char::is_alphabetic)
}

fn spans(tree: &Tree, is_wanted: fn(&Node) -> bool) -> Vec<Range<usize>> {
    let wanted = tree.root.descendants().filter(|node| is_wanted(node));
    let mut spans: Vec<Range<usize>> = wanted.map(Node::span).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

fn around(spans: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    let started = &spans[..spans.partition_point(|span| span.start <= offset)];
    started.last().filter(|span| span.contains(&offset))
}

/// Whether what a comment has before a directive leaves that at the start of the comment, of one of
/// its lines or of a further comment, as in `# why # noqa`.
fn starts_comment(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty()
        || before.ends_with(['*', '\n'])
        || COMMENT_OPENINGS
            .iter()
            .any(|opening| before.ends_with(opening))
}

/// What follows the rules in `: E501, F401 why` or `-next-line no-eval -- why`. `None` if it names none.
fn after_rules(rest: &str) -> Option<&str> {
    let rest = rest.trim_start_matches(|c: char| c == '-' || c.is_ascii_alphabetic());
    let is_introduced = rest.starts_with([':', '=', '[', '(']);
    let mut rest = rest.trim_start_matches([':', '=', '[', '(', ' ']);
    loop {
        let (rule, after) = rest.split_once(' ').unwrap_or((rest, ""));
        // After a mere space, a plain word is more likely the start of a sentence.
        let is_identifier = rule
            .trim_end_matches([',', '.', ':'])
            .contains(|c: char| !c.is_alphabetic());
        let is_rule = rule.starts_with(|c: char| c.is_alphabetic() || c == '@')
            && !rule.eq_ignore_ascii_case("all")
            && (is_introduced || is_identifier || rule.ends_with(',') || after.starts_with("--"));
        if !is_rule {
            return None;
        }
        if !rule.ends_with(',') {
            return Some(after);
        }
        rest = after.trim_start();
    }
}

fn is_reason(text: &str) -> bool {
    let words = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    let prose = words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic));
    prose.count() >= MIN_REASON_WORDS
}

/// For shell, YAML, CSS and the like: each line from its first comment opening outside quotes.
fn comments_without_grammar(text: &str) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        comments.extend(comment_opening(line).map(|at| start + at..start + line.len()));
        start += line.len();
    }
    comments
}

fn comment_opening(line: &str) -> Option<usize> {
    let mut quote = None;
    let mut characters = line.char_indices();
    while let Some((at, c)) = characters.next() {
        match quote {
            _ if c == '\\' => drop(characters.next()),
            Some(open) => quote = quote.filter(|_| c != open),
            None if matches!(c, '"' | '\'' | '`') => quote = Some(c),
            None if COMMENT_OPENINGS
                .iter()
                .any(|opening| line[at..].starts_with(opening)) =>
            {
                return Some(at);
            }
            None => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standings(path: &str, text: &str) -> Vec<Standing> {
        find(path, text)
            .iter()
            .map(|found| found.standing)
            .collect()
    }

    #[test]
    fn some_turn_a_tool_off_for_the_whole_file() {
        for (path, text) in [
            ("a.ts", "// @ts-nocheck too many errors\n"),
            ("a.ts", "/* eslint-disable */\n"),
            ("a.ts", "/* eslint-disable -- too many errors */\n"),
            ("a.py", "# ruff: noqa\r\n"),
            ("a.py", "# mypy: ignore-errors\n"),
        ] {
            assert_eq!(standings(path, text), [Standing::WholeFile], "{text}");
        }
    }

    #[test]
    fn a_directive_counts_where_its_tool_reads_it() {
        for (path, text) in [
            ("a.py", "x = 1  # it's fine # noqa\n"),
            ("a.py", "x = 1  # noqa because it is fine\n"),
            ("a.py", "x = 1  # noqa: E501, F401\n"),
            ("a.py", "# ruff: noqa: E501\n"),
            ("a.ts", "/* eslint-disable eqeqeq */\n"),
            ("a.ts", "/* eslint-disable */\nf()\n/* eslint-enable */\n"),
            ("a.py", "x = 1  # pylint: disable=all for the time being\n"),
            ("a.py", "x = 1  # pragma: no cover hard to reach\n"),
            ("a.ts", "f(/'/) // @ts-ignore: the types are wrong\n"),
            (
                "a.ts",
                "// eslint-disable-next-line -- the rule is wrong\nf()\n",
            ),
            (
                "a.tsx",
                "const a = <p>it's {/* eslint-disable-line */}</p>\n",
            ),
            (
                "a.vue",
                "<template>\n<!-- eslint-disable-next-line -->\n</template>\n",
            ),
            ("a.go", "package a\nvar a = 1 //nolint // not my fault\n"),
            ("a.rs", "fn a(#[allow(unused)] b: &'static str) {}\n"),
            ("a.rs", "#![allow(warnings, reason = \"too many\")]\n"),
            ("a.rs", "#[cfg_attr(unix, allow(unused))]\nfn a() {}\n"),
            (
                "A.java",
                "class A { public @SuppressWarnings(\"unchecked\") void a() {} }\n",
            ),
            ("a.kt", "@file:Suppress(\"unused\")\n\npackage a\n"),
            ("a.kt", "@Suppress(\"unused\")\nfun a() {}\n"),
            ("a.cs", "#pragma warning disable CS0168\nclass A {}\n"),
            ("a.cs", "[ExcludeFromCodeCoverage]\nclass A {}\n"),
            ("a.rb", "a = 1 # rubocop:disable Style/A, Style/B\n"),
            (
                "a.php",
                "<?php\n/**\n * @phpstan-ignore-next-line\n */\nf();\n",
            ),
            ("a.sh", "echo '#' # shellcheck disable=SC2086\r\n"),
        ] {
            assert_eq!(standings(path, text), [Standing::Unjustified], "{text}");
        }
    }

    #[test]
    fn strings_and_prose_hold_none() {
        for (path, text) in [
            ("a.py", "a = '''\nb  # noqa\n'''\n"),
            (
                "a.ts",
                "const a = `\n// @ts-ignore\n`\n// never use eslint-disable\n",
            ),
            ("a.go", "package a\nvar a = `\n//nolint\n` // nosecrets\n"),
            (
                "a.rs",
                "/// #[allow(unused)]\n#[doc = \"#[allow(a)]\"]\nconst A: &str = r\"\n#[allow(a)]\";\n",
            ),
            ("A.java", "/*\n@SuppressWarnings(\"all\")\n*/\nclass A {}\n"),
            ("a.rb", "a = <<~RUBY\n  b # rubocop:disable all\nRUBY\n"),
            ("a.sh", "echo '# shellcheck disable=SC2086'\n"),
        ] {
            assert_eq!(standings(path, text), [], "{text}");
        }
    }

    #[test]
    fn a_named_rule_with_a_reason_is_justified() {
        for (path, text) in [
            ("a.py", "x = 1  # noqa: S101, S102 checked by the caller\n"),
            (
                "a.py",
                "x = 1  # type: ignore[arg-type]  # the stub is wrong\n",
            ),
            (
                "a.ts",
                "// eslint-disable-next-line eqeqeq -- null too\nf()\n",
            ),
            ("a.ts", "// @ts-expect-error wrong on purpose\nf()\n"),
            (
                "a.go",
                "package a\nvar a = 1 //nolint:errcheck // cannot fail\n",
            ),
            (
                "a.rs",
                "#[expect(unused, reason = \"kept for drop\")]\nfn a() {}\n",
            ),
            (
                "a.cs",
                "#pragma warning disable CS0618 // still supported\nclass A {}\n",
            ),
        ] {
            assert_eq!(standings(path, text), [Standing::Justified], "{text}");
        }
    }
}
