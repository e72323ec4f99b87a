//! Holds `src/` to its layers: a folder imports only from those listed before it.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};

use tree_sitter::{Node, Parser};

const LAYERS: [&str; 10] = [
    "base", "git", "source", "project", "secrets", "shell", "policy", "checks", "rules", "app",
];

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                rust_files(&path)
            } else {
                vec![path]
            }
        })
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

/// The code's tokens, without comments and the insides of strings.
fn tokens<'a>(node: Node, code: &'a str, found: &mut Vec<&'a str>) {
    if node.kind().ends_with("comment") || node.kind().ends_with("string_literal") {
        return;
    }
    if node.child_count() == 0 {
        found.push(&code[node.byte_range()]);
    }
    for child in node.children(&mut node.walk()) {
        tokens(child, code, found);
    }
}

/// The layers that code names from the crate's root. `depth` is how many `super`s lead there.
fn layers_named(code: &str, depth: usize) -> Vec<&str> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_rust::LANGUAGE.into())
        .unwrap();
    let tree = parser.parse(code, None).unwrap();
    let mut words = Vec::new();
    tokens(tree.root_node(), code, &mut words);

    let to_root = ["super", "::"].repeat(depth);
    let mut named = Vec::new();
    for end in 0..words.len() {
        if words[..end].ends_with(&["crate", "::"]) || words[..end].ends_with(&to_root) {
            named.extend(first_segments(&words[end..]));
        }
    }
    named.retain(|name| LAYERS.contains(name));
    named
}

/// `a` for `a::b`, and `a` and `c` for `{a::b, c}`.
fn first_segments<'a>(words: &[&'a str]) -> Vec<&'a str> {
    if words[0] != "{" {
        return vec![words[0]];
    }
    let (mut segments, mut depth) = (Vec::new(), 0);
    for pair in words.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match pair[0] {
            _ if depth == 0 => break,
            "{" | "," if depth == 1 => segments.push(pair[1]),
            _ => {}
        }
    }
    segments
}

#[test]
fn a_layer_imports_only_from_those_below_it() {
    let mut upward = Vec::new();
    for (index, layer) in LAYERS.iter().enumerate() {
        for file in rust_files(&src().join(layer)) {
            let path = file.strip_prefix(src()).unwrap();
            let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
            let code = fs::read_to_string(&file).unwrap();
            for name in layers_named(&code, depth) {
                if LAYERS[index + 1..].contains(&name) {
                    upward.push(format!("{} imports {name}", path.display()));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{}", upward.join("\n"));
}

#[test]
fn src_holds_only_the_layers() {
    for entry in fs::read_dir(src()).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_entry_point = matches!(name.as_str(), "lib.rs" | "main.rs");
        assert!(is_entry_point || LAYERS.contains(&name.as_str()), "{name}");
    }
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    let code = r#"
        use crate::{git::{Repo, shell}, policy};
        use super::super::rules::Rule;
        // crate::secrets
        fn f() { println!("crate::source", crate::app::run()); }
    "#;
    assert_eq!(layers_named(code, 2), ["git", "policy", "rules", "app"]);
}
