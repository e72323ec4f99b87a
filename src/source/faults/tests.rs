use super::{Edit, Fault, Faults, Hazards, detours, find};

fn faults(path: &str, before: &str, after: &str) -> Faults {
    let edit = Edit {
        path,
        before,
        after,
        inline_tests: &[],
        is_meant_to_alter: true,
    };
    find(&edit, &Hazards::among([(path, after)])).unwrap()
}

/// Each fault with the line as it would read.
fn listing(path: &str, before: &str, after: &str) -> String {
    let rows = faults(path, before, after).safe.into_iter().map(|fault| {
        let broken = Fault::apply([&fault], after);
        assert_eq!(
            crate::source::parse(path, &broken).unwrap().errors,
            [],
            "{broken}"
        );
        let line = broken
            .lines()
            .nth(crate::base::text::line_number(after, fault.span.start) - 1);
        format!(
            "{}: {}: {}\n",
            fault.line,
            fault.description,
            line.unwrap().trim()
        )
    });
    rows.collect()
}

#[test]
fn new_code_gets_one_fault_a_line_that_still_parses() {
    let samples = include_str!("../../../tests/cases/faults.txt");
    for sample in samples.split("#### ").skip(1) {
        let (path, text) = sample.split_once('\n').unwrap();
        insta::assert_snapshot!(path, listing(path, "", text));
    }
}

#[test]
fn a_file_with_every_detour_still_parses() {
    let samples = include_str!("../../../tests/cases/faults.txt");
    for sample in samples.split("#### ").skip(1) {
        let (path, text) = sample.split_once('\n').unwrap();
        let found = faults(path, "", text).safe;
        let numbered: Vec<_> = found.iter().enumerate().collect();
        let switched = detours::with_detours(path, text, &numbered, "flags");
        let tree = crate::source::parse(path, &switched.text).unwrap();
        assert_eq!(tree.errors, [], "{}", switched.text);
        let has_detours = [".go", ".js", ".rs", ".ts"]
            .iter()
            .any(|it| path.ends_with(it));
        let expected = if has_detours { found.len() } else { 0 };
        assert_eq!(switched.placed.len(), expected, "{path}");
    }
}

#[test]
fn the_value_of_a_block_is_not_dropped() {
    let code = "fn f(a: &mut A) {\n    let b = unsafe { g(a) };\n    if let Some(c) = b {\n        a.push(c)\n    }\n}\n";
    assert_eq!(
        listing("a.rs", "", code),
        "4: without this statement: if false { a.push(c); }\n"
    );
}

#[test]
fn each_arm_of_a_result_is_broken_whatever_its_type() {
    let code = "fn f(a: A) -> Result<B, E> {\n    match a {\n        A::One => Ok(B::new()),\n        A::Bad(error) => Err(error),\n    }\n}\n\
        fn g(a: A) -> Option<B> {\n    match a {\n        A::One => Some(B::new()),\n        _ => None,\n    }\n}\n";
    assert_eq!(
        listing("a.rs", "", code),
        "3: with a panic in place of this result: A::One => if true { panic!() } else { Ok(B::new()) },\n\
         9: with `None` returned here: A::One => None,\n\
         10: with a panic in place of this result: _ => if true { panic!() } else { None },\n"
    );
}

#[test]
fn a_body_that_starts_with_a_declaration_is_emptied_before_it() {
    let body = "\n  a.b();\n  a.c();\n  a.d();\n  a.e();\n}\n";
    for (path, start, emptied) in [
        ("a.js", "function f() {\n  const a = g();", "}; const a"),
        ("a.go", "package a\nfunc f() {\n  var a = g();", "}; var a"),
    ] {
        let found = listing(path, "", &[start, body].concat());
        assert!(found.contains(emptied), "{found}");
    }
}

#[test]
fn type_parameters_are_not_the_result() {
    let code = "package a\nfunc f[Item any](a Item) []Item {\n  return g(a)\n}\n";
    assert!(listing("a.go", "", code).starts_with("3: with `nil` returned"));
}

#[test]
fn the_end_of_a_walk_and_an_impossible_error_are_left_alone() {
    let code = "function f(a) {\n  for (let i = 0; i < a.length; i++)\n    if (i < a.length)\n      g();\n  throw new Error('Unreachable');\n}\n";
    assert_eq!(
        listing("a.js", "", code),
        "3: with `<=` in place of `<`: if (i <= a.length)\n4: without this statement: if (false) { g(); }\n"
    );
}

#[test]
fn the_upkeep_of_a_cache_is_left_alone() {
    let code = "def f(self):\n    self._size_cache.clear()\n    self.items.clear()\n";
    assert_eq!(
        listing("a.py", "", code),
        "3: without this statement: pass\n"
    );
}

#[test]
fn the_wording_of_an_error_or_a_representation_is_left_alone() {
    let rust = "fn f(a: i64) -> Result<(), &'static str> {\n    let b: u8 = a.try_into().map_err(|_| \"too large\")?;\n    let c = g(b).ok_or_else(|| \"none\")?;\n    Ok(())\n}\n";
    assert_eq!(listing("a.rs", "", rust), "");
    let python = "def _repr_args(self):\n    return f'size={self.size}'\n";
    assert_eq!(listing("a.py", "", python), "");
}

#[test]
fn an_edit_is_taken_back_and_moved_code_is_left_alone() {
    let before = "def f(a):\n    save(a)\n    if a > 9:\n        return 0\n    return a\n";
    let listed = |from, to| listing("a.py", before, &before.replace(from, to));
    assert_eq!(
        listed(">", ">="),
        "3: with `>` in place of `>=`: if a > 9:\n"
    );
    assert_eq!(
        listed("> 9", "> 9 or a is None"),
        "3: with this edit taken back: if a > 9:\n"
    );
    assert_eq!(listed("    save(a)", "    with lock:\n        save(a)"), "");
    assert_eq!(listed("(a):", "(a: int) -> int:"), "");
}

#[test]
fn edits_that_no_test_should_pin_get_no_fault() {
    let before = "package a\n\nfunc f(a int) (Mode, error) {\n\tsave(a)\n\tif a > 9 {\n\t\treturn 0, fmt.Errorf(\"big: %d\", a)\n\t}\n\treturn mode(a), nil\n}\n";
    let listed = |from, to| listing("a.go", before, &before.replace(from, to));
    assert_eq!(listed("save(a)", "_ = save(a)"), "");
    assert_eq!(listed("big: %d", "too big: %d"), "");
    assert_eq!(listed("mode(a)", "Default"), "");
    assert_eq!(
        listed("save(a)", "if a < 0 {\n\t\tpanic(\"never\")\n\t}"),
        ""
    );
    assert_ne!(listed("save(a)", "store(a)"), "");
}

#[test]
fn faults_that_change_no_result_or_only_a_message_are_left_out() {
    let descriptions = |path: &str, text: &str| -> Vec<String> {
        let faults = faults(path, "", text).safe.into_iter();
        faults.map(|fault| fault.description).collect()
    };
    let never = "with this condition never true";
    for (body, expected) in [
        ("if (!a) return;", vec![]),
        ("if (a.length === 0 || b == null) return null;", vec![]),
        ("if (a.isStale) return;", vec![never]),
        ("if (!a) throw new Error('none');", vec![never]),
        (
            "if (a === '') return '';",
            vec!["with `\"?\"` returned here"],
        ),
        ("if (a > 9) return 0;", vec!["with `>=` in place of `>`"]),
        ("if (a < 0) a = -a;", vec![never]),
        ("if (a >= b) a -= b;", vec!["with `>` in place of `>=`"]),
        ("if (a !== b) {\nconst c = a < b;\n}", vec![never]),
        (
            "if (a === b) {\nconst c = a < 1;\n}",
            vec![never, "with `<=` in place of `<`"],
        ),
        ("if (typeof window !== 'undefined') go();", vec![]),
        (
            "if (a) throw new Error('a');\nthrow new Error('b');",
            vec!["without this statement"],
        ),
        (
            "if (a) throw new TypeError('a');\nthrow new Error('b');",
            vec![never, "without this statement"],
        ),
        ("let m = 'bad';\nif (a > 1) m += 's';\nlog.warn(m);", vec![]),
        (
            "let m = 'bad';\nif (a) m += 's';\nconst c = m;\nlog.warn(m);",
            vec![never],
        ),
    ] {
        let text = format!("function f(a, b) {{\n{body}\n}}\n");
        assert_eq!(descriptions("a.js", &text), expected, "{body}");
    }
    let class = "class A {\nconstructor() {\nthis.a = null;\nthis.b = [];\n}\n}\n";
    assert_eq!(descriptions("a.js", class), ["without this statement"]);
}

#[test]
fn a_branch_for_one_system_is_told_from_its_namesakes() {
    for (condition, is_broken) in [
        ("process.platform !== host", false),
        ("isWindows", false),
        ("platform === 'darwin'", false),
        ("memo.has(a)", false),
        ("platformFee > a", true),
        ("memoryLimit > a", true),
        ("windows.length > a", true),
    ] {
        let text = format!("function f(a) {{\nif ({condition}) {{\nsave(a);\n}}\n}}\n");
        let found = faults("a.js", "function f(a) {\n}\n", &text).safe;
        assert_eq!(!found.is_empty(), is_broken, "{condition}");
    }
}

#[test]
fn the_lines_that_a_hazard_keeps_whole_are_counted() {
    let text = "\
def folder(name):\n    return ROOT + name\n\n\
def is_ours(path):\n    return depth(path) > 2\n\n\
def depth(path):\n    return len(path.parts)\n\n\
def clean(name):\n    target = folder(name)\n    if is_ours(target):\n        shutil.rmtree(target)\n\n\
def tidy(old):\n    if old:\n        clean('a')\n\n\
def total(a, b):\n    return a * b\n";
    let found = faults("a.py", "", text);
    let scopes: Vec<&str> = found
        .safe
        .iter()
        .map(|fault| fault.scopes[0].as_str())
        .collect();
    assert_eq!((scopes, found.hazardous), (vec!["total"], 5));
}
