//! What a command checks, and which of its options make it check less or more.

use super::{SPECIMENS, name_parts, unversioned};
use crate::base::paths;
use crate::base::text::is_in;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Test,
    Lint,
    Types,
    Security,
    Banister,
    /// A task such as `check` or `ci`, which may do any of the above.
    General,
    /// An unknown command in a place that is meant to check something.
    Unknown,
}

/// A subcommand follows its program after a `+`.
const TOOLS: [(Kind, &str); 5] = [
    (
        Kind::Banister,
        "banister+check banister+ci banister+git-hook",
    ),
    (
        Kind::Test,
        "pytest py.test unittest nose2 tox nox jest vitest mocha ava tap uvu jasmine karma rspec phpunit pest ctest \
         bats gotestsum ginkgo cypress+run cargo+nextest cargo+llvm-cov cargo+tarpaulin mvn+verify mvnw+verify",
    ),
    (
        Kind::Types,
        "tsc tsgo vue-tsc svelte-check mypy pyright basedpyright pyrefly ty+check cargo+check",
    ),
    (
        Kind::Lint,
        "eslint oxlint oxfmt biome stylelint prettier standard xo ruff flake8 pylint black isort rubocop shellcheck \
         actionlint golangci-lint staticcheck gofmt rustfmt commitlint lint-staged phpstan pre-commit+run prek+run \
         lefthook+run cargo+clippy cargo+fmt go+vet",
    ),
    (
        Kind::Security,
        "gitleaks trufflehog detect-secrets bandit semgrep zizmor govulncheck gosec pip-audit trivy cargo+audit \
         cargo+deny npm+audit pnpm+audit yarn+audit",
    ),
];
const WRAPPERS: &str = "npx pnpx bunx uvx env cross-env time timeout sudo exec command xvfb-run c8 nyc dotenv nice \
    uv+run poetry+run pipenv+run pdm+run pipx+run bundle+exec pnpm+exec pnpm+dlx npm+exec yarn+exec yarn+dlx coverage+run";
const TASK_RUNNERS: &str = "npm pnpm yarn bun make gmake just task rake turbo nx lerna composer hatch mise poe deno \
    run-s run-p npm-run-all";
const BUILD_TOOLS: &str = "go cargo cross dotnet mvn mvnw gradle gradlew swift mix bazel zig flutter dart sbt ng \
    playwright react-scripts rails manage.py meson";
const INTERPRETERS: &str = "sh bash zsh node tsx ts-node python python3 ruby pwsh";
/// Options of wrappers and task runners that take the next word.
const WITH_VALUE: &str = "--filter -F -C --dir --prefix --cwd --workspace --with --group --extra --python --package \
    --project --directory --from --reporter --source";
const IDLE: &str = "echo printf true false : exit return cd pushd popd sleep ls cat pwd mkdir rm cp mv touch test [ \
    source . chmod tee shift read trap unset wait git grep sed awk head tail which rimraf";
const SELECTORS: &str = "-k -m -run -skip --skip --deselect --ignore --ignore-glob --ignore-pattern --exclude --grep \
    --testPathIgnorePatterns --testNamePattern --testPathPattern --test-name-pattern --test-skip-pattern -t \
    --exclude-group --extend-ignore --disable --disable-error-code -A --allow";
const LENIENT: &str = "--passWithNoTests --exit-zero --no-run --collect-only --co --listTests --dry-run --no-strict \
    -DskipTests -Dmaven.test.skip -Dmaven.test.failure.ignore --updateSnapshot --update-snapshots --snapshot-update \
    --test-only --onlyChanged --lf --last-failed --noCheck -short --suppress-tests-failed-exit-code --version --help";
const STRICT: &str = "--strict -race --forbid-only --check -Dwarnings -Werror --max-warnings --cov-fail-under \
    --fail-under --fail-under-lines --workspace";

/// A command without the wrappers that only start it.
pub struct Invocation<'a> {
    pub program: &'a str,
    pub args: &'a [String],
}

impl<'a> Invocation<'a> {
    pub fn of(mut words: &'a [String]) -> Option<Self> {
        loop {
            let (first, args) = words.split_first()?;
            let program = paths::file_name(unversioned(first));
            let subcommand = args.first().map_or("", String::as_str);
            words = if is_in(program, WRAPPERS) {
                after_options(args)
            } else if is_in(&format!("{program}+{subcommand}"), WRAPPERS) {
                after_options(&args[1..])
            } else if program.starts_with("python") && subcommand == "-m"
                || is_in(program, "pnpm yarn") && Self::tool(subcommand, "").is_some()
            {
                after_options(args)
            } else {
                return Some(Self {
                    program: unversioned(first),
                    args,
                });
            };
        }
    }

    fn name(&self) -> &str {
        paths::file_name(self.program)
    }

    fn tool(program: &str, subcommand: &str) -> Option<Kind> {
        let both = format!("{program}+{subcommand}");
        TOOLS
            .iter()
            .find(|(_, tools)| is_in(program, tools) || is_in(&both, tools))
            .map(|(kind, _)| *kind)
    }

    fn operands(&self) -> Vec<&'a str> {
        let mut operands = Vec::new();
        let mut is_value = false;
        for arg in self.args {
            if !is_value && !arg.starts_with(['-', '+', '$']) && !arg.contains('=') {
                operands.push(arg.as_str());
            }
            is_value = is_in(arg, WITH_VALUE)
                || is_in(arg, SELECTORS)
                || is_in(arg, "--max-warnings -D -c --config");
        }
        operands
    }

    /// The names of the package scripts or make targets that it runs.
    pub fn tasks(&self) -> Vec<&'a str> {
        let mut names = self.operands();
        if !is_in(self.name(), TASK_RUNNERS)
            || names
                .first()
                .is_some_and(|it| is_in(it, "ci install i add"))
                && self.is_package_manager()
        {
            return Vec::new();
        }
        names.retain(|name| !is_in(name, "run run-script task"));
        names.truncate(if self.is_package_manager() {
            1
        } else {
            usize::MAX
        });
        names
            .into_iter()
            .map(|name| if name == "t" { "test" } else { name })
            .collect()
    }

    fn is_package_manager(&self) -> bool {
        is_in(self.name(), "npm pnpm yarn bun")
    }

    /// The file that it runs, if it names one.
    pub fn script(&self) -> Option<&'a str> {
        let file = if is_in(self.name(), INTERPRETERS) {
            *self.operands().first()?
        } else {
            self.program
        };
        (file.contains(['/', '.']) && !file.contains(' ') && file != ".")
            .then(|| file.trim_start_matches("./"))
    }

    /// The text of `sh -c`.
    pub fn inline_script(&self) -> Option<&'a str> {
        let [option, script, ..] = self.args else {
            return None;
        };
        (is_in(self.name(), "sh bash") && option.starts_with('-') && option.ends_with('c'))
            .then_some(script)
    }

    pub fn kind(&self) -> Option<Kind> {
        let operands = self.operands();
        let subcommand = operands.first().copied().unwrap_or_default();
        let name = self.name();
        if let Some(kind) = Self::tool(name, subcommand) {
            Some(kind).filter(|_| !is_in(subcommand, "install init list"))
        } else if is_in(name, "node tsx") && self.args.iter().any(|arg| arg == "--test") {
            Some(Kind::Test)
        } else if is_in(name, BUILD_TOOLS) || name.starts_with('$') || subcommand == "manage.py" {
            let runs = |goals: &str| operands.iter().take(3).any(|goal| is_in(goal, goals));
            let is_test = runs("test") || name.starts_with("gradle") && runs("check build");
            is_test.then_some(Kind::Test)
        } else {
            let script = self
                .script()
                .filter(|script| !script.starts_with(".github/"));
            let of_script = || {
                kind_of_name(paths::file_name(self.script()?))
                    .or_else(|| script?.starts_with("test").then_some(Kind::Test))
            };
            self.tasks()
                .into_iter()
                .find_map(kind_of_name)
                .or_else(of_script)
        }
    }

    /// Whether it cannot be a check, whatever the task that runs it is called.
    pub fn is_idle(&self) -> bool {
        let is_inline = is_in(self.name(), INTERPRETERS) && self.script().is_none();
        let prepares = self
            .operands()
            .first()
            .is_some_and(|it| is_in(it, "build install ci clean"));
        is_in(self.name(), IDLE) || is_inline || prepares
    }

    /// What it runs on what, the same under any package manager and any options.
    pub fn identity(&self) -> Vec<String> {
        let tasks = self.tasks();
        let words = if tasks.is_empty() {
            [vec![self.name()], self.operands()].concat()
        } else {
            tasks
        };
        words
            .into_iter()
            .filter(|word| !is_in(word, "run . ./..."))
            .map(String::from)
            .collect()
    }

    /// The options that leave something out or excuse a failure.
    pub fn leniencies(&self, kind: Kind) -> Vec<String> {
        let mut found = Vec::new();
        let is_make = is_in(self.name(), "make gmake");
        for (index, arg) in self.args.iter().enumerate() {
            let next = self.args.get(index + 1).map_or("", String::as_str);
            let (option, value) = arg.split_once('=').unwrap_or((arg, next));
            let spares_no_product =
                kind == Kind::Security && option == "--exclude" && is_in(value, SPECIMENS);
            if spares_no_product {
                continue;
            } else if is_make {
                found.extend(is_in(arg, "-i --ignore-errors -n --dry-run").then(|| arg.clone()));
            } else if is_in(option, SELECTORS)
                || kind == Kind::Banister && is_in(option, "--only --config --base --head")
                || option == "-x" && value == "test"
            {
                found.push(format!("{option} {value}"));
            } else if is_in(option, LENIENT) && value != "false"
                || arg == "-u" && is_in(self.name(), "jest vitest npm pnpm yarn")
            {
                found.push(option.to_owned());
            }
        }
        found
    }

    /// The operands that pick single test files or tests.
    pub fn single_tests(&self) -> Vec<&'a str> {
        let is_file = |it: &&str| {
            it.contains("::")
                || !it.contains('*') && is_in(paths::extension(it), "py js mjs cjs ts tsx jsx rb")
        };
        let mut operands = self.operands();
        if self.name() == "cargo" && self.args.first().is_some_and(|it| it == "test") {
            let is_filter = self
                .args
                .get(1)
                .is_some_and(|it| !it.starts_with(['-', '$']));
            return self
                .args
                .iter()
                .skip(1)
                .take(usize::from(is_filter))
                .map(String::as_str)
                .collect();
        }
        operands.retain(|it| {
            is_file(it)
                && (Some(*it) != self.script() || self.args.iter().any(|arg| arg == "--test"))
        });
        operands
    }

    /// The options that ask for more, each with a number that is higher the more it asks.
    pub fn demands(&self) -> Vec<(String, f64)> {
        let mut found = Vec::new();
        for (index, arg) in self.args.iter().enumerate() {
            let next = self.args.get(index + 1).map_or("", String::as_str);
            let (option, value) = arg.split_once('=').unwrap_or((arg, next));
            let number = value.parse().unwrap_or(0.0);
            match option {
                "-D" | "--deny" if value == "warnings" => {
                    found.push(("-Dwarnings".to_owned(), 0.0))
                }
                "--max-warnings" => found.push((option.to_owned(), -number)),
                "--all" if self.name() == "cargo" => found.push(("--workspace".to_owned(), 0.0)),
                "--workspace" if self.name() != "cargo" => {}
                _ if is_in(option, STRICT) => found.push((option.to_owned(), number)),
                _ => {}
            }
        }
        found
    }
}

fn after_options(mut words: &[String]) -> &[String] {
    while let Some(word) = words.first()
        && (word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('='))
    {
        words = words
            .get(if is_in(word, WITH_VALUE) { 2 } else { 1 }..)
            .unwrap_or_default();
    }
    words
}

/// What a task, script, hook or action of this name checks.
pub fn kind_of_name(name: &str) -> Option<Kind> {
    let parts: Vec<String> = name_parts(name).collect();
    let has = |words: &str| parts.iter().any(|part| is_in(part, words));
    let has_tool = |tools: &str| has(tools) || is_in(name, tools);
    if has(
        "watch fix update install setup upload report reporter results clean prepare debug generate publish",
    ) {
        None
    } else if has("banister") {
        Some(Kind::Banister)
    } else if has("test tests e2e spec coverage") {
        Some(Kind::Test)
    } else if has("typecheck typing") || has("type types") && has("check") {
        Some(Kind::Types)
    } else if has("lint linter clippy") || has("format fmt") && has("check") {
        Some(Kind::Lint)
    } else {
        let tool = TOOLS
            .iter()
            .find(|(_, tools)| has_tool(tools))
            .map(|(kind, _)| *kind);
        tool.or(has("check checks verify validate ci").then_some(Kind::General))
    }
}
