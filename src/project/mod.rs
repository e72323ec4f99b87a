//! Typed readers of a project's own settings. Commands in them stay text.

pub mod install_hint;
