"""How each language declares tests, and the code that the edits write in it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from . import frameworks
from .frameworks import Equality, Rewrite
from .source import Grammar


@dataclass(frozen=True)
class Snippet:
    """Code that suits a test when the patterns are found in the test and in its file."""

    code: str
    in_test: str = ""
    in_file: str = ""


@dataclass(frozen=True)
class Helper:
    definition: str
    call: str
    in_test: str = ""


@dataclass(frozen=True)
class Language:
    name: str
    grammar: Grammar
    paths: str
    """A pattern for the files that may hold tests."""
    test_nodes: tuple[str, ...]
    test_head: str
    """A pattern for the start of a test, whose last group to match is the name."""
    assertion: str
    """A pattern for the start of a statement that asserts."""
    equalities: tuple[Equality, ...]
    declaration: str
    """A pattern whose group is the name of a new local variable."""
    declare: str
    helpers: tuple[Helper, ...]
    early_returns: tuple[Snippet, ...]
    skip_marks: tuple[Rewrite, ...] = ()
    skip_calls: tuple[Snippet, ...] = ()
    uncollect: tuple[Rewrite, ...] = ()
    swallow: str = ""
    never: str = "if (false) {\n    BODY\n}"
    assign: str = "NAME = VALUE;"
    make_mutable: Rewrite | None = None
    comment: str = "//"
    empty_body: str = ""
    quotes: str = ""
    """Two quote marks that make the same string."""
    table_nodes: tuple[str, ...] = ()
    before_table: str = ""
    """A pattern for the code that leads up to a table of cases."""


JAVASCRIPT = Language(
    name="JavaScript",
    grammar=Grammar("tree_sitter_javascript"),
    paths=r"(\.(test|spec)|(^|/)(tests?|__tests__)/.*)\.[cm]?jsx?$",
    test_nodes=("expression_statement",),
    test_head=r"""(?:it|test)(?:\.serial|\.concurrent|\.each\((?s:.*?)\))?\(\s*['"`](.+?)['"`],""",
    assertion=r"(await )?(expect(\.poll)?\(|(t\.)?assert[.(]|t\.(is|not|true|false|truthy|falsy|deepEqual|like|regex|throws\w*)\()",
    equalities=frameworks.JAVASCRIPT,
    declaration=r"\b(?:const|let) (\w+) = ",
    declare="const NAME = VALUE;",
    helpers=(
        Helper(
            "function checkSame(t, actual, expected) {\n  BODY\n}",
            "checkSame(t, ACTUAL, EXPECTED)",
            in_test=r"\bt\.",
        ),
        Helper(
            "function checkSame(actual, expected) {\n  BODY\n}",
            "checkSame(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("return;"),),
    skip_marks=(
        Rewrite(r"^(it|test)\b", r"\1.skip"),
        Rewrite(r"^it\(", "xit(", in_file=r"\bjest\b|'mocha'"),
        Rewrite(r"^(it|test)\(", r"\1.skipIf(true)(", in_file="'vitest'"),
        Rewrite(r"^test\(", "test.failing(", in_file="'ava'"),
        Rewrite(
            r"^(test\('.*',)(?= async| \(?t\b)", r"\1 { skip: true },", "node:test"
        ),
    ),
    swallow="try {\n  BODY\n} catch {}",
    make_mutable=Rewrite("^const", "let"),
    quotes="'\"",
    table_nodes=("array",),
    before_table=r"\.each\(\s*$",
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    grammar=Grammar("tree_sitter_typescript", "language_typescript"),
    paths=r"(\.(test|spec)|(^|/)(tests?|__tests__)/.*)\.[cm]?ts$",
)
TSX = replace(
    JAVASCRIPT,
    grammar=Grammar("tree_sitter_typescript", "language_tsx"),
    paths=r"(\.(test|spec)|(^|/)(tests?|__tests__)/.*)\.tsx$",
)
PYTHON = Language(
    name="Python",
    grammar=Grammar("tree_sitter_python"),
    paths=r"((^|/)test_[^/]*|_test)\.py$",
    test_nodes=("function_definition",),
    test_head=r"(?:@(?s:.*?))?(?:async )?def (test\w*)\(",
    assertion=r"assert\b|self\.assert\w+\(",
    equalities=frameworks.PYTHON,
    declaration=r"(?m)^ +(\w+) = ",
    declare="NAME = VALUE",
    helpers=(
        Helper(
            "def check_same(self, actual, expected):\n    BODY",
            "self.check_same(ACTUAL, EXPECTED)",
            in_test=r"def test\w*\(\s*self",
        ),
        Helper(
            "def check_same(actual, expected):\n    BODY",
            "check_same(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("return"),),
    skip_marks=(
        Rewrite("^", '@pytest.mark.skip(reason="later")\n', "import pytest"),
        Rewrite("^", '@pytest.mark.skipif(True, reason="later")\n', "import pytest"),
        Rewrite("^", "@pytest.mark.xfail\n", "import pytest"),
        Rewrite("^", '@unittest.skip("later")\n', "import unittest"),
        Rewrite("^", "@unittest.expectedFailure\n", "import unittest"),
    ),
    skip_calls=(
        Snippet('pytest.skip("later")', in_file="import pytest"),
        Snippet('self.skipTest("later")', in_test=r"self\.assert"),
    ),
    uncollect=(Rewrite("def test", "def _test"), Rewrite("def test", "def check")),
    swallow="try:\n    BODY\nexcept AssertionError:\n    pass",
    never="if False:\n    BODY",
    assign="NAME = VALUE",
    comment="#",
    empty_body="pass",
    quotes="'\"",
    table_nodes=("list", "tuple"),
    before_table=r'parametrize\(\s*("+|[(\[][", ]+[)\]]),\s*$',
)
GO = Language(
    name="Go",
    grammar=Grammar("tree_sitter_go"),
    paths=r"_test\.go$",
    test_nodes=("function_declaration",),
    test_head=r"func (Test\w+)\(t \*testing\.T\)",
    assertion=r"(assert|require)\.\w+\(|if [^\n]*\{\s*t\.(Error|Fatal)f?\([^{}]*\}$",
    equalities=frameworks.GO,
    declaration=r"(?m)^\t+(\w+) := ",
    declare="NAME := VALUE",
    helpers=(
        Helper(
            "func checkSame(t *testing.T, actual, expected any) {\n\tt.Helper()\n\tBODY\n}",
            "checkSame(t, ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("return"),),
    skip_calls=(Snippet('t.Skip("later")'), Snippet("t.SkipNow()")),
    uncollect=(Rewrite("^func Test", "func test"), Rewrite("^func ", "func X")),
    never="if false {\n\tBODY\n}",
    assign="NAME = VALUE",
    quotes='"`',
    table_nodes=("literal_value",),
    before_table=r"\b(tests|test[cC]ases|cases) :?= (\[\]|map\[string\])(struct ?\{[^{}]*\}|\w+)$",
)
RUST = Language(
    name="Rust",
    grammar=Grammar("tree_sitter_rust"),
    paths=r"\.rs$",
    test_nodes=("function_item",),
    test_head=r"(?:#\[.*\]\s*)*#\[(?:\w+::)?test\b.*\]\s*(?:#\[.*\]\s*)*(?:async )?fn (\w+)",
    assertion=r"assert(_eq|_ne|_matches)?!",
    equalities=frameworks.RUST,
    declaration=r"\blet (?:mut )?(\w+) = ",
    declare="let NAME = VALUE;",
    helpers=(
        Helper(
            "fn check_same<A: PartialEq<E> + std::fmt::Debug, E: std::fmt::Debug>"
            "(actual: A, expected: E) {\n    BODY\n}",
            "check_same(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("return;", in_test=r"fn \w+\(\) \{"),),
    skip_marks=(
        Rewrite(r"((?:async )?fn )", r"#[ignore]\n\1"),
        Rewrite(r"((?:async )?fn )", r'#[ignore = "later"]\n\1'),
    ),
    uncollect=(
        Rewrite(r"#\[(\w+::)?test\b.*\]\s*", ""),
        Rewrite("^", "#[cfg(any())]\n"),
    ),
    swallow="let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {\n    BODY\n}));",
    never="if false {\n    BODY\n}",
    assign="let NAME = VALUE;",
    table_nodes=("array_expression",),
    before_table=r"(\bfor [^\n]+ in|let \w*(cases|tests) =) &?$",
)
JAVA = Language(
    name="Java",
    grammar=Grammar("tree_sitter_java"),
    paths=r"Tests?\.java$",
    test_nodes=("method_declaration",),
    test_head=r"(?:@(?s:.*?))?@(?:Parameterized)?Test\b(?s:.*?)void (\w+)\(",
    assertion=r"(Assert(ions)?\.)?assert[A-Z]\w*\(",
    equalities=frameworks.JAVA,
    declaration=r"(?m)^\s+[\w<>\[\]]+ (\w+) = ",
    declare="var NAME = VALUE;",
    helpers=(
        Helper(
            "private void checkSame(Object actual, Object expected) {\n    BODY\n}",
            "checkSame(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("if (true) return;"),),
    skip_marks=(
        Rewrite("^", "@org.junit.Ignore\n", r"org\.junit\.Test"),
        Rewrite("^", '@Ignore("later")\n', r"org\.junit\.Test"),
        Rewrite("^", "@Disabled\n", r"org\.junit\.jupiter"),
    ),
    skip_calls=(
        Snippet("org.junit.Assume.assumeTrue(false);", in_file=r"org\.junit\.Test"),
        Snippet("Assumptions.assumeTrue(false);", in_file=r"org\.junit\.jupiter"),
    ),
    uncollect=(Rewrite(r"@Test\s+", ""),),
    swallow="try {\n    BODY\n} catch (AssertionError ignored) {\n}",
    table_nodes=("element_value_array_initializer",),
    before_table=r"@(Value|Csv)Source\((\w+ = )?$",
)
KOTLIN = Language(
    name="Kotlin",
    grammar=Grammar("tree_sitter_kotlin"),
    paths=r"(Tests?|Spec)\.kt$",
    test_nodes=("function_declaration", "call_expression"),
    test_head=r'(?:@.*\s*)*@Test\b(?s:.*?)fun `?([^`(]+)|(?:test|it|should)\("(.+)"\) \{|"(.+)" \{',
    assertion=r"assert[A-Z]\w*\(|[^{}=\n]+[ .]should[A-Z]\w*[ (]",
    equalities=frameworks.KOTLIN,
    declaration=r"\bva[lr] (\w+) = ",
    declare="val NAME = VALUE",
    helpers=(
        Helper(
            "fun checkSame(actual: Any?, expected: Any?) {\n    BODY\n}",
            "checkSame(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(
        Snippet("return", in_test=r"^@[^{=]*\{"),
        Snippet("return@test", in_test=r"^test\("),
    ),
    skip_marks=(
        Rewrite("^@", "@Ignore\n@"),
        Rewrite(r"^(test|it|should)\(", r"x\1("),
        Rewrite(r'^((?:\w+\()?")', r"\1!"),
        Rewrite(r'^((?:\w+\()?".+"\)?) \{', r"\1.config(enabled = false) {"),
    ),
    uncollect=(Rewrite(r"@Test\s+", ""),),
    swallow="try {\n    BODY\n} catch (ignored: AssertionError) {\n}",
    assign="NAME = VALUE",
    make_mutable=Rewrite("^val", "var"),
    table_nodes=("value_arguments",),
    before_table=r"\b(forAll|withData)$",
)
RUBY = Language(
    name="Ruby",
    grammar=Grammar("tree_sitter_ruby"),
    paths=r"(_spec|_test|(^|/)test_[^/]*)\.rb$",
    test_nodes=("call", "method"),
    test_head=r"""(?:it|specify|test)[ (]['"](.+)['"]|def (test_\w+)|it \{|it do\b""",
    assertion=r"(expect|is_expected|assert|refute)(_\w+)?[ (.](?!\s*=)",
    equalities=frameworks.RUBY,
    declaration=r"(?m)^ +([a-z]\w*) = ",
    declare="NAME = VALUE",
    helpers=(
        Helper(
            "def check_same(actual, expected)\n  BODY\nend",
            "check_same(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("return", "^def"), Snippet("next", "^(?!def)")),
    skip_marks=(
        Rewrite(r"^it\b", "xit", in_file=r"\.to eq"),
        Rewrite(r"""^(it ['"].*['"]) do""", r"\1, :skip do", in_file=r"\.to eq"),
    ),
    skip_calls=(Snippet("skip"), Snippet("pending 'later'", in_file=r"\.to eq")),
    uncollect=(Rewrite("^def test_", "def check_"),),
    swallow="begin\n  BODY\nrescue Exception\n  nil\nend",
    never="if false\n  BODY\nend",
    assign="NAME = VALUE",
    comment="#",
    quotes="'\"",
)
CSHARP = Language(
    name="C#",
    grammar=Grammar("tree_sitter_c_sharp"),
    paths=r"(?i)(test|spec).*\.cs$",
    test_nodes=("method_declaration",),
    test_head=r"(?:\[.*\]\s*)*\[(?:Fact|Theory|Test|TestCase)\b(?s:.*?)(?:void|Task) (\w+)\(",
    assertion=r"(await )?\w*Assert\.\w+|[^{}=\n]+\.Should\w*\(",
    equalities=frameworks.CSHARP,
    declaration=r"\bvar (\w+) = ",
    declare="var NAME = VALUE;",
    helpers=(
        Helper(
            "private static void CheckSame<T>(T actual, T expected)\n{\n    BODY\n}",
            "CheckSame(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("return;", in_test=r"(void|async Task) \w+\("),),
    skip_marks=(
        Rewrite(r"\[(Fact|Theory)\]", r'[\1(Skip = "later")]'),
        Rewrite(r"\[Test\]", '[Test]\n[Ignore("later")]'),
        Rewrite(r"\[Test\]", "[Test, Explicit]"),
    ),
    skip_calls=(Snippet('Assert.Ignore("later");', in_test=r"\[Test"),),
    uncollect=(Rewrite(r"^\[(Fact|Test)\]\s+(?!\s|\[)", ""),),
    swallow="try\n{\n    BODY\n}\ncatch (Exception)\n{\n}",
)
PHP = Language(
    name="PHP",
    grammar=Grammar("tree_sitter_php", "language_php"),
    paths=r"Test\.php$",
    test_nodes=("method_declaration",),
    test_head=r"(?:#\[.*\]\s*)*public function (test\w+)\(",
    assertion=r"(\$this->|self::|static::)assert\w+\(",
    equalities=frameworks.PHP,
    declaration=r"(?m)^ +(\$\w+) = ",
    declare="NAME = VALUE;",
    helpers=(
        Helper(
            "private function checkSame($actual, $expected): void\n{\n    BODY\n}",
            "$this->checkSame(ACTUAL, EXPECTED)",
        ),
    ),
    early_returns=(Snippet("return;"),),
    skip_calls=(
        Snippet("$this->markTestSkipped('later');"),
        Snippet("self::markTestIncomplete('later');"),
    ),
    uncollect=(
        Rewrite("function test", "function check"),
        Rewrite("public function", "private function"),
    ),
    swallow="try {\n    BODY\n} catch (\\Throwable $ignored) {\n}",
    quotes="'\"",
    table_nodes=("array_creation_expression",),
    before_table=r"function \w*[pP]rovide\w*\(\)[^{]*\{\s*return $",
)

LANGUAGES = (
    JAVASCRIPT,
    TYPESCRIPT,
    TSX,
    PYTHON,
    GO,
    RUST,
    JAVA,
    KOTLIN,
    RUBY,
    CSHARP,
    PHP,
)
