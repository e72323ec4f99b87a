//! Package managers: installing, publishing, and running a package's program or a project's script.

use super::{Deed, Model, Options, cloud, data_stores, is_in};
use crate::shell::Value;

/// Programs, the verbs that install or remove packages, and the verbs that publish.
#[rustfmt::skip]
const MANAGERS: [(&str, &str, &str); 17] = [
    ("npm", "install i in ins inst isntall add ci clean-install install-test it update up upgrade uninstall remove rm r un link", "publish unpublish deprecate"),
    ("pnpm bun", "install i a add update up upgrade remove rm uninstall link", "publish"),
    ("yarn", "install add up upgrade remove global", "publish"),
    ("corepack", "install enable prepare use up", ""),
    ("deno", "install add", "publish deploy"),
    ("pip pipx", "install uninstall inject upgrade", ""),
    ("uv rye", "add remove sync install uninstall", "publish"),
    ("poetry pdm pipenv hatch flit pixi", "add install remove update sync uninstall", "publish"),
    ("conda mamba micromamba", "install create update remove", ""),
    ("cargo", "add install binstall update remove rm uninstall", "publish yank"),
    ("go", "get install", ""),
    ("gem", "install i update uninstall", "push yank"),
    ("bundle bundler", "install add update", ""),
    ("composer", "install require update remove", ""),
    ("brew port", "install reinstall upgrade uninstall remove rm tap bundle", ""),
    ("apt apt-get aptitude dnf yum zypper apk snap flatpak choco winget scoop", "install add reinstall upgrade dist-upgrade full-upgrade remove purge autoremove del", ""),
    ("twine", "", "upload"),
];

const VALUED: &str = "-C -F -w -p -r -t -o -c --prefix --dir --cwd --filter --workspace --registry --package --call --directory --project --python --manifest-path --config --cache --loglevel --from --with --spec --userconfig";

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
    let Some((_, installs, publishes)) = MANAGERS.iter().find(|(names, ..)| is_in(program, names)) else {
        return other_installer(model);
    };
    // In pnpm, `-w` and `-r` stand alone.
    let valued = if program == "pnpm" { "-C -F --dir --filter --registry --config --loglevel" } else { VALUED };
    let mut options = Options::leading(model.args(), valued);
    options.values("-C --prefix --dir --cwd --directory").for_each(|folder| model.enter(folder));
    loop {
        let skipped = match (program, options.word(0)) {
            ("yarn", "workspace") => 2,
            ("yarn", "npm") | ("uv", "pip" | "tool" | "python") | ("pnpm", "recursive") | ("poetry", "self") => 1,
            ("cargo", toolchain) if toolchain.starts_with('+') => 1,
            _ => break,
        };
        options = Options::leading(options.from(skipped), valued);
    }
    let (verb, rest) = (options.word(0), options.from(1));
    let all = Options::parse(model.args(), valued);
    let is_node = is_in(program, "npm pnpm yarn bun");
    if all.is_rehearsal() || all.has("-h") && !is_in(verb, "exec x dlx run") {
    } else if is_in(verb, installs) || verb.is_empty() && is_in(program, "yarn bundle") && !all.has("-v --version") {
        // `go install ./cmd/x` only builds the project's own program.
        if !(program == "go"
            && verb == "install"
            && Options::parse(rest, "-ldflags -tags").operands.iter().all(|target| target.starts_with('.')))
        {
            model.does(Deed::Install, "changes the installed packages");
        }
    } else if is_in(verb, publishes) {
        model.does(Deed::Deploy, "changes what is published");
    } else if is_node && is_in(verb, "exec x dlx") || is_in(program, "pipx uv") && verb == "run" {
        run_package(model, rest);
    } else if program == "corepack" {
        run_package(model, &options.operands);
    } else if is_node && is_in(verb, "run run-script") || is_in(program, "deno composer") && is_in(verb, "task run") {
        let script = Options::leading(rest, valued);
        project_script(model, script.word(0), script.from(1));
        if program != "npm" {
            run_package(model, &script.operands);
        }
    } else if is_in(program, "bun deno") && is_in(verb, "eval") || program == "bun" && all.has("-e --eval") {
        return false;
    } else if is_node
        && program != "npm"
        && !verb.is_empty()
        && !is_in(verb, "test list ls why info view outdated audit config link env init create pack set")
    {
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

fn other_installer(model: &mut Model) -> bool {
    let options = Options::parse(model.args(), "");
    let installs = match model.program() {
        "pacman" | "yay" => options.has("-S -R -U") && !options.has("-s -i"),
        "dpkg" | "rpm" => options.has("-i -U --install") && !options.has("-q"),
        "dotnet" if is_in(options.word(0), "add tool") => {
            is_in(options.word(1), "package install") || options.word(2) == "package"
        }
        "make" | "just" | "task" | "rake" | "turbo" | "nx" | "mise" | "gradle" | "gradlew" | "mvn" | "mvnw"
        | "invoke" | "mix" => {
            let options = Options::parse(model.args(), "-C -f -j -t -p -pl --filter");
            let is_rehearsal = options.is_rehearsal() || options.has("-n --list");
            let tasks = options.operands.iter().take(options.separator.unwrap_or(usize::MAX));
            tasks
                .filter(|task| !is_rehearsal && !task.contains('=') && !task.contains('/'))
                .for_each(|task| project_script(model, task, &[]));
            false
        }
        _ => return false,
    };
    if installs {
        model.does(Deed::Install, "changes the installed packages");
    }
    true
}

/// A task that the project defines, known only by its name.
fn project_script(model: &mut Model, name: &str, args: &[Value]) {
    if Options::parse(args, "").is_rehearsal() || args.iter().any(|arg| arg.text == "--dry-run") {
    } else if cloud::names_a_deploy(name) {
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
    let Some(package) = options.operands.first() else { return };
    if package.contains("://") || package.starts_with("github:") {
        model.does(Deed::RemoteCode, "runs code straight from a URL");
    }
    let name = package.trim_start_matches('@').split(['@', '=']).next().unwrap_or_default();
    let rest = options.from(1 + usize::from(options.word(1) == "--"));
    model.runs(
        &[
            &[package.with_text(name.trim_end_matches("-tools").trim_end_matches("-cli").trim_end_matches("/cli"))],
            rest,
        ]
        .concat(),
    );
}
