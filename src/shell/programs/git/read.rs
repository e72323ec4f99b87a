//! The git subcommands that only look.

use crate::base::paths;
use crate::git;
use crate::shell::programs::{Model, Options, SafeOptions};
use crate::shell::value::{Doubt, Value};
use crate::shell::workspace::{FileSet, Mode, Visibility};

/// These can print the content of the paths that they are given.
#[rustfmt::skip]
const CONTENT_VERBS: &[&str] = &[
    "diff", "show", "log", "whatchanged", "blame", "annotate", "cat-file", "diff-tree",
    "diff-index", "diff-files", "range-diff",
];
#[rustfmt::skip]
const NAME_VERBS: &[&str] = &[
    "status", "shortlog", "describe", "name-rev", "rev-parse", "rev-list", "merge-base", "ls-files",
    "ls-tree", "show-ref", "show-branch", "for-each-ref", "count-objects", "check-ignore",
    "check-attr", "cherry", "var", "version", "verify-pack", "fsck",
];

/// With one of these, the operands of `branch` and `tag` select names and create none.
#[rustfmt::skip]
const FILTER_OPTIONS: &[&str] = &[
    "-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at",
];
/// Among those left out, `--output` writes, and `--ext-diff`, `--textconv` and `-O` run a program.
#[rustfmt::skip]
const SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "aAbBcCdDeEfFgGhHiIlLmMnopPqrRsStuUvwWxXz",
    long: &[
        "--abbrev", "--abbrev-commit", "--abbrev-ref", "--absolute-git-dir", "--after",
        "--ahead-behind", "--all", "--all-match", "--always", "--ancestry-path", "--and",
        "--author", "--author-date-order", "--before", "--binary", "--boundary", "--branch",
        "--branches", "--break", "--cached", "--cc", "--check", "--cherry", "--cherry-mark",
        "--cherry-pick", "--color", "--color-moved", "--color-words", "--column", "--committer",
        "--compact-summary", "--contains", "--contents", "--context", "--count", "--date",
        "--date-order", "--decorate", "--deleted", "--diff-filter", "--directory", "--dirstat",
        "--dirty", "--email", "--error-unmatch", "--exact-match", "--exclude", "--exclude-from",
        "--exclude-standard", "--exit-code", "--extended-regexp", "--files-with-matches",
        "--files-without-match", "--find-copies", "--find-renames", "--first-parent",
        "--fixed-strings", "--follow", "--fork-point", "--format", "--full-history", "--full-index",
        "--full-name", "--full-tree", "--function-context", "--git-common-dir", "--git-dir",
        "--git-path", "--graph", "--grep", "--hash", "--head", "--heading", "--heads",
        "--histogram", "--ignore-all-space", "--ignore-blank-lines", "--ignore-case",
        "--ignore-cr-at-eol", "--ignore-revs-file", "--ignore-space-at-eol",
        "--ignore-space-change", "--ignore-submodules", "--ignored", "--include-untracked",
        "--invert-grep", "--invert-match", "--is-ancestor", "--is-bare-repository",
        "--is-inside-work-tree", "--is-shallow-repository", "--left-only", "--left-right",
        "--line-number", "--line-porcelain", "--list", "--long", "--match", "--max-count",
        "--max-depth", "--max-parents", "--merge-base", "--merged", "--merges", "--min-parents",
        "--minimal", "--modified", "--name-only", "--name-status", "--no-abbrev", "--no-color",
        "--no-commit-id", "--no-contains", "--no-dangling", "--no-decorate", "--no-ext-diff",
        "--no-index", "--no-merged", "--no-merges", "--no-notes", "--no-patch", "--no-prefix",
        "--no-renames", "--no-textconv", "--no-walk", "--not", "--numbered", "--numstat",
        "--objects", "--oneline", "--only-matching", "--or", "--others", "--parents", "--patch",
        "--patch-with-stat", "--patience", "--perl-regexp", "--pickaxe-regex", "--points-at",
        "--porcelain", "--pretty", "--push", "--quiet", "--raw", "--recurse-submodules",
        "--recursive", "--regexp-ignore-case", "--relative", "--remotes", "--reverse",
        "--right-only", "--root", "--short", "--shortstat", "--show-cdup", "--show-current",
        "--show-prefix", "--show-stash", "--show-toplevel", "--simplify-by-decoration", "--since",
        "--skip", "--sort", "--source", "--stage", "--staged", "--stat", "--stat-width",
        "--submodule", "--summary", "--symbolic", "--symbolic-full-name", "--tags", "--text",
        "--topo-order", "--unified", "--unmerged", "--unreachable", "--until", "--untracked",
        "--untracked-files", "--verbose", "--verify", "--walk-reflogs", "--word-diff",
        "--word-regexp",
    ],
};
#[rustfmt::skip]
const SUMMARY_OPTIONS: &[&str] = &[
    "--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--quiet",
];
#[rustfmt::skip]
const PATCH_OPTIONS: &[&str] = &[
    "-p", "-u", "-U", "-L", "-c", "--cc", "--patch", "--unified", "--patch-with-stat",
    "--patch-with-raw", "--binary",
];
#[rustfmt::skip]
const LS_FILES_NAME_OPTIONS: &[&str] = &[
    "-z", "-c", "-m", "-o", "--cached", "--modified", "--others", "--exclude-standard",
];

pub fn is_reader(verb: &str) -> bool {
    CONTENT_VERBS.contains(&verb) || NAME_VERBS.contains(&verb) || matches!(verb, "grep" | "config")
}

fn valued_options(verb: &str) -> &'static [&'static str] {
    match verb {
        "grep" => &["-e", "-f", "-A", "-B", "-C", "-m"],
        "blame" | "annotate" => &["-L", "-S", "--contents", "--ignore-revs-file", "--since"],
        "branch" | "tag" => &[
            "--format",
            "--sort",
            "--contains",
            "--no-contains",
            "--merged",
            "--no-merged",
            "--points-at",
        ],
        _ => &[
            "-S", "-G", "-L", "-n", "-O", "--grep", "--author", "--since", "--until", "--output",
        ],
    }
}

/// False if this use of the verb is not a read.
pub fn model(model: &mut Model, verb: &str, args: &[Value]) -> bool {
    let options = Options::parse(args, valued_options(verb));
    // An option before it makes the word a value, as in `git stash -m list`.
    let action = args.first().map_or("", |first| first);
    match verb {
        "grep" => grep(model, &options),
        _ if CONTENT_VERBS.contains(&verb) => content(model, verb, &options),
        "var" if options.has(&["-l"]) => prints_settings(model, ""),
        "status" if options.has(&["-v", "--verbose"]) => prints_tracked_files(model),
        _ if NAME_VERBS.contains(&verb) => names(model, verb, args),
        "branch"
            if only_lists(
                &options,
                &[
                    "-a",
                    "-r",
                    "--all",
                    "--remotes",
                    "--show-current",
                    "--abbrev",
                ],
            ) =>
        {
            model.prints(if options.has(&["--show-current"]) {
                Value::unknown(Doubt::Harmless)
            } else {
                Value::data()
            })
        }
        "tag" if only_lists(&options, &["-n"]) => {}
        "stash" if matches!(action, "list" | "show") && options.has(PATCH_OPTIONS) => {
            prints_tracked_files(model)
        }
        "stash" | "worktree" | "notes" if matches!(action, "list" | "show") => {}
        "submodule" if matches!(options.word(0), "" | "status" | "summary") => {}
        "remote" if matches!(options.word(0), "" | "get-url" | "show") => {
            // Without `-n`, `show` contacts the remote.
            if options.word(0) == "show" && options.operands.len() > 1 && !options.has(&["-n"]) {
                model.veto();
            }
            if !args.is_empty() {
                prints_settings(model, "remote.");
            }
        }
        "reflog" if !matches!(options.word(0), "expire" | "delete" | "drop" | "write") => {}
        "symbolic-ref"
            if options.operands.len() == 1 && options.only(&["-q", "--quiet", "--short"]) =>
        {
            model.prints(Value::unknown(Doubt::Harmless))
        }
        _ => return false,
    }
    model.access(&".".into(), Mode::List);
    model.access_all(options.value(&["--output"]), Mode::Write);
    // A signature in a format is checked by running gpg.
    let checks_signatures = options
        .all_values()
        .any(|format| format.contains("%G") || format.contains("%(signature"));
    model.only_reads_if(options.are_all(&SAFE_OPTIONS) && !checks_signatures);
    true
}

fn content(model: &mut Model, verb: &str, options: &Options) {
    let only_names = options.has(SUMMARY_OPTIONS) || verb == "log";
    let shows_patch = options.has(PATCH_OPTIONS);
    let only_tests = verb == "cat-file" && options.has(&["-e", "-s", "-t"]);
    let mode = if only_names && !shows_patch || only_tests {
        Mode::List
    } else {
        Mode::Read
    };
    model.access_all(
        options.values(&["--contents", "--ignore-revs-file"]),
        Mode::Read,
    );
    let mut names: Vec<Value> = options
        .values(&["-L"])
        .filter_map(|range| Some(range.with_text(range.rsplit_once(':')?.1)))
        .collect();
    let is_magic = |operand: &Value| {
        [":!", ":^", ":("]
            .iter()
            .any(|magic| operand.starts_with(magic))
    };
    for (index, operand) in options
        .operands
        .iter()
        .enumerate()
        .filter(|(_, operand)| !is_magic(operand))
    {
        let is_path = options.separator.is_some_and(|first| index >= first)
            || options.has(&["--no-index"])
            || operand.files.is_some()
            || model.folder(operand).is_some_and(|path| path.exists());
        match operand.rsplit_once(':') {
            Some((_, path)) if !is_path => names.push(operand.with_text(path)),
            // Git expands a quoted glob itself.
            _ if operand.contains('*') => names.push(Value {
                glob: Some(operand.text.as_str().into()),
                ..operand.clone()
            }),
            // Anything else may be a revision, but a secret's name is telling even if the file is gone.
            _ if is_path || paths::file_name(operand).starts_with(".env") => {
                names.push(operand.clone())
            }
            _ => {}
        }
    }
    // Given a path outside the repository, `diff` compares the files on disk.
    if verb == "diff"
        && (options.has(&["--no-index"])
            || names.iter().any(|name| may_be_outside_project(model, name)))
        && !names.is_empty()
    {
        model.access_tree(&names, &FileSet::default(), mode);
    } else if mode == Mode::List {
        model.access_all(&names, mode);
    } else if !names.is_empty() {
        model.access_tree(&names, &tracked_files(), mode);
    } else if !options.has(&["-s", "--no-patch"]) {
        prints_tracked_files(model);
    }
    if verb == "diff" && options.has(&["--name-only"]) && !options.has(&["--no-index"]) {
        model.prints(tracked_names(model, &[], Visibility::Tracked));
    } else if options
        .value(&["--format", "--pretty"])
        .is_some_and(|format| matches!(format.trim_start_matches("format:"), "%H" | "%h"))
    {
        model.prints(Value::unknown(Doubt::Harmless));
    }
}

fn tracked_files() -> FileSet {
    FileSet {
        visibility: Visibility::Tracked,
        ..FileSet::default()
    }
}

/// A patch without paths may show any file that git tracks.
fn prints_tracked_files(model: &mut Model) {
    if let Some(root) = model.cwd.as_deref().and_then(paths::work_tree_root) {
        let root = Value::from(root.to_string_lossy());
        model.access_tree(&[root], &tracked_files(), Mode::Read);
    }
}

/// Prints the settings whose keys start with `prefix`. A remote's address or a header may hold a token.
pub fn prints_settings(model: &mut Model, prefix: &str) {
    let Some(settings) = model.cwd.as_deref().and_then(git::settings) else {
        return model.veto();
    };
    let scanner = model.workspace.settings.secrets.scanner();
    let is_secret = |line: &str| {
        let line_in_lower_case = line.to_lowercase();
        let is_header = line_in_lower_case.contains("extraheader=authorization");
        line_in_lower_case.starts_with(prefix)
            && (is_header || has_login(line) || !scanner.scan(line, "").is_empty())
    };
    if settings.lines().any(is_secret) {
        model.prints_secret("a credential in git's settings");
    }
}

/// Whether a web address has a password, or a name so long that it is a token.
fn has_login(setting: &str) -> bool {
    const LONGEST_USER_NAME: usize = 30;
    let Some((scheme, rest)) = setting.split_once("://") else {
        return false;
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let is_secret = |login: &str| login.contains(':') || login.len() > LONGEST_USER_NAME;
    !scheme.ends_with("ssh")
        && authority
            .rsplit_once('@')
            .is_some_and(|(login, _)| is_secret(login))
}

fn tracked_names(model: &Model, pathspecs: &[Value], visibility: Visibility) -> Value {
    let (globs, roots): (Vec<Value>, Vec<Value>) = pathspecs
        .iter()
        .cloned()
        .partition(|spec| spec.contains('*'));
    let names = if roots.is_empty() {
        globs
            .iter()
            .map(|glob| paths::file_name(glob).to_owned())
            .collect()
    } else {
        Vec::new()
    };
    model.names_under(
        if globs.is_empty() { &roots } else { &[] },
        FileSet {
            names,
            visibility,
            follows_links: true,
            ..FileSet::default()
        },
    )
}

fn names(model: &mut Model, verb: &str, args: &[Value]) {
    let options = Options::parse(
        args,
        if verb == "ls-files" {
            &["-X", "--exclude-from"]
        } else {
            &[]
        },
    );
    model.access_all(options.values(&["-X", "--exclude-from"]), Mode::Read);
    let output = match verb {
        "ls-files" if options.only(LS_FILES_NAME_OPTIONS) => {
            let untracked = if options.has(&["--exclude-standard"]) {
                Visibility::NotIgnored
            } else {
                Visibility::All
            };
            tracked_names(
                model,
                &options.operands,
                if options.has(&["-o", "--others"]) {
                    untracked
                } else {
                    Visibility::Tracked
                },
            )
        }
        "rev-parse" if options.has(&["--show-toplevel"]) => model
            .cwd
            .as_deref()
            .and_then(paths::work_tree_root)
            .map_or_else(Value::data, |root| paths::slashed(root).into()),
        "rev-parse" if options.only(&["-q", "--quiet", "--short", "--verify", "--abbrev-ref"]) => {
            Value::unknown(Doubt::Harmless)
        }
        "merge-base" | "describe" => Value::unknown(Doubt::Harmless),
        "rev-list" if !options.has(&["--format", "--pretty", "--oneline", "--objects"]) => {
            Value::unknown(Doubt::Harmless)
        }
        _ => Value::data(),
    };
    model.prints(output);
}

fn grep(model: &mut Model, options: &Options) {
    model.access_all(options.values(&["-f"]), Mode::Read);
    let visibility = match () {
        () if options.may_have(&["--no-index", "--no-exclude-standard"]) => Visibility::All,
        () if options.may_have(&["--untracked"]) => Visibility::NotIgnored,
        () => Visibility::Tracked,
    };
    let filter = FileSet {
        visibility,
        ..FileSet::default()
    };
    let operands = options.from(usize::from(!options.has(&["-e", "-f"])));
    let roots: Vec<Value> = operands
        .iter()
        .filter(|operand| model.folder(operand).is_some_and(|path| path.exists()))
        .cloned()
        .collect();
    model.access_tree(&roots, &filter, Mode::Read);
    if roots.len() < operands.len() {
        model.access_tree(&[], &filter, Mode::Read);
    }
    if options.has(&["-l", "--name-only", "--files-with-matches"]) {
        model.prints(model.names_under(
            &roots,
            FileSet {
                is_narrowed: true,
                ..filter
            },
        ));
    }
}

fn may_be_outside_project(model: &Model, name: &Value) -> bool {
    match &name.files {
        Some(files) => files
            .roots
            .iter()
            .any(|root| !root.starts_with(&model.workspace.root)),
        None => model
            .folder(name)
            .is_none_or(|path| !path.starts_with(&model.workspace.root)),
    }
}

/// Whether `git branch` or `git tag` lists names. Without a filter, an operand is a name to create.
fn only_lists(options: &Options, listing_options: &[&str]) -> bool {
    #[rustfmt::skip]
        const COMMON_LISTING_OPTIONS: &[&str] = &[
            "-l", "-i", "-v", "--list", "--verbose", "--sort", "--format", "--contains",
            "--no-contains", "--merged", "--no-merged", "--points-at", "--color", "--no-color",
            "--column",
        ];
    options.only(&[COMMON_LISTING_OPTIONS, listing_options].concat())
        && (options.operands.is_empty() || options.has(FILTER_OPTIONS))
}
