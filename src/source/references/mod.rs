//! Which file refers to which: by an import, by a name that it uses, or by its own name and place.

mod index;
mod outline;
mod placement;
mod reference;

pub use index::SourceIndex;
pub use outline::Outline;
pub(super) use outline::{declarations, top_level};
pub use placement::{Areas, Placement};
pub(super) use reference::{Reference, ends_with_path};

use std::ops::RangeInclusive;

use super::languages::Language;
use super::tree::{Node, Tree};
use crate::base::paths;

/// How one language's files refer to each other.
pub(super) struct Modules {
    /// The stem of the file that stands for its folder.
    pub folder_entry: Option<&'static str>,
    /// Tests belong to the package in their folder as a whole.
    pub is_tested_by_folder: bool,
    /// One package holds the whole project, and the folders of tests leave it out.
    pub has_top_package: bool,
    /// What this one node, in the file at this path, imports.
    pub imports: fn(&Node, &str) -> Vec<Import>,
    /// The names by which other files would use the one with this root and stem.
    pub exports: for<'a> fn(&Node<'a>, &str) -> Vec<&'a str>,
    /// The lines of the examples in its documentation that run as tests.
    pub doctests: fn(&Tree) -> Vec<RangeInclusive<usize>>,
    /// Statements that look like work but only describe the module.
    pub is_boilerplate: fn(&Node) -> bool,
    /// Whether an [`Import::Rooted`] names this module.
    pub resolves: fn(&Reference, &str, &str) -> bool,
    pub uses: fn(&Reference) -> bool,
}

/// A `/`-separated module path.
pub(super) enum Import {
    /// From the top of the repository.
    Exact(String),
    /// From a root that only the build knows.
    Rooted(String),
}

impl Modules {
    /// Files use each other's classes by name, as in Java and C#.
    pub const DEFAULT: Self = Self {
        folder_entry: None,
        is_tested_by_folder: false,
        has_top_package: false,
        imports: |_, _| Vec::new(),
        exports: |root, _| declarations(root).filter_map(Node::name).collect(),
        doctests: |_| Vec::new(),
        is_boilerplate: |_| false,
        resolves: |reference, import, module| reference.is_path_ending(import, module),
        uses: |reference| reference.imports_source() || reference.uses_class(),
    };

    fn of(path: &str) -> &'static Self {
        Language::of(path).map_or(&Self::DEFAULT, |language| &language.modules)
    }
}

impl Import {
    pub fn relative(importer: &str, path: &str) -> Self {
        let path = paths::normalize(&paths::join(paths::parent(importer), path));
        Self::Exact(module_path(&path).to_owned())
    }

    /// An import by a file's path, which is relative if it starts with a dot.
    pub fn of_file(importer: &str, path: &str) -> Self {
        if !path.starts_with('.') {
            let bare = module_path(path);
            return Self::Rooted(without_folder_entry(importer, bare).to_owned());
        }
        let resolved = paths::normalize(&paths::join(paths::parent(importer), path));
        Self::Exact(without_folder_entry(importer, module_path(&resolved)).to_owned())
    }

    fn path(&self) -> &str {
        let (Self::Exact(path) | Self::Rooted(path)) = self;
        path
    }
}

/// The path without a known language's extension, or the folder that the file stands for.
fn module_path(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((bare, _)) if super::is_code(path) => without_folder_entry(path, bare),
        _ => path,
    }
}

/// `file` says which language the module is in.
fn without_folder_entry<'a>(file: &str, module: &'a str) -> &'a str {
    if Modules::of(file).folder_entry == Some(paths::file_name(module)) {
        paths::parent(module)
    } else {
        module
    }
}

fn is_folder_entry(path: &str) -> bool {
    Modules::of(path).folder_entry == Some(super::stem(path))
}
