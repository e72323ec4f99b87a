//! What each kind of manifest depends on, less the repository's own packages.

use anyhow::Result;
use serde_json::Value;

use crate::base::documents::entries;
use crate::base::{documents, paths};

#[derive(PartialEq, Eq, Hash)]
pub struct Dependency {
    pub name: String,
    /// The version wanted, or where else it comes from.
    pub source: String,
}

type Reader = fn(&str) -> Result<Vec<Dependency>>;

impl Dependency {
    fn new(name: &str, source: &str) -> Self {
        Self {
            name: name.to_owned(),
            source: if source.is_empty() { "*" } else { source }.to_owned(),
        }
    }

    /// Whether it comes from git or a URL. `owner/name` is npm's short form for GitHub.
    pub fn is_unregistered(&self) -> bool {
        let is_alias = ["npm:", "jsr:", "patch:"]
            .iter()
            .any(|scheme| self.source.starts_with(scheme));
        !is_alias && (self.source.contains('/') || self.source.starts_with("git"))
    }

    fn is_local(&self) -> bool {
        [
            ".",
            "/",
            "~/",
            "$",
            "workspace:",
            "catalog:",
            "file:",
            "link:",
            "portal:",
        ]
        .iter()
        .any(|start| self.source.starts_with(start))
    }
}

pub fn reader(path: &str) -> Option<Reader> {
    let name = paths::file_name(path);
    let names_requirements =
        name.contains("requirements") || paths::file_name(paths::parent(path)) == "requirements";
    Some(match name {
        "package.json" => npm,
        "pnpm-workspace.yaml" => pnpm,
        "Cargo.toml" => cargo,
        "go.mod" => go,
        "pyproject.toml" | "Pipfile" => python,
        _ if names_requirements && matches!(paths::extension(path), "txt" | "in") => requirements,
        _ => return None,
    })
}

fn values(table: &Value) -> impl Iterator<Item = &Value> {
    entries(table).map(|(_, value)| value)
}

fn external(all: impl IntoIterator<Item = Dependency>) -> Result<Vec<Dependency>> {
    Ok(all
        .into_iter()
        .filter(|dependency| !dependency.is_local())
        .collect())
}

fn npm(text: &str) -> Result<Vec<Dependency>> {
    let root = documents::json(text)?;
    let sections = [
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "peerDependencies",
        "overrides",
        "resolutions",
    ];
    external(
        sections
            .iter()
            .map(|key| &root[key])
            .chain([&root["pnpm"]["overrides"]])
            .flat_map(npm_table),
    )
}

fn pnpm(text: &str) -> Result<Vec<Dependency>> {
    let root = documents::yaml(text)?;
    external(
        ["catalog", "catalogs", "overrides"]
            .iter()
            .flat_map(|key| npm_table(&root[key])),
    )
}

/// Overrides and named catalogs nest.
fn npm_table(table: &Value) -> Vec<Dependency> {
    let read = |(name, value): (&String, &Value)| match value.as_str() {
        Some(source) => vec![Dependency::new(name, source)],
        None => npm_table(value),
    };
    entries(table).flat_map(read).collect()
}

fn cargo(text: &str) -> Result<Vec<Dependency>> {
    let root = documents::toml(text)?;
    let holders = [&root, &root["workspace"]]
        .into_iter()
        .chain(values(&root["target"]));
    let tables = holders.flat_map(|holder| {
        ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| &holder[key])
    });
    external(tables.chain(values(&root["patch"])).flat_map(toml_table))
}

/// The form that Cargo, Poetry, Pipenv and uv share: a version, a table, or a list of tables.
fn toml_table(table: &Value) -> Vec<Dependency> {
    let read = |name: &str, value: &Value| {
        let field = |keys: &[&str]| keys.iter().find_map(|key| value[key].as_str());
        if field(&["path"]).is_some() || value["workspace"] == true {
            return None;
        }
        let place = value.as_str().or(field(&["git", "url", "file", "version"]));
        let source: Vec<&str> = place
            .into_iter()
            .chain(field(&[
                "rev", "tag", "branch", "ref", "registry", "index", "source",
            ]))
            .collect();
        Some(Dependency::new(
            field(&["package"]).unwrap_or(name),
            &source.join(" "),
        ))
    };
    let choices = |(name, value): (&String, &Value)| -> Vec<Dependency> {
        let choices = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        choices
            .iter()
            .filter_map(|choice| read(name, choice))
            .collect()
    };
    entries(table).flat_map(choices).collect()
}

fn python(text: &str) -> Result<Vec<Dependency>> {
    let root = documents::toml(text)?;
    let (project, poetry, uv) = (
        &root["project"],
        &root["tool"]["poetry"],
        &root["tool"]["uv"],
    );
    let lists = [
        &project["dependencies"],
        &root["build-system"]["requires"],
        &uv["dev-dependencies"],
    ]
    .into_iter()
    .chain(values(&project["optional-dependencies"]))
    .chain(values(&root["dependency-groups"]))
    .chain(values(&root["tool"]["pdm"]["dev-dependencies"]));
    let listed = lists
        .filter_map(Value::as_array)
        .flatten()
        .filter_map(Value::as_str)
        .filter_map(requirement);
    let tables = [
        &poetry["dependencies"],
        &poetry["dev-dependencies"],
        &uv["sources"],
        &root["packages"],
        &root["dev-packages"],
    ]
    .into_iter()
    .chain(values(&poetry["group"]).map(|group| &group["dependencies"]));
    let tabled = tables.flat_map(toml_table).map(|found| Dependency {
        name: python_name(&found.name),
        ..found
    });

    let local = entries(&uv["sources"])
        .filter(|(_, source)| source["workspace"] == true || source["path"].is_string());
    let own: Vec<String> = local
        .map(|(name, _)| name.as_str())
        .chain(project["name"].as_str())
        .chain(["python"])
        .map(python_name)
        .collect();
    external(
        listed
            .chain(tabled)
            .filter(|dependency| !own.contains(&dependency.name)),
    )
}

fn requirements(text: &str) -> Result<Vec<Dependency>> {
    external(text.lines().filter_map(requirement))
}

/// One line as pip reads it. Another index counts, since any package can then come from it.
fn requirement(line: &str) -> Option<Dependency> {
    let line = line
        .split(" #")
        .next()?
        .split(" --hash")
        .next()?
        .split(';')
        .next()?
        .trim_end_matches('\\')
        .trim();
    let line = ["-e ", "--editable "]
        .iter()
        .find_map(|flag| line.strip_prefix(flag))
        .unwrap_or(line)
        .trim();
    let (name, rest) = line.split_at(
        line.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
            .unwrap_or(line.len()),
    );
    if name.starts_with('-') {
        return rest
            .contains("://")
            .then(|| Dependency::new(name, rest.trim_start_matches([' ', '='])));
    }
    if !name.starts_with(char::is_alphanumeric) {
        return None;
    }
    if rest.starts_with(['+', ':']) {
        let name = line
            .split_once("#egg=")
            .map_or_else(|| paths::file_name(line), |(_, name)| name);
        return Some(Dependency::new(name, line));
    }
    let rest = if rest.trim_start().starts_with('[') {
        rest.split_once(']')?.1
    } else {
        rest
    };
    Some(Dependency::new(
        &python_name(name),
        rest.replace([' ', '(', ')'], "").trim_start_matches('@'),
    ))
}

fn python_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

fn go(text: &str) -> Result<Vec<Dependency>> {
    let (mut found, mut block) = (Vec::new(), None);
    for line in text.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words: Vec<&str> = block.into_iter().chain(code.split_whitespace()).collect();
        match words[..] {
            [directive, "("] => block = Some(directive),
            [_, ")"] => block = None,
            ["require", name, version] if !comment.trim().starts_with("indirect") => {
                found.push(Dependency::new(name, version));
            }
            ["replace", name, .., "=>", other, version] => {
                found.push(Dependency::new(name, &format!("{other} {version}")))
            }
            _ => {}
        }
    }
    Ok(found)
}
