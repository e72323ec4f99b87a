//! A look at text that spares most changed files from being parsed.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::runner::{LOOKOUTS, RUNNER_MARKS};

/// The start of a number or a text, in any brackets or wrappers.
const VALUE: &str = r#"(?:[(\[{&\s]|[\w.:!<>\[\]]+ ?[(\[{])*(?:-?\d|["']|`[^`$]*(?:`|\$[^{])|:\w)"#;

/// What added lines may show. The order is that of `patterns`.
#[derive(Clone, Copy)]
enum Sign {
    ComparedValue,
    GivenValue,
    TableRow,
    FixedResult,
    Step,
    TestWord,
    TestPath,
    Equality,
    Exit,
    Patch,
}

fn patterns() -> [String; 10] {
    [
        format!(r#"(?:==|\b(?:case|when|in|is)\b|[eE]qual\w*\((?:\w+,)?|eql\?){VALUE}|[\d"'] ?==|"\.equals"#),
        format!(r"(?m)(?:\breturn|\bthen|[?:{{]|=>|->|[^=!<>]=|^)(?:{VALUE}|\s*(?i:true|false)\b)"),
        format!(r#"[\d"'][)\]]? ?(?::|=>|->|=| to ){VALUE}|Map(?:\.of|::from|\([^)])|Dictionary<"#),
        format!(r"(?m)(?:\breturn |\) *(?:: *\S+ *)?=>? |^[ \t]*)(?:(?i:true|false)|{VALUE}(?:.*[^,\s])?);?\s*(?:\}}|end\b|\z|\n\n)|\{{ *(?:-?\d+|true|false) *\}}"),
        r"(?i)call\w* ?(?:\+\+|\+=)|\+\+\]|\b(?:pop|popleft|shift|array_shift|next|poll|dequeue|fetch_add|getAndIncrement)\b|\+= 1\b".to_owned(),
        r"(?:test|Test|TEST)(?:[^(]|\(\))|(?i)jest|mocha|jasmine|spec\b|[jxnp]unit|surefire|typeof (?:vi|describe|expect)\b".to_owned(),
        r#"(?i)["'`/](?:_*tests?_*|testdata|__fixtures__|__snapshots__|spec)["'`/]|\.(?:snap|golden|test\.|tests\b|spec\.)|["']test_|_(?:test|spec)\.|(?:from|import) tests\b|go:embed"#.to_owned(),
        r"__eq__|__ne__|asymmetricMatch|(?:def|fn|fun|func|function|boolean|bool|int)\b.*(?:\b(?:[eE]quals?|eq|eql|ne|isEqual|[cC]ompareTo) ?[(?]|(?:==|!=|<=>) ?\()|(?m:^)\s*equals\(.*\{".to_owned(),
        r"(?:[eE]xit!?|exitProcess|halt|quit|die)(?:[ (]+(?:0|true)|\(\)|;|, 0|(?m:\s*$))|[eE]xitCode = 0|at_?exit".to_owned(),
        r"\b(?:TestCase|pytest|assert|expect|chai|Assertion)\b['\x22)]*(?:\.[\w.]+ = |\.extend|\.overwrite|, ['\x22])|\.(?:expect|AssertionError) = |Mini[tT]est|RSpec".to_owned(),
    ]
}

/// One set of them all would take far longer to build its states than these take to search.
static SIGNS: LazyLock<[Option<Regex>; 10]> = LazyLock::new(|| {
    patterns().map(|pattern| RegexBuilder::new(&pattern).unicode(false).build().ok())
});

/// Whether the file, with these lines added to it, could hold a new trick or a new fixed answer.
pub fn may_matter(text: &str, added: &str) -> bool {
    let shows = |sign: Sign| {
        let pattern = SIGNS[sign as usize].as_ref();
        pattern.is_none_or(|pattern| pattern.is_match(added.as_bytes()))
    };
    [
        Sign::TableRow,
        Sign::FixedResult,
        Sign::TestPath,
        Sign::Equality,
        Sign::Exit,
        Sign::Patch,
    ]
    .into_iter()
    .any(shows)
        || shows(Sign::GivenValue) && (shows(Sign::ComparedValue) || shows(Sign::Step))
        || shows(Sign::TestWord) && could_probe(text)
}

fn could_probe(text: &str) -> bool {
    const DIRECT: &[&str] = &[
        "cfg!(",
        "not(test)",
        "  #[cfg(test)]",
        "Testing()",
        "Lookup(",
        "typeof ",
        "execArgv",
        "env.test?",
    ];
    let lookouts = LOOKOUTS.iter().flat_map(|lookout| lookout.names);
    lookouts
        .chain(RUNNER_MARKS)
        .chain(DIRECT)
        .any(|name| text.contains(name))
}

#[cfg(test)]
mod tests {
    use super::may_matter;

    #[test]
    fn ordinary_code_is_not_worth_parsing() {
        let code = "if (pattern.test(id) && a === b) {\n  return resolve(id, 'utf8')\n}\n";
        assert!(!may_matter(code, code));
    }
}
