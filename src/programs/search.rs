//! grep, ripgrep and fd.

use super::{Model, Options, is_in};
use crate::paths;
use crate::shell::{Doubt, Value};
use crate::workspace::{FileSet, Mode, Visibility};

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
    model.access_all(options.values("-f --file --exclude-from --ignore-file"), Mode::Read);
    options.from(usize::from(!options.may_have("-e -f --regexp --file") && !options.has("--files --type-list")))
}

fn grep(model: &mut Model) {
    const VALUED: &str = "-e -f -m -A -B -C -d -D --regexp --file --max-count --after-context --before-context --context --include --exclude --exclude-dir --exclude-from --directories --label";
    let options = Options::parse(model.args(), VALUED);
    let files = searched(model, &options);
    // An abbreviated `--file=` would name a file that is not accounted for.
    model.only_reads_if(model.program() != "zgrep" && (options.has("--file") || !options.may_have("--file")));
    let is_recursive =
        options.may_have("-r -R --recursive --dereference-recursive -d --directories") || model.program() == "rgrep";
    let filter = FileSet {
        names: options.values("--include").map(|glob| glob.text.clone()).collect(),
        excluded: options.values("--exclude --exclude-dir").map(|glob| glob.text.clone()).collect(),
        follows_links: options.may_have("-R --dereference-recursive"),
        ..FileSet::default()
    };
    if is_recursive {
        model.access_tree(files, &filter, Mode::Read);
    } else {
        model.access_all(files, Mode::Read);
    }
    output(model, &options, files, is_recursive, filter);
}

fn output(model: &mut Model, options: &Options, files: &[Value], is_recursive: bool, filter: FileSet) {
    let input = model.call.stdin.clone().filter(|_| files.is_empty() && !is_recursive);
    if options.has("-q --quiet") {
        model.prints(Value::default());
    } else if options.has("-c --count") {
        model.prints(Value::unknown(Doubt::Harmless));
    } else if options.has("-l --files-with-matches --files") && input.is_none() {
        model.prints(model.names_under(files, FileSet { is_narrowed: true, ..filter }));
    } else if let Some(names) = input.and_then(|input| input.files).filter(|_| {
        !options.has("-o -n -b -H --only-matching --replace") && (model.program() != "rg" || !options.has("-r"))
    }) {
        model.prints(Value::names_of(FileSet { is_narrowed: true, ..(*names).clone() }));
    }
}

fn ripgrep(model: &mut Model) {
    const VALUED: &str = "-e -f -g -t -T -m -A -B -C -j -M -r -d -E --regexp --file --glob --iglob --type --type-not --type-add --max-count --after-context --before-context --context --threads --max-columns --replace --max-depth --max-filesize --encoding --sort --sortr --color --colors --pre --pre-glob --ignore-file --engine --hostname-bin";
    let options = Options::parse(model.args(), VALUED);
    let files = searched(model, &options);
    model.only_reads_if(model.program() == "rg" && !options.has("--pre --hostname-bin -z --search-zip"));
    let (excluded, included): (Vec<&Value>, Vec<&Value>) =
        options.values("-g --glob --iglob").partition(|glob| glob.starts_with('!'));
    let unrestricted = options.has("-u --unrestricted");
    // A glob that matches a file overrides the reasons to skip it.
    let sees_all = unrestricted || !included.is_empty() || options.has("--type-add");
    let has_no_ignore = model.args().iter().any(|arg| arg.starts_with("--no-ignore"));
    let filter = FileSet {
        names: included.iter().flat_map(|glob| name_globs(glob)).collect(),
        excluded: excluded
            .iter()
            .map(|glob| glob[1..].trim_start_matches("**/").trim_end_matches("/**").trim_end_matches('/').to_owned())
            .collect(),
        visibility: if sees_all || has_no_ignore { Visibility::All } else { Visibility::NotIgnored },
        skips_hidden: !sees_all && !options.has("--hidden -. -t --type"),
        follows_links: options.has("-L --follow"),
        ..FileSet::default()
    };
    let reads_stdin = files.is_empty() && model.call.stdin.is_some() && !options.has("--files");
    if !reads_stdin {
        model.access_tree(files, &filter, if options.has("--files") { Mode::List } else { Mode::Read });
    }
    output(model, &options, files, !reads_stdin, filter);
}

/// The file names that a path glob such as `src/**/*.{ts,tsx}` selects.
pub fn name_globs(glob: &str) -> Vec<String> {
    let name = paths::file_name(glob);
    match name.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?))) {
        Some((start, (choices, end))) if !end.contains('{') => {
            choices.split(',').map(|choice| format!("{start}{choice}{end}")).collect()
        }
        None if !name.contains('}') => vec![name.to_owned()],
        _ => vec!["*".to_owned()],
    }
}

fn fd(model: &mut Model) {
    let args = model.args();
    let action = args.iter().position(|arg| is_in(arg, "-x -X --exec --exec-batch")).unwrap_or(args.len());
    let options = Options::parse(
        &args[..action],
        "-e -t -d -E -S -j -c --extension --type --max-depth --exclude --size --search-path --base-directory --changed-within --changed-before",
    );
    options.value("--base-directory").into_iter().for_each(|folder| model.enter(folder));
    let roots: Vec<Value> = options.from(1).iter().chain(options.values("--search-path")).cloned().collect();
    let sees_all = options.has("-u --unrestricted -I --no-ignore --no-ignore-vcs");
    let filter = FileSet {
        names: options
            .values("-e --extension")
            .map(|extension| format!("*.{}", extension.trim_start_matches('.')))
            .collect(),
        visibility: if sees_all { Visibility::All } else { Visibility::NotIgnored },
        skips_hidden: !options.has("-H --hidden -u --unrestricted"),
        follows_links: true,
        is_narrowed: !matches!(options.word(0), "" | "."),
        ..FileSet::default()
    };
    model.only_reads_if(!options.has("-x -X --exec --exec-batch"));
    model.access_tree(&roots, &filter, Mode::List);
    let found = model.names_under(&roots, filter);
    match args.get(action + 1..) {
        Some(command) => {
            let mut words = super::wrappers::substitute(command, "{}", &found);
            words.extend((!command.iter().any(|word| word.contains('{'))).then_some(found));
            if command.iter().any(|word| word.contains('{') && word.text != "{}" || word.text == ";") {
                model.veto();
            }
            model.runs(&words);
        }
        None => model.prints(found),
    }
}
