//! The programs that check something, and the options that are their own.

use super::purpose::{Purpose, is_chore};
use crate::base::text::name_parts;
use crate::project::tools::extensions::{C_SHARP, GO, JAVASCRIPT, JVM, PHP, PYTHON, RUBY, RUST};

pub struct Checker {
    pub programs: &'static [&'static str],
    /// It checks only with one of these among its operands. Empty means always.
    pub verbs: &'static [&'static str],
    pub purpose: Purpose,
    /// Those of the files that it checks. Empty means any.
    pub extensions: &'static [&'static str],
    pub operands: Operands,
    /// Short options, whose meaning differs between programs. The long ones are in `arguments`.
    pub filters: &'static [&'static str],
    pub part_options: &'static [&'static str],
    pub lenient_options: &'static [&'static str],
}

/// What a program makes of its operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    Paths,
    GoPackages,
    TestNames,
    /// Gradle's tasks, such as `:api:test`.
    ProjectTasks,
    Ignored,
}

const CARGO_PARTS: &[&str] = &[
    "-p",
    "--lib",
    "--bins",
    "--bin",
    "--test",
    "--doc",
    "--examples",
];

impl Checker {
    pub const fn new(
        purpose: Purpose,
        extensions: &'static [&'static str],
        programs: &'static [&'static str],
    ) -> Self {
        Self {
            programs,
            verbs: &[],
            purpose,
            extensions,
            operands: Operands::Paths,
            filters: &[],
            part_options: &[],
            lenient_options: &[],
        }
    }

    const fn with_verbs(self, verbs: &'static [&'static str]) -> Self {
        Self { verbs, ..self }
    }

    const fn with_operands(self, operands: Operands) -> Self {
        Self { operands, ..self }
    }
}

/// A package script, whose arguments go to a program that is not known yet.
pub const PACKAGE_SCRIPT: Checker = Checker {
    filters: &["-t", "-g"],
    part_options: &["--filter", "-F", "--workspace", "--scope"],
    lenient_options: &["-u"],
    ..Checker::new(Purpose::Unknown, &[], &[])
};

pub const MAKE_TARGET: Checker = Checker {
    lenient_options: &["-i", "-n", "--ignore-errors"],
    ..Checker::new(Purpose::Unknown, &[], &[]).with_operands(Operands::Ignored)
};

/// What a script or an unknown program makes of its arguments is not known.
pub const OTHER: Checker =
    Checker::new(Purpose::Unknown, &[], &[]).with_operands(Operands::Ignored);

#[rustfmt::skip]
pub const CHECKERS: &[Checker] = {
    use Operands::{GoPackages, Ignored, ProjectTasks, TestNames};
    use Purpose::{Banister, Coverage, Format, Hooks, Lint, Security, Test, Types};
    &[
        Checker {
            filters: &["--only", "--config", "--base", "--head"],
            ..Checker::new(Banister, &[], &["banister"]).with_verbs(&["check", "ci", "git-hook"])
        },
        Checker::new(Hooks, &[], &["pre-commit", "prek", "lefthook"]).with_verbs(&["run"]).with_operands(Ignored),
        Checker::new(Hooks, &[], &["lint-staged", "nano-staged"]),

        Checker {
            filters: &["-t", "-g", "-f"],
            lenient_options: &["-u", "-o"],
            ..Checker::new(Test, JAVASCRIPT, &["jest", "vitest", "mocha", "_mocha", "ava", "tap", "uvu", "jasmine", "karma"])
        },
        Checker {
            filters: &["-t", "-g"],
            lenient_options: &["-u"],
            ..Checker::new(Test, JAVASCRIPT, &["playwright", "bun", "deno", "ng", "react-scripts"]).with_verbs(&["test"])
        },
        Checker::new(Test, JAVASCRIPT, &["node", "tsx"]).with_verbs(&["--test"]),
        Checker::new(Test, JAVASCRIPT, &["cypress"]).with_verbs(&["run"]),
        Checker::new(Types, JAVASCRIPT, &["tsc", "tsgo", "vue-tsc", "svelte-check", "tsd", "tstyche"]).with_operands(Ignored),
        Checker::new(Lint, JAVASCRIPT, &["eslint", "oxlint", "biome", "standard", "xo"]),
        Checker::new(Coverage, JAVASCRIPT, &["c8", "nyc"]).with_verbs(&["check-coverage", "report"]),

        Checker { filters: &["-k", "-m"], ..Checker::new(Test, PYTHON, &["pytest", "py.test"]) },
        Checker { filters: &["-k"], ..Checker::new(Test, PYTHON, &["unittest", "nose2"]).with_operands(Ignored) },
        Checker::new(Types, PYTHON, &["mypy", "pyright", "basedpyright", "pyrefly"]),
        Checker::new(Types, PYTHON, &["ty"]).with_verbs(&["check"]),
        Checker::new(Format, PYTHON, &["ruff"]).with_verbs(&["format"]),
        Checker::new(Lint, PYTHON, &["ruff", "flake8", "pylint"]),
        Checker::new(Coverage, PYTHON, &["coverage"]).with_verbs(&["report"]),

        Checker {
            filters: &["-E", "--filterset"],
            part_options: CARGO_PARTS,
            ..Checker::new(Test, RUST, &["cargo", "cross"]).with_verbs(&["test", "nextest"]).with_operands(TestNames)
        },
        Checker {
            part_options: CARGO_PARTS,
            ..Checker::new(Test, RUST, &["cargo"]).with_verbs(&["llvm-cov", "tarpaulin"]).with_operands(Ignored)
        },
        Checker {
            filters: &["-A", "--allow"],
            part_options: &["-p"],
            ..Checker::new(Lint, RUST, &["cargo"]).with_verbs(&["clippy"]).with_operands(Ignored)
        },
        Checker::new(Format, RUST, &["cargo"]).with_verbs(&["fmt"]),

        Checker {
            filters: &["-run", "-skip"],
            lenient_options: &["-short", "-c", "-list"],
            ..Checker::new(Test, GO, &["go"]).with_verbs(&["test"]).with_operands(GoPackages)
        },
        Checker { filters: &["-run", "-skip"], ..Checker::new(Test, GO, &["gotestsum", "ginkgo"]).with_operands(Ignored) },
        Checker::new(Lint, GO, &["go"]).with_verbs(&["vet"]).with_operands(GoPackages),
        Checker::new(Lint, GO, &["golangci-lint", "golangci", "staticcheck"]).with_operands(Ignored),

        Checker {
            filters: &["-Dtest", "-Dit.test", "-Dgroups", "-DexcludedGroups"],
            part_options: &["-pl", "--projects"],
            lenient_options: &[
                "-DskipITs", "-Dmaven.test.failure.ignore", "-DtestFailureIgnore", "-fn",
                "--fail-never",
            ],
            ..Checker::new(Test, JVM, &["mvn", "mvnw"]).with_verbs(&["test", "verify", "package", "install"]).with_operands(Ignored)
        },
        Checker {
            filters: &["--tests", "-x", "--exclude-task"],
            lenient_options: &["-m"],
            ..Checker::new(Test, JVM, &["gradle", "gradlew"]).with_verbs(&["test", "check", "build"]).with_operands(ProjectTasks)
        },

        Checker { filters: &["-e", "-t"], ..Checker::new(Test, RUBY, &["rspec"]) },
        Checker::new(Lint, RUBY, &["rubocop", "standardrb"]),
        Checker::new(Test, PHP, &["phpunit", "pest", "paratest", "simple-phpunit"]),
        Checker::new(Types, PHP, &["phpstan", "psalm"]),
        Checker::new(Test, C_SHARP, &["dotnet"]).with_verbs(&["test"]).with_operands(Ignored),
        Checker { filters: &["-R", "-E"], ..Checker::new(Test, &[], &["ctest", "bats"]) },

        Checker::new(Lint, &["css"], &["stylelint"]),
        Checker::new(Lint, &["sh"], &["shellcheck"]),
        Checker::new(Lint, &["yml"], &["actionlint", "yamllint"]),
        Checker::new(Lint, &[], &["commitlint"]),
        Checker::new(Format, &[], &[
            "prettier", "oxfmt", "black", "isort", "gofmt", "rustfmt", "codespell", "typos",
            "markdownlint", "php-cs-fixer",
        ]),
        Checker::new(Security, &[], &[
            "gitleaks", "trufflehog", "detect-secrets", "bandit", "semgrep", "zizmor",
            "govulncheck", "gosec", "pip-audit", "trivy",
        ]).with_operands(Ignored),
        Checker::new(Security, &[], &["cargo", "npm", "pnpm", "yarn"]).with_verbs(&["audit", "deny"]).with_operands(Ignored),
    ]
};

impl Checker {
    /// The program that a task, a hook or an action is named after, such as `ruff` for `ruff-action`.
    pub fn named_in(name: &str) -> Option<&'static Self> {
        let parts: Vec<String> = name_parts(name).collect();
        let is_named = |word: &&str| *word == name || parts.iter().any(|part| part == word);
        let mut checkers = CHECKERS.iter().filter(|_| !is_chore(name));
        checkers.find(|it| {
            it.programs.iter().any(is_named)
                && (it.verbs.is_empty() || it.verbs.iter().any(is_named))
        })
    }
}

impl Purpose {
    /// What a task or a script checks, by the plain words or the program in its name.
    pub fn of_task(name: &str) -> Option<Self> {
        let of_program = || Checker::named_in(name).map(|checker| checker.purpose);
        match Self::of_name(name) {
            Some(Self::General) | None => of_program().or(Self::of_name(name)),
            purpose => purpose,
        }
    }
}
