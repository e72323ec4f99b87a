//! Whether one file uses another. Each language puts its own answer together from these questions.

use super::placement::{self, Placement};
use super::{Import, Modules, Outline, module_path};
use crate::base::paths;
use crate::source::names::is_compound;

/// A file that may use a source.
pub struct Reference<'a> {
    pub user: &'a str,
    pub user_outline: &'a Outline,
    pub source: &'a str,
    pub source_outline: &'a Outline,
    pub placement: &'a Placement<'a>,
}

impl Reference<'_> {
    pub(super) fn exists(&self) -> bool {
        (Modules::of(self.source).uses)(self)
    }

    /// The source's exports that the user mentions.
    pub fn used_names(&self) -> impl Iterator<Item = &str> {
        let exports = self.source_outline.exports.iter();
        exports
            .filter(|name| self.user_outline.uses.contains(*name))
            .map(String::as_str)
    }

    pub fn imports(&self, module: &str) -> bool {
        let resolves = Modules::of(self.source).resolves;
        self.user_outline.imports.iter().any(|import| match import {
            Import::Exact(path) => path == module,
            Import::Rooted(path) => resolves(self, path, module),
        })
    }

    pub fn imports_source(&self) -> bool {
        self.imports(module_path(self.source))
    }

    /// Whether it uses one of the source's names, and imports a package that may re-export it.
    pub fn uses_through_package(&self) -> bool {
        self.used_names().next().is_some()
            && paths::folders_above(self.source).any(|package| self.imports(package))
    }

    /// A plain name such as `Cart` could be anyone's, unless the user is in its package or names that.
    pub fn uses_class(&self) -> bool {
        self.used_names()
            .any(|name| is_compound(name) || self.sees_package())
            && self.is_nearest()
    }

    pub fn is_in_scope(&self) -> bool {
        self.placement.is_in_scope(self.user, self.source)
    }

    /// Whether the source is in the user's scope, and no other with its file name is nearer.
    pub fn is_nearest(&self) -> bool {
        self.placement.is_nearest(self.user, self.source)
    }

    pub fn has_generic_name(&self) -> bool {
        placement::is_generic(crate::source::stem(self.source))
    }

    /// The folder of the source's project.
    pub fn project(&self) -> &str {
        self.placement.project(self.source)
    }

    /// A module's path inside the source's project.
    pub fn in_project<'m>(&self, module: &'m str) -> &'m str {
        let inner = module.get(self.project().len()..).unwrap_or_default();
        inner.trim_start_matches('/')
    }

    /// A module's path below the project's `src`, `lib` or `app`, where imports usually start.
    pub fn in_source_root<'m>(&self, module: &'m str) -> &'m str {
        let inner = self.in_project(module);
        match inner.split_once('/') {
            Some(("src" | "lib" | "app", rest)) => rest,
            None if matches!(inner, "src" | "lib") => "",
            _ => inner,
        }
    }

    /// Whether the import is the end of the module's path.
    pub fn is_path_ending(&self, import: &str, module: &str) -> bool {
        // One bare word could be any library, unless the module is at a root or beside the user.
        ends_with_path(module, import)
            && (import.contains('/')
                || import == self.in_source_root(module)
                || paths::parent(module) == paths::parent(self.user))
            && self.is_in_scope()
    }

    fn sees_package(&self) -> bool {
        let package = placement::topics(self.source).pop();
        let mut words = self.user_outline.uses.iter();
        package == placement::topics(self.user).pop()
            || package.is_some_and(|package| words.any(|word| word.eq_ignore_ascii_case(&package)))
    }
}

pub fn ends_with_path(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending)
        .is_some_and(|start| start.is_empty() || start.ends_with('/'))
}
