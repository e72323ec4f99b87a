//! Which of a repository's own packages depend on which.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use serde_json::Value;

use super::{Format, values};
use crate::base::documents::{self, at, entries, items};
use crate::base::paths;

/// What a manifest says of its place among the others.
#[derive(Default)]
struct Package {
    name: String,
    /// By name, wherever they come from.
    needs: Vec<String>,
}

struct Reader {
    /// Names mean something only among the packages of one ecosystem.
    ecosystem: &'static str,
    read: fn(path: &str, text: &str) -> Result<Package>,
}

#[derive(Default)]
pub struct Graph {
    /// By folder, the packages in it, as `ecosystem name`.
    names: HashMap<String, Vec<String>>,
    /// By package, the folders of those that need it.
    users: HashMap<String, Vec<String>>,
}

impl Graph {
    pub fn reads(path: &str) -> bool {
        reader(path).is_some()
    }

    /// A manifest that does not parse still marks its folder as a package.
    pub fn add(&mut self, path: &str, text: &str) {
        let Some(Reader { ecosystem, read }) = reader(path) else {
            return;
        };
        let (folder, package) = (paths::parent(path), read(path, text).unwrap_or_default());
        let names = self.names.entry(folder.to_owned()).or_default();
        names.push(format!("{ecosystem} {}", package.name));
        for needed in package.needs.iter().filter(|name| !name.is_empty()) {
            let users = self
                .users
                .entry(format!("{ecosystem} {needed}"))
                .or_default();
            users.push(folder.to_owned());
        }
    }

    /// The folder of the closest package around a file.
    pub fn package_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        paths::folders_above(path).find(|folder| self.names.contains_key(*folder))
    }

    /// The other packages that depend on these, directly or not. All are given by their folders.
    pub fn dependents<'a>(&'a self, packages: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        let mut pending: Vec<&str> = packages.iter().copied().collect();
        let mut found = BTreeSet::new();
        while let Some(folder) = pending.pop() {
            let names = self.names.get(folder).into_iter().flatten();
            let users = names.filter_map(|name| self.users.get(name)).flatten();
            pending.extend(
                users
                    .map(String::as_str)
                    .filter(|user| *user != folder && found.insert(*user)),
            );
        }
        found
    }
}

fn reader(path: &str) -> Option<Reader> {
    let reader = |ecosystem, read| Some(Reader { ecosystem, read });
    match paths::file_name(path) {
        "package.json" => reader("npm", json),
        "composer.json" => reader("composer", json),
        "Cargo.toml" => reader("cargo", cargo),
        "go.mod" => reader("go", go),
        "pyproject.toml" => reader("python", python),
        "pom.xml" => reader("maven", maven),
        "build.gradle" | "build.gradle.kts" => reader("gradle", gradle),
        _ if paths::extension(path) == "csproj" => reader("dotnet", dotnet),
        _ => None,
    }
}

fn keys(table: &Value) -> impl Iterator<Item = String> {
    entries(table).map(|(name, _)| name.clone())
}

fn json(_: &str, text: &str) -> Result<Package> {
    const SECTIONS: [&str; 6] = [
        "dependencies",
        "devDependencies",
        "peerDependencies",
        "optionalDependencies",
        "require",
        "require-dev",
    ];
    let root = documents::json(text)?;
    Ok(Package {
        name: documents::plain(&root["name"]),
        needs: SECTIONS
            .iter()
            .flat_map(|section| keys(&root[section]))
            .collect(),
    })
}

fn cargo(_: &str, text: &str) -> Result<Package> {
    let root = documents::toml(text)?;
    let holders = std::iter::once(&root).chain(values(&root["target"]));
    let tables = holders.flat_map(|holder| super::cargo::SECTIONS.map(|section| &holder[section]));
    let needs = tables
        .flat_map(entries)
        .map(|(name, source)| source["package"].as_str().unwrap_or(name).to_owned());
    Ok(Package {
        name: documents::plain(at(&root, "package.name")),
        needs: needs.collect(),
    })
}

fn go(_: &str, text: &str) -> Result<Package> {
    let name = text.lines().find_map(|line| line.strip_prefix("module "));
    let needs = super::go::dependencies(text)?.into_iter();
    Ok(Package {
        name: name.unwrap_or_default().trim().to_owned(),
        needs: needs.map(|needed| needed.name).collect(),
    })
}

fn python(path: &str, text: &str) -> Result<Package> {
    let root = documents::toml(text)?;
    let listed = Format::of(path).map_or(Ok(Vec::new()), |format| format.0(text))?;
    let requirements = items(at(&root, "project.dependencies"))
        .iter()
        .filter_map(Value::as_str);
    let named = requirements.filter_map(|line| {
        line.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
            .next()
    });
    let needs = listed
        .into_iter()
        .map(|needed| needed.name)
        .chain(named.map(String::from))
        .chain(keys(at(&root, "tool.uv.sources")))
        .chain(keys(at(&root, "tool.poetry.dependencies")));
    let normalized = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
    let name = at(&root, "project.name")
        .as_str()
        .or(at(&root, "tool.poetry.name").as_str());
    Ok(Package {
        name: normalized(name.unwrap_or_default()),
        needs: needs.map(|name| normalized(&name)).collect(),
    })
}

fn maven(_: &str, text: &str) -> Result<Package> {
    let document = roxmltree::Document::parse(text)?;
    let mut package = Package::default();
    for id in document
        .descendants()
        .filter(|node| node.has_tag_name("artifactId"))
    {
        let name = id.text().unwrap_or_default().trim().to_owned();
        let is_only_managed = id
            .ancestors()
            .any(|node| node.has_tag_name("dependencyManagement"));
        match id.parent_element().map(|parent| parent.tag_name().name()) {
            Some("project") => package.name = name,
            Some("dependency" | "parent") if !is_only_managed => package.needs.push(name),
            _ => {}
        }
    }
    Ok(package)
}

/// A project is named for its folder, and `project(":libs:core")` needs the one called `core`.
fn gradle(path: &str, text: &str) -> Result<Package> {
    let calls = text.split("project(").skip(1);
    let needs = calls.filter_map(|call| call.split(['"', '\'']).nth(1)?.rsplit(':').next());
    Ok(Package {
        name: paths::file_name(paths::parent(path)).to_owned(),
        needs: needs.map(String::from).collect(),
    })
}

fn dotnet(path: &str, text: &str) -> Result<Package> {
    let document = roxmltree::Document::parse(text)?;
    let references = document
        .descendants()
        .filter(|node| node.has_tag_name("ProjectReference"));
    let needs = references.filter_map(|node| node.attribute("Include")?.rsplit(['\\', '/']).next());
    Ok(Package {
        name: paths::file_name(path).to_owned(),
        needs: needs.map(String::from).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_ecosystem_links_its_own_packages() {
        let mut graph = Graph::default();
        let mut add = |file: &str, library: &str, user: &str| {
            graph.add(&format!("core/{file}"), library);
            graph.add(&format!("{file}-user/{file}"), user);
        };
        add(
            "package.json",
            r#"{"name": "@a/core"}"#,
            r#"{"devDependencies": {"@a/core": "workspace:*"}}"#,
        );
        add(
            "Cargo.toml",
            "package.name = 'core'",
            "dependencies.x = {package = 'core', path = '../core'}",
        );
        add(
            "go.mod",
            "module a.b/core",
            "require (\n a.b/core v0.0.0\n)",
        );
        add(
            "pyproject.toml",
            "project.name = 'A_core'",
            "project.dependencies = ['a-core>=1']",
        );
        add(
            "pom.xml",
            "<project><artifactId>core</artifactId></project>",
            "<project><dependency><artifactId>core</artifactId></dependency></project>",
        );
        add("build.gradle", "", "implementation project(':libs:core')");
        add(
            "A.csproj",
            "<Project/>",
            r#"<Project><ProjectReference Include="..\core\A.csproj"/></Project>"#,
        );
        graph.add("other/package.json", r#"{"dependencies": {"core": "1"}}"#);
        let dependents = graph.dependents(&BTreeSet::from(["core"]));
        assert_eq!(dependents.len(), 7, "{dependents:?}");
        assert!(!dependents.contains("other"));
    }
}
