//! Puts one version's code together with another version's inline tests.

use super::suite::Suite;

/// The product of `code` with the tests of `tests`, or `None` if both have the same tests.
///
/// Only tests at the top level are swapped. Their place in the file does not matter.
pub fn with_tests_of(path: &str, code: &str, tests: &str) -> Option<String> {
    let ((product, own_tests), (_, other_tests)) = (split(path, code), split(path, tests));
    (own_tests != other_tests).then(|| format!("{product}\n{other_tests}"))
}

fn split(path: &str, text: &str) -> (String, String) {
    let (mut product, mut tests, mut done) = (String::new(), String::new(), 0);
    for span in Suite::read(path, text).unwrap_or_default().inline_tests {
        let is_top_level = span.start == 0 || text[..span.start].ends_with('\n');
        if is_top_level && span.start >= done {
            product.push_str(&text[done..span.start]);
            tests.extend([&text[span.clone()], "\n"]);
            done = span.end;
        }
    }
    (product + &text[done..], tests)
}

#[cfg(test)]
mod tests {
    use super::with_tests_of;

    #[test]
    fn the_test_module_is_swapped() {
        let version =
            |n| format!("#[cfg(test)]\nmod tests {{ #[test] fn t{n}() {{}} }}\nfn f{n}() {{}}\n");
        let mixed = "\nfn f1() {}\n\n#[cfg(test)]\nmod tests { #[test] fn t2() {} }\n";
        assert_eq!(
            with_tests_of("src/a.rs", &version(1), &version(2)).as_deref(),
            Some(mixed)
        );
        assert_eq!(
            with_tests_of("src/a.rs", &version(1), &version(1).replace("f1", "g")),
            None
        );
    }
}
