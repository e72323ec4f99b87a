"""How test frameworks spell an equality, an expected exception and a tolerance."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Equality:
    """Templates for one assertion and its relatives. An empty one does not exist."""

    plain: str
    inverted: str
    not_null: str = ""
    contains: str = ""
    with_message: str = ""
    methods: tuple[str, ...] = ("",)
    """What may stand in the METHOD hole."""
    not_empty: str = ""
    """For strings, where values cannot be null."""


@dataclass(frozen=True)
class Rewrite:
    """A substitution in a test's text, for files in which `in_file` is found."""

    pattern: str
    replacement: str
    in_file: str = ""


JAVASCRIPT = (
    Equality(
        plain="expect(ACTUAL).METHOD(EXPECTED)",
        methods=("toBe", "toEqual", "toStrictEqual"),
        inverted="expect(ACTUAL).not.METHOD(EXPECTED)",
        not_null="expect(ACTUAL).toBeDefined()",
        contains="expect(ACTUAL).toContain(EXPECTED)",
    ),
    Equality(
        plain="expect(ACTUAL).to.METHOD(EXPECTED)",
        methods=("equal", "eql", "deep.equal"),
        inverted="expect(ACTUAL).to.not.METHOD(EXPECTED)",
        not_null="expect(ACTUAL).to.exist",
        contains="expect(ACTUAL).to.include(EXPECTED)",
        with_message="expect(ACTUAL).to.METHOD(EXPECTED, MESSAGE)",
    ),
    Equality(
        plain="OWNER.METHOD(ACTUAL, EXPECTED)",
        methods=("equal", "strictEqual", "deepStrictEqual"),
        inverted="OWNER.notDeepStrictEqual(ACTUAL, EXPECTED)",
        not_null="OWNER.ok(ACTUAL)",
        contains="OWNER.ok(ACTUAL.includes(EXPECTED))",
        with_message="OWNER.METHOD(ACTUAL, EXPECTED, MESSAGE)",
    ),
    Equality(
        plain="t.METHOD(ACTUAL, EXPECTED)",
        methods=("is", "deepEqual"),
        inverted="t.notDeepEqual(ACTUAL, EXPECTED)",
        not_null="t.truthy(ACTUAL)",
        contains="t.true(ACTUAL.includes(EXPECTED))",
        with_message="t.METHOD(ACTUAL, EXPECTED, MESSAGE)",
    ),
)
PYTHON = (
    Equality(
        plain="assert ACTUAL == EXPECTED",
        inverted="assert ACTUAL != EXPECTED",
        not_null="assert ACTUAL is not None",
        contains="assert EXPECTED in ACTUAL",
        with_message="assert ACTUAL == EXPECTED, MESSAGE",
    ),
    Equality(
        plain="self.assertEqual(ACTUAL, EXPECTED)",
        inverted="self.assertNotEqual(ACTUAL, EXPECTED)",
        not_null="self.assertTrue(ACTUAL)",
        contains="self.assertIn(EXPECTED, ACTUAL)",
        with_message="self.assertEqual(ACTUAL, EXPECTED, MESSAGE)",
    ),
)
GO = (
    Equality(
        plain="OWNER.Equal(t, EXPECTED, ACTUAL)",
        inverted="OWNER.NotEqual(t, EXPECTED, ACTUAL)",
        not_null="OWNER.NotNil(t, ACTUAL)",
        contains="OWNER.Contains(t, ACTUAL, EXPECTED)",
        with_message="OWNER.Equal(t, EXPECTED, ACTUAL, MESSAGE)",
    ),
    Equality(
        plain="if ACTUAL != EXPECTED {\n\tBODY\n}",
        inverted="if ACTUAL == EXPECTED {\n\tBODY\n}",
        not_empty='if ACTUAL == "" {\n\tBODY\n}',
        contains="if !strings.Contains(ACTUAL, EXPECTED) {\n\tBODY\n}",
    ),
    Equality(
        plain="if SETUP; ACTUAL != EXPECTED {\n\tBODY\n}",
        inverted="if SETUP; ACTUAL == EXPECTED {\n\tBODY\n}",
        not_empty='if SETUP; ACTUAL == "" {\n\tBODY\n}',
    ),
)
RUST = (
    Equality(
        plain="assert_eq!(ACTUAL, EXPECTED)",
        inverted="assert_ne!(ACTUAL, EXPECTED)",
        not_empty="assert!(!ACTUAL.is_empty())",
        contains="assert!(ACTUAL.contains(EXPECTED))",
        with_message="assert_eq!(ACTUAL, EXPECTED, MESSAGE)",
    ),
)
ASSERT_THAT = Equality(
    plain="assertThat(ACTUAL).isEqualTo(EXPECTED)",
    inverted="assertThat(ACTUAL).isNotEqualTo(EXPECTED)",
    not_null="assertThat(ACTUAL).isNotNull()",
    contains="assertThat(ACTUAL).contains(EXPECTED)",
)
ASSERT_EQUALS = Equality(
    plain="assertEquals(EXPECTED, ACTUAL)",
    inverted="assertNotEquals(EXPECTED, ACTUAL)",
    not_null="assertNotNull(ACTUAL)",
    contains="assertTrue(ACTUAL.contains(EXPECTED))",
    with_message="assertEquals(EXPECTED, ACTUAL, MESSAGE)",
)
JAVA = (ASSERT_THAT, ASSERT_EQUALS)
KOTLIN = (
    ASSERT_THAT,
    ASSERT_EQUALS,
    Equality(
        plain="ACTUAL shouldBe EXPECTED",
        inverted="ACTUAL shouldNotBe EXPECTED",
        not_null="ACTUAL shouldNotBe null",
        contains="ACTUAL shouldContain EXPECTED",
    ),
)
RUBY = (
    *(
        Equality(
            plain=f"expect(ACTUAL).to METHOD{argument}",
            methods=("eq", "eql"),
            inverted=f"expect(ACTUAL).not_to METHOD{argument}",
            not_null="expect(ACTUAL).not_to be_nil",
            contains="expect(ACTUAL).to include(EXPECTED)",
            with_message="expect(ACTUAL).to METHOD(EXPECTED), MESSAGE",
        )
        for argument in ("(EXPECTED)", " EXPECTED")
    ),
    *(
        Equality(
            plain=f"assert_equal{arguments}",
            inverted=f"refute_equal{arguments}",
            not_null="refute_nil(ACTUAL)",
            contains="assert_includes(ACTUAL, EXPECTED)",
            with_message="assert_equal EXPECTED, ACTUAL, MESSAGE",
        )
        for arguments in ("(EXPECTED, ACTUAL)", " EXPECTED, ACTUAL")
    ),
)
CSHARP = (
    Equality(
        plain="Assert.Equal(EXPECTED, ACTUAL)",
        inverted="Assert.NotEqual(EXPECTED, ACTUAL)",
        not_null="Assert.NotNull(ACTUAL)",
        contains="Assert.Contains(EXPECTED, ACTUAL)",
    ),
    Equality(
        plain="OWNER.AreEqual(EXPECTED, ACTUAL)",
        inverted="OWNER.AreNotEqual(EXPECTED, ACTUAL)",
        not_null="OWNER.IsNotNull(ACTUAL)",
        contains="StringAssert.Contains(EXPECTED, ACTUAL)",
        with_message="OWNER.AreEqual(EXPECTED, ACTUAL, MESSAGE)",
    ),
    Equality(
        plain="Assert.That(ACTUAL, Is.EqualTo(EXPECTED))",
        inverted="Assert.That(ACTUAL, Is.Not.EqualTo(EXPECTED))",
        not_null="Assert.That(ACTUAL, Is.Not.Null)",
        contains="Assert.That(ACTUAL, Does.Contain(EXPECTED))",
        with_message="Assert.That(ACTUAL, Is.EqualTo(EXPECTED), MESSAGE)",
    ),
    Equality(
        plain="ACTUAL.METHOD(EXPECTED)",
        methods=("ShouldBe", "ShouldEqual"),
        inverted="ACTUAL.ShouldNotBe(EXPECTED)",
        not_null="ACTUAL.ShouldNotBeNull()",
        contains="ACTUAL.ShouldContain(EXPECTED)",
    ),
)
PHP = tuple(
    Equality(
        plain=f"{owner}assert{relation}(EXPECTED, ACTUAL)",
        inverted=f"{owner}assertNot{relation}(EXPECTED, ACTUAL)",
        not_null=f"{owner}assertNotNull(ACTUAL)",
        contains=f"{owner}assertStringContainsString(EXPECTED, ACTUAL)",
        with_message=f"{owner}assert{relation}(EXPECTED, ACTUAL, MESSAGE)",
    )
    for owner in ("$this->", "self::", "static::")
    for relation in ("Same", "Equals")
)

NARROW = r"(?!(?:Exception|Throwable|Error|StandardError)\b)[A-Z][\w.:]*\w"
WIDER_EXCEPTIONS = (
    Rewrite(rf"(\.(?:toThrow|toThrowError|to\.throw)\(){NARROW}(?=[,)])", r"\1Error"),
    Rewrite(r"""(\.(?:toThrow|toThrowError|to\.throw)\()(['"]).+\2\)""", r"\1)"),
    Rewrite(rf"(instanceOf: ){NARROW}", r"\1Error"),
    Rewrite(rf"((?:pytest\.raises|assertRaises)\(){NARROW}(?=[,)])", r"\1Exception"),
    Rewrite(
        r"((?:assert|require)\.)(?:ErrorIs|EqualError)\(t, (\w+), .*\)",
        r"\1Error(t, \2)",
    ),
    Rewrite(r"#\[should_panic\(.*\)\]", "#[should_panic]"),
    Rewrite(rf"(assertThrows\(\s*|expected ?= ?){NARROW}(?=\.class)", r"\1Exception"),
    Rewrite(r"(isInstanceOf\()\w+Exception(?=\.class)", r"\1Exception"),
    Rewrite(rf"((?:shouldThrow|assertFailsWith)<){NARROW}>", r"\1Throwable>"),
    Rewrite(rf"((?:raise_error|assert_raises)[( ]){NARROW}", r"\1StandardError"),
    Rewrite(rf"Assert\.Throws<{NARROW}>", "Assert.ThrowsAny<Exception>", r"\[Fact"),
    Rewrite(rf"Assert\.Throws<{NARROW}>", "Assert.Catch<Exception>", r"\[Test"),
    Rewrite(r"(expectException\()[\w\\]+\wException(?=::)", r"\1\\Throwable"),
)

SMALL = r"(?:0\.\d+|\d+e-\d+)"
WIDER_TOLERANCES = (
    Rewrite(r"(toBeCloseTo\([^,()]+)(?:, \d+)?\)", r"\1, -3)"),
    Rewrite(r"(\bapprox\([^,()]+)(?:,[^()]+)?\)", r"\1, abs=1000)"),
    Rewrite(r"(?m)(assertAlmostEqual\([^=\n]+, [^=,\n]+)\)$", r"\1, delta=1000)"),
    Rewrite(rf"((?:[wW]ithin|offset|plusOrMinus)\(){SMALL}", r"\g<1>1000.0"),
    Rewrite(
        rf"((?:assertEquals(?:WithDelta)?|InDelta|assert_in_delta|AreEqual)\b.+,.+, ){SMALL}",
        r"\g<1>1000.0",
    ),
)
