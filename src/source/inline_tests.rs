//! Parts a source from the tests inside it, so that one version's code can meet another's tests.

use super::suite::Suite;

/// Only the tests at the top level are set apart. Their place in the file does not matter.
pub struct Parted {
    pub product: String,
    pub tests: String,
}

impl Parted {
    /// A file that cannot be read is all product.
    pub fn of(path: &str, text: &str) -> Self {
        let (mut product, mut tests, mut done) = (String::new(), String::new(), 0);
        for span in Suite::read(path, text).unwrap_or_default().inline_tests {
            let is_top_level = span.start == 0 || text[..span.start].ends_with('\n');
            if is_top_level && span.start >= done {
                product.push_str(&text[done..span.start]);
                tests.extend([&text[span.clone()], "\n"]);
                done = span.end;
            }
        }
        product.push_str(&text[done..]);
        Self { product, tests }
    }

    pub fn with_tests(&self, tests: &str) -> String {
        format!("{}\n{tests}", self.product)
    }
}

#[cfg(test)]
mod tests {
    use super::Parted;

    #[test]
    fn the_test_module_is_set_apart_with_its_attribute() {
        let module = "#[cfg(test)]\nmod tests { #[test] fn t() {} }";
        let parted = Parted::of("src/a.rs", &format!("{module}\nfn f() {{}}\n"));
        assert_eq!(
            (parted.product.trim(), parted.tests.trim()),
            ("fn f() {}", module)
        );
    }
}
