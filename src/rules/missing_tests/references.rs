//! Whether one file imports another, or uses a name that it declares.

use std::collections::HashSet;
use std::iter;

use super::nearness::{self, Tree};
use super::outline::{self, is_distinctive};
use crate::base::paths;
use crate::source::layout::{self, Language};

/// A source, as other files would refer to it.
pub struct Target<'a> {
    path: &'a str,
    /// The path without its extension, or the folder that the file stands for.
    module: &'a str,
    names: Vec<String>,
}

impl<'a> Target<'a> {
    pub fn new(path: &'a str, text: &str, language: Language) -> Self {
        Self {
            path,
            module: module_of(path),
            names: outline::declared_names(path, text, language),
        }
    }

    /// A file with none of these texts does not refer to the source, unless it is in the source's folder.
    pub fn clues(&self) -> impl Iterator<Item = &str> {
        self.names
            .iter()
            .map(String::as_str)
            .chain([paths::file_name(self.module)])
    }

    /// Whether a package's name alone might import it.
    pub fn may_be_a_package(&self) -> bool {
        matches!(paths::file_name(self.module), "src" | "lib")
    }
}

/// A file that may refer to sources. Its comments do not count.
pub struct User<'a> {
    path: &'a str,
    language: Language,
    words: HashSet<&'a str>,
    imports: Vec<Import>,
}

/// A `/`-separated module path.
enum Import {
    /// From the top of the repository.
    Exact(String),
    /// From a root that only the build knows.
    Rooted(String),
}

impl<'a> User<'a> {
    pub fn new(path: &'a str, text: &'a str, language: Language) -> Self {
        let lines: Vec<&str> = layout::code_lines(text, language).collect();
        let imports = match language {
            Language::Python => python_imports(path, &lines),
            Language::JavaScript | Language::Ruby | Language::Php => lines
                .iter()
                .flat_map(|line| quoted_imports(path, line))
                .collect(),
            Language::Go => go_imports(&lines),
            Language::Rust => rust_paths(&lines),
            Language::Jvm | Language::CSharp => Vec::new(),
        };
        // A mocked module is not run, and a name in a title is only mentioned.
        let code = lines
            .into_iter()
            .filter(|line| !line.contains(".mock("))
            .flat_map(|line| line.split('"').step_by(2));
        let mut words: HashSet<&str> = code.flat_map(words).collect();
        for own in outline::declared_names(path, text, language) {
            words.remove(own.as_str());
        }
        Self {
            path,
            language,
            words,
            imports,
        }
    }

    /// Holds a clue of each source that the file uses, unless that may be a package.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        let steps = self
            .imports
            .iter()
            .flat_map(|(Import::Exact(path) | Import::Rooted(path))| path.split('/'));
        let steps =
            steps.flat_map(|step| iter::once(step).chain(step.strip_prefix(['@', '~', '#', '$'])));
        self.words.iter().copied().chain(steps)
    }

    pub fn uses(&self, target: &Target, tree: &Tree) -> bool {
        let used = || {
            target
                .names
                .iter()
                .filter(|name| self.words.contains(name.as_str()))
        };
        let folder = paths::parent(target.path);
        let is_near =
            || tree.in_reach(self.path, target.path) && tree.is_nearest(self.path, target.path);
        match self.language {
            Language::Go => {
                let package = folder[tree.project(target.path).len()..].trim_start_matches('/');
                let is_package = |import: &Import| matches!(import, Import::Rooted(path) if ends_with(path, package));
                used().next().is_some()
                    && (paths::parent(self.path) == folder || self.imports.iter().any(is_package))
            }
            Language::JavaScript | Language::Python => {
                // A name may come through the entry file of a package above the source.
                let mut packages = paths::folders_above(target.path);
                self.imports(target.module, target, tree)
                    || used().next().is_some()
                        && packages.any(|package| self.imports(package, target, tree))
            }
            Language::Rust => {
                self.imports(target.module, target, tree)
                    || used().any(|name| is_distinctive(name)) && is_near()
            }
            Language::Jvm | Language::CSharp | Language::Php | Language::Ruby => {
                let sees_package = || {
                    let topic = nearness::topics(target.path).pop();
                    topic == nearness::topics(self.path).pop()
                        || topic.is_some_and(|topic| {
                            self.words
                                .iter()
                                .any(|word| word.eq_ignore_ascii_case(&topic))
                        })
                };
                let is_clear = |name: &String| {
                    is_distinctive(name)
                        || sees_package()
                        || self.language == Language::Ruby && !nearness::is_vague(name)
                };
                self.imports(target.module, target, tree) || used().any(is_clear) && is_near()
            }
        }
    }

    fn imports(&self, module: &str, target: &Target, tree: &Tree) -> bool {
        self.imports.iter().any(|import| match import {
            Import::Exact(path) => path == module,
            Import::Rooted(path) => self.resolves(path, module, target, tree),
        })
    }

    fn resolves(&self, import: &str, module: &str, target: &Target, tree: &Tree) -> bool {
        let project = tree.project(target.path);
        let inner = module
            .get(project.len()..)
            .unwrap_or_default()
            .trim_start_matches('/');
        let from_root = ["src/", "lib/", "app/"]
            .iter()
            .find_map(|root| inner.strip_prefix(root))
            .unwrap_or(inner);
        let from_root = if matches!(from_root, "src" | "lib") {
            ""
        } else {
            from_root
        };
        let in_reach = || tree.in_reach(self.path, target.path);
        let is_ours =
            |name: &str| nearness::plain(name) == nearness::plain(paths::file_name(project));
        let (first, rest) = import.split_once('/').unwrap_or((import, ""));
        if self.language == Language::Rust {
            return !from_root.is_empty()
                && format!("{rest}/").starts_with(&format!("{from_root}/"))
                && in_reach();
        }
        if self.language != Language::JavaScript {
            // One bare word could be any library, unless the module is at a root or beside the importer.
            let is_specific = import.contains('/')
                || import == from_root
                || paths::parent(module) == paths::parent(self.path);
            return ends_with(module, import) && is_specific && in_reach();
        }
        let is_inner = |path: &str| path == inner || path == from_root;
        let is_alias = first.starts_with(['@', '~', '#', '$']);
        let is_root_alias = is_alias && matches!(&first[1..], "" | "src" | "lib" | "app");
        let (package, subpath) = if is_alias {
            rest.split_once('/').unwrap_or((rest, ""))
        } else {
            (first, rest)
        };
        let is_package = !project.is_empty() && is_ours(package);
        let by_path = || import.contains('/') && is_inner(import);
        let by_alias = || {
            is_alias
                && (is_inner(&import[1..]) || is_root_alias && !rest.is_empty() && is_inner(rest))
        };
        let by_ending = || {
            first.len() > 1
                && import.contains('/')
                && ends_with(module, import.trim_start_matches(['@', '#', '$']))
        };
        is_package && is_inner(subpath) || in_reach() && (by_path() || by_alias() || by_ending())
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// Resolves `.`, `..` and doubled slashes.
pub fn normalise(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop_if(|last| *last != "**")),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn module_of(path: &str) -> &str {
    let bare = if Language::of(path).is_some() {
        path.rsplit_once('.').map_or(path, |(bare, _)| bare)
    } else {
        path
    };
    if matches!(paths::file_name(bare), "index" | "__init__" | "mod") {
        paths::parent(bare)
    } else {
        bare
    }
}

fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail)
        .is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

fn relative(importer: &str, path: &str) -> Import {
    Import::Exact(module_of(&normalise(&format!("{}/{path}", paths::parent(importer)))).to_owned())
}

/// The strings that follow `from`, `import`, `require` and their relatives.
fn quoted_imports(importer: &str, line: &str) -> Vec<Import> {
    let pieces: Vec<&str> = line.split(['"', '\'', '`']).collect();
    let import = |pair: &[&str]| {
        let [lead, path] = pair else { return None };
        let keyword = words(lead).last()?;
        if matches!(keyword, "require_relative" | "__DIR__") {
            return Some(relative(importer, path));
        }
        let known = [
            "from",
            "import",
            "require",
            "require_once",
            "include",
            "importActual",
            "requireActual",
        ];
        known
            .contains(&keyword)
            .then(|| match path.starts_with('.') {
                true => relative(importer, path),
                false => Import::Rooted(module_of(path).to_owned()),
            })
    };
    pieces.chunks(2).filter_map(import).collect()
}

fn go_imports(lines: &[&str]) -> Vec<Import> {
    let header = lines.iter().take_while(|line| !line.starts_with("func "));
    header
        .filter_map(|line| line.split('"').nth(1))
        .map(|path| Import::Rooted(path.to_owned()))
        .collect()
}

/// `from a import b` gives both `a` and `a/b`, since `b` may be a module.
fn python_imports(importer: &str, lines: &[&str]) -> Vec<Import> {
    let locate = |dotted: &str| {
        let name = dotted.trim_start_matches('.');
        let path = name.replace('.', "/");
        match dotted.len() - name.len() {
            0 => Import::Rooted(path),
            dots => relative(importer, &format!("{}{path}", "../".repeat(dots - 1))),
        }
    };
    let mut imports = Vec::new();
    for (index, line) in lines.iter().map(|line| line.trim()).enumerate() {
        if let Some(list) = line.strip_prefix("import ") {
            imports.extend(
                list.split(',')
                    .filter_map(|item| item.split_whitespace().next())
                    .map(locate),
            );
        } else if let Some((package, list)) = line
            .strip_prefix("from ")
            .and_then(|rest| rest.split_once(" import "))
        {
            let is_open = list.contains('(') && !list.contains(')');
            let more = lines[index + 1..]
                .iter()
                .copied()
                .take_while(|line| is_open && line.trim() != ")");
            let dot = if package.ends_with('.') { "" } else { "." };
            imports.push(locate(package));
            imports.extend(
                more.chain([list])
                    .flat_map(words)
                    .map(|name| locate(&format!("{package}{dot}{name}"))),
            );
        }
    }
    imports
}

/// Paths such as `shop::cart::total`, with one level of `{a, b}` spelled out.
fn rust_paths(lines: &[&str]) -> Vec<Import> {
    let mut imports = Vec::new();
    for line in lines.iter().filter(|line| line.contains("::")) {
        let paths = || {
            line.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'))
                .filter(|p| !p.is_empty())
        };
        let group = paths()
            .find(|path| path.ends_with("::"))
            .unwrap_or_default();
        let full = paths().flat_map(|path| [path.to_owned(), format!("{group}{path}")]);
        let own = full.filter(|path| {
            !["std::", "core::", "alloc::"]
                .iter()
                .any(|root| path.starts_with(root))
        });
        imports.extend(
            own.filter(|path| path.contains("::"))
                .map(|path| Import::Rooted(path.replace("::", "/"))),
        );
    }
    imports
}
