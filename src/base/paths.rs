//! Parts of `/`-separated paths, and the folders where Banister looks for things.

use std::path::{Component, Path, PathBuf};

use etcetera::BaseStrategy;

pub fn file_name(path: &str) -> &str {
    last_slash(path).map_or(path, |slash| &path[slash + 1..])
}

/// The folder part, which is empty at the top level.
pub fn parent(path: &str) -> &str {
    last_slash(path).map_or("", |slash| &path[..slash])
}

fn last_slash(path: &str) -> Option<usize> {
    memchr::memrchr(b'/', path.as_bytes())
}

/// The folders that hold a path, closest first and ending with the top level.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, ext)| ext)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// Resolves `.`, `..` and doubled slashes in a path or a glob.
pub fn normalize(path: &str) -> String {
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

/// Where a relative path leads from a folder. The top level is empty.
pub fn resolve(folder: &str, relative: &str) -> String {
    normalize(&join(folder, relative))
}

/// Whether the path is the folder or lies in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Removes `.` and `..` without looking at the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    path.components()
        .for_each(|component| push(&mut tidied, component));
    tidied
}

/// Takes one step of a path without looking at the disk.
pub fn push(path: &mut PathBuf, component: Component) {
    match component {
        Component::CurDir => {}
        Component::ParentDir => drop(path.pop()),
        other => path.push(other),
    }
}

/// An absolute path as git names it, if it is inside `root`. Links are not followed: a change controls them.
pub fn inside(root: &Path, path: &Path) -> Option<String> {
    Some(slashed(tidy(path).strip_prefix(root).ok()?))
}

/// With `/` between its parts, which git, shells and Windows itself all understand.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// The path that a command or a tool means. On Windows, agents use Git Bash, where `/c/Users` is
/// `C:\Users` and `/tmp` is the user's temporary folder.
pub fn native(path: &str) -> PathBuf {
    let Some(rooted) = path.strip_prefix('/').filter(|_| cfg!(windows)) else {
        return path.into();
    };
    let (top, rest) = rooted.split_once('/').unwrap_or((rooted, ""));
    match top.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => format!("{top}:/{rest}").into(),
        b"tmp" => std::env::temp_dir().join(rest.trim_start_matches('/')),
        _ => path.replace('/', r"\").into(),
    }
}

/// The top of the work tree around `start`, found without the cost of starting git.
pub fn work_tree_root(start: &Path) -> Option<&Path> {
    start
        .ancestors()
        .find(|dir| can_exist(dir) && dir.join(".git").exists())
}

/// Asking the system about each part of a longer path would take time by the square of its length.
pub fn can_exist(path: &Path) -> bool {
    const MAX_BYTES: usize = if cfg!(windows) { 32_767 } else { 4096 };
    path.as_os_str().len() <= MAX_BYTES
}

pub fn user_config_dir() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.config_dir().join("banister"))
}

pub fn state_dir() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(
        folders
            .state_dir()
            .unwrap_or_else(|| folders.cache_dir())
            .join("banister"),
    )
}

pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|file| {
        file.is_file() && std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0
    });
    #[cfg(not(unix))]
    return path.is_file();
}

pub fn find_program(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| is_executable(path))
}

/// The project that a call in `cwd` belongs to. An agent that has left every repository still
/// works for the project in which its client started.
pub fn project_root(cwd: &Path) -> PathBuf {
    let launch = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let root = work_tree_root(cwd).or_else(|| {
        launch
            .as_deref()
            .map(|launch| work_tree_root(launch).unwrap_or(launch))
    });
    real(root.unwrap_or(cwd))
}

/// Resolves symlinks and `..` as the system would, for a path that may not exist yet.
pub fn real(path: &Path) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    let (mut resolved, mut links) = (PathBuf::new(), 0);
    for component in path.components() {
        push(&mut resolved, component);
        // Writing through a dangling link creates its target.
        while links < 40
            && can_exist(&resolved)
            && let Ok(target) = resolved.read_link()
        {
            links += 1;
            resolved.pop();
            let linked = resolved.join(target);
            resolved = dunce::canonicalize(&linked).unwrap_or_else(|_| tidy(&linked));
        }
    }
    resolved
}
