//! How a Python project's tests are installed and run.

use super::stack::{Files, Project, is_python_test};
use crate::base::{documents, paths};
use crate::project::manifests::python::{Pyproject, Supply};

const REQUIREMENTS: &[&str] = &[
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
    "requirements/dev.txt",
    "requirements/test.txt",
];
const SETTINGS: &[&str] = &["pyproject.toml", "setup.cfg", "setup.py", "tox.ini"];
const ENVIRONMENTS: [&str; 2] = [".venv", "venv"];
/// Test files that are read to tell which runner they are for.
const SAMPLED_TESTS: usize = 20;

pub const INSTALL_UV: &str = "pipx install uv";
pub const INSTALL_POETRY: &str = "pipx install poetry";

/// The command that starts the project's Python, and those that set it up on a fresh machine.
struct Environment {
    python: String,
    install: Vec<String>,
}

pub fn describe(mut project: Project, files: &Files) -> Project {
    let dir = project.dir.as_str();
    let tests: Vec<&str> = files
        .below(dir)
        .filter(|path| is_python_test(path))
        .collect();
    let pyproject = Pyproject::parse(&files.text(dir, "pyproject.toml")).unwrap_or_default();
    let uses_pytest = uses_pytest(dir, &tests, files);
    let has_mypy_section = |name: &&str| {
        documents::ini(&files.text(dir, name)).is_ok_and(|sections| sections["mypy"].is_object())
    };
    let uses_mypy =
        pyproject.configures_mypy || ["setup.cfg", "tox.ini"].iter().any(has_mypy_section);
    let tools = [uses_pytest.then_some("pytest"), uses_mypy.then_some("mypy")];
    let tools: Vec<&str> = tools.into_iter().flatten().collect();

    let Environment { python, install } = if files.has(dir, "uv.lock") {
        with_uv(&pyproject, &files.text(dir, "uv.lock"), &tools)
    } else if files.has(dir, "poetry.lock") {
        Environment {
            python: "poetry run python".to_owned(),
            install: vec![INSTALL_POETRY.to_owned(), "poetry install".to_owned()],
        }
    } else {
        with_pip(dir, files, &pyproject, &tools)
    };
    // unittest looks only into folders that are packages.
    let is_out_of_sight = !files.has(dir, "tests/__init__.py")
        && tests
            .iter()
            .any(|path| paths::parent(path) == paths::join(dir, "tests"));
    let runner = match (uses_pytest, is_out_of_sight) {
        (true, _) => "pytest",
        (false, true) => "unittest discover -s tests",
        (false, false) => "unittest discover",
    };
    project.test = (!tests.is_empty() || uses_pytest).then(|| format!("{python} -m {runner}"));
    let target = if pyproject.names_mypy_files { "" } else { " ." };
    project.typecheck = uses_mypy.then(|| format!("{python} -m mypy{target}"));
    Project { install, ..project }
}

fn uses_pytest(dir: &str, tests: &[&str], files: &Files) -> bool {
    let mut settings = SETTINGS.iter().chain(REQUIREMENTS);
    let mut sampled = tests
        .iter()
        .take(SAMPLED_TESTS)
        .map(|path| files.text("", path));
    settings.any(|name| files.text(dir, name).contains("pytest"))
        || ["pytest.ini", "conftest.py", "tests/conftest.py"]
            .iter()
            .any(|name| files.has(dir, name))
        || sampled.any(|text| text.contains("pytest") || !text.contains("unittest"))
}

/// All the checks share one set of options, so that none takes away what another installed.
fn with_uv(pyproject: &Pyproject, lock: &str, tools: &[&str]) -> Environment {
    let (mut declared, mut undeclared) = (String::new(), String::new());
    for tool in tools {
        let option = match pyproject.supply_of(tool) {
            Some(Supply::Group(name)) if !pyproject.is_default_in_uv(&name) => {
                format!(" --group {name}")
            }
            Some(Supply::Extra(name)) => format!(" --extra {name}"),
            Some(_) => continue,
            // Another package brings it, or nothing is locked yet.
            None if lock.is_empty() || lock.contains(&format!("name = \"{tool}\"")) => continue,
            None => {
                undeclared += &format!(" --with {tool}");
                continue;
            }
        };
        if !declared.ends_with(&option) {
            declared += &option;
        }
    }
    Environment {
        python: format!("uv run{declared}{undeclared} python"),
        install: vec![INSTALL_UV.to_owned(), format!("uv sync --locked{declared}")],
    }
}

fn with_pip(dir: &str, files: &Files, pyproject: &Pyproject, tools: &[&str]) -> Environment {
    let mut extras = Vec::from_iter(pyproject.test_extra.map(String::from));
    let mut groups = Vec::from_iter(pyproject.test_group.map(String::from));
    for supply in tools.iter().filter_map(|tool| pyproject.supply_of(tool)) {
        match supply {
            Supply::Extra(name) if !extras.contains(&name) => extras.push(name),
            Supply::Group(name) if !groups.contains(&name) => groups.push(name),
            _ => {}
        }
    }
    let listed = REQUIREMENTS.iter().filter(|name| files.has(dir, name));
    let mut wanted: Vec<String> = listed.map(|name| format!("-r {name}")).collect();
    if files.has(dir, "setup.py") || pyproject.is_package {
        wanted.push(format!("-e '.[{}]'", extras.join(",")).replace("[]", ""));
    }
    wanted.extend(groups.iter().map(|name| format!("--group {name}")));
    wanted.extend(tools.iter().map(|tool| (*tool).to_owned()));

    // The policy holds one command for every machine, so the workflow makes the same folder.
    let folder = ENVIRONMENTS
        .into_iter()
        .find(|name| files.is_on_disk(dir, &format!("{name}/pyvenv.cfg")));
    let python = folder.map_or("python3".to_owned(), |name| format!("{name}/bin/python"));
    let mut install = Vec::from_iter(folder.map(|name| format!("python3 -m venv {name}")));
    if !groups.is_empty() {
        // `--group` came with pip 25.1.
        install.push(format!("{python} -m pip install --upgrade pip"));
    }
    if !wanted.is_empty() {
        install.push(format!("{python} -m pip install {}", wanted.join(" ")));
    }
    Environment { python, install }
}
