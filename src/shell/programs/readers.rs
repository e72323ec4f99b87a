//! Programs that read the files named by their operands, or only look at their names.

use super::{Model, Options, SafeOptions};
use crate::shell::value::{Doubt, Value};
use crate::shell::workspace::{FileSet, Mode};

struct FileTool {
    programs: &'static [&'static str],
    valued_options: &'static [&'static str],
    safe: SafeOptions,
}

/// Programs that print what is in a file.
#[rustfmt::skip]
const READERS: &[FileTool] = &[
    FileTool {
        programs: &["cat"],
        valued_options: &[],
        safe: SafeOptions {
            letters: "AbeEnstTuv",
            long: &[
                "--number", "--number-nonblank", "--show-all", "--show-ends", "--show-tabs",
                "--squeeze-blank",
            ],
        },
    },
    FileTool {
        programs: &["tac", "rev", "zcat", "bzcat", "xzcat", "tsort"],
        valued_options: &[],
        safe: SafeOptions { letters: "", long: &[] },
    },
    FileTool {
        programs: &["expand", "unexpand"],
        valued_options: &["-t"],
        safe: SafeOptions { letters: "ait", long: &[] },
    },
    FileTool {
        programs: &["head", "tail"],
        valued_options: &["-n", "-c", "-s", "--lines", "--bytes", "--pid", "--sleep-interval"],
        safe: SafeOptions {
            letters: "cfFnqrsvz",
            long: &[
                "--lines", "--bytes", "--pid", "--sleep-interval", "--follow", "--quiet",
                "--verbose",
            ],
        },
    },
    FileTool {
        programs: &["nl"],
        valued_options: &["-b", "-d", "-f", "-h", "-i", "-l", "-n", "-s", "-v", "-w"],
        safe: SafeOptions { letters: "bdfhilnpsvw", long: &[] },
    },
    FileTool {
        programs: &["cut"],
        valued_options: &[
            "-b", "-c", "-d", "-f", "--bytes", "--characters", "--delimiter", "--fields",
            "--output-delimiter",
        ],
        safe: SafeOptions {
            letters: "bcdfnswz",
            long: &[
                "--bytes", "--characters", "--delimiter", "--fields", "--output-delimiter",
                "--complement", "--only-delimited",
            ],
        },
    },
    FileTool {
        programs: &["paste"],
        valued_options: &["-d", "--delimiters"],
        safe: SafeOptions { letters: "dsz", long: &["--delimiters", "--serial"] },
    },
    FileTool {
        programs: &["fold", "fmt", "pr"],
        valued_options: &["-w", "-p", "-h", "-l", "--width"],
        safe: SafeOptions { letters: "bchlnpstuw", long: &["--width", "--spaces"] },
    },
    FileTool {
        programs: &["column"],
        valued_options: &["-s", "-c", "-o", "-N", "--separator"],
        safe: SafeOptions { letters: "cnNostx", long: &["--separator", "--table"] },
    },
    FileTool {
        programs: &["join"],
        valued_options: &["-t", "-1", "-2", "-j", "-a", "-v", "-e", "-o"],
        safe: SafeOptions { letters: "aeijotv", long: &["--header"] },
    },
    FileTool {
        programs: &["comm"],
        valued_options: &[],
        safe: SafeOptions { letters: "iz", long: &["--total"] },
    },
    FileTool {
        programs: &["cmp"],
        valued_options: &["-i", "-n"],
        safe: SafeOptions { letters: "bilns", long: &["--silent", "--quiet"] },
    },
    FileTool {
        programs: &["od"],
        valued_options: &["-A", "-j", "-N", "-t"],
        safe: SafeOptions { letters: "aAbcdjNostvx", long: &[] },
    },
    FileTool {
        programs: &["hexdump", "hd", "strings"],
        valued_options: &["-t", "-n", "-s", "-e"],
        safe: SafeOptions { letters: "abcCdenostvx", long: &[] },
    },
    FileTool {
        programs: &["base64", "base32"],
        valued_options: &["-w", "-b", "--wrap"],
        safe: SafeOptions { letters: "bdDiw", long: &["--wrap", "--decode"] },
    },
    FileTool {
        programs: &["sort"],
        valued_options: &[
            "-k", "-t", "-S", "-o", "-T", "--key", "--field-separator", "--output",
            "--compress-program", "--files0-from",
        ],
        safe: SafeOptions {
            letters: "bcCdfghikMmnrRsStuVz",
            long: &[
                "--key", "--field-separator", "--reverse", "--unique", "--numeric-sort",
                "--human-numeric-sort", "--version-sort", "--ignore-case", "--stable", "--check",
            ],
        },
    },
    FileTool {
        programs: &["shuf"],
        valued_options: &["-n", "-i", "-o", "--output"],
        safe: SafeOptions { letters: "einrz", long: &[] },
    },
    FileTool {
        programs: &["uniq"],
        valued_options: &["-f", "-s", "-w"],
        safe: SafeOptions {
            letters: "cdDfisuwz",
            long: &["--count", "--repeated", "--unique", "--ignore-case"],
        },
    },
    FileTool {
        programs: &["xxd"],
        valued_options: &["-c", "-g", "-l", "-s", "-o", "-n", "-len", "-cols", "-seek"],
        safe: SafeOptions { letters: "abceEgilnopsu", long: &[] },
    },
    FileTool {
        programs: &["diff"],
        valued_options: &[
            "-C", "-U", "-I", "-x", "-L", "-W", "-F", "-X", "--exclude", "--label", "--from-file",
            "--to-file",
        ],
        safe: SafeOptions {
            letters: "abBcCdEFiILNpqrstTuUwWxyZ",
            long: &[
                "--exclude", "--label", "--brief", "--recursive", "--unified", "--context",
                "--color", "--side-by-side", "--new-file", "--suppress-common-lines",
                "--ignore-all-space", "--ignore-space-change", "--ignore-blank-lines",
                "--ignore-case", "--strip-trailing-cr", "--width", "--text",
            ],
        },
    },
    FileTool {
        programs: &[
            "md5", "md5sum", "sha1sum", "sha256sum", "sha512sum", "shasum", "b2sum", "cksum",
        ],
        valued_options: &["-a"],
        safe: SafeOptions { letters: "abqrt", long: &["--tag", "--binary"] },
    },
];

/// Programs that show nothing of a file's content.
#[rustfmt::skip]
const LISTERS: &[FileTool] = &[
    FileTool {
        programs: &["ls"],
        valued_options: &["-I", "-w", "-T", "--ignore", "--hide"],
        safe: SafeOptions {
            letters: "aAbBcCdeFfgGhHiIklLmnNoOpqQrRsStTuUvwxX@",
            long: &[
                "--all", "--almost-all", "--color", "--classify", "--directory", "--full-time",
                "--group-directories-first", "--hide", "--human-readable", "--ignore",
                "--recursive", "--reverse", "--sort", "--time", "--time-style",
            ],
        },
    },
    FileTool {
        programs: &["wc"],
        valued_options: &[],
        safe: SafeOptions {
            letters: "clLmw",
            long: &["--bytes", "--chars", "--lines", "--words", "--max-line-length"],
        },
    },
    FileTool {
        programs: &["stat"],
        valued_options: &["-c", "-f", "-t", "--format", "--printf"],
        safe: SafeOptions {
            letters: "cfFlLnqrstx",
            long: &["--format", "--printf", "--dereference", "--terse"],
        },
    },
    FileTool {
        programs: &["file"],
        valued_options: &["-e", "-F", "-P"],
        safe: SafeOptions {
            letters: "bhiIkLN",
            long: &["--brief", "--mime", "--mime-type", "--mime-encoding", "--dereference"],
        },
    },
    FileTool {
        programs: &["du", "df"],
        valued_options: &["-d", "-B", "-t", "--max-depth", "--exclude"],
        safe: SafeOptions {
            letters: "aAbBcdghHiklLmPsStTx",
            long: &[
                "--max-depth", "--exclude", "--summarize", "--human-readable", "--apparent-size",
                "--total", "--all", "--si",
            ],
        },
    },
    FileTool {
        programs: &["tree"],
        valued_options: &["-L", "-I", "-P", "-o", "--filelimit", "--sort"],
        safe: SafeOptions {
            letters: "aACdDfFghiIJLnpPrstu",
            long: &[
                "--filelimit", "--sort", "--dirsfirst", "--gitignore", "--noreport", "--prune",
                "--charset", "--du",
            ],
        },
    },
    FileTool {
        programs: &["realpath", "readlink"],
        valued_options: &["--relative-to"],
        safe: SafeOptions { letters: "efmnqsP", long: &["--relative-to", "--canonicalize"] },
    },
];

/// Programs that print files, but can also run a pager or an editor's commands.
#[rustfmt::skip]
const VIEWERS: &[&str] = &[
    "less", "more", "most", "bat", "batcat", "view", "vim", "vi", "nvim", "nano", "emacs", "ed",
    "code", "open", "xdg-open", "pbcopy", "xclip", "iconv", "look", "dos2unix", "sdiff", "diff3",
    "colordiff", "envsubst", "pygmentize", "glow", "mdcat",
];

pub fn model(model: &mut Model) -> bool {
    let program = model.program();

    if let Some(tool) = find_tool(READERS, program) {
        // On macOS an option after the input is the name of the output.
        let options = if matches!(program, "uniq" | "xxd") {
            Options::leading(model.args(), tool.valued_options)
        } else {
            Options::parse(model.args(), tool.valued_options)
        };
        model.only_reads_if(options.are_all(&tool.safe));
        reads(model, &options);
    } else if let Some(tool) = find_tool(LISTERS, program) {
        let options = Options::parse(model.args(), tool.valued_options);
        model.only_reads_if(options.are_all(&tool.safe));
        lists(model, &options);
    } else if VIEWERS.contains(&program) {
        view(model);
    } else if program == "openssl" {
        openssl(model);
    } else {
        return false;
    }
    true
}

fn find_tool<'a>(tools: &'a [FileTool], program: &str) -> Option<&'a FileTool> {
    tools.iter().find(|tool| tool.programs.contains(&program))
}

fn view(model: &mut Model) {
    let valued: &[&str] = if matches!(model.program(), "less" | "more") {
        &["-p"]
    } else {
        &["-c", "-f", "-t", "-l", "--language"]
    };
    model.access_all(&Options::parse(model.args(), valued).operands, Mode::Read);
    if let Some(input) = model
        .call
        .stdin
        .as_ref()
        .filter(|_| !matches!(model.program(), "pbcopy" | "xclip"))
    {
        model.prints(Value::data().tainted(input.taint.clone()));
    }
}

/// Its options are whole words with one dash. Using a key to sign or to print its public half shows nothing.
fn openssl(model: &mut Model) {
    let args = model.args();
    let has = |names: &[&str]| args.iter().any(|arg| names.contains(&arg.as_str()));
    let converts = args.first().is_some_and(|verb| {
        matches!(
            verb.as_str(),
            "rsa" | "ec" | "dsa" | "pkey" | "pkcs8" | "pkcs12" | "enc" | "base64"
        )
    });
    let hides_key = has(&["-pubout", "-pubin", "-nokeys"]) || has(&["-noout"]) && !has(&["-text"]);
    for pair in args.windows(2) {
        match &*pair[0] {
            "-in" if converts && !hides_key => model.access(&pair[1], Mode::Read),
            "-out" | "-keyout" if model.folder(&pair[1]).is_some_and(|path| path.exists()) => {
                model.access(&pair[1], Mode::Write)
            }
            _ => {}
        }
    }
}

/// The option values that name a file. Versions of a tool disagree on which options take a value,
/// so each may really be an operand.
fn files_among_values<'a>(model: &Model, options: &'a Options) -> Vec<&'a Value> {
    let is_file = |value: &&Value| {
        value.files.is_some() || model.folder(value).is_some_and(|path| path.is_file())
    };
    let written_or_skipped: Vec<&Value> = options
        .values(&["-o", "--output", "-x", "--exclude", "-L", "--label"])
        .collect();
    options
        .all_values()
        .filter(is_file)
        .filter(|value| !written_or_skipped.contains(value))
        .collect()
}

fn reads(model: &mut Model, options: &Options) {
    let program = model.program();
    let mut inputs = &options.operands[..];
    for name in files_among_values(model, options) {
        model.access(name, Mode::Read);
        model.veto();
    }
    if matches!(program, "uniq" | "xxd") {
        // The second name is the output, and a list of names may hold two.
        if inputs.iter().any(|name| name.files.is_some()) {
            model.veto();
        }
        model.access_all(inputs.get(1), Mode::Write);
        inputs = &inputs[..inputs.len().min(1)];
    }
    if matches!(program, "sort" | "shuf" | "base64") {
        model.access_all(options.values(&["-o", "--output"]), Mode::Write);
    }
    if program.ends_with("sum") || program == "md5" {
        model.access_all(inputs, Mode::List);
        return model.prints(Value::unknown(Doubt::Harmless));
    } else if program == "diff" {
        let excluded = options
            .values(&["-x", "--exclude"])
            .map(|glob| glob.text.clone())
            .collect();
        model.access_tree(
            inputs,
            &FileSet {
                excluded,
                follows_links: true,
                ..FileSet::default()
            },
            Mode::Read,
        );
    } else if program == "cmp" && options.has(&["-s", "--silent", "--quiet"]) {
        model.reads_unseen(inputs);
    } else if cuts_values_off(program, options) {
        model.reads_variable_names(inputs);
    } else {
        model.access_all(inputs, Mode::Read);
    }
    let output = output(model, options, inputs);
    model.prints(output);
}

fn output(model: &Model, options: &Options, inputs: &[Value]) -> Value {
    let program = model.program();
    let stdin = [Value::from("-")];
    let sources = if inputs.is_empty() { &stdin } else { inputs };
    let input = Value::join(
        &sources
            .iter()
            .map(|name| model.written(name).unwrap_or_else(Value::data))
            .collect::<Vec<_>>(),
        "",
    );
    let keeps_lines = matches!(program, "head" | "tail" | "sort" | "uniq" | "tac" | "shuf")
        && !options.has(&["-c", "--bytes", "--count"]);
    let is_one_line =
        input.len() == 1 || input.known().is_some_and(|text| text.lines().count() == 1);
    let decodes = program == "base64" && options.has(&["-d", "-D", "--decode"]);
    if program == "cat" && options.only(&[]) || keeps_lines && is_one_line {
        input
    } else if let Some(text) = input.known().filter(|_| decodes).and_then(decode_base64) {
        text.into()
    } else if cuts_values_off(program, options) {
        Value::data()
    } else {
        Value::unknown(input.doubt.max(Doubt::Data)).tainted(input.taint)
    }
}

/// `cut -d= -f1` leaves only the names of variables.
fn cuts_values_off(program: &str, options: &Options) -> bool {
    let is_set_to = |names: &[&str], wanted: &str| {
        options
            .value(names)
            .is_some_and(|value| value.text == wanted)
    };
    program == "cut"
        && is_set_to(&["-d", "--delimiter"], "=")
        && is_set_to(&["-f", "--fields"], "1")
        && !options.may_have(&["--complement"])
}

fn decode_base64(text: &str) -> Option<String> {
    use base64::Engine;
    let bytes = base64::engine::general_purpose::STANDARD
        .decode(text.replace(char::is_whitespace, ""))
        .ok()?;
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
}

fn lists(model: &mut Model, options: &Options) {
    let here = [Value::from(".")];
    let operands = if options.operands.is_empty() && matches!(model.program(), "ls" | "du" | "tree")
    {
        &here
    } else {
        &options.operands[..]
    };
    model.access_all(operands, Mode::List);
    // These take a value on one system and none on another.
    model.access_all(
        options
            .values(&["-f", "-t", "-T", "-I", "-w"])
            .filter(|value| !value.contains('%')),
        Mode::List,
    );
    model.access_all(options.values(&["-o"]), Mode::Write);
    let output = match (model.program(), operands) {
        ("wc", _) => Value::unknown(Doubt::Harmless),
        ("realpath" | "readlink", [name]) => model
            .folder(name)
            .map_or_else(Value::data, |path| path.to_string_lossy().into()),
        ("ls", _) if options.only(&["-1", "-a", "-A", "-t", "-r", "-S", "-d"]) => {
            listing(model, options, operands)
        }
        _ => Value::data(),
    };
    model.prints(output);
}

fn listing(model: &Model, options: &Options, operands: &[Value]) -> Value {
    let filter = FileSet {
        max_depth: Some(1),
        skips_hidden: !options.has(&["-a", "-A"]),
        follows_links: true,
        ..FileSet::default()
    };
    let mut roots = operands.to_vec();
    // A folder's entries are printed without the folder, so the next program looks for them here.
    if !options.has(&["-d"])
        && operands
            .iter()
            .any(|name| model.folder(name).is_some_and(|path| path.is_dir()))
    {
        roots.push(".".into());
    }
    model.names_under(&roots, filter)
}
