use proptest::prelude::*;

use super::{Node, Part, Syntax};
use crate::base::fuzz;
use crate::source::parse;

/// The same constructs in each language.
const SAMPLES: [(&str, &str); 9] = [
    (
        "a.tsx",
        include_str!("../../../tests/cases/syntax/typescript.txt"),
    ),
    (
        "a.py",
        include_str!("../../../tests/cases/syntax/python.txt"),
    ),
    ("a.go", include_str!("../../../tests/cases/syntax/go.txt")),
    ("a.rs", include_str!("../../../tests/cases/syntax/rust.txt")),
    (
        "a.java",
        include_str!("../../../tests/cases/syntax/java.txt"),
    ),
    (
        "a.kt",
        include_str!("../../../tests/cases/syntax/kotlin.txt"),
    ),
    ("a.rb", include_str!("../../../tests/cases/syntax/ruby.txt")),
    (
        "a.cs",
        include_str!("../../../tests/cases/syntax/csharp.txt"),
    ),
    ("a.php", include_str!("../../../tests/cases/syntax/php.txt")),
];

/// One line for each statement.
fn outline(node: &Node, depth: usize) -> String {
    let part = if node.part == Part::Item {
        String::new()
    } else {
        format!("{:?}=", node.part)
    };
    if node.is(Syntax::Block) {
        let indent = "  ".repeat(depth);
        let lines = node
            .children
            .iter()
            .map(|child| format!("\n{indent}{}", outline(child, depth + 1)));
        return format!("{part}{{{}}}", lines.collect::<String>());
    }
    let children: Vec<String> = node
        .children
        .iter()
        .map(|child| outline(child, depth))
        .collect();
    match node.syntax {
        Syntax::Identifier => format!("{part}{}", node.text),
        syntax if children.is_empty() => format!("{part}{syntax:?}<{}>", node.text),
        syntax => format!(
            "{part}{syntax:?}[{}]({})",
            node.operator,
            children.join(" ")
        ),
    }
}

#[test]
fn every_language_has_the_common_shapes() {
    for (path, text) in SAMPLES {
        let tree = parse(path, text).unwrap();
        assert_eq!(tree.errors, [], "{path}");
        insta::assert_snapshot!(path, outline(&tree.root, 0));
    }
}

#[test]
fn spacing_quotes_and_comments_do_not_change_the_normal_form() {
    let normal = |text| parse("a.js", text).unwrap().root.normalized();
    assert_eq!(
        normal("f('it\\'s', [1,2])"),
        normal("f(\n  \"it's\", // why\n  [(1), 2,],\n);")
    );
    assert_ne!(normal("a < b"), normal("a <= b"));
    assert_ne!(normal("f('a b')"), normal("f('ab')"));
}

#[test]
fn a_component_gives_its_script_on_the_same_lines() {
    let text = "<template>é</template>\n<script lang=\"ts\">\nrun(1 as number)\n</script>\n";
    let tree = parse("a.vue", text).unwrap();
    let call = &tree.root.children[0];
    assert_eq!(
        (call.text, call.line, tree.errors.len()),
        ("run(1 as number)", 3, 0)
    );
}

#[test]
fn errors_and_deep_nesting_are_located() {
    let broken = parse("a.py", "a = 1\n\nb = = 2\n\nc = 3\n").unwrap();
    assert_eq!(
        (broken.error_within(&(1..=2)), broken.error_within(&(1..=5))),
        (None, Some(3))
    );
    let deep = format!("a()\n;{}{}", "[".repeat(5000), "]".repeat(5000));
    assert_eq!(
        parse("a.js", &deep).unwrap().error_within(&(1..=2)),
        Some(2)
    );
}

const NOISE: &[&str] = &[
    "(", ")", "[", "{", "}", "\n", "'", "\"", "é", "a!", "#", "@", ".", ",",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..fuzz::config() })]

    #[test]
    fn any_text_gives_nodes_that_lie_in_it(noise in fuzz::text_of(NOISE), at in 0..400_usize) {
        for (path, sample) in SAMPLES {
            let mut text = sample.to_owned();
            text.insert_str(at.min(text.len()), &noise);
            for node in parse(path, &text).unwrap().root.descendants() {
                prop_assert_eq!(text.get(node.span()), Some(node.text));
                node.string_value();
            }
        }
    }
}
