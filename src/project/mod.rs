//! Typed readers of a project's own settings. Commands in them stay text.

pub mod guarded;
pub mod install_hint;
pub mod manifests;
pub mod shipping;
#[allow(dead_code)]
pub mod tasks;

use std::rc::Rc;

/// Gives the text of a file by its path, from the disk or from some version in git.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Option<Rc<str>>;
