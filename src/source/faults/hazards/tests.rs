use super::Hazards;
use crate::source::tree::Syntax;

/// The names of the file's functions that may be broken.
fn breakable<'a>(path: &str, text: &'a str, hazards: &Hazards) -> Vec<&'a str> {
    let tree = crate::source::parse(path, text).unwrap();
    assert_eq!(tree.errors, [], "{text}");
    let spans = hazards.spans_in(path);
    (tree.root.descendants())
        .filter(|node| node.is(Syntax::Function) && !node.statements().is_empty())
        .filter(|node| !spans.iter().any(|span| span.contains(&node.start)))
        .filter_map(|node| node.name())
        .collect()
}

#[test]
fn only_what_guards_or_feeds_a_hazard_is_left_alone() {
    let cases = include_str!("../../../../tests/cases/hazards.txt");
    let mut wrong = Vec::new();
    for case in cases.split("#### ").skip(1) {
        let mut sections = case.split("---- ");
        let heading = sections.next().unwrap().trim_end();
        let (title, expected) = heading.split_once("\nbreakable:").unwrap();
        let files: Vec<_> = sections.map(|it| it.split_once('\n').unwrap()).collect();
        let hazards = Hazards::among(files.iter().copied());
        let found: Vec<&str> = (files.iter())
            .flat_map(|(path, text)| breakable(path, text, &hazards))
            .collect();
        let is_searched = files.iter().any(|(_, text)| Hazards::may_be_in(text));
        if found.join(" ") != expected.trim() || !is_searched {
            wrong.push(format!("{title}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
