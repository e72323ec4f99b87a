//! The cmdlets that list, read, write, move and delete files.

use std::rc::Rc;

use super::binding::Bound;
use super::paths::on_drive;
use super::{Objects, Session, derived_from, size_of_objects, text_of};
use crate::base::paths;
use crate::shell::effect::Deed;
use crate::shell::file_set::FileSet;
use crate::shell::parse::windows::syntax::{Argument, Node};
use crate::shell::value::Value;

const PATH_PARAMETERS: &[&str] = &["Path", "LiteralPath", "FilePath"];
const OTHER_DRIVES: &[&str] = &[
    "env", "variable", "function", "alias", "hkcu", "hklm", "cert",
];

impl Session<'_, '_> {
    /// The files that the cmdlet is given, by name or through the pipeline.
    fn files(&mut self, bound: &Bound) -> Objects {
        let mut paths = bound.all_or_input(PATH_PARAMETERS);
        paths.retain(|path| on_drive(path, OTHER_DRIVES).is_none());
        if bound.has(&["LiteralPath"]) {
            paths.iter().map(|path| self.plain_path(path)).collect()
        } else {
            self.all_matching_paths(&paths)
        }
    }

    /// The values of the variables that the cmdlet names on the drive `Env:`.
    fn environment(&self, bound: &Bound) -> Objects {
        let paths = bound.all(PATH_PARAMETERS);
        let names = paths.iter().filter_map(|path| on_drive(path, &["env"]));
        let value = |name: &str| match name.is_empty() || name.starts_with('*') {
            true => vec![Value::whole_environment()],
            false => self.variable(&format!(
                "ENV:{}",
                name.trim_end_matches('*').to_uppercase()
            )),
        };
        names.flat_map(value).collect()
    }

    /// What a listing of the path gives. Only names that match one of `names` count, if there are any.
    pub(super) fn listing(&mut self, path: &Value, names: &[Value], is_recursive: bool) -> Objects {
        let path = self.plain_path(path);
        if !self.walk.spend(size_of_objects(names)) {
            return Vec::new();
        }
        let mut names: Vec<String> = names.iter().map(|name| name.shown()).collect();
        let last = paths::file_name(&path);
        let roots = if last.contains(['*', '?']) && (is_recursive || !names.is_empty()) {
            if names.is_empty() {
                names.push(last.replace("*.*", "*"));
            }
            let folder = &path[..path.len() - last.len()];
            self.matching_paths(&path.with_text(if folder.is_empty() { "." } else { folder }))
        } else {
            let matched = self.matching_paths(&path);
            if last.contains(['*', '?']) {
                return matched;
            }
            matched
        };
        let list = |root: Value| match self.walk.workspace.folder(&root, self.cwd.as_deref()) {
            Some(folder) if !folder.is_file() && root.files.is_none() => Value::names_of(FileSet {
                names: names.clone(),
                max_depth: (!is_recursive).then_some(1),
                ..FileSet::under(vec![folder])
            }),
            _ => as_file(root),
        };
        roots.into_iter().map(list).collect()
    }

    fn listings(&mut self, bound: &Bound) -> Objects {
        let mut paths = bound.all_or_input(PATH_PARAMETERS);
        if paths.is_empty() {
            paths.push(".".into());
        }
        paths.retain(|path| on_drive(path, OTHER_DRIVES).is_none());
        let (names, is_recursive) = (
            bound.all(&["Filter", "Include"]),
            bound.has(&["Recurse", "Depth", "s"]),
        );
        let found = paths
            .iter()
            .flat_map(|path| self.listing(path, &names, is_recursive))
            .collect();
        match bound.has(&["Exclude", "Directory", "Hidden", "Attributes"]) {
            true => narrowed(found, &[]),
            false => found,
        }
    }

    pub(super) fn delete_files(&mut self, files: &[Value], is_recursive: bool) -> Objects {
        let start: &[&str] = if is_recursive {
            &["rm", "-r", "--"]
        } else {
            &["rm", "--"]
        };
        self.run_like(start, files, None);
        Vec::new()
    }

    pub(super) fn write_files(&mut self, paths: &[Value], content: &[Value], appends: bool) {
        let mut files = self.all_matching_paths(paths);
        files.retain(|file| {
            !file.eq_ignore_ascii_case("nul") && on_drive(file, OTHER_DRIVES).is_none()
        });
        let start: &[&str] = if appends {
            &["tee", "-a", "--"]
        } else {
            &["tee", "--"]
        };
        if !files.is_empty() {
            self.run_like(start, &files, Some(content));
        }
    }

    /// `start` is `cp` or `mv` with its options.
    pub(super) fn transfer(
        &mut self,
        start: &[&str],
        sources: &[Value],
        destination: Option<&Value>,
    ) -> Objects {
        let destination = self.plain_path(destination.unwrap_or(&Value::from(".")));
        self.run_like(start, &[sources, &[destination]].concat(), None);
        Vec::new()
    }

    /// A new name is one in the same folder.
    pub(super) fn rename(&mut self, files: &[Value], name: &Value) -> Objects {
        for file in files {
            let folder = file.with_text(&file[..file.len() - paths::file_name(file).len()]);
            let destination = Value::join(&[folder, name.clone()], "");
            self.transfer(
                &["mv", "-n", "--"],
                std::slice::from_ref(file),
                Some(&destination),
            );
        }
        Vec::new()
    }
}

/// Marks a name as an object for a file, which `Select-String` opens and does not take for text.
fn as_file(path: Value) -> Value {
    let glob = path.glob.clone().or_else(|| Some(path.as_str().into()));
    Value { glob, ..path }
}

/// The objects that pass a test. For files, `names` are the globs that it admits, if those are known.
pub fn narrowed(mut objects: Objects, names: &[String]) -> Objects {
    for set in objects
        .iter_mut()
        .filter_map(|object| object.files.as_mut())
    {
        let set = Rc::make_mut(set);
        set.is_narrowed = true;
        if !names.is_empty() {
            set.names = names.to_vec();
        }
    }
    objects
}

/// The globs in a test such as `Name -like *.log` or `{ $_.Extension -eq '.a' -or $_.Name -eq 'b' }`.
pub fn names_tested(arguments: &[Argument]) -> Vec<String> {
    let nodes: Vec<&Node> = arguments.iter().map(|argument| &argument.node).collect();
    match nodes[..] {
        [property, Node::Text(operator), value] => {
            glob_tested(property, operator, value).into_iter().collect()
        }
        [Node::Block(body)] => {
            let Node::Operation(first, rest) = body.unwrapped() else {
                return Vec::new();
            };
            let Some(((operator, value), others)) = rest.split_first() else {
                return Vec::new();
            };
            let later = others.chunks(2).map(|pair| match pair {
                [(or, property), (operator, value)] if or == "-or" => {
                    glob_tested(property, operator, value)
                }
                _ => None,
            });
            let globs: Option<Vec<String>> =
                later.chain([glob_tested(first, operator, value)]).collect();
            globs.unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn glob_tested(property: &Node, operator: &str, value: &Node) -> Option<String> {
    let (Node::Text(property) | Node::Member { name: property, .. }) = property else {
        return None;
    };
    let text = match value {
        Node::Joined(parts) if parts.len() == 1 => &parts[0],
        other => other,
    };
    match (
        property.to_lowercase().as_str(),
        operator.to_lowercase().as_str(),
        text,
    ) {
        ("name", "-eq" | "-like", Node::Text(text)) => Some(text.clone()),
        ("extension", "-eq" | "-like", Node::Text(text)) => Some(format!("*{text}")),
        _ => None,
    }
}

pub fn get_child_item(session: &mut Session, bound: &Bound) -> Objects {
    let variables = if bound.has(&["Name"]) {
        Vec::new()
    } else {
        session.environment(bound)
    };
    [variables, session.listings(bound)].concat()
}

pub fn get_item(session: &mut Session, bound: &Bound) -> Objects {
    let files = session.files(bound).into_iter().map(as_file);
    files.chain(session.environment(bound)).collect()
}

pub fn get_content(session: &mut Session, bound: &Bound) -> Objects {
    let (files, mut lines) = (session.files(bound), session.environment(bound));
    if !files.is_empty() {
        lines.extend(session.run_like(&["cat", "--"], &files, None));
    }
    lines
}

pub fn select_string(session: &mut Session, bound: &Bound) -> Objects {
    let (mut files, text): (Objects, Objects) = bound
        .input
        .iter()
        .flatten()
        .cloned()
        .partition(|object| object.files.is_some() || object.glob.is_some());
    if bound.has(PATH_PARAMETERS) {
        files = session.files(bound);
    }
    let is_quiet = bound.has(&["Quiet"]);
    if !files.is_empty() {
        let start = ["grep", if is_quiet { "-iq" } else { "-iE" }, "-e"];
        let pattern = Value::join(&bound.all(&["Pattern"]), "|");
        session.run_like(&start, &[vec![pattern, "--".into()], files].concat(), None);
    }
    derived_from(if is_quiet { &[] } else { &text })
}

pub fn remove_item(session: &mut Session, bound: &Bound) -> Objects {
    if bound
        .all(PATH_PARAMETERS)
        .iter()
        .any(|path| on_drive(path, &["hklm"]).is_some())
    {
        session.deed(
            Deed::SystemDamage,
            "this deletes from the machine's registry".to_owned(),
        );
    }
    let files = match bound.has(&["Filter", "Include"]) {
        true => session.listings(bound),
        false => session.files(bound),
    };
    session.delete_files(&files, bound.has(&["Recurse"]))
}

fn write(session: &mut Session, bound: &Bound, appends: bool) -> Objects {
    let content = bound.all_or_input(&["Value", "InputObject"]);
    let paths = bound.all(PATH_PARAMETERS);
    for name in paths.iter().filter_map(|path| on_drive(path, &["env"])) {
        session.assign(&format!("ENV:{}", name.to_uppercase()), content.clone());
    }
    session.write_files(&paths, &content, appends || bound.has(&["Append"]));
    content
}

pub fn set_content(session: &mut Session, bound: &Bound) -> Objects {
    write(session, bound, false);
    Vec::new()
}

pub fn add_content(session: &mut Session, bound: &Bound) -> Objects {
    write(session, bound, true);
    Vec::new()
}

pub fn tee_object(session: &mut Session, bound: &Bound) -> Objects {
    write(session, bound, false)
}

pub fn clear_content(session: &mut Session, bound: &Bound) -> Objects {
    let files = session.files(bound);
    session.run_like(&["truncate", "-s", "0", "--"], &files, None);
    Vec::new()
}

pub fn new_item(session: &mut Session, bound: &Bound) -> Objects {
    let path = Value::join(&[bound.all(&["Path"]), bound.all(&["Name"])].concat(), "/");
    let paths = if bound.has(&["Name"]) {
        vec![session.plain_path(&path)]
    } else {
        session.files(bound)
    };
    let has_type = |name| bound.is("ItemType", name) || bound.is("Type", name);
    if has_type("directory") {
        session.run_like(&["mkdir", "-p", "--"], &paths, None);
    } else if bound.has(&["Force", "Value"]) {
        session.write_files(&paths, &bound.all(&["Value"]), false);
    } else {
        session.run_like(&["touch", "--"], &paths, None);
    }
    paths
}

pub fn make_directory(session: &mut Session, bound: &Bound) -> Objects {
    let paths = session.files(bound);
    session.run_like(&["mkdir", "-p", "--"], &paths, None);
    paths
}

pub fn copy_item(session: &mut Session, bound: &Bound) -> Objects {
    let sources = session.files(bound);
    session.transfer(
        &["cp", "-r", "--"],
        &sources,
        bound.all(&["Destination"]).last(),
    )
}

pub fn move_item(session: &mut Session, bound: &Bound) -> Objects {
    let sources = session.files(bound);
    // Without `-Force` it leaves a file that is there.
    let start: &[&str] = if bound.has(&["Force"]) {
        &["mv", "--"]
    } else {
        &["mv", "-n", "--"]
    };
    session.transfer(start, &sources, bound.all(&["Destination"]).last())
}

pub fn rename_item(session: &mut Session, bound: &Bound) -> Objects {
    let files = session.files(bound);
    session.rename(&files, &text_of(&bound.all(&["NewName"])))
}

pub fn compress_archive(session: &mut Session, bound: &Bound) -> Objects {
    let archive = session.plain_path(&text_of(&bound.all(&["DestinationPath"])));
    let operands = [vec![archive], session.files(bound)].concat();
    session.run_like(&["zip", "-r"], &operands, None);
    Vec::new()
}

pub fn join_path(session: &mut Session, bound: &Bound) -> Objects {
    let child = Value::join(&bound.all(&["ChildPath"]), "/");
    let mut folders = bound.all_or_input(&["Path"]);
    if !session.walk.spend(folders.len() * child.len()) {
        return Vec::new();
    }
    for folder in &mut folders {
        folder.append(&Value::join(&["/".into(), child.clone()], ""));
    }
    folders
}

pub fn split_path(session: &mut Session, bound: &Bound) -> Objects {
    let part = |path: &Value| {
        let path = session.plain_path(path);
        match path.known() {
            Some(text) if bound.has(&["Leaf"]) => Value::from(paths::file_name(text)),
            Some(text) => Value::from(paths::parent(text)),
            None => Value::data(),
        }
    };
    bound
        .all_or_input(PATH_PARAMETERS)
        .iter()
        .map(part)
        .collect()
}
