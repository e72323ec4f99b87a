//! Package managers: installing, publishing, and running a package's program or a project's script.

use super::{Deed, Model, Options, cloud, data_stores};
use crate::base::text::is_in;
use crate::shell::Value;

/// Programs, the verbs that install or remove packages, and the verbs that publish.
#[rustfmt::skip]
const MANAGERS: [(&str, &str, &str); 21] = [
    ("npm", "install i in ins inst isntall add ci clean-install install-test it update up upgrade uninstall remove rm r un link", "publish unpublish deprecate"),
    ("pnpm bun", "install i a add update up upgrade remove rm uninstall link", "publish"),
    ("yarn", "install add up upgrade upgrade-interactive remove focus", "publish"),
    ("corepack", "install enable prepare use up", ""),
    ("deno", "install add", "publish deploy"),
    ("pip pipx", "install uninstall reinstall inject upgrade upgrade-all", ""),
    ("uv rye", "add remove sync install uninstall upgrade", "publish"),
    ("poetry pdm pipenv hatch flit pixi", "add install remove update sync uninstall", "publish"),
    ("conda mamba micromamba", "install create update upgrade remove uninstall", ""),
    ("cargo", "add install binstall update remove rm uninstall", "publish yank release"),
    ("go", "get install", ""),
    ("gem", "install i update uninstall", "push yank"),
    ("bundle bundler", "install add update remove", ""),
    ("composer", "install require update remove", ""),
    ("brew port", "install reinstall upgrade uninstall remove rm tap bundle", ""),
    ("apt apt-get aptitude dnf yum zypper apk snap flatpak choco winget scoop", "install add reinstall upgrade dist-upgrade full-upgrade remove purge autoremove del", ""),
    ("nvm pyenv rbenv asdf fnm volta sdk luarocks opam vcpkg conan cabal stack", "install uninstall", ""),
    ("rustup", "install uninstall update add remove", ""),
    ("pod", "install update", "push"),
    ("flutter dart", "add get upgrade remove activate", "publish"),
    ("twine", "", "upload"),
];

const VALUED: &str = "-C -F -w -p -r -t -o -c --prefix --dir --cwd --filter --workspace --registry --package --call --directory --project --python --manifest-path --config --cache --loglevel --from --with --spec --userconfig --proxy --index-url --cache-dir --color --log";
/// In pnpm, `-w` and `-r` stand alone.
const PNPM_VALUED: &str = "-C -F --dir --filter --registry --config --loglevel --reporter";
/// Verbs of pnpm, yarn and bun that are not the name of a script or of a dependency's program.
const BUILT_IN: &str =
    "test list ls why info view outdated audit config link env init create pack set";
const TASK_RUNNERS: &str =
    "make gmake just task rake turbo nx mise gradle gradlew mvn mvnw invoke mix fab";

pub fn model(model: &mut Model) -> bool {
    let program = model.program();
    let program = if program.starts_with("pip") {
        program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    } else {
        program
    };
    if is_in(program, "npx pnpx bunx uvx") {
        run_package(model, model.args());
        return true;
    }
    let Some((_, installs, publishes)) = MANAGERS.iter().find(|(names, ..)| is_in(program, names))
    else {
        return other_installer(model);
    };
    let valued = if program == "pnpm" {
        PNPM_VALUED
    } else {
        VALUED
    };
    let mut options = Options::leading(model.args(), valued);
    options
        .values("-C --prefix --dir --cwd --directory")
        .for_each(|folder| model.enter(folder));
    while let skipped @ 1.. = words_before_verb(program, options.word(0)) {
        options = Options::leading(options.from(skipped), valued);
    }
    let (verb, rest) = (options.word(0), options.from(1));
    let all = Options::parse(model.args(), valued);
    let is_node = is_in(program, "npm pnpm yarn bun");
    let only_explains = all.is_rehearsal() || all.has("-h") && !is_in(verb, "exec x dlx run");
    if only_explains || program == "go" && verb == "install" && builds_own_program(rest) {
        return true;
    } else if is_in(verb, installs) || installs_without_saying(program, verb, &all) {
        model.does(Deed::Install, "changes the installed packages");
    } else if is_in(program, "deno bun")
        && verb == "run"
        && is_url(Options::leading(rest, "").word(0))
    {
        model.does(Deed::RemoteCode, "runs code straight from a URL");
    } else if is_in(verb, publishes) {
        model.does(Deed::Deploy, "changes what is published");
    } else if is_node && is_in(verb, "exec x dlx") || is_in(program, "pipx uv") && verb == "run" {
        run_package(model, rest);
    } else if program == "corepack" {
        run_package(model, &options.operands);
    } else if is_node && is_in(verb, "run run-script")
        || is_in(program, "deno composer") && is_in(verb, "task run")
    {
        let script = Options::leading(rest, valued);
        project_script(model, script.word(0), script.from(1));
        if program != "npm" {
            run_package(model, &script.operands);
        }
    } else if is_in(program, "bun deno") && is_in(verb, "eval")
        || program == "bun" && all.has("-e --eval")
    {
        return false;
    } else if is_node && program != "npm" && !verb.is_empty() && !is_in(verb, BUILT_IN) {
        // These also run a script, or a dependency's program, by its bare name.
        project_script(model, verb, rest);
        run_package(model, &options.operands);
    } else {
        model.only_reads_if(
            program == "npm" && is_in(verb, "ls list") && options.only("")
                || program == "go" && verb == "doc" && !all.has("-http"),
        );
    }
    true
}

/// How many words, starting at `word`, only lead up to the verb: `uv pip install`, `yarn workspace web add`.
fn words_before_verb(program: &str, word: &str) -> usize {
    match (program, word) {
        ("yarn", "workspace") => 2,
        ("yarn", "npm" | "global" | "workspaces" | "foreach")
        | ("uv", "pip" | "tool" | "python")
        | ("pnpm", "recursive")
        | ("poetry", "self")
        | ("composer" | "pixi", "global")
        | ("conda" | "mamba" | "micromamba", "env")
        | ("rustup", "toolchain" | "component" | "target")
        | ("flutter" | "dart", "pub" | "global")
        | ("pod", "trunk") => 1,
        ("cargo", toolchain) => usize::from(toolchain.starts_with('+')),
        _ => 0,
    }
}

fn installs_without_saying(program: &str, verb: &str, all: &Options) -> bool {
    match (program, verb) {
        ("yarn" | "bundle", "") => all.operands.is_empty() && !all.has("-v --version"),
        ("npm" | "pnpm", "audit") => all.word(1) == "fix" || all.has("--fix"),
        _ => false,
    }
}

/// As in `go install ./cmd/x`.
fn builds_own_program(args: &[Value]) -> bool {
    Options::parse(args, "-ldflags -tags")
        .operands
        .iter()
        .all(|target| target.starts_with('.'))
}

fn is_url(word: &str) -> bool {
    word.contains("://") || word.starts_with("github:")
}

fn other_installer(model: &mut Model) -> bool {
    let options = Options::parse(model.args(), "");
    let installs = match (model.program(), options.word(0)) {
        ("pacman" | "yay" | "paru", _) => options.has("-S -R -U") && !options.has("-s -i"),
        ("dpkg" | "rpm" | "nix-env", _) => options.has("-i -U --install") && !options.has("-q"),
        ("dotnet", "add" | "tool") => {
            is_in(options.word(1), "package install") || options.word(2) == "package"
        }
        ("cpanm" | "easy_install", package) => !package.is_empty(),
        ("mise", "install" | "use" | "upgrade") | ("mix", "deps.get" | "deps.update") => true,
        ("nix", "profile") => is_in(options.word(1), "install add"),
        (runner, _) if is_in(runner, TASK_RUNNERS) => {
            run_tasks(model);
            false
        }
        _ => return false,
    };
    if installs && !options.is_rehearsal() {
        model.does(Deed::Install, "changes the installed packages");
    }
    true
}

fn run_tasks(model: &mut Model) {
    let options = Options::parse(model.args(), "-C -f -t -p -x -pl --filter --tests --show");
    if options.is_rehearsal() || options.has("-n --list --just-print") {
        return;
    }
    let tasks = options
        .operands
        .iter()
        .take(options.separator.unwrap_or(usize::MAX));
    tasks
        .filter(|task| !task.contains(['=', '/']))
        .for_each(|task| project_script(model, task, &[]));
}

/// A task that the project defines, known only by its name.
fn project_script(model: &mut Model, name: &str, args: &[Value]) {
    if Options::parse(args, "").is_rehearsal() || args.iter().any(|arg| arg.text == "--dry-run") {
        return;
    }
    if cloud::names_a_deploy(name) {
        model.does(Deed::Deploy, "runs the project's deployment");
    } else if data_stores::names_a_reset(name) {
        model.does(Deed::DataLoss, "resets a database");
    }
}

fn run_package(model: &mut Model, args: &[Value]) {
    let options = Options::leading(args, VALUED);
    if let Some(script) = options.value("-c --call") {
        return model.runs_script(script.clone(), &[]);
    }
    let Some(package) = options.operands.first() else {
        return;
    };
    if is_url(package) {
        model.does(Deed::RemoteCode, "runs code straight from a URL");
    }
    let name = package
        .trim_start_matches('@')
        .split(['@', '='])
        .next()
        .unwrap_or_default();
    let rest = options.from(1 + usize::from(options.word(1) == "--"));
    // `firebase-tools`, `netlify-cli` and `@railway/cli` are run by their shorter names.
    let program = name
        .trim_end_matches("-tools")
        .trim_end_matches("-cli")
        .trim_end_matches("/cli");
    model.runs(&[&[package.with_text(program)], rest].concat());
}
