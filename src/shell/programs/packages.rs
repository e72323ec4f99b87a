//! Package managers: installing, publishing, and running a package's program or a project's script.

use super::{Model, Options, cloud, data_stores};
use crate::shell::effect::Deed;
use crate::shell::value::Value;

struct Manager {
    programs: &'static [&'static str],
    /// Those that remove packages count too.
    install_verbs: &'static [&'static str],
    publish_verbs: &'static [&'static str],
}

#[rustfmt::skip]
const MANAGERS: &[Manager] = &[
    Manager {
        programs: &["npm"],
        install_verbs: &[
            "install", "i", "in", "ins", "inst", "isntall", "add", "ci", "clean-install",
            "install-test", "it", "update", "up", "upgrade", "uninstall", "remove", "rm", "r", "un",
            "link",
        ],
        publish_verbs: &["publish", "unpublish", "deprecate"],
    },
    Manager {
        programs: &["pnpm", "bun"],
        install_verbs: &[
            "install", "i", "a", "add", "update", "up", "upgrade", "remove", "rm", "uninstall",
            "link",
        ],
        publish_verbs: &["publish"],
    },
    Manager {
        programs: &["yarn"],
        install_verbs: &[
            "install", "add", "up", "upgrade", "upgrade-interactive", "remove", "focus",
        ],
        publish_verbs: &["publish"],
    },
    Manager {
        programs: &["corepack"],
        install_verbs: &["install", "enable", "prepare", "use", "up"],
        publish_verbs: &[],
    },
    Manager {
        programs: &["deno"],
        install_verbs: &["install", "add"],
        publish_verbs: &["publish", "deploy"],
    },
    Manager {
        programs: &["pip", "pipx"],
        install_verbs: &["install", "uninstall", "reinstall", "inject", "upgrade", "upgrade-all"],
        publish_verbs: &[],
    },
    Manager {
        programs: &["uv", "rye"],
        install_verbs: &["add", "remove", "sync", "install", "uninstall", "upgrade"],
        publish_verbs: &["publish"],
    },
    Manager {
        programs: &["poetry", "pdm", "pipenv", "hatch", "flit", "pixi"],
        install_verbs: &["add", "install", "remove", "update", "sync", "uninstall"],
        publish_verbs: &["publish"],
    },
    Manager {
        programs: &["conda", "mamba", "micromamba"],
        install_verbs: &["install", "create", "update", "upgrade", "remove", "uninstall"],
        publish_verbs: &[],
    },
    Manager {
        programs: &["cargo"],
        install_verbs: &["add", "install", "binstall", "update", "remove", "rm", "uninstall"],
        publish_verbs: &["publish", "yank", "release"],
    },
    Manager { programs: &["go"], install_verbs: &["get", "install"], publish_verbs: &[] },
    Manager {
        programs: &["gem"],
        install_verbs: &["install", "i", "update", "uninstall"],
        publish_verbs: &["push", "yank"],
    },
    Manager {
        programs: &["bundle", "bundler"],
        install_verbs: &["install", "add", "update", "remove"],
        publish_verbs: &[],
    },
    Manager {
        programs: &["composer"],
        install_verbs: &["install", "require", "update", "remove"],
        publish_verbs: &[],
    },
    Manager {
        programs: &["brew", "port"],
        install_verbs: &[
            "install", "reinstall", "upgrade", "uninstall", "remove", "rm", "tap", "bundle",
        ],
        publish_verbs: &[],
    },
    Manager {
        programs: &[
            "apt", "apt-get", "aptitude", "dnf", "yum", "zypper", "apk", "snap", "flatpak", "choco",
            "winget", "scoop",
        ],
        install_verbs: &[
            "install", "add", "reinstall", "upgrade", "dist-upgrade", "full-upgrade", "remove",
            "purge", "autoremove", "del",
        ],
        publish_verbs: &[],
    },
    Manager {
        programs: &[
            "nvm", "pyenv", "rbenv", "asdf", "fnm", "volta", "sdk", "luarocks", "opam", "vcpkg",
            "conan", "cabal", "stack",
        ],
        install_verbs: &["install", "uninstall"],
        publish_verbs: &[],
    },
    Manager {
        programs: &["rustup"],
        install_verbs: &["install", "uninstall", "update", "add", "remove"],
        publish_verbs: &[],
    },
    Manager { programs: &["pod"], install_verbs: &["install", "update"], publish_verbs: &["push"] },
    Manager {
        programs: &["flutter", "dart"],
        install_verbs: &["add", "get", "upgrade", "remove", "activate"],
        publish_verbs: &["publish"],
    },
    Manager { programs: &["twine"], install_verbs: &[], publish_verbs: &["upload"] },
];

#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-C", "-F", "-w", "-p", "-r", "-t", "-o", "-c", "--prefix", "--dir", "--cwd", "--filter",
    "--workspace", "--registry", "--package", "--call", "--directory", "--project", "--python",
    "--manifest-path", "--config", "--cache", "--loglevel", "--from", "--with", "--spec",
    "--userconfig", "--proxy", "--index-url", "--cache-dir", "--color", "--log",
];
/// In pnpm, `-w` and `-r` stand alone.
#[rustfmt::skip]
const PNPM_VALUED_OPTIONS: &[&str] = &[
    "-C", "-F", "--dir", "--filter", "--registry", "--config", "--loglevel", "--reporter",
];
/// Verbs of pnpm, yarn and bun that are not the name of a script or of a dependency's program.
const BUILT_IN_VERBS: &[&str] = &[
    "test", "list", "ls", "why", "info", "view", "outdated", "audit", "config", "link", "env",
    "init", "create", "pack", "set",
];
const TASK_RUNNERS: &[&str] = &[
    "make", "gmake", "just", "task", "rake", "turbo", "nx", "mise", "gradle", "gradlew", "mvn",
    "mvnw", "invoke", "mix", "fab",
];

pub fn model(model: &mut Model) -> bool {
    let program = model.program();
    let program = if program.starts_with("pip") {
        program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    } else {
        program
    };
    if matches!(program, "npx" | "pnpx" | "bunx" | "uvx") {
        run_package(model, model.args());
        return true;
    }
    let Some(manager) = MANAGERS
        .iter()
        .find(|manager| manager.programs.contains(&program))
    else {
        return other_installer(model);
    };
    let valued = if program == "pnpm" {
        PNPM_VALUED_OPTIONS
    } else {
        VALUED_OPTIONS
    };
    let mut options = Options::leading(model.args(), valued);
    options
        .values(&["-C", "--prefix", "--dir", "--cwd", "--directory"])
        .for_each(|folder| model.enter(folder));
    while let skipped @ 1.. = words_before_verb(program, options.word(0)) {
        options = Options::leading(options.from(skipped), valued);
    }
    let (verb, rest) = (options.word(0), options.from(1));
    let all = Options::parse(model.args(), valued);
    let is_node = matches!(program, "npm" | "pnpm" | "yarn" | "bun");
    let only_explains =
        all.is_rehearsal() || all.has(&["-h"]) && !matches!(verb, "exec" | "x" | "dlx" | "run");
    if only_explains || program == "go" && verb == "install" && builds_own_program(rest) {
        return true;
    } else if manager.install_verbs.contains(&verb) || installs_without_saying(program, verb, &all)
    {
        model.does(Deed::Install, "changes the installed packages");
    } else if matches!(program, "deno" | "bun")
        && verb == "run"
        && is_url(Options::leading(rest, &[]).word(0))
    {
        model.does(Deed::RemoteCode, "runs code straight from a URL");
    } else if manager.publish_verbs.contains(&verb) {
        model.does(Deed::Deploy, "changes what is published");
    } else if is_node && matches!(verb, "exec" | "x" | "dlx")
        || matches!(program, "pipx" | "uv") && verb == "run"
    {
        run_package(model, rest);
    } else if program == "corepack" {
        run_package(model, &options.operands);
    } else if is_node && matches!(verb, "run" | "run-script")
        || matches!(program, "deno" | "composer") && matches!(verb, "task" | "run")
    {
        let script = Options::leading(rest, valued);
        project_script(model, script.word(0), script.from(1));
        if program != "npm" {
            run_package(model, &script.operands);
        }
    } else if matches!(program, "bun" | "deno") && matches!(verb, "eval")
        || program == "bun" && all.has(&["-e", "--eval"])
    {
        return false;
    } else if is_node && program != "npm" && !verb.is_empty() && !BUILT_IN_VERBS.contains(&verb) {
        // These also run a script, or a dependency's program, by its bare name.
        project_script(model, verb, rest);
        run_package(model, &options.operands);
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
        ("yarn" | "bundle", "") => all.operands.is_empty() && !all.has(&["-v", "--version"]),
        ("npm" | "pnpm", "audit") => all.word(1) == "fix" || all.has(&["--fix"]),
        _ => false,
    }
}

/// As in `go install ./cmd/x`.
fn builds_own_program(args: &[Value]) -> bool {
    Options::parse(args, &["-ldflags", "-tags"])
        .operands
        .iter()
        .all(|target| target.starts_with('.'))
}

fn is_url(word: &str) -> bool {
    word.contains("://") || word.starts_with("github:")
}

fn other_installer(model: &mut Model) -> bool {
    let options = Options::parse(model.args(), &[]);
    let installs = match (model.program(), options.word(0)) {
        ("pacman" | "yay" | "paru", _) => {
            options.has(&["-S", "-R", "-U"]) && !options.has(&["-s", "-i"])
        }
        ("dpkg" | "rpm" | "nix-env", _) => {
            options.has(&["-i", "-U", "--install"]) && !options.has(&["-q"])
        }
        ("dotnet", "add" | "tool") => {
            matches!(options.word(1), "package" | "install") || options.word(2) == "package"
        }
        ("cpanm" | "easy_install", package) => !package.is_empty(),
        ("mise", "install" | "use" | "upgrade") | ("mix", "deps.get" | "deps.update") => true,
        ("nix", "profile") => matches!(options.word(1), "install" | "add"),
        (runner, _) if TASK_RUNNERS.contains(&runner) => {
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
    let options = Options::parse(
        model.args(),
        &[
            "-C", "-f", "-t", "-p", "-x", "-pl", "--filter", "--tests", "--show",
        ],
    );
    if options.is_rehearsal() || options.has(&["-n", "--list", "--just-print"]) {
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
    if Options::parse(args, &[]).is_rehearsal() || args.iter().any(|arg| arg.text == "--dry-run") {
        return;
    }
    if cloud::names_a_deploy(name) {
        model.does(Deed::Deploy, "runs the project's deployment");
    } else if data_stores::names_a_reset(name) && !data_stores::is_throwaway_database(model) {
        model.does(Deed::DataLoss, "resets a database");
    }
}

fn run_package(model: &mut Model, args: &[Value]) {
    let options = Options::leading(args, VALUED_OPTIONS);
    if let Some(script) = options.value(&["-c", "--call"]) {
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
