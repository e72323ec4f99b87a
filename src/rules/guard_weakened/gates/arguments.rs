//! What a gate's arguments leave out, excuse or demand.

use super::gate::{Demand, Gate};
use super::programs::{Checker, Operands};
use super::purpose::Purpose;
use super::site::Cause;
use crate::base::paths;
use crate::base::text::has_part;
use crate::project::tools::coverage;
use crate::rules::edit::code;

/// Options that pick or leave out tests or rules by name.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "--skip", "--deselect", "--grep", "--grep-invert", "--fgrep", "--filter", "--match",
    "--testNamePattern", "--testPathPattern", "--testPathPatterns", "--test-name-pattern",
    "--test-skip-pattern", "--group", "--exclude-group", "--tag", "--exclude-tag", "--example",
    "--extend-ignore", "--disable", "--disable-error-code", "--except", "--spec", "--pattern",
];
/// Options that leave out paths or packages.
#[rustfmt::skip]
const EXCLUSIONS: &[&str] = &[
    "--ignore", "--ignore-glob", "--ignore-pattern", "--exclude", "--extend-exclude",
    "--exclude-pattern", "--testPathIgnorePatterns", "--omit", "--coverage.exclude",
];
/// Options that name the packages or suites to run.
const PART_OPTIONS: &[&str] = &["--package", "--testsuite", "--selectProjects"];
/// Options with which nothing is checked.
#[rustfmt::skip]
const RUNS_NOTHING: &[&str] = &[
    "--no-run", "--collect-only", "--co", "--listTests", "--list", "--list-tests", "--dry-run",
    "--noCheck", "--version", "--help", "-DskipTests", "-Dmaven.test.skip",
];
/// Options with which less is checked, or less can fail.
#[rustfmt::skip]
const LENIENT: &[&str] = &[
    "--passWithNoTests", "--exit-zero", "--no-strict", "--updateSnapshot", "--update",
    "--update-snapshots", "--snapshot-update", "--ignore-snapshots", "--test-only",
    "--onlyChanged", "--only-changed", "--changed", "--lf", "--last-failed", "--only-failures",
    "--suppress-tests-failed-exit-code", "--ignore-run-fail", "--no-cov",
];
/// Options that ask for more by being there.
#[rustfmt::skip]
const DEMANDS: &[&str] = &[
    "--strict", "-race", "--forbid-only", "--check", "-Dwarnings", "-Werror", "--check-coverage",
    "--floor", "--prove",
];
/// Options that take no value, so that a plain word after them is an operand.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "--", "-q", "-v", "-vv", "-x", "-s", "-ra", "--verbose", "--quiet", "--check", "--strict",
    "--coverage", "--run", "--test", "--ci", "--cache", "--fix", "--release", "--locked", "--all",
    "--workspace", "--all-features", "--all-targets", "--no-fail-fast", "--lib", "-race", "-cover",
];
/// The path after an option with one of these words is that option's value.
#[rustfmt::skip]
const PATH_OPTION_WORDS: &[&str] = &[
    "c", "o", "p", "r", "w", "config", "configuration", "cov", "coverpkg", "coverprofile", "dir",
    "directory", "file", "ext", "import", "junitxml", "loader", "out", "output", "path", "project",
    "report", "reporter", "require", "root", "rootdir", "setup", "shard", "xml",
];
/// Words that only tell a program to do its usual work.
const PLAIN_VERBS: &[&str] = &[
    "run", "check", "lint", "ci", "analyse", "analyze", "start", "discover",
];

struct Argument<'a> {
    /// Empty for an operand.
    option: &'a str,
    /// What follows the option, which may not be meant for it.
    value: &'a str,
}

impl Gate {
    /// Takes in the arguments of the program that does the checking.
    pub(super) fn read_arguments(&mut self, checker: &Checker, args: &[String]) {
        let mut previous = "";
        for (word, argument) in args.iter().zip(arguments(args)) {
            if !argument.option.is_empty() {
                self.read_option(checker, &argument);
            } else if is_operand(checker, previous, word) {
                self.read_operand(checker, word);
            } else if checker.operands == Operands::Paths && !takes_value(checker, previous) {
                self.possible_paths.push(word.clone());
            }
            previous = word;
        }
        // Given no package, Go takes only the one in its folder.
        if checker.operands == Operands::GoPackages && self.paths.is_empty() {
            self.paths.push("*.go".to_owned());
        }
    }

    /// Takes in the demands among some arguments, which may be a wrapper's: `c8 --lines 90 mocha`.
    pub(super) fn read_demands(&mut self, args: &[String]) {
        for Argument { option, value } in arguments(args) {
            let number = value.parse().unwrap_or(0.0);
            let (name, strength) = match option {
                "-D" | "--deny" if value == "warnings" => ("-Dwarnings", 0.0),
                "-W" if value == "error" => ("-Werror", 0.0),
                "--max-warnings" if number >= 0.0 => (option, -number),
                "--100" => (coverage::LINES, 100.0),
                "--all" | "--workspace" if self.name.starts_with("cargo") => ("--workspace", 0.0),
                _ if DEMANDS.contains(&option) && value != "false" => (option, 0.0),
                _ => match coverage::measure_of_option(option) {
                    // A threshold in a variable is taken to be as high as any.
                    Some(measure) => (measure, value.parse().unwrap_or(100.0)),
                    None => continue,
                },
            };
            let option = if name.starts_with('-') { name } else { option }.to_owned();
            self.demands
                .insert(name.to_owned(), Demand { option, strength });
        }
    }

    fn read_option(&mut self, checker: &Checker, argument: &Argument) {
        let Argument { option, value } = *argument;
        let setting = format!("{option} {value}");
        if checker.part_options.contains(&option) || PART_OPTIONS.contains(&option) {
            self.read_part(option, value);
        } else if value.contains('$') && !is_lenient(checker, option) {
            // A value from a matrix splits the run between its legs.
        } else if EXCLUSIONS.contains(&option) {
            self.site.exclude(value, self.purpose, &setting);
        } else if checker.filters.contains(&option) || FILTERS.contains(&option) {
            // Gradle's `-x` leaves out any task, and most are not checks.
            if checker.operands != Operands::ProjectTasks
                || option == "--tests"
                || is_gradle_check(value)
            {
                self.site
                    .run_with(Cause::Filter(value.to_owned()), &setting);
            }
        } else if RUNS_NOTHING.contains(&option) && value != "false" {
            self.site.run_with(Cause::NeverRuns, option);
        } else if is_lenient(checker, option) && value != "false" {
            self.site
                .run_with(Cause::Setting(option.to_owned()), option);
        }
    }

    fn read_part(&mut self, option: &str, value: &str) {
        let is_alone =
            value.is_empty() || value.starts_with('-') || option == "--lib" || option == "--doc";
        for name in if is_alone { option } else { value }.split(',') {
            match name.strip_prefix('!') {
                Some(excluded) => {
                    self.site
                        .exclude(excluded, Purpose::Test, &format!("{option} {name}"))
                }
                None => drop(self.parts.insert(name.to_owned())),
            }
        }
    }

    fn read_operand(&mut self, checker: &Checker, word: &str) {
        match checker.operands {
            Operands::Ignored => {}
            Operands::ProjectTasks if is_gradle_check(word) => {
                let project = word.rsplit_once(':').map_or("", |(project, _)| project);
                self.parts
                    .extend((!project.is_empty()).then(|| project.to_owned()));
            }
            Operands::ProjectTasks => {}
            _ if checker.verbs.contains(&word) || PLAIN_VERBS.contains(&word) => {}
            Operands::GoPackages => self.paths.push(go_glob(word)),
            Operands::TestNames if word.contains('$') || word.starts_with('+') => {}
            Operands::Paths if !word.contains("::") => self.paths.push(word.to_owned()),
            Operands::Paths | Operands::TestNames => {
                let effect = format!("is narrowed to named tests, such as {}", code(word));
                self.site
                    .limit(Cause::Setting("named tests".to_owned()), effect, word);
            }
        }
    }
}

fn arguments(args: &[String]) -> impl Iterator<Item = Argument<'_>> {
    args.iter().enumerate().map(|(index, word)| {
        let next = args.get(index + 1).map_or("", String::as_str);
        // MSBuild also writes its properties as `/p:Name=value`.
        if !word.starts_with('-') && !word.starts_with("/p:") {
            return Argument {
                option: "",
                value: word,
            };
        }
        let (option, value) = word.split_once('=').unwrap_or((word, next));
        Argument { option, value }
    })
}

fn is_lenient(checker: &Checker, option: &str) -> bool {
    [checker.lenient_options, LENIENT, RUNS_NOTHING]
        .iter()
        .any(|options| options.contains(&option))
}

fn takes_value(checker: &Checker, option: &str) -> bool {
    let known = [
        checker.filters,
        checker.part_options,
        FILTERS,
        EXCLUSIONS,
        PART_OPTIONS,
    ];
    let is_open = option.starts_with('-') && !option.contains('=') && !SWITCHES.contains(&option);
    known.iter().any(|options| options.contains(&option)) && option != "--lib"
        || is_open && has_part(option, PATH_OPTION_WORDS)
}

/// Whether a word stands for itself. After an option that is not known, only what looks like a path does.
fn is_operand(checker: &Checker, previous: &str, word: &str) -> bool {
    if word.contains('=') || takes_value(checker, previous) {
        return false;
    }
    let looks_like_path =
        word.contains(['/', '$']) || checker.extensions.contains(&paths::extension(word));
    !previous.starts_with('-')
        || previous.contains('=')
        || SWITCHES.contains(&previous)
        || checker.operands == Operands::ProjectTasks
        || checker.operands != Operands::TestNames && looks_like_path
}

/// `test`, `:api:check` or `jvmTest`.
pub(super) fn is_gradle_check(task: &str) -> bool {
    let name = task.rsplit(':').next().unwrap_or(task);
    matches!(name, "check" | "build")
        || name.starts_with("test")
        || name.ends_with("Test")
        || name.ends_with("Tests")
}

/// A package is one folder, and `/...` takes in those below it.
fn go_glob(package: &str) -> String {
    match package.strip_suffix("...") {
        // An import path says nothing about folders.
        _ if !package.starts_with('.') => "$package".to_owned(),
        Some(folder) => folder.to_owned(),
        None => format!("{package}/*.go"),
    }
}
