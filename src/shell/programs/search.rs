//! grep, ripgrep and fd.

use super::{Model, Options, SafeOptions, matching_lines, system};
use crate::base::paths;
use crate::secrets;
use crate::shell::value::{Doubt, Taint, Value};
use crate::shell::workspace::{FileSet, Mode, Visibility};

#[rustfmt::skip]
const FD_VALUED_OPTIONS: &[&str] = &[
    "-e", "-t", "-d", "-E", "-S", "-j", "-c", "--extension", "--type", "--max-depth", "--exclude",
    "--size", "--search-path", "--base-directory", "--changed-within", "--changed-before",
];

#[rustfmt::skip]
const GREP_SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "aAbBcCdDeEfFGhHiIlLmnoPqrRsTUvwxyzZ",
    long: &[
        "--regexp", "--file", "--max-count", "--after-context", "--before-context", "--context",
        "--include", "--exclude", "--exclude-dir", "--exclude-from", "--directories", "--label",
        "--color", "--colour", "--recursive", "--dereference-recursive", "--line-number",
        "--ignore-case", "--invert-match", "--word-regexp", "--line-regexp", "--count", "--quiet",
        "--silent", "--only-matching", "--files-with-matches", "--files-without-match",
        "--with-filename", "--no-filename", "--no-messages", "--extended-regexp", "--fixed-strings",
        "--perl-regexp", "--basic-regexp", "--line-buffered", "--binary-files", "--text", "--null",
        "--null-data", "--byte-offset", "--no-group-separator", "--group-separator",
    ],
};
#[rustfmt::skip]
const RIPGREP_SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "aAbBcCdeEfFgHiIjlLmMnNopPqrsStTuUvwx.",
    long: &[
        "--regexp", "--file", "--glob", "--iglob", "--type", "--type-not", "--type-add",
        "--type-list", "--max-count", "--after-context", "--before-context", "--context",
        "--threads", "--max-columns", "--max-columns-preview", "--replace", "--max-depth",
        "--max-filesize", "--encoding", "--sort", "--sortr", "--sort-files", "--color", "--colors",
        "--ignore-file", "--engine", "--files", "--files-with-matches", "--files-without-match",
        "--count", "--count-matches", "--quiet", "--json", "--hidden", "--no-hidden", "--follow",
        "--unrestricted", "--no-ignore", "--no-ignore-vcs", "--no-ignore-parent", "--no-ignore-dot",
        "--no-ignore-global", "--line-number", "--no-line-number", "--column", "--heading",
        "--no-heading", "--with-filename", "--no-filename", "--ignore-case", "--smart-case",
        "--case-sensitive", "--fixed-strings", "--word-regexp", "--line-regexp", "--invert-match",
        "--only-matching", "--multiline", "--multiline-dotall", "--pcre2", "--text", "--null",
        "--no-messages", "--no-config", "--stats", "--trim", "--vimgrep", "--pretty", "--passthru",
        "--crlf", "--line-buffered", "--version",
    ],
};
#[rustfmt::skip]
const FD_SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "acdeEFgHiIjpsStu",
    long: &[
        "--extension", "--type", "--max-depth", "--min-depth", "--exclude", "--size",
        "--search-path", "--base-directory", "--changed-within", "--changed-before", "--hidden",
        "--no-ignore", "--no-ignore-vcs", "--unrestricted", "--glob", "--fixed-strings",
        "--full-path", "--absolute-path", "--ignore-case", "--case-sensitive", "--print0",
        "--color", "--max-results", "--strip-cwd-prefix",
    ],
};

pub fn model(model: &mut Model) -> bool {
    match model.program() {
        "grep" | "egrep" | "fgrep" | "zgrep" | "rgrep" => grep(model),
        "rg" | "ag" | "ack" => ripgrep(model),
        "fd" | "fdfind" => fd(model),
        _ => return false,
    }
    true
}

/// The operands after the pattern, which options may supply instead.
fn searched<'a>(model: &mut Model, options: &'a Options) -> &'a [Value] {
    model.access_all(
        options.values(&["-f", "--file", "--exclude-from", "--ignore-file"]),
        Mode::Read,
    );
    options.from(usize::from(
        !options.may_have(&["-e", "-f", "--regexp", "--file"])
            && !options.has(&["--files", "--type-list"]),
    ))
}

fn grep(model: &mut Model) {
    #[rustfmt::skip]
    const VALUED_OPTIONS: &[&str] = &[
        "-e", "-f", "-m", "-A", "-B", "-C", "-d", "-D", "--regexp", "--file", "--max-count",
        "--after-context", "--before-context", "--context", "--include", "--exclude",
        "--exclude-dir", "--exclude-from", "--directories", "--label",
    ];
    let options = Options::parse(model.args(), VALUED_OPTIONS);
    let files = searched(model, &options);
    model.only_reads_if(model.program() != "zgrep" && options.are_all(&GREP_SAFE_OPTIONS));
    let is_recursive = options.may_have(&[
        "-r",
        "-R",
        "--recursive",
        "--dereference-recursive",
        "-d",
        "--directories",
    ]) || model.program() == "rgrep";
    let globs = |names: &[&str]| {
        options
            .values(names)
            .map(|glob| glob.text.clone())
            .collect::<Vec<_>>()
    };
    // With an exclusion first, a file that no glob matches is searched, and a later glob wins.
    let first_glob = options.first_of(&["--include", "--exclude", "--exclude-from"]);
    let filter = FileSet {
        names: if first_glob == Some("--include") {
            globs(&["--include"])
        } else {
            Vec::new()
        },
        excluded_files: if options.may_have(&["--include"]) {
            Vec::new()
        } else {
            globs(&["--exclude"])
        },
        excluded_folders: globs(&["--exclude-dir"]),
        follows_links: options.may_have(&["-R", "--dereference-recursive"]),
        ..FileSet::default()
    };
    if is_recursive {
        model.access_tree(files, &filter, Mode::Read);
    } else if shows_no_lines(model, &options) {
        model.reads_unseen(files);
    } else if matches_only_names(&options) {
        model.reads_variable_names(files);
    } else {
        model.access_all(files, Mode::Read);
    }
    output(model, &options, files, is_recursive, filter);
}

fn shows_no_lines(model: &Model, options: &Options) -> bool {
    #[rustfmt::skip]
    const SUMMARY_OPTIONS: &[&str] = &[
        "-q", "-c", "-l", "--quiet", "--silent", "--count", "--files-with-matches",
        "--files-without-match", "--files",
    ];
    // To ripgrep, `-L` means following links.
    options.has(SUMMARY_OPTIONS) || model.program().ends_with("grep") && options.has(&["-L"])
}

/// As in `grep -o '^[A-Z_]*='`: the match starts its line and cannot get past the first `=`.
fn matches_only_names(options: &Options) -> bool {
    let Some(pattern) = options.word(0).strip_prefix('^') else {
        return false;
    };
    let name = ["[^=]", "A-Z", "a-z", "0-9", "\\w", "\\+"]
        .iter()
        .fold(pattern.trim_end_matches('=').to_owned(), |rest, class| {
            rest.replace(class, "")
        });
    options.has(&["-o", "--only-matching"])
        && options.only(&["-o", "-E", "-P", "-h", "-n", "--only-matching"])
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_[]*+".contains(c))
}

fn output(
    model: &mut Model,
    options: &Options,
    files: &[Value],
    is_recursive: bool,
    filter: FileSet,
) {
    let input = model
        .call
        .stdin
        .clone()
        .filter(|_| files.is_empty() && !is_recursive);
    if options.has(&["-q", "--quiet"]) {
        model.prints(Value::default());
    } else if options.has(&["-c", "--count"]) {
        model.prints(Value::unknown(Doubt::Harmless));
    } else if options.has(&["-l", "--files-with-matches", "--files"]) && input.is_none() {
        model.prints(model.names_under(
            files,
            FileSet {
                is_narrowed: true,
                ..filter
            },
        ));
    } else if is_recursive && !shows_no_lines(model, options) {
        matching_lines::report_secrets(model, options, files, &filter);
    } else if let Some(input) = input {
        let rewrites_lines = options.has(&["-o", "-n", "-b", "-H", "--only-matching", "--replace"])
            || model.program() == "rg" && options.has(&["-r"]);
        if let Some(names) = input.files.filter(|_| !rewrites_lines) {
            model.prints(Value::names_of(FileSet {
                is_narrowed: true,
                ..(*names).clone()
            }));
        } else if matches!(input.taint, Taint::Secret(_)) && selects_plain_variable(options) {
            model.prints(Value::unknown(Doubt::Environment));
        } else if input.taint == Taint::ProcessesByName
            && !options.has(&["-v"])
            && !system::is_broad_name(options.word(0))
        {
            model.prints(Value::data());
        }
    }
}

/// As in `env | grep '^NODE_ENV='`, which is `printenv NODE_ENV`.
fn selects_plain_variable(options: &Options) -> bool {
    let name = options.word(0).trim_start_matches('^');
    let is_whole_name = name.ends_with('=') && options.word(0).starts_with('^')
        || matches!(name, "PATH" | "HOME" | "SHELL" | "LANG");
    let name = name.trim_end_matches('=');
    let is_literal = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    options.only(&["-E", "-F", "-w"])
        && is_whole_name
        && is_literal
        && !secrets::is_secret_variable(name)
}

fn ripgrep(model: &mut Model) {
    #[rustfmt::skip]
    const VALUED_OPTIONS: &[&str] = &[
        "-e", "-f", "-g", "-t", "-T", "-m", "-A", "-B", "-C", "-j", "-M", "-r", "-d", "-E",
        "--regexp", "--file", "--glob", "--iglob", "--type", "--type-not", "--type-add",
        "--max-count", "--after-context", "--before-context", "--context", "--threads",
        "--max-columns", "--replace", "--max-depth", "--max-filesize", "--encoding", "--sort",
        "--sortr", "--color", "--colors", "--pre", "--pre-glob", "--ignore-file", "--engine",
        "--hostname-bin",
    ];
    let options = Options::parse(model.args(), VALUED_OPTIONS);
    let files = searched(model, &options);
    model.only_reads_if(model.program() == "rg" && options.are_all(&RIPGREP_SAFE_OPTIONS));
    let globs: Vec<&Value> = options.values(&["-g", "--glob", "--iglob"]).collect();
    let included: Vec<&Value> = globs
        .iter()
        .copied()
        .filter(|glob| !glob.starts_with('!'))
        .collect();
    // A later glob wins, so only the exclusions after the last inclusion are certain.
    let excluded = globs.iter().rev().map_while(|glob| glob.strip_prefix('!'));
    let (folders, either): (Vec<&str>, Vec<&str>) = excluded
        .map(|glob| glob.trim_start_matches("**/"))
        .partition(|glob| glob.ends_with('/') || glob.ends_with("/**"));
    let unrestricted = options.has(&["-u", "--unrestricted"]);
    // A glob that matches a file overrides the reasons to skip it.
    let sees_all = unrestricted || !included.is_empty() || options.has(&["--type-add"]);
    let has_no_ignore = model
        .args()
        .iter()
        .any(|arg| arg.starts_with("--no-ignore"));
    let filter = FileSet {
        names: included.iter().flat_map(|glob| name_globs(glob)).collect(),
        excluded: either.into_iter().map(String::from).collect(),
        excluded_folders: folders
            .iter()
            .map(|glob| glob.trim_end_matches("**").trim_end_matches('/').into())
            .collect(),
        visibility: if sees_all || has_no_ignore {
            Visibility::All
        } else {
            Visibility::NotIgnored
        },
        skips_hidden: !sees_all && !options.has(&["--hidden", "-.", "-t", "--type"]),
        follows_links: options.has(&["-L", "--follow"]),
        ..FileSet::default()
    };
    let reads_stdin = files.is_empty() && model.call.stdin.is_some() && !options.has(&["--files"]);
    let is_file = |name: &Value| model.folder(name).is_some_and(|path| path.is_file());
    let has_only_files = !files.is_empty() && files.iter().all(is_file);
    if has_only_files && shows_no_lines(model, &options) {
        model.reads_unseen(files);
    } else if !reads_stdin {
        model.access_tree(
            files,
            &filter,
            if options.has(&["--files"]) {
                Mode::List
            } else {
                Mode::Read
            },
        );
    }
    output(model, &options, files, !reads_stdin, filter);
}

/// The file names that a path glob such as `src/**/*.{ts,tsx}` selects.
pub fn name_globs(glob: &str) -> Vec<String> {
    let name = paths::file_name(glob);
    match name
        .split_once('{')
        .and_then(|(start, rest)| Some((start, rest.split_once('}')?)))
    {
        Some((start, (choices, end))) if !end.contains('{') => choices
            .split(',')
            .map(|choice| format!("{start}{choice}{end}"))
            .collect(),
        None if !name.contains('}') => vec![name.to_owned()],
        _ => vec!["*".to_owned()],
    }
}

fn fd(model: &mut Model) {
    let args = model.args();
    let action = args
        .iter()
        .position(|arg| matches!(arg.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"))
        .unwrap_or(args.len());
    let options = Options::parse(&args[..action], FD_VALUED_OPTIONS);
    options
        .value(&["--base-directory"])
        .into_iter()
        .for_each(|folder| model.enter(folder));
    let roots: Vec<Value> = options
        .from(1)
        .iter()
        .chain(options.values(&["--search-path"]))
        .cloned()
        .collect();
    let sees_all = options.has(&[
        "-u",
        "--unrestricted",
        "-I",
        "--no-ignore",
        "--no-ignore-vcs",
    ]);
    let filter = FileSet {
        names: options
            .values(&["-e", "--extension"])
            .map(|extension| format!("*.{}", extension.trim_start_matches('.')))
            .collect(),
        visibility: if sees_all {
            Visibility::All
        } else {
            Visibility::NotIgnored
        },
        skips_hidden: !options.has(&["-H", "--hidden", "-u", "--unrestricted"]),
        follows_links: true,
        is_narrowed: !matches!(options.word(0), "" | "."),
        ..FileSet::default()
    };
    model.only_reads_if(options.are_all(&FD_SAFE_OPTIONS));
    model.access_tree(&roots, &filter, Mode::List);
    let found = model.names_under(&roots, filter);
    match args.get(action + 1..) {
        Some(command) => {
            let mut words = super::wrappers::substitute(command, "{}", &found);
            words.extend((!command.iter().any(|word| word.contains('{'))).then_some(found));
            if command
                .iter()
                .any(|word| word.contains('{') && word.text != "{}" || word.text == ";")
            {
                model.veto();
            }
            model.runs(&words);
        }
        None => model.prints(found),
    }
}
